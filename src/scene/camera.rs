//! What part of the world each layer shows.

use glam::{DVec2, IVec2, UVec2};

use crate::math::quantize;
use crate::{IntoPoint, Result};

/// The view of the world.
///
/// ```
/// use quarrel::Camera;
/// let camera = Camera::at([100.0, 50.0]);
/// assert_eq!(camera.to_world([10.0, 10.0]), [110.0, 60.0].into());
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Camera {
    /// The world position of the canvas's top-left corner, before any zoom about a `focus`.
    pub position: DVec2,
    /// Whether an enlarged canvas scrolls by screen pixels. Art stays on its own grid either way.
    pub glide: bool,
    /// Canvas pixels for each world pixel. Layers with a camera factor of 0 are not zoomed.
    pub zoom: f64,
    /// The point on the canvas that zooming holds still, on every layer.
    pub focus: DVec2,
}

impl Default for Camera {
    fn default() -> Self {
        Self::at(DVec2::ZERO)
    }
}

impl Camera {
    /// A camera that moves by whole canvas pixels.
    pub fn at<K>(position: impl IntoPoint<K>) -> Self {
        Self { position: position.into_point(), glide: false, zoom: 1.0, focus: DVec2::ZERO }
    }

    /// A camera that moves by screen pixels. Mark its hero with [`followed`](crate::Sprite::followed).
    pub fn gliding<K>(position: impl IntoPoint<K>) -> Self {
        Self { glide: true, ..Self::at(position) }
    }

    /// The same camera, enlarging the world by any factor or, below 1, shrinking it. It zooms
    /// about the top-left corner unless it is [`centered`](Self::centered).
    pub fn with_zoom(self, zoom: f64) -> Self {
        Self { zoom, ..self }
    }

    /// The camera moved so that a canvas of `size` has in its middle what it had at its top-left
    /// corner, and zooms about that: `Camera::gliding(hero).centered(scene.size())`.
    pub fn centered(self, size: impl Into<UVec2>) -> Self {
        let focus = size.into().as_dvec2() / 2.0;
        Self { position: self.position - focus, focus, ..self }
    }

    /// The position at the canvas's top-left corner, on a layer with this camera factor.
    pub fn corner(self, camera_factor: DVec2) -> DVec2 {
        if camera_factor == DVec2::ZERO {
            return DVec2::ZERO;
        }
        self.position * camera_factor + self.focus * (1.0 - 1.0 / self.zoom)
    }

    /// The world position that is shown at a point on the canvas.
    pub fn to_world<K>(self, canvas: impl IntoPoint<K>) -> DVec2 {
        canvas.into_point() / self.zoom + self.shown()
    }

    /// The point on the canvas at which a world position is shown.
    pub fn to_canvas<K>(self, world: impl IntoPoint<K>) -> DVec2 {
        (world.into_point() - self.shown()) * self.zoom
    }

    fn shown(self) -> DVec2 {
        let corner = self.corner(DVec2::ONE);
        if self.glide { corner } else { corner.map(|x| quantize::half_up(x).into()) }
    }

    /// Whether it zooms this layer.
    pub(super) fn zooms(self, layer: Layer) -> bool {
        self.zoom != 1.0 && layer.camera_factor != DVec2::ZERO
    }

    /// The whole pixels that are subtracted from positions on `layer`, and the fraction left over.
    pub(crate) fn split(self, layer: Layer) -> Result<(IVec2, DVec2)> {
        let position = self.corner(layer.camera_factor);
        let whole = quantize::pixel("the camera's position times its layer's factor", position)?;
        Ok((whole, position - whole.as_dvec2()))
    }
}

/// How one layer follows the camera and orders its sprites.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Layer {
    /// 1 is the world and 0 is the screen. Other values give parallax.
    pub camera_factor: DVec2,
    /// Whether sprites lower on the screen are drawn later.
    pub y_sort: bool,
}

impl Layer {
    /// Moves with the world and draws in the order of submission. Layers start like this.
    pub const WORLD: Self = Self::parallax(1.0);
    /// Stays still, as a HUD does.
    pub const SCREEN: Self = Self::parallax(0.0);
    /// Moves with the world and sorts by y.
    pub const Y_SORTED: Self = Self { y_sort: true, ..Self::WORLD };

    /// Moves by `factor` times the camera's movement.
    pub const fn parallax(factor: f64) -> Self {
        Self { camera_factor: DVec2::splat(factor), y_sort: false }
    }
}

impl Default for Layer {
    fn default() -> Self {
        Self::WORLD
    }
}
