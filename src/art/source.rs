//! Art as its file describes it, before any of it is in an atlas.

use std::sync::Arc;
use std::time::Duration;

use glam::{DVec2, IVec2, UVec2};

use crate::{Color, Error, Image, IntoPoint, Rect, Result, limits};

/// The frames of a sheet and what is known about them. Every art format is read into this.
///
/// ```
/// use quarrel::{Art, Color, Grid, Image};
/// let strip = Image::from_fn([48, 16], |_| Color::WHITE)?;
/// assert_eq!(Art::from(strip).cut(Grid::new([16, 16]))?.frames.len(), 3);
/// # Ok::<(), quarrel::Error>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Art {
    /// The frames, in the file's order.
    pub frames: Vec<ArtFrame>,
    /// Named animations.
    pub tags: Vec<Tag>,
    /// Named regions, such as hit boxes and panels.
    pub slices: Vec<Slice>,
    /// The colours of an indexed file, by index; otherwise empty.
    pub palette: Vec<Color>,
    /// The direction in which the art points, in radians clockwise from right.
    pub facing: f64,
}

/// One frame of [`Art`].
#[derive(Clone, Debug, PartialEq)]
pub struct ArtFrame {
    /// The stored texels. They may be trimmed, and shared with other frames.
    pub image: Arc<Image>,
    /// For indexed art, the palette index of each texel of `image`.
    pub indices: Option<Arc<[u8]>>,
    /// Where `image` lies in the untrimmed frame.
    pub offset: UVec2,
    /// The untrimmed size.
    pub size: UVec2,
    /// In texels of the untrimmed frame. `None` is its centre.
    pub pivot: Option<DVec2>,
    /// The name that the file gives the frame.
    pub name: Option<String>,
    /// How long an animation shows the frame.
    pub duration: Duration,
}

/// A named animation over some of a sheet's frames.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Tag {
    /// The name to ask for it by.
    pub name: String,
    /// Frame indices, in forward order, with the repeats of any tags within it. There are none if
    /// the file does not tell which are its frames, and then playing it is an error.
    pub frames: Vec<usize>,
    /// Which way it plays.
    pub direction: Direction,
    /// How many passes it makes before it holds its last frame. `None` plays for ever.
    pub repeat: Option<u32>,
}

impl Tag {
    /// The name of the tag over every frame, in art that has durations and no tag of its own.
    pub const ALL: &str = "all";
}

/// The order in which an animation plays its frames.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Direction {
    /// First to last.
    #[default]
    Forward,
    /// Last to first.
    Reverse,
    /// First to last and back, without showing an end frame twice.
    PingPong,
    /// Last to first and back.
    PingPongReverse,
}

/// A named region of a sheet's frames.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Slice {
    /// The name to ask for it by.
    pub name: String,
    /// The first frame that it describes. It holds until a later slice of the same name.
    pub from_frame: usize,
    /// The region, in texels of the untrimmed frame.
    pub bounds: Rect,
    /// The middle of a nine-slice panel, in texels of the untrimmed frame.
    pub center: Option<Rect>,
    /// A point, in texels of the untrimmed frame.
    pub pivot: Option<IVec2>,
}

/// How an image is cut into equal frames, which count from 0, row by row.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Grid {
    /// The size of a frame.
    pub cell: UVec2,
    /// Texels above the first row and left of the first column.
    pub margin: u32,
    /// Texels between neighbouring frames.
    pub spacing: u32,
}

impl Grid {
    /// Cells of this size, with no margin or spacing.
    pub fn new(cell: impl Into<UVec2>) -> Self {
        Self { cell: cell.into(), margin: 0, spacing: 0 }
    }

    /// How many whole columns and rows an image of `size` holds. Leftover texels are ignored.
    pub fn count(self, size: UVec2) -> Result<UVec2> {
        let Self { cell, margin, spacing } = self;
        let room = size.saturating_sub(UVec2::splat(margin));
        if cell.min_element() == 0 || cell.cmpgt(room).any() {
            return Err(Error::invalid(format!(
                "a grid of {}x{} with a margin of {margin} cuts no frame from a {}x{} image",
                cell.x, cell.y, size.x, size.y
            )));
        }
        Ok((room - cell) / cell.saturating_add(UVec2::splat(spacing)) + 1)
    }

    /// The texels of the frame in this column and row.
    pub fn area(self, place: UVec2) -> Rect {
        let pitch = self.cell.saturating_add(UVec2::splat(self.spacing));
        let corner = pitch.saturating_mul(place).saturating_add(UVec2::splat(self.margin));
        let corner = corner.min(UVec2::splat(i32::MAX as u32)).as_ivec2();
        Rect::new(corner.x, corner.y, self.cell.x, self.cell.y)
    }
}

impl Art {
    /// Cuts the art into cells. If it has several frames, as a GIF may, each is cut in turn.
    /// Names, tags and slices describe the uncut frames, so they go.
    pub fn cut(&self, grid: Grid) -> Result<Self> {
        let mut frames = Vec::new();
        for whole in &self.frames {
            let count = grid.count(whole.size)?;
            let total = frames.len() as u64 + count.as_i64vec2().element_product() as u64;
            if total > limits::FRAMES as u64 {
                let allowed = format_args!("at most {}", limits::FRAMES);
                return Err(Error::out_of_range("the grid's number of frames", total, allowed));
            }
            frames.extend(Rect::new(0, 0, count.x, count.y).pixels().map(|place| {
                let area = grid.area(place.as_uvec2()).shifted(-whole.offset.as_ivec2());
                let indices =
                    whole.indices.as_ref().filter(|all| all.len() == whole.image.pixels().len());
                ArtFrame {
                    indices: indices.map(|indices| whole.image.cut(indices, area).into()),
                    offset: (-area.min).max(IVec2::ZERO).as_uvec2().min(grid.cell),
                    size: grid.cell,
                    duration: whole.duration,
                    ..whole.image.crop(area).into()
                }
            }));
        }
        Ok(Self { frames, palette: self.palette.clone(), facing: self.facing, ..Self::default() })
    }

    /// The same art with every texel of the colour `key` made transparent.
    pub fn keyed(mut self, key: Color) -> Self {
        // Frames that share an image go on sharing one.
        let mut done = std::collections::HashMap::new();
        let originals: Vec<_> = self.frames.iter().map(|frame| frame.image.clone()).collect();
        for (frame, image) in self.frames.iter_mut().zip(&originals) {
            let keyed = done
                .entry(Arc::as_ptr(image))
                .or_insert_with(|| Arc::new(Image::clone(image).keyed(key)));
            frame.image = keyed.clone();
        }
        self
    }

    /// The same art with every frame's pivot at `pivot`.
    pub fn with_pivot<K>(mut self, pivot: impl IntoPoint<K>) -> Self {
        let pivot = Some(pivot.into_point());
        self.frames.iter_mut().for_each(|frame| frame.pivot = pivot);
        self
    }

    /// The same art, said to point `facing` radians clockwise from right.
    pub fn with_facing(self, facing: f64) -> Self {
        Self { facing, ..self }
    }
}

impl From<Image> for Art {
    /// One frame.
    fn from(image: Image) -> Self {
        Self { frames: vec![image.into()], ..Self::default() }
    }
}

impl From<Image> for ArtFrame {
    /// An untrimmed, unnamed frame that lasts a tenth of a second.
    fn from(image: Image) -> Self {
        Self {
            size: image.size(),
            image: Arc::new(image.into_straight()),
            indices: None,
            offset: UVec2::ZERO,
            pivot: None,
            name: None,
            duration: Duration::from_millis(100),
        }
    }
}
