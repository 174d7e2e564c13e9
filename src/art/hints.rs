//! The part of clean rotation that does not depend on the angle. See `draw::clean`.

use glam::{IVec2, UVec2};
use rayon::prelude::*;

use crate::cpu::threads;
use crate::draw::block::{PADDING, padded};
use crate::draw::clean::*;

/// In the order of a hint's bytes.
const SIDES: [IVec2; 4] = [IVec2::X, IVec2::Y, IVec2::NEG_X, IVec2::NEG_Y];

/// A hint for each texel, and then another for each, for a pixel grid that leans the other way.
/// A void texel is 0. The result is padded, as a block wants it.
pub(crate) fn hints(texels: &[u32], size: UVec2) -> Vec<u32> {
    let texel = |at: IVec2| match at.as_uvec2() {
        at if at.cmplt(size).all() => texels[(at.y * size.x + at.x) as usize],
        _ => 0,
    };
    let fill_row = |(row, hints): (usize, &mut [u32])| {
        let (y, hand) = (row as u32 % size.y, if (row as u32) < size.y { 1 } else { -1 });
        for (x, word) in hints.iter_mut().enumerate() {
            let middle = IVec2::new(x as i32, y as i32);
            let near = std::array::from_fn(|j| {
                std::array::from_fn(|i| texel(middle + IVec2::new(i as i32, j as i32) - 2))
            });
            *word = hint(&near, hand);
        }
    };
    let (mut words, width) = (padded(texels.len() * 2), size.x.max(1) as usize);
    let hints = &mut words[PADDING..][..texels.len() * 2];
    let mut fill = |threads: usize| match threads {
        1 => hints.chunks_mut(width).enumerate().for_each(fill_row),
        _ => hints.par_chunks_mut(width).enumerate().for_each(fill_row),
    };
    if texels.len() > 1 << 14 {
        threads::share(fill)
    } else {
        fill(1)
    }
    words
}

/// The 5x5 texels round one, seen from one of its sides: `i` points out of that side, `j` along it.
struct Around([[u32; 5]; 5]);

impl Around {
    fn at(&self, i: i32, j: i32) -> u32 {
        self.0[(j + 2) as usize][(i + 2) as usize]
    }

    fn solid(&self, i: i32, j: i32) -> bool {
        self.at(i, j) != 0
    }

    /// Solid, and not on the outline.
    fn inner(&self, i: i32, j: i32) -> bool {
        self.solid(i, j) && SIDES.iter().all(|side| self.solid(i + side.x, j + side.y))
    }

    /// How many of the nine texels round a place have this colour.
    fn count(&self, color: u32, i: i32, j: i32) -> usize {
        (0..9).filter(|n| self.at(i + n % 3 - 1, j + n / 3 - 1) == color).count()
    }

    /// A detail of one texel, such as an eye.
    fn lone(&self, i: i32, j: i32) -> bool {
        self.inner(i, j) && self.count(self.at(i, j), i, j) == 1
    }

    /// A lone texel with outline behind it too, so that it cannot borrow a pixel there.
    fn frail(&self, i: i32) -> bool {
        self.lone(i, 0) && !(self.solid(i - 1, 1) && self.solid(i - 1, -1))
    }

    /// Where the silhouette turns outward.
    fn vertex(&self, i: i32, j: i32) -> bool {
        let solid = |(di, dj): (i32, i32)| self.solid(i + di, j + dj);
        [(0, 0), (0, -1), (-1, 0), (-1, -1)].into_iter().all(solid)
            && ![(1, -1), (1, 0), (1, 1), (0, 1)].into_iter().any(solid)
    }
}

fn hint(near: &[[u32; 5]; 5], hand: i32) -> u32 {
    if near[1..4].iter().all(|row| row[1..4] == [near[2][2]; 3]) {
        return 0;
    }
    let (mut outline, mut lines, mut dots, mut toward_rim) = (0, 0, 0, 0);
    for (byte, out) in (0_u32..).zip(SIDES) {
        let turned =
            |i: usize, j: usize| out * (i as i32 - 2) + out.perp() * hand * (j as i32 - 2) + 2;
        let around = Around(std::array::from_fn(|j| {
            std::array::from_fn(|i| near[turned(i, j).y as usize][turned(i, j).x as usize])
        }));
        let bit = |reason: u32, on: bool| u32::from(on) << (8 * byte + 7 - reason);
        let (own, side, along, across) =
            (around.at(0, 0), around.at(1, 0), around.at(0, 1), around.at(1, 1));
        let inside = around.inner(0, 0);
        let plain = inside && !around.lone(0, 0);

        outline |= bit(JOIN, side != 0 && along != 0 && (own == 0 || inside && across == 0))
            | bit(CUT, own != 0 && side | along | across == 0)
            | bit(BEND, around.vertex(0, 0) && around.solid(-1, 1) && !around.frail(-1))
            | bit(CORNER, around.vertex(0, 0) && !around.solid(-1, 1) && !around.lone(-1, -1))
            // What those two may uncover.
            | bit(BEHIND, inside && !around.frail(0) && around.vertex(1, 0))
            | bit(CUT, inside && around.vertex(1, 1) && around.solid(0, 2))
            | bit(JOIN, plain && around.vertex(1, 1) && !around.solid(0, 2));

        // Where two diagonals cross, the rarer colour is the line.
        let stair = plain && side == along && side != own;
        let wins = across != own || around.count(side, 0, 0) < around.count(own, 0, 0);
        lines |= bit(JOIN, stair && across != side && wins) | bit(CUT, stair && across == side);

        if inside && around.lone(1, 0) {
            let squeezed = !around.solid(2, 1) || !around.solid(2, -1) && around.lone(1, 1);
            dots |= bit(MISSED, true)
                | bit(WIDE, plain && !around.solid(1, -2))
                | bit(SQUEEZED, plain && squeezed);
        }
        if !around.inner(1, 0) {
            toward_rim |= 0xff << (8 * byte);
        }
    }
    // An inner line must not take a pixel that the outline needs.
    outline | dots | if outline == 0 { lines } else { lines & toward_rim }
}
