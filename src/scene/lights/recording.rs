//! Records a frame's lights, walls and casters, in view pixels. None is culled yet: a light beyond
//! the canvas may be asked about, and a caster there may cast into it.

use std::sync::Arc;

use glam::{DVec2, IVec2};

use super::light::{strength, up_to};
use super::{Beam, Caster, Crowd, Glimmer};
use crate::draw::light::lamp::ONE;
use crate::draw::place::{Ink, place};
use crate::draw::records::{CLEAN, CLIP, Pose, Row, UNGROWN};
use crate::draw::tables::{ArtTable, Details};
use crate::math::fixed::QUARTER_TURN;
use crate::math::quantize;
use crate::scene::CurrentLayer;
use crate::scene::recording::{Depth, check_room};
use crate::scene::sprite::Appearance;
use crate::{
    Color, Error, IntoPoint, Light, Part, Pick, Rect, Result, Scene, Sprite, Walls, limits,
};

#[derive(Default)]
pub(in crate::scene) struct Lights {
    pub sources: Vec<Source>,
    pub casters: Vec<Caster>,
    /// Those of the shapes and the casters, whose art is the scene's.
    pub details: Vec<Row>,
    /// Each with the view pixel of its origin.
    pub walls: Vec<(Walls, IVec2)>,
    /// Each with its layer's camera, and whether it stands.
    pub crowds: Vec<(Arc<Crowd>, IVec2, bool)>,
    pub glimmers: Vec<Glimmer>,
}

#[derive(Clone, Copy)]
pub(crate) struct Source {
    /// With a shape, its radius holds all of that.
    pub beam: Beam,
    pub shape: Option<Pose>,
}

impl Source {
    #[inline]
    pub fn reaches(&self, area: Rect) -> bool {
        !self.beam.bounds().intersection(area).is_empty()
    }
}

impl Lights {
    #[inline]
    pub fn lengths(&self) -> [u32; 6] {
        let Self { sources, casters, details, walls, crowds, glimmers } = self;
        [sources.len(), casters.len(), details.len(), walls.len(), crowds.len(), glimmers.len()]
            .map(|it| it as u32)
    }

    pub fn truncate(&mut self, lengths: [u32; 6]) {
        let lengths = lengths.map(|it| it as usize);
        self.sources.truncate(lengths[0]);
        self.casters.truncate(lengths[1]);
        self.details.truncate(lengths[2]);
        self.walls.truncate(lengths[3]);
        self.crowds.truncate(lengths[4]);
        self.glimmers.truncate(lengths[5]);
    }
}

impl Scene {
    /// Adds a light, until the scene is cleared. Lights, walls and sprites may come in any order,
    /// but the [lighting](Self::set_lighting) comes first. After an error the scene is as it was.
    #[inline]
    pub fn draw_light(&mut self, light: Light) -> Result {
        if self.lighting.is_none() {
            return Err(Error::invalid(
                "the scene has no lighting: call `set_lighting` before drawing a light",
            ));
        }
        light.beam.check()?;
        let beam = light.beam.seen_from(self.world_camera());
        match light.shape {
            None => self.add_source(Source { beam, shape: None }),
            Some(shape) => self.or_undo(|scene| scene.add_shaped(beam, &shape)),
        }
    }

    /// Lets walls block the lights, until the scene is cleared. Their origin goes to a world
    /// position, which is rounded as a map's is.
    pub fn draw_walls<K>(&mut self, walls: &Walls, at: impl IntoPoint<K>) -> Result {
        let offset = quantize::pixel("the walls' position", at.into_point())? - self.world_camera();
        if self.lighting.is_some() {
            self.recording.lights.walls.push((walls.clone(), offset));
        }
        self.begun = true;
        Ok(())
    }

    #[inline]
    pub(in crate::scene) fn add_source(&mut self, source: Source) -> Result {
        let (count, totals) = (self.recording.lights.sources.len() + 1, &mut self.recording.totals);
        // As a lamp holds it, so that no sum of lamps can pass 31 bits.
        let own = strength(Color::WHITE, source.beam.intensity.abs()).x;
        let intensity = totals.intensity + f64::from(own) / f64::from(ONE);
        up_to("the number of lights", count as f64, limits::LIGHTS as f64)?;
        up_to("the sum of the lights' intensities", intensity, limits::TOTAL_INTENSITY)?;
        let radius = totals.radius + if source.beam.shadows { source.beam.radius } else { 0.0 };
        up_to("the sum of the radii of the lights with shadows", radius, limits::TOTAL_RADIUS)?;
        (totals.intensity, totals.radius) = (intensity, radius);
        self.recording.lights.sources.push(source);
        self.begun = true;
        Ok(())
    }

    /// `beam` has been checked, and is in view pixels.
    pub(in crate::scene) fn add_shaped(&mut self, mut beam: Beam, sprite: &Sprite) -> Result {
        let spot = sprite.at(DVec2::ZERO).spot()?;
        let frame = self.gallery.see(sprite.frame.0)?;
        let Some(appearance) = self.gallery.lower(frame, sprite, None, false)? else {
            return Ok(());
        };
        let Appearance { shape, style, .. } = appearance;
        let dyed = self.gallery.flattened(None, shape.entry(), style.palette)?;
        let index = dyed.map_or(Ok(shape.entry()), |dyed| self.gallery.adopt(&dyed))?;
        let plain = Appearance { style: Default::default(), ..appearance }.of_plain_frame(index);
        let details = &mut self.recording.lights.details;
        let pose = spot.pose(
            &Appearance { flags: plain.flags & !(CLEAN | CLIP), ..plain },
            Color::WHITE,
            details,
        );
        check_room(0, details.len())?;
        let tables = self.gallery.table.tables(details);
        let Rect { min, max } = place(&pose, &tables, Ink::Color).bounds;
        beam.radius = min.abs().max(max.abs()).as_dvec2().length().ceil();
        if tables.entries[index as usize].frame.size == 0 {
            return Ok(());
        } else if !beam.is_boundless() {
            up_to("the reach of the light's shape", beam.radius, limits::LIGHT_RADIUS)?;
        }
        self.add_source(Source {
            beam,
            shape: Some(Pose { position: pose.position + beam.center(), ..pose }),
        })
    }

    /// Records a sprite or a figure as a caster, whether or not it can be seen.
    pub(in crate::scene) fn add_caster(
        &mut self,
        sprite: &Sprite,
        parts: Option<&[Part]>,
    ) -> Result {
        let (spot, layer, position) = self.locate(sprite)?;
        if self.layer(layer.number).camera_factor == DVec2::ZERO {
            return Ok(());
        }
        let Some(appearance) = self.gallery.lower_ready(sprite, parts, None, spot.is_turned())?
        else {
            return Ok(());
        };
        let foot = self.stands(&layer).then(|| (spot.sort_key >> 6) - layer.camera.y);
        let lights = &mut self.recording.lights;
        let index = appearance.write(&mut lights.details);
        let pose = Pose {
            position,
            angle: spot.angle,
            flags: appearance.flags,
            index,
            tint: u32::MAX,
            growth: UNGROWN,
        };
        check_room(lights.casters.len(), lights.details.len())?;
        lights.casters.push(Caster { pose, foot });
        Ok(())
    }

    /// Records the casters of a batch or a pool.
    pub(in crate::scene) fn add_crowd(&mut self, crowd: Arc<Crowd>, layer: &CurrentLayer) {
        if self.lighting.is_some() && self.layer(layer.number).camera_factor != DVec2::ZERO {
            let stands = self.stands(layer);
            self.recording.lights.crowds.push((crowd, layer.camera, stands));
        }
    }

    fn stands(&self, layer: &CurrentLayer) -> bool {
        layer.y_sort && self.lighting().is_some_and(|lighting| lighting.top_down)
    }

    /// Whether the items of a batch or a pool have to become the scene's own sprites, as only
    /// those have relief or glow.
    pub(in crate::scene) fn needs_own_sprites(&self, layer: i32, art: &ArtTable) -> bool {
        let has_maps = || art.entries.iter().any(|entry| entry.maps.is_some());
        self.lighting.is_some()
            && self.is_lit(layer)
            && (self.stances_on(layer).is_some() || has_maps())
    }

    /// Records one item of a batch as one of the scene's own sprites. `adopted` must have been
    /// cleared before the first.
    pub(in crate::scene) fn emit_item(
        &mut self,
        (pose, art, details): (Pose, &ArtTable, &[Row]),
        (sort_key, name): (i32, Option<Pick>),
        layer: &CurrentLayer,
    ) -> Result {
        let tables = art.tables(details);
        if !crate::scene::lower::reaches(pose.position, tables.reach_of(&pose), layer.area) {
            return Ok(());
        }
        let Details { shape, style, entry } = tables.details_of(&pose);
        if entry.frame.size == 0 {
            return Ok(());
        } else if entry.frame.parts != 0
            && !self.adopted.contains_key(&shape.entry())
            && let Some(flat) = self.gallery.flattened(Some(art), shape.entry(), 0)?
        {
            self.adopted.insert(shape.entry(), self.gallery.adopt(&flat)?);
        }
        let appearance =
            self.adopt_appearance(art, Appearance { flags: pose.flags, shape, style })?;
        self.gallery.ready(&appearance, !pose.angle.is_multiple_of(QUARTER_TURN))?;
        self.emit(pose, &appearance, Depth::new(layer.number, sort_key), layer.setting, name)
    }
}
