//! Lights *ghosts*: translucent sprites that stand or have normals.
//!
//! A page has one light for each pixel, but a ghost and what shows through it each need their own.
//! So the ghosts are laid side by side on a surface and lit there. The pass then draws unlit pieces
//! of that surface in their place.

use std::sync::Arc;

use foldhash::HashMap;
use glam::{IVec2, UVec2};

use super::memo::Memo;
use super::twins::{self, Relief};
use super::{Workshop, excerpt};
use crate::Rect;
use crate::cpu::flatten;
use crate::draw::blend::ALPHA;
use crate::draw::block::{Block, fresh_stamp};
use crate::draw::light::Region;
use crate::draw::making::Maker;
use crate::draw::modes::SCREEN;
use crate::draw::pass::{Pass, Run, Setting, needs_of};
use crate::draw::place::{Ink, place};
use crate::draw::records::*;
use crate::draw::sample::parts_of;
use crate::draw::tables::{Details, Entry, Tables};
use crate::scene::sprite::Appearance;

/// The most pixels along a side of the surface. A ghost that finds no room takes the light of what
/// is behind it.
const SIDE: u32 = 4096;

struct Ghost {
    /// Its index among the pass's own sprites.
    item: u32,
    /// Those of its view pixels that may be seen, and where they start on the surface.
    bounds: Rect,
    corner: IVec2,
}

/// Replaces the ghosts of a pass that is lit and has no twins yet. `view` is all that it may show.
pub(super) fn light(pass: &mut Pass, view: Rect, workshop: &mut Workshop) {
    if pass.needs & (SHEER | ADD) == 0 || !twins::may_have_relief(pass) {
        return;
    }
    let mut ghosts = find(pass, view, &mut workshop.tinted);
    let size = pack(&mut ghosts);
    if ghosts.is_empty() {
        return;
    }
    let mut surface = surface_of(pass, &ghosts, size);
    twins::add(&mut surface, Relief::AllTexels, &mut workshop.baked);
    surface.find_made();
    let block = Arc::new(Block::made(workshop.families[2].clone(), Maker::Pass(Arc::new(surface))));
    ghosts.iter().for_each(|ghost| replace(pass, ghost, (&block, size.x)));
    pass.sprites.stamp = fresh_stamp();
}

fn find(pass: &Pass, view: Rect, memo: &mut Memo<bool>) -> Vec<Ghost> {
    let (own, tables) = (&pass.sprites, pass.source(0).tables);
    let (mut ghosts, mut known) = (Vec::new(), HashMap::default());
    let is_lit = |run: &&Run| {
        matches!(pass.settings[run.setting as usize], Setting { source: 0, lit: true, .. })
    };
    for item in pass.runs.iter().filter(is_lit).flat_map(|run| run.items.clone()) {
        let pose = own.instances[item as usize].pose_of(IVec2::ZERO);
        let Details { shape, style, entry } = tables.details_of(&pose);
        let stance = own.stances.get(item as usize).copied().unwrap_or_default();
        // Those that multiply, or blend in another mode than screen, only change what is behind them.
        if pose.flags & (UNLIT | MULTIPLY) != 0
            || !matches!(shape.mode(), 0 | SCREEN)
            || needs_of(pose.flags | entry.frame.flags, pose.tint) & (SHEER | ADD) == 0
            || !twins::has_relief(entry, stance)
        {
            continue;
        }
        let art = (shape.entry(), style.palette);
        if pose.tint < ALPHA
            || pose.flags & (ADD | MODAL) != 0
            || style.flash != 0
            || is_tinted(style.outline)
            || *known.entry(art).or_insert_with(|| may_be_tinted(&tables, art, memo))
        {
            let bounds = place(&pose, &tables, Ink::Color).bounds.intersection(view);
            ghosts.extend((!bounds.is_empty()).then_some(Ghost {
                item,
                bounds,
                corner: IVec2::ZERO,
            }));
        }
    }
    ghosts
}

/// Whether a texel is translucent and takes light. A black one, as of a drawn shadow, takes none.
pub(super) fn is_tinted(texel: u32) -> bool {
    texel < ALPHA && texel & !ALPHA != 0
}

/// Whether any texel [`is_tinted`]. Those that a renderer makes are not looked at.
fn may_be_tinted(tables: &Tables<'_>, (index, palette): (u32, u32), memo: &mut Memo<bool>) -> bool {
    let is_made = |index: u32| {
        tables.entries[index as usize].texels.as_ref().is_some_and(|block| block.maker.is_some())
    };
    let frame = &tables.entries[index as usize].frame;
    let parts = if frame.flags & LAYERED == 0 { &[] } else { parts_of(frame, tables) };
    is_made(index)
        || parts.iter().any(|part| is_made(part.address & ADDRESS_MASK))
        || memo.get(
            |key| tables.identity(index, palette, key),
            || (flatten(tables, index, palette).into_iter().any(is_tinted), 1),
        )
}

/// Lays the ghosts on shelves, drops those that find no room, and gives the surface's size.
fn pack(ghosts: &mut Vec<Ghost>) -> UVec2 {
    let area: u64 = ghosts.iter().map(|ghost| ghost.bounds.area()).sum();
    let widest = ghosts.iter().map(|ghost| ghost.bounds.size().x).max().unwrap_or(0);
    let width = (area.isqrt().min(SIDE.into()) as u32).max(widest).next_power_of_two().min(SIDE);
    // Sorted by height, they fill their shelves well.
    ghosts.sort_by_key(|ghost| !ghost.bounds.size().y);
    let (mut next, mut height) = (UVec2::ZERO, 0);
    ghosts.retain_mut(|ghost| {
        let size = ghost.bounds.size();
        let corner = if next.x + size.x > width { UVec2::new(0, height) } else { next };
        let fits = (corner + size).max_element() <= SIDE;
        if fits {
            ghost.corner = corner.as_ivec2();
            (next, height) = (corner + UVec2::X * size.x, height.max(corner.y + size.y));
        }
        fits
    });
    UVec2::new(width, height)
}

/// Each ghost is drawn there at its full opacity, and blended normally.
fn surface_of(pass: &Pass, ghosts: &[Ghost], size: UVec2) -> Pass {
    let (mut surface, tables) = (excerpt::blank(pass, size), pass.source(0).tables);
    let mut regions = Vec::with_capacity(ghosts.len());
    for &Ghost { item, bounds, corner } in ghosts {
        let (shift, own) = (bounds.min - corner, &pass.sprites);
        let pose = own.instances[item as usize].pose_of(IVec2::ZERO);
        let pose = Pose { flags: pose.flags & !(ADD | MODAL), tint: pose.tint | ALPHA, ..pose };
        let clip = bounds.shifted(-shift);
        surface.needs |=
            needs_of(pose.flags | tables.details_of(&pose).entry.frame.flags, pose.tint);
        surface.touched += bounds.area();
        surface.settings.push(Setting { camera: shift, clip, ..Setting::PLAIN });
        let stance = own.stances.get(item as usize).copied().unwrap_or_default();
        excerpt::add_sprite(&mut surface, (pose, stance), regions.len() as u32);
        regions.push(Region { area: clip, shift });
    }
    if let Some(lit) = &mut surface.lit {
        lit.regions = regions;
    }
    surface
}

/// Makes a ghost's sprite show its piece of the surface, which is `width` pixels wide.
fn replace(pass: &mut Pass, ghost: &Ghost, (block, width): (&Arc<Block>, u32)) {
    let pose = pass.sprites.instances[ghost.item as usize].pose_of(IVec2::ZERO);
    let Details { shape, entry, .. } = pass.source(0).tables.details_of(&pose);
    let frame = FrameEntry {
        address: ghost.corner.y as u32 * width + ghost.corner.x as u32,
        flags: CROPPED | SOLID | (pose.flags | entry.frame.flags) & SHEER,
        pitch_or_hints: width,
        ..super::frame_of(ghost.bounds.size(), IVec2::ZERO)
    };
    let blend = pose.flags & (ADD | MODAL);
    let appearance = Appearance {
        flags: UNLIT | blend | if blend & MODAL == 0 { 0 } else { SHAPED },
        shape: Shape::plain(pass.art.entries.len() as u32 | shape.mode() << SHAPE_MODE_SHIFT),
        style: Style::default(),
    };
    pass.art.entries.push(Entry::new(frame, Some(block.clone())));
    let (flags, index) = (appearance.flags, appearance.write(&mut pass.sprites.details));
    let (position, tint) = (ghost.bounds.min, pose.tint | !ALPHA);
    pass.sprites.instances[ghost.item as usize] =
        Instance::new(Pose { position, angle: 0, flags, index, tint, ..pose });
    pass.needs |= needs_of(flags | frame.flags, tint);
}
