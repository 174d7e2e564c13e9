//! Holds an effect on a device against the CPU: first our own, and then each of the game's.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};

use glam::{IVec2, UVec2};

use super::check::{Answer, Outcome, Pictures};
use super::trial::Bench;
use crate::cpu::Cpu;
use crate::draw::block::{Block, PADDING, padded};
use crate::draw::making::{EffectRun, Maker};
use crate::draw::records::{FrameEntry, pair, unpair};
use crate::draw::tables::Entry;
use crate::effect::{Code, float_word, probe};
use crate::gpu::Painter;
use crate::gpu::canvas::{FORMAT, picture};
use crate::gpu::sharing::locked;
use crate::{Color, Image, Rect, Spelling, limits};

/// Stands for our own effect. No code has this id.
pub(crate) const PROBE: u64 = 0;
/// The width of the pictures. Each run's texels fill whole rows.
const WIDTH: u32 = 40;

/// An effect, with what a game gave it when it was first drawn.
#[derive(Clone)]
struct Subject {
    code: Arc<Code>,
    parameters: Vec<u32>,
    /// The untrimmed size of its source, and its number of frames.
    size: UVec2,
    frames: usize,
    time: u32,
    enlargement: u32,
}

/// The game's effects by their ids. Clones share them.
#[derive(Clone, Default)]
pub(crate) struct Subjects(Arc<Mutex<HashMap<u64, Subject>>>);

impl Subjects {
    /// Lets the effect of `run` be asked about, and says whether it is new.
    pub fn admit(&self, run: &EffectRun) -> bool {
        let mut subjects = locked(&self.0);
        let is_new = !subjects.contains_key(&run.code.id);
        subjects.entry(run.code.id).or_insert_with(|| Subject {
            code: run.code.clone(),
            parameters: run.parameters.clone(),
            size: unpair(run.frames[0].frame.full_size),
            frames: run.frames.len(),
            time: run.time,
            enlargement: run.enlargement,
        });
        is_new
    }

    /// Takes out those that nothing else holds and that are not `wanted`, and gives their ids.
    pub fn take_unused(&self, wanted: impl Fn(u64) -> bool) -> Vec<u64> {
        let unused = |&id: &u64, it: &mut Subject| Arc::strong_count(&it.code) == 1 && !wanted(id);
        locked(&self.0).extract_if(unused).map(|(id, _)| id).collect()
    }
}

impl Subject {
    fn probe() -> Result<Self, Outcome> {
        let floats = |values: &[f64]| values.iter().copied().map(float_word).collect::<Vec<_>>();
        let more = floats(&[1.7, -3e-9, 250.0, 0.9, 6e4]);
        Ok(Self {
            code: probe().map_err(Outcome::refused)?.clone(),
            parameters: [floats(&[77.7, 1.25, -2.5]), vec![2], more].concat(),
            size: UVec2::new(900, 500),
            frames: 2,
            time: float_word(3.3),
            enlargement: float_word(1.0),
        })
    }

    /// Runs on noise: a small frame with a margin, a later moment, and the middle of a frame of the
    /// game's own size.
    fn blocks(&self) -> [Arc<Block>; 3] {
        let (middle, later) = ((self.size / 2).as_ivec2() - 9, float_word(1234.567));
        let mut rng = fastrand::Rng::with_seed(0xeffec7);
        [
            (UVec2::new(20, 16), Rect::new(-2, -2, 24, 20), self.time),
            (UVec2::new(45, 24), Rect::new(0, 0, 45, 24), later),
            (self.size, Rect::new(middle.x, middle.y, 35, 16), self.time),
        ]
        .map(|(size, area, time)| {
            let visible = area.intersection(Rect::new(0, 0, size.x, size.y));
            let count = self.frames.min(1 + limits::EFFECT_EXTRAS);
            let frames = (0..count).map(|_| noise(size, visible, &mut rng)).collect();
            let (code, parameters) = (self.code.clone(), self.parameters.clone());
            let enlargement = self.enlargement;
            let run = EffectRun { code, area, frames, parameters, time, enlargement };
            Arc::new(Block::made(Arc::default(), Maker::Effect(Box::new(run))))
        })
    }
}

/// A frame of void, translucent and mostly opaque texels.
fn noise(size: UVec2, visible: Rect, rng: &mut fastrand::Rng) -> Entry {
    let len = visible.area() as usize;
    let mut words = padded(len);
    words[PADDING..][..len].fill_with(|| match rng.u8(..8) {
        0 => 0,
        1 => rng.u32(1 << 24..),
        _ => rng.u32(0xff << 24..),
    });
    let pivot = crate::draw::records::signed_pair(IVec2::ZERO);
    let frame = FrameEntry { full_size: pair(size), pivot, ..FrameEntry::default() };
    Entry::new(frame.with_visible(visible), Some(Arc::new(Block::new(Arc::default(), words))))
}

impl Bench {
    /// The pictures hold the runs' texels end to end.
    pub(super) async fn effect(&self, id: u64, spelling: Spelling) -> Answer {
        let subject = match id {
            PROBE => Subject::probe()?,
            _ => locked(&self.subjects.0).get(&id).cloned().ok_or(Outcome::Skipped)?,
        };
        let blocks = subject.blocks();
        let size = UVec2::new(WIDTH, blocks.iter().map(|it| it.len() as u32).sum::<u32>() / WIDTH);
        let record = |encoder: &mut wgpu::CommandEncoder| {
            let shown = picture(&self.pipelines, FORMAT, size);
            Painter::new(&self.pipelines).show_effects((&blocks, spelling), &shown, encoder)?;
            Ok(shown)
        };
        let got = self.read(&*self.submit(record).await?).await?;
        let mut cpu = Cpu::default();
        blocks.iter().for_each(|block| cpu.fill(block));
        let want = blocks.iter().flat_map(|block| block.words()).copied().map(Color::from_word);
        Ok(Pictures { got, want: Image::new(size, want.collect()).map_err(Outcome::refused)? })
    }
}
