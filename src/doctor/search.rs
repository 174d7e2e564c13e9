//! The self-check: finds a spelling in which a device draws exactly.

pub(crate) use super::check::Question;
use super::check::{Answer, Finding, Outcome};
use super::constructs::{FOUNDATIONS, OPERATIONS};
use super::trial::Bench;
use crate::Spelling;
use crate::doctor::{Report, Shader};
use crate::gpu::spelling::AXES;

/// The spelling to use, or why there is none.
pub(crate) type Verdict = Result<Spelling, String>;

/// A way to put questions to one device.
pub(crate) trait Examiner {
    async fn ask(&mut self, question: Question, spelling: Spelling) -> Answer;
}

/// For each axis, the forms that are worth trying. No list is empty.
type Forms = [Vec<usize>; AXES.len()];

/// A device, with all that has been found out about it. No check is run twice.
#[derive(Clone)]
pub(crate) struct Clinic<E> {
    pub examiner: E,
    pub report: Report,
    /// `None` until something has failed.
    sound: Option<Forms>,
}

impl<E: Examiner> Clinic<E> {
    pub fn new(examiner: E, adapter: wgpu::AdapterInfo) -> Self {
        Self { examiner, report: Report::new(adapter), sound: None }
    }

    pub(super) async fn check(&mut self, question: Question, spelling: Spelling) -> Finding {
        let spelling = question.shader().map_or(spelling, |shader| spelling.within(shader));
        let findings = &mut self.report.findings;
        let known =
            findings.iter().find(|old| (old.question, old.spelling) == (question, spelling));
        if let Some(known) = known {
            return known.clone();
        }
        // Each hang costs the whole of our patience.
        let hung =
            |old: &&Finding| old.shader() == question.shader() && old.outcome == Outcome::Hung;
        let answer = match findings.iter().filter(hung).count() {
            ..2 => self.examiner.ask(question, spelling).await,
            _ => Err(Outcome::Skipped),
        };
        let finding = Finding::new(question, spelling, answer);
        findings.push(finding.clone());
        finding
    }

    /// Runs each form of each axis alone, and gives those that work. Where none of an axis's does,
    /// the fault lies in something that they share, and all are given.
    pub(super) async fn sound_forms(&mut self) -> Forms {
        let mut order: Vec<usize> = (0..AXES.len()).collect();
        let rank = |axis: usize| FOUNDATIONS.iter().position(|&(name, _)| name == AXES[axis].name);
        order.sort_by_key(|&axis| rank(axis).unwrap_or(usize::MAX));
        let (mut sound, mut base) = (Forms::default(), Spelling::default());
        for axis in order {
            let forms = 0..AXES[axis].forms.len();
            for form in forms.clone() {
                let finding = self.check(Question::Axis(axis), base.with(axis, form)).await;
                sound[axis].extend((finding.outcome == Outcome::Exact).then_some(form));
            }
            if sound[axis].is_empty() {
                sound[axis].extend(forms);
            }
            base = base.with(axis, sound[axis][0]);
        }
        self.sound.insert(sound).clone()
    }

    /// Whether every operation that has no other spelling works alone.
    pub(super) async fn operations_work(&mut self) -> bool {
        let (spelling, mut all) = (nth(&self.sound_forms().await, 0), true);
        for index in 0..OPERATIONS.len() {
            all &= self.check(Question::Operation(index), spelling).await.outcome == Outcome::Exact;
        }
        all
    }

    /// Tries the likeliest spelling, and searches only if that fails. A `forced` one is all that is
    /// tried. Whatever is chosen has drawn the question's whole picture.
    pub async fn examine(&mut self, question: Question, forced: Option<Spelling>) -> Verdict {
        let shader = question.shader().unwrap_or(Shader::Quads);
        let likeliest = self.sound.as_ref().map_or(Spelling::default(), |sound| nth(sound, 0));
        let first = self.check(question, forced.unwrap_or(likeliest)).await;
        let found = match first.outcome {
            Outcome::Exact => Some(first.spelling),
            _ if forced.is_some() => None,
            _ => self.search(&first).await,
        };
        let verdict = found.ok_or_else(|| {
            let (outcome, blame) = (&first.outcome, self.report.blame());
            format!("the {shader} shader fails its self-check: {outcome}{blame}")
        });
        if forced.is_none() {
            self.report.note_cure(shader, &verdict);
        }
        verdict
    }

    async fn search(&mut self, first: &Finding) -> Option<Spelling> {
        let (question, sound) = (first.question, self.sound_forms().await);
        let guess = self.check(question, nth(&sound, 0)).await;
        if guess.outcome == Outcome::Exact {
            return Some(guess.spelling);
        }
        if !self.operations_work().await {
            return None;
        }

        // The fault needs the real shader. Changing every axis at once avoids any number of faulty
        // defaults, and between them these two spellings hold every other form.
        let mut unmoved = true;
        for place in 1..=2 {
            let other = self.check(question, nth(&sound, place)).await;
            if other.outcome == Outcome::Exact {
                return Some(other.spelling);
            }
            // Blank pictures are alike whatever their cause.
            let varied = |pixels: &[_]| pixels.iter().any(|pixel| *pixel != pixels[0]);
            unmoved &= other.pictures() == guess.pictures()
                && other.pictures().is_some_and(|(got, _)| varied(got.pixels()));
        }
        if unmoved {
            return None;
        }
        // Another form may be faulty too, so change one axis at a time.
        for (axis, forms) in sound.iter().enumerate() {
            for &form in &forms[1..] {
                let other = self.check(question, guess.spelling.with(axis, form)).await;
                if other.outcome == Outcome::Exact {
                    return Some(other.spelling);
                }
            }
        }
        None
    }
}

impl Clinic<Bench> {
    /// Takes over what a copy of it has found out.
    pub fn absorb(&mut self, copy: Self) {
        self.examiner.absorb(&copy.examiner);
        self.report.absorb(copy.report);
        self.sound = self.sound.take().or(copy.sound);
    }
}

/// On each axis the form at `place` in its list, or the last.
fn nth(forms: &Forms, place: usize) -> Spelling {
    forms.iter().enumerate().fold(Spelling::default(), |spelling, (axis, forms)| {
        spelling.with(axis, forms[place.min(forms.len() - 1)])
    })
}
