//! The stages of the shaders that can be probed, and which of them a frame relies on.

use crate::doctor::Shader;
use crate::draw::compose::PATCH_COVER;
use crate::draw::layout::Layout;
use crate::draw::page::Page;
use crate::draw::pass::Pass;
use crate::gpu::stages::Features;

/// Texels in one page of the atlas on a GPU.
pub(super) const PAGE: usize = 1 << 22;
/// Items past which a frame has instancing probed. Some drivers fail from about here.
const CROWD: usize = 16_000;

macro_rules! probes {
    ($($probe:ident: $name:literal, $words:literal;)*) => {
        /// One stage. Each comes after those that it cannot do without.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub(crate) enum Probe { $($probe),* }

        impl Probe {
            pub const ALL: &[Self] = &[$(Self::$probe),*];

            /// Its name, and what it is in plain words.
            pub fn words(self) -> (&'static str, &'static str) {
                match self { $(Self::$probe => ($name, $words)),* }
            }
        }
    };
}

probes! {
    Fetch: "fetch", "fetching texels";
    Void: "void", "leaving void pixels alone";
    Placement: "placement", "placing flipped, scaled and quarter-turned sprites";
    Rotation: "rotation", "turning sprites by any angle";
    Bounds: "bounds", "cutting sprites to their bounds";
    Tint: "tint", "tinting";
    Normal: "normal", "blending translucent sprites";
    Add: "add", "additive blending";
    Multiply: "multiply", "multiplying blending";
    Batches: "batches", "drawing a frame in several batches";
    Instancing: "instancing", "drawing more than 32,768 instances";
    Pages: "pages", "fetching texels past the atlas's first page";
    Styles: "styles", "palettes, flashes and outlines";
    Figures: "figures", "stacking the parts of a figure";
    Clean: "clean", "clean rotation";
    Shots: "shots", "flying projectiles";
    Particles: "particles", "animating, fading, scaling and slowing shots";
    Resident: "resident", "drawing a batch's sprites among others";
    Source: "source", "source rectangles";
    Zoom: "zoom", "zooming";
    Modes: "modes", "the further blend modes";
    Surfaces: "surfaces", "drawing surfaces into frames";
    Planes: "planes", "drawing a gliding camera's planes";
    Lights: "lights", "round lights, hard shadows and unlit sprites";
    RichLights: "rich-lights", "cones, shapes, soft shadows, normals, the sun, ramps, fog and unlit veils";
}

impl Probe {
    /// The stages that a drawing shader has.
    pub fn of(shader: Shader) -> impl Iterator<Item = Self> {
        Self::ALL.iter().copied().filter(move |probe| {
            shader != Shader::Quads
                || !matches!(probe, Self::Normal | Self::Multiply | Self::Batches | Self::Modes)
        })
    }
}

/// The probes that share one scene.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Probes(u32);

impl From<Probe> for Probes {
    fn from(probe: Probe) -> Self {
        Self(1 << probe as u32)
    }
}

impl Probes {
    /// The probes of what no feature changes: the number of instances, the texels' addresses, and
    /// storing a surface. So they need not be run again for each set of features.
    pub const COMMON: Self = Self(
        1 << Probe::Instancing as u32 | 1 << Probe::Pages as u32 | 1 << Probe::Surfaces as u32,
    );

    /// Those whose scene runs the very pipelines that have these features.
    pub fn for_features(shader: Shader, features: Features) -> Self {
        let Features { styles, clean, mapping, modes, shots, particles, blends } = features;
        Self::all_that(shader, |probe| match probe {
            Probe::Normal | Probe::Add | Probe::Multiply => blends,
            Probe::Styles | Probe::Figures => styles,
            Probe::Clean => clean,
            Probe::Shots => shots,
            Probe::Particles => particles,
            Probe::Source | Probe::Zoom => mapping,
            Probe::Modes => modes,
            Probe::Instancing | Probe::Pages | Probe::Surfaces | Probe::Planes => false,
            Probe::Lights | Probe::RichLights => false,
            _ => true,
        })
    }

    /// Those that a frame relies on beyond its features. The two costly ones are left out until a
    /// frame is costly in the same way. The GPU's table has room for `held` texels.
    pub fn for_frame(shader: Shader, pass: &Pass, layout: &Layout, held: usize) -> Self {
        let crowded = pass.with_surfaces().any(|pass| Page::flat(pass).item_count() > CROWD);
        let entries = pass.all_entries();
        // Rectangles of one frame are neighbours, and share its block.
        let mut last = 0;
        let blocks = entries.flat_map(|entry| entry.texels.iter().chain(&entry.hints));
        let blocks =
            blocks.filter(|block| std::mem::replace(&mut last, block.stamp) != block.stamp);
        let lit = || pass.with_surfaces().filter_map(|pass| pass.lit.as_ref());
        let blocks = blocks.chain(lit().map(|lit| &lit.field.words));
        let texels = held / 2 + blocks.map(|block| block.len()).sum::<usize>();
        let layouts = pass.screens().map(|screen| &screen.layout).chain([layout]);
        let inked = layouts.flat_map(|it| &it.composition.patches).any(|it| it.how != PATCH_COVER);
        Self::all_that(shader, |probe| match probe {
            Probe::Instancing => crowded,
            Probe::Pages => texels > PAGE / 2,
            Probe::Surfaces => pass.made.iter().any(|block| block.pass().is_some()),
            Probe::Planes => inked,
            Probe::Lights => lit().any(|lit| !lit.is_rich()),
            Probe::RichLights => lit().any(|lit| lit.is_rich()),
            _ => false,
        })
    }

    /// All but the two costly ones.
    pub fn every_feature(shader: Shader) -> Self {
        Self::all_that(shader, |probe| !matches!(probe, Probe::Instancing | Probe::Pages))
    }

    fn all_that(shader: Shader, wanted: impl Fn(Probe) -> bool) -> Self {
        Self(
            Probe::of(shader).filter(|&probe| wanted(probe)).map(|probe| Self::from(probe).0).sum(),
        )
    }

    pub fn with(self, others: Self) -> Self {
        Self(self.0 | others.0)
    }

    pub fn without(self, others: Self) -> Self {
        Self(self.0 & !others.0)
    }

    pub fn has(self, probe: Probe) -> bool {
        self.0 & Self::from(probe).0 != 0
    }

    /// The probe, if there is just one.
    pub fn only(self) -> Option<Probe> {
        Probe::ALL.iter().copied().find(|&probe| self == probe.into())
    }
}
