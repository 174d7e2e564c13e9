//! Recording a frame for Quarrel's own window, and putting it there at any scale.

use glam::UVec2;

use crate::draw::fill::Placement;
use crate::gpu::canvas::{FORMAT, begin_pass};
use crate::gpu::present::{Between, Presenting};
use crate::{Canvas, Color, DrawList, Error, Fit, Mode, Rect, Renderer, Result, Spelling, Target};

/// How the window can show a frame.
pub(crate) enum Way {
    /// It is recorded, and can be presented.
    Present(Plan),
    /// It is in main memory, since the device cannot present it yet.
    Copy,
    /// The device cannot present it exactly.
    Never(Error),
}

/// How a recorded frame gets onto the window.
pub(crate) enum Plan {
    /// A whole number enlarges it.
    Whole(Fit),
    /// It is presented on a picture of the size `between`, which is then stretched over `bounds`.
    Stretched { between: UVec2, bounds: Rect, spellings: [Spelling; 2] },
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
        let way = match self.plan(placement, target, copies) {
            Err(why) => Ok(Way::Never(why)),
            Ok(None) => {
                self.devices.needed()?.checker.attend();
                self.stats.note(Mode::Auto, Mode::Cpu, super::on_device::CHECKING);
                self.draw_on_cpu(&list.0, canvas);
                Ok(Way::Copy)
            }
            Ok(Some(plan)) => {
                self.paint(&list.0, canvas, Some(encoder), wait).map(|_| Way::Present(plan))
            }
        };
        self.measure_device(false);
        way
    }

    /// The plan for the frame of the layout, or `None` if the window `copies` and has to for now.
    fn plan(&mut self, placement: Placement, target: Target, copies: bool) -> Result<Option<Plan>> {
        let largest = self.devices.needed()?.pipelines.device.limits().max_texture_dimension_2d;
        let (frame, wait) = (&self.layout.composition, self.mode.names_a_path() || !copies);
        let (what, between) = (Presenting::of(frame), frame.size_to_stretch(placement));
        let whole = placement.whole(frame.size);
        let mut spelling = |what, target| -> Result<_> {
            // A browser cannot wait, so there the default serves until the verdict is in.
            Ok(self.presenting(what, target, wait)?.or((!copies).then(Spelling::default)))
        };
        match whole {
            Some(fit) => Ok(spelling(what, target)?.map(|_| Plan::Whole(fit))),
            None if between.max_element() <= largest => {
                let first = spelling(what, Target::new(FORMAT, between))?;
                let both = first.zip(spelling(Presenting::Stretch, target)?);
                let bounds = placement.bounds;
                Ok(both.map(|both| Plan::Stretched { between, bounds, spellings: both.into() }))
            }
            None if copies => Ok(None),
            None => Err(Error::device("the canvas is too large for it to stretch")),
        }
    }

    /// Puts a canvas that was just recorded on the window's `view`, on black.
    pub(crate) fn show(
        &mut self,
        canvas: &mut Canvas,
        encoder: &mut wgpu::CommandEncoder,
        (view, target): (&wgpu::TextureView, Target),
        plan: Plan,
    ) -> Result {
        let black = Some(Color::BLACK.word());
        let (size, bounds, [first, last]) = match plan {
            Plan::Stretched { between, bounds, spellings } => (between, bounds, spellings),
            Plan::Whole(fit) => {
                canvas.textures.iter_mut().for_each(|textures| textures.between = None);
                return self.present_at(canvas, &mut begin_pass(encoder, view, black), target, fit);
            }
        };
        let pipelines = &self.devices.needed()?.pipelines;
        let textures =
            canvas.textures.as_mut().ok_or_else(|| Error::device("no frame was recorded"))?;
        let frame = (&canvas.composition, textures);
        let between = Between::draw(pipelines, first, frame, (encoder, size));
        let (pass, blends) =
            (&mut begin_pass(encoder, view, black), target.blends_on(&pipelines.device));
        between.stretch(pipelines, last, pass, (target, bounds), blends);
        Ok(())
    }
}
