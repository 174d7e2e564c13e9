//! The little-endian values that an Aseprite file is made of.

use std::fmt::Display;

use glam::{IVec2, UVec2};

use crate::{Error, Rect, Result};

pub(super) fn damaged(cause: impl Display) -> Error {
    Error::damaged(format!("the Aseprite file is damaged: {cause}"))
}

/// The bytes of a file, frame or chunk that are not yet read.
pub(super) struct Cursor<'a>(pub &'a [u8]);

impl<'a> Cursor<'a> {
    pub fn take(&mut self, count: usize) -> Result<&'a [u8]> {
        let left = self.0.len();
        self.0.split_off(..count).ok_or_else(|| {
            damaged(format_args!("it is cut off, with {left} bytes where {count} are needed"))
        })
    }

    pub fn skip(&mut self, count: usize) -> Result {
        self.take(count).map(drop)
    }

    /// A frame or a chunk, which starts with a length that counts its own four bytes.
    pub fn block(&mut self) -> Result<Self> {
        let length = self.u32()?.saturating_sub(4);
        self.take(length as usize).map(Self)
    }

    pub fn array<const N: usize>(&mut self) -> Result<[u8; N]> {
        let bytes = self.take(N)?;
        Ok(std::array::from_fn(|index| bytes[index]))
    }

    pub fn u8(&mut self) -> Result<u8> {
        self.array().map(u8::from_le_bytes)
    }

    pub fn u16(&mut self) -> Result<u16> {
        self.array().map(u16::from_le_bytes)
    }

    pub fn i16(&mut self) -> Result<i16> {
        self.array().map(i16::from_le_bytes)
    }

    pub fn u32(&mut self) -> Result<u32> {
        self.array().map(u32::from_le_bytes)
    }

    /// A width and a height of 16 bits each.
    pub fn size(&mut self) -> Result<UVec2> {
        Ok(UVec2::new(self.u16()?.into(), self.u16()?.into()))
    }

    /// A signed x and y of 32 bits each.
    pub fn point(&mut self) -> Result<IVec2> {
        Ok(UVec2::new(self.u32()?, self.u32()?).as_ivec2())
    }

    pub fn rect(&mut self) -> Result<Rect> {
        let corner = self.point()?;
        Ok(Rect::new(corner.x, corner.y, self.u32()?, self.u32()?))
    }

    pub fn string(&mut self) -> Result<String> {
        let length = self.u16()?;
        Ok(String::from_utf8_lossy(self.take(length.into())?).into_owned())
    }
}
