//! Many shots from one, each a little different, and the same for the same seed.

use std::f64::consts::TAU;
use std::ops::Range;

use glam::DVec2;

use crate::draw::blend::mingle;
use crate::{Color, IntoPoint, Shot};

/// Copies of a shot that vary at random: an iterator for [`Pool::emit`](crate::Pool::emit).
///
/// Each method varies one property evenly over a range, and leaves the others as they fell. The
/// shots depend only on the seed, on every platform, so a replay scatters alike.
///
/// ```
/// # use quarrel::*;
/// # let atlas = Atlas::new();
/// # let mut pool = Pool::new(&atlas, 1000)?;
/// # let spark = pool.add_look(atlas.add_frame(&Image::from_fn([3, 1], |_| Color::WHITE)?.into(), 0.0)?)?;
/// let spark = Shot::new(spark).at([160.0, 90.0]).velocity([0.0, -1.0]).drag(3.0);
/// let fountain = spark.scatter(40, 7).spread(1.0).speed(60.0..180.0).life(0.3..0.6);
/// assert_eq!(pool.emit(0.0, fountain)?, 40);
/// assert!(pool.shots(0.1).all(|(_, spark)| spark.position.y < 90.0));
/// # Ok::<(), quarrel::Error>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct Scatter {
    shot: Shot,
    seed: u64,
    /// The numbers of the shots that are yet to come.
    numbers: Range<usize>,
    spread: f64,
    radius: f64,
    area: DVec2,
    speed: Option<Range<f64>>,
    life: Option<Range<f64>>,
    delay: Option<Range<f64>>,
    scale: Option<Range<f64>>,
    angle: Option<Range<f64>>,
    spin: Option<Range<f64>>,
    tints: Option<[Color; 2]>,
}

impl Shot {
    /// `count` copies, which the methods of [`Scatter`] vary. Any number will do for a seed, such as
    /// that of the update.
    pub fn scatter(self, count: usize, seed: u64) -> Scatter {
        let (spread, radius, area, tints) = Default::default();
        let (speed, life, delay, scale, angle, spin) = Default::default();
        let (shot, seed, numbers) = (self, scramble(seed), 0..count);
        Scatter {
            shot,
            seed,
            numbers,
            spread,
            radius,
            area,
            speed,
            life,
            delay,
            scale,
            angle,
            spin,
            tints,
        }
    }
}

impl Scatter {
    /// Turns each shot within an arc this wide, centred on its velocity. `TAU` is all round.
    pub fn spread(self, radians: f64) -> Self {
        Self { spread: radians, ..self }
    }

    /// Pixels a second along its velocity, or if it has none, along its [`angle`](Shot::angle).
    pub fn speed(self, speed: Range<f64>) -> Self {
        Self { speed: Some(speed), ..self }
    }

    /// Starts each shot anywhere in a disc round its position.
    pub fn in_circle(self, radius: f64) -> Self {
        Self { radius, ..self }
    }

    /// Starts each shot anywhere in a box of this size, centred on its position.
    pub fn in_box<K>(self, size: impl IntoPoint<K>) -> Self {
        Self { area: size.into_point(), ..self }
    }

    /// Varies its [`life`](Shot::life).
    pub fn life(self, seconds: Range<f64>) -> Self {
        Self { life: Some(seconds), ..self }
    }

    /// Adds to its [`delay`](Shot::delay), so that one call makes a steady stream.
    pub fn delay(self, seconds: Range<f64>) -> Self {
        Self { delay: Some(seconds), ..self }
    }

    /// Varies its [`scale`](Shot::scale).
    pub fn scale(self, scale: Range<f64>) -> Self {
        Self { scale: Some(scale), ..self }
    }

    /// Varies its [`angle`](Shot::angle).
    pub fn angle(self, radians: Range<f64>) -> Self {
        Self { angle: Some(radians), ..self }
    }

    /// Varies its [`spin`](Shot::spin).
    pub fn spin(self, spin: Range<f64>) -> Self {
        Self { spin: Some(spin), ..self }
    }

    /// Gives each shot a [`tint`](Shot::tint) between these two.
    pub fn tint(self, first: Color, last: Color) -> Self {
        Self { tints: Some([first, last]), ..self }
    }

    fn shot(&self, number: usize) -> Shot {
        let own = scramble(self.seed.wrapping_add(number as u64));
        // From 0 up to 1. Each property has a number, so that varying one never moves another.
        let roll = |property: u64| {
            (scramble(own.wrapping_add(property)) >> 11) as f64 / (1_u64 << 53) as f64
        };
        let within = |range: &Option<Range<f64>>, property: u64| {
            range.as_ref().map(|Range { start, end }| start + (end - start) * roll(property))
        };
        let way = |radians: f64| DVec2::new(libm::cos(radians), libm::sin(radians));

        let mut shot = self.shot;
        if let Some(speed) = within(&self.speed, 0) {
            let (velocity, length) = (shot.velocity, shot.velocity.length());
            shot.velocity = speed * if length == 0.0 { way(shot.angle) } else { velocity / length };
        }
        if self.spread != 0.0 {
            shot = shot.turned(self.spread * (roll(1) - 0.5));
        }
        if self.radius != 0.0 {
            shot.at += way(roll(2) * TAU) * self.radius * roll(3).sqrt();
        }
        if self.area != DVec2::ZERO {
            shot.at += self.area * (DVec2::new(roll(4), roll(5)) - 0.5);
        }
        if let Some([first, last]) = self.tints {
            let share = (roll(6) * 256.0) as u32;
            shot.tint = Color::from_word(mingle(first.word(), last.word(), share));
        }
        Shot {
            life: within(&self.life, 7).or(shot.life),
            delay: shot.delay + within(&self.delay, 8).unwrap_or(0.0),
            scale: within(&self.scale, 9).unwrap_or(shot.scale),
            angle: within(&self.angle, 10).unwrap_or(shot.angle),
            spin: within(&self.spin, 11).or(shot.spin),
            ..shot
        }
    }
}

impl Iterator for Scatter {
    type Item = Shot;

    fn next(&mut self) -> Option<Shot> {
        self.numbers.next().map(|number| self.shot(number))
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        self.numbers.size_hint()
    }
}

impl ExactSizeIterator for Scatter {}

/// One step of SplitMix64. It is written out because a crate's generator may change between
/// versions, and a stored replay must not.
fn scramble(value: u64) -> u64 {
    let mut bits = value.wrapping_add(0x9e37_79b9_7f4a_7c15);
    bits = (bits ^ bits >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    bits = (bits ^ bits >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
    bits ^ bits >> 31
}
