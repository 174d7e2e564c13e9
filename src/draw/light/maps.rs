//! The normal maps and glow maps that go with a frame, through cutting, stacking and effects.

use std::sync::Arc;

use glam::IVec2;

use crate::draw::records::unpair;
use crate::draw::tables::Entry;

/// One for a frame, and for a figure one for each part, from the back to the front.
pub(crate) type Maps = Arc<[Mapped]>;

/// A frame from the atlas with its maps, all in its own untrimmed texels.
#[derive(Clone)]
pub(crate) struct Mapped {
    pub art: Entry,
    pub normals: Option<Entry>,
    pub glow: Option<Entry>,
    /// Where its corner lies in the untrimmed frame that has these maps.
    pub offset: IVec2,
    pub mirrored: bool,
}

impl Mapped {
    pub fn entries(&self) -> impl Iterator<Item = &Entry> {
        [&self.art].into_iter().chain(&self.normals).chain(&self.glow)
    }

    /// Numbers that differ wherever what it says of any texel may.
    pub fn identity(&self) -> impl Iterator<Item = u64> {
        let look = |entry: Option<&Entry>| {
            let (stamp, [size, place, ..]) = entry.map(Entry::look).unwrap_or_default();
            [stamp, size, place]
        };
        let place = [bytemuck::cast(self.offset.to_array()), self.mirrored.into()];
        let entries = [Some(&self.art), self.normals.as_ref(), self.glow.as_ref()];
        entries.into_iter().flat_map(look).chain(place)
    }
}

/// The texels of the normal map and the glow map that go with an untrimmed texel, or 0.
pub(crate) fn mapped_texels(maps: &[Mapped], at: IVec2) -> [u32; 2] {
    let texels = maps.iter().rev().find_map(|layer| {
        let mut at = at - layer.offset;
        if layer.mirrored {
            at.x = unpair(layer.art.frame.full_size).x as i32 - 1 - at.x;
        }
        let read = |map: &Option<Entry>| map.as_ref().map_or(0, |map| map.untrimmed_texel(at));
        let mirror =
            |normal: u32| if layer.mirrored && normal != 0 { normal ^ 255 } else { normal };
        (layer.art.untrimmed_texel(at) != 0)
            .then(|| [mirror(read(&layer.normals)), read(&layer.glow)])
    });
    texels.unwrap_or_default()
}

impl Entry {
    #[inline]
    pub fn shares_maps_with(&self, other: &Self) -> bool {
        self.maps.as_ref().map(Arc::as_ptr) == other.maps.as_ref().map(Arc::as_ptr)
    }

    fn untrimmed_texel(&self, at: IVec2) -> u32 {
        let (frame, visible) = (&self.frame, self.frame.visible());
        let within = (at - visible.min).as_uvec2();
        match visible.contains(at) {
            true => self.word(frame.address + within.y * frame.pitch() + within.x),
            false => 0,
        }
    }
}
