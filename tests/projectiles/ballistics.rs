//! Aiming.

use std::f64::consts::{FRAC_PI_2, FRAC_PI_4};

use quarrel::ballistics::{Aim, NoSolution, Trajectory};

use crate::*;

#[track_caller]
fn assert_near(got: f64, want: f64) {
    assert!((got - want).abs() <= 1e-6 * want.abs().max(1.0), "{got} is not {want}");
}

#[test]
fn a_solved_shot_flown_in_a_pool_passes_within_a_pixel_of_its_target() {
    let (mut rng, (mut pool, dot), mut solved) = (Rng::with_seed(5), dots(1), [0; 5]);
    for _ in 0..4000 {
        let from = point(&mut rng, 8e6);
        let axes = [DVec2::ONE, DVec2::ONE, DVec2::X, DVec2::Y][rng.usize(..4)];
        let to = from + point(&mut rng, 2000.0) * axes;
        let gravity = [0.0, 9.8, 300.0, 5000.0][rng.usize(..4)];
        let drift = point(&mut rng, 150.0) * f64::from(rng.bool());
        let aim = Aim::new(from, to).gravity(gravity).leading(drift);
        let (speed, elevation) = (between(&mut rng, 1.0, 3000.0), between(&mut rng, -1.57, 1.57));
        let (seconds, height) = (between(&mut rng, 0.05, 30.0), between(&mut rng, 0.0, 3000.0));
        let (low, high) = (aim.low(speed), aim.high(speed));
        let ways =
            [low, high, aim.at_elevation(elevation), aim.in_time(seconds), aim.with_apex(height)];
        for (way, arc) in ways.into_iter().enumerate() {
            let Ok(arc) = arc else { continue };
            match way {
                0 | 1 => assert_near(arc.velocity.length(), speed),
                2 => assert_near(arc.elevation(), elevation),
                3 => assert_eq!(arc.duration, seconds),
                _ => assert_near(arc.velocity.y, -(2.0 * gravity * height).sqrt()),
            }
            pool.clear();
            let id = pool.spawn(WEEK, dot.along(arc)).unwrap();
            if arc.duration <= 60.0 {
                let flown = pool.state(id, WEEK + arc.duration).unwrap().position;
                assert!(flown.distance(to + drift * arc.duration) < 0.1, "{aim:?} by {way}");
                solved[way] += 1;
            }
        }
        if let Err(NoSolution::TooSlow { least }) = low {
            assert!(least > speed && aim.low(least).is_ok() && aim.low(least * 0.999).is_err());
        }
    }
    assert!(solved.iter().all(|&count| count > 1000), "{solved:?}");
}

#[test]
fn the_speed_for_an_elevation_is_the_formula_wherever_that_exists() {
    let mut rng = Rng::with_seed(6);
    for _ in 0..3000 {
        let (way, g) = (point(&mut rng, 500.0), between(&mut rng, 10.0, 900.0));
        let (d, h, theta) = (way.x.abs(), way.y, between(&mut rng, -1.56, 1.56));
        let sight = -(h / d).atan();
        match Aim::new([0.0, 0.0], way).gravity(g).at_elevation(theta) {
            Ok(arc) => {
                let divisor = h * (2.0 * theta).cos() + h + d * (2.0 * theta).sin();
                assert_near(arc.velocity.length(), (d * d * g / divisor).sqrt());
                assert!(theta > sight && arc.velocity.x * way.x > 0.0);
            }
            Err(NoSolution::Elevation { sight: told }) => {
                assert!(theta <= sight);
                assert_near(told, sight);
            }
            Err(other) => panic!("{other}"),
        }
    }
}

#[test]
fn low_and_high_angles_meet_at_the_edge_of_the_range() {
    let aim = Aim::new([0.0, 0.0], [-200.0, 0.0]).gravity(100.0);
    assert_near(aim.low(200.0).unwrap().elevation().to_degrees(), 15.0);
    assert_near(aim.high(200.0).unwrap().elevation().to_degrees(), 75.0);
    let least = 20_000_f64.sqrt();
    assert_near(aim.low(least).unwrap().elevation(), FRAC_PI_4);
    assert_near(aim.high(least).unwrap().elevation(), FRAC_PI_4);
    let Err(NoSolution::TooSlow { least: told }) = aim.low(0.0) else { panic!() };
    assert_near(told, least);
}

#[test]
fn straight_up_and_no_gravity_work() {
    let up = Aim::new([5.0, 0.0], [5.0, -50.0]).gravity(100.0);
    for arc in [up.at_elevation(FRAC_PI_2), up.with_apex(50.0), up.low(100.0)] {
        assert!(arc.unwrap().velocity.distance(DVec2::new(0.0, -100.0)) < 1e-6);
    }
    assert!(up.low(120.0).unwrap().duration < 1.0 && up.high(120.0).unwrap().duration > 1.0);
    let flat = Aim::new([0.0, 0.0], [-30.0, 40.0]);
    assert_eq!(flat.low(10.0), flat.high(10.0));
    assert!(flat.low(10.0).unwrap().velocity.distance(DVec2::new(-6.0, 8.0)) < 1e-9);
    // As fast as its target, which the usual quadratic divides by zero on.
    assert_near(flat.leading([6.0, -8.0]).low(10.0).unwrap().duration, 2.5);
}

#[test]
fn no_solution_says_why() {
    let aim = Aim::new([0.0, 0.0], [100.0, -50.0]);
    assert_eq!(aim.at_elevation(1.0), Err(NoSolution::NoGravity));
    assert_eq!(aim.with_apex(60.0), Err(NoSolution::NoGravity));
    assert!(matches!(aim.leading([20.0, 0.0]).low(10.0), Err(NoSolution::TooSlow { .. })));
    let aim = aim.gravity(100.0);
    assert_eq!(aim.with_apex(49.0), Err(NoSolution::TooLow));
    assert!(matches!(aim.at_elevation(FRAC_PI_2), Err(NoSolution::Elevation { .. })));
    assert_eq!(Aim::new([1.0, 1.0], [1.0, 1.0]).low(5.0), Err(NoSolution::AlreadyThere));
    for (arc, words) in [
        (aim.low(f64::NAN), ["speed", "NaN"]),
        (aim.in_time(0.0), ["flight time", "3600"]),
        (aim.in_time(1e-5), ["velocity", "250000"]),
        (aim.at_elevation(2.0), ["elevation", "2"]),
        (aim.gravity(-1.0).low(9.0), ["gravity", "-1"]),
        (aim.leading([f64::INFINITY, 0.0]).high(9.0), ["target's velocity", "inf"]),
    ] {
        refused(arc.map_err(Error::from), &words);
    }
}

#[test]
fn a_trajectory_gives_its_time_apex_and_preview() {
    let arc = Trajectory::landing([0.0, 0.0], [-10.0, -100.0], 100.0, 150.0).unwrap();
    assert_eq!((arc.duration, arc.apex()), (3.0, DVec2::new(-10.0, -50.0)));
    let points: Vec<_> = arc.points(4).map(|point| point.to_array()).collect();
    assert_eq!(points, [[0.0, 0.0], [-10.0, -50.0], [-20.0, 0.0], [-30.0, 150.0]]);
    assert_eq!(
        Trajectory::landing([0.0, 0.0], [0.0, -100.0], 100.0, -51.0),
        Err(NoSolution::TooLow)
    );
    let straight = Trajectory::landing([0.0, 0.0], [1.0, 5.0], 0.0, 10.0).unwrap();
    assert_eq!((straight.apex(), straight.end()), (DVec2::ZERO, DVec2::new(2.0, 10.0)));
}

#[test]
fn no_numbers_at_all_give_an_answer_that_is_not_a_number() {
    let sizes = [0.0, 0.0, 5e-324, 1e-200, 1e-12, 1.0, FRAC_PI_2, 300.0, 3600.0, 32_000.0, 8e6];
    let (mut rng, mut solved) = (Rng::with_seed(17), 0);
    let mut number = || {
        let wild = [f64::MAX, f64::INFINITY, f64::NAN][rng.usize(..3)];
        let size = if rng.u8(..40) == 0 { wild } else { sizes[rng.usize(..sizes.len())] };
        if rng.u8(..3) == 0 { -size } else { size }
    };
    for _ in 0..20_000 {
        let given @ [x, y, to_x, to_y, drift_x, drift_y, gravity, value] =
            [(); 8].map(|()| number());
        let aim = Aim::new([x, y], [to_x, to_y]).gravity(gravity).leading([drift_x, drift_y]);
        let landing = Trajectory::landing([x, y], [drift_x, drift_y], gravity, to_y);
        let ways = [Aim::low, Aim::high, Aim::at_elevation, Aim::in_time, Aim::with_apex];
        for answer in ways.map(|way| way(aim, value)).into_iter().chain([landing]) {
            let is_sound = match answer {
                Ok(arc) => {
                    solved += 1;
                    let points = [arc.velocity, arc.apex(), arc.end(), arc.position(number())];
                    points.into_iter().chain(arc.points(3)).all(DVec2::is_finite)
                        && (arc.elevation() + arc.duration).is_finite()
                        && arc.points(3).all(|point| arc.apex().y <= point.y + 1e-6)
                }
                Err(
                    NoSolution::TooSlow { least: told } | NoSolution::Elevation { sight: told },
                ) => told.is_finite(),
                Err(NoSolution::OutOfRange { value, .. }) => {
                    !value.is_nan() || given.iter().any(|number| number.is_nan())
                }
                Err(_) => true,
            };
            assert!(is_sound, "{answer:?} from {given:?}");
        }
    }
    assert!(solved > 5000, "{solved}");
}
