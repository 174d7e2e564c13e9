//! The cells of a tile layer.

use std::io::Read;

use base64::prelude::*;
use flate2::read::{GzDecoder, ZlibDecoder};
use glam::IVec2;
use ruzstd::decoding::StreamingDecoder;

use super::Reader;
use crate::formats::tiled::node::{Node, wrong};
use crate::formats::unreadable;
use crate::kit::maps::cells::Cells;
use crate::{Error, Orientation, Rect, Result, Tile};

type Words<'a> = Box<dyn Iterator<Item = Result<u32>> + 'a>;

#[derive(Clone, Copy)]
enum Compression {
    Zlib,
    Gzip,
    Zstd,
}

const COMPRESSIONS: [(&str, Option<Compression>); 4] = [
    ("none", None),
    ("zlib", Some(Compression::Zlib)),
    ("gzip", Some(Compression::Gzip)),
    ("zstd", Some(Compression::Zstd)),
];

impl Reader<'_, '_, '_> {
    pub(super) fn cells(&mut self, layer: &Node<'_>) -> Result<Cells> {
        let element = if let Node::Xml(_) = layer { layer.child("data")? } else { None };
        let data = element.as_ref().unwrap_or(layer);
        let is_base64 = data.word("encoding", &[("csv", false), ("base64", true)])?;
        let compression = data.word("compression", &COMPRESSIONS)?;

        let chunks = data.children(&["chunk"], "chunks")?;
        let mut blocks: Vec<_> = chunks.iter().map(|chunk| (chunk, chunk)).collect();
        if blocks.is_empty() && !(self.is_infinite && text_of(data).trim().is_empty()) {
            blocks.push((layer, data));
        }
        let areas: Result<Vec<_>> = blocks.iter().map(|block| self.claim(block.0)).collect();
        let mut cells = Cells::default();
        for (area, (_, holder)) in areas?.into_iter().zip(blocks) {
            let text = text_of(holder);
            let tiles = holder.children(&["tile"], "")?;
            let words: Words<'_> = match is_base64 {
                true => unpack(decode_base64(&text)?, compression)?,
                false if tiles.is_empty() => Box::new(numbers(&text)),
                false => Box::new(tiles.iter().map(gid_of)),
            };
            let is_hexagon = matches!(self.map.grid.orientation(), Orientation::Hexagonal { .. });
            fill(&mut cells, area, words, is_hexagon)?;
        }
        Ok(cells)
    }

    /// The cells of a layer or a chunk, counted against the limit before any is decoded.
    fn claim(&mut self, block: &Node<'_>) -> Result<Rect> {
        let (x, y) = (block.whole("x")?.unwrap_or(0), block.whole("y")?.unwrap_or(0));
        let area = Rect::new(x, y, block.require("width")?, block.require("height")?);
        self.loader.claim(self.map.grid, area).map(|()| area)
    }
}

/// Reads a global tile ID: the id plus one in the low 28 bits, or 0 for no tile, and four flags.
pub(super) fn tile(gid: u32, is_hexagon: bool) -> Option<Tile> {
    let flag = |bit: u32| gid >> bit & 1 != 0;
    let plain = Tile {
        flip_x: flag(31),
        flip_y: flag(30),
        ..Tile::new((gid & 0x0fff_ffff).checked_sub(1)?)
    };
    Some(match is_hexagon {
        true => Tile { sixths: u8::from(flag(29)) + 2 * u8::from(flag(28)), ..plain },
        false => Tile { transposed: flag(29), ..plain },
    })
}

fn text_of<'a>(holder: &Node<'a>) -> std::borrow::Cow<'a, str> {
    holder.text("data").unwrap_or_else(|| holder.inner_text())
}

pub(super) fn decode_base64(text: &str) -> Result<Vec<u8>> {
    let digits: Vec<u8> = text.bytes().filter(|byte| !byte.is_ascii_whitespace()).collect();
    BASE64_STANDARD.decode(digits).map_err(damaged)
}

fn damaged(error: impl std::error::Error + Send + Sync + 'static) -> Error {
    unreadable("its data is damaged or cut off", error)
}

/// Reads CSV, or a JSON list.
fn numbers(text: &str) -> impl Iterator<Item = Result<u32>> {
    let list = text.trim_start_matches('[').trim_end_matches(']');
    let items = list.split(|c: char| c == ',' || c.is_ascii_whitespace());
    let checked = |item| gid(item).ok_or_else(|| wrong("a cell", item, "a tile's number"));
    items.filter(|item| !item.is_empty()).map(checked)
}

/// Tools with signed integers write a flipped tile as a negative number.
fn gid(text: &str) -> Option<u32> {
    text.parse().or_else(|_| text.parse().map(i32::cast_unsigned)).ok()
}

/// The `gid` of an object or a cell, or 0 if it has none.
pub(super) fn gid_of(node: &Node<'_>) -> Result<u32> {
    let signed = |error| node.text("gid").and_then(|text| gid(text.trim())).ok_or(error);
    node.whole("gid").map(Option::unwrap_or_default).or_else(signed)
}

/// Decompresses only as far as the words are read.
fn unpack(bytes: Vec<u8>, compression: Option<Compression>) -> Result<Words<'static>> {
    let source = std::io::Cursor::new(bytes);
    let stream: Box<dyn Read> = match compression {
        None => Box::new(source),
        Some(Compression::Zlib) => Box::new(ZlibDecoder::new(source)),
        Some(Compression::Gzip) => Box::new(GzDecoder::new(source)),
        Some(Compression::Zstd) => Box::new(StreamingDecoder::new(source).map_err(damaged)?),
    };
    let mut stream = std::io::BufReader::new(stream);
    Ok(Box::new(std::iter::from_fn(move || {
        let mut word = [0; 4];
        let read = match std::io::BufRead::fill_buf(&mut stream) {
            Ok([]) => return None,
            Ok(_) => stream.read_exact(&mut word),
            Err(error) => Err(error),
        };
        Some(read.map(|()| u32::from_le_bytes(word)).map_err(damaged))
    })))
}

fn fill(cells: &mut Cells, area: Rect, mut words: Words<'_>, is_hexagon: bool) -> Result {
    let size = area.size();
    let miscounted = |found: &dyn std::fmt::Display| {
        Error::damaged(format!("its data has {found} cells for an area of {}x{}", size.x, size.y))
    };
    let mut row = Vec::new();
    for y in (0..size.y).take_while(|_| size.x != 0) {
        row.clear();
        words.by_ref().take(size.x as usize).try_for_each(|word| {
            word.map(|gid| row.push(tile(gid, is_hexagon).map_or(0, Tile::word)))
        })?;
        if row.len() < size.x as usize {
            return Err(miscounted(&(y as usize * size.x as usize + row.len())));
        }
        cells.write(area.min + IVec2::Y * y as i32, &row);
    }
    // Reading on also checks the stream's checksum.
    words.next().transpose()?.map_or(Ok(()), |_| Err(miscounted(&"too many")))
}
