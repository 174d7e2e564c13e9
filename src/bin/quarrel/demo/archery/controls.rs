//! Keys, mouse, buttons for a finger, and the script that plays when nobody does.

use quarrel::*;

use super::super::HUD;
use super::field::NIGHT;

/// Where to aim, ahead of the archer, to rain arrows on the goblins.
const HIGH: DVec2 = DVec2::new(138.0, 76.0);
const BUTTON: UVec2 = UVec2::new(26, 15);
const TOP: i32 = 243;
/// Each button's label and left edge.
const BUTTONS: [(&str, i32); 5] = [("<", 3), (">", 33), ("^", 63), ("-", 387), ("+", 451)];

/// What the player wants of one update.
pub struct Wish {
    /// From -1 to 1.
    pub run: f64,
    pub jump: bool,
    pub fire: bool,
    /// Canvas pixels.
    pub aim: DVec2,
    /// Levels to make volleys larger by.
    pub more: isize,
}

impl Wish {
    /// `x` is where the archer is on the canvas.
    pub fn scripted(now: f64, x: f64) -> Self {
        let beat = now % 16.0;
        let run = match beat {
            1.2..1.4 | 5.0..6.3 => 1.0,
            10.0..10.8 | 13.5..14.2 => -1.0,
            _ => 0.0,
        };
        let jump = matches!(beat, 5.8..5.9 | 10.1..10.2 | 13.7..13.8);
        let sway = DVec2::new(16.0 * libm::sin(now * 0.9), 12.0 * libm::sin(now * 0.6 - 1.5));
        Self { run, jump, fire: true, aim: HIGH + sway + DVec2::X * x, more: 0 }
    }
}

pub struct Controls {
    font: Font,
    plate: Frame,
    /// The button that the pointer is holding down.
    held: Option<&'static str>,
    aim: DVec2,
}

impl Controls {
    pub fn new(atlas: &Atlas) -> Result<Self> {
        let plate = Image::from_fn(BUTTON, |at| {
            match at.min(BUTTON.as_ivec2() - 1 - at).cmpeq(IVec2::ZERO).bitmask() {
                0 => NIGHT,
                3 => Color::TRANSPARENT,
                _ => Color::hex(0x9a5f3e),
            }
        })?;
        let plate = atlas.add(&Art::from(plate).with_pivot([0.0, 0.0]))?.frame(0)?;
        Ok(Self { font: Font::builtin(atlas)?, plate, held: None, aim: HIGH })
    }

    pub fn read(&mut self, input: &Input) -> Wish {
        let pointer = input.pointer();
        let is_under = |&(_, x): &(&str, i32)| {
            Rect::new(x, TOP, BUTTON.x, BUTTON.y + 12).grown(2).contains(pointer.floor().as_ivec2())
        };
        let under = BUTTONS.into_iter().find(is_under).map(|button| button.0);
        let tapped = input.pressed(Button::Primary);
        let down = tapped || input.held(Button::Primary);
        self.held = under.filter(|_| down);
        // The pointer is at the corner until it first moves.
        if under.is_none() && pointer != DVec2::ZERO {
            self.aim = pointer;
        }
        let held = |label: &str| self.held == Some(label);
        let asks = |label: &str, keys: [Key; 3]| {
            isize::from(tapped && held(label) || keys.iter().any(|&key| input.pressed(key)))
        };
        let more = asks("+", [Key::KeyE, Key::Equal, Key::NumpadAdd]);
        let fewer = asks("-", [Key::KeyQ, Key::Minus, Key::NumpadSubtract]);
        let jump = asks("^", [Key::Space, Key::KeyW, Key::ArrowUp]) != 0;
        Wish {
            run: (input.direction().x + f64::from(held(">")) - f64::from(held("<")))
                .clamp(-1.0, 1.0),
            jump: jump || input.pressed(Button::Secondary),
            fire: down && under.is_none() || input.held(Key::KeyF),
            aim: self.aim,
            more: more - fewer,
        }
    }

    pub fn draw(&self, scene: &mut Scene, volley: u32) -> Result {
        let write = |scene: &mut Scene, words: &str, x: i32| {
            let text = Text::new(&self.font, words).align(Align::Center).outline(NIGHT);
            scene.draw_text(
                text.at([x, TOP + 4].map(f64::from)).tint(Color::hex(0xffd285)).layer(HUD),
            )
        };
        for (label, x) in BUTTONS {
            let glow =
                Color::hex(0xffd285).with_alpha(if self.held == Some(label) { 110 } else { 0 });
            scene
                .draw(Sprite::new(self.plate).at([x, TOP].map(f64::from)).flash(glow).layer(HUD))?;
            write(scene, label, x + BUTTON.x as i32 / 2)?;
        }
        write(scene, &format!("x{volley}"), 432)
    }
}
