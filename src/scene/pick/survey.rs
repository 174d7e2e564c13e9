//! Meets a pass's draws from the front to the back, to find what some of its pixels show.

use std::cell::RefCell;
use std::rc::Rc;
use std::sync::atomic::Ordering;

use foldhash::HashMap;
use glam::{DVec2, IVec2};

use super::opacity::Opacities;
use super::open::Open;
use super::through;
use crate::cpu::{Below, Cpu};
use crate::draw::compose::{half_step, patch_pixel, stride};
use crate::draw::modes::{ERASE, INSIDE};
use crate::draw::page::Page;
use crate::draw::pass::{Items, Pass, Run, Setting, Source};
use crate::draw::place::{Ink, Placed, place};
use crate::draw::records::{ERASING, SOLID};
use crate::draw::sample::{sample_sprite, texel_shown};
use crate::draw::tables::Tables;
use crate::scene::fill_art;
use crate::{Pick, Rect};

/// Up to this many pixels of a sprite are sampled without first looking for any to skip.
const FEW_PIXELS: u64 = 256;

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
pub(super) struct Survey<'a> {
    pass: &'a Pass,
    area: Rect,
    found: Vec<Found>,
    names: Vec<Pick>,
    open: Open,
    /// By the address of an entry, and a palette.
    opacities: HashMap<(usize, u32), Opacities>,
    /// With one, only the named pixel that is nearest to its centre matters.
    finger: Option<Finger>,
    /// Under a gliding camera, the point to look at in each pixel.
    within_pixel: Option<DVec2>,
    /// For each column and each row of the area, that of the present run's layer.
    layer: [Vec<i32>; 2],
    met: Rc<RefCell<Met>>,
    #[cfg(test)]
    visited: u64,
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

/// The box round some pixels.
fn around(pixels: impl Iterator<Item = IVec2>) -> Rect {
    pixels.fold(Rect::default(), |all, at| all.union(Rect::new(at.x, at.y, 1, 1)))
}

impl<'a> Survey<'a> {
    /// One of the pixels that a finger covers.
    pub fn near(pass: &'a Pass, at: DVec2, radius: f64) -> Self {
        let center = at.floor().as_ivec2();
        let square = Rect::new(center.x, center.y, 1, 1).grown(radius as i32);
        Self {
            finger: Some(Finger { center, farthest: (radius * radius) as i32, picked: None }),
            within_pixel: (pass.has_planes.get() == Some(&true)).then(|| at - at.floor()),
            ..Self::new(pass, square.intersection(pass.area()), Rc::default())
        }
    }

    /// What the finger picks.
    pub fn pick(&mut self) -> Option<Pick> {
        self.run();
        self.finger.as_ref()?.picked
    }

    fn new(pass: &'a Pass, area: Rect, met: Rc<RefCell<Met>>) -> Self {
        Self {
            pass,
            area,
            found: vec![Found::Nothing; area.area() as usize],
            names: Vec::new(),
            open: Open::new(area),
            opacities: HashMap::default(),
            finger: None,
            within_pixel: None,
            layer: Default::default(),
            met,
            #[cfg(test)]
            visited: 0,
        }
    }

    /// The pixels that still matter.
    fn wanted(&self) -> Rect {
        match &self.finger {
            _ if self.open.is_empty() => Rect::default(),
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

    /// A box round the pixels of the layer that some pixels of the area show.
    fn layer_pixels(&self, pixels: Rect) -> Rect {
        Rect { min: self.layer_pixel(pixels.min), max: self.layer_pixel(pixels.max - 1) + 1 }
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
            let shown = self.layer_pixels(wanted);
            let near = |item: u32| {
                let pose = source.pose_of_item(setting, item)?;
                let reach = source.tables.reach_of(&pose) as i32;
                shown.grown(reach).contains(pose.position).then_some((item, pose))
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
        let surface = through::surface_of(entry).filter(|(_, pass)| has_names(pass));
        let hides = sprite.flags & SOLID != 0 || matches!(sprite.mode(), ERASE | INSIDE);
        if pixels.is_empty() || name.is_none() && surface.is_none() && !hides {
            return;
        }
        fill_art(tables, sprite.entry);

        // Without a name, it matters only where it is opaque.
        let least = if name.is_some() || surface.is_some() { 1 } else { 255 };
        let drawn = self.open_pixels_drawn(sprite, tables, pixels, least);
        if drawn.is_empty() {
            return;
        }

        // With the texel of the surface that each pixel shows.
        let inner = surface.map(|(stamp, pass)| {
            let texel = |&(pixel, _): &(IVec2, u32)| {
                through::pixel_of(entry, texel_shown(sprite, tables, self.layer_pixel(pixel))?)
            };
            let texels: Vec<_> = drawn.iter().map(texel).collect();
            let findings = self.look_into(stamp, pass, texels.iter().flatten().copied());
            (texels, findings)
        });
        let is_masked = sprite.mode() == INSIDE
            && (self.pass.background >> 24 == 0 || self.pass.needs & ERASING != 0);
        let below = is_masked.then(|| {
            let area = around(drawn.iter().map(|&(pixel, _)| pixel));
            (area, self.drawn_before(run, item, area))
        });

        // Of its pixels that are equally near to a finger, the first in reading order counts.
        let mut nearest = None;
        for (index, (pixel, alpha)) in drawn.into_iter().enumerate() {
            let is_void = |(area, below): &(Rect, Vec<u32>)| {
                let at = (pixel - area.min).as_uvec2();
                below[at.y as usize * stride(area.size()) + at.x as usize] >> 24 == 0
            };
            if below.as_ref().is_some_and(is_void) {
                continue;
            }
            let inside = inner.as_ref().and_then(|(texels, inner)| inner.name_at(texels[index]?));
            self.found[index_in(self.area, pixel)] = match inside.or(name) {
                Some(name) => {
                    let distance = self.finger.as_ref().map(|it| it.center.distance_squared(pixel));
                    let rank = (distance.unwrap_or(0), pixel.y, pixel.x);
                    nearest = nearest.filter(|&(best, _)| best < rank).or(Some((rank, name)));
                    self.name(name)
                }
                None if hides && alpha == 255 => Found::Hidden,
                None => continue,
            };
            self.open.close(pixel);
        }
        if let (Some(finger), Some(((distance, ..), name))) = (&mut self.finger, nearest) {
            (finger.picked, finger.farthest) = (Some(name), distance - 1);
        }
    }

    /// Those of `pixels` that still matter and on which the sprite has an opacity of `least` or
    /// more, with that opacity. Its cost follows their number and the outlines of the art.
    fn open_pixels_drawn(
        &mut self,
        sprite: &Placed,
        tables: &Tables<'_>,
        pixels: Rect,
        least: u32,
    ) -> Vec<(IVec2, u32)> {
        let mut opacities = std::mem::take(&mut self.opacities);
        let is_within_reach = |part: Rect| {
            self.finger.as_ref().is_none_or(|&Finger { center, farthest, .. }| {
                center.distance_squared(center.clamp(part.min, part.max - 1)) <= farthest
            })
        };
        let parts = if pixels.area() <= FEW_PIXELS {
            vec![pixels]
        } else {
            let entry = std::ptr::from_ref(&tables.entries[sprite.entry as usize]).addr();
            let art = opacities.entry((entry, sprite.style.palette)).or_default();
            let mut sieve = art.sieve((sprite, tables), self.layer_pixels(pixels), least);
            self.open.find(pixels, |part| {
                is_within_reach(part)
                    && sieve.as_mut().is_none_or(|sieve| sieve.keeps(self.layer_pixels(part)))
            })
        };
        let is_open = |&pixel: &IVec2| {
            self.found[index_in(self.area, pixel)] == Found::Nothing
                && is_within_reach(Rect::new(pixel.x, pixel.y, 1, 1))
        };
        let sample = |pixel| (pixel, sample_sprite(sprite, tables, self.layer_pixel(pixel)) >> 24);
        let open = parts.iter().flat_map(|part| part.pixels()).filter(is_open);
        let drawn = open.map(sample).filter(|&(_, alpha)| alpha >= least).collect();
        #[cfg(test)]
        parts.iter().for_each(|part| self.visited += part.area());
        self.opacities = opacities;
        drawn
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
        let area = if before.is_some() { pass.area() } else { around(texels) };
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
        cpu.fill_made(self.pass);
        cpu.draw(
            &Page { runs: &runs, area, ..Page::flat(self.pass) },
            &mut pixels,
            Below::Background,
        );
        pixels
    }

    fn name(&mut self, name: Pick) -> Found {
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

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Atlas, Color, Image, Scene, Sprite};

    #[test]
    fn a_finger_that_finds_nothing_visits_few_pixels_for_each_sprite() {
        let atlas = Atlas::new();
        let art = |inside: Color, radius: i32| {
            let color = |at: IVec2| match at.distance_squared(IVec2::splat(256)) {
                distance if distance <= radius * radius => inside,
                _ => Color::WHITE,
            };
            let image = Image::from_fn([512, 512], color).unwrap();
            Sprite::new(atlas.add_frame(&image.into(), 0.0).unwrap()).at([300.0, 300.0])
        };
        let (hollow, solid) = (art(Color::TRANSPARENT, 260), art(Color::WHITE, 0));
        let rubbed_out = atlas.palette_by_color(&[(Color::BLACK, Color::TRANSPARENT)]).unwrap();
        for (sprite, cover) in [
            (hollow.id(1), None),
            (art(Color::BLACK, 260).palette(rubbed_out).id(1), None),
            (art(Color::WHITE.with_alpha(99), 260), None),
            (solid.tint(Color::TRANSPARENT).id(1), None),
            (solid.scale([0.2; 2]).id(1), Some(solid.scale([0.5; 2]))),
        ] {
            let mut scene = Scene::new(&atlas, [600, 600]).unwrap();
            (0..100).for_each(|turn| scene.draw(sprite.angle(turn)).unwrap());
            cover.into_iter().for_each(|cover| scene.draw(cover).unwrap());
            let pass = scene.pass();
            let mut survey = Survey::near(&pass, DVec2::splat(300.0), 256.0);
            assert_eq!(survey.pick(), None);
            assert!(survey.visited < 512 * 512, "{} for {sprite:?}", survey.visited);
        }
    }
}
