//! A run's input in a file. `docs/window.md` describes the format.

use std::collections::VecDeque;
use std::fs::File;
use std::io::{Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::{Event, Host, PadEvent};
use crate::art::files;
use crate::{Error, Result, limits};

const VERSION: u32 = 1;
/// In a second. A window could not keep up with more.
const MOST_UPDATES: u32 = 100_000;

/// The first line.
#[derive(Serialize, Deserialize)]
struct Heading {
    replay: u32,
    /// Another version may do without it.
    updates_per_second: Option<u32>,
}

/// Every other line: the updates that had run, and what happened then. With nothing, the run ended.
type Line = (u64, Option<Event>);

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
        let updates_per_second = updates_per_second
            .ok_or_else(|| Error::damaged("the replay's heading has no updates_per_second"))?;
        if !(1..=MOST_UPDATES).contains(&updates_per_second) {
            let allowed = format_args!("from 1 to {MOST_UPDATES}");
            return Err(Error::out_of_range(
                "the replay's updates_per_second",
                updates_per_second,
                allowed,
            ));
        }
        let mut replay = Self { updates_per_second, updates: 0, events: VecDeque::new() };
        let (mut latest, mut has_ended) = (0, false);
        for line in values.into_iter::<Line>() {
            let (update, event) = line.map_err(damaged)?;
            if std::mem::replace(&mut has_ended, event.is_none()) {
                return Err(Error::damaged(format!(
                    "the replay goes on after its end, at update {update}"
                )));
            }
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
            // Without a last line, a run lasts until its last event has been seen.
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

/// Writes each update's events and a new last line before the game sees them. So the file is whole
/// however the run ends.
#[derive(Debug)]
pub(super) struct Recorder {
    /// With none, it writes to [`Host::recording`].
    file: Option<(PathBuf, File)>,
    /// The byte at which the last line starts.
    end: usize,
}

impl Recorder {
    pub fn create(path: Option<&Path>, host: &mut Host) -> Result<Self> {
        let create = |path: &Path| match File::create(path) {
            Ok(file) => Ok((path.into(), file)),
            Err(error) => Err(Error::from(error).in_file(path)),
        };
        let mut recorder = Self { file: path.map(create).transpose()?, end: 0 };
        let heading =
            Heading { replay: VERSION, updates_per_second: Some(host.updates_per_second) };
        recorder.write(&line(&heading)?, 0, host)?;
        Ok(recorder)
    }

    /// Adds the update that is about to run.
    pub fn add(&mut self, host: &mut Host) -> Result {
        let mut lines = String::new();
        // The rate may have been set since the file was made.
        if host.updates == 0 {
            *self = Self::create(self.file.as_ref().map(|(path, _)| path.as_path()), host)?;
        }
        for event in host.input.events() {
            lines += &match event {
                // JSON would take a NaN for null, and the file could not be read again.
                event if !event.is_finite() => Err(Error::invalid(
                    "an event with a number that is not finite cannot be recorded",
                )),
                // JSON holds only Unicode.
                Event::File(path) => {
                    line(&(host.updates, Event::File(path.to_string_lossy().as_ref().into())))
                }
                event => line(&(host.updates, event)),
            }?;
        }
        self.write(&lines, host.updates + 1, host)
    }

    /// Puts `lines` in place of the last line, which is never longer than the new one.
    fn write(&mut self, lines: &str, updates: u64, host: &mut Host) -> Result {
        let (text, start) = (lines.to_owned() + &line(&(updates, ()))?, self.end);
        self.end += lines.len();
        let Some((path, file)) = &mut self.file else {
            host.recording.replace_range(start.., &text);
            return Ok(());
        };
        let written =
            file.seek(SeekFrom::Start(start as u64)).and_then(|_| file.write_all(text.as_bytes()));
        written.map_err(|error| Error::from(error).in_file(path))
    }
}

impl Event {
    fn is_finite(&self) -> bool {
        match self {
            Self::Pointer(at) | Self::Touch(_, at) | Self::Gamepad(_, PadEvent::Stick(_, at)) => {
                at.is_finite()
            }
            Self::Gamepad(_, PadEvent::Triggers(pulls)) => pulls.iter().all(|it| it.is_finite()),
            Self::Wheel(lines) => lines.is_finite(),
            _ => true,
        }
    }
}

fn damaged(error: serde_json::Error) -> Error {
    let message = error.to_string();
    // For an unknown key, serde goes on to list the two hundred that it knows.
    Error::damaged(match message.split_once(", expected one of") {
        Some((what, _)) => format!("the replay is damaged: {what} at line {}", error.line()),
        None => format!("the replay is damaged: {message}"),
    })
}

fn line(value: &impl Serialize) -> Result<String> {
    Ok(serde_json::to_string(value).map_err(Error::invalid)? + "\n")
}
