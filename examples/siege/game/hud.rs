//! What lies over a battle: hearts, score, news, the crosshair and the thumbs' sticks.

use quarrel::*;

use super::battle::HEARTS;
use super::controls::{Aim, Controls, instructions, pause_button};
use super::waves::WAVES;
use super::{Battle, CREAM, GOLD, HUD, INK, RED, asset};

const CROSSHAIR: [&[u8; 13]; 13] = [
    b"......#......",
    b"......#......",
    b"....#####....",
    b"...#..#..#...",
    b"..#.......#..",
    b"..#.......#..",
    b"####..#..####",
    b"..#.......#..",
    b"..#.......#..",
    b"...#..#..#...",
    b"....#####....",
    b"......#......",
    b"......#......",
];
/// It points to the right.
const MARKER: [&[u8; 5]; 7] =
    [b"#....", b"###..", b"####.", b"#####", b"####.", b"###..", b"#...."];

/// Seconds for which a wave is announced, and for which the first one explains the controls.
const NEWS: f64 = 2.2;
const LESSON: f64 = 9.0;
/// Pixels from the hero to the crosshair of a stick.
const SIGHT: f64 = 40.0;

pub struct Hud {
    font: Font,
    pen: Pen,
    panel: Panel,
    heart: Frame,
    crosshair: Frame,
    marker: Frame,
}

impl Hud {
    pub fn new(atlas: &Atlas) -> Result<Self> {
        let items = atlas.add(&Art::open(asset("items.png"))?.cut(Grid::new([16, 16]))?)?;
        Ok(Self {
            font: Font::builtin(atlas)?,
            pen: Pen::new(atlas)?.layer(HUD),
            panel: Panel::new(atlas, &Image::open(asset("panel.png"))?, [8; 4])?.layer(HUD),
            heart: items.frame(8)?,
            crosshair: stencil(atlas, &CROSSHAIR)?,
            marker: stencil(atlas, &MARKER)?,
        })
    }

    /// Centred words in the game's style.
    pub fn text<'a>(&'a self, words: &'a str) -> Text<'a> {
        Text::new(&self.font, words).align(Align::Center).tint(CREAM).outline(INK).layer(HUD)
    }

    pub fn pen(&self, color: Color) -> Pen {
        self.pen.color(color)
    }

    pub fn panel(&self) -> &Panel {
        &self.panel
    }

    /// An arrowhead that points to the right.
    pub fn marker(&self) -> Sprite {
        Sprite::new(self.marker).outline(INK).layer(HUD)
    }

    pub fn draw(&self, scene: &mut Scene, battle: &Battle, controls: &Controls) -> Result {
        self.draw_status(scene, battle)?;
        if battle.outcome().is_some() {
            return Ok(());
        }
        self.draw_markers(scene, battle)?;
        self.draw_news(scene, battle, controls.device())?;
        if controls.device() == InputDevice::Touch {
            self.draw_thumbs(scene, controls)?;
        }
        let at = match controls.orders().aim {
            Aim::At(pointer) => pointer.floor(),
            Aim::Along(_) => {
                battle.camera(0.0).to_canvas(battle.hero().chest()) + battle.aim() * SIGHT
            }
        };
        scene.draw(Sprite::new(self.crosshair).at(at).outline(INK).layer(HUD))
    }

    fn draw_status(&self, scene: &mut Scene, battle: &Battle) -> Result {
        for index in 0..HEARTS {
            let heart = Sprite::new(self.heart).at([11 + index as i32 * 14, 11]).layer(HUD);
            let is_lost = index >= battle.hero().health;
            scene.draw(if is_lost { heart.tint(Color::hex(0x404060)) } else { heart })?;
        }
        let (wave, left, score) = (battle.wave(), battle.raiders_left(), battle.score());
        let status = format!("Wave {wave} of {}: {left} left\nScore {score}", WAVES.len());
        scene.draw_text(self.text(&status).at([scene.size().x as i32 - 4, 4]).align(Align::Right))
    }

    /// Points from the edge of the view at each raider who is outside it.
    fn draw_markers(&self, scene: &mut Scene, battle: &Battle) -> Result {
        let (size, camera) = (scene.size().as_dvec2(), battle.camera(0.0));
        for at in battle.raiders().map(|raider| camera.to_canvas(raider.chest())) {
            let outside = at - at.clamp(DVec2::ZERO, size);
            if outside != DVec2::ZERO {
                let way = if outside.x.abs() > outside.y.abs() {
                    outside.with_y(0.0)
                } else {
                    outside.with_x(0.0)
                };
                let spot = at.clamp(DVec2::splat(6.0), (size - 7.0).max(DVec2::splat(6.0)));
                scene.draw(self.marker().at(spot).angle(way.to_angle()).tint(RED))?;
            }
        }
        Ok(())
    }

    fn draw_news(&self, scene: &mut Scene, battle: &Battle, device: InputDevice) -> Result {
        let (size, wave, age) = (scene.size().as_ivec2(), battle.wave(), battle.wave_age());
        if wave > 0 && age < NEWS {
            let words = if wave as usize == WAVES.len() {
                "The last wave".into()
            } else {
                format!("Wave {wave}")
            };
            let news = self.text(&words).scale(2).tint(GOLD).reveal((age * 25.0) as usize);
            scene.draw_text(news.at([size.x / 2, size.y / 2 - 58]))?;
        }
        if wave == 1 && age < LESSON {
            let [_, moves, fires, pauses] = instructions(device);
            let words = format!("Move: {moves}    Fire: {fires}    Pause: {pauses}");
            let lesson = self.text(&words).at([size.x / 2, size.y - 15]);
            scene.fill_box(self.pen(INK.with_alpha(170)), lesson.bounds()?.grown(2))?;
            scene.draw_text(lesson)?;
        }
        Ok(())
    }

    fn draw_thumbs(&self, scene: &mut Scene, controls: &Controls) -> Result {
        let button = pause_button(scene.size());
        scene.fill_box(self.pen(INK.with_alpha(170)), button)?;
        for x in [4, 9] {
            scene.fill_box(self.pen(CREAM), Rect::new(button.min.x + x, button.min.y + 4, 3, 8))?;
        }
        controls.thumbs().draw(scene, self.pen, CREAM)
    }
}

/// A white frame from rows of `#`.
fn stencil<const WIDTH: usize>(atlas: &Atlas, rows: &[&[u8; WIDTH]]) -> Result<Frame> {
    let image = Image::from_fn([WIDTH as u32, rows.len() as u32], |at| {
        if rows[at.y as usize][at.x as usize] == b'#' { Color::WHITE } else { Color::TRANSPARENT }
    })?;
    atlas.add_frame(&image.into(), 0.0)
}
