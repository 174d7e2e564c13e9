//! Turns a frame's image into a block of texels, once for all the frames that share it.

use std::sync::{Arc, Weak};

use foldhash::HashMap;
use glam::UVec2;

use super::store::{Stored, Texels};
use crate::draw::block::{Block, PADDING, padded};
use crate::draw::records::*;
use crate::draw::tables::Entry;
use crate::math::quantize;
use crate::{ArtFrame, Atlas, Color, Error, Image, Rect, Result, limits};

/// The addresses of an image and of its indices, and whether it is trimmed.
type Identity = (usize, usize, bool);

struct Packed {
    /// While these are held, no other image can take their addresses, and neither can change.
    _image: Weak<Image>,
    _indices: Option<Weak<[u8]>>,
    block: Weak<Block>,
    visible: Rect,
    flags: u32,
}

/// The images whose texels an atlas holds.
#[derive(Default)]
pub(super) struct Sharing {
    packed: HashMap<Identity, Packed>,
    /// The size at which the map is next cleared of what has gone.
    sweep_at: usize,
}

impl Sharing {
    fn find(&self, identity: Identity) -> Option<(Arc<Block>, Rect, u32)> {
        let Packed { block, visible, flags, .. } = self.packed.get(&identity)?;
        Some((block.upgrade()?, *visible, *flags))
    }

    fn insert(&mut self, identity: Identity, packed: Packed) {
        if self.packed.len() >= self.sweep_at {
            self.packed.retain(|_, old| old.block.strong_count() * old._image.strong_count() != 0);
            self.sweep_at = 2 * self.packed.len() + 64;
        }
        self.packed.insert(identity, packed);
    }
}

/// A colour as a texel. Colour under alpha 0 must never show.
#[inline]
pub(super) fn texel_of(color: Color) -> u32 {
    if color.a == 0 { 0 } else { color.word() }
}

/// [`SOLID`] if any texel is opaque, and [`SHEER`] if any is translucent.
pub(crate) fn opacity_flags(texels: &[u32]) -> u32 {
    let flag = |texel: &u32| match texel >> 24 {
        0 => 0,
        255 => SOLID,
        _ => SHEER,
    };
    texels.iter().map(flag).fold(0, |all, flag| all | flag)
}

pub(crate) fn check_frame_size(what: &str, size: UVec2) -> Result {
    if size.max_element() > limits::FRAME_SIDE {
        let allowed = format_args!("at most {} a side", limits::FRAME_SIDE);
        return Err(Error::out_of_range(what, size, allowed));
    }
    Ok(())
}

impl Atlas {
    /// Without `trim`, transparent edges are stored too. `freed` texels are about to leave the atlas.
    pub(super) fn pack(
        &self,
        frame: &ArtFrame,
        facing: f64,
        trim: bool,
        freed: usize,
    ) -> Result<Arc<Stored>> {
        let ArtFrame { image, indices, offset, size, .. } = frame;
        quantize::angle("the facing", facing)?;
        check_frame_size("a frame's size", *size)?;
        let pivot = quantize::pivot(frame.pivot.unwrap_or(size.as_dvec2() / 2.0))?;
        if offset.saturating_add(image.size()).cmpgt(*size).any() {
            let problem = format!("{image:?} at {offset} does not fit a frame of {size}");
            return Err(Error::invalid(problem));
        }
        if let Some(indices) = indices.as_ref().filter(|all| all.len() != image.pixels().len()) {
            return Err(Error::invalid(format!("{} indices do not fit {image:?}", indices.len())));
        }

        let indices_at = indices.as_ref().map_or(0, |indices| indices.as_ptr().addr());
        let identity = (Arc::as_ptr(image).addr(), indices_at, trim);
        let shared = self.sharing().find(identity);
        let (block, visible, flags) = match shared {
            Some(shared) => shared,
            None => {
                let (block, visible, flags) = self.pack_texels(frame, trim, freed)?;
                let (_image, _indices) =
                    (Arc::downgrade(image), indices.as_ref().map(Arc::downgrade));
                let packed =
                    Packed { _image, _indices, block: Arc::downgrade(&block), visible, flags };
                self.sharing().insert(identity, packed);
                (block, visible, flags)
            }
        };
        let frame = FrameEntry {
            size: pair(visible.size()),
            trim: signed_pair(visible.min + offset.as_ivec2()),
            pivot: signed_pair(pivot),
            full_size: pair(*size),
            flags,
            ..FrameEntry::default()
        };
        Ok(Arc::new(Stored {
            entry: Entry::new(frame, Some(block)),
            facing,
            texels: Texels::Shared,
        }))
    }

    /// A frame's visible texels with any indices after them, their box in its image, and their flags.
    fn pack_texels(
        &self,
        frame: &ArtFrame,
        trim: bool,
        freed: usize,
    ) -> Result<(Arc<Block>, Rect, u32)> {
        let image = frame.image.straight();
        let visible = if trim { image.visible_bounds() } else { image.bounds() };
        let (width, count) = (visible.size().x as usize, visible.size().element_product() as usize);
        let family = self.new_family(count, freed)?;
        let indices = frame.indices.as_ref().map(|indices| image.cut(indices, visible));
        let mut words = padded(count + indices.as_ref().map_or(0, |_| count.div_ceil(4)));
        let (texels, rest) = words[PADDING..].split_at_mut(count);
        for (row, y) in texels.chunks_mut(width.max(1)).zip(visible.min.y as usize..) {
            let colors = &image.pixels()[y * image.size().x as usize + visible.min.x as usize..];
            row.iter_mut().zip(colors).for_each(|(texel, &color)| *texel = texel_of(color));
        }
        let flags = opacity_flags(texels) | if indices.is_some() { INDEXED } else { 0 };
        pack_indices(&indices.unwrap_or_default(), rest);
        Ok((self.counted(Block::new(family, words)), visible, flags))
    }
}

/// Four to a word, the first in the low byte.
pub(crate) fn pack_indices(indices: &[u8], words: &mut [u32]) {
    for (word, four) in words.iter_mut().zip(indices.chunks(4)) {
        *word = four.iter().rev().fold(0, |word, &index| word << 8 | u32::from(index));
    }
}
