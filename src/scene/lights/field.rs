//! Turns a scene's lights, walls and casters into the [`Field`] of one view.
//!
//! The view decides only what is left out. So a pixel takes the same light wherever the camera is.

use std::sync::Arc;

use glam::DVec2;
use rayon::prelude::*;

use super::casters::{Caster, Obstacle, Obstacles, Wanted};
use super::light::strength;
use super::shadows::ShadowMapper;
use super::tree::BoxTree;
use super::{Source, Workshop, sunshine, tiles};
use crate::cpu::threads;
use crate::draw::block::{Block, PADDING};
use crate::draw::light::Lit;
use crate::draw::light::field::{Banding, Cells, Field, RAMP_SLOT_BITS, ramp_slot};
use crate::draw::light::lamp::{Lamp, ONE, STENCILLED, Stencil};
use crate::draw::place::{Ink, place};
use crate::draw::tables::{Entry, Tables};
use crate::{Color, Lighting, Rect, Scene};

/// The fewest shadowed lamps that are worth a task, and the most tasks.
const TASK: usize = 4;
const TASKS: usize = 64;

/// A lamp that reaches the view.
pub(super) struct Candidate {
    pub lamp: Lamp,
    pub bounds: Rect,
    /// Its exact position and its softness, if it casts shadows.
    pub shadows: Option<(DVec2, f64)>,
}

/// The lamps of a view, and the frames of those that have shapes.
#[derive(Default)]
pub(super) struct Candidates {
    pub lamps: Vec<Candidate>,
    stencils: Vec<Stencil>,
    shapes: Vec<Entry>,
}

impl Candidates {
    pub fn add_shaped(&mut self, mut candidate: Candidate, stencil: Stencil, shape: Entry) {
        candidate.lamp.flags |= STENCILLED;
        (candidate.lamp.stencil, candidate.bounds) = (self.stencils.len() as u32, stencil.bounds);
        self.lamps.push(candidate);
        self.stencils.push(stencil);
        self.shapes.push(shape);
    }
}

/// What one task has made of its lamps. Their maps count from the start of `maps`.
#[derive(Default)]
struct Traced {
    maps: Vec<u32>,
    listings: Vec<[u32; 2]>,
}

impl Scene {
    /// The lighting of some view pixels, without twins.
    pub(super) fn lit(&self, lighting: &Lighting, area: Rect, workshop: &mut Workshop) -> Lit {
        let world = self.world_setting();
        let cells = Cells::covering(area, -self.world_camera(), self.cell_bits());
        let mut candidates = self.candidates(area);
        self.add_glimmers(cells, workshop, &mut candidates);
        let Candidates { mut lamps, stencils, shapes } = candidates;

        let (wanted, mut obstacles) =
            (wanted(lighting, cells.area(), &lamps), Obstacles::default());
        self.each_edge(wanted, |edge| obstacles.push((edge.bounds(), Obstacle::Wall(edge))));
        self.each_caster(wanted, |caster, tables| {
            workshop.tracer.add(caster, tables, wanted.region, &mut obstacles);
        });
        // Places count from the end of the padding, which is put in last.
        let mut words = Vec::with_capacity(workshop.words);
        let ramps = lighting.ramps.as_ref().map(|ramps| append_ramps(ramps, &mut words));
        let sun = lighting.sun.map(|sun| {
            sunshine::sunlight(&sun, lighting.wall_height, &obstacles, cells, &mut words)
        });
        words.splice(..0, [0; PADDING]);

        let tiles = tiles::tiles_for(area, cells.bits, lamps.iter().map(|it| it.bounds));
        let mut traced = trace(&mut lamps, &tiles, obstacles, lighting.wall_height);
        for (lamps, Traced { maps, .. }) in lamps.chunks_mut(traced.0).zip(&mut traced.1) {
            lamps.iter_mut().for_each(|it| it.lamp.shadows += (words.len() - PADDING) as u32);
            // Each is freed at once, so that the maps are never all held twice.
            words.extend(std::mem::take(maps));
        }
        let (lists, listings) =
            ((words.len() - PADDING) as u32, traced.1.iter().flat_map(|it| &it.listings));
        let deepest = tiles::append(&tiles, listings, (&mut words, PADDING));
        words.extend([0; PADDING]);
        workshop.words = words.len() + words.len() / 8;

        let dither = (lighting.dither * 128.0).round() as i32;
        let field = Field {
            ambient: strength(lighting.ambient, 1.0),
            brightest: (lighting.brightest * f64::from(ONE)).round() as i32,
            lamps: lamps.into_iter().map(|it| it.lamp).collect(),
            stencils,
            sun,
            banding: Banding::new(lighting.bands, dither, self.world_camera()),
            ramps,
            tiles,
            lists,
            deepest,
            words: Arc::new(Block::new(workshop.families[0].clone(), words)),
        };
        Lit::new(Arc::new(field), shapes, world)
    }

    fn candidates(&self, area: Rect) -> Candidates {
        let (lights, mut found) = (&self.recording.lights, Candidates::default());
        found.lamps.reserve(lights.sources.len());
        let tables = self.gallery.table.tables(&lights.details);
        for Source { beam, shape } in lights.sources.iter().filter(|it| it.reaches(area)) {
            let shadows = beam.shadows.then_some((beam.at, beam.softness));
            let mut candidate = Candidate { lamp: beam.lamp(), bounds: beam.bounds(), shadows };
            let Some(shape) = shape else {
                found.lamps.push(candidate);
                continue;
            };
            let sprite = place(shape, &tables, Ink::Color);
            if beam.is_boundless() {
                candidate.lamp.reach = i32::MAX;
            }
            let stencil = Stencil { bounds: sprite.bounds, u: sprite.u, v: sprite.v };
            found.add_shaped(candidate, stencil, tables.entries[sprite.entry as usize].clone());
        }
        found
    }

    /// Gives `visit` the walls that may matter, in view pixels.
    pub(super) fn each_edge(&self, wanted: Wanted, mut visit: impl FnMut(super::Edge)) {
        for (walls, offset) in
            self.recording.lights.walls.iter().filter(|_| !wanted.region.is_empty())
        {
            walls.tree().each_near(wanted.region.shifted(-*offset), &mut |_, edge| {
                visit(edge.shifted(*offset))
            });
        }
    }

    /// Likewise for casters.
    pub(super) fn each_caster(&self, wanted: Wanted, mut visit: impl FnMut(Caster, &Tables<'_>)) {
        let lights = &self.recording.lights;
        let mut offer = |caster: Caster, tables: &Tables<'_>| {
            let bounds = caster.reach(tables);
            if wanted.touches(bounds, caster.foot.map_or(0, |_| bounds.size().y as i32)) {
                visit(caster, tables);
            }
        };
        let tables = self.gallery.table.tables(&lights.details);
        lights.casters.iter().for_each(|&caster| offer(caster, &tables));
        for (crowd, camera, stands) in &lights.crowds {
            crowd
                .near((*camera, *stands), wanted)
                .for_each(|caster| offer(caster, &crowd.tables()));
        }
    }

    /// Where obstacles make a difference to some view pixels.
    #[cfg(feature = "scene-file")]
    pub(super) fn wanted_for(&self, lighting: &Lighting, area: Rect) -> Wanted {
        wanted(lighting, area, &self.candidates(area).lamps)
    }
}

/// The square that a lamp's shadow map describes.
fn mapped_by(lamp: &Lamp) -> Rect {
    Rect { min: lamp.center, max: lamp.center }.grown(lamp.half_side + 2)
}

fn wanted(lighting: &Lighting, area: Rect, lamps: &[Candidate]) -> Wanted {
    let sunlit = lighting.sun.filter(|sun| sun.has_shadows()).map(|sun| (area, sun.longest()));
    let shading =
        sunlit.map(|(area, length)| area.grown((length * lighting.wall_height) as i32 + 2));
    let shadowed = lamps.iter().filter(|it| it.shadows.is_some());
    Wanted {
        region: shadowed
            .fold(shading.unwrap_or_default(), |all, it| all.union(mapped_by(&it.lamp))),
        sunlit,
    }
}

/// Makes the lamps' shadow maps and finds their tiles. Also gives the lamps in each task.
fn trace(
    lamps: &mut [Candidate],
    tiles: &Cells,
    obstacles: Obstacles,
    wall_height: f64,
) -> (usize, Vec<Traced>) {
    let shadowed = lamps.iter().filter(|it| it.shadows.is_some()).count();
    if shadowed == 0 || obstacles.is_empty() {
        return (usize::MAX, vec![trace_some(lamps, 0, tiles, None)]);
    }
    let (tree, each) = (
        BoxTree::new(obstacles.into_iter()),
        lamps.len().div_ceil((shadowed / TASK).clamp(1, TASKS)),
    );
    let task = |(index, lamps): (usize, &mut [Candidate])| {
        trace_some(lamps, index * each, tiles, Some((&tree, wall_height)))
    };
    let mut run = |threads: usize| match threads {
        1 => lamps.chunks_mut(each).enumerate().map(task).collect(),
        _ => lamps.par_chunks_mut(each).enumerate().map(task).collect(),
    };
    (each, if shadowed < 2 * TASK { run(1) } else { threads::share(run) })
}

/// `first` is the index of the first of `lamps`. Any obstacles come with the height of walls.
fn trace_some(
    lamps: &mut [Candidate],
    first: usize,
    tiles: &Cells,
    obstacles: Option<(&BoxTree<Obstacle>, f64)>,
) -> Traced {
    let (mut traced, mut mapper) = (Traced::default(), ShadowMapper::default());
    traced.listings.reserve(4 * lamps.len());
    for (Candidate { lamp, bounds, shadows }, index) in lamps.iter_mut().zip(first as u32..) {
        let start = traced.maps.len();
        if let Some(((at, softness), (obstacles, wall_height))) = shadows.zip(obstacles) {
            mapper.begin(lamp, at, wall_height);
            obstacles.each_near(mapped_by(lamp), &mut |bounds, it| mapper.add(lamp, bounds, it));
            lamp.flags |= mapper.finish(softness, &mut traced.maps);
            lamp.shadows = start as u32;
        }
        tiles::list(tiles, (lamp, index), *bounds, &traced.maps[start..], &mut traced.listings);
    }
    traced
}

/// Appends what [`Field::ramps`] describes, and gives its place.
fn append_ramps(ramps: &[Vec<Color>], words: &mut Vec<u32>) -> u32 {
    let (first, slots) = (words.len(), 1 << RAMP_SLOT_BITS);
    words.resize(first + 2 * slots, 0);
    for ramp in ramps {
        let start = words.len() - first - 2 * slots;
        for (place, color) in ramp.iter().map(|color| color.word()).enumerate() {
            let tried = (ramp_slot(color) as usize..).map(|slot| first + 2 * (slot % slots));
            let slot = tried.take(slots).find(|&slot| words[slot] == 0 || words[slot] == color);
            // Black takes no light, so renderers pass it by. It stays black wherever a ramp has it.
            if let Some(slot) =
                slot.filter(|&slot| words[slot] == 0 && color != Color::BLACK.word())
            {
                (words[slot], words[slot + 1]) =
                    (color, (start | place << 12 | (ramp.len() - 1) << 22) as u32);
            }
            words.push(color);
        }
    }
    first as u32
}
