//! One input model for keys, the mouse, touch and gamepads, in canvas coordinates.

use std::path::PathBuf;

use glam::{DVec2, UVec2};

use super::buttons::Buttons;
use super::gamepad::{Gamepad, Pad, PadEvent, Stick};

/// A key, by its place on the keyboard. Android's Back is [`Key::Escape`].
pub use winit::keyboard::KeyCode as Key;

/// Seconds that a first finger waits for a second before it counts as the primary button.
const SECOND_FINGER: f64 = 0.12;
/// The most seconds between two reports of a mouse that is being moved.
const MOUSE_PAUSE: f64 = 0.1;

/// Anything that can be held down. A [`Key`] or a [`Pad`] converts into one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "replay", derive(serde::Serialize, serde::Deserialize))]
pub enum Button {
    /// The left mouse button, or one finger.
    Primary,
    /// The right mouse button, or two fingers.
    Secondary,
    /// The middle mouse button.
    Middle,
    /// A key.
    Key(Key),
    /// A button of any gamepad.
    Pad(Pad),
}

impl From<Pad> for Button {
    fn from(button: Pad) -> Self {
        Self::Pad(button)
    }
}

impl From<Key> for Button {
    fn from(key: Key) -> Self {
        Self::Key(key)
    }
}

/// The keys that change what others mean, on either side of the keyboard.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "replay", derive(serde::Serialize, serde::Deserialize))]
pub struct Modifiers {
    /// Shift.
    pub shift: bool,
    /// Control.
    pub control: bool,
    /// Alt, or a Mac's Option.
    pub alt: bool,
    /// The Windows key, or a Mac's Command.
    pub logo: bool,
}

/// A finger on the screen. Its positions are in canvas pixels.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Touch {
    /// A number that it keeps until it is lifted.
    pub finger: u64,
    /// Where it came down.
    pub start: DVec2,
    /// Where it is now.
    pub at: DVec2,
}

/// A kind of device that the player uses.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum InputDevice {
    /// A keyboard or a mouse.
    #[default]
    KeysAndMouse,
    /// Any gamepad.
    Gamepad,
    /// A touch screen.
    Touch,
}

impl InputDevice {
    /// The one that the player has used for an event. Letting go is no use of it. A mouse that lies idle
    /// reports its place when a window comes under it, so a move counts only if the mouse `was_moving`.
    fn of(event: &Event, was_moving: bool) -> Option<Self> {
        match event {
            Event::Down(Button::Pad(_)) | Event::Gamepad(_, PadEvent::Down(_)) => {
                Some(Self::Gamepad)
            }
            Event::Gamepad(_, PadEvent::Stick(_, lean)) if *lean != DVec2::ZERO => {
                Some(Self::Gamepad)
            }
            Event::Down(_) | Event::Wheel(_) => Some(Self::KeysAndMouse),
            Event::Pointer(_) if was_moving => Some(Self::KeysAndMouse),
            Event::Touch(..) => Some(Self::Touch),
            _ => None,
        }
    }
}

/// Something that the player did. Positions are in canvas pixels.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "replay", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub enum Event {
    /// A key or a mouse button went down, or the keyboard repeated one that is held.
    Down(Button),
    /// It came up.
    Up(Button),
    /// These are held from now on.
    Modifiers(Modifiers),
    /// This was typed, in the player's own layout, with any dead key or input method.
    Text(String),
    /// An input method is working on this text, which is not typed yet.
    Composing(String),
    /// This was pasted from the clipboard.
    Paste(String),
    /// The mouse moved here.
    Pointer(DVec2),
    /// The wheel turned by this many lines, away from the player.
    Wheel(f64),
    /// The finger of this number touched here, or moved here.
    Touch(u64, DVec2),
    /// The finger was lifted.
    Lift(u64),
    /// The system took the finger away, as for a gesture of its own. That presses nothing.
    CancelTouch(u64),
    /// A file was dropped on the window.
    File(PathBuf),
    /// Something happened on the gamepad of this [number](Gamepad::number).
    Gamepad(u32, PadEvent),
    /// The canvas has this size from now on, as [`Fill::Grow`](crate::Fill::Grow) makes it follow the window.
    Resized(UVec2),
    /// The focus was taken away, so nothing is held any more.
    Cancel,
}

/// What is held now, and what has happened since the last update. A tap that begins and ends
/// between two updates still counts as pressed and released.
#[derive(Clone, Debug, Default)]
pub struct Input {
    buttons: Buttons<Button>,
    gamepads: Vec<Gamepad>,
    /// A size that the scene has yet to take.
    pub(super) resized: Option<UVec2>,
    events: Vec<Event>,
    /// Those that are held now, and those that have been since the last update.
    held_modifiers: Modifiers,
    recent_modifiers: Modifiers,
    text: String,
    composing: String,
    pointer: DVec2,
    wheel: f64,
    files: Vec<PathBuf>,
    /// In the order in which they touched.
    touches: Vec<Touch>,
    new_touches: Vec<Touch>,
    device: InputDevice,
    /// Seconds for which the mouse still counts as moving, after an earlier update saw it move.
    mouse_stirs: f64,
    /// Where the mouse last clicked since the last update.
    click: Option<DVec2>,
    /// How long a first finger has been waiting to see whether a second follows.
    undecided: Option<f64>,
}

impl Input {
    /// Whether it is down now.
    pub fn held(&self, button: impl Into<Button>) -> bool {
        self.buttons.held.contains(&button.into())
    }

    /// Whether it went down since the last update.
    pub fn pressed(&self, button: impl Into<Button>) -> bool {
        self.buttons.pressed.contains(&button.into())
    }

    /// Whether anything went down since the last update.
    pub fn any_pressed(&self) -> bool {
        !self.buttons.pressed.is_empty()
    }

    /// Whether it came up since the last update.
    pub fn released(&self, button: impl Into<Button>) -> bool {
        self.buttons.released.contains(&button.into())
    }

    /// All that has happened since the last update, in order and with a held key's repeats, as a text
    /// field needs. Of the mouse's moves in a row there is only the last.
    pub fn events(&self) -> &[Event] {
        &self.events
    }

    /// The modifiers that have been held since the last update, so that a quick shortcut is seen whole.
    /// Android tells of none.
    pub fn modifiers(&self) -> Modifiers {
        self.recent_modifiers
    }

    /// What was typed since the last update, with repeats. It has no shortcuts, and no control
    /// characters such as Enter or Backspace.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// What an input method has not finished yet, to be shown at the caret. See
    /// [`set_typing`](crate::WindowControls::set_typing).
    pub fn composing(&self) -> &str {
        &self.composing
    }

    /// The text that was last pasted since the last update, with the system's shortcut or with
    /// [`paste`](crate::WindowControls::paste). It may have several lines, each ended by `\n` alone.
    pub fn pasted(&self) -> Option<&str> {
        self.events.iter().rev().find_map(|event| match event {
            Event::Paste(text) => Some(text.as_str()),
            _ => None,
        })
    }

    /// The gamepads that are connected, by their numbers, for a game of several players.
    pub fn gamepads(&self) -> &[Gamepad] {
        &self.gamepads
    }

    /// Like [`Gamepad::stick`], for the gamepad on which that stick leans the most.
    pub fn stick(&self, stick: Stick) -> DVec2 {
        let sticks = self.gamepads.iter().map(|pad| pad.stick(stick));
        sticks.max_by(|a, b| a.length_squared().total_cmp(&b.length_squared())).unwrap_or_default()
    }

    /// Every finger that is down, in the order in which they touched.
    pub fn touches(&self) -> &[Touch] {
        &self.touches
    }

    /// The fingers that came down since the last update, as they were then. Some may be lifted already.
    pub fn new_touches(&self) -> &[Touch] {
        &self.new_touches
    }

    /// Where any finger has just come down, or the mouse has just clicked. Unlike [`Button::Primary`], it
    /// does not wait for a second finger, so a button on the screen works while a thumb is on a stick.
    pub fn tapped(&self) -> Option<DVec2> {
        self.new_touches.last().map(|touch| touch.start).or(self.click)
    }

    /// The kind of device that was used last, for showing the right instructions.
    pub fn device(&self) -> InputDevice {
        self.device
    }

    /// The arrow keys, WASD and every gamepad's [`direction`](Gamepad::direction) together:
    /// -1, 0 or 1 along each axis.
    pub fn direction(&self) -> DVec2 {
        let either = |a: Key, b: Key| f64::from(self.held(a) || self.held(b));
        let x = either(Key::ArrowRight, Key::KeyD) - either(Key::ArrowLeft, Key::KeyA);
        let y = either(Key::ArrowDown, Key::KeyS) - either(Key::ArrowUp, Key::KeyW);
        let pads: DVec2 = self.gamepads.iter().map(Gamepad::direction).sum();
        (DVec2::new(x, y) + pads).clamp(DVec2::NEG_ONE, DVec2::ONE)
    }

    /// Where the mouse or the first finger last was. In the letterbox it lies outside the canvas.
    pub fn pointer(&self) -> DVec2 {
        self.pointer
    }

    /// Lines that the wheel has turned since the last update, away from the player.
    pub fn wheel(&self) -> f64 {
        self.wheel
    }

    /// Files dropped on the window since the last update. [`Host::read_dropped`](crate::Host::read_dropped)
    /// reads one, in a browser too.
    pub fn dropped_files(&self) -> &[PathBuf] {
        &self.files
    }

    pub(super) fn apply(&mut self, mut event: Event) {
        if let Event::Paste(text) = &mut event {
            *text = text.replace("\r\n", "\n");
        }
        // A mouse may move a thousand times a second.
        self.events
            .pop_if(|last| matches!((&*last, &event), (Event::Pointer(_), Event::Pointer(_))));
        self.events.push(event.clone());
        self.device = InputDevice::of(&event, self.mouse_stirs > 0.0).unwrap_or(self.device);
        match event {
            Event::Down(button) => {
                self.click = (button == Button::Primary).then_some(self.pointer).or(self.click);
                self.buttons.press(button);
            }
            Event::Modifiers(modifiers @ Modifiers { shift, control, alt, logo }) => {
                let recent = &mut self.recent_modifiers;
                recent.shift |= shift;
                recent.control |= control;
                recent.alt |= alt;
                recent.logo |= logo;
                self.held_modifiers = modifiers;
            }
            Event::Text(text) => self.text += &text,
            Event::Composing(text) => self.composing = text,
            Event::Up(button) => self.buttons.release(button),
            Event::Pointer(at) => self.pointer = at,
            Event::Wheel(lines) => self.wheel += lines,
            Event::File(path) => self.files.push(path),
            Event::Touch(finger, at) => self.touch(finger, at),
            Event::Lift(finger) => self.lift(finger),
            Event::CancelTouch(finger) => {
                self.new_touches.retain(|touch| touch.finger != finger);
                self.undecided.take_if(|_| self.touches.iter().any(|touch| touch.finger == finger));
                self.lift(finger);
            }
            Event::Paste(_) => {}
            Event::Gamepad(number, event) => self.play(number, event),
            Event::Resized(size) => self.resized = Some(size),
            Event::Cancel => {
                self.buttons.release_all();
                self.gamepads.iter_mut().for_each(Gamepad::let_go);
                self.touches.clear();
                self.composing.clear();
                (self.undecided, self.held_modifiers) = Default::default();
            }
        }
    }

    /// Forgets what one update of `step` seconds has seen.
    pub(super) fn advance(&mut self, step: f64) {
        self.buttons.advance();
        self.gamepads.iter_mut().for_each(Gamepad::advance);
        let has_moved = self.events.drain(..).any(|event| matches!(event, Event::Pointer(_)));
        self.mouse_stirs = if has_moved { MOUSE_PAUSE } else { self.mouse_stirs - step };
        self.click = None;
        self.text.clear();
        self.files.clear();
        self.new_touches.clear();
        (self.wheel, self.recent_modifiers) = (0.0, self.held_modifiers);
        self.undecided = self.undecided.map(|waited| waited + step);
        if self.undecided.take_if(|waited| *waited >= SECOND_FINGER).is_some() {
            self.buttons.press(Button::Primary);
        }
    }

    fn play(&mut self, number: u32, event: PadEvent) {
        let index = self.gamepads.partition_point(|pad| pad.number() < number);
        if self.gamepads.get(index).is_none_or(|pad| pad.number() != number) {
            self.gamepads.insert(index, Gamepad::new(number));
        }
        let was_held = self.gamepads[index].buttons.held.clone();
        match event {
            PadEvent::Disconnected => drop(self.gamepads.remove(index)),
            event => self.gamepads[index].apply(event),
        }
        if let PadEvent::Down(button) = event {
            self.buttons.press(button.into());
        }
        for button in was_held {
            if !self.gamepads.iter().any(|pad| pad.held(button)) {
                self.buttons.release(button.into());
            }
        }
    }

    fn touch(&mut self, finger: u64, at: DVec2) {
        if let Some(touch) = self.touches.iter_mut().find(|touch| touch.finger == finger) {
            touch.at = at;
        } else {
            let touch = Touch { finger, start: at, at };
            self.touches.push(touch);
            self.new_touches.push(touch);
            self.undecided = (self.touches.len() == 1).then_some(0.0);
            if self.touches.len() == 2 {
                self.buttons.press(Button::Secondary);
            }
        }
        if self.touches[0].finger == finger {
            self.pointer = at;
        }
    }

    fn lift(&mut self, finger: u64) {
        self.touches.retain(|touch| touch.finger != finger);
        if self.touches.len() < 2 {
            self.buttons.release(Button::Secondary);
        }
        if self.touches.is_empty() {
            if self.undecided.take().is_some() {
                self.buttons.press(Button::Primary);
            }
            self.buttons.release(Button::Primary);
        }
    }
}

#[cfg(test)]
mod tests;
