//! Aseprite's 19 blend modes, rounded as it rounds them so that frames equal its exports.
//!
//! The formulas are those of the W3C's Compositing and Blending, with addition, subtraction and
//! division besides. Throughout, `b` is the backdrop and `s` the source.

use crate::Color;

/// How a mode finds the colour of a source over an opaque backdrop.
#[derive(Clone, Copy)]
pub(super) enum Blend {
    Normal,
    /// One channel at a time, from 0 to 255.
    Separable(fn(i32, i32) -> i32),
    /// All three at once, from 0 to 1.
    Whole(fn(Rgb, Rgb) -> Rgb),
}

type Rgb = [f64; 3];

impl Blend {
    pub fn from_code(code: u16) -> Option<Self> {
        Some(match code {
            0 => Self::Normal,
            1 => Self::Separable(scale),
            2 => Self::Separable(screen),
            3 => Self::Separable(|b, s| hard_light(s, b)),
            4 => Self::Separable(i32::min),
            5 => Self::Separable(i32::max),
            6 => Self::Separable(|b, s| divide(b, 255 - s)),
            7 => Self::Separable(|b, s| 255 - divide(255 - b, s)),
            8 => Self::Separable(hard_light),
            9 => Self::Separable(soft_light),
            10 => Self::Separable(|b, s| (b - s).abs()),
            11 => Self::Separable(|b, s| b + s - 2 * scale(b, s)),
            12 => Self::Whole(|b, s| with_luminosity(with_saturation(s, b), b)),
            13 => Self::Whole(|b, s| with_luminosity(with_saturation(b, s), b)),
            14 => Self::Whole(|b, s| with_luminosity(s, b)),
            15 => Self::Whole(with_luminosity),
            16 => Self::Separable(|b, s| (b + s).min(255)),
            17 => Self::Separable(|b, s| (b - s).max(0)),
            18 => Self::Separable(divide),
            _ => return None,
        })
    }

    /// `source` over `backdrop`, in straight alpha. The source is not wholly transparent.
    #[inline]
    pub fn apply(self, backdrop: Color, source: Color) -> Color {
        if backdrop.a == 0 || (source.a == 255 && matches!(self, Self::Normal)) {
            return source;
        }
        let (b, s) = (channels(backdrop), channels(source));
        let (b_alpha, s_alpha) = (i32::from(backdrop.a), i32::from(source.a));
        let both = scale(b_alpha, s_alpha);
        let alpha = b_alpha + s_alpha - both;
        let over = |top: [i32; 3]| zip(b, top, |b, top| b + (top - b) * s_alpha / alpha);
        let mix = |from, to, amount| zip(from, to, |from, to| from + scale(to - from, amount));
        // The mode counts for as much as there is a backdrop to blend with.
        let fade = |blended| mix(mix(over(s), blended, b_alpha), blended, both);
        let [r, g, b] = match self {
            Self::Normal => over(s),
            Self::Separable(mode) => fade(over(zip(b, s, mode))),
            Self::Whole(mode) => {
                fade(over(mode(b.map(unit), s.map(unit)).map(|value| (value * 255.0) as i32)))
            }
        };
        Color::rgba(r as u8, g as u8, b as u8, alpha as u8)
    }
}

/// `value` times `amount` / 255, rounded.
#[inline]
pub(super) fn scale(value: i32, amount: i32) -> i32 {
    let product = value * amount + 128;
    (product + (product >> 8)) >> 8
}

fn channels(color: Color) -> [i32; 3] {
    [color.r, color.g, color.b].map(i32::from)
}

fn zip(a: [i32; 3], b: [i32; 3], join: impl Fn(i32, i32) -> i32) -> [i32; 3] {
    std::array::from_fn(|channel| join(a[channel], b[channel]))
}

fn unit(value: i32) -> f64 {
    f64::from(value) / 255.0
}

fn screen(b: i32, s: i32) -> i32 {
    b + s - scale(b, s)
}

fn divide(b: i32, s: i32) -> i32 {
    match b {
        0 => 0,
        _ if b >= s => 255,
        _ => (b * 255 + s / 2) / s,
    }
}

fn hard_light(b: i32, s: i32) -> i32 {
    if s < 128 { scale(b, 2 * s) } else { screen(b, 2 * s - 255) }
}

fn soft_light(b: i32, s: i32) -> i32 {
    let (b, s) = (unit(b), unit(s));
    let lit = if b <= 0.25 { ((16.0 * b - 12.0) * b + 4.0) * b } else { b.sqrt() };
    let reach = if s <= 0.5 { b * (1.0 - b) } else { lit - b };
    ((b + (2.0 * s - 1.0) * reach) * 255.0 + 0.5) as i32
}

fn luminosity([r, g, b]: Rgb) -> f64 {
    0.3 * r + 0.59 * g + 0.11 * b
}

fn extremes([r, g, b]: Rgb) -> (f64, f64) {
    (r.min(g).min(b), r.max(g).max(b))
}

/// `color` with the luminosity of `model`, drawn towards grey until it is in range.
fn with_luminosity(color: Rgb, model: Rgb) -> Rgb {
    let shift = luminosity(model) - luminosity(color);
    let mut color = color.map(|value| value + shift);
    let (grey, (least, most)) = (luminosity(color), extremes(color));
    if least < 0.0 {
        color = color.map(|value| grey + (value - grey) * grey / (grey - least));
    }
    if most > 1.0 {
        color = color.map(|value| grey + (value - grey) * (1.0 - grey) / (most - grey));
    }
    color
}

/// `color` with the saturation of `model`.
fn with_saturation(mut color: Rgb, model: Rgb) -> Rgb {
    let (least, most) = extremes(model);
    let saturation = most - least;
    // Where channels tie, Aseprite gives one of them two ranks and leaves another as it was.
    // Its exports show that, so the ranks are chosen as it chooses them.
    let [r, g, b] = color;
    let (low_of_gb, high_of_gb) = (if g < b { 1 } else { 2 }, if g > b { 1 } else { 2 });
    let low = if r < color[low_of_gb] { 0 } else { low_of_gb };
    let high = if r > color[high_of_gb] { 0 } else { high_of_gb };
    let middle = match (r > g, g > b) {
        (true, true) | (false, false) => 1,
        (true, false) if r > b => 2,
        (false, true) if b > r => 2,
        _ => 0,
    };
    let range = color[high] - color[low];
    if range > 0.0 {
        color[middle] = (color[middle] - color[low]) * saturation / range;
        color[high] = saturation;
    } else {
        (color[middle], color[high]) = (0.0, 0.0);
    }
    color[low] = 0.0;
    color
}
