//! Projectiles whose whole flight is known when they are fired.

mod draw;
mod looks;
mod pool;
mod shot;
mod slots;

pub use looks::Look;
pub use pool::{Pool, ShotId};
pub use shot::{Shot, ShotState};
pub(crate) use slots::{CHUNK, PoolView};
