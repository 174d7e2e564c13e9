//! The pool: which shot is in which slot.

use glam::{DVec2, IVec2};

use super::looks::LookInfo;
use super::path::restart_origin;
use super::rest::Resting;
use super::shot::{life_ticks, longest_life_ticks, set_motion};
use super::vacancies::Vacancies;
use crate::draw::blend::modulate;
use crate::draw::flight::Flight;
use crate::draw::records::HEADED;
use crate::draw::slots::PoolView;
use crate::math::fixed::ANGLE_MASK;
use crate::math::quantize::{self, STEPS_PER_RADIAN, TICKS};
use crate::scene::gallery::KeptArt;
use crate::{Atlas, Color, Error, Result, Shot, ShotId, ShotState, limits};

/// Projectiles that cost nothing while they fly: renderers work out where each one is from the time.
///
/// The pool has no clock. Every call is told the time, in seconds, so any moment can be drawn or
/// asked about. A clone shares its memory until either changes, which makes rollback cheap.
///
/// ```
/// # use quarrel::*;
/// # let atlas = Atlas::new();
/// # let arrow = atlas.add(&Image::from_fn([9, 3], |_| Color::WHITE)?.into())?.frame(0)?;
/// # let mut scene = Scene::new(&atlas, [320, 180])?;
/// let mut pool = Pool::new(&atlas, 10_000)?;
/// let look = pool.add_look(arrow)?;
/// let lob = Shot::new(look).at([10.0, 150.0]).velocity([120.0, -200.0]).acceleration([0.0, 300.0]);
/// let id = pool.spawn(0.0, lob.life(2.0))?;
/// assert_eq!(pool.state(id, 1.0).unwrap().position, [130.0, 100.0].into());
/// scene.draw_pool(&pool, 1.0, 0)?;
/// # Ok::<(), quarrel::Error>(())
/// ```
#[derive(Clone)]
pub struct Pool {
    pub(crate) view: PoolView,
    pub(super) looks: Vec<LookInfo>,
    pub(super) art: KeptArt,
    capacity: usize,
    last_serial: u32,
    vacancies: Vacancies,
    pub(super) resting: Resting,
    redirections: u64,
}

impl Pool {
    /// An empty pool for at most `capacity` shots at a time. It takes memory only as it fills.
    pub fn new(atlas: &Atlas, capacity: usize) -> Result<Self> {
        if capacity > limits::SHOTS {
            let allowed = format_args!("at most {}", limits::SHOTS);
            return Err(Error::out_of_range("the pool's capacity", capacity, allowed));
        }
        Ok(Self {
            view: PoolView::new(),
            looks: Vec::new(),
            art: KeptArt::new(atlas),
            capacity,
            last_serial: 0,
            vacancies: Vacancies::default(),
            resting: Resting::default(),
            redirections: 0,
        })
    }

    /// The atlas that its looks come from.
    pub fn atlas(&self) -> &Atlas {
        self.art.atlas()
    }

    /// The most shots that it can hold.
    pub fn capacity(&self) -> usize {
        self.capacity
    }

    /// How many more shots can be spawned at `now`.
    pub fn room(&self, now: f64) -> Result<usize> {
        Ok(self.room_up_to(usize::MAX, quantize::ticks("the time", now)?))
    }

    /// Fires a shot at `now`. It takes the lowest slot whose shot has died by then.
    pub fn spawn(&mut self, now: f64, shot: Shot) -> Result<ShotId> {
        let tick = quantize::ticks("the time", now)?;
        let flight = shot.flight(now, self.look_info(shot.look)?)?;
        let slot = self.vacancies.lowest(&self.view, tick);
        self.insert(slot, flight)
    }

    /// Fires all the shots at `now`, or after an error, none of them. To fire as many as fit,
    /// `take` the pool's [`room`](Self::room).
    pub fn spawn_all(
        &mut self,
        now: f64,
        shots: impl IntoIterator<Item = Shot>,
    ) -> Result<Vec<ShotId>> {
        let tick = quantize::ticks("the time", now)?;
        let shots = shots.into_iter().take(self.capacity + 1);
        let flights = shots.map(|shot| shot.flight(now, self.look_info(shot.look)?));
        let flights = flights.collect::<Result<Vec<_>>>()?;
        let room = self.room_up_to(flights.len(), tick);
        if room < flights.len() {
            return Err(self.too_many(self.capacity - room + flights.len()));
        }
        let insert = |flight| {
            let slot = self.vacancies.lowest(&self.view, tick);
            self.insert(slot, flight)
        };
        flights.into_iter().map(insert).collect()
    }

    /// Fires a shot without reusing the slot of one that has died.
    #[cfg(feature = "scene-file")]
    pub(crate) fn append(&mut self, now: f64, shot: Shot) -> Result<ShotId> {
        self.insert(self.view.len(), shot.flight(now, self.look_info(shot.look)?)?)
    }

    /// Counts the free slots, but stops once there are `enough`.
    fn room_up_to(&self, enough: usize, now: i64) -> usize {
        let mut counts = self.vacancies.counts(&self.view, now);
        let mut room = self.capacity - self.view.len() as usize;
        while room < enough
            && let Some(count) = counts.next()
        {
            room += count;
        }
        room
    }

    fn insert(&mut self, slot: u32, flight: Flight) -> Result<ShotId> {
        if slot as usize == self.capacity {
            return Err(self.too_many(self.capacity + 1));
        }
        self.last_serial = self.last_serial.checked_add(1).unwrap_or(1);
        self.write(slot, flight, self.last_serial);
        self.resting.end(slot);
        Ok(self.view.id_at(slot))
    }

    fn too_many(&self, count: usize) -> Error {
        let most = self.capacity;
        Error::pool_full(format!(
            "the number of shots is {count}, but it must be at most the pool's capacity of {most}"
        ))
    }

    /// Takes a shot away, at all times. Says whether it was there.
    pub fn remove(&mut self, id: ShotId) -> bool {
        let present = self.flight(id).is_some();
        if present {
            self.view.set(id.slot, Flight::default(), 0);
            self.vacancies.note(id.slot, i64::MIN);
            self.resting.end(id.slot);
        }
        present
    }

    /// Takes every shot away. The looks stay.
    pub fn clear(&mut self) {
        self.view.clear();
        self.resting.clear();
        self.vacancies = Vacancies::default();
        self.looks.iter_mut().for_each(|look| look.last_death = [i64::MIN; 2]);
    }

    /// Starts a new arc from where the shot is at `now`. Its spin, animation and time of death go
    /// on, though it ends sooner if it would pass the limit on speed. With no velocity it keeps
    /// its heading, as an arrow does in a wall.
    ///
    /// Times before `now` no longer show it: clone the pool to keep its past.
    pub fn redirect(
        &mut self,
        id: ShotId,
        now: f64,
        velocity: impl Into<DVec2>,
        acceleration: impl Into<DVec2>,
    ) -> Result {
        let (mut flight, age) = self.restarted(id, now)?;
        set_motion(&mut flight, velocity.into(), acceleration.into())?;
        flight.life = (self.view.flight(id.slot).life - age).min(longest_life_ticks(&flight));
        self.write(id.slot, flight, id.serial);
        self.resting.end(id.slot);
        self.redirections += 1;
        Ok(())
    }

    /// How many times its shots have been redirected. A clone starts from the same count.
    pub fn redirections(&self) -> u64 {
        self.redirections
    }

    /// Moves a shot to `at` at the time `now`, and lets it go on as it was going. As after a
    /// [`redirect`](Self::redirect), earlier times no longer show it.
    pub fn relocate(&mut self, id: ShotId, now: f64, at: impl Into<DVec2>) -> Result {
        let at = quantize::both_within("the position", at.into(), limits::WORLD)?;
        let (mut flight, age) = self.restarted(id, now)?;
        let old = self.view.flight(id.slot);
        (flight.velocity, flight.life) = (old.velocity_at(age).into(), old.life - age);
        flight.origin = (at * 256.0).round().as_ivec2().into();
        self.write(id.slot, flight, id.serial);
        Ok(())
    }

    /// Makes a living shot vanish `life` seconds after `now`.
    pub fn set_life(&mut self, id: ShotId, now: f64, life: f64) -> Result {
        let (mut flight, age) = self.living(id, now)?;
        life_ticks(&Flight::default(), life)?;
        flight.life = life_ticks(&flight, f64::from(age) / TICKS + life)?;
        self.write(id.slot, flight, id.serial);
        Ok(())
    }

    /// Changes a shot's tint, at all times.
    pub fn set_tint(&mut self, id: ShotId, tint: Color) -> Result {
        let mut flight = *self.flight(id).ok_or_else(|| gone(id))?;
        flight.tint =
            modulate(tint.word(), self.looks[self.look_at_row(flight.era_kind >> 16)].tint);
        self.write(id.slot, flight, id.serial);
        Ok(())
    }

    /// What the shot is doing at `time`, exactly as it is drawn, or `None` if it is not alive then.
    pub fn state(&self, id: ShotId, time: f64) -> Option<ShotState> {
        let (flight, age) = self.living(id, time).ok()?;
        Some(self.state_of(&flight, age))
    }

    /// Every shot that is alive at `time`, in slot order.
    pub fn shots(&self, time: f64) -> impl Iterator<Item = (ShotId, ShotState)> {
        let now = quantize::ticks("the time", time).unwrap_or(i64::MAX / 2);
        self.view.slots_alive(now).filter_map(move |slot| {
            let flight = self.view.flight(slot);
            Some((self.view.id_at(slot), self.state_of(flight, flight.age(now)?)))
        })
    }

    fn flight(&self, id: ShotId) -> Option<&Flight> {
        (self.view.id_at(id.slot) == id).then(|| self.view.flight(id.slot))
    }

    fn living(&self, id: ShotId, time: f64) -> Result<(Flight, u32)> {
        let now = quantize::ticks("the time", time)?;
        let flight = self.flight(id).ok_or_else(|| gone(id))?;
        let age = flight.age(now).ok_or_else(|| {
            Error::not_found(format!("the shot in slot {} is not alive at {time} seconds", id.slot))
        })?;
        Ok((*flight, age))
    }

    fn state_of(&self, flight: &Flight, age: u32) -> ShotState {
        let angle = flight.angle_at(age, &flight.kind(self.view.details()));
        ShotState {
            look: self.look_handle(self.look_at_row(flight.era_kind >> 16)),
            position: flight.position_at(age).as_dvec2() / 4_294_967_296.0,
            velocity: flight.velocity_at(age).as_dvec2() / 4096.0,
            acceleration: IVec2::from(flight.acceleration).as_dvec2() / 65536.0,
            angle: f64::from(angle) / STEPS_PER_RADIAN,
            life: f64::from(flight.life - age) / TICKS,
        }
    }

    /// The shot born anew at `now`, with the place, turn and frame that it has then, and its age.
    fn restarted(&self, id: ShotId, now: f64) -> Result<(Flight, u32)> {
        let (old, age) = self.living(id, now)?;
        let (kind, position) = (old.kind(self.view.details()), old.position_at(age));
        quantize::both_within(
            "the shot's position",
            position.as_dvec2() / 4_294_967_296.0,
            limits::WORLD,
        )?;
        let mut flight = Flight { origin: restart_origin(&old, age).as_ivec2().into(), ..old };
        flight.set_birth(old.birth() + i64::from(age));
        let mut angle = old.angle_at(age, &kind);
        if kind.flags & HEADED != 0 {
            (angle, flight.spin) = (old.angle_phase & ANGLE_MASK, old.heading_at(age) as i32);
        }
        flight.angle_phase = angle | old.phase_at(age, &kind).saturating_add(1 << 19) & !ANGLE_MASK;
        Ok((flight, age))
    }

    fn write(&mut self, slot: u32, flight: Flight, serial: u32) {
        self.view.set(slot, flight, serial);
        self.vacancies.note(slot, flight.free_from());
        let look = self.look_at_row(flight.era_kind >> 16);
        let last_death = &mut self.looks[look].last_death[usize::from(flight.tint >> 24 != 255)];
        *last_death = flight.death().max(*last_death);
    }
}

fn gone(id: ShotId) -> Error {
    Error::stale(format!("the shot of slot {} is gone, or belongs to another pool", id.slot))
}

impl std::fmt::Debug for Pool {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "Pool({} of {} slots used)", self.view.len(), self.capacity)
    }
}
