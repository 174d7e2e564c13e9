//! Writes a sprite's keys, with the sheet and the palette that they name.

use base64::prelude::*;
use serde_json::{Value, json};

use super::File;
use crate::draw::place::{Ink, Placed, place};
use crate::draw::records::*;
use crate::draw::sample::texel;
use crate::draw::tables::{Details, Entry, Tables};
use crate::math::fixed::SCALE_ONE;
use crate::math::quantize::STEPS_PER_RADIAN;
use crate::scene::fill_art;
use crate::scene::lights::saving::{identify_maps, maps_of};
use crate::scene_file::draws::{BLENDS, FLIPS};
use crate::{Color, Image, Result};

impl File {
    fn name(&mut self, identity: Vec<u64>) -> String {
        let next = self.names.len();
        self.names.entry(identity).or_insert(next).to_string()
    }

    /// The keys of a sprite, but for its place. Its art is added if it is new.
    pub(super) fn sprite(&mut self, pose: &Pose, tables: &Tables<'_>) -> Result<Value> {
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
}

fn stamp(entry: &Entry) -> u64 {
    entry.texels.as_ref().map_or(0, |block| block.stamp)
}

fn palette_entry<'a>(palette: u32, tables: &Tables<'a>) -> Option<&'a Entry> {
    Some(&tables.entries[palette.checked_sub(1)? as usize])
}

/// A sprite's box sets the precision of its map, so it must stay as it is.
pub(super) fn untrimmed_sheet(image: &Image) -> Result<Value> {
    Ok(json!({ "png": BASE64_STANDARD.encode(image.encode()?), "trim": false }))
}

/// `mapped` is the sprite's entry, if its normal map and its glow map are wanted.
fn sheet_of(sprite: &Placed, tables: &Tables<'_>, mapped: Option<&Entry>) -> Result<Value> {
    fill_art(tables, sprite.entry);
    let unstyled = Placed { style: Style::default(), ..*sprite };
    let image = Image::from_fn(sprite.size, |at| {
        Color::from_word(texel(&unstyled, tables, at.as_uvec2()))
    })?;
    let mut sheet = untrimmed_sheet(&image)?;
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
