//! The specification: each sprite in turn, each pixel in turn. It is never optimised.

use std::borrow::Cow;
use std::collections::HashMap;
use std::sync::Arc;

use crate::draw::blend::{blend, unpremultiply};
use crate::draw::block::{Block, PADDING, padded};
use crate::draw::compose::stride;
use crate::draw::modes::blend_in_mode;
use crate::draw::page::Page;
use crate::draw::pass::Pass;
use crate::draw::sample::sample_sprite;
use crate::draw::tables::ArtTable;

/// Draws a page of a pass [`with_surfaces_drawn`] into `pixels`, whose rows are the [`stride`] of
/// its size apart.
pub(crate) fn draw(page: &Page<'_>, pixels: &mut [u32]) {
    pixels.fill(page.background);
    let (corner, stride) = (page.area.min, stride(page.area.size()));
    for (setting, pose, tables) in page.poses() {
        let sprite = page.place_on_page(setting, &pose, &tables);
        for pixel in sprite.bounds.intersection(page.area).pixels() {
            let color = sample_sprite(&sprite, &tables, pixel);
            if color >> 24 != 0 {
                let at = (pixel - corner).as_uvec2();
                let canvas = &mut pixels[at.y as usize * stride + at.x as usize];
                *canvas = match sprite.mode() {
                    0 => blend(*canvas, color, sprite.flags),
                    mode => blend_in_mode(*canvas, color, mode),
                };
            }
        }
    }
}

/// The pass with plain frames in place of its surfaces. The reference draws them itself, and never
/// takes the texels that another renderer has left in them.
pub(crate) fn with_surfaces_drawn(pass: &Pass) -> Cow<'_, Pass> {
    let mut drawn = HashMap::new();
    for surface in &pass.surfaces {
        let Some(inner) = &surface.pass else { continue };
        let (inner, stride) = (substituted(inner, &drawn), stride(inner.size));
        let mut pixels = vec![0; stride * inner.size.y as usize];
        draw(&Page::flat(&inner), &mut pixels);
        let mut words = padded(surface.len());
        for (word, at) in words[PADDING..].iter_mut().zip(inner.area().pixels()) {
            *word = unpremultiply(pixels[at.y as usize * stride + at.x as usize]);
        }
        drawn.insert(surface.stamp, Arc::new(Block::new(Arc::default(), words)));
    }
    substituted(pass, &drawn)
}

/// The pass with other blocks in place of those that have these stamps.
fn substituted<'a>(pass: &'a Pass, blocks: &HashMap<u64, Arc<Block>>) -> Cow<'a, Pass> {
    if pass.surfaces.is_empty() {
        return Cow::Borrowed(pass);
    }
    let substitute = |art: &mut ArtTable| {
        for texels in art.entries.iter_mut().filter_map(|entry| entry.texels.as_mut()) {
            *texels = blocks.get(&texels.stamp).unwrap_or(texels).clone();
        }
    };
    let mut pass = pass.clone();
    substitute(&mut pass.art);
    pass.residents.iter_mut().for_each(|resident| substitute(Arc::make_mut(&mut resident.art)));
    Cow::Owned(pass)
}
