//! Tilesets and the images that they name.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use glam::{DVec2, IVec2, UVec2};

use super::Reader;
use super::data::decode_base64;
use crate::formats::fault::Fault;
use crate::formats::linked::{self, NamedImage};
use crate::formats::tiled::node::{self, Node, wrong};
use crate::formats::tiled::properties;
use crate::kit::maps::files::loader::keyed;
use crate::{
    Animation, Art, Direction, Error, Frame, Grid, Image, Orientation, Rect, Result, TileKind,
    limits,
};

/// The first is the default, which is the middle of the bottom in an isometric map.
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

/// Each tile's art by its id, or why it has none.
type Frames = BTreeMap<u32, Result<Frame, Fault>>;

impl Reader<'_, '_, '_> {
    /// Reads one of the tilesets that the file at `path` lists. They must come in order of
    /// `firstgid`. What is wrong with a tileset or a tile is kept for whatever uses it.
    pub(super) fn tileset(&mut self, entry: &Node<'_>, first_gid: u32, path: &Path) -> Result {
        if !(1..=limits::FRAMES as u32).contains(&first_gid) {
            let allowed = format_args!("from 1 to {}", limits::FRAMES);
            return Err(Error::out_of_range("a tileset's firstgid", first_gid, allowed));
        }
        let first = first_gid - 1;
        self.first_ids.insert(first);
        // If the last tileset's image has grown, its new tiles give way to this one's.
        Arc::make_mut(&mut self.map.measures.kinds).resize(first as usize, None);
        let faults = Arc::make_mut(&mut self.map.measures.faults);
        faults.split_off(&first);
        faults
            .last_entry()
            .into_iter()
            .for_each(|mut last| last.get_mut().0 = last.get().0.min(first));

        let file = entry.filled("source").map(|source| linked::resolve(path, &source));
        // Each faulty tile keeps a copy of the name.
        let name = format!("{:.256}", entry.text("name").unwrap_or_default());
        let placed = |error: Error| match &file {
            Some(file) => error.in_file(file),
            None => error.within(format_args!("the tileset {name:?}")),
        };
        let read = match &file {
            None => self.kinds(entry, first, path, false).map_err(placed),
            Some(file) => {
                self.tilesets.insert(linked::tidy(file), first);
                self.loader.linked.bytes(file).and_then(|bytes| {
                    node::parse(&bytes, "tileset", |it| self.kinds(it, first, file, true))
                        .map_err(placed)
                })
            }
        };
        let faults = Arc::make_mut(&mut self.map.measures.faults);
        match read {
            Ok(tiles) => faults.extend(tiles.into_iter().map(|(id, error)| {
                let error = placed(error.within(format_args!("tile {id}")));
                (
                    first.saturating_add(id),
                    (first.saturating_add(id).saturating_add(1), error.into()),
                )
            })),
            Err(error) => _ = faults.insert(first, (u32::MAX, error.into())),
        }
        Ok(())
    }

    /// Gives what is wrong with each tile that it leaves out.
    fn kinds(
        &mut self,
        tileset: &Node<'_>,
        first: u32,
        path: &Path,
        has_file: bool,
    ) -> Result<Vec<(u32, Error)>> {
        let tiles = tiles(tileset)?;
        let frames = self.frames(tileset, &tiles, path, has_file)?;
        let offset = match tileset.child("tileoffset")? {
            Some(node) => IVec2::new(node.whole("x")?.unwrap_or(0), node.whole("y")?.unwrap_or(0)),
            None => IVec2::ZERO,
        };
        let is_isometric = matches!(self.map.grid.orientation(), Orientation::Isometric { .. });
        let mut anchors = ANCHORS;
        anchors[0].1[0] = if is_isometric { 0.5 } else { 0.0 };
        let anchor = DVec2::from(tileset.word("objectalignment", &anchors)?);
        let cell = Some(self.map.cell_size());
        let size = tileset.word("tilerendersize", &[("tile", None), ("grid", cell)])?;
        let keeps_proportions =
            tileset.word("fillmode", &[("stretch", false), ("preserve-aspect-fit", true)])?;
        let old_properties = tileset.dictionary("tileproperties").unwrap_or_default();

        let mut add = |id: u32, frame: &Result<Frame, Fault>| {
            let frame = *frame.as_ref().map_err(Fault::error)?;
            let mut kind = TileKind { offset, anchor, size, keeps_proportions, ..frame.into() };
            if let Some(tile) = tiles.get(&id) {
                self.describe(&mut kind, tile, &frames, path)?;
            }
            if let Some(raw) = old_properties.get(&id.to_string()) {
                kind.properties = properties::members(raw, 0)?;
            }
            self.loader.put_kind(&mut self.map, u64::from(first) + u64::from(id), kind)
        };
        Ok(frames.iter().filter_map(|(&id, frame)| Some((id, add(id, frame).err()?))).collect())
    }

    /// Cuts the tiles from the tileset's image, or else each from an image of its own.
    fn frames(
        &mut self,
        tileset: &Node<'_>,
        tiles: &BTreeMap<u32, Node<'_>>,
        path: &Path,
        has_file: bool,
    ) -> Result<Frames> {
        let name = tileset.text("name").unwrap_or_default();
        if let Some(image) = self.image(tileset, path, has_file)? {
            let grid = Grid {
                cell: UVec2::new(tileset.require("tilewidth")?, tileset.require("tileheight")?),
                margin: tileset.whole("margin")?.unwrap_or(0),
                spacing: tileset.whole("spacing")?.unwrap_or(0),
            };
            let cut = |image: &Image| Art::from(image.clone()).cut(grid);
            let frames = self.loader.frames(format!("tileset {name}"), &image, grid, cut)?;
            return Ok((0..).zip(frames.into_iter().map(Ok)).collect());
        }
        let mut frame = |id: u32, tile: &Node<'_>| {
            let image =
                self.image(tile, path, false)?.ok_or_else(|| Error::damaged("it has no image"))?;
            let (x, y) = (tile.whole("x")?.unwrap_or(0), tile.whole("y")?.unwrap_or(0));
            let width = tile.whole("width")?.unwrap_or(image.size().x);
            let area = Rect::new(x, y, width, tile.whole("height")?.unwrap_or(image.size().y));
            let cut = |image: &Image| Ok(image.crop(area).into());
            Ok::<_, Error>(
                self.loader.frames(format!("tile {id} of {name:.256}"), &image, area, cut)?[0],
            )
        };
        Ok(tiles.iter().map(|(&id, tile)| (id, frame(id, tile).map_err(Fault::from))).collect())
    }

    fn describe(
        &mut self,
        kind: &mut TileKind,
        tile: &Node<'_>,
        frames: &Frames,
        path: &Path,
    ) -> Result {
        let step = |step: &Node<'_>| {
            let id: u32 = step.require("tileid")?;
            let frame = frames.get(&id).ok_or_else(|| {
                Error::damaged(format!("its animation shows tile {id}, which the tileset lacks"))
            })?;
            let frame = *frame.as_ref().map_err(Fault::error)?;
            Ok::<_, Error>((frame, Duration::from_millis(step.require("duration")?)))
        };
        let (mut steps, mut repeat) = (Vec::new(), None);
        for node in tile.wrapped("frame", "animation")? {
            let (frame, duration) = step(&node)?;
            steps.push((frame, duration));
            // Tiled stays for ever on a frame that has no duration.
            if duration.is_zero() {
                repeat = Some(1);
                break;
            }
        }
        if !steps.is_empty() {
            // Tiled scales each frame to the size of the tile that is animated.
            let size_of = |frame| self.loader.size(frame).ok();
            let own = size_of(kind.animation.at(0.0));
            kind.size =
                kind.size.or(own.filter(|_| steps.iter().any(|step| size_of(step.0) != own)));
            kind.animation = Animation::new(steps, Direction::Forward, repeat)?;
        }
        if let Some(group) = tile.child("objectgroup")? {
            kind.shapes = self.shapes(&group, path)?;
        }
        (kind.class, kind.properties) = (tile.class().unwrap_or_default(), properties::read(tile)?);
        Ok(())
    }

    /// The image of a tileset, a tile or an image layer, with its key colour made transparent.
    /// `is_only` says that the file at `path` has no other.
    pub(super) fn image(
        &mut self,
        owner: &Node<'_>,
        path: &Path,
        is_only: bool,
    ) -> Result<Option<Arc<Image>>> {
        let element = if let Node::Xml(_) = owner { owner.child("image")? } else { None };
        let (image, [name, key, width, height]) = match (owner, &element) {
            (Node::Json(_), _) => {
                (owner, ["image", "transparentcolor", "imagewidth", "imageheight"])
            }
            (_, Some(image)) => (image, ["source", "trans", "width", "height"]),
            (_, None) => return Ok(None),
        };
        let key = image.color(key)?;
        if let Some(name) = image.filled(name) {
            let size =
                image.pair([width, height], DVec2::ZERO).ok().filter(|&it| it != DVec2::ZERO);
            let named =
                NamedImage { name: Some(&name), size: size.map(|it| it.as_uvec2()), is_only };
            return self.loader.image(path, named, key).map(Some);
        }
        let Some(data) = element.map_or(Ok(None), |image| image.child("data"))? else {
            return Ok(None);
        };
        let embedded = self.loader.linked.decode(&decode_base64(&data.inner_text())?)?;
        Ok(Some(Arc::new(keyed(embedded, key))))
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
