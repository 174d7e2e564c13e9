//! Makes "bounce, and sweep the same span again" come to an end.
//!
//! A shot that starts on a target hits it at once, so it would do so in every round. This notes
//! such shots, and tells when they come up again after the game has redirected something. A sweep
//! of a pool that has not changed, or that has been rolled back, gives what it gave before.

use foldhash::HashMap;

use super::search::empty;
use crate::{Hit, ShotId, Sweep};

/// Hits at one moment after which a shot is in a gap that it crosses in less than a tick.
const PINCHED: u32 = 128;
/// Hits at one moment after which there is no way out at all, as between walls that close.
const CRUSHED: u32 = 4 * PINCHED;

#[derive(Default)]
pub(super) struct Repeats {
    span: [f64; 2],
    /// The bits of the present sweep's radius and graze. Sweeps of several sizes may take turns.
    size: [u64; 2],
    shots: HashMap<(ShotId, [u64; 2]), Reported>,
}

struct Reported {
    /// The pool's count of redirections at the first report and at the latest.
    redirections: [u64; 2],
    /// The latest hit's time, and how many before it had the same.
    time: f64,
    repeats: u32,
}

pub(super) enum Verdict {
    New,
    /// The game has heard of this shot, so it may leave what it is in.
    Known,
    /// It has to be sent along the gap that it is in.
    Pinched,
    /// It is left out for the rest of the span.
    Crushed,
}

impl Repeats {
    /// Forgets everything, unless `sweep` has the same span as the last one.
    pub fn begin(&mut self, sweep: &Sweep) {
        let span = [sweep.from, sweep.to];
        if std::mem::replace(&mut self.span, span) != span {
            self.forget();
        }
        self.size = [sweep.radius, sweep.graze].map(f64::to_bits);
    }

    pub fn forget(&mut self) {
        empty(&mut self.shots);
    }

    /// Notes a hit that a shot makes without having got anywhere.
    pub fn judge(&mut self, hit: &Hit, redirections: u64) -> Verdict {
        let new = || Reported { redirections: [redirections; 2], time: hit.time, repeats: 0 };
        let reported = self.shots.entry((hit.shot, self.size)).or_insert_with(new);
        let [first, latest] = reported.redirections;
        if redirections == first || redirections < latest {
            *reported = new();
            return Verdict::New;
        }
        if redirections > latest {
            reported.repeats = if hit.time == reported.time { reported.repeats + 1 } else { 0 };
            (reported.time, reported.redirections[1]) = (hit.time, redirections);
        }
        match reported.repeats {
            CRUSHED.. => Verdict::Crushed,
            repeats if repeats % PINCHED == PINCHED - 1 => Verdict::Pinched,
            _ => Verdict::Known,
        }
    }
}
