//! Which pixels sprites cover, without drawing them.

use glam::{DVec2, IVec2};

use crate::draw::place::{Placed, place};
use crate::draw::records::Pose;
use crate::draw::sample::sample;
use crate::math::quantize;
use crate::{Atlas, Part, Rect, Result, Scene, Sprite};

/// The world pixels that sprites and figures would draw on, however faintly. Each stencil is known
/// by its number, which counts from 0 as they are added.
///
/// ```
/// # use quarrel::*;
/// # let atlas = Atlas::new();
/// # let coin = atlas.add_frame(&Image::from_fn([4, 4], |_| Color::WHITE)?.into(), 0.0)?;
/// let mut stencils = Stencils::new(&atlas);
/// let coin = stencils.add(Sprite::new(coin).at([10.0, 10.0]))?;
/// assert_eq!(stencils.bounds(coin), Rect::new(8, 8, 4, 4));
/// assert!(stencils.covers(coin, IVec2::new(11, 8)));
/// # Ok::<(), quarrel::Error>(())
/// ```
pub struct Stencils {
    /// Sprites are drawn at its one pixel, so they are checked, pinned and lowered as any others.
    scene: Scene,
    stencils: Vec<Stencil>,
}

struct Stencil {
    sprite: Sprite,
    parts: Option<Vec<Part>>,
    /// `None` if it draws nothing.
    placed: Option<Placed>,
}

impl Stencils {
    /// No stencils yet. Their art will come from `atlas`.
    pub fn new(atlas: &Atlas) -> Self {
        let scene = Scene::new(atlas, [1, 1]).expect("one pixel is a valid size");
        Self { scene, stencils: Vec::new() }
    }

    /// Forgets every stencil.
    pub fn clear(&mut self) {
        self.scene.clear();
        self.stencils.clear();
    }

    /// Adds the pixels that [`Scene::draw`] would draw.
    pub fn add(&mut self, sprite: Sprite) -> Result<usize> {
        self.push(sprite, None)
    }

    /// Adds the pixels that [`Scene::draw_figure`] would draw.
    pub fn add_figure(&mut self, sprite: Sprite, parts: &[Part]) -> Result<usize> {
        self.push(sprite, Some(parts.to_vec()))
    }

    /// World pixels outside which a stencil covers nothing. It is empty if the stencil draws
    /// nothing, or if there is no such stencil.
    pub fn bounds(&self, stencil: usize) -> Rect {
        self.placed(stencil).map_or(Rect::default(), |placed| placed.bounds)
    }

    /// Whether a stencil draws on a world pixel.
    pub fn covers(&self, stencil: usize, pixel: IVec2) -> bool {
        self.placed(stencil).filter(|placed| placed.bounds.contains(pixel)).is_some_and(|placed| {
            let store = self.scene.atlas().read();
            sample(placed, &store.tables(&self.scene.recording.details), pixel) >> 24 != 0
        })
    }

    /// Follows art that has been replaced, and says whether any stencil may have changed.
    pub fn refresh(&mut self) -> Result<bool> {
        if self.scene.recording.pins.check_unchanged(&self.scene.atlas().read()).is_ok() {
            return Ok(false);
        }
        let mut fresh = Self::new(self.scene.atlas());
        for Stencil { sprite, parts, .. } in &self.stencils {
            fresh.push(*sprite, parts.clone())?;
        }
        *self = fresh;
        Ok(true)
    }

    fn placed(&self, stencil: usize) -> Option<&Placed> {
        self.stencils.get(stencil)?.placed.as_ref()
    }

    fn push(&mut self, sprite: Sprite, parts: Option<Vec<Part>>) -> Result<usize> {
        let position = quantize::pixel("the position", sprite.at)?
            + quantize::pixel("the offset", sprite.offset)?;
        let next = self.scene.recording.instances.len();
        let at_origin = sprite.at(DVec2::ZERO).offset(DVec2::ZERO);
        match &parts {
            Some(parts) => self.scene.draw_figure(at_origin, parts)?,
            None => self.scene.draw(at_origin)?,
        }
        let recording = &self.scene.recording;
        let placed = recording.instances.get(next).map(|instance| {
            let (pose, store) = (Pose { position, ..instance.pose() }, self.scene.atlas().read());
            place(&pose, &store.tables(&recording.details), false)
        });
        self.stencils.push(Stencil { sprite, parts, placed });
        Ok(self.stencils.len() - 1)
    }
}

impl std::fmt::Debug for Stencils {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "Stencils({})", self.stencils.len())
    }
}
