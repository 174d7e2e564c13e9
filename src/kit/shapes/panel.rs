//! Nine-slice panels.

use std::array;
use std::borrow::Borrow;
use std::collections::BTreeSet;

use glam::{IVec2, UVec2};

use crate::kit::placing::{Placing, placing_methods};
use crate::{Art, Atlas, Color, Error, Frame, FrameOwner, Image, Rect, Result, Scene};

/// A picture that fills a rectangle of any size: its corners stay as they are, and its edges and
/// centre repeat. No texel is ever stretched. In a y-sorted layer it sorts as one thing, by its top.
///
/// Its methods give cheap clones, and its pieces leave the atlas when the last clone is dropped.
///
/// ```
/// # use quarrel::*;
/// # let (atlas, image) = (Atlas::new(), Image::from_fn([24, 24], |_| Color::WHITE)?);
/// let panel = Panel::new(&atlas, &image, [8, 8, 8, 8])?;
/// let mut scene = Scene::new(&atlas, [320, 180])?;
/// scene.draw_panel(panel.layer(9), Rect::new(10, 120, 300, 50))?;
/// # Ok::<(), quarrel::Error>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct Panel {
    /// Row by row.
    pieces: [Frame; 9],
    /// The sizes of the top-left and the bottom-right corner.
    corners: [IVec2; 2],
    tint: Color,
    placing: Placing,
    _owner: FrameOwner,
}

impl PartialEq for Panel {
    /// Whether both draw the same pieces in the same way.
    fn eq(&self, other: &Self) -> bool {
        (self.pieces, self.tint, self.placing) == (other.pieces, other.tint, other.placing)
    }
}

impl Panel {
    /// Cuts an image this many texels from its left, top, right and bottom, and adds the pieces.
    pub fn new(atlas: &Atlas, image: &Image, insets: [u32; 4]) -> Result<Self> {
        let [left, top, right, bottom] = insets;
        let (first, last) = (UVec2::new(left, top), UVec2::new(right, bottom));
        if first.saturating_add(last).cmpge(image.size()).any() {
            return Err(Error::invalid(format!(
                "insets of {insets:?} leave no centre in {image:?}"
            )));
        }
        let corners = [first.as_ivec2(), last.as_ivec2()];
        let mut art = Art::default();
        for (index, area) in nine(image.bounds(), corners).into_iter().enumerate() {
            let repeat = [index % 3 == 1, index / 3 == 1];
            art.frames.push(super::repeated(&image.crop(area), repeat)?.into());
        }
        let owner = FrameOwner::new(atlas);
        let sheet = owner.add(&art.with_pivot([0.0, 0.0]))?;
        let pieces = array::from_fn(|index| sheet.frames()[index]);
        Ok(Self { pieces, corners, tint: Color::WHITE, placing: Placing::default(), _owner: owner })
    }

    /// The panel that a nine-slice of Aseprite's describes, in the first frame that has it.
    pub fn from_slice(atlas: &Atlas, art: &Art, name: &str) -> Result<Self> {
        let slice = art.slices.iter().find(|slice| slice.name == name).ok_or_else(|| {
            let known: BTreeSet<_> = art.slices.iter().map(|slice| &*slice.name).collect();
            Error::unknown_name("slice", name, known)
        })?;
        let center = slice.center.filter(|&center| center.intersection(slice.bounds) == center);
        let center = center.ok_or_else(|| {
            Error::invalid(format!("the slice {name:?} has no centre within it: make it a 9-slice"))
        })?;
        let frame = art.frames.get(slice.from_frame).ok_or_else(|| {
            let index = slice.from_frame;
            Error::not_found(format!("the slice {name:?} is in frame {index}, which the art lacks"))
        })?;
        let corner = slice.bounds.min.saturating_sub(frame.offset.as_ivec2());
        let stored = frame.image.straight();
        let texel = |at: IVec2| stored.get(corner.saturating_add(at)).unwrap_or_default();
        let first = Rect { min: slice.bounds.min, max: center.min }.size();
        let last = Rect { min: center.max, max: slice.bounds.max }.size();
        let image = Image::from_fn(slice.bounds.size(), texel)?;
        Self::new(atlas, &image, [first.x, first.y, last.x, last.y])
    }

    /// A clone whose colour and alpha are multiplied by `tint`.
    pub fn tint(&self, tint: Color) -> Self {
        Self { tint, ..self.clone() }
    }

    placing_methods!(self, &Self, self.clone());
}

/// Cuts `area` into nine, row by row. Corners that do not fit share the room in proportion.
fn nine(area: Rect, corners: [IVec2; 2]) -> [Rect; 9] {
    let [first, last] = corners.map(|corner| corner.as_i64vec2());
    let room = area.size().as_i64vec2().min(first + last);
    let first = (room * first + (first + last) / 2) / (first + last).max(glam::I64Vec2::ONE);
    let cuts =
        [area.min, area.min + first.as_ivec2(), area.max - (room - first).as_ivec2(), area.max];
    array::from_fn(|index| {
        let corner = |next: usize| IVec2::new(cuts[index % 3 + next].x, cuts[index / 3 + next].y);
        Rect { min: corner(0), max: corner(1) }
    })
}

impl Scene {
    /// Draws a panel over exactly the pixels of `area`. If that is too small for the corners, their
    /// outer parts are shown. After an error the scene is as it was.
    pub fn draw_panel(&mut self, panel: impl Borrow<Panel>, area: Rect) -> Result {
        let panel = panel.borrow();
        panel.placing.check()?;
        let at = area.min.as_dvec2() + self.camera_fraction(panel.placing)?;
        let mut pieces = nine(area, panel.corners).into_iter().enumerate();
        self.atomically(|scene| {
            pieces.try_for_each(|(index, piece)| {
                let is_last = [index % 3 == 2, index / 3 == 2];
                let last = area.max.saturating_sub(panel.corners[1]);
                let origin = IVec2::select(is_last.into(), last, piece.min);
                let sprite = panel.placing.sprite(panel.pieces[index]).tint(panel.tint);
                scene.draw_repeated(sprite.at(at), origin, piece)
            })
        })
    }
}
