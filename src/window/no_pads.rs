//! Stands in for `pads` without the feature `gamepad`.

use super::{Event, Gamepad, PadEvent};

#[derive(Default)]
pub(super) struct Pads(());

impl Pads {
    /// A replay may have left some behind.
    pub fn poll(&mut self, knows: &[Gamepad], _has_focus: bool) -> Vec<Event> {
        knows.iter().map(|pad| Event::Gamepad(pad.number(), PadEvent::Disconnected)).collect()
    }
}
