//! Finds where a sprite is too faint to matter, without sampling each of its pixels.

use glam::{IVec2, UVec2};

use crate::Rect;
use crate::draw::blend::{ALPHA, modulate};
use crate::draw::place::{Axis, Placed};
use crate::draw::records::{CLEAN, LAYERED};
use crate::draw::sample::texel;
use crate::draw::tables::Tables;

/// Texels along the side of a leaf, as a power of two.
const LEAF_BITS: u32 = 4;
/// About how many texels can be read in the time that it takes to sample a pixel.
const TEXELS_PER_SAMPLE: u64 = 8;

/// A quadtree of the greatest opacity in each part of one frame or figure, under one palette. A node
/// is worked out when it is first asked about, and then serves every sprite with that art.
#[derive(Default)]
pub(super) struct Opacities {
    /// From the leaves up, each node's opacity if it is known.
    levels: Vec<Vec<Option<u8>>>,
    /// The pixels that sprites with this art have been asked about.
    pixels: u64,
}

/// One sprite's use of the [`Opacities`] of its art.
pub(super) struct Sieve<'a> {
    opacities: &'a mut Opacities,
    sprite: &'a Placed,
    tables: &'a Tables<'a>,
    /// The least opacity of a texel that may matter, which is past 255 if none can.
    least: u32,
}

impl Opacities {
    /// A sieve that keeps where the sprite may draw with an opacity of `least` or more, among some
    /// pixels of its layer. There is none while it costs less to sample them, as when art is shrunk.
    pub fn sieve<'a>(
        &'a mut self,
        (sprite, tables): (&'a Placed, &'a Tables<'a>),
        pixels: Rect,
        least: u32,
    ) -> Option<Sieve<'a>> {
        self.pixels += pixels.area();
        if texels_under(sprite, pixels).area() > TEXELS_PER_SAMPLE * self.pixels {
            return None;
        }
        let drawn =
            |alpha: u32| modulate(alpha << 24 | sprite.style.outline & ALPHA, sprite.tint) >> 24;
        // An outline goes round any texel at all.
        let least = (1..256).find(|&alpha| drawn(alpha) >= least).unwrap_or(256);
        Some(Sieve { opacities: self, sprite, tables, least })
    }
}

impl Sieve<'_> {
    /// Whether the sprite may be opaque enough at any of some pixels of its layer.
    pub fn keeps(&mut self, pixels: Rect) -> bool {
        let texels = texels_under(self.sprite, pixels);
        if texels.is_empty() || self.least > 255 {
            return false;
        }
        // The level at which they span three nodes at most, so that little else is worked out.
        let level = (texels.size().max_element() >> (LEAF_BITS + 1)).next_power_of_two().ilog2();
        self.any_within(level, texels)
    }

    fn any_within(&mut self, level: u32, texels: Rect) -> bool {
        let bits = LEAF_BITS + level;
        Rect { min: texels.min >> bits, max: ((texels.max - 1) >> bits) + 1 }.pixels().any(|node| {
            let (whole, opacity) = (self.texels_of(level, node), self.opacity_of(level, node));
            let part = whole.intersection(texels);
            u32::from(opacity) >= self.least
                && match level.checked_sub(1) {
                    _ if part == whole => true,
                    Some(below) => self.any_within(below, part),
                    None => u32::from(self.read(part)) >= self.least,
                }
        })
    }

    fn texels_of(&self, level: u32, node: IVec2) -> Rect {
        let (bits, size) = (LEAF_BITS + level, self.sprite.size.as_ivec2());
        Rect { min: node << bits, max: ((node + 1) << bits).min(size) }
    }

    fn opacity_of(&mut self, level: u32, node: IVec2) -> u8 {
        let grid =
            |level: u32| self.sprite.size.map(|side| side.div_ceil(1 << (LEAF_BITS + level)));
        let levels = &mut self.opacities.levels;
        while levels.len() <= level as usize {
            levels.push(vec![None; grid(levels.len() as u32).element_product() as usize]);
        }
        let index = node.y as usize * grid(level).x as usize + node.x as usize;
        if let Some(known) = levels[level as usize][index] {
            return known;
        }
        let opacity = match level.checked_sub(1) {
            Some(below) => {
                let children =
                    Rect { min: 2 * node, max: (2 * node + 2).min(grid(below).as_ivec2()) };
                greatest(children.pixels().map(|child| self.opacity_of(below, child)))
            }
            None => self.read(self.texels_of(0, node)),
        };
        self.opacities.levels[level as usize][index] = Some(opacity);
        opacity
    }

    /// The greatest opacity among some texels. One that is not void counts as 1 at least.
    fn read(&self, texels: Rect) -> u8 {
        let (sprite, entry) = (self.sprite, &self.tables.entries[self.sprite.entry as usize]);
        let opacity = |word: u32| ((word >> 24) as u8).max((word != 0).into());
        if sprite.flags & LAYERED != 0 || sprite.style.palette != 0 {
            let word = |at: IVec2| texel(sprite, self.tables, at.as_uvec2());
            return greatest(texels.pixels().map(word).map(opacity));
        }
        let words = entry.texels.as_ref().map_or(&[][..], |block| block.words());
        greatest((texels.min.y..texels.max.y).map(|y| {
            let start = entry.frame.address + y as u32 * entry.frame.pitch() + texels.min.x as u32;
            let row = &words[start as usize..][..texels.size().x as usize];
            // Comparing with zeros is the quickest way through void.
            let is_void = *row == [0; 1 << LEAF_BITS][..row.len()];
            if is_void { 0 } else { opacity(row.iter().copied().fold(0, u32::max)) }
        }))
    }
}

/// It stops at the first that is opaque.
fn greatest(mut opacities: impl Iterator<Item = u8>) -> u8 {
    let unless_opaque = |most: u8, next: u8| (next != u8::MAX).then_some(most.max(next));
    opacities.try_fold(0, unless_opaque).unwrap_or(u8::MAX)
}

/// A box round every texel that the sprite may read for some pixels of its layer.
fn texels_under(sprite: &Placed, pixels: Rect) -> Rect {
    // An outline looks at the next pixel, and clean rotation at the next texel.
    let pixels = pixels.grown((sprite.style.outline != 0).into());
    let (u, v) = (span(&sprite.u, pixels, sprite.size.x), span(&sprite.v, pixels, sprite.size.y));
    let texels =
        Rect { min: UVec2::new(u.0, v.0).as_ivec2(), max: UVec2::new(u.1, v.1).as_ivec2() };
    if texels.is_empty() {
        return Rect::default();
    }
    let frame = Rect::new(0, 0, sprite.size.x, sprite.size.y);
    texels.grown((sprite.flags & CLEAN != 0).into()).intersection(frame)
}

/// The start and the end of the texels, among `len`, that an axis maps some pixels to.
fn span(axis: &Axis, pixels: Rect, len: u32) -> (u32, u32) {
    let change = axis.step.as_i64vec2() * (pixels.size().as_i64vec2() - 1);
    let low = axis.at(pixels.min).wrapping_add((change.x.min(0) + change.y.min(0)) as u32);
    let high = u64::from(low) + change.abs().element_sum() as u64;
    let (start, end) = (low >> axis.shift, |high: u64| ((high >> axis.shift) + 1).min(len.into()));
    // The map works modulo 2^32, so pixels before the frame's start have great values.
    match high.checked_sub(1 << 32) {
        None => (start.min(len), end(high) as u32),
        Some(wrapped) if start >= len => (0, end(wrapped) as u32),
        Some(_) => (0, len),
    }
}
