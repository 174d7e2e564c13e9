//! Cuts glyphs from a page, by what the font says that its channels hold.

use super::{Character, Description};
use crate::formats::packed::Cut;
use crate::{Color, Image, Result};

// What a channel holds. The codes 3 and 4 stand for all zeros and all ones.
const GLYPH: u8 = 0;
const OUTLINE: u8 = 1;
/// The outline below the halfway value, and the glyph above it.
const BOTH: u8 = 2;

const ALPHA: usize = 3;

pub(super) struct Page {
    image: Image,
    reading: Reading,
}

/// How a texel becomes a colour. Channels count red, green, blue and alpha from 0.
#[derive(Clone, Copy)]
enum Reading {
    AsItIs,
    /// The channel is the opacity of white.
    Opacity(usize),
    /// The channel holds [`BOTH`].
    TwoLevels(usize),
    /// A white glyph within a black outline.
    Apart {
        glyph: usize,
        outline: usize,
    },
}

impl Page {
    /// Many tools write channel codes that are not true, so the texels have to bear them out.
    pub fn new(image: Image, font: &Description) -> Self {
        let alpha = image.pixels().first().map_or(0, |texel| texel.a);
        let has_alpha = image.pixels().iter().any(|texel| texel.a != alpha);
        let is_grey =
            || image.pixels().iter().all(|texel| texel.r == texel.g && texel.g == texel.b);
        let colors = &font.contents[..ALPHA];
        let holding = |code| colors.iter().position(|&held| held == code);
        let reading = match (holding(GLYPH), holding(OUTLINE), holding(BOTH)) {
            (None, ..) if has_alpha && font.is_two_level(ALPHA) => Reading::TwoLevels(ALPHA),
            _ if has_alpha => Reading::AsItIs,
            // A page of one channel is read as grey, and the file describes that as alpha.
            _ if is_grey() && font.is_two_level(ALPHA) => Reading::TwoLevels(0),
            _ if is_grey() => font.reading_of(0),
            _ if font.contents[ALPHA] <= BOTH || colors == [GLYPH; 3] => Reading::AsItIs,
            (Some(glyph), Some(outline), _) if font.outlined => Reading::Apart { glyph, outline },
            (glyph, outline, both) => {
                both.or(glyph).or(outline).map_or(Reading::AsItIs, |it| font.reading_of(it))
            }
        };
        Self { image, reading }
    }

    pub fn cut(&self, character: &Character, font: &Description) -> Result<Image> {
        let mut image = Cut { area: character.area, turns: 0 }.take(&self.image)?;
        // With packed glyphs, every channel holds what the file says of alpha.
        let reading = match [4, 2, 1, 8].iter().position(|&bit| bit == character.channels) {
            Some(channel) if font.packed && font.is_two_level(ALPHA) => Reading::TwoLevels(channel),
            Some(channel) if font.packed => Reading::Opacity(channel),
            _ => self.reading,
        };
        image.pixels_mut().iter_mut().for_each(|texel| *texel = reading.color(*texel));
        Ok(image)
    }
}

impl Description {
    fn is_two_level(&self, channel: usize) -> bool {
        self.outlined && self.contents[channel] == BOTH
    }

    fn reading_of(&self, channel: usize) -> Reading {
        match self.is_two_level(channel) {
            true => Reading::TwoLevels(channel),
            false => Reading::Opacity(channel),
        }
    }
}

impl Reading {
    fn color(self, texel: Color) -> Color {
        let channels = [texel.r, texel.g, texel.b, texel.a];
        let grey = |value: u8| Color::rgba(value, value, value, 255);
        match self {
            Self::AsItIs => texel,
            Self::Opacity(channel) => Color::WHITE.with_alpha(channels[channel]),
            Self::TwoLevels(channel) => match channels[channel] {
                value @ ..128 => Color::BLACK.with_alpha(2 * value + value / 127),
                value => grey(2 * (value - 128) + 1),
            },
            Self::Apart { glyph, outline } => grey(channels[glyph]).with_alpha(channels[outline]),
        }
    }
}
