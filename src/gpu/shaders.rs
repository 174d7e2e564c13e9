//! Puts each shader's source together.

use std::fmt::Write;

use super::spelling::Spelling;
use super::{lists, table, tiles, views};
use crate::draw::{aging, blend, clean, compose, flight, modes, records, zoom};
use crate::math::fixed;

/// One of the programs that a GPU runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Shader {
    /// Instanced drawing.
    Quads,
    /// Tiles in compute shaders.
    Tiles,
    /// Tiles in a fragment shader that walks lists from the CPU, for devices without compute.
    Lists,
    /// Enlarges the canvas.
    Present,
}

impl std::fmt::Display for Shader {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.pad(self.name())
    }
}

/// Lets tests play a faulty driver. A release build has none of it.
#[cfg(debug_assertions)]
pub mod damage {
    use std::cell::RefCell;

    /// Stands in for the WGSL compiler.
    pub type Compiler = Box<dyn Fn(&str) -> naga::Module>;

    thread_local! {
        pub(crate) static COMPILER: RefCell<Option<Compiler>> = const { RefCell::new(None) };
    }

    /// From now on, shaders that this thread builds are whatever `compiler` makes of their source.
    pub fn set(compiler: Option<Compiler>) {
        COMPILER.set(compiler);
    }
}

macro_rules! sources {
    ($($name:literal),*) => { concat!($(include_str!(concat!("../../shaders/", $name, ".wgsl")), "\n"),*) };
}

/// Every constant that Rust and WGSL share. It is written once, here.
pub(crate) fn constants() -> impl Iterator<Item = &'static (&'static str, u32)> {
    const OTHERS: &[(&str, u32)] = &[
        ("ALPHA", blend::ALPHA),
        ("ANGLE_MASK", fixed::ANGLE_MASK),
        ("QUARTER_TURN", fixed::QUARTER_TURN),
        ("SCALE_ONE", fixed::SCALE_ONE),
        ("BEYOND", zoom::BEYOND),
        ("PAGE_BITS", table::PAGE_BITS),
        ("LIST_TILE_BITS", lists::TILE_BITS),
    ];
    [
        records::CONSTANTS,
        flight::CONSTANTS,
        aging::CONSTANTS,
        clean::CONSTANTS,
        modes::CONSTANTS,
        compose::CONSTANTS,
        views::CONSTANTS,
        tiles::CONSTANTS,
        OTHERS,
    ]
    .into_iter()
    .flatten()
}

impl Shader {
    /// Every shader.
    pub const ALL: [Self; 4] = [Self::Quads, Self::Tiles, Self::Lists, Self::Present];

    /// Its name in reports.
    pub fn name(self) -> &'static str {
        ["quads", "tiles", "fragment tiles", "present"][self as usize]
    }

    /// Its whole WGSL in one spelling.
    pub fn source(self, spelling: Spelling) -> String {
        let mut source = String::new();
        for (name, value) in constants() {
            let _ = writeln!(source, "const {name}: u32 = {value:#x}u;");
        }
        source += sources!("basics", "fixed", "blend", "modes");
        if self != Self::Present {
            source += sources!("records", "tables", "zoom", "placed", "clean", "sample");
        }
        source += match self {
            Self::Quads => sources!("wide", "flight", "aging", "runs", "place", "screen", "quads"),
            Self::Tiles => sources!("wide", "flight", "aging", "runs", "place", "bins", "tiles"),
            Self::Lists => sources!("screen", "lists", "store"),
            Self::Present => sources!("screen", "present"),
        };
        let forms = spelling.forms().filter(|(axis, _)| axis.shaders.contains(&self));
        source.extend(forms.map(|(_, form)| form.source));
        source
    }
}
