//! The promise: every renderer on every adapter gives the reference's bytes, in all four channels.

mod characters;
mod projectiles;
#[path = "../support/mod.rs"]
mod support;
mod world;

/// A named scene. Its golden is `tests/goldens/NAME.png`.
pub type Case = (&'static str, fn() -> quarrel::Result<quarrel::Scene>);

fn main() -> std::process::ExitCode {
    support::Suite::new().run()
}
