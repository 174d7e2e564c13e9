//! The cells of a tile layer.

use std::io::Read;

use base64::prelude::*;
use flate2::read::{GzDecoder, ZlibDecoder};
use glam::{IVec2, UVec2};
use ruzstd::decoding::StreamingDecoder;

use super::{CELLS, Reader};
use crate::formats::tiled::node::{Node, wrong};
use crate::formats::{at_most, unreadable};
use crate::kit::maps::cells::Cells;
use crate::{Error, Rect, Result, checked, limits};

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

impl Reader<'_, '_> {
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
                false => Box::new(tiles.iter().map(|tile| Ok(tile.whole("gid")?.unwrap_or(0)))),
            };
            fill(&mut cells, area, words)?;
        }
        Ok(cells)
    }

    /// The cells of a layer or a chunk, counted against the limit before any is decoded.
    fn claim(&mut self, block: &Node<'_>) -> Result<Rect> {
        let size = UVec2::new(block.require("width")?, block.require("height")?);
        let corner = IVec2::new(block.whole("x")?.unwrap_or(0), block.whole("y")?.unwrap_or(0));
        for cell in [corner.as_dvec2(), corner.as_dvec2() + size.as_dvec2() - 1.0] {
            let pixels = cell * self.map.cell_size.as_dvec2();
            checked::pair("a cell's position in pixels", pixels, limits::WORLD)?;
        }
        let (area, chunk) =
            (Rect::new(corner.x, corner.y, size.x, size.y), i64::from(Cells::CHUNK));
        let chunks = (area.max.as_i64vec2() + chunk - 1).div_euclid([chunk; 2].into())
            - area.min.as_i64vec2().div_euclid([chunk; 2].into());
        self.cell_count += (chunks * chunk).element_product() as u64;
        at_most("the number of cells in all layers", self.cell_count, CELLS).map(|()| area)
    }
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
    items.filter(|item| !item.is_empty()).map(|item| {
        // Tools with signed integers write a flipped tile as a negative number.
        let word = item.parse().or_else(|_| item.parse().map(i32::cast_unsigned));
        word.map_err(|_| wrong("a cell", item, "a tile's number"))
    })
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

fn fill(cells: &mut Cells, area: Rect, mut words: Words<'_>) -> Result {
    let size = area.size();
    let miscounted = |found: &dyn std::fmt::Display| {
        Error::damaged(format!("its data has {found} cells for an area of {}x{}", size.x, size.y))
    };
    let mut row = Vec::new();
    for y in (0..size.y).take_while(|_| size.x != 0) {
        row.clear();
        words
            .by_ref()
            .take(size.x as usize)
            .try_for_each(|word| word.map(|word| row.push(word)))?;
        if row.len() < size.x as usize {
            return Err(miscounted(&(y as usize * size.x as usize + row.len())));
        }
        cells.write(area.min + IVec2::Y * y as i32, &row);
    }
    // Reading on also checks the stream's checksum.
    words.next().transpose()?.map_or(Ok(()), |_| Err(miscounted(&"too many")))
}
