//! Writes a recorded scene as one file that holds its art.
//!
//! It works from the lowered draws, so whatever a game drew, in whatever way, becomes plain sprites
//! in their final order. A figure's parts are saved stacked.

use std::collections::HashMap;
use std::io::Write;
use std::path::Path;

use base64::prelude::*;
use serde_json::{Map, Value, json};

use super::VERSION;
use super::draws::FLIPS;
use crate::art::files;
use crate::draw::place::{Placed, place};
use crate::draw::records::*;
use crate::draw::sample::texel;
use crate::math::fixed::SCALE_ONE;
use crate::math::quantize::STEPS_PER_RADIAN;
use crate::scene::order::Order;
use crate::{Color, Image, Rect, Result, Scene};

impl Scene {
    /// Saves the frame with its art as one scene file, which `quarrel render` replays anywhere with
    /// the same bytes. If that fails, an earlier file of the same name is left as it was.
    pub fn save(&self, path: impl AsRef<Path>) -> Result {
        let (store, mut order) = (self.atlas().read(), Order::default());
        let list = order.arrange(self, &store, true)?;
        let (mut names, mut sheets, mut palettes, mut text) =
            (HashMap::new(), Map::new(), Map::new(), Vec::new());
        let (size, clear) = (json!(self.size().to_array()), json!(self.background().to_string()));
        write!(
            text,
            "{{\"version\": {VERSION}, \"size\": {size}, \"clear\": {clear},\n\"draws\": ["
        )?;

        let mut separator = "";
        for (pose, tables) in list.poses(&list.planes[0]) {
            let sprite = place(&pose, &tables, false);
            if sprite.size.min_element() == 0 || sprite.bounds.intersection(list.area).is_empty() {
                continue;
            }
            let next = names.len();
            let name = names.entry(art_of(&sprite, &tables)).or_insert(next).to_string();
            if !sheets.contains_key(&name) {
                sheets.insert(name.clone(), sheet_of(&sprite, &tables)?);
            }
            if let palette @ 1.. = sprite.style.palette {
                palettes.entry(palette.to_string()).or_insert_with(|| palette_of(palette, &tables));
            }
            write!(text, "{separator}\n{}", draw_of(name, &pose, &sprite, &tables))?;
            separator = ",";
        }
        let [sheets, palettes] = [sheets, palettes].map(Value::Object);
        writeln!(text, "\n],\n\"palettes\": {palettes:#},\n\"sheets\": {sheets:#}}}")?;
        files::write(path.as_ref(), &text)
    }
}

/// Equal for sprites whose texels are.
fn art_of(sprite: &Placed, tables: &Tables<'_>) -> Vec<Row> {
    match sprite.flags & LAYERED {
        0 => vec![[sprite.address, pair(sprite.size), u32::MAX, 0]],
        _ => sprite.parts(tables).to_vec(),
    }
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
        let words = tables.texels[sprite.address as usize + count..].iter();
        let indices: Vec<u8> = words.flat_map(|word| word.to_le_bytes()).take(count).collect();
        sheet["indices"] = json!(BASE64_STANDARD.encode(indices));
    }
    Ok(sheet)
}

fn palette_of(palette: u32, tables: &Tables<'_>) -> Value {
    let (words, color) = (&tables.texels[(palette & ADDRESS_MASK) as usize..], |word| {
        Color::from_word(word).to_string()
    });
    let swaps: Vec<(String, u32)> = match palette >> 28 {
        PALETTE_BY_INDEX => (0..256).map(|index| (index.to_string(), words[index])).collect(),
        bits => words[..2 << bits].chunks(2).map(|slot| (color(slot[0]), slot[1])).collect(),
    };
    swaps.into_iter().filter(|&(_, to)| to != 0).map(|(from, to)| (from, color(to))).collect()
}

fn draw_of(sheet: String, pose: &Pose, sprite: &Placed, tables: &Tables<'_>) -> Value {
    let Details { shape, style, window, entry } = tables.details_of(pose);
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
        ("blend", has(ADD | MULTIPLY), json!(if has(ADD) { "add" } else { "multiply" })),
        ("rotation", has(CLEAN), json!("clean")),
        ("palette", style.palette != 0, json!(style.palette.to_string())),
        ("flash", style.flash != 0, color(style.flash)),
        ("outline", style.outline != 0, color(style.outline)),
        ("clip_rect", has(CLIP) || window.is_some(), json!([min.x, min.y, size.x, size.y])),
    ] {
        if wanted {
            draw[key] = value;
        }
    }
    draw
}
