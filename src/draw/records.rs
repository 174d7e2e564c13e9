//! The plain records that everything is lowered to. `shaders/records.wgsl` declares the same ones.
//!
//! A table is a list of 16-byte rows, so that it fits an integer texture on any device. A "pair" is
//! two 16-bit numbers in a word, x in the low half; a signed pair is biased by 2^15.

use bytemuck::{Pod, Zeroable};
use glam::{IVec2, UVec2};

use crate::Rect;
use crate::math::fixed::{ANGLE_MASK, SCALE_ONE};

/// One row of a table.
pub(crate) type Row = [u32; 4];

/// Declares constants that the shaders share, and a list of them to write into the WGSL.
macro_rules! shared_constants {
    ($list:ident: $($(#[$doc:meta])* $name:ident = $value:expr;)*) => {
        $($(#[$doc])* pub(crate) const $name: u32 = $value;)*
        pub(crate) const $list: &[(&str, u32)] = &[$((stringify!($name), $name)),*];
    };
}
pub(crate) use shared_constants;

shared_constants! { CONSTANTS:
    FLIP_X = 1 << 0;
    FLIP_Y = 1 << 1;
    ADD = 1 << 2;
    MULTIPLY = 1 << 3;
    /// Cut to the unturned box.
    CLIP = 1 << 4;
    /// Turned by the clean method.
    CLEAN = 1 << 5;
    /// The details start with a [`Shape`].
    SHAPED = 1 << 6;
    /// The details end with a [`Style`].
    STYLED = 1 << 7;
    DETAILED = SHAPED | STYLED;
    /// The shape names one of the blend modes of [`modes`](super::modes).
    MODAL = 1 << 8;
    /// Lighting leaves it as it is.
    UNLIT = 1 << 9;
    /// Some pixels may be translucent.
    SHEER = 1 << 10;
    /// Some pixels may hide what lies below them.
    SOLID = 1 << 11;
    /// The frame's texels are followed by their palette indices, four to a word.
    INDEXED = 1 << 12;
    /// Only among a pass's needs: some shot is animated or scaled, or has curves or drag.
    AGING = 1 << 13;
    /// The frame is a figure: a stack of [`Part`]s.
    LAYERED = 1 << 14;
    /// The frame is a rectangle of a wider one, so its rows lie farther apart than it is wide.
    CROPPED = 1 << 15;
    /// A placed sprite's bounds are in canvas pixels, and its map takes world pixels.
    ZOOMED = 1 << 16;
    /// Where a placed sprite's flags hold the four bits of its blend mode.
    MODE_SHIFT = 17;
    /// Only among a pass's needs: some draw erases.
    ERASING = 1 << 21;
    /// Only among a pass's needs: some draw is [`MODAL`], in another mode than screen.
    NONLINEAR = 1 << 22;
    /// Where a placed sprite's flags hold the five bits of each map's shift, on a GPU.
    U_SHIFT = 22;
    V_SHIFT = 27;
    /// Where a shape's last word holds the blend mode.
    SHAPE_MODE_SHIFT = 24;

    /// The bits of a word that address a texel.
    ADDRESS_MASK = (1 << 28) - 1;
    /// Marks a part's address when the part is mirrored.
    PART_MIRRORED = 1 << 28;
    /// Marks a part's address when its frame is [`INDEXED`].
    PART_INDEXED = 1 << 29;
    /// The top four bits of a palette's address hold this, or for a palette by colour, the log2 of
    /// its number of hash slots.
    PALETTE_BY_INDEX = 15;
    /// Multipliers that give a colour its two possible slots in a palette.
    FIRST_HASH = 0x9e37_79b1;
    SECOND_HASH = 0x85eb_ca6b;
    /// In place of a pivot: use the frame's own.
    OWN_PIVOT = 0;
    /// The [`Pose::growth`] that changes nothing.
    UNGROWN = 1 << 16;
    /// Added to each 20-bit coordinate of an instance.
    POSITION_BIAS = 1 << 19;
    POSITION_MASK = (1 << 20) - 1;
}

#[inline(always)]
pub(crate) fn pair(value: UVec2) -> u32 {
    value.x | value.y << 16
}

#[inline(always)]
pub(crate) fn unpair(word: u32) -> UVec2 {
    UVec2::new(word & 0xffff, word >> 16)
}

#[inline(always)]
pub(crate) fn signed_pair(value: IVec2) -> u32 {
    pair((value + 0x8000).as_uvec2())
}

#[inline(always)]
pub(crate) fn signed_unpair(word: u32) -> IVec2 {
    unpair(word).as_ivec2() - 0x8000
}

/// Where and how one sprite is drawn: an unpacked [`Instance`], or a shot at some moment.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Pose {
    /// The canvas pixel that the pivot lands in.
    pub position: IVec2,
    pub angle: u32,
    pub flags: u32,
    /// The frame's entry, or with any of [`DETAILED`], the first row of the details.
    pub index: u32,
    pub tint: u32,
    /// Q16. It multiplies the scale of the shape. Only shots have any but [`UNGROWN`].
    pub growth: u32,
}

/// A [`Pose`] in 16 bytes. Its position wraps round at 2^20 pixels, so a batch's instances can lie
/// anywhere in the world and are right whenever the camera is near them.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Instance {
    /// x in the low 20 bits, and the index's low 12 bits above it.
    pub x_index: u32,
    /// y in the low 20 bits, and the index's high 12 bits above it.
    pub y_index: u32,
    /// The angle in the low 20 bits, and the first 12 flags above it.
    pub angle_flags: u32,
    pub tint: u32,
}

impl Instance {
    #[inline(always)]
    pub fn new(pose: Pose) -> Self {
        let position = (pose.position + POSITION_BIAS as i32).as_uvec2() & POSITION_MASK;
        Self {
            x_index: position.x | pose.index << 20,
            y_index: position.y | (pose.index >> 12) << 20,
            angle_flags: pose.angle | pose.flags << 20,
            tint: pose.tint,
        }
    }

    #[inline(always)]
    pub fn pose_of(&self, camera: IVec2) -> Pose {
        let position = UVec2::new(self.x_index, self.y_index).wrapping_sub(camera.as_uvec2());
        let position = position & POSITION_MASK;
        Pose {
            position: position.as_ivec2() - POSITION_BIAS as i32,
            angle: self.angle_flags & ANGLE_MASK,
            flags: self.angle_flags >> 20,
            index: self.x_index >> 20 | (self.y_index >> 20) << 12,
            tint: self.tint,
            growth: UNGROWN,
        }
    }
}

/// A scale and a pivot.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Shape {
    /// Q18.
    pub scale: [u32; 2],
    /// A signed pair of half texels, or [`OWN_PIVOT`].
    pub pivot: u32,
    /// The frame's entry in the low 24 bits, and any [`MODAL`] blend mode above it.
    pub frame: u32,
}

impl Shape {
    #[inline(always)]
    pub const fn plain(frame: u32) -> Self {
        Self { scale: [SCALE_ONE; 2], pivot: OWN_PIVOT, frame }
    }

    /// With its scale multiplied by a Q16 factor. The product must fit.
    #[inline(always)]
    pub fn grown(self, growth: u32) -> Self {
        let grown = |scale: u32| ((u64::from(scale) * u64::from(growth)) >> 16) as u32;
        Self { scale: self.scale.map(grown), ..self }
    }

    #[inline(always)]
    pub fn entry(&self) -> u32 {
        self.frame & ((1 << SHAPE_MODE_SHIFT) - 1)
    }

    #[inline(always)]
    pub fn mode(&self) -> u32 {
        self.frame >> SHAPE_MODE_SHIFT
    }
}

/// Changes of colour. Zero turns each off.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Style {
    /// One more than the palette's entry.
    pub palette: u32,
    pub flash: u32,
    pub outline: u32,
    pub frame: u32,
}

/// Two rows that describe a frame. Its visible texels lie row by row from `address`.
///
/// On the host, addresses count from the start of the frame's own block. A GPU adds the place at
/// which it holds that block.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct FrameEntry {
    /// For a figure, the index of its first part.
    pub address: u32,
    /// A pair: the size of the visible texels' box.
    pub size: u32,
    /// A signed pair: where that box starts in the untrimmed frame.
    pub trim: u32,
    /// A signed pair of half texels in the untrimmed frame.
    pub pivot: u32,
    /// A pair: the untrimmed size.
    pub full_size: u32,
    /// Any of [`SHEER`], [`SOLID`], [`INDEXED`], [`LAYERED`] and [`CROPPED`].
    pub flags: u32,
    /// A figure's number of parts.
    pub parts: u32,
    /// With [`CROPPED`], the texels from one row to the next. Otherwise, on a GPU, the address of
    /// the hints for clean rotation. A frame that is turned cleanly is copied, never cropped.
    pub pitch_or_hints: u32,
}

impl FrameEntry {
    /// Texels from one row to the next.
    #[inline(always)]
    pub fn pitch(&self) -> u32 {
        if self.flags & CROPPED != 0 { self.pitch_or_hints } else { unpair(self.size).x }
    }

    /// The box of the visible texels in the untrimmed frame.
    pub fn visible(&self) -> Rect {
        let min = signed_unpair(self.trim);
        Rect { min, max: min + unpair(self.size).as_ivec2() }
    }

    /// The same untrimmed size and pivot round another box of texels, with no address or flags.
    pub fn with_visible(&self, visible: Rect) -> Self {
        let (size, trim) = (pair(visible.size()), signed_pair(visible.min));
        Self { size, trim, pivot: self.pivot, full_size: self.full_size, ..Self::default() }
    }

    /// The shape's pivot, or the frame's own, in half texels.
    #[inline(always)]
    pub fn pivot_of(&self, shape: &Shape) -> IVec2 {
        signed_unpair(if shape.pivot == OWN_PIVOT { self.pivot } else { shape.pivot })
    }

    /// Pixels from the pivot beyond which nothing is drawn, at any angle and with an outline.
    /// It only ever saves work, so it may be a float.
    #[inline]
    pub fn reach_with(&self, shape: &Shape) -> u32 {
        let (visible, pivot) = (self.visible(), self.pivot_of(shape));
        let corner = (visible.min * 2 - pivot).abs().max((visible.max * 2 - pivot).abs());
        let scaled = corner.as_dvec2() * UVec2::from(shape.scale).as_dvec2();
        (scaled.length() * (1.001 / f64::from(2 * SCALE_ONE))) as u32 + 3
    }
}

/// One layer of a figure.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Part {
    /// Its frame's entry, or on a GPU its texels' address, with [`PART_MIRRORED`] and
    /// [`PART_INDEXED`] in the top bits.
    pub address: u32,
    /// A pair.
    pub size: u32,
    /// A signed pair: where the part's visible texels start among the figure's.
    pub offset: u32,
    /// As [`Style::palette`], or on a GPU the palette's address.
    pub palette: u32,
}
