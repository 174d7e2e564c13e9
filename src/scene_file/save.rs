//! Writes a recorded scene as one file that holds its art.
//!
//! It works from the lowered draws, so whatever a game drew, in whatever way, becomes plain sprites
//! in their final order. A figure's parts are saved stacked, and a surface as its picture.

use std::collections::HashMap;
use std::io::Write;
use std::path::Path;

use base64::prelude::*;
use glam::IVec2;
use serde_json::{Map, Value, json};

use super::VERSION;
use super::draws::{BLENDS, FLIPS};
use super::lights::{light_json, lighting_json};
use crate::art::files;
use crate::cpu::Cpu;
use crate::draw::light::Lit;
use crate::draw::page::Page;
use crate::draw::pass::{Setting, Stance};
use crate::draw::place::{Ink, Placed, place};
use crate::draw::records::*;
use crate::draw::sample::texel;
use crate::draw::tables::{Details, Entry, Tables};
use crate::math::fixed::SCALE_ONE;
use crate::math::quantize::STEPS_PER_RADIAN;
use crate::scene::fill_art;
use crate::scene::lights::saving::{Saved, identify_maps, maps_of};
use crate::scene::lights::{Beam, Caster, Edge, EdgeKind};
use crate::{Color, Image, Lighting, Rect, Result, Scene};

impl Scene {
    /// Saves the frame with its art as one scene file, which `quarrel render` replays anywhere with
    /// the same bytes. If that fails, an earlier file of the same name is left as it was.
    pub fn save(&self, path: impl AsRef<Path>) -> Result {
        let pass = self.pass();
        Cpu::default().fill_made(&pass);
        let (page, lighting) = (Page::flat(&pass), self.lighting().zip(pass.lit.as_ref()));
        // Dithering is fixed to the world, so a lit frame keeps its camera, as far as that can tell.
        let camera = lighting.map_or(IVec2::ZERO, |_| self.world_camera() & (PERIOD - 1));
        let mut file = File {
            camera,
            is_lit: lighting.is_some(),
            layers: vec![Kind::default()],
            ..File::default()
        };
        // An effect on the lowest layers has taken the background into its picture.
        let clear = if pass.background == 0 { Color::TRANSPARENT } else { self.background() };
        let (size, clear) = (json!(self.size().to_array()), json!(clear.to_string()));
        write!(
            file.text,
            "{{\"version\": {VERSION}, \"size\": {size}, \"clear\": {clear},\n\"draws\": ["
        )?;
        for run in page.runs {
            let (setting, source) = (page.setting(run), pass.source(page.setting(run).source));
            for item in run.items.clone() {
                let Some(pose) = source.pose_of_item(setting, item) else { continue };
                let sprite = page.place_on_page(setting, &pose, &source.tables);
                if sprite.size.min_element() == 0
                    || sprite.bounds.intersection(page.area).is_empty()
                {
                    continue;
                }
                let mut draw = file.sprite(&pose, &source.tables)?;
                if pose.flags & CLIP != 0 || setting.clip != Setting::UNCLIPPED {
                    let (Rect { min, .. }, size) = (sprite.bounds, sprite.bounds.size());
                    draw["clip_rect"] = json!([min.x, min.y, size.x, size.y]);
                }
                if file.is_lit && (pose.flags & UNLIT != 0 || !setting.lit) {
                    draw["lit"] = json!(false);
                }
                let stance =
                    pass.sprites.stances.get(item as usize).filter(|_| setting.source == 0);
                let on_screen = pass.zoom.factor != 1.0 && !setting.zoomed;
                file.add(draw, pose.position, on_screen, stance.copied().unwrap_or_default())?;
            }
        }
        let lighting = lighting.map(|lighting| file.lighting(self, lighting)).transpose()?;
        files::write(path.as_ref(), &file.finish(pass.zoom.factor, lighting)?)
    }
}

/// Pixels after which every pattern of lighting repeats.
const PERIOD: i32 = 256;

/// What the draws of one saved layer have in common.
#[derive(Clone, Copy, Default, PartialEq)]
struct Kind {
    on_screen: bool,
    stands: bool,
    bevel: u8,
}

/// A file whose draws are being written.
#[derive(Default)]
struct File {
    text: Vec<u8>,
    camera: IVec2,
    is_lit: bool,
    /// A layer starts wherever the kind of draw changes, or sorting would change the order.
    layers: Vec<Kind>,
    /// That of the last draw, if there has been one.
    last_foot: Option<Option<i32>>,
    names: HashMap<Vec<u64>, usize>,
    sheets: Map<String, Value>,
    palettes: Map<String, Value>,
}

impl File {
    fn name(&mut self, identity: Vec<u64>) -> String {
        let next = self.names.len();
        self.names.entry(identity).or_insert(next).to_string()
    }

    /// The keys of a sprite, but for its place. Its art is added if it is new.
    fn sprite(&mut self, pose: &Pose, tables: &Tables<'_>) -> Result<Value> {
        let (sprite, mut identity) = (place(pose, tables, Ink::Color), Vec::new());
        let mapped = Some(&tables.entries[sprite.entry as usize]).filter(|_| self.is_lit);
        tables.identity(sprite.entry, 0, &mut identity);
        mapped.inspect(|entry| identify_maps(entry, &mut identity));
        let name = self.name(identity);
        if !self.sheets.contains_key(&name) {
            self.sheets.insert(name.clone(), sheet_of(&sprite, tables, mapped)?);
        }
        let mut draw = draw_of(name, pose, tables);
        if let Some(palette) = palette_entry(sprite.style.palette, tables) {
            let name = self.name(vec![stamp(palette)]);
            self.palettes.entry(&name).or_insert_with(|| palette_of(palette));
            draw["palette"] = json!(name);
        }
        Ok(draw)
    }

    fn add(
        &mut self,
        mut draw: Value,
        position: IVec2,
        on_screen: bool,
        Stance { foot, bevel }: Stance,
    ) -> Result {
        let kind = Kind { on_screen, stands: foot.is_some(), bevel };
        if self.layers.last() != Some(&kind) || Some(foot) < self.last_foot {
            self.layers.push(kind);
        }
        draw["at"] =
            json!((position + if on_screen { IVec2::ZERO } else { self.camera }).to_array());
        if let Some(foot) = foot {
            draw["sort_offset"] = json!(foot - position.y);
        }
        if self.layers.len() > 1 {
            draw["layer"] = json!(self.layers.len() - 1);
        }
        let separator = self.last_foot.replace(foot).map_or("", |_| ",");
        Ok(write!(self.text, "{separator}\n{draw}")?)
    }

    /// Casters are added as further draws, which are invisible.
    fn lighting(&mut self, scene: &Scene, lighting: (&Lighting, &Lit)) -> Result<Value> {
        let (mut lights, mut walls, mut outlines, mut casters) =
            (Vec::new(), Vec::new(), Vec::new(), Vec::new());
        let camera = self.camera.as_dvec2();
        scene.each_saved(lighting, |saved| {
            match saved {
                Saved::Light(beam, shape) => {
                    let shape = shape.map(|(pose, tables)| {
                        let mut shape = self.sprite(&pose, &tables)?;
                        shape["offset"] = json!((pose.position - beam.center()).to_array());
                        Ok::<_, crate::Error>(shape)
                    });
                    lights.push(light_json(
                        &Beam { at: beam.at + camera, ..beam },
                        shape.transpose()?,
                    ));
                }
                Saved::Edge(Edge { from, to, kind }) => {
                    let ends = [from, to]
                        .map(|end| (end.as_dvec2() / f64::from(Beam::STEPS) + camera).to_array());
                    if kind == EdgeKind::Line { walls.push(ends) } else { outlines.push(ends) }
                }
                Saved::Caster(Caster { pose, foot }, tables)
                    if tables.details_of(&pose).entry.frame.size != 0 =>
                {
                    casters.push((foot, pose.position, self.caster(&pose, &tables)?));
                }
                Saved::Caster(..) => {}
            }
            Ok(())
        })?;
        casters.sort_by_key(|&(foot, ..)| foot);
        for (foot, position, draw) in casters {
            self.add(draw, position, false, Stance { foot, bevel: 0 })?;
        }
        let bevels = (0..).zip(&self.layers).filter(|(_, kind)| kind.bevel != 0);
        let mut value = lighting_json(lighting.0);
        value["bevels"] = bevels.map(|(layer, kind)| json!([layer, kind.bevel])).collect();
        (value["lights"], value["walls"], value["outlines"]) =
            (lights.into(), json!(walls), json!(outlines));
        Ok(value)
    }

    fn caster(&mut self, pose: &Pose, tables: &Tables<'_>) -> Result<Value> {
        let mut draw = self.sprite(&Pose { tint: 0, ..*pose }, tables)?;
        draw["casts"] = json!(true);
        if pose.flags & CLIP != 0 {
            // It is cut to its untrimmed box, which its sheet lacks.
            let Details { shape, entry: Entry { frame, .. }, .. } = tables.details_of(pose);
            let (corner, size) = (-frame.visible().min, unpair(frame.full_size));
            (draw["source"], draw["clip"]) =
                (json!([corner.x, corner.y, size.x, size.y]), json!(true));
            draw["pivot"] = json!((frame.pivot_of(&shape).as_dvec2() / 2.0).to_array());
        }
        Ok(draw)
    }

    fn finish(self, zoom: f64, lighting: Option<Value>) -> Result<Vec<u8>> {
        let Self { mut text, camera, layers, sheets, palettes, .. } = self;
        writeln!(text, "\n],")?;
        let layers = layers.iter().enumerate().filter_map(|(number, kind)| match kind {
            Kind { on_screen: true, .. } => {
                Some((number.to_string(), json!({ "camera_factor": 0 })))
            }
            Kind { stands: true, .. } => Some((number.to_string(), json!({ "y_sort": true }))),
            _ => None,
        });
        if zoom != 1.0 || lighting.is_some() {
            writeln!(
                text,
                "\"zoom\": {}, \"layers\": {},",
                json!(zoom),
                layers.collect::<Value>()
            )?;
        }
        if let Some(lighting) = lighting {
            writeln!(text, "\"camera\": {},\n\"lighting\": {lighting},", json!(camera.to_array()))?;
        }
        let [sheets, palettes] = [sheets, palettes].map(Value::Object);
        writeln!(text, "\"palettes\": {palettes:#},\n\"sheets\": {sheets:#}}}")?;
        Ok(text)
    }
}

fn stamp(entry: &Entry) -> u64 {
    entry.texels.as_ref().map_or(0, |block| block.stamp)
}

fn palette_entry<'a>(palette: u32, tables: &Tables<'a>) -> Option<&'a Entry> {
    Some(&tables.entries[palette.checked_sub(1)? as usize])
}

/// `mapped` is the sprite's entry, if its normal map and its glow map are wanted.
fn sheet_of(sprite: &Placed, tables: &Tables<'_>, mapped: Option<&Entry>) -> Result<Value> {
    fill_art(tables, sprite.entry);
    let unstyled = Placed { style: Style::default(), ..*sprite };
    let image = Image::from_fn(sprite.size, |at| {
        Color::from_word(texel(&unstyled, tables, at.as_uvec2()))
    })?;
    // Its box sets the precision of the map, so it must stay as it is.
    let mut sheet = json!({ "png": BASE64_STANDARD.encode(image.encode()?), "trim": false });
    if sprite.flags & INDEXED != 0 {
        let count = image.pixels().len();
        let words = (count as u32..).map(|index| tables.entries[sprite.entry as usize].word(index));
        let indices: Vec<u8> = words.flat_map(u32::to_le_bytes).take(count).collect();
        sheet["indices"] = json!(BASE64_STANDARD.encode(indices));
    }
    let maps: Vec<_> =
        mapped.filter(|entry| entry.maps.is_some()).into_iter().flat_map(maps_of).collect();
    for (index, key) in ["normals", "glow"].into_iter().enumerate() {
        if maps.iter().any(|texels| texels[index] != 0) {
            let image = Image::new(
                sprite.size,
                maps.iter().map(|it| Color::from_word(it[index])).collect(),
            )?;
            sheet[key] = json!({ "png": BASE64_STANDARD.encode(image.encode()?) });
        }
    }
    Ok(sheet)
}

fn palette_of(palette: &Entry) -> Value {
    let words = palette.texels.as_ref().map_or(&[][..], |block| block.words());
    let color = |word: u32| Color::from_word(word).to_string();
    let swaps: Vec<(String, u32)> = match palette.frame.address >> 28 {
        PALETTE_BY_INDEX => (0..256).map(|index| (index.to_string(), words[index])).collect(),
        bits => words[..2 << bits].chunks(2).map(|slot| (color(slot[0]), slot[1])).collect(),
    };
    swaps.into_iter().filter(|&(_, to)| to != 0).map(|(from, to)| (from, color(to))).collect()
}

fn draw_of(sheet: String, pose: &Pose, tables: &Tables<'_>) -> Value {
    let Details { shape, style, entry: Entry { frame: entry, .. } } = tables.details_of(pose);
    let lowered = (pose.flags & (ADD | MULTIPLY | MODAL), shape.mode());
    let blend = BLENDS.iter().find(|(_, blend)| blend.lowered() == lowered).map(|(word, _)| word);
    let pivot = entry.pivot_of(&shape).as_dvec2() / 2.0 - entry.visible().min.as_dvec2();
    let mut draw = json!({ "sprite": sheet, "pivot": pivot.to_array() });
    let has = |flag: u32| pose.flags & flag != 0;
    let color = |word: u32| json!(Color::from_word(word).to_string());
    let flip =
        FLIPS.iter().find(|(_, flips)| *flips == [has(FLIP_X), has(FLIP_Y)]).map(|(word, _)| word);
    for (key, wanted, value) in [
        ("angle", pose.angle != 0, json!(f64::from(pose.angle) / STEPS_PER_RADIAN)),
        (
            "scale",
            shape.scale != [SCALE_ONE; 2],
            json!(shape.scale.map(|x| f64::from(x) / f64::from(SCALE_ONE))),
        ),
        ("flip", flip.is_some(), json!(flip)),
        ("tint", pose.tint != u32::MAX, color(pose.tint)),
        ("blend", has(ADD | MULTIPLY | MODAL), json!(blend)),
        ("rotation", has(CLEAN), json!("clean")),
        ("flash", style.flash != 0, color(style.flash)),
        ("outline", style.outline != 0, color(style.outline)),
    ] {
        if wanted {
            draw[key] = value;
        }
    }
    draw
}
