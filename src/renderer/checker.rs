//! Runs a device's self-checks: on this thread for those who wait, and otherwise on a worker.

use super::task::{Progress, Task};
use crate::doctor::effects::Subjects;
use crate::doctor::probes::Probes;
use crate::doctor::search::{Clinic, Question, Verdict};
use crate::doctor::trial::Bench;
use crate::doctor::verdicts::{Check, Verdicts};
use crate::doctor::{Report, Shader};
use crate::draw::making::EffectRun;
use crate::gpu::pipelines::Pipelines;
use crate::gpu::sharing::{Errands, ErrorScopes, Worker};
use crate::gpu::stages::Features;
use crate::{Doctor, Spelling};

const IN_BROWSER: bool = cfg!(target_family = "wasm");

/// Who else uses a device.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Owner {
    /// Nobody: the renderer opened it.
    Renderer,
    /// The game or the window, at any time.
    Caller,
}

/// A check that is under way.
struct Running {
    check: Check,
    /// Whether a frame has asked for it.
    needed: bool,
    /// It gives its verdict, and its copy of what the search has learnt. [`rehearse`] gives nothing.
    task: Task<Option<(Verdict, Clinic<Bench>)>>,
}

pub(super) struct Checker {
    pipelines: Pipelines,
    owner: Owner,
    clinic: Clinic<Bench>,
    verdicts: Verdicts,
    /// One for drawing and one for presenting, which is quick and must not queue behind the other.
    running: [Option<Running>; 2],
    errands: Errands,
    /// See [`Task::spawn`].
    was_stopped: bool,
    /// The checks that [`rehearse`] has run.
    rehearsed: Vec<Check>,
    /// Whether to check ahead of need, and the questions for that, with the likeliest last.
    guesses: Option<Vec<Question>>,
}

impl Checker {
    pub fn new(pipelines: &Pipelines, owner: Owner) -> Self {
        let bench = Bench::new(pipelines, Doctor::PATIENCE);
        // Where compiling holds up the device, a guess would cost the frames that it is to save.
        let guessing = pipelines.compiles_aside();
        Self {
            pipelines: pipelines.clone(),
            owner,
            clinic: Clinic::new(bench, pipelines.device.adapter_info()),
            verdicts: Verdicts::default(),
            running: [None, None],
            errands: Errands::default(),
            was_stopped: false,
            rehearsed: Vec::new(),
            guesses: guessing.then(|| likely(pipelines.tiles_layout.is_some())),
        }
    }

    pub fn report(&self) -> &Report {
        &self.clinic.report
    }

    pub fn is_idle(&self) -> bool {
        self.running.iter().all(Option::is_none)
    }

    /// Moves the checks along, and notes those that have ended. Each frame calls it.
    pub fn attend(&mut self) {
        self.errands.run();
        for index in 0..self.running.len() {
            let Some(Running { check, task, .. }) = &mut self.running[index] else { continue };
            let check = *check;
            match task.poll() {
                Progress::Running => continue,
                Progress::Done(Some((verdict, copy))) => {
                    self.clinic.absorb(copy);
                    self.note(check, verdict);
                }
                Progress::Done(None) => self.rehearsed.push(check),
                Progress::Stopped => self.was_stopped = true,
                Progress::Failed => self.note(check, Err("the self-check could not run".into())),
            }
            self.running[index] = None;
        }
    }

    /// The spelling that passes `check`, or why none does. Unless it may `wait`, which a browser
    /// never may, it gives `None` until a worker has found out.
    pub fn verdict(&mut self, check: Check, wait: bool) -> Option<Result<Spelling, &str>> {
        while let Some(next) = self.verdicts.next_for(check) {
            if IN_BROWSER || !(wait || self.rehearsed.contains(&next)) {
                let slot = self.slot(next);
                slot.take_if(|running| !running.needed && running.check != next);
                match slot {
                    Some(running) => running.needed = true,
                    None => self.start(next, true),
                }
                return None;
            }
            *self.slot(next) = None;
            self.free_context();
            let verdict = pollster::block_on(self.clinic.examine(next.0, next.1));
            self.note(next, verdict);
        }
        Some(self.verdicts.get(check)?.as_ref().copied().map_err(String::as_str))
    }

    /// Lets the effect of `run` be asked about. A new one is the moment to forget those that are
    /// gone, so that reloading for hours holds on to nothing.
    pub fn admit(&mut self, run: &EffectRun) {
        let subjects = &self.clinic.examiner.subjects;
        if !subjects.admit(run) {
            return;
        }
        let running = self.running[0].as_ref().map(|running| running.check.0);
        for id in subjects.take_unused(|id| running == Some(Question::Effect(id))) {
            self.pipelines.forget_effect(id);
            self.clinic.report.forget_effect(id);
            self.verdicts.forget(Question::Effect(id));
            self.rehearsed.retain(|check| check.0 != Question::Effect(id));
        }
    }

    /// Makes an OpenGL device safe for this thread to use, by stopping any worker that has it.
    pub fn free_context(&mut self) {
        if self.workers_take_context() {
            self.running = [None, None];
            self.pipelines.wait_for_context();
        }
    }

    pub fn workers_take_context(&self) -> bool {
        self.pipelines.opengl && self.owner == Owner::Renderer
    }

    /// Starts the likeliest check that no frame has asked for yet, if nothing else is being checked.
    /// Unless the GPU may be `drawing`, that is only ever one of presenting.
    pub fn guess(&mut self, forced: Option<Spelling>, drawing: bool) {
        while let Some(&question) = self.guesses.as_ref().and_then(|guesses| guesses.last())
            && (drawing || is_presenting(&question))
            && self.is_idle()
        {
            match self.verdicts.next_for((question, forced)) {
                Some(next) => self.start(next, false),
                None => drop(self.guesses.as_mut().and_then(Vec::pop)),
            }
        }
    }

    /// Makes this the next guess.
    pub fn expect(&mut self, question: Question) {
        self.guesses.iter_mut().for_each(|guesses| guesses.push(question));
    }

    /// Guesses about presenting go on, since no program can ask for those ahead of need.
    pub fn stop_guessing(&mut self) {
        self.guesses.iter_mut().for_each(|guesses| guesses.retain(is_presenting));
        self.running[0].take_if(|running| !running.needed);
    }

    fn slot(&mut self, (question, _): Check) -> &mut Option<Running> {
        &mut self.running[usize::from(is_presenting(&question))]
    }

    fn start(&mut self, check: Check, needed: bool) {
        let Pipelines { software_driver, opengl, turns, device, .. } = &self.pipelines;
        let task = if *opengl && self.owner == Owner::Caller && !IN_BROWSER {
            let (info, subjects) = (device.adapter_info(), self.clinic.examiner.subjects.clone());
            Task::spawn(self.was_stopped, async move |stop| {
                rehearse(info, (check, subjects), Worker { stop, errands: None }).await
            })
        } else {
            let errands = (self.owner == Owner::Caller).then(|| self.errands.clone());
            // The CPU outruns a software driver anyway, and OpenGL serves one thread at a time.
            let turn = ((*software_driver || *opengl) && !IN_BROWSER).then(|| turns.for_check());
            let (mut clinic, device) = (self.clinic.clone(), device.clone());
            Task::spawn(self.was_stopped, async move |stop| {
                // A browser's scopes belong to the whole page, so none may stay open between frames.
                let _held = (turn, (!IN_BROWSER).then(|| ErrorScopes::push(&device)));
                clinic.examiner.pipelines.worker =
                    (!IN_BROWSER).then_some(Worker { stop, errands });
                Some((clinic.examine(check.0, check.1).await, clinic))
            })
        };
        *self.slot(check) = Some(Running { check, needed, task });
    }

    fn note(&mut self, check: Check, verdict: Verdict) {
        match (&verdict, check) {
            (Err(why), _) => log::warn!("{why}"),
            (Ok(spelling), (question, None)) if *spelling != Spelling::default() => {
                let (shader, blame) = (question.shader(), self.clinic.report.blame());
                let shader = shader.map_or("", Shader::name);
                log::warn!("this driver needs the {shader} shader spelled {spelling}{blame}");
            }
            _ => {}
        }
        self.verdicts.insert(check, verdict);
    }
}

impl Drop for Checker {
    fn drop(&mut self) {
        self.free_context();
    }
}

fn is_presenting(question: &Question) -> bool {
    question.shader() == Some(Shader::Present)
}

/// Runs a check in another OpenGL context of the same adapter, only to fill the driver's shader cache.
///
/// A worker that compiled in the caller's context would block the caller's every call to wgpu, and
/// at length make it panic. So the check that counts runs on the caller's thread, after this.
async fn rehearse<T>(
    info: wgpu::AdapterInfo,
    (check, subjects): (Check, Subjects),
    worker: Worker,
) -> Option<T> {
    let twin = super::adapters::find_again(&info).await?;
    let (device, queue, _) = super::adapters::open(&twin).await.ok()?;
    let mut pipelines = Pipelines::new(&device, &queue);
    pipelines.worker = Some(worker);
    let mut clinic = Clinic::new(Bench::new(&pipelines, Doctor::PATIENCE), info);
    clinic.examiner.subjects = subjects;
    let _ = clinic.examine(check.0, check.1).await;
    None
}

/// What most games on a card come to need, with the likeliest last.
fn likely(computes: bool) -> Vec<Question> {
    let tiles = if computes { Shader::Tiles } else { Shader::Lists };
    let plain = Features::default();
    let sets = [plain, Features { styles: true, ..plain }, Features { clean: true, ..plain }];
    let questions = sets.into_iter().flat_map(|set| {
        let ways = [(tiles, true, false), (Shader::Quads, false, false), (tiles, true, true)];
        ways.map(|(shader, blends, shots)| {
            let features = Features { blends, shots, ..set }.rounded_up();
            Question::Draw(shader, Probes::for_features(shader, features))
        })
    });
    questions.rev().collect()
}
