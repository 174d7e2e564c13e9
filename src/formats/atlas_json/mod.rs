//! The JSON that Aseprite, TexturePacker and compatible packers write beside a sheet.

mod labels;
mod names;
mod pack;
mod schema;
mod tags;

use std::collections::HashMap;
use std::path::Path;
use std::time::Duration;

use glam::{DVec2, IVec2};

use self::pack::{Pack, Part};
use self::schema::{Area, Frame, Point, Size};
use super::linked::{Linked, NamedImage};
use super::packed::{self, Cut, Region};
use super::{at_most, timeline};
use crate::{Art, Direction, Error, Result, Slice, Tag, limits};

pub(super) fn read(bytes: &[u8], path: &Path, linked: &mut Linked<'_>) -> Result<Art> {
    let parts = Pack::new(linked).parts(bytes, path)?;
    let regions = |page: &schema::Texture| page.frames.0.iter().map(region).collect::<Vec<_>>();
    let pages: Vec<Vec<_>> =
        parts.iter().map(|part| part.pages.iter().map(regions).collect()).collect();
    packed::check_sizes(pages.iter().flatten().map(Vec::as_slice))?;

    let (mut art, mut spans) = (Art::default(), Vec::new());
    let animations = animations(&parts)?;
    for (part, pages) in parts.iter().zip(&pages) {
        let mut add = || {
            let first = art.frames.len();
            add_frames(&mut art, part, pages, linked)?;
            let names: Vec<_> = part.names().collect();
            let strips = tags::strips(&part.meta, &names);
            let slices = slices(part, &strips)?;
            timeline::apply_pivots(&slices, &mut art.frames[first..]);
            let moved = |key: Slice| Slice { from_frame: first + key.from_frame, ..key };
            art.slices.extend(slices.into_iter().map(moved));
            let needs_one = part.is_timed() && animations.is_empty();
            for mut span in tags::spans(&part.meta, &names, &strips, needs_one)? {
                span.frames = first + span.frames.start..first + span.frames.end;
                spans.push(span);
            }
            Ok(())
        };
        // The caller names the file that it opened.
        add().map_err(
            |error: Error| if part.path == path { error } else { error.in_file(&part.path) },
        )?;
    }
    art.tags = timeline::tags(spans)?;
    art.tags.extend(animations);
    Ok(art)
}

fn add_frames(
    art: &mut Art,
    part: &Part,
    pages: &[Vec<Region>],
    linked: &mut Linked<'_>,
) -> Result {
    for (page, regions) in part.pages.iter().zip(pages) {
        let (name, size) = (page.image.as_deref(), Size::stated(&page.size));
        let image =
            linked.image(&part.path, NamedImage { name, size, is_only: pages.len() == 1 })?;
        let first = art.frames.len();
        packed::add_page(art, &image, regions)?;
        for (frame, (_, entry)) in art.frames[first..].iter_mut().zip(&page.frames.0) {
            if entry.triangles.is_some() {
                let name = frame.name.as_deref().unwrap_or_default();
                return Err(Error::unsupported(format!(
                    "frame {name:?} is packed as a polygon, so its rectangle may hold parts of \
                     other frames: export the atlas with rectangles"
                )));
            }
            let duration = entry.duration.map(|ms| Duration::from_millis(ms.0.into()));
            frame.duration = duration.unwrap_or(frame.duration);
        }
    }
    Ok(())
}

fn region((name, entry): &(Option<String>, Frame)) -> Region {
    let (packed, trimmed) = (entry.frame.rect(), entry.sprite_source_size.map(Area::rect));
    // Aseprite's inner padding shows only as an equal excess over the trimmed size.
    let excess = packed.size().saturating_sub(trimmed.unwrap_or(packed).size());
    let padding = if excess.x == excess.y && excess.x.is_multiple_of(2) { excess.x / 2 } else { 0 };
    let mut cut = Cut::new(packed.min, packed.size(), entry.rotated.into());
    cut.area = cut.area.grown(-(padding as i32));

    let (size, fraction) = (entry.source_size.map(Size::vector), entry.pivot.or(entry.anchor));
    // "Crop, keep position" makes the stored texels the whole frame and moves the pivot to suit.
    // It still says where they lay in the original.
    let is_cropped = !entry.trimmed && fraction.is_some() && size == Some(cut.size());
    let offset = trimmed.filter(|_| !is_cropped).map_or(IVec2::ZERO, |area| area.min);
    let whole = size.map_or(offset.as_dvec2() + cut.size().as_dvec2(), |size| size.as_dvec2());
    let around = |center: Area| {
        let (first, last) = (center.rect().min.as_dvec2(), whole - center.rect().max.as_dvec2());
        [first.x, first.y, last.x, last.y].map(|side| side as u32)
    };
    Region {
        name: name.clone(),
        cut,
        offset,
        size,
        pivot: fraction.map(|point| DVec2::new(point.x, point.y) * whole),
        borders: entry.borders.map(schema::Borders::sides).or(entry.scale9_borders.map(around)),
    }
}

/// A slice's keys count a sprite's own frames, as tags do, and start again with each layer.
fn slices(part: &Part, strips: &[names::Strip<'_>]) -> Result<Vec<Slice>> {
    let (strips, base) =
        tags::slice_base(&part.meta, strips).map_or((&[][..], 0), |it| (strips, it));
    let count = part.meta.slices.iter().map(|slice| slice.keys.len() as u64).sum::<u64>();
    at_most("the number of slice keys", count * strips.len().max(1) as u64, limits::FRAMES as u64)?;
    let mut keys = Vec::new();
    for (slice, key) in
        part.meta.slices.iter().flat_map(|it| it.keys.iter().map(move |key| (it, key)))
    {
        let (center, pivot) = (key.center.map(Area::rect), key.pivot.map(Point::vector));
        let number = names::number(key.frame.0, base);
        let places = strips.iter().map(|strip| strip.frames_numbered(number, u32::MAX));
        let places = places.filter(|frames| !frames.is_empty()).map(|frames| frames.start);
        for frame in places.chain(strips.is_empty().then_some(key.frame.0 as usize)) {
            keys.push(timeline::slice_key(&slice.name, frame, key.bounds.rect(), center, pivot)?);
        }
    }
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
