//! Layered characters: a wardrobe of shared sheets, outfits chosen from it, and figures that wear them.

#[cfg(feature = "wardrobe-file")]
mod character;
#[cfg(feature = "wardrobe-file")]
mod draft;
#[cfg(feature = "wardrobe-file")]
mod motion;
#[cfg(feature = "wardrobe-file")]
mod outfit;
#[cfg(feature = "wardrobe-file")]
mod resolve;
#[cfg(feature = "wardrobe-file")]
mod wardrobe;

#[cfg(feature = "wardrobe-file")]
pub use {character::Character, draft::WardrobeDraft, outfit::Outfit, wardrobe::Wardrobe};

/// What became of a character when it was drawn.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Dressing {
    /// It was drawn in the outfit and the pose that were asked for.
    Done,
    /// Some sheet is still loading. It was drawn as it last could be, if it ever has been.
    Loading,
    /// Some sheet has failed to load. It was drawn as it last could be, if it ever has been.
    Failed,
}
