//! What one run of an effect reads, on the CPU.

use glam::{IVec2, UVec2};

use crate::Rect;

/// A frame's texels, as straight bytes. A void texel is 0.
#[derive(Clone, Copy)]
pub(crate) struct Texels<'a> {
    /// The visible texels, row by row. At least seven more words follow the last.
    pub words: &'a [u32],
    /// Words from one row to the next.
    pub pitch: u32,
    /// Where those lie in the untrimmed frame. It may be empty.
    pub visible: Rect,
    /// The untrimmed size.
    pub size: UVec2,
}

impl Texels<'_> {
    #[inline(always)]
    pub fn get(&self, at: IVec2) -> u32 {
        if !self.visible.contains(at) {
            return 0;
        }
        let at = (at - self.visible.min).as_uvec2();
        self.words[(at.y * self.pitch + at.x) as usize]
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Inputs<'a> {
    /// The source, and then the extras.
    pub frames: &'a [Texels<'a>],
    pub parameters: &'a [u32],
    /// A tame float's bits.
    pub time: u32,
    /// A tame float's bits.
    pub enlargement: u32,
}
