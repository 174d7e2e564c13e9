//! Shots that bounce stay in their rooms, by the recipe in the docs and by `Targets::bounce`.

use std::f64::consts::TAU;

use crate::*;

/// A wall as the tests know it: the points within `radius` of a box.
#[derive(Clone, Copy, Debug)]
struct Solid {
    min: DVec2,
    max: DVec2,
    radius: f64,
}

impl Solid {
    fn gap(&self, at: DVec2) -> f64 {
        let out = (self.min - at).max(at - self.max);
        out.max(DVec2::ZERO).length() + out.max_element().min(0.0) - self.radius
    }
}

/// A closed room with obstacles in it. Its middle is free, and nothing in it is 60 pixels from there.
struct Room {
    targets: Targets,
    solids: Vec<Solid>,
    middle: DVec2,
}

impl Room {
    const KINDS: usize = 5;

    fn new(rng: &mut Rng, atlas: &Atlas, kind: usize) -> Self {
        let middle = point(rng, 8e6).round() * f64::from(rng.bool());
        let mut room = Self { targets: Targets::new(atlas).unwrap(), solids: Vec::new(), middle };
        let around =
            |count: u32| (0..count).map(move |side| f64::from(side) * TAU / f64::from(count));
        match kind {
            // Boxes of any thickness, down to none, on the pixel grid or off it.
            0 => {
                let inner = if rng.bool() { 30.0 } else { between(rng, 25.0, 35.0) };
                for way in [DVec2::X, DVec2::Y, DVec2::NEG_X, DVec2::NEG_Y] {
                    let outer = inner + [0.0, 0.3, 1.0, 16.0][rng.usize(..4)];
                    room.add_box(way * inner - way.perp() * 50.0, way * outer + way.perp() * 50.0);
                }
            }
            // Circles that barely overlap, so that there are sharp wedges between them.
            1 => around(9).for_each(|angle| room.add_circle(DVec2::from_angle(angle) * 45.0, 15.5)),
            // Huge circles, whose slopes are too slight for a pixel to show.
            2 => around(4)
                .for_each(|angle| room.add_circle(DVec2::from_angle(angle) * 9030.0, 9000.0)),
            // One sprite: a diamond whose pixels share only corners.
            3 => {
                let on_line = |at: IVec2| (at - 40).abs().element_sum() == 40;
                let art = Image::from_fn([81, 81], |at| {
                    Color::WHITE.with_alpha(255 * u8::from(on_line(at)))
                });
                room.add_sprite(
                    atlas,
                    atlas.add_frame(&art.unwrap().into(), 0.0).unwrap().into(),
                    DVec2::ZERO,
                );
            }
            // Turned sprites.
            _ => {
                let (wall, turn) = (Sprite::new(block(atlas, [2, 64], Color::WHITE)), rng.f64());
                for angle in around(5).map(|angle| angle + turn) {
                    room.add_sprite(atlas, wall.angle(angle), DVec2::from_angle(angle) * 35.0);
                }
            }
        }
        for _ in 0..rng.u32(..3) {
            room.add_circle(DVec2::from_angle(rng.f64() * TAU) * 24.0, between(rng, 0.0, 9.0));
            let corner = DVec2::from_angle(rng.f64() * TAU) * 22.0;
            room.add_box(corner, corner + point(rng, 6.0));
        }
        room
    }

    fn add_box(&mut self, a: DVec2, b: DVec2) {
        let (a, b) = (self.middle + a, self.middle + b);
        self.targets.add_box(a, b).unwrap();
        self.solids.push(Solid { min: a.min(b), max: a.max(b), radius: 0.0 });
    }

    fn add_circle(&mut self, center: DVec2, radius: f64) {
        let center = self.middle + center;
        self.targets.add_circle(center, radius).unwrap();
        self.solids.push(Solid { min: center, max: center, radius });
    }

    fn add_sprite(&mut self, atlas: &Atlas, sprite: Sprite, at: DVec2) {
        let (sprite, mut stencils) = (sprite.at(self.middle + at), Stencils::new(atlas));
        self.targets.add_sprite(sprite).unwrap();
        let stencil = stencils.add(sprite).unwrap();
        let pixels = stencils.bounds(stencil).pixels().filter(|&at| stencils.covers(stencil, at));
        let solid = |at: IVec2| Solid { min: at.as_dvec2(), max: at.as_dvec2() + 1.0, radius: 0.0 };
        self.solids.extend(pixels.map(solid));
    }

    #[track_caller]
    fn assert_holds(&self, pool: &Pool, time: f64, radius: f64, case: &str) {
        for (id, shot) in pool.shots(time) {
            let gaps = self.solids.iter().map(|solid| solid.gap(shot.position) - radius);
            let gap = gaps.fold(f64::INFINITY, f64::min);
            let distance = shot.position.distance(self.middle);
            assert!(gap >= 0.0 && distance < 60.0, "{case}: {gap} at {time}: {id:?} {shot:?}");
        }
    }
}

/// The recipe of the docs. Gives the number of sweeps that it took.
fn reflect(targets: &mut Targets, pool: &mut Pool, sweep: Sweep, kept: f64) -> u32 {
    for round in 1..50_000 {
        let hits = targets.sweep(pool, sweep).unwrap();
        if hits.is_empty() {
            return round;
        }
        for hit in hits {
            let shot = pool.state(hit.shot, hit.time).unwrap();
            let velocity = shot.velocity.reflect(hit.normal) * kept;
            pool.redirect(hit.shot, hit.time, velocity, shot.acceleration).unwrap();
        }
    }
    panic!("it never ends: {:?}", targets.sweep(pool, sweep));
}

fn update(number: u32) -> Sweep {
    Sweep::new(WEEK + f64::from(number) * STEP, WEEK + f64::from(number + 1) * STEP)
}

/// Plays rooms of every kind at every speed. `step` is also given a restitution and a friction.
fn play_rooms(
    seed: u64,
    drag: f64,
    mut step: impl FnMut(&mut Targets, &mut Pool, Sweep, f64, f64),
) {
    let mut rng = Rng::with_seed(seed);
    for round in 0..60 {
        let (mut pool, dot) = dots(8);
        let mut room = Room::new(&mut rng, pool.atlas(), round % Room::KINDS);
        let speed = [0.5, 30.0, 300.0, 3000.0, 30_000.0, 170_000.0][rng.usize(..6)];
        let down = if rng.bool() { DVec2::Y } else { DVec2::from_angle(rng.f64() * TAU) };
        let pull = down * [0.0, 300.0, 2000.0, 30_000.0][rng.usize(..4)];
        let radius = [0.0, 0.0, 0.5, 2.0, 5.0][rng.usize(..5)];
        let (kept, friction) =
            ([0.0, 0.6, 0.9, 1.0][rng.usize(..4)], [0.0, 0.2, 2.0][rng.usize(..3)]);
        // Four fly along the axes or the diagonals, straight into corners.
        let shot = dot.at(room.middle).velocity([speed, 0.0]).acceleration(pull).drag(drag);
        pool.spawn_all(WEEK, shot.turned(f64::from(rng.bool()) * TAU / 8.0).ring(4)).unwrap();
        let shot = shot.at(room.middle + point(&mut rng, 3.0)).turned(rng.f64() * TAU);
        pool.spawn_all(WEEK, shot.ring(4)).unwrap();
        let case =
            format!("room {round}, speed {speed}, pull {pull}, radius {radius}, kept {kept}");
        for number in 0..if speed > 3000.0 { 12 } else { 150 } {
            step(&mut room.targets, &mut pool, update(number).radius(radius), kept, friction);
            room.assert_holds(&pool, WEEK + f64::from(number + 1) * STEP, radius, &case);
        }
        assert_eq!(
            pool.shots(WEEK + 2.5).count().max(8 * usize::from(speed > 3000.0)),
            8,
            "{case}"
        );
    }
}

#[test]
fn shots_that_are_reflected_at_each_hit_stay_in_their_rooms() {
    play_rooms(20, 0.0, |targets, pool, sweep, kept, _| _ = reflect(targets, pool, sweep, kept));
}

#[test]
fn shots_that_bounce_stay_in_their_rooms() {
    play_rooms(21, 0.0, |targets, pool, sweep, kept, friction| {
        let hits = targets.bounce(pool, sweep, Bounce::new(kept).friction(friction)).unwrap();
        assert!(hits.is_sorted_by_key(|hit| hit.time));
    });
}

#[test]
fn shots_under_drag_stay_in_their_rooms() {
    play_rooms(31, 4.0, |targets, pool, sweep, kept, _| _ = reflect(targets, pool, sweep, kept));
    for (seed, drag) in [(30, 0.2), (31, 4.0), (32, 60.0), (33, limits::DRAG)] {
        play_rooms(seed, drag, |targets, pool, sweep, kept, friction| {
            targets.bounce(pool, sweep, Bounce::new(kept).friction(friction)).unwrap();
        });
    }
}

#[test]
fn shots_that_skim_a_wall_stay_on_their_side() {
    let mut rng = Rng::with_seed(22);
    for round in 0..60 {
        let (mut pool, dot) = dots(20);
        let mut room = Room::new(&mut rng, pool.atlas(), [0, 2][round % 2]);
        let floor =
            room.targets.raycast(room.middle, room.middle + DVec2::Y * 50.0).unwrap().unwrap();
        for _ in 0..20 {
            let height = 0.015 + 0.1_f64.powf(between(&mut rng, 1.0, 4.0));
            let way = DVec2::from_angle(0.1_f64.powf(between(&mut rng, 1.0, 6.0)));
            let shot = dot
                .at(floor.point + floor.normal * height)
                .acceleration([0.0, [0.0, 300.0][rng.usize(..2)]]);
            let velocity =
                way.rotate(floor.normal.perp()) * 10_f64.powf(between(&mut rng, 0.0, 4.0));
            pool.spawn(WEEK, shot.velocity(velocity)).unwrap();
        }
        for number in 0..30 {
            if round % 4 < 2 {
                reflect(&mut room.targets, &mut pool, update(number), 1.0);
            } else {
                room.targets.bounce(&mut pool, update(number), Bounce::new(0.5)).unwrap();
            }
            room.assert_holds(
                &pool,
                WEEK + f64::from(number + 1) * STEP,
                0.0,
                &format!("room {round}"),
            );
        }
    }
}

#[test]
fn a_shot_that_ends_an_update_a_hair_short_of_a_wall_bounces_once() {
    let mut rng = Rng::with_seed(23);
    for _ in 0..2000 {
        let (mut pool, dot) = dots(1);
        let (mut targets, wall) = (Targets::new(pool.atlas()).unwrap(), 100.0 + rng.f64().max(0.5));
        targets.add_box([wall, -50.0], [wall + 1.0, 50.0]).unwrap();
        let id = pool.spawn(0.0, dot.velocity([wall - rng.f64() * 0.01, 0.0])).unwrap();
        for from in [0.0, 1.0] {
            reflect(&mut targets, &mut pool, Sweep::new(from, from + 1.0), 1.0);
        }
        assert_eq!(pool.redirections(), 1);
        assert!(pool.state(id, 2.0).unwrap().position.x.abs() < 0.1);
    }
}

#[test]
fn shots_that_start_inside_a_wall_come_out() {
    let mut rng = Rng::with_seed(24);
    for round in 0..40 {
        let (mut pool, dot) = dots(30);
        let mut targets = Targets::new(pool.atlas()).unwrap();
        match round % 2 {
            0 => targets.add_box([-8.0, -8.0], [8.0, 8.0]),
            _ => targets.add_sprite(block(pool.atlas(), [16, 16], Color::WHITE).into()),
        }
        .unwrap();
        for _ in 0..30 {
            let velocity = point(&mut rng, 300.0) * f64::from(rng.u8(..4) > 0);
            pool.spawn(WEEK, dot.at(point(&mut rng, 7.0)).velocity(velocity)).unwrap();
        }
        let (radius, mut by_hand) = ([0.0, 1.5][rng.usize(..2)], pool.clone());
        let first = targets.sweep(&by_hand, update(0).radius(radius)).unwrap().to_vec();
        assert_eq!(first.len(), 30);
        assert!(reflect(&mut targets, &mut by_hand, update(0).radius(radius), 1.0) < 8);
        assert_eq!(
            targets.sweep(&pool, update(0).radius(radius)).unwrap(),
            first,
            "after a rollback"
        );

        targets.bounce(&mut pool, update(0).radius(radius), Bounce::new(0.5)).unwrap();
        let wall = Solid { min: DVec2::splat(-8.0), max: DVec2::splat(8.0), radius };
        assert!(
            pool.shots(WEEK + STEP).all(|(_, shot)| (0.0..8.0).contains(&wall.gap(shot.position)))
        );
    }
}

#[test]
fn a_shot_that_crosses_a_gap_in_less_than_a_tick_stays_in_it() {
    let (mut pool, dot) = dots(8);
    let mut targets = Targets::new(pool.atlas()).unwrap();
    for side in [-1.0, 1.0] {
        targets.add_box([-1e4, side * 0.05], [1e4, side]).unwrap();
    }
    pool.spawn_all(WEEK, dot.velocity([0.0, 200_000.0]).ring(8)).unwrap();
    reflect(&mut targets, &mut pool, update(0), 1.0);
    assert_eq!(pool.shots(WEEK + STEP).filter(|(_, shot)| shot.position.y.abs() < 0.05).count(), 8);
}

#[test]
fn restitution_and_friction_follow_the_textbook() {
    let (mut pool, dot) = dots(2);
    let mut floor = Targets::new(pool.atlas()).unwrap();
    floor.add_box([-1e4, 0.0], [1e4, 1.0]).unwrap();
    let ball = pool.spawn(0.0, dot.at([0.0, -10.0]).velocity([80.0, 100.0])).unwrap();
    let puck = dot.at([0.0, -0.02]).velocity([90.0, 0.0]).acceleration([0.0, 300.0]);
    let puck = pool.spawn(0.0, puck).unwrap();
    let hits =
        floor.bounce(&mut pool, Sweep::new(0.0, 3.0), Bounce::new(0.5).friction(0.2)).unwrap();
    let [hit] = hits[..] else { panic!("{hits:?}") };
    assert_eq!((hit.shot, hit.normal), (ball, DVec2::NEG_Y));
    assert_eq!(pool.state(ball, 3.0).unwrap().velocity, DVec2::new(80.0 - 0.2 * 150.0, -50.0));
    let slid = pool.state(puck, 3.0).unwrap().position.x;
    assert!((slid - 90.0 * 90.0 / (2.0 * 0.2 * 300.0)).abs() < 1.5, "{slid}");
    assert_eq!(pool.resting_pull(puck), Some(DVec2::new(0.0, 300.0)));
}

#[test]
fn shots_come_to_a_full_stop_and_fall_when_the_floor_is_gone() {
    let mut rng = Rng::with_seed(25);
    for round in 0..4 * Room::KINDS {
        let (mut pool, dot) = dots(20);
        let mut room = Room::new(&mut rng, pool.atlas(), round % Room::KINDS);
        let shot = dot.at(room.middle).velocity(point(&mut rng, 200.0)).acceleration([0.0, 600.0]);
        pool.spawn_all(WEEK, shot.ring(20)).unwrap();
        let (bounce, radius) = (Bounce::new(0.5).friction(0.4), [0.0, 2.0][rng.usize(..2)]);
        for number in 0..300 {
            room.targets.bounce(&mut pool, update(number).radius(radius), bounce).unwrap();
        }
        let (redirections, resting) =
            (pool.redirections(), pool.shots(WEEK + 5.0).collect::<Vec<_>>());
        assert_eq!(room.targets.bounce(&mut pool, update(300).radius(radius), bounce).unwrap(), []);
        assert_eq!(pool.redirections(), redirections, "room {round}, radius {radius}");
        assert!(
            resting.len() == 20 && resting.iter().all(|(_, shot)| shot.velocity == DVec2::ZERO)
        );

        room.targets.clear();
        room.targets.bounce(&mut pool, update(301), bounce).unwrap();
        for (id, shot) in resting {
            let fall = pool.state(id, WEEK + 301.0 * STEP + 1.0).unwrap().position - shot.position;
            assert!(fall.distance([0.0, 300.0].into()) < 0.01, "{fall}");
        }
    }
}

#[test]
fn a_room_that_is_shaken_keeps_its_shots() {
    let mut rng = Rng::with_seed(26);
    for round in 0..12 {
        let (mut pool, dot) = dots(20);
        let mut targets = Targets::new(pool.atlas()).unwrap();
        let shot = dot.velocity(point(&mut rng, 100.0)).acceleration([0.0, 300.0]);
        pool.spawn_all(WEEK, shot.ring(20)).unwrap();
        let (wall, mut middle) =
            (Sprite::new(block(pool.atlas(), [4, 64], Color::WHITE)), DVec2::ZERO);
        for number in 0..120 {
            let movement = point(&mut rng, [0.0, 0.3, 15.0][number as usize / 20 % 3]);
            middle += movement;
            targets.clear();
            for way in [DVec2::X, DVec2::Y, DVec2::NEG_X, DVec2::NEG_Y] {
                let (at, along) = (middle + way * 22.0, way.perp() * 32.0 + way * 2.0);
                let wall = match round % 2 {
                    0 => targets.add_box(at - along, at + along),
                    _ => targets.add_sprite(wall.at(at).angle(way.to_angle())),
                };
                targets.set_movement(wall.unwrap(), movement).unwrap();
            }
            targets
                .bounce(&mut pool, update(number).radius(1.0), Bounce::new(0.4).friction(0.5))
                .unwrap();
            let drawn = if round % 2 == 0 { middle } else { middle.round() };
            for (_, shot) in pool.shots(WEEK + f64::from(number + 1) * STEP) {
                assert!(
                    (shot.position - drawn).abs().max_element() <= 19.0,
                    "{round} {number} {shot:?}"
                );
            }
        }
    }
}

#[test]
fn sweeps_of_two_sizes_that_take_turns_come_to_an_end() {
    let (mut pool, dot) = dots(1);
    let mut wall = Targets::new(pool.atlas()).unwrap();
    wall.add_box([-8.0, -8.0], [8.0, 8.0]).unwrap();
    pool.spawn(WEEK, dot.velocity([30.0, 0.0])).unwrap();
    let mut round = || {
        wall.sweep(&pool, update(0).graze(4.0)).unwrap();
        let Some(&hit) = wall.sweep(&pool, update(0)).unwrap().first() else { return true };
        let velocity = pool.state(hit.shot, hit.time).unwrap().velocity;
        pool.redirect(hit.shot, hit.time, velocity.reflect(hit.normal), [0.0; 2]).unwrap();
        false
    };
    assert!((0..8).any(|_| round()));
}

#[test]
fn steady_bouncing_allocates_nothing() {
    let (mut pool, dot) = dots(20);
    let mut room = Room::new(&mut Rng::with_seed(27), pool.atlas(), 0);
    let mut play = |number: u32| {
        if number.is_multiple_of(50) {
            pool.clear();
            let shots = dot.at(room.middle).velocity([200.0, 0.0]).ring(20);
            pool.emit(WEEK + f64::from(number) * STEP, shots).unwrap();
        }
        room.targets.bounce(&mut pool, update(number), Bounce::new(0.9)).unwrap();
    };
    (0..100).for_each(&mut play);
    assert_eq!(allocation_counter::measure(|| (100..200).for_each(play)).count_total, 0);
}

#[test]
fn a_bad_bounce_is_refused() {
    let (mut pool, _) = dots(1);
    let (mut targets, bounce) = (Targets::new(pool.atlas()).unwrap(), Bounce::new(0.5));
    refused(targets.bounce(&mut pool, update(0), Bounce::new(1.5)), &["restitution", "1.5"]);
    refused(targets.bounce(&mut pool, update(0), bounce.friction(f64::NAN)), &["friction", "NaN"]);
    refused(targets.bounce(&mut pool, update(0).piercing(true), bounce), &["pierce"]);
    refused(targets.bounce(&mut pool, Sweep::new(2.0, 1.0), bounce), &["end is 1"]);
    refused(targets.set_movement(0, [1.0, 0.0]), &["no target 0"]);
}
