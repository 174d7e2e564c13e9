//! Text, shapes, maps, characters and hits. They use only the public API, as a game's own would.

pub mod ballistics;
mod characters;
mod hits;
mod maps;
pub(crate) mod shapes;
mod text;

pub use characters::*;
pub use hits::*;
pub use maps::*;
pub use shapes::*;
pub use text::*;
