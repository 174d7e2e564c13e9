//! The things that can be hit.

use glam::{DVec2, IVec2};

use super::checked_radius;
use super::geometry::{Line, Rounded};
use super::index::{Index, Leaf};
use super::search::{Field, Owners};
use crate::art::store::Store;
use crate::draw::place::{Placed, place};
use crate::draw::records::{Pose, Tables};
use crate::draw::sample::sample;
use crate::math::quantize::{self, both_within};
use crate::{Atlas, Contact, Error, Hit, Part, Rect, Result, Scene, Sprite, limits};

/// One target.
pub(super) enum Body {
    Shape(Rounded),
    /// On the world's pixels instead of a canvas's.
    Sprite(Placed),
    /// A sprite that draws nothing.
    Empty,
}

impl Body {
    /// Whether a sprite draws on the pixel, or a shape holds its centre.
    #[inline]
    pub fn covers(&self, tables: &Tables<'_>, pixel: IVec2) -> bool {
        match self {
            Self::Sprite(sprite) => sample(sprite, tables, pixel) >> 24 != 0,
            Self::Shape(shape) => {
                let center = pixel.as_dvec2() + 0.5;
                shape.touches(&Rounded { min: center, max: center, radius: 0.0 })
            }
            Self::Empty => false,
        }
    }

    fn bounds(&self) -> Option<Rounded> {
        match self {
            Self::Shape(shape) => Some(*shape),
            Self::Sprite(Placed { bounds, .. }) if !bounds.is_empty() => {
                Some(Rounded::of_pixels(*bounds))
            }
            _ => None,
        }
    }
}

/// Circles, boxes and sprites for shots and rays to hit, in world pixels. Each is known by its
/// number, which counts from 0 as they are added.
///
/// Keep it between updates. What stands still can stay in it; for what moves,
/// [`clear`](Self::clear) it and add again, which reuses its memory.
///
/// ```
/// # use quarrel::*;
/// # let atlas = Atlas::new();
/// # let wall = atlas.add_frame(&Image::from_fn([1, 40], |_| Color::WHITE)?.into(), 0.0)?;
/// # let mut pool = Pool::new(&atlas, 100)?;
/// # let arrow = pool.add_look(wall)?;
/// let mut targets = Targets::new(&atlas)?;
/// let wall = targets.add_sprite(Sprite::new(wall).at([100.0, 0.0]).angle(0.7))?;
/// pool.spawn(0.0, Shot::new(arrow).velocity([12_000.0, 0.0]))?;
/// for hit in targets.sweep(&pool, Sweep::new(0.0, 1.0 / 60.0))? {
///     assert_eq!(hit.target, wall);
///     // It sticks where it struck.
///     pool.redirect(hit.shot, hit.time, [0.0, 0.0], [0.0, 0.0])?;
/// }
/// # assert!(pool.shots(1.0).all(|(_, shot)| (shot.position.x - 100.0).abs() < 2.0));
/// # Ok::<(), quarrel::Error>(())
/// ```
pub struct Targets {
    /// Sprites are drawn at its one pixel, so they are checked, pinned and lowered as any others.
    pub(super) scene: Scene,
    pub(super) bodies: Vec<Body>,
    pub(super) index: Index,
    pub(super) owners: Owners,
    pub(super) contacts: Vec<(f64, Contact)>,
    pub(super) hits: Vec<Hit>,
}

impl Targets {
    /// The most targets that it can hold.
    pub const MOST: usize = 1 << 22;

    /// No targets yet. Sprites will come from `atlas`.
    pub fn new(atlas: &Atlas) -> Result<Self> {
        let (bodies, index, owners, contacts, hits) = Default::default();
        Ok(Self { scene: Scene::new(atlas, [1, 1])?, bodies, index, owners, contacts, hits })
    }

    /// Forgets every target.
    pub fn clear(&mut self) {
        self.scene.clear();
        self.bodies.clear();
        self.index.clear();
    }

    /// Adds a disc.
    pub fn add_circle(&mut self, center: impl Into<DVec2>, radius: f64) -> Result<usize> {
        let center = both_within("the circle's centre", center.into(), limits::WORLD)?;
        let radius = checked_radius("the circle's radius", radius, limits::WORLD)?;
        self.add(Body::Shape(Rounded { min: center, max: center, radius }))
    }

    /// Adds the upright box between two opposite corners.
    pub fn add_box(&mut self, a: impl Into<DVec2>, b: impl Into<DVec2>) -> Result<usize> {
        let a = both_within("the box's corner", a.into(), limits::WORLD)?;
        let b = both_within("the box's corner", b.into(), limits::WORLD)?;
        self.add(Body::Shape(Rounded { min: a.min(b), max: a.max(b), radius: 0.0 }))
    }

    /// Adds the pixels that [`Scene::draw`] would draw, however faintly.
    pub fn add_sprite(&mut self, sprite: Sprite) -> Result<usize> {
        self.add_drawn(sprite, Scene::draw)
    }

    /// Adds the pixels that [`Scene::draw_figure`] would draw.
    pub fn add_figure(&mut self, sprite: Sprite, parts: &[Part]) -> Result<usize> {
        self.add_drawn(sprite, |scene, sprite| scene.draw_figure(sprite, parts))
    }

    /// The first target on the straight line between two points.
    pub fn raycast(
        &mut self,
        from: impl Into<DVec2>,
        to: impl Into<DVec2>,
    ) -> Result<Option<Contact>> {
        let from = both_within("the ray's start", from.into(), limits::WORLD)?;
        let to = both_within("the ray's end", to.into(), limits::WORLD)?;
        self.prepare();
        let store = self.scene.atlas().read();
        let tables = tables_of(&self.scene, &store)?;
        let field = Field { index: &self.index, bodies: &self.bodies, tables };
        field.touch(&Line::new(from, to, 0.0), false, &mut self.owners, &mut self.contacts);
        Ok(self.contacts.pop().map(|(_, contact)| contact))
    }

    /// Whether two targets overlap. Two sprites do if they draw on the same pixel, and a sprite and
    /// a shape if the shape holds the centre of one of its pixels.
    pub fn overlap(&self, a: usize, b: usize) -> Result<bool> {
        let (a, b) = (self.body(a)?, self.body(b)?);
        if let (Body::Shape(a), Body::Shape(b)) = (a, b) {
            return Ok(a.touches(b));
        }
        let store = self.scene.atlas().read();
        let tables = tables_of(&self.scene, &store)?;
        let pixels = |body: &Body| body.bounds().map_or(Rect::default(), |bounds| bounds.pixels());
        let mut shared = pixels(a).intersection(pixels(b)).pixels();
        Ok(shared.any(|pixel| a.covers(&tables, pixel) && b.covers(&tables, pixel)))
    }

    pub(super) fn prepare(&mut self) {
        if self.index.build() {
            self.owners.clear();
        }
    }

    fn body(&self, target: usize) -> Result<&Body> {
        self.bodies.get(target).ok_or_else(|| {
            let count = self.bodies.len();
            Error::invalid(format!(
                "there is no target {target}: there are {count}, counted from 0"
            ))
        })
    }

    /// Adds the pixels that [`Scene::draw_character`] would draw.
    #[cfg(feature = "wardrobe-file")]
    pub fn add_character(
        &mut self,
        sprite: Sprite,
        character: &mut crate::Character,
    ) -> Result<usize> {
        self.add_drawn(sprite, |scene, sprite| scene.draw_character(sprite, character).map(drop))
    }

    fn add_drawn(
        &mut self,
        sprite: Sprite,
        draw: impl FnOnce(&mut Scene, Sprite) -> Result,
    ) -> Result<usize> {
        let position = quantize::pixel("the position", sprite.at)?
            + quantize::pixel("the offset", sprite.offset)?;
        let next = self.scene.recording.instances.len();
        draw(&mut self.scene, sprite.at(DVec2::ZERO).offset(DVec2::ZERO))?;
        let recording = &self.scene.recording;
        let body = recording.instances.get(next).map_or(Body::Empty, |instance| {
            let (pose, store) = (Pose { position, ..instance.pose() }, self.scene.atlas().read());
            Body::Sprite(place(&pose, &store.tables(&recording.details), false))
        });
        self.add(body)
    }

    fn add(&mut self, body: Body) -> Result<usize> {
        let target = self.bodies.len();
        if target == Self::MOST {
            let allowed = format_args!("at most {}", Self::MOST);
            return Err(Error::out_of_range("the number of targets", target + 1, allowed));
        }
        if let Some(bounds) = body.bounds() {
            let is_sprite = matches!(body, Body::Sprite(_));
            self.index.add(Leaf { bounds, target: target as u32, is_sprite });
        }
        self.bodies.push(body);
        Ok(target)
    }
}

/// What the targets' sprites read, unless their art has changed under them.
pub(super) fn tables_of<'a>(scene: &'a Scene, store: &'a Store) -> Result<Tables<'a>> {
    scene.recording.pins.check_unchanged(store).map_err(|_| {
        Error::invalid("a target's art was replaced after it was added: add the targets again")
    })?;
    Ok(store.tables(&scene.recording.details))
}

impl std::fmt::Debug for Targets {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "Targets({})", self.bodies.len())
    }
}
