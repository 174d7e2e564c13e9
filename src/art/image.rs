//! A grid of colours.

use std::borrow::Cow;
use std::fmt;

use glam::{IVec2, UVec2};

use crate::draw::compose::Composition;
use crate::{Color, Error, Rect, Result, limits};

/// A picture, stored row by row.
///
/// Its alpha is straight, unless it was read from a [`Canvas`](crate::Canvas). Such an image knows
/// that it [is premultiplied](Self::is_premultiplied), and is straightened when it is saved or made
/// into art. Two images are equal if their sizes and bytes are.
///
/// ```
/// use quarrel::{Color, Image};
/// let ramp = Image::from_fn([4, 1], |at| Color::rgba(at.x as u8 * 85, 0, 0, 255))?;
/// assert_eq!(ramp.get([3, 0]), Some(Color::hex(0xff0000)));
/// # Ok::<(), quarrel::Error>(())
/// ```
#[derive(Clone, Default, Eq)]
pub struct Image {
    size: UVec2,
    pixels: Vec<Color>,
    premultiplied: bool,
}

impl Image {
    /// An image from its pixels, row by row.
    pub fn new(size: impl Into<UVec2>, pixels: Vec<Color>) -> Result<Self> {
        let size = size.into();
        if pixels.len() != Self::checked_area(size)? {
            let (count, UVec2 { x, y }) = (pixels.len(), size);
            return Err(Error::invalid(format!("{count} pixels do not make a {x}x{y} image")));
        }
        Ok(Self { size, pixels, premultiplied: false })
    }

    /// An image whose every pixel is `color_at` its position.
    pub fn from_fn(size: impl Into<UVec2>, color_at: impl FnMut(IVec2) -> Color) -> Result<Self> {
        let size = size.into();
        let mut pixels = Vec::with_capacity(Self::checked_area(size)?);
        pixels.extend(Rect::new(0, 0, size.x, size.y).pixels().map(color_at));
        Ok(Self { size, pixels, premultiplied: false })
    }

    /// What presenting a frame, whose pages are in `words`, puts on a transparent screen of `size`.
    pub(crate) fn presented(frame: &Composition, words: &[u32], size: UVec2) -> Result<Self> {
        let mut screen = vec![0; Self::checked_area(size)?];
        frame.present(words, crate::Fit::new(frame.size, size), (&mut screen, size), u32::to_le);
        Ok(Self { size, pixels: bytemuck::cast_vec(screen), premultiplied: true })
    }

    /// The number of pixels, for a size within the limit.
    pub(crate) fn checked_area(size: UVec2) -> Result<usize> {
        if size.max_element() > limits::IMAGE_SIDE {
            let allowed = format_args!("at most {} a side", limits::IMAGE_SIDE);
            return Err(Error::out_of_range("the image's size", size, allowed));
        }
        Ok(size.element_product() as usize)
    }

    /// Width and height.
    pub fn size(&self) -> UVec2 {
        self.size
    }

    /// The whole image as a rectangle at the origin.
    pub fn bounds(&self) -> Rect {
        Rect::new(0, 0, self.size.x, self.size.y)
    }

    /// Every pixel, row by row.
    pub fn pixels(&self) -> &[Color] {
        &self.pixels
    }

    /// Every pixel, row by row, to change.
    pub fn pixels_mut(&mut self) -> &mut [Color] {
        &mut self.pixels
    }

    /// The pixel at a position, or `None` outside the image.
    pub fn get(&self, at: impl Into<IVec2>) -> Option<Color> {
        let at = at.into();
        let index = || at.y as usize * self.size.x as usize + at.x as usize;
        self.bounds().contains(at).then(|| self.pixels[index()])
    }

    /// A copy of the part of `area` that lies in the image.
    pub fn crop(&self, area: Rect) -> Self {
        let size = area.intersection(self.bounds()).size();
        Self { size, pixels: self.cut(&self.pixels, area), premultiplied: self.premultiplied }
    }

    /// Crops `plane`, which holds one value for each of this image's pixels.
    pub(crate) fn cut<T: Copy>(&self, plane: &[T], area: Rect) -> Vec<T> {
        let area = area.intersection(self.bounds());
        let mut values = Vec::with_capacity(area.size().element_product() as usize);
        for y in (area.min.y..area.max.y).filter(|_| !area.is_empty()) {
            let row = &plane[y as usize * self.size.x as usize..];
            values.extend_from_slice(&row[area.min.x as usize..area.max.x as usize]);
        }
        values
    }

    /// The least rectangle that holds every pixel with any opacity.
    pub fn visible_bounds(&self) -> Rect {
        let mut bounds = Rect::default();
        for (y, row) in self.pixels.chunks(self.size.x.max(1) as usize).enumerate() {
            let visible = |pixel: &Color| pixel.a != 0;
            if let Some((first, last)) =
                row.iter().position(visible).zip(row.iter().rposition(visible))
            {
                bounds =
                    bounds.union(Rect::new(first as i32, y as i32, (last + 1 - first) as u32, 1));
            }
        }
        bounds
    }

    /// Whether its colours have been multiplied by their alpha, as those of a canvas are.
    pub fn is_premultiplied(&self) -> bool {
        self.premultiplied
    }

    /// Takes its bytes as premultiplied, wherever they came from, and gives their straight colours.
    pub fn unpremultiplied(mut self) -> Self {
        for pixel in &mut self.pixels {
            *pixel = Color::from_word(crate::draw::blend::unpremultiply(pixel.word()));
        }
        Self { premultiplied: false, ..self }
    }

    /// The picture with straight alpha. Only a premultiplied image is copied.
    pub fn straight(&self) -> Cow<'_, Self> {
        if self.premultiplied {
            Cow::Owned(self.clone().unpremultiplied())
        } else {
            Cow::Borrowed(self)
        }
    }

    pub(crate) fn into_straight(self) -> Self {
        if self.premultiplied { self.unpremultiplied() } else { self }
    }

    /// The image with every pixel of the colour `key`, at any opacity, made transparent.
    pub fn keyed(mut self, key: Color) -> Self {
        self = self.into_straight();
        for pixel in self.pixels.iter_mut().filter(|pixel| pixel.with_alpha(key.a) == key) {
            *pixel = Color::TRANSPARENT;
        }
        self
    }
}

impl PartialEq for Image {
    fn eq(&self, other: &Self) -> bool {
        self.size == other.size && self.pixels == other.pixels
    }
}

impl fmt::Debug for Image {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Image({}x{})", self.size.x, self.size.y)
    }
}
