//! Guesses how sheets are cut, from the body's.

use std::collections::HashMap;
use std::path::Path;

use glam::{IVec2, UVec2};

use super::super::motion::Compass::{self, *};
use super::lpc;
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
    let bodies = || found.iter().filter(|sheet| sheet.slot == "body");
    let body = bodies().next().or(found.first());
    let none = "there are no sheets: put PNG files in a folder for each slot, as in body/elf.png";
    let body = body.ok_or_else(|| Error::not_found(none).in_file(folder))?;
    let path = folder.join(&body.path);
    let image = Image::open(&path)?;
    let square = || {
        let mut cells = ROWS.iter().map(|rows| UVec2::splat(image.size().y / rows.len() as u32));
        // A cell that parts cleanly again holds several figures, so the rows are not directions.
        let is_one = |cell: &UVec2| {
            !(2..=16).any(|k| cell.x.is_multiple_of(k) && parts_cleanly(&image, cell / k))
        };
        cells.find(|&cell| parts_cleanly(&image, cell)).filter(is_one)
    };
    let is_whole_lpc = body.animation.is_none() && lpc::is_whole_sheet(body.size);
    let is_split_lpc = lpc::is_under(&body.path, lpc::BODIES) && body.size.y == 4 * lpc::CELL.y;
    let cell = cell.or((is_whole_lpc || is_split_lpc).then_some(lpc::CELL));
    let unclear = || {
        let known = "a draft needs 1, 3, 4, 5 or 8 rows of square cells, or an LPC sheet";
        Error::unsupported(format!(
            "its layout is not understood: {known}. If the cells are not square, give their size"
        ))
        .in_file(&path)
    };
    let cell = cell.or_else(square).ok_or_else(unclear)?;
    let mut grid = Grid::new(cell).count(image.size()).map_err(|error| error.in_file(&path))?;
    let (is_whole_lpc, mut standing) = (is_whole_lpc && cell == lpc::CELL, UVec2::ZERO);
    if is_whole_lpc {
        // Each animation has four rows, and the walk's start at row 8.
        (grid.y, standing.y) = (4, 8);
    }
    let directions = ROWS.iter().find(|rows| rows.len() == grid.y as usize).ok_or_else(|| {
        let cause = format!("it has {} rows, but a draft needs 1, 3, 4, 5 or 8", grid.y);
        Error::unsupported(cause).in_file(&path)
    })?;

    let feet = image.crop(Grid::new(cell).area(standing)).visible_bounds().max.y;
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
    if is_whole_lpc {
        let sizes = bodies().map(|sheet| sheet.size).filter(|&size| lpc::is_whole_sheet(size));
        animations = lpc::animations(sizes.fold(body.size, UVec2::max));
    }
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
    // Cells of quite another shape come of another number of rows.
    let stretch = cell.as_dvec2() / usual.as_dvec2();
    if cell * grid != sheet.size || !centred || stretch.max_element() > 2.0 * stretch.min_element()
    {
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
    let mut animation = AnimationEntry {
        name: name.into(),
        columns: (0..grid.x).map(|column| column as u16).collect(),
        directions: ((grid.y as usize) < directions).then(|| vec![Down]),
        ..AnimationEntry::default()
    };
    if lpc::CELL == manifest.cell.into() && (name == "walk" || grid.y == 1) {
        lpc::adjust(&mut animation);
    }
    animation
}
