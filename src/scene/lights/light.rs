//! One light, as a game describes it and as integers.

use std::f64::consts::{FRAC_PI_2, TAU};

use glam::{DVec2, DVec3, IVec2, IVec3};

use crate::draw::light::lamp::*;
use crate::math::fixed::direction;
use crate::math::quantize::{self, STEPS_PER_RADIAN, half_up, nearest};
use crate::{Color, Error, IntoPoint, Rect, Result, Sprite, limits};

/// Pixels. From here on, every float is a whole number of grains.
const COARSE: f64 = 4096.0;
/// Pixels: 2^-40. Lights and the corners of walls lie on whole grains, so that moving them about
/// the view is exact. A grain is this fine because a corner near a light multiplies any error along
/// its shadow: a thousandth of a pixel away, by two million at the widest rim.
pub(super) const GRAIN: f64 = COARSE * f64::EPSILON;

/// The last whole grain at or below a coordinate.
#[inline]
pub(super) fn on_grain(value: f64) -> f64 {
    let shift = if value.abs() < COARSE { COARSE.copysign(value) } else { 0.0 };
    let nearest = (value + shift) - shift;
    if nearest > value { nearest - GRAIN } else { nearest }
}

/// How a light fades, at a share d of its radius.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Falloff {
    /// (1 − d²)²: a wide, bright middle and a gentle rim.
    #[default]
    Smooth,
    /// 1 − d
    Linear,
    /// (1 − d)²: a small, hot middle.
    Sharp,
    /// It does not fade: a flat disc.
    None,
}

/// A point light, a cone, or a light in the shape of a frame. Give it to
/// [`Scene::draw_light`](crate::Scene::draw_light).
///
/// ```
/// # use quarrel::*;
/// let torch = Light::new(80.0).at([40.0, 60.0]).color(Color::hex(0xffb060)).softness(3.0);
/// let headlamp = Light::new(200.0).at([10.0, 90.0]).cone(0.0, 0.6).intensity(1.5);
/// let gloom = Light::new(50.0).at([200.0, 90.0]).intensity(-1.0).shadows(false);
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
#[must_use]
pub struct Light {
    pub(crate) beam: Beam,
    pub(crate) shape: Option<Sprite>,
}

/// All of a light but its shape.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Beam {
    pub at: DVec2,
    pub radius: f64,
    pub color: Color,
    pub intensity: f64,
    pub falloff: Falloff,
    pub height: Option<f64>,
    /// Its direction and its width.
    pub cone: Option<[f64; 2]>,
    pub feather: Option<f64>,
    pub softness: f64,
    pub shadows: bool,
    pub diffuse: bool,
}

impl Light {
    /// A white light at the origin, which fades to nothing at `radius` pixels and casts hard shadows.
    #[inline]
    pub fn new(radius: impl Into<f64>) -> Self {
        let beam = Beam {
            at: DVec2::ZERO,
            radius: radius.into(),
            color: Color::WHITE,
            intensity: 1.0,
            falloff: Falloff::Smooth,
            height: None,
            cone: None,
            feather: None,
            softness: 0.0,
            shadows: true,
            diffuse: false,
        };
        Self { beam, shape: None }
    }

    /// Light in the colours of a frame, such as that of a window on a floor. It takes the sprite's
    /// position, frame, source, pivot, scale, flips, angle, palette and tint, and does not fade.
    /// Shadows fall away from the pivot.
    pub fn shaped(sprite: impl Into<Sprite>) -> Self {
        let sprite = sprite.into();
        let light = Self::new(0.0).at(sprite.at).color(sprite.tint).falloff(Falloff::None);
        Self { shape: Some(sprite), ..light }
    }

    /// Where it is, in world pixels. Its glow moves by whole pixels, as a sprite does, and its
    /// shadows smoothly.
    #[inline]
    pub fn at<K>(mut self, at: impl IntoPoint<K>) -> Self {
        self.beam.at = at.into_point();
        self
    }

    /// Its colour at full strength. Alpha dims it.
    #[inline]
    pub fn color(mut self, color: Color) -> Self {
        self.beam.color = color;
        self
    }

    /// Multiplies its colour. Above 1 it takes art past its own colours, and below 0 it takes light away.
    #[inline]
    pub fn intensity(mut self, intensity: impl Into<f64>) -> Self {
        self.beam.intensity = intensity.into();
        self
    }

    /// How it fades towards its radius.
    #[inline]
    pub fn falloff(mut self, falloff: Falloff) -> Self {
        self.beam.falloff = falloff;
        self
    }

    /// Pixels above the ground, which only normals notice. It starts at half the radius.
    #[inline]
    pub fn height(mut self, pixels: impl Into<f64>) -> Self {
        self.beam.height = Some(pixels.into());
        self
    }

    /// Narrows it to `width` radians about `direction`, which is clockwise from right.
    #[inline]
    pub fn cone(mut self, direction: impl Into<f64>, width: impl Into<f64>) -> Self {
        self.beam.cone = Some([direction.into(), width.into()]);
        self
    }

    /// Radians inside each side of its cone over which it fades. It starts at a quarter of the width.
    #[inline]
    pub fn feather(mut self, radians: impl Into<f64>) -> Self {
        self.beam.feather = Some(radians.into());
        self
    }

    /// The size of the flame, in pixels. Shadows are sharp at what casts them, and the larger this
    /// is, the more they spread from there.
    #[inline]
    pub fn softness(mut self, pixels: impl Into<f64>) -> Self {
        self.beam.softness = pixels.into();
        self
    }

    /// Whether walls and casters block it.
    #[inline]
    pub fn shadows(mut self, shadows: bool) -> Self {
        self.beam.shadows = shadows;
        self
    }

    /// Whether it falls on every side of a thing alike, whatever its normals.
    #[inline]
    pub fn diffuse(mut self, diffuse: bool) -> Self {
        self.beam.diffuse = diffuse;
        self
    }
}

/// `value`, if it is from 0 to `most`.
#[inline]
pub(super) fn up_to(what: &str, value: f64, most: f64) -> Result<f64> {
    match (0.0..=most).contains(&value) {
        true => Ok(value),
        false => Err(Error::out_of_range(what, value, format_args!("from 0 to {most}"))),
    }
}

/// A colour as Q12 light.
#[inline]
pub(super) fn strength(color: Color, intensity: f64) -> IVec3 {
    let factor = intensity * f64::from(color.a) * (ONE as f64 / (255.0 * 255.0));
    let light = DVec3::new(color.r.into(), color.g.into(), color.b.into()) * factor;
    IVec3::from(light.to_array().map(|it| nearest(it).clamp(-0x7fff, 0x7fff) as i32))
}

/// The unit vector at an angle that has been checked.
pub(super) fn towards(radians: f64) -> DVec2 {
    let angle = nearest(radians * STEPS_PER_RADIAN) as u32 & crate::math::fixed::ANGLE_MASK;
    direction(angle).as_dvec2() / f64::from(1 << 30)
}

#[inline]
fn floor(value: f64) -> f64 {
    nearest(value) as f64 - f64::from(nearest(value) as f64 > value)
}

impl Beam {
    #[inline]
    pub fn check(&self) -> Result {
        quantize::both_within("the light's position", self.at, limits::WORLD)?;
        quantize::within("the light's intensity", self.intensity, limits::INTENSITY)?;
        up_to("the light's radius", self.radius, limits::LIGHT_RADIUS)?;
        up_to("the light's height", self.height.unwrap_or(0.0), limits::LIGHT_RADIUS)?;
        up_to("the light's softness", self.softness, limits::LIGHT_RADIUS)?;
        up_to("the light's feather", self.feather.unwrap_or(0.0), limits::ANGLE)?;
        if let Some([direction, width]) = self.cone {
            quantize::angle("the cone's direction", direction)?;
            up_to("the cone's width", width, limits::ANGLE)?;
        }
        Ok(())
    }

    /// The same on a whole grain, counted from a camera.
    #[inline]
    pub fn seen_from(self, camera: IVec2) -> Self {
        Self { at: self.at.map(on_grain) - camera.as_dvec2(), ..self }
    }

    #[inline]
    pub fn center(&self) -> IVec2 {
        IVec2::new(half_up(self.at.x), half_up(self.at.y))
    }

    /// The pixels within its radius.
    #[inline]
    pub fn bounds(&self) -> Rect {
        let center = self.center();
        Rect { min: center, max: center }.grown(half_up(self.radius))
    }

    /// Whether only its shape bounds it, which may then be of any size.
    pub fn is_boundless(&self) -> bool {
        self.diffuse && !self.shadows && self.cone.is_none() && self.falloff == Falloff::None
    }

    /// It has no shadow map or stencil yet.
    #[inline]
    pub fn lamp(&self) -> Lamp {
        let center = self.center();
        let within = (self.at - center.as_dvec2()) * f64::from(1 << (RAY_BITS - 1));
        let reach = nearest(4.0 * self.radius * self.radius).max(1) as u32;
        let fading = match self.falloff {
            Falloff::Smooth => FADES_TWICE,
            Falloff::Sharp => FADES_LINEARLY | FADES_TWICE,
            Falloff::Linear => FADES_LINEARLY,
            Falloff::None => 0,
        };
        let mut lamp = Lamp {
            center,
            reach: reach as i32,
            inverse: if fading == 0 { 0 } else { (1_u32 << 31).div_ceil(reach) },
            color: strength(self.color, self.intensity),
            flags: fading | if self.diffuse { DIFFUSE } else { 0 },
            half_side: (self.radius as i32 + 1).clamp(8, limits::LIGHT_RADIUS as i32),
            nudge: 2 * within.map(floor).as_ivec2() + 1,
            height: half_up(self.height.map_or(self.radius, |height| 2.0 * height)),
            ..Lamp::default()
        };
        if let Some([direction, width]) = self.cone.filter(|[_, width]| *width < TAU) {
            let (half, feather) = (width / 2.0, self.feather.unwrap_or(width / 4.0).min(FRAC_PI_2));
            let sides = [towards(direction - half).perp(), -towards(direction + half).perp()];
            lamp.sides = sides.map(|side| (side * f64::from(ONE)).round().as_ivec2());
            lamp.sharpness = (16.0 / towards(feather).y.abs()).min(65_535.0) as i32;
            lamp.flags |= CONE | if half > FRAC_PI_2 { WIDE_CONE } else { 0 };
        }
        lamp
    }
}
