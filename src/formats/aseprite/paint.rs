//! Flattens a frame's cels into one image.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::io::Read;

use flate2::bufread::ZlibDecoder;
use glam::{IVec2, UVec2};

use super::blend::{Blend, scale};
use super::cursor::{Cursor, damaged};
use super::document::{Cel, Document, Encoding, Mode, TileMasks, Tileset};
use super::plan::{Item, Stack};
use crate::formats::{at_most, texels};
use crate::{ArtFrame, Color, Image, Rect, Result, limits};

pub(super) struct Painter<'a> {
    document: &'a Document<'a>,
    /// Each tileset with its inflated texels, by id.
    tilesets: BTreeMap<u32, (&'a Tileset<'a>, Vec<u8>)>,
}

impl<'a> Painter<'a> {
    pub fn new(document: &'a Document<'a>) -> Result<Self> {
        let area = |tileset: &Tileset| texels(tileset.tile_size) * u64::from(tileset.count);
        let total = document.tilesets.values().map(area).fold(0, u64::saturating_add);
        at_most("the number of texels in all tilesets", total, limits::TEXELS as u64)?;
        let mut tilesets = BTreeMap::new();
        for (&id, tileset) in &document.tilesets {
            let length = area(tileset) as usize * document.mode.texel_bytes();
            tilesets.insert(id, (tileset, inflate(tileset.data, length)?));
        }
        Ok(Self { document, tilesets })
    }

    /// Paints a frame and trims it. `palette` is an index into the document's palettes.
    pub fn frame(&self, stack: &Stack, palette: usize) -> Result<ArtFrame> {
        let Surface { bounds, colors, indices } =
            self.stack(stack, &self.document.palettes[palette])?;
        let whole = Image::new(bounds.size(), colors)?;
        let visible = whole.visible_bounds();
        Ok(ArtFrame {
            indices: indices.map(|indices| whole.cut(&indices, visible).into()),
            offset: (bounds.min + visible.min).as_uvec2(),
            size: self.document.size,
            ..whole.crop(visible).into()
        })
    }

    fn stack(&self, stack: &Stack, palette: &[Color]) -> Result<Surface> {
        let mut surface = Surface::new(stack.bounds, self.document.mode);
        for item in &stack.items {
            match item {
                Item::Cel { cel, bounds, .. } => self.cel(&mut surface, cel, *bounds, palette)?,
                Item::Group { layer, stack } => {
                    let (layer, group) =
                        (&self.document.layers[*layer], self.stack(stack, palette)?);
                    surface.paint(group.bounds, layer.blend, layer.opacity, |at| group.get(at));
                }
            }
        }
        Ok(surface)
    }

    fn cel(&self, surface: &mut Surface, cel: &Cel, bounds: Rect, palette: &[Color]) -> Result {
        let Document { mode, layers, pictures, .. } = self.document;
        let (layer, picture) = (&layers[cel.layer], &pictures[cel.picture]);
        let count = texels(picture.size) as usize;
        let length = count * mode.texel_bytes();
        let data = match picture.encoding {
            Encoding::Raw => Cow::Borrowed(Cursor(picture.data).take(length)?),
            Encoding::Compressed => inflate(picture.data, length)?.into(),
            Encoding::Tilemap(_) => inflate(picture.data, count * 4)?.into(),
        };
        let texel = |bytes: &[u8], place: usize| match *mode {
            Mode::Rgba => {
                let [r, g, b, a] = bytes.as_chunks().0[place];
                Some((Color::rgba(r, g, b, a), 0))
            }
            Mode::Grey => {
                let [value, alpha] = bytes.as_chunks().0[place];
                Some((Color::rgba(value, value, value, alpha), 0))
            }
            Mode::Indexed { transparent } => {
                let index = bytes[place];
                let color = palette.get(usize::from(index))?;
                (index != transparent || layer.background).then_some((*color, index))
            }
        };
        let opacity = scale(cel.opacity.into(), layer.opacity.into()) as u8;
        let in_cel = |at: IVec2| (at - cel.at).as_uvec2();
        match (picture.encoding, layer.tileset.and_then(|id| self.tilesets.get(&id))) {
            (Encoding::Tilemap(masks), Some((tileset, tiles))) => {
                surface.paint(bounds, layer.blend, opacity, |at| {
                    let (tile, within) =
                        (in_cel(at) / tileset.tile_size, in_cel(at) % tileset.tile_size);
                    let word = u32::from_le_bytes(data.as_chunks().0[place(tile, picture.size)]);
                    texel(tiles, place_in_tileset(tileset, masks, word, within)?)
                });
            }
            _ => surface.paint(bounds, layer.blend, opacity, |at| {
                texel(&data, place(in_cel(at), picture.size))
            }),
        }
        Ok(())
    }
}

/// Where a position lies in values that are stored row by row.
fn place(at: UVec2, size: UVec2) -> usize {
    at.y as usize * size.x as usize + at.x as usize
}

/// Which texel of the tileset the tile `word` shows at `at`, if any.
fn place_in_tileset(
    tileset: &Tileset,
    masks: TileMasks,
    word: u32,
    mut at: UVec2,
) -> Option<usize> {
    let (id, size) = ((word & masks.id).checked_shr(masks.id.trailing_zeros())?, tileset.tile_size);
    if word & masks.flip_x != 0 {
        at.x = size.x - 1 - at.x;
    }
    if word & masks.flip_y != 0 {
        at.y = size.y - 1 - at.y;
    }
    if word & masks.flip_diagonal != 0 {
        at = UVec2::new(at.y, at.x);
    }
    let exists = id < tileset.count && (id != 0 || !tileset.zero_is_empty);
    (exists && at.cmplt(size).all()).then(|| place(at + UVec2::new(0, id * size.y), size))
}

/// Inflates exactly `length` bytes. Memory grows with what the data yields, not with the claim.
fn inflate(data: &[u8], length: usize) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    if length != 0 {
        // Asking for one byte more reaches the checksum, or shows that there is too much.
        let read = ZlibDecoder::new(data).take(length as u64 + 1).read_to_end(&mut bytes);
        read.map_err(|error| damaged(&error).with_source(error))?;
    }
    if bytes.len() != length {
        return Err(damaged(format_args!("a picture does not inflate to its {length} bytes")));
    }
    Ok(bytes)
}

/// A colour, and its palette index in an indexed file.
type Texel = (Color, u8);

/// A part of the canvas.
struct Surface {
    bounds: Rect,
    colors: Vec<Color>,
    /// The topmost visible index at each texel, or the transparent one.
    indices: Option<Vec<u8>>,
}

impl Surface {
    fn new(bounds: Rect, mode: Mode) -> Self {
        let count = texels(bounds.size()) as usize;
        let indices = match mode {
            Mode::Indexed { transparent } => Some(vec![transparent; count]),
            Mode::Rgba | Mode::Grey => None,
        };
        Self { bounds, colors: bytemuck::zeroed_vec(count), indices }
    }

    fn place(&self, at: IVec2) -> usize {
        place((at - self.bounds.min).as_uvec2(), self.bounds.size())
    }

    fn get(&self, at: IVec2) -> Option<Texel> {
        let place = self.place(at);
        Some((self.colors[place], self.indices.as_ref().map_or(0, |indices| indices[place])))
    }

    /// Blends `source` over `area`, which lies within the bounds.
    fn paint(
        &mut self,
        area: Rect,
        blend: Blend,
        opacity: u8,
        source: impl Fn(IVec2) -> Option<Texel>,
    ) {
        for y in area.min.y..area.max.y {
            let row = self.place(IVec2::new(area.min.x, y));
            for (place, x) in (row..).zip(area.min.x..area.max.x) {
                let Some((color, index)) = source(IVec2::new(x, y)) else { continue };
                let color = color.with_alpha(scale(color.a.into(), opacity.into()) as u8);
                if color.a != 0 {
                    self.colors[place] = blend.apply(self.colors[place], color);
                    if let Some(indices) = &mut self.indices {
                        indices[place] = index;
                    }
                }
            }
        }
    }
}
