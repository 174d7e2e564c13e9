//! The JSON that Aseprite, TexturePacker and compatible packers write beside a sheet.

mod pack;
mod schema;

use std::collections::hash_map::Entry;
use std::collections::{HashMap, HashSet};
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use glam::{DVec2, IVec2, UVec2};

use self::pack::{Pack, Part};
use self::schema::{Area, Frame, Point, Size};
use super::timeline::{self, TagSpan};
use super::{Fetch, at_most, texels};
use crate::{Art, ArtFrame, Direction, Error, Image, Rect, Result, Slice, Tag, limits};

pub(super) fn read(bytes: &[u8], path: &Path, fetch: &mut Fetch) -> Result<Art> {
    let mut pack = Pack::new(fetch);
    let parts = pack.parts(bytes, path)?;
    check_totals(&parts)?;
    let (mut art, mut spans) = (Art::default(), Vec::new());
    for part in &parts {
        let mut add = || {
            let (first, mut frames) = (art.frames.len(), frames(part, &mut pack)?);
            let numbers = frame_numbers(part);
            let slices = slices(part, &numbers)?;
            timeline::apply_pivots(&slices, &mut frames);
            let moved = |key: Slice| Slice { from_frame: first + key.from_frame, ..key };
            art.slices.extend(slices.into_iter().map(moved));
            art.frames.extend(frames);
            spans.extend(part.meta.tags.iter().map(|tag| span(tag, &numbers, first)));
            Ok(())
        };
        // The caller names the file that it opened.
        add().map_err(
            |error: Error| if part.path == path { error } else { error.in_file(&part.path) },
        )?;
    }
    art.tags = timeline::tags(spans)?;
    art.tags.extend(animations(&parts)?);
    Ok(art)
}

/// Refuses a pack that is too large before any of its images is read.
fn check_totals(parts: &[Part]) -> Result {
    let (mut count, mut stored) = (0, 0_u64);
    for page in parts.iter().flat_map(|part| &part.pages) {
        let cuts: HashSet<_> = page.frames.0.iter().map(|(_, frame)| Cut::of(frame)).collect();
        count += page.frames.0.len() as u64;
        stored = cuts.iter().map(|cut| texels(cut.area.size())).fold(stored, u64::saturating_add);
    }
    at_most("the number of frames", count, limits::FRAMES as u64)?;
    at_most("the number of texels in all frames", stored, limits::TEXELS as u64)
}

/// The texels of a page that a frame shows.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Cut {
    area: Rect,
    turned: bool,
}

impl Cut {
    fn of(frame: &Frame) -> Self {
        let packed = frame.frame.rect();
        let size = packed.size();
        // Aseprite's inner padding shows only as an equal excess over the trimmed size.
        let trimmed = frame.sprite_source_size.map_or(size, |area| area.rect().size());
        let excess = size.saturating_sub(trimmed);
        let padding =
            if excess.x == excess.y && excess.x.is_multiple_of(2) { excess.x / 2 } else { 0 };
        let (width, height) = if frame.rotated { (size.y, size.x) } else { size.into() };
        let area = Rect::new(packed.min.x, packed.min.y, width, height).grown(-(padding as i32));
        Self { area, turned: frame.rotated }
    }

    fn take(self, page: &Image) -> Result<Image> {
        let Self { area, turned } = self;
        if area.intersection(page.bounds()) != area {
            let (corner, size, page) = (area.min, area.size(), page.size());
            return Err(Error::damaged(format!(
                "its {}x{} texels at {corner} reach outside the {}x{} image",
                size.x, size.y, page.x, page.y
            )));
        }
        if !turned {
            return Ok(page.crop(area));
        }
        Image::from_fn([area.size().y, area.size().x], |at| {
            page.get(IVec2::new(area.max.x - 1 - at.y, area.min.y + at.x)).unwrap_or_default()
        })
    }
}

fn frames(part: &Part, pack: &mut Pack) -> Result<Vec<ArtFrame>> {
    let mut frames = Vec::new();
    for page in &part.pages {
        let (image, mut shared) = (pack.image(part, page)?, HashMap::new());
        for (name, entry) in &page.frames.0 {
            let frame = frame(entry, &image, &mut shared).map_err(|error| match name {
                Some(name) => error.within(format_args!("frame {name:?}")),
                None => error.within(format_args!("frame {}", frames.len())),
            })?;
            frames.push(ArtFrame { name: name.clone(), ..frame });
        }
    }
    Ok(frames)
}

/// `shared` holds what has been cut from `page` so far.
fn frame(entry: &Frame, page: &Image, shared: &mut HashMap<Cut, ArtFrame>) -> Result<ArtFrame> {
    if entry.triangles.is_some() {
        let cause = "it is packed as a polygon, so its rectangle may hold parts of other frames";
        return Err(Error::unsupported(format!("{cause}: export the atlas with rectangles")));
    }
    let cut = Cut::of(entry);
    let plain: &ArtFrame = match shared.entry(cut) {
        Entry::Occupied(known) => known.into_mut(),
        Entry::Vacant(new) => new.insert(cut.take(page)?.into()),
    };
    let offset = entry.sprite_source_size.map_or(IVec2::ZERO, |area| area.rect().min);
    let offset = UVec2::try_from(offset)
        .map_err(|_| Error::out_of_range("its spriteSourceSize's corner", offset, "0 or more"))?;
    // Rounding in a scaled export can leave the trimmed texels reaching past the stated size.
    let stated = entry.source_size.map(Size::vector);
    let size = stated.unwrap_or_default().max(offset + plain.size);
    Image::checked_area(size)?;
    let fraction = entry.pivot.or(entry.anchor).map(|point| DVec2::new(point.x, point.y));
    Ok(ArtFrame {
        image: Arc::clone(&plain.image),
        indices: None,
        offset,
        size,
        pivot: fraction.map(|fraction| fraction * stated.unwrap_or(size).as_dvec2()),
        name: None,
        duration: entry.duration.map_or(plain.duration, |ms| Duration::from_millis(ms.0.into())),
    })
}

/// The rising numbers by which `part`'s tags and slices know its frames.
///
/// They are places in the file, unless a tag points past the end. Then Aseprite has left out
/// empty frames without renumbering the tags, and its default names, such as `hero 12.aseprite`,
/// still hold the numbers.
fn frame_numbers(part: &Part) -> Vec<u32> {
    let count = part.names().count() as u32;
    let number = |name: Option<&str>| name?.rsplit_once(' ')?.1.split('.').next()?.parse().ok();
    let from_names = || part.names().map(number).collect::<Option<Vec<u32>>>();
    let has_gaps = part.meta.tags.iter().any(|tag| tag.to.0 >= count);
    let numbers = has_gaps.then(from_names).flatten();
    numbers
        .filter(|numbers| numbers.is_sorted_by(|a, b| a < b))
        .unwrap_or_else(|| (0..count).collect())
}

/// `first` is where the part's frames start in the art.
fn span(tag: &schema::Tag, numbers: &[u32], first: usize) -> TagSpan {
    let start = first + numbers.partition_point(|&number| number < tag.from.0);
    let end = first + numbers.partition_point(|&number| number <= tag.to.0);
    let (name, repeat) = (tag.name.clone(), tag.repeat.0);
    TagSpan { name, frames: start..end, direction: tag.direction, repeat }
}

fn slices(part: &Part, numbers: &[u32]) -> Result<Vec<Slice>> {
    let mut keys = Vec::new();
    for slice in &part.meta.slices {
        for key in &slice.keys {
            let frame = numbers.partition_point(|&number| number < key.frame.0);
            let (center, pivot) = (key.center.map(Area::rect), key.pivot.map(Point::vector));
            keys.push(timeline::slice_key(&slice.name, frame, key.bounds.rect(), center, pivot)?);
        }
    }
    at_most("the number of slice keys", keys.len() as u64, limits::FRAMES as u64)?;
    Ok(keys)
}

/// TexturePacker's lists of frame names. A list may name frames on any page, and a later page
/// may repeat it or carry it on.
fn animations(parts: &[Part]) -> Result<Vec<Tag>> {
    let mut by_name = HashMap::new();
    for (index, name) in parts.iter().flat_map(Part::names).enumerate() {
        by_name.entry(name).or_insert(index);
    }
    let lists = || parts.iter().flat_map(|part| &part.animations);
    let total = lists().map(|(_, list)| list.len() as u64).sum();
    at_most("the number of frames in all animations", total, limits::FRAMES as u64)?;
    let (mut tags, mut places) = (Vec::new(), HashMap::new());
    for (name, list) in lists().filter(|(_, list)| !list.is_empty()) {
        let name = name.as_ref().ok_or_else(|| Error::damaged("an animation has no name"))?;
        let index = |frame: &String| {
            by_name.get(&Some(frame.as_str())).copied().ok_or_else(|| {
                Error::damaged(format!("the animation {name:?} lists the unknown frame {frame:?}"))
            })
        };
        let frames = list.iter().map(index).collect::<Result<Vec<_>>>()?;
        let place = *places.entry(name).or_insert(tags.len());
        match tags.get_mut(place) {
            None => {
                let (name, direction) = (name.clone(), Direction::Forward);
                tags.push(Tag { name, frames, direction, repeat: None });
            }
            Some(tag) if tag.frames != frames => tag.frames.extend(frames),
            Some(_) => {}
        }
    }
    Ok(tags)
}
