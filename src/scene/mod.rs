//! What a game draws, lowered to the integer records that renderers read.

mod batch;
mod camera;
mod drawables;
mod effects;
mod filters;
mod gallery;
mod known;
pub(crate) mod lights;
mod list;
mod lower;
mod pick;
mod recording;
mod shots;
mod sprite;
mod stencils;
mod surface;

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, PoisonError};

use glam::{DVec2, IVec2, UVec2};

pub use batch::Batch;
pub use camera::{Camera, Layer};
pub use drawables::SpriteSettings;
use gallery::Gallery;
pub(crate) use gallery::fill_art;
pub use gallery::{Part, Refreshed};
use known::KnownFrames;
pub use lights::{Falloff, Light, Lighting, Sun, Walls};
pub use list::DrawList;
use list::Lists;
use recording::Recording;
pub use shots::{Curve, Look, Particle, Pool, Scatter, Shot, ShotPath, ShotState, WhenFull};
pub use sprite::{Blend, Rotation, Sprite};
pub use stencils::Stencils;
pub use surface::Surface;

use crate::draw::pass::Setting;
use crate::draw::records::unpair;
use crate::draw::zoom::Zoom;
use crate::math::quantize;
use crate::{Atlas, Color, Effect, Error, Frame, Rect, Result, limits};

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
    /// The camera's.
    zoom: Zoom,
    /// Shared, so that it is cheap to keep for undoing.
    layers: Arc<BTreeMap<i32, Layer>>,
    lighting: Option<Arc<Lighting>>,
    clip: Option<Rect>,
    /// What every draw goes through, within [`with_effect`](Self::with_effect).
    effect: Option<Arc<Effect>>,
    /// Whether there has been a draw since the scene was cleared, seen or not.
    begun: bool,
    /// Counts the times that it has been cleared.
    generation: u64,
    /// The layer of the last draw, unless the clip rectangle has changed since.
    current: Option<CurrentLayer>,
    gallery: Gallery,
    known: KnownFrames,
    /// For the entries of a pool that is being drawn as sprites, their places in the gallery.
    adopted: foldhash::HashMap<u32, u32>,
    recording: Recording,
    lists: Mutex<Lists>,
}

#[derive(Clone, Copy)]
struct CurrentLayer {
    number: i32,
    followed: bool,
    camera: IVec2,
    y_sort: bool,
    /// The pixels that can be seen, counted from the camera. It is never empty.
    area: Rect,
    /// The index of the setting of its sprites.
    setting: u32,
}

impl Scene {
    /// An empty, transparent scene that draws art from `atlas` on a canvas of `size` pixels.
    pub fn new(atlas: &Atlas, size: impl Into<UVec2>) -> Result<Self> {
        let mut scene = Self {
            size: UVec2::ONE,
            background: Color::TRANSPARENT,
            camera: Camera::default(),
            zoom: Zoom::default(),
            layers: Arc::default(),
            lighting: None,
            clip: None,
            effect: None,
            begun: false,
            generation: 0,
            current: None,
            gallery: Gallery::for_one_frame(atlas),
            known: KnownFrames::default(),
            adopted: Default::default(),
            recording: Recording::default(),
            lists: Mutex::default(),
        };
        scene.set_size(size)?;
        Ok(scene)
    }

    /// Forgets the draws, lights, filters and clip rectangle. Size, background, camera, layers and
    /// lighting stay.
    pub fn clear(&mut self) {
        self.known.forget(self.gallery.slots_since(None));
        self.gallery.clear();
        self.recording.rewind(Default::default());
        (self.clip, self.current, self.begun) = (None, None, false);
        self.generation += 1;
        self.lists.get_mut().unwrap_or_else(PoisonError::into_inner).workshop.age();
        self.outdate_list();
    }

    /// Runs several draws as one. If they fail, those that had succeeded are taken back, and so is
    /// any change of the size, the background, the camera, the layers, the lighting or the clip.
    pub fn atomically<T, E>(
        &mut self,
        draws: impl FnOnce(&mut Self) -> Result<T, E>,
    ) -> Result<T, E> {
        let settings = (self.size, self.background, self.camera, self.zoom);
        let (layers, lighting) = (self.layers.clone(), self.lighting.clone());
        self.or_undo(draws).inspect_err(|_| {
            (self.size, self.background, self.camera, self.zoom) = settings;
            self.layers = layers;
            self.use_lighting(lighting);
        })
    }

    /// [`atomically`](Self::atomically), for draws that change no setting but the clip rectangle.
    #[inline]
    fn or_undo<T, E>(&mut self, draws: impl FnOnce(&mut Self) -> Result<T, E>) -> Result<T, E> {
        let (recording, gallery) = (self.recording.mark(), self.gallery.mark());
        let (clip, begun, generation) = (self.clip, self.begun, self.generation);
        let outcome = draws(self);
        if outcome.is_err() && generation != self.generation {
            self.clear();
        } else if outcome.is_err() {
            self.known.forget(self.gallery.slots_since(Some(gallery)));
            self.gallery.rewind(gallery);
            self.recording.rewind(recording);
            (self.clip, self.begun, self.current) = (clip, begun, None);
            self.outdate_list();
        }
        outcome
    }

    /// A frame's untrimmed size, as this scene draws it until it is cleared.
    pub fn frame_size(&mut self, frame: Frame) -> Result<UVec2> {
        let index = self.gallery.see(frame.0)?;
        Ok(unpair(self.gallery.entry(index).frame.full_size))
    }

    /// The atlas whose art it draws.
    pub fn atlas(&self) -> &Atlas {
        self.gallery.atlas()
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
        check_view(size, self.camera.zoom)?;
        self.size = size;
        self.outdate_list();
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
        check_view(self.size, camera.zoom)?;
        quantize::pixel("the camera's position", camera.position)?;
        quantize::pixel("the camera's focus", camera.focus)?;
        (self.camera, self.zoom) = (camera, Zoom::new(camera.zoom));
        self.outdate_list();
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
            quantize::both_within("a camera factor", layer.camera_factor, limits::WORLD)?;
            Arc::make_mut(&mut self.layers).insert(number, layer);
        }
        Ok(())
    }

    /// The rectangle that draws are being cut to, in canvas pixels.
    pub fn clip(&self) -> Option<Rect> {
        self.clip
    }

    /// Cuts the draws that follow to a rectangle of canvas pixels, or with `None`, stops doing so.
    pub fn set_clip(&mut self, clip: impl Into<Option<Rect>>) {
        let clip = clip.into();
        if clip != self.clip {
            (self.clip, self.current) = (clip, None);
        }
    }

    /// The positions on a layer that can be seen now. Nothing outside need be drawn.
    pub fn visible(&self, layer: i32) -> Result<Rect> {
        let layer = self.layer(layer);
        Ok(self.shown(self.camera.zooms(layer)).shifted(self.camera.split(layer)?.0))
    }

    /// The pixels of a layer that a draw can change now, counted from its camera. A gliding camera
    /// may bring one more into view on every side.
    fn shown(&self, zoomed: bool) -> Rect {
        let (mut canvas, mut clip) =
            (Rect::new(0, 0, self.size.x, self.size.y), self.clip_bounds());
        if zoomed {
            (canvas, clip) = (self.zoom.extent(self.size), self.zoom.behind(clip));
        }
        let shown = canvas.intersection(clip);
        if shown.is_empty() { shown } else { shown.grown(self.camera.glide.into()) }
    }

    fn clip_bounds(&self) -> Rect {
        let clip =
            self.clip.map_or(Setting::UNCLIPPED, |clip| clip.intersection(Setting::UNCLIPPED));
        if clip.is_empty() { Rect::default() } else { clip }
    }

    /// Draws are placed and culled as they come, so what decides that cannot change afterwards.
    fn check_blank(&self, what: &str) -> Result {
        if self.begun {
            return Err(Error::invalid(format!("set the {what} before drawing, or after `clear`")));
        }
        Ok(())
    }

    fn outdate_list(&mut self) {
        self.lists.get_mut().unwrap_or_else(PoisonError::into_inner).outdate();
    }

    #[inline(always)]
    fn enter_layer(&mut self, number: i32, followed: bool) -> Result<CurrentLayer> {
        match self.current {
            Some(current) if (current.number, current.followed) == (number, followed) => {
                Ok(current)
            }
            _ => self.change_layer(number, followed),
        }
    }

    fn change_layer(&mut self, number: i32, followed: bool) -> Result<CurrentLayer> {
        /// Stands in for an empty area: no sprite can reach it.
        const NOWHERE: Rect = Rect::new(-1 << 29, -1 << 29, 1, 1);
        let layer = self.layer(number);
        let ((camera, fraction), zoomed) = (self.camera.split(layer)?, self.camera.zooms(layer));
        let mut offset = IVec2::ZERO;
        if self.camera.glide {
            let own = self.recording.totals.followed_fraction.filter(|_| followed);
            offset = gliding_offset(own.unwrap_or_default() - fraction);
        }
        let (clip, shown) = (self.clip_bounds(), self.shown(zoomed));
        let setting = Setting { clip, zoomed, offset, lit: self.is_lit(number), ..Setting::PLAIN };
        let setting = setting.index_in(&mut self.recording.settings);
        let area = if shown.is_empty() { NOWHERE } else { shown };
        self.begun = true;
        let current =
            CurrentLayer { number, followed, camera, y_sort: layer.y_sort, area, setting };
        Ok(*self.current.insert(current))
    }
}

/// Pixels as a [`Setting::offset`]. They are rounded, so that the floats' last bits cannot tip a
/// steady half pixel either way.
fn gliding_offset(pixels: DVec2) -> IVec2 {
    pixels.to_array().map(|pixels| quantize::nearest(pixels * 65536.0) as i32).into()
}

/// Fails unless a canvas of `size` can show the world at this zoom.
fn check_view(size: UVec2, zoom: f64) -> Result {
    if !limits::ZOOM.contains(&zoom) {
        let allowed = format!("from 1/{} to {}", limits::ZOOM.start().recip(), limits::ZOOM.end());
        return Err(Error::out_of_range("the zoom", zoom, allowed));
    }
    let side = (f64::from(size.max_element()) / zoom).ceil();
    if side > f64::from(limits::VIEW_SIDE) {
        let allowed = format_args!("at most {}", limits::VIEW_SIDE);
        return Err(Error::out_of_range("the zoomed view's side, in world pixels,", side, allowed));
    }
    Ok(())
}

impl std::fmt::Debug for Scene {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let Recording { sprites, residents, .. } = &self.recording;
        let (UVec2 { x, y }, sprites) = (self.size, sprites.instances.len());
        write!(f, "Scene({x}x{y}, {sprites} sprites, {} pools and batches)", residents.len())
    }
}
