//! What a device can be asked, and how it can answer.

use std::fmt;
use std::sync::Arc;

use super::constructs::OPERATIONS;
use super::effects::PROBE;
use super::probes::Probes;
use crate::doctor::Shader;
use crate::gpu::present::Presenting;
use crate::gpu::spelling::AXES;
use crate::{Difference, Image, Spelling, Target};

/// One picture that a device is asked for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Question {
    Draw(Shader, Probes),
    /// The target's size is zero.
    Present {
        what: Presenting,
        target: Target,
    },
    /// The effect whose code has this id, or [`PROBE`].
    Effect(u64),
    /// Translucency left to the blend unit. No frame relies on it.
    HardwareAlpha,
    /// The functions of the axis at this index, in a tiny shader.
    Axis(usize),
    /// The operation at this index, in a tiny shader.
    Operation(usize),
}

impl Question {
    /// `None` for a tiny shader.
    pub fn shader(self) -> Option<Shader> {
        match self {
            Self::Draw(shader, _) => Some(shader),
            Self::Present { .. } => Some(Shader::Present),
            Self::Effect(_) => Some(Shader::Effects),
            Self::HardwareAlpha => Some(Shader::Quads),
            Self::Axis(_) | Self::Operation(_) => None,
        }
    }

    /// If it exercises one stage alone, that stage's name and what it is in plain words.
    pub fn stage(self) -> Option<(&'static str, &'static str)> {
        match self {
            Self::Draw(_, probes) => probes.only().map(|probe| probe.words()),
            Self::Present { what: Presenting::Flat, target } if target.encodes() => {
                Some(("sRGB", "presenting on an sRGB target"))
            }
            Self::Present { what: Presenting::Flat, .. } => {
                Some(("presenting", "enlarging the canvas"))
            }
            Self::Present { what: Presenting::Stretch, .. } => {
                Some(("stretching", "filling a window at a fractional scale"))
            }
            Self::Effect(id) if id != PROBE => {
                Some(("game's effects", "one of the game's effects"))
            }
            _ => None,
        }
    }
}

/// How one check ended.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Outcome {
    /// Every byte is the reference's.
    Exact,
    /// The picture is not the reference's.
    Wrong(Difference),
    /// The shader failed validation, or the driver would not build it.
    Refused(String),
    /// The device did not finish in time.
    Hung,
    /// The process died or the device was lost.
    Crashed(String),
    /// It was not tried, because earlier checks had hung or lost the device.
    Skipped,
}

impl Outcome {
    /// One word for it.
    pub fn name(&self) -> &'static str {
        match self {
            Self::Exact => "exact",
            Self::Wrong(_) => "wrong",
            Self::Refused(_) => "refused",
            Self::Hung => "hung",
            Self::Crashed(_) => "crashed",
            Self::Skipped => "skipped",
        }
    }

    /// Whether it was tried and was not exact.
    pub fn failed(&self) -> bool {
        !matches!(self, Self::Exact | Self::Skipped)
    }

    /// The message goes on one line, whatever wgpu made of it.
    pub(super) fn refused(error: impl fmt::Display) -> Self {
        Self::Refused(error.to_string().split_whitespace().collect::<Vec<_>>().join(" "))
    }
}

impl fmt::Display for Outcome {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Exact => f.write_str("every byte is right"),
            Self::Wrong(difference) => difference.fmt(f),
            Self::Refused(message) => write!(f, "the shader was refused: {message}"),
            Self::Hung => f.write_str("the device did not finish in time"),
            Self::Crashed(message) => write!(f, "the driver crashed: {message}"),
            Self::Skipped => f.write_str("not tried, because the device had hung or was lost"),
        }
    }
}

/// What the device drew, and what it should have.
#[derive(Debug)]
pub(crate) struct Pictures {
    pub got: Image,
    pub want: Image,
}

/// A device's pictures, or why there are none.
pub(crate) type Answer = Result<Pictures, Outcome>;

/// One check in a [`Report`](crate::doctor::Report), and how it ended.
#[derive(Clone, Debug)]
pub struct Finding {
    pub(super) question: Question,
    pub(super) spelling: Spelling,
    pub(super) outcome: Outcome,
    pictures: Option<Arc<Pictures>>,
}

impl Finding {
    pub(super) fn new(question: Question, spelling: Spelling, answer: Answer) -> Self {
        let (outcome, pictures) = match answer {
            Ok(pictures) => {
                let difference = Difference::between(&pictures.got, &pictures.want);
                (difference.map_or(Outcome::Exact, Outcome::Wrong), Some(Arc::new(pictures)))
            }
            Err(outcome) => (outcome, None),
        };
        Self { question, spelling, outcome, pictures }
    }

    /// The real shader that was run, or `None` if one construct ran alone in a tiny shader.
    pub fn shader(&self) -> Option<Shader> {
        self.question.shader()
    }

    /// The variant, stage or operation that was checked, such as `choice=select` or `rotation`.
    pub fn subject(&self) -> String {
        match (self.question, self.question.stage()) {
            (Question::HardwareAlpha, _) => "hardware alpha".into(),
            (Question::Operation(index), _) => OPERATIONS[index].name.into(),
            (Question::Axis(axis), _) => AXES[axis].label(self.spelling.form(axis)),
            (_, Some((stage, _))) if self.spelling == Spelling::default() => stage.into(),
            (_, Some((stage, _))) => format!("{stage} with {}", self.spelling),
            (_, None) => self.spelling.to_string(),
        }
    }

    /// The shader and the subject, such as `quads: choice=select` or `alone: multiply`.
    pub fn name(&self) -> String {
        format!("{}: {}", self.shader().map_or("alone", Shader::name), self.subject())
    }

    /// How it ended.
    pub fn outcome(&self) -> &Outcome {
        &self.outcome
    }

    /// What the device drew and what it should have drawn, if it drew anything.
    pub fn pictures(&self) -> Option<(&Image, &Image)> {
        self.pictures.as_ref().map(|pictures| (&pictures.got, &pictures.want))
    }
}
