//! Putting a recorded canvas on a target, in a way that has been checked.

use std::pin::pin;

use glam::UVec2;

use super::waiting::advance;
use crate::doctor::search::Question;
use crate::gpu::canvas::Textures;
use crate::gpu::present::{self, Presenting};
use crate::{Canvas, Error, Fit, Renderer, Result, Spelling, Target};

impl Renderer {
    /// Enlarges a recorded canvas into `pass`, by the whole number and at the place that
    /// [`Fit`](crate::Fit) gives. The letterbox keeps what the pass had, as do transparent pixels.
    ///
    /// Opaque pixels reach RGBA and BGRA targets unchanged, whether those are sRGB or not. Float
    /// targets with red, green and blue get linear light.
    ///
    /// Nothing else can draw in your pass, so the first call for each kind of target waits for one
    /// small pipeline and its check.
    ///
    /// It draws nothing and gives an error if the picture would be wrong: if the driver fails that
    /// check in every spelling, if the target does not hold colours, or if the canvas may be
    /// translucent and the device cannot blend on the target.
    pub fn present(
        &mut self,
        canvas: &mut Canvas,
        pass: &mut wgpu::RenderPass<'_>,
        target: Target,
    ) -> Result {
        self.present_at(canvas, pass, target, Fit::new(canvas.size(), target.size))
    }

    pub(super) fn present_at(
        &mut self,
        canvas: &mut Canvas,
        pass: &mut wgpu::RenderPass<'_>,
        target: Target,
        fit: Fit,
    ) -> Result {
        let device = &self.devices.needed()?.pipelines.device;
        let recorded = |it: &&mut Textures| canvas.on_device && it.pipelines.device == *device;
        let textures = canvas.textures.as_mut().filter(recorded).ok_or_else(|| {
            Error::invalid("the canvas must be recorded on this device before it is presented")
        })?;
        let blends = target.blends_on(device);
        // A browser cannot wait, so there the default serves until the verdict is in.
        let spelling = self.presenting(Presenting::of(&canvas.composition), target, true)?;
        if canvas.translucent && !blends {
            return Err(Error::Unsupported(format!(
                "the canvas may have translucent pixels, and this device cannot blend on {:?}: use \
                 Rgba16Float, or open the device with FLOAT32_BLENDABLE",
                target.format
            )));
        }
        let (pipelines, frame) =
            (&self.devices.needed()?.pipelines, (&canvas.composition, textures));
        present::present(
            pipelines,
            spelling.unwrap_or_default(),
            frame,
            pass,
            (target, fit),
            blends,
        );
        Ok(())
    }

    /// The spelling to present in, or `None` while that is being found out.
    pub(super) fn presenting(
        &mut self,
        what: Presenting,
        target: Target,
        wait: bool,
    ) -> Result<Option<Spelling>> {
        let (checking, target) = (self.devices.checking, Target { size: UVec2::ZERO, ..target });
        let gpu = self.devices.needed()?;
        let objection = gpu.targets.entry(target).or_insert_with(|| {
            let objection = advance(pin!(target.objection(&gpu.pipelines.device))).flatten();
            for what in [Presenting::Further, Presenting::Planes] {
                if objection.is_none() {
                    gpu.checker.expect(Question::Present { what, target });
                }
            }
            objection
        });
        if let Some(why) = objection {
            return Err(Error::Unsupported(format!("the canvas cannot be presented: {why}")));
        }
        let verdict = gpu.verdict(Question::Present { what, target }, checking, wait).transpose();
        verdict
            .map_err(|why| Error::device(format!("the canvas cannot be presented exactly: {why}")))
    }
}
