//! Streaming for drawables that show several sheets at once, as a layered character does.

use glam::UVec2;

use super::cache::Cache;
use super::loads::Load;
use crate::{Error, Frame, Result, StreamedSheet, Streamer};

/// Whether streamed art can be drawn.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Availability {
    /// All of it is in the atlas.
    Ready,
    /// Some sheet is still loading.
    Loading,
    /// Some sheet has failed to load.
    Failed,
}

impl Streamer {
    /// Asks each sheet for the frame in one column and row of its grid, and puts it in `frames`,
    /// which is as long as `sheets`. Draw them only if the answer is [`Availability::Ready`].
    ///
    /// While some are loading, the others are not evicted, so any budget lets the set complete.
    /// If a reload changes the number of columns, each frame stays with its column and row.
    pub fn cells(
        &self,
        sheets: &[StreamedSheet],
        place: UVec2,
        frames: &mut [Frame],
    ) -> Result<Availability> {
        if frames.len() != sheets.len() {
            return Err(Error::out_of_range("the number of frames", frames.len(), sheets.len()));
        }
        let (cache, mut availability) = (&mut *self.lock(), Availability::Ready);
        for (&sheet, frame) in sheets.iter().zip(frames) {
            let sheet = cache.find(sheet)?;
            let found = cache.cell(sheet, place)?;
            match found {
                Some(found) => *frame = found,
                None if cache.sheets[sheet].load == Load::Failed => {
                    return Ok(Availability::Failed);
                }
                None => availability = Availability::Loading,
            }
        }
        Ok(availability)
    }

    /// Evicts at once if memory is past the budget, as it may be after the atlas has grown.
    pub fn evict(&self) {
        self.lock().make_room();
    }

    /// Leaves a failure for the next [`update`](Self::update) to return. This is for a drawable that
    /// has met one and drawn something else instead.
    pub fn report(&self, failure: Error) {
        self.lock().news.failures.push(failure);
    }
}

impl Cache {
    fn cell(&mut self, sheet: usize, place: UVec2) -> Result<Option<Frame>> {
        self.sheets[sheet].by_cell = true;
        let Some(columns) = self.summary(sheet)?.map(|it| it.columns) else { return Ok(None) };
        if place.x >= columns {
            return Err(Error::not_found(format!(
                "there is no column {}: the sheet has {columns}, counted from 0",
                place.x
            )));
        }
        let index = place.y.saturating_mul(columns).saturating_add(place.x);
        let frame = self.frame(sheet, index as usize);
        // If it had been evicted and was decoded just now, its file may have changed meanwhile.
        let is_same = self.sheets[sheet].summary.as_ref().is_some_and(|it| it.columns == columns);
        if is_same { frame } else { self.cell(sheet, place) }
    }
}
