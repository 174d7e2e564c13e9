//! The character creator. Its budget is zero, so only the standing frames on show are resident.

mod clipboard;
pub mod clothes;

use clipboard::Clipboard;
use quarrel::*;

use super::{HUD, Setup, Stage, asset};

const INK: Color = Color::hex(0xfff4d6);
const DIM: Color = Color::hex(0xa5a3b8);
const GOLD: Color = Color::hex(0xf9c440);
const KEYCAP: Color = Color::hex(0x474562);
const LIT: Color = Color::hex(0x7a3f8c);

/// Clockwise from down.
const WAYS: [[i32; 2]; 8] = [[0, 1], [-1, 1], [-1, 0], [-1, -1], [0, -1], [1, -1], [1, 0], [1, 1]];
const MIRROR: Rect = Rect::new(8, 16, 224, 238);
const SHELF: Rect = Rect::new(238, 16, 234, 238);
/// The top of the first slot's row, and the pixels from one row to the next.
const ROWS: (i32, i32) = (40, 17);
/// The left edges of the option's and the dye's steppers, and their width.
const STEPPERS: ([i32; 2], i32) = ([294, 382], 80);
/// Updates between the moves that it makes by itself.
const PACE: u32 = 24;

#[derive(Clone, Copy, PartialEq)]
enum Action {
    Option { row: usize, steps: i32 },
    Dye { row: usize, steps: i32 },
    Row(usize),
    Face(usize),
    Turn(i32),
    Randomize,
    Copy,
    Paste,
}

struct Control {
    area: Rect,
    /// Without one it is not drawn.
    label: &'static str,
    action: Action,
}

struct Creator {
    streamer: Streamer,
    wardrobe: Wardrobe,
    slots: Vec<String>,
    character: Character,
    /// An index into [`WAYS`].
    way: usize,
    row: usize,
    controls: Vec<Control>,
    clipboard: Clipboard,
    notice: &'static str,
    random: fastrand::Rng,
    updates: u32,
    unattended: bool,
    font: Font,
    panel: Panel,
    pen: Pen,
    tiles: Sheet,
}

pub fn new(setup: &Setup<'_>) -> Result<Box<dyn Stage>> {
    let streamer = Streamer::new(setup.atlas, 0);
    let wardrobe = clothes::open(&streamer)?;
    Ok(Box::new(Creator {
        character: Character::new(wardrobe.outfit("2-1-1.4-1-1.2-2.1-3.2-0-1")?),
        slots: wardrobe.slots().map(String::from).collect(),
        controls: controls(&wardrobe)?,
        streamer,
        wardrobe,
        way: 0,
        row: 0,
        clipboard: Clipboard::default(),
        notice: "",
        random: fastrand::Rng::with_seed(6),
        updates: 0,
        unattended: true,
        font: Font::builtin(setup.atlas)?,
        panel: Panel::new(setup.atlas, &asset!("panel.png")?.frames[0].image, [8; 4])?,
        pen: Pen::new(setup.atlas)?,
        tiles: setup
            .atlas
            .add(&asset!("town.png")?.cut(Grid::new([16, 16]))?.with_pivot([0.0; 2]))?,
    }))
}

fn row_area(row: usize) -> Rect {
    Rect::new(SHELF.min.x + 6, ROWS.0 + ROWS.1 * row as i32, SHELF.size().x - 12, ROWS.1 as u32)
}

fn way_area(way: usize) -> Rect {
    Rect::new(MIRROR.min.x + 8 + 26 * way as i32, 214, 26, 32)
}

/// Where two overlap, the earlier one is meant.
fn controls(wardrobe: &Wardrobe) -> Result<Vec<Control>> {
    let mut controls = Vec::new();
    let mut add = |area, label, action| controls.push(Control { area, label, action });
    for (row, slot) in wardrobe.slots().enumerate() {
        let ([option, dye], top) = (STEPPERS.0, row_area(row).min.y + 2);
        for (label, steps, across) in [("<", -1, 0), (">", 1, STEPPERS.1 - 13)] {
            add(Rect::new(option + across, top, 13, 13), label, Action::Option { row, steps });
            if wardrobe.dyes(slot)?.len() > 0 {
                add(Rect::new(dye + across, top, 13, 13), label, Action::Dye { row, steps });
            }
        }
        add(row_area(row), "", Action::Row(row));
    }
    (0..WAYS.len()).for_each(|way| add(way_area(way), "", Action::Face(way)));
    add(Rect::new(20, 187, 21, 17), "<", Action::Turn(1));
    add(Rect::new(199, 187, 21, 17), ">", Action::Turn(-1));
    add(Rect::new(248, 227, 68, 17), "Randomise", Action::Randomize);
    add(Rect::new(321, 227, 68, 17), "Copy code", Action::Copy);
    add(Rect::new(394, 227, 68, 17), "Paste", Action::Paste);
    Ok(controls)
}

impl Creator {
    fn act(&mut self, action: Action) -> Result {
        let mut outfit = self.character.outfit().clone();
        self.notice = "";
        match action {
            Action::Option { row, steps } => {
                outfit.step_option(&self.slots[row], steps)?;
                self.row = row;
            }
            Action::Dye { row, steps } => {
                outfit.step_dye(&self.slots[row], steps)?;
                self.row = row;
            }
            Action::Row(row) => self.row = row % self.slots.len(),
            Action::Face(way) => self.way = way,
            Action::Turn(steps) => self.way = (self.way as i32 + steps).rem_euclid(8) as usize,
            Action::Randomize => outfit = self.wardrobe.random_outfit(self.random.u64(..)),
            Action::Copy => {
                let copied = self.clipboard.copy(&outfit.to_string());
                self.notice = copied.map_or("There is no clipboard", |()| "Copied");
            }
            Action::Paste => match self.clipboard.paste().map(|code| self.wardrobe.outfit(&code)) {
                Some(Ok(pasted)) => (outfit, self.notice) = (pasted, "Pasted"),
                _ => self.notice = "The clipboard holds no code",
            },
        }
        self.character.dress(outfit)
    }

    fn control_at(&self, pointer: DVec2) -> Option<&Control> {
        self.controls.iter().find(|control| control.area.contains(pointer.floor().as_ivec2()))
    }

    /// `at` is the top of the line.
    fn write(
        &self,
        scene: &mut Scene,
        text: &str,
        at: [i32; 2],
        align: Align,
        tint: Color,
    ) -> Result {
        scene.draw_text(
            Text::new(&self.font, text).at(IVec2::from(at)).align(align).tint(tint).layer(HUD),
        )
    }

    fn draw_mirror(&mut self, scene: &mut Scene) -> Result {
        scene.draw_panel(&self.panel, MIRROR)?;
        let view = Rect::new(MIRROR.min.x + 5, MIRROR.min.y + 5, MIRROR.size().x - 10, 189);
        scene.set_clip(view);
        for cell in Rect::new(0, 0, 3, 3).pixels() {
            let tile = [[1, 0, 4], [5, 2, 6], [10, 10, 10]][cell.y as usize][cell.x as usize];
            let at = cell * 80 + IVec2::new(0, -5);
            scene.draw(Sprite::new(self.tiles.frame(tile)?).at(at).scale([5.0; 2]))?;
        }
        scene.set_clip(None);

        let sprite = self.character.sprite();
        for (way, toward) in WAYS.into_iter().enumerate() {
            let area = way_area(way);
            if way == self.way {
                scene.fill_box(self.pen.color(LIT), area)?;
            }
            self.character.face(IVec2::from(toward));
            scene.draw_character(sprite.at(area.min + IVec2::new(13, 28)), &mut self.character)?;
        }
        self.character.face(IVec2::from(WAYS[self.way]));
        scene.draw_character(sprite.at([120.0, 185.0]).scale([5.0; 2]), &mut self.character)?;
        Ok(())
    }

    fn draw_shelf(&self, scene: &mut Scene) -> Result {
        scene.draw_panel(&self.panel, SHELF)?;
        scene.fill_box(self.pen.color(Color::hex(0x432a54)), row_area(self.row))?;
        let [option, dye] = STEPPERS.0.map(|left| left + STEPPERS.1 / 2);
        self.write(scene, "Option", [option, 28], Align::Center, DIM)?;
        self.write(scene, "Dye", [dye, 28], Align::Center, DIM)?;
        let outfit = self.character.outfit();
        for (row, slot) in self.slots.iter().enumerate() {
            let top = row_area(row).min.y + 5;
            self.write(
                scene,
                slot,
                [250, top],
                Align::Left,
                if row == self.row { GOLD } else { DIM },
            )?;
            let mut chosen = |name: Option<&str>, middle: i32| {
                let tint = if name.is_some() { INK } else { DIM };
                self.write(scene, name.unwrap_or("none"), [middle, top], Align::Center, tint)
            };
            chosen(outfit.option(slot)?, option)?;
            if self.wardrobe.dyes(slot)?.len() > 0 {
                chosen(outfit.dye(slot)?, dye)?;
            }
        }
        self.write(scene, &outfit.to_string(), [355, 201], Align::Center, GOLD)?;
        self.write(scene, self.notice, [355, 213], Align::Center, DIM)
    }
}

impl Stage for Creator {
    fn update(&mut self, host: &Host, unattended: bool) -> Result {
        (self.unattended, self.updates) = (unattended, self.updates + 1);
        if unattended && self.updates.is_multiple_of(PACE) {
            let row = self.random.usize(..self.slots.len());
            self.act(match self.updates / PACE % 8 {
                0 => Action::Randomize,
                1 | 5 => Action::Option { row, steps: 1 },
                3 => Action::Dye { row, steps: 1 },
                _ => Action::Turn(-1),
            })?;
        }

        let (input, row) = (host.input(), self.row);
        let keys = [
            (Key::ArrowUp, Action::Row(row + self.slots.len() - 1)),
            (Key::ArrowDown, Action::Row(row + 1)),
            (Key::ArrowLeft, Action::Option { row, steps: -1 }),
            (Key::ArrowRight, Action::Option { row, steps: 1 }),
            (Key::KeyA, Action::Dye { row, steps: -1 }),
            (Key::KeyD, Action::Dye { row, steps: 1 }),
            (Key::KeyQ, Action::Turn(1)),
            (Key::KeyE, Action::Turn(-1)),
            (Key::KeyR, Action::Randomize),
            (Key::KeyC, Action::Copy),
            (Key::KeyV, Action::Paste),
        ];
        let clicked = self.control_at(input.pointer()).filter(|_| input.pressed(Button::Primary));
        let pressed = keys.into_iter().filter(|&(key, _)| input.pressed(key)).map(|key| key.1);
        pressed.chain(clicked.map(|control| control.action)).try_for_each(|action| self.act(action))
    }

    fn draw(&mut self, scene: &mut Scene, host: &Host) -> Result {
        clothes::stream(&self.streamer, self.unattended)?;
        scene.set_background(Color::hex(0x1c1428));
        self.draw_mirror(scene)?;
        self.draw_shelf(scene)?;
        let hovered = self.control_at(host.input().pointer()).map(|control| control.action);
        for Control { area, label, action } in
            self.controls.iter().filter(|one| !one.label.is_empty())
        {
            scene.fill_box(
                self.pen.color(if hovered == Some(*action) { LIT } else { KEYCAP }),
                *area,
            )?;
            let middle = (area.min + area.max) / 2;
            self.write(scene, label, [middle.x + 1, middle.y - 3], Align::Center, INK)?;
        }
        Ok(())
    }

    fn help(&self) -> &'static str {
        "Arrows choose  A D dye  Q E turn  R randomise  C copy  V paste"
    }

    fn status(&self) -> String {
        let stats = self.streamer.stats();
        format!("{} frames resident, {} KiB in all", stats.frames, stats.resident_bytes >> 10)
    }
}
