//! Where a shot is, which way it points and which frame it shows.

use std::f64::consts::{FRAC_PI_2, FRAC_PI_4, PI, TAU};

use crate::*;

#[track_caller]
fn assert_angle(got: f64, want: f64) {
    assert!(((got - want + PI).rem_euclid(TAU) - PI).abs() < 1e-4, "{got} is not {want}");
}

#[test]
fn a_minute_at_the_limits_stays_within_a_pixel_at_any_date() {
    let (mut rng, (mut pool, dot)) = (Rng::with_seed(1), dots(1));
    for round in 0..3000 {
        let born = [0.0, WEEK, -WEEK, limits::TIME - 100.0][round % 4] + rng.f64();
        let from = point(&mut rng, limits::WORLD);
        let mut velocity = point(&mut rng, limits::SPEED);
        if round % 3 == 0 {
            velocity = velocity.signum() * limits::SPEED;
        }
        // The speed limit holds throughout, so the hardest pull allows only a shorter life.
        let life = if round % 5 == 0 { 7.0 } else { 60.0 };
        let pull = ((point(&mut rng, limits::SPEED - 1.0) - velocity) / life)
            .clamp(DVec2::splat(-limits::ACCELERATION), DVec2::splat(limits::ACCELERATION));
        pool.clear();
        let shot = dot.at(from).velocity(velocity).acceleration(pull).life(life);
        let id = pool.spawn(born, shot).unwrap();
        for age in [0.0, life * rng.f64(), life - 1e-5] {
            let drawn = (pool.state(id, born + age).unwrap().position + 0.5).floor();
            let error = drawn - (from + velocity * age + pull * (age * age / 2.0));
            assert!(error.abs().max_element() < 0.8, "{shot:?} at {age}: {error}");
        }
    }
}

#[test]
fn a_shot_is_drawn_as_the_sprite_that_its_state_describes() {
    let (mut rng, atlas) = (Rng::with_seed(2), Atlas::new());
    let art = Image::from_fn([9, 4], |at| Color::rgba(at.x as u8 * 28, at.y as u8 * 80, 9, 255));
    let frame = atlas.add_frame(&art.unwrap().into(), 0.3).unwrap();
    let mut pool = Pool::new(&atlas, 1).unwrap();
    let look = pool.add_look(frame).unwrap();
    for round in 0..300 {
        let shot = Shot::new(look).at(point(&mut rng, 8e6)).velocity(point(&mut rng, 500.0));
        let shot = shot.acceleration(point(&mut rng, 50.0));
        pool.clear();
        let id = pool.spawn(WEEK, if round % 2 == 0 { shot.spin(7.0) } else { shot }).unwrap();
        let time = WEEK + 60.0 * rng.f64();
        let state = pool.state(id, time).unwrap();
        let mut scene = Scene::new(&atlas, [32, 32]).unwrap();
        scene.set_camera(Camera::at(state.position - 16.0)).unwrap();
        scene.draw(Sprite::new(frame).at(state.position).angle(state.angle)).unwrap();
        assert!(!render(&scene).visible_bounds().is_empty());
        assert_eq!(picture(&pool, time, state.position), render(&scene));
    }
}

#[test]
fn no_dead_shot_comes_back_when_a_counter_would_wrap() {
    let (mut pool, dot) = dots(2);
    let id = pool.spawn(1.0, dot.life(2.0)).unwrap();
    // A late neighbour keeps the chunk in the draw.
    pool.spawn(1.0, dot.at([900.0, 0.0]).delay(limits::TIME - 9.0).life(1.0)).unwrap();
    let shows = |time: f64| {
        let drawn = !picture(&pool, time, DVec2::ZERO).visible_bounds().is_empty();
        assert_eq!(drawn, pool.state(id, time).is_some());
        drawn
    };
    assert_eq!([0.999, 1.0, 2.999, 3.0].map(shows), [false, true, true, false]);
    for wrap in (2..27).map(|bits| f64::from(1 << bits)).chain([WEEK, 4096.0 * 148.0]) {
        assert!(!shows(2.0 + wrap) && !shows(2.0 - wrap), "{wrap}");
    }
}

#[test]
fn headings_are_sensible_at_rest_and_at_the_apex() {
    let (mut pool, dot) = dots(9);
    let mut angle = |shot: Shot, time: f64| {
        let id = pool.spawn(0.0, shot).unwrap();
        pool.state(id, time).unwrap().angle
    };
    assert_angle(angle(dot, 1.0), 0.0);
    assert_angle(angle(dot.angle(2.0), 1.0), 2.0);
    assert_angle(angle(dot.acceleration([0.0, 9.0]), 0.0), FRAC_PI_2);
    let throw = dot.velocity([100.0, 0.0]).turned(-FRAC_PI_2).acceleration([0.0, 100.0]);
    for (time, want) in [(0.999, -FRAC_PI_2), (1.0, -FRAC_PI_2), (1.001, FRAC_PI_2)] {
        assert_angle(angle(throw, time), want);
    }
    assert_angle(angle(dot.velocity([-30.0, -100.0]).acceleration([0.0, 100.0]), 1.0), PI);
    assert_angle(angle(dot.angle(1.0).spin(-3.0), 50.0), -149.0);
}

#[test]
fn art_points_along_its_flight_however_it_faces_flips_or_stretches() {
    let atlas = Atlas::new();
    let art = Image::from_fn([4, 4], |_| Color::WHITE).unwrap();
    let sword = Sprite::new(atlas.add_frame(&art.into(), -FRAC_PI_4).unwrap());
    let mut pool = Pool::new(&atlas, 9).unwrap();
    for (sprite, points) in [
        (sword, [1.0, -1.0]),
        (sword.flip_x(true), [-1.0, -1.0]),
        (sword.flip_y(true), [1.0, 1.0]),
        (sword.scale([-3.0, 1.0]), [-3.0, -1.0]),
    ] {
        let look = pool.add_look(sprite).unwrap();
        let id = pool.spawn(0.0, Shot::new(look).velocity([-3.0, 4.0])).unwrap();
        let turned = pool.state(id, 1.0).unwrap().angle + DVec2::from(points).to_angle();
        assert_angle(turned, 4_f64.atan2(-3.0));
    }
}

#[test]
fn a_redirected_shot_goes_on_from_where_it_is() {
    let (mut rng, (mut pool, dot)) = (Rng::with_seed(3), dots(1));
    let id = pool.spawn(0.0, dot.velocity([33.3, -71.7]).spin(2.0).life(40.0)).unwrap();
    let mut drift = DVec2::ZERO;
    for now in (1..2000).map(|update| f64::from(update) * STEP) {
        let (before, velocity) = (pool.state(id, now).unwrap(), point(&mut rng, 300.0));
        pool.redirect(id, now, velocity, [0.0, 40.0]).unwrap();
        let after = pool.state(id, now).unwrap();
        assert_eq!((after.position + 0.5).floor(), (before.position + 0.5).floor());
        assert_eq!((after.angle, after.life), (before.angle, before.life));
        assert!(after.velocity.distance(velocity) < 1e-3);
        drift += after.position - before.position;
    }
    assert!(drift.length() < 0.25, "{drift}");
}

#[test]
fn a_shot_shows_from_its_firing_to_its_death_however_it_is_redirected() {
    let mut rng = Rng::with_seed(4);
    for round in 0..12 {
        let ((mut pool, dot), start) = (dots(700), [0.0, -WEEK, 4095.0][round % 3]);
        let mut shots = Vec::new();
        for slot in 0..700 {
            let (fired, life) = (f64::from(rng.u8(..8)) / 4.0, f64::from(rng.u8(1..8)) / 4.0);
            // Each keeps to a pixel of its own.
            let pixel = IVec2::new(slot % 32, slot / 32);
            let shot = dot.at(pixel.as_dvec2() - 16.0).delay(fired).life(life);
            let id = pool.spawn(start, shot).unwrap();
            for _ in 0..rng.usize(..[4, 40][round % 2]).saturating_sub([0, 37][round % 2]) {
                let (time, velocity) =
                    (start + fired + life * rng.f64() * 0.9, point(&mut rng, 0.05));
                match rng.u8(..3) {
                    0 => pool.relocate(id, time, pixel.as_dvec2() - 16.0).unwrap(),
                    1 => pool.rest(id, time).unwrap(),
                    _ => pool.redirect(id, time, velocity, [0.0, 0.0]).unwrap(),
                }
            }
            shots.push((id, pixel, start + fired..start + fired + life));
        }
        for time in (-1..32).map(|eighths| start + f64::from(eighths) / 8.0) {
            let mut scene = Scene::new(pool.atlas(), [32, 32]).unwrap();
            scene.set_camera(Camera::at([-16.0, -16.0])).unwrap();
            scene.set_layer(1, Layer::Y_SORTED).unwrap();
            scene.draw_pool(&pool, time, rng.i32(0..2)).unwrap();
            let (image, mut listed) = (render(&scene), pool.shots(time));
            for (id, pixel, life) in &shots {
                let state = pool.state(*id, time);
                assert_eq!(
                    state.map(|it| it.life),
                    life.contains(&time).then_some(life.end - time)
                );
                assert_eq!(image.get(*pixel) == Some(Color::WHITE), state.is_some());
                assert!(state.is_none_or(|state| listed.next() == Some((*id, state))));
            }
            assert_eq!(listed.next(), None);
        }
    }
}

#[test]
fn bouncing_shots_never_flicker_between_updates() {
    let (mut rng, (mut pool, dot)) = (Rng::with_seed(5), dots(1));
    let mut walls = Targets::new(pool.atlas()).unwrap();
    walls.add_box([-99.0, 10.0], [99.0, 11.0]).unwrap();
    let id = pool.spawn(0.0, dot.velocity([2.0, 90.0]).acceleration([0.0, 900.0])).unwrap();
    for then in (0..90).map(|update| f64::from(update) * STEP) {
        walls.bounce(&mut pool, Sweep::new(then, then + STEP), Bounce::new(0.7)).unwrap();
        let time = then + STEP * rng.f64();
        let at = pool.state(id, time).unwrap().position;
        let (image, pixel) = (picture(&pool, time, DVec2::ZERO), (at + 16.5).floor().as_ivec2());
        assert!(at.y < 10.0 && image.get(pixel) == Some(Color::WHITE), "{at} at {time}");
    }
    assert!(pool.redirections() > 20);
}

#[test]
fn a_stopped_arrow_keeps_its_heading() {
    let (mut pool, dot) = dots(1);
    let id = pool.spawn(0.0, dot.velocity([50.0, -50.0]).acceleration([0.0, 100.0])).unwrap();
    pool.redirect(id, 1.0, [0.0, 0.0], [0.0, 0.0]).unwrap();
    let state = pool.state(id, 30.0).unwrap();
    assert_eq!(state.position, DVec2::new(50.0, 0.0));
    assert_angle(state.angle, FRAC_PI_4);
}
