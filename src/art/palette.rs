//! Palette swaps: small lookup tables that the atlas holds as it does texels.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::store::{Key, Stored, Texels};
use crate::draw::blend::ALPHA;
use crate::draw::block::{Block, PADDING, padded};
use crate::draw::records::{FIRST_HASH, FrameEntry, PALETTE_BY_INDEX, SECOND_HASH, SHEER};
use crate::draw::sample::palette_slot;
use crate::draw::tables::Entry;
use crate::{Atlas, Color, Error, Result, limits};

/// A change of colours that the shader applies to a sprite. Colours that it does not name stay.
///
/// ```
/// use quarrel::{Atlas, Color};
/// let red_to_blue = Atlas::new().palette_by_color(&[(Color::hex(0xcc3322), Color::hex(0x2255cc))])?;
/// # Ok::<(), quarrel::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Palette {
    pub(crate) key: Key,
    /// Whether any new colour is translucent.
    pub(crate) sheer: bool,
}

impl Atlas {
    /// A palette of `(from, to)` colours. A texel matches on red, green and blue, and keeps its
    /// opacity, multiplied by that of the new colour.
    pub fn palette_by_color(&self, swaps: &[(Color, Color)]) -> Result<Palette> {
        let swaps = distinct(swaps.iter().map(|&(from, to)| (from.word() | ALPHA, to)))?;
        let least = (swaps.len() * 2).next_power_of_two().ilog2().max(1);
        let table = (least..PALETTE_BY_INDEX).find_map(|bits| Some((bits, cuckoo(&swaps, bits)?)));
        let (bits, slots) = table.ok_or_else(|| {
            Error::invalid(format!("these {} colours do not fit one palette", swaps.len()))
        })?;
        self.add_palette(slots.as_flattened(), bits, &swaps)
    }

    /// A palette of `(index, to)` pairs, for indexed art such as an indexed Aseprite file.
    /// It tells apart two indices of the same colour.
    pub fn palette_by_index(&self, swaps: &[(u8, Color)]) -> Result<Palette> {
        let swaps = distinct(swaps.iter().map(|&(index, to)| (index.into(), to)))?;
        let table: [u32; 256] =
            std::array::from_fn(|i| swaps.get(&(i as u32)).copied().unwrap_or(0));
        self.add_palette(&table, PALETTE_BY_INDEX, &swaps)
    }

    /// Makes a handle invalid, and frees the palette once no scene or pool uses it.
    pub fn remove_palette(&self, palette: Palette) -> Result {
        let held = self.store().remove(palette.key);
        held.map(drop)
    }

    fn add_palette(&self, words: &[u32], kind: u32, swaps: &BTreeMap<u32, u32>) -> Result<Palette> {
        let mut table = padded(words.len());
        table[PADDING..][..words.len()].copy_from_slice(words);
        let sheer = swaps.values().any(|to| (1..255).contains(&(to >> 24)));
        let flags = if sheer { SHEER } else { 0 };
        let frame = FrameEntry { address: kind << 28, flags, ..FrameEntry::default() };
        let texels = Some(self.counted(Block::new(Arc::default(), table)));
        let entry = Entry { frame, texels, ..Entry::default() };
        let stored = Arc::new(Stored { entry, facing: 0.0, texels: Texels::Shared });
        Ok(Palette { key: self.store().insert(stored, false)?, sheer })
    }
}

/// The swaps as words. A table's 0 means "keep", so a swap to nothing is written as 1.
fn distinct(swaps: impl Iterator<Item = (u32, Color)>) -> Result<BTreeMap<u32, u32>> {
    let mut table = BTreeMap::new();
    for (from, to) in swaps {
        let word = if to.a == 0 { 1 } else { to.word() };
        if table.insert(from, word).is_some_and(|earlier| earlier != word) {
            let from = if from < 256 {
                format!("index {from}")
            } else {
                Color::from_word(from).to_string()
            };
            return Err(Error::invalid(format!("the palette gives {from} two different colours")));
        }
        if table.len() > limits::PALETTE {
            let allowed = format_args!("at most {}", limits::PALETTE);
            return Err(Error::out_of_range(
                "the palette's number of colours",
                table.len(),
                allowed,
            ));
        }
    }
    Ok(table)
}

/// A cuckoo hash table of `[from, to]` slots: a shader finds any colour in two tries, with no loop.
fn cuckoo(swaps: &BTreeMap<u32, u32>, bits: u32) -> Option<Vec<[u32; 2]>> {
    let mut slots = vec![[0; 2]; 1 << bits];
    for (&from, &to) in swaps {
        let (mut homeless, mut slot) = ([from, to], palette_slot(from, FIRST_HASH, bits));
        (0..2 * swaps.len() + 2).find(|_| {
            std::mem::swap(&mut homeless, &mut slots[slot as usize]);
            // Of the evicted colour's two slots, the one that it was not in.
            slot ^= palette_slot(homeless[0], FIRST_HASH, bits)
                ^ palette_slot(homeless[0], SECOND_HASH, bits);
            homeless[0] == 0
        })?;
    }
    Some(slots)
}
