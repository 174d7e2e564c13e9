//! The program in a browser, where it is the demo alone.

use clap::Parser;

use crate::demo;

#[derive(Parser)]
struct Arguments {
    #[command(flatten)]
    demo: demo::Options,
}

/// The page's query holds the demo's arguments, as in `?turning&--renderer=cpu`.
pub fn run() {
    console_error_panic_hook::set_once();
    let _ = console_log::init_with_level(log::Level::Info);
    let query = web_sys::window().and_then(|page| page.location().search().ok());
    let query = query.unwrap_or_default();
    let words = query.split(['?', '&']).filter(|word| !word.is_empty());
    let options = Arguments::try_parse_from(std::iter::once("quarrel").chain(words));
    // Links gain parameters on their way, and those must not keep the demo from starting.
    let options = options.inspect_err(|error| log::warn!("the page's query is not used: {error}"));
    if let Err(error) = options.map(|arguments| arguments.demo).unwrap_or_default().open() {
        log::error!("{error}");
    }
}
