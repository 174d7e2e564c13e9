//! Ready effects. Their WGSL is in `shaders/shelf`.

use std::sync::{Arc, OnceLock};

use super::Effect;
use super::slot::Slot;
use crate::effect::Code;
use crate::{Color, Result};

macro_rules! shelf {
    ($($(#[$doc:meta])* $variant:ident $name:literal,)*) => {
        /// An effect that comes with Quarrel. Its [WGSL](Self::wgsl) says what each parameter means,
        /// and is short enough to start your own from.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[non_exhaustive]
        pub enum Shelf { $($(#[$doc])* $variant,)* }

        impl Shelf {
            /// Every one.
            pub const ALL: &[Self] = &[$(Self::$variant),*];

            /// Its name in a scene file.
            pub fn name(self) -> &'static str {
                [$($name),*][self as usize]
            }

            /// Its source.
            pub fn wgsl(self) -> &'static str {
                [$(include_str!(concat!("../../../shaders/shelf/", $name, ".wgsl"))),*][self as usize]
            }
        }
    };
}

shelf! {
    /// Eats a sprite away: `amount`, `grain`, `edge`.
    Dissolve "dissolve",
    /// Bends a plant in gusts: `sway`, `speed`, `phase`. Its margin is 4.
    Wind "wind",
    /// Ripples a picture: `amplitude`, `length`, `speed`.
    Wave "wave",
    /// Floods a picture and mirrors it: `level`, `ripple`, `speed`, `color`.
    Water "water",
    /// Sweeps a gleam across a sprite: `period`, `width`, `color`.
    Shine "shine",
    /// Lays a sprite over its shadow: `offset`, `color`. Its margin is 4.
    DropShadow "drop-shadow",
    /// Closes a circle round a point: `amount`, `center`, `color`.
    CircleWipe "circle-wipe",
    /// Covers a picture with diamonds, or by an extra frame's pattern: `amount`, `cell`, `color`.
    PatternWipe "pattern-wipe",
    /// Ordered dither to at most 16 colours: `colors`, `count`, `spread`. It starts with four greens.
    Dither "dither",
    /// Turns each of at most 16 colours into the next: `colors`, `count`, `speed`.
    PaletteCycle "palette-cycle",
    /// Blurs across and then down: `radius`, `soft_edge`.
    Blur "blur",
    /// Lets bright colours glow: `threshold`, `strength`, `radius`.
    Bloom "bloom",
    /// An endless floor from an extra frame: `position`, `angle`, `height`, `horizon`, `haze`.
    Mode7 "mode7",
    /// A tube, for [the screen](crate::Scene::filter_screen): `curve`, `scanlines`, `mask`, `vignette`.
    Crt "crt",
}

impl Shelf {
    /// The effect, with values that show it off. An `amount` starts at 0.
    /// Its WGSL is read only once in a process.
    pub fn effect(self) -> Result<Effect> {
        let it = Effect::from_slot(Arc::new(Slot::new(self.code()?)));
        match self {
            Self::Dissolve => it.with("grain", 1),
            Self::Wind => it.with("sway", 2.5)?.with("speed", 1.8)?.margin(4),
            Self::Wave => it.with("amplitude", [2, 1])?.with("length", 48)?.with("speed", 0.5),
            Self::Water => {
                let it = it.with("level", 0.7)?.with("ripple", 2)?.with("speed", 1)?;
                it.with("color", Color::hex(0x1c4a78).with_alpha(110))
            }
            Self::Shine => {
                it.with("period", 2)?.with("width", 4)?.with("color", Color::WHITE.with_alpha(200))
            }
            Self::DropShadow => {
                it.with("offset", [2, 2])?.with("color", Color::BLACK.with_alpha(110))?.margin(4)
            }
            Self::CircleWipe => it.with("center", [0.5, 0.5])?.with("color", Color::BLACK),
            Self::PatternWipe => it.with("cell", 16)?.with("color", Color::BLACK),
            Self::Dither => {
                let greens = [0x14281e, 0x35603c, 0x82a850, 0xdcecb0].map(Color::hex);
                it.with("colors", greens)?.with("count", greens.len())?.with("spread", 0.25)
            }
            Self::PaletteCycle => it.with("speed", 8),
            Self::Blur => {
                let down = it.clone().with("along", [0, 1])?;
                it.with("along", [1, 0])?.with_pass(&down)?.with("radius", 3)
            }
            Self::Bloom => it.with("threshold", 0.8)?.with("strength", 0.6)?.with("radius", 5),
            Self::Mode7 => it.with("height", 24)?.with("horizon", 0.4),
            Self::Crt => {
                let it = it.with("curve", 0.4)?.with("scanlines", 0.7)?;
                it.with("mask", 0.2)?.with("vignette", 0.4)
            }
        }
    }

    /// Shared, so that a GPU builds and checks one pipeline however often the effect is asked for.
    fn code(self) -> Result<Arc<Code>> {
        static CODES: [OnceLock<Arc<Code>>; Shelf::ALL.len()] = [const { OnceLock::new() }; _];
        let known = &CODES[self as usize];
        if let Some(code) = known.get() {
            return Ok(code.clone());
        }
        let code = Code::new(self.name(), self.wgsl())?;
        Ok(known.get_or_init(|| Arc::new(code)).clone())
    }
}
