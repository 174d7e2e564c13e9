//! Tilemaps.

mod cells;
mod draw;
#[cfg(any(feature = "ldtk", feature = "tiled"))]
pub(crate) mod files;
mod grid;
mod kind;
#[cfg(feature = "ldtk")]
mod ldtk;
mod measures;
mod model;
mod object;
mod patch;
#[cfg(feature = "tiled")]
mod tiled;
mod walls;

use std::sync::Arc;

use glam::{DVec2, IVec2, UVec2};

use crate::formats::fault::Fault;
use crate::{Atlas, Error, Frame, FrameOwner, IntoPoint, Rect, Result, Sheet, limits};
use cells::Cells;
pub use grid::{MapGrid, Orientation, Stagger};
use kind::Kind;
use measures::{Extent, Measures, Newer};
pub use model::{MapLayer, MapSettings, Tile, TileKind};
pub use object::{MapObject, ObjectArt, ObjectShape, Properties, Property};
use patch::Patch;
#[cfg(any(feature = "ldtk", feature = "tiled"))]
pub use {crate::formats::level::Level, files::world::MapWorld};

/// Objects that are culled together.
const RUN: usize = 64;

/// Layers of tiles on an endless grid, with objects and images among them. It takes memory only
/// where it has tiles, and drawing it costs only what can be seen. A clone shares each layer's
/// contents until it changes them. It follows frames that are replaced, whatever their new size.
///
/// Art that it read from a file leaves the atlas when the map, its clones and any clones of its
/// [kinds' animations](TileKind::animation) have been dropped. Art that the game added stays.
///
/// ```
/// # use quarrel::*;
/// # let atlas = Atlas::new();
/// # let sheet = atlas.add(&Image::from_fn([16, 16], |_| Color::WHITE)?.into())?;
/// let mut map = Tilemap::new(&atlas, [16, 16])?;
/// let grass = map.add_sheet(&sheet)?;
/// let ground = map.add_layer(MapLayer::new("ground"));
/// for cell in Rect::new(0, 0, 20, 12).pixels() {
///     map.set(ground, cell, Tile::new(grass))?;
/// }
/// let mut scene = Scene::new(&atlas, [320, 180])?;
/// scene.draw_map(&map, [0.0, 0.0], 0.0)?;
/// # Ok::<(), quarrel::Error>(())
/// ```
#[derive(Clone)]
pub struct Tilemap {
    atlas: Atlas,
    grid: MapGrid,
    bounds: Rect,
    settings: MapSettings,
    measures: Measures,
    newer: Newer,
    layers: Vec<MapLayer>,
    /// One for each of `layers`.
    contents: Vec<Arc<Contents>>,
    /// What reading its file added to the atlas.
    own_frames: Arc<Vec<Frame>>,
    owner: FrameOwner,
}

#[derive(Clone, Default)]
struct Contents {
    cells: Cells,
    objects: Vec<MapObject>,
    /// The game's own number for each cell.
    values: Cells,
    /// `None` for the map's.
    grid: Option<MapGrid>,
    /// An image from its file that is larger than a frame, or is scaled or cut.
    backdrop: Option<Patch>,
    /// Why a layer that its file hides cannot be drawn.
    fault: Option<Fault>,
}

impl Tilemap {
    /// An empty map whose art is in `atlas`, with rectangular cells of this many pixels.
    pub fn new(atlas: &Atlas, cell_size: impl Into<UVec2>) -> Result<Self> {
        Ok(Self::on_grid(atlas, MapGrid::new(cell_size, Orientation::Orthogonal)?))
    }

    /// An empty map with cells of any shape.
    pub fn on_grid(atlas: &Atlas, grid: MapGrid) -> Self {
        Self {
            atlas: atlas.clone(),
            grid,
            bounds: Rect::default(),
            settings: MapSettings::default(),
            measures: Measures { version: atlas.geometry_version(), ..Measures::default() },
            newer: Newer::default(),
            layers: Vec::new(),
            contents: Vec::new(),
            own_frames: Arc::default(),
            owner: FrameOwner::new(atlas),
        }
    }

    /// Where its cells lie.
    pub fn grid(&self) -> MapGrid {
        self.grid
    }

    /// Where one layer's cells lie. Only the layers of an LDtk level may differ from the map.
    pub fn layer_grid(&self, layer: usize) -> MapGrid {
        self.contents.get(layer).and_then(|contents| contents.grid).unwrap_or(self.grid)
    }

    /// Pixels along each side of a cell.
    pub fn cell_size(&self) -> UVec2 {
        self.grid.cell_size()
    }

    /// The cell that holds a point, which is in pixels from a layer's origin.
    pub fn cell_at<K>(&self, point: impl IntoPoint<K>) -> IVec2 {
        self.grid.cell_at(point)
    }

    /// The box around its [`bounds`](Self::bounds), in pixels from its origin.
    pub fn pixel_bounds(&self) -> Rect {
        self.grid.pixels(self.bounds)
    }

    /// The cells that its file gives it, and any that have been given a tile since.
    pub fn bounds(&self) -> Rect {
        self.bounds
    }

    /// The settings that apply to every layer.
    pub fn settings(&self) -> &MapSettings {
        &self.settings
    }

    /// Lets the game change the settings that apply to every layer.
    pub fn settings_mut(&mut self) -> &mut MapSettings {
        &mut self.settings
    }

    /// Hands the game the frames that reading its file added to the atlas. From then on they
    /// outlive the map, and stay until they are [removed](Atlas::remove).
    pub fn own_frames(&self) -> &[Frame] {
        self.owner.disown();
        &self.own_frames
    }

    /// Makes each of a sheet's frames a kind of tile, and gives the first one's id. Ids count from 0.
    pub fn add_sheet(&mut self, sheet: &Sheet) -> Result<u32> {
        self.append(sheet.frames().iter().map(|&frame| frame.into()))
    }

    /// Adds one kind of tile, such as an [`Animation`](crate::Animation), and gives its id.
    pub fn add_kind(&mut self, kind: impl Into<TileKind>) -> Result<u32> {
        self.append([kind.into()].into_iter())
    }

    fn append(&mut self, kinds: impl ExactSizeIterator<Item = TileKind>) -> Result<u32> {
        let first = self.measures_mut()?.kinds.len();
        let total = first + kinds.len();
        if total > limits::FRAMES {
            let allowed = format_args!("at most {}", limits::FRAMES);
            return Err(Error::out_of_range("the map's number of kinds of tile", total, allowed));
        }
        let measured = |kind| Ok(Some(Box::new(Kind::new(&self.atlas, kind)?)));
        let kinds: Vec<_> = kinds.map(measured).collect::<Result<_>>()?;
        Arc::make_mut(&mut self.measures.kinds).extend(kinds);
        Ok(first as u32)
    }

    /// What the tiles of this id look like and mean.
    pub fn kind(&self, id: u32) -> Option<&TileKind> {
        self.measures.kind(id).ok().map(Kind::description)
    }

    /// Adds an empty layer above the others, and gives its index.
    pub fn add_layer(&mut self, layer: MapLayer) -> usize {
        self.layers.push(layer);
        self.contents.push(Arc::default());
        self.measures.extents.push(Extent::default());
        self.newer = Newer::default();
        self.layers.len() - 1
    }

    /// Its layers, from the back to the front. A group comes before its members.
    pub fn layers(&self) -> &[MapLayer] {
        &self.layers
    }

    /// Lets the game change how its layers are drawn.
    pub fn layers_mut(&mut self) -> &mut [MapLayer] {
        &mut self.layers
    }

    /// The index of the first layer of this name.
    pub fn find_layer(&self, name: &str) -> Result<usize> {
        let names = || self.layers.iter().map(|layer| &*layer.name);
        let found = names().position(|other| other == name);
        found.ok_or_else(|| Error::unknown_name("map layer", name, names()))
    }

    /// Pixels from the map's origin to a layer's: its offset and those of its groups.
    pub fn layer_origin(&self, layer: usize) -> DVec2 {
        self.lineage(layer).map(|layer| layer.offset).sum()
    }

    /// The scene's layer on which one of its layers is drawn: the sum of its number and its groups'.
    pub fn scene_layer(&self, layer: usize) -> i32 {
        self.lineage(layer).fold(0, |sum, level| sum.saturating_add(level.layer))
    }

    /// A layer, its group, that one's group and so on.
    fn lineage(&self, layer: usize) -> impl Iterator<Item = &MapLayer> {
        let group = |&index: &usize| self.layers.get(index)?.group.filter(|&group| group < index);
        std::iter::successors(Some(layer), group).filter_map(|index| self.layers.get(index))
    }

    /// The tile in a cell of a layer.
    pub fn get(&self, layer: usize, cell: impl Into<IVec2>) -> Option<Tile> {
        self.contents.get(layer)?.cells.get(cell.into())
    }

    /// Puts a tile in a cell of a layer, or with `None`, empties the cell.
    pub fn set(
        &mut self,
        layer: usize,
        cell: impl Into<IVec2>,
        tile: impl Into<Option<Tile>>,
    ) -> Result {
        let (cell, tile) = (cell.into(), tile.into());
        let grid = self.layer_grid(layer);
        grid.check(cell)?;
        let measures = self.measures_mut()?;
        let reach =
            tile.map(|tile| measures.kind(tile.id).map(|kind| kind.reach_of(tile))).transpose()?;
        self.contents_mut(layer)?.cells.write(cell, &[tile.map_or(0, Tile::word)]);
        if let Some(reach) = reach {
            let extent = &mut self.measures.extents[layer];
            extent.reach = extent.reach.union(reach);
            if grid == self.grid {
                self.bounds = self.bounds.union(Rect::new(cell.x, cell.y, 1, 1));
            }
        }
        Ok(())
    }

    /// The game's own number for a cell of a layer, such as the value in LDtk's int grid. It is 0
    /// where none has been set.
    pub fn value(&self, layer: usize, cell: impl Into<IVec2>) -> u32 {
        self.contents.get(layer).map_or(0, |contents| contents.values.word(cell.into()))
    }

    /// Changes a cell's [`value`](Self::value). Its tile stays as it is.
    pub fn set_value(&mut self, layer: usize, cell: impl Into<IVec2>, value: u32) -> Result {
        let cell = cell.into();
        self.layer_grid(layer).check(cell)?;
        self.contents_mut(layer).map(|contents| contents.values.write(cell, &[value]))
    }

    /// A layer's objects, in the order of drawing.
    pub fn objects(&self, layer: usize) -> &[MapObject] {
        self.contents.get(layer).map_or(&[], |contents| &contents.objects)
    }

    /// Replaces a layer's objects. Those that cannot be seen cost least if neighbours in the list
    /// are near each other, as they are when sorted by y.
    pub fn set_objects(&mut self, layer: usize, objects: Vec<MapObject>) -> Result {
        let measures = self.measures_mut()?;
        objects.iter().try_for_each(|object| measures.covered_by(object).map(drop))?;
        let runs = measures.runs(&objects);
        self.contents_mut(layer)?.objects = objects;
        self.measures.extents[layer].runs = runs;
        Ok(())
    }

    fn contents_mut(&mut self, layer: usize) -> Result<&mut Contents> {
        self.contents_of(layer)?;
        Ok(Arc::make_mut(&mut self.contents[layer]))
    }

    fn contents_of(&self, layer: usize) -> Result<&Contents> {
        let count = self.contents.len();
        self.contents.get(layer).map(Arc::as_ref).ok_or_else(|| {
            Error::not_found(format!(
                "there is no layer {layer}: the map has {count}, counted from 0"
            ))
        })
    }
}

impl std::fmt::Debug for Tilemap {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let size = self.bounds.size();
        write!(f, "Tilemap({}x{}, {} layers)", size.x, size.y, self.layers.len())
    }
}
