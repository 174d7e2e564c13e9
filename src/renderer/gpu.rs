//! A device, with what the self-check has found out about it.

use std::collections::HashMap;

use super::checker::{Checker, Owner};
use crate::doctor::effects::PROBE;
use crate::doctor::probes::Probes;
use crate::doctor::search::Question;
use crate::doctor::{Outcome, Report};
use crate::draw::layout::Layout;
use crate::draw::pass::Pass;
use crate::gpu::canvas::FORMAT;
use crate::gpu::pipelines::Pipelines;
use crate::gpu::present::Presenting;
use crate::gpu::race::{Entry, Heat, Race};
use crate::gpu::shaders::Shader;
use crate::gpu::timer::Timer;
use crate::gpu::workload::Workload;
use crate::gpu::{Painter, Program, quads, watchdog};
use crate::{Error, Mode, Renderer, Spelling, Target};

/// How the shaders' spelling is chosen.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(super) struct Checking {
    pub forced: Option<Spelling>,
    pub skipped: bool,
}

pub(super) struct Gpu {
    /// First, so that its workers are stopped before the rest is dropped.
    pub checker: Checker,
    pub info: wgpu::AdapterInfo,
    pub pipelines: Pipelines,
    /// One for the caller's encoders, and one for the renderer's own. Its own may run before one of
    /// the caller's that was recorded earlier, so the two cannot share what they have uploaded.
    painters: [Option<Painter>; 2],
    /// Each kind of target that has been presented on, with any reason why it cannot be.
    pub targets: HashMap<Target, Option<String>>,
    /// Why no path could draw some frame exactly, in any spelling.
    inexact: Option<String>,
    /// `None` where the two paths cannot be timed, or where building a second would hold frames up.
    race: Option<Race>,
    /// Whether the check that is running is one that only the race has asked for.
    checks_for_race: bool,
}

/// Why a device should make way for another.
pub(crate) enum Setback {
    /// The device has failed, and a new one on the same adapter may do better.
    Lost(Error),
    /// No device on this adapter will do.
    Unfit(Error),
}

/// Why no GPU path draws a frame.
pub(super) enum Refusal {
    /// The self-check is still running.
    Waiting,
    Never(String),
}

impl Gpu {
    pub fn new(device: &wgpu::Device, queue: &wgpu::Queue, owner: Owner) -> Self {
        let pipelines = Pipelines::new(device, queue);
        Self {
            checker: Checker::new(&pipelines, owner),
            info: device.adapter_info(),
            painters: [None, None],
            checks_for_race: false,
            race: (pipelines.compiles_aside() && Timer::works_on(&pipelines)).then(Race::default),
            pipelines,
            targets: HashMap::new(),
            inexact: None,
        }
    }

    /// The painter for the caller's encoders or, with `own`, for the renderer's.
    pub fn painter(&mut self, own: bool) -> &mut Painter {
        self.painters[usize::from(own)].get_or_insert_with(|| Painter::new(&self.pipelines))
    }

    /// Runs `work` on the caller's encoder or, with none, on one that is then submitted.
    pub fn record<T>(
        &mut self,
        encoder: Option<&mut wgpu::CommandEncoder>,
        work: impl FnOnce(&mut Painter, &mut wgpu::CommandEncoder) -> T,
    ) -> T {
        if let Some(encoder) = encoder {
            return work(self.painter(false), encoder);
        }
        let mut encoder = self.pipelines.device.create_command_encoder(&Default::default());
        let done = work(self.painter(true), &mut encoder);
        self.pipelines.queue.submit([encoder.finish()]);
        done
    }

    /// Whether `mode` would draw on this device.
    pub fn serves(&self, mode: Mode) -> bool {
        mode.may_use_gpu() && !(mode == Mode::Auto && self.pipelines.software_driver)
    }

    /// See [`Checker::verdict`].
    pub fn verdict(
        &mut self,
        question: Question,
        checking: Checking,
        wait: bool,
    ) -> Option<Result<Spelling, &str>> {
        if checking.skipped {
            return Some(Ok(checking.forced.unwrap_or_default()));
        }
        self.checker.verdict((question, checking.forced), wait)
    }

    /// The fastest exact program that `mode` allows for this frame, and why it is that one.
    pub fn choose(
        &mut self,
        pass: &Pass,
        layout: &Layout,
        mode: Mode,
        checking: Checking,
        wait: bool,
    ) -> Result<(Program, &'static str), Refusal> {
        use Shader::{Lists, Quads, Tiles};
        // A path that was asked for by name draws whatever it is given.
        if matches!(mode, Mode::Auto | Mode::Gpu)
            && let Some(objection) = watchdog::objection(pass, self.info.device_type)
        {
            return Err(Refusal::Never(objection.to_owned()));
        }
        let (objection, computes) =
            (quads::objection(pass, layout), self.pipelines.tiles_layout.is_some());
        let held = self.painters.iter().flatten().map(Painter::texels_held).max().unwrap_or(0);
        let (features, workload) = (self.pipelines.features_for(pass), Workload::of(pass));
        let question = |shader| {
            let of_frame = Probes::for_frame(shader, pass, layout, held);
            Question::Draw(shader, Probes::for_features(shader, features).with(of_frame))
        };
        let mut heat = None;
        let (shaders, mut reason): (&[Shader], _) = match (mode, objection) {
            (Mode::Quads, Some(objection)) => return Err(Refusal::Never(objection.to_owned())),
            (Mode::Quads, None) => (&[Quads], "it was asked for"),
            (Mode::Tiles, _) => (&[Tiles, Lists], "it was asked for"),
            (_, Some(objection)) => (&[Tiles, Lists], objection),
            _ if computes && workload.suits_tiles(self.pipelines.software_driver) => {
                (&[Tiles, Quads, Lists], "there are enough sprites for binning to pay")
            }
            _ => {
                // With no self-check, no worker builds the tiles' pipelines, so a frame would have to.
                let races = computes && !checking.skipped;
                let entry = if races { self.enter_race(workload) } else { Entry::Won(Quads) };
                let (Entry::Timed(shader) | Entry::Won(shader)) = entry;
                heat = matches!(entry, Entry::Timed(_)).then(|| Heat::of(workload));
                let mut passes = |shader, wait| {
                    self.verdict(question(shader), checking, wait).map(|verdict| verdict.is_ok())
                };
                // Quads are checked first and stand ready, so nothing waits for the tiles' check.
                let tries = shader == Tiles && passes(Quads, wait) == Some(true);
                let tiles_pass = if tries { passes(Tiles, false) } else { Some(false) };
                self.checks_for_race |= tiles_pass.is_none();
                if tiles_pass == Some(true) {
                    (&[Tiles], "tiles are timed against quads on such frames, and the faster stays")
                } else {
                    (&[Quads, Tiles, Lists], "the frame is cut-out art with little overdraw")
                }
            }
        };
        let mut failures = None;
        for &shader in shaders.iter().filter(|&&shader| shader != Tiles || computes) {
            match self.verdict(question(shader), checking, wait) {
                Some(Ok(spelling)) => {
                    let program = Program { heat, ..Program::new(shader, spelling) };
                    return Ok((self.with_effects(program, pass, checking, wait)?, reason));
                }
                Some(Err(_)) => failures.get_or_insert(shader),
                None => return Err(Refusal::Waiting),
            };
            reason = "a faster path failed its self-check";
        }
        let first =
            failures.and_then(|shader| self.verdict(question(shader), checking, wait)?.err());
        let why = first.unwrap_or_default().to_owned();
        if checking.forced.is_none() && !mode.names_a_path() {
            self.inexact.get_or_insert_with(|| why.clone());
        }
        Err(Refusal::Never(why))
    }

    /// Whether the CPU takes a frame while a check has the device. The race's own check must not
    /// send a frame there that was prepared.
    pub fn yields_to_checks(&mut self) -> bool {
        self.checks_for_race &= !self.checker.is_idle();
        !self.checks_for_race
    }

    fn enter_race(&mut self, workload: Workload) -> Entry {
        let Some(race) = &mut self.race else { return Entry::Won(Shader::Quads) };
        self.painters
            .iter_mut()
            .flatten()
            .flat_map(Painter::take_laps)
            .for_each(|it| race.note(it));
        race.enter(Heat::of(workload))
    }

    /// `program` with spellings in which each effect of the frame has passed its check.
    fn with_effects(
        &mut self,
        mut program: Program,
        pass: &Pass,
        checking: Checking,
        wait: bool,
    ) -> Result<Program, Refusal> {
        let mut ids = Vec::new();
        for run in pass.effects() {
            if ids.last() != Some(&run.code.id) {
                ids.push(run.code.id);
                self.checker.admit(run);
            }
        }
        if ids.is_empty() {
            return Ok(program);
        }
        let mut passes = |question, checking| match self.verdict(question, checking, wait) {
            Some(verdict) => verdict.map_err(|why| Refusal::Never(why.to_owned())),
            None => Err(Refusal::Waiting),
        };
        for screen in pass.screens() {
            let (what, target) =
                (Presenting::of(&screen.layout.composition), Target::new(FORMAT, [0, 0]));
            program.enlarging = passes(Question::Present { what, target }, checking)?;
        }
        let usual = passes(Question::Effect(PROBE), checking)?;
        let mut all_pass = |effects: Spelling| {
            let forced = Checking { forced: Some(effects), ..checking };
            ids.iter().try_for_each(|&id| passes(Question::Effect(id), forced).map(drop))?;
            Ok(Program { effects, ..program })
        };
        match all_pass(usual) {
            Err(Refusal::Never(_)) if checking.forced.is_none() => all_pass(usual.without_floats()),
            chosen => chosen,
        }
    }
}

impl Renderer {
    /// Whether the self-check has lost the device, or found no exact path though another adapter is
    /// there to be tried.
    pub(crate) fn setback(&self, has_rival: bool) -> Option<Setback> {
        let gpu = self.devices.gpu.as_ref().ok()?;
        let mut outcomes = gpu.checker.report().failed().map(|finding| finding.outcome());
        match outcomes.find(|outcome| matches!(outcome, Outcome::Crashed(_))) {
            Some(crash) => Some(Setback::Lost(Error::device_lost(crash))),
            None => {
                Some(Setback::Unfit(Error::device(gpu.inexact.as_ref().filter(|_| has_rival)?)))
            }
        }
    }

    /// Whether a worker is building or checking pipelines.
    pub(crate) fn is_checking(&self) -> bool {
        self.devices.gpu.as_ref().is_ok_and(|gpu| !gpu.checker.is_idle())
    }

    /// What the self-check has found out about the device so far: what it tried, what is at fault,
    /// and the cures. A [`Doctor`](crate::Doctor) looks further.
    pub fn report(&self) -> Option<&Report> {
        self.devices.gpu.as_ref().ok().map(|gpu| gpu.checker.report())
    }
}
