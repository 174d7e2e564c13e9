//! Times one contestant on one workload.

use std::time::{Duration, Instant};

use super::Contestant;
use super::workload::Workload;

/// How long a cell is timed for, after a warm-up a quarter as long.
pub const BUDGET: Duration = Duration::from_secs(2);
/// A slow contestant overruns its budget to draw this many frames.
const LEAST_FRAMES: usize = 5;
const LEAST_WARM_UP_FRAMES: usize = 2;

/// Under 100 samples, `p99` is the slowest.
#[derive(Clone, Copy)]
pub struct Spread {
    pub median: f64,
    pub p99: f64,
}

impl Spread {
    fn of(samples: impl Iterator<Item = f64>) -> Option<Self> {
        let mut samples: Vec<f64> = samples.collect();
        samples.sort_by(f64::total_cmp);
        let percentile = |percent: usize| samples.get(samples.len() * percent / 100).copied();
        Some(Self { median: percentile(50)?, p99: percentile(99)? })
    }
}

pub struct Timing {
    /// Milliseconds a frame.
    pub frame: Spread,
    /// Nanoseconds a sprite, if the contestant reports its recording time.
    pub recording: Option<Spread>,
}

/// Draws step after step of the workload. Moving the sprites is not timed.
pub fn measure(
    contestant: &mut dyn Contestant,
    workload: &mut Workload,
    budget: Duration,
) -> Timing {
    draw_frames(contestant, workload, budget / 4, LEAST_WARM_UP_FRAMES);
    let samples = draw_frames(contestant, workload, budget, LEAST_FRAMES);
    let count = workload.sprites.len() as f64;
    Timing {
        frame: Spread::of(samples.iter().map(|sample| sample.frame.as_secs_f64() * 1e3))
            .expect("frames were drawn"),
        recording: Spread::of(
            samples.iter().filter_map(|sample| Some(sample.recording?.as_secs_f64() * 1e9 / count)),
        ),
    }
}

struct Sample {
    frame: Duration,
    recording: Option<Duration>,
}

fn draw_frames(
    contestant: &mut dyn Contestant,
    workload: &mut Workload,
    budget: Duration,
    least: usize,
) -> Vec<Sample> {
    let mut samples = Vec::new();
    let began = Instant::now();
    while samples.len() < least || began.elapsed() < budget {
        workload.seek(samples.len() as u32);
        let start = Instant::now();
        contestant.draw(&workload.sprites);
        samples.push(Sample { frame: start.elapsed(), recording: contestant.recording_time() });
    }
    samples
}
