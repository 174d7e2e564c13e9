//! Checks a manifest, and turns its names into indices and its paths into streamed sheets.

use std::collections::{BTreeSet, HashSet};
use std::fmt::Debug;
use std::hash::Hash;
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use glam::{DVec2, UVec2};

use super::motion::{Compass, Motion, When};
use super::wardrobe::{Dye, Edition, Item, Move, Piece, Point, Slot, Wardrobe, position};
use crate::formats::wardrobe::{
    AnimationEntry, Manifest, Milliseconds, OptionEntry, OrderEntry, PointEntry, RampEntry,
    SheetEntry, SlotEntry,
};
use crate::{
    Animation, ArtFrame, ArtSource, Color, Direction, Error, Grid, Image, Result, checked,
};
use crate::{FrameOwner, Streamer, limits};

/// How long a column shows unless the manifest says.
const USUAL_MS: u32 = 100;

type Source<'a> = dyn FnMut(&str) -> Result<ArtSource> + 'a;

/// After an error, an `earlier` edition is as it was.
pub(super) fn resolve(
    streamer: &Streamer,
    manifest: &Manifest,
    source: &mut Source<'_>,
    earlier: Option<&Edition>,
) -> Result<Arc<Edition>> {
    let (atlas, size) = (streamer.atlas(), cell_size(manifest.cell)?);
    let pivot = manifest.pivot.map_or(size.as_dvec2() / 2.0, DVec2::from);
    let empty = ArtFrame { size, pivot: Some(pivot), ..Image::default().into() };
    let key = manifest.key.as_deref().map(color).transpose()?;
    let (cell, cell_owner) = match earlier {
        Some(earlier) => (earlier.cell, earlier.cell_owner.clone()),
        None => {
            let (cell, owner) = (atlas.add_frame(&empty, 0.0)?, FrameOwner::new(&atlas));
            owner.adopt(&[cell]).map(|()| (cell, owner))?
        }
    };
    // From here on, dropping it gives back what it has put in the atlas.
    let mut edition = Edition {
        next: OnceLock::new(),
        streamer: streamer.clone(),
        cell,
        cell_owner,
        atlas,
        pivot,
        motions: Vec::new(),
        ramps: Vec::new(),
        slots: Vec::new(),
        moves: Vec::new(),
        points: Vec::new(),
        point_names: BTreeSet::new(),
    };

    count_within("the number of animations", manifest.animations.len(), Wardrobe::ANIMATIONS)?;
    distinct("animations are named", manifest.animations.iter().map(|entry| &entry.name))?;
    for entry in &manifest.animations {
        edition.motions.push(motion(manifest, entry).map_err(within("animation", &entry.name))?);
    }
    distinct("ramps are named", manifest.ramps.iter().map(|entry| &entry.name))?;
    for entry in &manifest.ramps {
        add_ramp(&mut edition, entry).map_err(within("ramp", &entry.name))?;
    }

    count_within("the number of slots", manifest.slots.len(), Wardrobe::SLOTS)?;
    numbered("slots", manifest.slots.iter().map(|entry| (entry.number, &entry.name)))?;
    let motions = &edition.motions;
    let mut resolver = Resolver { manifest, streamer, motions, key, source, sheets: 0 };
    for (index, entry) in manifest.slots.iter().enumerate() {
        edition.slots.push(resolver.slot(index, entry).map_err(within("slot", &entry.name))?);
    }
    for entry in &manifest.order {
        let rule = resolver.order(entry).map_err(within("the order of", &entry.layer))?;
        edition.moves.push(rule);
    }
    edition.points = resolver.points(&manifest.points)?;
    let items = edition.slots.iter().flat_map(|slot| &slot.items);
    let points = edition.points.iter().chain(items.flat_map(|item| &item.points));
    edition.point_names = points.map(|point| point.name.clone()).collect();
    if earlier.is_some() {
        edition.atlas.replace(cell, &empty, 0.0)?;
    }
    Ok(Arc::new(edition))
}

fn motion(manifest: &Manifest, entry: &AnimationEntry) -> Result<Motion> {
    let rows = entry.directions.as_ref().or(manifest.directions.as_ref());
    let rows = rows.cloned().unwrap_or_else(|| vec![Compass::Right]);
    count_within("the number of directions", rows.len(), 8)?;
    if let Some(twice) = (1..rows.len()).find(|&row| rows[..row].contains(&rows[row])) {
        return Err(Error::damaged(format!("two rows face {}", serde_json::json!(rows[twice]))));
    }
    let count = entry.columns.len();
    if count == 0 {
        return Err(Error::damaged("an animation needs at least one frame"));
    }
    let times = match &entry.ms {
        None => vec![USUAL_MS; count],
        Some(Milliseconds::All(ms)) => vec![*ms; count],
        Some(Milliseconds::Each(each)) if each.len() == count => each.clone(),
        Some(Milliseconds::Each(each)) => {
            return Err(Error::damaged(format!(
                "`ms` has {} times for {count} columns",
                each.len()
            )));
        }
    };
    if times.contains(&0) {
        return Err(Error::out_of_range("`ms`", 0, "at least 1"));
    }
    let step = |(&column, ms): (&u16, u32)| (column.into(), Duration::from_millis(ms.into()));
    let steps = entry.columns.iter().zip(times).map(step);
    let columns = Animation::new(steps, Direction::Forward, entry.repeat.map(u32::from))?;
    Ok(Motion { name: entry.name.clone(), columns, rows, first_row: entry.row.unwrap_or(0).into() })
}

fn add_ramp(edition: &mut Edition, ramp: &RampEntry) -> Result {
    let colors = |texts: &[String]| texts.iter().map(|text| color(text)).collect();
    numbered("dyes", ramp.dyes.iter().map(|dye| (dye.number, &dye.name)))?;
    let from: Result<Vec<Color>> = colors(&ramp.colors);
    let (from, index) = (from?, edition.ramps.len());
    edition.ramps.push(Vec::new());
    for dye in &ramp.dyes {
        let palette = colors(&dye.colors).and_then(|to| {
            if to.len() != from.len() {
                let (has, needs) = (to.len(), from.len());
                return Err(Error::damaged(format!("it has {has} colours for the ramp's {needs}")));
            }
            edition.atlas.palette_by_color(&Vec::from_iter(from.iter().copied().zip(to)))
        });
        let palette = palette.map_err(within("dye", &dye.name))?;
        edition.ramps[index].push(Dye { number: dye.number, name: dye.name.clone(), palette });
    }
    Ok(())
}

struct Resolver<'a, 'b> {
    manifest: &'a Manifest,
    streamer: &'a Streamer,
    motions: &'a [Motion],
    key: Option<Color>,
    source: &'a mut Source<'b>,
    /// How many have been registered.
    sheets: usize,
}

impl Resolver<'_, '_> {
    fn slot(&mut self, index: usize, entry: &SlotEntry) -> Result<Slot> {
        count_within("its number", entry.number as usize, Wardrobe::SLOTS)?;
        numbered("options", entry.options.iter().map(|option| (option.number, &option.name)))?;
        if entry.required && entry.options.is_empty() {
            return Err(Error::damaged("it is required, but has no options"));
        }
        let ramps = self.manifest.ramps.iter().map(|ramp| &*ramp.name);
        let ramp = entry.ramp.as_ref().map(|name| position("ramp", ramps, name)).transpose()?;
        let dyed_like = entry.dyed_like.as_ref().map_or(Ok(index), |name| self.slot_named(name))?;
        if entry.dyed_like.is_some()
            && (ramp.is_some() || self.manifest.slots[dyed_like].ramp.is_none())
        {
            return Err(Error::damaged(
                "`dyed_like` is for a slot without a ramp to name one with",
            ));
        }
        let item = |option: &OptionEntry| self.item(option).map_err(within("option", &option.name));
        let items = entry.options.iter().map(item).collect::<Result<_>>()?;
        let (number, name, required) = (entry.number, entry.name.clone(), entry.required);
        Ok(Slot { number, name, required, ramp, dyed_like, items })
    }

    fn item(&mut self, entry: &OptionEntry) -> Result<Item> {
        let (mut pieces, mut covered) = (Vec::new(), HashSet::new());
        for sheet in &entry.sheets {
            let chosen = self.motions_named(&sheet.animations)?;
            let motions = chosen.clone().unwrap_or_else(|| (0..self.motions.len()).collect());
            if let Some(&twice) = motions.iter().find(|&&one| !covered.insert((one, sheet.behind)))
            {
                let (name, side) =
                    (&self.motions[twice].name, if sheet.behind { "behind" } else { "front" });
                return Err(Error::damaged(format!("it has two {side} sheets for {name:?}")));
            }
            if sheet.path.contains(SheetEntry::ANIMATION) {
                for motion in motions {
                    pieces.push(self.piece(sheet, &[motion], Some(vec![motion]))?);
                }
            } else if !motions.is_empty() {
                pieces.push(self.piece(sheet, &motions, chosen)?);
            }
        }
        let hide = |hides: u128, name: &String| Ok::<_, Error>(hides | 1 << self.slot_named(name)?);
        let (hides, points) = (entry.hides.iter().try_fold(0, hide)?, self.points(&entry.points)?);
        Ok(Item { number: entry.number, name: entry.name.clone(), pieces, hides, points })
    }

    /// The one file that holds all of `served`.
    fn piece(
        &mut self,
        entry: &SheetEntry,
        served: &[usize],
        motions: Option<Vec<usize>>,
    ) -> Result<Piece> {
        self.sheets += 1;
        count_within("the wardrobe's number of sheets", self.sheets, Wardrobe::SHEETS)?;
        let cell = cell_size(entry.cell.unwrap_or(self.manifest.cell))?;
        let spare = UVec2::from(self.manifest.cell).as_ivec2() - cell.as_ivec2();
        if (spare & 1).max_element() != 0 {
            return Err(Error::damaged(format!(
                "a cell of {cell} cannot be centred on one of {:?}: they differ by an odd number",
                self.manifest.cell
            )));
        }
        let path = entry.path_for(&self.motions[served[0]].name);
        let source = (self.source)(&path)?.grid(Grid::new(cell)).key(self.key);
        let extents = served.iter().map(|&motion| self.motions[motion].extent());
        let sheet = self.streamer.register(source.at_least(extents.fold(UVec2::ZERO, UVec2::max)));
        Ok(Piece { motions, behind: entry.behind, sheet, offset: spare / 2 })
    }

    fn order(&self, entry: &OrderEntry) -> Result<Move> {
        let (beside, over) = match (&entry.under, &entry.over) {
            (Some(beside), None) => (beside, false),
            (None, Some(beside)) => (beside, true),
            _ => return Err(Error::damaged("it needs either `under` or `over`")),
        };
        let (layer, beside) = (self.layer(&entry.layer)?, self.layer(beside)?);
        if layer == beside {
            return Err(Error::damaged("a layer cannot go under or over itself"));
        }
        let when = self.when(&entry.animations, &entry.directions, &entry.columns)?;
        Ok(Move { when, layer, beside, over })
    }

    fn layer(&self, name: &str) -> Result<u8> {
        match (self.slot_named(name), name.strip_suffix(".behind")) {
            (Err(_), Some(slot)) => Ok(self.slot_named(slot)? as u8),
            (slot, _) => Ok((self.manifest.slots.len() + slot?) as u8),
        }
    }

    fn points(&self, entries: &[PointEntry]) -> Result<Vec<Point>> {
        let point = |entry: &PointEntry| {
            let at = checked::pair("its place", entry.at, limits::PIVOT)?;
            let when = self.when(&entry.animations, &entry.directions, &entry.columns)?;
            Ok(Point { when, name: entry.name.clone(), at })
        };
        entries.iter().map(|entry| point(entry).map_err(within("point", &entry.name))).collect()
    }

    fn when(
        &self,
        animations: &Option<Vec<String>>,
        directions: &Option<Vec<Compass>>,
        columns: &Option<Vec<u16>>,
    ) -> Result<When> {
        let drawn = |way: &&Compass| self.motions.iter().any(|motion| motion.rows.contains(way));
        if let Some(way) = directions.iter().flatten().find(|way| !drawn(way)) {
            return Err(Error::damaged(format!(
                "no row faces {}: a mirrored direction follows the row that it mirrors",
                serde_json::json!(way)
            )));
        }
        let motions = self.motions_named(animations)?;
        Ok(When { motions, directions: directions.clone(), columns: columns.clone() })
    }

    fn slot_named(&self, name: &str) -> Result<usize> {
        position("slot", self.manifest.slots.iter().map(|slot| &*slot.name), name)
    }

    fn motions_named(&self, names: &Option<Vec<String>>) -> Result<Option<Vec<usize>>> {
        let known = self.motions.iter().map(|motion| &*motion.name);
        let find = |name: &String| position("animation", known.clone(), name);
        names.as_ref().map(|names| names.iter().map(find).collect()).transpose()
    }
}

pub(super) fn cell_size(cell: [u32; 2]) -> Result<UVec2> {
    for side in cell {
        count_within("a side of the cell", side as usize, limits::FRAME_SIDE as usize)?;
    }
    Ok(cell.into())
}

fn color(text: &str) -> Result<Color> {
    text.parse().map_err(Error::damaged)
}

fn count_within(what: &str, count: usize, most: usize) -> Result {
    if count == 0 || count > most {
        return Err(Error::out_of_range(what, count, format_args!("from 1 to {most}")));
    }
    Ok(())
}

/// Fails unless numbers start from 1, and no number or name comes twice.
fn numbered<'a>(what: &str, all: impl Iterator<Item = (u32, &'a String)> + Clone) -> Result {
    if let Some((_, name)) = all.clone().find(|&(number, _)| number == 0) {
        return Err(Error::out_of_range(&format!("the number of {name:?}"), 0, "at least 1"));
    }
    distinct(&format!("{what} have the number"), all.clone().map(|(number, _)| number))?;
    distinct(&format!("{what} are named"), all.map(|(_, name)| name))
}

fn distinct<T: Copy + Debug + Eq + Hash>(what: &str, mut all: impl Iterator<Item = T>) -> Result {
    let mut seen = HashSet::new();
    let twice = all.find(|&value| !seen.insert(value));
    twice.map_or(Ok(()), |twice| Err(Error::damaged(format!("two {what} {twice:?}"))))
}

/// Says where in the manifest an error lies.
fn within(what: &str, name: &str) -> impl Fn(Error) -> Error {
    move |error| error.within(format_args!("{what} {name:?}"))
}
