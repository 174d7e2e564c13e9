//! A town of a thousand people, each dressed differently. Whoever leaves is replaced by a stranger.

mod streets;

use quarrel::*;
use streets::{BLOCKS, CROSSINGS, SQUARE, Streets, bounds, crossing};

use super::creator::clothes;
use super::{Action, Intent, Listing, SIZE, Setup, Stage, grouped};

pub const LISTING: Listing = Listing {
    name: "town",
    about: "A thousand people, each dressed differently. Their art is loaded as they come into view, within a budget of memory.",
    hint: "The arrows or a held click look about.",
    actions: &[BUDGET],
    sticks: &["Look"],
    opens: None,
    start,
};
const BUDGET: Action = Action::new(Key::KeyB, "Budget");

const PEOPLE: usize = 1000;
/// The layer of all that stands on the ground.
const STANDING: i32 = 1;
/// Bytes. The first is a little less than all of the art would take.
const BUDGETS: [usize; 3] = [768 << 10, 2 << 20, 0];
/// Pixels a second that the camera pans at.
const PAN: f64 = 220.0;
const STEPS: [IVec2; 4] = [IVec2::X, IVec2::Y, IVec2::NEG_X, IVec2::NEG_Y];

struct Walker {
    character: Character,
    at: DVec2,
    /// The crossing that it is making for.
    goal: IVec2,
    /// Pixels from the middle of the street.
    lane: DVec2,
    /// Pixels a second.
    speed: f64,
    walked: f64,
    /// Seconds that it has yet to stand.
    rest: f64,
}

struct Town {
    streamer: Streamer,
    wardrobe: Wardrobe,
    streets: Streets,
    walkers: Vec<Walker>,
    arrivals: usize,
    /// An index into [`BUDGETS`].
    budget: usize,
    /// The middle of the view.
    focus: DVec2,
    random: fastrand::Rng,
    unattended: bool,
}

fn start(setup: &Setup<'_>) -> Result<Box<dyn Stage>> {
    let (streamer, mut random) =
        (Streamer::new(setup.atlas, BUDGETS[0]), fastrand::Rng::with_seed(6));
    let wardrobe = clothes::open(&streamer)?;
    let resident = |_| {
        let from = IVec2::new(random.i32(0..=BLOCKS.x), random.i32(0..=BLOCKS.y));
        let mut walker = Walker::new(&wardrobe, from, next_stop(from, &mut random), &mut random);
        walker.at = walker.at.lerp(walker.target(), random.f64());
        walker
    };
    Ok(Box::new(Town {
        walkers: (0..PEOPLE).map(resident).collect(),
        streets: Streets::new(setup.atlas, &mut random)?,
        streamer,
        wardrobe,
        arrivals: PEOPLE,
        budget: 0,
        focus: tour(0.0),
        random,
        unattended: true,
    }))
}

/// Where the camera looks when left to itself: round and about the square.
fn tour(time: f64) -> DVec2 {
    let swing = DVec2::new(libm::sin(time * 0.07), libm::sin(time * 0.11));
    crossing(SQUARE).midpoint(crossing(SQUARE + 1)) + swing * DVec2::new(380.0, 240.0)
}

/// Along a street, which may lead out of town, or across the square.
fn next_stop(from: IVec2, random: &mut fastrand::Rng) -> IVec2 {
    if Rect::new(SQUARE.x, SQUARE.y, 2, 2).contains(from) && random.u32(..3) == 0 {
        return 2 * SQUARE + 1 - from;
    }
    from + STEPS[random.usize(..STEPS.len())]
}

impl Walker {
    fn new(wardrobe: &Wardrobe, from: IVec2, goal: IVec2, random: &mut fastrand::Rng) -> Self {
        let lane = DVec2::new(random.f64(), random.f64()) * 38.0 - DVec2::new(19.0, 15.0);
        Self {
            character: Character::new(wardrobe.random_outfit(random.u64(..))),
            at: crossing(from) + lane,
            goal,
            lane,
            speed: 18.0 + random.f64() * 20.0,
            walked: random.f64() * 100.0,
            rest: 0.0,
        }
    }

    fn target(&self) -> DVec2 {
        crossing(self.goal) + self.lane
    }

    fn walk(&mut self, seconds: f64, random: &mut fastrand::Rng) -> Result {
        self.rest -= seconds;
        if self.rest > 0.0 {
            return self.character.play("stand", 0.0);
        }
        let (target, stride) = (self.target(), self.speed * seconds);
        self.character.face(target - self.at);
        (self.at, self.walked) = (self.at.move_towards(target, stride), self.walked + stride);
        if self.at == target {
            self.goal = next_stop(self.goal, random);
        } else if random.f64() < seconds / 20.0 {
            self.rest = 1.0 + random.f64() * 2.0;
        }
        // The walk is timed for 28 pixels a second.
        self.character.play("walk", self.walked / 28.0)
    }
}

impl Stage for Town {
    fn update(&mut self, host: &mut Host, intent: &Intent) -> Result {
        let (unattended, outskirts) = (intent.is_unattended(), bounds().grown(24));
        for walker in &mut self.walkers {
            walker.walk(host.step(), &mut self.random)?;
            if !outskirts.contains(walker.at.as_ivec2()) && !CROSSINGS.contains(walker.goal) {
                let gate = walker.goal.clamp(IVec2::ZERO, BLOCKS);
                *walker = Walker::new(&self.wardrobe, walker.goal, gate, &mut self.random);
                self.arrivals += 1;
            }
        }
        if intent.asks(BUDGET) {
            self.budget = (self.budget + 1) % BUDGETS.len();
            self.streamer.set_budget(BUDGETS[self.budget]);
        }

        let half = SIZE.as_dvec2() / 2.0;
        let held = intent.pointer().filter(|_| intent.is_holding());
        let pull = held.map_or(DVec2::ZERO, |pointer| pointer / half - 1.0);
        let panned = self.focus + (intent.steer() + pull) * PAN * host.step();
        let focus = if unattended { tour(host.time()) } else { panned };
        self.focus = focus.clamp(bounds().min.as_dvec2() + half, bounds().max.as_dvec2() - half);
        self.unattended = unattended;
        Ok(())
    }

    fn draw(&mut self, scene: &mut Scene, host: &Host) -> Result {
        clothes::stream(&self.streamer, self.unattended)?;
        scene.set_camera(Camera::at(self.focus - SIZE.as_dvec2() / 2.0))?;
        scene.set_layer(STANDING, Layer::Y_SORTED)?;
        scene.draw_map(&self.streets.ground, [0.0, 0.0], host.time())?;
        for &(frame, at) in &self.streets.props {
            scene.draw(Sprite::new(frame).at(at).layer(STANDING))?;
        }
        // Drawing is what asks for art, so those far out of sight are left out.
        let near = scene.visible(STANDING)?.grown(48);
        for Walker { character, at, .. } in &mut self.walkers {
            if near.contains(at.as_ivec2()) {
                scene.draw_character(character.sprite().at(*at).layer(STANDING), character)?;
            }
        }
        Ok(())
    }

    fn status(&self) -> String {
        let (resident, budget) = (self.streamer.stats().resident_bytes, BUDGETS[self.budget]);
        let gone = self.arrivals - PEOPLE;
        format!(
            "{} people, {gone} gone, {} KiB of art, budget {}",
            grouped(PEOPLE),
            resident >> 10,
            budget >> 10
        )
    }
}
