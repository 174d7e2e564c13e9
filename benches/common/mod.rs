//! What every frame benchmark shares: the workloads, the timer and the table.
//!
//! It needs only `std` and `fastrand`, so that any package can include it with `#[path]`.

pub mod art;
pub mod atlas;
pub mod table;
pub mod timer;
pub mod workload;

use std::time::Duration;

use art::Picture;
use workload::Sprite;

/// A renderer that has loaded one workload's art and has a canvas of its size.
pub trait Contestant {
    /// Clears the canvas, draws the sprites and waits until every pixel is written.
    /// A y-sorted workload is sorted here. Between calls only positions and angles change.
    fn draw(&mut self, sprites: &[Sprite]);

    /// Reads back the last frame. This is not timed.
    fn picture(&mut self) -> Picture;

    /// How much of the last `draw` went on recording sprites, for a renderer that records and then draws.
    fn recording_time(&self) -> Option<Duration> {
        None
    }
}
