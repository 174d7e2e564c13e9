//! Gives a *backing* to unlit sprites whose blend mode is not linear: a lit picture of what is behind them.
//!
//! A page is lit after it is drawn, by mixing its picture in darkness with its usual one. That is
//! untrue under a sprite that overlays or dodges, unless what it blends with has had its light.
//! So that is drawn and lit beforehand on a surface, and shown just before the sprite.

use std::sync::Arc;

use glam::{IVec2, UVec2};

use super::erasers::{Eraser, Erasers, Original};
use super::excerpt::plain_pose;
use super::{Workshop, excerpt};
use crate::draw::blend::{ALPHA, WHITE};
use crate::draw::block::{Block, fresh_stamp};
use crate::draw::light::{Region, Unbacked};
use crate::draw::making::Maker;
use crate::draw::modes::{ERASE, EXCLUSION, OVERLAY};
use crate::draw::page::Page;
use crate::draw::pass::{Pass, Run, Setting, Stance, needs_of};
use crate::draw::records::*;
use crate::draw::tables::{Details, Entry};
use crate::scene::sprite::Appearance;
use crate::{Rect, limits};

/// The most backings, and the most that lie over one another. Those in front come first. A sprite
/// without one is worked out in darkness and in white light, and mixed between the two.
const MOST: usize = 1024;
const DEEPEST: u32 = 64;

/// One serves all such sprites with nothing lit between them.
struct Backing {
    /// The index of the run that holds the first of them, and that item.
    before: (usize, u32),
    /// The canvas pixels of them all.
    area: Rect,
    /// Those of them that it is cut to, or none if all of its area is shown.
    sprites: Vec<Original>,
    /// The longest chain of later backings that overlap. Those of one depth share a surface.
    depth: u32,
}

/// A run of the backed pass, and the pixels that it may draw.
type Drawn = (Run, Rect);

/// The pass with backings, if it needs any.
pub(super) fn added(plain: &Arc<Pass>, workshop: &mut Workshop) -> Option<Pass> {
    let lit = plain.lit.as_ref().filter(|lit| !lit.field.is_white())?;
    if plain.needs & NONLINEAR == 0 || plain.size.max_element() > limits::FRAME_SIDE {
        return None;
    }
    let mut backings = stacked(find(plain));
    // A backing counts as unlit, so it is cut out if anything see-through follows, which would show that.
    let last = last_see_through(plain);
    backings.iter_mut().filter(|it| last < Some(it.before)).for_each(|it| it.sprites.clear());
    let depths = depths_with_room(&backings, plain);
    backings.retain(|backing| backing.depth < depths);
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

/// From the back to the front.
fn find(pass: &Pass) -> Vec<Backing> {
    let (page, mut backings) = (Page::flat(pass), Vec::<Backing>::new());
    // Whether anything lit has been drawn since the last backing.
    let mut has_lit = pass.background != 0;
    for (index, run) in pass.runs.iter().enumerate() {
        let (setting, source) = (page.setting(run), pass.source(page.setting(run).source));
        if pass.needs_of_source(setting.source) & NONLINEAR == 0 {
            has_lit |= setting.lit;
            continue;
        }
        for item in run.items.clone() {
            let Some(pose) = source.pose_of_item(setting, item) else { continue };
            let is_lit = setting.lit && pose.flags & UNLIT == 0;
            let mode = source.tables.details_of(&pose).shape.mode();
            if is_lit && has_lit || !is_lit && !needs_backing(setting, &pose, mode) {
                continue;
            }
            let placed = page.place_on_page(setting, &pose, &source.tables);
            let bounds = placed.bounds.intersection(page.area);
            let sprite = Original { setting: run.setting, pose, bounds };
            match (bounds, backings.last_mut()) {
                (area, _) if area.is_empty() => {}
                _ if is_lit => has_lit = true,
                (area, _) if has_lit => {
                    backings.push(Backing {
                        before: (index, item),
                        area,
                        sprites: vec![sprite],
                        depth: 0,
                    });
                    has_lit = false;
                }
                (area, Some(last)) => {
                    last.area = last.area.union(area);
                    last.sprites.push(sprite);
                }
                (_, None) => {}
            }
        }
    }
    backings
}

/// The index of the run that holds the last see-through sprite that needs no backing, and that item
/// or a later one.
fn last_see_through(pass: &Pass) -> Option<(usize, u32)> {
    pass.runs.iter().enumerate().rev().find_map(|(index, run)| {
        let setting = &pass.settings[run.setting as usize];
        if setting.source != 0 {
            let is_see_through = pass.needs_of_source(setting.source) & (SHEER | ADD) != 0;
            return is_see_through.then_some((index, run.items.end));
        }
        let last = run.items.clone().rfind(|&item| {
            let pose = pass.sprites.instances[item as usize].pose_of(IVec2::ZERO);
            let Details { shape, entry, .. } = pass.source(0).tables.details_of(&pose);
            needs_of(pose.flags | entry.frame.flags, pose.tint) & (SHEER | ADD) != 0
                && !needs_backing(setting, &pose, shape.mode())
        });
        Some((index, last?))
    })
}

fn needs_backing(setting: &Setting, pose: &Pose, mode: u32) -> bool {
    let is_unlit = !setting.lit || pose.flags & UNLIT != 0;
    is_unlit && (OVERLAY..=EXCLUSION).contains(&mode) && pose.tint & ALPHA != 0
}

/// Gives each its depth, and leaves out those that are past the limits.
fn stacked(found: Vec<Backing>) -> Vec<Backing> {
    let mut kept = Vec::<Backing>::new();
    for backing in found.into_iter().rev().take(MOST) {
        let over = kept.iter().filter(|later| !later.area.intersection(backing.area).is_empty());
        let depth = over.map(|later| later.depth + 1).max().unwrap_or(0);
        kept.extend((depth < DEEPEST).then_some(Backing { depth, ..backing }));
    }
    kept.reverse();
    kept
}

/// How many depths, from the front, have surfaces that fit in [`limits::PRELIT_PIXELS`]. The first always counts.
fn depths_with_room(backings: &[Backing], pass: &Pass) -> u32 {
    let mut pixels = 0;
    let is_past_the_limit = |&depth: &u32| {
        let own = || backings.iter().filter(|it| it.depth == depth);
        let area = surface_area(own().fold(Rect::default(), |all, it| all.union(it.area)), pass);
        let surfaces = if own().all(|it| it.sprites.is_empty()) { 1 } else { 3 };
        pixels += surfaces * (area.area() + excerpt::cost_in_pixels(pass));
        depth > 0 && pixels > limits::PRELIT_PIXELS
    };
    (0..DEEPEST).find(is_past_the_limit).unwrap_or(DEEPEST)
}

/// The canvas pixels of a surface that holds `boxes`. Each side is the canvas's, halved some times,
/// because a GPU keeps working textures for every size that it meets.
fn surface_area(boxes: Rect, pass: &Pass) -> Rect {
    let halvings = (pass.size / boxes.size().max(UVec2::ONE)).map(u32::ilog2);
    let size = pass.size >> halvings;
    let corner = boxes.min.min((pass.size - size).as_ivec2());
    Rect::new(corner.x, corner.y, size.x, size.y)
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
