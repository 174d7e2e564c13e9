//! Turns keys and a mouse, a gamepad or two thumbs into the same orders.

use quarrel::*;

/// A stick that leans this far fires.
const FIRING: f64 = 0.35;

/// A device's name, and what on it moves, fires and pauses.
pub fn instructions(device: InputDevice) -> [&'static str; 4] {
    match device {
        InputDevice::KeysAndMouse => ["Keys, mouse", "WASD, arrows", "Point, click", "Esc"],
        InputDevice::Gamepad => ["Gamepad", "Left stick", "Right stick", "Start"],
        InputDevice::Touch => ["Touch", "Left thumb", "Right thumb", "Top button"],
    }
}

/// Where a touch screen has it.
pub fn pause_button(canvas: UVec2) -> Rect {
    Rect::new(canvas.x as i32 / 2 - 8, 4, 16, 16)
}

#[derive(Clone, Copy)]
pub enum Aim {
    /// A point on the canvas.
    At(DVec2),
    /// A direction. Zero keeps the last one.
    Along(DVec2),
}

impl Default for Aim {
    fn default() -> Self {
        Self::Along(DVec2::ZERO)
    }
}

/// All that the player tells the hero in one update.
#[derive(Clone, Copy, Default)]
pub struct Orders {
    /// Its length is at most 1.
    pub walk: DVec2,
    pub aim: Aim,
    pub fires: bool,
}

#[derive(Default)]
pub struct Controls {
    device: InputDevice,
    thumbs: Thumbs,
    orders: Orders,
    /// Until the mouse has moved, it says nothing of where to aim.
    has_pointed: bool,
}

impl Controls {
    pub fn read(&mut self, input: &Input, canvas: UVec2) {
        (self.device, self.thumbs) = (input.device(), Thumbs::new(input.touches(), canvas));
        self.has_pointed |= input.events().iter().any(|event| matches!(event, Event::Pointer(_)));
        let [left, right] = [Stick::Left, Stick::Right].map(|stick| match self.device {
            InputDevice::Touch => self.thumbs.stick(stick),
            _ => input.stick(stick),
        });
        let walk = if left == DVec2::ZERO { input.direction().normalize_or_zero() } else { left };
        let is_down = |button: Button| input.held(button) || input.pressed(button);
        let triggers = [Pad::South, Pad::RightTrigger, Pad::RightShoulder].map(Button::Pad);
        let clicks = is_down(Button::Primary) || is_down(Key::Space.into());
        let (aim, fires) = match self.device {
            InputDevice::KeysAndMouse if self.has_pointed => (Aim::At(input.pointer()), clicks),
            InputDevice::KeysAndMouse if clicks => (Aim::default(), true),
            _ if right.length() > FIRING => (Aim::Along(right), true),
            // Without a right stick, a held button keeps the aim while the hero steps aside.
            _ if triggers.into_iter().any(is_down) => (Aim::default(), true),
            _ => (Aim::Along(walk), false),
        };
        self.orders = Orders { walk, aim, fires };
    }

    /// Whether the player asks for a pause, or has lost the window or the gamepad.
    pub fn pauses(&self, input: &Input, canvas: UVec2) -> bool {
        let is_lost = |event: &Event| match event {
            Event::Gamepad(_, PadEvent::Disconnected) => self.device == InputDevice::Gamepad,
            event => *event == Event::Cancel,
        };
        input.pressed(Key::Escape)
            || input.pressed(Pad::Start)
            || input.new_touches().iter().any(|it| pause_button(canvas).grown(8).contains(it.at))
            || input.events().iter().any(is_lost)
    }

    pub fn device(&self) -> InputDevice {
        self.device
    }

    pub fn thumbs(&self) -> Thumbs {
        self.thumbs
    }

    pub fn orders(&self) -> Orders {
        self.orders
    }
}
