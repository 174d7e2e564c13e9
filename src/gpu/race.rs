//! Finds out whether a card draws a light cut-out frame sooner as quads or as tiles.
//!
//! Quads suit a card that is built for games. One that is built for computing has few rasterisers,
//! and an H100 takes a tenth of the time with tiles. Both paths give the same bytes, so a few frames
//! of each can be timed without anybody seeing it.

use std::collections::{HashMap, VecDeque};
use std::time::Duration;

use super::shaders::Shader;
use super::workload::Workload;

/// The frames of each path whose median counts.
const LAPS: usize = 9;
/// Quads that take less than this leave nothing to gain.
const SLOW: Duration = Duration::from_micros(200);
/// Tiles take more memory and more of the host's time, so they must be this many times as fast.
const LEAD: f64 = 1.25;
/// The most kinds of frame that are timed. Any more stay with quads.
const MOST_HEATS: usize = 1024;

/// A kind of frame. Each of its measures lies between two powers of two.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Heat([u32; 3]);

impl Heat {
    pub fn of(Workload { pixels, touched, items }: Workload) -> Self {
        Self([pixels, touched, items].map(u64::leading_zeros))
    }
}

/// How long one frame took on the GPU.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Lap {
    pub heat: Heat,
    pub shader: Shader,
    pub time: Duration,
}

/// What a frame of some kind should do.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Entry {
    /// Take this path, and report its time.
    Timed(Shader),
    Won(Shader),
}

enum Standing {
    /// The latest times of quads and of tiles, and the frames that have been shared out between them.
    Open([VecDeque<Duration>; 2], u32),
    Won(Shader),
}

#[derive(Default)]
pub(crate) struct Race(HashMap<Heat, Standing>);

impl Race {
    /// Each frame that either path could draw asks once.
    pub fn enter(&mut self, heat: Heat) -> Entry {
        if self.0.len() >= MOST_HEATS && !self.0.contains_key(&heat) {
            return Entry::Won(Shader::Quads);
        }
        match self.0.entry(heat).or_insert_with(|| Standing::Open(Default::default(), 0)) {
            Standing::Won(shader) => Entry::Won(*shader),
            Standing::Open([quads, _], _) if quads.len() < LAPS => Entry::Timed(Shader::Quads),
            // The paths take turns, since a card's clock changes with its load. This order has no
            // period, so canvases that are drawn in rotation each get both.
            Standing::Open(_, frames) => {
                *frames = frames.wrapping_add(1);
                Entry::Timed([Shader::Quads, Shader::Tiles][frames.count_ones() as usize % 2])
            }
        }
    }

    pub fn note(&mut self, Lap { heat, shader, time }: Lap) {
        let Some(standing) = self.0.get_mut(&heat) else { return };
        let Standing::Open(times, _) = standing else { return };
        let own = &mut times[usize::from(shader != Shader::Quads)];
        own.truncate(LAPS - 1);
        own.push_front(time);
        let winner = match times.each_ref().map(median) {
            [Some(quads), _] if quads < SLOW => Shader::Quads,
            [Some(quads), Some(tiles)] if tiles.mul_f64(LEAD) < quads => Shader::Tiles,
            [Some(_), Some(_)] => Shader::Quads,
            _ => return,
        };
        *standing = Standing::Won(winner);
    }
}

/// `None` until there are enough times.
fn median(times: &VecDeque<Duration>) -> Option<Duration> {
    let mut times = Vec::from(times.clone());
    times.sort_unstable();
    (times.len() == LAPS).then(|| times[LAPS / 2])
}

#[cfg(test)]
mod tests {
    use super::*;

    fn heat(items: u64) -> Heat {
        Heat::of(Workload { pixels: 640 * 360, touched: 128 * items, items })
    }

    /// The winner and the timed frames of tiles, where each path takes so many microseconds. A
    /// path's first frame takes far longer, and times come back three frames late.
    fn run(race: &mut Race, heat: Heat, micros: [u64; 2]) -> (Shader, u32) {
        let (mut coming, mut counts) = (VecDeque::new(), [0; 2]);
        for _ in 0..50 {
            let shader = match race.enter(heat) {
                Entry::Won(shader) => return (shader, counts[1]),
                Entry::Timed(shader) => shader,
            };
            let path = usize::from(shader == Shader::Tiles);
            counts[path] += 1;
            let time = Duration::from_micros(if counts[path] == 1 { 50_000 } else { micros[path] });
            coming.push_back(Lap { heat, shader, time });
            if coming.len() > 3 {
                race.note(coming.pop_front().unwrap());
            }
        }
        panic!("the race never ended");
    }

    #[test]
    fn each_kind_of_frame_settles_on_its_own_path() {
        let race = &mut Race::default();
        assert_eq!(run(race, heat(100), [90, 10]).0, Shader::Quads);
        assert_eq!(run(race, heat(1000), [400, 350]).0, Shader::Quads);
        assert_eq!(run(race, heat(10_000), [400, 100]).0, Shader::Tiles);
        assert_eq!(run(race, heat(100_000), [400, 4000]).0, Shader::Quads);
        assert_eq!(run(race, heat(11_000), [1, 9000]), (Shader::Tiles, 0));
    }

    #[test]
    fn quick_quads_never_make_way_for_tiles() {
        assert_eq!(run(&mut Race::default(), heat(100), [90, 10]), (Shader::Quads, 0));
    }
}
