//! Turns sprites that cast into what blocks light: the outlines of their pixels or, if they stand,
//! their silhouettes.

use std::sync::Arc;

use glam::{DVec2, IVec2, UVec2};

use super::memo::Memo;
use super::outline::{MASK_SIDE, Side};
use super::sampler::Sampler;
use super::walls::Edge;
use crate::Rect;
use crate::draw::place::{Ink, place};
use crate::draw::records::*;
use crate::draw::tables::{ArtTable, Details, Tables};
use crate::math::fixed::SCALE_ONE;

/// Cells along the side of a piece that is outlined by itself, so that a large caster costs only
/// what lies near a light.
const PIECE: u32 = MASK_SIDE as u32 - 2 * MARGIN;
/// Cells round a piece that are looked at too, to see how its outline goes on.
const MARGIN: u32 = 8;
/// Pixels. A larger caster that is scaled up is outlined by whole texels.
const LARGE: u64 = 4096 * 4096;
/// The most cells along the side of a silhouette.
const SILHOUETTE_SIDE: u32 = 512;
/// Casters that are culled together.
const GROUP: usize = 64;

/// A sprite that casts, with the row that it stands on if it does.
#[derive(Clone, Copy)]
pub(crate) struct Caster {
    pub pose: Pose,
    pub foot: Option<i32>,
}

/// The casters of a batch or a pool, in world pixels.
pub(crate) struct Crowd {
    art: Arc<ArtTable>,
    details: Arc<Vec<Row>>,
    members: Vec<Caster>,
    /// For each [`GROUP`], the box round its sprites and feet, and the height of the tallest.
    groups: Vec<(Rect, i32)>,
}

impl Crowd {
    /// Every member has a foot, which counts only where the crowd is drawn standing.
    pub fn new(art: &Arc<ArtTable>, details: &Arc<Vec<Row>>, members: Vec<Caster>) -> Self {
        let tables = art.tables(details);
        let measure = |group: &[Caster]| {
            let boxes = group.iter().map(|caster| caster.reach(&tables));
            boxes.fold((Rect::default(), 0), |all, it| {
                (all.0.union(it), all.1.max(it.size().y as i32))
            })
        };
        let groups = members.chunks(GROUP).map(measure).collect();
        Self { art: art.clone(), details: details.clone(), members, groups }
    }

    pub fn has_art(&self, art: &Arc<ArtTable>) -> bool {
        Arc::ptr_eq(&self.art, art)
    }

    pub fn tables(&self) -> Tables<'_> {
        self.art.tables(&self.details)
    }

    /// Those that may matter, in view pixels.
    pub(super) fn near(
        &self,
        (camera, stands): (IVec2, bool),
        wanted: Wanted,
    ) -> impl Iterator<Item = Caster> {
        let groups = self.members.chunks(GROUP).zip(&self.groups);
        let near = groups
            .filter(move |(_, (bounds, height))| wanted.touches(bounds.shifted(-camera), *height));
        near.flat_map(|(members, _)| members).map(move |&Caster { pose, foot }| Caster {
            pose: Pose { position: pose.position - camera, ..pose },
            foot: foot.filter(|_| stands).map(|foot| foot - camera.y),
        })
    }
}

impl Caster {
    /// A box round its pixels and its foot.
    pub fn reach(&self, tables: &Tables<'_>) -> Rect {
        let at = self.pose.position;
        let sprite = Rect { min: at, max: at }.grown(tables.reach_of(&self.pose) as i32);
        sprite.union(Rect::new(at.x, self.foot.unwrap_or(at.y), 1, 1))
    }
}

/// Where anything that blocks light can make a difference.
#[derive(Clone, Copy)]
pub(super) struct Wanted {
    /// For walls and outlines.
    pub region: Rect,
    /// The pixels that the sun lights, and how long its shadows are for each pixel of height.
    pub sunlit: Option<(Rect, f64)>,
}

impl Wanted {
    pub fn touches(&self, bounds: Rect, height: i32) -> bool {
        let shades = |(area, length): (Rect, f64)| {
            let reach = (f64::from(height) * (length + 1.0)) as i32;
            !bounds.grown(reach).intersection(area).is_empty()
        };
        !bounds.intersection(self.region).is_empty() || self.sunlit.is_some_and(shades)
    }
}

/// Which cells of a sprite are opaque. It counts from the sprite's position.
pub(super) struct Silhouette {
    pub bounds: Rect,
    /// Pixels along the side of a cell.
    step: i32,
    columns: i32,
    cells: Vec<bool>,
    /// The middle of its lowest quarter, and half the average width of that.
    pub middle: f64,
    pub radius: f64,
}

/// A caster that stands, in view pixels.
pub(super) struct Post {
    pub position: IVec2,
    pub foot: i32,
    pub silhouette: Arc<Silhouette>,
}

impl Post {
    /// A box round the circle that it blocks.
    fn footprint(&self) -> Rect {
        let (Silhouette { middle, radius, .. }, x) = (&*self.silhouette, self.position.x);
        Rect::new(x + *middle as i32, self.foot, 1, 1).grown(*radius as i32 + 2)
    }
}

impl Silhouette {
    /// The cells of `area`, whose size is a whole number of them.
    fn of(sampler: &Sampler<'_>, area: Rect, step: i32) -> Self {
        let count = area.size() / step as u32;
        let mut cells = vec![false; count.element_product() as usize];
        for (row, cells) in (0..).zip(cells.chunks_mut(count.x as usize)) {
            sampler.each_in_row(area, (row, step), |column, is_opaque| cells[column] = is_opaque);
        }
        Self { bounds: area, step, columns: count.x as i32, cells, middle: 0.0, radius: 0.0 }
    }

    fn with_footprint(self) -> Self {
        let rows = self.cells.chunks(self.columns.max(1) as usize).rev();
        let rows = rows.filter(|row| row.contains(&true));
        let lowest = rows.clone().count().div_ceil(4);
        let columns = rows.take(lowest).flat_map(|row| (0..).zip(row).filter(|(_, it)| **it));
        let (count, sum) =
            columns.fold((0.0, 0.0), |(count, sum), (x, _)| (count + 1.0, sum + f64::from(x)));
        let step = f64::from(self.step);
        let middle = f64::from(self.bounds.min.x) + (sum / f64::max(count, 1.0) + 0.5) * step;
        Self { middle, radius: count * step / (2 * lowest.max(1)) as f64, ..self }
    }

    pub fn covers(&self, point: DVec2) -> bool {
        let within = point - self.bounds.min.as_dvec2();
        let cell = (within / f64::from(self.step)).as_ivec2();
        within.min_element() >= 0.0
            && cell.x < self.columns
            && self.cells.get((cell.y * self.columns + cell.x) as usize) == Some(&true)
    }
}

/// Something that blocks light, in view pixels.
pub(super) enum Obstacle {
    Wall(Edge),
    /// A piece of a sprite's outline, and the sprite's position.
    Outline(Arc<[Side]>, IVec2),
    Post(Post),
}

/// Each with a box round all of it that blocks a lamp.
pub(super) type Obstacles = Vec<(Rect, Obstacle)>;

/// Keeps what sprites block, by how they look.
#[derive(Default)]
pub(super) struct Tracer {
    /// Each with the box round its sides.
    outlines: Memo<(Arc<[Side]>, Rect)>,
    /// The texels of figures and of dyed frames.
    flattened: Memo<Arc<Vec<u32>>>,
    silhouettes: Memo<Arc<Silhouette>>,
}

impl Tracer {
    pub fn age(&mut self) {
        self.outlines.age();
        self.flattened.age();
        self.silhouettes.age();
    }

    pub fn add(
        &mut self,
        caster: Caster,
        tables: &Tables<'_>,
        region: Rect,
        found: &mut Obstacles,
    ) {
        let (position, pose) =
            (caster.pose.position, Pose { position: IVec2::ZERO, ..caster.pose });
        let (sprite, Details { shape, style, entry }) =
            (place(&pose, tables, Ink::Color), tables.details_of(&pose));
        if entry.frame.size == 0 || sprite.bounds.is_empty() {
            return;
        }
        let identify = |key: &mut Vec<u64>, piece: IVec2| {
            let (FrameEntry { trim, full_size, .. }, flags) =
                (entry.frame, pose.flags & (FLIP_X | FLIP_Y | CLIP | CLEAN));
            let (pivot, piece) =
                (signed_pair(entry.frame.pivot_of(&shape)), piece.as_uvec2().to_array());
            let outlined = u32::from(style.outline != 0);
            let words =
                [[trim, full_size], [pivot, pose.angle], [flags, outlined], shape.scale, piece];
            key.extend(words.map(bytemuck::cast::<_, u64>));
            tables.identity(shape.entry(), style.palette, key);
        };
        let whole_cells = |area: Rect, step: u32| {
            let size = area.size().map(|side| side.next_multiple_of(step));
            Rect::new(area.min.x, area.min.y, size.x, size.y)
        };
        if let Some(foot) = caster.foot {
            let make = || {
                let step = sprite.bounds.size().max_element().div_ceil(SILHOUETTE_SIDE);
                let sampler = Sampler::new(&sprite, tables, &mut self.flattened);
                let made = Silhouette::of(&sampler, whole_cells(sprite.bounds, step), step as i32);
                let words = made.cells.len() / 4;
                (Arc::new(made.with_footprint()), words)
            };
            let silhouette = self.silhouettes.get(|key| identify(key, IVec2::ZERO), make);
            let post = Post { position, foot, silhouette };
            return found.push((post.footprint(), Obstacle::Post(post)));
        }
        let texel = (shape.scale[0].min(shape.scale[1]) / SCALE_ONE).max(1);
        let step = if sprite.bounds.area() > LARGE { texel } else { 1 };
        let (bounds, side) = (whole_cells(sprite.bounds, step), (PIECE * step) as i32);
        let near = bounds.intersection(region.shifted(-position));
        let pieces = Rect { min: bounds.min + (near.min - bounds.min) / side * side, ..near };
        for piece in pieces.pieces(UVec2::splat(side as u32)).filter(|_| !near.is_empty()) {
            let area = Rect { max: piece.min + side, ..piece }.intersection(bounds);
            let make = || {
                let (area, step) = (area.grown((MARGIN * step) as i32), step as i32);
                let mask = Sampler::new(&sprite, tables, &mut self.flattened).mask(area, step);
                let sides = mask.outline(MARGIN as i32, (area.min, step));
                let words = size_of_val(&sides[..]) / 4;
                let ends = sides.iter().flat_map(|side| [side.from, side.to]);
                let (min, max) =
                    ends.fold((area.max, area.min), |(min, max), it| (min.min(it), max.max(it)));
                ((sides.into(), Rect { min, max }), words)
            };
            let (sides, bounds) = self.outlines.get(|key| identify(key, piece.min), make);
            if !sides.is_empty() {
                found.push((bounds.grown(1).shifted(position), Obstacle::Outline(sides, position)));
            }
        }
    }
}
