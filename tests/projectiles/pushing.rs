//! Moving targets that push, carry and crush bouncing shots.

use std::f64::consts::TAU;

use crate::*;

fn update(number: u32) -> Sweep {
    Sweep::new(WEEK + f64::from(number) * STEP, WEEK + f64::from(number + 1) * STEP)
}

fn after(number: u32) -> f64 {
    WEEK + f64::from(number + 1) * STEP
}

fn any<T: Copy>(rng: &mut Rng, choices: &[T]) -> T {
    choices[rng.usize(..choices.len())]
}

#[test]
fn a_moving_wall_keeps_shots_ahead_of_it_under_any_drag() {
    let mut rng = Rng::with_seed(40);
    for round in 0..300 {
        let (mut pool, dot) = dots(1);
        let mut targets = Targets::new(pool.atlas()).unwrap();
        let drag = any(&mut rng, &[0.0, 0.5, 4.0, 60.0, limits::DRAG]);
        let step = any(&mut rng, &[0.01, 0.3, 2.0, 15.0, 200.0]);
        let (radius, pull) = (any(&mut rng, &[0.0, 2.0]), any(&mut rng, &[0.0, 300.0]));
        let bounce =
            Bounce::new(any(&mut rng, &[0.0, 0.5, 1.0])).friction(any(&mut rng, &[0.0, 0.5]));
        let shot = dot.at([radius + 0.1, -radius - 0.1]).acceleration([0.0, pull]).drag(drag);
        let id = pool.spawn(WEEK, shot).unwrap();
        let case = format!("{round}: drag {drag}, step {step}, r {radius}, pull {pull} {bounce:?}");
        for number in 0..30 {
            let front = step * f64::from(number + 1);
            targets.clear();
            targets.add_box([-1e5, 0.0], [1e5, 1.0]).unwrap();
            let wall = targets.add_box([front - 1.0, -1e4], [front, 0.0]).unwrap();
            targets.set_movement(wall, [step, 0.0]).unwrap();
            targets.bounce(&mut pool, update(number).radius(radius), bounce).unwrap();
            let at = pool.state(id, after(number)).unwrap().position;
            assert!(
                at.x - radius >= front && at.y + radius <= 0.0,
                "{case}: {at} at {number} front {front}"
            );
        }
    }
}

#[test]
fn a_crushed_shot_is_squeezed_out_and_never_through_a_still_wall() {
    let mut rng = Rng::with_seed(41);
    for round in 0..100 {
        let (mut pool, dot) = dots(1);
        let mut targets = Targets::new(pool.atlas()).unwrap();
        let (radius, pull) = (any(&mut rng, &[0.0, 2.0]), any(&mut rng, &[0.0, 300.0]));
        let step = any(&mut rng, &[0.3, 2.0, 15.0]);
        let bounce =
            Bounce::new(any(&mut rng, &[0.0, 0.5, 1.0])).friction(any(&mut rng, &[0.0, 0.5]));
        let shot = dot.at([between(&mut rng, -9.0, 9.0), -3.0]).acceleration([0.0, pull]);
        let id = pool.spawn(WEEK, shot).unwrap();
        let case = format!("{round}: step {step}, r {radius}, pull {pull} {bounce:?}");
        let mut bottom = -8.0_f64;
        for number in 0..40 {
            let movement = (bottom + step).min(0.0) - bottom;
            bottom += movement;
            targets.clear();
            targets.add_box([-1e6, 0.0], [1e6, 1.0]).unwrap();
            let press = targets.add_box([-16.0, bottom - 32.0], [16.0, bottom]).unwrap();
            targets.set_movement(press, [0.0, movement]).unwrap();
            targets.bounce(&mut pool, update(number).radius(radius), bounce).unwrap();
            let at = pool.state(id, after(number)).expect(&case).position;
            let gap = at.distance(at.clamp([-16.0, bottom - 32.0].into(), [16.0, bottom].into()));
            assert!(gap > 0.0 && gap >= radius && at.y + radius <= 0.0, "{case}: {at} at {number}");
        }
    }
}

#[test]
fn a_shot_that_is_pushed_along_against_its_drag_makes_one_impact() {
    for drag in [0.5, 4.0, 60.0] {
        let (mut pool, dot) = dots(1);
        let (mut targets, mut impacts) = (Targets::new(pool.atlas()).unwrap(), 0);
        pool.spawn(WEEK, dot.at([1.0, 0.0]).drag(drag)).unwrap();
        for number in 0..60 {
            targets.clear();
            let wall = targets.add_box([-9.0, -9.0], [2.0 * f64::from(number + 1), 9.0]).unwrap();
            targets.set_movement(wall, [2.0, 0.0]).unwrap();
            impacts += targets.bounce(&mut pool, update(number), Bounce::new(0.0)).unwrap().len();
        }
        assert_eq!(impacts, 1, "drag {drag}");
    }
}

#[test]
fn a_shot_that_is_reflected_as_a_moving_wall_sees_it_stays_ahead() {
    for (step, pull) in [(0.3, 0.0), (0.3, -300.0), (15.0, 0.0), (15.0, -300.0)] {
        let (mut pool, dot) = dots(1);
        let mut targets = Targets::new(pool.atlas()).unwrap();
        let id = pool.spawn(WEEK, dot.at([3.0, 0.0]).acceleration([pull, 0.0])).unwrap();
        let (movement, own) = (DVec2::X * step, DVec2::X * step / STEP);
        for number in 0..60 {
            let front = step * f64::from(number + 1);
            targets.clear();
            let wall = targets.add_box([front - 4.0, -9.0], [front, 9.0]).unwrap();
            targets.set_movement(wall, movement).unwrap();
            while let [hit] = targets.sweep(&pool, update(number)).unwrap() {
                let velocity = pool.state(id, hit.time).unwrap().velocity;
                pool.redirect(
                    id,
                    hit.time,
                    (velocity - own).reflect(hit.normal) + own,
                    [pull, 0.0],
                )
                .unwrap();
            }
            assert!(pool.state(id, after(number)).unwrap().position.x > front);
        }
    }
}

#[test]
fn movements_that_are_set_between_searches_count_like_any_others() {
    let mut rng = Rng::with_seed(42);
    let (mut pool, dot) = dots(200);
    pool.emit(WEEK, dot.scatter(200, 1).in_circle(100.0).spread(7.0).speed(0.0..3000.0)).unwrap();
    let nothing = Sprite::new(block(pool.atlas(), [1, 1], Color::WHITE)).scale([0.0; 2]);
    let add = |targets: &mut Targets, center: Option<DVec2>| match center {
        Some(center) => targets.add_circle(center, 3.0).unwrap(),
        None => targets.add_sprite(nothing).unwrap(),
    };
    let (mut targets, mut added) = (Targets::new(pool.atlas()).unwrap(), Vec::new());
    for _ in 0..150 {
        let center = (rng.u8(..4) > 0).then(|| point(&mut rng, 100.0));
        add(&mut targets, center);
        added.push((center, DVec2::ZERO));
        targets.raycast([0.0, 0.0], [9.0, 9.0]).unwrap();
        for _ in 0..rng.u8(..3) {
            let target = added.len() - 1 - (rng.usize(..added.len()) >> rng.u8(..8));
            added[target].1 = point(&mut rng, 40.0);
            targets.set_movement(target, added[target].1).unwrap();
        }
        let mut afresh = Targets::new(pool.atlas()).unwrap();
        for &(center, movement) in &added {
            let target = add(&mut afresh, center);
            afresh.set_movement(target, movement).unwrap();
        }
        let met = |targets: &mut Targets| {
            let hits = targets.sweep(&pool, update(0).piercing(true)).unwrap();
            let mut met: Vec<_> = hits.iter().map(|hit| (hit.shot.slot(), hit.target)).collect();
            met.sort_unstable();
            met
        };
        assert_eq!(met(&mut targets), met(&mut afresh));
    }
}
/// Adds a closed room of thin boxes, of circles with sharp wedges between them, or of one sprite.
fn add_room(targets: &mut Targets, kind: usize, middle: DVec2, diamond: Frame) -> Vec<usize> {
    let around = |count: u32| {
        (0..count).map(move |side| DVec2::from_angle(f64::from(side) * TAU / f64::from(count)))
    };
    let walls: Result<_> = match kind {
        0 => around(4)
            .map(|way| (middle + way * 15.0, way.perp() * 32.0 + way * 0.5))
            .map(|(at, along)| targets.add_box(at - along, at + along))
            .collect(),
        1 => around(9).map(|way| targets.add_circle(middle + way * 22.5, 7.8)).collect(),
        _ => targets.add_sprite(Sprite::new(diamond).at(middle)).map(|wall| vec![wall]),
    };
    walls.unwrap()
}

#[test]
fn a_room_that_travels_keeps_its_shots() {
    let mut rng = Rng::with_seed(43);
    let is_wall = |at: IVec2| (at - 20).abs().element_sum() >= 19;
    let art = Image::from_fn([41, 41], |at| Color::WHITE.with_alpha(255 * u8::from(is_wall(at))));
    let art = art.unwrap().into();
    for round in 0..240 {
        let (mut pool, dot) = dots(6);
        let mut targets = Targets::new(pool.atlas()).unwrap();
        let (kind, diamond) = (round % 3, pool.atlas().add_frame(&art, 0.0).unwrap());
        let drag = any(&mut rng, &[0.0, 0.5, 4.0, 60.0]);
        let step = any(&mut rng, &[0.02, 0.3, 2.0, 15.0]);
        let (radius, pull) = (any(&mut rng, &[0.0, 2.0]), any(&mut rng, &[0.0, 300.0]));
        let bounce =
            Bounce::new(any(&mut rng, &[0.0, 0.5, 0.9])).friction(any(&mut rng, &[0.0, 0.5]));
        let shot = dot.velocity(point(&mut rng, 200.0)).acceleration([0.0, pull]).drag(drag);
        pool.spawn_all(WEEK, shot.ring(6)).unwrap();
        let (mut middle, mut movement) = (DVec2::ZERO, DVec2::ZERO);
        for number in 0..60 {
            if number % 20 == 0 {
                // A sprite stands on whole pixels.
                movement = point(&mut rng, step).map(|x| if kind == 2 { x.round() } else { x });
            }
            middle += movement;
            targets.clear();
            for wall in add_room(&mut targets, kind, middle, diamond) {
                targets.set_movement(wall, movement).unwrap();
            }
            targets.bounce(&mut pool, update(number).radius(radius), bounce).unwrap();
            for (_, ShotState { position, .. }) in pool.shots(after(number)) {
                let wall = targets.raycast(position, position).unwrap();
                let at = position - middle;
                assert!(wall.is_none() && at.length() < 22.0, "{round}: {at} at {number}");
            }
        }
    }
}
