//! Projectiles whose whole flight is known when they are fired.

mod draw;
mod looks;
mod path;
mod patterns;
mod pool;
mod rest;
mod shot;
mod vacancies;

pub use looks::Look;
pub use path::ShotPath;
pub use pool::Pool;
pub use shot::{Shot, ShotState};
