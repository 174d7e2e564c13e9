//! What a GPU holds of art, sprites, batches and pools, and how it is brought up to date.

use std::ops::Range;
use std::sync::Arc;

use bytemuck::cast_slice;
use wgpu::{BindGroup, BindGroupLayout};

use super::heap::{Growth, Heap};
use super::pipelines::Pipelines;
use super::pools::{self, HeldShots};
use super::scatter::Scatter;
use super::staging::Upload;
use super::table::{ROWS, TEXELS, Table};
use super::views::Views;
use crate::Result;
use crate::draw::block::{Block, Family, fresh_stamp};
use crate::draw::pass::{Items, Source};
use crate::draw::records::{ADDRESS_MASK, FrameEntry, LAYERED, Part, Row};
use crate::draw::slots::PoolView;

/// The most separate copies for one painted block. Past that, changes near each other are joined.
const PATCHES: usize = 256;

/// The parts of a family that lie among the rows.
#[derive(Clone, Copy)]
pub(super) enum Kind {
    Items,
    Details,
    Art,
    Runs,
    Lists,
    Effects,
    Lights,
}

#[derive(Default)]
pub(super) struct HeldTexels {
    stamp: u64,
    stretches: Vec<u64>,
}

#[derive(Default)]
pub(super) struct HeldRows {
    stamp: u64,
    shots: Option<Box<HeldShots>>,
    /// For what is compared before it is sent, a copy of it.
    rows: Vec<Row>,
}

/// Where a source's tables start among the rows.
#[derive(Clone, Default)]
pub(super) struct Bases {
    pub items: u32,
    pub details: u32,
    pub art: u32,
    /// Its entries with their addresses, in [`Resident::entries`].
    pub entries: Range<usize>,
}

/// Bind group 0.
pub(super) struct Resident {
    pub views: Views,
    pub texels: Heap<HeldTexels>,
    pub rows: Heap<HeldRows>,
    /// Those of all the frame's sources.
    pub entries: Vec<FrameEntry>,
    scratch: Vec<Row>,
    scatter: Scatter,
    /// Whether shots are among the rows that have yet to be recorded.
    has_new_shots: bool,
    group: Option<(BindGroup, BindGroupLayout, wgpu::Buffer, [wgpu::Texture; 2])>,
}

impl Resident {
    pub fn new(pipelines: &Pipelines) -> Self {
        let (texels, rows) = (Heap::new(pipelines, TEXELS), Heap::new(pipelines, ROWS));
        let (views, (entries, scratch, scatter, has_new_shots, group)) =
            (Views::new(pipelines), Default::default());
        Self { views, texels, rows, entries, scratch, scatter, has_new_shots, group }
    }

    pub fn begin_frame(&mut self) {
        self.views.begin_frame();
        self.texels.begin_frame();
        self.rows.begin_frame();
        self.entries.clear();
    }

    /// Gives back memory that recent frames have not needed. It comes between frames.
    pub fn review(&mut self, upload: &mut Upload<'_>) {
        self.texels.review(upload);
        self.rows.review(upload);
        self.views.review(upload.pipelines);
        self.scatter = Scatter::default();
    }

    /// Records the writes to the tables. No view may be pushed before the frame's texels are flushed.
    pub fn flush(&mut self, upload: &mut Upload<'_>) {
        self.texels.flush(upload, None);
        self.views.line_bits = self.texels.table.line_bits();
        // Only the probes with shots have checked the scatter.
        let scatter = std::mem::take(&mut self.has_new_shots).then_some(&mut self.scatter);
        self.rows.flush(upload, scatter);
    }

    /// Records every write so far, and gives the bind group that reads them.
    pub fn bind(&mut self, upload: &mut Upload<'_>, layout: &BindGroupLayout) -> BindGroup {
        self.views.upload(upload);
        self.flush(upload);
        let (buffer, tables) = (self.views.buffer(), [&self.texels.table, &self.rows.table]);
        let textures = tables.map(Table::texture);
        self.group.take_if(|(_, laid_out, old, held)| {
            (&*laid_out, &*old, held.each_ref()) != (layout, buffer, textures)
        });
        let (group, ..) = self.group.get_or_insert_with(|| {
            let resources = [self.views.binding(), tables[0].binding(), tables[1].binding()];
            let group = upload.pipelines.bind(layout, resources);
            (group, layout.clone(), buffer.clone(), textures.map(Clone::clone))
        });
        group.clone()
    }

    /// The address of a made block's texels, if they have to be made there.
    pub fn claim_made(&mut self, block: &Block) -> Result<Option<u32>> {
        let place =
            self.texels.claim((&block.family, 0, block.stamp), block.len(), Growth::Fixed)?;
        let stale = place.held.stamp != block.stamp;
        place.held = HeldTexels { stamp: block.stamp, stretches: Vec::new() };
        Ok(stale.then_some(place.start))
    }

    /// The address of a block, which is uploaded as far as it has changed.
    pub fn address_of(&mut self, upload: &mut Upload<'_>, block: &Block) -> Result<u32> {
        let place =
            self.texels.claim((&block.family, 0, block.stamp), block.len(), Growth::Fixed)?;
        let start = place.start;
        if std::mem::replace(&mut place.held.stamp, block.stamp) != block.stamp {
            let mut changes: Vec<_> = block.changes_from(&place.held.stretches).collect();
            place.held.stretches.clone_from(&block.stretches);
            let mut gap = 256;
            while changes.len() > PATCHES {
                changes.dedup_by(|next, last| {
                    let near = next.start - last.end <= gap;
                    last.end = if near { next.end } else { last.end };
                    near
                });
                gap *= 2;
            }
            for range in changes {
                self.texels.write(upload, start + range.start as u32, &block.words()[range]);
            }
        }
        Ok(start)
    }

    /// Uploads a source's art, and with `with_items`, its items and their details. Of a pool it
    /// need only upload the slots `drawn`. The source's made blocks must have been claimed.
    pub fn update(
        &mut self,
        upload: &mut Upload<'_>,
        source: &Source<'_>,
        with_items: bool,
        drawn: impl Iterator<Item = Range<u32>>,
    ) -> Result<Bases> {
        let mut bases = self.update_art(upload, source)?;
        if with_items {
            let (family, details) = (source.family, source.tables.details);
            let details_stamp;
            (bases.items, details_stamp) = match source.items {
                Items::Sprites(sprites) => {
                    let rows = cast_slice(&sprites.instances);
                    (self.send(upload, (family, Kind::Items, sprites.stamp), rows)?, sprites.stamp)
                }
                Items::Shots(view) => (self.update_shots(upload, view, drawn)?, view.details_stamp),
            };
            bases.details = self.send(upload, (family, Kind::Details, details_stamp), details)?;
        }
        Ok(bases)
    }

    /// Puts the addresses of this GPU into a source's entries and parts.
    fn update_art(&mut self, upload: &mut Upload<'_>, source: &Source<'_>) -> Result<Bases> {
        let (entries, parts, first) =
            (source.tables.entries, source.tables.parts, self.entries.len());
        // The same table has the same address all through a frame.
        let key = (source.family, Kind::Art, entries.as_ptr().addr() as u64);
        let art = self.claim_rows(key, 2 * entries.len() + parts.len())?;
        for entry in entries {
            let mut frame = entry.frame;
            frame.address += match &entry.texels {
                Some(block) => self.address_of(upload, block)?,
                None if frame.flags & LAYERED != 0 => art + 2 * entries.len() as u32,
                None => 0,
            };
            if let Some(hints) = &entry.hints {
                frame.pitch_or_hints = self.address_of(upload, hints)?;
            }
            self.entries.push(frame);
        }
        let (mut rows, placed) = (std::mem::take(&mut self.scratch), &self.entries[first..]);
        rows.clear();
        rows.extend_from_slice(cast_slice(placed));
        rows.extend(parts.iter().map(|part| {
            let address = placed[(part.address & ADDRESS_MASK) as usize].address;
            let (address, palette) =
                (address | part.address & !ADDRESS_MASK, palette_word(placed, part.palette));
            bytemuck::cast::<_, Row>(Part { address, palette, ..*part })
        }));
        self.send_changes(upload, key, &rows)?;
        self.scratch = rows;
        Ok(Bases { art, entries: first..self.entries.len(), ..Bases::default() })
    }

    /// Where `len` rows will lie. A table that grows from frame to frame seldom has to move.
    pub fn claim_rows(&mut self, key: Key<'_>, len: usize) -> Result<u32> {
        Ok(self.held_rows(key, len, Growth::Rewritten)?.0)
    }

    fn held_rows(
        &mut self,
        (family, kind, version): Key<'_>,
        len: usize,
        growth: Growth,
    ) -> Result<(u32, &mut HeldRows)> {
        let place = self.rows.claim((family, kind as u8, version), len, growth)?;
        Ok((place.start, &mut place.held))
    }

    /// Sends rows unless those of the same stamp are there. Gives their place.
    fn send(&mut self, upload: &mut Upload<'_>, key: Key<'_>, rows: &[Row]) -> Result<u32> {
        let (start, held) = self.held_rows(key, rows.len(), Growth::Rewritten)?;
        if std::mem::replace(&mut held.stamp, key.2) != key.2 {
            self.rows.write(upload, start, rows);
        }
        Ok(start)
    }

    /// Sends rows over those that the last call for this family sent. Gives their place.
    pub fn send_over(
        &mut self,
        upload: &mut Upload<'_>,
        family: &Arc<Family>,
        rows: &[Row],
    ) -> Result<u32> {
        let start = self.claim_rows((family, Kind::Lists, 0), rows.len())?;
        self.rows.write(upload, start, rows);
        Ok(start)
    }

    /// Sends the stretch of rows that differs from what is there.
    pub fn send_changes(&mut self, upload: &mut Upload<'_>, key: Key<'_>, rows: &[Row]) -> Result {
        let (start, held) = self.held_rows(key, rows.len(), Growth::Rewritten)?;
        let differs = |&index: &usize| held.rows.get(index) != Some(&rows[index]);
        if let Some((first, last)) =
            (0..rows.len()).find(differs).zip((0..rows.len()).rfind(differs))
        {
            rows.clone_into(&mut held.rows);
            self.rows.write(upload, start + first as u32, &rows[first..=last]);
        }
        Ok(())
    }

    fn update_shots(
        &mut self,
        upload: &mut Upload<'_>,
        view: &PoolView,
        drawn: impl Iterator<Item = Range<u32>>,
    ) -> Result<u32> {
        let (key, len) = ((&view.family, Kind::Items, view.stamp), pools::rows_of(view));
        let (start, held) = self.held_rows(key, len, Growth::Appended)?;
        let mut shots = held.shots.take().unwrap_or_default();
        shots.update(view, drawn, |first, rows| {
            self.rows.write(upload, start + first, rows);
            self.has_new_shots = true;
        });
        self.held_rows(key, len, Growth::Appended)?.1.shots = Some(shots);
        Ok(start)
    }
}

/// A family, one of its parts, and the version of that.
pub(super) type Key<'a> = (&'a Arc<Family>, Kind, u64);

/// A key for rows that no other claim in the frame shares.
pub(super) fn own_key(family: &Arc<Family>, kind: Kind) -> Key<'_> {
    (family, kind, fresh_stamp())
}

/// A palette as the shaders read it, from one more than its entry's index, or 0.
pub(super) fn palette_word(entries: &[FrameEntry], palette: u32) -> u32 {
    palette.checked_sub(1).map_or(0, |entry| entries[entry as usize].address)
}
