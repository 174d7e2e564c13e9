//! Drawing the game.

use quarrel::*;

use super::{ACTORS, HUD, SHOTS, Siege, WAVES, asset};

const INK: Color = Color::hex(0x1c1428);

pub struct Hud {
    font: Font,
    heart: Frame,
    panel: Panel,
}

impl Hud {
    pub fn new(atlas: &Atlas) -> Result<Self> {
        let items = atlas.add(&Art::open(asset("items.png"))?.cut(Grid::new([16, 16]))?)?;
        let panel = Panel::new(atlas, &Image::open(asset("panel.png"))?, [8; 4])?.layer(HUD);
        Ok(Self { font: Font::builtin(atlas)?, heart: items.frame(8)?, panel })
    }
}

impl Siege {
    pub fn draw(&mut self, scene: &mut Scene, time: f64) -> Result {
        let ahead = time - self.time;
        self.streamer.update().into_iter().try_for_each(Err)?;
        scene.set_layer(ACTORS, Layer::Y_SORTED)?;
        scene.set_layer(HUD, Layer::SCREEN)?;
        scene.set_camera(self.camera(self.hero.at + self.hero.velocity * ahead))?;
        scene.set_background(INK);

        self.dusk.iter().try_for_each(|dusk| dusk.draw(scene, self.wave))?;
        scene.draw_map(&self.village.map, [0.0, 0.0], time)?;
        for raider in &mut self.raiders {
            scene.draw_character(raider.sprite(time, ahead), &mut raider.character)?;
        }
        scene.draw_character(
            self.hero.sprite(time, ahead).followed(true),
            &mut self.hero.character,
        )?;
        scene.draw_pool(&self.bolts, time, SHOTS)?;
        scene.draw_pool(&self.orbs, time, SHOTS)?;
        self.draw_hud(scene)
    }

    /// On the hero, as far as the map allows.
    pub(super) fn camera(&self, hero: DVec2) -> Camera {
        Camera::gliding(
            (hero - self.view / 2.0).min(self.village.size() - self.view).max(DVec2::ZERO),
        )
    }

    fn draw_hud(&self, scene: &mut Scene) -> Result {
        let Hud { font, heart, panel } = &self.hud;
        for index in 0..self.hero.health {
            scene
                .draw(Sprite::new(*heart).at([11.0 + f64::from(index) * 14.0, 11.0]).layer(HUD))?;
        }
        let status = format!("Wave {} of {WAVES}\nScore {}", self.wave, self.score);
        scene.draw_text(
            Text::new(font, &status)
                .at([self.view.x - 4.0, 4.0])
                .align(Align::Right)
                .outline(INK)
                .layer(HUD),
        )?;

        if self.ended.is_some() {
            let words = if self.hero.health == 0 {
                "The village has fallen."
            } else {
                "The village is safe!"
            };
            let words = format!("{words}\nFire to play again.");
            let text = Text::new(font, &words).align(Align::Center).layer(HUD);
            let size = text.measure();
            let corner = (scene.size() - size).as_ivec2() / 2;
            scene.draw_panel(panel, Rect::new(corner.x, corner.y, size.x, size.y).grown(10))?;
            scene.draw_text(text.at([self.view.x / 2.0, corner.y.into()]))?;
        }
        Ok(())
    }
}
