//! The character creator. Its budget is zero, so only the standing frames on show are resident.

pub mod clothes;

use quarrel::*;

use super::{Action, DARK, DIM, GOLD, HUD, INK, Intent, KEYCAP, LIT, Listing, Setup, Stage, asset};

pub const LISTING: Listing = Listing {
    name: "creator",
    about: "Layers of clothes and dyes make one character, and a short code names the outfit. Only the frames on show are in memory.",
    hint: "",
    actions: &[SLOT, OPTION, DYE, TURN, RANDOMIZE, COPY, PASTE],
    sticks: &[],
    opens: None,
    start,
};
const SLOT: Action = Action::new(Key::ArrowDown, "Slot");
const OPTION: Action = Action::new(Key::ArrowRight, "Option");
const DYE: Action = Action::new(Key::KeyD, "Dye");
const TURN: Action = Action::new(Key::KeyE, "Turn");
const RANDOMIZE: Action = Action::new(Key::KeyR, "Random");
const COPY: Action = Action::new(Key::KeyC, "Copy");
const PASTE: Action = Action::new(Key::KeyV, "Paste");

/// Clockwise from down.
const WAYS: [[i32; 2]; 8] = [[0, 1], [-1, 1], [-1, 0], [-1, -1], [0, -1], [1, -1], [1, 0], [1, 1]];
const MIRROR: Rect = Rect::new(8, 16, 224, 238);
const SHELF: Rect = Rect::new(238, 16, 234, 238);
/// The top of the first slot's row, and the pixels from one row to the next.
const ROWS: (i32, i32) = (36, 11);
/// Pixels along a side of an arrow. On an upright phone that is just enough for a thumb.
const THUMB: i32 = 45;
/// The middles of the options' column and of the dyes'. Each has its two arrows below it.
const COLUMNS: [i32; 2] = [332, 423];
/// Updates between the moves that it makes by itself.
const PACE: u32 = 24;

#[derive(Clone, Copy, PartialEq)]
enum Change {
    /// These step the chosen row.
    Option(i32),
    Dye(i32),
    Slot(i32),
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
    change: Change,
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
    pointer: Option<DVec2>,
    notice: &'static str,
    random: fastrand::Rng,
    updates: u32,
    unattended: bool,
    font: Font,
    panel: Panel,
    pen: Pen,
    tiles: Sheet,
}

fn start(setup: &Setup<'_>) -> Result<Box<dyn Stage>> {
    let streamer = Streamer::new(setup.atlas, 0);
    let wardrobe = clothes::open(&streamer)?;
    Ok(Box::new(Creator {
        character: Character::new(wardrobe.outfit("2-1-1.4-1-1.2-2.1-3.2-0-1")?),
        slots: wardrobe.slots().map(String::from).collect(),
        controls: controls(wardrobe.slots().count()),
        streamer,
        wardrobe,
        way: 0,
        row: 0,
        pointer: None,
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

fn controls(rows: usize) -> Vec<Control> {
    let mut controls = Vec::new();
    let mut add = |area, label, change| controls.push(Control { area, label, change });
    let key = |x, y, width: i32| Rect::new(x, y, width as u32, THUMB as u32);
    (0..rows).for_each(|row| add(row_area(row), "", Change::Row(row)));
    (0..WAYS.len()).for_each(|way| add(way_area(way), "", Change::Face(way)));
    add(key(242, 137, THUMB), "Slot", Change::Slot(1));
    for (label, steps, left) in [("<", -1, -THUMB), (">", 1, 0)] {
        add(key(COLUMNS[0] + left, 137, THUMB), label, Change::Option(steps));
        add(key(COLUMNS[1] + left, 137, THUMB), label, Change::Dye(steps));
    }
    add(key(14, 164, THUMB), "<", Change::Turn(1));
    add(key(181, 164, THUMB), ">", Change::Turn(-1));
    add(key(242, 205, 75), "Randomise", Change::Randomize);
    add(key(317, 205, 76), "Copy code", Change::Copy);
    add(key(393, 205, 75), "Paste", Change::Paste);
    controls
}

impl Creator {
    fn act(&mut self, change: Change, window: &mut WindowControls) -> Result {
        let mut outfit = self.character.outfit().clone();
        self.notice = "";
        match change {
            Change::Option(steps) => outfit.step_option(&self.slots[self.row], steps)?,
            Change::Dye(steps) => outfit.step_dye(&self.slots[self.row], steps)?,
            Change::Slot(steps) => {
                self.row = (self.row as i32 + steps).rem_euclid(self.slots.len() as i32) as usize;
            }
            Change::Row(row) => self.row = row,
            Change::Face(way) => self.way = way,
            Change::Turn(steps) => self.way = (self.way as i32 + steps).rem_euclid(8) as usize,
            Change::Randomize => outfit = self.wardrobe.random_outfit(self.random.u64(..)),
            Change::Copy => {
                window.copy(outfit.to_string());
                self.notice = "Copied";
            }
            // The text arrives in a later update.
            Change::Paste => window.paste(),
        }
        self.character.dress(outfit)
    }

    fn dress_from(&mut self, code: &str) -> Result {
        let outfit = self.wardrobe.outfit(code.trim());
        self.notice = if outfit.is_ok() { "Pasted" } else { "The clipboard holds no code" };
        outfit.map_or(Ok(()), |outfit| self.character.dress(outfit))
    }

    fn hovered(&self) -> Option<Change> {
        let pointer = self.pointer?;
        Some(self.controls.iter().find(|control| control.area.contains(pointer))?.change)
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
        let [option, dye] = COLUMNS;
        self.write(scene, "Option", [option, 25], Align::Center, DIM)?;
        self.write(scene, "Dye", [dye, 25], Align::Center, DIM)?;
        let outfit = self.character.outfit();
        for (row, slot) in self.slots.iter().enumerate() {
            let top = row_area(row).min.y + 2;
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
        self.write(scene, &outfit.to_string(), [355, 186], Align::Center, GOLD)?;
        self.write(scene, self.notice, [355, 196], Align::Center, DIM)
    }
}

impl Stage for Creator {
    fn update(&mut self, host: &mut Host, intent: &Intent) -> Result {
        (self.unattended, self.updates) = (intent.is_unattended(), self.updates + 1);
        if self.unattended && self.updates.is_multiple_of(PACE) {
            let row = self.random.usize(..self.slots.len());
            let change = match self.updates / PACE % 8 {
                0 => Change::Randomize,
                1 | 5 => Change::Option(1),
                3 => Change::Dye(1),
                _ => Change::Turn(-1),
            };
            if matches!(change, Change::Option(_) | Change::Dye(_)) {
                self.row = row;
            }
            self.act(change, host.window_mut())?;
        }

        if let Some(code) = host.input().pasted() {
            self.dress_from(code)?;
        }
        let Modifiers { control, logo, .. } = host.input().modifiers();
        if (control || logo) && host.input().pressed(COPY.key) {
            self.act(Change::Copy, host.window_mut())?;
        }

        let keys = [
            (Key::ArrowUp, Change::Slot(-1)),
            (SLOT.key, Change::Slot(1)),
            (Key::ArrowLeft, Change::Option(-1)),
            (OPTION.key, Change::Option(1)),
            (Key::KeyA, Change::Dye(-1)),
            (DYE.key, Change::Dye(1)),
            (Key::KeyQ, Change::Turn(1)),
            (TURN.key, Change::Turn(-1)),
            (RANDOMIZE.key, Change::Randomize),
            (COPY.key, Change::Copy),
            (PASTE.key, Change::Paste),
        ];
        self.pointer = intent.pointer();
        let clicked = self.hovered().filter(|_| intent.clicked());
        let pressed = keys.into_iter().filter(|&(key, _)| intent.pressed(key)).map(|key| key.1);
        pressed.chain(clicked).try_for_each(|change| self.act(change, host.window_mut()))
    }

    fn draw(&mut self, scene: &mut Scene, _: &Host) -> Result {
        clothes::stream(&self.streamer, self.unattended)?;
        scene.set_background(DARK);
        self.draw_mirror(scene)?;
        self.draw_shelf(scene)?;
        let hovered = self.hovered();
        let has_dyes = self.wardrobe.dyes(&self.slots[self.row])?.len() > 0;
        for Control { area, label, change } in
            self.controls.iter().filter(|one| !one.label.is_empty())
        {
            // The gaps between the buttons are only drawn, so no touch falls into one.
            let face = if hovered == Some(*change) { LIT } else { KEYCAP };
            scene.fill_box(self.pen.color(face), Rect { min: area.min + 1, max: area.max - 1 })?;
            let is_idle = matches!(change, Change::Dye(_)) && !has_dyes;
            let scale = if label.len() == 1 { 3 } else { 1 };
            let text = Text::new(&self.font, label).align(Align::Center).scale(scale as u32);
            let top = (area.min + area.max) / 2 + IVec2::new(1, -7 * scale / 2);
            scene.draw_text(text.at(top).tint(if is_idle { DARK } else { INK }).layer(HUD))?;
        }
        Ok(())
    }

    fn status(&self) -> String {
        let stats = self.streamer.stats();
        format!(
            "{}, in {} frames and {} KiB",
            self.character.outfit(),
            stats.frames,
            stats.resident_bytes >> 10
        )
    }
}
