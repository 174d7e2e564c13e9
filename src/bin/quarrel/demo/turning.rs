//! Art turning slowly, by the nearest texel on the left and cleanly on the right.

use quarrel::*;

use super::stage::FileKind;
use super::{Action, DARK, File, HUD, Intent, Listing, SIZE, Setup, Stage, asset};

pub const LISTING: Listing = Listing {
    name: "turning",
    about: "The same art turned by the nearest texel, on the left, and cleanly, on the right. Try a PNG, GIF or Aseprite file of your own.",
    hint: "Drop a file here.",
    actions: &[PAUSE, NEXT, SMALLER, LARGER],
    sticks: &[],
    opens: Some(FileKind::Art),
    start,
};
const PAUSE: Action = Action::new(Key::Space, "Pause");
const NEXT: Action = Action::new(Key::KeyN, "Next");
const SMALLER: Action = Action::new(Key::KeyQ, "Smaller");
const LARGER: Action = Action::new(Key::KeyE, "Larger");

/// Radians a second.
const SPEED: f64 = 0.35;
/// Canvas pixels of each half that art may take.
const ROOM: UVec2 = UVec2::new(SIZE.x / 2 - 8, SIZE.y - 50);
const SIDES: [(&str, Rotation); 2] = [("nearest", Rotation::Nearest), ("clean", Rotation::Clean)];

struct Turning {
    atlas: Atlas,
    font: Font,
    /// The art has an atlas of its own, since it is drawn small and then enlarged.
    art: Sheet,
    small: Scene,
    renderer: Renderer,
    name: String,
    /// The first frame on show.
    first: usize,
    zoom: u32,
    angle: f64,
    paused: bool,
}

fn start(setup: &Setup<'_>) -> Result<Box<dyn Stage>> {
    let items = asset!("items.png")?.cut(Grid::new([16, 16]))?;
    let small = Scene::new(&Atlas::new(), ROOM)?;
    let mut stage = Turning {
        atlas: setup.atlas.clone(),
        font: Font::builtin(setup.atlas)?,
        art: small.atlas().add(&items)?,
        small,
        renderer: Renderer::new(Mode::Cpu)?,
        name: "items".to_owned(),
        first: 0,
        zoom: 3,
        angle: 0.0,
        paused: false,
    };
    setup.file.map_or(Ok(()), |file| stage.open(file))?;
    Ok(Box::new(stage))
}

impl Turning {
    fn open(&mut self, file: &File) -> Result {
        self.art = self.small.atlas().add(&file.art()?)?;
        self.name = file.name();
        self.zoom = (ROOM.min_element() / self.cell()?).clamp(1, 4);
        Ok(())
    }

    /// The side of a square that holds the first frame on show at any angle.
    fn cell(&self) -> Result<u32> {
        Ok(self.small.atlas().size(self.art.frame(self.first)?)?.as_dvec2().length().ceil() as u32
            + 1)
    }

    /// As many frames as fit, at one pixel to a texel.
    fn picture(&mut self, rotation: Rotation) -> Result<Image> {
        let (size, cell) = (ROOM / self.zoom, self.cell()?);
        let count = (size / cell)
            .max(UVec2::ONE)
            .min(UVec2::splat((self.art.frames().len() as f64).sqrt().ceil() as u32));
        self.small.clear();
        self.small.set_size(size)?;
        let frames =
            self.art.frames().iter().cycle().skip(self.first).take(self.art.frames().len());
        for (place, &frame) in Rect::new(0, 0, count.x, count.y).pixels().zip(frames) {
            let at = (place.as_dvec2() + 0.5) * size.as_dvec2() / count.as_dvec2();
            let middle = self.small.atlas().size(frame)?.as_dvec2() / 2.0;
            self.small.draw(
                Sprite::new(frame).at(at).pivot(middle).angle(self.angle).rotation(rotation),
            )?;
        }
        self.renderer.render(&self.small)
    }
}

impl Stage for Turning {
    fn update(&mut self, host: &mut Host, intent: &Intent) -> Result {
        self.paused ^= intent.asks(PAUSE) || intent.clicked();
        self.angle += SPEED * host.step() * if self.paused { intent.steer().x } else { 1.0 };
        let change = i32::from(intent.asks(LARGER)) - i32::from(intent.asks(SMALLER));
        self.zoom = self.zoom.saturating_add_signed(change).clamp(1, 8);
        self.first = (self.first + usize::from(intent.asks(NEXT))) % self.art.frames().len();
        Ok(())
    }

    fn draw(&mut self, scene: &mut Scene, _: &Host) -> Result {
        scene.set_background(Color::hex(0x56687e));
        for ((label, rotation), half) in SIDES.into_iter().zip([0.25, 0.75]) {
            let (x, picture) = (f64::from(SIZE.x) * half, self.picture(rotation)?);
            let enlarged = self.atlas.add_frame(&picture.into(), 0.0)?;
            scene.draw(
                Sprite::new(enlarged)
                    .at([x, f64::from(SIZE.y / 2 + 8)])
                    .scale([f64::from(self.zoom); 2]),
            )?;
            // The scene keeps it until it is cleared.
            self.atlas.remove(enlarged)?;
            scene.draw_text(
                Text::new(&self.font, label)
                    .at([x, 18.0])
                    .align(Align::Center)
                    .layer(HUD)
                    .shadow(DARK),
            )?;
        }
        Ok(())
    }

    fn status(&self) -> String {
        let degrees = self.angle.to_degrees().rem_euclid(360.0);
        let state = if self.paused { ", paused" } else { "" };
        format!("{} at {degrees:.0} degrees{state}", self.name)
    }
}
