//! Projectiles and particles, whose whole flight is known when they are fired.

mod census;
mod draw;
mod lights;
mod looks;
mod particle;
mod path;
mod patterns;
mod pool;
mod rest;
mod scatter;
mod seniority;
mod shot;
mod spawning;
mod vacancies;

pub use looks::Look;
pub use particle::{Curve, Particle};
pub use path::ShotPath;
pub use pool::Pool;
pub use scatter::Scatter;
pub use shot::{Shot, ShotState};
pub use spawning::WhenFull;
