//! Looks that change over a shot's life.

use crate::draw::aging::{LIFETIME, Segment};
use crate::draw::records::UNGROWN;
use crate::math::quantize::nearest;
use crate::{Animation, Color, Effect, Error, Light, Result, Sprite, limits};

/// A sprite, and how it changes over each shot's life. Give it to
/// [`Pool::add_look`](crate::Pool::add_look).
///
/// ```
/// # use quarrel::*;
/// # let atlas = Atlas::new();
/// # let dot = atlas.add_frame(&Image::from_fn([4, 4], |_| Color::WHITE)?.into(), 0.0)?;
/// # let mut pool = Pool::new(&atlas, 1000)?;
/// let ember = Particle::new(dot)
///     .tint([Color::WHITE, Color::hex(0xffb040), Color::hex(0x802010)])
///     .opacity([(0.75, 1.0), (1.0, 0.0)])
///     .scale([2.0, 0.5]);
/// let ember = Shot::new(pool.add_look(ember)?).life(2.0);
/// let id = pool.spawn(0.0, ember)?;
/// let halfway = pool.state(id, 1.0).unwrap();
/// assert_eq!((halfway.tint, halfway.scale), (Color::hex(0xffb040), 1.25));
/// # Ok::<(), quarrel::Error>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct Particle {
    pub(super) sprite: Sprite,
    pub(super) animation: Option<Animation>,
    pub(super) effect: Option<Effect>,
    pub(super) light: Option<Box<Light>>,
    tint: Curve<Color>,
    opacity: Curve<f64>,
    scale: Curve<f64>,
}

/// A value that changes over a life. It comes from an array of either of these:
///
/// - Values, which are spread evenly from birth to death: `[1.0, 1.0, 0.0]`.
/// - Keys, each a share of the life from 0 to 1 and a value: `[(0.8, 1.0), (1.0, 0.0)]`.
///
/// It moves steadily from each value to the next, and holds before the first and after the last.
/// Two keys at one share make a jump.
#[derive(Clone, Debug, PartialEq)]
pub struct Curve<T> {
    keys: Vec<(f64, T)>,
}

impl<T: Copy> Curve<T> {
    /// From keys in rising order. With none, the curve changes nothing.
    pub fn new(keys: impl IntoIterator<Item = (f64, T)>) -> Self {
        Self { keys: keys.into_iter().collect() }
    }

    /// Holds each value for an equal part of the life and never mixes them, which keeps pixel art to
    /// its palette and to whole scales.
    pub fn steps(values: impl IntoIterator<Item = T>) -> Self {
        let values: Vec<_> = values.into_iter().collect();
        let share = |index: usize| index as f64 / values.len() as f64;
        let held = |(index, &value)| [(share(index), value), (share(index + 1), value)];
        Self::new(values.iter().enumerate().flat_map(held))
    }
}

impl<T: Copy, const N: usize> From<[T; N]> for Curve<T> {
    fn from(values: [T; N]) -> Self {
        let gaps = (N.max(2) - 1) as f64;
        Self::new(values.into_iter().enumerate().map(|(index, it)| (index as f64 / gaps, it)))
    }
}

impl<T: Copy, const N: usize> From<[(f64, T); N]> for Curve<T> {
    fn from(keys: [(f64, T); N]) -> Self {
        Self::new(keys)
    }
}

impl<T: Into<Sprite>> From<T> for Particle {
    fn from(sprite: T) -> Self {
        let (tint, opacity, scale) = (Curve::new([]), Curve::new([]), Curve::new([]));
        Self {
            sprite: sprite.into(),
            animation: None,
            effect: None,
            light: None,
            tint,
            opacity,
            scale,
        }
    }
}

impl Particle {
    /// One that does not change yet.
    pub fn new(sprite: impl Into<Sprite>) -> Self {
        sprite.into().into()
    }

    /// Frames that play from each shot's birth, at their own speed, in place of the sprite's.
    pub fn animation(self, animation: &Animation) -> Self {
        Self { animation: Some(animation.clone()), ..self }
    }

    /// Draws each frame through an effect, with the parameters that it has now. It runs once for a
    /// frame, however many shots show that, and follows reloads and the atlas's clock.
    pub fn effect(self, effect: &Effect) -> Self {
        Self { effect: Some(effect.clone()), ..self }
    }

    /// A light that each shot carries, and that turns, grows and is tinted as the shot is. Its
    /// own position is not used.
    ///
    /// Renderers fly one without [shadows](Light::shadows), so any number of those cost the host
    /// nothing. They are [diffuse](Light::diffuse), and together at most twice as bright as white.
    /// Any other costs for each shot what [`Scene::draw_light`](crate::Scene::draw_light) does, as
    /// does one with a shape, a radius above 256, or an intensity outside 0 to 2.
    pub fn light(self, light: Light) -> Self {
        Self { light: Some(Box::new(light)), ..self }
    }

    /// Multiplies the sprite's tint and the shot's.
    pub fn tint(self, tint: impl Into<Curve<Color>>) -> Self {
        Self { tint: tint.into(), ..self }
    }

    /// Multiplies the opacity, by values from 0 to 1.
    pub fn opacity(self, opacity: impl Into<Curve<f64>>) -> Self {
        Self { opacity: opacity.into(), ..self }
    }

    /// Multiplies the sprite's scale and the shot's, by values from 0 to [`limits::SHOT_SCALE`].
    pub fn scale(self, scale: impl Into<Curve<f64>>) -> Self {
        Self { scale: scale.into(), ..self }
    }

    pub(super) fn key_count(&self) -> usize {
        self.tint.keys.len() + self.opacity.keys.len() + self.scale.keys.len()
    }

    /// The life, cut wherever any curve has a key. Without curves there are no segments.
    pub(super) fn segments(&self) -> Result<Vec<Segment>> {
        let channel = |index: usize| {
            let byte = |color: Color| Ok(color.word().to_le_bytes()[index].into());
            Track::new("tint", &self.tint, 255.0, byte)
        };
        let number = |what: &str, curve: &Curve<f64>, one: f64, most: f64| {
            Track::new(what, curve, one, |value| Ok(from_zero_to(what, value, most)? * one))
        };
        let tint = [channel(0)?, channel(1)?, channel(2)?, channel(3)?];
        let opacity = number("opacity", &self.opacity, 255.0, 1.0)?;
        let scale = number("scale", &self.scale, UNGROWN.into(), limits::SHOT_SCALE)?;

        let keys = [&tint[0], &opacity, &scale].into_iter().flat_map(|track| &track.keys);
        let mut cuts: Vec<u32> = keys.map(|&(share, _)| share).collect();
        if !cuts.is_empty() {
            cuts.extend([0, LIFETIME]);
        }
        cuts.sort_unstable();
        cuts.dedup();
        let segment = |cuts: &[u32]| {
            let ends = [cuts[0], cuts[1]];
            let (channels, [first, last]) =
                (tint.each_ref().map(|track| track.at(ends)), opacity.at(ends));
            Segment {
                start: [ends[0], 0],
                inverse: u32::try_from((1_u64 << 32) / u64::from(ends[1] - ends[0]))
                    .unwrap_or(u32::MAX),
                opacities: first | last << 24,
                tints: [0, 1].map(|end| u32::from_le_bytes(channels.map(|it| it[end] as u8))),
                scales: scale.at(ends),
            }
        };
        Ok(cuts.windows(2).map(segment).collect())
    }
}

/// `value`, if it is from 0 to `most`.
pub(super) fn from_zero_to(what: &str, value: f64, most: f64) -> Result<f64> {
    if (0.0..=most).contains(&value) {
        return Ok(value);
    }
    Err(Error::out_of_range(&format!("the {what}"), value, format_args!("from 0 to {most}")))
}

/// One number of a curve, in the units that a [`Segment`] holds.
struct Track {
    keys: Vec<(u32, f64)>,
    /// Its value if it has no keys.
    neutral: f64,
}

impl Track {
    fn new<T: Copy>(
        what: &str,
        curve: &Curve<T>,
        neutral: f64,
        number: impl Fn(T) -> Result<f64>,
    ) -> Result<Self> {
        let mut earliest = 0.0;
        let key = |&(share, value): &(f64, T)| {
            if !(earliest..=1.0).contains(&share) {
                let what = format!("the share of life at a key of the {what}");
                return Err(Error::out_of_range(
                    &what,
                    share,
                    format_args!("from {earliest} to 1"),
                ));
            }
            earliest = share;
            Ok((nearest(share * f64::from(LIFETIME)) as u32, number(value)?))
        };
        Ok(Self { keys: curve.keys.iter().map(key).collect::<Result<_>>()?, neutral })
    }

    /// Its values at the ends of a part of the life that has no key inside it.
    fn at(&self, ends: [u32; 2]) -> [u32; 2] {
        let next = self.keys.partition_point(|&(share, _)| share <= ends[0]);
        let value = |share: u32| match (self.keys[..next].last(), self.keys.get(next)) {
            (Some(&(start, from)), Some(&(end, to))) => {
                from + (to - from) * f64::from(share - start) / f64::from(end - start)
            }
            (Some(&(_, held)), None) | (None, Some(&(_, held))) => held,
            (None, None) => self.neutral,
        };
        ends.map(|share| nearest(value(share)) as u32)
    }
}
