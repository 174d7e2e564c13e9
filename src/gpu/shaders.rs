//! Puts each shader's source together.

use std::fmt::Write;

use super::spelling::Spelling;
use super::{lights, lists, table, tiles, views};
use crate::draw::{aging, blend, clean, compose, flight, light, modes, records, zoom};
use crate::effect::program::Program;
use crate::effect::wgsl;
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
    /// Runs effects. Each is a shader of its own, and the doctor's stands for them.
    Effects,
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
    use std::sync::Arc;

    /// Stands in for the WGSL compiler.
    pub type Compiler = Arc<dyn Fn(&str) -> naga::Module + Send + Sync>;

    thread_local! {
        pub(crate) static COMPILER: RefCell<Option<Compiler>> = const { RefCell::new(None) };
    }

    /// From now on, shaders that this thread builds, or starts a worker for, are whatever
    /// `compiler` makes of their source.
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
        light::CONSTANTS,
        light::field::CONSTANTS,
        light::lamp::CONSTANTS,
        light::receiver::CONSTANTS,
        lights::CONSTANTS,
        views::CONSTANTS,
        tiles::CONSTANTS,
        OTHERS,
    ]
    .into_iter()
    .flatten()
}

/// Turns each `override` declaration into a `const`, with its value from `values` or else its default.
///
/// Safari silently draws nothing if a stage is given a pipeline constant that it does not use
/// (WebKit bug 317110), so no pipeline is given any.
pub(crate) fn with_overrides(source: &str, values: &[(&str, f64)]) -> String {
    let mut parts = source.split("\noverride ");
    let mut written = parts.next().unwrap_or_default().to_owned();
    for part in parts {
        let (declaration, rest) = part.split_once(';').unwrap_or((part, ""));
        let (head, default) = declaration.split_once('=').unwrap_or((declaration, ""));
        let (name, kind) = head.split_once(':').unwrap_or((head, ""));
        let is_boolean = kind.trim() == "bool" || matches!(default.trim(), "true" | "false");
        let value = match values.iter().find(|(known, _)| *known == name.trim()) {
            Some((_, value)) if is_boolean => (*value != 0.0).to_string(),
            Some((_, value)) => value.to_string(),
            None => default.trim().to_owned(),
        };
        let _ = write!(written, "\nconst {} = {value};{rest}", head.trim());
    }
    written
}

/// The whole shader that runs one effect.
pub(crate) fn effect_source(program: &Program, spelling: Spelling) -> String {
    Shader::Effects.files(false, spelling) + &wgsl::write(program)
}

impl Shader {
    /// Every shader.
    pub const ALL: [Self; 5] =
        [Self::Quads, Self::Tiles, Self::Lists, Self::Present, Self::Effects];

    /// Whether it draws sprites, and so is one of the paths that a frame can take.
    pub fn draws_sprites(self) -> bool {
        matches!(self, Self::Quads | Self::Tiles | Self::Lists)
    }

    /// Its name in reports.
    pub fn name(self) -> &'static str {
        ["quads", "tiles", "fragment tiles", "present", "effects"][self as usize]
    }

    /// Its whole WGSL in one spelling, as a graphics card gets it.
    pub fn source(self, spelling: Spelling) -> String {
        self.source_on(false, spelling)
    }

    /// The same, or with `software`, as a software driver gets it. Only the tiles differ.
    pub fn source_on(self, software: bool, spelling: Spelling) -> String {
        match self {
            Self::Effects => {
                let probe = crate::effect::probe().map(|code| code.compiled.fast.clone());
                effect_source(&probe.unwrap_or_default(), spelling)
            }
            _ => self.files(software, spelling),
        }
    }

    /// All of its source that is written in `shaders`.
    fn files(self, software: bool, spelling: Spelling) -> String {
        let mut source = String::new();
        for (name, value) in constants() {
            let _ = writeln!(source, "const {name}: u32 = {value:#x}u;");
        }
        source += sources!("basics", "fixed");
        if self != Self::Effects {
            source += sources!("blend", "modes");
        }
        if self.draws_sprites() {
            source += sources!("records", "tables", "zoom", "placed", "clean", "sample");
        }
        if matches!(self, Self::Quads | Self::Tiles) {
            source += sources!("wide", "flight", "aging", "runs", "place", "footprint");
        }
        source += match self {
            Self::Quads => sources!("fetch-card", "screen", "quads"),
            Self::Tiles if software => sources!("fetch-software", "bins", "tiles-software"),
            Self::Tiles => sources!("fetch-card", "bins", "tiles-card"),
            Self::Lists => sources!("fetch-card", "screen", "lists", "store", "lighting", "light"),
            Self::Present => sources!("screen", "present"),
            Self::Effects => sources!("records", "tables", "fetch-card", "screen", "effects"),
        };
        let forms = spelling.forms().filter(|(axis, _)| axis.shaders.contains(&self));
        source.extend(forms.map(|(_, form)| form.source));
        source
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn overrides_become_constants() {
        let source =
            "\noverride A: bool = false;\noverride AB: u32 = 4u; // Why.\noverride C = 2 * AB;";
        assert_eq!(
            with_overrides(source, &[("AB", 16.0), ("A", 1.0), ("UNUSED", 1.0)]),
            "\nconst A: bool = true;\nconst AB: u32 = 16; // Why.\nconst C = 2 * AB;"
        );
        for shader in Shader::ALL {
            let source = with_overrides(&shader.source(Spelling::default()), &[]);
            assert!(naga::front::wgsl::parse_str(&source).unwrap().overrides.is_empty());
        }
    }
}
