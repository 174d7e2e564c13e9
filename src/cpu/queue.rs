//! Chunks that wait to be drawn.
//!
//! They are queued without a branch and worked off afterwards. Which chunks a turned sprite touches
//! cannot be predicted, and a wrong guess costs more than the chunk does.

use fearless_simd::prelude::*;
use fearless_simd::u32x8;

use super::lanes::gather;
use super::strip::ROWS;

pub(super) const CAPACITY: usize = 4 * ROWS;

/// Chunks that a sprite may draw in.
#[repr(align(64))]
pub(super) struct Queue {
    /// Texels, or their addresses.
    pub values: [[u32; 8]; CAPACITY],
    /// Each chunk's number, and in the low eight bits, the pixels that the sprite may draw if they
    /// are open.
    pub places: [u32; CAPACITY],
    /// For a window's chunks, both maps at each one's first pixel.
    pub maps: [[u32; CAPACITY]; 2],
}

impl Default for Queue {
    fn default() -> Self {
        Self { values: [[0; _]; _], places: [0; _], maps: [[0; _]; _] }
    }
}

impl Queue {
    #[inline(always)]
    pub fn push_if_any(&mut self, len: &mut usize, place: u32, values: [u32; 8]) {
        self.values[*len % CAPACITY] = values;
        self.places[*len % CAPACITY] = place;
        *len += usize::from(place as u8 != 0);
    }
}

/// What a [`Queue`] holds.
#[derive(Clone, Copy)]
pub(super) struct Queued<'a> {
    pub len: usize,
    /// If its values are addresses, the words that they are in.
    pub words: Option<&'a [u32]>,
}

impl Queued<'_> {
    #[inline(always)]
    pub fn texels<S: Simd>(&self, simd: S, values: &[u32; 8]) -> u32x8<S> {
        match self.words {
            Some(words) => gather(simd, words, values),
            None => u32x8::load_array_ref(simd, values),
        }
    }
}
