//! The probes of lighting. Each lights a surface of its own, so that its darkness hides nothing else.

use glam::DVec2;

use super::{Maker, Probe};
use crate::{
    Batch, Blend, Camera, Color, Falloff, Layer, Light, Lighting, Result, Scene, Sprite, Sun,
    Surface, Walls,
};

const SIZE: [u32; 2] = [61, 43];
/// The position at the surface's corner.
const CORNER: DVec2 = DVec2::new(-70_001.0, 902.0);
const UPRIGHT: i32 = 1;

impl Maker {
    pub(super) fn lights(&mut self, is_rich: bool) -> Result {
        let mut surface = Surface::new(self.scene.atlas(), SIZE)?;
        surface.draw(|view| {
            view.set_background(Color::hex(0xc0d0e0));
            let zoom = if self.probes.has(Probe::Zoom) { 1.1 } else { 1.0 };
            view.set_camera(Camera::at(CORNER).with_zoom(zoom))?;
            view.set_layer(UPRIGHT, Layer::Y_SORTED)?;
            let lighting = Lighting::new(Color::hex(0x203048)).brightest(1.8).bands(23).dither(0.7);
            view.set_lighting(if is_rich { self.enriched(lighting) } else { lighting })?;
            self.lit_sprites(view, is_rich)?;
            self.lamps(view, is_rich)
        })?;
        let at =
            self.origin + if is_rich { DVec2::new(125.0, 76.0) } else { DVec2::new(32.0, 76.0) };
        self.scene.draw(Sprite::new(surface.frame()).at(at))?;
        if is_rich { self.hard_sun() } else { Ok(()) }
    }

    /// Its shade is held in another way than a soft sun's, and a scene has only one sun.
    fn hard_sun(&mut self) -> Result {
        let (mut surface, mut walls) = (Surface::new(self.scene.atlas(), [15, 13])?, Walls::new());
        walls.add_line([[1.0, 8.0], [3.0, 1.0], [9.0, 2.0]])?;
        surface.draw(|view| {
            view.set_background(Color::WHITE);
            view.set_lighting(Lighting::new(Color::BLACK).sun(Sun::new(0.9, 0.3)))?;
            view.draw_walls(&walls, DVec2::ZERO)
        })?;
        self.scene.draw(Sprite::new(surface.frame()).at(self.origin + DVec2::new(78.0, 76.0)))
    }

    fn enriched(&self, lighting: Lighting) -> Lighting {
        let ramp = [0x100818, 0x201030, 0x701828, 0xe04020, 0xffffff].map(Color::hex);
        let sun = Sun::new(0.7, 0.6).color(Color::hex(0x604020)).softness(0.5);
        // What stands is drawn in relief with a flash, which only a pipeline with styles has.
        lighting.sun(sun).ramps([ramp]).bevel(UPRIGHT, 3).top_down(self.probes.has(Probe::Styles))
    }

    fn on_surface(&mut self) -> DVec2 {
        CORNER + DVec2::new(self.between(0.0, SIZE[0].into()), self.between(0.0, SIZE[1].into()))
    }

    fn lit_sprites(&mut self, view: &mut Scene, is_rich: bool) -> Result {
        let mut batch = Batch::new(view.atlas());
        for round in 0..16 {
            let sprite =
                self.blot().at(self.on_surface()).lit(round % 3 != 0).casts(round % 5 == 1);
            // Mixing what is lit with what is not takes the rich shader.
            let sprite = match round % 4 {
                _ if !is_rich => sprite,
                1 if self.probes.has(Probe::Normal) => sprite.frame(self.sheer),
                2 if self.probes.has(Probe::Multiply) => sprite.blend(Blend::Multiply),
                3 if self.probes.has(Probe::Add) => sprite.blend(Blend::Add),
                _ => sprite,
            };
            // What is translucent and stands is drawn as a rectangle of a surface.
            let may_stand = round % 2 == 0 || self.probes.has(Probe::Source);
            match round {
                ..8 if is_rich && may_stand => view.draw(sprite.layer(UPRIGHT))?,
                ..12 => view.draw(sprite)?,
                _ => batch.add(sprite)?,
            }
        }
        if is_rich && self.probes.has(Probe::Normal) {
            // Fog takes the ground's light, and what it lies on takes its own.
            let fog = Sprite::new(self.sheer).at(CORNER + DVec2::new(20.0, 21.0)).scale(4.0);
            batch.add(fog.tint(Color::WHITE.with_alpha(110)))?;
            if self.probes.has(Probe::Add) {
                batch.add(fog.offset([19.0, 0.0]).blend(Blend::Add))?;
            }
        }
        view.draw_batch(&batch, UPRIGHT + 1)
    }

    fn lamps(&mut self, view: &mut Scene, is_rich: bool) -> Result {
        let mut walls = Walls::new();
        for _ in 0..4 {
            let from = self.on_surface();
            walls.add_line([from, from.lerp(self.on_surface(), 0.4)])?;
        }
        view.draw_walls(&walls, DVec2::ZERO)?;
        for round in 0..10 {
            let falloff =
                [Falloff::Smooth, Falloff::Linear, Falloff::Sharp, Falloff::None][round % 4];
            let light = Light::new(self.between(9.0, 45.0)).falloff(falloff).shadows(round != 5);
            let light = match round {
                0 | 4 if is_rich => light.softness(5.0),
                1 | 6 if is_rich => light.cone(self.between(0.0, 7.0), 0.7 * (round + 1) as f64),
                2 if is_rich => Light::shaped(Sprite::new(self.sheer).angle(0.4).scale([2.0, 1.5])),
                _ => light,
            };
            let (color, intensity) =
                (self.color().with_alpha(255), if round == 8 { -0.6 } else { 0.7 });
            view.draw_light(light.at(self.on_surface()).color(color).intensity(intensity))?;
        }
        Ok(())
    }
}
