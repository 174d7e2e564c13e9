//! Builds a map from the Tiled editor's orthogonal maps, tilesets and templates.

mod data;
mod objects;
mod own_art;
mod tileset;

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use glam::{DVec2, UVec2};

use crate::formats::linked::{self, Linked};
use crate::formats::tiled::node::{self, Node};
use crate::formats::tiled::{deeper, properties};
use crate::{
    Atlas, Blend, Color, Error, Frame, Image, Live, MapLayer, MapObject, MapSettings, ObjectShape,
    Rect, Result, Streamer, Tile, Tilemap,
};
use own_art::{NewArt, OwnArt};

/// Cells in all of a file's layers, rounded out to whole chunks: 16 layers of 4096x4096, in 1 GiB.
const CELLS: u64 = 1 << 28;

const ORDERS: [(&str, [bool; 2]); 4] = [
    ("right-down", [false, false]),
    ("right-up", [false, true]),
    ("left-down", [true, false]),
    ("left-up", [true, true]),
];
/// Screen is the same as normal for white art, such as the clouds and light that it is used for.
const BLENDS: [(&str, Blend); 4] = [
    ("normal", Blend::Normal),
    ("add", Blend::Add),
    ("multiply", Blend::Multiply),
    ("screen", Blend::Normal),
];

impl Tilemap {
    /// Reads a Tiled map with its tilesets, templates and images, and adds its art to an atlas.
    /// The contents decide between XML and JSON. After an error the atlas is as it was.
    ///
    /// ```no_run
    /// # use quarrel::*;
    /// let mut map = Tilemap::open(&Atlas::new(), "town.tmx")?;
    /// let trees = map.find_layer("Trees")?;
    /// map.layers_mut()[trees].layer = 1;
    /// for object in map.objects(map.find_layer("Spawns")?) {
    ///     println!("{} at {}", object.name, object.position);
    /// }
    /// # Ok::<(), quarrel::Error>(())
    /// ```
    pub fn open(atlas: &Atlas, path: impl AsRef<Path>) -> Result<Self> {
        Ok(Self::open_with_sources(atlas, path)?.0)
    }

    /// Like [`open`](Self::open), with the path of every file that was read.
    pub fn open_with_sources(
        atlas: &Atlas,
        path: impl AsRef<Path>,
    ) -> Result<(Self, Vec<PathBuf>)> {
        linked::on_disk(path.as_ref(), |bytes, path, fetch| read_once(atlas, bytes, path, fetch))
    }

    /// Like [`open`](Self::open), for a map that the streamer [reloads](Streamer::open) when any of
    /// its files change. `set_up` makes the game's own changes to each reading. If that or the
    /// reading fails, the old map stays as it was.
    ///
    /// A tile keeps its frame, so pools, batches and targets that were made from it follow too.
    ///
    /// ```no_run
    /// # use quarrel::*;
    /// # let streamer = Streamer::new(&Atlas::new(), 32 << 20);
    /// # let mut scene = Scene::new(&streamer.atlas(), [320, 180])?;
    /// let town = Tilemap::live(&streamer, "town.tmx", |map| {
    ///     let trees = map.find_layer("Trees")?;
    ///     map.layers_mut()[trees].layer = 1;
    ///     Ok(())
    /// })?;
    /// scene.draw_map(&town.get(), [0.0, 0.0], 0.0)?;
    /// # Ok::<(), quarrel::Error>(())
    /// ```
    pub fn live(
        streamer: &Streamer,
        path: impl AsRef<Path>,
        mut set_up: impl FnMut(&mut Self) -> Result + Send + 'static,
    ) -> Result<Live<Self>> {
        let mut own = OwnArt::new(&streamer.atlas());
        streamer.open(path, move |_, path| {
            let ((mut map, art), _) =
                linked::on_disk(&path, |bytes, path, fetch| read(&own, bytes, path, fetch))?;
            own.commit_then(art, || set_up(&mut map)).map(|()| map)
        })
    }

    /// Like [`open`](Self::open), for files that are in memory. `file` is asked for them by name,
    /// as in [`Art::open_with`](crate::Art::open_with).
    pub fn open_with<B: AsRef<[u8]>>(
        atlas: &Atlas,
        name: &str,
        file: impl FnMut(&str) -> Option<B>,
    ) -> Result<Self> {
        linked::in_memory(name, file, |bytes, path, fetch| read_once(atlas, bytes, path, fetch))
    }
}

fn read_once(atlas: &Atlas, bytes: &[u8], path: &Path, fetch: &mut Linked<'_>) -> Result<Tilemap> {
    let mut own = OwnArt::new(atlas);
    let (map, art) = read(&own, bytes, path, fetch)?;
    own.commit_then(art, || Ok(())).map(|()| map)
}

fn read(
    own: &OwnArt,
    bytes: &[u8],
    path: &Path,
    fetch: &mut Linked<'_>,
) -> Result<(Tilemap, NewArt)> {
    node::parse(bytes, "map", |root| {
        root.word("orientation", &[("orthogonal", ())])?;
        let cell_size = [root.require("tilewidth")?, root.require("tileheight")?];
        let mut reader = Reader {
            map: Tilemap { owner: own.owner.clone(), ..Tilemap::new(&own.atlas, cell_size)? },
            earlier_art: own,
            art: own.begin(),
            linked: fetch,
            is_infinite: root.flag("infinite")?.unwrap_or(false),
            cell_count: 0,
            texels: 0,
            images: HashMap::new(),
            tilesets: HashMap::new(),
            templates: HashMap::new(),
        };
        reader.whole_map(root, path).map(|()| (reader.map, reader.art))
    })
}

struct Reader<'a, 'f> {
    map: Tilemap,
    earlier_art: &'a OwnArt,
    art: NewArt,
    linked: &'a mut Linked<'f>,
    is_infinite: bool,
    cell_count: u64,
    texels: u64,
    /// By path and key colour.
    images: HashMap<(PathBuf, Option<Color>), Arc<Image>>,
    /// The first id of each tileset that has a file of its own.
    tilesets: HashMap<PathBuf, u32>,
    /// Each with the length of its file.
    templates: HashMap<PathBuf, (MapObject, usize)>,
}

impl Reader<'_, '_> {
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
        self.layers(root, None, 0, path)
    }

    fn layers(
        &mut self,
        owner: &Node<'_>,
        group: Option<usize>,
        depth: u32,
        path: &Path,
    ) -> Result {
        for node in owner.children(&["layer", "objectgroup", "imagelayer", "group"], "layers")? {
            let index = self.layer(&node, group, path).map_err(|error| {
                error.within(format_args!("the layer {:?}", node.text("name").unwrap_or_default()))
            })?;
            if node.kind().as_deref() == Some("group") {
                self.layers(&node, Some(index), deeper(depth)?, path)?;
            }
        }
        Ok(())
    }

    fn layer(&mut self, node: &Node<'_>, group: Option<usize>, path: &Path) -> Result<usize> {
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
            blend: node.word("mode", &BLENDS)?,
            repeat,
            properties: properties::read(node)?,
            ..MapLayer::new(node.text("name").unwrap_or_default())
        });
        match kind.as_ref() {
            "layer" | "tilelayer" => self.tile_layer(node, index)?,
            "imagelayer" => self.map.layers[index].image = self.backdrop(node, repeat, path)?,
            "objectgroup" => {
                let mut objects = self.objects(node, path)?;
                if node.word("draworder", &[("topdown", true), ("index", false)])? {
                    objects.sort_by(|a, b| a.position.y.total_cmp(&b.position.y));
                }
                for object in &objects {
                    if let ObjectShape::Tile(tile) = object.shape {
                        self.map.measures.kind(tile.id).map_err(|_| in_no_tileset(tile))?;
                    }
                }
                self.map.set_objects(index, objects)?;
            }
            "group" => {}
            _ => return Err(node::wrong("type", &kind, "one of Tiled's four kinds of layer")),
        }
        Ok(index)
    }

    fn tile_layer(&mut self, node: &Node<'_>, index: usize) -> Result {
        let (cells, mut reach) = (self.cells(node)?, Rect::default());
        for tile in cells.tiles() {
            let kind = self.map.measures.kind(tile.id).map_err(|_| in_no_tileset(tile))?;
            reach = reach.union(kind.reach());
        }
        if self.is_infinite {
            self.map.bounds = self.map.bounds.union(cells.bounds());
        }
        self.map.contents_mut(index)?.cells = cells;
        self.map.measures.extents[index].reach = reach;
        Ok(())
    }

    fn backdrop(
        &mut self,
        node: &Node<'_>,
        repeat: [bool; 2],
        path: &Path,
    ) -> Result<Option<Frame>> {
        let Some(image) = self.image(node, path)? else { return Ok(None) };
        let image = crate::kit::shapes::repeated(&image, repeat)?;
        let name = format!("layer {}", node.text("name").unwrap_or_default());
        Ok(Some(self.add_art(name, &image.into())?[0]))
    }
}

fn in_no_tileset(tile: Tile) -> Error {
    Error::damaged(format!("it uses the gid {}, which is in no tileset", tile.id + 1))
}
