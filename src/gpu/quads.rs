//! Instanced drawing: one draw for any number of sprites, whatever their sheets, and one for pools.

use super::canvas::begin_pass;
use super::resident::Resident;
use super::stages::Stage;
use super::staging::Upload;
use super::views::View;
use super::{Job, Target};
use crate::draw::layout::Layout;
use crate::draw::page::Page;
use crate::draw::pass::Pass;
use crate::draw::records::{ADD, SHEER};

/// Why the blend unit cannot be trusted with this frame, if it cannot.
///
/// It is exact only where it need not round: where it keeps or replaces a pixel, or adds to one
/// whose alpha is already 1.
pub(crate) fn objection(pass: &Pass, layout: &Layout) -> Option<&'static str> {
    let surfaces = pass.made.iter().filter_map(|block| block.pass()).map(Page::flat);
    let enlarged = pass.screens().flat_map(|screen| screen.layout.pages(&screen.pass));
    surfaces.chain(enlarged).chain(layout.pages(pass)).find_map(|page| {
        if page.pass.needs & SHEER != 0 {
            Some("the frame has translucent or multiplying sprites, which hardware blends inexactly")
        } else if page.pass.needs & ADD != 0 && page.background >> 24 != 255 {
            Some(
                "the frame adds light to a canvas that is not opaque, whose alpha hardware blends inexactly",
            )
        } else {
            None
        }
    })
}

/// Gives the number of draws.
pub(super) fn draw(
    job: &Job<'_>,
    target: &Target<'_>,
    resident: &mut Resident,
    upload: &mut Upload<'_>,
) -> u32 {
    let (page, draws) = (&target.page, &job.draws[target.draws.clone()]);
    let view = View::of(page, page.area);
    let offsets: Vec<u32> = draws
        .iter()
        .map(|draw| resident.views.push(view.drawing(draw, draw.places.start)))
        .collect();
    let art = resident.bind(upload, &job.pipelines.art_layout);
    let mut pass = begin_pass(upload.encoder, &target.view, Some(page.background));
    target.set_viewport(&mut pass);
    for (draw, offset) in draws.iter().zip(offsets) {
        let stage = match job.program.hardware_alpha {
            true => Stage::HardwareAlpha,
            false => Stage::Quads { shots: draw.shots },
        };
        pass.set_pipeline(&job.pipelines.render(stage, job.features, job.program.spelling));
        pass.set_bind_group(0, &art, &[offset]);
        // Always from instance 0, which some GL drivers get wrong otherwise.
        pass.draw(0..4, 0..draw.places.len() as u32);
    }
    draws.len() as u32
}
