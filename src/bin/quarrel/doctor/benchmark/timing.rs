//! The child process's side: it draws workloads on one path and times them.

use std::io;
use std::path::Path;
use std::time::{Duration, Instant};

use quarrel::wgpu::{self, Adapter};
use quarrel::{Canvas, Error, Mode, Renderer, Result};
use serde::{Deserialize, Serialize};

use super::workloads::{Animated, WORKLOADS};
use crate::say;

/// Sets a reply apart from anything that the driver prints.
pub const MARKER: &str = "quarrel-benchmark ";
/// The most frames that are timed for one row.
const MOST_FRAMES: usize = 1000;

/// One of the ways to draw.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum RenderPath {
    Cpu,
    Quads,
    Tiles,
    /// Tiles on a device without compute, as in WebGL2.
    FragmentTiles,
}

impl RenderPath {
    pub fn name(self) -> &'static str {
        ["cpu", "quads", "tiles", "fragment tiles"][self as usize]
    }

    fn open(self, adapter: Option<&Adapter>) -> Result<Renderer> {
        match (self, adapter) {
            (Self::Cpu, _) => Renderer::new(Mode::Cpu),
            (_, None) => Err(Error::device("the adapter is gone")),
            (Self::Quads, Some(adapter)) => Renderer::on_adapter(adapter, Mode::Quads),
            (Self::Tiles, Some(adapter)) => Renderer::on_adapter(adapter, Mode::Tiles),
            (Self::FragmentTiles, Some(adapter)) => {
                let descriptor = wgpu::DeviceDescriptor {
                    required_limits: wgpu::Limits::downlevel_webgl2_defaults(),
                    ..Default::default()
                };
                let opened = pollster::block_on(adapter.request_device(&descriptor));
                let (device, queue) = opened.map_err(Error::device)?;
                Ok(Renderer::on_device(&device, &queue, Mode::Tiles))
            }
        }
    }
}

/// A line of the child's input. One child is asked about only one adapter and path.
#[derive(Serialize, Deserialize)]
pub struct Request {
    /// An index into [`quarrel::adapters`].
    pub adapter: Option<usize>,
    pub path: RenderPath,
    /// An index into [`WORKLOADS`].
    pub workload: usize,
    /// How long to go on drawing frames.
    pub duration: Duration,
}

/// The error is why the path does not draw the workload.
pub type Reply = std::result::Result<Times, String>;

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Times {
    pub frames: usize,
    /// Of recording a frame, drawing it and waiting for it.
    pub median: Duration,
    pub slowest: Duration,
    /// The median of the device's own times, if it measures them.
    pub on_gpu: Option<Duration>,
    /// Compute dispatches in the last frame.
    pub dispatches: u32,
}

/// Answers requests until the input ends. Each one's first frame is saved as `picture`.
pub fn serve(picture: &Path) -> Result {
    let mut renderer = None;
    for line in io::stdin().lines() {
        let request: Request = serde_json::from_str(&line?).map_err(Error::invalid)?;
        let renderer = renderer.get_or_insert_with(|| {
            let adapter = request.adapter.and_then(|at| quarrel::adapters().into_iter().nth(at));
            request.path.open(adapter.as_ref())
        });
        let reply: Reply = match renderer {
            Ok(renderer) => {
                let device = renderer.device().cloned();
                let times = measure(renderer, &request, picture);
                // A renderer opens a lost device again by itself, which must not pass for a slow frame.
                if renderer.device() != device.as_ref() {
                    return Err(Error::device("the device was lost"));
                }
                times.map_err(|why| why.to_string())
            }
            Err(why) => Err(why.to_string()),
        };
        say(format_args!("{MARKER}{}", serde_json::to_string(&reply).map_err(Error::invalid)?))?;
    }
    Ok(())
}

fn measure(renderer: &mut Renderer, request: &Request, picture: &Path) -> Result<Times> {
    let workload = WORKLOADS.get(request.workload);
    let workload = workload.ok_or_else(|| Error::invalid("there is no such workload"))?;
    let (mut animated, mut canvas) = (Animated::new(*workload)?, Canvas::new());
    // The first frame builds the pipelines and uploads the art, so it is not timed.
    renderer.draw(animated.record(0)?, &mut canvas)?;
    if matches!(request.path, RenderPath::Tiles) && renderer.stats().dispatches == 0 {
        return Err(Error::device("compute tiles cannot draw it, and fragment tiles stood in"));
    }
    canvas.read()?.unpremultiplied().save(picture)?;

    let (start, mut times, mut gpu_times) = (Instant::now(), Vec::new(), Vec::new());
    while times.is_empty() || (start.elapsed() < request.duration && times.len() < MOST_FRAMES) {
        let frame_start = Instant::now();
        let stats = renderer.draw(animated.record(times.len() + 1)?, &mut canvas)?;
        times.push(frame_start.elapsed());
        gpu_times.extend(stats.gpu_time);
    }
    Ok(Times {
        frames: times.len(),
        slowest: times.iter().copied().max().unwrap_or_default(),
        median: median(times).unwrap_or_default(),
        on_gpu: median(gpu_times),
        dispatches: renderer.stats().dispatches,
    })
}

fn median(mut times: Vec<Duration>) -> Option<Duration> {
    times.sort();
    times.get(times.len() / 2).copied()
}
