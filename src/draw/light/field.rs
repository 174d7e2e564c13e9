//! All the light in one view, and the colour that it gives a pixel. The twin of `shaders/light.wgsl`.

use std::sync::Arc;

use glam::{IVec2, IVec3};

use super::lamp::{CONE, Lamp, ONE, SOFT, STENCILLED, Stencil, texel_weight, weighted};
use super::receiver::{Receiver, receiver_at};
use super::{Lit, Twins};
use crate::Rect;
use crate::draw::blend::ALPHA;
use crate::draw::block::Block;
use crate::draw::records::{FIRST_HASH, shared_constants};

shared_constants! { CONSTANTS:
    /// Marks a lamp in a tile's list if no shadow of it falls on the tile.
    UNOBSTRUCTED = 1 << 31;
    /// The log2 of the slots in the table of the ramps' colours.
    RAMP_SLOT_BITS = 12;
    /// The bytes of a soft sun's shade for each cell: two words.
    SUN_RAYS = 8;
    /// The fractional bits of a share of a colour. The brightest light times that fits in 31 bits.
    SHARE_BITS = 10;
    /// The 255ths by which two pictures of one film may differ through rounding alone.
    FILM_ROUNDING = 2;
}

pub(crate) struct Field {
    /// Q12. The sum of all light is held between 0 and `brightest`.
    pub ambient: IVec3,
    pub brightest: i32,
    pub lamps: Vec<Lamp>,
    pub stencils: Vec<Stencil>,
    pub sun: Option<Sunlight>,
    pub banding: Banding,
    /// Where the ramps start among the words: a table of pairs by [`ramp_slot`], and then their
    /// colours. A pair is a colour, and then 12 bits for where its ramp starts, 10 for its place
    /// in that, and 10 for the last place.
    pub ramps: Option<u32>,
    /// The view pixels that the tiles cover.
    pub tiles: Cells,
    /// Where the tiles' lists start among the words: for each tile, and for one more, the word at
    /// which its lamps' indices start. They only save work, and the reference does without them.
    pub lists: u32,
    /// The most lamps in one list.
    pub deepest: u32,
    /// Shadow maps and all those tables.
    pub words: Arc<Block>,
}

/// A grid of squares over some view pixels.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Cells {
    pub corner: IVec2,
    /// The log2 of a cell's side.
    pub bits: u32,
    pub count: IVec2,
}

impl Cells {
    /// Those that cover `area`, with a corner of one at `anchor`.
    pub fn covering(area: Rect, anchor: IVec2, bits: u32) -> Self {
        let corner = anchor + ((area.min - anchor) >> bits << bits);
        Self { corner, bits, count: ((area.max - 1 - corner) >> bits) + 1 }
    }

    pub fn len(&self) -> usize {
        self.count.x as usize * self.count.y as usize
    }

    /// The pixels that some cells cover.
    pub fn pixels(&self, cells: Rect) -> Rect {
        Rect {
            min: self.corner + (cells.min << self.bits),
            max: self.corner + (cells.max << self.bits),
        }
    }

    pub fn area(&self) -> Rect {
        self.pixels(Rect { min: IVec2::ZERO, max: self.count })
    }

    /// The cells that hold any of some pixels.
    pub fn under(&self, pixels: Rect) -> Rect {
        let (min, last) = (pixels.min - self.corner, pixels.max - 1 - self.corner);
        let cells = Rect { min: min >> self.bits, max: (last >> self.bits) + 1 };
        cells.intersection(Rect { min: IVec2::ZERO, max: self.count })
    }

    /// The index of the cell that is nearest to a pixel.
    #[inline(always)]
    pub fn cell_index(&self, pixel: IVec2) -> i32 {
        let cell = ((pixel - self.corner) >> self.bits).clamp(IVec2::ZERO, self.count - 1);
        cell.y * self.count.x + cell.x
    }
}

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Sunlight {
    /// Q12.
    pub color: IVec3,
    /// The way to the sun, in Q10.
    pub way: IVec3,
    /// Where its shade starts among the words: a byte for each cell. 0 is in the sun. Any other
    /// value shades the ground, and what stands there below one pixel less than that.
    pub shade: u32,
    pub cells: Cells,
    /// Whether each cell has a byte for each of [`SUN_RAYS`], from as many parts of the sun.
    pub is_soft: bool,
}

/// How many of the four bytes of shade in a word let light reach a level.
#[inline(always)]
fn rays_reaching(shades: u32, level: i32) -> i32 {
    shades.to_le_bytes().into_iter().map(|shade| i32::from(i32::from(shade) <= level)).sum()
}

/// How weights are cut into steps.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Banding {
    /// The steps up to a whole weight, and 2^16 over that, rounded up.
    pub bands: i32,
    pub step: i32,
    /// Q7: the share of each step over which it is dithered into the next.
    pub dither: i32,
    /// The camera, which fixes the pattern to the world.
    pub phase: IVec2,
}

impl Banding {
    /// With no bands, there is one for each weight.
    pub fn new(bands: u32, dither: i32, camera: IVec2) -> Self {
        let bands = if bands == 0 { ONE as u32 } else { bands };
        let step = (1_u32 << 16).div_ceil(bands) as i32;
        Self { bands: bands as i32, step, dither, phase: camera & 3 }
    }

    /// See [`Receiver::threshold`]. The pattern is Bayer's, of 4x4 pixels.
    #[inline(always)]
    pub fn threshold_at(&self, pixel: IVec2) -> i32 {
        let IVec2 { x, y } = pixel + self.phase;
        let rank = ((x ^ y) & 1) << 3 | (y & 1) << 2 | (x ^ y) & 2 | (y & 2) >> 1;
        ONE / 2 + (2 * rank - 15) * self.dither
    }

    #[inline(always)]
    pub fn banded(&self, weight: i32, threshold: i32) -> i32 {
        ((((weight * self.bands + threshold) >> 12) * self.step) >> 4).min(ONE)
    }
}

/// The first slot in which a colour may lie. It is there or in a later one, before any empty one.
#[inline(always)]
pub(crate) fn ramp_slot(color: u32) -> u32 {
    color.wrapping_mul(FIRST_HASH) >> (32 - RAMP_SLOT_BITS)
}

impl Lit {
    /// Whether it needs more of a shader than round lamps with hard shadows on flat ground.
    pub fn is_rich(&self) -> bool {
        let Field { lamps, sun, ramps, .. } = &*self.field;
        let is_rich = |lamp: &Lamp| lamp.flags & (SOFT | CONE | STENCILLED) != 0;
        self.mixes
            || self.relief.is_some()
            || sun.is_some()
            || ramps.is_some()
            || lamps.iter().any(is_rich)
    }

    /// The most times that [`shared_light`](Self::shared_light) adds up the lamps.
    pub fn lights_per_pixel(&self) -> u32 {
        1 + u32::from(self.raised.is_some())
    }

    /// The Q12 light on a view pixel, from every lamp in turn. Its shapes must have their texels.
    pub fn light_on(&self, pixel: IVec2, relief: u32) -> IVec3 {
        let field = &*self.field;
        let receiver = receiver_at(pixel, relief, field.banding.threshold_at(pixel));
        let lamps = field.lamps.iter().map(|lamp| self.lamplight(lamp, &receiver));
        let sum = field.ambient + field.sunlight(&receiver) + lamps.sum::<IVec3>();
        sum.clamp(IVec3::ZERO, IVec3::splat(field.brightest))
    }

    /// The light on a view pixel whose picture and twins hold these. What lies over a sprite in
    /// relief takes the ground's light, so the two lights count by their shares of the colour.
    pub fn shared_light(&self, pixel: IVec2, color: u32, twins: Twins<u32>) -> IVec3 {
        let [dark, relief, _, share, raised, film] = twins;
        let own = self.light_on(pixel, relief);
        if raised == 0 {
            return own;
        }
        let (ground, share) = (self.light_on(pixel, 0), if film == 0 { 0 } else { share });
        let [color, dark, share, raised, film] =
            [color, dark, share, raised, film].map(channels_of);
        let whole = [0, 1, 2].map(|it| lit_share(color[it], dark[it], share[it]));
        let over = color - raised;
        IVec3::from(
            [0, 1, 2].map(|it| light_between(own[it], ground[it], whole[it], over[it], film[it])),
        )
    }

    fn lamplight(&self, lamp: &Lamp, receiver: &Receiver) -> IVec3 {
        let field = &*self.field;
        let mut weights = IVec3::splat(lamp.weight_at(receiver, field.words.words()));
        if weights.x == 0 {
            return IVec3::ZERO;
        }
        if lamp.flags & STENCILLED != 0 {
            let index = lamp.stencil as usize;
            let texel = field.stencils[index].stencil_texel(&self.shapes[index], receiver.ground);
            let own =
                |channel: i32| weighted(weights.x, texel_weight(channel, (texel >> 24) as i32));
            weights = channels_of(texel).map(own);
        }
        field.colored(lamp.color, weights, receiver)
    }
}

impl Field {
    /// Whether it leaves every colour as it is.
    pub fn is_white(&self) -> bool {
        let is_ambient = self.lamps.is_empty() && self.sun.is_none();
        is_ambient && self.ambient == IVec3::splat(ONE) && self.brightest >= ONE
    }

    /// A tile's list: the indices of its lamps, each perhaps with [`UNOBSTRUCTED`].
    #[inline(always)]
    pub fn listed(&self, tile: i32) -> &[u32] {
        let (words, start) = (self.words.words(), self.lists as usize + tile as usize);
        &words[words[start] as usize..words[start + 1] as usize]
    }

    fn colored(&self, color: IVec3, weights: IVec3, receiver: &Receiver) -> IVec3 {
        let weights = weights.map(|weight| self.banding.banded(weight, receiver.threshold));
        (color * weights + ONE / 2) >> 12
    }

    fn sunlight(&self, receiver: &Receiver) -> IVec3 {
        let Some(sun) = &self.sun else { return IVec3::ZERO };
        let cell = sun.cells.cell_index(receiver.ground) as usize;
        let (shade, level) = (&self.words.words()[sun.shade as usize..], receiver.height.min(253));
        let level = level + i32::from(receiver.stands);
        let rays = match sun.is_soft {
            true => {
                rays_reaching(shade[2 * cell], level) + rays_reaching(shade[2 * cell + 1], level)
            }
            false if (shade[cell / 4] >> (cell % 4 * 8) & 255) as i32 > level => 0,
            false => SUN_RAYS as i32,
        };
        let facing = receiver.normal.map_or(ONE, |normal| (normal.dot(sun.way) >> 8).clamp(0, ONE));
        self.colored(sun.color, IVec3::splat(facing * rays / SUN_RAYS as i32), receiver)
    }

    /// A premultiplied pixel in this much light. The pixel of a twin that was not drawn is 0.
    pub fn lit_color(&self, color: u32, twins: Twins<u32>, light: IVec3, threshold: i32) -> u32 {
        let [dark, _, unveiled, share, ..] = twins;
        if let Some(ramped) = self.ramped(color, dark, light, threshold) {
            return ramped;
        }
        let [bright, dark, art, share] = [color, dark, unveiled, share].map(channels_of);
        let held = light.min(art.map(|art| whitening(art, (unveiled >> 24) as i32)));
        let mixed = IVec3::from(
            [0, 1, 2].map(|it| mixed_channel(bright[it], dark[it], share[it], held[it])),
        );
        let lit =
            mixed.clamp(IVec3::ZERO, bright.max(IVec3::splat((color >> 24) as i32))).as_uvec3();
        color & ALPHA | lit.z << 16 | lit.y << 8 | lit.x
    }

    /// The colour's step along its ramp, if it is on one and nothing unlit shows in it.
    #[inline(always)]
    pub fn ramped(&self, color: u32, dark: u32, light: IVec3, threshold: i32) -> Option<u32> {
        let start = self.ramps.filter(|_| color >= ALPHA && dark & !ALPHA == 0)?;
        let (table, colors) = self.words.words()[start as usize..].split_at(2 << RAMP_SLOT_BITS);
        let mut slot = ramp_slot(color) as usize;
        while table[2 * slot] != color {
            if table[2 * slot] == 0 {
                return None;
            }
            slot = (slot + 1) % (1 << RAMP_SLOT_BITS);
        }
        let (place, brightness) = (table[2 * slot + 1], light.dot(IVec3::new(77, 150, 29)) >> 8);
        let step = ((place >> 12 & 1023) as i32 * brightness + threshold) as u32 >> 12;
        Some(colors[((place & 4095) + step.min(place >> 22)) as usize])
    }
}

/// How much of a channel takes light. See [`mixed_channel`].
fn lit_share(bright: i32, dark: i32, share: i32) -> i32 {
    if dark + share > 255 { share } else { bright - dark }
}

/// Goes from `own` to `ground` by the share that `over` has of `whole`. What `film` has beyond `over`
/// was lost near white, and counts too. So in even light the result is that light.
fn light_between(own: i32, ground: i32, whole: i32, over: i32, film: i32) -> i32 {
    let lost = film - over.max(0) - FILM_ROUNDING as i32;
    let mixed = own + times_share(ground - own, over, whole) + times_share(ground, lost, whole);
    mixed.min(own.max(ground))
}

/// `light` times `part / whole`, with that held between 0 and 1.
fn times_share(light: i32, part: i32, whole: i32) -> i32 {
    let share = (part.max(0) << SHARE_BITS) / whole.max(part).max(1);
    (light * share + (1 << SHARE_BITS >> 1)) >> SHARE_BITS
}

/// The light in which one channel of some art is as bright as it can be.
fn whitening(art: i32, alpha: i32) -> i32 {
    if art == 0 { i32::MAX } else { (art.max(alpha) * ONE + art - 1) / art }
}

/// Only adding can take `dark + share` past white, and only then has `bright` lost any of the share.
fn mixed_channel(bright: i32, dark: i32, share: i32, light: i32) -> i32 {
    let mixed = dark + weighted(bright - dark, light);
    if dark + share > 255 { mixed.max((dark + weighted(share, light)).min(bright)) } else { mixed }
}

#[inline(always)]
fn channels_of(color: u32) -> IVec3 {
    let [red, green, blue, _] = color.to_le_bytes().map(i32::from);
    IVec3::new(red, green, blue)
}
