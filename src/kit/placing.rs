//! The settings that texts, pens and panels share with sprites.

use glam::DVec2;

use crate::{Blend, Frame, Result, Sprite, checked, limits};

/// What a drawable hands on to each of its sprites.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct Placing {
    pub id: Option<u64>,
    pub blend: Blend,
    pub layer: i32,
    pub sort_offset: f64,
    pub followed: bool,
}

impl Placing {
    /// Fails as a sprite would, so that a bad setting is an error whether or not anything is in view.
    pub fn check(self) -> Result {
        checked::number("the sort offset", self.sort_offset, limits::WORLD).map(drop)
    }

    #[inline]
    pub fn sprite(self, frame: Frame) -> Sprite {
        let sprite = Sprite::new(frame).blend(self.blend).layer(self.layer);
        let sprite = sprite.sort_offset(self.sort_offset).followed(self.followed);
        self.id.map_or(sprite, |id| sprite.id(id))
    }
}

/// What rounding to a whole pixel takes from a point. It stops just short of a half, so that it
/// cannot tip a whole pixel that it is added to.
pub(super) fn fraction(point: DVec2) -> Result<DVec2> {
    let fraction = point - checked::pixel("the position", point)?.as_dvec2();
    Ok(fraction.min(DVec2::splat(0.5 - 1e-8)))
}

/// The methods that set a drawable's `placing` field. Each takes `$self` as a `$receiver`, and
/// gives `$rest` with that one change.
macro_rules! placing_methods {
    ($self:ident, $receiver:ty, $rest:expr) => {
        /// A number of the game's choosing, which picking gives back.
        pub fn id($self: $receiver, id: u64) -> Self {
            Self { placing: Placing { id: Some(id), ..$self.placing }, ..$rest }
        }

        /// How it meets what is below it.
        pub fn blend($self: $receiver, blend: $crate::Blend) -> Self {
            Self { placing: Placing { blend, ..$self.placing }, ..$rest }
        }

        /// Lower layers are drawn first.
        pub fn layer($self: $receiver, layer: i32) -> Self {
            Self { placing: Placing { layer, ..$self.placing }, ..$rest }
        }

        /// Pixels added to its y for sorting in a y-sorted layer, where it sorts as one thing.
        pub fn sort_offset($self: $receiver, pixels: impl Into<f64>) -> Self {
            Self { placing: Placing { sort_offset: pixels.into(), ..$self.placing }, ..$rest }
        }

        /// As [`Sprite::followed`](crate::Sprite::followed).
        pub fn followed($self: $receiver, followed: bool) -> Self {
            Self { placing: Placing { followed, ..$self.placing }, ..$rest }
        }
    };
}
pub(super) use placing_methods;
