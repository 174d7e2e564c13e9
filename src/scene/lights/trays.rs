//! Lays [ghosts](super::ghosts) out on *trays*: surfaces on which no two of them overlap.

use glam::{IVec2, UVec2};

use super::excerpt;
use crate::draw::light::field::Cells;
use crate::draw::pass::Pass;
use crate::{Rect, limits};

/// Pixels along the side of a full packed tray, at the least. A few such fit in a CPU's cache.
const LEAST_SIDE: u32 = 1024;
/// Each tray copies the pass's table of art, so a larger crowd gets larger trays and no more of them.
const MOST_PACKED: u64 = 8;
/// The log2 of the canvas pixels along a cell. Two ghosts that lie in place never share a cell.
const CELL_BITS: u32 = 2;

#[derive(Clone, Copy)]
pub(super) struct Ghost {
    /// Its index among the pass's own sprites.
    pub item: u32,
    /// Those of its view pixels that may be seen, or of its canvas pixels if it lies in place.
    pub bounds: Rect,
    /// Where they start on its tray.
    pub corner: IVec2,
}

impl Ghost {
    fn can_be_packed(&self) -> bool {
        self.bounds.size().max_element() <= limits::FRAME_SIDE
    }
}

#[derive(Default)]
pub(super) struct Tray {
    pub ghosts: Vec<Ghost>,
    pub size: UVec2,
    /// Whether its ghosts lie where they do on the canvas, and are zoomed as they are there.
    /// Otherwise they are packed side by side, with a pixel for each view pixel.
    pub is_in_place: bool,
}

/// `ghosts` go from the back to the front. Any that are past the [limits](limits::PRELIT_PIXELS) are left out.
pub(super) fn lay_out(mut ghosts: Vec<Ghost>, pass: &Pass) -> Vec<Tray> {
    let mut trays = Vec::new();
    // A gliding camera draws every view pixel anyway.
    if pass.zoom.factor < 1.0 && !pass.glide && pass.size.max_element() <= limits::FRAME_SIDE {
        trays = take_in_place(&mut ghosts, pass);
    }
    ghosts.retain(Ghost::can_be_packed);
    let mut pixels = trays.len() as u64 * pass.area().area();
    let with_room = ghosts.into_iter().rev().take_while(|ghost| {
        pixels += ghost.bounds.area();
        pixels <= limits::PRELIT_PIXELS
    });
    trays.extend(packed(with_room.collect()));
    trays
}

/// A canvas that is zoomed out shows few of a ghost's view pixels. So this moves ghosts to trays of
/// the canvas's size, wherever such a tray has fewer pixels than they do.
fn take_in_place(ghosts: &mut Vec<Ghost>, pass: &Pass) -> Vec<Tray> {
    let (canvas, cells) = (pass.area(), Cells::covering(pass.area(), IVec2::ZERO, CELL_BITS));
    let shown = |ghost: &Ghost| pass.zoom.showing(ghost.bounds).intersection(canvas);
    ghosts.retain(|ghost| !shown(ghost).is_empty());
    // For each cell, a bit for each tray on which it is taken. The last pile is for those on no tray.
    let (mut taken, mut piles) =
        (vec![0_u128; cells.len()], vec![Vec::new(); u128::BITS as usize + 1]);
    for ghost in ghosts.drain(..).rev() {
        let under = cells.under(shown(&ghost));
        let under = || under.pixels().map(|at| (at.y * cells.count.x + at.x) as usize);
        let tray = under().fold(0, |all, cell| all | taken[cell]).trailing_ones();
        under().for_each(|cell| taken[cell] |= 1_u128.unbounded_shl(tray));
        piles[tray as usize].push(ghost);
    }
    ghosts.extend(piles.pop().into_iter().flatten());
    let mut trays = Vec::new();
    let cost = canvas.area() + excerpt::cost_in_pixels(pass);
    for pile in piles {
        let has_room = (trays.len() as u64 + 1) * canvas.area() <= limits::PRELIT_PIXELS;
        let pays = pile.iter().map(|ghost| ghost.bounds.area()).sum::<u64>() > cost;
        if has_room && (pays || !pile.iter().all(Ghost::can_be_packed)) {
            let in_place = |it: &Ghost| Ghost { bounds: shown(it), corner: shown(it).min, ..*it };
            let ghosts = pile.iter().map(in_place).collect();
            trays.push(Tray { ghosts, size: pass.size, is_in_place: true });
        } else {
            ghosts.extend(pile);
        }
    }
    ghosts.sort_unstable_by_key(|ghost| ghost.item);
    trays
}

/// Puts the ghosts on shelves. Sorted by height, they fill those well.
fn packed(mut ghosts: Vec<Ghost>) -> Vec<Tray> {
    let area: u64 = ghosts.iter().map(|ghost| ghost.bounds.area()).sum();
    let side = ((area / MOST_PACKED).isqrt() as u32).next_power_of_two().max(LEAST_SIDE);
    let width = (area.isqrt() as u32).next_power_of_two().min(side);
    ghosts.sort_by_key(|ghost| !ghost.bounds.size().y);
    let (mut trays, mut tray, mut next) = (Vec::new(), Tray::default(), UVec2::ZERO);
    for ghost in ghosts {
        let size = ghost.bounds.size();
        if next.x + size.x > width.max(tray.size.x) {
            next = UVec2::new(0, tray.size.y);
        }
        if !tray.ghosts.is_empty() && next.y + size.y > side.max(tray.size.y) {
            trays.push(std::mem::take(&mut tray));
            next = UVec2::ZERO;
        }
        tray.ghosts.push(Ghost { corner: next.as_ivec2(), ..ghost });
        tray.size = tray.size.max(next + size);
        next.x += size.x;
    }
    trays.extend((!tray.ghosts.is_empty()).then_some(tray));
    trays
}
