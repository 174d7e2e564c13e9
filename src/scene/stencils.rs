//! Which pixels sprites cover, with no scene and no renderer.

use glam::IVec2;

use super::gallery::{Gallery, Refreshed, fill_made};
use super::recording::check_room;
use super::sprite::{Appearance, check_span};
use crate::draw::place::{Ink, Placed, place};
use crate::draw::records::{Pose, Row};
use crate::draw::sample::sample_sprite;
use crate::{Atlas, Effect, Part, Rect, Result, Sprite};

/// Sprites in world pixels, to ask which pixels they would draw on. The functions that draw them
/// give the answer. Each is known by its number, which counts from 0 as they are added.
///
/// [`Targets`](crate::Targets) is built on this, and so can a game's own collisions be.
///
/// ```
/// # use quarrel::*;
/// # let atlas = Atlas::new();
/// # let plank = atlas.add_frame(&Image::from_fn([20, 2], |_| Color::WHITE)?.into(), 0.0)?;
/// let mut stencils = Stencils::new(&atlas);
/// let ramp = stencils.add(Sprite::new(plank).at([100.0, 50.0]).angle(0.8))?;
/// assert!(stencils.covers(ramp, IVec2::new(104, 54)));
/// assert!(!stencils.covers(ramp, IVec2::new(104, 46)));
/// # Ok::<(), quarrel::Error>(())
/// ```
pub struct Stencils {
    gallery: Gallery,
    details: Vec<Row>,
    /// `None` for one at a scale of zero.
    stencils: Vec<Option<(Pose, Placed)>>,
}

impl Stencils {
    /// None yet. Their art will come from `atlas`.
    pub fn new(atlas: &Atlas) -> Self {
        Self { gallery: Gallery::lasting(atlas), details: Vec::new(), stencils: Vec::new() }
    }

    /// Forgets them all, and keeps the memory.
    pub fn clear(&mut self) {
        self.gallery.clear();
        self.details.clear();
        self.stencils.clear();
    }

    /// Adds the pixels that [`Scene::draw`](crate::Scene::draw) would draw, however faintly.
    pub fn add(&mut self, sprite: Sprite) -> Result<usize> {
        self.add_lowered(&sprite, None, None)
    }

    /// Adds the pixels of a sprite, or with `parts` a figure, as an effect makes them. The CPU runs
    /// it now, and in [`refresh`](Self::refresh) whenever the time or its code would change them.
    pub fn add_with(
        &mut self,
        effect: &Effect,
        sprite: Sprite,
        parts: Option<&[Part]>,
    ) -> Result<usize> {
        self.add_lowered(&sprite, parts, Some(effect))
    }

    /// Adds the pixels that [`Scene::draw_figure`](crate::Scene::draw_figure) would draw.
    pub fn add_figure(&mut self, sprite: Sprite, parts: &[Part]) -> Result<usize> {
        self.add_lowered(&sprite, Some(parts), None)
    }

    fn add_lowered(
        &mut self,
        sprite: &Sprite,
        parts: Option<&[Part]>,
        effect: Option<&Effect>,
    ) -> Result<usize> {
        let (spot, known) = (sprite.spot()?, self.gallery.table.entries.len());
        let count = self.stencils.len();
        check_room(count, self.details.len() + Appearance::MOST_ROWS)?;
        let appearance = self
            .gallery
            .atomically(|gallery| gallery.lower_ready(sprite, parts, effect, spot.is_turned()))?;
        fill_made(&self.gallery.table.entries[known..]);
        self.stencils.push(appearance.map(|appearance| {
            let pose = spot.pose(&appearance, sprite.tint, &mut self.details);
            (pose, place(&pose, &self.gallery.table.tables(&self.details), Ink::Color))
        }));
        Ok(count)
    }

    #[inline]
    fn placed(&self, stencil: usize) -> Option<&Placed> {
        self.stencils.get(stencil)?.as_ref().map(|(_, placed)| placed)
    }

    /// The world pixels outside which it covers nothing. They are none if there is no such stencil.
    #[inline]
    pub fn bounds(&self, stencil: usize) -> Rect {
        let placed = self.placed(stencil).filter(|placed| placed.size.min_element() != 0);
        placed.map_or(Rect::default(), |placed| placed.bounds)
    }

    /// Whether it draws on a world pixel.
    #[inline]
    pub fn covers(&self, stencil: usize, pixel: IVec2) -> bool {
        let tables = self.gallery.table.tables(&self.details);
        self.placed(stencil).is_some_and(|placed| sample_sprite(placed, &tables, pixel) >> 24 != 0)
    }

    /// Follows art that has been replaced or painted on, and says what that has changed.
    /// It costs next to nothing otherwise.
    ///
    /// A stencil whose new art is too large for its scale covers nothing, and is reported once.
    pub fn refresh(&mut self) -> Result<Refreshed> {
        let refreshed = self.gallery.refresh()?;
        if refreshed != Refreshed::Nothing {
            fill_made(&self.gallery.table.entries);
        }
        if refreshed != Refreshed::Bounds {
            return Ok(refreshed);
        }
        let (tables, mut outcome) = (self.gallery.table.tables(&self.details), Ok(refreshed));
        for (pose, placed) in self.stencils.iter_mut().flatten() {
            let details = tables.details_of(pose);
            match check_span(&details.entry.frame, &details.shape) {
                Ok(()) => *placed = place(pose, &tables, Ink::Color),
                Err(error) => (placed.bounds, outcome) = (Rect::default(), Err(error)),
            }
        }
        outcome
    }
}

impl std::fmt::Debug for Stencils {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "Stencils({})", self.stencils.len())
    }
}
