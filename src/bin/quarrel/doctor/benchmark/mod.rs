//! `quarrel doctor --benchmark`: parity and frame times on every path, as Markdown.

pub mod markdown;
#[cfg(all(test, unix))]
mod tests;
mod timing;
mod worker;
mod workloads;

use std::collections::hash_map::{Entry, HashMap};
use std::path::PathBuf;
use std::process::Command;
use std::time::Duration;

use quarrel::doctor::{Report, Shader};
use quarrel::{Difference, Image, Mode, Renderer, Result};

pub use timing::serve;
use timing::{RenderPath, Request, Times};
use worker::Worker;
use workloads::{Animated, WORKLOADS, Workload};

/// What became of one workload on one path.
pub struct Row {
    workload: Workload,
    path: RenderPath,
    outcome: Outcome,
}

#[derive(Debug)]
enum Outcome {
    /// With how its picture differs from the reference's, if it does.
    Drawn(Times, Option<Difference>),
    /// The renderer gave an error, as it does for a path that fails its self-check.
    Refused(String),
    /// The process crashed or hung.
    Failed(String),
    Skipped(&'static str),
}

impl Row {
    /// Whether it shows a fault that the self-check would not keep from a player.
    pub fn is_fault(&self) -> bool {
        matches!(self.outcome, Outcome::Drawn(_, Some(_)) | Outcome::Failed(_))
    }
}

pub struct Benchmark {
    /// How long each row is timed for, which is also the longest frame that is worth trying.
    duration: Duration,
    /// How much longer a row may take before it counts as hung.
    patience: Duration,
    /// Starts a child, which saves its pictures as `picture`.
    command: Command,
    picture: PathBuf,
    /// The reference's picture of each workload that has been drawn.
    references: HashMap<usize, Image>,
    _folder: tempfile::TempDir,
}

impl Benchmark {
    /// `command`, with a file's path added, must start a program that calls [`serve`] with it.
    pub fn new(mut command: Command, duration: Duration, patience: Duration) -> Result<Self> {
        let folder = tempfile::tempdir()?;
        let picture = folder.path().join("frame.png");
        command.arg(&picture);
        let references = HashMap::new();
        Ok(Self { duration, patience, command, picture, references, _folder: folder })
    }

    pub fn on_the_cpu(&mut self) -> Result<Vec<Row>> {
        self.on_path(None, RenderPath::Cpu)
    }

    /// Times the paths that the doctor examined in `report`, on the adapter of that index.
    pub fn on_adapter(&mut self, index: usize, report: &Report) -> Result<Vec<Row>> {
        let mut rows = Vec::new();
        for (shader, _) in report.cures() {
            let path = match shader {
                Shader::Quads => RenderPath::Quads,
                Shader::Tiles => RenderPath::Tiles,
                Shader::Lists => RenderPath::FragmentTiles,
                Shader::Present | Shader::Effects => continue,
            };
            rows.extend(self.on_path(Some(index), path)?);
        }
        rows.sort_by_key(|row| WORKLOADS.iter().position(|workload| *workload == row.workload));
        Ok(rows)
    }

    fn on_path(&mut self, adapter: Option<usize>, path: RenderPath) -> Result<Vec<Row>> {
        let (mut worker, mut rows) = (Worker::start(&mut self.command)?, Vec::new());
        for (index, workload) in WORKLOADS.into_iter().enumerate() {
            if path == RenderPath::Quads && workload.is_translucent() {
                continue;
            }
            let request = Request { adapter, path, workload: index, duration: self.duration };
            let outcome = match reason_to_skip(workload, &rows, self.duration) {
                Some(reason) => Outcome::Skipped(reason),
                None => match worker.ask(&request, self.patience) {
                    Ok(Ok(times)) => Outcome::Drawn(times, self.difference(index)?),
                    Ok(Err(why)) => Outcome::Refused(why),
                    Err(why) => Outcome::Failed(why.to_string()),
                },
            };
            rows.push(Row { workload, path, outcome });
        }
        Ok(rows)
    }

    /// How the picture that the child has just saved differs from the reference's.
    fn difference(&mut self, workload: usize) -> Result<Option<Difference>> {
        let want = match self.references.entry(workload) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(unknown) => {
                let mut animated = Animated::new(WORKLOADS[workload])?;
                unknown.insert(Renderer::new(Mode::Reference)?.render(animated.record(0)?)?)
            }
        };
        Ok(Difference::between(&Image::open(&self.picture)?, want))
    }
}

/// Judges by the path's `earlier` rows. A frame's time is taken to grow with its count.
fn reason_to_skip(workload: Workload, earlier: &[Row], longest: Duration) -> Option<&'static str> {
    if earlier.iter().any(|row| matches!(row.outcome, Outcome::Failed(_))) {
        return Some("this path has failed");
    }
    let smaller = earlier.iter().rfind(|row| row.workload.kind == workload.kind)?;
    match smaller.outcome {
        Outcome::Drawn(times, _) => {
            let growth = workload.count as f64 / smaller.workload.count as f64;
            (times.median.mul_f64(growth) > longest).then_some("too slow")
        }
        Outcome::Skipped(reason) => Some(reason),
        _ => Some("a smaller one was refused"),
    }
}
