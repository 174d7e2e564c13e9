//! Which pixel of the world a zoomed canvas shows. The twin of `shaders/zoom.wgsl`.

use glam::{IVec2, UVec2};

use crate::Rect;
use crate::math::fixed::Ratio;

/// World pixels from the camera past which nothing is on any canvas.
pub(crate) const BEYOND: u32 = 1 << 18;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Zoom {
    /// Canvas pixels for each world pixel.
    pub factor: f64,
    /// The factor, rounded down.
    pub forward: Ratio,
    /// World pixels for half a canvas pixel. It is rounded up, so that a pixel's centre on the
    /// edge between two world pixels shows the later one.
    pub backward: Ratio,
}

impl Default for Zoom {
    fn default() -> Self {
        Self::new(1.0)
    }
}

impl Zoom {
    pub fn new(factor: f64) -> Self {
        Self { factor, forward: Ratio::below(factor), backward: Ratio::above(0.5 / factor) }
    }

    /// The world pixel that a canvas pixel shows, along either axis.
    #[inline(always)]
    pub fn unzoomed(&self, pixel: i32) -> i32 {
        self.backward.times(2 * pixel as u32 + 1) as i32
    }

    /// The first canvas pixel that shows this world pixel or a later one.
    #[inline(always)]
    pub fn first_showing(&self, world: i32) -> i32 {
        let world = world.clamp(0, BEYOND as i32);
        // The estimate is at most two pixels short.
        let mut pixel = self.forward.times(world as u32) as i32;
        pixel += i32::from(self.unzoomed(pixel) < world);
        pixel + i32::from(self.unzoomed(pixel) < world)
    }

    /// The canvas pixels that show some world pixels.
    #[inline(always)]
    pub fn showing(&self, world: Rect) -> Rect {
        Rect {
            min: IVec2::new(self.first_showing(world.min.x), self.first_showing(world.min.y)),
            max: IVec2::new(self.first_showing(world.max.x), self.first_showing(world.max.y)),
        }
    }

    /// The world pixels that a canvas of `size` shows any part of.
    pub fn extent(&self, size: UVec2) -> Rect {
        Rect { min: IVec2::ZERO, max: (size.as_dvec2() / self.factor).ceil().as_ivec2() }
    }

    /// The world pixels that some canvas pixels show any part of.
    pub fn behind(&self, canvas: Rect) -> Rect {
        let [min, max] = [canvas.min, canvas.max].map(|corner| corner.as_dvec2() / self.factor);
        let max = if canvas.is_empty() { min.floor() } else { max.ceil() };
        Rect { min: min.floor().as_ivec2(), max: max.as_ivec2() }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn both_directions_agree_with_exact_fractions() {
        let mut rng = fastrand::Rng::with_seed(3);
        for _ in 0..2000 {
            let (above, below) = (rng.i32(1..=256), rng.i32(1..=64));
            let zoom = Zoom::new(f64::from(above) / f64::from(below));
            for pixel in (0..40).chain([rng.i32(0..2048), 2047]) {
                let world = zoom.unzoomed(pixel);
                assert_eq!(world, (2 * pixel + 1) * below / (2 * above), "{above}/{below}");
                assert!(
                    zoom.first_showing(world) <= pixel && pixel < zoom.first_showing(world + 1)
                );
            }
        }
    }
}
