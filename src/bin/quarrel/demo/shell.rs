//! What surrounds every stage: changing stages and renderers, opening files and saving frames.

use std::path::Path;

use quarrel::*;

use super::comparison::Comparison;
use super::console::{Drawing, Notice, View};
use super::intent::plain_presses;
use super::{Console, Readout, Request, Tools};
use super::{File, HUD, Intent, Launch, SIZE, STAGES, Setup, Stage, second_gpu};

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
/// The gamepad's buttons for a stage's first actions.
const FACE_BUTTONS: [Pad; 4] = [Pad::South, Pad::West, Pad::North, Pad::East];
/// Seconds that a notice is shown for.
const NOTICE: f64 = 10.0;

/// A stage with the atlas and the scene that are its alone.
struct Running {
    /// An index into [`STAGES`].
    index: usize,
    stage: Box<dyn Stage>,
    atlas: Atlas,
    tools: Tools,
    /// Whether the scene has yet to be made for this atlas.
    fresh: bool,
}

impl Running {
    fn start(index: usize, file: Option<&File>) -> Result<Self> {
        let atlas = Atlas::new();
        let stage = (STAGES[index].start)(&Setup { atlas: &atlas, file })?;
        Ok(Self { index, stage, tools: Tools::new(&atlas)?, atlas, fresh: true })
    }
}

pub struct Shell {
    console: Box<dyn Console>,
    running: Running,
    intent: Intent,
    /// The user's file for each stage.
    files: [Option<File>; STAGES.len()],
    /// Updates until the demo ends by itself.
    frames_left: Option<u32>,
    comparison: Option<Comparison>,
    /// The spelling of the shaders that the user has forced.
    spelling: Option<Spelling>,
    /// Whether the next frame is to be saved as a scene file.
    saving: bool,
    notice: Option<Notice>,
}

impl Shell {
    pub fn new(launch: Launch, console: Box<dyn Console>) -> Result<Self> {
        let mut shell = Self {
            console,
            running: Running::start(launch.stage, launch.file.as_ref())?,
            intent: Intent::default(),
            files: Default::default(),
            frames_left: launch.frames.map(u32::from),
            comparison: launch
                .is_comparing
                .then(|| Comparison::new(launch.spelling))
                .transpose()?,
            spelling: launch.spelling,
            saving: false,
            notice: launch.notice.map(|text| Notice { text, is_error: true, until: NOTICE }),
        };
        shell.files[launch.stage] = launch.file;
        Ok(shell)
    }

    fn view(&self, host: &Host) -> View {
        match (host.mode(), host.stats().renderer) {
            _ if self.comparison.is_some() => View::Difference,
            (Mode::Gpu | Mode::Quads | Mode::Tiles, _) => View::Gpu,
            (Mode::Auto, Mode::Quads | Mode::Tiles) => View::Gpu,
            _ => View::Cpu,
        }
    }

    /// What a key or a gamepad's button means, if it is one of the shell's.
    fn request_for(button: Button, host: &Host) -> Option<Request> {
        let (next, previous) = (Request::Onward(1), Request::Onward(STAGES.len() - 1));
        Some(match button {
            Button::Key(Key::Tab) if host.input().modifiers().shift => previous,
            Button::Pad(Pad::LeftShoulder) => previous,
            Button::Key(Key::Tab) | Button::Pad(Pad::RightShoulder) => next,
            Button::Key(Key::KeyP) => Request::Save,
            Button::Key(Key::KeyG) | Button::Pad(Pad::Select) => Request::NextView,
            Button::Key(key) => Request::Stage(DIGITS.iter().position(|&it| it == key)?),
            Button::Pad(pad) => Request::Action(FACE_BUTTONS.iter().position(|&it| it == pad)?),
            _ => return None,
        })
    }

    /// Hands the stage its part of the input, and gives the shell's.
    fn listen(&mut self, host: &Host) -> Result<Vec<Request>> {
        let (mut heard, mut keys) = (self.console.listen(host.input())?, Vec::new());
        for button in plain_presses(host.input()) {
            match (Self::request_for(button, host), button) {
                (Some(request), _) => heard.requests.push(request),
                (None, Button::Key(Key::KeyH | Key::F11)) => {}
                (None, Button::Key(key)) => keys.push(key),
                _ => {}
            }
        }
        let actions = STAGES[self.running.index].actions;
        keys.extend(heard.requests.iter().filter_map(|request| match request {
            Request::Action(index) => Some(actions.get(*index)?.key),
            _ => None,
        }));
        self.intent.follow(host.input(), &heard, keys);
        Ok(heard.requests)
    }

    fn set_view(&mut self, view: View, host: &mut Host) -> Result {
        if view != View::Difference {
            self.comparison = None;
        } else if self.comparison.is_none() {
            self.comparison = Some(Comparison::new(self.spelling)?);
        }
        host.set_mode(if view == View::Gpu { Mode::Gpu } else { Mode::Cpu });
        Ok(())
    }

    fn change_stage(&mut self, running: Running) {
        (self.running, self.notice) = (running, None);
        self.intent.start_afresh();
        self.comparison.iter_mut().for_each(Comparison::start_afresh);
    }

    /// Goes to the stage that shows such a file. After an error nothing has changed.
    fn open(&mut self, path: &Path, host: &Host) -> Result {
        let file = File::dropped(path, host)?;
        if let Some(index) = STAGES.iter().position(|stage| stage.opens == Some(file.kind())) {
            self.change_stage(Running::start(index, Some(&file))?);
            self.files[index] = Some(file);
        }
        Ok(())
    }

    fn grant(&mut self, request: Request, host: &mut Host) -> Result {
        match request {
            Request::Stage(index) => {
                let index = index % STAGES.len();
                self.change_stage(Running::start(index, self.files[index].as_ref())?);
            }
            Request::Onward(steps) => {
                self.grant(Request::Stage(self.running.index + steps), host)?
            }
            Request::View(view) => self.set_view(view, host)?,
            Request::NextView => self.set_view(self.view(host).next(), host)?,
            Request::Save => self.saving = true,
            // Those are the stage's.
            Request::Action(_) => {}
        }
        Ok(())
    }

    fn tell(&mut self, news: Result<String>, host: &Host) {
        let (is_error, until) = (news.is_err(), host.time() + NOTICE);
        let text = news.unwrap_or_else(|error| error.to_string());
        self.notice = Some(Notice { text, is_error, until });
    }

    fn drawing(&self, host: &Host) -> Drawing {
        let (view, stats) = (self.view(host), host.stats());
        let (headline, detail, is_amiss) = match (&self.comparison, stats.renderer) {
            (Some(comparison), _) => {
                (comparison.headline(), comparison.detail(), comparison.is_amiss())
            }
            (None, path @ (Mode::Quads | Mode::Tiles)) => {
                let api = host.device().map_or("", second_gpu::api_name);
                let calls = if stats.draw_calls == 1 { "call" } else { "calls" };
                let detail = format!("As {path} on {api}, in {} draw {calls}.", stats.draw_calls);
                ("Drawn by the GPU".into(), detail, false)
            }
            (None, _) => {
                let detail = match stats.reason.as_str() {
                    "" => String::new(),
                    _ if host.mode() == Mode::Cpu => {
                        "With SIMD, and with the same bytes as the GPU.".into()
                    }
                    reason => format!("That is because {reason}."),
                };
                ("Drawn by the CPU".into(), detail, view == View::Gpu)
            }
        };
        Drawing { view, headline, detail, is_amiss, frame_rate: host.frame_rate().round() as u32 }
    }
}

impl Game for Shell {
    fn update(&mut self, host: &mut Host) -> Result {
        let (requests, input) = (self.listen(host)?, host.input());
        // A page has nothing to go back to, and F11 is the browser's.
        let in_window = |key: Key| cfg!(not(target_family = "wasm")) && input.pressed(key);
        let (escapes, resizes) = (in_window(Key::Escape), in_window(Key::F11));
        for path in input.dropped_files() {
            if let Err(error) = self.open(path, host) {
                self.tell(Err(error), host);
            }
        }
        for request in requests {
            if let Err(error) = self.grant(request, host) {
                self.tell(Err(error), host);
            }
        }
        if resizes {
            let window = host.window_mut();
            window.set_fullscreen(!window.is_fullscreen());
        }
        self.frames_left = self.frames_left.map(|left| left.saturating_sub(1));
        if escapes || self.frames_left == Some(0) {
            host.quit();
        }
        self.notice.take_if(|notice| host.time() > notice.until);
        self.running.stage.update(host, &self.intent)
    }

    fn draw(&mut self, scene: &mut Scene, host: &Host) -> Result {
        if std::mem::take(&mut self.running.fresh) {
            *scene = Scene::new(&self.running.atlas, SIZE)?;
            scene.set_layer(HUD, Layer::SCREEN)?;
            scene.set_layer(Tools::LAYER, Layer::SCREEN)?;
        }
        self.running.stage.draw(scene, host)?;
        scene.set_clip(None);
        if std::mem::take(&mut self.saving) {
            let saved = self.console.save(scene);
            let words = |name| format!("Saved {name}. `quarrel render` draws it again, anywhere.");
            self.tell(saved.map(words), host);
        }
        if let Some(comparison) = &mut self.comparison {
            comparison.compare(scene, self.frames_left.is_some());
            comparison.draw(scene, &self.running.tools, self.intent.pointer())?;
        }
        let readout = Readout {
            stage: self.running.index,
            status: self.running.stage.status(),
            drawing: self.frames_left.is_none().then(|| self.drawing(host)),
            notice: self.notice.as_ref(),
        };
        self.console.show(&readout, scene, &self.running.tools)
    }

    /// A link that asks for `quads` or `tiles` must not leave a dead page. A command, or a run of fixed
    /// length, is a test of that renderer, and fails.
    fn frame_failed(&mut self, host: &mut Host, error: Error) -> Result {
        let is_visited = cfg!(target_family = "wasm") && self.frames_left.is_none();
        if !(is_visited && matches!(host.mode(), Mode::Quads | Mode::Tiles)) {
            return Err(error);
        }
        host.set_mode(Mode::Gpu);
        self.tell(Err(error), host);
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::super::bars::Bars;
    use super::*;

    fn archery() -> Result<Player<Shell>> {
        let mut player = Launch::at(0).player(Box::<Bars>::default())?;
        player.draw()?;
        Ok(player)
    }

    #[test]
    fn two_presses_in_one_update_count_twice() -> Result {
        let mut player = archery()?;
        let twice =
            |key: Key| [Event::Down, Event::Up, Event::Down, Event::Up].map(|it| it(key.into()));
        assert!(player.game().view(player.host()) == View::Cpu);
        player.update(twice(Key::KeyG).into_iter().chain(twice(Key::Tab)))?;
        assert!(player.game().view(player.host()) == View::Gpu);
        assert_eq!(player.game().running.index, 2);
        Ok(())
    }

    #[test]
    fn thumbs_run_and_fire_while_a_third_finger_presses_a_button() -> Result {
        let mut player = archery()?;
        let touch = |finger, x, y| Event::Touch(finger, DVec2::new(x, y));
        player.update([touch(1, 60.0, 200.0), touch(1, 90.0, 200.0)])?;
        (0..20).try_for_each(|_| player.update(None))?;
        let intent = &player.game().intent;
        assert!(intent.steer() == DVec2::X && !intent.is_firing());

        player.update([touch(2, 400.0, 200.0), touch(2, 400.0, 150.0), touch(3, 10.0, 263.0)])?;
        let intent = &player.game().intent;
        assert!(intent.steer() == DVec2::X && intent.aim() == Some(DVec2::NEG_Y));
        assert!(intent.asks(STAGES[0].actions[0]));
        Ok(())
    }
}
