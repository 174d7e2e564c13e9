//! Where streamed art comes from, and how it is decoded.

use std::collections::HashSet;
use std::fmt;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use glam::{DVec2, UVec2};

use crate::art::reads::{self, FileRead};
use crate::{
    Art, ArtFrame, Color, Error, Grid, IntoPoint, Rect, Result, Sheet, Slice, Tag, limits,
};

/// A file for a [`Streamer`](crate::Streamer) to read later, and what to do with it then.
#[derive(Clone)]
#[must_use]
pub struct ArtSource {
    /// The file's path, or the name of the bytes.
    path: PathBuf,
    bytes: Option<Arc<dyn AsRef<[u8]> + Send + Sync>>,
    grid: Option<Grid>,
    key: Option<Color>,
    pivot: Option<DVec2>,
    facing: Option<f64>,
    /// The columns and rows that the grid must cut.
    least: UVec2,
}

/// A sheet in memory, from which frames are copied to the atlas.
pub(super) struct Decoded {
    pub art: Art,
    pub contents: Sheet<usize>,
    /// Of the grid, or 1.
    pub columns: u32,
    pub bytes: usize,
    /// Texels before trimming: a measure of the work that it took.
    pub texels: usize,
    /// Tells whether a file that is read again has changed.
    pub fingerprint: u64,
}

/// The outcome of decoding a sheet, and the files that were read or looked for.
pub(super) type Attempt = (Result<Decoded>, Vec<FileRead>);

impl ArtSource {
    /// Any file that [`Art::open`] reads.
    pub fn path(path: impl AsRef<Path>) -> Self {
        Self::named(reads::absolute(path.as_ref()))
    }

    /// Any bytes that [`Art::decode`] reads. Errors call them `name`.
    pub fn bytes(name: &str, bytes: impl AsRef<[u8]> + Send + Sync + 'static) -> Self {
        Self { bytes: Some(Arc::new(bytes)), ..Self::named(name.into()) }
    }

    fn named(path: PathBuf) -> Self {
        let least = UVec2::ZERO;
        Self { path, bytes: None, grid: None, key: None, pivot: None, facing: None, least }
    }

    /// Cuts it into cells, as [`Art::cut`] does.
    pub fn grid(self, grid: Grid) -> Self {
        Self { grid: Some(grid), ..self }
    }

    /// Fails to load unless the [grid](Self::grid) cuts at least this many columns and rows.
    pub fn at_least(self, cells: impl Into<UVec2>) -> Self {
        Self { least: cells.into(), ..self }
    }

    /// Makes a colour transparent, as [`Art::keyed`] does.
    pub fn key(self, key: impl Into<Option<Color>>) -> Self {
        Self { key: key.into(), ..self }
    }

    /// Gives every frame this pivot.
    pub fn pivot<K>(self, pivot: impl IntoPoint<K>) -> Self {
        Self { pivot: Some(pivot.into_point()), ..self }
    }

    /// Says that the art points this many radians clockwise from right.
    pub fn facing(self, facing: f64) -> Self {
        Self { facing: Some(facing), ..self }
    }

    pub(super) fn name(&self) -> &Path {
        &self.path
    }

    /// The file, unless the art is in memory.
    pub(super) fn file(&self) -> Option<&Path> {
        self.bytes.is_none().then_some(&self.path)
    }

    /// Any error names the file.
    pub(super) fn decode(&self) -> Attempt {
        let named = |error: Error| error.in_file(&self.path);
        let side = if self.grid.is_some() { limits::IMAGE_SIDE } else { limits::FRAME_SIDE };
        reads::tracked(|| {
            let art = match &self.bytes {
                Some(bytes) => Art::decode_within((**bytes).as_ref(), side).map_err(named)?,
                None => Art::open_within(&self.path, side)?.0,
            };
            self.prepare(art).map_err(named)
        })
    }

    fn prepare(&self, mut art: Art) -> Result<Decoded> {
        let texels = distinct(&art).map(|frame| frame.image.pixels().len()).sum();
        if let Some(key) = self.key {
            art = art.keyed(key);
        }
        let mut columns = 1;
        if let Some((grid, whole)) = self.grid.zip(art.frames.first()) {
            let count = grid.count(whole.size)?;
            if count.cmplt(self.least).any() {
                return Err(Error::damaged(format!(
                    "the sheet has {} columns and {} rows of {}x{} cells, but {} and {} are needed",
                    count.x, count.y, grid.cell.x, grid.cell.y, self.least.x, self.least.y
                )));
            }
            (art, columns) = (art.cut(grid)?, count.x);
            // Most of a cell is usually empty, and would take up the budget.
            art.frames.iter_mut().for_each(trim);
        }
        if let Some(pivot) = self.pivot {
            art = art.with_pivot(pivot);
        }
        art.facing = self.facing.unwrap_or(art.facing);

        let (mut bytes, mut hasher) = (size_of_val(&art.frames[..]), DefaultHasher::new());
        columns.hash(&mut hasher);
        for ArtFrame { image, indices, .. } in distinct(&art) {
            let pixels: &[u8] = bytemuck::cast_slice(image.pixels());
            bytes += pixels.len() + indices.as_ref().map_or(0, |indices| indices.len());
            (pixels, indices).hash(&mut hasher);
        }
        let mut images = std::collections::HashMap::new();
        for ArtFrame { image, offset, size, pivot, name, duration, .. } in &art.frames {
            let next = images.len();
            let which = *images.entry(Arc::as_ptr(image)).or_insert(next);
            (which, image.size(), offset, size, pivot.map(bits), name, duration).hash(&mut hasher);
        }
        for Tag { name, frames, direction, repeat } in &art.tags {
            (name, frames, *direction as u8, repeat).hash(&mut hasher);
        }
        for Slice { name, from_frame, bounds, center, pivot } in &art.slices {
            let corners = |area: &Rect| (area.min, area.max);
            (name, from_frame, corners(bounds), center.as_ref().map(corners), pivot)
                .hash(&mut hasher);
        }
        let contents = Sheet::new(&art, &Vec::from_iter(0..art.frames.len()))?;
        Ok(Decoded { art, contents, columns, bytes, texels, fingerprint: hasher.finish() })
    }

    /// All that tells two sources apart, but for their bytes.
    fn identity(&self) -> impl Hash + Eq {
        let grid = self.grid.map(|grid| (grid.cell, grid.margin, grid.spacing));
        let (pivot, facing) = (self.pivot.map(bits), self.facing.map(f64::to_bits));
        (&self.path, grid, self.key, pivot, facing, self.least)
    }
}

fn bits(point: DVec2) -> [u64; 2] {
    point.to_array().map(f64::to_bits)
}

/// One frame for each image, since frames may share them.
fn distinct(art: &Art) -> impl Iterator<Item = &ArtFrame> {
    let mut seen = HashSet::new();
    art.frames.iter().filter(move |frame| seen.insert(Arc::as_ptr(&frame.image)))
}

fn trim(frame: &mut ArtFrame) {
    let visible = frame.image.visible_bounds();
    frame.indices = frame.indices.take().map(|indices| frame.image.cut(&indices, visible).into());
    frame.image = Arc::new(frame.image.crop(visible));
    frame.offset += visible.min.as_uvec2();
}

impl PartialEq for ArtSource {
    fn eq(&self, other: &Self) -> bool {
        fn bytes(source: &ArtSource) -> Option<&[u8]> {
            source.bytes.as_deref().map(AsRef::as_ref)
        }
        self.identity() == other.identity() && bytes(self) == bytes(other)
    }
}

impl Eq for ArtSource {}

impl Hash for ArtSource {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        self.identity().hash(hasher);
    }
}

impl fmt::Debug for ArtSource {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("ArtSource").field(&self.path).finish()
    }
}
