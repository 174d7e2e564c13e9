//! Writes a recorded scene as one file that holds its art.
//!
//! It works from the lowered draws, so whatever a game drew, in whatever way, becomes plain sprites
//! in their final order. A figure's parts are saved stacked, and a surface as its picture.

use std::collections::HashMap;
use std::io::Write;
use std::path::Path;

use base64::prelude::*;
use serde_json::{Map, Value, json};

use super::VERSION;
use super::draws::{BLENDS, FLIPS};
use crate::art::files;
use crate::cpu::Cpu;
use crate::draw::page::Page;
use crate::draw::pass::Setting;
use crate::draw::place::Placed;
use crate::draw::records::*;
use crate::draw::sample::texel;
use crate::draw::tables::{Details, Entry, Tables};
use crate::math::fixed::SCALE_ONE;
use crate::math::quantize::STEPS_PER_RADIAN;
use crate::{Color, Image, Rect, Result, Scene};

impl Scene {
    /// Saves the frame with its art as one scene file, which `quarrel render` replays anywhere with
    /// the same bytes. If that fails, an earlier file of the same name is left as it was.
    pub fn save(&self, path: impl AsRef<Path>) -> Result {
        let pass = self.pass();
        Cpu::default().fill_made(&pass);
        let (page, mut text) = (Page::flat(&pass), Vec::new());
        let (mut names, mut sheets, mut palettes) = (HashMap::new(), Map::new(), Map::new());
        let (size, clear) = (json!(self.size().to_array()), json!(self.background().to_string()));
        write!(
            text,
            "{{\"version\": {VERSION}, \"size\": {size}, \"clear\": {clear},\n\"draws\": ["
        )?;

        // Under zoom, even layers are the world and odd ones are the screen.
        let (is_zoomed, mut layer, mut separator) = (pass.zoom.factor != 1.0, 0, "");
        for (setting, pose, tables) in page.poses() {
            let sprite = page.place_on_page(setting, &pose, &tables);
            if sprite.size.min_element() == 0 || sprite.bounds.intersection(page.area).is_empty() {
                continue;
            }
            let next = names.len();
            let mut art = Vec::new();
            tables.identity(sprite.entry, 0, &mut art);
            let name = names.entry(art).or_insert(next).to_string();
            if !sheets.contains_key(&name) {
                sheets.insert(name.clone(), sheet_of(&sprite, &tables)?);
            }
            let mut draw = draw_of(name, &pose, setting, &sprite, &tables);
            if let Some(palette) = palette_entry(sprite.style.palette, &tables) {
                let next = names.len();
                let name = names.entry(vec![stamp(palette)]).or_insert(next).to_string();
                palettes.entry(&name).or_insert_with(|| palette_of(palette));
                draw["palette"] = json!(name);
            }
            layer += u32::from(is_zoomed && setting.zoomed != (layer % 2 == 0));
            if layer != 0 {
                draw["layer"] = json!(layer);
            }
            write!(text, "{separator}\n{draw}")?;
            separator = ",";
        }
        writeln!(text, "\n],")?;
        if is_zoomed {
            let on_screen = |layer: u32| (layer.to_string(), json!({ "camera_factor": 0 }));
            let layers: Value = (1..=layer).step_by(2).map(on_screen).collect();
            writeln!(text, "\"zoom\": {}, \"layers\": {layers},", json!(pass.zoom.factor))?;
        }
        let [sheets, palettes] = [sheets, palettes].map(Value::Object);
        writeln!(text, "\"palettes\": {palettes:#},\n\"sheets\": {sheets:#}}}")?;
        files::write(path.as_ref(), &text)
    }
}

fn stamp(entry: &Entry) -> u64 {
    entry.texels.as_ref().map_or(0, |block| block.stamp)
}

fn palette_entry<'a>(palette: u32, tables: &Tables<'a>) -> Option<&'a Entry> {
    Some(&tables.entries[palette.checked_sub(1)? as usize])
}

fn sheet_of(sprite: &Placed, tables: &Tables<'_>) -> Result<Value> {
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

fn draw_of(
    sheet: String,
    pose: &Pose,
    setting: &Setting,
    sprite: &Placed,
    tables: &Tables<'_>,
) -> Value {
    let Details { shape, style, entry: Entry { frame: entry, .. } } = tables.details_of(pose);
    let lowered = (pose.flags & (ADD | MULTIPLY | MODAL), shape.mode());
    let blend = BLENDS.iter().find(|(_, blend)| blend.lowered() == lowered).map(|(word, _)| word);
    let pivot = entry.pivot_of(&shape).as_dvec2() / 2.0 - entry.visible().min.as_dvec2();
    let mut draw =
        json!({ "sprite": sheet, "at": pose.position.to_array(), "pivot": pivot.to_array() });
    let has = |flag: u32| pose.flags & flag != 0;
    let color = |word: u32| json!(Color::from_word(word).to_string());
    let flip =
        FLIPS.iter().find(|(_, flips)| *flips == [has(FLIP_X), has(FLIP_Y)]).map(|(word, _)| word);
    let (Rect { min, .. }, size) = (sprite.bounds, sprite.bounds.size());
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
        (
            "clip_rect",
            has(CLIP) || setting.clip != Setting::UNCLIPPED,
            json!([min.x, min.y, size.x, size.y]),
        ),
    ] {
        if wanted {
            draw[key] = value;
        }
    }
    draw
}
