//! The self-check: finds a spelling in which a device draws exactly.

use super::probes;
use super::trial::{self, Fault, fault_in};
use crate::gpu::Program;
use crate::gpu::pipelines::{Features, Pipelines};
use crate::gpu::shaders::Shader;
use crate::{Spelling, Target};

/// Something that a renderer is about to rely on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Question {
    Draw(Shader, Features),
    /// The target's size is zero.
    Present {
        planes: usize,
        target: Target,
    },
}

/// The spelling to use, or why there is none.
pub(crate) type Verdict = Result<Spelling, String>;

impl Question {
    pub fn shader(self) -> Shader {
        match self {
            Self::Draw(shader, _) => shader,
            Self::Present { .. } => Shader::Present,
        }
    }

    /// What is wrong with the device's answer in this spelling, if anything is.
    pub async fn fault(self, pipelines: &Pipelines, spelling: Spelling) -> Option<Fault> {
        let pictures = match self {
            Self::Present { planes, target } => {
                trial::present(pipelines, spelling, planes, target).await
            }
            Self::Draw(shader, features) => {
                let program =
                    Program { batch_limit: probes::BATCH, ..Program::new(shader, spelling) };
                match probes::self_check(shader, features) {
                    Ok(scene) => trial::draw(pipelines, program, &scene).await,
                    Err(error) => Err(error),
                }
            }
        };
        fault_in(&pictures)
    }
}

/// Tries the default spelling, and searches only if that fails. A `forced` one is all that is tried.
pub(crate) async fn examine(
    pipelines: Pipelines,
    question: Question,
    forced: Option<Spelling>,
) -> Verdict {
    let first = forced.unwrap_or_default();
    let Some(fault) = question.fault(&pipelines, first).await else { return Ok(first) };
    let shader = question.shader();
    let others = Spelling::variants()
        .skip(1)
        .filter(|other| forced.is_none() && other.within(shader) == *other);
    for spelling in others {
        if question.fault(&pipelines, spelling).await.is_none() {
            log::warn!(
                "this driver gets the {shader} shader wrong ({fault}), so it is spelled {spelling}"
            );
            return Ok(spelling);
        }
    }
    Err(format!("the {shader} shader fails its self-check: {fault}"))
}
