//! Builds a map from the Tiled editor's maps, tilesets and templates.

mod data;
mod isometric;
mod objects;
mod tileset;

use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use glam::{DVec2, UVec2};

use super::cells::Cells;
use super::files::Wanted;
use super::files::loader::Loader;
use crate::formats::linked;
use crate::formats::tiled::node::{self, Node};
use crate::formats::tiled::{deeper, properties, world};
use crate::{
    Blend, Color, Error, Level, MapGrid, MapLayer, MapSettings, Orientation, Rect, Result, Stagger,
    Tile, Tilemap, limits,
};

const ORDERS: [(&str, [bool; 2]); 4] = [
    ("right-down", [false, false]),
    ("right-up", [false, true]),
    ("left-down", [true, false]),
    ("left-up", [true, true]),
];
const BLENDS: [(&str, Blend); 13] = [
    ("normal", Blend::Normal),
    ("add", Blend::Add),
    ("multiply", Blend::Multiply),
    ("screen", Blend::Screen),
    ("overlay", Blend::Overlay),
    ("darken", Blend::Darken),
    ("lighten", Blend::Lighten),
    ("color-dodge", Blend::ColorDodge),
    ("color-burn", Blend::ColorBurn),
    ("hard-light", Blend::HardLight),
    ("soft-light", Blend::SoftLight),
    ("difference", Blend::Difference),
    ("exclusion", Blend::Exclusion),
];

pub(super) fn read(loader: &mut Loader<'_, '_>, bytes: &[u8], path: &Path) -> Result<Tilemap> {
    node::parse(bytes, "map", |root| {
        let cell_size = [root.require("tilewidth")?, root.require("tileheight")?];
        let mut reader = Reader {
            map: loader.new_map(MapGrid::new(cell_size, orientation(root)?)?),
            loader,
            is_infinite: root.flag("infinite")?.unwrap_or(false),
            tilesets: HashMap::new(),
            first_ids: BTreeSet::new(),
            templates: HashMap::new(),
            may_add_tilesets: false,
            inherited_bytes: HashMap::new(),
        };
        reader.whole_map(root, path)?;
        reader.loader.finish_map(reader.map, path)
    })
}

pub(super) fn read_world(
    loader: &mut Loader<'_, '_>,
    bytes: &[u8],
    path: &Path,
    wanted: Wanted<'_>,
) -> Result<Vec<(Level, Tilemap)>> {
    let levels = world::levels(bytes, path, loader.linked)?;
    let level = |place: usize| {
        let path = linked::resolve(path, &levels[place].name);
        let bytes = loader.linked.bytes(&path)?;
        let map = read(loader, &bytes, &path).map_err(|error| error.in_file(&path))?;
        let stated = Some(levels[place].size).filter(|&size| size != UVec2::ZERO);
        let size = stated.unwrap_or(map.pixel_bounds().max.max([0, 0].into()).as_uvec2());
        Ok((Level { size, ..levels[place].clone() }, map))
    };
    wanted.among(&levels)?.into_iter().map(level).collect()
}

fn orientation(root: &Node<'_>) -> Result<Orientation> {
    let words = ["orthogonal", "isometric", "staggered", "hexagonal"].map(|word| (word, word));
    let stagger = || {
        let rows = [Stagger::OddRows, Stagger::EvenRows];
        let columns = [Stagger::OddColumns, Stagger::EvenColumns];
        let [odd, even] = root.word("staggeraxis", &[("y", rows), ("x", columns)])?;
        root.word("staggerindex", &[("odd", odd), ("even", even)])
    };
    Ok(match root.word("orientation", &words)? {
        "isometric" => Orientation::Isometric { rows: root.require("height")? },
        "staggered" => Orientation::Staggered(stagger()?),
        "hexagonal" => {
            let side = root.whole("hexsidelength")?.unwrap_or(0);
            Orientation::Hexagonal { side, stagger: stagger()? }
        }
        _ => Orientation::Orthogonal,
    })
}

struct Reader<'l, 'a, 'f> {
    map: Tilemap,
    loader: &'l mut Loader<'a, 'f>,
    is_infinite: bool,
    /// The first id of each tileset that has a file of its own.
    tilesets: HashMap<PathBuf, u32>,
    /// The first id of every tileset.
    first_ids: BTreeSet<u32>,
    /// By their paths, and by whether they could add tilesets when they were read.
    templates: HashMap<(PathBuf, bool), objects::Template>,
    /// Whether every id that the map itself uses is known, so that a template can have others.
    may_add_tilesets: bool,
    /// About how many bytes an object takes from each kind of tile.
    inherited_bytes: HashMap<u32, usize>,
}

impl Reader<'_, '_, '_> {
    fn whole_map(&mut self, root: &Node<'_>, path: &Path) -> Result {
        self.map.settings = MapSettings {
            reversed: root.word("renderorder", &ORDERS)?,
            parallax_origin: Some(root.pair(["parallaxoriginx", "parallaxoriginy"], DVec2::ZERO)?),
            background: root.color("backgroundcolor")?,
            class: root.text("class").unwrap_or_default().into_owned(),
            properties: properties::read(root)?,
        };
        let size = UVec2::new(root.require("width")?, root.require("height")?);
        if !self.is_infinite {
            self.map.bounds = Rect::new(0, 0, size.x, size.y);
        }
        let numbered = |entry| Ok((Node::require(&entry, "firstgid")?, entry));
        let tilesets = root.children(&["tileset"], "tilesets")?.into_iter().map(numbered);
        let mut tilesets = tilesets.collect::<Result<Vec<(u32, _)>>>()?;
        tilesets.sort_by_key(|tileset| tileset.0);
        for (first_gid, entry) in tilesets {
            self.tileset(&entry, first_gid, path)?;
        }

        let mut layers = Vec::new();
        self.layers(root, None, 0, path, &mut layers)?;
        self.reserve_stale_ids(&layers)?;
        self.may_add_tilesets = true;
        for (index, (node, cells)) in layers.into_iter().enumerate() {
            let objects = self.layer_objects(&node, path);
            let filled = objects.and_then(|objects| self.map.fill(index, cells, objects));
            filled.map_err(|error| in_layer(&node, error))?;
        }
        Ok(())
    }

    /// Adds the layers to the map, and to `found` with their cells.
    fn layers<'n>(
        &mut self,
        owner: &Node<'n>,
        group: Option<usize>,
        depth: u32,
        path: &Path,
        found: &mut Vec<(Node<'n>, Cells)>,
    ) -> Result {
        for node in owner.children(&["layer", "objectgroup", "imagelayer", "group"], "layers")? {
            let index = found.len();
            let cells = self.layer(&node, group, path).map_err(|error| in_layer(&node, error))?;
            found.push((node.clone(), cells));
            if node.kind().as_deref() == Some("group") {
                self.layers(&node, Some(index), deeper(depth)?, path, found)?;
            }
        }
        Ok(())
    }

    fn layer(&mut self, node: &Node<'_>, group: Option<usize>, path: &Path) -> Result<Cells> {
        let kind = node.kind().unwrap_or_default();
        // Old image layers have only a position.
        let position =
            if kind == "imagelayer" { node.pair(["x", "y"], DVec2::ZERO)? } else { DVec2::ZERO };
        let repeat = [node.flag("repeatx")?, node.flag("repeaty")?].map(Option::unwrap_or_default);
        // Tiled shows no tint that lacks its `#`.
        let is_tinted = node.text("tintcolor").is_some_and(|text| text.starts_with('#'));
        let index = self.map.add_layer(MapLayer {
            class: node.text("class").unwrap_or_default().into_owned(),
            group,
            visible: node.flag("visible")?.unwrap_or(true),
            offset: node.pair(["offsetx", "offsety"], position)?,
            parallax: node.pair(["parallaxx", "parallaxy"], DVec2::ONE)?,
            opacity: node.number("opacity")?.unwrap_or(1.0).clamp(0.0, 1.0),
            tint: node.color("tintcolor")?.filter(|_| is_tinted).unwrap_or(Color::WHITE),
            repeat,
            properties: properties::read(node)?,
            ..MapLayer::new(node.text("name").unwrap_or_default())
        });
        let look = self.look(node, index, path);
        self.map.excuse_if_hidden(index, look)?;
        match kind.as_ref() {
            // A hidden layer's cells are the game's data, so damage to them is never excused.
            "layer" | "tilelayer" => self.cells(node).inspect(|cells| {
                if self.is_infinite {
                    self.map.bounds = self.map.bounds.union(cells.bounds());
                }
            }),
            "imagelayer" | "objectgroup" | "group" => Ok(Cells::default()),
            _ => Err(node::wrong("type", &kind, "one of Tiled's four kinds of layer")),
        }
    }

    /// Reads what matters only when a layer is drawn.
    fn look(&mut self, node: &Node<'_>, index: usize, path: &Path) -> Result {
        self.map.layers[index].blend = node.word("mode", &BLENDS)?;
        match node.kind().as_deref() {
            Some("group") if self.map.layers[index].blend != Blend::Normal => {
                Err(Error::unsupported(
                    "a group's blend mode is not drawn: set it on the group's layers",
                ))
            }
            Some("imagelayer") => self.backdrop(node, index, path),
            _ => Ok(()),
        }
    }

    /// Gives a layer its image, in pieces if no frame can hold it.
    fn backdrop(&mut self, node: &Node<'_>, index: usize, path: &Path) -> Result {
        let Some(image) = self.image(node, path, false)? else { return Ok(()) };
        let MapLayer { name, repeat, .. } = &self.map.layers[index];
        let patch = self.loader.patch(format!("layer {name}"), &image, image.bounds(), *repeat)?;
        match patch.frames[..] {
            [whole] => self.map.layers[index].image = Some(whole),
            _ => self.map.contents_mut(index)?.backdrop = Some(patch),
        }
        Ok(())
    }

    /// Keeps the ids of tiles that are in no tileset from going to kinds that are added later.
    fn reserve_stale_ids(&mut self, layers: &[(Node<'_>, Cells)]) -> Result {
        let mut end = self.map.measures.kinds.len();
        let mut note = |tile: Tile| {
            end = end.max(
                Some(tile.id as usize + 1).filter(|&it| it <= limits::FRAMES / 2).unwrap_or(0),
            );
        };
        for (node, cells) in layers {
            cells.tiles().for_each(&mut note);
            let objects = node.children(&["object"], "objects").map_err(|it| in_layer(node, it))?;
            objects.iter().filter_map(|object| objects::tile(object).ok()?).for_each(&mut note);
        }
        Arc::make_mut(&mut self.map.measures.kinds).resize(end, None);
        Ok(())
    }
}

fn in_layer(node: &Node<'_>, error: Error) -> Error {
    error.within(format_args!("the layer {:?}", node.text("name").unwrap_or_default()))
}
