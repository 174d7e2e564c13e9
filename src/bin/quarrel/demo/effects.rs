//! A lakeside in which the shelf's effects for sprites all run at once, under one for the picture.

use quarrel::*;

use super::stage::FileKind;
use super::{Action, DARK, HUD, INK, Intent, Listing, SIZE, Setup, Stage, asset};

pub const LISTING: Listing = Listing {
    name: "effects",
    about: "Each effect is a WGSL function, and its floats give the same bits on the GPU and on the CPU. Try a .wgsl file of your own.",
    hint: "Drop a .wgsl file here.",
    actions: &[PREVIOUS, NEXT],
    sticks: &[],
    opens: Some(FileKind::Effect),
    start,
};
const PREVIOUS: Action = Action::new(Key::ArrowLeft, "Previous");
const NEXT: Action = Action::new(Key::ArrowRight, "Next");

/// The effects for the whole picture, in the order in which they are shown after none.
const TOUR: [Shelf; 8] = [
    Shelf::Bloom,
    Shelf::Wave,
    Shelf::CircleWipe,
    Shelf::Dither,
    Shelf::Mode7,
    Shelf::PatternWipe,
    Shelf::Blur,
    Shelf::Crt,
];
/// Seconds that each is shown for while nobody chooses.
const TURN: f64 = 4.5;
/// The canvas row on which everything stands, and that at which the lake starts.
const BANK: f64 = 178.0;
const SHORE: f64 = 190.0;
/// The layer of all that the lake mirrors. The sky is below it.
const LAND: i32 = 1;

struct Lakeside {
    font: Font,
    streamer: Streamer,
    backdrops: [Frame; 3],
    ground: Sheet,
    props: Sheet,
    goblin: Sheet,
    items: Sheet,
    /// Mode 7's floor.
    floor: Surface,
    /// 0 for none, or one more than an index into [`TOUR`]. Past its end is the user's own.
    choice: usize,
    chosen_at: f64,
    /// The user's effect, and the name of its file.
    own: Option<(Effect, String)>,
    /// What is wrong with the user's file.
    mistake: Option<String>,
}

fn start(setup: &Setup<'_>) -> Result<Box<dyn Stage>> {
    let atlas = setup.atlas;
    let whole = |art: Art| atlas.add(&art)?.frame(0);
    let cut = |art: Art, cell: [u32; 2]| atlas.add(&art.cut(Grid::new(cell))?);
    let (tiles, mut floor) =
        (cut(asset!("town.png")?, [16, 16])?, Surface::new(atlas, [192, 192])?);
    floor.paint(|view| {
        Rect::new(0, 0, 12, 12).pixels().try_for_each(|cell| {
            let tile = match (cell.x, cell.y) {
                (5 | 6, _) | (_, 5 | 6) => 14,
                (8.., 8..) => 24,
                (x, y) => (x * 5 + y * y) as usize % 8,
            };
            view.draw(Sprite::new(tiles.frame(tile)?).at(cell * 16 + 8))
        })
    })?;
    let mut stage = Lakeside {
        font: Font::builtin(atlas)?,
        streamer: Streamer::new(atlas, 0),
        backdrops: [
            whole(asset!("sky.png")?)?,
            whole(asset!("hills.png")?)?,
            whole(asset!("forest.png")?)?,
        ],
        ground: cut(asset!("ground.png")?, [16, 16])?,
        props: cut(asset!("props.png")?, [32, 48])?,
        goblin: cut(asset!("goblin.png")?, [24, 24])?,
        items: cut(asset!("items.png")?, [16, 16])?,
        floor,
        choice: 0,
        chosen_at: 0.0,
        own: None,
        mistake: None,
    };
    if let Some(file) = setup.file {
        stage.own = Some((file.effect(&stage.streamer)?, file.name()));
        stage.choice = TOUR.len() + 1;
    }
    Ok(Box::new(stage))
}

impl Lakeside {
    fn shown(&self) -> Option<Shelf> {
        TOUR.get(self.choice.checked_sub(1)?).copied()
    }

    fn draw_land(&self, scene: &mut Scene, time: f64) -> Result {
        let corner = |frame: Frame, at: [f64; 2]| Sprite::new(frame).pivot([0.0, 0.0]).at(at);
        scene.draw(corner(self.backdrops[2], [0.0, BANK - 62.0]).layer(LAND))?;
        for column in 0..SIZE.x / 16 {
            let grass = self.ground.frame(column as usize * 7 % 11 % 4)?;
            scene.draw(corner(grass, [f64::from(column * 16), BANK]).layer(LAND))?;
        }

        let mut wind = Shelf::Wind.effect()?.with("sway", 4)?;
        for (prop, x) in [(0, 24.0), (1, 58.0), (2, 92.0), (5, 124.0), (1, 428.0), (0, 460.0)] {
            wind.set("phase", x * 0.05)?;
            let tree = Sprite::new(self.props.frame(prop)?).pivot([16.0, 48.0]);
            scene.draw_with(&wind, tree.at([x, BANK]).layer(LAND))?;
        }
        let mut dissolve = Shelf::Dissolve.effect()?.with("edge", Color::hex(0xf9c440))?;
        for index in 0..3 {
            dissolve.set("amount", 0.5 - 0.7 * libm::cos(time * 1.3 - f64::from(index) * 0.9))?;
            let goblin = Sprite::new(self.goblin.frame((time * 2.0) as usize % 2)?);
            let at = [164.0 + 24.0 * f64::from(index), BANK];
            scene.draw_with(&dissolve, goblin.pivot([12.0, 24.0]).at(at).layer(LAND))?;
        }

        let fire = [0x6e2238, 0xb0343c, 0xe55a3a, 0xf58f34, 0xf9c440].map(Color::hex);
        let cycle =
            Shelf::PaletteCycle.effect()?.with("colors", fire)?.with("count", fire.len())?;
        let shadow = Shelf::DropShadow.effect()?.with("color", DARK.with_alpha(170))?;
        for (effect, item, x) in
            [(Shelf::Shine.effect()?, 2, 268.0), (cycle, 8, 324.0), (shadow, 3, 380.0)]
        {
            let (item, bob) = (Sprite::new(self.items.frame(item)?), libm::sin(time * 2.0 + x));
            let at = [x, BANK - 54.0 + 2.0 * bob];
            scene.draw_with(&effect, item.at(at).scale([2.0, 2.0]).layer(LAND))?;
        }
        let water = Shelf::Water.effect()?.with("level", SHORE / f64::from(SIZE.y))?;
        scene.filter_layers(..=LAND, &water)?;

        for (label, at) in [
            ("wind", [72.0, BANK - 64.0]),
            ("dissolve", [188.0, BANK - 40.0]),
            ("shine", [268.0, BANK - 84.0]),
            ("cycle", [324.0, BANK - 84.0]),
            ("shadow", [380.0, BANK - 84.0]),
            ("water", [240.0, SHORE + 48.0]),
        ] {
            let label = Text::new(&self.font, label).at(at).align(Align::Center);
            scene.draw_text(label.tint(INK).outline(DARK).layer(HUD))?;
        }
        Ok(())
    }
}

impl Stage for Lakeside {
    fn update(&mut self, host: &mut Host, intent: &Intent) -> Result {
        let update = self.streamer.update();
        self.mistake.take_if(|_| !update.reloaded().is_empty());
        self.mistake = update.into_iter().last().map(|it| it.to_string()).or(self.mistake.take());

        let count = TOUR.len() + 1 + usize::from(self.own.is_some());
        let is_due =
            intent.is_unattended() && self.own.is_none() && host.time() - self.chosen_at > TURN;
        let on = intent.asks(NEXT) || intent.clicked() || is_due;
        if on || intent.asks(PREVIOUS) {
            self.choice = (self.choice + if on { 1 } else { count - 1 }) % count;
        }
        if on || intent.asks(PREVIOUS) || self.chosen_at == 0.0 {
            self.chosen_at = host.time();
        }
        Ok(())
    }

    fn draw(&mut self, scene: &mut Scene, host: &Host) -> Result {
        let (time, [sky, hills, _]) = (host.time(), self.backdrops);
        scene.set_background(DARK);
        for (frame, top) in [(sky, -60.0), (hills, 68.0)] {
            scene.draw(Sprite::new(frame).pivot([0.0, 0.0]).at([0.0, top]))?;
        }
        if self.shown() != Some(Shelf::Mode7) {
            self.draw_land(scene, time)?;
        }
        if let Some(mistake) = &self.mistake {
            let text = Text::new(&self.font, mistake).at([6.0, 18.0]).wrap(SIZE.x - 12);
            scene.draw_text(text.tint(Color::hex(0xffb3c4)).outline(DARK).layer(HUD))?;
        }

        let Some(shown) = self.shown() else {
            let own = self.own.as_ref().filter(|_| self.choice != 0);
            return own.map_or(Ok(()), |(own, _)| scene.filter_layers(..HUD, own));
        };
        let swing = 0.5 - 0.5 * libm::cos((time - self.chosen_at) / TURN * std::f64::consts::TAU);
        let effect = shown.effect()?;
        let effect = match shown {
            Shelf::Crt => return scene.filter_screen(&effect),
            Shelf::CircleWipe | Shelf::PatternWipe => {
                effect.with("amount", swing)?.with("color", DARK)?
            }
            Shelf::Blur => effect.with("radius", 4.0 * swing)?,
            Shelf::Mode7 => {
                let way = DVec2::new(libm::cos(time * 0.2), libm::sin(time * 0.2)) * 300.0;
                let effect = effect.with("position", way)?.with("angle", time * 0.2 + 1.57)?;
                let effect = effect.with("horizon", 0.55)?.with("haze", Color::hex(0x6a3868))?;
                effect.extras([self.floor.frame()])?
            }
            _ => effect,
        };
        scene.filter_layers(..HUD, &effect)
    }

    fn status(&self) -> String {
        let own = self.own.as_ref().filter(|_| self.choice != 0).map(|(_, name)| name.as_str());
        match self.shown().map(Shelf::name).or(own) {
            Some(name) => format!("{name} on the whole picture"),
            None => "on sprites".into(),
        }
    }
}
