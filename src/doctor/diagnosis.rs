//! From what failed to what is at fault.

use super::check::{Finding, Outcome, Question};
use super::constructs::{self, OPERATIONS};
use crate::doctor::{Report, Shader};
use crate::gpu::spelling::AXES;

/// What is blamed when nothing smaller can be.
const WHOLE: &str = "the shader as a whole";

/// What is blamed when no shader is at fault.
const DEVICE: &str = "the device, which gives the same refusal whatever the shader";

/// One thing that a driver gets wrong.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Diagnosis {
    /// The construct or stage, in plain words.
    pub construct: &'static str,
    /// The smallest check that shows it.
    pub finding: Finding,
    /// That check's whole shader, or nothing if no shader is at fault.
    pub wgsl: String,
}

impl Diagnosis {
    fn new(construct: &'static str, finding: &Finding) -> Self {
        let wgsl = match finding.shader() {
            Some(shader) => Some(shader.source(finding.spelling)),
            None => {
                constructs::shader(finding.question, finding.spelling).map(|(source, _)| source)
            }
        };
        Self { construct, finding: finding.clone(), wgsl: wgsl.unwrap_or_default() }
    }
}

impl Report {
    /// What the driver gets wrong.
    ///
    /// The device is at fault if it refuses every check in the same words, the tiny shaders too.
    /// An operation is at fault if it fails alone. A form is at fault if a check fails with it and
    /// passes with nothing else changed. Failing those, each shader's simplest failed stage is named.
    pub fn diagnoses(&self) -> Vec<Diagnosis> {
        let mut failed: Vec<&Finding> = self.failed().collect();
        failed.sort_by_key(|finding| finding.shader().is_some());
        // A forced spelling runs no tiny shader, and the real ones may share one faulty construct.
        if let [first, _, ..] = failed[..]
            && first.shader().is_none()
            && matches!(first.outcome, Outcome::Refused(_))
            && self.findings.iter().all(|other| other.outcome == first.outcome)
        {
            return vec![Diagnosis { wgsl: String::new(), ..Diagnosis::new(DEVICE, first) }];
        }
        let operation = failed.iter().find_map(|finding| match finding.question {
            Question::Operation(index) => Some(Diagnosis::new(OPERATIONS[index].words, finding)),
            _ => None,
        });

        let mut diagnoses = Vec::from_iter(operation);
        for finding in &failed {
            for construct in self.forms_at_fault(finding) {
                if diagnoses.iter().all(|known| known.construct != construct) {
                    diagnoses.push(Diagnosis::new(construct, finding));
                }
            }
        }
        // Floats in integers are built from the other constructs, so they fail with any of those.
        let is_built = |it: &Diagnosis| {
            let Finding { question, spelling, .. } = it.finding;
            matches!(question, Question::Axis(_)) && spelling == spelling.without_floats()
        };
        if !diagnoses.iter().all(is_built) {
            diagnoses.retain(|it| !is_built(it));
        }
        if diagnoses.is_empty() {
            diagnoses.extend(Shader::ALL.into_iter().filter_map(|shader| {
                let failed = failed.iter().filter(|finding| finding.shader() == Some(shader));
                let finding = failed.min_by_key(|finding| finding.question.stage().is_none())?;
                let stage = finding.question.stage();
                Some(Diagnosis::new(stage.map_or(WHOLE, |stage| stage.1), finding))
            }));
        }
        diagnoses
    }

    fn forms_at_fault(&self, failed: &Finding) -> impl Iterator<Item = &'static str> {
        let passed = self.findings.iter().filter(move |other| {
            other.question == failed.question && other.outcome == Outcome::Exact
        });
        passed.filter_map(move |passed| {
            let axis = (0..AXES.len()).find(|&axis| {
                passed.spelling.with(axis, failed.spelling.form(axis)) == failed.spelling
            })?;
            Some(AXES[axis].forms[failed.spelling.form(axis)].construct)
        })
    }

    /// The end of a sentence that names the constructs at fault, if any are known.
    pub(crate) fn blame(&self) -> String {
        let diagnoses = self.diagnoses();
        let named = diagnoses.iter().map(|diagnosis| diagnosis.construct);
        match named.filter(|&construct| construct != WHOLE).collect::<Vec<_>>().join("; ") {
            none if none.is_empty() => none,
            named => format!(". At fault: {named}"),
        }
    }
}
