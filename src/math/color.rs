//! Colours as four sRGB bytes.

use std::fmt;
use std::str::FromStr;

use bytemuck::{Pod, Zeroable};

use crate::Error;

/// An sRGB colour. Alpha is straight unless stated otherwise.
///
/// ```
/// use quarrel::Color;
/// assert_eq!("#ff000080".parse::<Color>()?, Color::hex(0xff0000).with_alpha(128));
/// # Ok::<(), quarrel::Error>(())
/// ```
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash, Pod, Zeroable)]
#[repr(C, align(4))]
pub struct Color {
    /// Red.
    pub r: u8,
    /// Green.
    pub g: u8,
    /// Blue.
    pub b: u8,
    /// Opacity: 0 is invisible and 255 is opaque.
    pub a: u8,
}

impl Color {
    /// Nothing at all.
    pub const TRANSPARENT: Self = Self::rgba(0, 0, 0, 0);
    /// Opaque black.
    pub const BLACK: Self = Self::hex(0x000000);
    /// Opaque white: the tint that changes nothing.
    pub const WHITE: Self = Self::hex(0xffffff);
    /// The classic colour key.
    pub const MAGENTA: Self = Self::hex(0xff00ff);

    /// An opaque colour from its three bytes.
    pub const fn rgb(r: u8, g: u8, b: u8) -> Self {
        Self::rgba(r, g, b, 255)
    }

    /// A colour from its four bytes.
    pub const fn rgba(r: u8, g: u8, b: u8, a: u8) -> Self {
        Self { r, g, b, a }
    }

    /// An opaque colour from `0xRRGGBB`.
    pub const fn hex(rgb: u32) -> Self {
        Self::rgba((rgb >> 16) as u8, (rgb >> 8) as u8, rgb as u8, 255)
    }

    /// The same colour at another opacity.
    pub const fn with_alpha(self, a: u8) -> Self {
        Self { a, ..self }
    }

    /// The word that renderers work on: red in the low byte, alpha in the high one.
    #[inline]
    pub(crate) const fn word(self) -> u32 {
        u32::from_le_bytes([self.r, self.g, self.b, self.a])
    }

    #[inline]
    pub(crate) const fn from_word(word: u32) -> Self {
        let [r, g, b, a] = word.to_le_bytes();
        Self { r, g, b, a }
    }
}

impl FromStr for Color {
    type Err = Error;

    /// Reads `#rrggbb` or `#rrggbbaa`, in either letter case.
    fn from_str(text: &str) -> Result<Self, Error> {
        let digits = text.strip_prefix('#').filter(|d| d.bytes().all(|b| b.is_ascii_hexdigit()));
        match digits.map(|digits| (digits.len(), u32::from_str_radix(digits, 16))) {
            Some((6, Ok(rgb))) => Ok(Self::hex(rgb)),
            Some((8, Ok(rgba))) => Ok(Self::hex(rgba >> 8).with_alpha(rgba as u8)),
            _ => {
                Err(Error::invalid(format!("{text:?} is not a colour: write #rrggbb or #rrggbbaa")))
            }
        }
    }
}

impl fmt::Display for Color {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "#{:02x}{:02x}{:02x}{:02x}", self.r, self.g, self.b, self.a)
    }
}

impl fmt::Debug for Color {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
