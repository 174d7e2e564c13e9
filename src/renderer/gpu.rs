//! A device, with what the self-check has found out about it.

use std::collections::HashMap;

use crate::doctor::search::{Question, Verdict, examine};
use crate::gpu::pipelines::{Features, Pipelines};
use crate::gpu::shaders::Shader;
use crate::gpu::{Painter, Program, is_software, quads};
use crate::scene::order::DrawList;
use crate::{Mode, Spelling};

/// How the shaders' spelling is chosen.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(super) struct Checking {
    pub forced: Option<Spelling>,
    pub skipped: bool,
}

pub(super) struct Gpu {
    pub info: wgpu::AdapterInfo,
    pub pipelines: Pipelines,
    pub painter: Painter,
    /// Kept only as long as the device, so no verdict outlives its driver, its shaders or this build.
    verdicts: HashMap<(Question, Option<Spelling>), Verdict>,
    #[cfg(target_family = "wasm")]
    pending:
        HashMap<(Question, Option<Spelling>), std::pin::Pin<Box<dyn Future<Output = Verdict>>>>,
}

/// Why no GPU path draws a frame.
pub(super) enum Refusal {
    /// The self-check is still running.
    Waiting,
    Never(String),
}

impl Gpu {
    pub fn new(device: &wgpu::Device, queue: &wgpu::Queue) -> Self {
        let pipelines = Pipelines::new(device, queue);
        Self {
            info: device.adapter_info(),
            painter: Painter::new(&pipelines),
            pipelines,
            verdicts: HashMap::new(),
            #[cfg(target_family = "wasm")]
            pending: HashMap::new(),
        }
    }

    /// The first time that it is asked, this runs the self-check. On the web, which cannot block,
    /// each call moves the check along and gives `None` until it is done.
    pub fn verdict(
        &mut self,
        question: Question,
        checking: Checking,
    ) -> Option<Result<Spelling, &str>> {
        if checking.skipped {
            return Some(Ok(checking.forced.unwrap_or_default()));
        }
        let key = (question, checking.forced);
        if !self.verdicts.contains_key(&key) {
            let verdict = self.run(key)?;
            self.verdicts.insert(key, verdict);
        }
        Some(self.verdicts[&key].as_ref().copied().map_err(String::as_str))
    }

    #[cfg(not(target_family = "wasm"))]
    fn run(&mut self, (question, forced): (Question, Option<Spelling>)) -> Option<Verdict> {
        Some(pollster::block_on(examine(self.pipelines.clone(), question, forced)))
    }

    #[cfg(target_family = "wasm")]
    fn run(&mut self, key: (Question, Option<Spelling>)) -> Option<Verdict> {
        use std::task::{Context, Poll, Waker};
        let check = self
            .pending
            .entry(key)
            .or_insert_with(|| Box::pin(examine(self.pipelines.clone(), key.0, key.1)));
        let _ = self.pipelines.device.poll(wgpu::PollType::Poll);
        let Poll::Ready(verdict) = check.as_mut().poll(&mut Context::from_waker(Waker::noop()))
        else {
            return None;
        };
        self.pending.remove(&key);
        Some(verdict)
    }

    /// The fastest exact program that `mode` allows for this frame, and why it is that one.
    pub fn choose(
        &mut self,
        list: &DrawList<'_>,
        mode: Mode,
        checking: Checking,
    ) -> Result<(Program, &'static str), Refusal> {
        use Shader::{Lists, Quads, Tiles};
        let objection = quads::objection(list);
        let (shaders, mut reason): (&[Shader], _) = match (mode, objection) {
            (Mode::Quads, Some(objection)) => return Err(Refusal::Never(objection.to_owned())),
            (Mode::Quads, None) => (&[Quads], "it was asked for"),
            (Mode::Tiles, _) => (&[Tiles, Lists], "it was asked for"),
            (_, Some(objection)) => (&[Tiles, Lists], objection),
            _ if self.tiles_pay(list) => {
                (&[Tiles, Quads, Lists], "there are enough sprites for binning to pay")
            }
            _ => (&[Quads, Tiles, Lists], "the frame is cut-out art with little overdraw"),
        };
        let (features, computes) = (Features::of(list), self.pipelines.tiles_layout.is_some());
        let mut failures = None;
        for &shader in shaders.iter().filter(|&&shader| shader != Tiles || computes) {
            match self.verdict(Question::Draw(shader, features), checking) {
                Some(Ok(spelling)) => return Ok((Program::new(shader, spelling), reason)),
                Some(Err(_)) => failures.get_or_insert(shader),
                None => return Err(Refusal::Waiting),
            };
            reason = "a faster path failed its self-check";
        }
        let first = failures
            .and_then(|shader| self.verdict(Question::Draw(shader, features), checking)?.err());
        Err(Refusal::Never(first.unwrap_or_default().to_owned()))
    }

    fn tiles_pay(&self, list: &DrawList<'_>) -> bool {
        let pixels = u64::from(list.area.size().element_product());
        let items = list
            .planes
            .iter()
            .flat_map(|plane| list.segments(plane))
            .map(|segment| segment.items.len() as u64);
        self.pipelines.tiles_layout.is_some()
            && if is_software(&self.info) {
                // A software rasteriser takes about as long over one quad as tiles do over 500 pixels.
                items.sum::<u64>() * 500 + list.touched > pixels
            } else {
                list.touched > 16 * pixels
            }
    }
}
