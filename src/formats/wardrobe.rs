//! A wardrobe's manifest as it is written. `docs/characters.md` describes every key.

use serde::{Deserialize, Serialize};

use super::kind::FileKind;
use crate::art::files;
use crate::{Error, Result};

pub(crate) const VERSION: u32 = 1;

#[derive(Default, Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Manifest {
    pub version: u32,
    pub cell: [u32; 2],
    pub pivot: Option<[f64; 2]>,
    pub key: Option<String>,
    pub directions: Option<Vec<Compass>>,
    pub animations: Vec<AnimationEntry>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub ramps: Vec<RampEntry>,
    pub slots: Vec<SlotEntry>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub order: Vec<OrderEntry>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub points: Vec<PointEntry>,
}

#[derive(Default, Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct AnimationEntry {
    pub name: String,
    pub columns: Vec<u16>,
    pub ms: Option<Milliseconds>,
    pub repeat: Option<std::num::NonZeroU32>,
    pub row: Option<u16>,
    pub directions: Option<Vec<Compass>>,
}

#[derive(Deserialize, Serialize)]
#[serde(untagged, expecting = "`ms` must be a whole number, or a list with one for each column")]
pub(crate) enum Milliseconds {
    All(u32),
    Each(Vec<u32>),
}

#[derive(Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct RampEntry {
    pub name: String,
    pub colors: Vec<String>,
    pub dyes: Vec<DyeEntry>,
}

#[derive(Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct DyeEntry {
    pub number: u32,
    pub name: String,
    pub colors: Vec<String>,
}

#[derive(Default, Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct SlotEntry {
    pub number: u32,
    pub name: String,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub required: bool,
    pub ramp: Option<String>,
    pub dyed_like: Option<String>,
    pub options: Vec<OptionEntry>,
}

#[derive(Default, Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct OptionEntry {
    pub number: u32,
    pub name: String,
    pub sheets: Vec<SheetEntry>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub hides: Vec<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub points: Vec<PointEntry>,
}

#[derive(Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct SheetEntry {
    pub path: String,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub behind: bool,
    pub cell: Option<[u32; 2]>,
    pub animations: Option<Vec<String>>,
}

#[derive(Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct OrderEntry {
    pub layer: String,
    pub under: Option<String>,
    pub over: Option<String>,
    pub animations: Option<Vec<String>>,
    pub directions: Option<Vec<Compass>>,
    pub columns: Option<Vec<u16>>,
}

#[derive(Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct PointEntry {
    pub name: String,
    pub at: [f64; 2],
    pub animations: Option<Vec<String>>,
    pub directions: Option<Vec<Compass>>,
    pub columns: Option<Vec<u16>>,
}

/// The way that a row of a sheet faces. They are listed clockwise from right.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, Serialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Compass {
    Right,
    DownRight,
    Down,
    DownLeft,
    Left,
    UpLeft,
    Up,
    UpRight,
}

impl Manifest {
    pub fn parse(bytes: &[u8]) -> Result<Self> {
        Self::read(bytes).map_err(|error| FileKind::Wardrobe.explain(bytes, error))
    }

    fn read(bytes: &[u8]) -> Result<Self> {
        // A later version's keys are not mistakes, so the version is read first.
        #[derive(Deserialize)]
        #[serde(expecting = "a wardrobe's manifest")]
        struct Versioned {
            version: u32,
        }
        let text = files::text(bytes)?;
        let damaged = |error: serde_json::Error| Error::damaged(&error).with_source(error);
        match serde_json::from_str(&text).map_err(damaged)? {
            Versioned { version: VERSION } => serde_json::from_str(&text).map_err(damaged),
            Versioned { version } => Err(Error::unsupported(format!(
                "the manifest is version {version}, but this Quarrel reads version {VERSION}"
            ))),
        }
    }
}

impl SheetEntry {
    /// Stands for an animation's name in a path.
    pub const ANIMATION: &str = "{animation}";

    /// The file that holds this animation, with `/` between the parts.
    pub fn path_for(&self, animation: &str) -> String {
        self.path.replace(Self::ANIMATION, animation).replace('\\', "/")
    }
}
