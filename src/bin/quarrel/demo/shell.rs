//! What surrounds every stage: switching stages and renderers, and the two lines of text.

use std::path::PathBuf;

use quarrel::*;

use super::comparison::Comparison;
use super::{HUD, SIZE, STAGES, Setup, Stage};

/// Pixels at the top and at the bottom that the shell draws on.
const BAR: u32 = 12;
const BAR_COLOR: Color = Color::hex(0x1c1428);
const INK: Color = Color::hex(0xf4ecd8);
const DIM: Color = Color::hex(0xb0a0b8);
const DIGITS: [Key; STAGES.len()] = [
    Key::Digit1,
    Key::Digit2,
    Key::Digit3,
    Key::Digit4,
    Key::Digit5,
    Key::Digit6,
    Key::Digit7,
    Key::Digit8,
];

/// A stage with the atlas and the scene that are its alone.
struct Running {
    stage: Box<dyn Stage>,
    atlas: Atlas,
    font: Font,
    pen: Pen,
    /// Whether the scene has yet to be made for this atlas.
    fresh: bool,
}

impl Running {
    fn start(index: usize, file: Option<&std::path::Path>) -> Result<Self> {
        let atlas = Atlas::new();
        let stage = STAGES[index].1(&Setup { atlas: &atlas, file })?;
        Ok(Self { stage, font: Font::builtin(&atlas)?, pen: Pen::new(&atlas)?, atlas, fresh: true })
    }
}

pub struct Shell {
    index: usize,
    running: Running,
    /// The command line's file, and the stage that it is for.
    file: Option<(usize, PathBuf)>,
    unattended: bool,
    /// Updates until the demo ends by itself.
    frames_left: Option<u32>,
    comparison: Option<Comparison>,
    /// Whether the next frame is to be saved as a scene file.
    saving: bool,
    /// What the bottom line says instead of the keys, and until when.
    notice: Option<(String, f64)>,
    hidden: bool,
}

impl Shell {
    pub fn new(index: usize, file: Option<PathBuf>, frames: Option<u32>) -> Result<Self> {
        Ok(Self {
            index,
            running: Running::start(index, file.as_deref())?,
            file: file.map(|file| (index, file)),
            unattended: true,
            frames_left: frames,
            comparison: None,
            saving: false,
            notice: None,
            hidden: false,
        })
    }

    /// GPU, then CPU, then their difference.
    fn next_renderer(&mut self, host: &mut Host) {
        match host.stats().renderer {
            _ if self.comparison.take().is_some() => host.set_mode(Mode::Gpu),
            Mode::Quads | Mode::Tiles => host.set_mode(Mode::Cpu),
            _ if host.mode() == Mode::Auto => host.set_mode(Mode::Gpu),
            _ => {
                self.comparison = Comparison::new();
                host.set_mode(if self.comparison.is_some() { Mode::Cpu } else { Mode::Gpu });
            }
        }
    }

    fn save(&mut self, scene: &Scene, host: &Host) {
        let name = |number: u32| PathBuf::from(format!("quarrel-frame-{number}.json"));
        let path = (1..1000).map(name).find(|path| !path.exists()).unwrap_or_else(|| name(0));
        let notice = scene
            .save(&path)
            .map_or_else(|error| error.to_string(), |()| format!("Saved {}", path.display()));
        self.notice = Some((notice, host.time() + 4.0));
    }

    fn draw_bars(&self, scene: &mut Scene, host: &Host) -> Result {
        let (font, layer) = (&self.running.font, HUD + 1);
        let (right, bottom) = (f64::from(SIZE.x) - 3.0, SIZE.y - BAR);
        for top in [0, bottom as i32] {
            scene.fill_box(
                self.running.pen.color(BAR_COLOR).layer(layer),
                Rect::new(0, top, SIZE.x, BAR),
            )?;
        }
        let mut write = |text: &str, at: [f64; 2], align: Align, tint: Color| {
            scene.draw_text(Text::new(font, text).at(at).align(align).layer(layer).tint(tint))
        };
        let title = format!(
            "{} {}   {}",
            self.index + 1,
            STAGES[self.index].0,
            self.running.stage.status()
        );
        write(&title, [3.0, 2.0], Align::Left, INK)?;
        // A run of fixed length gives the same picture everywhere, so it leaves out what varies.
        if self.frames_left.is_none() {
            let Stats { renderer, draw_calls, .. } = host.stats();
            let drawn = self.comparison.as_ref().map_or_else(
                || format!("{renderer}, draw calls: {draw_calls}"),
                Comparison::summary,
            );
            write(
                &format!("{drawn}   {:.0} fps", host.frame_rate()),
                [right, 2.0],
                Align::Right,
                INK,
            )?;
        }
        let notice = self.notice.as_ref().filter(|(_, until)| host.time() < *until);
        let help = notice.map_or(self.running.stage.help(), |(notice, _)| notice);
        write(help, [3.0, f64::from(bottom + 2)], Align::Left, INK)?;
        write("Tab stage  G renderer", [right, f64::from(bottom + 2)], Align::Right, DIM)
    }
}

impl Game for Shell {
    fn update(&mut self, host: &mut Host) -> Result {
        let input = host.input();
        // With no keyboard, the top line's left half is Tab and its right half is G.
        let tap = (input.pressed(Button::Primary) && input.pointer().y < f64::from(BAR))
            .then(|| input.pointer().x < f64::from(SIZE.x / 2));
        let next = (input.pressed(Key::Tab) || tap == Some(true))
            .then_some((self.index + 1) % STAGES.len());
        let shell_key = tap.is_some()
            || [Key::Tab, Key::KeyG, Key::KeyH, Key::KeyP]
                .iter()
                .chain(&DIGITS)
                .any(|&key| input.pressed(key));
        self.unattended &= shell_key || !input.any_pressed();
        self.hidden ^= input.pressed(Key::KeyH);
        self.saving |= input.pressed(Key::KeyP);
        if let Some(index) = DIGITS.iter().position(|&digit| input.pressed(digit)).or(next) {
            let file = self.file.as_ref().filter(|it| it.0 == index).map(|it| it.1.as_path());
            (self.running, self.index, self.unattended) =
                (Running::start(index, file)?, index, true);
        }
        self.frames_left = self.frames_left.map(|left| left.saturating_sub(1));
        // A page has nothing to go back to.
        let escape = input.pressed(Key::Escape) && cfg!(not(target_family = "wasm"));
        let quit = escape || self.frames_left == Some(0);
        if input.pressed(Key::KeyG) || tap == Some(false) {
            self.next_renderer(host);
        }
        if quit {
            host.quit();
        }
        self.running.stage.update(host, self.unattended)
    }

    fn draw(&mut self, scene: &mut Scene, host: &Host) -> Result {
        if std::mem::take(&mut self.running.fresh) {
            *scene = Scene::new(&self.running.atlas, SIZE)?;
            scene.set_layer(HUD, Layer::SCREEN)?;
            scene.set_layer(HUD + 1, Layer::SCREEN)?;
        }
        self.running.stage.draw(scene, host)?;
        scene.set_clip(None);
        if std::mem::take(&mut self.saving) {
            self.save(scene, host);
        }
        if let Some(comparison) = &mut self.comparison {
            comparison.replace(scene)?;
        }
        if self.hidden { Ok(()) } else { self.draw_bars(scene, host) }
    }
}
