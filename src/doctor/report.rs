//! All that is known of one device, and the table that shows it.

use std::collections::BTreeMap;
use std::fmt;

use super::check::{Finding, Outcome, Question};
use super::search::Verdict;
use crate::Spelling;
use crate::doctor::{Diagnosis, Shader};
use crate::gpu::spelling::AXES;

/// What a [`Doctor`](crate::Doctor) or a renderer's self-check has found out about a device.
///
/// Displayed, it is a table that can be pasted into a driver's bug report.
#[derive(Clone, Debug)]
pub struct Report {
    adapter: wgpu::AdapterInfo,
    pub(super) findings: Vec<Finding>,
    cures: BTreeMap<Shader, Verdict>,
}

impl Report {
    pub(super) fn new(adapter: wgpu::AdapterInfo) -> Self {
        Self { adapter, findings: Vec::new(), cures: BTreeMap::new() }
    }

    /// A shader's first verdict stands, unless a later one is worse.
    pub(super) fn note_cure(&mut self, shader: Shader, verdict: &Verdict) {
        let known = self.cures.entry(shader).or_insert_with(|| verdict.clone());
        if *known == Ok(Spelling::default()) || (known.is_ok() && verdict.is_err()) {
            known.clone_from(verdict);
        }
    }

    /// Adds what a copy of it has found since it was made.
    pub(super) fn absorb(&mut self, copy: Self) {
        let key = |finding: &Finding| (finding.question, finding.spelling);
        for finding in copy.findings {
            if self.findings.iter().all(|known| key(known) != key(&finding)) {
                self.findings.push(finding);
            }
        }
        copy.cures.iter().for_each(|(&shader, verdict)| self.note_cure(shader, verdict));
    }

    /// Drops the checks that an effect passed, once it is gone.
    pub(crate) fn forget_effect(&mut self, id: u64) {
        self.findings.retain(|it| it.question != Question::Effect(id) || it.outcome.failed());
    }

    /// The adapter that was examined.
    pub fn adapter(&self) -> &wgpu::AdapterInfo {
        &self.adapter
    }

    /// Every check, in the order in which they ran.
    pub fn findings(&self) -> &[Finding] {
        &self.findings
    }

    /// The checks that failed. Hardware alpha blending is never among them: no frame relies on it.
    pub fn failed(&self) -> impl Iterator<Item = &Finding> {
        let counts = |finding: &&Finding| finding.question != Question::HardwareAlpha;
        self.findings.iter().filter(counts).filter(|finding| finding.outcome.failed())
    }

    /// For each shader that was examined, a spelling in which it is exact, or why there is none.
    pub fn cures(&self) -> impl Iterator<Item = (Shader, Result<Spelling, &str>)> {
        let cures = self.cures.iter();
        cures.map(|(&shader, cure)| (shader, cure.as_ref().copied().map_err(String::as_str)))
    }

    /// Whether some GPU path draws exactly.
    pub fn exact(&self) -> bool {
        self.cures().any(|(shader, cure)| shader.draws_sprites() && cure.is_ok())
    }

    /// Whether the blend unit rounds translucent colours as the reference does, if that was checked.
    pub fn hardware_alpha(&self) -> Option<&Outcome> {
        let found =
            self.findings.iter().find(|finding| finding.question == Question::HardwareAlpha);
        found.map(Finding::outcome)
    }

    /// A row for each subject among the chosen findings, and a column for each shader.
    fn table(
        &self,
        f: &mut fmt::Formatter<'_>,
        title: &str,
        first_rows: Vec<String>,
        chosen: impl Fn(Question) -> bool,
    ) -> fmt::Result {
        let findings: Vec<_> =
            self.findings.iter().filter(|found| chosen(found.question)).collect();
        let mut rows = first_rows;
        rows.retain(|row| findings.iter().any(|finding| finding.subject() == *row));
        for subject in findings.iter().map(|finding| finding.subject()) {
            if !rows.contains(&subject) {
                rows.push(subject);
            }
        }
        let columns = std::iter::once(None).chain(Shader::ALL.map(Some));
        let columns =
            columns.filter(|&shader| findings.iter().any(|found| found.shader() == shader));
        let mut line = |label: &str, cell: &dyn Fn(Option<Shader>) -> String| {
            let padded = |shader: Option<Shader>| {
                format!("{:<1$}", cell(shader), shader.map_or(0, |one| one.name().len()).max(7) + 2)
            };
            let cells: String = columns.clone().map(padded).collect();
            // A long spelling gets a line to itself.
            let gap = if label.len() < 20 { String::new() } else { format!("\n{:22}", "") };
            writeln!(f, "  {label:<20}{gap}{}", cells.trim_end())
        };
        if rows.is_empty() {
            return Ok(());
        }
        line(title, &|shader| shader.map_or("alone", Shader::name).into())?;
        for row in rows {
            line(&row, &|shader| {
                let here =
                    findings.iter().filter(|one| one.shader() == shader && one.subject() == row);
                match here.map(|finding| finding.outcome()).max_by_key(|outcome| outcome.failed()) {
                    Some(outcome) if outcome.failed() => outcome.name().to_uppercase(),
                    outcome => outcome.map_or("-", Outcome::name).into(),
                }
            })?;
        }
        writeln!(f)
    }

    fn operations(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let is_one = |finding: &&Finding| matches!(finding.question, Question::Operation(_));
        let all = self.findings.iter().filter(is_one);
        let exact = all.clone().filter(|finding| finding.outcome == Outcome::Exact).count();
        let failed: Vec<_> = self.failed().filter(is_one).map(Finding::subject).collect();
        match (all.count(), failed.join(", ")) {
            (0, _) => Ok(()),
            (count, none) if none.is_empty() => {
                writeln!(f, "Operations: {exact} of {count} exact.")
            }
            (count, failed) => {
                writeln!(f, "Operations: {exact} of {count} exact. Failed: {failed}.")
            }
        }
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        use std::env::consts::{ARCH, OS};
        let wgpu::AdapterInfo { name, backend, device_type, vendor, device, .. } = &self.adapter;
        let driver = format!("{} {}", self.adapter.driver, self.adapter.driver_info);
        let build = if cfg!(debug_assertions) { "debug" } else { "release" };
        writeln!(f, "{name}\n  {backend}, {device_type:?}, id {vendor:04x}:{device:04x}")?;
        writeln!(f, "  driver: {}", driver.trim())?;
        writeln!(f, "  Quarrel {}, {build} build, {OS} {ARCH}\n", env!("CARGO_PKG_VERSION"))?;

        let forms = AXES.iter().flat_map(|axis| (0..axis.forms.len()).map(|form| axis.label(form)));
        let variants = std::iter::once(Spelling::default().to_string()).chain(forms).collect();
        self.table(f, "VARIANT", variants, |question| {
            !matches!(question, Question::Operation(_) | Question::HardwareAlpha)
                && question.stage().is_none()
        })?;
        let stages = super::probes::Probe::of(Shader::Tiles).map(|probe| probe.words().0.into());
        self.table(f, "STAGE", stages.collect(), |question| question.stage().is_some())?;
        self.operations(f)?;
        match self.hardware_alpha() {
            None | Some(Outcome::Skipped) => {}
            Some(Outcome::Exact) => writeln!(f, "Hardware alpha blending: exact on this probe.")?,
            Some(outcome) => writeln!(
                f,
                "Hardware alpha blending: inexact ({outcome}).\n  \
                 That is no fault: Quarrel does without it, and blends in its own shaders."
            )?,
        }

        let diagnoses = self.diagnoses();
        for Diagnosis { construct, finding, .. } in &diagnoses {
            writeln!(f, "At fault: {construct}\n  {}: {}", finding.name(), finding.outcome)?;
        }
        for (shader, cure) in self.cures() {
            match cure {
                Ok(spelling) if spelling == Spelling::default() => {
                    writeln!(f, "Cure for {shader}: none needed")?
                }
                Ok(spelling) => writeln!(f, "Cure for {shader}: {spelling}")?,
                Err(_) => writeln!(f, "Cure for {shader}: no spelling works, so it is not used")?,
            }
        }
        let ending = if self.exact() { "this adapter draws exactly" } else { "no exact GPU path" };
        write!(f, "Verdict: {ending}.")?;
        for Diagnosis { construct, finding, wgsl } in
            diagnoses.iter().filter(|it| !it.wgsl.is_empty())
        {
            if finding.shader().is_none() {
                write!(f, "\n\nThe smallest WGSL that fails, for {construct}. ")?;
                write!(f, "Its results are shown above as colours, lowest byte first.")?;
                write!(f, "\n\n```wgsl\n{wgsl}```")?;
            } else {
                write!(f, "\n\nThe smallest WGSL that fails, for {construct}, is the whole of ")?;
                write!(f, "\"{}\". `quarrel doctor --json` gives it.", finding.name())?;
            }
        }
        Ok(())
    }
}
