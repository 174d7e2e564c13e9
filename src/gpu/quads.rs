//! Instanced drawing: one draw for each run of sprites, whatever their sheets, and one for each pool.

use super::canvas::begin_pass;
use super::pipelines::Stage;
use super::views::{View, Views};
use super::{Job, Sources};
use crate::draw::records::{ADD, SHEER};
use crate::scene::order::DrawList;

/// Why the blend unit cannot be trusted with this frame, if it cannot.
///
/// It is exact only where it need not round: where it keeps or replaces a pixel, or adds to one
/// whose alpha is already 1.
pub(crate) fn objection(list: &DrawList<'_>) -> Option<&'static str> {
    if list.needs & SHEER != 0 {
        Some("the frame has translucent or multiplying sprites, which hardware blends inexactly")
    } else if list.needs & ADD != 0 && list.planes.iter().any(|plane| plane.background >> 24 != 255)
    {
        Some(
            "the frame adds light to a canvas that is not opaque, whose alpha hardware blends inexactly",
        )
    } else {
        None
    }
}

/// The dynamic offset of each draw's view, in order.
#[derive(Default)]
pub(super) struct Quads(Vec<u32>);

impl Quads {
    pub fn plan(&mut self, job: &Job<'_>, views: &mut Views) {
        self.0.clear();
        for (area, plane, _) in job.targets() {
            let view = |first| views.push(View { first, ..View::of(area, plane) });
            self.0.extend(
                job.list.segments(plane).iter().map(|segment| segment.items.start).map(view),
            );
        }
    }

    /// Gives the number of draws.
    pub fn draw(
        &self,
        job: &Job<'_>,
        sources: &Sources<'_>,
        encoder: &mut wgpu::CommandEncoder,
    ) -> u32 {
        let mut offsets = self.0.iter();
        for (_, plane, target) in job.targets() {
            let mut pass = begin_pass(encoder, target, plane.background);
            for (segment, &offset) in job.list.segments(plane).iter().zip(&mut offsets) {
                let shots = segment.pool.is_some();
                let stage = if job.program.hardware_alpha {
                    Stage::HardwareAlpha
                } else {
                    Stage::Quads { shots }
                };
                pass.set_pipeline(&job.pipelines.render(stage, job.features, job.program.spelling));
                pass.set_bind_group(0, &sources.art, &[offset]);
                pass.set_bind_group(1, sources.items(segment.pool), &[]);
                // Always from instance 0, which some GL drivers get wrong otherwise.
                pass.draw(0..4, 0..segment.items.len() as u32);
            }
        }
        self.0.len() as u32
    }
}
