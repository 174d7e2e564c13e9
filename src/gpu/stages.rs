//! The pipelines that there are, and the features that each can be built with.

use super::present::{Presenting, Target};
use super::shaders::Shader;
use crate::draw::pass::{Pass, ResidentItems};
use crate::draw::records::{ADD, AGING, CLEAN, CROPPED, LAYERED, MODAL, SHEER, STYLED, ZOOMED};

/// What a frame asks of the shaders beyond plain opaque sprites. It pays for nothing else.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Features {
    /// Palettes, flashes, outlines and figures.
    pub styles: bool,
    pub clean: bool,
    /// Source rectangles and zoom.
    pub mapping: bool,
    /// Blend modes beyond normal, add and multiply.
    pub modes: bool,
    pub shots: bool,
    /// Shots that are animated or scaled, or have curves or drag.
    pub particles: bool,
    /// Anything that is not opaque. For quads, only additive sprites.
    pub blends: bool,
}

impl Features {
    /// Those of a pass and its surfaces together.
    pub fn of(pass: &Pass) -> Self {
        let needs = pass.with_surfaces().fold(0, |all, pass| all | pass.needs);
        let mut residents = pass.with_surfaces().flat_map(|pass| &pass.residents);
        Self {
            styles: needs & (STYLED | LAYERED) != 0,
            clean: needs & CLEAN != 0,
            mapping: needs & (CROPPED | ZOOMED) != 0,
            modes: needs & MODAL != 0,
            shots: residents.any(|resident| matches!(resident.items, ResidentItems::Pool(_))),
            particles: needs & AGING != 0,
            blends: needs & (SHEER | ADD) != 0,
        }
    }

    /// The least of three sets that has these: plain sprites, styles, or everything. So a game needs
    /// few pipelines, and those can be built before it asks.
    pub fn rounded_up(self) -> Self {
        let all = self.clean || self.mapping || self.modes;
        Self {
            styles: self.styles || all,
            clean: all,
            mapping: all,
            modes: self.modes || (all && self.blends),
            particles: self.particles || (all && self.shots),
            ..self
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Stage {
    Quads {
        shots: bool,
    },
    /// Quads that leave translucency to the blend unit. It is never used for a real frame.
    HardwareAlpha,
    Bin {
        shots: bool,
    },
    Cover,
    Blend,
    Sweep,
    Lists,
    /// Writes a surface's texels.
    Store,
    /// Lights a page. See [`Lit::is_rich`](crate::draw::light::Lit::is_rich).
    Light {
        rich: bool,
    },
    /// Runs the effect whose code has this id.
    Effect(u64),
    /// Writes what effects have made into the table of texels.
    Keep,
    /// Draws texels of that table, for the self-check.
    Show,
    Present {
        what: Presenting,
        target: Target,
        /// Whether the blend unit lays the canvas on the target. It cannot on every format.
        blends: bool,
    },
}

impl Stage {
    pub fn shader(self) -> Shader {
        match self {
            Self::Quads { .. } | Self::HardwareAlpha => Shader::Quads,
            Self::Bin { .. } | Self::Cover | Self::Blend | Self::Sweep => Shader::Tiles,
            Self::Lists | Self::Store | Self::Light { .. } => Shader::Lists,
            Self::Effect(_) | Self::Keep | Self::Show => Shader::Effects,
            Self::Present { .. } => Shader::Present,
        }
    }

    /// Its vertex and fragment entry points, or twice its compute entry point.
    pub fn entry_points(self) -> [&'static str; 2] {
        match self {
            Self::Bin { .. } => ["bin_items"; 2],
            Self::Cover => ["cover_tiles"; 2],
            Self::Blend => ["blend_tiles"; 2],
            Self::Sweep => ["sweep_bins"; 2],
            Self::Store => ["store_vertex", "store_fragment"],
            Self::Light { .. } => ["light_vertex", "light_fragment"],
            Self::Keep => ["vertex", "keep_fragment"],
            Self::Show => ["vertex", "show_fragment"],
            Self::Present { what: Presenting::Stretch, .. } => ["vertex", "stretch"],
            Self::Present { what, .. } if what != Presenting::Flat => ["vertex", "compose"],
            _ => ["vertex", "fragment"],
        }
    }

    /// Those of a frame's features that this stage is built with.
    pub fn features(self, frame: Features) -> Features {
        let shots = matches!(self, Self::Quads { shots: true } | Self::Bin { shots: true });
        match self {
            Self::Sweep | Self::Store | Self::Present { .. } => Features::default(),
            Self::Effect(_) | Self::Keep | Self::Show | Self::Light { .. } => Features::default(),
            _ => Features {
                modes: frame.modes && self != Self::Cover,
                shots,
                particles: frame.particles && shots,
                blends: false,
                ..frame
            },
        }
    }

    /// Values for the shader's `override` constants.
    pub fn overrides(self, features: Features) -> Vec<(&'static str, f64)> {
        let mut values = match self {
            Self::Present { what, target, blends } => vec![
                ("MODES", what == Presenting::Further),
                ("ENCODES", target.encodes()),
                ("BLENDED", blends),
            ],
            Self::Light { rich } => vec![("RICH", rich)],
            _ => vec![
                ("STYLES", features.styles),
                ("CLEANING", features.clean),
                ("MAPPING", features.mapping),
                ("MODES", features.modes),
                ("SHOTS", features.shots),
                ("PARTICLES", features.particles),
            ],
        };
        values.extend((self == Self::HardwareAlpha).then_some(("HARDWARE_ALPHA", true)));
        values.into_iter().map(|(name, on)| (name, on.into())).collect()
    }
}
