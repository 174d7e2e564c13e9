//! Changes part of a frame, at a cost that follows the size of the change.
//!
//! Texels that a scene holds must stay as they are. So a change goes into the frame's own block
//! only while nobody else holds that. Otherwise it goes into an earlier version that has been let
//! go, once that has caught up.

use std::sync::Arc;

use glam::IVec2;

use super::packing::{opacity_flags, texel_of};
use super::store::{Slot, Stored, Texels};
use crate::cpu::Cpu;
use crate::draw::block::{Block, PADDING, padded};
use crate::draw::records::*;
use crate::draw::tables::Entry;
use crate::{Atlas, Error, Frame, Image, Rect, Result};

/// The most texels that are written while the atlas is locked: some microseconds' worth.
const QUICK: usize = 1 << 14;
/// Earlier versions that are kept: one may be with a renderer, and one with a scene.
const RETIRED: usize = 2;

impl Atlas {
    /// Replaces the texels of a frame from `corner` on with those of `image`, transparent ones too.
    /// A GPU uploads only what has changed, and a scene that has already drawn the frame keeps the
    /// old texels until it is cleared.
    ///
    /// The frame stops sharing its texels with others, and loses any palette indices.
    ///
    /// ```
    /// # use quarrel::*;
    /// # let atlas = Atlas::new();
    /// let ground = atlas.add_frame(&Image::from_fn([64, 64], |_| Color::WHITE)?.into(), 0.0)?;
    /// atlas.replace_rect(ground, [10, 20], &Image::from_fn([4, 4], |_| Color::TRANSPARENT)?)?;
    /// assert_eq!(atlas.image(ground)?.get([10, 20]), Some(Color::TRANSPARENT));
    /// # Ok::<(), quarrel::Error>(())
    /// ```
    pub fn replace_rect(&self, frame: Frame, corner: impl Into<IVec2>, image: &Image) -> Result {
        let (corner, size) = (corner.into(), image.size());
        let texels: Vec<u32> = image.straight().pixels().iter().copied().map(texel_of).collect();
        self.write_texels(frame, Rect::new(corner.x, corner.y, size.x, size.y), &texels)
    }

    /// `texels` fill `area` of the untrimmed frame, row by row.
    pub(crate) fn write_texels(&self, frame: Frame, area: Rect, texels: &[u32]) -> Result {
        let flags = opacity_flags(texels);
        let write = |frame: &mut FrameEntry, block: &mut Block| {
            frame.flags |= flags;
            block.revise();
            let width = unpair(frame.full_size).x as usize;
            for (row, y) in texels.chunks(area.size().x as usize).zip(area.min.y as usize..) {
                block.write(y * width + area.min.x as usize, row);
            }
        };
        // It goes round again only if another thread has changed the frame meanwhile.
        loop {
            let mut store = self.store();
            check_inside(area, &store.get(frame.0)?.entry.frame)?;
            if area.is_empty() {
                return Ok(());
            }
            let slot = store.slot(frame.0)?;
            if let Some((frame, block)) = unshared(slot).filter(|_| texels.len() <= QUICK) {
                write(frame, block);
                self.note_replacement();
                return Ok(());
            }
            let free = slot.retired.iter().position(|block| Arc::strong_count(block) == 1);
            let retired = free.map(|index| slot.retired.remove(index));
            let old = store.get(frame.0)?.clone();
            drop(store);

            let (mut entry, mut block) = self.copy_to_paint(&old, retired)?;
            write(&mut entry, &mut block);
            let entry = Entry::new(entry, Some(self.counted(block)));
            let kind = if old.texels == Texels::Shared { Texels::Own } else { old.texels };
            let new = Arc::new(Stored { entry, facing: old.facing, texels: kind });
            let mut store = self.store();
            let slot = store.slot(frame.0)?;
            if slot.art.as_ref().is_some_and(|art| Arc::ptr_eq(art, &old)) {
                slot.art = Some(new);
                let painted = old.entry.texels.clone().filter(|block| !block.stretches.is_empty());
                slot.retired.extend(painted);
                // The oldest is the likeliest to be held for long, as by a surface that is seldom drawn.
                let oldest = (slot.retired.len() > RETIRED).then(|| slot.retired.remove(0));
                self.note_replacement();
                drop((store, oldest));
                return Ok(());
            }
        }
    }

    /// The frame's untrimmed texels, in a block that nobody else holds.
    fn copy_to_paint(
        &self,
        old: &Stored,
        retired: Option<Arc<Block>>,
    ) -> Result<(FrameEntry, Block)> {
        let (entry, size) = (old.entry.frame, unpair(old.entry.frame.full_size));
        let frame = FrameEntry {
            size: entry.full_size,
            trim: signed_pair(IVec2::ZERO),
            flags: entry.flags & (SOLID | SHEER),
            ..entry
        };
        let own = old.entry.texels.as_deref().filter(|_| old.texels != Texels::Shared);
        if let Some((mut block, newer)) = retired.and_then(Arc::into_inner).zip(own)
            && !newer.stretches.is_empty()
        {
            block.catch_up(newer);
            return Ok((frame, block));
        }
        let count = size.element_product() as usize;
        let family = match own {
            Some(block) => block.family.clone(),
            None => self.new_family(count, old.texel_count())?,
        };
        let mut words = padded(count);
        old.read(Rect::new(0, 0, size.x, size.y), &mut words[PADDING..][..count], size.x as usize);
        let mut block = Block::new(family, words);
        block.stretches = own.map(|block| block.stretches.clone()).unwrap_or_default();
        Ok((frame, block))
    }
}

impl Stored {
    /// The texels that count towards the atlas's limit on its behalf.
    pub(super) fn texel_count(&self) -> usize {
        self.entry.texels.as_ref().map_or(0, |block| block.family.texels.amount())
    }

    /// Copies `area` of the untrimmed frame into void rows that are `stride` words apart.
    pub fn read(&self, area: Rect, rows: &mut [u32], stride: usize) {
        let (visible, Some(block)) = (self.entry.frame.visible(), &self.entry.texels) else {
            return;
        };
        let shared = area.intersection(visible);
        if shared.is_empty() {
            return;
        }
        Cpu::default().fill(block);
        let (width, pitch) = (shared.size().x as usize, visible.size().x as usize);
        let [from, to] = [visible.min, area.min].map(|corner| (shared.min - corner).as_uvec2());
        for y in 0..shared.size().y as usize {
            let row = &block.words()[(from.y as usize + y) * pitch + from.x as usize..][..width];
            rows[(to.y as usize + y) * stride + to.x as usize..][..width].copy_from_slice(row);
        }
    }
}

/// The slot's entry and painted block, if nobody else holds either.
fn unshared(slot: &mut Slot) -> Option<(&mut FrameEntry, &mut Block)> {
    let Entry { frame, texels, .. } = &mut Arc::get_mut(slot.art.as_mut()?)?.entry;
    let block = Arc::get_mut(texels.as_mut()?).filter(|block| !block.stretches.is_empty())?;
    Some((frame, block))
}

fn check_inside(area: Rect, frame: &FrameEntry) -> Result {
    let size = unpair(frame.full_size);
    if area.min.min_element() < 0 || area.max.cmpgt(size.as_ivec2()).any() {
        let (found, allowed) = (format!("{} to {}", area.min, area.max), format!("within {size}"));
        return Err(Error::out_of_range("the rectangle to replace", found, allowed));
    }
    Ok(())
}
