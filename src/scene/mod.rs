//! What a game draws, lowered to the integer records that renderers read.

mod camera;
mod drawables;
mod figure;
mod figure_hints;
mod fit;
mod lower;
pub(crate) mod order;
mod pick;
mod plain;
pub(crate) mod raster;
pub(crate) mod recording;
pub(crate) mod shots;
mod sprite;
mod stencils;

use std::collections::BTreeMap;

use glam::{IVec2, UVec2};

pub use camera::{Camera, Layer};
pub use drawables::SpriteSettings;
pub use figure::Part;
use figure_hints::FigureHints;
pub use fit::Fit;
pub use pick::Pick;
use plain::KnownFrames;
use recording::Recording;
pub use shots::*;
pub use sprite::{Blend, Rotation, Sprite};
pub use stencils::Stencils;

use crate::draw::records::Row;
use crate::{Atlas, Color, Error, Rect, Result, limits};

/// One frame's draws. Keep it from frame to frame and [`clear`](Self::clear) it: once it has grown,
/// recording allocates nothing.
///
/// ```
/// use quarrel::*;
/// let atlas = Atlas::new();
/// let dot = atlas.add(&Image::from_fn([2, 2], |_| Color::WHITE)?.into())?.frame(0)?;
/// let mut scene = Scene::new(&atlas, [64, 36])?;
/// scene.set_camera(Camera::at([100.0, 0.0]))?;
/// scene.draw(Sprite::new(dot).at([110.0, 10.0]))?;
/// let picture = Renderer::new(Mode::Cpu)?.render(&scene)?;
/// assert_eq!(picture.get([10, 10]), Some(Color::WHITE));
/// # Ok::<(), quarrel::Error>(())
/// ```
pub struct Scene {
    size: UVec2,
    background: Color,
    camera: Camera,
    layers: BTreeMap<i32, Layer>,
    pub(crate) clip: Option<Rect>,
    /// The layer of the last draw. `None` until there has been one.
    current: Option<CurrentLayer>,
    known: KnownFrames,
    figure_hints: FigureHints,
    /// The parts of the figure that is being drawn.
    parts: Vec<Row>,
    pub(crate) recording: Recording,
}

#[derive(Clone, Copy)]
pub(crate) struct CurrentLayer {
    number: i32,
    pub camera: IVec2,
    y_sort: bool,
    /// See [`Scene::area`].
    area: Rect,
}

impl Scene {
    /// An empty, transparent scene that draws art from `atlas` on a canvas of `size` pixels.
    pub fn new(atlas: &Atlas, size: impl Into<UVec2>) -> Result<Self> {
        let mut scene = Self {
            size: UVec2::ONE,
            background: Color::TRANSPARENT,
            camera: Camera::default(),
            layers: BTreeMap::new(),
            clip: None,
            current: None,
            known: KnownFrames::default(),
            figure_hints: FigureHints::new(atlas),
            parts: Vec::new(),
            recording: Recording::new(atlas),
        };
        scene.set_size(size)?;
        Ok(scene)
    }

    /// Forgets the draws and the clip rectangle. Size, background, camera and layers stay.
    pub fn clear(&mut self) {
        self.known.forget(self.recording.pins.keys());
        self.recording.clear();
        self.figure_hints.age();
        (self.clip, self.current) = (None, None);
    }

    /// Runs several draws as one. If they fail, those that had succeeded are taken back, and so is
    /// any change of the clip rectangle.
    pub fn atomically<T, E>(
        &mut self,
        draws: impl FnOnce(&mut Self) -> Result<T, E>,
    ) -> Result<T, E> {
        let r = &self.recording;
        let lengths =
            [r.instances.len(), r.runs.len(), r.pools.len(), r.ids.len(), r.shot_ids.len()];
        let before = (self.current, self.clip, r.followed_fraction, r.needs);
        draws(self).inspect_err(|_| {
            let r = &mut self.recording;
            r.instances.truncate(lengths[0]);
            r.runs.truncate(lengths[1]);
            r.pools.truncate(lengths[2]);
            r.ids.truncate(lengths[3]);
            r.shot_ids.truncate(lengths[4]);
            (self.current, self.clip, r.followed_fraction, r.needs) = before;
        })
    }

    /// A frame's untrimmed size, as this scene draws it until it is cleared.
    pub fn frame_size(&mut self, frame: crate::Frame) -> Result<UVec2> {
        Ok(crate::draw::records::unpair(self.recording.see(frame.0)?.full_size))
    }

    /// The atlas whose art it draws.
    pub fn atlas(&self) -> &Atlas {
        self.recording.pins.atlas()
    }

    /// The canvas's size in pixels.
    pub fn size(&self) -> UVec2 {
        self.size
    }

    /// Resizes the canvas. This comes before the frame's first draw.
    pub fn set_size(&mut self, size: impl Into<UVec2>) -> Result {
        self.check_blank("size")?;
        let size = size.into();
        if size.min_element() == 0 || size.max_element() > limits::CANVAS_SIDE {
            let allowed = format_args!("from 1 to {} a side", limits::CANVAS_SIDE);
            return Err(Error::out_of_range("the canvas's size", size, allowed));
        }
        self.size = size;
        Ok(())
    }

    /// The colour under everything.
    pub fn background(&self) -> Color {
        self.background
    }

    /// Sets the colour under everything.
    pub fn set_background(&mut self, color: Color) {
        self.background = color;
    }

    /// The view of the world.
    pub fn camera(&self) -> Camera {
        self.camera
    }

    /// Moves the view. This comes before the frame's first draw.
    pub fn set_camera(&mut self, camera: Camera) -> Result {
        self.check_blank("camera")?;
        crate::math::quantize::pixel("the camera's position", camera.position)?;
        self.camera = camera;
        Ok(())
    }

    /// A layer's settings.
    pub fn layer(&self, number: i32) -> Layer {
        self.layers.get(&number).copied().unwrap_or_default()
    }

    /// Changes a layer's settings. A change comes before the frame's first draw.
    pub fn set_layer(&mut self, number: i32, layer: Layer) -> Result {
        if layer != self.layer(number) {
            self.check_blank("layers")?;
            crate::math::quantize::both_within(
                "a camera factor",
                layer.camera_factor,
                limits::WORLD,
            )?;
            self.layers.insert(number, layer);
        }
        Ok(())
    }

    /// The rectangle that draws are being cut to, in canvas pixels.
    pub fn clip(&self) -> Option<Rect> {
        self.clip
    }

    /// Cuts the draws that follow to a rectangle of canvas pixels, or with `None`, stops doing so.
    pub fn set_clip(&mut self, clip: impl Into<Option<Rect>>) {
        self.clip = clip.into();
    }

    /// The positions on a layer that can be seen now. Nothing outside need be drawn.
    pub fn visible(&self, layer: i32) -> Result<Rect> {
        Ok(self.shown().shifted(self.camera.split(self.layer(layer))?.0))
    }

    /// The canvas, with the one-pixel border that a gliding camera may bring into view.
    #[inline(always)]
    pub(crate) fn area(&self) -> Rect {
        let border = i32::from(self.camera.glide);
        Rect { min: IVec2::splat(-border), max: self.size.as_ivec2() + border }
    }

    /// The canvas pixels that a draw can change now.
    #[inline]
    fn shown(&self) -> Rect {
        self.clip.map_or(self.area(), |clip| clip.intersection(self.area()))
    }

    /// Draws are placed and culled as they come, so what decides that cannot change afterwards.
    fn check_blank(&self, what: &str) -> Result {
        match self.current {
            Some(_) => {
                Err(Error::invalid(format!("set the {what} before drawing, or after `clear`")))
            }
            None => Ok(()),
        }
    }

    #[inline(always)]
    pub(crate) fn enter_layer(&mut self, number: i32) -> Result<CurrentLayer> {
        match self.current {
            Some(current) if current.number == number => Ok(current),
            _ => self.change_layer(number),
        }
    }

    fn change_layer(&mut self, number: i32) -> Result<CurrentLayer> {
        let layer = self.layer(number);
        let current = CurrentLayer {
            number,
            camera: self.camera.split(layer)?.0,
            y_sort: layer.y_sort,
            area: self.area(),
        };
        Ok(*self.current.insert(current))
    }
}

impl std::fmt::Debug for Scene {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let (sprites, pools) = (self.recording.instances.len(), self.recording.pools.len());
        write!(f, "Scene({}x{}, {sprites} sprites, {pools} pools)", self.size.x, self.size.y)
    }
}
