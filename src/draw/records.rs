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
    /// The details hold a [`Shape`]. Those that are present follow in the order of these flags.
    SHAPED = 1 << 6;
    /// The details hold a [`Style`].
    STYLED = 1 << 7;
    /// The details hold a [`Window`].
    WINDOWED = 1 << 8;
    /// The details end in a [`FrameEntry`] for the whole figure, and its [`Part`]s.
    LAYERED = 1 << 9;
    DETAILED = SHAPED | STYLED | WINDOWED | LAYERED;
    /// Some pixels may be translucent.
    SHEER = 1 << 10;
    /// Some pixels may hide what lies below them.
    SOLID = 1 << 11;
    /// The frame's texels are followed by their palette indices, four to a word.
    INDEXED = 1 << 12;
    /// A shot's angle is added to its heading.
    HEADED = 1 << 13;
    /// A shot's animation starts again when it ends.
    LOOPING = 1 << 14;

    /// The bits of a word that address a texel.
    ADDRESS_MASK = (1 << 28) - 1;
    /// Marks a part's address when the part is mirrored.
    PART_MIRRORED = 1 << 28;
    /// Marks a part's address when its frame is [`INDEXED`].
    PART_INDEXED = 1 << 29;
    /// A palette is an address with this in the top four bits, or else the log2 of its hash slots.
    PALETTE_BY_INDEX = 15;
    /// Multipliers that give a colour its two possible slots in a palette.
    FIRST_HASH = 0x9e37_79b1;
    SECOND_HASH = 0x85eb_ca6b;
    /// In place of a pivot: use the frame's own.
    OWN_PIVOT = 0;
    /// Added to each 20-bit coordinate of an instance.
    POSITION_BIAS = 1 << 19;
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
    /// The frame, or with any of [`DETAILED`], the first row of the details.
    pub index: u32,
    pub tint: u32,
}

/// A [`Pose`] in 16 bytes.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Instance {
    /// 20 bits of x under the index's low 12.
    pub x_index: u32,
    /// 20 bits of y under the index's high 12.
    pub y_index: u32,
    /// 20 bits of angle under 12 of flags.
    pub angle_flags: u32,
    pub tint: u32,
}

impl Instance {
    #[inline(always)]
    pub fn new(pose: Pose) -> Self {
        let position = (pose.position + POSITION_BIAS as i32).as_uvec2();
        Self {
            x_index: position.x | pose.index << 20,
            y_index: position.y | (pose.index >> 12) << 20,
            angle_flags: pose.angle | pose.flags << 20,
            tint: pose.tint,
        }
    }

    #[inline(always)]
    pub fn pose(&self) -> Pose {
        let position = UVec2::new(self.x_index, self.y_index) & ((1 << 20) - 1);
        Pose {
            position: position.as_ivec2() - POSITION_BIAS as i32,
            angle: self.angle_flags & ANGLE_MASK,
            flags: self.angle_flags >> 20,
            index: self.x_index >> 20 | (self.y_index >> 20) << 12,
            tint: self.tint,
        }
    }
}

/// A scale and a pivot. Like [`Style`] and [`Window`], it ends with the frame, so any may be first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Shape {
    /// Q18.
    pub scale: [u32; 2],
    /// A signed pair of half texels, or [`OWN_PIVOT`].
    pub pivot: u32,
    pub frame: u32,
}

impl Shape {
    #[inline(always)]
    pub const fn plain(frame: u32) -> Self {
        Self { scale: [SCALE_ONE; 2], pivot: OWN_PIVOT, frame }
    }
}

/// Changes of colour. Zero turns each off.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Style {
    pub palette: u32,
    pub flash: u32,
    pub outline: u32,
    pub frame: u32,
}

/// A clip rectangle on the canvas, as signed pairs.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Window {
    pub low: u32,
    pub high: u32,
    pub unused: u32,
    pub frame: u32,
}

/// Two rows of the frame table. A frame's visible texels lie row by row from `address`.
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct FrameEntry {
    /// Under [`SHEER`], [`SOLID`] and [`INDEXED`], moved to the top bits. For a figure, the row of
    /// its first part.
    pub address: u32,
    /// A pair: the size of the visible texels' box.
    pub size: u32,
    /// A signed pair: where that box starts in the untrimmed frame.
    pub trim: u32,
    /// A signed pair of half texels in the untrimmed frame.
    pub pivot: u32,
    /// A pair: the untrimmed size.
    pub full_size: u32,
    /// A figure's number of parts.
    pub parts: u32,
    /// Where the frame's hints for clean rotation are, once they have been needed.
    pub hints: u32,
    /// Pixels from the pivot beyond which nothing is drawn at scale 1. Only the host reads it.
    pub reach: u32,
}

impl FrameEntry {
    /// How far the flags in `address` are moved.
    pub const FLAGS_SHIFT: u32 = 18;

    #[inline(always)]
    pub fn flags(&self) -> u32 {
        (self.address & !ADDRESS_MASK) >> Self::FLAGS_SHIFT
    }

    /// The box of the visible texels in the untrimmed frame.
    pub fn visible(&self) -> Rect {
        let min = signed_unpair(self.trim);
        Rect { min, max: min + unpair(self.size).as_ivec2() }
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
        let pixels = corner.as_vec2() * UVec2::from(shape.scale).as_vec2() / (2 * SCALE_ONE) as f32;
        (pixels.length() * 1.001) as u32 + 3
    }
}

/// One layer of a figure.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Part {
    /// Under [`PART_MIRRORED`] and [`PART_INDEXED`].
    pub address: u32,
    /// A pair.
    pub size: u32,
    /// A pair: where the part's visible texels start among the figure's.
    pub offset: u32,
    pub palette: u32,
}

/// What the twins of the shaders read.
#[derive(Clone, Copy)]
pub(crate) struct Tables<'a> {
    /// Every frame's texels and every palette. Word 0 is a void texel.
    pub texels: &'a [u32],
    pub frames: &'a [FrameEntry],
    pub details: &'a [Row],
}

/// A pose's details, with defaults for those that it lacks.
pub(crate) struct Details {
    pub shape: Shape,
    pub style: Style,
    pub window: Option<Rect>,
    pub entry: FrameEntry,
}

impl Tables<'_> {
    #[inline(always)]
    pub fn details_of(&self, pose: &Pose) -> Details {
        let mut next = pose.index as usize;
        let frame = if pose.flags & DETAILED == 0 { pose.index } else { self.details[next][3] };
        let mut take = |flag: u32| {
            (pose.flags & flag != 0).then(|| {
                next += 1;
                self.details[next - 1]
            })
        };
        let shape = take(SHAPED).map_or(Shape::plain(frame), bytemuck::cast);
        let style = take(STYLED).map_or(Style::default(), bytemuck::cast);
        let window = take(WINDOWED).map(bytemuck::cast).map(|window: Window| Rect {
            min: signed_unpair(window.low),
            max: signed_unpair(window.high),
        });
        let entry = match take(LAYERED).zip(take(LAYERED)) {
            Some((first, second)) => bytemuck::cast([first, second]),
            None => self.frames[frame as usize],
        };
        Details { shape, style, window, entry }
    }

    /// Pixels from the pose's position beyond which it draws nothing.
    #[inline(always)]
    pub fn reach_of(&self, pose: &Pose) -> u32 {
        let first = || bytemuck::cast::<Row, Shape>(self.details[pose.index as usize]);
        match pose.flags & (SHAPED | LAYERED) {
            _ if pose.flags & DETAILED == 0 => self.frames[pose.index as usize].reach,
            // Every shot has a shape, and most shapes of shots change nothing.
            SHAPED if first() == Shape::plain(first().frame) => {
                self.frames[first().frame as usize].reach
            }
            _ => {
                let Details { shape, entry, .. } = self.details_of(pose);
                entry.reach_with(&shape)
            }
        }
    }
}
