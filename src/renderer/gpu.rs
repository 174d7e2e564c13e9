//! A device, with what the self-check has found out about it.

use std::collections::HashMap;

use crate::doctor::Report;
use crate::doctor::probes::Probes;
use crate::doctor::search::{Clinic, Question, Verdict};
use crate::doctor::trial::Bench;
use crate::draw::layout::Layout;
use crate::draw::pass::Pass;
use crate::gpu::pipelines::Pipelines;
use crate::gpu::shaders::Shader;
use crate::gpu::{Painter, Program, is_software, quads, tiles_pay};
use crate::{Doctor, Mode, Renderer, Spelling};

/// How the shaders' spelling is chosen.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(super) struct Checking {
    pub forced: Option<Spelling>,
    pub skipped: bool,
}

/// A question, and the spelling that is forced on it.
type Key = (Question, Option<Spelling>);

/// A check that is under way. It works on a copy of the clinic, and gives that back.
#[cfg(target_family = "wasm")]
type Pending = std::pin::Pin<Box<dyn Future<Output = (Key, Verdict, Clinic<Bench>)>>>;

pub(super) struct Gpu {
    pub info: wgpu::AdapterInfo,
    pub pipelines: Pipelines,
    /// One for the caller's encoders, and one for the renderer's own. Its own may run before one of
    /// the caller's that was recorded earlier, so the two cannot share what they have uploaded.
    painters: [Option<Painter>; 2],
    /// Kept only as long as the device, so no verdict outlives its driver, its shaders or this build.
    verdicts: HashMap<Key, Verdict>,
    clinic: Clinic<Bench>,
    #[cfg(target_family = "wasm")]
    pending: Option<Pending>,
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
            painters: [None, None],
            clinic: Clinic::new(Bench::new(&pipelines, Doctor::PATIENCE), device.adapter_info()),
            pipelines,
            verdicts: HashMap::new(),
            #[cfg(target_family = "wasm")]
            pending: None,
        }
    }

    /// The painter for the caller's encoders or, with `own`, for the renderer's.
    pub fn painter(&mut self, own: bool) -> &mut Painter {
        self.painters[usize::from(own)].get_or_insert_with(|| Painter::new(&self.pipelines))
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
            self.run(key);
        }
        Some(self.verdicts.get(&key)?.as_ref().copied().map_err(String::as_str))
    }

    #[cfg(not(target_family = "wasm"))]
    fn run(&mut self, key: Key) {
        let verdict = pollster::block_on(self.clinic.examine(key.0, key.1));
        self.note(key, verdict);
    }

    /// Moves one check along: the one that is under way, or else this one.
    #[cfg(target_family = "wasm")]
    fn run(&mut self, key: Key) {
        let check = self.pending.get_or_insert_with(|| {
            let mut clinic = self.clinic.clone();
            Box::pin(async move { (key, clinic.examine(key.0, key.1).await, clinic) })
        });
        let _ = self.pipelines.device.poll(wgpu::PollType::Poll);
        if let Some((key, verdict, clinic)) = super::waiting::advance(check.as_mut()) {
            (self.pending, self.clinic) = (None, clinic);
            self.note(key, verdict);
        }
    }

    fn note(&mut self, key: Key, verdict: Verdict) {
        match (&verdict, key) {
            (Err(why), _) => log::warn!("{why}"),
            (Ok(spelling), (question, None)) if *spelling != Spelling::default() => {
                let (shader, blame) = (question.shader(), self.clinic.report.blame());
                let shader = shader.map_or("", Shader::name);
                log::warn!("this driver needs the {shader} shader spelled {spelling}{blame}");
            }
            _ => {}
        }
        self.verdicts.insert(key, verdict);
    }

    /// The fastest exact program that `mode` allows for this frame, and why it is that one.
    pub fn choose(
        &mut self,
        pass: &Pass,
        layout: &Layout,
        mode: Mode,
        checking: Checking,
    ) -> Result<(Program, &'static str), Refusal> {
        use Shader::{Lists, Quads, Tiles};
        if let Some(objection) = crate::gpu::effort::objection(pass, self.info.device_type) {
            return Err(Refusal::Never(objection.to_owned()));
        }
        let (objection, computes) =
            (quads::objection(pass, layout), self.pipelines.tiles_layout.is_some());
        let (shaders, mut reason): (&[Shader], _) = match (mode, objection) {
            (Mode::Quads, Some(objection)) => return Err(Refusal::Never(objection.to_owned())),
            (Mode::Quads, None) => (&[Quads], "it was asked for"),
            (Mode::Tiles, _) => (&[Tiles, Lists], "it was asked for"),
            (_, Some(objection)) => (&[Tiles, Lists], objection),
            _ if computes && tiles_pay(pass, is_software(&self.info)) => {
                (&[Tiles, Quads, Lists], "there are enough sprites for binning to pay")
            }
            _ => (&[Quads, Tiles, Lists], "the frame is cut-out art with little overdraw"),
        };
        let held = self.painters.iter().flatten().map(Painter::texels_held).max().unwrap_or(0);
        let question =
            |shader| Question::Draw(shader, Probes::for_frame(shader, pass, layout, held));
        let mut failures = None;
        for &shader in shaders.iter().filter(|&&shader| shader != Tiles || computes) {
            match self.verdict(question(shader), checking) {
                Some(Ok(spelling)) => return Ok((Program::new(shader, spelling), reason)),
                Some(Err(_)) => failures.get_or_insert(shader),
                None => return Err(Refusal::Waiting),
            };
            reason = "a faster path failed its self-check";
        }
        let first = failures.and_then(|shader| self.verdict(question(shader), checking)?.err());
        Err(Refusal::Never(first.unwrap_or_default().to_owned()))
    }
}

impl Renderer {
    /// What the self-check has found out about the device so far: what it tried, what is at fault,
    /// and the cures. A [`Doctor`] looks further.
    pub fn report(&self) -> Option<&Report> {
        self.devices.gpu.as_ref().ok().map(|gpu| &gpu.clinic.report)
    }
}
