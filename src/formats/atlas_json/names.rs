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
    /// Whether the names have Aseprite's default form, whose numbers are known to start at 0.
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
                strips.push(Strip { stem, first, numbers: vec![number.unwrap_or(0)], is_default })
            }
        }
    }
    strips
}

/// A name's stem, its number, and whether it has the default form.
fn split(name: &str) -> (&str, Option<u32>, bool) {
    let is_extension =
        |(_, end): &(&str, &str)| !end.is_empty() && end.chars().all(char::is_alphabetic);
    let (bare, extension) = name.rsplit_once('.').filter(is_extension).unwrap_or((name, ""));
    let (stem, digits) = bare.split_at(bare.trim_end_matches(|it: char| it.is_ascii_digit()).len());
    let is_own = ["ase", "aseprite"].iter().any(|own| extension.eq_ignore_ascii_case(own));
    // In `hero #attack2.aseprite` the digit belongs to the tag, which has one frame.
    let ends_a_tag = is_own && stem.contains(" #") && !stem.ends_with(' ');
    match digits.parse().ok().filter(|_| !ends_a_tag) {
        None => (bare, None, is_own),
        number => {
            let is_default = stem.ends_with(' ') && !extension.is_empty();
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
    pub fn endings(&self) -> impl Iterator<Item = (&'a str, &'a str)> {
        /// Bytes in the longest name that is looked for.
        const LONGEST: usize = 256;
        let (stem, is_default) = (self.stem, self.is_default);
        let is_mark = move |it: char| if is_default { it == '#' } else { !it.is_alphanumeric() };
        let marks = stem.match_indices(is_mark).filter(move |(at, _)| stem.len() - at <= LONGEST);
        let parts = marks.map(move |(at, mark)| (stem[..at].trim_end(), &stem[at + mark.len()..]));
        (!is_default).then_some(("", stem)).into_iter().chain(parts)
    }
}
