//! Several frames drawn as one: the shader stacks their texels before anything else is applied.

use std::ops::Range;
use std::sync::Arc;

use glam::IVec2;

use super::cuts::{check_source, frame_within};
use super::{Gallery, Origin, fill_made};
use crate::art::hints::hints;
use crate::cpu::flatten;
use crate::draw::block::{Block, PADDING};
use crate::draw::records::{self, *};
use crate::draw::sample::parts_of;
use crate::draw::tables::{ArtTable, Entry};
use crate::math::quantize::both_within;
use crate::scene::sprite::check_palette;
use crate::{Error, Frame, Palette, Rect, Result, Sprite, limits};

/// One layer of a figure. See [`Scene::draw_figure`](crate::Scene::draw_figure).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Part {
    /// Its art.
    pub frame: Frame,
    /// Texels from the figure's top-left corner to this frame's.
    pub offset: IVec2,
    /// Whether left and right are mirrored within this frame's own box.
    pub mirrored: bool,
    /// Its dye. Without one it takes the sprite's palette.
    pub palette: Option<Palette>,
}

impl From<Frame> for Part {
    fn from(frame: Frame) -> Self {
        Self { frame, offset: IVec2::ZERO, mirrored: false, palette: None }
    }
}

/// A [`Part`] whose frame and palette are in the gallery.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Layer {
    pub entry: u32,
    pub offset: IVec2,
    pub mirrored: bool,
    palette: u32,
    sheer_palette: bool,
}

impl Layer {
    /// The box of its visible texels in the figure.
    #[inline]
    fn visible(&self, frame: &FrameEntry) -> Rect {
        let mut visible = frame.visible();
        if self.mirrored {
            let width = unpair(frame.full_size).x as i32;
            (visible.min.x, visible.max.x) = (width - visible.max.x, width - visible.min.x);
        }
        visible.shifted(self.offset)
    }
}

impl Gallery {
    /// Checks the parts, and adds them together as one entry. `frame` gives its box and pivot.
    pub(super) fn figure(&mut self, frame: u32, sprite: &Sprite, parts: &[Part]) -> Result<u32> {
        if parts.len() > limits::PARTS {
            let allowed = format_args!("at most {}", limits::PARTS);
            return Err(Error::out_of_range("the figure's number of parts", parts.len(), allowed));
        }
        sprite.source.map(check_source).transpose()?;
        let first = self.layers.len();
        for &Part { frame, offset, mirrored, palette } in parts {
            let dye = palette.or(sprite.palette);
            let (entry, palette) = (self.see(frame.0)?, self.see_palette(dye)?);
            both_within("a part's offset", offset.as_dvec2(), limits::WORLD)?;
            check_palette(self.is_by_index(palette), self.entry(entry).frame.flags)?;
            let sheer_palette = dye.is_some_and(|dye| dye.sheer);
            self.layers.push(Layer { entry, offset, mirrored, palette, sheer_palette });
        }
        let (source, layers) = (sprite.source, first..self.layers.len());
        let look = self.followed.map(|_| (frame, source, self.layers[layers.clone()].to_vec()));
        if let Some(&index) = look.as_ref().and_then(|look| self.by_figure.get(look)) {
            self.layers.truncate(first);
            return Ok(index);
        }
        let entry = self.figure_entry(frame, source, layers.clone())?;
        let index = self.push(entry, Origin::Figure { frame, source, layers })?;
        self.by_figure.extend(look.map(|look| (look, index)));
        Ok(index)
    }

    /// Takes back the last entry, which is a figure that turned out not to be seen. Its frames stay.
    pub fn drop_figure(&mut self) {
        if let Some((Origin::Figure { layers, .. }, figure)) =
            self.origins.pop().zip(self.table.entries.pop())
        {
            self.shown.pop();
            self.layers.truncate(layers.start);
            self.table.parts.truncate(self.table.parts.len() - figure.frame.parts as usize);
        }
    }

    /// Adds the layers that have any texels to the table's parts.
    pub(super) fn figure_entry(
        &mut self,
        frame: u32,
        source: Option<Rect>,
        layers: Range<usize>,
    ) -> Result<Entry> {
        let maps = self.figure_maps(&self.layers[layers.clone()], source);
        let (entries, parts) = (&self.table.entries, &mut self.table.parts);
        let layers = self.layers[layers].iter().map(|it| (it, &entries[it.entry as usize].frame));
        let layers = layers.filter(|(_, art)| art.size != 0);
        let all = layers.clone().fold(Rect::default(), |all, (it, art)| all.union(it.visible(art)));
        let side = limits::FRAME_SIDE;
        let farthest = all.min.as_i64vec2().abs().max(all.size().as_i64vec2()).max_element();
        if farthest > i64::from(side) {
            let what = "the spread of the figure's parts, in texels,";
            return Err(Error::out_of_range(what, farthest, format_args!("at most {side}")));
        }

        let visible = source.map_or(all, |source| source.intersection(all));
        let mut figure = match (source, entries[frame as usize].frame) {
            (Some(source), _) => frame_within(source, visible),
            (None, FrameEntry { pivot, full_size, .. }) => {
                let (size, trim) = (pair(all.size()), signed_pair(all.min));
                FrameEntry { size, trim, pivot, full_size, ..FrameEntry::default() }
            }
        };
        // With no parts it is a plain, empty frame, whose address an effect takes for a texel's.
        if visible.is_empty() {
            return Ok(Entry::new(figure, None));
        }
        figure.address = parts.len() as u32;
        for (layer, art) in layers {
            let flag = |flag: u32, on: bool| if on { flag } else { 0 };
            parts.push(records::Part {
                address: layer.entry
                    | flag(PART_MIRRORED, layer.mirrored)
                    | flag(PART_INDEXED, art.flags & INDEXED != 0),
                size: art.size,
                offset: signed_pair(layer.visible(art).min - visible.min),
                palette: layer.palette,
            });
            figure.flags |=
                LAYERED | art.flags & (SOLID | SHEER) | flag(SHEER, layer.sheer_palette);
            figure.parts += 1;
        }
        Ok(Entry { maps, ..Entry::new(figure, None) })
    }

    /// A hint depends on the 5x5 stacked texels round it, which is too much to ask of a shader.
    /// So a figure's hints are worked out here. Its colours still come from the shared sheets.
    pub(super) fn figure_hints(&mut self, index: u32) -> Result<Arc<Block>> {
        self.derive(None, (index, 0), Product::Hints)
    }

    /// Makes the last entry, if it is a figure, a plain frame with the same texels.
    pub fn flatten_figure(&mut self) -> Result {
        /// A figure whose parts lie far apart would be mostly void.
        const LARGEST: u32 = 512 * 512;
        let index = self.table.entries.len() - 1;
        let figure = self.table.entries[index].frame;
        if unpair(figure.size).element_product() <= LARGEST
            && let Some(flat) = self.flattened(None, index as u32, 0)?
        {
            self.table.entries[index] = flat;
            self.origins[index] = Origin::Adopted;
            self.table.parts.truncate(figure.address as usize);
        }
        Ok(())
    }

    /// An entry of `art`, or else of its own table, as a plain frame: a figure's parts are stacked,
    /// and a palette is applied. `palette` is as a style holds it. It gives `None` if the entry is
    /// such a frame already.
    #[inline]
    pub fn flattened(
        &mut self,
        art: Option<&ArtTable>,
        index: u32,
        palette: u32,
    ) -> Result<Option<Entry>> {
        let entries = &art.unwrap_or(&self.table).entries;
        let frame = &entries[index as usize].frame;
        if frame.flags & LAYERED == 0 && (palette == 0 || frame.size == 0) {
            return Ok(None);
        }
        let dye = palette.checked_sub(1).map_or(0, |dye| entries[dye as usize].frame.flags);
        let flags = (frame.flags | dye) & (SOLID | SHEER);
        let frame = FrameEntry { flags, ..frame.with_visible(frame.visible()) };
        let maps = entries[index as usize].maps.clone();
        let texels = self.derive(art, (index, palette), Product::Texels)?;
        Ok(Some(Entry { maps, ..Entry::new(frame, Some(texels)) }))
    }

    fn derive(
        &mut self,
        art: Option<&ArtTable>,
        (index, palette): (u32, u32),
        product: Product,
    ) -> Result<Arc<Block>> {
        let tables = art.unwrap_or(&self.table).tables(&[]);
        let whole = &tables.entries[index as usize];
        let parts =
            if whole.frame.flags & LAYERED == 0 { &[] } else { parts_of(&whole.frame, &tables) };
        let arts = parts.iter().map(|part| part.address & ADDRESS_MASK);
        // Flat texels are quick to make again, and text that changes would leave many behind.
        let changing = matches!(product, Product::Texels)
            || arts.clone().any(|art| Self::is_changing(&self.origins, art));
        let identify = |numbers: &mut Vec<u64>| {
            tables.identity(index, palette, numbers);
            numbers.push(product as u64);
        };
        self.derived.block(identify, changing, || {
            fill_made(arts.map(|art| &tables.entries[art as usize]).chain([whole]));
            let texels = flatten(&tables, index, palette);
            let words = match product {
                Product::Texels => texels,
                Product::Hints => {
                    hints(&texels[PADDING..texels.len() - PADDING], unpair(whole.frame.size))
                }
            };
            Block::new(Arc::default(), words)
        })
    }
}

/// What is worked out from a figure's stacked texels.
#[derive(Clone, Copy)]
enum Product {
    Hints,
    Texels,
}
