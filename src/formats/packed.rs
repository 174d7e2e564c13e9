//! What every kind of packed atlas has in common: regions of a page that are trimmed and turned.

use std::collections::hash_map::Entry;
use std::collections::{HashMap, HashSet};

use glam::{DVec2, IVec2, UVec2};

use super::{at_most, texels, timeline, within};
use crate::{Art, ArtFrame, Direction, Error, Image, Rect, Result, Tag, limits};

/// The texels of a page that a frame shows.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub(super) struct Cut {
    /// As they lie in the page.
    pub area: Rect,
    /// The quarter turns clockwise that the packer gave them.
    pub turns: u8,
}

/// One frame, as an atlas describes it.
#[derive(Clone, Default)]
pub(super) struct Region {
    pub name: Option<String>,
    pub cut: Cut,
    /// Where the stored texels lie in the untrimmed frame.
    pub offset: IVec2,
    /// The untrimmed size, if the file gives one.
    pub size: Option<UVec2>,
    /// In texels of the untrimmed frame.
    pub pivot: Option<DVec2>,
    /// The left, top, right and bottom borders of a nine-slice panel.
    pub borders: Option<[u32; 4]>,
}

impl Cut {
    /// `size` is that of the texels before they were turned.
    pub fn new(corner: IVec2, size: UVec2, turns: u8) -> Self {
        let (width, height) = if turns % 2 == 1 { (size.y, size.x) } else { size.into() };
        Self { area: Rect::new(corner.x, corner.y, width, height), turns }
    }

    /// The size of the texels when they have been turned back.
    pub fn size(self) -> UVec2 {
        let size = self.area.size();
        if self.turns % 2 == 1 { UVec2::new(size.y, size.x) } else { size }
    }

    pub fn take(self, page: &Image) -> Result<Image> {
        let Self { area, turns } = self;
        if !area.is_empty() && area.intersection(page.bounds()) != area {
            let (corner, size, page) = (area.min, area.size(), page.size());
            return Err(Error::damaged(format!(
                "its {}x{} texels at {corner} reach outside the {}x{} image",
                size.x, size.y, page.x, page.y
            )));
        }
        let (first, last) = (area.min, area.max.saturating_sub(IVec2::ONE));
        let stored = |at: IVec2| match turns {
            1 => IVec2::new(last.x - at.y, first.y + at.x),
            2 => last - at,
            _ => IVec2::new(first.x + at.y, last.y - at.x),
        };
        match turns {
            0 => Ok(page.crop(area)),
            _ => Image::from_fn(self.size(), |at| page.get(stored(at)).unwrap_or_default()),
        }
    }
}

impl Region {
    /// Texels may reach past the stated frame, as after the rounding of a scaled export. This is
    /// the frame that holds them too.
    fn grown(&self) -> Rect {
        let (stored, stated) = (self.cut.size(), self.size.unwrap_or_default());
        let stored = Rect::new(self.offset.x, self.offset.y, stored.x, stored.y);
        let stated = Rect::new(0, 0, stated.x, stated.y);
        Rect { min: stored.min.min(stated.min), max: stored.max.max(stated.max) }
    }

    fn place(&self, index: usize) -> String {
        self.name
            .as_ref()
            .map_or_else(|| format!("frame {index}"), |name| format!("frame {name:?}"))
    }
}

/// Refuses an atlas that is too large before any of its images is read.
pub(super) fn check_sizes<'a>(pages: impl IntoIterator<Item = &'a [Region]>) -> Result {
    let (mut count, mut stored) = (0, 0_u64);
    for regions in pages {
        for region in regions {
            let fits = within(region.grown().size(), limits::IMAGE_SIDE);
            fits.map_err(|error| error.within(region.place(count)))?;
            count += 1;
        }
        let cuts: HashSet<_> = regions.iter().map(|region| region.cut).collect();
        stored += cuts.iter().map(|cut| texels(cut.size())).sum::<u64>();
    }
    if count == 0 {
        return Err(Error::damaged("the atlas lists no frames"));
    }
    at_most("the number of frames", count as u64, limits::FRAMES as u64)?;
    at_most("the number of texels in all frames", stored, limits::TEXELS as u64)
}

/// Adds a page's frames to `art`, and a slice for each that has borders. Equal cuts share an image.
pub(super) fn add_page(art: &mut Art, page: &Image, regions: &[Region]) -> Result {
    let mut shared = HashMap::<Cut, ArtFrame>::new();
    for region in regions {
        let index = art.frames.len();
        let placed = |error: Error| error.within(region.place(index));
        let plain = match shared.entry(region.cut) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(new) => new.insert(region.cut.take(page).map_err(placed)?.into()),
        };
        let whole = region.grown();
        let size = region.size.unwrap_or(whole.size());
        let middle = (whole.min != IVec2::ZERO).then_some(size.as_dvec2() / 2.0);
        art.frames.push(ArtFrame {
            offset: (region.offset - whole.min).as_uvec2(),
            size: whole.size(),
            pivot: region.pivot.or(middle).map(|pivot| pivot - whole.min.as_dvec2()),
            name: region.name.clone(),
            ..plain.clone()
        });
        if let Some(borders) = region.borders {
            let [left, top, right, bottom] = borders.map(|side| side.min(limits::IMAGE_SIDE));
            let inner = size.saturating_sub(UVec2::new(left + right, top + bottom));
            let center = Rect::new(left as i32, top as i32, inner.x, inner.y);
            let bounds = Rect::new(-whole.min.x, -whole.min.y, size.x, size.y);
            let name = region.name.clone().unwrap_or_else(|| index.to_string());
            art.slices.push(timeline::slice_key(&name, index, bounds, Some(center), None)?);
        }
    }
    Ok(())
}

/// Tags of the frames that have a series' name and a number in it, in the order of their numbers.
pub(super) fn series<'a>(frames: impl Iterator<Item = Option<(&'a str, u32)>>) -> Vec<Tag> {
    let (mut all, mut places) = (Vec::new(), HashMap::new());
    for (index, frame) in frames.enumerate() {
        let Some((name, number)) = frame else { continue };
        let place = *places.entry(name).or_insert_with(|| {
            all.push((name, Vec::new()));
            all.len() - 1
        });
        all[place].1.push((number, index));
    }
    let tag = |(name, mut members): (&str, Vec<(u32, usize)>)| {
        members.sort_unstable();
        let frames = members.into_iter().map(|(_, index)| index).collect();
        Tag { name: name.to_owned(), frames, direction: Direction::Forward, repeat: None }
    };
    all.into_iter().map(tag).collect()
}
