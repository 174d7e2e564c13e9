//! What the names of a sheet's frames tell about where each came from.
//!
//! Aseprite's default name is `TITLE (LAYER) #TAG NUMBER.aseprite`. The layer and the tag are there
//! only if the export was split by them, and the number only if there is more than one frame.

use std::ops::Range;

/// Neighbouring frames whose names differ only by a rising number: a sprite, a layer or a tag.
pub(super) struct Strip<'a> {
    /// The name before the number.
    pub stem: &'a str,
    /// The place of its first frame in the sheet.
    pub first: usize,
    /// One for each frame. Frames whose names have none count from 0.
    pub numbers: Vec<u32>,
    /// Whether its first name holds a number.
    pub is_numbered: bool,
    /// Whether the names have Aseprite's default form.
    pub is_default: bool,
}

pub(super) fn strips<'a>(names: impl Iterator<Item = Option<&'a str>>) -> Vec<Strip<'a>> {
    let mut strips = Vec::<Strip<'a>>::new();
    for (first, name) in names.enumerate() {
        let (stem, number, is_default) = split(name.unwrap_or_default());
        let next = |strip: &Strip<'_>| {
            let after = strip.last().checked_add(1).filter(|_| strip.stem == stem)?;
            Some(number.unwrap_or(after)).filter(|&number| number >= after)
        };
        match strips.last_mut().and_then(|strip| Some((next(strip)?, strip))) {
            Some((number, strip)) => strip.numbers.push(number),
            None => {
                let (numbers, is_numbered) = (vec![number.unwrap_or(0)], number.is_some());
                strips.push(Strip { stem, first, numbers, is_numbered, is_default });
            }
        }
    }
    strips
}

/// All the frames as one strip, if their numbers rise from the first frame to the last.
pub(super) fn joined(strips: &[Strip<'_>], is_default: bool) -> Option<Strip<'static>> {
    let numbers: Vec<_> = strips.iter().flat_map(|strip| &strip.numbers).copied().collect();
    let rises = strips.iter().all(|strip| strip.is_numbered) && numbers.is_sorted_by(|a, b| a < b);
    rises.then_some(Strip { stem: "", first: 0, numbers, is_numbered: true, is_default })
}

/// Whether the names count their places where [`strips`] sees no frame number: at their start, as in
/// `0 hero, 1 hero`, or run into a title's digits, as in `orc20, orc21`.
pub(super) fn count_elsewhere(names: &[Option<&str>]) -> bool {
    let [Some(first), Some(second), ..] = names else { return false };
    let same = first.bytes().zip(second.bytes()).take_while(|(a, b)| a == b).count();
    let Some(&digit @ (b'0' | b'1')) = first.as_bytes().get(same) else { return false };
    let (before, after) = (&first[..same], &first[same + 1..]);
    let holds = |(name, number): (&Option<&str>, usize)| {
        let digits = name.and_then(|name| name.strip_prefix(before)?.strip_suffix(after));
        digits.is_some_and(|digits| digits.parse() == Ok(number))
    };
    before.bytes().last().is_none_or(|last| last.is_ascii_digit())
        && names.iter().zip(usize::from(digit - b'0')..).all(holds)
}

/// The number in the name of a sprite's frame, if `base` is the one in the name of frame 0.
pub(super) fn number(frame: u32, base: i64) -> u32 {
    (i64::from(frame) + base).clamp(0, u32::MAX.into()) as u32
}

/// A name's stem, its number, and whether it has the default form.
fn split(name: &str) -> (&str, Option<u32>, bool) {
    let parted = name.rsplit_once('.').filter(|(_, end)| end.chars().all(char::is_alphabetic));
    let bare = parted.map_or(name, |(bare, _)| bare);
    let (stem, digits) = bare.split_at(bare.trim_end_matches(|it: char| it.is_ascii_digit()).len());
    // The default name ends as the sprite's file does, or in a bare dot if it was never saved.
    let is_own = parted.is_some_and(|(_, extension)| {
        ["ase", "aseprite", "gif", ""].iter().any(|own| extension.eq_ignore_ascii_case(own))
    });
    // In `hero #attack2.aseprite` the digit belongs to the tag, which has one frame.
    let ends_a_tag = is_own && stem.contains(" #") && !stem.ends_with(' ');
    match digits.parse().ok().filter(|_| !ends_a_tag) {
        None => (bare, None, is_own),
        number => {
            let is_default = is_own && stem.ends_with(' ');
            (stem.trim_end_matches([' ', '_', '-', '/', '.', ':']), number, is_default)
        }
    }
}

impl<'a> Strip<'a> {
    pub fn frames(&self) -> Range<usize> {
        self.first..self.first + self.numbers.len()
    }

    pub fn last(&self) -> u32 {
        self.numbers[self.numbers.len() - 1]
    }

    pub fn has_gaps(&self) -> bool {
        (self.last() - self.numbers[0]) as usize >= self.numbers.len()
    }

    /// Whether it is a sprite with no frame left out, for tags that need `reach` frames. If so, its
    /// first number is frame 0's, since an item filename may count from any number.
    pub fn is_whole(&self, reach: usize) -> bool {
        // Default names count from 0, so `hero 2.aseprite` at the start means two empty frames.
        // Names that start at 1, or past every tag, are taken for `{frame1}` or `{frame100}`.
        let start = self.numbers[0] as usize;
        let lacks_start = self.is_default && start > 1 && !(1..=start).contains(&reach);
        self.numbers.len() >= reach && !self.has_gaps() && !lacks_start
    }

    /// Whether it may as well be a sprite whose frame 0 was empty as one that is numbered from 1.
    /// Tags that end with its last frame would speak for the second.
    pub fn may_lack_first(&self, reach: usize) -> bool {
        self.is_default && self.numbers[0] == 1 && !self.has_gaps() && self.numbers.len() > reach
    }

    /// The places in the sheet of its frames with the numbers `from` to `to`.
    pub fn frames_numbered(&self, from: u32, to: u32) -> Range<usize> {
        let start = self.numbers.partition_point(|&number| number < from);
        let end = self.numbers.partition_point(|&number| number <= to);
        self.first + start..self.first + end.max(start)
    }

    /// The stem without a layer's name.
    pub fn title(&self) -> &'a str {
        let layered = self.stem.strip_suffix(')').and_then(|stem| stem.split_once(" ("));
        layered.map_or(self.stem, |(title, _)| title)
    }

    /// Each way to part the stem into a beginning and a tag's name, with the longest name first.
    /// Without `any_mark`, a tag's name has to follow a `#`.
    pub fn endings(&self, any_mark: bool) -> impl Iterator<Item = (&'a str, &'a str)> {
        /// Bytes in the longest name that is looked for.
        const LONGEST: usize = 256;
        let is_mark = move |it: char| if any_mark { !it.is_alphanumeric() } else { it == '#' };
        let unclosed = self.stem.strip_suffix([')', ']']).filter(|_| any_mark);
        [self.stem].into_iter().chain(unclosed).flat_map(move |stem| {
            let marks = stem.match_indices(is_mark).filter(|(at, _)| stem.len() - at <= LONGEST);
            let parts = marks.map(|(at, mark)| (stem[..at].trim_end(), &stem[at + mark.len()..]));
            any_mark.then_some(("", stem)).into_iter().chain(parts)
        })
    }
}
