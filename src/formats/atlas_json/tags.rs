//! Finds each tag's frames in the sheet.
//!
//! Aseprite's `from` and `to` count a sprite's own frames. They are places in the sheet only if it
//! holds all of one sprite and nothing else. Otherwise the frames' names have to tell.

use std::collections::{HashMap, HashSet};
use std::ops::Range;

use super::labels::{Label, by_label, labels};
use super::names::{self, Strip};
use super::schema::{Meta, Tag};
use crate::formats::at_most;
use crate::formats::timeline::TagSpan;
use crate::{Direction, Result, limits};

/// Tags in one file. Some of the work here compares each with every other.
pub(super) const TAGS: u64 = 1 << 14;

/// One tag's frames in one sprite or layer.
pub(super) struct Placed<'a> {
    pub tag: &'a Tag,
    /// The sprite or the layer, to tell namesakes apart.
    pub owner: &'a str,
    /// `None` if the file does not tell.
    pub frames: Option<Range<usize>>,
}

/// The strips that frames of these names form.
pub(super) fn strips<'a>(meta: &Meta, names: &[Option<&'a str>]) -> Vec<Strip<'a>> {
    let (tags, strips) = (&meta.tags[..], names::strips(names.iter().copied()));
    if strips.len() < 2 || by_sprite(tags).len() != 1 {
        return strips;
    }
    // In `idle 0, run 2, run 3` the stem changes, but the numbers count one sprite's frames.
    let labels = labels(tags, &strips);
    let is_in_tag =
        |&(strip, _, tag): &Label<'_>| tag.from.0 <= strip.numbers[0] && strip.last() <= tag.to.0;
    let is_one_sprite = match labels.is_empty() {
        true => !strips.iter().all(|strip| strip.is_default),
        // From 1, the joined strip would pass for a whole sprite. The labels know better.
        false => strips[0].numbers[0] != 1 && labels.iter().all(is_in_tag),
    };
    let joined = is_one_sprite.then(|| names::joined(&strips, !labels.is_empty())).flatten();
    joined.map_or(strips, |strip| vec![strip])
}

/// With `needs_one`, a sheet that has no tags gets one over each sprite.
pub(super) fn spans(
    meta: &Meta,
    names: &[Option<&str>],
    strips: &[Strip<'_>],
    needs_one: bool,
) -> Result<Vec<TagSpan>> {
    let (tags, count) = (&meta.tags[..], names.len());
    at_most("the number of tags", tags.len() as u64, TAGS)?;
    let is_default = strips.iter().all(|strip| strip.is_default);
    if tags.is_empty() {
        let (name, direction) = (crate::Tag::ALL.to_owned(), Direction::Forward);
        let (from, to, repeat) = Default::default();
        let tag = &Tag { name, from, to, direction, repeat };
        let whole = |owner, frames| Placed { tag, owner, frames: Some(frames) };
        return Ok(match is_default {
            _ if !needs_one => Vec::new(),
            true => named(strips.iter().map(|strip| whole(strip.stem, strip.frames())).collect()),
            false => named(vec![whole("", 0..count)]),
        });
    }
    let labels = labels(tags, strips);
    if reach(tags) <= count && counts_places(meta, names, strips, &labels) {
        return Ok(named(by_place(meta, count)));
    }
    if !labels.is_empty() {
        return by_label(tags, &labels);
    }
    // The names hold no frame numbers: `hero, hero, hero`, or `sit, lie, beg`, or
    // `left0, left1, right0, right1` with a tag that ends at frame 3.
    let longest = strips.iter().map(|strip| strip.last() as usize + 1).max().unwrap_or(0);
    let lacks_numbers = match strips {
        [only] => !only.is_numbered,
        _ => strips.len() == count || reach(tags) > longest,
    };
    if lacks_numbers && !is_default {
        return Ok(named(by_place(meta, count)));
    }
    by_number(tags, strips).map(named)
}

/// `None` if the file does not say what wrote it.
fn is_from_aseprite(meta: &Meta) -> Option<bool> {
    let app = meta.app.as_ref()?.to_lowercase();
    Some(app.contains("aseprite") || app.contains("libresprite"))
}

/// Whether tags that all fit the sheet count places in it.
fn counts_places(
    meta: &Meta,
    names: &[Option<&str>],
    strips: &[Strip<'_>],
    labels: &[Label<'_>],
) -> bool {
    let is_other_tool = is_from_aseprite(meta) == Some(false);
    // `hero_1, hero_2, hero_3, hero_4`
    let reach = reach(&meta.tags);
    let is_one_strip = match strips {
        [only] if only.may_lack_first(reach) => false,
        [only] if only.is_whole(reach) => true,
        _ => names::count_elsewhere(names) || names.iter().all(|name| *name == names[0]),
    };
    // `idle_0, idle_1, run_0, run_1`, each where its tag says.
    let is_in_place = |&(strip, _, tag): &Label<'_>| {
        places(tag).start <= strip.first && strip.frames().end <= places(tag).end
    };
    let is_labelled = !labels.is_empty() && labels.iter().all(is_in_place);
    // A label past every tag is another layer's or sprite's, which needs tags of its own.
    let has_more = labels.iter().any(|(strip, owner, _)| !owner.is_empty() && strip.first >= reach);
    // `hero #idle 0, orc #run 0`
    let split = labels.iter().filter(|(strip, ..)| strip.is_default && strip.stem.contains(" #"));
    let has_owners = split.map(|&(_, owner, _)| owner).collect::<HashSet<_>>().len() > 1;
    let is_named = || is_labelled || (!has_more && spells_tags(&meta.tags, names));
    is_other_tool || is_one_strip || (!has_owners && is_named())
}

/// Whether each tag is named at one of its places, and each tagged place names one of its tags.
/// This holds wherever the name has the tag: `hit10, hit11, hit20` or `0_hit, 1_hit, 2_run`.
fn spells_tags(tags: &[Tag], names: &[Option<&str>]) -> bool {
    /// Bytes in the longest name that is searched.
    const LONGEST: usize = 512;
    let spells = |place: usize, tag: &Tag| {
        names[place].is_some_and(|name| name.len() <= LONGEST && name.contains(&tag.name))
    };
    if tags.iter().map(|tag| places(tag).len() as u64).sum::<u64>() > limits::FRAMES as u64 {
        return false;
    }
    let mut is_spelled = vec![false; names.len()];
    for tag in tags {
        let own: Vec<_> = places(tag).filter(|&place| spells(place, tag)).collect();
        if own.is_empty() {
            return false;
        }
        own.into_iter().for_each(|place| is_spelled[place] = true);
    }
    // A lone tag that every frame names is more likely the sprite's title.
    let is_title = matches!(tags, [only] if (0..names.len()).all(|place| spells(place, only)));
    !is_title && tags.iter().flat_map(places).all(|place| is_spelled[place])
}

/// The number in the name of frame 0, if a slice's keys go by the names and not by places.
pub(super) fn slice_base(meta: &Meta, strips: &[Strip<'_>]) -> Option<i64> {
    let tags: Vec<_> = meta.tags.iter().collect();
    let is_one_sprite = match strips {
        // Another tool's numbers, or those of a sheet with no tags, may mean anything.
        [only] => only.is_default || (!tags.is_empty() && is_from_aseprite(meta) != Some(false)),
        _ => strips.iter().all(|it| it.is_default && it.title() == strips[0].title()),
    };
    first_number(strips, &tags, has_zero(strips)).filter(|_| is_one_sprite)
}

pub(super) fn places(tag: &Tag) -> Range<usize> {
    tag.from.0 as usize..(tag.to.0 as usize).saturating_add(1)
}

/// The number of frames that a sprite needs for these tags.
fn reach<'a>(tags: impl IntoIterator<Item = &'a Tag>) -> usize {
    tags.into_iter().map(|tag| places(tag).end).max().unwrap_or(0)
}

fn untold(tag: &Tag) -> Placed<'_> {
    Placed { tag, owner: "", frames: None }
}

/// A tag past the end is cut short. In Aseprite's files it shows that frames have been left out,
/// and nothing says which, so only a tag over all of them is known.
fn by_place(meta: &Meta, count: usize) -> Vec<Placed<'_>> {
    let reach = reach(&meta.tags);
    let lacks_frames = reach > count && is_from_aseprite(meta) == Some(true);
    let place = |tag| {
        let Range { start, end } = places(tag);
        let is_known = !lacks_frames || (start, end) == (0, reach);
        Placed { frames: is_known.then(|| start..end.min(count)), ..untold(tag) }
    };
    meta.tags.iter().map(place).collect()
}

/// Aseprite lists each sprite's tags by their first frames, so a step back starts another sprite.
/// So does a namesake at the same frame. Other tags may share their frames within one sprite.
pub(super) fn by_sprite(tags: &[Tag]) -> Vec<&[Tag]> {
    tags.chunk_by(|a, b| a.from.0 < b.from.0 || (a.from.0 == b.from.0 && a.name != b.name))
        .collect()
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
    let by_order = || {
        let owners = runs.iter().enumerate().flat_map(|(owner, run)| vec![owner; run.len()]);
        (runs.len() == sprites.len()).then(|| owners.collect())
    };
    // One run of tags is the first sprite's if no other is long enough for the last of them. Under
    // other names than the default, as in `body_0, body_1, hat_0`, the others are taken for layers.
    let by_length = || {
        let holds = |layers: &[Strip<'_>], reach: usize| {
            layers.iter().any(|it| it.last() as usize + 1 >= reach)
        };
        let (first, others) = sprites.split_first()?;
        let has_rival =
            first[0].is_default && others.iter().any(|it| holds(it, reach(tags.last())));
        (runs.len() == 1 && holds(first, reach(tags)) && !has_rival).then(|| vec![0; tags.len()])
    };
    let owners: Option<Vec<usize>> = match sprites.len() {
        1 => Some(vec![0; tags.len()]),
        _ => tags.iter().map(by_title).collect::<Option<_>>().or_else(by_order).or_else(by_length),
    };
    let Some(owners) = owners else { return Ok(tags.iter().map(untold).collect()) };

    let mut owned = vec![Vec::new(); sprites.len()];
    tags.iter().zip(owners).for_each(|(tag, owner)| owned[owner].push(tag));
    let (mut placed, has_zero) = (Vec::new(), has_zero(strips));
    for (layers, tags) in sprites.into_iter().zip(owned) {
        let total = placed.len() as u64 + layers.len() as u64 * tags.len() as u64;
        at_most("the number of tags in all layers", total, limits::FRAMES as u64)?;
        let base = first_number(layers, &tags, has_zero);
        for (strip, &tag) in layers.iter().flat_map(|it| tags.iter().map(move |tag| (it, tag))) {
            let frames = base.map(|base| {
                strip
                    .frames_numbered(names::number(tag.from.0, base), names::number(tag.to.0, base))
            });
            placed.push(Placed { tag, owner: strip.stem, frames });
        }
    }
    Ok(placed)
}

/// Whether a name shows that the sheet's numbers count from 0.
fn has_zero(strips: &[Strip<'_>]) -> bool {
    strips.iter().any(|strip| strip.is_numbered && strip.numbers[0] == 0)
}

/// The number in the name of a sprite's frame 0, if that can be told.
fn first_number(layers: &[Strip<'_>], tags: &[&Tag], has_zero: bool) -> Option<i64> {
    let first = layers.iter().map(|strip| strip.numbers[0]).min()?;
    let end = layers.iter().map(|strip| strip.last() as usize + 1).max()?;
    let reach = reach(tags.iter().copied());
    let is_unbroken = first == 0 && !layers.iter().any(Strip::has_gaps);
    match tags {
        // `hero 0, hero 1` for frames 2 to 3: the only tag was exported, and numbered from 0 again.
        [only] if is_unbroken && places(only).len() == end => Some(-i64::from(only.from.0)),
        // `hero, hero, hero` for four frames: any of them may be the one that was left out.
        _ if !layers[0].is_numbered && !layers[0].is_default => (reach <= end).then_some(0),
        _ if has_zero => Some(0),
        _ if layers.iter().all(|strip| strip.may_lack_first(reach)) => None,
        _ if layers[0].numbers[0] == first && layers[0].is_whole(reach) => Some(first.into()),
        _ if layers[0].is_default => Some(0),
        // `hero_1, hero_3, hero_4` for four frames: only a count from 1 ends where the tags do.
        _ if first == 1 && end == reach + 1 => Some(1),
        // `hero_2, hero_3` for four frames: only a count from 0 does.
        _ => (end == reach).then_some(0),
    }
}

/// Of namesakes the first keeps the name, and each is also called `OWNER/NAME`. Those whose frames
/// were all left out are dropped, but do not hand the name on.
pub(super) fn named(placed: Vec<Placed<'_>>) -> Vec<TagSpan> {
    let mut owners = HashMap::<_, HashSet<_>>::new();
    placed.iter().for_each(|it| _ = owners.entry(&it.tag.name).or_default().insert(it.owner));
    let (mut spans, mut seen) = (Vec::new(), HashSet::new());
    for Placed { tag, owner, frames } in placed {
        let is_shared = owners[&tag.name].len() > 1;
        let plain = (seen.insert(&tag.name) || !is_shared).then(|| tag.name.clone());
        if frames.as_ref().is_some_and(Range::is_empty) {
            continue;
        }
        let names = plain.into_iter().chain(is_shared.then(|| format!("{owner}/{}", tag.name)));
        spans.extend(names.map(|name| span(tag, Some(name), frames.clone().unwrap_or_default())));
    }
    spans
}

pub(super) fn span(tag: &Tag, name: Option<String>, frames: Range<usize>) -> TagSpan {
    TagSpan { name, frames, direction: tag.direction, repeat: tag.repeat.0 }
}
