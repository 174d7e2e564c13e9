//! Gives entries the normal maps and glow maps of the frames that they are made from.

use glam::IVec2;

use super::figures::Layer;
use super::{Cut, Gallery, Origin};
use crate::art::store::{Key, Stored};
use crate::draw::light::maps::{Mapped, Maps};
use crate::draw::tables::Entry;
use crate::{Rect, Result};

impl Gallery {
    /// The entry of some art of the atlas.
    pub(super) fn with_maps(&self, key: Key, art: &Stored) -> Entry {
        let maps = if self.takes_maps { self.atlas.store().fetch_maps(key) } else { [None, None] };
        let [normals, glow] = maps.map(|map| Some(map?.entry.clone()));
        let maps = (normals.is_some() || glow.is_some())
            .then(|| Maps::from([Mapped { normals, glow, ..unmapped(&art.entry) }]));
        Entry { maps, ..art.entry.clone() }
    }

    /// Whether any frame's maps have changed since it took them.
    pub(super) fn has_outdated_maps(&self) -> bool {
        let identity = |entry: &Entry| -> Vec<u64> {
            entry.maps.iter().flat_map(|maps| maps.iter()).flat_map(Mapped::identity).collect()
        };
        self.origins.iter().zip(&self.table.entries).any(|(origin, held)| {
            matches!(origin, Origin::Atlas(key, art) if identity(held) != identity(&self.with_maps(*key, art)))
        })
    }

    pub(super) fn mapped_cut(&mut self, cut @ (whole, source, _): Cut) -> Result<Entry> {
        let moved = |it: &Mapped| Mapped { offset: it.offset - source.min, ..it.clone() };
        let maps = self.entry(whole).maps.as_ref().map(|maps| maps.iter().map(moved).collect());
        Ok(Entry { maps, ..self.cut_entry(cut)? })
    }

    /// Parts without maps are listed too, since they hide the maps of those behind them.
    #[inline]
    pub(super) fn figure_maps(&self, layers: &[Layer], source: Option<Rect>) -> Option<Maps> {
        let mapped = |layer: &Layer| {
            let (entry, offset) =
                (self.entry(layer.entry), layer.offset - source.unwrap_or_default().min);
            let own = entry.maps.as_ref().map_or_else(|| unmapped(entry), |maps| maps[0].clone());
            Mapped { offset, mirrored: layer.mirrored, ..own }
        };
        let has_any =
            self.takes_maps && layers.iter().any(|it| self.entry(it.entry).maps.is_some());
        has_any.then(|| layers.iter().map(mapped).collect())
    }
}

fn unmapped(art: &Entry) -> Mapped {
    Mapped { art: art.clone(), normals: None, glow: None, offset: IVec2::ZERO, mirrored: false }
}
