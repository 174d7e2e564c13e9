//! The game that .ci/window drives. It saves the reference's picture of its one frame, shows that
//! frame, and prints what it is told and what draws it. D destroys its device, F1 changes all about
//! its window, F2 saves a screenshot, F3 takes the next `Fill`, F4 lets the camera glide, F7 copies
//! what was typed, F11 fills the screen, and Escape ends it.
//!
//!     window MODE OUT.png [record|replay FILE]

use quarrel::*;

struct Probe {
    items: Sheet,
    pointer: DVec2,
    device: Option<wgpu::Device>,
    drawn: String,
    typed: String,
    wheel: f64,
    size: UVec2,
    canvas: UVec2,
    glides: bool,
    saves: bool,
    /// Where to save a screenshot.
    path: String,
}

impl Probe {
    fn record(&self, scene: &mut Scene) -> Result {
        scene.set_background(Color::hex(0x50647a));
        for (index, &frame) in (0_u8..).zip(self.items.frames().iter().cycle().take(60)) {
            let at = [f64::from(index % 10) * 17.0, f64::from(index / 10) * 18.0];
            let tint = Color::rgba(255, 255 - index * 4, 255, 255);
            scene.draw(Sprite::new(frame).at(at).angle(f64::from(index)).tint(tint))?;
        }
        Ok(())
    }
}

impl Game for Probe {
    fn update(&mut self, host: &mut Host) -> Result {
        let input = host.input();
        if std::mem::replace(&mut self.pointer, input.pointer()) != self.pointer {
            println!("pointer {:.2} {:.2}", self.pointer.x, self.pointer.y);
        }
        let keys = [Key::KeyA, Key::Space, Key::ArrowLeft].map(Button::Key);
        for button in [Button::Primary, Button::Secondary, Button::Middle].into_iter().chain(keys) {
            if input.pressed(button) {
                println!("pressed {button:?}");
            }
            if input.released(button) {
                println!("released {button:?}");
            }
        }
        if input.wheel() != 0.0 {
            self.wheel += input.wheel();
            println!("wheel at {}", self.wheel);
        }
        if !input.text().is_empty() {
            self.typed += input.text();
            println!("typed {}", self.typed);
        }
        if input.pressed(Key::KeyC) {
            println!("C with {:?}", input.modifiers());
        }
        if let Some(text) = input.pasted() {
            println!("pasted {text}");
        }
        self.saves |= input.pressed(Key::F2);
        self.glides ^= input.pressed(Key::F4);
        if std::mem::replace(&mut self.canvas, host.canvas_size()) != self.canvas {
            println!("canvas {}x{}", self.canvas.x, self.canvas.y);
        }
        let (refills, copies) = (input.pressed(Key::F3), input.pressed(Key::F7));
        let (changes, fills) = (input.pressed(Key::F1), input.pressed(Key::F11));
        if let Some(device) = host.device().filter(|_| input.pressed(Key::KeyD)) {
            device.destroy();
        }
        if input.pressed(Key::Escape) {
            host.quit();
        }
        let window = host.window_mut();
        if changes {
            let picture = Image::from_fn([8, 8], |_| Color::MAGENTA)?;
            window.set_title("changed");
            window.set_size([480, 270])?;
            window.set_icon(picture.clone())?;
            window.set_cursor(Cursor::Picture(picture, UVec2::ONE))?;
            window.set_vsync(false);
        }
        if refills {
            window.set_fill(match window.fill() {
                Fill::Whole => Fill::Sharp,
                Fill::Sharp => Fill::Grow,
                _ => Fill::Whole,
            });
        }
        if copies {
            window.copy(&self.typed);
        }
        if fills {
            window.set_fullscreen(!window.is_fullscreen());
        }
        if std::mem::replace(&mut self.size, window.size()) != self.size {
            println!("size {}x{} at {}", self.size.x, self.size.y, window.scale_factor());
        }
        Ok(())
    }

    fn draw(&mut self, scene: &mut Scene, host: &Host) -> Result {
        let adapter = host.device().map(wgpu::Device::adapter_info);
        let adapter = adapter.map_or("nothing".into(), |it| format!("{} {}", it.backend, it.name));
        let drawn = format!("{} on {adapter}", host.stats().renderer);
        if drawn != self.drawn || self.device.as_ref() != host.device() {
            println!("drawn by {drawn}");
            (self.drawn, self.device) = (drawn, host.device().cloned());
        }
        scene.set_camera(if self.glides {
            Camera::gliding([3.4, 1.7])
        } else {
            Camera::default()
        })?;
        self.record(scene)?;
        if std::mem::take(&mut self.saves) {
            host.screenshot(scene)?.save(&self.path)?;
            println!("saved a screenshot");
        }
        Ok(())
    }
}

fn main() -> Result {
    env_logger::init();
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let [mode, path, rest @ ..] = &arguments[..] else {
        return Err(Error::Invalid("this program is run by .ci/window".into()));
    };
    let atlas = Atlas::new();
    let items = Art::decode(include_bytes!("../../assets/items.png"))?.cut(Grid::new([16, 16]))?;
    let items = atlas.add(&items)?;
    let (pointer, device, drawn, typed, wheel, size) = Default::default();
    let screenshot = path.replace(".png", "-window.png");
    let (canvas, glides, saves) = Default::default();
    let probe = Probe {
        items,
        pointer,
        device,
        drawn,
        typed,
        wheel,
        size,
        canvas,
        glides,
        saves,
        path: screenshot,
    };
    let mut scene = Scene::new(&atlas, [160, 90])?;
    probe.record(&mut scene)?;
    let want = Renderer::new(Mode::Reference)?.render(&scene)?;
    want.save(path)?;
    let player = match rest {
        [what, file] if what == "record" => Player::new(scene, probe).record(file)?,
        [_, file] => Player::new(scene, probe).replay(Replay::open(file)?)?,
        _ => Player::new(scene, probe),
    };
    let mut last = Window::new("probe").mode(mode.parse()?).run(player)?;
    assert_eq!(Difference::between(&last.read()?, &want), None);
    Ok(())
}
