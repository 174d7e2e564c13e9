//! A sprite renderer for pixel-art games that draws the same bytes on every GPU and on the CPU.
//!
//! Floats become integers once, when a sprite is recorded. From there every renderer runs the same
//! integer functions, in WGSL or in Rust, so a golden image or a player's saved frame holds anywhere.
//!
//! # A tour
//!
//! An [`Atlas`] holds the art and hands out [`Frame`]s. A [`Sprite`] says how to draw one. A [`Scene`]
//! records a picture's draws, and a [`Renderer`] turns them into pixels.
//!
//! ```
//! use quarrel::{Atlas, Camera, Color, Image, Mode, Renderer, Scene, Sprite};
//!
//! let atlas = Atlas::new();
//! let plank = atlas.add_frame(&Image::from_fn([16, 4], |_| Color::WHITE)?.into(), 0.0)?;
//!
//! let mut scene = Scene::new(&atlas, [64, 36])?;
//! scene.set_camera(Camera::at([100.0, 0.0]).with_zoom(2.0))?;
//! scene.draw(Sprite::new(plank).at([116.0, 9.0]).angle(0.5))?;
//!
//! let picture = Renderer::new(Mode::Auto)?.render(&scene)?;
//! assert_eq!(picture.get([32, 18]), Some(Color::WHITE));
//! # Ok::<(), quarrel::Error>(())
//! ```
//!
//! | To | Use |
//! |---|---|
//! | Open a window and take input | `Window` and `Game` |
//! | Record a run, and play it again in a test | `Player` and `Replay` |
//! | Draw in your own wgpu pass | `Renderer::on_device` |
//! | Draw on one thread while another records | [`Scene::list`] |
//! | Split the screen, make a minimap, fade a group, dig terrain | [`Surface`] |
//! | Run your own WGSL on a sprite, some layers or the screen | [`Effect`] |
//! | Light the scene, with shadows and normal maps | [`Lighting`], [`Light`] and [`Walls`] |
//! | Keep still scenery on the GPU | [`Batch`] |
//! | Fire up to millions of projectiles, and hit things | [`Pool`] and [`Targets`] |
//! | Make sparks, smoke and rain | [`Particle`] and [`Scatter`] |
//! | Draw maps, text and shapes | [`Tilemap`], [`Text`], [`Pen`] and [`Panel`] |
//! | Load art on demand, and reload it | [`Streamer`] |
//! | Test a game's picture, with no GPU | `check_golden` |
//!
//! # Features
//!
//! All but `gamepad` are on by default. `game` is those without the command line. Without `gpu`, which `window`
//! turns on, wgpu is not built and the CPU draws. The guide in the `docs` folder lists the rest.
//!
//! # Caveats
//!
//! Sampling is nearest-neighbour, on whole pixels, and colours blend as sRGB bytes, as they do in
//! pixel-art editors. Past any of the [`limits`], a call returns an [`Error`] and changes nothing.

#![forbid(unsafe_code)]
#![warn(missing_docs)]

// So that unit tests can share the integration tests' scenes.
#[cfg(test)]
extern crate self as quarrel;

mod art;
mod cpu;
#[cfg(feature = "gpu")]
pub mod doctor;
// Parts of it are there only for the GPU.
#[cfg_attr(not(feature = "gpu"), allow(dead_code))]
mod draw;
#[cfg_attr(not(feature = "effects"), allow(dead_code, unused_imports))]
mod effect;
mod error;
mod formats;
#[cfg(all(feature = "png", not(target_family = "wasm")))]
mod golden;
#[cfg(feature = "gpu")]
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

// Numbers and errors.
pub use error::{Error, ErrorKind, Result};
pub use glam::{DVec2, IVec2, UVec2};
pub use math::{Color, IntoPixel, IntoPoint, IntoScale, Rect, checked};

// Art, as files describe it and as an atlas holds it.
pub use art::{Animation, Art, ArtFrame, Direction, Grid, Image, Slice, Tag};
pub use art::{ArtSource, Availability, Loading, Progress, StreamStats, StreamedSheet, Streamer};
pub use art::{Atlas, Frame, FrameOwner, Palette, Sheet};
pub use art::{Live, Update};

// Recording a frame.
pub use draw::pass::Pick;
pub use scene::{Batch, Camera, DrawList, Layer, Refreshed, Scene, Stencils, Surface};
pub use scene::{Blend, Part, Rotation, Sprite, SpriteSettings};

// Lights and shadows.
pub use scene::{Falloff, Light, Lighting, Sun, Walls};

// Effects.
#[cfg(feature = "effects")]
pub use art::Shelf;
pub use art::{Effect, EffectValue};

// Projectiles, particles, and what they hit.
pub use draw::slots::ShotId;
pub use kit::{Bounce, Contact, Hit, Sweep, Targets, ballistics};
pub use scene::{Curve, Particle, Scatter};
pub use scene::{Look, Pool, Shot, ShotPath, ShotState, WhenFull};

// Text, shapes, maps and characters.
pub use kit::{Align, Dressing, Font, Glyph, Panel, Pen, Span, Text, Typeface};
#[cfg(feature = "wardrobe-file")]
pub use kit::{Character, Outfit, Wardrobe};
#[cfg(any(feature = "ldtk", feature = "tiled"))]
pub use kit::{Level, MapWorld};
pub use kit::{MapGrid, Orientation, Stagger, Tile, TileKind, Tilemap};
pub use kit::{MapLayer, MapObject, MapSettings, ObjectArt, ObjectShape, Properties, Property};

// Drawing and showing.
#[cfg(feature = "window")]
pub use draw::fill::Fill;
pub use draw::fit::Fit;
#[cfg(all(feature = "gpu", not(target_family = "wasm")))]
pub use renderer::adapters::adapters;
pub use renderer::{Canvas, Mode, Renderer, Stats};
#[cfg(feature = "replay")]
pub use window::Replay;
#[cfg(feature = "window")]
pub use window::{
    Button, Cursor, Event, Game, Gamepad, Host, Input, InputDevice, Key, Modifiers, Pad, PadEvent,
    Player, Stick, Thumbs, Touch, Window, WindowControls,
};
#[cfg(feature = "gpu")]
pub use {doctor::Doctor, gpu::present::Target, gpu::spelling::Spelling, wgpu};

// Testing and saving.
pub use art::Difference;
#[cfg(all(feature = "png", not(target_family = "wasm")))]
pub use golden::check_golden;
#[cfg(all(feature = "png", feature = "window", not(target_family = "wasm")))]
pub use golden::check_window_golden;
#[cfg(feature = "scene-file")]
pub use scene_file::SceneFile;

/// What programs that prepare art need, and games do not.
pub mod tools {
    pub use crate::art::FileBatch;
    #[cfg(feature = "wardrobe-file")]
    pub use crate::kit::WardrobeDraft;
}
