//! All that a map has worked out from the sizes and pivots of its frames, which may change.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use glam::IVec2;

use super::kind::Kind;
use super::{RUN, Tilemap};
use crate::formats::fault::Fault;
use crate::{Error, MapObject, ObjectShape, Rect, Result, checked};

/// The id of the first tile that stands in for art which cannot be read. No file has ids so high.
pub(super) const FIRST_LOST: u32 = 1 << 28;

#[derive(Clone, Default)]
pub(super) struct Measures {
    /// The atlas's [geometry version](crate::Atlas::geometry_version) when they were taken.
    pub version: u64,
    /// By id. A Tiled map may leave gaps.
    pub kinds: Arc<Vec<Option<Box<Kind>>>>,
    /// One for each layer.
    pub extents: Vec<Extent>,
    /// Why its file gives no kinds for some ids: by the first of a run, the run's end and the cause.
    pub faults: Arc<BTreeMap<u32, (u32, Fault)>>,
    /// What is wrong with each tile from [`FIRST_LOST`] on.
    pub lost: Arc<Vec<Fault>>,
    /// The file that the map has been read from.
    pub file: Option<Arc<Path>>,
}

/// The pixels that one layer's contents may cover.
#[derive(Clone, Default)]
pub(super) struct Extent {
    /// What any one of its tiles may cover, from the bottom-left corner of that tile's cell.
    pub reach: Rect,
    /// What each [`RUN`] of its objects may cover.
    pub runs: Arc<[Rect]>,
}

/// Measures that were taken again while drawing, which has only a shared reference to the map.
#[derive(Default)]
pub(super) struct Newer(Mutex<Option<Arc<Measures>>>);

impl Newer {
    fn lock(&self) -> MutexGuard<'_, Option<Arc<Measures>>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Clone for Newer {
    fn clone(&self) -> Self {
        Self(Mutex::new(self.lock().clone()))
    }
}

impl Measures {
    #[inline]
    pub fn kind(&self, id: u32) -> Result<&Kind> {
        let kind = self.kinds.get(id as usize).and_then(Option::as_deref);
        kind.ok_or_else(|| self.no_kind(id))
    }

    #[cold]
    fn no_kind(&self, id: u32) -> Error {
        let lost = id.checked_sub(FIRST_LOST).and_then(|place| self.lost.get(place as usize));
        let run = self.faults.range(..=id).next_back().filter(|(_, (end, _))| id < *end);
        self.in_file(match lost.or(run.map(|(_, (_, fault))| fault)) {
            Some(fault) => fault.error(),
            None => Error::not_found(format!("the map has no kind of tile with the id {id}")),
        })
    }

    pub fn in_file(&self, error: Error) -> Error {
        match &self.file {
            Some(file) => error.in_file(file),
            None => error,
        }
    }

    /// Checks an object, and gives the pixels that it may cover.
    pub fn covered_by(&self, object: &MapObject) -> Result<Rect> {
        match &object.shape {
            _ if !object.is_shown() => Ok(Rect::default()),
            ObjectShape::Tile(tile) => self.kind(tile.id)?.covered_by(object),
            ObjectShape::Art(art) => {
                let position = checked::pixel("an object's position", object.position)?;
                checked::pair("an object's size", object.size, crate::limits::WORLD)?;
                checked::number("an object's opacity", object.opacity, 1.0)?;
                let areas = art.patches.iter().map(|patch| patch.area.shifted(position));
                Ok(areas.fold(Rect::default(), Rect::union))
            }
            _ => Ok(Rect::default()),
        }
    }

    /// The objects' [`Extent::runs`]. One that cannot be drawn is never culled, so that drawing it
    /// says why.
    pub fn runs(&self, objects: &[MapObject]) -> Arc<[Rect]> {
        let everywhere = Rect { min: IVec2::MIN, max: IVec2::MAX };
        let covered = |object| self.covered_by(object).unwrap_or(everywhere);
        objects
            .chunks(RUN)
            .map(|run| run.iter().map(covered).fold(Rect::default(), Rect::union))
            .collect()
    }
}

impl Tilemap {
    /// New measures if some frame has changed since the map's own were taken, or else `None`.
    pub(super) fn newer_measures(&self) -> Result<Option<Arc<Measures>>> {
        let version = self.atlas.geometry_version();
        if version == self.measures.version {
            return Ok(None);
        }
        let mut newer = self.newer.lock();
        let last = newer.as_deref().unwrap_or(&self.measures);
        if last.version != version {
            *newer = Some(Arc::new(self.measured_again(Measures { version, ..last.clone() })?));
        }
        Ok(newer.clone())
    }

    /// Its measures, brought up to date for a change to the map.
    pub(super) fn measures_mut(&mut self) -> Result<&mut Measures> {
        if let Some(newer) = self.newer_measures()? {
            self.newer = Newer::default();
            self.measures = Arc::unwrap_or_clone(newer);
        }
        Ok(&mut self.measures)
    }

    fn measured_again(&self, mut measures: Measures) -> Result<Measures> {
        let mut changed = None;
        for id in 0..measures.kinds.len() {
            let old = measures.kinds[id].as_ref().filter(|kind| kind.is_outdated(&self.atlas));
            // If one of its frames has been removed, drawing it will say so.
            if let Some(Ok(kind)) = old.map(|old| Kind::new(&self.atlas, old.description().clone()))
            {
                changed = Some(kind.reach().union(changed.unwrap_or_default()));
                Arc::make_mut(&mut measures.kinds)[id] = Some(Box::new(kind));
            }
        }
        // Every layer is taken to hold the changed kinds, which spares a search of its cells.
        let Some(changed) = changed else { return Ok(measures) };
        for (layer, contents) in self.contents.iter().enumerate() {
            let reach = measures.extents[layer].reach.union(changed);
            measures.extents[layer] = Extent { reach, runs: measures.runs(&contents.objects) };
        }
        Ok(measures)
    }
}
