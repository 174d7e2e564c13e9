//! What a recorded scene shows under the mouse or a finger.

use std::ops::Range;
use std::sync::atomic::Ordering;

use glam::{DVec2, IVec2};

use crate::cpu::Cpu;
use crate::draw::compose::{half_step, patch_pixel};
use crate::draw::modes::{ERASE, INSIDE};
use crate::draw::pass::{Items, Pass, Setting, Source};
use crate::draw::place::{Ink, Placed, place};
use crate::draw::planes::gliding_area;
use crate::draw::records::{LAYERED, SOLID};
use crate::draw::sample::{sample_sprite, texel_shown};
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
        let mut survey = Survey::new(&pass, square.intersection(pass.area()));
        survey.finger = Some(Finger { center, farthest: (radius * radius) as i32, picked: None });
        survey.within_pixel = pass.glide.then(|| at - at.floor());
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
}

impl<'a> Survey<'a> {
    fn new(pass: &'a Pass, area: Rect) -> Self {
        let open = area.size().element_product() as usize;
        let (found, (names, finger, within_pixel, layer)) =
            (vec![Found::Nothing; open], Default::default());
        Self { pass, area, found, names, open, finger, within_pixel, layer }
    }

    fn index(&self, pixel: IVec2) -> usize {
        let at = (pixel - self.area.min).as_uvec2();
        (at.y * self.area.size().x + at.x) as usize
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
        for run in self.pass.runs.iter().rev() {
            if self.wanted().is_empty() {
                return;
            }
            let setting = &self.pass.settings[run.setting as usize];
            if entered.replace((setting.zoomed, setting.offset))
                != Some((setting.zoomed, setting.offset))
            {
                self.enter(setting);
            }
            self.meet_run(setting, run.items.clone());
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

    fn meet_run(&mut self, setting: &Setting, items: Range<u32>) {
        let source = self.pass.source(setting.source);
        let clip = match self.within_pixel {
            Some(_) => self.showing(gliding_area(self.pass, setting)),
            None => setting.clip,
        };
        let mut items = items.rev();
        loop {
            let wanted = self.wanted().intersection(clip);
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
            self.meet(&sprite, &source, source.name_of(item), pixels);
        }
    }

    fn meet(&mut self, sprite: &Placed, source: &Source<'_>, name: Option<Pick>, pixels: Rect) {
        let entry = &source.tables.entries[sprite.entry as usize];
        let surface = entry.texels.as_ref().and_then(|block| block.pass.as_deref());
        let inner = surface.filter(|pass| has_names(pass));
        let hides = sprite.flags & SOLID != 0 || matches!(sprite.mode(), ERASE | INSIDE);
        if pixels.is_empty() || name.is_none() && inner.is_none() && !hides {
            return;
        }
        if surface.is_some() || sprite.flags & LAYERED != 0 {
            Cpu::default().fill_surfaces(self.pass);
        }

        // The texel of the surface that a pixel shows.
        let texel = |survey: &Self, pass: &Pass, pixel: IVec2| {
            let at = texel_shown(sprite, &source.tables, survey.layer_pixel(pixel))?;
            let index = entry.frame.address + at.y * entry.frame.pitch() + at.x;
            Some(IVec2::new((index % pass.size.x) as i32, (index / pass.size.x) as i32))
        };
        let inner = inner.map(|pass| {
            let texels = pixels.pixels().filter_map(|pixel| texel(self, pass, pixel));
            let area =
                texels.fold(Rect::default(), |all, at| all.union(Rect::new(at.x, at.y, 1, 1)));
            let mut inner = Survey::new(pass, area);
            inner.run();
            inner
        });

        for pixel in pixels.pixels() {
            let index = self.index(pixel);
            if self.found[index] != Found::Nothing {
                continue;
            }
            let alpha = sample_sprite(sprite, &source.tables, self.layer_pixel(pixel)) >> 24;
            let inside = |inner: &Survey<'_>| inner.name_at(texel(self, inner.pass, pixel)?);
            self.found[index] = match inner.as_ref().and_then(inside).or(name) {
                Some(name) if alpha != 0 => self.name(pixel, name),
                _ if hides && alpha == 255 => Found::Hidden,
                _ => continue,
            };
            self.open -= 1;
        }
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

    fn name_at(&self, pixel: IVec2) -> Option<Pick> {
        match self.found[self.index(pixel)] {
            Found::Named(index) => Some(self.names[index as usize]),
            _ => None,
        }
    }
}

/// Whether anything in the pass, at any depth, can be picked.
fn has_names(pass: &Pass) -> bool {
    let mut sources = pass.with_surfaces().flat_map(Pass::sources);
    sources.any(|source| !matches!(source.items, Items::Sprites(it) if it.names.is_empty()))
}
