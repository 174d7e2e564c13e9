//! What is said of a frame after it is drawn.

use std::time::Duration;

use super::Mode;
#[cfg(feature = "gpu")]
use crate::gpu::Cost;

/// How the last frame was drawn.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Stats {
    /// The renderer that drew: never [`Mode::Auto`] or [`Mode::Gpu`].
    pub renderer: Mode,
    /// Why it was that one.
    pub reason: String,
    /// Draws, or for compute tiles, batches.
    pub draw_calls: u32,
    /// Bytes sent to the GPU.
    pub uploaded_bytes: u64,
    /// Compute dispatches.
    pub dispatches: u32,
    /// Copy commands, to the GPU and within it. The one that fetches `gpu_time` is not counted.
    pub copies: u32,
    /// Bytes in the buffers and textures that the renderer and its canvases keep on the device.
    /// A driver adds its own padding and its pipelines.
    pub gpu_bytes: u64,
    /// The time that a GPU took over the frame's uploads and drawing, without presenting. The
    /// renderer never waits for it, so after `record` it is that of a frame a little earlier.
    ///
    /// It needs wgpu's `TIMESTAMP_QUERY`, which Quarrel asks for on the devices that it opens.
    pub gpu_time: Option<Duration>,
}

impl Stats {
    /// Says which renderer draws under `mode`, and logs the reason whenever it changes.
    pub(super) fn note(&mut self, mode: Mode, renderer: Mode, reason: &str) {
        if self.reason != reason {
            reason.clone_into(&mut self.reason);
            let level = match (mode, renderer) {
                (Mode::Gpu, Mode::Cpu) => log::Level::Warn,
                // The reason for one path may change with every frame.
                (_, Mode::Quads | Mode::Tiles) if renderer == self.renderer => log::Level::Debug,
                _ => log::Level::Info,
            };
            log::log!(level, "{renderer} draws: {reason}");
        }
        self.renderer = renderer;
    }

    /// Notes that the frame has asked nothing of a GPU.
    pub(super) fn clear_cost(&mut self) {
        let (renderer, reason) = (self.renderer, std::mem::take(&mut self.reason));
        *self = Self { renderer, reason, ..Self::default() };
    }

    #[cfg(feature = "gpu")]
    pub(super) fn set_cost(&mut self, cost: Cost) {
        Cost {
            draw_calls: self.draw_calls,
            dispatches: self.dispatches,
            copies: self.copies,
            uploaded_bytes: self.uploaded_bytes,
        } = cost;
    }
}

impl super::Renderer {
    /// Ends a frame's statistics with what its device says now. `own` is whether the frame went
    /// into an encoder of the renderer's own.
    #[cfg_attr(not(feature = "gpu"), expect(unused_variables))]
    pub(super) fn measure_device(&mut self, own: bool) {
        #[cfg(feature = "gpu")]
        if let Ok(gpu) = &mut self.devices.gpu {
            let on_gpu = matches!(self.stats.renderer, Mode::Quads | Mode::Tiles);
            self.stats.gpu_time = on_gpu.then(|| gpu.painter(own).latest_time()).flatten();
            self.stats.gpu_bytes = gpu.pipelines.ledger.bytes();
        }
    }
}
