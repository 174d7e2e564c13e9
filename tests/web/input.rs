//! A game that tells the console of every event, for input.cjs.

use quarrel::*;
use wasm_bindgen::prelude::*;

struct Listener;

impl Game for Listener {
    fn update(&mut self, host: &mut Host) -> Result {
        for event in host.input().events().to_vec() {
            log::info!("heard {event:?}");
            match event {
                Event::File(path) => log::info!("read {:?}", host.read_dropped(path)?),
                Event::Down(Button::Key(Key::F1)) => {
                    host.window_mut().set_typing(Rect::new(8, 8, 40, 10))
                }
                Event::Down(Button::Key(Key::F2)) => host.window_mut().set_typing(None),
                Event::Down(Button::Key(Key::F3)) => host.window_mut().copy("from the game"),
                Event::Down(Button::Key(Key::F4)) => host.window_mut().paste(),
                Event::Down(Button::Key(Key::F7)) => {
                    let window = host.window_mut();
                    window.set_fullscreen(!window.is_fullscreen());
                }
                Event::Down(Button::Key(Key::Escape)) => {
                    return Err(Error::invalid("<b>the game gave up</b>"));
                }
                Event::Touch(..) => log::info!("fingers {}", host.input().touches().len()),
                _ => {}
            }
        }
        Ok(())
    }

    fn draw(&mut self, scene: &mut Scene, _: &Host) -> Result {
        scene.set_background(Color::WHITE);
        Ok(())
    }
}

#[wasm_bindgen]
pub fn listen() -> std::result::Result<(), JsError> {
    console_error_panic_hook::set_once();
    console_log::init_with_level(log::Level::Info).map_err(|why| JsError::new(&why.to_string()))?;
    let player = Player::new(Scene::new(&Atlas::new(), [64, 36])?, Listener);
    Ok(Window::new("Listener").fill(Fill::Grow).run(player).map(drop)?)
}
