//! Finds the backings that a pass needs, and the surfaces that they share.

use glam::{IVec2, UVec2};

use super::super::excerpt;
use super::erasers::Original;
use crate::draw::blend::ALPHA;
use crate::draw::modes::{EXCLUSION, OVERLAY};
use crate::draw::page::Page;
use crate::draw::pass::{Pass, Setting, needs_of};
use crate::draw::records::*;
use crate::draw::tables::Details;
use crate::{Rect, limits};

/// The most backings, and the most that lie over one another. Those in front come first. A sprite
/// without one is worked out in darkness and in white light, and mixed between the two.
const MOST: usize = 1024;
const DEEPEST: u32 = 64;

/// One serves all such sprites with nothing lit between them.
pub(super) struct Backing {
    /// The index of the run that holds the first of them, and that item.
    pub before: (usize, u32),
    /// The canvas pixels of them all.
    pub area: Rect,
    /// Those of them that it is cut to, or none if all of its area is shown.
    pub sprites: Vec<Original>,
    /// The longest chain of later backings that overlap. Those of one depth share a surface.
    pub depth: u32,
}

/// From the back to the front.
pub(super) fn backings_of(pass: &Pass) -> Vec<Backing> {
    let mut backings = stacked(find(pass));
    // A backing counts as unlit, so it is cut out if anything see-through follows, which would show that.
    let last = last_see_through(pass);
    backings.iter_mut().filter(|it| last < Some(it.before)).for_each(|it| it.sprites.clear());
    let depths = depths_with_room(&backings, pass);
    backings.retain(|backing| backing.depth < depths);
    backings
}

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
pub(super) fn surface_area(boxes: Rect, pass: &Pass) -> Rect {
    let halvings = (pass.size / boxes.size().max(UVec2::ONE)).map(u32::ilog2);
    let size = pass.size >> halvings;
    let corner = boxes.min.min((pass.size - size).as_ivec2());
    Rect::new(corner.x, corner.y, size.x, size.y)
}
