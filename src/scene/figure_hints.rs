//! Hints for figures that turn cleanly.
//!
//! A hint depends on the 5x5 stacked texels round it, which is too much to ask of a shader. So a
//! figure's are worked out on first use, shared by all who look the same, and dropped once unused.
//! A streamer that is short of room may drop them sooner. Its colours still come from the shared sheets.

use std::collections::HashMap;

use glam::UVec2;

use crate::art::hints::hints;
use crate::art::pins::Pins;
use crate::art::store::{Key, Store};
use crate::draw::records::Row;
use crate::draw::sample::stacked;
use crate::{Atlas, Part, Rect, Result};

/// Recordings that hints outlive their last use by: long enough for a walk cycle to come round.
const KEPT: u32 = 64;

pub(super) struct FigureHints {
    /// The hints that the present recording uses.
    pins: Pins,
    /// For each look: where its hints are, and the recordings since they were used.
    known: HashMap<Vec<[u32; 6]>, (Key, u32)>,
    look: Vec<[u32; 6]>,
}

impl FigureHints {
    pub fn new(atlas: &Atlas) -> Self {
        Self { pins: Pins::new(atlas), known: HashMap::new(), look: Vec::new() }
    }

    /// The address of the hints of `parts`, which lower to `rows` and together are `size` texels.
    pub fn address(
        &mut self,
        parts: impl Iterator<Item = Part>,
        rows: &[Row],
        size: UVec2,
    ) -> Result<u32> {
        let store = self.pins.atlas().read();
        self.look.clear();
        self.look.extend(parts.map(|Part { frame, offset, mirrored, palette }| {
            let palette = palette.map_or(0, |palette| palette.key.tag);
            [
                frame.0.tag,
                store.version(frame.0.slot),
                offset.x as u32,
                offset.y as u32,
                mirrored.into(),
                palette,
            ]
        }));
        if let Some((key, age)) = self.known.get_mut(&self.look)
            && let Ok(&entry) = store.entry(*key)
        {
            drop(store);
            if std::mem::take(age) != 0 {
                self.pins.pin(*key)?;
            }
            return Ok(entry.address);
        }

        let texel = |at: glam::IVec2| stacked(rows, &store.tables(&[]), at.as_uvec2());
        let texels: Vec<u32> = Rect::new(0, 0, size.x, size.y).pixels().map(texel).collect();
        drop(store);
        let words = hints(&texels, size);
        let key = self.pins.atlas().write().insert_spare(&words)?;
        self.known.insert(self.look.clone(), (key, 0));
        Ok(self.pins.pin(key)?.address)
    }

    /// Counts the end of a recording.
    pub fn age(&mut self) {
        self.drop_older_than(KEPT);
    }

    fn drop_older_than(&mut self, most: u32) {
        self.pins.release();
        let store: &mut Store = &mut self.pins.atlas().write();
        self.known.retain(|_, (key, age)| {
            *age += 1;
            if *age > most {
                // It may have gone already.
                _ = store.remove(*key);
            }
            *age <= most
        });
    }
}

impl Drop for FigureHints {
    fn drop(&mut self) {
        self.drop_older_than(0);
    }
}
