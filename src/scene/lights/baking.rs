//! Makes the texels that stand for a frame in a twin: what glows of it, or its normals.

use std::sync::Arc;

use glam::{DVec2, DVec3, IVec2};

use super::ghosts::is_tinted;
use super::memo::Memo;
use super::twins::Relief;
use crate::Rect;
use crate::cpu::flatten;
use crate::draw::blend::{ALPHA, WHITE, mingle};
use crate::draw::block::{Block, PADDING};
use crate::draw::light::maps::{Mapped, mapped_texels};
use crate::draw::light::receiver::sloping;
use crate::draw::records::{FLIP_X, FLIP_Y, FrameEntry, SHEER, SOLID};
use crate::draw::tables::{Entry, Tables};
use crate::math::fixed::{ANGLE_MASK, direction};
use crate::scene::gallery::{fill_art, fill_made};

/// The sine of a bevel's slope at the very edge.
const STEEPEST: f64 = 0.9;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Baked {
    Glow,
    /// All that does not glow.
    Dull,
    /// White wherever the frame is not void.
    Silhouette,
    /// Words of relief, for a sprite that is turned and flipped so. Each also has the bits of `base`.
    Relief {
        angle: u32,
        flips: u32,
        bevel: u8,
        base: u32,
        texels: Relief,
    },
}

/// The texels of the normal map and of the glow map for each of an entry's visible texels.
pub(crate) fn maps_of(entry: &Entry) -> impl Iterator<Item = [u32; 2]> {
    let maps = entry.maps.as_ref().map_or(&[][..], |maps| maps);
    fill_made(maps.iter().flat_map(Mapped::entries));
    entry.frame.visible().pixels().map(|at| mapped_texels(maps, at))
}

/// Appends numbers that differ wherever [`maps_of`] may.
pub(crate) fn identify_maps(entry: &Entry, key: &mut Vec<u64>) {
    if let Some(maps) = entry.maps.as_ref() {
        key.extend(maps.iter().flat_map(Mapped::identity).chain([entry.frame.trim.into()]));
    }
}

/// An entry that can stand for one of `tables`. `palette` is as a style holds it.
pub(super) fn baked_entry(
    tables: &Tables<'_>,
    (index, palette): (u32, u32),
    what: Baked,
    memo: &mut Memo<Arc<Block>>,
) -> Entry {
    let entry = &tables.entries[index as usize];
    let flags = match what {
        Baked::Silhouette | Baked::Relief { texels: Relief::AllTexels, .. } => SOLID,
        _ => entry.frame.flags & (SOLID | SHEER),
    };
    let frame = FrameEntry { flags, ..entry.frame.with_visible(entry.frame.visible()) };
    let texels = Some(bake(tables, (index, palette), what, memo));
    Entry { hints: entry.hints.clone(), ..Entry::new(frame, texels) }
}

/// A block in the box of an entry's visible texels.
fn bake(
    tables: &Tables<'_>,
    (index, palette): (u32, u32),
    what: Baked,
    memo: &mut Memo<Arc<Block>>,
) -> Arc<Block> {
    let entry = &tables.entries[index as usize];
    let identify = |key: &mut Vec<u64>| {
        key.extend(match what {
            Baked::Glow => [0; 2],
            Baked::Dull => [1, 0],
            Baked::Silhouette => [2, 0],
            Baked::Relief { angle, flips, bevel, base, texels } => {
                let kinds = u32::from(bevel) | (texels as u32) << 8;
                bytemuck::cast::<_, [u64; 2]>([angle, flips, kinds, base])
            }
        });
        tables.identity(index, palette, key);
        identify_maps(entry, key);
    };
    memo.get(identify, || {
        fill_art(tables, index);
        let (mut words, size) =
            (flatten(tables, index, palette), entry.frame.visible().size().as_ivec2());
        let texels = &mut words[PADDING..][..size.element_product() as usize];
        match what {
            Baked::Glow => darken(texels, maps_of(entry), |glow| glow),
            Baked::Dull => darken(texels, maps_of(entry), |glow| 255 - glow),
            Baked::Silhouette => {
                texels.iter_mut().filter(|it| **it != 0).for_each(|it| *it = WHITE)
            }
            Baked::Relief { angle, flips, bevel, base, texels: which } => {
                let bevels = (bevel != 0).then(|| bevelled(texels, size, bevel.into()));
                let along = direction(angle & ANGLE_MASK).as_dvec2() / f64::from(1 << 30);
                let flip = DVec2::from(
                    [FLIP_X, FLIP_Y].map(|it| if flips & it == 0 { 1.0 } else { -1.0 }),
                );
                for (place, (texel, [normal, _])) in
                    texels.iter_mut().zip(maps_of(entry)).enumerate()
                {
                    let slope = slope_of(normal).or_else(|| Some(bevels.as_ref()?[place]));
                    let bits = slope.map_or(0, |slope| sloping(along.rotate(slope * flip)));
                    // Any other texel is not drawn in relief, but an outline must know of it.
                    *texel = if which.includes(*texel) { base | bits } else { *texel & ALPHA };
                }
            }
        }
        let len = words.len();
        (Arc::new(Block::new(Arc::default(), words)), len)
    })
}

/// `kept` gives the 255ths of its colour that a texel keeps, from those of it that glow.
fn darken(texels: &mut [u32], maps: impl Iterator<Item = [u32; 2]>, kept: fn(u32) -> u32) {
    for (texel, [_, glow]) in texels.iter_mut().zip(maps) {
        *texel =
            mingle(*texel & ALPHA, *texel, kept(if glow & !ALPHA == 0 { 0 } else { glow >> 24 }));
    }
}

/// The x and y of the normal that a normal map's texel holds, with y down.
fn slope_of(texel: u32) -> Option<DVec2> {
    let [x, y, z, _] = texel.to_le_bytes().map(|byte| 2.0 * f64::from(byte) - 255.0);
    (texel != 0).then(|| DVec3::new(x, -y, z).normalize().truncate())
}

/// For each texel, the x and y of a normal that points out of the silhouette. They grow steadily
/// over the last `width` texels before its edge, as they do on a ball.
fn bevelled(texels: &[u32], size: IVec2, width: i32) -> Vec<DVec2> {
    let area = Rect { min: IVec2::ZERO, max: size };
    let convolved = |values: &[i32], way: IVec2, weight: &dyn Fn(i32) -> i32| -> Vec<i32> {
        let value =
            |at: IVec2| if area.contains(at) { values[(at.y * size.x + at.x) as usize] } else { 0 };
        area.pixels()
            .map(|at| (-width..=width).map(|step| weight(step) * value(at + way * step)).sum())
            .collect()
    };
    let body: Vec<_> = texels.iter().map(|&it| i32::from(it >= ALPHA || is_tinted(it))).collect();
    let [x, y] = [(IVec2::X, IVec2::Y), (IVec2::Y, IVec2::X)].map(|(along, across)| {
        let smoothed = convolved(&body, across, &|step| width + 1 - step.abs());
        convolved(&smoothed, along, &|step| -step.signum())
    });
    let at_edge = f64::from(width * (width + 1).pow(2));
    let slope = |(x, y)| (IVec2::new(x, y).as_dvec2() / at_edge).clamp_length_max(1.0) * STEEPEST;
    x.into_iter().zip(y).map(slope).collect()
}
