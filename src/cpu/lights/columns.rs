//! Loads and stores one row of a block, which may be narrower than a vector.

use fearless_simd::mask32x16;
use fearless_simd::prelude::*;

use super::SIDE;
use super::receivers::Lanes;

/// The columns of a block: up to [`SIDE`] of them.
#[derive(Clone, Copy)]
pub(super) struct Columns<S: Simd> {
    simd: S,
    len: usize,
    /// The first `len` lanes.
    lanes: mask32x16<S>,
}

impl<S: Simd> Columns<S> {
    #[inline(always)]
    pub fn new(simd: S, len: usize) -> Self {
        Self { simd, len, lanes: mask32x16::from_bitmask(simd, (1 << len) - 1) }
    }

    /// The words from `start` on, and then zeros. All are zero if there are no words.
    #[inline(always)]
    pub fn load(&self, words: &[u32], start: usize) -> Lanes<S> {
        let (simd, zero) = (self.simd, Lanes::splat(self.simd, 0));
        let Some(words) = words.get(start..).filter(|words| !words.is_empty()) else { return zero };
        match bytemuck::cast_slice(words).first_chunk() {
            Some(whole) if self.len == SIDE => Lanes::load_array_ref(simd, whole),
            Some(whole) => self.lanes.select(Lanes::load_array_ref(simd, whole), zero),
            None => {
                Lanes::from_fn(simd, |lane| words[..self.len].get(lane).map_or(0, |&it| it as i32))
            }
        }
    }

    #[inline(always)]
    pub fn store(&self, new: Lanes<S>, words: &mut [u32], start: usize) {
        let words: &mut [i32] = bytemuck::cast_slice_mut(&mut words[start..]);
        match words.first_chunk_mut() {
            Some(whole) if self.len == SIDE => new.store_array(whole),
            Some(whole) => {
                self.lanes.select(new, Lanes::load_array_ref(new.simd, whole)).store_array(whole)
            }
            None => words[..self.len].copy_from_slice(&new.as_array()[..self.len]),
        }
    }
}
