//! The binary form: numbered blocks of little-endian fields.

use glam::IVec2;

use super::{CHARSETS, Character, Description};
use crate::{Error, Rect, Result};

/// `bytes` follow the signature.
pub(super) fn parse(bytes: &[u8]) -> Result<Description> {
    let cut_off = || Error::damaged("the file is damaged or cut off");
    let (&version, mut rest) = bytes.split_first().ok_or_else(cut_off)?;
    if version != 3 {
        return Err(Error::unsupported(format!(
            "the binary font's version is {version}, but it must be 3"
        )));
    }
    let mut font = Description::default();
    while !rest.is_empty() {
        let (header, after) = rest.split_first_chunk::<5>().ok_or_else(cut_off)?;
        let block;
        (block, rest) = after.split_at_checked(long(header, 1) as usize).ok_or_else(cut_off)?;
        // The format's description numbers its bits from the top, and not every tool does.
        match (header[0], block.len()) {
            (1, 14..) => {
                let is_unicode = block[2] & 0x42 != 0;
                let charset = CHARSETS.iter().find(|charset| !is_unicode && charset.0 == block[3]);
                (font.code_page, font.outlined) = (charset.map(|set| set.2), block[13] != 0);
            }
            (2, 15..) => {
                font.line_height = Some(short(block, 0));
                font.page_size = Some([4, 6].map(|at| short(block, at).into()).into());
                font.packed = block[10] & 0x81 != 0;
                font.contents = [12, 13, 14, 11].map(|at| block[at]);
            }
            (3, _) => {
                let names = super::text(block);
                font.pages = (0..=255).zip(names.split_terminator('\0').map(Into::into)).collect();
            }
            (4, length) if length % 20 == 0 => font.characters.extend(block.chunks(20).map(glyph)),
            (5, length) if length % 10 == 0 => {
                let pair = |pair| ([long(pair, 0), long(pair, 4)], short(pair, 8) as i16);
                font.kerning.extend(block.chunks(10).map(pair));
            }
            _ => return Err(cut_off()),
        }
    }
    Ok(font)
}

fn glyph(record: &[u8]) -> Character {
    let [x, y, width, height, left, top, advance] =
        [4, 6, 8, 10, 12, 14, 16].map(|at| short(record, at));
    Character {
        id: long(record, 0),
        area: Rect::new(x.into(), y.into(), width.into(), height.into()),
        offset: IVec2::new((left as i16).into(), (top as i16).into()),
        advance: advance as i16,
        page: record[18].into(),
        channels: record[19],
    }
}

fn short(bytes: &[u8], at: usize) -> u16 {
    u16::from_le_bytes([bytes[at], bytes[at + 1]])
}

fn long(bytes: &[u8], at: usize) -> u32 {
    u32::from(short(bytes, at)) | u32::from(short(bytes, at + 2)) << 16
}
