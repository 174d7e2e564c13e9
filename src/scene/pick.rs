//! What a recorded scene shows under the mouse or a finger.

use std::cmp::Reverse;

use glam::{DVec2, IVec2};

use crate::draw::flight::fly;
use crate::draw::place::place;
use crate::draw::records::{ADD, MULTIPLY, Pose, Tables};
use crate::draw::sample::sample;
use crate::math::quantize::both_within;
use crate::scene::recording::{PoolDraw, Recording, Run, Source};
use crate::{Rect, Result, Scene, ShotId, limits};

/// What was picked.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Pick {
    /// The sprite or figure with this [`id`](crate::Sprite::id).
    Sprite(u64),
    /// A shot of a pool.
    Shot(ShotId),
}

impl Pick {
    /// The most pixels of a finger's radius.
    pub const MOST_RADIUS: f64 = 256.0;
}

impl Scene {
    /// The topmost shot, or sprite with an id, that shows at a point on the canvas.
    ///
    /// A draw without an id hides what is below it where it is opaque, so a glow or a haze over the
    /// scene does not get in the way.
    ///
    /// ```
    /// # use quarrel::*;
    /// # let atlas = Atlas::new();
    /// # let coin = atlas.add_frame(&Image::from_fn([4, 4], |_| Color::WHITE)?.into(), 0.0)?;
    /// let mut scene = Scene::new(&atlas, [64, 36])?;
    /// scene.draw(Sprite::new(coin).at([10.0, 10.0]).id(7))?;
    /// assert_eq!(scene.pick([10.5, 10.5])?, Some(Pick::Sprite(7)));
    /// assert_eq!(scene.pick([15.5, 10.5])?, None);
    /// assert_eq!(scene.pick_near([15.5, 10.5], 6.0)?, Some(Pick::Sprite(7)));
    /// # Ok::<(), quarrel::Error>(())
    /// ```
    pub fn pick(&self, at: impl Into<DVec2>) -> Result<Option<Pick>> {
        self.pick_near(at, 0.0)
    }

    /// Like [`pick`](Self::pick), at the nearest pixel within `radius` that gives anything. Of
    /// those that are equally near, the topmost wins.
    pub fn pick_near(&self, at: impl Into<DVec2>, radius: f64) -> Result<Option<Pick>> {
        let at = both_within("the point to pick at", at.into(), limits::WORLD)?;
        let radius = match radius {
            0.0..=Pick::MOST_RADIUS => radius,
            _ => {
                let allowed = format_args!("from 0 to {}", Pick::MOST_RADIUS);
                return Err(crate::Error::out_of_range("the radius to pick in", radius, allowed));
            }
        };
        let (recording, store) = (&self.recording, self.atlas().read());
        recording.pins.check_unchanged(&store)?;
        let mut finger =
            Finger::new(at, radius, Rect { min: IVec2::ZERO, max: self.size.as_ivec2() });

        let mut order: Vec<usize> = (0..recording.runs.len()).collect();
        order.sort_unstable_by_key(|&index| Reverse((recording.runs[index].depth, index)));
        for index in order {
            let run = &recording.runs[index];
            let center = (at - self.glide_of(run)?).floor().as_ivec2();
            if let Source::Pool(pool) = run.source {
                let PoolDraw { view, now, camera, .. } = &recording.pools[pool as usize];
                let tables = store.tables(view.details());
                for slot in view.slots_alive(*now).rev() {
                    if let Some(pose) = fly(view.flight(slot), view.details(), *now, *camera)
                        && finger
                            .press(center, &pose, &tables, || Some(Pick::Shot(view.id_at(slot))))
                    {
                        return Ok(finger.picked);
                    }
                }
            } else {
                let tables = store.tables(&recording.details);
                for item in recording.span_of(index).rev() {
                    let pose = recording.instances[item].pose();
                    if finger.press(center, &pose, &tables, || name_of(recording, item as u32)) {
                        return Ok(finger.picked);
                    }
                }
            }
        }
        Ok(finger.picked)
    }

    /// The fraction of a pixel by which a gliding camera moves the run when it is presented.
    fn glide_of(&self, run: &Run) -> Result<DVec2> {
        if !self.camera.glide {
            return Ok(DVec2::ZERO);
        }
        let own = self.recording.followed_fraction.filter(|_| run.source == Source::Followed);
        Ok(own.unwrap_or_default() - self.camera.split(self.layer(run.depth.layer()))?.1)
    }
}

fn name_of(recording: &Recording, instance: u32) -> Option<Pick> {
    fn find<T: Copy>(ids: &[(u32, T)], instance: u32) -> Option<T> {
        ids.binary_search_by_key(&instance, |id| id.0).ok().map(|index| ids[index].1)
    }
    let sprite = find(&recording.ids, instance).map(Pick::Sprite);
    sprite.or_else(|| find(&recording.shot_ids, instance).map(Pick::Shot))
}

/// A disc of pixels, which meets the draws from the front to the back.
struct Finger {
    /// From its centre: the pixels that nothing hides and that would beat `picked`, nearest first.
    open: Vec<IVec2>,
    reach: i32,
    picked: Option<Pick>,
}

impl Finger {
    fn new(at: DVec2, radius: f64, canvas: Rect) -> Self {
        let reach = radius as i32;
        let square = Rect::new(0, 0, 1, 1).grown(reach);
        let pixels = square.intersection(canvas.shifted(-at.floor().as_ivec2())).pixels();
        let mut open: Vec<IVec2> =
            pixels.filter(|way| f64::from(way.length_squared()) <= radius * radius).collect();
        open.sort_by_key(|way| way.length_squared());
        Self { open, reach, picked: None }
    }

    /// Says whether nothing farther back can matter.
    #[inline]
    fn press(
        &mut self,
        center: IVec2,
        pose: &Pose,
        tables: &Tables<'_>,
        name: impl FnOnce() -> Option<Pick>,
    ) -> bool {
        if (pose.position - center).abs().max_element() > tables.reach_of(pose) as i32 + self.reach
        {
            return false;
        }
        let sprite = place(pose, tables, false);
        let alpha = |way: IVec2| sample(&sprite, tables, center + way) >> 24;
        match name() {
            Some(name) => {
                if let Some(&nearest) = self.open.iter().find(|&&way| alpha(way) != 0) {
                    self.picked = Some(name);
                    self.open.retain(|way| way.length_squared() < nearest.length_squared());
                }
            }
            None if pose.flags & (ADD | MULTIPLY) == 0 => {
                self.open.retain(|&way| alpha(way) != 255)
            }
            None => {}
        }
        self.open.is_empty()
    }
}
