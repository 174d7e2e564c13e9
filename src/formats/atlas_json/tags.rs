//! Finds each tag's frames in the sheet.
//!
//! Aseprite's `from` and `to` count a sprite's own frames. They are places in the sheet only if it
//! holds all of one sprite and nothing else. Otherwise the frames' names have to tell.

use std::collections::{HashMap, HashSet};
use std::ops::Range;

use super::names::Strip;
use super::schema::{Meta, Tag};
use crate::formats::at_most;
use crate::formats::timeline::TagSpan;
use crate::{Direction, Result, limits};

/// Tags in one file. Some of the work here compares each with every other.
const TAGS: u64 = 1 << 14;

/// One tag's frames in one sprite or layer.
struct Placed<'a> {
    tag: &'a Tag,
    /// The sprite or the layer, to tell namesakes apart.
    owner: &'a str,
    /// `None` if the file does not tell.
    frames: Option<Range<usize>>,
}

/// With `needs_one`, a sheet that has no tags gets one over each sprite.
pub(super) fn spans(meta: &Meta, strips: &[Strip<'_>], needs_one: bool) -> Result<Vec<TagSpan>> {
    let tags = &meta.tags[..];
    at_most("the number of tags", tags.len() as u64, TAGS)?;
    let count = strips.last().map_or(0, |strip| strip.frames().end);
    if tags.is_empty() {
        let (name, direction) = (crate::Tag::ALL.to_owned(), Direction::Forward);
        let (from, to, repeat) = Default::default();
        let tag = &Tag { name, from, to, direction, repeat };
        let whole = |owner, frames| Placed { tag, owner, frames: Some(frames) };
        return Ok(match strips.iter().all(|strip| strip.is_default) {
            _ if !needs_one => Vec::new(),
            true => named(strips.iter().map(|strip| whole(strip.stem, strip.frames())).collect()),
            false => named(vec![whole("", 0..count)]),
        });
    }
    // Other tools that write tags count places in the sheet.
    let is_own = |app: String| app.contains("aseprite") || app.contains("libresprite");
    let is_foreign = meta.app.as_ref().is_some_and(|app| !is_own(app.to_lowercase()));
    let labels = labels(tags, strips);
    let is_in_place = |&(strip, _, tag): &Label<'_>| {
        places(tag).start <= strip.first && strip.frames().end <= places(tag).end
    };
    let fits = reach(tags) <= count;
    if is_foreign || (fits && !labels.is_empty() && labels.iter().all(is_in_place)) {
        return Ok(named(by_place(tags, count)));
    }
    if !labels.is_empty() {
        return by_label(tags, &labels);
    }
    // Names that are not the default ones may differ within one sprite.
    let longest = strips.iter().map(|strip| strip.last() as usize + 1).max().unwrap_or(0);
    let is_one_sprite = reach(tags) > longest || strips.len() == count;
    if strips.len() > 1 && is_one_sprite && !strips.iter().all(|strip| strip.is_default) {
        return Ok(named(by_place(tags, count)));
    }
    by_number(tags, strips).map(named)
}

fn places(tag: &Tag) -> Range<usize> {
    tag.from.0 as usize..(tag.to.0 as usize).saturating_add(1)
}

/// The number of frames that a sprite needs for these tags.
fn reach<'a>(tags: impl IntoIterator<Item = &'a Tag>) -> usize {
    tags.into_iter().map(|tag| places(tag).end).max().unwrap_or(0)
}

fn untold(tag: &Tag) -> Placed<'_> {
    Placed { tag, owner: "", frames: None }
}

/// If any tag is past the end, frames have been left out, and nothing says which.
fn by_place(tags: &[Tag], count: usize) -> Vec<Placed<'_>> {
    let fits = reach(tags) <= count;
    tags.iter().map(|tag| Placed { frames: fits.then(|| places(tag)), ..untold(tag) }).collect()
}

/// A strip whose name ends in a tag's, the rest of that name, and the tag.
type Label<'a> = (&'a Strip<'a>, &'a str, &'a Tag);

fn labels<'a>(tags: &'a [Tag], strips: &'a [Strip<'a>]) -> Vec<Label<'a>> {
    let mut namesakes = HashMap::<_, (Vec<_>, HashMap<_, usize>)>::new();
    tags.iter().for_each(|tag| namesakes.entry(&*tag.name).or_default().0.push(tag));
    let label = |strip: &'a Strip<'a>| {
        let (owner, name) = strip.endings().find(|(_, name)| namesakes.contains_key(name))?;
        // Sprites that each have a tag of this name come in the same order as those tags.
        let (tags, sprites) = namesakes.get_mut(name)?;
        let (title, next) = (owner.split(" (").next(), sprites.len());
        let tag = tags[(*sprites.entry(title).or_insert(next)).min(tags.len() - 1)];
        (strip.is_default || strip.numbers.len() <= places(tag).len())
            .then_some((strip, owner, tag))
    };
    strips.iter().filter_map(label).collect()
}

/// For "Split Tags", and for one tag that was exported alone. Other tags are not in the sheet.
fn by_label(tags: &[Tag], labels: &[Label<'_>]) -> Result<Vec<TagSpan>> {
    at_most("the number of tags", labels.len() as u64, TAGS)?;
    let (sprites, mut nested) = (by_sprite(tags), Vec::new());
    let mut placed = Vec::new();
    for &(strip, owner, tag) in labels {
        let own = sprites.iter().find(|own| own.as_ptr_range().contains(&std::ptr::from_ref(tag)));
        let (outer, mut frames) = (places(tag), Some(strip.frames()));
        let is_within = |inner: &Range<usize>| {
            *inner != outer && outer.start <= inner.start && inner.end <= outer.end
        };
        for inner in own.copied().unwrap_or_default().iter().filter(|it| is_within(&places(it))) {
            let is_whole = strip.numbers.len() == outer.len();
            let place =
                |number: usize| strip.first.saturating_add(number.saturating_sub(outer.start));
            let span = span(inner, None, place(places(inner).start)..place(places(inner).end));
            match (is_whole, span.is_plain()) {
                (true, false) => nested.push(span),
                // The strip may lack the frames that are named after the inner tag.
                (false, is_plain) if !is_plain || !strip.is_default => frames = None,
                _ => {}
            }
        }
        at_most("the number of nested tags", nested.len() as u64, limits::FRAMES as u64)?;
        placed.push(Placed { tag, owner, frames });
    }
    Ok(named(placed).into_iter().chain(nested).collect())
}

/// Aseprite lists each sprite's tags by their first frames, so a step back starts another sprite.
fn by_sprite(tags: &[Tag]) -> Vec<&[Tag]> {
    tags.chunk_by(|a, b| a.from.0 <= b.from.0 && places(a) != places(b)).collect()
}

/// For names that hold the numbers of a sprite's own frames.
fn by_number<'a>(tags: &'a [Tag], strips: &'a [Strip<'a>]) -> Result<Vec<Placed<'a>>> {
    let runs = by_sprite(tags);
    let mut sprites: Vec<_> = strips.chunk_by(|a, b| a.title() == b.title()).collect();
    if runs.len() == strips.len() && sprites.len() > 1 {
        sprites = strips.chunks(1).collect();
    }
    let titles: HashMap<_, _> = sprites.iter().map(|layers| layers[0].title()).zip(0..).collect();
    let by_title = |tag: &Tag| {
        let marks = tag.name.match_indices(|it: char| !it.is_alphanumeric()).take(32);
        marks.filter_map(|(at, _)| titles.get(&tag.name[..at]).copied()).last()
    };
    let owners: Option<Vec<usize>> = match sprites.len() {
        1 => Some(vec![0; tags.len()]),
        count => tags.iter().map(by_title).collect::<Option<_>>().or_else(|| {
            let owners = runs.iter().enumerate().flat_map(|(owner, run)| vec![owner; run.len()]);
            (runs.len() == count).then(|| owners.collect())
        }),
    };
    let Some(owners) = owners else { return Ok(tags.iter().map(untold).collect()) };

    let mut owned = vec![Vec::new(); sprites.len()];
    tags.iter().zip(owners).for_each(|(tag, owner)| owned[owner].push(tag));
    let mut placed = Vec::new();
    for (layers, tags) in sprites.into_iter().zip(owned) {
        let total = placed.len() as u64 + layers.len() as u64 * tags.len() as u64;
        at_most("the number of tags in all layers", total, limits::FRAMES as u64)?;
        let base = first_number(layers, &tags);
        for (strip, &tag) in layers.iter().flat_map(|it| tags.iter().map(move |tag| (it, tag))) {
            let number =
                |frame: u32| Some((i64::from(frame) + base?).clamp(0, u32::MAX.into()) as u32);
            let ends = number(tag.from.0).zip(number(tag.to.0));
            let frames = ends.map(|(from, to)| strip.frames_numbered(from, to));
            placed.push(Placed { tag, owner: strip.stem, frames });
        }
    }
    Ok(placed)
}

/// The number in the name of a sprite's frame 0, if that can be told.
fn first_number(layers: &[Strip<'_>], tags: &[&Tag]) -> Option<i64> {
    let first = layers.iter().map(|strip| strip.numbers[0]).min()?;
    let end = layers.iter().map(|strip| strip.last() as usize + 1).max()?;
    let reach = reach(tags.iter().copied());
    match first {
        // A name of the artist's own may count from 1.
        1 if !layers[0].is_default && reach != end => (reach + 1 == end).then_some(1),
        // Either the last frames were empty, or a part was exported and numbered from 0 again.
        0 if reach > end && !layers.iter().any(Strip::has_gaps) => {
            let is_part = |tag: &Tag| tag.from.0 != 0 && places(tag).len() == end;
            match tags {
                [only] if is_part(only) => Some(-i64::from(only.from.0)),
                _ => tags.iter().all(|tag| !is_part(tag) && places(tag).start < end).then_some(0),
            }
        }
        _ => Some(0),
    }
}

/// Drops the tags whose frames were all left out. Of namesakes the first keeps the name, and each
/// is also called `OWNER/NAME`.
fn named(mut placed: Vec<Placed<'_>>) -> Vec<TagSpan> {
    placed.retain(|it| it.frames.as_ref().is_none_or(|frames| !frames.is_empty()));
    let mut owners = HashMap::<_, HashSet<_>>::new();
    placed.iter().for_each(|it| _ = owners.entry(&it.tag.name).or_default().insert(it.owner));
    let (mut spans, mut seen) = (Vec::new(), HashSet::new());
    for Placed { tag, owner, frames } in placed {
        let (frames, is_shared) = (frames.unwrap_or_default(), owners[&tag.name].len() > 1);
        let plain = (seen.insert(&tag.name) || !is_shared).then(|| tag.name.clone());
        let names = plain.into_iter().chain(is_shared.then(|| format!("{owner}/{}", tag.name)));
        spans.extend(names.map(|name| span(tag, Some(name), frames.clone())));
    }
    spans
}

fn span(tag: &Tag, name: Option<String>, frames: Range<usize>) -> TagSpan {
    TagSpan { name, frames, direction: tag.direction, repeat: tag.repeat.0 }
}
