//! What the GPU holds of the atlas, the sprites and the pools, and how it is brought up to date.

use std::sync::{Arc, Weak};

use bytemuck::{Pod, Zeroable, cast_slice};
use wgpu::{BindGroup, CommandEncoder};

use super::pipelines::Pipelines;
use super::staging::Staging;
use super::table::Table;
use super::views::{Views, uniform_buffer};
use crate::Result;
use crate::art::store::{Store, Tracked};
use crate::draw::flight::Flight;
use crate::scene::recording::PoolDraw;
use crate::scene::shots::CHUNK;

/// What an upload needs.
pub(super) struct Upload<'a> {
    pub pipelines: &'a Pipelines,
    pub staging: &'a mut Staging,
    pub encoder: &'a mut CommandEncoder,
}

impl Upload<'_> {
    fn reserve(&self, table: &mut Table, bytes: usize) -> Result<bool> {
        table.reserve(&self.pipelines.device, bytes)
    }

    fn write<T: Pod>(&mut self, table: &Table, first: usize, values: &[T]) {
        table.write(self.staging, self.encoder, first * size_of::<T>(), cast_slice(values));
    }

    /// Writes what has changed since `revision`. Says whether that took a new texture.
    fn follow<T: Pod>(
        &mut self,
        table: &mut Table,
        revision: &mut u64,
        list: &Tracked<T>,
    ) -> Result<bool> {
        let grown = self.reserve(table, size_of_val(list.values()))?;
        for range in list.changes_since(if grown { 0 } else { *revision }) {
            self.write(table, range.start, &list.values()[range]);
        }
        *revision = list.revision();
        Ok(grown)
    }
}

/// Bind group 0.
pub(super) struct ResidentArt {
    pub views: Views,
    texels: Table,
    frames: Table,
    /// The atlas that is held, and the revisions of its two lists.
    atlas: u32,
    revisions: [u64; 2],
    group: Option<BindGroup>,
}

impl ResidentArt {
    pub fn new(device: &wgpu::Device) -> Self {
        let (texels, frames) = (Table::of_words(device), Table::of_rows(device));
        Self { views: Views::new(device), texels, frames, atlas: 0, revisions: [0; 2], group: None }
    }

    pub fn update(&mut self, upload: &mut Upload<'_>, store: &Store) -> Result<BindGroup> {
        if self.atlas != store.id {
            (self.atlas, self.revisions) = (store.id, [0; 2]);
        }
        let pipelines = upload.pipelines;
        let kept = self.group.take();
        let grown = self.views.upload(&pipelines.device, upload.staging, upload.encoder)
            | upload.follow(&mut self.texels, &mut self.revisions[0], &store.texels)?
            | upload.follow(&mut self.frames, &mut self.revisions[1], &store.frames)?;
        let resources = [self.views.binding(), self.texels.binding(), self.frames.binding()];
        let group = kept
            .filter(|_| !grown)
            .unwrap_or_else(|| pipelines.bind(&pipelines.art_layout, resources));
        Ok(self.group.insert(group).clone())
    }
}

/// When a pool is seen, and from where.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Moment {
    /// Ticks, low word first.
    pub now: [u32; 2],
    pub camera: [i32; 2],
}

/// Bind group 1: items and their details.
pub(super) struct Source {
    items: Table,
    details: Table,
    moment: wgpu::Buffer,
    pub group: BindGroup,
}

impl Source {
    pub fn new(pipelines: &Pipelines) -> Self {
        let device = &pipelines.device;
        let (items, details) = (Table::of_rows(device), Table::of_rows(device));
        let moment = uniform_buffer(device, size_of::<Moment>());
        let resources = [items.binding(), details.binding(), moment.as_entire_binding()];
        Self { group: pipelines.bind(&pipelines.source_layout, resources), items, details, moment }
    }

    fn bind(&mut self, pipelines: &Pipelines) {
        let resources =
            [self.items.binding(), self.details.binding(), self.moment.as_entire_binding()];
        self.group = pipelines.bind(&pipelines.source_layout, resources);
    }

    /// Says whether the earlier items were lost.
    fn reserve_items(&mut self, upload: &Upload<'_>, bytes: usize) -> Result<bool> {
        let grown = upload.reserve(&mut self.items, bytes)?;
        if grown {
            self.bind(upload.pipelines);
        }
        Ok(grown)
    }

    pub fn set_items<T: Pod>(&mut self, upload: &mut Upload<'_>, items: &[T]) -> Result {
        self.reserve_items(upload, size_of_val(items))?;
        upload.write(&self.items, 0, items);
        Ok(())
    }

    pub fn set_details<T: Pod>(&mut self, upload: &mut Upload<'_>, details: &[T]) -> Result {
        if upload.reserve(&mut self.details, size_of_val(details))? {
            self.bind(upload.pipelines);
        }
        upload.write(&self.details, 0, details);
        Ok(())
    }
}

struct ResidentPool {
    family: Weak<u32>,
    /// Whether this frame has drawn it. A clone that is drawn too gets its own copy.
    taken: bool,
    source: Source,
    stamp: u64,
    details_stamp: u64,
    chunk_stamps: Vec<u64>,
    /// What the table holds, so that only the shots that differ are sent.
    flights: Vec<Flight>,
}

/// Each pool stays on the GPU until it and all its clones are dropped.
#[derive(Default)]
pub(super) struct ResidentPools {
    pools: Vec<ResidentPool>,
    /// For each of the frame's pools, its index here.
    drawn: Vec<usize>,
}

impl ResidentPools {
    pub fn group(&self, pool: u32) -> &BindGroup {
        &self.pools[self.drawn[pool as usize]].source.group
    }

    pub fn update(&mut self, upload: &mut Upload<'_>, draws: &[PoolDraw]) -> Result {
        self.pools.retain(|pool| pool.family.strong_count() != 0);
        self.pools.iter_mut().for_each(|pool| pool.taken = false);
        self.drawn.clear();
        for draw in draws {
            let is_it = |pool: &ResidentPool| {
                !pool.taken && pool.family.as_ptr() == Arc::as_ptr(&draw.view.family)
            };
            // Pools mostly come in the same order as before, so the search starts after the last.
            let next = self.drawn.last().map_or(0, |last| last + 1);
            let found =
                (next..self.pools.len()).chain(0..next).find(|&index| is_it(&self.pools[index]));
            let index = found.unwrap_or_else(|| {
                self.pools.push(ResidentPool::new(upload.pipelines, draw));
                self.pools.len() - 1
            });
            self.pools[index].update(upload, draw)?;
            self.drawn.push(index);
        }
        Ok(())
    }
}

impl ResidentPool {
    /// Unchanged shots between two changes that are cheaper to send than a second copy is.
    const GAP: usize = 4;

    fn new(pipelines: &Pipelines, draw: &PoolDraw) -> Self {
        Self {
            family: Arc::downgrade(&draw.view.family),
            taken: false,
            source: Source::new(pipelines),
            stamp: 0,
            details_stamp: 0,
            chunk_stamps: Vec::new(),
            flights: Vec::new(),
        }
    }

    fn update(&mut self, upload: &mut Upload<'_>, draw: &PoolDraw) -> Result {
        self.taken = true;
        let view = &draw.view;
        let moment =
            Moment { now: [draw.now as u32, (draw.now >> 32) as u32], camera: draw.camera.into() };
        upload.staging.write_buffer(
            upload.encoder,
            &self.source.moment,
            bytemuck::bytes_of(&moment),
        );
        if self.details_stamp != view.details_stamp {
            self.source.set_details(upload, view.details())?;
            self.details_stamp = view.details_stamp;
        }
        if self.stamp == view.stamp {
            return Ok(());
        }

        let chunks = view.chunks();
        // A new texture is all zeros, which is to say empty slots.
        if self.source.reserve_items(upload, chunks.len() * CHUNK * size_of::<Flight>())? {
            self.chunk_stamps.clear();
            self.flights.clear();
        }
        self.chunk_stamps.resize(self.chunk_stamps.len().max(chunks.len()), 0);
        self.flights.resize(self.chunk_stamps.len() * CHUNK, Flight::default());
        let mut changed = 0..0;
        for (index, chunk) in chunks.iter().enumerate() {
            if std::mem::replace(&mut self.chunk_stamps[index], chunk.stamp) == chunk.stamp {
                continue;
            }
            for (slot, flight) in (index * CHUNK..).zip(&chunk.flights) {
                if std::mem::replace(&mut self.flights[slot], *flight) == *flight {
                    continue;
                }
                if changed.is_empty() || slot > changed.end + Self::GAP {
                    upload.write(&self.source.items, changed.start, &self.flights[changed]);
                    changed = slot..slot;
                }
                changed.end = slot + 1;
            }
        }
        upload.write(&self.source.items, changed.start, &self.flights[changed]);
        self.stamp = view.stamp;
        Ok(())
    }
}
