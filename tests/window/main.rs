//! The game that .ci/window drives. It saves the reference's picture of its one frame, shows that
//! frame, and prints what it is told and what draws it. D destroys its device, and Escape ends it.
//!
//!     window MODE OUT.png

use quarrel::*;

struct Probe {
    items: Sheet,
    pointer: DVec2,
    device: Option<wgpu::Device>,
    drawn: String,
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
            println!("wheel {}", if input.wheel() > 0.0 { "away" } else { "towards" });
        }
        if let Some(device) = host.device().filter(|_| input.pressed(Key::KeyD)) {
            device.destroy();
        }
        if input.pressed(Key::Escape) {
            host.quit();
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
        self.record(scene)
    }
}

fn main() -> Result {
    env_logger::init();
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let [mode, path] = &arguments[..] else {
        return Err(Error::Invalid("this program is run by .ci/window".into()));
    };
    let atlas = Atlas::new();
    let items = Art::decode(include_bytes!("../../assets/items.png"))?.cut(Grid::new([16, 16]))?;
    let items = atlas.add(&items)?;
    let probe = Probe { items, pointer: DVec2::ZERO, device: None, drawn: String::new() };
    let mut scene = Scene::new(&atlas, [160, 90])?;
    probe.record(&mut scene)?;
    let want = Renderer::new(Mode::Reference)?.render(&scene)?;
    want.save(path)?;
    let mut last = Window::new("probe").mode(mode.parse()?).run(Player::new(scene, probe))?;
    assert_eq!(Difference::between(&last.read()?, &want), None);
    Ok(())
}
