//! The doctor: on healthy drivers, and on ones that are made to miscompile, crash and hang.

mod benchmark;
mod command;
#[cfg(debug_assertions)]
mod damage;
#[cfg(debug_assertions)]
mod faults;
#[cfg(debug_assertions)]
mod mishaps;
#[path = "../support/mod.rs"]
mod support;
mod translation;
#[cfg(debug_assertions)]
mod workers;

fn main() -> std::process::ExitCode {
    #[cfg(debug_assertions)]
    if let Some(status) = mishaps::serve_if_child().or_else(workers::play_if_child) {
        return status;
    }
    let mut suite = support::Suite::new();
    translation::add(&mut suite);
    command::add(&mut suite);
    benchmark::add(&mut suite);
    // A release build has no way to damage a shader.
    #[cfg(debug_assertions)]
    {
        faults::add(&mut suite);
        mishaps::add(&mut suite);
        workers::add(&mut suite);
    }
    suite.run()
}
