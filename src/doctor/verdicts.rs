//! What the self-check has decided, and the least that it must still ask before a frame is drawn.

use std::collections::HashMap;

use super::probes::{Probe, Probes};
use super::search::{Question, Verdict};
use crate::Spelling;

/// A question, and the spelling that is forced on it.
pub(crate) type Check = (Question, Option<Spelling>);

/// Kept only as long as the device, so that none outlives its driver, its shaders or this build.
#[derive(Default)]
pub(crate) struct Verdicts(HashMap<Check, Verdict>);

impl Verdicts {
    pub fn get(&self, check: Check) -> Option<&Verdict> {
        self.0.get(&check)
    }

    pub fn insert(&mut self, check: Check, verdict: Verdict) {
        self.0.insert(check, verdict);
    }

    pub fn forget(&mut self, question: Question) {
        self.0.retain(|check, _| check.0 != question);
    }

    /// The check to run before `check` can be decided, or `None` once [`get`](Self::get) has it.
    ///
    /// Each set of features is always drawn by its own pipelines. A [common](Probes::COMMON) probe
    /// runs once for opaque frames and once for blended ones, in the spelling that is used.
    pub fn next_for(&mut self, check: Check) -> Option<Check> {
        if self.0.contains_key(&check) {
            return None;
        }
        let (Question::Draw(shader, wanted), forced) = check else { return Some(check) };
        let passed = self.0.iter().filter_map(|entry| match entry {
            (&(Question::Draw(other, probes), also_forced), &Ok(spelling))
                if (other, also_forced) == (shader, forced)
                    && probes.has(Probe::Add) == wanted.has(Probe::Add) =>
            {
                Some((probes, spelling))
            }
            _ => None,
        });
        let own = |probes: Probes| probes.without(Probes::COMMON);
        let seen_in = |spelling: Option<Spelling>| {
            let alike = passed.clone().filter(|it| spelling.is_none_or(|wanted| wanted == it.1));
            alike.fold(Probes::default(), |seen, (probes, _)| seen.with(probes))
        };
        let covering = passed.clone().find(|&(probes, spelling)| {
            own(probes) == own(wanted)
                && wanted.without(seen_in(Some(spelling))) == Probes::default()
        });
        let lean = own(wanted).with(wanted.without(seen_in(None)));
        let lean = (Question::Draw(shader, lean), forced);
        let verdict = match (covering, self.0.get(&lean)) {
            (Some((_, spelling)), _) => Ok(spelling),
            (None, None) => return Some(lean),
            (None, Some(Err(why))) => Err(why.clone()),
            // The parts passed in different spellings, so they must pass together.
            (None, Some(Ok(_))) => return Some(check),
        };
        self.insert(check, verdict);
        None
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::doctor::Shader;

    fn check(probes: &[Probe]) -> Check {
        let all = probes.iter().fold(Probe::Fetch.into(), |all: Probes, &one| all.with(one.into()));
        (Question::Draw(Shader::Tiles, all), None)
    }

    #[test]
    fn a_common_probe_runs_once_and_each_set_of_features_once() {
        use Probe::*;
        let (mut verdicts, default) = (Verdicts::default(), Ok(Spelling::default()));
        verdicts.insert(check(&[Instancing]), default.clone());
        assert_eq!(verdicts.next_for(check(&[])), None);
        assert_eq!(verdicts.next_for(check(&[Styles, Instancing])), Some(check(&[Styles])));
        verdicts.insert(check(&[Styles]), default.clone());
        assert_eq!(verdicts.next_for(check(&[Styles, Instancing])), None);
        assert_eq!(verdicts.get(check(&[Styles, Instancing])), Some(&default));
        assert_eq!(verdicts.next_for(check(&[Instancing, Pages])), Some(check(&[Pages])));
        assert_eq!(verdicts.next_for(check(&[Add, Instancing])), Some(check(&[Add, Instancing])));

        verdicts.insert(check(&[Clean]), Ok("choice=mask".parse().unwrap()));
        let respelled = check(&[Clean, Instancing]);
        assert_eq!(verdicts.next_for(respelled), Some(respelled));
        verdicts.insert(check(&[Zoom]), Err("wrong".into()));
        assert_eq!(verdicts.next_for(check(&[Zoom, Instancing])), None);
        assert_eq!(verdicts.get(check(&[Zoom, Instancing])), Some(&Err("wrong".into())));
    }
}
