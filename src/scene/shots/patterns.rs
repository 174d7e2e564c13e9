//! Many shots from one. Patterns are iterators, so they combine with `flat_map`.

use std::f64::consts::TAU;

use glam::DVec2;

use crate::Shot;

impl Shot {
    /// Turns its velocity and its [`angle`](Self::angle) clockwise. Its acceleration stays, as
    /// gravity would.
    pub fn turned(self, radians: f64) -> Self {
        let (sine, cosine) = libm::sincos(radians);
        self.velocity(DVec2::new(cosine, sine).rotate(self.velocity)).angle(self.angle + radians)
    }

    /// `count` shots evenly round a circle, clockwise from this one.
    ///
    /// ```
    /// # use quarrel::*;
    /// # let atlas = Atlas::new();
    /// # let mut pool = Pool::new(&atlas, 1000)?;
    /// # let orb = pool.add_look(atlas.add_frame(&Image::from_fn([3, 3], |_| Color::WHITE)?.into(), 0.0)?)?;
    /// let shot = Shot::new(orb).at([160.0, 90.0]).velocity([60.0, 0.0]).life(4.0);
    /// let five_arms = shot.ring(5).flat_map(|arm| arm.spiral(40, 0.2, 0.05));
    /// assert_eq!(pool.spawn_all(0.0, five_arms)?.len(), 200);
    /// # Ok::<(), quarrel::Error>(())
    /// ```
    pub fn ring(self, count: usize) -> impl ExactSizeIterator<Item = Self> + Clone {
        self.spiral(count, TAU / count as f64, 0.0)
    }

    /// `count` shots centred on this one, with `spread` radians from the first to the last.
    pub fn fan(self, count: usize, spread: f64) -> impl ExactSizeIterator<Item = Self> + Clone {
        let (gaps, middle) = ((count.max(2) - 1) as f64, (count as f64 - 1.0) / 2.0);
        (0..count).map(move |index| self.turned((index as f64 - middle) * spread / gaps))
    }

    /// `count` shots, each turned by `turn` radians from the one before and `interval` seconds
    /// after it.
    pub fn spiral(
        self,
        count: usize,
        turn: f64,
        interval: f64,
    ) -> impl ExactSizeIterator<Item = Self> + Clone {
        (0..count).map(move |index| {
            self.turned(index as f64 * turn).delay(self.delay + index as f64 * interval)
        })
    }

    /// `count` shots on the same path, `interval` seconds apart. Aim it with
    /// [`along`](Self::along).
    pub fn burst(self, count: usize, interval: f64) -> impl ExactSizeIterator<Item = Self> + Clone {
        self.spiral(count, 0.0, interval)
    }
}
