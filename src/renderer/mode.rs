//! The ways to draw.

use std::fmt;
use std::str::FromStr;

use crate::Error;

/// Which renderer draws. They all give the same bytes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Mode {
    /// The fastest exact way on this machine. It works with no GPU at all.
    #[default]
    Auto,
    /// The fastest exact GPU path for each frame. The CPU draws, and logs why, only if there is none,
    /// or until that path's pipelines have been built and checked.
    Gpu,
    /// Instanced quads, or an error that says why they cannot draw the frame exactly.
    Quads,
    /// Tiles, in compute shaders if the device has them, or an error that says why not.
    Tiles,
    /// The vectorised, threaded CPU renderer. It has as many threads of its own as rayon's global
    /// pool has. From within a rayon task it uses only that task's thread.
    Cpu,
    /// The plain scalar CPU renderer that defines the right answer.
    Reference,
}

impl Mode {
    /// Every mode.
    pub const ALL: [Self; 6] =
        [Self::Auto, Self::Gpu, Self::Quads, Self::Tiles, Self::Cpu, Self::Reference];

    /// Its name on the command line.
    pub fn name(self) -> &'static str {
        ["auto", "gpu", "quads", "tiles", "cpu", "reference"][self as usize]
    }
}

#[cfg(feature = "gpu")]
impl Mode {
    pub(crate) fn may_use_gpu(self) -> bool {
        !matches!(self, Self::Cpu | Self::Reference)
    }

    /// Whether it takes even a software driver over the CPU.
    pub(crate) fn insists_on_gpu(self) -> bool {
        self.may_use_gpu() && self != Self::Auto
    }

    /// Whether only one GPU path will do, so that frames wait for its pipelines.
    pub(crate) fn names_a_path(self) -> bool {
        matches!(self, Self::Quads | Self::Tiles)
    }
}

impl fmt::Display for Mode {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

impl FromStr for Mode {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        Self::ALL.into_iter().find(|mode| mode.name().eq_ignore_ascii_case(text)).ok_or_else(|| {
            let known = Self::ALL.map(Self::name).join(", ");
            Error::invalid(format!("{text:?} is not a renderer: there are {known}"))
        })
    }
}
