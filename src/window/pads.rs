//! From gilrs's events to ours.

use gilrs::ev::filter::axis_dpad_to_button;
use gilrs::{Axis, Button, EventType, Filter, GamepadId, Gilrs, GilrsBuilder};
use glam::DVec2;

use super::{Event, Gamepad, Pad, PadEvent, Stick};

/// A stick or a trigger that has moved less than this is at rest. Worn ones do not come all the way back.
const DEAD_ZONE: f64 = 0.15;

pub(super) struct Pads {
    gilrs: Option<Gilrs>,
    /// In a browser, gilrs's own list may keep a gamepad that is gone.
    connected: Vec<GamepadId>,
}

impl Default for Pads {
    fn default() -> Self {
        // Its own filters would add a second dead zone.
        let builder = GilrsBuilder::new().with_default_filters(false).set_update_state(false);
        let gilrs = builder.with_force_feedback(false).build();
        let gilrs = gilrs.map_err(|why| log::warn!("there are no gamepads: {why}")).ok();
        let connected = gilrs.iter().flat_map(Gilrs::gamepads).map(|(id, _)| id).collect();
        Self { gilrs, connected }
    }
}

impl Pads {
    /// Gives the presses since the last call, and whatever else differs from what the game `knows`.
    /// Without the focus, every gamepad is at rest.
    pub fn poll(&mut self, knows: &[Gamepad], has_focus: bool) -> Vec<Event> {
        let Some(gilrs) = &mut self.gilrs else { return Vec::new() };
        let mut presses = Vec::new();
        while let Some(event) = gilrs.next_event().filter_ev(&axis_dpad_to_button, gilrs) {
            gilrs.update(&event);
            let id = event.id;
            match event.event {
                EventType::Connected if !self.connected.contains(&id) => self.connected.push(id),
                EventType::Disconnected => self.connected.retain(|it| *it != id),
                EventType::ButtonPressed(it, _) => {
                    presses.push((id, named(it).map(PadEvent::Down)))
                }
                EventType::ButtonReleased(it, _) => presses.push((id, named(it).map(PadEvent::Up))),
                _ => {}
            }
        }
        let number = |id: GamepadId| usize::from(id) as u32;
        let is_gone = |known: &u32| self.connected.iter().all(|&id| number(id) != *known);
        let gone = knows.iter().map(Gamepad::number).filter(is_gone);
        let mut events: Vec<_> =
            gone.map(|it| Event::Gamepad(it, PadEvent::Disconnected)).collect();
        for &id in &self.connected {
            let mut tell = |event| events.push(Event::Gamepad(number(id), event));
            let known = knows.iter().find(|known| known.number() == number(id));
            if known.is_none() {
                tell(PadEvent::Connected);
            }
            if has_focus {
                presses.iter().filter(|it| it.0 == id).filter_map(|it| it.1).for_each(&mut tell);
                moves(known.unwrap_or(&Gamepad::new(0)), gilrs.gamepad(id), tell);
            }
        }
        events
    }
}

/// A stick may move hundreds of times a second, so it is read once a frame.
fn moves(known: &Gamepad, pad: gilrs::Gamepad<'_>, mut tell: impl FnMut(PadEvent)) {
    let live = |amount: f64| ((amount - DEAD_ZONE) / (1.0 - DEAD_ZONE)).clamp(0.0, 1.0);
    for (stick, x, y) in [
        (Stick::Left, Axis::LeftStickX, Axis::LeftStickY),
        (Stick::Right, Axis::RightStickX, Axis::RightStickY),
    ] {
        let lean = DVec2::new(pad.value(x).into(), (-pad.value(y)).into());
        let lean = lean.normalize_or_zero() * live(lean.length());
        if lean != known.stick(stick) {
            tell(PadEvent::Stick(stick, lean));
        }
    }
    let pull = |trigger| pad.button_data(trigger).map_or(0.0, |it| live(it.value().into()));
    let pulls = [Button::LeftTrigger2, Button::RightTrigger2].map(pull);
    if pulls != known.triggers() {
        tell(PadEvent::Triggers(pulls));
    }
}

fn named(button: Button) -> Option<Pad> {
    Some(match button {
        Button::South => Pad::South,
        Button::East => Pad::East,
        Button::West => Pad::West,
        Button::North => Pad::North,
        Button::DPadUp => Pad::Up,
        Button::DPadDown => Pad::Down,
        Button::DPadLeft => Pad::Left,
        Button::DPadRight => Pad::Right,
        Button::LeftTrigger => Pad::LeftShoulder,
        Button::RightTrigger => Pad::RightShoulder,
        Button::LeftTrigger2 => Pad::LeftTrigger,
        Button::RightTrigger2 => Pad::RightTrigger,
        Button::LeftThumb => Pad::LeftStick,
        Button::RightThumb => Pad::RightStick,
        Button::Start => Pad::Start,
        Button::Select => Pad::Select,
        Button::C | Button::Z | Button::Mode | Button::Unknown => return None,
    })
}
