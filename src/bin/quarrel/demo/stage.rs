//! What a stage is.

use std::path::{Path, PathBuf};

use quarrel::*;
use serde::Serialize;

use super::Intent;

/// One screen of the demo. A window's bars cover its top and bottom 13 pixels.
pub trait Stage {
    fn update(&mut self, host: &mut Host, intent: &Intent) -> Result;

    /// The scene is empty, with default settings but for its [`HUD`](super::HUD) layer.
    fn draw(&mut self, scene: &mut Scene, host: &Host) -> Result;

    /// A few words on its state, such as how many arrows there are.
    fn status(&self) -> String;
}

/// What is known of a stage before it starts.
#[derive(Serialize)]
pub struct Listing {
    pub(super) name: &'static str,
    /// What it shows, for a visitor.
    pub(super) about: &'static str,
    /// What the mouse and the keys do, besides the actions.
    pub(super) hint: &'static str,
    pub(super) actions: &'static [Action],
    /// What the left stick does and what the right one does, as far as it uses them.
    pub(super) sticks: &'static [&'static str],
    /// The kind of file that it shows, if any.
    #[serde(skip)]
    pub(super) opens: Option<FileKind>,
    #[serde(skip)]
    pub(super) start: fn(&Setup<'_>) -> Result<Box<dyn Stage>>,
}

/// A key that a stage answers, and that has a button. The shell keeps Tab, Escape, the digits, G, H and P.
#[derive(Clone, Copy, Serialize)]
pub struct Action {
    pub(super) label: &'static str,
    #[serde(serialize_with = "as_cap")]
    pub(super) key: Key,
}

impl Action {
    pub const fn new(key: Key, label: &'static str) -> Self {
        Self { key, label }
    }
}

/// What is printed on a key.
pub fn cap(key: Key) -> String {
    format!("{key:?}").trim_start_matches("Key").trim_start_matches("Arrow").into()
}

fn as_cap<S: serde::Serializer>(key: &Key, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_str(&cap(*key))
}

/// What a stage starts from.
pub struct Setup<'a> {
    /// A fresh atlas, which the stage's scene draws from.
    pub atlas: &'a Atlas,
    /// A file of the kind that it opens.
    pub file: Option<&'a File>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum FileKind {
    Art,
    Effect,
}

/// A file of the user's. One on a disk can name its neighbours, and be watched.
pub enum File {
    OnDisk(PathBuf),
    InMemory(PathBuf, Vec<u8>),
}

impl File {
    pub fn dropped(path: &Path, host: &Host) -> Result<Self> {
        Ok(match cfg!(target_family = "wasm") {
            true => Self::InMemory(path.into(), host.read_dropped(path)?),
            false => Self::OnDisk(path.into()),
        })
    }

    pub fn name(&self) -> String {
        let (Self::OnDisk(path) | Self::InMemory(path, _)) = self;
        path.file_name().unwrap_or_default().to_string_lossy().into_owned()
    }

    pub fn kind(&self) -> FileKind {
        if self.name().to_lowercase().ends_with(".wgsl") { FileKind::Effect } else { FileKind::Art }
    }

    pub fn art(&self) -> Result<Art> {
        match self {
            Self::OnDisk(path) => Art::open(path),
            Self::InMemory(_, bytes) => Art::decode(bytes).map_err(|why| why.within(self.name())),
        }
    }

    /// `streamer` reloads it, if it is on a disk.
    pub fn effect(&self, streamer: &Streamer) -> Result<Effect> {
        match self {
            Self::OnDisk(path) => {
                let effect = streamer.effect(path)?;
                #[cfg(not(target_family = "wasm"))]
                streamer.watch()?;
                Ok(effect)
            }
            Self::InMemory(_, bytes) => {
                let wgsl = String::from_utf8_lossy(bytes);
                Effect::new(&self.name(), wgsl.trim_start_matches('\u{feff}'))
            }
        }
    }
}
