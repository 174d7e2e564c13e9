//! Writes the lights, walls and casters that make a difference to a frame.

use glam::UVec2;
use serde_json::{Value, json};

use super::File;
use super::art::untrimmed_sheet;
use crate::draw::light::Lit;
use crate::draw::pass::Stance;
use crate::draw::place::{Ink, place};
use crate::draw::records::{CLIP, Pose, unpair};
use crate::draw::sample::{texel, texel_shown};
use crate::draw::tables::{Details, Entry, Tables};
use crate::scene::fill_art;
use crate::scene::lights::saving::Saved;
use crate::scene::lights::{Beam, Caster, Edge, EdgeKind};
use crate::scene_file::lights::{light_json, lighting_json};
use crate::{Color, Image, Lighting, Rect, Result, Scene};

impl File {
    /// Casters are added as further draws, which are invisible.
    pub(super) fn lighting(&mut self, scene: &Scene, lighting: (&Lighting, &Lit)) -> Result<Value> {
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
                    let ends = [from, to].map(|end| (end + camera).to_array());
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
        let Details { shape, entry: Entry { frame, .. }, .. } = tables.details_of(pose);
        let (size, is_clipped) = (unpair(frame.full_size), pose.flags & CLIP != 0);
        let whole = Rect::new(0, 0, size.x, size.y);
        if is_clipped && whole.union(frame.visible()) != whole {
            return self.traced_caster(pose, tables);
        }
        let mut draw = self.sprite(&Pose { tint: 0, ..*pose }, tables)?;
        draw["casts"] = json!(true);
        if is_clipped {
            // It is cut to its untrimmed box, which its sheet lacks.
            let corner = -frame.visible().min;
            (draw["source"], draw["clip"]) =
                (json!([corner.x, corner.y, size.x, size.y]), json!(true));
            draw["pivot"] = json!((frame.pivot_of(&shape).as_dvec2() / 2.0).to_array());
        }
        Ok(draw)
    }

    /// A caster as the very pixels that it covers. No keys can cut a sheet to a box that its texels
    /// stick out of, as the parts of a figure may.
    fn traced_caster(&mut self, pose: &Pose, tables: &Tables<'_>) -> Result<Value> {
        let sprite = place(pose, tables, Ink::Color);
        let corner = sprite.bounds.min;
        fill_art(tables, sprite.entry);
        let image = Image::from_fn(sprite.bounds.size().max(UVec2::ONE), |at| {
            let pixel = corner + at;
            let shown = sprite.bounds.contains(pixel).then(|| texel_shown(&sprite, tables, pixel));
            Color::from_word(shown.flatten().map_or(0, |at| texel(&sprite, tables, at)))
        })?;
        let name = format!("caster {}", self.sheets.len());
        self.sheets.insert(name.clone(), untrimmed_sheet(&image)?);
        let (pivot, tint) = ((pose.position - corner).to_array(), Color::TRANSPARENT.to_string());
        Ok(json!({ "sprite": name, "pivot": pivot, "tint": tint, "casts": true }))
    }
}
