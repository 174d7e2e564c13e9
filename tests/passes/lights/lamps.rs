//! How much light a lamp gives, and what that does to a colour.

use std::collections::HashSet;

use super::*;

#[test]
fn a_lit_pixel_is_its_colour_times_the_sum_of_the_light() {
    let (atlas, mut rng) = (Atlas::new(), Rng::with_seed(1));
    type Fade = fn(f64) -> f64;
    let fades: [(Falloff, Fade); 4] = [
        (Falloff::Smooth, |d| (1.0 - d * d).powi(2)),
        (Falloff::Linear, |d| 1.0 - d),
        (Falloff::Sharp, |d| (1.0 - d).powi(2)),
        (Falloff::None, |_| 1.0),
    ];
    let floor = Image::from_fn(SIZE, |_| Color::hex(rng.u32(..1 << 24))).unwrap();
    let lamp = |index: usize| {
        let at = IVec2::new(rng.i32(0..96), rng.i32(0..64)).as_dvec2();
        (at, f64::from(rng.u32(5..60)), rng.u8(..), rng.f64() * 2.5 - 0.7, fades[index % 4])
    };
    let lamps: Vec<_> = (0..12).map(lamp).collect();
    let got = render(&room(&atlas, Lighting::new(Color::hex(0x330000)), |scene| {
        scene.draw(add(&atlas, floor.clone()).pivot([0.0, 0.0]))?;
        lamps.iter().try_for_each(|&(at, radius, red, intensity, (falloff, _))| {
            let light = Light::new(radius).at(at).color(Color::rgba(red, 0, 0, 255));
            scene.draw_light(light.intensity(intensity).falloff(falloff))
        })
    }));
    let mut brightened = 0;
    for pixel in canvas().pixels() {
        let each = lamps.iter().map(|&(at, radius, red, intensity, (_, fade))| {
            let share = at.distance(middle_of(pixel)) / radius;
            if share < 1.0 { fade(share) * intensity * f64::from(red) / 255.0 } else { 0.0 }
        });
        let want = (f64::from(red(&floor, pixel)) * (0.2 + each.sum::<f64>())).clamp(0.0, 255.0);
        assert!((f64::from(red(&got, pixel)) - want).abs() <= 1.0, "{pixel}: {want}");
        brightened += u32::from(red(&got, pixel) > red(&floor, pixel));
    }
    assert!(brightened > 100);
}

#[test]
fn the_brightest_light_caps_the_sum() {
    let scene = room(&Atlas::new(), night().brightest(1.5), |scene| {
        scene.set_background(Color::hex(0x404040));
        scene.draw_light(flood([0.0, 0.0]).intensity(4.0))
    });
    assert_eq!(red(&render(&scene), [9, 9]), 0x60);
}

#[test]
fn a_cone_lights_its_own_angles() {
    let from = DVec2::new(48.0, 32.0);
    for (direction, width) in [(0.3, 1.0), (-2.0, 0.2), (3.0, 3.1), (1.5, 5.0)] {
        let got = dark(&Atlas::new(), |scene| {
            scene.draw_light(flood(from).cone(direction, width).feather(0.05))
        });
        for pixel in canvas().pixels() {
            match DVec2::from_angle(direction).angle_to(middle_of(pixel) - from).abs() - width / 2.0
            {
                0.002.. => assert_eq!(red(&got, pixel), 0, "{pixel}"),
                ..-0.06 => assert_eq!(red(&got, pixel), 255, "{pixel}"),
                _ => {}
            }
        }
    }
}

#[test]
fn a_shaped_light_on_a_white_floor_is_its_sprite() {
    let (atlas, mut rng) = (Atlas::new(), Rng::with_seed(2));
    let swap = atlas.palette_by_color(&[(Color::WHITE, Color::MAGENTA)]).unwrap();
    let sprites = crowd(&atlas, &mut rng, 8, canvas(), false);
    let dyed =
        add(&atlas, flat([9, 9], Color::WHITE)).at([20.0, 20.0]).palette(swap).offset([5.0, 1.0]);
    for sprite in sprites.into_iter().chain([dyed, dyed.source(Rect::new(1, 1, 3, 4))]) {
        let want = picture(&atlas, SIZE, |scene| {
            scene.set_background(Color::BLACK);
            scene.draw(sprite)
        });
        assert_same(&dark(&atlas, |scene| scene.draw_light(Light::shaped(sprite))), &want, sprite);
    }
}

#[test]
fn bands_and_ramps_make_no_further_colours() {
    let colors = |lighting: Lighting| -> HashSet<Color> {
        let scene = room(&Atlas::new(), lighting, |scene| {
            scene.draw_light(Light::new(40.0).at([48.0, 32.0]))
        });
        render(&scene).pixels().iter().copied().collect()
    };
    let greys = [0x000000, 0x404040, 0x808080, 0xbfbfbf, 0xffffff].map(Color::hex);
    let ramp = [0x100818, 0x904050, 0xe08050, 0xffffff].map(Color::hex);
    assert!(colors(night()).len() > 100);
    for dither in [0.0, 1.0] {
        assert_eq!(colors(night().bands(4).dither(dither)), greys.into());
        assert_eq!(colors(night().ramps([ramp]).dither(dither)), ramp.into());
    }
}

#[test]
fn black_stays_black_on_a_ramp_that_is_out_of_order() {
    let (atlas, ramp) = (Atlas::new(), [0x202020, 0, 0x808080].map(Color::hex));
    let bar = add(&atlas, flat([24, 4], Color::BLACK)).pivot([0.0, 0.0]);
    let got = render(&room(&atlas, night().ramps([ramp]), |scene| scene.draw(bar)));
    assert_eq!([2, 20].map(|x| red(&got, [x, 1])), [0, 0]);
}

#[test]
fn dithering_keeps_the_average() {
    let scene = room(&Atlas::new(), night().bands(1).dither(1.0), |scene| {
        scene.draw_light(flood([0.0; 2]).cone(0, 7))
    });
    assert!(render(&scene).pixels().iter().all(|&pixel| pixel == Color::WHITE));
    let ramp = [Color::BLACK, Color::WHITE];
    let quarter = render(&room(
        &Atlas::new(),
        Lighting::new(Color::hex(0x404040)).ramps([ramp]).dither(1.0),
        |_| Ok(()),
    ));
    assert_eq!(
        Rect::new(5, 6, 4, 4).pixels().filter(|&pixel| red(&quarter, pixel) == 255).count(),
        4
    );
}

#[test]
fn a_shot_carries_the_light_that_drawing_one_gives() -> Result {
    let atlas = Atlas::new();
    let nothing = add(&atlas, flat([1, 1], Color::TRANSPARENT));
    let places = [DVec2::new(30.0, 20.0), DVec2::new(-9.0, 40.0), DVec2::new(80.0, 50.0)];
    for (shadows, allowed) in [(true, 0), (false, 2)] {
        let (light, mut pool) =
            (Light::new(25.0).color(Color::hex(0xc08040)).shadows(shadows), Pool::new(&atlas, 9)?);
        let [lit, plain] =
            [pool.add_look(Particle::new(nothing).light(light))?, pool.add_look(nothing)?];
        pool.spawn_all(
            0.0,
            places.map(|at| Shot::new(lit).at(at - DVec2::X * 10.0).velocity([10.0, 0.0])),
        )?;
        pool.spawn(0.0, Shot::new(plain).at([60.0, 10.0]))?;
        let got = dark(&atlas, |scene| scene.draw_pool(&pool, 1.0, 0));
        let want =
            dark(&atlas, |scene| places.iter().try_for_each(|&at| scene.draw_light(light.at(at))));
        assert!(
            canvas().pixels().all(|pixel| red(&got, pixel).abs_diff(red(&want, pixel)) <= allowed)
        );
        assert!(red(&got, [0, 40]) > 100);
    }
    Ok(())
}
