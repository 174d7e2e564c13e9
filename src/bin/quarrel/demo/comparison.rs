//! The demo's third view: the difference between the GPU's picture and the reference's.

use quarrel::*;

use super::read_back::{Job, ReadBack, Reference};
use super::{DIM, INK, KEYCAP, RIGHT, SIZE, Tools, WRONG, grouped, second_gpu};

const CARD: Rect = Rect::new(36, 192, 408, 60);
/// The canvas pixels that each lens shows, and how much it enlarges them.
const LENS: UVec2 = UVec2::new(20, 13);
const ENLARGEMENT: u32 = 3;
/// Where the lenses look until the visitor points. Every stage has something there.
const FIRST_SIGHT: IVec2 = IVec2::new(360, 135);

pub struct Comparison {
    opening: Job<Result<Renderer>>,
    gpu: Option<Renderer>,
    spelling: Option<Spelling>,
    reference: Reference,
    read_back: ReadBack,
    /// The path that drew the frame that is on its way back, and what it should have drawn.
    awaited: Option<(Mode, Image)>,
    /// The last frame that was compared, or why the last try came to nothing.
    latest: Result<Pair>,
    frames: usize,
    wrong_frames: usize,
}

/// One frame, drawn twice.
struct Pair {
    path: Mode,
    got: Image,
    want: Image,
    difference: Option<Difference>,
}

impl Comparison {
    pub fn new(spelling: Option<Spelling>) -> Result<Self> {
        Ok(Self {
            opening: Job::new(second_gpu::open()),
            gpu: None,
            spelling,
            reference: Reference::new()?,
            read_back: ReadBack::default(),
            awaited: None,
            latest: Err(Error::device("a device is being opened")),
            frames: 0,
            wrong_frames: 0,
        })
    }

    /// Forgets the last stage's frames.
    pub fn start_afresh(&mut self) {
        (self.read_back, self.awaited) = Default::default();
        (self.frames, self.wrong_frames) = (0, 0);
        if self.latest.is_ok() {
            self.latest = Err(Error::device("its first frame is on its way back"));
        }
    }

    /// Compares `scene`, unless an earlier frame is still on its way back. If it `may_wait`, as a run
    /// of fixed length does, the self-check takes no frames away.
    pub fn compare(&mut self, scene: &Scene, may_wait: bool) {
        if let Err(why) = self.advance(scene, may_wait) {
            self.latest = Err(why);
        }
    }

    fn advance(&mut self, scene: &Scene, may_wait: bool) -> Result {
        if let Some(opened) = self.opening.poll() {
            self.gpu.insert(opened?).set_spelling(self.spelling);
        }
        let Some(gpu) = &mut self.gpu else { return Ok(()) };
        if let Err(why) = second_gpu::check(gpu) {
            *self = Self::new(self.spelling)?;
            return Err(why);
        }
        if !self.read_back.is_busy() {
            if may_wait {
                gpu.prepare(scene)?;
            }
            self.awaited =
                Some((self.read_back.start(gpu, scene)?, self.reference.picture(scene)?));
        }
        if let Some(got) = self.read_back.poll().transpose()?
            && let Some((path, want)) = self.awaited.take()
        {
            let difference = Difference::between(&got, &want);
            self.latest = Ok(Pair { path, got, want, difference });
            self.frames += 1;
            self.wrong_frames += usize::from(difference.is_some());
        }
        Ok(())
    }

    pub fn is_amiss(&self) -> bool {
        self.latest.is_err() || self.wrong_frames > 0
    }

    pub fn headline(&self) -> String {
        let Ok(Pair { want, difference, .. }) = &self.latest else {
            return "No GPU picture to compare".into();
        };
        let wrong = difference.map_or(0, |difference| difference.count);
        format!("{} of {} pixels differ", grouped(wrong), grouped(want.pixels().len()))
    }

    pub fn detail(&self) -> String {
        let api = self.gpu.as_ref().and_then(Renderer::device).map_or("", second_gpu::api_name);
        match &self.latest {
            Ok(Pair { path, .. }) => format!(
                "The GPU ({path} on {api}) against the CPU. Frames compared: {}, with a difference: {}.",
                grouped(self.frames),
                grouped(self.wrong_frames)
            ),
            Err(why) => format!("That is because {why}."),
        }
    }

    /// Replaces the scene's draws by a dim picture of them, with any differing pixel in magenta. Two
    /// lenses show the same part of each renderer's picture: the first wrong pixel, or else `pointer`.
    pub fn draw(&self, scene: &mut Scene, tools: &Tools, pointer: Option<DVec2>) -> Result {
        let mut lenses = Vec::new();
        if let Ok(Pair { got, want, difference, .. }) = &self.latest {
            scene.clear();
            hang(scene, brightened(Difference::picture(got, want)), IVec2::ZERO, 1)?;
            let pointed = pointer.map_or(FIRST_SIGHT, |at| at.as_ivec2());
            let middle = difference.map_or(pointed, |difference| difference.first);
            let corner =
                (middle - LENS.as_ivec2() / 2).clamp(IVec2::ZERO, (SIZE - LENS).as_ivec2());
            let seen = Rect::new(corner.x, corner.y, LENS.x, LENS.y);
            scene.draw_box(tools.pen(INK), seen.grown(1))?;
            let last = CARD.max.x - 5 - (LENS.x * ENLARGEMENT) as i32;
            lenses
                .extend([("GPU", got.crop(seen), CARD.min.x + 5), ("CPU", want.crop(seen), last)]);
        }

        tools.card(scene, CARD, KEYCAP)?;
        for (name, picture, left) in lenses {
            let size = (LENS * ENLARGEMENT).as_ivec2();
            hang(scene, picture, IVec2::new(left, CARD.min.y + 5), ENLARGEMENT)?;
            let below = [left + size.x / 2, CARD.min.y + size.y + 9];
            scene.draw_text(tools.text(name, INK).at(below).align(Align::Center))?;
        }
        let tint = match &self.latest {
            Ok(pair) if pair.difference.is_none() => RIGHT,
            Ok(_) => WRONG,
            Err(_) => INK,
        };
        let (middle, headline) = (SIZE.x as i32 / 2, self.headline());
        let headline = tools.text(&headline, tint).scale(2).align(Align::Center);
        scene.draw_text(headline.at([middle, CARD.min.y + 7]))?;
        let detail = self.detail();
        let detail = tools.text(&detail, DIM).align(Align::Center).wrap(210);
        scene.draw_text(detail.at([middle, CARD.min.y + 31]))
    }
}

/// Lifts the greys to a dusky blue, in which a dark stage can still be played. Magenta stays.
fn brightened(mut picture: Image) -> Image {
    for pixel in picture.pixels_mut().iter_mut().filter(|pixel| **pixel != Color::MAGENTA) {
        let grey = pixel.g.saturating_mul(2);
        *pixel =
            Color::rgb(grey.saturating_add(8), grey.saturating_add(12), grey.saturating_add(24));
    }
    picture
}

/// Draws a picture that is needed for this frame alone.
fn hang(scene: &mut Scene, picture: Image, corner: IVec2, scale: u32) -> Result {
    let frame = scene.atlas().add_frame(&picture.into(), 0.0)?;
    let sprite = Sprite::new(frame).pivot([0.0, 0.0]).at(corner).scale(f64::from(scale));
    scene.draw(sprite.layer(Tools::LAYER))?;
    // The scene keeps it until it is cleared.
    scene.atlas().remove(frame)
}
