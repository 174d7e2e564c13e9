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
    /// It is in main memory, since the device cannot present it yet.
    Copy,
    /// The device cannot present it exactly.
    Never(Error),
}

/// The picture that a frame is presented on before it is stretched, unless a whole number enlarges it.
fn between(frame: &Composition, placement: Placement) -> Option<Target> {
    let is_stretched = placement.whole(frame.size).is_none();
    is_stretched.then(|| Target::new(FORMAT, frame.size_to_stretch(placement)))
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
        let frame = &self.layout.composition;
        let (what, between) = (Presenting::of(frame), between(frame, placement));
        let largest = self.devices.needed()?.pipelines.device.limits().max_texture_dimension_2d;
        let verdict = match between {
            None => self.presenting(what, target, wait || !copies),
            Some(between) if between.size.max_element() <= largest => {
                let first = self.presenting(what, between, wait || !copies);
                let last = self.presenting(Presenting::Stretch, target, wait || !copies);
                first.and_then(|first| Ok(first.and(last?)))
            }
            Some(_) if copies => Ok(None),
            Some(_) => Err(Error::device("the canvas is too large for it to stretch")),
        };
        let way = match verdict {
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
        let frame = &canvas.composition;
        let (what, size) = (Presenting::of(frame), frame.size_to_stretch(placement));
        // A browser cannot wait, so there the default serves until the verdict is in.
        let first = self.presenting(what, Target::new(FORMAT, size), true)?.unwrap_or_default();
        let last = self.presenting(Presenting::Stretch, target, true)?.unwrap_or_default();
        let pipelines = &self.devices.needed()?.pipelines;
        let textures =
            canvas.textures.as_mut().ok_or_else(|| Error::device("no frame was recorded"))?;
        let frame = (&canvas.composition, textures);
        let between = Between::draw(pipelines, first, frame, (encoder, size));
        let (pass, blends) =
            (&mut begin_pass(encoder, view, black), target.blends_on(&pipelines.device));
        between.stretch(pipelines, last, pass, (target, placement.bounds), blends);
        Ok(())
    }
}
