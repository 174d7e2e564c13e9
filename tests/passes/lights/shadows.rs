//! Where shadows fall, and that no light leaks.

use std::f64::consts::{FRAC_PI_2, TAU};

use super::*;

fn crosses([a, b]: [DVec2; 2], [c, d]: [DVec2; 2]) -> bool {
    let parts = |[from, to]: [DVec2; 2], p: DVec2, q: DVec2| {
        (to - from).perp_dot(p - from) * (to - from).perp_dot(q - from) <= 0.0
    };
    parts([a, b], c, d) && parts([c, d], a, b)
}

fn gap(point: DVec2, [from, to]: [DVec2; 2]) -> f64 {
    point.distance(
        from.lerp(to, ((point - from).dot(to - from) / from.distance_squared(to)).clamp(0.0, 1.0)),
    )
}

fn in_walls(walls: &Walls, light: Light) -> Image {
    dark(&Atlas::new(), |scene| scene.draw_walls(walls, [0.0, 0.0]).and(scene.draw_light(light)))
}

#[test]
fn shadows_are_those_of_plain_geometry() -> Result {
    let mut rng = Rng::with_seed(3);
    for _ in 0..40 {
        let mut point = || {
            (DVec2::new(rng.f64() * 130.0 - 17.0, rng.f64() * 90.0 - 13.0) * 16.0).round() / 16.0
        };
        let (light, mut walls) = (point(), Walls::new());
        let lines = [(); 7]
            .map(|()| [point(), point()])
            .map(|[a, b]| [a, (a.lerp(b, 0.25) * 16.0).round() / 16.0]);
        lines.iter().try_for_each(|&line| walls.add_line(line))?;
        let got = in_walls(&walls, flood(light));
        let is_lit =
            |pixel: IVec2| !lines.iter().any(|&line| crosses(line, [light, middle_of(pixel)]));
        for pixel in canvas().pixels().filter(|&pixel| (red(&got, pixel) > 0) != is_lit(pixel)) {
            // Shadows may be wider by a pixel, and the light is off by up to a 128th of one.
            let ray = [light, middle_of(pixel)];
            let gaps = lines
                .iter()
                .flat_map(|&line| [line.map(|end| gap(end, ray)), ray.map(|end| gap(end, line))]);
            let allowed = if is_lit(pixel) { 1.0 } else { 0.02 };
            assert!(gaps.flatten().any(|gap| gap < allowed), "{pixel} from {light}");
        }
    }
    Ok(())
}

#[test]
fn walls_at_any_fraction_and_any_nearness_to_a_light_cast_truly() -> Result {
    let (mut rng, mut renderer) = (Rng::with_seed(1), Renderer::new(Mode::Cpu)?);
    for round in 0..300 {
        let (radius, origin) =
            ([12.0, 40.0, 200.0, 900.0, 2048.0][round % 5], random::origin(round as u64));
        // Far out in the world, floats hold fewer fractions.
        let held = |point: DVec2| (point + origin) - origin;
        let mut away = |most: f64| DVec2::from_angle(rng.f64() * TAU) * most * rng.f64();
        let light = held(DVec2::new(48.0, 32.0) + away(radius));
        let lines = [(); 5].map(|()| {
            let share = 10_f64.powf(-7.0 * away(1.0).length());
            let corner = light.lerp(DVec2::new(48.0, 32.0) + away(40.0), share);
            [corner, corner + away(2.0 + 20.0 * share)].map(held)
        });
        let mut walls = Walls::new();
        lines.iter().try_for_each(|line| walls.add_line(line.map(|end| end + origin)))?;
        let got = renderer.render(&room(&Atlas::new(), night(), |scene| {
            scene.set_camera(Camera::at(origin)).and(scene.draw_walls(&walls, [0.0, 0.0]))?;
            scene.draw_light(Light::new(radius).falloff(Falloff::None).at(light + origin))
        }))?;
        // From the light, where the differences are exact.
        let lines = lines.map(|line| line.map(|end| end - light));
        let edges = |line @ [from, to]: [DVec2; 2]| {
            [line, [from, from.normalize() * 4096.0], [to, to.normalize() * 4096.0]]
        };
        for pixel in canvas().pixels().filter(|&it| middle_of(it).distance(light) < radius - 1.0) {
            let point = middle_of(pixel) - light;
            let mut blockers = lines.iter().filter(|&&line| crosses(line, [DVec2::ZERO, point]));
            let is_within = |allowed: f64, line: &[DVec2; 2]| {
                edges(*line).into_iter().any(|edge| gap(point, edge) < allowed)
            };
            let is_right = match red(&got, pixel) {
                0 => blockers.next().is_some() || lines.iter().any(|line| is_within(1.5, line)),
                _ => blockers.all(|line| is_within(0.02, line)),
            };
            assert!(is_right, "{pixel} in round {round}");
        }
    }
    Ok(())
}

#[test]
fn a_corner_beside_a_light_casts_truly_to_the_rim() -> Result {
    let mut rng = Rng::with_seed(12);
    for round in 0..40 {
        let (middle, way) = (DVec2::new(48.0, 32.0), DVec2::from_angle(rng.f64() * TAU));
        let light = middle - way * [150.0, 1950.0][round % 2];
        let (corner, mut walls) = (light + way * (0.1 + rng.f64()), Walls::new());
        walls.add_line([corner, corner + way.perp() * 9.0])?;
        let got = in_walls(&walls, Light::new(2048.0).falloff(Falloff::None).at(light));
        for pixel in canvas().pixels() {
            let aside = way.perp_dot(middle_of(pixel) - middle);
            assert!(aside.abs() < 2.0 || (red(&got, pixel) > 0) == (aside < 0.0), "round {round}");
        }
    }
    Ok(())
}

#[test]
fn no_light_leaves_a_closed_wall() -> Result {
    let mut rng = Rng::with_seed(4);
    let middle = DVec2::new(48.0, 32.0);
    for round in 0..60 {
        let corner = |step: i32| {
            (middle + DVec2::from_angle(f64::from(step) * TAU / 9.0) * (6.0 + rng.f64() * 24.0))
                .round()
        };
        let corners: Vec<_> = (0..9).map(corner).collect();
        let sides = || corners.iter().zip(corners.iter().cycle().skip(1)).map(|(&a, &b)| [a, b]);
        let mut walls = Walls::new();
        walls.add_line(corners.iter().chain(&corners[..1]).copied())?;
        let at = middle.lerp(corners[round % 9], [0.0, 0.5, 0.97][round % 3]);
        let light = Light::new(12.0 + rng.f64() * 90.0).falloff(Falloff::None).at(at);
        let got = in_walls(&walls, light.softness([0.0, 6.0][round % 2]));
        for pixel in canvas().pixels().filter(|&pixel| red(&got, pixel) > 0) {
            let inwards = middle_of(pixel).move_towards(middle, 0.01);
            assert!(
                !sides().any(|side| crosses(side, [middle, inwards])),
                "{pixel} in round {round}"
            );
        }
        assert!(got.pixels().iter().any(|pixel| pixel.r > 0));
    }
    Ok(())
}

#[test]
fn a_diagonal_line_of_pixels_keeps_light_in_wherever_the_light_is() {
    let (atlas, middle) = (Atlas::new(), IVec2::new(48, 32));
    let steps = |pixel: IVec2| (pixel - middle).abs().element_sum();
    let ring =
        Image::from_fn(SIZE, |at| if steps(at) == 9 { Color::WHITE } else { Color::TRANSPARENT });
    let ring = add(&atlas, ring.unwrap()).pivot([0.0, 0.0]).casts(true);
    // These are all the corners of the pixels inside, so many lie on the ring itself.
    let is_inside = |&corner: &IVec2| {
        Rect::new(corner.x - 1, corner.y - 1, 2, 2).pixels().any(|it| steps(it) < 9)
    };
    for corner in
        canvas().pixels().filter(is_inside).filter(|&it| steps(it) % 4 == 0 || steps(it) > 7)
    {
        let scene =
            room(&atlas, night(), |scene| scene.draw(ring).and(scene.draw_light(flood(corner))));
        let got = Renderer::new(Mode::Cpu).unwrap().render(&scene).unwrap();
        let is_between_rooms = steps(corner - IVec2::X)
            .max(steps(corner - IVec2::Y))
            .max(steps(corner))
            .max(steps(corner - 1))
            > 9;
        let leaks = canvas().pixels().any(|pixel| steps(pixel) > 9 && red(&got, pixel) > 0);
        assert!(!leaks || is_between_rooms, "from {corner}");
    }
    let got = dark(&atlas, |scene| scene.draw(ring).and(scene.draw_light(flood(middle))));
    assert!(canvas().pixels().all(|pixel| (red(&got, pixel) > 0) == (steps(pixel) <= 9)));
}

#[test]
fn a_wall_has_a_lit_face_and_holds_a_torch_on_one_side() -> Result {
    let mut walls = Walls::new();
    walls.add_solid([[-9.0, 20.0], [-9.0, 32.0], [200.0, 32.0], [200.0, 20.0]])?;
    let lit_rows = |at: [f64; 2]| {
        let got = in_walls(&walls, flood(at));
        let rows: Vec<_> = (0..64).filter(|&y| red(&got, [44, y]) > 0).collect();
        rows[0]..rows[rows.len() - 1] + 1
    };
    for (y, rows) in [
        (50.0, 20..64),
        (32.0, 20..64),
        (29.0, 20..64),
        (26.0, 20..64),
        (22.0, 0..32),
        (20.0, 0..32),
    ] {
        assert_eq!(lit_rows([44.0, y]), rows, "from {y}");
    }
    let scene = room(&Atlas::new(), night().wall_height(5.0), |scene| {
        scene.draw_walls(&walls, [0.0, 0.0]).and(scene.draw_light(flood([44.0, 50.0])))
    });
    assert_eq!([26, 27].map(|y| red(&render(&scene), [44, y])), [0, 255]);
    Ok(())
}

#[test]
fn a_torch_in_a_wall_lights_one_room() -> Result {
    let mut walls = Walls::new();
    walls.add_solid([[0.0, 0.0], [96.0, 0.0], [96.0, 64.0], [0.0, 64.0]])?;
    // Two rooms are holes in it. The first has a ceiling of several pieces.
    walls.add_outline([[8, 16], [8, 56], [40, 56], [40, 16], [30, 16], [18, 16], [8, 16]])?;
    walls.add_outline([[48, 16], [48, 56], [88, 56], [88, 16], [48, 16]])?;
    for at in [[24.0, 8.0], [36.0, 12.0], [30.0, 15.0], [39.0, 16.0]] {
        let scene = room(&Atlas::new(), night().wall_height(0.0), |scene| {
            scene.draw_walls(&walls, [0.0, 0.0]).and(scene.draw_light(flood(at)))
        });
        let got = render(&scene);
        assert!(Rect::new(48, 16, 40, 40).pixels().all(|pixel| red(&got, pixel) == 0), "{at:?}");
        assert!(Rect::new(9, 36, 30, 19).pixels().all(|pixel| red(&got, pixel) > 0), "{at:?}");
    }
    Ok(())
}

#[test]
fn a_soft_shadow_spreads_from_what_casts_it() -> Result {
    let mut walls = Walls::new();
    walls.add_line([[30.0, 32.0], [30.0, 90.0]])?;
    let [hard, soft] =
        [0.0, 8.0].map(|softness| in_walls(&walls, flood([10.0, 32.0]).softness(softness)));
    assert!(canvas().pixels().all(|pixel| red(&soft, pixel) <= red(&hard, pixel)));
    let column = |x: i32| (0..32).map(|y| red(&soft, [x, y])).collect::<Vec<_>>();
    let width = |x: i32| column(x).iter().filter(|&&light| light < 255).count();
    assert_eq!(width(28), 0);
    // The wall is 20 pixels from a flame of 8.
    for (x, want) in [(40, 4), (60, 12), (90, 24)] {
        assert!(width(x).abs_diff(want) <= 2, "{} at {x}", width(x));
        assert!(column(x).is_sorted_by(|a, b| a >= b));
    }
    Ok(())
}

#[test]
fn a_caster_off_the_canvas_casts_onto_it_however_it_is_drawn() -> Result {
    let atlas = Atlas::new();
    let crate_ = add(&atlas, flat([6, 6], Color::WHITE)).at([-30.0, 32.0]).casts(true);
    let (mut batch, mut pool) = (Batch::new(&atlas), Pool::new(&atlas, 1)?);
    batch.add(crate_)?;
    let look = pool.add_look(crate_)?;
    pool.spawn(0.0, Shot::new(look).at([-30.0, 32.0]))?;
    let (wind, parts) = (Shelf::Wind.effect()?, [crate_.settings().frame.into()]);
    let lit = |draw: &dyn Fn(&mut Scene) -> Result| {
        dark(&atlas, |scene| draw(scene).and(scene.draw_light(flood([-60.0, 32.0]))))
    };
    let want = lit(&|scene| scene.draw(crate_));
    assert_eq!([red(&want, [20, 32]), red(&want, [20, 5])], [0, 255]);
    assert_same(&lit(&|scene| scene.draw_figure(crate_, &parts)), &want, "a figure");
    assert_same(&lit(&|scene| scene.draw_batch(&batch, 0)), &want, "a batch");
    assert_same(&lit(&|scene| scene.draw_pool(&pool, 0.0, 0)), &want, "a shot");
    assert_same(&lit(&|scene| scene.draw_with(&wind, crate_)), &want, "an effect");
    Ok(())
}

#[test]
fn the_sun_casts_shadows_as_long_as_things_are_tall() -> Result {
    let (atlas, mut walls) = (Atlas::new(), Walls::new());
    walls.add_line([[5.0, -4.0], [15.0, -4.0]])?;
    let post = add(&atlas, flat([4, 10], Color::WHITE)).pivot([2.0, 10.0]).layer(UPRIGHT);
    let lighting = night().sun(Sun::new(FRAC_PI_2, 2.0)).wall_height(8.0).top_down(true);
    let got = render(&room(&atlas, lighting, |scene| {
        scene.draw_walls(&walls, [0.0, 0.0])?;
        scene.draw(post.at([50.0, 20.0]).casts(true))?;
        scene.draw(post.at([50.0, 35.0]))
    }));
    let shaded = |x: i32| (0..64).filter(|&y| red(&got, [x, y]) == 0).collect::<Vec<_>>();
    assert_eq!(shaded(10), Vec::from_iter(0..12));
    // The second post hides the shadow behind it, and is itself shaded only near its foot.
    let column = shaded(50);
    assert!(column.iter().all(|y| (19..25).contains(y) || (32..41).contains(y)), "{column:?}");
    assert!([22, 34, 38].iter().all(|y| column.contains(y)), "{column:?}");
    Ok(())
}

#[test]
fn a_soft_suns_shadow_spreads_from_the_foot_of_what_casts_it() -> Result {
    let (atlas, mut walls) = (Atlas::new(), Walls::new());
    walls.add_line([[30.0, -4.0], [70.0, -4.0]])?;
    let post = add(&atlas, flat([40, 25], Color::WHITE)).pivot([0.0, 25.0]).at([30.0, -3.0]);
    let sun = Sun::new(FRAC_PI_2, 2.0).softness(0.4);
    for is_wall in [true, false] {
        let scene =
            room(
                &atlas,
                night().sun(sun).wall_height(25.0).top_down(true),
                |scene| match is_wall {
                    true => scene.draw_walls(&walls, [0.0, 0.0]),
                    false => scene.draw(post.layer(UPRIGHT).casts(true)),
                },
            );
        let got = render(&scene);
        let is_partial = |light: &&u8| (1..255).contains(*light);
        for y in [0, 12, 26] {
            let row: Vec<_> = (0..50).map(|x| red(&got, [x, y])).collect();
            // The outermost rays are seven eighths of the sun's width apart.
            let (width, want) = (row.iter().filter(is_partial).count(), 0.35 * f64::from(y + 4));
            assert!((width as f64 - want).abs() <= 1.5, "{width} at {y}");
            assert!(row.is_sorted_by(|a, b| a >= b) && [row[0], row[49]] == [255, 0]);
        }
        let column: Vec<_> = (0..64).map(|y| red(&got, [50, y])).collect();
        assert!(column.is_sorted() && (15..21).contains(&column.iter().filter(is_partial).count()));
        assert_eq!((scene.light_at([50.0, 48.0])?[0] * 255.0).round(), f64::from(column[48]));
        assert_saves(&scene);
    }
    Ok(())
}
