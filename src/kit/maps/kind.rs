//! Turns a tile into a sprite.

use std::f64::consts::{FRAC_PI_2, FRAC_PI_3};

use glam::{BVec2, DVec2, IVec2, Vec2Swizzles};

use crate::{
    Animation, Atlas, Frame, MapObject, Rect, Result, Sprite, Tile, TileKind, checked, limits,
};

/// A kind of tile, with what drawing needs to know of its frames.
#[derive(Clone)]
pub(super) struct Kind {
    first: Picture,
    /// `None` if the first picture is the only one.
    animation: Option<Animation<Picture>>,
    reach: Rect,
    description: TileKind,
}

#[derive(Clone, Copy)]
struct Picture {
    frame: Frame,
    size: DVec2,
    pivot: DVec2,
}

/// A picture after a tile's transposition and flips.
struct Laid {
    sprite: Sprite,
    tile: Tile,
    size: DVec2,
}

impl Laid {
    #[inline(always)]
    fn new(picture: Picture, tile: Tile) -> Self {
        let sprite = Sprite::new(picture.frame);
        // A transposition is a vertical flip followed by a quarter turn.
        let (sprite, size) = match tile.transposed {
            true => {
                let sprite = sprite.flip_x(tile.flip_y).flip_y(!tile.flip_x).angle(FRAC_PI_2);
                (sprite, picture.size.yx())
            }
            false => (sprite.flip_x(tile.flip_x).flip_y(tile.flip_y), picture.size),
        };
        Self { sprite, tile, size }
    }

    #[inline(always)]
    fn transpose(&self, point: DVec2) -> DVec2 {
        if self.tile.transposed { point.yx() } else { point }
    }

    #[inline(always)]
    fn flip(&self, point: DVec2) -> DVec2 {
        DVec2::select(BVec2::new(self.tile.flip_x, self.tile.flip_y), self.size - point, point)
    }
}

impl Kind {
    pub fn new(atlas: &Atlas, description: TileKind) -> Result<Self> {
        let TileKind { animation, offset, anchor, size, .. } = &description;
        checked::pair("the tile's offset", offset.as_dvec2(), limits::FRAME_SIDE.into())?;
        checked::pair("the tile's anchor", *anchor, 1.0)?;
        let scaled = size.unwrap_or_default().as_dvec2();
        checked::pair("the tile's size", scaled, limits::FRAME_SIDE.into())?;
        let picture = |frame| {
            Ok(Picture { frame, size: atlas.size(frame)?.as_dvec2(), pivot: atlas.pivot(frame)? })
        };
        let pictures = animation.frames().map(picture).collect::<Result<Vec<_>>>()?;
        let reach = |picture: &Picture| match size {
            Some(_) => Rect::default().grown(fitted_radius(picture, *offset, scaled)),
            // Square, so that it holds the transposed tile too.
            None => {
                let side = picture.size.max_element() as u32;
                Rect::new(offset.x, offset.y - side as i32, side, side)
            }
        };
        let mut in_order = pictures.iter().copied();
        let first = pictures[0];
        Ok(Self {
            first,
            animation: (pictures.len() > 1)
                .then(|| animation.map(|_| in_order.next().unwrap_or(first))),
            reach: pictures.iter().map(reach).fold(Rect::default(), Rect::union),
            description,
        })
    }

    /// Whether any of its frames has another size or pivot than it had.
    pub fn is_outdated(&self, atlas: &Atlas) -> bool {
        let differs = |Picture { frame, size, pivot }: Picture| {
            atlas.size(frame).is_ok_and(|now| now.as_dvec2() != size)
                || atlas.pivot(frame).is_ok_and(|now| now != pivot)
        };
        self.animation.as_ref().map_or_else(|| differs(self.first), |all| all.frames().any(differs))
    }

    pub fn description(&self) -> &TileKind {
        &self.description
    }

    /// The pixels that it may cover, from the bottom-left corner of its cell, however it lies.
    pub fn reach(&self) -> Rect {
        self.reach.grown(self.reach.size().x.div_ceil(2) as i32)
    }

    /// The same for one tile. Only sixths of a turn take it outside its square.
    #[inline]
    pub fn reach_of(&self, tile: Tile) -> Rect {
        if tile.sixths == 0 { self.reach } else { self.reach() }
    }

    /// Checks an object that shows this tile, and gives the pixels that it may cover.
    pub fn covered_by(&self, object: &MapObject) -> Result<Rect> {
        let position = checked::pixel("an object's position", object.position)?;
        checked::pair("an object's size", object.size, limits::SPAN.into())?;
        checked::number("an object's angle", object.angle, limits::ANGLE)?;
        checked::number("an object's opacity", object.opacity, 1.0)?;
        let radius = |picture: Picture| {
            fitted_radius(&picture, self.description.offset, self.size_of(object, picture.size))
        };
        let animated = self.animation.as_ref().and_then(|all| all.frames().map(radius).max());
        Ok(Rect::new(position.x, position.y, 1, 1).grown(animated.unwrap_or(radius(self.first))))
    }

    #[inline(always)]
    fn picture(&self, time: f64) -> Picture {
        self.animation.as_ref().map_or(self.first, |animation| animation.at(time))
    }

    /// The sprite for a cell whose bottom-left corner is at the origin.
    #[inline(always)]
    pub fn in_cell(&self, tile: Tile, time: f64) -> Sprite {
        let picture = self.picture(time);
        let laid = Laid::new(picture, tile);
        if tile.sixths != 0 {
            return self.turned(&laid);
        }
        if let Some(size) = self.description.size {
            return self.fitted(&laid, laid.transpose(size.as_dvec2()), DVec2::Y);
        }
        // With the frame's own pivot, the sprite is one that needs no details. A pivot on a
        // texel's centre belongs to that texel's pixel, and rounding is half up.
        let pivot = laid.flip(laid.transpose(picture.pivot)) - 0.25;
        laid.sprite.offset(self.description.offset.as_dvec2() + pivot - DVec2::Y * laid.size)
    }

    /// Like [`in_cell`](Self::in_cell), for a tile that is turned by sixths about its middle.
    #[inline(never)]
    fn turned(&self, laid: &Laid) -> Sprite {
        let size = self.description.size.map_or(laid.size, |size| laid.transpose(size.as_dvec2()));
        let scale = self.scale(laid, size);
        let middle = self.description.offset.as_dvec2() * scale + size * DVec2::new(0.5, -0.5);
        let angle = laid.sprite.settings().angle + FRAC_PI_3 * f64::from(laid.tile.sixths);
        let sprite =
            laid.sprite.pivot(laid.transpose(laid.size) / 2.0).scale(laid.transpose(scale));
        sprite.angle(angle).offset(middle - 0.25)
    }

    /// The sprite for an object whose position is the origin. It sorts by its unturned bottom.
    pub fn as_object(&self, tile: Tile, time: f64, object: &MapObject) -> Sprite {
        let laid = Laid::new(self.picture(time), tile);
        let (size, anchor) = (self.size_of(object, laid.size), self.description.anchor);
        let sprite = self.fitted(&laid, size, anchor);
        sprite.angle(sprite.settings().angle + object.angle).sort_offset(size.y * (1.0 - anchor.y))
    }

    /// Scaled into a box of `size`, whose point `anchor` is the pivot.
    fn fitted(&self, laid: &Laid, size: DVec2, anchor: DVec2) -> Sprite {
        let scale = self.scale(laid, size);
        let from_middle = (anchor - 0.5) * size / scale;
        let pivot = laid.size / 2.0 + from_middle - self.description.offset.as_dvec2();
        laid.sprite.scale(laid.transpose(scale)).pivot(laid.transpose(laid.flip(pivot)))
    }

    fn scale(&self, laid: &Laid, size: DVec2) -> DVec2 {
        let scale = size / laid.size.max(DVec2::ONE);
        if self.description.keeps_proportions { DVec2::splat(scale.min_element()) } else { scale }
    }

    fn size_of(&self, object: &MapObject, own: DVec2) -> DVec2 {
        let own = self.description.size.map_or(own, |size| size.as_dvec2());
        DVec2::select(object.size.cmpeq(DVec2::ZERO), own, object.size)
    }
}

/// Pixels from the pivot beyond which a picture that is scaled to `size` draws nothing.
fn fitted_radius(picture: &Picture, offset: IVec2, size: DVec2) -> i32 {
    let scale = size.abs().max_element() / picture.size.min_element().max(1.0);
    ((size.length() + (offset.as_dvec2().length() + 0.5) * scale) as i32).saturating_add(2)
}
