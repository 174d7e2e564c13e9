//! The scene file's lighting, read and written.

use serde_json::value::RawValue;
use serde_json::{Value, json};

use super::keys::Keys;
use crate::scene::lights::{Beam, EdgeKind};
use crate::{Color, DVec2, Error, Falloff, Light, Lighting, Result, Scene, Sprite, Sun, Walls};

const FALLOFFS: [(&str, Falloff); 4] = [
    ("smooth", Falloff::Smooth),
    ("linear", Falloff::Linear),
    ("sharp", Falloff::Sharp),
    ("none", Falloff::None),
];

/// Reads the keys of a sprite.
pub(super) type ReadShape<'r> = &'r mut dyn FnMut(&mut Keys<'_>) -> Result<Sprite>;

/// One picture's `lighting`.
pub(super) struct LightingDraw {
    lighting: Lighting,
    lights: Vec<Light>,
    walls: Walls,
}

impl LightingDraw {
    pub fn read(keys: &mut Keys<'_>, shape: ReadShape<'_>) -> Result<Self> {
        let mut lighting = Lighting::new(keys.color("ambient")?.unwrap_or(Color::BLACK));
        lighting.brightest = keys.number("brightest")?.unwrap_or(lighting.brightest);
        lighting.wall_height = keys.number("wall_height")?.unwrap_or(lighting.wall_height);
        lighting.bands = keys.take("bands", "a whole number")?.unwrap_or_default();
        lighting.dither = keys.number("dither")?.unwrap_or_default();
        lighting.top_down = keys.flag("top_down")?.unwrap_or_default();
        lighting.unlit = keys.take("unlit", "a list of layers")?.unwrap_or_default();
        let bevels: Option<Vec<(i32, u32)>> = keys.take("bevels", "a list of [layer, texels]")?;
        lighting.bevels = bevels.into_iter().flatten().collect();
        lighting.sun = keys.object("sun", read_sun)?;
        let ramps: Vec<Vec<String>> =
            keys.take("ramps", "a list of lists of colours")?.unwrap_or_default();
        let ramps = ramps.iter().map(|ramp| ramp.iter().map(|color| color.parse()).collect());
        let ramps: Result<Vec<Vec<Color>>> = ramps.collect();
        let lighting = lighting.ramps(ramps.map_err(|error| error.within("\"ramps\""))?);
        lighting.check()?;

        let listed: Vec<&RawValue> = keys.take("lights", "a list")?.unwrap_or_default();
        let light = |(index, raw)| {
            Keys::read(raw, |keys| read_light(keys, shape)).map_err(|it| in_light(index, it))
        };
        let lights = listed.into_iter().enumerate().map(light).collect::<Result<_>>()?;
        let mut walls = Walls::new();
        type Add = fn(&mut Walls, Vec<[f64; 2]>) -> Result;
        let kinds: [(&str, Add); 3] = [
            ("walls", |walls, points| walls.add_moved(points, EdgeKind::Line)),
            ("solids", Walls::add_solid),
            ("outlines", |walls, points| walls.add_moved(points, EdgeKind::Solid)),
        ];
        for (key, add) in kinds {
            let lines: Vec<_> =
                keys.take(key, "a list of lists of points, [x, y]")?.unwrap_or_default();
            for (index, points) in lines.into_iter().enumerate() {
                add(&mut walls, points)
                    .map_err(|error| error.within(format_args!("{key}[{index}]")))?;
            }
        }
        Ok(Self { lighting, lights, walls })
    }

    /// It comes before the picture's other draws.
    pub fn record(&self, scene: &mut Scene) -> Result {
        scene.set_lighting(self.lighting.clone())?;
        scene.draw_walls(&self.walls, DVec2::ZERO)?;
        let mut lights = self.lights.iter().enumerate();
        lights.try_for_each(|(index, &light)| {
            scene.draw_light(light).map_err(|it| in_light(index, it))
        })
    }
}

fn in_light(index: usize, error: Error) -> Error {
    error.within(format_args!("lights[{index}]"))
}

fn read_sun(keys: &mut Keys<'_>) -> Result<Sun> {
    let sun = Sun::new(
        keys.number("direction")?.unwrap_or_default(),
        keys.number("length")?.unwrap_or(1.0),
    );
    Ok(sun
        .color(keys.color("color")?.unwrap_or(sun.color))
        .intensity(keys.number("intensity")?.unwrap_or(sun.intensity))
        .softness(keys.number("softness")?.unwrap_or(sun.softness))
        .shadows(keys.flag("shadows")?.unwrap_or(sun.shadows)))
}

pub(super) fn read_light(keys: &mut Keys<'_>, shape: ReadShape<'_>) -> Result<Light> {
    let light = match keys.object("shape", shape)? {
        Some(sprite) => Light::shaped(sprite),
        None => Light::new(keys.require::<f64>("radius", "a number")?),
    };
    let usual = light.beam;
    let beam = Beam {
        at: keys.point("at")?.unwrap_or(usual.at),
        color: keys.color("color")?.unwrap_or(usual.color),
        intensity: keys.number("intensity")?.unwrap_or(usual.intensity),
        falloff: keys.word("falloff", &FALLOFFS)?.unwrap_or(usual.falloff),
        height: keys.number("height")?,
        cone: keys.take("cone", "two numbers, [direction, width]")?,
        feather: keys.number("feather")?,
        softness: keys.number("softness")?.unwrap_or(usual.softness),
        shadows: keys.flag("shadows")?.unwrap_or(usual.shadows),
        diffuse: keys.flag("diffuse")?.unwrap_or(usual.diffuse),
        ..usual
    };
    Ok(Light { beam, ..light })
}

/// All but the layers' settings, the lights and the walls.
pub(super) fn lighting_json(lighting: &Lighting) -> Value {
    let Lighting { ambient, brightest, sun, bands, dither, ramps, wall_height, top_down, .. } =
        lighting;
    let ramps = ramps.iter().flat_map(|ramps| ramps.iter());
    let ramps: Vec<Vec<_>> =
        ramps.map(|ramp| ramp.iter().map(Color::to_string).collect()).collect();
    let sun = sun.map(|Sun { direction, length, color, intensity, softness, shadows }| {
        json!({
            "direction": direction, "length": length, "color": color.to_string(), "intensity": intensity,
            "softness": softness, "shadows": shadows,
        })
    });
    json!({
        "ambient": ambient.to_string(), "brightest": brightest, "sun": sun, "bands": bands, "dither": dither,
        "ramps": ramps, "wall_height": wall_height, "top_down": top_down,
    })
}

/// `shape` has the keys of its sprite, if it has one.
pub(super) fn light_json(beam: &Beam, shape: Option<Value>) -> Value {
    let falloff =
        FALLOFFS.iter().find(|(_, falloff)| *falloff == beam.falloff).map(|(word, _)| word);
    let mut light =
        json!({ "at": beam.at.to_array(), "color": beam.color.to_string(), "falloff": falloff });
    for (key, wanted, value) in [
        ("radius", shape.is_none(), json!(beam.radius)),
        ("intensity", beam.intensity != 1.0, json!(beam.intensity)),
        ("height", beam.height.is_some(), json!(beam.height)),
        ("cone", beam.cone.is_some(), json!(beam.cone)),
        ("feather", beam.feather.is_some(), json!(beam.feather)),
        ("softness", beam.softness != 0.0, json!(beam.softness)),
        ("shadows", !beam.shadows, json!(false)),
        ("diffuse", beam.diffuse, json!(true)),
        ("shape", shape.is_some(), json!(shape)),
    ] {
        if wanted {
            light[key] = value;
        }
    }
    light
}
