//! A window's console: a bar of buttons along the top of the canvas, and another along the bottom.

use std::path::PathBuf;

use quarrel::*;

use super::console::View;
use super::intent::plain_presses;
use super::stage::cap;
use super::{Console, Heard, Readout, Request, Tools};
use super::{DARK, DIM, GOLD, INK, KEYCAP, LIT, RIGHT, SIZE, STAGES, WRONG};

/// A bar's height, and a button's.
const BAR: u32 = 13;
const BUTTON: u32 = BAR - 2;
const TOP: Rect = Rect::new(0, 0, SIZE.x, BAR);
const BOTTOM: Rect = Rect::new(0, (SIZE.y - BAR) as i32, SIZE.x, BAR);
const VIEWS: [(View, &str); 3] =
    [(View::Gpu, "GPU"), (View::Cpu, "CPU"), (View::Difference, "Difference")];

#[derive(Default)]
pub struct Bars {
    /// The buttons as they were last drawn.
    buttons: Vec<(Rect, Request)>,
    pointer: DVec2,
    is_hidden: bool,
    /// Whether the stage that was last drawn takes two sticks.
    has_sticks: bool,
    /// Those sticks, while the visitor plays by touch.
    thumbs: Option<Thumbs>,
}

/// What is written on a button.
#[derive(Clone, Copy)]
struct Label<'a> {
    key: &'a str,
    words: &'a str,
    is_chosen: bool,
}

/// Lays things along a bar, from left to right.
struct Row<'a> {
    bars: &'a mut Bars,
    scene: &'a mut Scene,
    tools: &'a Tools,
    at: IVec2,
}

impl Label<'_> {
    /// The width of the key with the gap after it, and that of the whole button.
    fn widths(self, tools: &Tools) -> (u32, u32) {
        let [key, words] = [self.key, self.words].map(|part| tools.text(part, INK).measure().x);
        let key = key + if key > 0 && words > 0 { 3 } else { 0 };
        (key, key + words + 5)
    }
}

impl Row<'_> {
    fn button(&mut self, label: Label<'_>, request: Request) -> Result {
        let (indent, width) = label.widths(self.tools);
        let area = Rect::new(self.at.x, self.at.y, width, BUTTON);
        let (face, key, words) = match (label.is_chosen, area.contains(self.bars.pointer)) {
            (true, _) => (GOLD, DARK, DARK),
            (false, true) => (LIT, GOLD, INK),
            (false, false) => (KEYCAP, GOLD, INK),
        };
        self.scene.fill_box(self.tools.pen(face), area)?;
        let start = self.at + IVec2::new(3, 2);
        self.scene.draw_text(self.tools.text(label.key, key).at(start))?;
        let after_key = start + IVec2::X * indent as i32;
        self.scene.draw_text(self.tools.text(label.words, words).at(after_key))?;
        self.bars.buttons.push((area, request));
        self.at.x = area.max.x + 1;
        Ok(())
    }

    /// Writes as much as there is room for before `limit`.
    fn write(&mut self, words: &str, tint: Color, limit: i32) -> Result {
        let room = u32::try_from(limit - self.at.x).unwrap_or(0);
        self.scene.set_clip(Rect::new(self.at.x, self.at.y, room, BAR));
        let text = self.tools.text(words, tint).at(self.at + IVec2::new(4, 2));
        self.at.x = text.bounds()?.max.x + 2;
        self.scene.draw_text(text)?;
        self.scene.set_clip(None);
        Ok(())
    }
}

impl Bars {
    fn button_at(&self, at: DVec2) -> Option<Request> {
        self.buttons.iter().find(|(area, _)| area.contains(at)).map(|button| button.1)
    }

    fn covers(&self, at: DVec2) -> bool {
        !self.is_hidden && (TOP.contains(at) || BOTTOM.contains(at))
    }

    fn row<'a>(&'a mut self, bar: Rect, scene: &'a mut Scene, tools: &'a Tools) -> Result<Row<'a>> {
        scene.fill_box(tools.pen(DARK), bar)?;
        Ok(Row { bars: self, scene, tools, at: bar.min + 1 })
    }

    /// The stages, the stage's status, and the views.
    fn draw_top(&mut self, readout: &Readout<'_>, scene: &mut Scene, tools: &Tools) -> Result {
        let mut row = self.row(TOP, scene, tools)?;
        for index in 0..STAGES.len() {
            let (key, is_chosen) = (&(index + 1).to_string(), index == readout.stage);
            row.button(Label { key, words: "", is_chosen }, Request::Stage(index))?;
        }
        let chosen = readout.drawing.as_ref().map(|drawing| drawing.view);
        let labels =
            VIEWS.map(|(view, words)| Label { key: "", words, is_chosen: chosen == Some(view) });
        let width: u32 = labels.iter().map(|label| label.widths(tools).1 + 1).sum();
        let left = (SIZE.x - width) as i32;
        row.write(STAGES[readout.stage].name, GOLD, left)?;
        row.write(&readout.status, INK, left - 2)?;
        row.at.x = left;
        (labels.into_iter().zip(VIEWS))
            .try_for_each(|(label, (view, _))| row.button(label, Request::View(view)))
    }

    /// The stage's actions and its hint, and who draws.
    fn draw_bottom(&mut self, readout: &Readout<'_>, scene: &mut Scene, tools: &Tools) -> Result {
        let (mut row, stage) = (self.row(BOTTOM, scene, tools)?, &STAGES[readout.stage]);
        for (index, action) in stage.actions.iter().enumerate() {
            let label = Label { key: &cap(action.key), words: action.label, is_chosen: false };
            row.button(label, Request::Action(index))?;
        }
        let save = Label { key: "P", words: "Save", is_chosen: false };
        let right = (SIZE.x - save.widths(tools).1 - 1) as i32;
        let drawn = readout.drawing.as_ref().map_or(String::new(), |drawing| match drawing.view {
            // The difference has a card of its own.
            View::Difference => format!("{} fps", drawing.frame_rate),
            _ => format!("{}, {} fps", drawing.headline, drawing.frame_rate),
        });
        let left = right - tools.text(&drawn, INK).measure().x as i32 - 8;
        row.write(stage.hint, DIM, left)?;
        row.at.x = left;
        row.write(&drawn, INK, right)?;
        row.at.x = right;
        row.button(save, Request::Save)
    }

    /// What the button under the pointer is for, or else any news, with the colour of its edge.
    fn remark(&self, readout: &Readout<'_>) -> Option<(String, Color)> {
        let drawing = readout.drawing.as_ref()?;
        match (self.button_at(self.pointer), readout.notice) {
            (_, Some(notice)) => {
                Some((notice.text.clone(), if notice.is_error { WRONG } else { RIGHT }))
            }
            (Some(Request::Stage(index)), _) => {
                let stage = &STAGES[index];
                Some((format!("{}: {}\nTab goes to the next stage.", stage.name, stage.about), DIM))
            }
            (Some(Request::View(_)), _) => {
                let (headline, detail) = (&drawing.headline, &drawing.detail);
                Some((format!("{headline}. {detail}\nG goes to the next view."), DIM))
            }
            _ if drawing.is_amiss && drawing.view == View::Gpu => {
                Some((format!("{}. {}", drawing.headline, drawing.detail), GOLD))
            }
            _ => None,
        }
    }
}

impl Console for Bars {
    fn listen(&mut self, input: &Input) -> Result<Heard> {
        let hides = plain_presses(input).filter(|&button| button == Button::Key(Key::KeyH));
        self.is_hidden ^= hides.count() % 2 == 1;
        self.pointer = input.pointer();
        let on_stage = input.touches().iter().filter(|touch| !self.covers(touch.start));
        let by_touch = input.device() == InputDevice::Touch;
        self.thumbs = (by_touch && self.has_sticks).then(|| Thumbs::new(on_stage, SIZE));
        Ok(Heard {
            requests: Vec::from_iter(input.tapped().and_then(|at| self.button_at(at))),
            steer: self.thumbs.unwrap_or_default().stick(Stick::Left),
            aim: self.thumbs.unwrap_or_default().stick(Stick::Right),
            has_pointer: self.thumbs.is_some() || self.covers(self.pointer),
        })
    }

    fn show(&mut self, readout: &Readout<'_>, scene: &mut Scene, tools: &Tools) -> Result {
        self.buttons.clear();
        self.has_sticks = STAGES[readout.stage].sticks.len() == 2;
        self.thumbs.iter().try_for_each(|thumbs| thumbs.draw(scene, tools.pen(INK), INK))?;
        if self.is_hidden {
            return Ok(());
        }
        // A run of fixed length must not depend on where the mouse happens to lie.
        if readout.drawing.is_none() {
            self.pointer = DVec2::ZERO;
        }
        self.draw_top(readout, scene, tools)?;
        self.draw_bottom(readout, scene, tools)?;
        let Some((words, edge)) = self.remark(readout) else { return Ok(()) };
        let text = tools.text(&words, INK).at([10, BAR as i32 + 9]).wrap(SIZE.x - 20);
        tools.card(scene, text.bounds()?.grown(5), edge)?;
        scene.draw_text(text)
    }

    fn save(&mut self, scene: &Scene) -> Result<String> {
        let name = |number: u32| PathBuf::from(format!("quarrel-frame-{number}.json"));
        let path = (1..).map(name).find(|path| !path.exists()).unwrap_or_default();
        scene.save(&path)?;
        Ok(path.display().to_string())
    }
}
