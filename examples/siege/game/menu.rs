//! A column of choices, for any device.

use quarrel::*;

use super::Screen;

/// The pixels of one item.
const ROW: UVec2 = UVec2::new(104, 16);
/// Updates before a new menu takes a choice that cannot be undone. A double click, or a player who is
/// still tapping fire, would otherwise make it.
const HASTE: u32 = 30;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Item {
    Play,
    PlayAgain,
    Resume,
    Restart,
    Help,
    Fullscreen,
    Back,
    Leave,
    Quit,
}

impl Item {
    pub fn label(self) -> &'static str {
        match self {
            Self::Play => "Play",
            Self::PlayAgain => "Play again",
            Self::Resume => "Resume",
            Self::Restart => "Start again",
            Self::Help => "How to play",
            Self::Fullscreen => "Fullscreen",
            Self::Back => "Back",
            Self::Leave => "Back to the title",
            Self::Quit => "Quit",
        }
    }
}

pub struct Menu {
    items: &'static [Item],
    /// Pixels from the middle of the canvas down to the first item.
    top: i32,
    /// What Escape chooses.
    way_out: Option<Item>,
    selected: usize,
    /// Which way the left stick leant at the last update, once that is known.
    lean: Option<i32>,
    /// In updates.
    age: u32,
}

impl Menu {
    pub fn of(screen: Screen) -> Self {
        use Item::*;
        let (items, top, way_out): (&[_], _, _) = match screen {
            Screen::Title => (&[Play, Help, Fullscreen, Quit], 15, None),
            Screen::Playing => (&[], 0, None),
            Screen::Paused => (&[Resume, Help, Fullscreen, Restart, Leave], -26, Some(Resume)),
            Screen::Help { .. } => (&[Back], 58, Some(Back)),
            Screen::Ended(_) => (&[PlayAgain, Leave], 22, Some(Leave)),
        };
        Self { items, top, way_out, selected: 0, lean: None, age: 0 }
    }

    /// Each item, its pixels, and whether it is selected.
    pub fn rows(&self, canvas: UVec2) -> impl Iterator<Item = (Item, Rect, bool)> {
        let corner = canvas.as_ivec2() / 2 + IVec2::new(-(ROW.x as i32) / 2, self.top);
        self.items.iter().enumerate().map(move |(index, &item)| {
            let top = corner.y + index as i32 * ROW.y as i32;
            (item, Rect::new(corner.x, top, ROW.x, ROW.y), index == self.selected)
        })
    }

    /// Gives the item that has been chosen, if any has.
    pub fn update(&mut self, input: &Input, canvas: UVec2) -> Option<Item> {
        self.age = self.age.saturating_add(1);
        let chosen = self.choice(input, canvas)?;
        let is_final = chosen == Item::Quit || self.items.contains(&Item::PlayAgain);
        (!is_final || self.age > HASTE).then_some(chosen)
    }

    fn choice(&mut self, input: &Input, canvas: UVec2) -> Option<Item> {
        let any = |buttons: &[Button]| buttons.iter().any(|&button| input.pressed(button));
        let up = any(&[Key::ArrowUp.into(), Key::KeyW.into(), Pad::Up.into()]);
        let down = any(&[Key::ArrowDown.into(), Key::KeyS.into(), Pad::Down.into()]);
        let lean = input.stick(Stick::Left).y.round() as i32;
        let flick = if self.lean.replace(lean).is_some_and(|last| last != lean) { lean } else { 0 };
        let moved = self.selected as i32 + i32::from(down) - i32::from(up) + flick;
        self.selected = moved.checked_rem_euclid(self.items.len() as i32)? as usize;

        // A mouse that lies still leaves the choice to the keys.
        let moves = input.device() == InputDevice::KeysAndMouse
            && input.events().iter().any(|event| matches!(event, Event::Pointer(_)));
        let click = input.tapped();
        let point = click.or(moves.then(|| input.pointer()));
        let pointed =
            point.and_then(|at| self.rows(canvas).position(|(_, row, _)| row.contains(at)));
        self.selected = pointed.unwrap_or(self.selected);

        let confirms = any(&[Key::Enter.into(), Key::Space.into(), Pad::South.into()]);
        if confirms || click.is_some() && pointed.is_some() {
            Some(self.items[self.selected])
        } else if input.pressed(Pad::Start) {
            Some(self.items[0])
        } else {
            self.way_out.filter(|_| any(&[Key::Escape.into(), Pad::East.into()]))
        }
    }
}
