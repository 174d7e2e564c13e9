//! Turns keys and a mouse, a gamepad or two thumbs into the same orders.

use quarrel::*;

use super::thumbs::{self, Thumb};

/// A stick that leans this far fires.
const FIRING: f64 = 0.35;

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Device {
    /// With the keys.
    #[default]
    Mouse,
    Gamepad,
    Thumbs,
}

impl Device {
    pub const ALL: [Self; 3] = [Self::Mouse, Self::Gamepad, Self::Thumbs];

    /// Its name, and what on it moves, fires and pauses.
    pub fn instructions(self) -> [&'static str; 4] {
        match self {
            Self::Mouse => ["Keys, mouse", "WASD, arrows", "Point, click", "Esc"],
            Self::Gamepad => ["Gamepad", "Left stick", "Right stick", "Start"],
            Self::Thumbs => ["Touch", "Left thumb", "Right thumb", "Top button"],
        }
    }

    fn of(event: &Event) -> Option<Self> {
        match event {
            Event::Pointer(_) | Event::Down(_) => Some(Self::Mouse),
            Event::Gamepad(_, PadEvent::Down(_)) => Some(Self::Gamepad),
            Event::Gamepad(_, PadEvent::Stick(_, lean)) if *lean != DVec2::ZERO => {
                Some(Self::Gamepad)
            }
            Event::Touch(..) => Some(Self::Thumbs),
            _ => None,
        }
    }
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
    /// The one that was used last.
    device: Device,
    thumbs: [Option<Thumb>; 2],
    orders: Orders,
    /// Until the mouse has moved, it says nothing of where to aim.
    has_pointed: bool,
    /// The fingers that are down, and where any came down in this update.
    fingers: Vec<u64>,
    taps: Vec<DVec2>,
}

impl Controls {
    pub fn read(&mut self, input: &Input, canvas: UVec2) {
        self.device = input.events().iter().rev().find_map(Device::of).unwrap_or(self.device);
        self.taps.clear();
        for event in input.events() {
            match *event {
                Event::Pointer(_) => self.has_pointed = true,
                Event::Touch(finger, at) if !self.fingers.contains(&finger) => {
                    self.fingers.push(finger);
                    self.taps.push(at);
                }
                _ => {}
            }
        }
        self.fingers = input.touches().iter().map(|touch| touch.finger).collect();
        self.thumbs = Thumb::both(input, canvas);
        let [left, right] = match self.device {
            Device::Thumbs => self.thumbs.map(|thumb| thumb.map_or(DVec2::ZERO, Thumb::lean)),
            _ => [Stick::Left, Stick::Right].map(|stick| input.stick(stick)),
        };
        let walk = if left == DVec2::ZERO { input.direction().normalize_or_zero() } else { left };
        let is_down = |button: Button| input.held(button) || input.pressed(button);
        let triggers = [Pad::South, Pad::RightTrigger, Pad::RightShoulder].map(Button::Pad);
        let clicks = is_down(Button::Primary) || is_down(Key::Space.into());
        let (aim, fires) = match self.device {
            Device::Mouse if self.has_pointed => (Aim::At(input.pointer()), clicks),
            Device::Mouse if clicks => (Aim::default(), true),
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
            Event::Gamepad(_, PadEvent::Disconnected) => self.device == Device::Gamepad,
            event => *event == Event::Cancel,
        };
        input.pressed(Key::Escape)
            || input.pressed(Pad::Start)
            || self.taps.iter().any(|&at| thumbs::pause_button(canvas).grown(8).contains(at))
            || input.events().iter().any(is_lost)
    }

    /// Where the mouse has just clicked, or any finger has come down.
    pub fn click(&self, input: &Input) -> Option<DVec2> {
        match self.device {
            Device::Thumbs => self.taps.last().copied(),
            _ => input.pressed(Button::Primary).then(|| input.pointer()),
        }
    }

    pub fn device(&self) -> Device {
        self.device
    }

    pub fn thumbs(&self) -> [Option<Thumb>; 2] {
        self.thumbs
    }

    pub fn orders(&self) -> Orders {
        self.orders
    }
}
