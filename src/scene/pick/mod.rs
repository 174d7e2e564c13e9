//! What a recorded scene shows under the mouse or a finger.

mod opacity;
mod open;
mod survey;
mod through;

use crate::draw::layout::Layout;
use crate::math::quantize::both_within;
use crate::{Error, IntoPoint, Pick, Result, Scene, limits};
use survey::Survey;

impl Pick {
    /// The most pixels of a finger's radius.
    pub const MOST_RADIUS: f64 = 256.0;
}

impl Scene {
    /// The topmost shot, or sprite with an id, that shows at a point on the canvas. It looks into
    /// surfaces, whose own id counts where nothing in them has one.
    ///
    /// A draw without an id hides what is below it where it is opaque, so a glow or a haze over the
    /// scene does not get in the way. Under a gliding camera the answer is that of the screen pixel
    /// that holds the point, at the size at which the scene was last shown.
    ///
    /// ```
    /// # use quarrel::*;
    /// # let atlas = Atlas::new();
    /// # let coin = atlas.add_frame(&Image::from_fn([4, 4], |_| Color::WHITE)?.into(), 0.0)?;
    /// let mut scene = Scene::new(&atlas, [64, 36])?;
    /// scene.draw(Sprite::new(coin).at([10.0, 10.0]).id(7))?;
    /// assert_eq!(scene.pick([10.5, 10.5])?, Some(Pick::Sprite(7)));
    /// assert_eq!(scene.pick([15.5, 10.5])?, None);
    /// assert_eq!(scene.pick_near([15.5, 10.5], 6.0)?, Some(Pick::Sprite(7)));
    /// # Ok::<(), quarrel::Error>(())
    /// ```
    pub fn pick<K>(&self, at: impl IntoPoint<K>) -> Result<Option<Pick>> {
        self.pick_near(at, 0.0)
    }

    /// Like [`pick`](Self::pick), at the nearest pixel within `radius` that gives anything. Of
    /// those that are equally near, the topmost wins.
    pub fn pick_near<K>(&self, at: impl IntoPoint<K>, radius: f64) -> Result<Option<Pick>> {
        let at = both_within("the point to pick at", at.into_point(), limits::WORLD)?;
        if !(0.0..=Pick::MOST_RADIUS).contains(&radius) {
            let allowed = format_args!("from 0 to {}", Pick::MOST_RADIUS);
            return Err(Error::out_of_range("the radius to pick in", radius, allowed));
        }
        let pass = self.pass();
        if pass.glide && pass.as_recorded().has_planes.get().is_none() {
            Layout::default().arrange(&pass, false);
        }
        Ok(Survey::near(pass.as_recorded(), at, radius).pick())
    }
}
