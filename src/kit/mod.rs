//! Text, shapes, maps, characters and hits. They use only the public API, as a game's own would.

pub mod ballistics;
mod characters;
mod hits;
pub(crate) mod maps;
mod placing;
mod shapes;
mod text;

pub use characters::Dressing;
#[cfg(feature = "wardrobe-file")]
pub use characters::{Character, Outfit, Wardrobe, WardrobeDraft};
pub use hits::{Bounce, Contact, Hit, Sweep, Targets};
#[cfg(any(feature = "ldtk", feature = "tiled"))]
pub use maps::{Level, MapWorld};
pub use maps::{MapGrid, Orientation, Stagger};
pub use maps::{
    MapLayer, MapObject, MapSettings, ObjectArt, ObjectShape, Properties, Property, Tile, TileKind,
    Tilemap,
};
pub use shapes::{Panel, Pen};
pub use text::{Align, Font, Glyph, Span, Text, Typeface};
