//! What a scene file needs to light a pass again: all that makes a difference to its pixels.

use glam::IVec2;

pub(crate) use super::baking::{identify_maps, maps_of};
use super::{Beam, Caster, Edge, glimmers};
use crate::draw::light::Lit;
use crate::draw::records::{Pose, SHAPED, Shape, UNGROWN};
use crate::draw::tables::Tables;
use crate::math::fixed::SCALE_ONE;
use crate::{Lighting, Result, Scene};

/// One of those things, in view pixels.
pub(crate) enum Saved<'a> {
    Light(Beam, Option<(Pose, Tables<'a>)>),
    Edge(Edge),
    Caster(Caster, Tables<'a>),
}

impl Scene {
    /// `lit` is that of the scene's pass.
    pub(crate) fn each_saved(
        &self,
        (lighting, lit): (&Lighting, &Lit),
        mut save: impl FnMut(Saved<'_>) -> Result,
    ) -> Result {
        let (lights, area) =
            (&self.recording.lights, lit.field.tiles.area().grown(1 << self.cell_bits()));
        let tables = self.gallery.table.tables(&lights.details);
        for source in lights.sources.iter().filter(|it| it.reaches(area)) {
            save(Saved::Light(source.beam, source.shape.map(|pose| (pose, tables))))?;
        }
        if let Some(stencil) = lit.field.stencils.last().filter(|_| !lights.glimmers.is_empty()) {
            let (position, index) = (stencil.bounds.min, lit.shapes.len() as u32 - 1);
            let shape = Shape { scale: [SCALE_ONE << stencil.u.shift; 2], ..Shape::plain(index) };
            let tables =
                Tables { entries: &lit.shapes, parts: &[], details: &[bytemuck::cast(shape)] };
            let pose = Pose {
                position,
                angle: 0,
                flags: SHAPED,
                index: 0,
                tint: u32::MAX,
                growth: UNGROWN,
            };
            save(Saved::Light(
                Beam { at: IVec2::ZERO.as_dvec2(), ..glimmers::beam() },
                Some((pose, tables)),
            ))?;
        }
        let (wanted, mut outcome) = (self.wanted_for(lighting, area), Ok(()));
        let mut keep = |saved: Saved<'_>| {
            outcome = std::mem::replace(&mut outcome, Ok(())).and_then(|()| save(saved))
        };
        self.each_edge(wanted, |edge| keep(Saved::Edge(edge)));
        self.each_caster(wanted, |caster, tables| keep(Saved::Caster(caster, *tables)));
        outcome
    }
}
