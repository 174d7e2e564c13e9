//! One frame and how to draw it.

use glam::DVec2;

use crate::draw::records::*;
use crate::math::quantize;
use crate::{Color, Error, Frame, Palette, Result, limits};

/// How a sprite's colour s, with alpha a, meets the colour d that is already there.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Blend {
    /// s·a + d·(1−a)
    #[default]
    Normal,
    /// min(1, d + s·a)
    Add,
    /// d·(s·a + 1−a)
    Multiply,
}

/// How turned art is sampled.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Rotation {
    /// Each pixel takes the texel that its centre falls in.
    #[default]
    Nearest,
    /// Keeps outlines closed, edges smooth and small details in place. It invents no colour.
    Clean,
}

/// A frame and how to draw it. It is flipped, then scaled, then turned, all about its pivot.
///
/// ```
/// # use quarrel::*;
/// # let atlas = Atlas::new();
/// # let sword = atlas.add(&Image::from_fn([16, 4], |_| Color::WHITE)?.into())?.frame(0)?;
/// let mut scene = Scene::new(&atlas, [320, 180])?;
/// scene.draw(Sprite::new(sword).at([40.0, 60.0]).pivot([2.0, 2.0]).angle(0.5))?;
/// # Ok::<(), quarrel::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
#[must_use]
pub struct Sprite {
    pub(crate) frame: Frame,
    pub(crate) at: DVec2,
    pub(crate) offset: DVec2,
    pub(crate) angle: f64,
    pub(crate) scale: DVec2,
    pub(crate) pivot: Option<DVec2>,
    /// Flips, blend, clip and rotation, as an instance holds them.
    pub(crate) flags: u32,
    pub(crate) tint: Color,
    pub(crate) palette: Option<Palette>,
    pub(crate) flash: Color,
    pub(crate) outline: Color,
    pub(crate) layer: i32,
    pub(crate) sort_offset: f64,
    pub(crate) followed: bool,
    pub(crate) id: Option<u64>,
}

impl Sprite {
    /// The frame as it was drawn, with its pivot at the origin, on layer 0.
    #[inline]
    pub fn new(frame: Frame) -> Self {
        Self {
            frame,
            at: DVec2::ZERO,
            offset: DVec2::ZERO,
            angle: 0.0,
            scale: DVec2::ONE,
            pivot: None,
            flags: 0,
            tint: Color::WHITE,
            palette: None,
            flash: Color::TRANSPARENT,
            outline: Color::TRANSPARENT,
            layer: 0,
            sort_offset: 0.0,
            followed: false,
            id: None,
        }
    }

    /// Another frame, drawn in the same way.
    #[inline]
    pub fn frame(self, frame: Frame) -> Self {
        Self { frame, ..self }
    }

    /// Where the pivot goes, in world pixels. It is rounded to a whole pixel, half up.
    #[inline]
    pub fn at(self, at: impl Into<DVec2>) -> Self {
        Self { at: at.into(), ..self }
    }

    /// Rounded by itself and added to the position, so that a held thing never jitters against its
    /// owner. It does not affect y-sorting.
    #[inline]
    pub fn offset(self, offset: impl Into<DVec2>) -> Self {
        Self { offset: offset.into(), ..self }
    }

    /// Radians, clockwise on screen.
    #[inline]
    pub fn angle(self, radians: impl Into<f64>) -> Self {
        Self { angle: radians.into(), ..self }
    }

    /// Pixels for each texel along the frame's axes. A negative scale flips; zero draws nothing.
    #[inline]
    pub fn scale(self, scale: impl Into<DVec2>) -> Self {
        Self { scale: scale.into(), ..self }
    }

    /// In texels of the untrimmed frame, held to half a texel. The default is the art's own pivot,
    /// or else the frame's centre.
    #[inline]
    pub fn pivot(self, pivot: impl Into<DVec2>) -> Self {
        Self { pivot: Some(pivot.into()), ..self }
    }

    /// Mirrors left and right.
    #[inline]
    pub fn flip_x(self, flip: bool) -> Self {
        self.with_flags(FLIP_X, flip)
    }

    /// Mirrors top and bottom.
    #[inline]
    pub fn flip_y(self, flip: bool) -> Self {
        self.with_flags(FLIP_Y, flip)
    }

    /// Multiplies colour and alpha.
    #[inline]
    pub fn tint(self, tint: Color) -> Self {
        Self { tint, ..self }
    }

    /// How it meets what is below it.
    #[inline]
    pub fn blend(self, blend: Blend) -> Self {
        self.with_flags(ADD, blend == Blend::Add).with_flags(MULTIPLY, blend == Blend::Multiply)
    }

    /// Cuts a turned sprite to its unturned box.
    #[inline]
    pub fn clip(self, clip: bool) -> Self {
        self.with_flags(CLIP, clip)
    }

    /// How it is sampled when it is turned.
    #[inline]
    pub fn rotation(self, rotation: Rotation) -> Self {
        self.with_flags(CLEAN, rotation == Rotation::Clean)
    }

    /// Swaps its colours.
    #[inline]
    pub fn palette(self, palette: impl Into<Option<Palette>>) -> Self {
        Self { palette: palette.into(), ..self }
    }

    /// Moves every visible pixel towards this colour, as far as its alpha says.
    #[inline]
    pub fn flash(self, flash: Color) -> Self {
        Self { flash, ..self }
    }

    /// Surrounds what is drawn with a line that is one canvas pixel wide at any scale and angle.
    #[inline]
    pub fn outline(self, outline: Color) -> Self {
        Self { outline, ..self }
    }

    /// Lower layers are drawn first.
    #[inline]
    pub fn layer(self, layer: i32) -> Self {
        Self { layer, ..self }
    }

    /// Pixels added to y for sorting in a y-sorted layer, such as the way down to the feet.
    #[inline]
    pub fn sort_offset(self, pixels: impl Into<f64>) -> Self {
        Self { sort_offset: pixels.into(), ..self }
    }

    /// Marks what a gliding [`Camera`](crate::Camera) follows, so that it does not shake. Every
    /// followed sprite in a scene takes the first one's fraction of a pixel.
    #[inline]
    pub fn followed(self, followed: bool) -> Self {
        Self { followed, ..self }
    }

    /// A number of the game's choosing, which picking gives back.
    #[inline]
    pub fn id(self, id: u64) -> Self {
        Self { id: Some(id), ..self }
    }

    #[inline]
    fn with_flags(self, flags: u32, on: bool) -> Self {
        Self { flags: self.flags & !flags | if on { flags } else { 0 }, ..self }
    }

    /// Whether an instance alone can hold it.
    #[inline]
    pub(crate) fn is_plain(&self) -> bool {
        self.scale == DVec2::ONE && self.pivot.is_none() && !self.is_styled()
    }

    #[inline]
    fn is_styled(&self) -> bool {
        self.palette.is_some() || self.flash.a != 0 || self.outline.a != 0
    }

    /// Everything but position, angle and tint as integers, or `None` at a scale of zero.
    /// `palette` is the word of the sprite's palette, or 0.
    #[inline]
    pub(crate) fn appearance(&self, palette: u32) -> Result<Option<Appearance>> {
        let pivot = self.pivot.map(quantize::pivot).transpose()?.map_or(OWN_PIVOT, signed_pair);
        let Some(scale) = quantize::scale(self.scale)? else { return Ok(None) };
        let frame = self.frame.0.slot;
        let shape = Shape { scale, pivot, frame };
        let word = |color: Color| if color.a == 0 { 0 } else { color.word() };
        let style = Style { palette, flash: word(self.flash), outline: word(self.outline), frame };

        let flag = |flag: u32, on: bool| if on { flag } else { 0 };
        let sheer = self.palette.is_some_and(|p| p.sheer) || (1..255).contains(&self.outline.a);
        let flags =
            self.flags ^ flag(FLIP_X, self.scale.x < 0.0) ^ flag(FLIP_Y, self.scale.y < 0.0)
                | flag(SHAPED, shape != Shape::plain(frame))
                | flag(STYLED, self.is_styled())
                | flag(SOLID, self.outline.a == 255)
                | flag(SHEER, sheer);
        Ok(Some(Appearance { flags, shape, style }))
    }
}

impl From<Frame> for Sprite {
    fn from(frame: Frame) -> Self {
        Self::new(frame)
    }
}

/// A sprite's flags and details.
#[derive(Clone, Copy)]
pub(crate) struct Appearance {
    pub flags: u32,
    pub shape: Shape,
    pub style: Style,
}

impl Appearance {
    /// Appends the shape and the style, where the flags call for them.
    #[inline]
    pub fn write(&self, details: &mut Vec<Row>) {
        if self.flags & SHAPED != 0 {
            details.push(bytemuck::cast(self.shape));
        }
        if self.flags & STYLED != 0 {
            details.push(bytemuck::cast(self.style));
        }
    }
}

/// Fails if the frame in this shape is too large for the inverse map's 32 bits.
#[inline]
pub(crate) fn check_span(entry: &FrameEntry, shape: &Shape) -> Result {
    let (visible, full) = (entry.visible(), unpair(entry.full_size).as_ivec2());
    let pivot = entry.pivot_of(shape);
    let (low, high) = (visible.min.min(glam::IVec2::ZERO) * 2, visible.max.max(full) * 2);
    let half_texels = (high.max(pivot) - low.min(pivot)).as_i64vec2();
    let pixels = (half_texels * glam::UVec2::from(shape.scale).as_i64vec2()).max_element() >> 19;
    if pixels > i64::from(limits::SPAN) {
        let what = "the scaled size of the frame and its pivot, in pixels,";
        return Err(Error::out_of_range(what, pixels, format_args!("at most {}", limits::SPAN)));
    }
    Ok(())
}

/// Fails if a palette by index meets art that has no indices.
pub(crate) fn check_palette(palette: u32, frame_flags: u32) -> Result {
    if palette >> 28 == PALETTE_BY_INDEX && frame_flags & INDEXED == 0 {
        return Err(Error::invalid(
            "a palette by index needs indexed art: make this one by colour",
        ));
    }
    Ok(())
}
