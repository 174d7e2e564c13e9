//! The things that can be hit.

use std::sync::{Mutex, PoisonError};

use glam::DVec2;

use super::body::{Body, Form};
use super::bounce::Pending;
use super::geometry::{Line, Overlap, Rounded};
use super::index::{Index, Leaf};
use super::repeats::Repeats;
use super::search::{Memo, Search};
use super::trace::Scratch;
use super::{checked_point, checked_up_to};
use crate::{
    Atlas, Effect, Error, Hit, IntoPoint, Part, Rect, Refreshed, Result, Sprite, Stencils, limits,
};

/// Where a target is touched.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Contact {
    /// The target's number: they count from 0 as they are added.
    pub target: usize,
    /// World pixels: a point on the target's edge, or the start of what began inside it.
    pub point: DVec2,
    /// The unit vector out of the target there. For a sprite it is out of the touched pixel.
    pub normal: DVec2,
}

/// The targets' sprites.
struct Sprites {
    stencils: Stencils,
    /// What replaced art has changed since the targets were indexed.
    replaced: Refreshed,
}

impl Sprites {
    fn refresh(&mut self) -> Result {
        // An error too may have changed some bounds.
        let refreshed = self.stencils.refresh();
        self.replaced = self.replaced.max(*refreshed.as_ref().unwrap_or(&Refreshed::Bounds));
        refreshed.map(drop)
    }
}

/// Everything that a search needs.
pub(super) struct Prepared<'a> {
    pub search: Search<'a>,
    pub scratch: &'a mut Scratch,
    pub repeats: &'a mut Repeats,
    pub pending: &'a mut Pending,
    pub hits: &'a mut Vec<Hit>,
}

/// Circles, boxes and sprites for shots and rays to hit, in world pixels. Each is known by its
/// number, which counts from 0 as they are added.
///
/// Keep it between updates. What stands still can stay in it; for what moves,
/// [`clear`](Self::clear) it and add again, which reuses its memory, and say how far each has come
/// with [`set_movement`](Self::set_movement).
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
    /// Locked only by `overlap`, which follows replaced art through a shared reference.
    sprites: Mutex<Sprites>,
    bodies: Vec<Body>,
    index: Index,
    /// How many of the bodies the index holds. At 0 it is built afresh.
    indexed: usize,
    /// The first of those whose movement has changed since.
    first_changed: Option<usize>,
    memo: Memo,
    scratch: Scratch,
    repeats: Repeats,
    pending: Pending,
    hits: Vec<Hit>,
}

impl Targets {
    /// The most targets that it can hold.
    pub const MOST: usize = 1 << 22;

    /// No targets yet. Sprites will come from `atlas`.
    pub fn new(atlas: &Atlas) -> Result<Self> {
        let sprites =
            Mutex::new(Sprites { stencils: Stencils::new(atlas), replaced: Refreshed::Nothing });
        let (bodies, index, memo, scratch, repeats, pending, hits) = Default::default();
        Ok(Self {
            sprites,
            bodies,
            index,
            indexed: 0,
            first_changed: None,
            memo,
            scratch,
            repeats,
            pending,
            hits,
        })
    }

    /// Forgets every target.
    pub fn clear(&mut self) {
        self.stencils().clear();
        self.bodies.clear();
        self.repeats.forget();
        self.indexed = 0;
    }

    /// Adds a disc.
    pub fn add_circle<K>(&mut self, center: impl IntoPoint<K>, radius: f64) -> Result<usize> {
        let center = checked_point("the circle's centre", center.into_point())?;
        let radius = checked_up_to("the circle's radius", radius, limits::WORLD)?;
        self.add(Form::Shape(Rounded { min: center, max: center, radius }))
    }

    /// Adds the upright box between two opposite corners.
    pub fn add_box<A, B>(&mut self, a: impl IntoPoint<A>, b: impl IntoPoint<B>) -> Result<usize> {
        let a = checked_point("the box's corner", a.into_point())?;
        let b = checked_point("the box's corner", b.into_point())?;
        self.add(Form::Shape(Rounded { min: a.min(b), max: a.max(b), radius: 0.0 }))
    }

    /// Adds the pixels that [`Scene::draw`](crate::Scene::draw) would draw, however faintly.
    pub fn add_sprite(&mut self, sprite: Sprite) -> Result<usize> {
        let stencil = self.stencils().add(sprite)?;
        self.add(Form::Sprite(stencil))
    }

    /// Adds the pixels that [`Scene::draw_figure`](crate::Scene::draw_figure) would draw.
    pub fn add_figure(&mut self, sprite: Sprite, parts: &[Part]) -> Result<usize> {
        let stencil = self.stencils().add_figure(sprite, parts)?;
        self.add(Form::Sprite(stencil))
    }

    /// Adds the pixels of a sprite, or with `parts` a figure, as an effect makes them. So a shot
    /// flies through what has dissolved. It follows the atlas's clock and the effect's reloads.
    pub fn add_with(
        &mut self,
        effect: &Effect,
        sprite: Sprite,
        parts: Option<&[Part]>,
    ) -> Result<usize> {
        let stencil = self.stencils().add_with(effect, sprite, parts)?;
        self.add(Form::Sprite(stencil))
    }

    /// Makes a target move steadily by this many pixels during each sweep, to end where it was
    /// added. Give its position now less its position at the last update.
    pub fn set_movement<K>(&mut self, target: usize, movement: impl IntoPoint<K>) -> Result {
        let movement = checked_point("the target's movement", movement.into_point())?;
        if self.body(target)?.movement != movement {
            self.bodies[target].movement = movement;
            if target < self.indexed {
                self.first_changed = Some(target.min(self.first_changed.unwrap_or(target)));
            }
        }
        Ok(())
    }

    /// The first target on the straight line between two points.
    pub fn raycast<A, B>(
        &mut self,
        from: impl IntoPoint<A>,
        to: impl IntoPoint<B>,
    ) -> Result<Option<Contact>> {
        let from = checked_point("the ray's start", from.into_point())?;
        let to = checked_point("the ray's end", to.into_point())?;
        let ray = Line::new(from, to, 0.0).overlapping(Overlap::Ray);
        Ok(self.prepare()?.search.first(&ray).map(|touch| {
            let (point, normal) = touch.piece.nearest(ray.at(touch.fraction));
            Contact { target: touch.target, point, normal }
        }))
    }

    /// Whether two targets overlap. Two sprites do if they draw on the same pixel, and a sprite and
    /// a shape if the shape holds the centre of one of its pixels.
    pub fn overlap(&self, a: usize, b: usize) -> Result<bool> {
        let (a, b) = (self.body(a)?, self.body(b)?);
        if let (Form::Shape(a), Form::Shape(b)) = (a.form, b.form) {
            return Ok(a.touches(&b));
        }
        let mut sprites = self.sprites.lock().unwrap_or_else(PoisonError::into_inner);
        sprites.refresh()?;
        let stencils = &sprites.stencils;
        let pixels =
            |body: &Body| body.bounds(stencils).map_or(Rect::default(), |bounds| bounds.pixels());
        let mut shared = pixels(a).intersection(pixels(b)).pixels();
        Ok(shared.any(|pixel| a.covers(stencils, pixel) && b.covers(stencils, pixel)))
    }

    /// Follows replaced art, and brings the index up to date.
    pub(super) fn prepare(&mut self) -> Result<Prepared<'_>> {
        let sprites = self.sprites.get_mut().unwrap_or_else(PoisonError::into_inner);
        sprites.refresh()?;
        let replaced = std::mem::take(&mut sprites.replaced);
        if replaced == Refreshed::Bounds || self.indexed == 0 {
            self.index.clear();
            (self.indexed, self.first_changed) = (0, None);
        }
        let Self { index, bodies, indexed, memo, scratch, repeats, pending, hits, .. } = self;
        let stencils = &sprites.stencils;
        let leaf = |target: usize| {
            let body = &bodies[target];
            let (bounds, is_sprite) = (body.swept_bounds(stencils)?, body.is_still_sprite());
            Some(Leaf { bounds, target: target as u32, is_sprite })
        };
        let kept = self.first_changed.take().map_or(*indexed, |target| index.drop_from(target));
        // The new targets get a tree of their own, which is cheap to drop if they change in turn.
        for targets in [kept..*indexed, *indexed..bodies.len()] {
            if index.extend(targets.filter_map(leaf)) || replaced != Refreshed::Nothing {
                memo.forget();
            }
        }
        *indexed = bodies.len();
        Ok(Prepared {
            search: Search { index, bodies, stencils, memo },
            scratch,
            repeats,
            pending,
            hits,
        })
    }

    fn stencils(&mut self) -> &mut Stencils {
        &mut self.sprites.get_mut().unwrap_or_else(PoisonError::into_inner).stencils
    }

    fn body(&self, target: usize) -> Result<&Body> {
        self.bodies.get(target).ok_or_else(|| {
            let count = self.bodies.len();
            Error::not_found(format!(
                "there is no target {target}: there are {count}, counted from 0"
            ))
        })
    }

    /// Adds the pixels that [`Scene::draw_character`](crate::Scene::draw_character) would draw.
    #[cfg(feature = "wardrobe-file")]
    pub fn add_character(
        &mut self,
        sprite: Sprite,
        character: &mut crate::Character,
    ) -> Result<usize> {
        let (stencils, mut added) = (self.stencils(), None);
        character.with_figure(sprite, |sprite, parts| {
            added = Some(stencils.add_figure(sprite, parts)?);
            Ok(())
        })?;
        // A character that has not loaded yet takes a number all the same.
        let stencil = added.map_or_else(|| stencils.add_figure(sprite, &[]), Ok)?;
        self.add(Form::Sprite(stencil))
    }

    fn add(&mut self, form: Form) -> Result<usize> {
        let target = self.bodies.len();
        if target == Self::MOST {
            let allowed = format_args!("at most {}", Self::MOST);
            return Err(Error::out_of_range("the number of targets", target + 1, allowed));
        }
        self.bodies.push(Body { form, movement: DVec2::ZERO });
        Ok(target)
    }
}

impl std::fmt::Debug for Targets {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "Targets({})", self.bodies.len())
    }
}
