//! Writes the lights, walls and casters that make a difference to a frame.

use serde_json::{Value, json};

use super::File;
use crate::draw::light::Lit;
use crate::draw::pass::Stance;
use crate::draw::records::{CLIP, Pose, unpair};
use crate::draw::tables::{Details, Entry, Tables};
use crate::scene::lights::saving::Saved;
use crate::scene::lights::{Beam, Caster, Edge, EdgeKind};
use crate::scene_file::lights::{light_json, lighting_json};
use crate::{Lighting, Result, Scene};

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
}
