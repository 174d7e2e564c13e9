//! Every variant of a shader, drawing the same moving scene side by side, each marked right or wrong.
//!
//! The self-check is off, so a faulty driver's pictures are shown as they are.

use quarrel::doctor::Shader;
use quarrel::*;

use super::read_back::{Job, ReadBack, Reference};
use super::{Action, Intent, Listing, Setup, Stage, asset, second_gpu};
use super::{DARK, DIM, HUD, INK, RIGHT, SIZE, WRONG};

pub const LISTING: Listing = Listing {
    name: "variants",
    about: "Proof that a driver's bug need not reach the player. Your GPU draws one scene with every spelling of the shaders, and any that matches the CPU will do.",
    hint: "",
    actions: &[PATH],
    sticks: &[],
    opens: None,
    start,
};
const PATH: Action = Action::new(Key::Space, "Quads or tiles");

const EXPLANATION: &str = "Drivers have bugs, so Quarrel can spell each shader in many ways, and takes \
    one that yours gets right.\nHere your GPU draws with every spelling, and the CPU checks each pixel.";
const COLUMNS: usize = 4;
const FIRST_CELL: DVec2 = DVec2::new(4.0, 43.0);
const CELL: DVec2 = DVec2::new(119.0, 71.0);
const PICTURE: UVec2 = UVec2::new(115, 58);
/// Seconds that each shader is shown for while nobody is playing.
const TURN: f64 = 8.0;

struct Variants {
    font: Font,
    studio: Studio,
    reference: Reference,
    opening: Job<Result<Renderer>>,
    /// The renderer, or why there is none.
    gpu: Result<Renderer>,
    /// Quads or tiles.
    mode: Mode,
    /// Seconds since every variant of this mode has been on show.
    shown_for: f64,
    /// The variants that have been drawn so far.
    cells: Vec<Cell>,
    /// What the pictures that are on their way back should be.
    want: Option<Image>,
}

struct Cell {
    variant: Spelling,
    read_back: ReadBack,
    /// Its last picture, and the pixels that were wrong in that.
    drawn: Option<Result<(Image, usize)>>,
}

fn start(setup: &Setup<'_>) -> Result<Box<dyn Stage>> {
    Ok(Box::new(Variants {
        font: Font::builtin(setup.atlas)?,
        studio: Studio::new()?,
        reference: Reference::new()?,
        opening: Job::new(second_gpu::open()),
        gpu: Err(Error::device("one is still being opened")),
        mode: Mode::Quads,
        shown_for: 0.0,
        cells: Vec::new(),
        want: None,
    }))
}

impl Cell {
    fn is_right(&self) -> bool {
        matches!(self.drawn, Some(Ok((_, 0))))
    }
}

impl Variants {
    /// Those that make a difference to the shader that this device draws with.
    fn variants(&self) -> impl Iterator<Item = Spelling> + use<> {
        let device = self.gpu.as_ref().ok().and_then(Renderer::device);
        let computes =
            device.is_some_and(|it| it.limits().max_compute_workgroups_per_dimension > 0);
        let shader = match self.mode {
            Mode::Quads => Shader::Quads,
            _ if computes => Shader::Tiles,
            _ => Shader::Lists,
        };
        Spelling::variants().filter(move |&variant| variant.within(shader) == variant)
    }

    /// Draws each variant at `time`, and one more than the last round did, so that compiling them
    /// never holds up the window for long.
    fn start_round(&mut self, time: f64) -> Result {
        let next = self.variants().nth(self.cells.len());
        let Ok(gpu) = &mut self.gpu else { return Ok(()) };
        let cell = |variant| Cell { variant, read_back: ReadBack::default(), drawn: None };
        self.cells.extend(next.map(cell));
        self.studio.record(time)?;
        self.want = Some(self.reference.picture(&self.studio.scene)?);
        gpu.set_self_check(false);
        gpu.set_mode(self.mode);
        for cell in &mut self.cells {
            gpu.set_spelling(cell.variant);
            if let Err(why) = cell.read_back.start(gpu, &self.studio.scene) {
                cell.drawn = Some(Err(why));
            }
        }
        Ok(())
    }

    fn judge_arrivals(&mut self) {
        let Some(want) = &self.want else { return };
        let judged = |got: Image| {
            let wrong = Difference::between(&got, want).map_or(0, |wrong| wrong.count);
            (got, wrong)
        };
        for cell in &mut self.cells {
            if let Some(got) = cell.read_back.poll() {
                cell.drawn = Some(got.map(judged));
            }
        }
    }

    /// Every variant's name, and its picture and verdict as far as it has been drawn.
    fn draw_cells(&self, scene: &mut Scene) -> Result {
        for (index, variant) in self.variants().enumerate() {
            let place = DVec2::new((index % COLUMNS) as f64, (index / COLUMNS) as f64);
            let (corner, name) = (FIRST_CELL + place * CELL, variant.to_string());
            scene.draw_text(Text::new(&self.font, &name).at(corner).tint(DIM).layer(HUD))?;
            let (verdict, tint) = match self.cells.get(index).and_then(|it| it.drawn.as_ref()) {
                None => ("compiling".into(), DIM),
                Some(Err(_)) => ("not drawn".into(), WRONG),
                Some(Ok((picture, wrong))) => {
                    let frame = scene.atlas().add_frame(&picture.clone().into(), 0.0)?;
                    scene
                        .draw(Sprite::new(frame).pivot([0.0, 0.0]).at(corner + DVec2::Y * 10.0))?;
                    // The scene keeps it until it is cleared.
                    scene.atlas().remove(frame)?;
                    if *wrong == 0 {
                        ("exact".into(), RIGHT)
                    } else {
                        (format!("{wrong} pixels differ"), WRONG)
                    }
                }
            };
            let verdict = Text::new(&self.font, &verdict).tint(tint).outline(DARK);
            scene.draw_text(verdict.at(corner + DVec2::new(3.0, 12.0)).layer(HUD))?;
        }
        Ok(())
    }
}

impl Stage for Variants {
    fn update(&mut self, host: &mut Host, intent: &Intent) -> Result {
        if self.cells.len() == self.variants().count() {
            self.shown_for += host.step();
        }
        if intent.asks(PATH) || intent.is_unattended() && self.shown_for > TURN {
            self.mode = if self.mode == Mode::Quads { Mode::Tiles } else { Mode::Quads };
            (self.cells, self.shown_for) = (Vec::new(), 0.0);
        }
        Ok(())
    }

    fn draw(&mut self, scene: &mut Scene, host: &Host) -> Result {
        if let Some(opened) = self.opening.poll() {
            self.gpu = opened;
        }
        if let Ok(Err(why)) = self.gpu.as_ref().map(second_gpu::check) {
            (self.gpu, self.opening) = (Err(why), Job::new(second_gpu::open()));
            self.cells.clear();
        }
        if !self.cells.iter().any(|cell| cell.read_back.is_busy()) {
            self.start_round(host.time())?;
        }
        self.judge_arrivals();

        scene.set_background(DARK);
        let explanation = Text::new(&self.font, EXPLANATION).tint(INK).wrap(SIZE.x - 8);
        scene.draw_text(explanation.at([4, 18]).layer(HUD))?;
        let Err(why) = &self.gpu else { return self.draw_cells(scene) };
        let words = match self.opening.is_running() {
            true => "Opening the GPU...".into(),
            false => format!("This needs a GPU, and {why}."),
        };
        let text = Text::new(&self.font, &words).align(Align::Center).wrap(SIZE.x - 80);
        scene.draw_text(text.at(SIZE / 2).tint(DIM).layer(HUD))
    }

    fn status(&self) -> String {
        let Some(device) = self.gpu.as_ref().ok().and_then(Renderer::device) else {
            return if self.opening.is_running() { "opening the GPU" } else { "no GPU" }.into();
        };
        let right = self.cells.iter().filter(|cell| cell.is_right()).count();
        let (all, api) = (self.variants().count(), second_gpu::api_name(device));
        format!("{right} of {all} spellings are exact, as {} on {api}", self.mode)
    }
}

/// The scene that every variant draws.
struct Studio {
    scene: Scene,
    items: Sheet,
    shots: Sheet,
    glow: Frame,
}

impl Studio {
    fn new() -> Result<Self> {
        let atlas = Atlas::new();
        Ok(Self {
            scene: Scene::new(&atlas, PICTURE)?,
            items: atlas.add(&asset!("items.png")?.cut(Grid::new([16, 16]))?)?,
            shots: atlas.add(&asset!("shots.png")?.cut(Grid::new([16, 16]))?)?,
            glow: atlas.add(&asset!("glow.png")?)?.frame(0)?,
        })
    }

    /// A glowing sword inside a ring of treasure, with arrows flying past.
    fn record(&mut self, time: f64) -> Result {
        let (scene, middle) = (&mut self.scene, PICTURE.as_dvec2() / 2.0);
        scene.clear();
        scene.set_background(Color::hex(0x35304f));
        let glow = Sprite::new(self.glow).at(middle).blend(Blend::Add).tint(Color::hex(0xb06a28));
        scene.draw(glow.scale(DVec2::splat(1.8 + 0.3 * (time * 3.0).sin())))?;
        for lane in 0..4 {
            let across = (time * 45.0 + f64::from(lane) * 53.0) % 140.0 - 13.0;
            let at = [across, 4.0 + f64::from(lane) * 12.0 + across * 0.1];
            scene.draw(Sprite::new(self.shots.frame(lane as usize)?).at(at).angle(0.1))?;
        }
        for (&item, place) in self.items.frames()[1..].iter().zip(0..) {
            let turn = time * 0.5 + f64::from(place) * std::f64::consts::TAU / 9.0;
            let at = middle + DVec2::from_angle(turn) * DVec2::new(44.0, 18.0);
            scene.draw(Sprite::new(item).at(at).angle((turn * 2.0).sin() * 0.5))?;
        }
        scene.draw(Sprite::new(self.items.frame(0)?).at(middle).scale([2.0, 2.0]).angle(-time))
    }
}
