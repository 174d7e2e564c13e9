//! The program in a browser, where it is the demo alone, and the page has its controls.

use std::str::FromStr;

use quarrel::*;
use serde::Deserialize;
use wasm_bindgen::prelude::wasm_bindgen;

use crate::demo::{Console, Heard, Launch, Readout, Request, STAGES, Tools};

#[wasm_bindgen(raw_module = "./console.js")]
extern "C" {
    fn introduce(stages: &str) -> usize;
    fn parameter(name: &str) -> Option<String>;
    fn listen() -> String;
    fn show(readout: &str);
    fn download(name: &str, bytes: &[u8]);
    fn fail(message: &str);
}

pub fn run() {
    std::panic::set_hook(Box::new(|panic| {
        console_error_panic_hook::hook(panic);
        fail(&panic.to_string());
    }));
    let _ = console_log::init_with_level(log::Level::Info);
    if let Err(error) = start() {
        fail(&error.to_string());
    }
}

/// The page's query holds the demo's arguments, as in `?storm&renderer=cpu`.
fn start() -> Result {
    let mut launch = Launch::at(introduce(&serde_json::to_string(&STAGES).map_err(garbled)?));
    launch.is_comparing = parameter("difference").is_some();
    launch.mode = parsed("renderer", &mut launch.notice).unwrap_or_default();
    launch.spelling = parsed("variant", &mut launch.notice);
    launch.frames = parsed("frames", &mut launch.notice);
    launch.open(Box::new(Page)).map(drop)
}

/// A bad value is left out, with a `notice`, so that a damaged link still shows the demo.
fn parsed<T: FromStr<Err: std::fmt::Display>>(
    name: &str,
    notice: &mut Option<String>,
) -> Option<T> {
    let complain = |why: &T::Err| *notice = Some(format!("The address's {name} is unused: {why}"));
    parameter(name)?.parse().inspect_err(complain).ok()
}

fn garbled(error: serde_json::Error) -> Error {
    Error::invalid(format!("the page and its program do not match: {error}"))
}

/// What `listen` gives.
#[derive(Deserialize)]
struct Message {
    requests: Vec<Request>,
    steer: [f64; 2],
    aim: [f64; 2],
}

/// The elements around the canvas. Their side is in web/console.js.
struct Page;

impl Console for Page {
    fn listen(&mut self, _: &Input) -> Result<Heard> {
        let Message { requests, steer, aim } = serde_json::from_str(&listen()).map_err(garbled)?;
        Ok(Heard { requests, steer: steer.into(), aim: aim.into(), has_pointer: false })
    }

    fn show(&mut self, readout: &Readout<'_>, _: &mut Scene, _: &Tools) -> Result {
        show(&serde_json::to_string(readout).map_err(garbled)?);
        Ok(())
    }

    fn save(&mut self, scene: &Scene) -> Result<String> {
        const NAME: &str = "quarrel-frame.json";
        download(NAME, &scene.encode()?);
        Ok(NAME.into())
    }
}
