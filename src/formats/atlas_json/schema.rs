//! The keys of atlas JSON that are read. Exporters add many others, which are ignored.

use std::fmt;
use std::marker::PhantomData;

use glam::{IVec2, UVec2};
use serde::de::{self, DeserializeOwned, IgnoredAny, MapAccess, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer};
use serde_json::Value;

use crate::art::files;
use crate::formats::unreadable;
use crate::{Direction, Rect, Result, limits};

pub(super) fn parse<T: DeserializeOwned>(bytes: &[u8]) -> Result<T> {
    serde_json::from_str(&files::text(bytes)?)
        .map_err(|error| unreadable("the atlas JSON cannot be read", error))
}

#[derive(Deserialize)]
pub(super) struct Document {
    pub frames: Option<Entries<Frame>>,
    /// Phaser's multipack: every page in one file.
    pub textures: Option<Vec<Texture>>,
    #[serde(default)]
    pub animations: Entries<Vec<String>>,
    #[serde(default)]
    pub meta: Meta,
}

#[derive(Deserialize)]
pub(super) struct Texture {
    pub image: Option<String>,
    #[serde(default)]
    pub size: Value,
    pub frames: Entries<Frame>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Meta {
    pub app: Option<String>,
    pub image: Option<String>,
    pub size: Value,
    /// A hash of TexturePacker's input, which all the pages of one export share.
    pub smartupdate: Option<String>,
    pub related_multi_packs: Vec<String>,
    #[serde(rename = "frameTags")]
    pub tags: Vec<Tag>,
    pub slices: Vec<Slice>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Frame {
    pub filename: Option<String>,
    /// The corner in the page, and the size before any turn.
    pub frame: Area,
    /// Stored a quarter turn clockwise.
    #[serde(default)]
    pub rotated: bool,
    #[serde(default)]
    pub trimmed: bool,
    /// Where the stored texels lie in the untrimmed frame.
    pub sprite_source_size: Option<Area>,
    pub source_size: Option<Size>,
    pub pivot: Option<Fraction>,
    pub anchor: Option<Fraction>,
    /// A nine-slice panel's borders, as PixiJS has them.
    pub borders: Option<Borders>,
    /// Its middle, as Phaser has it.
    pub scale9_borders: Option<Area>,
    /// In milliseconds.
    pub duration: Option<Count>,
    /// The mesh of a sprite that is packed as a polygon.
    pub triangles: Option<IgnoredAny>,
}

#[derive(Deserialize)]
pub(super) struct Tag {
    pub name: String,
    pub from: Count,
    pub to: Count,
    #[serde(default, with = "DirectionName")]
    pub direction: Direction,
    #[serde(default)]
    pub repeat: Count,
}

#[derive(Deserialize)]
#[serde(remote = "Direction", rename_all = "lowercase")]
enum DirectionName {
    Forward,
    Reverse,
    PingPong,
    #[serde(rename = "pingpong_reverse")]
    PingPongReverse,
}

#[derive(Deserialize)]
pub(super) struct Slice {
    pub name: String,
    pub keys: Vec<SliceKey>,
}

#[derive(Deserialize)]
pub(super) struct SliceKey {
    pub frame: Count,
    pub bounds: Area,
    pub center: Option<Area>,
    pub pivot: Option<Point>,
}

#[derive(Clone, Copy, Deserialize)]
pub(super) struct Area {
    x: Whole<i32>,
    y: Whole<i32>,
    w: Count,
    h: Count,
}

impl Area {
    pub fn rect(self) -> Rect {
        Rect::new(self.x.0, self.y.0, self.w.0, self.h.0)
    }
}

#[derive(Clone, Copy, Deserialize)]
pub(super) struct Size {
    w: Count,
    h: Count,
}

impl Size {
    /// A page's size is only a hint, so one that makes no sense is passed over.
    pub fn stated(value: &Value) -> Option<UVec2> {
        Self::deserialize(value).ok().map(Self::vector)
    }

    pub fn vector(self) -> UVec2 {
        UVec2::new(self.w.0, self.h.0)
    }
}

#[derive(Clone, Copy, Deserialize)]
pub(super) struct Point {
    x: Whole<i32>,
    y: Whole<i32>,
}

impl Point {
    pub fn vector(self) -> IVec2 {
        IVec2::new(self.x.0, self.y.0)
    }
}

#[derive(Clone, Copy, Default, Deserialize)]
#[serde(default)]
pub(super) struct Borders {
    left: Count,
    top: Count,
    right: Count,
    bottom: Count,
}

impl Borders {
    pub fn sides(self) -> [u32; 4] {
        [self.left, self.top, self.right, self.bottom].map(|side| side.0)
    }
}

/// A point as a fraction of the untrimmed frame.
#[derive(Clone, Copy, Deserialize)]
pub(super) struct Fraction {
    pub x: f64,
    pub y: f64,
}

/// A whole number, spelled `3`, `3.0` or `"3"`.
#[derive(Clone, Copy, Default)]
pub(super) struct Whole<T>(pub T);

pub(super) type Count = Whole<u32>;

impl<'de, T: TryFrom<i64>> Deserialize<'de> for Whole<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let value = Value::deserialize(deserializer)?;
        let number = value.as_f64().or_else(|| value.as_str()?.parse().ok());
        let whole = number.filter(|number| number.fract() == 0.0);
        whole.and_then(|whole| T::try_from(whole as i64).ok()).map(Self).ok_or_else(|| {
            de::Error::custom(format_args!("{value} is not a whole number in range"))
        })
    }
}

/// The values of a list, or of an object with their keys, in the file's order.
/// Repeated keys are kept: Aseprite writes them when its name pattern has no frame number.
pub(super) struct Entries<T>(pub Vec<(Option<String>, T)>);

impl<T> Default for Entries<T> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<'de, T: Deserialize<'de>> Deserialize<'de> for Entries<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(EntriesVisitor(PhantomData))
    }
}

struct EntriesVisitor<T>(PhantomData<T>);

impl<T> EntriesVisitor<T> {
    fn collect<E: de::Error>(
        mut next: impl FnMut() -> Result<Option<(Option<String>, T)>, E>,
    ) -> Result<Entries<T>, E> {
        let mut entries = Vec::new();
        while let Some(entry) = next()? {
            if entries.len() == limits::FRAMES {
                return Err(E::custom(format_args!("a list is longer than {}", limits::FRAMES)));
            }
            entries.push(entry);
        }
        Ok(Entries(entries))
    }
}

impl<'de, T: Deserialize<'de>> Visitor<'de> for EntriesVisitor<T> {
    type Value = Entries<T>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a list or an object")
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut list: A) -> Result<Self::Value, A::Error> {
        Self::collect(|| Ok(list.next_element()?.map(|value| (None, value))))
    }

    fn visit_map<A: MapAccess<'de>>(self, mut object: A) -> Result<Self::Value, A::Error> {
        Self::collect(|| Ok(object.next_entry()?.map(|(key, value)| (Some(key), value))))
    }
}
