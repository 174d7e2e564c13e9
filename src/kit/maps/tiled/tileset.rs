//! Tilesets and the images that they name.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use glam::{DVec2, IVec2, UVec2};

use super::Reader;
use super::data::decode_base64;
use crate::formats::tiled::node::{self, Node, wrong};
use crate::formats::tiled::properties;
use crate::formats::{at_most, linked};
use crate::kit::maps::kind::Kind;
use crate::{Animation, Art, Direction, Error, Frame, Grid, Image, Rect, Result, TileKind, limits};

const ANCHORS: [(&str, [f64; 2]); 10] = [
    ("unspecified", [0.0, 1.0]),
    ("topleft", [0.0, 0.0]),
    ("top", [0.5, 0.0]),
    ("topright", [1.0, 0.0]),
    ("left", [0.0, 0.5]),
    ("center", [0.5, 0.5]),
    ("right", [1.0, 0.5]),
    ("bottomleft", [0.0, 1.0]),
    ("bottom", [0.5, 1.0]),
    ("bottomright", [1.0, 1.0]),
];

impl Reader<'_, '_> {
    /// Reads one of the tilesets of the map at `path`. They must come in order of `firstgid`.
    pub(super) fn tileset(&mut self, entry: &Node<'_>, first_gid: u32, path: &Path) -> Result {
        if !(1..=limits::FRAMES as u32).contains(&first_gid) {
            let allowed = format_args!("from 1 to {}", limits::FRAMES);
            return Err(Error::out_of_range("a tileset's firstgid", first_gid, allowed));
        }
        let first = first_gid - 1;
        let Some(source) = entry.filled("source") else {
            let name = entry.text("name").unwrap_or_default();
            let read = self.kinds(entry, first, path);
            return read.map_err(|error| error.within(format_args!("the tileset {name:?}")));
        };
        let path = linked::resolve(path, &source);
        let bytes = self.linked.bytes(&path)?;
        self.tilesets.insert(linked::tidy(&path), first);
        node::parse(&bytes, "tileset", |tileset| self.kinds(tileset, first, &path))
            .map_err(|error| error.in_file(&path))
    }

    fn kinds(&mut self, tileset: &Node<'_>, first: u32, path: &Path) -> Result {
        let tiles = tiles(tileset)?;
        let frames = self.frames(tileset, &tiles, path)?;
        let offset = match tileset.child("tileoffset")? {
            Some(node) => IVec2::new(node.whole("x")?.unwrap_or(0), node.whole("y")?.unwrap_or(0)),
            None => IVec2::ZERO,
        };
        let anchor = DVec2::from(tileset.word("objectalignment", &ANCHORS)?);
        let cell = Some(self.map.cell_size());
        let size = tileset.word("tilerendersize", &[("tile", None), ("grid", cell)])?;
        let keeps_proportions =
            tileset.word("fillmode", &[("stretch", false), ("preserve-aspect-fit", true)])?;
        let old_properties = tileset.dictionary("tileproperties").unwrap_or_default();

        // If the last tileset's image has grown, its new tiles give way to this one's.
        Arc::make_mut(&mut self.map.measures_mut()?.kinds).resize(first as usize, None);
        for (&id, &frame) in &frames {
            let place = u64::from(first) + u64::from(id);
            at_most("a tile's gid", place + 1, limits::FRAMES as u64)?;
            let mut kind = TileKind { offset, anchor, size, keeps_proportions, ..frame.into() };
            if let Some(tile) = tiles.get(&id) {
                self.describe(&mut kind, tile, &frames, path)
                    .map_err(|error| error.within(format_args!("tile {id}")))?;
            }
            if let Some(raw) = old_properties.get(&id.to_string()) {
                kind.properties = properties::members(raw, 0)?;
            }
            kind.animation = kind.animation.keeping(&self.map.owner);
            let kind = Kind::new(&self.map.atlas, kind)?;
            let kinds = Arc::make_mut(&mut self.map.measures.kinds);
            kinds.resize(place as usize, None);
            kinds.push(Some(Box::new(kind)));
        }
        Ok(())
    }

    /// Each tile's art by its id: cut from the tileset's image, or else from an image of its own.
    fn frames(
        &mut self,
        tileset: &Node<'_>,
        tiles: &BTreeMap<u32, Node<'_>>,
        path: &Path,
    ) -> Result<BTreeMap<u32, Frame>> {
        let name = tileset.text("name").unwrap_or_default();
        if let Some(image) = self.image(tileset, path)? {
            let grid = Grid {
                cell: UVec2::new(tileset.require("tilewidth")?, tileset.require("tileheight")?),
                margin: tileset.whole("margin")?.unwrap_or(0),
                spacing: tileset.whole("spacing")?.unwrap_or(0),
            };
            let art = Art::from(Image::clone(&image)).cut(grid)?;
            return Ok((0..).zip(self.add_art(format!("tileset {name}"), &art)?).collect());
        }
        let mut frames = BTreeMap::new();
        for (&id, tile) in tiles {
            let Some(image) = self.image(tile, path)? else { continue };
            let (x, y) = (tile.whole("x")?.unwrap_or(0), tile.whole("y")?.unwrap_or(0));
            let width = tile.whole("width")?.unwrap_or(image.size().x);
            let height = tile.whole("height")?.unwrap_or(image.size().y);
            let art = image.crop(Rect::new(x, y, width, height)).into();
            frames.insert(id, self.add_art(format!("tile {id} of {name}"), &art)?[0]);
        }
        Ok(frames)
    }

    fn describe(
        &mut self,
        kind: &mut TileKind,
        tile: &Node<'_>,
        frames: &BTreeMap<u32, Frame>,
        path: &Path,
    ) -> Result {
        let step = |step: &Node<'_>| {
            let id: u32 = step.require("tileid")?;
            let frame = frames.get(&id).ok_or_else(|| {
                Error::damaged(format!("its animation shows tile {id}, which the tileset lacks"))
            })?;
            Ok((*frame, Duration::from_millis(step.require("duration")?)))
        };
        let steps = tile.wrapped("frame", "animation")?;
        if !steps.is_empty() {
            let steps = steps.iter().map(step).collect::<Result<Vec<_>>>()?;
            // Tiled scales each frame to the size of the tile that is animated.
            let size_of = |frame| self.art.size(&self.map.atlas, frame).ok();
            let own = size_of(kind.animation.at(0.0));
            kind.size =
                kind.size.or(own.filter(|_| steps.iter().any(|step| size_of(step.0) != own)));
            kind.animation = Animation::new(steps, Direction::Forward, None)?;
        }
        if let Some(group) = tile.child("objectgroup")? {
            kind.shapes = self.objects(&group, path)?;
        }
        (kind.class, kind.properties) = (tile.class().unwrap_or_default(), properties::read(tile)?);
        Ok(())
    }

    /// The image of a tileset, a tile or an image layer, with its key colour made transparent.
    pub(super) fn image(&mut self, owner: &Node<'_>, path: &Path) -> Result<Option<Arc<Image>>> {
        let (name, key, data) = match owner {
            Node::Json(_) => (owner.filled("image"), owner.color("transparentcolor")?, None),
            Node::Xml(_) => match owner.child("image")? {
                Some(image) => {
                    (image.filled("source"), image.color("trans")?, image.child("data")?)
                }
                None => return Ok(None),
            },
        };
        let keyed = |image: Image| Arc::new(key.into_iter().fold(image, Image::keyed));
        let Some(name) = name else {
            let decode = |data: Node<'_>| self.linked.decode(&decode_base64(&data.inner_text())?);
            return Ok(data.map(decode).transpose()?.map(keyed));
        };
        let place = (linked::resolve(path, &name), key);
        if let Some(image) = self.images.get(&place) {
            return Ok(Some(image.clone()));
        }
        let image = keyed(
            self.linked
                .image(path, linked::NamedImage { name: Some(&name), ..Default::default() })?,
        );
        Ok(Some(self.images.entry(place).or_insert(image).clone()))
    }

    /// Adds art to the atlas as the map's own. `name` finds its frames again at a reload.
    pub(super) fn add_art(&mut self, name: String, art: &Art) -> Result<Vec<Frame>> {
        self.texels +=
            art.frames.iter().map(|frame| frame.image.pixels().len() as u64).sum::<u64>();
        at_most("the number of texels in all tiles", self.texels, limits::TEXELS as u64)?;
        let frames = self.art.add(self.earlier_art, name, art)?;
        Arc::make_mut(&mut self.map.own_frames).extend(&frames);
        Ok(frames)
    }
}

/// The tiles that a tileset says anything about, by id.
fn tiles<'a>(tileset: &Node<'a>) -> Result<BTreeMap<u32, Node<'a>>> {
    let Some(by_id) = tileset.dictionary("tiles") else {
        let tiles = tileset.children(&["tile"], "tiles")?.into_iter();
        return tiles.map(|tile| Ok((tile.require("id")?, tile))).collect();
    };
    let tile = |(id, raw): (String, _)| {
        let number = id.parse().map_err(|_| wrong("a tile's id", &id, "a whole number"))?;
        Ok((number, Node::json("a tile", raw)?))
    };
    by_id.into_iter().map(tile).collect()
}
