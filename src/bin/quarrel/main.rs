//! The `quarrel` program: the demo, and tools that draw and check scenes.

// The printing macros panic when their stream is full or closed. Use `say` and `warn`.
#![deny(clippy::print_stdout, clippy::print_stderr)]

#[cfg(not(any(feature = "cli", target_family = "wasm")))]
compile_error!("outside a browser, the program needs the feature `cli`");

#[cfg(not(target_family = "wasm"))]
mod command_line;
#[cfg(not(target_family = "wasm"))]
mod compare;
mod demo;
#[cfg(not(target_family = "wasm"))]
mod doctor;
#[cfg(target_family = "wasm")]
mod page;
#[cfg(not(target_family = "wasm"))]
mod render;
#[cfg(not(target_family = "wasm"))]
mod turn;
#[cfg(not(target_family = "wasm"))]
mod wardrobe;

#[cfg(not(target_family = "wasm"))]
use command_line::{check_image_output, run, say, spare_inputs, warn};
#[cfg(target_family = "wasm")]
use page::run;

fn main() -> impl std::process::Termination {
    run()
}
