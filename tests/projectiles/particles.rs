//! Drag, curves over a life, and scatter.

use std::f64::consts::TAU;

use crate::*;

/// Where a shot from the origin is under drag, and how fast it goes.
fn dragged(velocity: DVec2, pull: DVec2, drag: f64, age: f64) -> (DVec2, DVec2) {
    let (terminal, lost) = (pull / drag, -(-drag * age).exp_m1());
    (terminal * age + (velocity - terminal) * lost / drag, velocity.lerp(terminal, lost))
}

/// Any velocity, acceleration and drag within the limits, of any order of magnitude.
fn any_motion(rng: &mut Rng) -> (DVec2, DVec2, f64) {
    let drag = 10_f64.powf(between(rng, -3.0, 3.0));
    let mut vector = |most: f64| point(rng, most) * 0.1_f64.powi(rng.i32(0..4));
    let (velocity, pull) = (vector(limits::SPEED), vector(limits::ACCELERATION.min(2.4e5 * drag)));
    (velocity, if rng.bool() { pull } else { DVec2::ZERO }, drag)
}

#[test]
fn drag_follows_its_formula_to_within_a_pixel_for_a_minute() {
    let (mut rng, (mut pool, dot)) = (Rng::with_seed(1), dots(1));
    for _ in 0..5000 {
        let (velocity, pull, drag) = any_motion(&mut rng);
        // Its inverse is held in whole ticks.
        let drag = 1.0 / ((1.0 / drag / Pool::TICK).round() * Pool::TICK);
        pool.clear();
        let shot = dot.velocity(velocity).acceleration(pull).drag(drag);
        let id = pool.spawn(WEEK, shot).unwrap();
        for age in [0.0, rng.f64() / drag, 5.0 * rng.f64() / drag, 60.0] {
            let age = (age.min(60.0) / Pool::TICK).round() * Pool::TICK;
            let (state, want) =
                (pool.state(id, WEEK + age).unwrap(), dragged(velocity, pull, drag, age));
            assert!(state.position.distance(want.0) < 1.0, "{shot:?} at {age}: {state:?}");
            assert!(state.velocity.distance(want.1) < 0.01, "{shot:?} at {age}: {state:?}");
            assert!(state.acceleration.distance(pull) <= drag / 4096.0);
        }
    }
}

#[test]
fn drag_brings_a_shot_to_a_dead_stop_without_turning_it() {
    let (mut rng, (mut pool, dot)) = (Rng::with_seed(2), dots(1));
    for _ in 0..200 {
        let (velocity, drag) = (point(&mut rng, 900.0), between(&mut rng, 0.5, 30.0));
        pool.clear();
        let id = pool.spawn(0.0, dot.velocity(velocity).drag(drag)).unwrap();
        let state = |time: f64| pool.state(id, time).unwrap();
        assert!((0..50).all(|step| state(f64::from(step) / 2.0 / drag).angle == state(0.0).angle));
        assert_eq!(
            (state(60.0).position, state(60.0).velocity),
            (state(3599.0).position, DVec2::ZERO)
        );
        assert!(state(60.0).position.distance(velocity / drag) < 0.01);
    }
}

#[test]
fn a_path_under_drag_never_strays_more_than_it_says() {
    let (mut rng, (mut pool, dot)) = (Rng::with_seed(3), dots(1));
    for _ in 0..4000 {
        let (velocity, pull, drag) = any_motion(&mut rng);
        pool.clear();
        let id = pool.spawn(0.0, dot.velocity(velocity).acceleration(pull).drag(drag)).unwrap();
        let from = (rng.f64().powi(3) * 25.0 / drag).min(3000.0);
        let to = from + (rng.f64().powi(8) * 30.0 / drag).clamp(4.0 * Pool::TICK, 500.0);
        let path = pool.path(id, from, to).unwrap().unwrap();
        let (from, to) = (path.start(), path.end());
        // The positions, as floats, are themselves rounded.
        let stray = path.stray(from, to) + 1e-9 + path.position(to).abs() * 1e-15;
        for _ in 0..20 {
            let time = (between(&mut rng, from, to) / Pool::TICK).round() * Pool::TICK;
            let chord = path.position(from).lerp(path.position(to), (time - from) / (to - from));
            assert!((path.position(time) - chord).abs().cmple(stray).all(), "{path:?}");
            assert_eq!(path.position(time), pool.state(id, time).unwrap().position);
        }
    }
}

#[test]
fn a_sweep_under_drag_hits_a_thin_wall_just_when_the_shot_gets_that_far() {
    let (mut rng, (mut pool, dot), mut hits) = (Rng::with_seed(4), dots(1), 0);
    let mut targets = Targets::new(pool.atlas()).unwrap();
    targets.add_box([100.0, -1e6], [101.0, 1e6]).unwrap();
    for _ in 0..500 {
        // Many go out and are pulled back within the one sweep.
        let (drag, pull) = (between(&mut rng, 1.0, 40.0), point(&mut rng, 2000.0));
        let velocity =
            DVec2::new(between(&mut rng, 70.0, 150.0) * drag, between(&mut rng, -900.0, 900.0));
        pool.clear();
        let id = pool.spawn(0.0, dot.velocity(velocity).acceleration(pull).drag(drag)).unwrap();
        let x = |time: f64| pool.state(id, time).unwrap().position.x;
        let times = (0..=2000).map(|step| f64::from(step) / 1000.0);
        match targets.sweep(&pool, Sweep::new(0.0, 2.0)).unwrap().first() {
            Some(hit) => {
                assert!((99.4..=100.0).contains(&x(hit.time)), "{}", x(hit.time));
                assert!(times.take_while(|&time| time < hit.time).all(|time| x(time) < 100.02));
                hits += 1;
            }
            None => assert!(times.map(x).all(|x| x < 100.02)),
        }
    }
    assert!((100..400).contains(&hits), "{hits}");
}

/// Up to five keys in rising order.
fn keys<T>(rng: &mut Rng, mut value: impl FnMut(&mut Rng) -> T) -> Vec<(f64, T)> {
    let mut shares: Vec<_> = (0..rng.usize(..6)).map(|_| f64::from(rng.u8(..=16)) / 16.0).collect();
    shares.sort_by(f64::total_cmp);
    shares.into_iter().map(|share| (share, value(rng))).collect()
}

fn value_at<T: Copy>(keys: &[(f64, T)], share: f64, number: impl Fn(T) -> f64) -> f64 {
    match (keys.iter().rfind(|key| key.0 <= share), keys.iter().find(|key| key.0 > share)) {
        (Some(&(start, from)), Some(&(end, to))) => {
            number(from) + (number(to) - number(from)) * (share - start) / (end - start)
        }
        (Some(key), None) | (None, Some(key)) => number(key.1),
        (None, None) => 1.0,
    }
}

#[test]
fn curves_give_their_values_through_redirections_and_changes_of_life() {
    let (mut rng, (mut pool, _)) = (Rng::with_seed(5), dots(1));
    let frame = block(pool.atlas(), [1, 1], Color::WHITE);
    for _ in 0..600 {
        let tints = keys(&mut rng, |rng| Color::hex(rng.u32(..)).with_alpha(rng.u8(..)));
        let (opacities, scales) = (keys(&mut rng, Rng::f64), keys(&mut rng, |rng| rng.f64() * 4.0));
        let particle = Particle::new(frame)
            .tint(Curve::new(tints.clone()))
            .opacity(Curve::new(opacities.clone()))
            .scale(Curve::new(scales.clone()));
        let (mut life, own) = (0.05 * 70_000_f64.powf(rng.f64()), f64::from(rng.u8(..)) / 64.0);
        let shot = Shot::new(pool.add_look(particle).unwrap()).life(life).scale(own);
        pool.clear();
        let (id, mut now, mut lived) = (pool.spawn(WEEK, shot).unwrap(), WEEK, 0.0);
        for _ in 0..6 {
            // The middles of 64ths lie clear of any jump.
            let share = ((lived * 64.0_f64).floor() + f64::from(rng.u8(1..10)) + 0.5) / 64.0;
            let passed = life * (share - lived) / (1.0 - lived);
            (now, life, lived) = (now + passed, life - passed, share);
            let state = pool.state(id, now).unwrap();
            let channel =
                |of: fn(Color) -> u8| value_at(&tints, share, |it| f64::from(of(it)) / 255.0);
            let alpha = channel(|it| it.a) * value_at(&opacities, share, |it| it);
            for (got, want) in [(state.tint.r, channel(|it| it.r)), (state.tint.a, alpha)] {
                assert!((f64::from(got) - want * 255.0).abs() < 3.0, "{got} is not {want}");
            }
            assert!((state.scale - own * value_at(&scales, share, |it| it)).abs() < 0.02);

            if rng.bool() {
                pool.redirect(id, now, point(&mut rng, 9.0), [0.0, 0.0]).unwrap();
            }
            if rng.bool() {
                pool.redirect(id, now, [0.0, 0.0], [0.0, 0.0]).unwrap();
                life = 0.05 * 70_000_f64.powf(rng.f64());
                pool.set_life(id, now, life).unwrap();
            }
            let after = pool.state(id, now).unwrap();
            assert_eq!((after.tint, after.scale), (state.tint, state.scale));
        }
    }
}

#[test]
fn particles_are_drawn_sorted_picked_and_saved_as_the_sprites_that_their_states_describe() {
    let (mut rng, atlas, mut picks) = (Rng::with_seed(6), Atlas::new(), 0);
    let art = Image::from_fn([7, 4], |at| Color::rgba(at.x as u8 * 36, at.y as u8 * 80, 200, 255));
    let frame = atlas.add_frame(&art.unwrap().into(), 0.0).unwrap();
    let folder = tempfile::tempdir().unwrap();
    for round in 0..48 {
        let sprite = match round % 3 {
            0 => Sprite::new(frame),
            1 => Sprite::new(frame).outline(Color::BLACK).rotation(Rotation::Clean),
            _ => Sprite::new(frame).blend(Blend::Screen).scale([-2.0, 1.0]),
        };
        let particle = Particle::new(sprite)
            .tint([(); 3].map(|()| Color::hex(rng.u32(..))))
            .opacity([1.0, 1.0, 0.0])
            .scale([(0.1, 0.0), (0.5, 3.0), (1.0, 0.5)]);
        let mut pool = Pool::new(&atlas, 30).unwrap();
        let shot = Shot::new(pool.add_look(particle).unwrap()).acceleration([0.0, 30.0]).drag(2.0);
        let shots = shot.scatter(30, round).spread(TAU).speed(0.0..90.0).scale(0.5..1.5);
        pool.emit(0.0, shots.life(0.9..1.5).delay(0.0..1.0)).unwrap();

        let blank = || {
            let mut scene = Scene::new(&atlas, [64, 48]).unwrap();
            let (zoom, glide) = ([1.0, 1.5, 0.75, 1.0][round as usize % 4], round % 8 > 3);
            scene
                .set_camera(Camera {
                    position: DVec2::new(-30.3, -20.6),
                    zoom,
                    glide,
                    ..Camera::default()
                })
                .unwrap();
            scene.set_layer(0, Layer { y_sort: round >= 24, ..Layer::WORLD }).unwrap();
            scene
        };
        let (mut pooled, mut plain) = (blank(), blank());
        pooled.draw_pool(&pool, 1.0, 0).unwrap();
        for (id, state) in pool.shots(1.0) {
            let scale =
                DVec2::from(if round % 3 == 2 { [-2.0, 1.0] } else { [1.0; 2] }) * state.scale;
            let sprite = sprite.at(state.position).angle(state.angle).tint(state.tint);
            plain.draw(sprite.scale(scale).id(id.slot() as u64)).unwrap();
        }
        assert_eq!(render(&pooled), render(&plain));
        for at in (0..40).map(|_| point(&mut rng, 20.0) + 26.0) {
            let picked = pooled.pick(at).unwrap().map(|pick| match pick {
                Pick::Shot(id) => Pick::Sprite(id.slot() as u64),
                Pick::Sprite(_) => panic!("there are no sprites"),
            });
            assert_eq!(picked, plain.pick(at).unwrap());
            picks += usize::from(picked.is_some());
        }
        let saved = [&pooled, &plain].map(|scene| {
            scene.save(folder.path().join("scene.json")).unwrap();
            std::fs::read_to_string(folder.path().join("scene.json")).unwrap()
        });
        assert_eq!(saved[0], saved[1]);
    }
    assert!(picks > 300, "{picks}");
}

#[test]
fn scatter_is_even_repeatable_and_varies_each_property_by_itself() {
    let (pool, dot) = dots(4000);
    let states = |shots: Scatter| -> Vec<_> {
        let mut pool = pool.clone();
        pool.emit(0.0, shots).unwrap();
        pool.shots(0.0).map(|(_, state)| state).collect()
    };
    let scatter =
        |seed: u64| dot.velocity([0.0, 5.0]).scatter(4000, seed).spread(1.0).speed(10.0..30.0);
    let all = states(scatter(1).in_circle(8.0).life(1.0..2.0).scale(1.0..3.0));
    let shares: [fn(&ShotState) -> f64; 6] = [
        |state| state.velocity.to_angle() - TAU / 4.0 + 0.5,
        |state| (state.velocity.length() - 10.0) / 20.0,
        |state| state.position.length_squared() / 64.0,
        |state| state.position.to_angle() / TAU + 0.5,
        |state| state.life - 1.0,
        |state| (state.scale - 1.0) / 2.0,
    ];
    for (index, first) in shares.iter().enumerate() {
        assert!(all.iter().all(|state| (-0.002..1.002).contains(&first(state))));
        for second in &shares[..index] {
            let corner = all.iter().filter(|state| first(state) < 0.5 && second(state) < 0.5);
            assert!((880..1120).contains(&corner.count()));
        }
    }
    let velocities = |states: &[ShotState]| Vec::from_iter(states.iter().map(|it| it.velocity));
    assert_eq!(velocities(&states(scatter(1))), velocities(&all));
    let next = velocities(&states(scatter(2)));
    assert!(all[..50].iter().all(|state| !next.contains(&state.velocity)));
    assert!(dot.scatter(3, 9).eq([dot; 3]));
}

#[test]
fn errors_name_what_is_wrong_with_a_particle() {
    let (mut pool, dot) = dots(1);
    let wide = block(pool.atlas(), [1000, 1], Color::WHITE);
    let particle = || Particle::new(wide);
    for (particle, words) in [
        (particle().opacity([1.0, 1.5]), ["opacity", "1.5"]),
        (particle().scale([f64::NAN]), ["scale", "NaN"]),
        (particle().scale([1.0, 256.0]), ["scale", "255"]),
        (particle().scale([1.0, 70.0]), ["70000", "65536"]),
        (particle().scale([(0.5, 1.0), (0.25, 1.0)]), ["key of the scale", "from 0.5 to 1"]),
        (particle().tint([(1.5, Color::BLACK)]), ["key of the tint", "1.5"]),
    ] {
        refused(pool.add_look(particle), &words);
    }
    let growing = Shot::new(pool.add_look(particle().scale([1.0, 30.0])).unwrap());
    for (shot, words) in [
        (dot.drag(1001.0), ["drag", "1000"]),
        (dot.scale(-1.0), ["scale", "255"]),
        (dot.drag(0.01).acceleration([0.0, 3000.0]), ["terminal velocity", "250000"]),
        (growing.scale(3.0), ["90000", "65536"]),
    ] {
        refused(pool.spawn(0.0, shot), &words);
    }
    refused(pool.emit(0.0, dot.scatter(1, 0).speed(0.0..f64::INFINITY)), &["velocity"]);
    for shot in [growing.scale(2.0), dot.scale(limits::SHOT_SCALE).drag(limits::DRAG)] {
        pool.clear();
        pool.spawn(0.0, shot.life(1.0)).unwrap();
        assert!(!picture(&pool, 0.999, DVec2::ZERO).visible_bounds().is_empty());
    }
}
