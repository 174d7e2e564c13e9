//! Finds, among many things, those near some pixels.

use crate::Rect;

/// Children of one box.
const FAN: usize = 8;

/// Things in the order of a Z curve, under boxes of boxes.
#[derive(Clone)]
pub(super) struct BoxTree<T> {
    things: Vec<T>,
    /// The box of each thing, then of each [`FAN`] of those, and so on up to at most that many.
    levels: Vec<Vec<Rect>>,
}

impl<T> BoxTree<T> {
    pub fn new(things: impl Iterator<Item = (Rect, T)>) -> Self {
        let mut things: Vec<_> = things.collect();
        things.sort_by_cached_key(|(bounds, _)| {
            let middle = (bounds.min + bounds.max).as_uvec2() ^ (1 << 31);
            spread(middle.x) | spread(middle.y) << 1
        });
        let (boxes, things) = things.into_iter().unzip();
        let mut levels: Vec<Vec<Rect>> = vec![boxes];
        while let Some(below) = levels.last().filter(|level| level.len() > FAN) {
            let around =
                |boxes: &[Rect]| boxes.iter().fold(Rect::default(), |all, it| all.union(*it));
            levels.push(below.chunks(FAN).map(around).collect());
        }
        Self { things, levels }
    }

    /// Gives `visit` each thing whose box touches some pixels, after that box.
    pub fn each_near<'a>(&'a self, pixels: Rect, visit: &mut impl FnMut(Rect, &'a T)) {
        self.descend((self.levels.len() - 1, 0), pixels, visit);
    }

    fn descend<'a>(
        &'a self,
        (level, first): (usize, usize),
        pixels: Rect,
        visit: &mut impl FnMut(Rect, &'a T),
    ) {
        for (index, bounds) in (first..).zip(self.levels[level][first..].iter().take(FAN)) {
            match level.checked_sub(1) {
                _ if bounds.intersection(pixels).is_empty() => {}
                Some(below) => self.descend((below, index * FAN), pixels, visit),
                None => visit(*bounds, &self.things[index]),
            }
        }
    }
}

/// Puts a zero above each bit.
fn spread(value: u32) -> u64 {
    let steps = [16, 8, 4, 2, 1].into_iter();
    steps.fold(value.into(), |bits, step| (bits | bits << step) & (u64::MAX / ((1 << step) + 1)))
}
