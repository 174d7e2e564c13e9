//! The library in a browser: its pictures against the native goldens, and its input.
//! .ci/web builds it, and browser.cjs calls it.

#[cfg(target_family = "wasm")]
mod goldens;
#[cfg(target_family = "wasm")]
mod input;
#[cfg(target_family = "wasm")]
#[path = "../parity/passes.rs"]
mod passes;
#[cfg(target_family = "wasm")]
#[path = "../parity/sprites.rs"]
mod sprites;

#[cfg(target_family = "wasm")]
type Case = (&'static str, fn() -> quarrel::Result<quarrel::Scene>);

fn main() {}
