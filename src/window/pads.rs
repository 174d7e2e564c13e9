//! From gilrs's events to ours.

use std::collections::BTreeMap;

use gilrs::{Axis, Button, EventType, Gilrs};
#[cfg(not(any(windows, target_os = "macos", target_family = "wasm")))]
use gilrs_udev as gilrs;
use glam::DVec2;

use super::{Event, Pad, PadEvent, Stick};

/// A stick that leans less than this is at rest. Worn ones do not come all the way back.
const DEAD_ZONE: f64 = 0.15;

pub(super) struct Pads {
    gilrs: Option<Gilrs>,
    /// For each gamepad that the game knows of, what it was last told of its sticks and triggers.
    told: BTreeMap<u32, [PadEvent; 3]>,
}

impl Pads {
    pub fn new() -> Self {
        let gilrs = Gilrs::new().inspect_err(|why| log::warn!("there are no gamepads: {why}"));
        Self { gilrs: gilrs.ok(), told: BTreeMap::new() }
    }

    /// Without the focus, the game hears only of gamepads that come and go.
    pub fn poll(&mut self, has_focus: bool, mut feed: impl FnMut(Event)) {
        let Some(gilrs) = &mut self.gilrs else { return };
        let at_rest = positions([DVec2::ZERO; 2], [0.0; 2]);
        let mut tell = |told: &mut BTreeMap<_, _>, id: gilrs::GamepadId, event: PadEvent| {
            let number = usize::from(id) as u32;
            let is_news = match event {
                PadEvent::Connected => {
                    !told.contains_key(&number) && told.insert(number, at_rest).is_none()
                }
                PadEvent::Disconnected => told.remove(&number).is_some(),
                _ => has_focus,
            };
            if is_news {
                feed(Event::Gamepad(number, event));
            }
        };
        while let Some(gilrs::Event { id, event, .. }) = gilrs.next_event() {
            let event = match event {
                EventType::Connected => Some(PadEvent::Connected),
                EventType::Disconnected => Some(PadEvent::Disconnected),
                EventType::ButtonPressed(button, _) => named(button).map(PadEvent::Down),
                EventType::ButtonReleased(button, _) => named(button).map(PadEvent::Up),
                _ => None,
            };
            event.into_iter().for_each(|event| tell(&mut self.told, id, event));
        }
        // A stick may move hundreds of times a second, so it is read once a frame.
        for (id, pad) in gilrs.gamepads() {
            // Those that were there at the start have had no event.
            tell(&mut self.told, id, PadEvent::Connected);
            let sticks =
                [(Axis::LeftStickX, Axis::LeftStickY), (Axis::RightStickX, Axis::RightStickY)];
            let sticks =
                sticks.map(|(x, y)| DVec2::new(pad.value(x).into(), (-pad.value(y)).into()));
            let pull = |trigger| pad.button_data(trigger).map_or(0.0, |it| it.value().into());
            let triggers = [Button::LeftTrigger2, Button::RightTrigger2].map(pull);
            let now = if has_focus { positions(sticks, triggers) } else { at_rest };
            let before = self.told.insert(usize::from(id) as u32, now).unwrap_or(at_rest);
            for (event, _) in now.into_iter().zip(before).filter(|(now, before)| now != before) {
                tell(&mut self.told, id, event);
            }
        }
    }
}

fn positions(sticks: [DVec2; 2], triggers: [f64; 2]) -> [PadEvent; 3] {
    let [left, right] = sticks.map(|lean| {
        let length = ((lean.length() - DEAD_ZONE) / (1.0 - DEAD_ZONE)).min(1.0);
        if length > 0.0 { lean.normalize_or_zero() * length } else { DVec2::ZERO }
    });
    [
        PadEvent::Stick(Stick::Left, left),
        PadEvent::Stick(Stick::Right, right),
        PadEvent::Triggers(triggers),
    ]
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
