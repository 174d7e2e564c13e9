//! What the readers of maps share: their images, their limits, and the proof that a map can be drawn.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use glam::{DVec2, IVec2, UVec2};

use super::Maps;
use super::own_art::{NewArt, OwnArt};
use crate::formats::at_most;
use crate::formats::fault::Fault;
use crate::formats::linked::{self, Linked, NamedImage};
use crate::kit::maps::cells::Cells;
use crate::kit::maps::kind::Kind;
use crate::kit::maps::measures;
use crate::kit::maps::patch::Patch;
use crate::{
    Art, Color, Error, Frame, Image, MapGrid, MapObject, ObjectShape, Rect, Result, Scene, Tile,
    TileKind, Tilemap, checked, limits,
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
    /// The images that could not be read, by all that decides where they are looked for.
    failures: HashMap<(PathBuf, Option<UVec2>, bool), Fault>,
    /// The frames of each image, by its address and a description of how it was cut.
    cuts: HashMap<(usize, String), (Arc<Image>, Vec<Frame>)>,
}

impl<'a, 'f> Loader<'a, 'f> {
    pub(super) fn new(earlier: &'a OwnArt, linked: &'a mut Linked<'f>) -> Self {
        let (frames, cells, kinds, texels, images, failures, cuts) = Default::default();
        let art = earlier.begin();
        Self { linked, earlier, art, frames, cells, kinds, texels, images, failures, cuts }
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
        let (first, last) = (area.min, area.max.saturating_sub(IVec2::ONE));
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
        let search = (place.0.clone(), named.size, named.is_only);
        if !self.failures.contains_key(&search) {
            match self.linked.image(from, named) {
                Ok(image) => {
                    return Ok(self
                        .images
                        .entry(place)
                        .or_insert(keyed(image, key).into())
                        .clone());
                }
                Err(error) => _ = self.failures.insert(search.clone(), error.into()),
            }
        }
        Err(self.failures[&search].error())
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
        check_texels(total)?;
        // The name finds the frames again at a reload.
        let frames = self.art.add(self.earlier, name, &art)?;
        self.texels = total;
        self.frames.extend(&frames);
        self.cuts.insert(place, (image.clone(), frames.clone()));
        Ok(frames)
    }

    /// The size that a frame will have when the reading is done.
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

    /// A tile that stands in for art which cannot be read. Drawing it gives the error.
    pub fn lost_tile(&mut self, map: &mut Tilemap, error: Error) -> Result<Tile> {
        self.linked.count_bytes(error.to_string().len())?;
        let lost = Arc::make_mut(&mut map.measures.lost);
        lost.push(error.into());
        Ok(Tile::new(measures::FIRST_LOST + lost.len() as u32 - 1))
    }

    /// The texels `source` of an image, unscaled and uncut at the origin. `source` starts within the
    /// image, and is transparent where it reaches past it.
    pub fn patch(
        &mut self,
        name: String,
        image: &Arc<Image>,
        source: Rect,
        repeat: [bool; 2],
    ) -> Result<Patch> {
        Image::checked_area(source.size())?;
        let (inside, texels) = (source.intersection(image.bounds()), self.texels);
        let is_one_frame = inside == source && source.size().max_element() <= limits::FRAME_SIDE;
        let frames = self.frames(name, image, (source, repeat), |image| {
            check_texels(texels + inside.area())?;
            if is_one_frame {
                return crate::kit::shapes::repeated(&image.crop(source), repeat).map(Art::from);
            }
            let pieces = source.pieces(UVec2::splat(limits::FRAME_SIDE));
            Ok(Art { frames: pieces.map(|it| image.crop(it).into()).collect(), ..Art::default() })
        })?;
        Ok(Patch {
            size: if is_one_frame { self.size(frames[0])? } else { source.size() },
            frames: frames.into(),
            corner: DVec2::ZERO,
            scale: DVec2::ONE,
            repeat,
            area: Rect { min: IVec2::MIN, max: IVec2::MAX },
        })
    }
}

fn check_texels(total: u64) -> Result {
    at_most("the number of texels in all tiles", total, limits::TEXELS as u64)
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
            for object in run.iter().filter(|object| object.is_shown()) {
                let drawn = self.measures.covered_by(object).and_then(|_| {
                    let ObjectShape::Tile(tile) = object.shape else { return Ok(()) };
                    trial.draw(self.measures.kind(tile.id)?.as_object(tile, 0.0, object))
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
