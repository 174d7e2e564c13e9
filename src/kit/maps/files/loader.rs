//! What the readers of maps share: their images, their limits, and the proof that a map can be drawn.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use glam::{DVec2, UVec2};

use super::Maps;
use super::own_art::{NewArt, OwnArt};
use crate::formats::at_most;
use crate::formats::fault::Fault;
use crate::formats::linked::{self, Linked, NamedImage};
use crate::kit::maps::cells::Cells;
use crate::kit::maps::kind::Kind;
use crate::kit::maps::{Backdrop, measures};
use crate::{
    Art, Color, Frame, Image, MapGrid, MapObject, ObjectShape, Rect, Result, Scene, TileKind,
    Tilemap, checked, limits,
};

/// Cells in all of a file's layers, rounded out to whole chunks: 16 layers of 4096x4096, in 1 GiB.
const CELLS: u64 = 1 << 28;
/// Ids of tiles in all the maps of one world. An id that is not used takes memory too.
const KINDS: u64 = 1 << 22;

pub(in crate::kit::maps) struct Loader<'a, 'f> {
    pub linked: &'a mut Linked<'f>,
    earlier: &'a OwnArt,
    art: NewArt,
    frames: Vec<Frame>,
    cells: u64,
    kinds: u64,
    texels: u64,
    /// By path and key colour.
    images: HashMap<(PathBuf, Option<Color>), Arc<Image>>,
    /// The frames of each image, by its address and a description of how it was cut.
    cuts: HashMap<(usize, String), (Arc<Image>, Vec<Frame>)>,
}

impl<'a, 'f> Loader<'a, 'f> {
    pub(super) fn new(earlier: &'a OwnArt, linked: &'a mut Linked<'f>) -> Self {
        let (frames, cells, kinds, texels, images, cuts) = Default::default();
        Self { linked, earlier, art: earlier.begin(), frames, cells, kinds, texels, images, cuts }
    }

    pub(super) fn finish(self, mut maps: Maps) -> (Maps, NewArt) {
        let frames = Arc::new(self.frames);
        maps.iter_mut().for_each(|(_, map)| map.own_frames = frames.clone());
        (maps, self.art)
    }

    pub fn new_map(&self, grid: MapGrid) -> Tilemap {
        Tilemap { owner: self.earlier.owner.clone(), ..Tilemap::on_grid(&self.earlier.atlas, grid) }
    }

    /// Counts a map that has been read, and lets its later errors name its file.
    pub fn finish_map(&mut self, mut map: Tilemap, path: &Path) -> Result<Tilemap> {
        self.kinds += map.measures.kinds.len() as u64;
        map.measures.file = Some(path.into());
        at_most("the number of tile ids in all maps", self.kinds, KINDS).map(|()| map)
    }

    /// Counts a block of cells against the limits, before any of them is decoded.
    pub fn claim(&mut self, grid: MapGrid, area: Rect) -> Result {
        let (first, last) = (area.min, area.max.saturating_sub(glam::IVec2::ONE));
        for corner in [first, last, first.with_x(last.x), first.with_y(last.y)] {
            grid.check(corner)?;
        }
        let chunk = glam::I64Vec2::splat(Cells::CHUNK.into());
        let chunks = (area.max.as_i64vec2() + chunk - 1).div_euclid(chunk)
            - first.as_i64vec2().div_euclid(chunk);
        self.cells += (chunks * chunk).element_product() as u64;
        at_most("the number of cells in all layers", self.cells, CELLS)
    }

    /// An image that the file at `from` names, in which exactly the colour `key` is transparent.
    pub fn image(
        &mut self,
        from: &Path,
        named: NamedImage<'_>,
        key: Option<Color>,
    ) -> Result<Arc<Image>> {
        let place = (linked::tidy(&linked::resolve(from, named.name.unwrap_or_default())), key);
        if let Some(image) = self.images.get(&place) {
            return Ok(image.clone());
        }
        let image = Arc::new(keyed(self.linked.image(from, named)?, key));
        Ok(self.images.entry(place).or_insert(image).clone())
    }

    /// The frames that `cut` makes of an image. It runs once for each image and `how`.
    pub fn frames(
        &mut self,
        name: String,
        image: &Arc<Image>,
        how: impl std::fmt::Debug,
        cut: impl FnOnce(&Image) -> Result<Art>,
    ) -> Result<Vec<Frame>> {
        let place = (Arc::as_ptr(image).addr(), format!("{name} {how:?}"));
        if let Some((_, frames)) = self.cuts.get(&place) {
            return Ok(frames.clone());
        }
        let art = cut(image)?;
        let total = self.texels + art.frames.iter().map(|it| it.image.bounds().area()).sum::<u64>();
        at_most("the number of texels in all tiles", total, limits::TEXELS as u64)?;
        // The name finds the frames again at a reload.
        let frames = self.art.add(self.earlier, name, &art)?;
        self.texels = total;
        self.frames.extend(&frames);
        self.cuts.insert(place, (image.clone(), frames.clone()));
        Ok(frames)
    }

    /// The size that a frame will have when the reading is done.
    #[cfg(feature = "tiled")]
    pub fn size(&self, frame: Frame) -> Result<UVec2> {
        self.art.size(&self.earlier.atlas, frame)
    }

    /// Gives a map its kind of tile `id`, which is above all that it has.
    pub fn put_kind(&self, map: &mut Tilemap, id: u64, mut kind: TileKind) -> Result {
        at_most("a tile's number", id + 1, limits::FRAMES as u64)?;
        kind.animation = kind.animation.keeping(&map.owner);
        let kind = Kind::new(&map.atlas, kind)?;
        let kinds = Arc::make_mut(&mut map.measures.kinds);
        kinds.resize(id as usize, None);
        kinds.push(Some(Box::new(kind)));
        Ok(())
    }

    /// Gives a layer its image, in pieces if no frame can hold it.
    pub fn set_backdrop(&mut self, map: &mut Tilemap, layer: usize, image: &Arc<Image>) -> Result {
        let (name, repeat) =
            (format!("layer {}", map.layers[layer].name), map.layers[layer].repeat);
        let areas = Vec::from_iter(image.bounds().pieces(UVec2::splat(limits::FRAME_SIDE)));
        let frames = self.frames(name, image, repeat, |image| match areas.len() {
            ..=1 => crate::kit::shapes::repeated(image, repeat).map(Art::from),
            _ => {
                let frames = areas.iter().map(|&area| image.crop(area).into()).collect();
                Ok(Art { frames, ..Art::default() })
            }
        })?;
        match frames[..] {
            [whole] => map.layers[layer].image = Some(whole),
            _ => {
                let pieces = areas.into_iter().zip(frames).collect();
                map.contents_mut(layer)?.backdrop = Backdrop { size: image.size(), pieces };
            }
        }
        Ok(())
    }
}

pub(in crate::kit::maps) fn keyed(mut image: Image, key: Option<Color>) -> Image {
    let matching = image.pixels_mut().iter_mut().filter(|texel| Some(**texel) == key);
    matching.for_each(|texel| *texel = Color::TRANSPARENT);
    image
}

impl Tilemap {
    /// Whether a layer is drawn as its file has it.
    pub(in crate::kit::maps) fn is_shown(&self, layer: usize) -> bool {
        self.lineage(layer).all(|it| it.visible && it.opacity > 0.0 && it.tint.a != 0)
    }

    /// Refuses the file for what is wrong with a layer that is shown. A hidden layer keeps the error
    /// for when it is drawn.
    pub(in crate::kit::maps) fn excuse_if_hidden(
        &mut self,
        layer: usize,
        outcome: Result,
    ) -> Result {
        match outcome {
            Err(error) if !self.is_shown(layer) => {
                let error = error.within(format_args!("the layer {:?}", self.layers[layer].name));
                self.contents_mut(layer).map(|contents| contents.fault = Some(Fault::from(error)))
            }
            outcome => outcome,
        }
    }

    /// Gives a layer what its file holds. If it is shown, all of that has to be drawable.
    pub(in crate::kit::maps) fn fill(
        &mut self,
        layer: usize,
        cells: Cells,
        objects: Vec<MapObject>,
    ) -> Result {
        let (is_shown, size) = (self.is_shown(layer), self.layer_grid(layer).cell_size());
        let (mut trial, mut scaled) = (Scene::new(&self.atlas, [1, 1])?, HashSet::new());
        let mut reach = Rect::default();
        for tile in cells.tiles() {
            reach = reach.union(match self.measures.kind(tile.id) {
                Ok(kind)
                    if is_shown && kind.description().size.is_some() && scaled.insert(tile) =>
                {
                    trial.draw(kind.in_cell(tile, 0.0)).map(|()| kind.reach_of(tile))?
                }
                Ok(kind) => kind.reach_of(tile),
                Err(error) if is_shown => return Err(error),
                Err(_) => Rect::new(0, -(size.y as i32), size.x, size.y),
            });
        }
        for run in objects.chunks(super::super::RUN).filter(|_| is_shown) {
            trial.clear();
            for object in run.iter().filter(|object| !object.hidden) {
                let ObjectShape::Tile(tile) = object.shape else { continue };
                let drawn = self.measures.kind(tile.id).and_then(|kind| {
                    kind.covered_by(object)?;
                    trial.draw(kind.as_object(tile, 0.0, object))
                });
                drawn.map_err(|error| error.within(format_args!("object {}", object.id)))?;
            }
        }
        if is_shown {
            checked::pixel("its offset", self.layer_origin(layer))?;
            // The middle of the widest view has to be able to line up with the parallax origin.
            let origin = self.settings.parallax_origin.unwrap_or_default().abs();
            let parallax: DVec2 = self.lineage(layer).map(|it| it.parallax).product();
            let reach = (origin + f64::from(limits::VIEW_SIDE / 2)) * (parallax - 1.0);
            checked::pixel("the effect of its parallax", reach)?;
        }
        self.measures.extents[layer] =
            measures::Extent { reach, runs: self.measures.runs(&objects) };
        let contents = self.contents_mut(layer)?;
        (contents.cells, contents.objects) = (cells, objects);
        Ok(())
    }
}
