//! What the visitor wants of a stage, whether by keys, a mouse, thumbs or a gamepad.

use quarrel::*;

use super::{Action, Heard, SIZE};

/// A stick that is tilted less than this counts as left alone.
const SLACK: f64 = 0.3;

/// What has gone down, unless it is part of a shortcut of the system's or the browser's.
pub fn plain_presses(input: &Input) -> impl Iterator<Item = Button> {
    let Modifiers { control, alt, logo, .. } = input.modifiers();
    input.events().iter().filter_map(move |event| match *event {
        Event::Down(button) if input.pressed(button) && !(control || alt || logo) => Some(button),
        Event::Gamepad(_, PadEvent::Down(button)) => Some(button.into()),
        _ => None,
    })
}

#[derive(Default)]
pub struct Intent {
    keys: Vec<Key>,
    steer: DVec2,
    aim: DVec2,
    /// Where the pointer last was on the stage.
    pointer: Option<DVec2>,
    /// Where it last was anywhere, so that one that lies still takes nothing from a stick.
    last_pointer: DVec2,
    clicked: bool,
    holding: bool,
    is_attended: bool,
}

impl Intent {
    /// Begins an update, in which these of the stage's `keys` have been pressed, or their buttons.
    pub fn follow(&mut self, input: &Input, heard: &Heard, keys: Vec<Key>) {
        let tilted = |stick: DVec2| if stick.length() < SLACK { DVec2::ZERO } else { stick };
        self.keys = keys;
        self.steer = (input.direction() + tilted(heard.steer)).clamp(DVec2::NEG_ONE, DVec2::ONE);
        self.aim = tilted(heard.aim + input.stick(Stick::Right)).clamp_length_max(1.0);

        let at = input.pointer();
        let is_on_stage = Rect::new(0, 0, SIZE.x, SIZE.y).contains(at) && !heard.has_pointer;
        self.clicked = is_on_stage && input.pressed(Button::Primary);
        self.holding = self.clicked || self.holding && input.held(Button::Primary);
        let has_moved = std::mem::replace(&mut self.last_pointer, at) != at;
        if self.aim != DVec2::ZERO {
            self.pointer = None;
        } else if is_on_stage && has_moved || self.holding {
            self.pointer = Some(at);
        }

        // Shift goes down for Shift and Tab too.
        let has_typed = !self.keys.is_empty() && !input.modifiers().shift;
        self.is_attended |= has_typed
            || self.clicked
            || input.pasted().is_some()
            || [self.steer, self.aim] != [DVec2::ZERO; 2];
    }

    /// Hands a new stage back to its script, with no click left over from the last.
    pub fn start_afresh(&mut self) {
        *self = Self { last_pointer: self.last_pointer, ..Self::default() };
    }

    /// Whether nobody has touched the stage yet, so that it plays itself.
    pub fn is_unattended(&self) -> bool {
        !self.is_attended
    }

    /// Whether its key or its button has just been pressed.
    pub fn asks(&self, action: Action) -> bool {
        self.pressed(action.key)
    }

    pub fn pressed(&self, key: Key) -> bool {
        self.keys.contains(&key)
    }

    /// The arrows, WASD or the left stick: from -1 to 1 along each axis.
    pub fn steer(&self) -> DVec2 {
        self.steer
    }

    /// The right stick, if it is tilted.
    pub fn aim(&self) -> Option<DVec2> {
        Some(self.aim).filter(|&aim| aim != DVec2::ZERO)
    }

    /// Where the mouse or a finger last pointed on the stage, unless a stick has aimed since.
    pub fn pointer(&self) -> Option<DVec2> {
        self.pointer
    }

    /// Whether the stage itself has just been clicked or tapped.
    pub fn clicked(&self) -> bool {
        self.clicked
    }

    /// Whether such a click is still held.
    pub fn is_holding(&self) -> bool {
        self.holding
    }

    /// Whether a click is held, or the right stick is tilted.
    pub fn is_firing(&self) -> bool {
        self.holding || self.aim().is_some()
    }
}
