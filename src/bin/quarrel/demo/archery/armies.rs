//! Two armies behind the forest trade volleys. Nothing looks at their arrows once they are fired.

use quarrel::ballistics::Aim;
use quarrel::*;

use super::layer;

/// Seconds between volleys, and arrows in each.
const INTERVAL: f64 = 0.8;
const VOLLEY: u32 = 260;
/// The y at which arrows come out of the forest.
const TREES: f64 = 222.0;

pub struct Armies {
    pool: Pool,
    dart: Look,
    rng: fastrand::Rng,
    /// The next volley's number. The first few were fired before the stage began.
    volley: i32,
}

impl Armies {
    pub fn new(atlas: &Atlas) -> Result<Self> {
        let dart =
            Image::from_fn([5, 1], |at| Color::hex(if at.x == 4 { 0x2c1d3d } else { 0x633768 }))?;
        let mut pool = Pool::new(atlas, 8192)?;
        let dart = pool.add_look(atlas.add_frame(&dart.into(), 0.0)?)?;
        Ok(Self { pool, dart, rng: fastrand::Rng::with_seed(7), volley: -11 })
    }

    pub fn update(&mut self, now: f64) -> Result {
        while f64::from(self.volley) * INTERVAL <= now {
            let late = f64::from(self.volley) * INTERVAL - now;
            let (from, to, height) =
                if self.volley % 2 == 0 { (520.0, -10.0, 96.0) } else { (60.0, 600.0, 72.0) };
            for _ in 0..VOLLEY {
                // The sum of two is thickest in the middle.
                let mut about =
                    |middle: f64, reach: f64| middle + reach * (self.rng.f64() - self.rng.f64());
                let aim = Aim::new([about(from, 110.0), TREES], [about(to, 110.0), TREES]);
                let arc = aim.gravity(17.0).with_apex(about(height, 48.0))?;
                let shot = Shot::new(self.dart).along(arc).life(arc.duration);
                self.pool.spawn(now, shot.delay(about(late + 0.6, 0.6)))?;
            }
            self.volley += 1;
        }
        Ok(())
    }

    pub fn in_the_air(&self, now: f64) -> usize {
        self.pool.shots(now).count()
    }

    pub fn draw(&self, scene: &mut Scene, time: f64) -> Result {
        scene.draw_pool(&self.pool, time, layer::ARMIES)
    }
}
