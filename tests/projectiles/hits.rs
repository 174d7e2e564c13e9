//! Sweeps and rays.

use std::f64::consts::{FRAC_PI_4, TAU};

use crate::*;

fn sweep(targets: &mut Targets, pool: &Pool, sweep: Sweep) -> Vec<Hit> {
    targets.sweep(pool, sweep).unwrap().to_vec()
}

/// Circles and boxes of very different sizes, each with its distance from a point.
fn scatter(rng: &mut Rng, targets: &mut Targets) -> Vec<impl Fn(DVec2) -> f64 + use<>> {
    let mut shapes = vec![(DVec2::new(0.0, 1e6 + 250.0), DVec2::ZERO, 1e6)];
    shapes.push((DVec2::splat(-8e6), DVec2::ONE, 0.0));
    for _ in 0..40 {
        let (center, size) = (point(rng, 200.0), point(rng, 12.0).abs());
        shapes.push(if rng.bool() { (center, size, 0.0) } else { (center, DVec2::ZERO, size.x) });
    }
    let add = |(center, half, radius): (DVec2, DVec2, f64)| {
        match radius {
            0.0 => targets.add_box(center + half, center - half).unwrap(),
            _ => targets.add_circle(center, radius).unwrap(),
        };
        move |at: DVec2| {
            let out = (at - center).abs() - half;
            out.max(DVec2::ZERO).length() + out.max_element().min(0.0) - radius
        }
    };
    shapes.into_iter().map(add).collect()
}

#[test]
fn sweeps_agree_with_small_steps_along_the_arc() {
    let mut rng = Rng::with_seed(7);
    for radius in [0.0, 3.0] {
        let (mut pool, dot) = dots(150);
        let mut targets = Targets::new(pool.atlas()).unwrap();
        let shapes = scatter(&mut rng, &mut targets);
        for _ in 0..150 {
            let shot = dot.at(point(&mut rng, 200.0)).velocity(point(&mut rng, 300.0));
            let shot = shot.acceleration(point(&mut rng, 600.0)).delay(rng.f64() - 0.5);
            pool.spawn(WEEK, shot.life(0.6 + rng.f64())).unwrap();
        }
        let span = Sweep::new(WEEK, WEEK + 1.0).radius(radius);
        let first = sweep(&mut targets, &pool, span);
        let all = sweep(&mut targets, &pool, span.piercing(true));
        assert!(first.len() > 40 && all.len() > first.len());
        assert!(first.is_sorted_by_key(|hit| hit.time) && all.is_sorted_by_key(|hit| hit.time));
        for hit in first.iter().chain(&all) {
            let at = pool.state(hit.shot, hit.time).unwrap().position;
            assert!(hit.time >= WEEK && shapes[hit.target](at) < radius + 0.05, "{hit:?}");
            assert!(shapes[hit.target](hit.point) < 1e-4 && hit.point.distance(at) < radius + 0.6);
        }
        for time in (0..=500).map(|step| WEEK + f64::from(step) / 500.0) {
            for (id, shot) in pool.shots(time) {
                for target in
                    (0..shapes.len()).filter(|&t| shapes[t](shot.position) < radius - 0.02)
                {
                    let before = |hit: &Hit| hit.shot == id && hit.time <= time + 1e-6;
                    assert!(first.iter().any(before));
                    assert_eq!(
                        all.iter().filter(|hit| before(hit) && hit.target == target).count(),
                        1
                    );
                }
            }
        }
    }
}

#[test]
fn a_lob_clears_what_its_chord_would_hit() {
    let (mut pool, dot) = dots(1);
    pool.spawn(0.0, dot.velocity([50.0, -100.0]).acceleration([0.0, 100.0])).unwrap();
    let mut targets = Targets::new(pool.atlas()).unwrap();
    targets.add_box([45.0, -49.0], [55.0, 10.0]).unwrap();
    assert_eq!(sweep(&mut targets, &pool, Sweep::new(0.0, 3600.0)), []);
    let ground = targets.add_box([60.0, 0.0], [1000.0, 1.0]).unwrap();
    let [hit] = sweep(&mut targets, &pool, Sweep::new(0.0, 3600.0))[..] else { panic!() };
    assert_eq!((hit.target, hit.normal), (ground, DVec2::NEG_Y));
    assert!((hit.time - 2.0).abs() < 1e-3 && hit.point.distance([100.0, 0.0].into()) < 0.02);
}

#[test]
fn no_shot_at_200_pixels_an_update_passes_a_one_pixel_wall() {
    let mut rng = Rng::with_seed(8);
    for (round, corner) in [0.0, 8e6].into_iter().cycle().take(12).map(DVec2::splat).enumerate() {
        let (mut pool, dot) = dots(2000);
        let atlas = pool.atlas().clone();
        // Upright, two diagonals whose pixels share only corners, and two other slopes.
        let slope = [0.0, 1.0, -1.0, 0.5, -0.3, 1.0][round / 2];
        let on_line = |at: IVec2| f64::from(at.x - 200) == (f64::from(at.y - 200) * slope).floor();
        let art =
            Image::from_fn([400, 400], |at| Color::WHITE.with_alpha(255 * u8::from(on_line(at))));
        let wall = Sprite::new(atlas.add_frame(&art.unwrap().into(), 0.0).unwrap()).at(corner);
        let mut targets = Targets::new(&atlas).unwrap();
        targets.add_sprite(wall).unwrap();
        let along = DVec2::new(slope, 1.0);
        for index in 0..2000 {
            // Half of them fly exactly through the corner of a pixel.
            let exact = index % 2 == 0;
            let through = along * between(&mut rng, -90.0, 90.0);
            let through = if exact {
                through.round() + DVec2::X * slope.min(0.0).abs().floor()
            } else {
                through
            };
            let way = if exact {
                along.perp()
            } else {
                along.perp().normalize().rotate(DVec2::from_angle(rng.f64() * 2.4 - 1.2))
            };
            let velocity = way * if rng.bool() { 12_000.0 } else { -12_000.0 };
            let wait =
                if exact { f64::from(rng.u32(1..4)) / 64.0 } else { between(&mut rng, 0.01, 0.05) };
            let pull = if exact { DVec2::ZERO } else { point(&mut rng, 3000.0) };
            let from = corner + through - velocity * wait;
            pool.spawn(0.0, dot.at(from).velocity(velocity).acceleration(pull).life(1.0)).unwrap();
        }
        for update in 0..5 {
            let span = Sweep::new(f64::from(update) * STEP, f64::from(update + 1) * STEP);
            sweep(&mut targets, &pool, span).iter().for_each(|hit| assert!(pool.remove(hit.shot)));
        }
        assert_eq!(pool.shots(0.1).count(), 0, "slope {slope}");
    }
}

#[test]
fn a_shot_that_bounces_at_each_hit_stays_in_its_room() {
    let (mut rng, (mut pool, dot)) = (Rng::with_seed(9), dots(100));
    let mut targets = Targets::new(pool.atlas()).unwrap();
    let wall = Sprite::new(block(pool.atlas(), [1, 120], Color::WHITE));
    for way in (0..8).map(|side| f64::from(side) * FRAC_PI_4) {
        targets
            .add_sprite(wall.at(DVec2::from_angle(way) * 50.0).angle(way).scale([1.5, 1.0]))
            .unwrap();
    }
    targets.add_circle([20.0, 0.0], 9.0).unwrap();
    pool.spawn_all(0.0, dot.velocity(point(&mut rng, 900.0)).ring(100)).unwrap();
    let mut bounces = 0;
    for update in 0..120 {
        let span = Sweep::new(f64::from(update) * STEP, f64::from(update + 1) * STEP);
        for round in 0.. {
            let hits = sweep(&mut targets, &pool, span);
            assert!(round < 40, "{hits:?}");
            if hits.is_empty() {
                break;
            }
            for hit in hits {
                let velocity = pool.state(hit.shot, hit.time).unwrap().velocity;
                pool.redirect(hit.shot, hit.time, velocity.reflect(hit.normal), [0.0, 0.0])
                    .unwrap();
                bounces += 1;
            }
        }
    }
    assert!(bounces > 500 && pool.shots(2.0).all(|(_, shot)| shot.position.length() < 56.0));
}

#[test]
fn a_near_miss_grazes_and_a_hit_does_not() {
    let (mut pool, dot) = dots(4);
    let lanes = [0.0, 7.0, 20.0].map(|y| dot.at([0.0, y]).velocity([100.0, 0.0]));
    let ids = pool.spawn_all(0.0, lanes).unwrap();
    let mut targets = Targets::new(pool.atlas()).unwrap();
    let player = targets.add_circle([50.0, 0.0], 3.0).unwrap();
    let wall = targets.add_box([80.0, -50.0], [81.0, 50.0]).unwrap();
    let hits = sweep(&mut targets, &pool, Sweep::new(0.0, 1.0).radius(2.0).graze(5.0));
    let told: Vec<_> = hits.iter().map(|hit| (hit.shot, hit.target, hit.grazed)).collect();
    let (graze, hit) = ((ids[1], player, true), (ids[0], player, false));
    assert_eq!(told, [graze, hit, (ids[1], wall, false), (ids[2], wall, false)]);
    assert!((hits[1].time - 0.45).abs() < 1e-3 && (hits[1].point.x - 47.0).abs() < 1e-4);
}

#[test]
fn one_graze_does_not_hide_another() {
    let (mut pool, dot) = dots(1);
    pool.spawn(0.0, dot.velocity([100.0, 0.0])).unwrap();
    let mut targets = Targets::new(pool.atlas()).unwrap();
    targets.add_box([0.0, 2.0], [100.0, 3.0]).unwrap();
    targets.add_circle([50.0, -5.0], 3.0).unwrap();
    let hits = sweep(&mut targets, &pool, Sweep::new(0.0, 1.0).graze(4.0));
    let told: Vec<_> = hits.iter().map(|hit| (hit.target, hit.grazed)).collect();
    assert_eq!(told, [(0, true), (1, true)]);
}

#[test]
fn a_still_shot_inside_a_target_hits_at_once_and_a_dead_one_never() {
    let (mut pool, dot) = dots(3);
    let ids = pool.spawn_all(0.0, [dot, dot.life(1.0), dot.delay(1.5)]).unwrap();
    let mut targets = Targets::new(pool.atlas()).unwrap();
    targets.add_sprite(block(pool.atlas(), [4, 4], Color::WHITE).into()).unwrap();
    let hits = sweep(&mut targets, &pool, Sweep::new(1.0, 2.0));
    let told: Vec<_> = hits.iter().map(|hit| (hit.shot, hit.time)).collect();
    assert_eq!(told, [(ids[0], 1.0), (ids[2], 1.5)]);
    assert!(hits.iter().all(|hit| hit.normal.is_normalized() && hit.point == DVec2::ZERO));
    targets.clear();
    assert_eq!(sweep(&mut targets, &pool, Sweep::new(1.0, 2.0)), []);
}

#[test]
fn a_pile_of_sprites_is_hit_where_its_members_are() {
    let (mut rng, (mut pool, dot)) = (Rng::with_seed(10), dots(400));
    let stick = Sprite::new(block(pool.atlas(), [30, 1], Color::WHITE));
    let mut targets = Targets::new(pool.atlas()).unwrap();
    for _ in 0..400 {
        pool.spawn(0.0, dot.at(point(&mut rng, 40.0)).velocity(point(&mut rng, 90.0))).unwrap();
    }
    // The second round would see what the first remembered.
    for radius in [0.0, 1.5] {
        targets.clear();
        for _ in 0..60 {
            targets.add_sprite(stick.at(point(&mut rng, 3.0)).angle(rng.f64() * TAU)).unwrap();
        }
        let span = Sweep::new(0.0, 1.0).radius(radius);
        let (first, all) =
            (sweep(&mut targets, &pool, span), sweep(&mut targets, &pool, span.piercing(true)));
        assert!(first.len() > 50);
        for hit in &all {
            assert!(
                first.iter().any(|first| first.shot == hit.shot && first.time <= hit.time + 0.02)
            );
        }
        let same = |a: &Hit, b: &Hit| (a.shot, a.target, a.time) == (b.shot, b.target, b.time);
        assert!(first.iter().all(|first| all.iter().any(|hit| same(first, hit))));
    }
}

#[test]
fn a_ray_stops_at_the_first_target() {
    let mut targets = Targets::new(&Atlas::new()).unwrap();
    assert_eq!(targets.raycast([0.0, 0.0], [9.0, 0.0]).unwrap(), None);
    let far = targets.add_box([50.0, -5.0], [60.0, 5.0]).unwrap();
    let near = targets.add_circle([20.0, 3.0], 5.0).unwrap();
    let contact = targets.raycast([0.0, 0.0], [8e6, 0.0]).unwrap().unwrap();
    assert!(contact.target == near && contact.point.distance([16.0, 0.0].into()) < 1e-4);
    assert!(contact.normal.distance([-0.8, -0.6].into()) < 1e-4);
    let back = targets.raycast([99.0, 0.0], [0.0, 0.0]).unwrap();
    assert_eq!(back, Some(Contact { target: far, point: [60.0, 0.0].into(), normal: DVec2::X }));
    assert_eq!(targets.raycast([0.0, 0.0], [15.9, 0.0]).unwrap(), None);
}

#[test]
fn bad_questions_are_refused_with_their_values() {
    let (pool, _) = dots(1);
    let (atlas, span) = (pool.atlas(), Sweep::new(0.0, 1.0));
    let mut targets = Targets::new(atlas).unwrap();
    refused(targets.add_circle([0.0, 0.0], -2.0), &["radius", "-2"]);
    refused(targets.add_box([0.0, f64::NAN], [1.0, 1.0]), &["corner", "NaN"]);
    refused(targets.add_sprite(block(&Atlas::new(), [1, 1], Color::WHITE).into()), &["atlas"]);
    refused(targets.sweep(&pool, Sweep::new(2.0, 1.0)), &["end is 1", "start of 2"]);
    refused(targets.sweep(&pool, span.radius(2000.0)), &["2000", "1024"]);
    refused(targets.sweep(&pool, span.graze(f64::NAN)), &["graze", "NaN"]);
    refused(targets.raycast([0.0, 0.0], [1e9, 0.0]), &["1000000000", "8388607"]);
    refused(targets.overlap(0, 0), &["no target 0"]);
    assert_eq!(targets.add_sprite(block(atlas, [2, 2], Color::WHITE).into()).unwrap(), 0);
}

#[test]
fn targets_follow_art_that_is_replaced() {
    let atlas = Atlas::new();
    let (mut targets, frame) = (Targets::new(&atlas).unwrap(), block(&atlas, [2, 2], Color::WHITE));
    let wall = targets.add_sprite(frame.into()).unwrap();
    let ball = targets.add_circle([0.0, 6.0], 2.0).unwrap();
    for (side, overlaps) in [(2, false), (12, true), (4, false)] {
        let art = Image::from_fn([side, side], |_| Color::BLACK).unwrap();
        atlas.replace(frame, &art.into(), 0.0).unwrap();
        assert_eq!(targets.overlap(wall, ball).unwrap(), overlaps);
        let contact = targets.raycast([50.0, 0.5], [0.0, 0.5]).unwrap().unwrap();
        assert_eq!((contact.target, contact.point.x), (wall, f64::from(side / 2)));
    }
}

#[test]
fn a_moving_target_is_hit_as_if_it_stood_still_and_the_shots_had_its_motion() {
    let (mut rng, mut total) = (Rng::with_seed(14), 0);
    for round in 0..60 {
        let ((mut pool, dot), (mut relative, same_dot)) = (dots(200), dots(200));
        // Whole pixels in 1/64 second, so that both pools hold their numbers exactly.
        let (movement, length) = (point(&mut rng, 40.0).round(), 1.0 / 64.0);
        for _ in 0..200 {
            let (at, pull) = (point(&mut rng, 30.0), point(&mut rng, 2000.0));
            let velocity = point(&mut rng, 2000.0).round() * f64::from(rng.bool());
            pool.spawn(WEEK, dot.at(at).velocity(velocity).acceleration(pull)).unwrap();
            let shot = same_dot.at(at + movement).velocity(velocity - movement / length);
            relative.spawn(WEEK, shot.acceleration(pull)).unwrap();
        }
        let mut targets = Targets::new(pool.atlas()).unwrap();
        let enemy = match round % 3 {
            0 => targets.add_circle([0.0, 0.0], 4.0),
            1 => targets.add_box([-4.0, -4.0], [4.0, 4.0]),
            _ => targets
                .add_sprite(Sprite::new(block(pool.atlas(), [9, 2], Color::WHITE)).angle(0.6)),
        };
        let span =
            Sweep::new(WEEK, WEEK + length).radius([0.0, 6.0][round % 2]).piercing(rng.bool());
        let want = sweep(&mut targets, &relative, span);
        targets.set_movement(enemy.unwrap(), movement).unwrap();
        let got = sweep(&mut targets, &pool, span);
        assert_eq!(got.len(), want.len());
        for want in want {
            let got = got.iter().find(|hit| hit.shot.slot() == want.shot.slot()).unwrap();
            let still_to_move = movement * (WEEK + length - got.time) / length;
            assert!((got.time - want.time).abs() < 1e-4, "{got:?} {want:?}");
            assert!((got.point + still_to_move).distance(want.point) < 0.05, "{got:?} {want:?}");
            total += 1;
        }
    }
    assert!(total > 500, "{total}");
}

#[test]
fn targets_that_are_added_between_rays_are_found_like_any_others() {
    let (mut rng, atlas) = (Rng::with_seed(15), Atlas::new());
    let stick = Sprite::new(block(&atlas, [20, 1], Color::WHITE));
    let [mut growing, mut fresh] = [(); 2].map(|()| Targets::new(&atlas).unwrap());
    let add = |targets: &mut Targets, number: u64| {
        // The world grows, and every third target joins a pile.
        let (rng, reach) = (&mut Rng::with_seed(number), 20.0 + number as f64);
        match number % 3 {
            0 => targets.add_circle(point(rng, reach), 2.0),
            1 => targets.add_sprite(stick.at(point(rng, reach)).angle(rng.f64() * TAU)),
            _ => targets.add_sprite(stick.at(point(rng, 2.0)).angle(rng.f64() * TAU)),
        }
        .unwrap()
    };
    let mut found = 0;
    for count in 0..200 {
        add(&mut growing, count);
        fresh.clear();
        (0..=count).for_each(|number| _ = add(&mut fresh, number));
        for _ in 0..10 {
            let (from, to) = (point(&mut rng, 250.0), point(&mut rng, 50.0));
            let [got, want] = [&mut growing, &mut fresh]
                .map(|targets| targets.raycast(from, to).unwrap().map(|contact| contact.point));
            assert_eq!(got, want);
            found += usize::from(got.is_some());
        }
    }
    assert!(found > 500, "{found}");
}

#[test]
fn a_large_disc_hits_a_sprite_when_it_would_hit_its_pixels_as_boxes() {
    let (mut rng, mut total) = (Rng::with_seed(16), 0);
    for radius in [4.5, 9.0, 70.0, 1024.0].repeat(4) {
        let (mut pool, dot) = dots(100);
        let [mut whole, mut boxes] = [(); 2].map(|()| Targets::new(pool.atlas()).unwrap());
        let sparseness = [3, 40, 900][rng.usize(..3)];
        let art = Image::from_fn([rng.u32(30..150), rng.u32(30..150)], |at| {
            let is_solid = at == IVec2::ZERO || rng.u32(..sparseness) == 0;
            if is_solid {
                boxes.add_box(at.as_dvec2(), at.as_dvec2() + 1.0).unwrap();
            }
            Color::WHITE.with_alpha(255 * u8::from(is_solid))
        });
        let frame = pool.atlas().add_frame(&art.unwrap().into(), 0.0).unwrap();
        whole.add_sprite(Sprite::new(frame).pivot([0.0, 0.0])).unwrap();
        for _ in 0..100 {
            let (from, to) =
                (point(&mut rng, 150.0 + 2.0 * radius), point(&mut rng, 100.0 + radius));
            pool.spawn(0.0, dot.at(from).velocity(to - from)).unwrap();
        }
        let [got, want] = [&mut whole, &mut boxes].map(|targets| -> Vec<_> {
            let hits = sweep(targets, &pool, Sweep::new(0.0, 1.0).radius(radius));
            hits.iter().map(|hit| (hit.shot, hit.time)).collect()
        });
        assert_eq!(got, want);
        total += got.len();
    }
    assert!(total > 500, "{total}");
}
