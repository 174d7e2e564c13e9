//! Writes a recorded scene as one file that holds its art.
//!
//! It works from the lowered draws, so whatever a game drew, in whatever way, becomes plain sprites
//! in their final order. A figure's parts are saved stacked, and a surface as its picture.

mod art;
mod lighting;

use std::collections::HashMap;
use std::io::Write;
use std::path::Path;

use glam::IVec2;
use serde_json::{Map, Value, json};

use super::VERSION;
use crate::art::files;
use crate::cpu::Cpu;
use crate::draw::page::Page;
use crate::draw::pass::{Setting, Stance};
use crate::draw::records::{CLIP, UNLIT};
use crate::{Color, Rect, Result, Scene};

impl Scene {
    /// Saves the frame with its art as one scene file, which `quarrel render` replays anywhere with
    /// the same bytes. If that fails, an earlier file of the same name is left as it was.
    pub fn save(&self, path: impl AsRef<Path>) -> Result {
        files::write(path.as_ref(), &self.encode()?)
    }

    /// The bytes that [`save`](Self::save) writes, for where there are no files, as in a browser.
    pub fn encode(&self) -> Result<Vec<u8>> {
        let pass = self.pass();
        let pass = pass.as_recorded();
        Cpu::default().fill_made(pass);
        let (page, lighting) = (Page::flat(pass), self.lighting().zip(pass.lit.as_ref()));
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
        file.finish(pass.zoom.factor, lighting)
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
