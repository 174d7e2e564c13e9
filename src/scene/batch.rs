//! Sprites that do not change, kept in world coordinates so that a GPU keeps them too.

use std::ops::Range;
use std::sync::{Arc, Mutex, PoisonError};

use super::gallery::KeptArt;
use super::lights::{Caster, Crowd};
use super::lower::{needs, pixels_touched};
use super::recording::{Depth, check_room};
use super::sprite::{Appearance, check_span};
use crate::draw::block::{Family, fresh_stamp};
use crate::draw::pass::{Resident, ResidentItems, Setting, Sprites};
use crate::draw::records::{Instance, Pose, Row};
use crate::draw::tables::{ArtTable, Details};
use crate::{Atlas, Error, Part, Pick, Rect, Result, Scene, Sprite};

/// The most sprites in a span, and spans in a group. Both are culled as a whole.
const SPAN: usize = 64;
/// Pixels. Instances hold their positions modulo 2^20, so sprites that lie farther than this from
/// one that can be seen must not be drawn with it.
const NEAR: u32 = 1 << 18;
/// The most separate ranges of one batch in a frame. More would cost more to upload than the
/// sprites between them do to reject.
const RANGES: usize = 32;

/// Sprites that stay where they are, such as a level's trees, rocks and grass.
///
/// They are checked and lowered once, and stay on the GPU. Drawing them then takes next to no time
/// and no upload, wherever the camera goes, and gives the bytes that drawing each in turn would.
/// They follow art that is replaced.
///
/// ```
/// # use quarrel::*;
/// # let atlas = Atlas::new();
/// # let tree = atlas.add_frame(&Image::from_fn([8, 8], |_| Color::WHITE)?.into(), 0.0)?;
/// # let mut scene = Scene::new(&atlas, [320, 180])?;
/// let mut forest = Batch::new(&atlas);
/// for place in Rect::new(0, 0, 100, 100).pixels() {
///     forest.add(Sprite::new(tree).at(place.as_dvec2() * 24.0))?;
/// }
/// scene.set_layer(1, Layer::Y_SORTED)?;
/// scene.draw_batch(&forest, 1)?;
/// # Ok::<(), quarrel::Error>(())
/// ```
pub struct Batch {
    art: KeptArt,
    /// In world pixels and in the order of adding, each with its key for y-sorting.
    poses: Vec<(Pose, i32)>,
    details: Vec<Row>,
    names: Vec<(u32, Pick)>,
    casters: Vec<Caster>,
    /// For an unsorted layer and for a y-sorted one, each made when it is first needed.
    orders: Mutex<[Order; 2]>,
}

/// A batch's sprites in one drawing order.
#[derive(Default)]
struct Order {
    family: Arc<Family>,
    /// `None` if sprites have been added since they were sorted.
    sprites: Option<Arc<Sprites>>,
    /// The index among the batch's poses of each.
    sorted: Vec<u32>,
    /// The stamp of the art's geometry that the rest was measured for.
    measured_for: Option<u64>,
    spans: Vec<Span>,
    /// The bounds of each group of spans, and of them all.
    groups: Vec<Rect>,
    bounds: Rect,
    needs: u32,
    crowd: Option<Arc<Crowd>>,
    /// The spans that the present draw can see.
    seen: Vec<usize>,
}

/// Consecutive sprites with one sorting key.
struct Span {
    key: i32,
    items: Range<u32>,
    /// World pixels.
    bounds: Rect,
    touched: u64,
}

impl Batch {
    /// No sprites yet. Their art will come from `atlas`.
    pub fn new(atlas: &Atlas) -> Self {
        let (poses, details, names, casters, orders) = Default::default();
        Self { art: KeptArt::new(atlas), poses, details, names, casters, orders }
    }

    /// How many sprites and figures it draws.
    pub fn len(&self) -> usize {
        self.poses.len()
    }

    /// Whether it draws nothing.
    pub fn is_empty(&self) -> bool {
        self.poses.is_empty()
    }

    /// Takes every sprite away, and lets go of their art.
    pub fn clear(&mut self) {
        *self = Self::new(self.art.atlas());
    }

    /// Adds a sprite. It takes its layer from [`Scene::draw_batch`], and is never `followed`.
    /// The next draw uploads the whole batch again.
    pub fn add(&mut self, sprite: Sprite) -> Result {
        self.add_lowered(&sprite, None)
    }

    /// Adds what [`Scene::draw_figure`] would draw.
    pub fn add_figure(&mut self, sprite: Sprite, parts: &[Part]) -> Result {
        self.add_lowered(&sprite, Some(parts))
    }

    fn add_lowered(&mut self, sprite: &Sprite, parts: Option<&[Part]>) -> Result {
        let spot = sprite.spot()?;
        let count = self.poses.len();
        check_room(count.max(self.casters.len()), self.details.len() + Appearance::MOST_ROWS)?;
        let appearance =
            self.art.add(|gallery| gallery.lower_ready(sprite, parts, None, spot.is_turned()))?;
        if let Some(appearance) = appearance {
            let pose = spot.pose(&appearance, sprite.tint, &mut self.details);
            if !sprite.only_casts() {
                self.names.extend(sprite.id.map(|id| (count as u32, Pick::Sprite(id))));
                self.poses.push((pose, spot.sort_key));
            }
            self.casters
                .extend(sprite.casts.then_some(Caster { pose, foot: Some(spot.sort_key >> 6) }));
            let orders = self.orders.get_mut().unwrap_or_else(PoisonError::into_inner);
            orders.iter_mut().for_each(|order| (order.sprites, order.measured_for) = (None, None));
        }
        Ok(())
    }
}

impl Order {
    fn sort(&mut self, batch: &Batch, y_sort: bool) -> Arc<Sprites> {
        let Self { sprites, sorted, .. } = self;
        let sort = || {
            *sorted = (0..batch.poses.len() as u32).collect();
            if y_sort {
                sorted.sort_by_key(|&index| batch.poses[index as usize].1);
            }
            Arc::new(Sprites {
                stamp: fresh_stamp(),
                instances: sorted
                    .iter()
                    .map(|&it| Instance::new(batch.poses[it as usize].0))
                    .collect(),
                details: batch.details.clone(),
                names: batch.names.clone(),
                submitted: if batch.names.is_empty() { Vec::new() } else { sorted.clone() },
                stances: Vec::new(),
            })
        };
        sprites.get_or_insert_with(sort).clone()
    }

    /// Works out the sorted sprites' spans and needs.
    fn measure(&mut self, batch: &Batch, art: &ArtTable, y_sort: bool) -> Result {
        let key = |index: u32| if y_sort { batch.poses[index as usize].1 } else { 0 };
        let tables = art.tables(&batch.details);
        self.spans.clear();
        (self.needs, self.crowd) = (0, None);
        for (&index, item) in self.sorted.iter().zip(0..) {
            let (pose, key) = (&batch.poses[index as usize].0, key(index));
            let Details { shape, style, entry } = tables.details_of(pose);
            // The art may have been replaced since the sprite was added.
            check_span(&entry.frame, &shape)?;
            self.needs |= needs(
                &Appearance { flags: pose.flags, shape, style },
                entry.frame.flags,
                pose.tint,
            );

            let bounds = Rect { min: pose.position, max: pose.position };
            let bounds = bounds.grown(tables.reach_of(pose) as i32);
            let touched = pixels_touched(&entry.frame, &shape).into();
            let joins = |span: &&mut Span| {
                span.key == key && span.items.len() < SPAN && is_near(span.bounds.union(bounds))
            };
            match self.spans.last_mut().filter(joins) {
                Some(span) => {
                    (span.items.end, span.bounds) = (item + 1, span.bounds.union(bounds));
                    span.touched += touched;
                }
                None => self.spans.push(Span { key, items: item..item + 1, bounds, touched }),
            }
        }
        let union =
            |spans: &[Span]| spans.iter().fold(Rect::default(), |all, it| all.union(it.bounds));
        (self.groups, self.bounds) =
            (self.spans.chunks(SPAN).map(union).collect(), union(&self.spans));
        Ok(())
    }

    /// The spans to draw for a view of the world: those that it can see, and any short gaps.
    fn cull(&mut self, view: Rect) -> impl Iterator<Item = &Span> {
        let Self { spans, groups, seen, .. } = self;
        let touches = |bounds: Rect| !bounds.intersection(view).is_empty();
        seen.clear();
        for (group, _) in groups.iter().enumerate().filter(|(_, bounds)| touches(**bounds)) {
            let members = group * SPAN..((group + 1) * SPAN).min(spans.len());
            seen.extend(members.filter(|&span| touches(spans[span].bounds)));
        }
        let mut step = 1;
        let ranges = |step: usize| seen.chunk_by(move |a, b| b - a <= step);
        while is_near(self.bounds) && ranges(step).count() > RANGES {
            step *= 2;
        }
        let (spans, seen) = (&self.spans, &self.seen);
        let ranges = seen.chunk_by(move |a, b| b - a <= step);
        ranges.flat_map(|range| &spans[range[0]..=range[range.len() - 1]])
    }
}

fn is_near(bounds: Rect) -> bool {
    bounds.size().max_element() <= NEAR
}

impl Scene {
    /// Draws a batch's sprites on a layer, as if each were drawn now in the order of adding.
    /// In a y-sorted layer they sort with everything else there. Later changes to the batch do not
    /// affect this scene.
    pub fn draw_batch(&mut self, batch: &Batch, layer: i32) -> Result {
        if batch.art.atlas() != self.atlas() {
            return Err(Error::stale("the batch and the scene use different atlases"));
        }
        let (art, geometry) = batch.art.table()?;
        let y_sort = self.layer(layer).y_sort;
        let mut orders = batch.orders.lock().unwrap_or_else(PoisonError::into_inner);
        let order = &mut orders[usize::from(y_sort)];
        let sprites = order.sort(batch, y_sort);
        if order.measured_for.take() != Some(geometry) {
            order.measure(batch, &art, y_sort)?;
        }
        order.measured_for = Some(geometry);

        let current = self.enter_layer(layer, false)?;
        let (family, needs) = (order.family.clone(), order.needs);
        // The crowd holds the art, which may have new texels in the same boxes.
        order.crowd.take_if(|crowd| !crowd.has_art(&art));
        let gather =
            || Arc::new(Crowd::new(&art, &Arc::new(batch.details.clone()), batch.casters.clone()));
        let casts = self.lighting.is_some() && !batch.casters.is_empty();
        let crowd = casts.then(|| order.crowd.get_or_insert_with(gather).clone());
        let mut spans = order.cull(current.area.shifted(current.camera)).peekable();
        if self.effect.is_some() || self.needs_own_sprites(layer, &art) {
            let effect = self.effect.clone();
            self.adopted.clear();
            let mut items = spans.flat_map(|span| span.items.clone().map(|item| (item, span.key)));
            return self.or_undo(|scene| {
                crowd.into_iter().for_each(|crowd| scene.add_crowd(crowd, &current));
                items.try_for_each(|(item, key)| {
                    let pose = sprites.instances[item as usize].pose_of(current.camera);
                    let item_with_art = (pose, &*art, &sprites.details[..]);
                    let place = (key, sprites.name_of(item));
                    match &effect {
                        Some(effect) => {
                            scene.emit_item_with(effect, item_with_art, place, &current)
                        }
                        None => scene.emit_item(item_with_art, place, &current),
                    }
                })
            });
        }
        crowd.into_iter().for_each(|crowd| self.add_crowd(crowd, &current));
        if spans.peek().is_some() {
            let resident = Resident { family, items: ResidentItems::Batch(sprites), art, needs };
            let recording = &mut self.recording;
            let setting =
                Setting { camera: current.camera, ..recording.settings[current.setting as usize] };
            let setting = recording.add_resident(resident, setting);
            for span in spans {
                recording.enter(Depth::new(layer, span.key), setting, span.items.clone());
                recording.totals.touched += span.touched;
            }
        }
        Ok(())
    }
}

impl std::fmt::Debug for Batch {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "Batch({} sprites)", self.len())
    }
}
