//! The probes of batches, source rectangles, zoom, blend modes, surfaces and planes.

use super::{GLIDING, Maker, Probe, SORTED, ZOOMED};
use crate::{Batch, Blend, Color, Rect, Result, Rotation, Sprite, Surface};

pub(super) const MODES: [Blend; 12] = [
    Blend::Erase,
    Blend::Screen,
    Blend::Overlay,
    Blend::Darken,
    Blend::Lighten,
    Blend::ColorDodge,
    Blend::ColorBurn,
    Blend::HardLight,
    Blend::SoftLight,
    Blend::Difference,
    Blend::Exclusion,
    Blend::Inside,
];

impl Maker {
    /// A batch that is y-sorted with other sprites, which takes many runs in one draw.
    pub(super) fn resident(&mut self) -> Result {
        let mut batch = Batch::new(self.scene.atlas());
        for _ in 0..12 {
            batch.add(self.small())?;
            let moving = self.small().layer(SORTED);
            self.scene.draw(moving)?;
        }
        self.scene.draw_batch(&batch, SORTED)
    }

    pub(super) fn cropped(&mut self, sprite: Sprite, round: usize) -> Sprite {
        let source = Rect::new(self.rng.i32(-3..64), self.rng.i32(-3..34), 11, 7);
        let outlined = self.probes.has(Probe::Styles) && round.is_multiple_of(3);
        let outline = if outlined { Color::WHITE } else { Color::TRANSPARENT };
        sprite.frame(self.slab).source(source).outline(outline)
    }

    pub(super) fn zoomed(&mut self, sprite: Sprite, round: usize) -> Sprite {
        let sprite = match round % 4 {
            1 if self.probes.has(Probe::Styles) => {
                self.styled(sprite.frame(self.blots[0]), round / 4)
            }
            2 if self.probes.has(Probe::Clean) => {
                sprite.frame(self.blots[1]).rotation(Rotation::Clean)
            }
            3 if self.probes.has(Probe::Normal) => sprite.frame(self.sheer),
            _ => sprite,
        };
        sprite.at(self.scene.camera().to_world(sprite.at - self.origin)).layer(ZOOMED)
    }

    /// Widths that are odd and even, since storing a surface divides by its width.
    pub(super) fn surface(&mut self, sprite: Sprite, round: usize) -> Result {
        let mut surface = Surface::new(self.scene.atlas(), [[61, 37], [16, 9]][round])?;
        let art = if self.probes.has(Probe::Normal) { self.sheer } else { self.cutouts[2] };
        surface.draw(|view| {
            view.draw(Sprite::new(self.slab).at([-10.0, 20.0]))?;
            (0..6).try_for_each(|step| view.draw(Sprite::new(art).at([9.0 * f64::from(step), 6.0])))
        })?;
        self.scene.draw(sprite.frame(surface.frame()))
    }

    /// Draws on a plane of their own, which need each kind of ink that the shader can draw.
    pub(super) fn gliding(&mut self, sprite: Sprite, round: usize) -> Sprite {
        let blend = match round % 4 {
            1 if self.probes.has(Probe::Normal) => Blend::Add,
            2 if self.probes.has(Probe::Multiply) => Blend::Multiply,
            3 if self.probes.has(Probe::Modes) => [Blend::Screen, Blend::ColorDodge][round / 4 % 2],
            _ => Blend::Normal,
        };
        let sprite = if blend == Blend::Normal { sprite } else { sprite.frame(self.sheer) };
        let (camera, on_canvas) = (self.scene.camera(), sprite.at - self.origin);
        sprite.at(camera.position / 2.0 + on_canvas / camera.zoom).layer(GLIDING).blend(blend)
    }
}
