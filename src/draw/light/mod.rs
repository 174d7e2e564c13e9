//! Lighting, as every renderer does it. `docs/architecture.md` has the plan.
//!
//! A lit page is drawn as usual. Its [twins](Twin) are then drawn from the same runs, if it needs
//! any, and each pixel is mixed between its colour in darkness and its usual one by the light that
//! falls on it. So the sprites' shaders know nothing of lights.

pub(crate) mod field;
pub(crate) mod lamp;
pub(crate) mod maps;
pub(crate) mod receiver;

use std::sync::Arc;

use glam::IVec2;

use super::blend::ALPHA;
use super::page::Page;
use super::pass::{Pass, Run, Setting};
use super::place::{Ink, Placed};
use super::records::*;
use super::tables::Entry;
use super::zoom::Zoom;
use crate::Rect;
use field::Field;
use lamp::ONE;

// What a twin does to the sprites of a run.
shared_constants! { CONSTANTS:
    /// Those that take light are drawn black.
    BLACKEN_LIT = 1 << 2;
    /// All are drawn black.
    BLACKEN_ALL = 1 << 3;
    /// Only opaque texels are drawn.
    SOLID_ONLY = 1 << 4;
    /// All but those that multiply are drawn black, and without any blend mode.
    SILHOUETTES = 1 << 5;
    /// Those that take light are left as they are.
    SPARE_LIT = 1 << 6;
}

/// The lighting of one pass. Its coordinates are *view pixels*: the world's, less the camera.
#[derive(Clone)]
pub(crate) struct Lit {
    pub field: Arc<Field>,
    /// The frames of the field's shaped lamps.
    pub shapes: Vec<Entry>,
    /// How a layer with a camera factor of 1 is shown.
    pub world: Setting,
    /// The view pixel at the corner of the pass.
    pub corner: IVec2,
    /// The parts of the pass that are lit, unless all of it is.
    pub regions: Vec<Region>,
    /// The pass with other sprites in place of some, one for one: those that glow, and those that
    /// stand or have normals. Each is `None` if there are no such sprites.
    pub glowing: Option<Arc<Pass>>,
    pub relief: Option<Arc<Pass>>,
    /// Likewise with the texels that glow in black, if a [`Twin::Share`] may be drawn.
    pub dulled: Option<Arc<Pass>>,
    /// The sprites of [`Twin::Raised`] and [`Twin::Film`], if something lit, flat and see-through may lie on relief.
    pub raised: Option<Arc<Pass>>,
    /// Those of [`Twin::Film`] instead, if some art glows.
    pub dulled_film: Option<Arc<Pass>>,
    /// Whether a pixel may show both what takes light and what does not.
    pub mixes: bool,
    /// Set if the pass shows lit pictures behind unlit sprites whose blend modes are not linear.
    pub unbacked: Option<Unbacked>,
}

/// A pass without those pictures, for what does not draw it as one page: picking, saving, painting,
/// and planes, which blend such sprites with lit art anyway.
#[derive(Clone)]
pub(crate) struct Unbacked {
    pub pass: Arc<Pass>,
    /// The index of the run that holds the first such sprite, and that item.
    pub first: (usize, u32),
}

impl Pass {
    pub fn unbacked(&self) -> Option<&Unbacked> {
        self.lit.as_ref()?.unbacked.as_ref()
    }

    /// Itself, or what [`Unbacked`] holds of it.
    pub fn as_recorded(&self) -> &Self {
        self.unbacked().map_or(self, |it| &it.pass)
    }
}

impl Lit {
    pub fn new(field: Arc<Field>, shapes: Vec<Entry>, world: Setting) -> Self {
        let (glowing, relief, dulled, raised, dulled_film) = Default::default();
        let (corner, regions, mixes, unbacked) = Default::default();
        Self {
            field,
            shapes,
            world,
            corner,
            regions,
            glowing,
            relief,
            dulled,
            raised,
            dulled_film,
            mixes,
            unbacked,
        }
    }

    /// The same light, for a pass with other sprites.
    pub fn without_twins(&self) -> Self {
        Self {
            corner: self.corner,
            ..Self::new(self.field.clone(), self.shapes.clone(), self.world)
        }
    }
}

/// A further picture of a page's runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Twin {
    /// The page in darkness: only what is unlit or glows has any colour.
    Dark,
    /// For each pixel, what [`receiver::receiver_at`] reads of its topmost opaque texel.
    Relief,
    /// The page without its unlit translucent texels, and with the other unlit ones in black. It
    /// says in how much light the art behind a veil is white, and so can get no brighter.
    Unveiled,
    /// The page with all that is unlit in black. Where additive sprites have made the usual picture
    /// white, only this still has the share that takes light.
    Share,
    /// The page in darkness, but for what is in relief. On such a sprite's pixels, the rest of the usual
    /// colour comes from what lies over the sprite, such as fog, and takes the ground's light.
    Raised,
    /// Only what lies over those sprites. Where it adds to them or screens them, the usual picture
    /// may be too near white to say how much that is.
    Film,
}

/// Something for each [`Twin`], in their order.
pub(crate) type Twins<T> = [T; 6];

/// Pixels of a page, and what turns them into view pixels after any zoom.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Region {
    pub area: Rect,
    pub shift: IVec2,
}

impl<'a> Page<'a> {
    /// Its lighting, if it has any. A page of shade only says how much light gets through.
    pub fn lit(&self) -> Option<&'a Lit> {
        self.pass.lit.as_ref().filter(|_| self.twin.is_none() && self.ink != Ink::Shade)
    }

    /// The parts of it that are lit, and the zoom that they share.
    pub fn lit_regions(&self, lit: &Lit) -> (impl Iterator<Item = Region> + use<'a>, Zoom) {
        let (area, corner) = (self.area, lit.corner);
        let whole = self.regions.is_empty().then_some(Region { area, shift: IVec2::ZERO });
        let regions = whole.into_iter().chain(self.regions.iter().copied());
        let cut =
            move |it: Region| Region { area: it.area.intersection(area), shift: it.shift + corner };
        let has_planes = whole.is_none() && lit.regions.is_empty();
        let zoom = if has_planes { Zoom::default() } else { self.pass.zoom };
        (regions.map(cut).filter(|region| !region.area.is_empty()), zoom)
    }

    /// Those of its twins that may make a difference.
    pub fn twins(&self, lit: &'a Lit) -> Twins<Option<Self>> {
        let (dark, [_, relief, unveiled, share, raised, film]) =
            (self.dark(lit), self.whole_twins(lit));
        let mixes = lit.mixes && dark.is_some();
        let unveiled = unveiled.filter(|_| mixes && lit.field.brightest > ONE);
        let share = share.filter(|_| mixes && self.pass.needs & (ADD | MODAL) != 0);
        [dark, relief, unveiled, share, raised, film]
    }

    /// The same without any short cut.
    pub fn whole_twins(&self, lit: &'a Lit) -> Twins<Option<Self>> {
        let (dark, is_plain) =
            (self.whole_dark(lit), self.ink == Ink::Color && self.lit_background);
        let of = |pass, twin| is_plain.then_some(Self { pass, twin: Some(twin), ..*self });
        let share = of(lit.dulled.as_deref().unwrap_or(dark.pass), Twin::Share);
        let [raised, film] = self.over_relief(lit);
        [Some(dark), self.relief(lit), of(self.pass, Twin::Unveiled), share, raised, film]
    }

    /// Its [`Twin::Dark`], unless that would be black.
    fn dark(&self, lit: &'a Lit) -> Option<Self> {
        let page = self.whole_dark(lit);
        let shows = |run: &Run| {
            let setting = page.setting(run);
            !setting.lit || page.pass.needs_of_source(setting.source) & UNLIT != 0
        };
        let first = page.runs.iter().position(shows);
        if page.background == ALPHA && page.pass.needs & ERASING == 0 {
            // The runs before the first would only draw black on black.
            return Some(Self { runs: &page.runs[first?..], ..page });
        }
        (first.is_some() || page.background & !ALPHA != 0).then_some(page)
    }

    /// The same with every run, for a page that is drawn on an earlier picture.
    pub fn whole_dark(&self, lit: &'a Lit) -> Self {
        let pass = lit.glowing.as_deref().unwrap_or(self.pass);
        let background = self.background & if self.lit_background { ALPHA } else { u32::MAX };
        Self { pass, background, twin: Some(Twin::Dark), ..*self }
    }

    /// Its [`Twin::Relief`], unless all of it is flat ground.
    pub fn relief(&self, lit: &'a Lit) -> Option<Self> {
        let (pass, twin) = (lit.relief.as_deref()?, Some(Twin::Relief));
        // Where the last runs are unlit, the pixels that they hide take no light.
        let runs = &self.runs[..=self.runs.iter().rposition(|run| self.setting(run).lit)?];
        Some(Self { pass, runs, background: 0, ink: Ink::Color, twin, ..*self })
    }

    /// Its [`Twin::Raised`], if something may lie on its relief, and its [`Twin::Film`] if that may add.
    pub fn over_relief(&self, lit: &'a Lit) -> [Option<Self>; 2] {
        let of = |pass: Option<&'a Pass>, twin| {
            let relief = self.relief(lit)?;
            Some(Self {
                pass: pass?,
                runs: self.runs,
                background: ALPHA,
                twin: Some(twin),
                ..relief
            })
        };
        let raised = lit.raised.as_deref();
        let film =
            lit.dulled_film.as_deref().or(raised).filter(|_| self.pass.needs & (ADD | MODAL) != 0);
        [of(raised, Twin::Raised), of(film, Twin::Film)]
    }

    /// What its twin does to the sprites of a setting: [`BLACKEN_LIT`] and the like.
    #[inline(always)]
    pub fn treatment(&self, setting: &Setting) -> u32 {
        let spare = if setting.lit { SPARE_LIT } else { 0 };
        match self.twin {
            Some(Twin::Dark | Twin::Raised) if setting.lit => BLACKEN_LIT,
            Some(Twin::Relief) if setting.source == 0 => SOLID_ONLY,
            Some(Twin::Relief) => SOLID_ONLY | BLACKEN_ALL,
            Some(Twin::Unveiled) => SOLID_ONLY | BLACKEN_ALL | spare,
            Some(Twin::Share | Twin::Film) => SILHOUETTES | spare,
            _ => 0,
        }
    }
}

impl Placed {
    /// `shaders/place.wgsl` does the same.
    #[inline(always)]
    pub fn treat(&mut self, treatment: u32) {
        if treatment & SPARE_LIT != 0 && self.flags & UNLIT == 0 {
            return;
        }
        if treatment & SILHOUETTES != 0 && self.flags & MULTIPLY == 0 {
            (self.tint, self.flags) = (self.tint & ALPHA, self.flags & !(MODAL | 15 << MODE_SHIFT));
        }
        // A sprite that multiplies has no light of its own to lose.
        let takes_light = self.flags & (UNLIT | MULTIPLY) == 0;
        if treatment & BLACKEN_ALL != 0 || treatment & BLACKEN_LIT != 0 && takes_light {
            self.tint &= ALPHA;
        }
        if treatment & SOLID_ONLY != 0 {
            self.flags &= !SHEER;
            if self.flags & SOLID == 0 {
                self.bounds = Rect::default();
            }
        }
    }
}
