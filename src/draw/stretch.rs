//! Gives a picture any other size, as `stretch` in `shaders/present.wgsl` does.
//!
//! Each new pixel is the mean of the old ones that it covers, by their shares of it in 256ths. Rows
//! are stretched and rounded first, and then columns.

use glam::UVec2;

use crate::Rect;

/// The shares that a pixel has along either axis.
pub(crate) const SHARES: u32 = 256;
/// Every other channel, which leaves each room for its product with a share.
const EVEN: u32 = 0x00ff_00ff;

/// The old pixels that a new one covers along an axis, each with its share.
fn shares(pixel: u32, (old, new): (u32, u32)) -> impl Iterator<Item = (usize, u32)> {
    let (old, new, pixel) = (u64::from(old), u64::from(new), u64::from(pixel));
    let (start, end) = (pixel * u64::from(SHARES), (pixel + 1) * u64::from(SHARES));
    let edge = move |index: u64| (index * new * u64::from(SHARES) / old).clamp(start, end);
    (pixel * old / new..)
        .take_while(move |&index| edge(index) < end)
        .map(move |index| (index as usize, (edge(index + 1) - edge(index)) as u32))
}

/// Channels times shares, summed in pairs.
#[derive(Clone, Copy, Default)]
struct Sum(u32, u32);

impl Sum {
    #[inline(always)]
    fn plus(self, pixel: u32, share: u32) -> Self {
        Self(self.0 + (pixel & EVEN) * share, self.1 + (pixel >> 8 & EVEN) * share)
    }

    #[inline(always)]
    fn mean(self) -> u32 {
        (self.0 + 0x0080_0080) >> 8 & EVEN | (self.1 + 0x0080_0080) & !EVEN
    }
}

/// Stretches `picture` over `bounds` of `screen`, converting each word with `finish`.
pub(crate) fn stretch(
    (picture, old): (&[u32], UVec2),
    (screen, screen_size): (&mut [u32], UVec2),
    bounds: Rect,
    finish: impl Fn(u32) -> u32,
) {
    let area = bounds.intersection(Rect::new(0, 0, screen_size.x, screen_size.y));
    if area.is_empty() {
        return;
    }
    let (new, seen, width) = (bounds.size(), area.shifted(-bounds.min), area.size().x as usize);
    let (mut across, mut ends) = (Vec::new(), Vec::new());
    for x in seen.min.x..seen.max.x {
        across.extend(shares(x as u32, (old.x, new.x)));
        ends.push(across.len());
    }
    // Neighbouring new rows share at most one old row, so only the last is kept.
    let (mut row, mut kept, mut sums) = (vec![0; width], None, vec![Sum::default(); width]);
    let old_row = |y: usize| &picture[y * old.x as usize..][..old.x as usize];
    let stretch_row = |row: &mut [u32], y: usize| {
        let (source, mut start) = (old_row(y), 0);
        for (pixel, &end) in row.iter_mut().zip(&ends) {
            *pixel = match &across[std::mem::replace(&mut start, end)..end] {
                [(x, _)] => source[*x],
                all => {
                    all.iter().fold(Sum::default(), |sum, it| sum.plus(source[it.0], it.1)).mean()
                }
            };
        }
    };
    let lines = screen.chunks_mut(screen_size.x as usize).skip(area.min.y as usize);
    for (y, line) in (seen.min.y..seen.max.y).zip(lines) {
        let (line, mut taken) = (&mut line[area.min.x as usize..][..width], 0);
        for (from, share) in shares(y as u32, (old.y, new.y)) {
            // A picture that has been enlarged repeats its rows.
            if kept.replace(from).is_none_or(|last| last != from && old_row(last) != old_row(from))
            {
                stretch_row(&mut row, from);
            }
            taken += share;
            if share == SHARES {
                line.iter_mut().zip(&row).for_each(|(pixel, &word)| *pixel = finish(word));
            } else if taken == SHARES {
                for ((pixel, sum), &word) in line.iter_mut().zip(&sums).zip(&row) {
                    *pixel = finish(sum.plus(word, share).mean());
                }
            } else {
                let is_first = taken == share;
                for (sum, &word) in sums.iter_mut().zip(&row) {
                    *sum = if is_first { Sum::default() } else { *sum }.plus(word, share);
                }
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn stretched(picture: &[u32], old: UVec2, new: UVec2) -> Vec<u32> {
        let mut screen = vec![0; new.element_product() as usize];
        stretch((picture, old), (&mut screen, new), Rect::new(0, 0, new.x, new.y), |word| word);
        screen
    }

    #[test]
    fn each_pixel_is_the_mean_of_what_it_covers() {
        let mut rng = fastrand::Rng::with_seed(1);
        for _ in 0..200 {
            let [old, new] = [(); 2].map(|()| UVec2::new(rng.u32(6..24), rng.u32(6..24)));
            let picture: Vec<u32> = (0..old.element_product()).map(|_| rng.u32(..)).collect();
            let share = |axis: usize, from: u32, to: u32| {
                let edge = |at: u32| f64::from(at * new[axis]) / f64::from(old[axis]);
                (edge(from + 1).min(f64::from(to + 1)) - edge(from).max(to.into())).max(0.0)
            };
            for (at, got) in (0..).zip(stretched(&picture, old, new)) {
                let area =
                    |of: u32| share(0, of % old.x, at % new.x) * share(1, of / old.x, at / new.x);
                for shift in [0, 8, 16, 24] {
                    let value = |word: u32| f64::from(word >> shift & 255);
                    let want: f64 = (0..).zip(&picture).map(|(of, &it)| value(it) * area(of)).sum();
                    assert!((value(got) - want).abs() <= 2.5, "{old} {new}");
                }
            }
        }
    }

    /// A moving line that changed in brightness would shimmer.
    #[test]
    fn a_line_is_as_bright_wherever_it_lies() {
        let (old, new) = (UVec2::new(480, 1), UVec2::new(1366, 1));
        for at in 0..480 {
            let picture: Vec<u32> = (0..480).map(|x| u32::from(x == at) * 255).collect();
            let line = stretched(&picture, old, new);
            assert!(line.iter().sum::<u32>().abs_diff(255 * 1366 / 480) <= 2);
            assert!(line.iter().filter(|it| (1..255).contains(*it)).count() <= 2);
        }
    }
}
