//! Which adapter to try after a device has failed, and when. The window and the renderer share these rules.

use std::time::Duration;

use web_time::Instant;
use wgpu::{AdapterInfo, DeviceType};

use super::adapters::Wanted;
use super::gpu::Setback;
use crate::Error;

/// Devices that an adapter may lose in a row, and still be opened again.
const RETRIES: u32 = 3;
/// Seconds between attempts to open a device after a loss. Resetting a driver takes a few seconds,
/// and installing one a minute or two.
const PAUSES: [f64; 10] = [0.25, 0.5, 1.0, 2.0, 4.0, 8.0, 15.0, 30.0, 30.0, 30.0];

#[derive(Debug, Default)]
pub(crate) struct Recovery {
    shunned: Vec<AdapterInfo>,
    /// The adapter that was opened last.
    adapter: Option<AdapterInfo>,
    /// Devices lost since one last proved sound.
    losses: u32,
    /// After a loss, the attempts that have failed since.
    attempts: Option<usize>,
    next: Next,
}

#[derive(Clone, Copy, Debug, Default)]
enum Next {
    #[default]
    Now,
    At(Instant),
    Never,
}

impl Recovery {
    /// Whether to try to open a device.
    pub fn is_due(&self) -> bool {
        match self.next {
            Next::Now => true,
            Next::At(time) => Instant::now() >= time,
            Next::Never => false,
        }
    }

    pub fn wanted(&self) -> Wanted {
        let was_card = self.adapter.as_ref().is_some_and(|it| it.device_type != DeviceType::Cpu);
        // Software drivers are there all through a reset, so only the last attempt takes one.
        let hardware_only =
            was_card && self.attempts.is_some_and(|attempts| attempts < PAUSES.len());
        Wanted { shunned: self.shunned.clone(), hardware_only, low_power: false }
    }

    pub fn opened(&mut self, adapter: AdapterInfo) {
        (self.adapter, self.attempts, self.next) = (Some(adapter), None, Next::Never);
    }

    /// Notes that no adapter could be opened. That is final, unless a device was lost before.
    pub fn failed_to_open(&mut self) {
        let pause = self.attempts.and_then(|attempts| PAUSES.get(attempts));
        self.next = pause.map_or(Next::Never, |&pause| {
            Next::At(Instant::now() + Duration::from_secs_f64(pause))
        });
        self.attempts = self.attempts.map(|attempts| attempts + 1);
    }

    /// Makes another attempt due, because other adapters would do now.
    pub fn reconsider(&mut self) {
        self.next = Next::Now;
    }

    /// Notes that the device works, so that its loss would not be one of a series.
    pub fn proved_sound(&mut self) {
        self.losses = 0;
    }

    /// Notes that the device in use is given up, and gives the reason.
    pub fn give_up(&mut self, setback: Setback) -> Error {
        self.next = Next::Now;
        let why = match setback {
            Setback::Lost(why) if self.losses < RETRIES => {
                log::warn!("opening the device again: {why}");
                (self.losses, self.attempts) = (self.losses + 1, Some(0));
                return why;
            }
            Setback::Lost(why) => {
                self.attempts = Some(0);
                why
            }
            Setback::Unfit(why) => why,
        };
        log::warn!("giving up the adapter: {why}");
        self.shunned.extend(self.adapter.take());
        self.losses = 0;
        why
    }

    /// Whether a device was lost, and none has been opened since.
    #[cfg(feature = "window")]
    pub fn follows_a_loss(&self) -> bool {
        self.attempts.is_some()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::renderer::adapters::tests::info;

    fn lost() -> Setback {
        Setback::Lost(Error::device_lost("reset"))
    }

    #[test]
    fn a_lost_card_is_tried_again_after_growing_pauses() {
        let mut recovery = Recovery::default();
        recovery.opened(info(DeviceType::DiscreteGpu, wgpu::Backend::Dx12));
        recovery.give_up(lost());
        assert!(recovery.is_due());
        for pause in PAUSES {
            assert!(recovery.wanted().hardware_only);
            let earliest = Instant::now() + Duration::from_secs_f64(pause);
            recovery.failed_to_open();
            assert!(matches!(recovery.next, Next::At(time) if time >= earliest));
        }
        assert!(!recovery.wanted().hardware_only);
        recovery.failed_to_open();
        assert!(matches!(recovery.next, Next::Never));
    }

    #[test]
    fn a_machine_without_a_gpu_is_searched_once() {
        let mut recovery = Recovery::default();
        assert!(recovery.is_due());
        recovery.failed_to_open();
        assert!(matches!(recovery.next, Next::Never));
    }

    #[test]
    fn an_adapter_is_shunned_at_its_fourth_loss_in_a_row() {
        let card = info(DeviceType::DiscreteGpu, wgpu::Backend::Vulkan);
        let mut recovery = Recovery::default();
        for loss in 1..=7 {
            assert_eq!(recovery.wanted().shunned, []);
            recovery.opened(card.clone());
            if loss == 4 {
                recovery.proved_sound();
            }
            recovery.give_up(lost());
        }
        assert_eq!(recovery.wanted().shunned, [card]);
        assert!(recovery.is_due() && !recovery.wanted().hardware_only);
    }
}
