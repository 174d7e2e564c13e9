//! How a window is filled with a canvas of another size or shape.

use glam::{DVec2, UVec2};

use super::fit::Fit;
use crate::{Rect, limits};

/// The most canvas pixels along a side of one screen pixel. Software drivers end longer loops early.
const MOST_SHRINKING: u32 = 128;
/// How many times longer a side of the canvas may grow. An upright phone needs up to 7.
const MOST_GROWTH: u32 = 8;
/// Pixels along a side, past which a frame is not enlarged further before it is stretched.
const LARGEST_ENLARGED: u32 = 4096;

/// How the canvas fills the window. Every way gives the same bytes on every GPU and on the CPU.
///
/// In a window that is smaller than the canvas, each screen pixel is the mean of what it covers.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Fill {
    /// The largest whole-number enlargement that fits, centred on black.
    #[default]
    Whole,
    /// The same enlargement, of a canvas that grows until no bars are left. The size that the game
    /// gave its scene is the least that it gets, and eight times a side the most.
    Grow,
    /// The largest enlargement that fits, whole or not. Pixels stay even and do not shimmer, because
    /// a screen pixel that lies on an edge mixes the two sides by their shares of it.
    Sharp,
}

impl Fill {
    /// The size of the canvas on `screen`, for a game that was designed for another.
    pub(crate) fn canvas(self, designed: UVec2, screen: UVec2) -> UVec2 {
        if self != Self::Grow {
            return designed;
        }
        let grown = match (screen / designed).min_element() {
            0 => {
                let axis = tighter_axis(designed, screen);
                screen * designed[axis] / screen[axis]
            }
            scale => (screen + scale - 1) / scale,
        };
        // Effects and lights make the canvas a frame.
        grown.min(designed * MOST_GROWTH).min(UVec2::splat(limits::FRAME_SIDE)).max(designed)
    }

    /// Where a canvas lies on a screen.
    pub(crate) fn place(self, canvas: UVec2, screen: UVec2) -> Placement {
        let whole = (screen / canvas).min_element();
        let covering = ((screen + canvas - 1) / canvas).max_element().max(1);
        let size = if self == Self::Grow && (screen + covering - 1) / covering == canvas {
            // It hangs over by less than one of its pixels.
            canvas * covering
        } else if self == Self::Sharp || whole == 0 {
            let axis = tighter_axis(canvas, screen);
            let fitted = (canvas * screen[axis] + canvas[axis] - 1) / canvas[axis];
            fitted.max((canvas + MOST_SHRINKING - 1) / MOST_SHRINKING)
        } else {
            canvas * whole
        };
        let corner = (screen.as_ivec2() - size.as_ivec2()) >> 1_i32;
        Placement { canvas, screen, bounds: Rect::new(corner.x, corner.y, size.x, size.y) }
    }
}

/// The axis along which the canvas meets the screen's edges first as it grows.
fn tighter_axis(canvas: UVec2, screen: UVec2) -> usize {
    usize::from(screen.x * canvas.y > screen.y * canvas.x)
}

/// A canvas on a screen.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Placement {
    pub canvas: UVec2,
    pub screen: UVec2,
    /// The screen pixels that the canvas covers. Some may lie outside the screen.
    pub bounds: Rect,
}

impl Placement {
    /// Screen pixels for each canvas pixel.
    pub fn scale(self) -> DVec2 {
        self.bounds.size().as_dvec2() / self.canvas.as_dvec2()
    }

    pub fn to_canvas(self, screen: impl Into<DVec2>) -> DVec2 {
        (screen.into() - self.bounds.min.as_dvec2()) / self.scale()
    }

    pub fn to_screen(self, canvas: DVec2) -> DVec2 {
        canvas * self.scale() + self.bounds.min.as_dvec2()
    }

    /// Where a frame of this size lies, if a whole number enlarges it. If none does, it is stretched.
    pub fn whole(self, frame: UVec2) -> Option<Fit> {
        let scale = self.bounds.size().x / frame.x;
        (frame * scale == self.bounds.size()).then_some(Fit::at(frame, scale, self.bounds.min))
    }

    /// The size at which a gliding camera moves a frame, and effects on the screen see it. That is
    /// the least whole enlargement that loses nothing when it is stretched.
    pub fn enlarged(self, frame: UVec2) -> UVec2 {
        if self.whole(frame).is_some() {
            return self.bounds.size();
        }
        let enough = ((self.bounds.size() + frame - 1) / frame).min_element();
        frame * enough.min(LARGEST_ENLARGED / frame.max_element()).max(1)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn placed(fill: Fill, designed: [u32; 2], screen: [u32; 2]) -> ([u32; 2], Rect) {
        let canvas = fill.canvas(designed.into(), screen.into());
        (canvas.into(), fill.place(canvas, screen.into()).bounds)
    }

    #[test]
    fn a_laptop_and_a_wide_monitor_are_filled() {
        let (game, laptop) = ([480, 270], [1366, 768]);
        assert_eq!(placed(Fill::Whole, game, laptop), (game, Rect::new(203, 114, 960, 540)));
        assert_eq!(placed(Fill::Sharp, game, laptop), (game, Rect::new(0, 0, 1366, 768)));
        assert_eq!(placed(Fill::Grow, game, laptop), ([683, 384], Rect::new(0, 0, 1366, 768)));
        let wide = placed(Fill::Grow, [320, 180], [2560, 1080]);
        assert_eq!(wide, ([427, 180], Rect::new(-1, 0, 2562, 1080)));
    }

    #[test]
    fn no_window_crops_and_a_grown_canvas_leaves_no_bars() {
        let mut rng = fastrand::Rng::with_seed(3);
        for _ in 0..50_000 {
            let designed = UVec2::new(rng.u32(350..700), rng.u32(350..700));
            let screen = UVec2::new(rng.u32(300..1200), rng.u32(300..1200));
            let all = Rect::new(0, 0, screen.x, screen.y);
            for fill in [Fill::Whole, Fill::Sharp] {
                let Placement { bounds, .. } = fill.place(designed, screen);
                assert_eq!(bounds.union(all), all, "{fill:?} {designed} {screen}");
                assert!(fill == Fill::Whole || bounds.size().cmpeq(screen).any());
            }
            let grown = Fill::Grow.place(Fill::Grow.canvas(designed, screen), screen);
            assert!(grown.canvas.cmpge(designed).all());
            assert_eq!(grown.bounds.intersection(all), all, "{designed} {screen}");
            let hidden = (grown.bounds.size() - screen).as_dvec2();
            assert!(hidden.cmplt(grown.scale()).all(), "{designed} {screen}");
        }
    }
}
