//! A sprite renderer for pixel-art games that draws the same bytes on every GPU and on the CPU.

#![forbid(unsafe_code)]
#![warn(missing_docs)]

// So that unit tests can share the integration tests' scenes.
#[cfg(test)]
extern crate self as quarrel;

mod art;
mod cpu;
mod doctor;
mod draw;
mod error;
mod formats;
#[cfg(all(feature = "png", not(target_family = "wasm")))]
mod golden;
mod gpu;
mod kit;
pub mod limits;
mod math;
mod renderer;
mod scene;
#[cfg(feature = "scene-file")]
mod scene_file;
#[cfg(feature = "window")]
mod window;

pub use glam::{DVec2, IVec2, UVec2};
pub use wgpu;

pub use art::*;
pub use doctor::*;
pub use error::{Error, ErrorKind, Result};
#[cfg(all(feature = "png", not(target_family = "wasm")))]
pub use golden::check_golden;
pub use gpu::present::Target;
pub use gpu::spelling::Spelling;
pub use kit::*;
pub use math::{Color, Rect, checked};
pub use renderer::*;
pub use scene::*;
#[cfg(feature = "scene-file")]
pub use scene_file::SceneFile;
#[cfg(feature = "window")]
pub use window::*;
