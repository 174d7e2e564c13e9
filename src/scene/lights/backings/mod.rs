//! Gives a *backing* to unlit sprites whose blend mode is not linear: a lit picture of what is behind them.
//!
//! A page is lit after it is drawn, by mixing its picture in darkness with its usual one. That is
//! untrue under a sprite that overlays or dodges, unless what it blends with has had its light.
//! So that is drawn and lit beforehand on a surface, and shown just before the sprite.

mod erasers;
mod plan;

use std::sync::Arc;

use glam::IVec2;

use super::excerpt::plain_pose;
use super::{Workshop, excerpt};
use crate::draw::blend::{ALPHA, WHITE};
use crate::draw::block::{Block, fresh_stamp};
use crate::draw::light::{Region, Unbacked};
use crate::draw::making::Maker;
use crate::draw::modes::ERASE;
use crate::draw::page::Page;
use crate::draw::pass::{Pass, Run, Setting, Stance, needs_of};
use crate::draw::records::*;
use crate::draw::tables::Entry;
use crate::scene::sprite::Appearance;
use crate::{Rect, limits};
use erasers::{Eraser, Erasers};
use plan::{Backing, surface_area};

/// A run of the backed pass, and the pixels that it may draw.
type Drawn = (Run, Rect);

/// The pass with backings, if it needs any.
pub(super) fn added(plain: &Arc<Pass>, workshop: &mut Workshop) -> Option<Pass> {
    let lit = plain.lit.as_ref().filter(|lit| !lit.field.is_white())?;
    if plain.needs & NONLINEAR == 0 || plain.size.max_element() > limits::FRAME_SIDE {
        return None;
    }
    let backings = plan::backings_of(plain);
    let deepest = backings.iter().map(|it| it.depth).max()?;
    let mut pass = Pass { runs: Vec::new(), lit: Some(lit.without_twins()), ..Pass::clone(plain) };
    pass.sprites.stamp = fresh_stamp();
    let mut maker = Erasers { plain, workshop, added: Default::default() };
    let erasers_of = |it: &Backing| match it.sprites.is_empty() {
        true => vec![maker.of_box(it.area, &mut pass)],
        false => it.sprites.iter().map(|&it| maker.of_sprite(it, &mut pass)).collect(),
    };
    let erasers: Vec<Vec<_>> = backings.iter().map(erasers_of).collect();
    // The surfaces come after the rest of the art, from the deepest on.
    let first_entry = pass.art.entries.len() as u32;
    let (drawn, starts) =
        interleave(plain, (&backings, &erasers), first_entry + deepest, &mut pass);
    for depth in (0..=deepest).rev() {
        let own = backings.iter().zip(&starts).filter(|(backing, _)| backing.depth == depth);
        let own: Vec<_> = own.map(|(it, &start)| (it.area, start)).collect();
        let mut surface = surface_of(&pass, &drawn, &own);
        workshop.add_twins(&mut surface);
        let own = backings.iter().zip(&erasers).filter(|(backing, _)| backing.depth == depth);
        let piece = if own.clone().all(|(backing, _)| backing.sprites.is_empty()) {
            let flags = surface.opacity_flags();
            picture_of(surface, flags, workshop)
        } else {
            cut_out(&pass, surface, own.flat_map(|(_, erasers)| erasers), workshop)
        };
        pass.art.entries.push(piece);
    }
    workshop.add_twins(&mut pass);
    pass.find_made();
    pass.lit.as_mut()?.unbacked = Some(Unbacked { pass: plain.clone(), first: backings[0].before });
    Some(pass)
}

/// The picture of a pass, whose pixels are of the kinds that `flags` say.
fn picture_of(mut pass: Pass, flags: u32, workshop: &Workshop) -> Entry {
    pass.find_made();
    let canvas = super::frame_of(pass.area().max.as_uvec2(), IVec2::ZERO);
    let frame = FrameEntry { flags, ..canvas.with_visible(pass.area()) };
    let block = Block::made(workshop.families[3].clone(), Maker::Pass(Arc::new(pass)));
    Entry::new(frame, Some(Arc::new(block)))
}

/// The picture of `surface`, void but for the pixels of the erasers. It counts as unlit, so any more
/// of it would show through lit sprites that are drawn later.
fn cut_out<'a>(
    pass: &Pass,
    surface: Pass,
    erasers: impl Iterator<Item = &'a Eraser>,
    workshop: &Workshop,
) -> Entry {
    let (origin, size, flags) = (surface.origin, surface.size, surface.opacity_flags());
    let (blank, zoom, touched) = (excerpt::blank(pass, size), pass.zoom, 2 * surface.area().area());
    let mut rest = Pass { origin, background: ALPHA, zoom, needs: pass.needs, lit: None, ..blank };
    erasers.for_each(|eraser| _ = eraser.draw(&mut rest));
    let (family, needs) = (pass.family.clone(), flags | needs_of(SHAPED | MODAL, WHITE) | ERASING);
    let mut piece = Pass { family, origin, size, needs, touched, ..Pass::default() };
    piece.sprites.stamp = fresh_stamp();
    piece.art.entries =
        vec![picture_of(surface, flags, workshop), picture_of(rest, SOLID, workshop)];
    piece.settings.push(Setting::PLAIN);
    let shape = Shape::plain(1 | ERASE << SHAPE_MODE_SHIFT);
    let eraser = Appearance { flags: SHAPED | MODAL, shape, style: Style::default() };
    let index = eraser.write(&mut piece.sprites.details);
    for pose in
        [plain_pose(IVec2::ZERO, 0), Pose { flags: eraser.flags, ..plain_pose(IVec2::ZERO, index) }]
    {
        excerpt::add_sprite(&mut piece, (pose, Stance::default()), 0);
    }
    picture_of(piece, flags, workshop)
}

/// Gives `pass` the runs of `plain` with the backings among them. Lists all that it draws, with its
/// own sprites one by one, and gives the place of each backing in that list.
fn interleave(
    plain: &Pass,
    (backings, erasers): (&[Backing], &[Vec<Eraser>]),
    last_entry: u32,
    pass: &mut Pass,
) -> (Vec<Drawn>, Vec<usize>) {
    let (mut drawn, mut starts, mut waiting) =
        (Vec::new(), Vec::new(), backings.iter().zip(erasers).peekable());
    for (index, run) in plain.runs.iter().enumerate() {
        let mut rest = run.clone();
        while let Some((backing, erasers)) = waiting.next_if(|it| it.0.before.0 == index) {
            let start = std::mem::replace(&mut rest.items.start, backing.before.1);
            copy_run(plain, Run { items: start..backing.before.1, ..*run }, pass, &mut drawn);
            starts.push(drawn.len());
            show(pass, (backing.area, erasers), last_entry - backing.depth, &mut drawn);
        }
        copy_run(plain, rest, pass, &mut drawn);
    }
    (drawn, starts)
}

fn copy_run(plain: &Pass, run: Run, pass: &mut Pass, drawn: &mut Vec<Drawn>) {
    let (page, own) = (Page::flat(plain), plain.source(0));
    let setting = page.setting(&run);
    if run.items.is_empty() {
        return;
    } else if setting.source != 0 {
        drawn.push((run.clone(), setting.clip));
    } else {
        drawn.extend(run.items.clone().filter_map(|item| {
            let sprite =
                page.place_on_page(setting, &own.pose_of_item(setting, item)?, &own.tables);
            Some((Run { items: item..item + 1, ..run }, sprite.bounds))
        }));
    }
    pass.runs.push(run);
}

/// Replaces the erasers' pixels of the pass's picture with those of an entry. They lie in `area`.
fn show(pass: &mut Pass, (area, erasers): (Rect, &[Eraser]), entry: u32, drawn: &mut Vec<Drawn>) {
    let mut note = |pass: &Pass, setting: u32, bounds: Rect| {
        let end = pass.sprites.instances.len() as u32;
        drawn.push((Run { setting, items: end - 1..end }, bounds));
    };
    let opacity = pass.opacity_flags();
    for eraser in erasers.iter().filter(|_| opacity & SHEER != 0) {
        let setting = eraser.draw(pass);
        note(pass, setting, eraser.bounds);
    }
    let setting = Setting { clip: area, lit: false, ..Setting::PLAIN }.index_in(&mut pass.settings);
    excerpt::add_sprite(pass, (plain_pose(IVec2::ZERO, entry), Stance::default()), setting);
    note(pass, setting, area);
    pass.needs |= needs_of(opacity, WHITE);
    pass.touched += area.area();
}

/// The lit picture of some areas that do not overlap, each with so many of the first draws.
fn surface_of(pass: &Pass, drawn: &[Drawn], areas: &[(Rect, usize)]) -> Pass {
    let whole = areas.iter().fold(Rect::default(), |whole, &(area, _)| whole.union(area));
    let held = surface_area(whole, pass);
    let mut surface = Pass {
        origin: held.min,
        background: pass.background,
        zoom: pass.zoom,
        needs: pass.needs,
        touched: pass.touched,
        residents: pass.residents.clone(),
        ..excerpt::blank(pass, held.size())
    };
    if let Some(lit) = &mut surface.lit {
        lit.regions.extend(areas.iter().map(|&(area, _)| Region { area, shift: IVec2::ZERO }));
    }
    // What lies behind them all is drawn once, as a batch or a pool costs all its items each time.
    let shared = areas.iter().map(|&(_, count)| count).min().unwrap_or(0);
    let meets = |bounds: Rect, area: Rect| !bounds.intersection(area).is_empty();
    for (run, bounds) in &drawn[..shared] {
        if meets(*bounds, whole) && areas.iter().any(|&(area, _)| meets(*bounds, area)) {
            draw_within(whole, (pass, run), &mut surface);
        }
    }
    for &(area, count) in areas {
        for (run, _) in drawn[shared..count].iter().filter(|(_, bounds)| meets(*bounds, area)) {
            draw_within(area, (pass, run), &mut surface);
        }
    }
    surface
}

/// Adds one of a pass's runs to its surface, cut to an area.
fn draw_within(area: Rect, (pass, run): (&Pass, &Run), surface: &mut Pass) {
    let (old, own) = (pass.settings[run.setting as usize], &pass.sprites);
    let clip = old.clip.intersection(area);
    let setting = Setting { clip, ..old }.index_in(&mut surface.settings);
    if old.source != 0 {
        return surface.runs.push(Run { setting, items: run.items.clone() });
    }
    for item in run.items.start as usize..run.items.end as usize {
        let stance = own.stances.get(item).copied().unwrap_or_default();
        excerpt::add_sprite(surface, (own.instances[item].pose_of(IVec2::ZERO), stance), setting);
    }
}
