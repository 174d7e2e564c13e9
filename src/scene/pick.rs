//! What a recorded scene shows under the mouse or a finger.

use std::cell::RefCell;
use std::rc::Rc;
use std::sync::atomic::Ordering;

use foldhash::HashMap;
use glam::{DVec2, IVec2};

use super::gallery::fill_surfaces;
use crate::cpu::{Below, Cpu};
use crate::draw::compose::{half_step, patch_pixel, stride};
use crate::draw::layout::Layout;
use crate::draw::modes::{ERASE, INSIDE};
use crate::draw::page::Page;
use crate::draw::pass::{Items, Pass, Run, Setting, Source};
use crate::draw::place::{Ink, Placed, place};
use crate::draw::records::{ADDRESS_MASK, ERASING, LAYERED, SOLID};
use crate::draw::sample::{parts_of, sample_sprite, texel_shown};
use crate::math::quantize::both_within;
use crate::{Error, Pick, Rect, Result, Scene, limits};

impl Pick {
    /// The most pixels of a finger's radius.
    pub const MOST_RADIUS: f64 = 256.0;
}

impl Scene {
    /// The topmost shot, or sprite with an id, that shows at a point on the canvas. It looks into
    /// surfaces, whose own id counts where nothing in them has one.
    ///
    /// A draw without an id hides what is below it where it is opaque, so a glow or a haze over the
    /// scene does not get in the way. Under a gliding camera the answer is that of the screen pixel
    /// that holds the point, at the size at which the scene was last shown.
    ///
    /// ```
    /// # use quarrel::*;
    /// # let atlas = Atlas::new();
    /// # let coin = atlas.add_frame(&Image::from_fn([4, 4], |_| Color::WHITE)?.into(), 0.0)?;
    /// let mut scene = Scene::new(&atlas, [64, 36])?;
    /// scene.draw(Sprite::new(coin).at([10.0, 10.0]).id(7))?;
    /// assert_eq!(scene.pick([10.5, 10.5])?, Some(Pick::Sprite(7)));
    /// assert_eq!(scene.pick([15.5, 10.5])?, None);
    /// assert_eq!(scene.pick_near([15.5, 10.5], 6.0)?, Some(Pick::Sprite(7)));
    /// # Ok::<(), quarrel::Error>(())
    /// ```
    pub fn pick(&self, at: impl Into<DVec2>) -> Result<Option<Pick>> {
        self.pick_near(at, 0.0)
    }

    /// Like [`pick`](Self::pick), at the nearest pixel within `radius` that gives anything. Of
    /// those that are equally near, the topmost wins.
    pub fn pick_near(&self, at: impl Into<DVec2>, radius: f64) -> Result<Option<Pick>> {
        let at = both_within("the point to pick at", at.into(), limits::WORLD)?;
        if !(0.0..=Pick::MOST_RADIUS).contains(&radius) {
            let allowed = format_args!("from 0 to {}", Pick::MOST_RADIUS);
            return Err(Error::out_of_range("the radius to pick in", radius, allowed));
        }
        let (pass, center) = (self.pass(), at.floor().as_ivec2());
        let square = Rect::new(center.x, center.y, 1, 1).grown(radius as i32);
        if pass.glide && pass.has_planes.get().is_none() {
            Layout::default().arrange(&pass, false);
        }
        let mut survey = Survey::new(&pass, square.intersection(pass.area()), Rc::default());
        survey.finger = Some(Finger { center, farthest: (radius * radius) as i32, picked: None });
        survey.within_pixel = (pass.has_planes.get() == Some(&true)).then(|| at - at.floor());
        survey.run();
        Ok(survey.finger.and_then(|finger| finger.picked))
    }
}

/// What is known of one pixel.
#[derive(Clone, Copy, PartialEq)]
enum Found {
    Nothing,
    /// An opaque draw without a name.
    Hidden,
    /// An index into the survey's names.
    Named(u32),
}

struct Finger {
    center: IVec2,
    /// The greatest squared distance at which a pixel would beat `picked`.
    farthest: i32,
    picked: Option<Pick>,
}

/// Finds what each pixel of a rectangle shows, by meeting the draws from the front to the back.
struct Survey<'a> {
    pass: &'a Pass,
    area: Rect,
    found: Vec<Found>,
    names: Vec<Pick>,
    /// How many pixels have nothing yet.
    open: usize,
    /// With one, only the named pixel that is nearest to its centre matters.
    finger: Option<Finger>,
    /// Under a gliding camera, the point to look at in each pixel.
    within_pixel: Option<DVec2>,
    /// For each column and each row of the area, that of the present run's layer.
    layer: [Vec<i32>; 2],
    met: Rc<RefCell<Met>>,
}

/// The surfaces that have been looked into, by their stamps. One that is met a second time is
/// surveyed whole and kept, or nested surfaces would be surveyed once for each way down to them.
type Met = HashMap<u64, Option<Rc<Findings>>>;

/// What a survey has found.
struct Findings {
    area: Rect,
    found: Vec<Found>,
    names: Vec<Pick>,
}

impl Findings {
    fn name_at(&self, pixel: IVec2) -> Option<Pick> {
        match self.found[index_in(self.area, pixel)] {
            Found::Named(index) => Some(self.names[index as usize]),
            _ => None,
        }
    }
}

fn index_in(area: Rect, pixel: IVec2) -> usize {
    let at = (pixel - area.min).as_uvec2();
    (at.y * area.size().x + at.x) as usize
}

impl<'a> Survey<'a> {
    fn new(pass: &'a Pass, area: Rect, met: Rc<RefCell<Met>>) -> Self {
        let open = area.size().element_product() as usize;
        let (found, (names, finger, within_pixel, layer)) =
            (vec![Found::Nothing; open], Default::default());
        Self { pass, area, found, names, open, finger, within_pixel, layer, met }
    }

    /// The pixels that still matter.
    fn wanted(&self) -> Rect {
        match &self.finger {
            _ if self.open == 0 => Rect::default(),
            Some(Finger { farthest: ..0, .. }) => Rect::default(),
            Some(Finger { center, farthest, .. }) => {
                self.area.intersection(Rect::new(center.x, center.y, 1, 1).grown(farthest.isqrt()))
            }
            None => self.area,
        }
    }

    fn run(&mut self) {
        let mut entered = None;
        for (index, run) in self.pass.runs.iter().enumerate().rev() {
            if self.wanted().is_empty() {
                return;
            }
            let setting = &self.pass.settings[run.setting as usize];
            if entered.replace((setting.zoomed, setting.offset))
                != Some((setting.zoomed, setting.offset))
            {
                self.enter(setting);
            }
            self.meet_run(setting, index);
        }
    }

    /// Works out which pixel of a setting's layer each column and row shows.
    fn enter(&mut self, setting: &Setting) {
        let zoom = &self.pass.zoom;
        let factor = if setting.zoomed { zoom.factor } else { 1.0 };
        // A scene that has never been shown is taken to be on a very fine screen.
        let scale = match self.pass.shown_at.load(Ordering::Relaxed) {
            0 => 4096,
            scale => scale as i32,
        };
        let half_step = half_step(f64::from(scale) * factor);
        for (axis, layer) in self.layer.iter_mut().enumerate() {
            let shown = |pixel: i32| match self.within_pixel {
                Some(within) => {
                    // A screen pixel's corner, as a fraction, may have been rounded down.
                    let screen = pixel * scale + (within[axis] * f64::from(scale) + 1e-6) as i32;
                    patch_pixel(screen, half_step, setting.offset[axis])
                }
                None if setting.zoomed => zoom.unzoomed(pixel),
                None => pixel,
            };
            layer.clear();
            layer.extend((self.area.min[axis]..self.area.max[axis]).map(shown));
        }
    }

    fn layer_pixel(&self, pixel: IVec2) -> IVec2 {
        let at = pixel - self.area.min;
        IVec2::new(self.layer[0][at.x as usize], self.layer[1][at.y as usize])
    }

    /// The pixels of the area that show some pixels of the layer.
    fn showing(&self, layer: Rect) -> Rect {
        let first = |axis: usize, at: IVec2| self.layer[axis].partition_point(|&it| it < at[axis]);
        let corner =
            |at: IVec2| self.area.min + IVec2::new(first(0, at) as i32, first(1, at) as i32);
        Rect { min: corner(layer.min), max: corner(layer.max) }
    }

    fn meet_run(&mut self, setting: &Setting, run: usize) {
        let source = self.pass.source(setting.source);
        let mut items = self.pass.runs[run].items.clone().rev();
        loop {
            let wanted = self.wanted().intersection(setting.clip);
            if wanted.is_empty() {
                return;
            }
            let (min, max) = (self.layer_pixel(wanted.min), self.layer_pixel(wanted.max - 1) + 1);
            let near = |item: u32| {
                let pose = source.pose_of_item(setting, item)?;
                let reach = source.tables.reach_of(&pose) as i32;
                Rect { min, max }.grown(reach).contains(pose.position).then_some((item, pose))
            };
            let Some((item, pose)) = items.find_map(near) else { return };
            let sprite = place(&pose, &source.tables, Ink::Color);
            let pixels = self.showing(sprite.bounds).intersection(wanted);
            self.meet(&sprite, &source, (run, item), pixels);
        }
    }

    /// The sprite is this `item` of the run at the index `run`.
    fn meet(
        &mut self,
        sprite: &Placed,
        source: &Source<'_>,
        (run, item): (usize, u32),
        pixels: Rect,
    ) {
        let (tables, name) = (&source.tables, source.name_of(item));
        let entry = &tables.entries[sprite.entry as usize];
        let surface = entry.texels.as_ref().and_then(|it| Some((it.stamp, it.pass.as_deref()?)));
        let surface = surface.filter(|(_, pass)| has_names(pass));
        let hides = sprite.flags & SOLID != 0 || matches!(sprite.mode(), ERASE | INSIDE);
        if pixels.is_empty() || name.is_none() && surface.is_none() && !hides {
            return;
        }
        let parts = if sprite.flags & LAYERED != 0 { parts_of(&entry.frame, tables) } else { &[] };
        let parts =
            parts.iter().map(|part| &tables.entries[(part.address & ADDRESS_MASK) as usize]);
        fill_surfaces(parts.chain([entry]));

        // The texel of the surface that a pixel shows.
        let texel = |survey: &Self, pixel: IVec2| {
            let (at, width) =
                (texel_shown(sprite, tables, survey.layer_pixel(pixel))?, surface?.1.size.x);
            let index = entry.frame.address + at.y * entry.frame.pitch() + at.x;
            Some(IVec2::new((index % width) as i32, (index / width) as i32))
        };
        let inner = surface.map(|(stamp, pass)| {
            self.look_into(stamp, pass, pixels.pixels().filter_map(|pixel| texel(self, pixel)))
        });
        let is_masked = sprite.mode() == INSIDE
            && (self.pass.background >> 24 == 0 || self.pass.needs & ERASING != 0);
        let below = is_masked.then(|| self.drawn_before(run, item, pixels));

        for pixel in pixels.pixels() {
            let (index, at) = (index_in(self.area, pixel), (pixel - pixels.min).as_uvec2());
            let is_void = |below: &Vec<u32>| {
                below[at.y as usize * stride(pixels.size()) + at.x as usize] >> 24 == 0
            };
            if self.found[index] != Found::Nothing || below.as_ref().is_some_and(is_void) {
                continue;
            }
            let alpha = sample_sprite(sprite, tables, self.layer_pixel(pixel)) >> 24;
            let inside = inner.as_ref().and_then(|inner| inner.name_at(texel(self, pixel)?));
            self.found[index] = match inside.or(name) {
                Some(name) if alpha != 0 => self.name(pixel, name),
                _ if hides && alpha == 255 => Found::Hidden,
                _ => continue,
            };
            self.open -= 1;
        }
    }

    /// What a surface shows at some of its texels.
    fn look_into(
        &self,
        stamp: u64,
        pass: &Pass,
        texels: impl Iterator<Item = IVec2>,
    ) -> Rc<Findings> {
        let before = self.met.borrow().get(&stamp).cloned();
        if let Some(Some(whole)) = before {
            return whole;
        }
        let around = |all: Rect, at: IVec2| all.union(Rect::new(at.x, at.y, 1, 1));
        let area =
            if before.is_some() { pass.area() } else { texels.fold(Rect::default(), around) };
        let mut survey = Survey::new(pass, area, self.met.clone());
        survey.run();
        let findings = Rc::new(Findings { area, found: survey.found, names: survey.names });
        self.met.borrow_mut().insert(stamp, before.map(|_| findings.clone()));
        findings
    }

    /// Some pixels of the canvas as they are before an item is drawn.
    fn drawn_before(&self, run: usize, item: u32, area: Rect) -> Vec<u32> {
        let mut runs: Vec<Run> = self.pass.runs[..=run].to_vec();
        runs[run].items.end = item;
        let (mut cpu, mut pixels) =
            (Cpu::default(), vec![0; stride(area.size()) * area.size().y as usize]);
        cpu.fill_surfaces(self.pass);
        cpu.draw(
            &Page { runs: &runs, area, ..Page::flat(self.pass) },
            &mut pixels,
            Below::Background,
        );
        pixels
    }

    fn name(&mut self, pixel: IVec2, name: Pick) -> Found {
        if let Some(finger) = &mut self.finger
            && let distance = pixel.distance_squared(finger.center)
            && distance <= finger.farthest
        {
            (finger.picked, finger.farthest) = (Some(name), distance - 1);
        }
        if self.names.last() != Some(&name) {
            self.names.push(name);
        }
        Found::Named(self.names.len() as u32 - 1)
    }
}

/// Whether anything in the pass, at any depth, can be picked.
fn has_names(pass: &Pass) -> bool {
    let mut sources = pass.with_surfaces().flat_map(Pass::sources);
    sources.any(|source| !matches!(source.items, Items::Sprites(it) if it.names.is_empty()))
}
