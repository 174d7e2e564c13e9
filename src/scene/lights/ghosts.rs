//! Lights *ghosts*: translucent sprites that stand or have normals.
//!
//! A page has one relief for each pixel, but a ghost and what shows through it each need their own.
//! So the ghosts are laid out on [trays](super::trays) and lit there. The pass then draws unlit pieces
//! of those in their place.

use std::sync::Arc;

use foldhash::HashMap;
use glam::IVec2;

use super::memo::Memo;
use super::trays::{self, Ghost, Tray};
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
use crate::draw::tables::{Details, Entry, Tables};
use crate::scene::sprite::Appearance;

/// Replaces the ghosts of a pass that is lit and has no twins yet. `view` is all that it may show.
/// `layers` is empty, or has the layer of each run and is kept so.
pub(super) fn light(pass: &mut Pass, view: Rect, layers: &mut Vec<i32>, workshop: &mut Workshop) {
    if pass.needs & (SHEER | ADD) == 0 || !twins::may_have_relief(pass) {
        return;
    }
    let trays = trays::lay_out(find(pass, view, &mut workshop.tinted), pass);
    let blocks: Vec<_> = trays.iter().map(|tray| lit_tray(pass, tray, workshop)).collect();
    for (tray, block) in trays.iter().zip(&blocks) {
        tray.ghosts.iter().for_each(|ghost| replace(pass, ghost, (block, tray.size.x)));
        pass.sprites.stamp = fresh_stamp();
    }
    let in_place = trays.iter().filter(|tray| tray.is_in_place).flat_map(|tray| &tray.ghosts);
    unzoom(pass, in_place.map(|ghost| ghost.item), layers);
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
    tables.is_made(index)
        || memo.get(
            |key| tables.identity(index, palette, key),
            || (flatten(tables, index, palette).into_iter().any(is_tinted), 1),
        )
}

/// Each ghost is drawn there at its full opacity, and blended normally.
fn lit_tray(pass: &Pass, tray: &Tray, workshop: &mut Workshop) -> Arc<Block> {
    let (mut surface, tables) = (excerpt::bare(pass, tray.size), pass.source(0).tables);
    let (mut regions, zoomed) = (Vec::new(), tray.is_in_place);
    if zoomed {
        (surface.zoom, surface.needs) = (pass.zoom, ZOOMED);
    }
    for (index, &Ghost { item, bounds, corner }) in (0..).zip(&tray.ghosts) {
        let (shift, own) = (bounds.min - corner, &pass.sprites);
        let pose = own.instances[item as usize].pose_of(IVec2::ZERO);
        let Details { shape, style, entry } = tables.details_of(&pose);
        let (flags, style) = (pose.flags & !(ADD | MODAL), Style { frame: shape.entry(), ..style });
        let details = Appearance { flags, shape, style }.write(&mut surface.sprites.details);
        let pose = Pose { flags, index: details, tint: pose.tint | ALPHA, ..pose };
        let clip = bounds.shifted(-shift);
        surface.needs |= needs_of(flags | entry.frame.flags, pose.tint);
        surface.touched += bounds.area();
        surface.settings.push(Setting { camera: shift, clip, zoomed, ..Setting::PLAIN });
        let stance = own.stances.get(item as usize).copied().unwrap_or_default();
        excerpt::add_sprite(&mut surface, (pose, stance), index);
        regions.extend((!zoomed).then_some(Region { area: clip, shift }));
    }
    if let Some(lit) = &mut surface.lit {
        lit.regions = regions;
    }
    twins::add(&mut surface, Relief::AllTexels, &mut workshop.baked);
    surface.find_made();
    Arc::new(Block::made(workshop.families[2].clone(), Maker::Pass(Arc::new(surface))))
}

/// Gives some of the pass's own sprites runs that the camera does not zoom.
fn unzoom(pass: &mut Pass, items: impl Iterator<Item = u32>, layers: &mut Vec<i32>) {
    let mut items = items.peekable();
    if items.peek().is_none() {
        return;
    }
    let mut is_unzoomed = vec![false; pass.sprites.instances.len()];
    items.for_each(|item| is_unzoomed[item as usize] = true);
    let old_layers = std::mem::take(layers);
    for (index, run) in std::mem::take(&mut pass.runs).into_iter().enumerate() {
        let setting = pass.settings[run.setting as usize];
        if setting.source != 0 || !setting.zoomed {
            pass.runs.push(run);
        } else {
            let unzoomed = Setting { zoomed: false, ..setting }.index_in(&mut pass.settings);
            let mut start = run.items.start;
            for alike in is_unzoomed[start as usize..run.items.end as usize].chunk_by(bool::eq) {
                let items = start..start + alike.len() as u32;
                start = items.end;
                pass.runs
                    .push(Run { setting: if alike[0] { unzoomed } else { run.setting }, items });
            }
        }
        if let Some(&layer) = old_layers.get(index) {
            layers.resize(pass.runs.len(), layer);
        }
    }
}

/// Makes a ghost's sprite show its piece of a tray, which is `width` pixels wide.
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
