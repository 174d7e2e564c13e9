//! Lights, walls and casters: how a scene records them, and how they become a pass's lighting.

mod backings;
mod baking;
mod casters;
mod excerpt;
mod faces;
mod field;
mod ghosts;
mod glimmers;
mod light;
mod lighting;
mod memo;
mod outline;
mod recording;
mod sampler;
#[cfg(feature = "scene-file")]
pub(crate) mod saving;
mod seen;
mod shadows;
mod sunshine;
mod tiles;
mod trays;
mod tree;
mod twins;
mod walls;

use std::sync::{Arc, PoisonError};

use glam::{DVec2, IVec2};

pub(crate) use casters::Caster;
pub(super) use casters::Crowd;
pub(super) use glimmers::{Glimmer, frame_of};
pub(crate) use light::Beam;
pub use light::{Falloff, Light};
pub use lighting::{Lighting, Sun};
pub(super) use recording::{Lights, Source};
pub(crate) use walls::Edge;
#[cfg(feature = "scene-file")]
pub(crate) use walls::EdgeKind;
pub use walls::Walls;

use super::gallery::fill_made;
use crate::draw::block::{Block, Family};
use crate::draw::light::lamp::ONE;
use crate::draw::pass::{Pass, Setting, Stance};
use crate::math::quantize::{self, both_within};
use crate::{IntoPoint, Layer, Rect, Result, Scene, limits};

/// What a scene keeps from frame to frame for its lighting.
#[derive(Default)]
pub(super) struct Workshop {
    tracer: casters::Tracer,
    baked: memo::Memo<Arc<Block>>,
    /// Whether some art has translucent texels that take light.
    tinted: memo::Memo<bool>,
    /// Those of the field's words and of the surfaces of glimmers, ghosts and backings.
    families: [Arc<Family>; 4],
    /// How many words the next field is likely to need.
    words: usize,
}

impl Workshop {
    /// Makes the twins of a pass, if it is lit.
    pub fn add_twins(&mut self, pass: &mut Pass) {
        twins::add(pass, twins::Relief::OpaqueTexels, &mut self.baked);
    }

    /// A pass that has its twins, with any [`backings`] that it needs. No run can be added after that.
    pub fn backed(&mut self, pass: Arc<Pass>) -> Arc<Pass> {
        backings::added(&pass, self).map_or(pass, Arc::new)
    }

    /// Counts the end of a frame.
    pub fn age(&mut self) {
        self.tracer.age();
        self.baked.age();
        self.tinted.age();
    }
}

impl Scene {
    /// The lighting, if the scene has any.
    pub fn lighting(&self) -> Option<&Lighting> {
        self.lighting.as_deref()
    }

    /// Turns lighting on or, with `None`, off. A change comes before the frame's first draw, and
    /// stays when the scene is cleared.
    ///
    /// A lit pixel is its usual colour times the ambient light plus every light that reaches it.
    /// The background and every layer are lit, except layers with a camera factor of 0.
    ///
    /// ```
    /// # use quarrel::*;
    /// let mut scene = Scene::new(&Atlas::new(), [320, 180])?;
    /// scene.set_background(Color::WHITE);
    /// scene.set_lighting(Lighting::new(Color::hex(0x202040)))?;
    /// scene.draw_light(Light::new(80.0).at([160.0, 90.0]).color(Color::hex(0xffb060)))?;
    /// let picture = Renderer::new(Mode::Cpu)?.render(&scene)?;
    /// assert_eq!(picture.get([0, 0]), Some(Color::hex(0x202040)));
    /// assert_eq!(picture.get([160, 90]), Some(Color::hex(0xffd0a0)));
    /// # Ok::<(), quarrel::Error>(())
    /// ```
    pub fn set_lighting(&mut self, lighting: impl Into<Option<Lighting>>) -> Result {
        let lighting = lighting.into();
        if lighting.as_ref() != self.lighting() {
            self.check_blank("lighting")?;
            lighting.as_ref().map(Lighting::check).transpose()?;
            self.use_lighting(lighting.map(Arc::new));
        }
        Ok(())
    }

    /// The scene must be blank, or keep its lighting on or off as it is.
    pub(super) fn use_lighting(&mut self, lighting: Option<Arc<Lighting>>) {
        if lighting.is_some() != self.lighting.is_some() {
            // Frames that were only measured have been taken with their maps or without.
            self.known.forget(self.gallery.slots_since(None));
            self.gallery.clear();
            self.gallery.takes_maps = lighting.is_some();
            self.lists.get_mut().unwrap_or_else(PoisonError::into_inner).workshop =
                Workshop::default();
        }
        self.lighting = lighting;
        self.outdate_list();
    }

    /// The red, green and blue light that falls on flat ground at a world position, from all that
    /// has been drawn so far. 1 leaves a colour as it is.
    ///
    /// It is the very light that the picture has at that pixel, and the position may be off the canvas.
    pub fn light_at<K>(&self, position: impl IntoPoint<K>) -> Result<[f64; 3]> {
        let position =
            both_within("the position to find the light at", position.into_point(), limits::WORLD)?;
        let Some(lighting) = self.lighting() else { return Ok([1.0; 3]) };
        let pixel = position.floor().as_ivec2() - self.world_camera();
        let mut lists = self.lists.lock().unwrap_or_else(PoisonError::into_inner);
        // Once the frame has been listed, what is on the canvas has been worked out already.
        let listed = lists.listed(self).and_then(|pass| pass.lit.clone());
        let lit = listed.filter(|_| self.zoom.extent(self.size).contains(pixel));
        let lit = lit.unwrap_or_else(|| {
            self.lit(lighting, Rect::new(pixel.x, pixel.y, 1, 1), &mut lists.workshop)
        });
        drop(lists);
        fill_made(&lit.shapes);
        Ok((lit.light_on(pixel, 0).as_dvec3() / f64::from(ONE)).into())
    }

    /// Gives a pass that has its sprites the scene's lighting. `layers` is empty, or has the layer of
    /// each run and is kept so.
    pub(super) fn light(&self, pass: &mut Pass, layers: &mut Vec<i32>, workshop: &mut Workshop) {
        if let Some(lighting) = self.lighting() {
            pass.lit = Some(self.lit(lighting, self.lit_area(pass), workshop));
            if !self.is_light_even(lighting) {
                ghosts::light(pass, self.lit_view(), layers, workshop);
            }
            workshop.add_twins(pass);
        }
    }

    /// Whether there is only ambient light, to which standing and normals make no difference.
    fn is_light_even(&self, lighting: &Lighting) -> bool {
        let lights = &self.recording.lights;
        lighting.sun.is_none() && lights.sources.is_empty() && lights.glimmers.is_empty()
    }

    /// The view pixels that a lit layer may show, also under a gliding camera.
    fn lit_view(&self) -> Rect {
        self.zoom.extent(self.size).grown(2)
    }

    /// The view pixels whose light the pass needs: all that it may show, and the feet of what stands.
    fn lit_area(&self, pass: &Pass) -> Rect {
        let (mut area, tables) = (self.lit_view(), pass.source(0).tables);
        for (instance, stance) in pass.sprites.instances.iter().zip(&pass.sprites.stances) {
            let below = stance.foot.filter(|&foot| foot >= area.max.y);
            let held = below
                .and_then(|foot| twins::held_foot(&instance.pose_of(IVec2::ZERO), &tables, foot));
            area.max.y = area.max.y.max(held.map_or(0, |foot| foot + 1));
        }
        area.max.y = area.max.y.min(self.zoom.extent(self.size).max.y + 1024);
        area
    }

    /// Whether a layer takes the scene's lighting, if it has any.
    pub(super) fn is_lit(&self, layer: i32) -> bool {
        let spares = |it: &Lighting| {
            it.unlit.contains(&layer) || self.layer(layer).camera_factor == DVec2::ZERO
        };
        !self.lighting().is_some_and(spares)
    }

    /// For a layer, what gives a sprite's stance from its sorting key. It is `None` if they all lie flat.
    pub(super) fn stances_on(&self, number: i32) -> Option<impl Fn(i32) -> Stance + Copy + use<>> {
        let (lighting, layer) =
            (self.lighting().filter(|_| self.is_lit(number))?, self.layer(number));
        let (stands, bevel) = (
            lighting.top_down && layer.y_sort,
            lighting.bevels.get(&number).map_or(0, |&it| it as u8),
        );
        let top = self.camera.split(layer).ok()?.0.y;
        (stands || bevel != 0)
            .then_some(move |key: i32| Stance { foot: stands.then(|| (key >> 6) - top), bevel })
    }

    /// What is taken from a world position to give a view pixel.
    pub(crate) fn world_camera(&self) -> IVec2 {
        let corner = self
            .camera
            .corner(DVec2::ONE)
            .clamp(DVec2::splat(-limits::WORLD), DVec2::splat(limits::WORLD));
        IVec2::new(quantize::half_up(corner.x), quantize::half_up(corner.y))
    }

    fn world_setting(&self) -> Setting {
        let fraction = self.camera.corner(DVec2::ONE) - self.world_camera().as_dvec2();
        let offset = if self.camera.glide { super::gliding_offset(-fraction) } else { IVec2::ZERO };
        Setting { zoomed: self.camera.zooms(Layer::WORLD), offset, ..Setting::PLAIN }
    }

    /// The log2 of the view pixels along a cell of the sun's shade and of the glimmers' surface.
    /// Far zoomed out, they are only as fine as the canvas needs.
    fn cell_bits(&self) -> u32 {
        let side = self.zoom.extent(self.size).max.max_element() as u32 + 1100;
        let for_canvas = ((0.999 / self.zoom.factor) as u32).max(1).ilog2();
        for_canvas.max(side.div_ceil(limits::FRAME_SIDE).next_power_of_two().ilog2())
    }
}
