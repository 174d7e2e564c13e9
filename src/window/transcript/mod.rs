//! Writes down all that a renderer reads of a frame. Frames with equal transcripts have equal pictures.
//!
//! Each record is taken apart field by field, so that a new field cannot be forgotten here. A
//! transcript holds no art, since a pool or a surface that is shared has to copy before it changes.

use std::collections::HashMap;
use std::hash::{Hash, Hasher};
use std::sync::Arc;

use bytemuck::{Pod, cast_slice};

use crate::DrawList;
use crate::draw::block::Block;
use crate::draw::light::field::{Banding, Cells, Field, Sunlight};
use crate::draw::light::lamp::{Lamp, Stencil};
use crate::draw::light::{Lit, Region, Unbacked};
use crate::draw::making::{EffectRun, Enlarged, Maker};
use crate::draw::pass::{Pass, Resident, ResidentItems, Run, Setting, Sprites};
use crate::draw::place::Axis;
use crate::draw::tables::{ArtTable, Entry};
use crate::draw::zoom::Zoom;

#[derive(Default)]
pub(super) struct Transcript {
    bytes: Bytes,
    /// The address of each shared part that has been written, with its place among those.
    written: HashMap<usize, usize, foldhash::fast::FixedState>,
}

/// Keeps every byte that `Hash` gives it, so two values can never collide.
#[derive(Default, PartialEq)]
struct Bytes(Vec<u8>);

impl Hasher for Bytes {
    fn write(&mut self, bytes: &[u8]) {
        self.0.extend_from_slice(bytes);
    }

    fn finish(&self) -> u64 {
        self.0.len() as u64
    }
}

impl PartialEq for Transcript {
    fn eq(&self, other: &Self) -> bool {
        self.bytes == other.bytes
    }
}

impl Transcript {
    /// Becomes that of `list`.
    pub fn take_down(&mut self, list: &DrawList) {
        self.bytes.0.clear();
        self.written.clear();
        // Another scene must be drawn once, so that its picking learns the enlargement.
        let of_scene = list.0.screens().next().map_or(&list.0, |enlarged| &enlarged.pass);
        self.put(Arc::as_ptr(&of_scene.shown_at));
        self.pass(&list.0);
    }

    fn put(&mut self, value: impl Hash) {
        value.hash(&mut self.bytes);
    }

    fn records<T: Pod>(&mut self, records: &[T]) {
        self.put(cast_slice::<T, u8>(records));
    }

    fn each<T>(&mut self, items: &[T], write: impl Fn(&mut Self, &T)) {
        self.put(items.len());
        items.iter().for_each(|item| write(self, item));
    }

    /// Writes a shared part when it is first met, and after that only refers to it.
    fn shared<T>(&mut self, part: &Arc<T>, write: impl FnOnce(&mut Self, &T)) {
        let next = self.written.len();
        let place = *self.written.entry(Arc::as_ptr(part).addr()).or_insert(next);
        self.put(place);
        if place == next {
            write(self, part);
        }
    }

    fn pass(&mut self, pass: &Arc<Pass>) {
        self.shared(pass, |this, pass| {
            let Pass {
                origin,
                size,
                background,
                zoom: Zoom { factor, forward: _, backward: _ },
                glide,
                sprites:
                    Sprites { instances, details, stamp: _, names: _, submitted: _, stances: _ },
                art,
                residents,
                settings,
                runs,
                needs,
                lit,
                is_sum,
                // These follow from the rest, or change no pixel.
                family: _,
                touched: _,
                made: _,
                depth: _,
                shown_at: _,
                has_planes: _,
            } = pass;
            this.put((origin, size, background, factor.to_bits(), glide, needs, is_sum));
            this.records(instances);
            this.records(details);
            this.art(art);
            this.each(residents, Self::resident);
            this.each(settings, Self::setting);
            this.each(runs, |this, Run { setting, items }| this.put((setting, items)));
            this.each(lit.as_slice(), Self::lit);
        });
    }

    fn setting(&mut self, Setting { source, camera, now, clip, zoomed, offset, lit }: &Setting) {
        self.put((source, camera, now, clip, zoomed, offset, lit));
    }

    /// A batch or a pool may be huge, so its stamps stand for its items, as they do on a GPU.
    fn resident(&mut self, Resident { items, art, needs, family: _ }: &Resident) {
        let (stamp, of_details) = match items {
            ResidentItems::Batch(sprites) => (sprites.stamp, None),
            ResidentItems::Pool(view) => (view.stamp, Some(view.details_stamp)),
        };
        self.put((stamp, of_details, needs));
        self.shared(art, Self::art);
    }

    fn art(&mut self, ArtTable { entries, parts }: &ArtTable) {
        self.each(entries, Self::entry);
        self.records(parts);
    }

    fn entry(&mut self, Entry { frame, reach, texels, hints, maps: _ }: &Entry) {
        self.records(&[*frame]);
        self.put(reach);
        self.each(texels.as_slice(), Self::block);
        self.each(hints.as_slice(), Self::block);
    }

    /// A block that is made gets a new stamp each time, so what makes it is written instead.
    fn block(&mut self, block: &Arc<Block>) {
        self.put(block.maker.as_ref().map(std::mem::discriminant));
        let Some(maker) = &block.maker else { return self.put(block.stamp) };
        self.shared(block, |this, _| match maker {
            Maker::Pass(pass) => this.pass(pass),
            Maker::Effect(run) => {
                let EffectRun { code, area, frames, parameters, time, enlargement } = &**run;
                this.put((code.id, area, parameters, time, enlargement));
                this.each(frames, Self::entry);
            }
            Maker::Screen(enlarged) => {
                let Enlarged { pass, size, layout: _ } = &**enlarged;
                this.put(size);
                this.pass(pass);
            }
        });
    }

    fn lit(&mut self, lit: &Lit) {
        let Lit {
            field,
            shapes,
            world,
            corner,
            regions,
            glowing,
            relief,
            dulled,
            raised,
            dulled_film,
            mixes,
            unbacked,
        } = lit;
        self.put((corner, mixes));
        self.shared(field, Self::field);
        self.each(shapes, Self::entry);
        self.setting(world);
        self.each(regions, |this, Region { area, shift }| this.put((area, shift)));
        for twin in [glowing, relief, dulled, raised, dulled_film] {
            self.each(twin.as_slice(), Self::pass);
        }
        self.each(unbacked.as_slice(), |this, Unbacked { pass, first }| {
            this.put(first);
            this.pass(pass);
        });
    }

    fn field(&mut self, field: &Field) {
        let Field {
            ambient,
            brightest,
            lamps,
            stencils,
            sun,
            banding: Banding { bands, step, dither, phase },
            ramps,
            tiles,
            lists,
            deepest,
            words,
        } = field;
        self.put((ambient, brightest, bands, step, dither, phase, ramps, lists, deepest));
        self.cells(tiles);
        self.records(words.words());
        self.each(lamps, Self::lamp);
        self.each(stencils, |this, Stencil { bounds, u, v }| {
            let axes = [u, v].map(|Axis { origin, step, shift }| (origin, step, shift));
            this.put((bounds, axes));
        });
        self.each(sun.as_slice(), |this, Sunlight { color, way, shade, cells, is_soft }| {
            this.put((color, way, shade, is_soft));
            this.cells(cells);
        });
    }

    fn lamp(&mut self, lamp: &Lamp) {
        let Lamp {
            center,
            reach,
            inverse,
            color,
            flags,
            shadows,
            half_side,
            nudge,
            height,
            sides,
            sharpness,
            stencil,
        } = lamp;
        self.put((center, reach, inverse, color, flags, shadows));
        self.put((half_side, nudge, height, sides, sharpness, stencil));
    }

    fn cells(&mut self, Cells { corner, bits, count }: &Cells) {
        self.put((corner, bits, count));
    }
}

#[cfg(test)]
mod tests;
