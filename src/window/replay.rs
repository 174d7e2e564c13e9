//! A run's input in a file. `docs/window.md` describes the format.

use std::collections::VecDeque;
use std::fs::File;
use std::io::Write;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::Event;
use crate::art::files;
use crate::{Error, Result, limits};

const VERSION: u32 = 1;

/// The first line.
#[derive(Serialize, Deserialize)]
struct Heading {
    replay: u32,
    #[serde(default)]
    updates_per_second: u32,
}

/// Every other line: the updates that had run, and what happened then. With nothing, the run ended.
type Line<E> = (u64, Option<E>);

/// The input of one run, as [`Player::record`](crate::Player::record) wrote it.
#[derive(Clone, Debug)]
pub struct Replay {
    pub(super) updates_per_second: u32,
    updates: u64,
    /// Those that have yet to be played.
    events: VecDeque<(u64, Event)>,
}

impl Replay {
    /// Reads a file.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        files::read_with(path.as_ref(), Self::decode)
    }

    /// Reads a file's bytes.
    pub fn decode(bytes: &[u8]) -> Result<Self> {
        let text = files::text(bytes)?;
        let mut values = serde_json::Deserializer::from_str(&text);
        let Heading { replay, updates_per_second } = Heading::deserialize(&mut values)
            .map_err(|error| Error::damaged(format!("this is not a replay: {error}")))?;
        if replay != VERSION {
            return Err(Error::unsupported(format!(
                "the replay is of version {replay}, and this Quarrel reads version {VERSION}"
            )));
        }
        if updates_per_second == 0 {
            return Err(Error::damaged("the replay's updates_per_second must be at least 1"));
        }
        let mut replay = Self { updates_per_second, updates: 0, events: VecDeque::new() };
        let mut latest = 0;
        for line in values.into_iter::<Line<Event>>() {
            let (update, event) =
                line.map_err(|error| Error::damaged(format!("the replay is damaged: {error}")))?;
            if update < std::mem::replace(&mut latest, update) {
                return Err(Error::damaged(format!("the replay goes back to update {update}")));
            }
            let seconds = update / u64::from(updates_per_second);
            if seconds as f64 >= limits::TIME {
                let allowed = format_args!("under {}", limits::TIME);
                return Err(Error::out_of_range(
                    "the replay's length in seconds",
                    seconds,
                    allowed,
                ));
            }
            // A run that was killed has no last line, and lasts until its last event has been seen.
            replay.updates = update + u64::from(event.is_some());
            replay.events.extend(event.map(|event| (update, event)));
        }
        Ok(replay)
    }

    /// The number of updates that it lasts.
    pub fn updates(&self) -> u64 {
        self.updates
    }

    /// Takes the next event that had happened when so many updates had run.
    pub(super) fn next_before(&mut self, updates: u64) -> Option<Event> {
        self.events.pop_front_if(|(update, _)| *update <= updates).map(|(_, event)| event)
    }
}

/// Writes each update's events before the game sees them, so that a crash loses none.
#[derive(Debug)]
pub(super) struct Recorder {
    path: PathBuf,
    file: File,
    /// Events since the last update.
    waiting: Vec<Event>,
    /// Updates begun.
    updates: u64,
}

impl Recorder {
    pub fn create(path: &Path) -> Result<Self> {
        let file = File::create(path).map_err(|error| Error::from(error).in_file(path))?;
        Ok(Self { path: path.into(), file, waiting: Vec::new(), updates: 0 })
    }

    pub fn note(&mut self, event: &Event) {
        // A mouse may move a thousand times a second, and only where it ends is seen.
        if let (Event::Pointer(_), Some(Event::Pointer(_))) = (event, self.waiting.last()) {
            self.waiting.pop();
        }
        self.waiting.push(match event {
            // JSON holds only Unicode.
            Event::File(path) => Event::File(path.to_string_lossy().as_ref().into()),
            other => other.clone(),
        });
    }

    /// Writes what the update that is about to run will see.
    pub fn begin_update(&mut self, updates_per_second: u32) -> Result {
        if self.updates == 0 {
            self.write(&Heading { replay: VERSION, updates_per_second })?;
        }
        for event in std::mem::take(&mut self.waiting) {
            self.write(&(self.updates, Some(event)))?;
        }
        self.updates += 1;
        Ok(())
    }

    fn write(&mut self, value: &impl Serialize) -> Result {
        let line = serde_json::to_string(value).map_err(Error::invalid)? + "\n";
        self.file.write_all(line.as_bytes()).map_err(|error| Error::from(error).in_file(&self.path))
    }
}

impl Drop for Recorder {
    fn drop(&mut self) {
        let end: Line<Event> = (self.updates, None);
        // With no update there is no heading yet, and the rate does not matter.
        let begun = if self.updates == 0 { self.begin_update(1) } else { Ok(()) };
        if let Err(error) = begun.and_then(|()| self.write(&end)) {
            log::warn!("the replay has no last line: {error}");
        }
    }
}
