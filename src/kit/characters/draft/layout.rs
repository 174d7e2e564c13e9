//! Guesses how sheets are cut, from the body's.

use std::collections::HashMap;
use std::path::Path;

use glam::{IVec2, UVec2};

use super::super::motion::Compass::{self, *};
use super::survey::Found;
use crate::formats::wardrobe::{AnimationEntry, Manifest, VERSION};
use crate::{Error, Grid, Image, Result};

/// The usual directions for each number of rows. Four are in LPC's order.
const ROWS: [&[Compass]; 5] = [
    &[Down, DownRight, Right, UpRight, Up, UpLeft, Left, DownLeft],
    &[Down, DownRight, Right, UpRight, Up],
    &[Up, Left, Down, Right],
    &[Down, Right, Up],
    &[Right],
];

/// A manifest with no slots. It has animations only if each sheet holds them all.
pub(super) fn guess(
    folder: &Path,
    found: &[Found],
    cell: Option<UVec2>,
    notes: &mut Vec<String>,
) -> Result<Manifest> {
    let body = found.iter().find(|sheet| sheet.slot == "body").or(found.first());
    let none = "there are no sheets: put PNG files in a folder for each slot, as in body/elf.png";
    let body = body.ok_or_else(|| Error::not_found(none).in_file(folder))?;
    let path = folder.join(&body.path);
    let image = Image::open(&path)?;
    let square = || {
        let mut cells = ROWS.iter().map(|rows| UVec2::splat(image.size().y / rows.len() as u32));
        cells.find(|&cell| parts_cleanly(&image, cell))
    };
    let unclear = || Error::invalid("the size of its cells is not clear: give it").in_file(&path);
    let cell = cell.or_else(square).ok_or_else(unclear)?;
    let grid = Grid::new(cell).count(image.size()).map_err(|error| error.in_file(&path))?;
    let directions = ROWS.iter().find(|rows| rows.len() == grid.y as usize).ok_or_else(|| {
        let cause = format!("it has {} rows, but a draft needs 1, 3, 4, 5 or 8", grid.y);
        Error::unsupported(cause).in_file(&path)
    })?;

    let feet = image.crop(Grid::new(cell).area(UVec2::ZERO)).visible_bounds().max.y;
    notes.push(format!(
        "from {}: cells are {}x{}, rows face {}, and the feet are at y = {feet}",
        body.path,
        cell.x,
        cell.y,
        serde_json::json!(directions)
    ));
    let over = |name: &str, columns: std::ops::Range<u32>| AnimationEntry {
        name: name.into(),
        columns: columns.map(|column| column as u16).collect(),
        ..AnimationEntry::default()
    };
    let mut animations = vec![over("stand", 0..1), over("walk", 1..grid.x)];
    animations.retain(|animation| body.animation.is_none() && !animation.columns.is_empty());
    Ok(Manifest {
        version: VERSION,
        cell: cell.into(),
        pivot: Some([(cell.x / 2).into(), feet.into()]),
        directions: Some(directions.to_vec()),
        animations,
        ..Manifest::default()
    })
}

/// Whether cells of this size fill the image, with art in every row and none across an edge.
fn parts_cleanly(image: &Image, cell: UVec2) -> bool {
    if cell.x == 0 || image.size() % cell != UVec2::ZERO {
        return false;
    }
    let solid = |at: IVec2| image.get(at).is_some_and(|color| color.a != 0);
    let crosses = |at: IVec2| {
        let within = at % cell.as_ivec2();
        solid(at)
            && (within.x == 0 && solid(at - IVec2::X) || within.y == 0 && solid(at - IVec2::Y))
    };
    let mut rows = image.pixels().chunks((image.size().x * cell.y) as usize);
    rows.all(|row| row.iter().any(|color| color.a != 0)) && !image.bounds().pixels().any(crosses)
}

/// The columns and rows of each animation's sheets, by the hindmost sheet that has whole cells.
pub(super) fn grids<'a>(
    manifest: &Manifest,
    found: &'a [Found],
) -> HashMap<Option<&'a str>, UVec2> {
    let (cell, mut grids) = (UVec2::from(manifest.cell), HashMap::new());
    let directions = manifest.directions.as_ref().map_or(1, Vec::len) as u32;
    let bodies = found.iter().filter(|sheet| sheet.slot == "body");
    for sheet in bodies.chain(found).filter(|sheet| sheet.size % cell == UVec2::ZERO) {
        // An animation that only a weapon has may be in larger cells.
        let grid = sheet.size / cell;
        let larger = sheet.animation.is_some() && grid.y > directions;
        let grid = if larger { grid * directions / grid.y } else { grid };
        if grid.min_element() > 0 {
            grids.entry(sheet.animation.as_deref()).or_insert(grid);
        }
    }
    grids
}

/// The sheet's cell, and its columns and rows.
pub(super) fn cell_of(
    sheet: &Found,
    grid: Option<UVec2>,
    usual: UVec2,
) -> Result<(UVec2, UVec2), String> {
    let UVec2 { x, y } = sheet.size;
    let grid = grid.ok_or_else(|| format!("its {x}x{y} texels are not whole cells of {usual}"))?;
    let cell = sheet.size / grid;
    let growth = cell.as_ivec2() - usual.as_ivec2();
    // A sheet that is longer one way only has more frames, not larger ones.
    let centred = growth & 1 == IVec2::ZERO && (growth.x == 0) == (growth.y == 0);
    if cell * grid != sheet.size || !centred {
        let UVec2 { x: columns, y: rows } = grid;
        return Err(format!(
            "its {x}x{y} texels do not match the body's {columns} by {rows} cells"
        ));
    }
    Ok((cell, grid))
}

/// An animation that has a sheet of its own. With too few rows, it faces down.
pub(super) fn animation(manifest: &Manifest, name: &str, grid: UVec2) -> AnimationEntry {
    let directions = manifest.directions.as_ref().map_or(1, Vec::len);
    AnimationEntry {
        name: name.into(),
        columns: (0..grid.x).map(|column| column as u16).collect(),
        directions: ((grid.y as usize) < directions).then(|| vec![Down]),
        ..AnimationEntry::default()
    }
}
