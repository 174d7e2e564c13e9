//! Draws the village and those in it.

use quarrel::*;

use super::fighter::Fighter;
use super::{Battle, GOLD, INK, SHOTS};

/// Seconds for which the view shakes when the hero is hit.
const SHAKE: f64 = 0.2;

pub struct Picture {
    dissolve: Effect,
}

impl Picture {
    pub fn new() -> Result<Self> {
        Ok(Self { dissolve: Shelf::Dissolve.effect()?.with("edge", GOLD)? })
    }

    /// Sets the camera, which comes before any draw. `ahead` is the seconds since the last update.
    pub fn frame(scene: &mut Scene, battle: &Battle, ahead: f64) -> Result {
        let (time, mut camera) = (battle.time() + ahead, battle.camera(ahead));
        if time - battle.hero().hurt < SHAKE {
            camera.position.x += if flickers(time, 20.0) { 1.0 } else { -1.0 };
        }
        scene.set_camera(camera)
    }

    pub fn draw(&mut self, scene: &mut Scene, battle: &mut Battle, ahead: f64) -> Result {
        let time = battle.time() + ahead;
        battle.stream()?;
        scene.set_background(INK);
        scene.draw_map(&battle.village().map, [0.0, 0.0], time)?;

        let (hero, others) = battle.cast_mut();
        for fighter in others {
            self.draw_fighter(scene, fighter.sprite(time, ahead), fighter, time)?;
        }
        let is_faint = hero.health > 0 && hero.is_spared(time) && flickers(time, 6.0);
        let tint = Color::WHITE.with_alpha(if is_faint { 110 } else { 255 });
        self.draw_fighter(scene, hero.sprite(time, ahead).followed(true).tint(tint), hero, time)?;
        battle.pools().into_iter().try_for_each(|pool| scene.draw_pool(pool, time, SHOTS))
    }

    fn draw_fighter(
        &mut self,
        scene: &mut Scene,
        sprite: Sprite,
        fighter: &mut Fighter,
        time: f64,
    ) -> Result {
        if fighter.health > 0 {
            return scene.draw_character(sprite, &mut fighter.character).map(drop);
        }
        self.dissolve.set("amount", fighter.dissolved(time))?;
        let sprite = sprite.casts(false).lit(false);
        scene.with_effect(&self.dissolve, |scene| {
            scene.draw_character(sprite, &mut fighter.character).map(drop)
        })
    }
}

/// It holds for half of the time, this many times a second.
fn flickers(time: f64, rate: f64) -> bool {
    (time * rate).fract() < 0.5
}
