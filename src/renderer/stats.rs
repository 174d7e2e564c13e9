//! What is said of a frame after it is drawn.

use super::Mode;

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
}

impl Stats {
    /// Says which renderer draws under `mode`, and logs the reason whenever it changes.
    pub(super) fn note(&mut self, mode: Mode, renderer: Mode, reason: &str) {
        if self.reason != reason {
            reason.clone_into(&mut self.reason);
            let is_setback = (mode, renderer) == (Mode::Gpu, Mode::Cpu);
            let level = if is_setback { log::Level::Warn } else { log::Level::Info };
            log::log!(level, "{renderer} draws: {reason}");
        }
        self.renderer = renderer;
    }
}
