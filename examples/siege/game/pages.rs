//! Draws the screens that have a menu. Positions count from the middle of the canvas.

use quarrel::*;

use super::controls::instructions;
use super::waves::WAVES;
use super::{CREAM, GOLD, GREY, INK, Outcome, RED, Screen, Siege};

const RULES: &str = "Beat five waves of raiders, and dodge their orbs.\n\
    Walls, trees and posts stop every shot.\n\
    Each new wave gives you back a heart.";

impl Siege {
    pub(super) fn draw_page(&self, scene: &mut Scene) -> Result {
        let size = scene.size();
        let shade = if self.screen == Screen::Title { 40 } else { 140 };
        scene.fill_box(self.hud.pen(INK.with_alpha(shade)), Rect::new(0, 0, size.x, size.y))?;
        match self.screen {
            Screen::Title => self.draw_title(scene),
            Screen::Paused => {
                self.draw_panel(scene, [132, 128])?;
                self.say(scene, self.hud.text("Paused").scale(2).tint(GOLD), [0, -53])
            }
            Screen::Help { .. } => self.draw_help(scene),
            Screen::Ended(outcome) => self.draw_ending(scene, outcome),
            Screen::Playing => Ok(()),
        }?;
        self.draw_menu(scene)
    }

    fn draw_title(&self, scene: &mut Scene) -> Result {
        let name = self.hud.text("SIEGE").scale(5).outline(Color::TRANSPARENT);
        let middle = scene.size().as_ivec2() / 2;
        scene.draw_panel(self.hud.panel(), Rect::new(middle.x - 90, middle.y - 88, 180, 66))?;
        self.say(scene, name.tint(Color::hex(0xb0343c)), [0, -78])?;
        self.say(scene, name.tint(GOLD), [0, -80])?;
        self.say(scene, self.hud.text("Hold the village until nightfall"), [0, -39])?;
        scene.draw_panel(self.hud.panel(), Rect::new(middle.x - 60, middle.y + 8, 120, 78))
    }

    fn draw_help(&self, scene: &mut Scene) -> Result {
        self.draw_panel(scene, [300, 166])?;
        self.say(scene, self.hud.text("How to play").scale(2).tint(GOLD), [0, -73])?;
        self.say(scene, self.hud.text(RULES), [0, -48])?;
        let headings = (["", "Move", "Fire", "Pause"], GOLD, -118);
        let devices = [InputDevice::KeysAndMouse, InputDevice::Gamepad, InputDevice::Touch];
        let devices = devices.into_iter().zip([-56, 22, 98]).map(|(device, x)| {
            (instructions(device), if device == self.controls.device() { CREAM } else { GREY }, x)
        });
        for (column, tint, x) in devices.chain([headings]) {
            for (words, row) in column.into_iter().zip(0..) {
                let tint = if row == 0 { GOLD } else { tint };
                self.say(scene, self.hud.text(words).tint(tint), [x, -4 + row * 13])?;
            }
        }
        Ok(())
    }

    fn draw_ending(&self, scene: &mut Scene, outcome: Outcome) -> Result {
        let (heading, tint, story) = match outcome {
            Outcome::Won => ("Victory!", GOLD, "The village is safe.".into()),
            Outcome::Lost => {
                let story =
                    format!("The village fell in wave {} of {}.", self.battle.wave(), WAVES.len());
                ("Defeat", RED, story)
            }
        };
        self.draw_panel(scene, [190, 128])?;
        self.say(scene, self.hud.text(heading).scale(2).tint(tint), [0, -53])?;
        self.say(scene, self.hud.text(&story), [0, -28])?;
        self.say(
            scene,
            self.hud.text(&format!("Score {}", self.battle.score())).tint(GOLD),
            [0, -10],
        )?;
        self.say(scene, self.hud.text(&format!("Best {}", self.best_score)).tint(GREY), [0, 2])
    }

    fn draw_menu(&self, scene: &mut Scene) -> Result {
        for (item, row, is_selected) in self.menu.rows(scene.size()) {
            let middle = (row.min + row.max) / 2;
            if is_selected {
                scene.fill_box(self.hud.pen(GOLD.with_alpha(50)), row.grown(-1))?;
                scene.draw(self.hud.marker().at([row.min.x + 6, middle.y - 1]).tint(GOLD))?;
            }
            let label = self.hud.text(item.label()).tint(if is_selected { GOLD } else { CREAM });
            scene.draw_text(label.at(middle - IVec2::Y * 5))?;
        }
        Ok(())
    }

    fn draw_panel(&self, scene: &mut Scene, [width, height]: [u32; 2]) -> Result {
        let corner = scene.size().as_ivec2() / 2 - UVec2::new(width, height).as_ivec2() / 2;
        scene.draw_panel(self.hud.panel(), Rect::new(corner.x, corner.y, width, height))
    }

    fn say(&self, scene: &mut Scene, text: Text<'_>, at: [i32; 2]) -> Result {
        scene.draw_text(text.at(scene.size().as_ivec2() / 2 + IVec2::from(at)))
    }
}
