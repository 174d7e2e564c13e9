//! What holds for all the light in a scene.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use super::light::up_to;
use crate::math::quantize;
use crate::{Color, Error, Result, limits};

/// The ambient light, the sun, and the style in which light is drawn. Give it to
/// [`Scene::set_lighting`](crate::Scene::set_lighting).
///
/// ```
/// # use quarrel::*;
/// let night = Lighting::new(Color::hex(0x303050)).bands(6).dither(0.5);
/// let evening = Sun::new(0.6, 1.5).color(Color::hex(0xc07040));
/// let village = Lighting::new(Color::hex(0x606090)).sun(evening).top_down(true);
/// ```
#[derive(Clone, Debug, PartialEq)]
#[must_use]
pub struct Lighting {
    pub(crate) ambient: Color,
    pub(crate) brightest: f64,
    pub(crate) sun: Option<Sun>,
    pub(crate) bands: u32,
    pub(crate) dither: f64,
    pub(crate) ramps: Option<Arc<[Vec<Color>]>>,
    pub(crate) wall_height: f64,
    pub(crate) top_down: bool,
    pub(crate) bevels: BTreeMap<i32, u32>,
    pub(crate) unlit: BTreeSet<i32>,
}

impl Lighting {
    /// Light of this colour on everything. White changes nothing, and black leaves only the lights.
    pub fn new(ambient: Color) -> Self {
        Self {
            ambient,
            brightest: limits::BRIGHTNESS,
            sun: None,
            bands: 0,
            dither: 0.0,
            ramps: None,
            wall_height: 16.0,
            top_down: false,
            bevels: BTreeMap::new(),
            unlit: BTreeSet::new(),
        }
    }

    /// Another ambient light.
    pub fn ambient(self, ambient: Color) -> Self {
        Self { ambient, ..self }
    }

    /// The most light that a pixel takes. At 1, no art is brighter than it was drawn.
    pub fn brightest(self, brightest: impl Into<f64>) -> Self {
        Self { brightest: brightest.into(), ..self }
    }

    /// Light from one direction, everywhere.
    pub fn sun(self, sun: impl Into<Option<Sun>>) -> Self {
        Self { sun: sun.into(), ..self }
    }

    /// Cuts each light into this many flat steps. With 0 it is smooth.
    pub fn bands(self, bands: u32) -> Self {
        Self { bands, ..self }
    }

    /// The share of each band, or step of a ramp, that is dithered into the next: from 0 to 1.
    /// The pattern is fixed to the world.
    pub fn dither(self, share: impl Into<f64>) -> Self {
        Self { dither: share.into(), ..self }
    }

    /// Keeps lit art to a palette. Each ramp runs from dark to bright, and a colour at place n on
    /// one moves to place n times the light's brightness. A colour on several takes the first.
    /// Colours on none are lit as usual, and black stays black.
    pub fn ramps<R: AsRef<[Color]>>(self, ramps: impl IntoIterator<Item = R>) -> Self {
        let ramps: Arc<[_]> = ramps.into_iter().map(|ramp| ramp.as_ref().to_vec()).collect();
        Self { ramps: (!ramps.is_empty()).then_some(ramps), ..self }
    }

    /// Pixels. Light climbs this far onto a solid wall or a caster, and the sun takes them to be
    /// this tall. It starts at 16.
    pub fn wall_height(self, pixels: impl Into<f64>) -> Self {
        Self { wall_height: pixels.into(), ..self }
    }

    /// Whether whatever is on a y-sorted layer stands upright, with its foot where it sorts. It then
    /// takes the light that falls at its foot, and [casts](crate::Sprite::casts) from there.
    pub fn top_down(self, top_down: bool) -> Self {
        Self { top_down, ..self }
    }

    /// Gives the art on a layer normals from its silhouette, wherever it has no normal map. It is
    /// rounded off over this many texels from its edge.
    pub fn bevel(mut self, layer: i32, texels: u32) -> Self {
        self.bevels.insert(layer, texels);
        self
    }

    /// Leaves a layer unlit, as those with a camera factor of 0 are.
    pub fn unlit(mut self, layer: i32) -> Self {
        self.unlit.insert(layer);
        self
    }

    pub(crate) fn check(&self) -> Result {
        up_to("the brightest light", self.brightest, limits::BRIGHTNESS)?;
        up_to("the number of bands", self.bands.into(), limits::BANDS.into())?;
        up_to("the dither", self.dither, 1.0)?;
        up_to("the walls' height", self.wall_height, limits::LIGHT_RADIUS)?;
        for &texels in self.bevels.values() {
            up_to("a bevel's width", texels.into(), limits::BEVEL.into())?;
        }
        let colors = || self.ramps.iter().flat_map(|ramps| ramps.iter().flatten());
        up_to("the number of colours on ramps", colors().count() as f64, limits::PALETTE as f64)?;
        if let Some(color) = colors().find(|color| color.a != 255) {
            return Err(Error::invalid(format!("{color} is on a ramp, and so must be opaque")));
        }
        if let Some(sun) = &self.sun {
            quantize::angle("the sun's direction", sun.direction)?;
            quantize::within("the sun's intensity", sun.intensity, limits::INTENSITY)?;
            up_to("the length of the sun's shadows", sun.length, limits::SHADOW_LENGTH)?;
            up_to("the sun's softness", sun.softness, 1.0)?;
        }
        Ok(())
    }
}

/// Light from one direction, with shadows that end. See [`Lighting::sun`].
#[derive(Clone, Copy, Debug, PartialEq)]
#[must_use]
pub struct Sun {
    pub(crate) direction: f64,
    pub(crate) length: f64,
    pub(crate) color: Color,
    pub(crate) intensity: f64,
    pub(crate) softness: f64,
    pub(crate) shadows: bool,
}

impl Sun {
    /// A white sun whose shadows point `direction` radians clockwise from right, and are `length`
    /// times as long as what casts them is tall. At a length of 0 it is overhead.
    pub fn new(direction: impl Into<f64>, length: impl Into<f64>) -> Self {
        let (direction, length) = (direction.into(), length.into());
        Self {
            direction,
            length,
            color: Color::WHITE,
            intensity: 1.0,
            softness: 0.0,
            shadows: true,
        }
    }

    /// See [`Light::color`](crate::Light::color).
    pub fn color(self, color: Color) -> Self {
        Self { color, ..self }
    }

    /// See [`Light::intensity`](crate::Light::intensity).
    pub fn intensity(self, intensity: impl Into<f64>) -> Self {
        Self { intensity: intensity.into(), ..self }
    }

    /// Its width in the sky, from 0 to 1 radian. Shadows are sharp at the foot of what casts them,
    /// and their edges spread by this share of the way from there. At 0 they are hard.
    pub fn softness(self, radians: impl Into<f64>) -> Self {
        Self { softness: radians.into(), ..self }
    }

    /// Whether walls and casters block it.
    pub fn shadows(self, shadows: bool) -> Self {
        Self { shadows, ..self }
    }
}
