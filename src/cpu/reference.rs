//! The specification: each sprite in turn, each pixel in turn. It is never optimised.

use std::borrow::Cow;
use std::collections::HashMap;
use std::sync::Arc;

use super::enlarged_texels;
use crate::draw::blend::{blend, unpremultiply};
use crate::draw::block::{Block, PADDING, padded};
use crate::draw::compose::stride;
use crate::draw::making::{EffectRun, Maker};
use crate::draw::modes::blend_in_mode;
use crate::draw::page::Page;
use crate::draw::pass::Pass;
use crate::draw::records::SHEER;
use crate::draw::sample::sample_sprite;
use crate::draw::tables::Entry;
use crate::effect::scalar;

/// Draws a page of a pass [`with_blocks_made`] into `pixels`, whose rows are the [`stride`] of
/// its size apart.
pub(crate) fn draw(page: &Page<'_>, pixels: &mut [u32]) {
    draw_sprites(page, pixels);
    let Some(lit) = page.lit() else { return };
    let twins = page.whole_twins(lit).map(|twin| {
        let mut words = vec![0; pixels.len()];
        twin.inspect(|twin| draw_sprites(twin, &mut words));
        words
    });
    let ((regions, zoom), stride) = (page.lit_regions(lit), stride(page.area.size()));
    for region in regions {
        for pixel in region.area.pixels() {
            let at = (pixel - page.area.min).as_uvec2();
            let index = at.y as usize * stride + at.x as usize;
            let seen = pixel.map(|along| zoom.unzoomed(along)) + region.shift;
            let twins = twins.each_ref().map(|words| words[index]);
            let light = lit.shared_light(seen, pixels[index], twins);
            let threshold = lit.field.banding.threshold_at(seen);
            pixels[index] = lit.field.lit_color(pixels[index], twins, light, threshold);
        }
    }
}

fn draw_sprites(page: &Page<'_>, pixels: &mut [u32]) {
    pixels.fill(page.background);
    let (corner, stride) = (page.area.min, stride(page.area.size()));
    for (setting, pose, tables) in page.poses() {
        let sprite = page.place_on_page(setting, &pose, &tables);
        // A twin takes the flag from a sprite to leave out its translucent texels.
        let least_alpha = if page.twin.is_some() && sprite.flags & SHEER == 0 { 255 } else { 1 };
        for pixel in sprite.bounds.intersection(page.area).pixels() {
            let color = sample_sprite(&sprite, &tables, pixel);
            if color >> 24 >= least_alpha {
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

/// The pass with plain frames in place of its made blocks. The reference makes them itself, and
/// never takes the texels that another renderer has left in them.
pub(crate) fn with_blocks_made(pass: &Pass) -> Cow<'_, Pass> {
    let mut made = Made::new();
    for block in &pass.made {
        let words = match &block.maker {
            Some(Maker::Pass(inner)) => surface_texels(&substituted(inner, &made)),
            Some(Maker::Effect(run)) => {
                let mut run = EffectRun::clone(run);
                substitute(&mut run.frames, &made);
                effect_texels(&run)
            }
            Some(Maker::Screen(enlarged)) => {
                enlarged_texels((enlarged, &substituted(&enlarged.pass, &made)), draw)
            }
            None => continue,
        };
        made.insert(block.stamp, Arc::new(Block::new(Arc::default(), words)));
    }
    substituted(pass, &made)
}

fn surface_texels(pass: &Pass) -> Vec<u32> {
    let stride = stride(pass.size);
    let mut pixels = vec![0; stride * pass.size.y as usize];
    draw(&Page::flat(pass), &mut pixels);
    let mut words = padded(pass.size.element_product() as usize);
    for (word, at) in words[PADDING..].iter_mut().zip(pass.area().shifted(-pass.origin).pixels()) {
        *word = unpremultiply(pixels[at.y as usize * stride + at.x as usize]);
    }
    words
}

/// What a run makes, as the words of a block. Its frames must have their texels.
pub(crate) fn effect_texels(run: &EffectRun) -> Vec<u32> {
    let len = run.area.area() as usize;
    let (mut words, program) = (padded(len), &run.code.compiled.plain);
    run.with_inputs(|inputs| scalar::run(program, inputs, run.area, &mut words[PADDING..][..len]));
    words
}

/// Plain blocks, by the stamps of the made ones that they stand for.
type Made = HashMap<u64, Arc<Block>>;

fn substitute(entries: &mut [Entry], made: &Made) {
    for texels in entries.iter_mut().filter_map(|entry| entry.texels.as_mut()) {
        *texels = made.get(&texels.stamp).unwrap_or(texels).clone();
    }
}

fn substituted<'a>(pass: &'a Pass, made: &Made) -> Cow<'a, Pass> {
    if pass.made.is_empty() {
        return Cow::Borrowed(pass);
    }
    let mut pass = pass.clone();
    substitute_in(&mut pass, made);
    Cow::Owned(pass)
}

fn substitute_in(pass: &mut Pass, made: &Made) {
    substitute(&mut pass.art.entries, made);
    for resident in &mut pass.residents {
        substitute(&mut Arc::make_mut(&mut resident.art).entries, made);
    }
    if let Some(lit) = &mut pass.lit {
        substitute(&mut lit.shapes, made);
        let twins = [
            &mut lit.glowing,
            &mut lit.relief,
            &mut lit.dulled,
            &mut lit.raised,
            &mut lit.dulled_film,
        ];
        for twin in twins.into_iter().flatten().chain(lit.unbacked.as_mut().map(|it| &mut it.pass))
        {
            substitute_in(Arc::make_mut(twin), made);
        }
    }
}
