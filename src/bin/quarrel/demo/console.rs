//! What stands between the visitor and the shell: a window's bars, or a page's elements.

use quarrel::*;
use serde::{Deserialize, Serialize};

pub trait Console {
    /// What the visitor has done with it since the last update.
    fn listen(&mut self, input: &Input) -> Result<Heard>;

    /// Ends each frame.
    fn show(&mut self, readout: &Readout<'_>, scene: &mut Scene, tools: &Tools) -> Result;

    /// Saves a scene file, and gives its name.
    fn save(&mut self, scene: &Scene) -> Result<String>;
}

#[derive(Default)]
pub struct Heard {
    pub requests: Vec<Request>,
    /// The tilt of each thumb's stick.
    pub steer: DVec2,
    pub aim: DVec2,
    /// Whether the pointer is on a bar or a stick, and so not the stage's.
    pub has_pointer: bool,
}

#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Request {
    /// An index into [`STAGES`](super::STAGES), which wraps round.
    Stage(usize),
    /// So many stages on from the one that is running.
    Onward(usize),
    /// An index into the stage's actions.
    Action(usize),
    View(View),
    NextView,
    Save,
}

/// Whose picture is shown.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum View {
    Gpu,
    Cpu,
    Difference,
}

impl View {
    pub(super) fn next(self) -> Self {
        match self {
            Self::Gpu => Self::Cpu,
            Self::Cpu => Self::Difference,
            Self::Difference => Self::Gpu,
        }
    }
}

/// What a console says.
#[derive(Serialize)]
pub struct Readout<'a> {
    pub(super) stage: usize,
    pub(super) status: String,
    /// A run of fixed length gives the same picture everywhere, so it has none.
    pub(super) drawing: Option<Drawing>,
    pub(super) notice: Option<&'a Notice>,
}

/// How the picture is being drawn.
#[derive(Serialize)]
pub struct Drawing {
    pub(super) view: View,
    pub(super) headline: String,
    pub(super) detail: String,
    /// Whether the visitor gets something other than what was asked for, or a wrong pixel.
    pub(super) is_amiss: bool,
    pub(super) frame_rate: u32,
}

/// Words that are shown for a while.
#[derive(Serialize)]
pub struct Notice {
    pub(super) text: String,
    pub(super) is_error: bool,
    /// The game's time at which it goes.
    #[serde(skip)]
    pub(super) until: f64,
}

/// What is needed to draw over a stage, in that stage's atlas.
pub struct Tools {
    font: Font,
    pen: Pen,
}

impl Tools {
    /// It is above all of the stage's.
    pub(super) const LAYER: i32 = super::HUD + 1;

    pub(super) fn new(atlas: &Atlas) -> Result<Self> {
        Ok(Self { font: Font::builtin(atlas)?, pen: Pen::new(atlas)? })
    }

    pub(super) fn text<'a>(&'a self, words: &'a str, tint: Color) -> Text<'a> {
        Text::new(&self.font, words).tint(tint).layer(Self::LAYER)
    }

    pub(super) fn pen(&self, color: Color) -> Pen {
        self.pen.color(color).layer(Self::LAYER)
    }

    /// A dark box with an edge.
    pub(super) fn card(&self, scene: &mut Scene, area: Rect, edge: Color) -> Result {
        scene.fill_box(self.pen(super::DARK), area)?;
        scene.draw_box(self.pen(edge), area)
    }
}
