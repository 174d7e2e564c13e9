//! A gamepad's buttons and sticks.

use glam::DVec2;

use super::buttons::Buttons;

/// How far a stick leans along an axis to count as a direction. It is the sine of 22.5 degrees, which
/// gives all eight directions an equal part of the rim.
const LEANING: f64 = 0.383;

/// A gamepad's button, by its place. A window reads gamepads only with the feature `gamepad`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "replay", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub enum Pad {
    /// The lowest of the four under the right thumb: an Xbox's A, or a PlayStation's cross.
    South,
    /// The right one of those.
    East,
    /// The left one.
    West,
    /// The highest one.
    North,
    /// Up on the directional pad.
    Up,
    /// Down on it.
    Down,
    /// Left on it.
    Left,
    /// Right on it.
    Right,
    /// The button above the left trigger.
    LeftShoulder,
    /// The button above the right trigger.
    RightShoulder,
    /// The left trigger, when it is pulled most of the way.
    LeftTrigger,
    /// The right trigger, likewise.
    RightTrigger,
    /// The left stick, pushed in.
    LeftStick,
    /// The right stick, pushed in.
    RightStick,
    /// Start, Menu or Options.
    Start,
    /// Select, Back or Share.
    Select,
}

/// One of a gamepad's two sticks.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "replay", derive(serde::Serialize, serde::Deserialize))]
pub enum Stick {
    /// The one under the left thumb.
    Left,
    /// The one under the right thumb.
    Right,
}

/// Something that happened on one gamepad.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "replay", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub enum PadEvent {
    /// It was plugged in, or was there at the start. A browser tells of it at its first press.
    Connected,
    /// It is gone, and nothing on it is held any more.
    Disconnected,
    /// A button went down.
    Down(Pad),
    /// It came up.
    Up(Pad),
    /// A stick moved here: see [`Gamepad::stick`].
    Stick(Stick, DVec2),
    /// The left and the right trigger are now pulled so far: see [`Gamepad::triggers`].
    Triggers([f64; 2]),
}

/// One gamepad, as [`Input::gamepads`](crate::Input::gamepads) gives it.
#[derive(Clone, Debug)]
pub struct Gamepad {
    number: u32,
    pub(super) buttons: Buttons<Pad>,
    sticks: [DVec2; 2],
    triggers: [f64; 2],
}

impl Gamepad {
    pub(super) fn new(number: u32) -> Self {
        Self { number, buttons: Buttons::default(), sticks: [DVec2::ZERO; 2], triggers: [0.0; 2] }
    }

    /// A number that it keeps while it is connected.
    pub fn number(&self) -> u32 {
        self.number
    }

    /// Whether it is down now.
    pub fn held(&self, button: Pad) -> bool {
        self.buttons.held.contains(&button)
    }

    /// Whether it went down since the last update.
    pub fn pressed(&self, button: Pad) -> bool {
        self.buttons.pressed.contains(&button)
    }

    /// Whether it came up since the last update.
    pub fn released(&self, button: Pad) -> bool {
        self.buttons.released.contains(&button)
    }

    /// Where a stick leans, with y down and a length of at most 1. Near its middle it is exactly zero.
    pub fn stick(&self, stick: Stick) -> DVec2 {
        self.sticks[stick as usize]
    }

    /// How far the left and the right trigger are pulled, from 0 to 1.
    pub fn triggers(&self) -> [f64; 2] {
        self.triggers
    }

    /// The directional pad and the left stick together: -1, 0 or 1 along each axis.
    pub fn direction(&self) -> DVec2 {
        let way = |button: Pad, lean: f64| f64::from(self.held(button) || lean > LEANING);
        let DVec2 { x, y } = self.stick(Stick::Left);
        DVec2::new(way(Pad::Right, x) - way(Pad::Left, -x), way(Pad::Down, y) - way(Pad::Up, -y))
    }

    pub(super) fn apply(&mut self, event: PadEvent) {
        match event {
            PadEvent::Connected | PadEvent::Disconnected => {}
            PadEvent::Down(button) => self.buttons.press(button),
            PadEvent::Up(button) => self.buttons.release(button),
            PadEvent::Stick(stick, lean) => self.sticks[stick as usize] = lean,
            PadEvent::Triggers(pulls) => self.triggers = pulls,
        }
    }

    pub(super) fn let_go(&mut self) {
        self.buttons.release_all();
        (self.sticks, self.triggers) = Default::default();
    }

    /// Forgets what one update has seen.
    pub(super) fn advance(&mut self) {
        self.buttons.advance();
    }
}
