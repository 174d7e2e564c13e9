//! From bytes to a [`Document`], after `docs/ase-file-specs.md` in Aseprite's repository.

use std::collections::BTreeMap;
use std::time::Duration;

use glam::IVec2;

use super::blend::Blend;
use super::cursor::{Cursor, damaged};
use super::document::{Cel, Document, Encoding, Frame, Layer, Mode, Picture, TileMasks, Tileset};
use crate::formats::at_most;
use crate::formats::timeline::{TagSpan, slice_key};
use crate::{Color, Direction, Error, Image, Result, Slice, limits};

/// Groups inside one another. Planning and painting recurse this deep.
const GROUP_DEPTH: u64 = 64;
/// Cels name their layer in 16 bits.
const LAYERS: u64 = 1 << 16;
/// Texels name their colour in 8 bits.
const COLORS: usize = 256;

pub(super) fn file(bytes: &[u8]) -> Result<(Document<'_>, Vec<TagSpan>, Vec<Slice>)> {
    let mut file = Cursor(bytes);
    let mut parser = Parser::new(Cursor(file.take(128)?))?;
    for _ in 0..parser.frame_count {
        parser.frame(file.block()?)?;
    }
    Ok((parser.document, parser.tags, parser.slices))
}

struct Parser<'a> {
    document: Document<'a>,
    tags: Vec<TagSpan>,
    slices: Vec<Slice>,
    frame_count: usize,
    /// For frames that give no duration, in milliseconds.
    default_duration: u16,
    layers_have_opacity: bool,
    groups_are_painted_apart: bool,
    /// Files may hold the old chunk as well, for older readers.
    has_new_palette: bool,
    palette: Vec<Color>,
    /// The groups that the next layer may be in, outermost first.
    open_groups: Vec<usize>,
    /// How many layers there are so far at the top level and in each open group.
    siblings: Vec<i64>,
}

impl<'a> Parser<'a> {
    fn new(mut header: Cursor) -> Result<Self> {
        header.skip(6)?;
        let (frame_count, size, depth) = (header.u16()?.into(), header.size()?, header.u16()?);
        let (flags, default_duration) = (header.u32()?, header.u16()?);
        header.skip(8)?;
        let mode = match depth {
            32 => Mode::Rgba,
            16 => Mode::Grey,
            8 => Mode::Indexed { transparent: header.u8()? },
            _ => return Err(damaged(format_args!("it claims {depth} bits a texel"))),
        };
        if Image::checked_area(size)? == 0 || frame_count == 0 {
            let (x, y) = size.into();
            return Err(damaged(format_args!("it claims {frame_count} frames of {x}x{y}")));
        }
        Ok(Self {
            document: Document {
                size,
                mode,
                layers: Vec::new(),
                frames: Vec::new(),
                pictures: Vec::new(),
                tilesets: BTreeMap::new(),
                palettes: Vec::new(),
            },
            tags: Vec::new(),
            slices: Vec::new(),
            frame_count,
            default_duration,
            layers_have_opacity: flags & 1 != 0,
            groups_are_painted_apart: flags & 2 != 0,
            has_new_palette: false,
            palette: Vec::new(),
            open_groups: Vec::new(),
            siblings: Vec::new(),
        })
    }

    fn frame(&mut self, mut frame: Cursor<'a>) -> Result {
        if frame.u16()? != 0xf1fa {
            let index = self.document.frames.len();
            return Err(damaged(format_args!("frame {index} lacks its signature")));
        }
        let (short_count, duration) = (frame.u16()?, frame.u16()?);
        frame.skip(2)?;
        let count = match frame.u32()? {
            0 => short_count.into(),
            long_count => long_count,
        };
        let indexed = matches!(self.document.mode, Mode::Indexed { .. });
        let mut cels = BTreeMap::new();
        for _ in 0..count {
            let mut chunk = frame.block()?;
            match chunk.u16()? {
                0x0004 if indexed && !self.has_new_palette => self.old_palette(chunk, |v| v)?,
                0x0011 if indexed && !self.has_new_palette => {
                    self.old_palette(chunk, |six_bits| six_bits << 2 | six_bits >> 4)?;
                }
                0x2004 => self.layer(chunk)?,
                0x2005 => cels.extend(self.cel(chunk)?.map(|cel| (cel.layer, cel))),
                0x2018 => self.tags(chunk)?,
                0x2019 if indexed => self.palette(chunk)?,
                0x2022 => self.slice(chunk)?,
                0x2023 => self.tileset(chunk)?,
                _ => {}
            }
        }
        let Document { frames, palettes, .. } = &mut self.document;
        if palettes.last() != Some(&self.palette) {
            palettes.push(self.palette.clone());
        }
        let duration = if duration == 0 { self.default_duration } else { duration };
        let duration = Duration::from_millis(duration.into());
        frames.push(Frame { duration, palette: palettes.len() - 1, cels });
        Ok(())
    }

    fn layer(&mut self, mut chunk: Cursor) -> Result {
        let (flags, kind, level) = (chunk.u16()?, chunk.u16()?, usize::from(chunk.u16()?));
        chunk.skip(4)?;
        let (blend, opacity) = (chunk.u16()?, chunk.u8()?);
        chunk.skip(3)?;
        let name = chunk.string()?;
        let layers = &mut self.document.layers;
        at_most("the number of layers", layers.len() as u64 + 1, LAYERS)?;
        at_most("the depth of nested groups", level as u64, GROUP_DEPTH)?;
        if level > self.open_groups.len() {
            return Err(damaged(format_args!("the layer {name:?} is in a group that is missing")));
        }
        self.open_groups.truncate(level);
        self.siblings.resize(level + 1, 0);
        self.siblings[level] += 1;

        let (visible, background, reference) = (flags & 1 != 0, flags & 8 != 0, flags & 64 != 0);
        let group_is_shown = self.open_groups.last().is_none_or(|&group| layers[group].shown);
        let is_group = kind == 1;
        let (groups, rank) = match self.groups_are_painted_apart {
            true => (self.open_groups.clone(), self.siblings[level]),
            false => (Vec::new(), layers.len() as i64),
        };
        let blends = !background && (!is_group || self.groups_are_painted_apart);
        let shown = visible && !reference && group_is_shown;
        let known = Blend::from_code(if blends && shown { blend } else { 0 }).ok_or_else(|| {
            Error::unsupported(format!("the layer {name:?} has the unknown blend mode {blend}"))
        })?;
        let blend = match (known, self.document.mode) {
            // A grey file has no hue or saturation, and Aseprite draws those four modes as normal.
            (Blend::Whole(_), Mode::Grey) => Blend::Normal,
            _ => known,
        };
        if is_group {
            self.open_groups.push(layers.len());
        }
        layers.push(Layer {
            name,
            shown,
            background,
            blend,
            opacity: if blends && self.layers_have_opacity { opacity } else { 255 },
            groups,
            rank,
            tileset: (kind == 2).then(|| chunk.u32()).transpose()?,
        });
        Ok(())
    }

    /// `None` for a cel that is never shown.
    fn cel(&mut self, mut chunk: Cursor<'a>) -> Result<Option<Cel>> {
        let layer = usize::from(chunk.u16()?);
        let at = IVec2::new(chunk.i16()?.into(), chunk.i16()?.into());
        let (opacity, kind, z_index) = (chunk.u8()?, chunk.u16()?, chunk.i16()?);
        chunk.skip(5)?;
        let Document { layers, frames, pictures, .. } = &mut self.document;
        match layers.get(layer) {
            None => return Err(damaged(format_args!("a cel is in the missing layer {layer}"))),
            Some(layer) if !layer.shown => return Ok(None),
            Some(_) => {}
        }
        let picture = if kind == 1 {
            // Only earlier frames can be linked to, which leaves no room for a cycle.
            let (from, to) = (frames.len(), usize::from(chunk.u16()?));
            let linked = frames.get(to).and_then(|frame| frame.cels.get(&layer));
            linked.map(|cel| cel.picture).ok_or_else(|| {
                damaged(format_args!("frame {from} links to frame {to}, which has no earlier cel"))
            })?
        } else {
            pictures.push(picture(kind, chunk)?);
            pictures.len() - 1
        };
        Ok(Some(Cel { layer, at, opacity, z_index, picture }))
    }

    fn tileset(&mut self, mut chunk: Cursor<'a>) -> Result {
        let (id, flags, count) = (chunk.u32()?, chunk.u32()?, chunk.u32()?);
        let tile_size = chunk.size()?;
        chunk.skip(16)?;
        let name = chunk.string()?;
        let (linked, embedded, zero_is_empty) = (flags & 1 != 0, flags & 2 != 0, flags & 4 != 0);
        if Image::checked_area(tile_size)? == 0 {
            return Err(damaged(format_args!("the tiles of {name:?} have no size")));
        }
        if linked {
            chunk.skip(8)?;
        }
        if embedded {
            let length = if count == 0 { 0 } else { chunk.u32()? };
            let data = chunk.take(length as usize)?;
            self.document.tilesets.insert(id, Tileset { tile_size, count, zero_is_empty, data });
        }
        Ok(())
    }

    fn palette(&mut self, mut chunk: Cursor) -> Result {
        let (length, first, last) = (chunk.u32()?, chunk.u32()?, chunk.u32()?);
        chunk.skip(8)?;
        self.has_new_palette = true;
        self.palette.resize(COLORS.min(length as usize), Color::BLACK);
        for index in first..=last {
            let (flags, [r, g, b, a]) = (chunk.u16()?, chunk.array()?);
            if flags & 1 != 0 {
                chunk.string()?;
            }
            self.set_color(index as usize, Color::rgba(r, g, b, a));
        }
        Ok(())
    }

    fn old_palette(&mut self, mut chunk: Cursor, to_byte: fn(u8) -> u8) -> Result {
        let mut index = 0;
        for _ in 0..chunk.u16()? {
            index += usize::from(chunk.u8()?);
            // A count of 0 means 256.
            for _ in 0..=chunk.u8()?.wrapping_sub(1) {
                let [r, g, b] = chunk.array()?.map(to_byte);
                self.set_color(index, Color::rgba(r, g, b, 255));
                index += 1;
            }
        }
        Ok(())
    }

    fn set_color(&mut self, index: usize, color: Color) {
        if index < COLORS {
            self.palette.resize(self.palette.len().max(index + 1), Color::BLACK);
            self.palette[index] = color;
        }
    }

    fn tags(&mut self, mut chunk: Cursor) -> Result {
        let count = chunk.u16()?;
        chunk.skip(8)?;
        for _ in 0..count {
            let (first, last) = (usize::from(chunk.u16()?), usize::from(chunk.u16()?));
            let (direction, repeat) = (chunk.u8()?, chunk.u16()?.into());
            chunk.skip(10)?;
            let name = chunk.string()?;
            let direction = match direction {
                0 => Direction::Forward,
                1 => Direction::Reverse,
                2 => Direction::PingPong,
                3 => Direction::PingPongReverse,
                _ => return Err(damaged(format_args!("{name:?} has the direction {direction}"))),
            };
            let frames = first..self.frame_count.min(last + 1);
            if !frames.is_empty() {
                self.tags.push(TagSpan { name: Some(name), frames, direction, repeat });
            }
        }
        Ok(())
    }

    fn slice(&mut self, mut chunk: Cursor) -> Result {
        let (count, flags) = (chunk.u32()?, chunk.u32()?);
        chunk.skip(4)?;
        let name = chunk.string()?;
        let total = self.slices.len() as u64 + u64::from(count);
        at_most("the number of slice keys", total, limits::FRAMES as u64)?;
        for _ in 0..count {
            let (frame, bounds) = (chunk.u32()? as usize, chunk.rect()?);
            let center = (flags & 1 != 0).then(|| chunk.rect()).transpose()?;
            let pivot = (flags & 2 != 0).then(|| chunk.point()).transpose()?;
            // The flags are for the whole slice, so a key with no centre stores an empty one.
            let center = center.filter(|center| !center.is_empty());
            self.slices.push(slice_key(&name, frame, bounds, center, pivot)?);
        }
        Ok(())
    }
}

fn picture(kind: u16, mut chunk: Cursor<'_>) -> Result<Picture<'_>> {
    let size = chunk.size()?;
    let encoding = match kind {
        0 => Encoding::Raw,
        2 => Encoding::Compressed,
        3 => {
            let bits = chunk.u16()?;
            if bits != 32 {
                return Err(Error::unsupported(format!(
                    "the number of bits in a tile is {bits}, but it must be 32"
                )));
            }
            let (id, flip_x, flip_y) = (chunk.u32()?, chunk.u32()?, chunk.u32()?);
            let masks = TileMasks { id, flip_x, flip_y, flip_diagonal: chunk.u32()? };
            chunk.skip(10)?;
            Encoding::Tilemap(masks)
        }
        _ => return Err(damaged(format_args!("a cel is of the unknown kind {kind}"))),
    };
    Image::checked_area(size)?;
    Ok(Picture { size, data: chunk.0, encoding })
}
