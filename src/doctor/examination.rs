//! The whole examination: every construct alone, then every variant and stage of every shader.

use std::time::Duration;

use wgpu::TextureFormat::{Bgra8Unorm, Rgba8UnormSrgb};

use super::check::Question;
use super::effects::PROBE;
use super::probes::{Probe, Probes};
use super::search::{Clinic, Examiner};
use super::trial::Bench;
use crate::doctor::{Report, Shader};
use crate::gpu::pipelines::Pipelines;
use crate::gpu::present::Presenting;
use crate::gpu::spelling::AXES;
use crate::{Spelling, Target};

/// Examines a device, and reports what it gets wrong and how Quarrel avoids that.
///
/// A renderer needs none of this: it checks and cures by itself. This is for finding out why.
///
/// ```no_run
/// # async fn report(device: &wgpu::Device, queue: &wgpu::Queue) {
/// let report = quarrel::Doctor::new().examine(device, queue).await;
/// println!("{report}");
/// # }
/// ```
#[derive(Clone, Copy, Debug)]
#[must_use]
pub struct Doctor {
    pub(super) patience: Duration,
    only: Option<Shader>,
}

impl Default for Doctor {
    fn default() -> Self {
        Self { patience: Self::PATIENCE, only: None }
    }
}

impl Doctor {
    /// How long a device may take over one small picture, compiling included, before it counts as
    /// hung. The self-check waits this long.
    pub const PATIENCE: Duration = Duration::from_secs(60);

    /// A doctor who examines every shader.
    pub fn new() -> Self {
        Self::default()
    }

    /// Waits this long for each picture instead. On the web the browser decides.
    pub fn patience(self, patience: Duration) -> Self {
        Self { patience, ..self }
    }

    /// Leaves out the other shaders.
    pub fn only(self, shader: impl Into<Option<Shader>>) -> Self {
        Self { only: shader.into(), ..self }
    }

    /// Examines a device in this process. If it hangs or is lost, the remaining checks are skipped.
    ///
    /// This builds about a hundred pipelines. It blocks except on the web, where WebGL2 needs the
    /// device to be polled meanwhile, as each frame's submission does.
    pub async fn examine(self, device: &wgpu::Device, queue: &wgpu::Queue) -> Report {
        let pipelines = Pipelines::new(device, queue);
        let clinic = Clinic::new(Bench::new(&pipelines, self.patience), device.adapter_info());
        self.run(clinic, pipelines.tiles_layout.is_some()).await
    }

    pub(super) async fn run(self, mut clinic: Clinic<impl Examiner>, computes: bool) -> Report {
        clinic.operations_work().await;
        let wanted = |&shader: &Shader| {
            self.only.is_none_or(|only| only == shader) && (computes || shader != Shader::Tiles)
        };
        for shader in Shader::ALL.into_iter().filter(wanted) {
            examine_shader(&mut clinic, shader).await;
        }
        clinic.report
    }
}

async fn examine_shader(clinic: &mut Clinic<impl Examiner>, shader: Shader) {
    let (whole, default) = (whole(shader), Spelling::default());
    let cure = clinic.examine(whole, None).await;
    for variant in Spelling::variants() {
        clinic.check(whole, variant).await;
    }
    let mut explained = cure != Ok(default);
    for stage in stages(shader) {
        // A stage alone may run a leaner pipeline than the whole scene does, with faults of its own.
        if clinic.check(stage, default).await.outcome.failed() && !explained {
            explained = clinic.examine(stage, None).await != Ok(default);
        }
    }
    let Ok(cure) = cure else { return };
    // Putting each default back in turn shows which ones the cure needed.
    for axis in 0..AXES.len() {
        clinic.check(whole, cure.with(axis, 0)).await;
    }
    if shader == Shader::Quads {
        clinic.check(Question::HardwareAlpha, cure).await;
    }
}

/// The question that each variant of a shader is asked.
pub(super) fn whole(shader: Shader) -> Question {
    match shader {
        Shader::Present => {
            Question::Present { what: Presenting::Further, target: Target::new(Bgra8Unorm, [0, 0]) }
        }
        Shader::Effects => Question::Effect(PROBE),
        _ => Question::Draw(shader, Probes::every_feature(shader)),
    }
}

/// Questions that each exercise one stage, the simplest first.
pub(super) fn stages(shader: Shader) -> Vec<Question> {
    let present = |what, format| Question::Present { what, target: Target::new(format, [0, 0]) };
    match shader {
        Shader::Present => vec![
            present(Presenting::Flat, Bgra8Unorm),
            present(Presenting::Flat, Rgba8UnormSrgb),
            present(Presenting::Stretch, Bgra8Unorm),
        ],
        Shader::Effects => Vec::new(),
        _ => Probe::of(shader).map(|probe| Question::Draw(shader, probe.into())).collect(),
    }
}
