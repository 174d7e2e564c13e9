//! Where an enlarged canvas lies on a screen.

use glam::{DVec2, IVec2, UVec2};

use crate::{IntoPoint, Rect};

/// The largest whole-number enlargement of a canvas that fits a screen, centred on it.
/// A screen smaller than the canvas shows its middle.
///
/// ```
/// use quarrel::Fit;
/// let fit = Fit::new([320, 180], [1000, 600]);
/// assert_eq!(fit.scale(), 3);
/// assert_eq!(fit.to_canvas([20.0, 30.0]), [0.0, 0.0].into());
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Fit {
    scale: u32,
    origin: IVec2,
    canvas: UVec2,
}

impl Fit {
    /// Fits a canvas to a screen. Both sizes are in their own pixels.
    pub fn new(canvas: impl Into<UVec2>, screen: impl Into<UVec2>) -> Self {
        let (canvas, screen) = (canvas.into().max(UVec2::ONE), screen.into());
        let scale = (screen / canvas).min_element().max(1);
        let spare = screen.as_i64vec2() - (canvas * scale).as_i64vec2();
        Self { scale, origin: (spare >> 1_i32).as_ivec2(), canvas }
    }

    #[cfg(feature = "window")]
    pub(crate) fn at(canvas: UVec2, scale: u32, origin: IVec2) -> Self {
        Self { scale, origin, canvas }
    }

    /// Screen pixels for each canvas pixel.
    pub fn scale(self) -> u32 {
        self.scale
    }

    /// The screen pixels that the canvas covers. The rest is the letterbox.
    pub fn bounds(self) -> Rect {
        let size = self.canvas * self.scale;
        Rect::new(self.origin.x, self.origin.y, size.x, size.y)
    }

    /// A point on the screen in canvas pixels.
    pub fn to_canvas<K>(self, screen: impl IntoPoint<K>) -> DVec2 {
        (screen.into_point() - self.origin.as_dvec2()) / f64::from(self.scale)
    }

    /// A point on the canvas in screen pixels.
    pub fn to_screen<K>(self, canvas: impl IntoPoint<K>) -> DVec2 {
        canvas.into_point() * f64::from(self.scale) + self.origin.as_dvec2()
    }
}
