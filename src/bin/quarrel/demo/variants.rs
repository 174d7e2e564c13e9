//! Every variant of a shader, drawing the same moving scene side by side, each marked right or wrong.
//!
//! The self-check is off, so a faulty driver's pictures are shown as they are.

use std::pin::Pin;
use std::task::{Context, Poll, Waker};

use quarrel::doctor::Shader;
use quarrel::*;

use super::{HUD, SIZE, Setup, Stage, asset};

const COLUMNS: usize = 4;
const CELL: DVec2 = DVec2::new(119.0, 81.0);
const PICTURE: UVec2 = UVec2::new(114, 66);
/// Seconds that each shader is shown for while nobody is playing.
const TURN: f64 = 8.0;

const RIGHT: Color = Color::hex(0x86b94e);
const WRONG: Color = Color::hex(0xe55a3a);
const DIM: Color = Color::hex(0xa5a3b8);

/// What a variant drew, and how that differs from the reference.
type Drawn = Result<(Image, Option<Difference>)>;
/// One frame's work. It is a future because a browser cannot wait for a picture.
type Round = Pin<Box<dyn Future<Output = Result<(Studio, Vec<Drawn>)>>>>;

struct Variants {
    atlas: Atlas,
    font: Font,
    /// The round that is under way. With no GPU there is neither this nor a studio.
    round: Option<Round>,
    /// The studio, between rounds.
    studio: Option<Studio>,
    /// The adapter's name, or why there is none.
    adapter: String,
    mode: Mode,
    /// The variants that have been drawn so far.
    cells: Vec<Cell>,
}

struct Cell {
    picture: Option<Frame>,
    verdict: String,
    right: bool,
}

pub fn new(setup: &Setup<'_>) -> Result<Box<dyn Stage>> {
    Ok(Box::new(Variants {
        atlas: setup.atlas.clone(),
        font: Font::builtin(setup.atlas)?,
        round: Some(Box::pin(async { Ok((Studio::open().await?, Vec::new())) })),
        studio: None,
        adapter: "looking for a GPU".into(),
        mode: Mode::Quads,
        cells: Vec::new(),
    }))
}

fn variants(mode: Mode) -> impl Iterator<Item = Spelling> {
    let shader = if mode == Mode::Quads { Shader::Quads } else { Shader::Tiles };
    Spelling::variants().filter(move |&variant| variant.within(shader) == variant)
}

impl Variants {
    fn hang(&mut self, pictures: Vec<Drawn>) -> Result {
        for frame in self.cells.drain(..).filter_map(|cell| cell.picture) {
            self.atlas.remove(frame)?;
        }
        for drawn in pictures {
            self.cells.push(match drawn {
                Ok((image, difference)) => Cell {
                    picture: Some(self.atlas.add_frame(&image.into(), 0.0)?),
                    verdict: difference
                        .map_or("right".into(), |wrong| format!("wrong: {} pixels", wrong.count)),
                    right: difference.is_none(),
                },
                Err(_) => Cell { picture: None, verdict: "wrong: not drawn".into(), right: false },
            });
        }
        Ok(())
    }
}

impl Stage for Variants {
    fn update(&mut self, host: &Host, unattended: bool) -> Result {
        let due = unattended && host.time() % TURN < host.step() && self.cells.len() > 1;
        if due || host.input().pressed(Key::Space) {
            self.mode = if self.mode == Mode::Quads { Mode::Tiles } else { Mode::Quads };
            self.hang(Vec::new())?;
        }
        Ok(())
    }

    fn draw(&mut self, scene: &mut Scene, host: &Host) -> Result {
        // One more variant each round, so that compiling them never holds up the window for long.
        if let Some(studio) = self.studio.take() {
            self.round = Some(Box::pin(studio.round(self.mode, self.cells.len() + 1, host.time())));
        }
        let context = &mut Context::from_waker(Waker::noop());
        if let Some(Poll::Ready(done)) =
            self.round.as_mut().map(|round| round.as_mut().poll(context))
        {
            self.round = None;
            match done {
                Ok((studio, pictures)) => {
                    self.adapter = studio.renderer.adapter().map_or("", |info| &info.name).into();
                    if studio.renderer.mode() == self.mode {
                        self.hang(pictures)?;
                    }
                    self.studio = Some(studio);
                }
                Err(error) => self.adapter = error.to_string(),
            }
        }

        scene.set_background(Color::hex(0x1b1526));
        let text = |words| Text::new(&self.font, words).layer(HUD);
        if self.round.is_none() && self.studio.is_none() {
            let words = format!("Variants are GPU shaders, and {}", self.adapter);
            return scene
                .draw_text(Text::new(&self.font, &words).at([40.0, 120.0]).wrap(SIZE.x - 80));
        }
        for (index, variant) in variants(self.mode).enumerate() {
            let place = DVec2::new((index % COLUMNS) as f64, (index / COLUMNS) as f64);
            let corner = DVec2::new(4.0, 15.0) + place * CELL;
            let name = variant.to_string();
            scene.draw_text(Text::new(&self.font, &name).at(corner).layer(HUD))?;
            let below = corner + DVec2::Y * 11.0;
            let Some(cell) = self.cells.get(index) else {
                scene.draw_text(text("compiling").at(below + 2.0).tint(DIM))?;
                continue;
            };
            if let Some(picture) = cell.picture {
                scene.draw(Sprite::new(picture).pivot([0.0, 0.0]).at(below))?;
            }
            let verdict = text(&cell.verdict).tint(if cell.right { RIGHT } else { WRONG });
            scene.draw_text(verdict.at(below + 2.0).outline(Color::BLACK))?;
        }
        Ok(())
    }

    fn help(&self) -> &'static str {
        "Space: quads or tiles"
    }

    fn status(&self) -> String {
        let right = self.cells.iter().filter(|cell| cell.right).count();
        match self.adapter.split(" (").next().filter(|_| !self.cells.is_empty()) {
            Some(adapter) => {
                format!("{} on {adapter}: {right} of {} right", self.mode, self.cells.len())
            }
            None => String::new(),
        }
    }
}

/// A device of the stage's own, and the scene that it draws.
struct Studio {
    renderer: Renderer,
    #[cfg(target_family = "wasm")]
    gpu: (wgpu::Device, wgpu::Queue),
    canvas: Canvas,
    scene: Scene,
    items: Sheet,
    shots: Sheet,
    glow: Frame,
}

impl Studio {
    async fn open() -> Result<Self> {
        #[cfg(target_family = "wasm")]
        let gpu = {
            let failed = |error: &dyn std::fmt::Display| Error::Device(error.to_string());
            let adapter = wgpu::Instance::default().request_adapter(&Default::default()).await;
            let adapter = adapter.map_err(|error| failed(&error))?;
            adapter.request_device(&Default::default()).await.map_err(|error| failed(&error))?
        };
        let atlas = Atlas::new();
        Ok(Self {
            #[cfg(target_family = "wasm")]
            renderer: Renderer::on_device(&gpu.0, &gpu.1, Mode::Quads),
            #[cfg(target_family = "wasm")]
            gpu,
            #[cfg(not(target_family = "wasm"))]
            renderer: Renderer::new(Mode::Quads)?,
            canvas: Canvas::new(),
            scene: Scene::new(&atlas, PICTURE)?,
            items: atlas.add(&asset!("items.png")?.cut(Grid::new([16, 16]))?)?,
            shots: atlas.add(&asset!("shots.png")?.cut(Grid::new([16, 16]))?)?,
            glow: atlas.add(&asset!("glow.png")?)?.frame(0)?,
        })
    }

    /// Draws the first `count` variants at `time`.
    async fn round(mut self, mode: Mode, count: usize, time: f64) -> Result<(Self, Vec<Drawn>)> {
        self.record(time)?;
        self.renderer.set_self_check(false);
        let want = self.picture(Mode::Reference).await?;
        let mut pictures = Vec::new();
        for variant in variants(mode).take(count) {
            self.renderer.set_spelling(variant);
            let got = self.picture(mode).await;
            pictures.push(got.map(|got| (got.clone(), Difference::between(&got, &want))));
        }
        Ok((self, pictures))
    }

    async fn picture(&mut self, mode: Mode) -> Result<Image> {
        self.renderer.set_mode(mode);
        #[cfg(not(target_family = "wasm"))]
        self.renderer.draw(&self.scene, &mut self.canvas)?;
        #[cfg(target_family = "wasm")]
        {
            let mut encoder = self.gpu.0.create_command_encoder(&Default::default());
            self.renderer.record(&self.scene, &mut self.canvas, &mut encoder)?;
            self.gpu.1.submit([encoder.finish()]);
        }
        self.canvas.screenshot(PICTURE).await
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
            let at = [across, 8.0 + f64::from(lane) * 15.0 + across * 0.1];
            scene.draw(Sprite::new(self.shots.frame(lane as usize)?).at(at).angle(0.1))?;
        }
        for (&item, place) in self.items.frames()[1..].iter().zip(0..) {
            let turn = time * 0.5 + f64::from(place) * std::f64::consts::TAU / 9.0;
            let at = middle + DVec2::from_angle(turn) * DVec2::new(44.0, 22.0);
            scene.draw(Sprite::new(item).at(at).angle((turn * 2.0).sin() * 0.5))?;
        }
        scene.draw(Sprite::new(self.items.frame(0)?).at(middle).scale([2.0, 2.0]).angle(-time))
    }
}
