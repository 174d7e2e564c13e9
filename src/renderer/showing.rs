//! Recording a frame for Quarrel's own window, and putting it there at any scale.

use crate::draw::compose::Composition;
use crate::draw::fill::Placement;
use crate::gpu::canvas::{FORMAT, begin_pass};
use crate::gpu::present::{Between, Presenting};
use crate::{Canvas, Color, DrawList, Error, Mode, Renderer, Result, Target};

/// How the window can show a frame.
pub(crate) enum Way {
    /// It is recorded, and can be presented.
    Present,
    /// It is in main memory, since a pipeline that would present it is still being checked.
    Copy,
    /// The device cannot present it exactly.
    Never(Error),
}

/// The draws that take a frame to `target`: one, or two if it is stretched.
fn steps(frame: &Composition, placement: Placement, target: Target) -> [(Presenting, Target); 2] {
    if placement.whole(frame.size).is_some() {
        return [(Presenting::of(frame), target); 2];
    }
    let between = Target::new(FORMAT, frame.size_to_stretch(placement));
    [(Presenting::of(frame), between), (Presenting::Stretch, target)]
}

impl Renderer {
    /// Like [`record`](Self::record), for a frame that the window shows on `target`. If it `copies`,
    /// the window can do without a pipeline for a while.
    pub(crate) fn record_for_window(
        &mut self,
        list: &DrawList,
        canvas: &mut Canvas,
        encoder: &mut wgpu::CommandEncoder,
        (placement, target, copies): (Placement, Target, bool),
    ) -> Result<Way> {
        let wait = self.mode.names_a_path();
        self.layout.arrange(&list.0, false);
        let steps = steps(&self.layout.composition, placement, target);
        let largest = self.devices.needed()?.pipelines.device.limits().max_texture_dimension_2d;
        if steps[0].1.size.max_element() > largest {
            return Ok(Way::Never(Error::device("the canvas is too large for it to stretch")));
        }
        let [first, last] = steps.map(|(what, on)| self.presenting(what, on, wait || !copies));
        let way = match first.and_then(|first| Ok(first.and(last?))) {
            Err(why) => Ok(Way::Never(why)),
            Ok(None) if copies => {
                self.devices.needed()?.checker.attend();
                self.stats.note(Mode::Auto, Mode::Cpu, super::on_device::CHECKING);
                self.draw_on_cpu(&list.0, canvas);
                Ok(Way::Copy)
            }
            Ok(_) => self.paint(&list.0, canvas, Some(encoder), wait).map(|_| Way::Present),
        };
        self.measure_device(false);
        way
    }

    /// Puts a canvas that was just recorded on the window's `view`, on black.
    pub(crate) fn show(
        &mut self,
        canvas: &mut Canvas,
        encoder: &mut wgpu::CommandEncoder,
        (view, target): (&wgpu::TextureView, Target),
        placement: Placement,
    ) -> Result {
        let black = Some(Color::BLACK.word());
        if let Some(fit) = placement.whole(canvas.size()) {
            canvas.textures.iter_mut().for_each(|textures| textures.between = None);
            return self.present_at(canvas, &mut begin_pass(encoder, view, black), target, fit);
        }
        let steps = steps(&canvas.composition, placement, target);
        let [first, last] = steps.map(|(what, on)| self.presenting(what, on, true));
        // A browser cannot wait, so there the default serves until the verdict is in.
        let (first, last) = (first?.unwrap_or_default(), last?.unwrap_or_default());
        let pipelines = &self.devices.needed()?.pipelines;
        let textures =
            canvas.textures.as_mut().ok_or_else(|| Error::device("no frame was recorded"))?;
        let frame = (&canvas.composition, textures);
        let between = Between::draw(pipelines, first, frame, (encoder, steps[0].1.size));
        let (pass, blends) =
            (&mut begin_pass(encoder, view, black), target.blends_on(&pipelines.device));
        between.stretch(pipelines, last, pass, (target, placement.bounds), blends);
        Ok(())
    }
}
