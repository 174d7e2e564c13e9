//! The ways in which a point, a scale or a pixel may be written.

use glam::{DVec2, IVec2, UVec2, Vec2};

/// Two coordinates: an array or a tuple of `f64`, `f32`, `i32` or `u32`, anything else that converts
/// to a [`DVec2`], or a reference to one of those.
///
/// The compiler works out `Kind`. It is there because Rust would not otherwise allow arrays beside
/// every `Into<DVec2>`, which covers glam's vectors and a game's own.
///
/// ```
/// # use quarrel::*;
/// fn above<K>(head: impl IntoPoint<K>) -> DVec2 {
///     head.into_point() - DVec2::Y
/// }
/// assert_eq!(above([10, 20]), above((10.0_f32, 20.0_f32)));
/// ```
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a point",
    note = "write `[x, y]` with both of one type: `f64`, `f32`, `i32` or `u32`"
)]
pub trait IntoPoint<Kind> {
    /// The same coordinates, exactly.
    fn into_point(self) -> DVec2;
}

impl<T: Into<DVec2>> IntoPoint<DVec2> for T {
    #[inline(always)]
    fn into_point(self) -> DVec2 {
        self.into()
    }
}

impl<Kind, T: IntoPoint<Kind> + Copy> IntoPoint<(Kind,)> for &T {
    #[inline(always)]
    fn into_point(self) -> DVec2 {
        (*self).into_point()
    }
}

macro_rules! points {
    ($($pair:ty => $vector:ty),*) => {$(
        impl IntoPoint<$vector> for $pair {
            #[inline(always)]
            fn into_point(self) -> DVec2 {
                <$vector>::from(self).into()
            }
        }
    )*};
}
points!([f32; 2] => Vec2, [i32; 2] => IVec2, [u32; 2] => UVec2);
points!((f32, f32) => Vec2, (i32, i32) => IVec2, (u32, u32) => UVec2);

/// One number for both axes, or a [pair](IntoPoint) with one for each. The compiler works out `Kind`.
pub trait IntoScale<Kind> {
    /// The factor along each axis.
    fn into_scale(self) -> DVec2;
}

impl<T: Into<f64>> IntoScale<f64> for T {
    #[inline(always)]
    fn into_scale(self) -> DVec2 {
        DVec2::splat(self.into())
    }
}

impl<Kind, T: IntoPoint<Kind>> IntoScale<(Kind,)> for T {
    #[inline(always)]
    fn into_scale(self) -> DVec2 {
        self.into_point()
    }
}

/// A pixel, or a point such as a pointer's, which stands for the pixel that it falls in.
pub trait IntoPixel {
    /// `None` for a point that is in no pixel: it is not a number, or lies beyond 32 bits.
    fn into_pixel(self) -> Option<IVec2>;
}

impl IntoPixel for IVec2 {
    #[inline(always)]
    fn into_pixel(self) -> Option<IVec2> {
        Some(self)
    }
}

macro_rules! pixels {
    ($($point:ty),*) => {$(
        impl IntoPixel for $point {
            #[inline]
            fn into_pixel(self) -> Option<IVec2> {
                let corner = self.into_point().floor();
                Some(corner.as_ivec2()).filter(|pixel| pixel.as_dvec2() == corner)
            }
        }
    )*};
}
pixels!(DVec2, [f64; 2], (f64, f64), Vec2, [f32; 2], (f32, f32));
pixels!(UVec2, [u32; 2], (u32, u32), [i32; 2], (i32, i32));
