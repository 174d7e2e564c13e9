//! Finds tags by their names in the frames' names, as in `hero #run 0.aseprite`.

use std::collections::hash_map::Entry;
use std::collections::{HashMap, HashSet};
use std::ptr::from_ref;

use super::names::Strip;
use super::schema::Tag;
use super::tags::{Placed, TAGS, by_sprite, named, places, span};
use crate::formats::at_most;
use crate::formats::timeline::TagSpan;
use crate::{Result, limits};

/// A strip whose name ends in a tag's, the rest of that name, and the tag.
pub(super) type Label<'a> = (&'a Strip<'a>, &'a str, &'a Tag);

pub(super) fn labels<'a>(tags: &'a [Tag], strips: &'a [Strip<'a>]) -> Vec<Label<'a>> {
    let marked = labels_after(tags, strips, |strip| !strip.is_default);
    // With a run of tags for each strip, `hero run 0.aseprite` is a sprite called "hero run".
    if !marked.is_empty() || by_sprite(tags).len() == strips.len() {
        return marked;
    }
    // It is a label only if every strip is one, or else has the title alone, for untagged frames.
    let unmarked = labels_after(tags, strips, |_| true);
    let bare = |name: &'a str| name.trim_end_matches(|it: char| !it.is_alphanumeric());
    let known = unmarked.iter().flat_map(|&(strip, owner, _)| [bare(strip.stem), bare(owner)]);
    let known: HashSet<_> = known.collect();
    if strips.iter().all(|strip| known.contains(bare(strip.stem))) { unmarked } else { Vec::new() }
}

/// A tag's name follows a `#`, or any mark in the strips that `any_mark` picks.
fn labels_after<'a>(
    tags: &'a [Tag],
    strips: &'a [Strip<'a>],
    any_mark: fn(&Strip<'_>) -> bool,
) -> Vec<Label<'a>> {
    let mut namesakes = HashMap::<_, (Vec<_>, HashMap<_, usize>)>::new();
    tags.iter().for_each(|tag| namesakes.entry(&*tag.name).or_default().0.push(tag));
    let label = |strip: &'a Strip<'a>| {
        let (owner, name) =
            strip.endings(any_mark(strip)).find(|(_, name)| namesakes.contains_key(name))?;
        // Sprites that each have a tag of this name come in the same order as those tags.
        let (tags, sprites) = namesakes.get_mut(name)?;
        let (title, next) = (title_of(owner), sprites.len());
        let tag = tags[(*sprites.entry(title).or_insert(next)).min(tags.len() - 1)];
        (!any_mark(strip) || strip.numbers.len() <= places(tag).len())
            .then_some((strip, owner, tag))
    };
    let mut labels: Vec<_> = strips.iter().filter_map(label).collect();
    // In `run run 0, run 1` the second name is the title alone, though a tag is called so too.
    let owners: HashSet<_> = labels.iter().map(|&(_, owner, _)| owner).collect();
    labels.retain(|(strip, owner, _)| !owner.is_empty() || !owners.contains(strip.stem));
    labels
}

/// A label's owner without a layer's name.
fn title_of(owner: &str) -> &str {
    owner.split_once(" (").map_or(owner, |(title, _)| title)
}

/// For "Split Tags", and for one tag that was exported alone. Other tags are not in the sheet.
pub(super) fn by_label(tags: &[Tag], labels: &[Label<'_>]) -> Result<Vec<TagSpan>> {
    at_most("the number of tags", labels.len() as u64, TAGS)?;
    let (sprites, mut nested) = (by_sprite(tags), Vec::new());
    let (mut placed, mut first_layers) = (Vec::new(), HashMap::new());
    let titles: HashMap<_, _> =
        labels.iter().map(|&(_, owner, tag)| (from_ref(tag), title_of(owner))).collect();
    let mut pieces = HashMap::<_, usize>::new();
    labels
        .iter()
        .for_each(|&(_, owner, tag)| *pieces.entry((from_ref(tag), owner)).or_default() += 1);
    for &(strip, owner, tag) in labels {
        // The plain name is the first layer's, even where that layer is empty.
        let first_layer = *first_layers.entry(title_of(owner)).or_insert(owner);
        if let Entry::Vacant(missing) = pieces.entry((from_ref(tag), first_layer)) {
            missing.insert(0);
            placed.push(Placed { tag, owner: first_layer, frames: Some(0..0) });
        }
        let own = sprites.iter().find(|own| own.as_ptr_range().contains(&from_ref(tag)));
        // In `x 0, y 0, x 2` and in `0_x, 1_x`, a strip is only a piece of its tag.
        let is_number = !strip.is_numbered && !strip.is_default && owner.parse::<u32>().is_ok();
        let is_piece = is_number || pieces[&(from_ref(tag), owner)] > 1;
        let (outer, mut frames) = (places(tag), (!is_piece).then(|| strip.frames()));
        let is_within = |inner: &&Tag| {
            let is_own = titles.get(&from_ref(*inner)).is_none_or(|&it| it == title_of(owner));
            let inner = places(inner);
            is_own && inner != outer && outer.start <= inner.start && inner.end <= outer.end
        };
        for inner in own.copied().unwrap_or_default().iter().filter(is_within) {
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
