//! The one frame that every atlas has built in.

use std::sync::Arc;

use glam::{IVec2, UVec2};

use super::hints::hints;
use super::store::{Stored, Texels};
use crate::draw::block::{Block, PADDING, padded};
use crate::draw::records::{FrameEntry, SOLID, pair, signed_pair};
use crate::draw::tables::Entry;
use crate::{Atlas, Color, Frame, Result};

impl Atlas {
    /// One white texel with its pivot at the top left, to tint and scale into boxes of any colour.
    ///
    /// It is built in: [`resident_bytes`](Self::resident_bytes) leaves it out, and it cannot be
    /// removed, replaced or painted on. It is made on first use, which fails only in a full atlas.
    ///
    /// ```
    /// # use quarrel::*;
    /// let atlas = Atlas::new();
    /// let bar = Sprite::new(atlas.white()?).scale([40.0, 3.0]).tint(Color::hex(0x22cc44));
    /// Scene::new(&atlas, [64, 36])?.draw(bar.at([2.0, 2.0]))?;
    /// assert_eq!(atlas.resident_bytes(), 0);
    /// # Ok::<(), quarrel::Error>(())
    /// ```
    pub fn white(&self) -> Result<Frame> {
        self.store().built_in(white_texel).map(Frame)
    }
}

fn white_texel() -> Arc<Stored> {
    let mut words = padded(1);
    words[PADDING] = Color::WHITE.word();
    let mut block = Block::new(Arc::default(), words);
    // Hints that clean rotation made later would be counted, and never freed.
    block.hints = Arc::new(Block::new(Arc::default(), hints(block.words(), UVec2::ONE))).into();
    let (size, corner) = (pair(UVec2::ONE), signed_pair(IVec2::ZERO));
    let frame = FrameEntry {
        size,
        full_size: size,
        trim: corner,
        pivot: corner,
        flags: SOLID,
        ..FrameEntry::default()
    };
    let entry = Entry::new(frame, Some(Arc::new(block)));
    Arc::new(Stored { entry, facing: 0.0, texels: Texels::Shared })
}
