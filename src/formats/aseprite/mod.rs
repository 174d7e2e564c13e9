//! Aseprite's own files, `.ase` and `.aseprite`.
//!
//! No crate reads these both rightly and safely. `ah-asefile` 0.4 refuses ping-pong-reverse tags
//! and ignores cel z-index and tile flips. `aseprite-io` 0.2 does not composite, and panics on a
//! chunk whose length is too small. Both inflate without a limit while they parse.
//! `aseprite-loader` 0.4 refuses tilemaps.
//!
//! The file is parsed with its texels left compressed, and every frame is planned and measured
//! before the first is painted. So a file that is past a limit costs no more than its parsing.

mod blend;
mod cursor;
mod document;
mod paint;
mod parse;
mod plan;

use std::collections::HashMap;
use std::collections::hash_map::Entry;

use self::document::Mode;
use self::paint::Painter;
use self::plan::Stack;
use super::{SizeCheck, at_most, texels, timeline};
use crate::{Art, ArtFrame, Result, limits};

/// Texels that painting one file may inflate and blend, over all of its layers and frames.
const PAINTED_TEXELS: u64 = 4 * limits::TEXELS as u64;

pub(super) fn read(bytes: &[u8], check: &mut SizeCheck<'_>) -> Result<Art> {
    let (document, spans, slices) = parse::file(bytes)?;
    check(document.size)?;
    let mut tags = timeline::tags(spans)?;
    if tags.is_empty() {
        tags.push(timeline::whole(document.frames.len(), None));
    }
    let stacks = document.frames.iter().map(|frame| Stack::of(&document, frame));
    let stacks = stacks.collect::<Result<Vec<_>>>()?;

    let stored = stacks.iter().map(|stack| texels(stack.bounds.size())).sum();
    at_most("the number of texels in all frames", stored, limits::TEXELS as u64)?;
    let held = stacks.iter().map(Stack::held_texels).max().unwrap_or(0);
    at_most("the number of texels in nested groups", held, limits::TEXELS as u64)?;
    let painted = stacks.iter().map(Stack::painted_texels).sum();
    at_most("the number of texels in all layers of all frames", painted, PAINTED_TEXELS)?;

    let painter = Painter::new(&document)?;
    // Frames made of the same linked cels share one image.
    let mut pictures = HashMap::new();
    let mut frames = Vec::with_capacity(stacks.len());
    for (frame, stack) in document.frames.iter().zip(&stacks) {
        let picture = match pictures.entry((stack, frame.palette)) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(new) => new.insert(painter.frame(stack, frame.palette)?),
        };
        frames.push(ArtFrame { duration: frame.duration, ..picture.clone() });
    }
    timeline::apply_pivots(&slices, &mut frames);
    let palette = match document.mode {
        Mode::Indexed { .. } => document.palettes[document.frames[0].palette].clone(),
        Mode::Rgba | Mode::Grey => Vec::new(),
    };
    Ok(Art { frames, tags, slices, palette, ..Art::default() })
}
