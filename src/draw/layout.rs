//! Decides which pages a frame is drawn on. Under a gliding camera it packs the planes onto them.

use std::ops::Range;

use glam::UVec2;

use super::blend::WHITE;
use super::compose::*;
use super::light::Region;
use super::page::Page;
use super::pass::{Pass, Run, Setting};
use super::place::Ink;
use super::planes::{Motion, Plane, Planes, gliding_area};
use crate::{Rect, limits};

/// The most pixels along a side of a page of planes, and the most pages: what every device offers.
pub(crate) const PAGE_SIDE: u32 = 2048;
const PAGES: usize = 256;
/// Pages are as small as their largest patch, unless that takes more of them than this.
const SMALL_PAGES: usize = 16;

/// What patches must have in common to share a page.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Ground {
    background: u32,
    ink: Ink,
    lit_background: bool,
}

/// A patch that has yet to find its place.
struct Loose {
    ground: Ground,
    patch: usize,
    plane: usize,
    /// Pixels of the plane's layer.
    bounds: Rect,
}

/// The pages of one frame. It keeps its memory from frame to frame.
#[derive(Default)]
pub(crate) struct Layout {
    pub composition: Composition,
    planes: Planes,
    loose: Vec<Loose>,
    /// Each with its runs and its regions.
    pages: Vec<(Ground, Range<usize>, Range<usize>)>,
    regions: Vec<Region>,
    runs: Vec<Run>,
    settings: Vec<Setting>,
}

impl Layout {
    /// With `flat`, a gliding camera is taken as an ordinary one.
    pub fn arrange(&mut self, pass: &Pass, flat: bool) {
        let composition = &mut self.composition;
        (composition.size, composition.zoom) = (pass.size, pass.zoom.factor);
        composition.glide = pass.glide && !flat;
        composition.shown_at.clone_from(&pass.shown_at);
        let (ground_end, pass) = (pass.unbacked().map(|it| it.first), pass.as_recorded());
        let mut settings = pass.settings.iter().chain(pass.lit.as_ref().map(|lit| &lit.world));
        let glides = composition.glide && settings.any(Setting::moves);
        let has_planes = glides && self.arrange_planes(pass, ground_end);
        if !flat {
            _ = pass.has_planes.set(has_planes);
        }
        if !has_planes {
            self.composition.background = 0;
            self.composition.patches.clear();
            self.composition.pages.clear();
            self.composition.pages.push(pass.size);
        }
    }

    /// What to draw, in the order of [`Composition::pages`].
    pub fn pages<'a>(&'a self, pass: &'a Pass) -> impl Iterator<Item = Page<'a>> {
        self.composition.pages.iter().enumerate().map(move |(index, size)| {
            if self.composition.patches.is_empty() {
                return Page::flat(pass);
            }
            let (Ground { background, ink, lit_background }, runs, regions) =
                self.pages[index].clone();
            let (runs, area) = (&self.runs[runs], Rect::new(0, 0, size.x, size.y));
            let (settings, regions) = (&self.settings[..], &self.regions[regions]);
            Page {
                pass: pass.as_recorded(),
                runs,
                settings,
                area,
                background,
                ink,
                twin: None,
                regions,
                lit_background,
            }
        })
    }

    /// Says whether there are planes, and they are within their [`limits`].
    fn arrange_planes(&mut self, pass: &Pass, ground_end: Option<(usize, u32)>) -> bool {
        if pass.zoom.extent(pass.size).max.max_element() > limits::GLIDING_VIEW_SIDE as i32 {
            return false;
        }
        self.planes.split(pass, ground_end);
        // Only what lies on a page can be lit.
        if pass.lit.is_some() && pass.background != 0 && !self.planes.grounded {
            return false;
        }
        let allowed = limits::PLANE_PIXELS.max(4 * u64::from(pass.size.element_product()));
        if self.planes.planes.iter().map(|plane| plane.bounds.area()).sum::<u64>() > allowed {
            return false;
        }
        self.cut_patches(pass);
        // Sorted by height, patches fill their shelves well.
        self.loose.sort_unstable_by_key(|it| (it.ground, !it.bounds.size().y, it.patch));
        let largest = self.loose.iter().fold(UVec2::ONE, |most, it| most.max(it.bounds.size()));
        if self.pack(largest) > SMALL_PAGES && self.pack(UVec2::splat(PAGE_SIDE)) > PAGES {
            return false;
        }
        self.move_runs(pass);
        !self.loose.is_empty() && !self.is_too_deep()
    }

    fn cut_patches(&mut self, pass: &Pass) {
        let Composition { patches, background, .. } = &mut self.composition;
        let grounded = self.planes.grounded;
        *background = if grounded { 0 } else { pass.background };
        patches.clear();
        self.loose.clear();
        for (index, plane) in self.planes.planes.iter().enumerate() {
            let Plane { motion, mode, darkens, lightens, dims_light, .. } = *plane;
            let blends = plane.blends && mode == 0;
            let ground = if grounded && index == 0 { pass.background } else { 0 };
            let ways = [
                (mode == 0 && !blends, PATCH_COVER, ground),
                (mode != 0, mode, 0),
                (blends && darkens, PATCH_SHADE, WHITE),
                (blends && lightens, PATCH_LIGHT, 0),
                (dims_light, PATCH_CEILING, WHITE),
            ];
            for (_, how, background) in ways.into_iter().filter(|way| way.0) {
                let ink = match how {
                    PATCH_SHADE => Ink::Shade,
                    _ if mode != 0 => Ink::Raw,
                    _ => Ink::Color,
                };
                for bounds in plane.bounds.pieces(UVec2::splat(PAGE_SIDE)) {
                    let lit_background = how != PATCH_CEILING || pass.lit.is_none();
                    let ground = Ground { background, ink, lit_background };
                    self.loose.push(Loose { ground, patch: patches.len(), plane: index, bounds });
                    let (start, size) = (bounds.min * 65536 + motion.offset, bounds.size());
                    let Motion { zoomed, clip, .. } = motion;
                    patches.push(Patch { start, size, zoomed, clip, how, ..Patch::default() });
                }
            }
        }
    }

    /// Lays the patches on shelves, on pages of at most `room` pixels. Gives the number of pages.
    fn pack(&mut self, room: UVec2) -> usize {
        let Composition { pages, patches, .. } = &mut self.composition;
        pages.clear();
        let (mut ground, mut next) = (None, UVec2::ZERO);
        for loose in &self.loose {
            let size = loose.bounds.size();
            if next.x + size.x > room.x {
                next = UVec2::new(0, pages.last().map_or(0, |used| used.y));
            }
            if ground.replace(loose.ground) != Some(loose.ground) || next.y + size.y > room.y {
                pages.push(UVec2::ZERO);
                next = UVec2::ZERO;
            }
            let (page, patch) = (pages.len() - 1, &mut patches[loose.patch]);
            (patch.page, patch.corner) = (page as u32, next);
            pages[page] = pages[page].max(next + size);
            next.x += size.x;
        }
        pages.len()
    }

    /// Gives each page the runs of its patches, moved to their places and cut to them.
    fn move_runs(&mut self, pass: &Pass) {
        self.pages.clear();
        self.runs.clear();
        self.settings.clear();
        self.regions.clear();
        for &Loose { ground, patch, plane, bounds } in &self.loose {
            let Patch { page, corner, .. } = self.composition.patches[patch];
            let (shift, first) = (corner.as_ivec2() - bounds.min, self.runs.len());
            self.pages.resize(page as usize + 1, (ground, first..first, self.regions.len()..0));
            self.regions.push(Region { area: bounds.shifted(shift), shift: -shift });
            self.pages[page as usize].2.end = self.regions.len();
            for run in &self.planes.runs[self.planes.planes[plane].runs.clone()] {
                let old = &pass.settings[run.setting as usize];
                let clip = gliding_area(pass, old).intersection(bounds);
                if clip.is_empty() {
                    continue;
                }
                let (camera, clip) = (old.camera - shift, clip.shifted(shift));
                let new = Setting { camera, clip, zoomed: false, ..*old };
                let setting = new.index_in(&mut self.settings);
                self.runs.push(Run { setting, items: run.items.clone() });
            }
            self.pages[page as usize].1.end = self.runs.len();
        }
    }

    /// Whether too many patches lie near one place for a shader to loop over them.
    fn is_too_deep(&self) -> bool {
        let patches = &self.composition.patches;
        if patches.len() <= limits::PLANE_DEPTH {
            return false;
        }
        let grid = self.composition.tile_grid();
        let mut depths = vec![0; grid.element_product() as usize];
        for tile in patches.iter().flat_map(|patch| self.composition.tiles_under(patch)) {
            depths[tile] += 1;
        }
        depths.into_iter().any(|depth| depth > limits::PLANE_DEPTH)
    }
}

/// On a GPU, each tile of the canvas lists the patches that touch it.
impl Composition {
    /// The log2 of a tile's side in canvas pixels. Small tiles repay their table if patches are many.
    pub fn tile_bits(&self) -> u32 {
        if self.patches.len() > 64 { 3 } else { 5 }
    }

    pub fn tile_grid(&self) -> UVec2 {
        ((self.size - 1) >> self.tile_bits()) + 1
    }

    pub fn tiles_under(&self, patch: &Patch) -> impl Iterator<Item = usize> + use<> {
        let (grid, zoom) = (self.tile_grid(), if patch.zoomed { self.zoom } else { 1.0 });
        let (start, side) = (patch.start.as_dvec2() / 65536.0, f64::from(1 << self.tile_bits()));
        // The slack covers the rounding of Q16 coordinates at the greatest zoom.
        let min = ((start * zoom - 0.02) / side).floor().as_ivec2();
        let max = (((start + patch.size.as_dvec2()) * zoom + 0.02) / side).ceil().as_ivec2();
        let tiles = Rect { min, max }.intersection(Rect::new(0, 0, grid.x, grid.y));
        tiles.pixels().map(move |tile| (tile.y * grid.x as i32 + tile.x) as usize)
    }
}
