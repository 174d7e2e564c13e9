//! The scene file's draws.

use std::collections::{HashMap, HashSet};
use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};

use serde_json::value::RawValue;

use super::effects::{Effects, FrameName, Usage};
use super::keys::Keys;
use super::lights::{LightingDraw, read_light};
use super::maps::{MapDraw, Maps};
use super::sheets;
use super::texts::{Fonts, TextDraw};
use crate::art::sheet::look_up;
use crate::{
    Art, Atlas, Blend, Color, Effect, Error, Frame, Image, Look, Palette, Particle, Pool, Rect,
    Result, Rotation, Scene, Sheet, Shot, Sprite, limits,
};

pub(super) const FLIPS: [(&str, [bool; 2]); 3] =
    [("x", [true, false]), ("y", [false, true]), ("xy", [true, true])];
pub(super) const BLENDS: [(&str, Blend); 15] = [
    ("normal", Blend::Normal),
    ("add", Blend::Add),
    ("multiply", Blend::Multiply),
    ("screen", Blend::Screen),
    ("overlay", Blend::Overlay),
    ("darken", Blend::Darken),
    ("lighten", Blend::Lighten),
    ("color-dodge", Blend::ColorDodge),
    ("color-burn", Blend::ColorBurn),
    ("hard-light", Blend::HardLight),
    ("soft-light", Blend::SoftLight),
    ("difference", Blend::Difference),
    ("exclusion", Blend::Exclusion),
    ("erase", Blend::Erase),
    ("inside", Blend::Inside),
];
const ROTATIONS: [(&str, Rotation); 2] =
    [("nearest", Rotation::Nearest), ("clean", Rotation::Clean)];

/// One picture's draws, each with its place among the file's.
pub(super) type Draws = Vec<(usize, Draw)>;

pub(super) enum Draw {
    Sprite(Sprite, Option<Rect>),
    Pool(Box<Pool>, i32),
    Text(Box<TextDraw>, Option<Rect>),
    Map(Box<MapDraw>, Option<Rect>),
    Through(Effect, Box<Draw>),
    /// An effect on a range of layers.
    Post(Effect, RangeInclusive<i32>),
    Lighting(Box<LightingDraw>),
}

/// One picture's lists, not yet read.
pub(super) struct Listed<'a> {
    pub draws: Vec<&'a RawValue>,
    pub post: Vec<&'a RawValue>,
    pub lighting: Option<&'a RawValue>,
}

impl Draw {
    #[inline]
    pub fn record(&self, scene: &mut Scene, time: f64) -> Result {
        scene.set_clip(None);
        match self {
            Self::Sprite(sprite, clip) => {
                scene.set_clip(*clip);
                scene.draw(*sprite)
            }
            Self::Pool(pool, layer) => scene.draw_pool(pool, time, *layer),
            Self::Text(text, clip) => {
                scene.set_clip(*clip);
                text.record(scene)
            }
            Self::Map(map, clip) => {
                scene.set_clip(*clip);
                map.record(scene, time)
            }
            Self::Through(effect, draw) => match &**draw {
                Self::Sprite(sprite, clip) => {
                    scene.set_clip(*clip);
                    scene.draw_with(effect, *sprite)
                }
                _ => scene.with_effect(effect, |scene| draw.record(scene, time)),
            },
            Self::Post(effect, layers) => scene.filter_layers(layers.clone(), effect),
            Self::Lighting(lighting) => lighting.record(scene),
        }
    }
}

pub(super) fn in_draw(index: usize, error: Error) -> Error {
    error.within(format_args!("draws[{index}]"))
}

pub(super) fn in_post(index: usize, error: Error) -> Error {
    error.within(format_args!("post[{index}]"))
}

pub(super) fn in_lighting(error: Error) -> Error {
    error.within("\"lighting\"")
}

pub(super) struct Reader {
    atlas: Atlas,
    sheets: HashMap<String, Sheet>,
    palettes: HashMap<String, Palette>,
    effects: Effects,
    fonts: Fonts,
    maps: Maps,
    /// For each layer of the latest projectiles, its pool's place in `draws` and its looks.
    open_pools: HashMap<i32, (usize, HashMap<LookKey, Look>)>,
    pub sources: Vec<PathBuf>,
    /// Those of the picture that is being read.
    draws: Draws,
    /// The frames that they name.
    named: HashSet<Frame>,
}

/// What tells one projectile's look from another's.
type LookKey = (
    Frame,
    Option<Rect>,
    Blend,
    u32,
    [u64; 4],
    Option<Palette>,
    [Color; 2],
    Option<Usage>,
    (bool, Option<String>),
);

impl Reader {
    /// Loads what the draws may name.
    pub fn new(atlas: &Atlas, path: &Path, keys: &mut Keys<'_>) -> Result<Self> {
        let (folder, mut sources) = (path.parent().unwrap_or(Path::new("")), vec![path.to_owned()]);
        let sheets =
            keys.each("sheets", |_, keys| sheets::sheet(atlas, folder, &mut sources, keys))?;
        let palettes = keys.each("palettes", |_, keys| sheets::palette(atlas, keys))?;
        Ok(Self {
            atlas: atlas.clone(),
            sheets: sheets.into_iter().collect(),
            palettes: palettes.into_iter().collect(),
            effects: Effects::read(folder, &mut sources, keys)?,
            fonts: Fonts::read(atlas, folder, &mut sources, keys)?,
            maps: Maps::new(atlas, folder),
            open_pools: HashMap::new(),
            sources,
            draws: Vec::new(),
            named: HashSet::new(),
        })
    }

    /// Lets draws name a surface as they would a sheet.
    pub fn add_surface(&mut self, name: &str, frame: Frame) -> Result {
        let art = Art::from(Image::default());
        match self.sheets.insert(name.to_owned(), Sheet::new(&art, &[frame])?) {
            Some(_) => Err(Error::invalid(format!("{name:?} names both a sheet and a surface"))),
            None => Ok(()),
        }
    }

    /// Reads one picture's draws. Also gives the frames that they name.
    pub fn read_all(&mut self, listed: &Listed<'_>) -> Result<(Draws, HashSet<Frame>)> {
        self.open_pools.clear();
        if let Some(raw) = listed.lighting {
            let lighting =
                Keys::read(raw, |keys| LightingDraw::read(keys, &mut |keys| self.sprite(0, keys)));
            self.draws.push((0, Draw::Lighting(Box::new(lighting.map_err(in_lighting)?))));
        }
        for (index, raw) in listed.draws.iter().enumerate() {
            Keys::read(raw, |keys| self.read(index, keys))
                .map_err(|error| in_draw(index, error))?;
        }
        for (index, raw) in listed.post.iter().enumerate() {
            let post = Keys::read(raw, |keys| self.post(keys));
            self.draws.push((index, post.map_err(|error| in_post(index, error))?));
        }
        Ok((std::mem::take(&mut self.draws), std::mem::take(&mut self.named)))
    }

    fn read(&mut self, index: usize, keys: &mut Keys<'_>) -> Result {
        let layer = keys.take("layer", "a whole number")?.unwrap_or(0);
        let [projectile, sprite, text, map] =
            ["projectile", "sprite", "text", "map"].map(|kind| keys.has(kind));
        if projectile {
            return self.projectile(index, layer, keys);
        }
        self.open_pools.clear();
        let clip = keys.rect("clip_rect")?;
        let draw = if sprite {
            Draw::Sprite(self.sprite(layer, keys)?, clip)
        } else if text {
            Draw::Text(Box::new(self.fonts.text(layer, keys)?), clip)
        } else if map {
            Draw::Map(Box::new(self.maps.draw(layer, &mut self.sources, keys)?), clip)
        } else {
            let found = keys.names();
            return Err(Error::invalid(format!(
                "a draw needs \"sprite\", \"projectile\", \"text\" or \"map\", and this has {found:?}"
            )));
        };
        let draw = match self.usage(keys)? {
            Some(usage) => Draw::Through(self.effects.effect(&usage)?, Box::new(draw)),
            None => draw,
        };
        self.draws.push((index, draw));
        Ok(())
    }

    fn post(&mut self, keys: &mut Keys<'_>) -> Result<Draw> {
        let usage = self.usage(keys)?.ok_or_else(|| Error::invalid("\"effect\" is missing"))?;
        let layers = keys.take("layers", "[first, last], each a whole number or null")?;
        let [first, last]: [Option<i32>; 2] = layers.unwrap_or_default();
        let layers = first.unwrap_or(i32::MIN)..=last.unwrap_or(i32::MAX);
        Ok(Draw::Post(self.effects.effect(&usage)?, layers))
    }

    fn usage(&mut self, keys: &mut Keys<'_>) -> Result<Option<Usage>> {
        Usage::read(keys, |sheet, name| self.frame(sheet, name))
    }

    fn frame(&mut self, sheet: &str, name: FrameName) -> Result<Frame> {
        let sheet = look_up("sheet", &self.sheets, sheet)?;
        let frame = match name {
            FrameName::Index(index) => sheet.frame(index)?,
            FrameName::Name(name) => sheet.named(&name)?,
        };
        self.named.insert(frame);
        Ok(frame)
    }

    fn sprite(&mut self, layer: i32, keys: &mut Keys<'_>) -> Result<Sprite> {
        Ok(self
            .appearance("sprite", keys)?
            .layer(layer)
            .at(keys.point("at")?.unwrap_or_default())
            .offset(keys.point("offset")?.unwrap_or_default())
            .angle(keys.number("angle")?.unwrap_or_default())
            .tint(keys.color("tint")?.unwrap_or(Color::WHITE))
            .sort_offset(keys.number("sort_offset")?.unwrap_or_default()))
    }

    /// What a sprite and a projectile's look have in common. `kind` is the key that names the sheet.
    fn appearance(&mut self, kind: &str, keys: &mut Keys<'_>) -> Result<Sprite> {
        let sheet: String = keys.require(kind, "a sheet's name")?;
        let name = keys.take("frame", "an index from 0, or a name")?;
        let frame = self.frame(&sheet, name.unwrap_or(FrameName::Index(0)))?;
        let palette = keys.take::<String>("palette", "a palette's name")?;
        let [flip_x, flip_y] = keys.word("flip", &FLIPS)?.unwrap_or_default();
        let sprite = Sprite::new(frame)
            .scale(keys.factors("scale")?.unwrap_or(glam::DVec2::ONE))
            .source(keys.rect("source")?)
            .flip_x(flip_x)
            .flip_y(flip_y)
            .blend(keys.word("blend", &BLENDS)?.unwrap_or_default())
            .rotation(keys.word("rotation", &ROTATIONS)?.unwrap_or_default())
            .clip(keys.flag("clip")?.unwrap_or_default())
            .lit(keys.flag("lit")?.unwrap_or(true))
            .casts(keys.flag("casts")?.unwrap_or_default())
            .palette(
                palette
                    .map(|name| look_up("palette", &self.palettes, &name).copied())
                    .transpose()?,
            )
            .flash(keys.color("flash")?.unwrap_or_default())
            .outline(keys.color("outline")?.unwrap_or_default());
        Ok(Sprite { pivot: keys.point("pivot")?, ..sprite })
    }

    fn projectile(&mut self, index: usize, layer: i32, keys: &mut Keys<'_>) -> Result {
        let (sprite, usage) = (self.appearance("projectile", keys)?, self.usage(keys)?);
        let light =
            keys.object("light", |keys| read_light(keys, &mut |keys| self.sprite(0, keys)))?;
        if self.open_pools.get(&layer).is_none_or(|(_, looks)| looks.len() == limits::LOOKS) {
            self.open_pools.insert(layer, (self.draws.len(), HashMap::new()));
            self.draws
                .push((index, Draw::Pool(Box::new(Pool::new(&self.atlas, limits::SHOTS)?), layer)));
        }
        let (place, looks) = self.open_pools.entry(layer).or_default();
        let (_, Draw::Pool(pool, _)) = &mut self.draws[*place] else { return Ok(()) };
        let pivot = sprite.pivot.unwrap_or(glam::DVec2::NAN);
        let numbers = [sprite.scale.x, sprite.scale.y, pivot.x, pivot.y].map(f64::to_bits);
        let key = (
            sprite.frame,
            sprite.source,
            sprite.blend,
            sprite.flags,
            numbers,
            sprite.palette,
            [sprite.flash, sprite.outline],
            usage.clone(),
            (sprite.casts, light.map(|light| format!("{light:?}"))),
        );
        let particle = light.into_iter().fold(Particle::new(sprite), Particle::light);
        let look = match (looks.get(&key), usage) {
            (Some(&look), _) => look,
            (None, Some(usage)) => pool.add_look(particle.effect(&self.effects.effect(&usage)?))?,
            (None, None) => pool.add_look(particle)?,
        };
        looks.insert(key, look);

        let shot = Shot::new(look)
            .at(keys.point("from")?.unwrap_or_default())
            .velocity(keys.point("velocity")?.unwrap_or_default())
            .acceleration(keys.point("acceleration")?.unwrap_or_default())
            .angle(keys.number("angle")?.unwrap_or_default())
            .tint(keys.color("tint")?.unwrap_or(Color::WHITE));
        let shot = Shot { life: keys.number("life")?, spin: keys.number("spin")?, ..shot };
        pool.append(keys.number("born")?.unwrap_or_default(), shot).map(drop)
    }
}
