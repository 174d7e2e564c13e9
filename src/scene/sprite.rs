//! One frame and how to draw it.

use glam::{DVec2, IVec2};

use super::recording::sort_key;
use crate::draw::modes;
use crate::draw::records::*;
use crate::math::fixed::QUARTER_TURN;
use crate::math::quantize;
use crate::{Color, Error, Frame, IntoPoint, IntoScale, Palette, Rect, Result, limits};

/// How a sprite's colour s, with alpha a, meets the colour d that is already there.
///
/// The modes from `Screen` to `Exclusion` are those of CSS and of image editors.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Blend {
    /// s·a + d·(1−a)
    #[default]
    Normal,
    /// min(1, d + s·a)
    Add,
    /// d·(s·a + 1−a)
    Multiply,
    /// Lightens, and never past white.
    Screen,
    /// Multiplies where d is dark, and screens where it is light.
    Overlay,
    /// The darker of each channel.
    Darken,
    /// The lighter of each channel.
    Lighten,
    /// Brightens d by dividing it by 1−s.
    ColorDodge,
    /// Darkens d by dividing 1−d by s.
    ColorBurn,
    /// Multiplies where s is dark, and screens where it is light.
    HardLight,
    /// A gentler `HardLight`.
    SoftLight,
    /// The distance between s and d.
    Difference,
    /// A gentler `Difference`.
    Exclusion,
    /// Multiplies the canvas, alpha too, by 1−a: it cuts a hole.
    Erase,
    /// `Normal`, but only as far as the canvas is opaque: it masks one drawing by another.
    Inside,
}

impl Blend {
    /// Its flag, and its number among [`modes`] or 0.
    #[inline(always)]
    pub(crate) fn lowered(self) -> (u32, u32) {
        let mode = match self {
            Self::Normal => return (0, 0),
            Self::Add => return (ADD, 0),
            Self::Multiply => return (MULTIPLY, 0),
            Self::Screen => modes::SCREEN,
            Self::Overlay => modes::OVERLAY,
            Self::Darken => modes::DARKEN,
            Self::Lighten => modes::LIGHTEN,
            Self::ColorDodge => modes::COLOR_DODGE,
            Self::ColorBurn => modes::COLOR_BURN,
            Self::HardLight => modes::HARD_LIGHT,
            Self::SoftLight => modes::SOFT_LIGHT,
            Self::Difference => modes::DIFFERENCE,
            Self::Exclusion => modes::EXCLUSION,
            Self::Erase => modes::ERASE,
            Self::Inside => modes::INSIDE,
        };
        (MODAL, mode)
    }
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
    pub(crate) source: Option<Rect>,
    /// Flips, blend, clip and rotation, as an instance holds them.
    pub(crate) flags: u32,
    pub(crate) blend: Blend,
    pub(crate) tint: Color,
    pub(crate) palette: Option<Palette>,
    pub(crate) flash: Color,
    pub(crate) outline: Color,
    pub(crate) layer: i32,
    pub(crate) sort_offset: f64,
    pub(crate) followed: bool,
    pub(crate) casts: bool,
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
            source: None,
            flags: 0,
            blend: Blend::Normal,
            tint: Color::WHITE,
            palette: None,
            flash: Color::TRANSPARENT,
            outline: Color::TRANSPARENT,
            layer: 0,
            sort_offset: 0.0,
            followed: false,
            casts: false,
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
    pub fn at<K>(self, at: impl IntoPoint<K>) -> Self {
        Self { at: at.into_point(), ..self }
    }

    /// Rounded by itself and added to the position, so that a held thing never jitters against its
    /// owner. It does not affect y-sorting.
    #[inline]
    pub fn offset<K>(self, offset: impl IntoPoint<K>) -> Self {
        Self { offset: offset.into_point(), ..self }
    }

    /// Radians, clockwise on screen.
    #[inline]
    pub fn angle(self, radians: impl Into<f64>) -> Self {
        Self { angle: radians.into(), ..self }
    }

    /// Pixels for each texel: one number, or one for each of the frame's axes. A negative scale
    /// flips; zero draws nothing.
    #[inline]
    pub fn scale<K>(self, scale: impl IntoScale<K>) -> Self {
        Self { scale: scale.into_scale(), ..self }
    }

    /// In texels of the untrimmed frame, held to half a texel. The default is the art's own pivot,
    /// or else the frame's centre.
    #[inline]
    pub fn pivot<K>(self, pivot: impl IntoPoint<K>) -> Self {
        Self { pivot: Some(pivot.into_point()), ..self }
    }

    /// Draws only this rectangle of the untrimmed frame, as if it had been cut out. It then is the
    /// frame: the pivot counts from its corner, and defaults to its centre. Whatever part of it lies
    /// outside the frame is transparent.
    #[inline]
    pub fn source(self, source: impl Into<Option<Rect>>) -> Self {
        Self { source: source.into(), ..self }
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
        Self { blend, flags: self.flags & !(ADD | MULTIPLY | MODAL) | blend.lowered().0, ..self }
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

    /// Whether it takes the scene's [lighting](crate::Scene::set_lighting). An unlit sprite keeps its
    /// colours, and its place in the order.
    #[inline]
    pub fn lit(self, lit: bool) -> Self {
        self.with_flags(UNLIT, !lit)
    }

    /// Whether its opaque texels block light, on the canvas or off it. They do so whatever its
    /// tint, and as they are before any effect.
    #[inline]
    pub fn casts(self, casts: bool) -> Self {
        Self { casts, ..self }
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

    /// Whether it casts, and is invisible.
    pub(super) fn only_casts(&self) -> bool {
        self.casts && self.tint.a == 0
    }

    /// Whether an instance alone can hold it.
    #[inline]
    pub(crate) fn is_plain(&self) -> bool {
        let shaped = self.scale != DVec2::ONE || self.pivot.is_some() || self.flags & MODAL != 0;
        !shaped && self.source.is_none() && !self.is_styled()
    }

    #[inline]
    fn is_styled(&self) -> bool {
        self.palette.is_some() || self.flash.a != 0 || self.outline.a != 0
    }

    /// Where it goes, as integers.
    #[inline(always)]
    pub(super) fn spot(&self) -> Result<Spot> {
        let at = quantize::pixel("the position", self.at)?;
        let offset = quantize::pixel("the offset", self.offset)?;
        let angle = quantize::angle("the angle", self.angle)?;
        let sort_offset = quantize::within("the sort offset", self.sort_offset, limits::WORLD)?;
        Ok(Spot { at, offset, angle, sort_key: sort_key(at.y, sort_offset) })
    }

    /// Everything but position, angle and tint as integers, or `None` at a scale of zero.
    /// `frame` and `palette` are as [`Style`] holds them.
    #[inline(always)]
    pub(super) fn appearance(&self, frame: u32, palette: u32) -> Result<Option<Appearance>> {
        let pivot = self.pivot.map(quantize::pivot).transpose()?.map_or(OWN_PIVOT, signed_pair);
        let scale = quantize::scale(self.scale)?;
        Ok(scale.map(|scale| self.appearance_with(scale, pivot, frame, palette)))
    }

    /// Its appearance, given its scale and its pivot as a [`Shape`] holds them.
    #[inline(always)]
    pub(super) fn appearance_with(
        &self,
        scale: [u32; 2],
        pivot: u32,
        frame: u32,
        palette: u32,
    ) -> Appearance {
        let shape =
            Shape { scale, pivot, frame: frame | self.blend.lowered().1 << SHAPE_MODE_SHIFT };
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
        Appearance { flags, shape, style }
    }
}

impl From<Frame> for Sprite {
    fn from(frame: Frame) -> Self {
        Self::new(frame)
    }
}

/// The part of a draw that does not depend on its art.
#[derive(Clone, Copy)]
pub(super) struct Spot {
    /// World pixels.
    pub at: IVec2,
    pub offset: IVec2,
    pub angle: u32,
    pub sort_key: i32,
}

impl Spot {
    /// Whether its angle is any but a quarter turn.
    #[inline(always)]
    pub fn is_turned(&self) -> bool {
        !self.angle.is_multiple_of(QUARTER_TURN)
    }

    /// A pose in world pixels. Its details are added to `details`.
    pub fn pose(&self, appearance: &Appearance, tint: Color, details: &mut Vec<Row>) -> Pose {
        let (position, index) = (self.at + self.offset, appearance.write(details));
        Pose {
            position,
            angle: self.angle,
            flags: appearance.flags,
            index,
            tint: tint.word(),
            growth: UNGROWN,
        }
    }
}

/// A sprite's flags and details.
#[derive(Clone, Copy)]
pub(super) struct Appearance {
    pub flags: u32,
    pub shape: Shape,
    pub style: Style,
}

impl Appearance {
    pub const MOST_ROWS: usize = 2;

    /// The same, but of another entry, to which any palette has been applied already.
    #[inline(always)]
    pub fn of_plain_frame(&self, frame: u32) -> Self {
        let shape = Shape { frame: frame | self.shape.mode() << SHAPE_MODE_SHIFT, ..self.shape };
        let style = Style { palette: 0, frame, ..self.style };
        let flags =
            if style.flash | style.outline == 0 { self.flags & !STYLED } else { self.flags };
        Self { flags, shape, style }
    }

    /// Appends the shape and the style, where the flags call for them. Gives the pose's index.
    #[inline(always)]
    pub fn write(&self, details: &mut Vec<Row>) -> u32 {
        let index =
            if self.flags & DETAILED == 0 { self.shape.frame } else { details.len() as u32 };
        if self.flags & SHAPED != 0 {
            details.push(bytemuck::cast(self.shape));
        }
        if self.flags & STYLED != 0 {
            details.push(bytemuck::cast(self.style));
        }
        index
    }
}

/// Fails if the frame in this shape is too large for the inverse map's 32 bits.
#[inline]
pub(super) fn check_span(entry: &FrameEntry, shape: &Shape) -> Result {
    let (visible, full) = (entry.visible(), unpair(entry.full_size).as_ivec2());
    let pivot = entry.pivot_of(shape);
    let (low, high) = (visible.min.min(IVec2::ZERO) * 2, visible.max.max(full) * 2);
    let half_texels = (high.max(pivot) - low.min(pivot)).as_i64vec2();
    let pixels = (half_texels * glam::UVec2::from(shape.scale).as_i64vec2()).max_element() >> 19;
    if pixels > i64::from(limits::SPAN) {
        let what = "the scaled size of the frame and its pivot, in pixels,";
        return Err(Error::out_of_range(what, pixels, format_args!("at most {}", limits::SPAN)));
    }
    Ok(())
}

/// Fails if a palette by index meets art that has no indices.
#[inline]
pub(super) fn check_palette(by_index: bool, frame_flags: u32) -> Result {
    if by_index && frame_flags & INDEXED == 0 {
        return Err(Error::invalid(
            "a palette by index needs indexed art: make this one by colour",
        ));
    }
    Ok(())
}
