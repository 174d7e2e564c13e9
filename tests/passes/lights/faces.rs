//! The side of a caster that faces a light is lit, at any angle, and nothing behind it is.

use std::f64::consts::TAU;

use super::*;

/// Whether the straight way between two points crosses the square of any of some pixels.
fn is_blocked([from, to]: [DVec2; 2], pixels: &[IVec2]) -> bool {
    pixels.iter().any(|pixel| {
        let [low, high] = [*pixel, pixel + 1].map(|side| (side.as_dvec2() - from) / (to - from));
        low.min(high).max_element().max(0.0) < low.max(high).min_element().min(1.0)
    })
}

/// A closed line of pixels that touch at their sides or their corners, round those that `is_inside`.
fn ring(is_inside: impl Fn(IVec2) -> bool) -> Vec<IVec2> {
    let sides = [IVec2::X, IVec2::Y, IVec2::NEG_X, IVec2::NEG_Y];
    canvas()
        .pixels()
        .filter(|&it| !is_inside(it) && sides.iter().any(|side| is_inside(it + side)))
        .collect()
}

fn lit_by(pixels: &[IVec2], light: Light) -> Image {
    let atlas = Atlas::new();
    let art =
        Image::from_fn(SIZE, |at| Color::WHITE.with_alpha(255 * u8::from(pixels.contains(&at))));
    let caster = add(&atlas, art.unwrap()).pivot([0.0, 0.0]).casts(true);
    let scene = room(&atlas, night(), |scene| scene.draw(caster).and(scene.draw_light(light)));
    Renderer::new(Mode::Cpu).unwrap().render(&scene).unwrap()
}

#[test]
fn a_thin_wall_is_lit_wherever_light_falls_on_its_side() {
    let (mut rng, middle) = (Rng::with_seed(30), DVec2::new(48.0, 32.0));
    let (mut seen, mut dark) = (0, 0);
    for round in 0..120 {
        // Boxes, diamonds, boxes at any angle, and ovals.
        let turn = DVec2::from_angle([0.0, TAU / 8.0, rng.f64() * TAU, rng.f64() * TAU][round % 4]);
        let half = DVec2::new(if round % 4 == 0 { 45.0 } else { 23.0 }, 8.0 + rng.f64() * 10.0);
        let share = |point: DVec2| {
            let point = turn.rotate(point - middle) / half;
            if round % 4 == 3 { point.length() } else { point.abs().max_element() }
        };
        let is_inside = |pixel: IVec2| share(middle_of(pixel)) < 1.0;
        let wall = ring(is_inside);
        let near_a_wall = |point: &DVec2| {
            (0.6..0.9).contains(&share(*point)) && is_inside(point.floor().as_ivec2())
        };
        let mut points =
            std::iter::repeat_with(|| DVec2::new(rng.f64(), rng.f64()) * SIZE.as_dvec2());
        let light = points.find(near_a_wall).unwrap();
        let radius = [100.0, 400.0][round / 4 % 2];
        let got = lit_by(&wall, Light::new(radius).falloff(Falloff::None).at(light));
        for pixel in canvas().pixels().filter(|&it| !is_inside(it) && !wall.contains(&it)) {
            assert_eq!(red(&got, pixel), 0, "{pixel} is outside in round {round}");
        }
        let sides = [DVec2::X, DVec2::Y, DVec2::NEG_X, DVec2::NEG_Y];
        let is_seen = |&&pixel: &&IVec2| {
            sides.iter().any(|side| !is_blocked([light, middle_of(pixel) + side * 0.501], &wall))
        };
        for &pixel in wall.iter().filter(is_seen) {
            (seen, dark) = (seen + 1, dark + u32::from(red(&got, pixel) == 0));
            assert!(
                round % 8 != 4 || red(&got, pixel) > 0,
                "{pixel} from {light} in round {round}"
            );
        }
    }
    // A pixel stays dark where it shares a bin of the shadow map with one that is behind the wall.
    assert!(dark * 500 < seen, "{dark} of {seen}");
}

#[test]
fn no_light_leaves_a_ragged_line_of_pixels() {
    let (mut rng, middle) = (Rng::with_seed(31), DVec2::new(48.0, 32.0));
    for round in 0..150 {
        let reaches: Vec<_> = (0..9 + round % 40).map(|_| 12.0 + rng.f64() * 16.0).collect();
        let is_inside = |pixel: IVec2| {
            let way = middle_of(pixel) - middle;
            let place = (way.to_angle() / TAU + 1.0) * reaches.len() as f64;
            let [from, to] = [0, 1].map(|next| reaches[(place as usize + next) % reaches.len()]);
            way.length() < from + (to - from) * place.fract()
        };
        let inside: Vec<_> = canvas().pixels().filter(|&it| is_inside(it)).collect();
        let wall = ring(is_inside);
        let within = [DVec2::splat(0.5), DVec2::new(rng.f64(), rng.f64()) * 0.9 + 0.05][round % 2];
        let light = inside[rng.usize(..inside.len())].as_dvec2() + within;
        let got = lit_by(
            &wall,
            Light::new([45.0, 300.0][round / 2 % 2]).falloff(Falloff::None).at(light),
        );
        for pixel in canvas().pixels().filter(|&it| red(&got, it) > 0 && !wall.contains(&it)) {
            assert!(is_inside(pixel), "{pixel} from {light} in round {round}");
        }
    }
}

#[test]
fn a_torch_beside_a_solid_wall_lights_the_whole_of_its_face() -> Result {
    let mut walls = Walls::new();
    walls.add_solid([[-9.0, 0.0], [200.0, 0.0], [200.0, 20.0], [-9.0, 20.0]])?;
    for gap in [0.1, 1.0, 3.0] {
        let got = dark(&Atlas::new(), |scene| {
            scene.draw_walls(&walls, [0.0, 0.0]).and(scene.draw_light(flood([2.0, 20.0 + gap])))
        });
        assert!((0..96).all(|x| red(&got, [x, 19]) == 255), "from {gap}");
        assert!((70..96).all(|x| red(&got, [x, 16]) == 0), "from {gap}");
    }
    Ok(())
}

#[test]
fn a_turned_caster_casts_as_the_picture_of_it_does() -> Result {
    let (atlas, mut rng) = (Atlas::new(), Rng::with_seed(32));
    let swap = atlas.palette_by_color(&[(Color::MAGENTA, Color::TRANSPARENT)])?;
    let colors = [Color::WHITE, Color::MAGENTA, Color::TRANSPARENT, Color::TRANSPARENT];
    let cells: Vec<_> = (0..40).map(|_| colors[rng.usize(..4)]).collect();
    let art =
        add(&atlas, Image::from_fn([24, 15], |at| cells[(at.y / 3 * 8 + at.x / 3) as usize])?);
    for round in 0..15 {
        let sprite = art.at([48.0, 32.0]).angle(rng.f64() * TAU).scale([0.5 + rng.f64() * 1.3; 2]);
        let sprite = match round % 5 {
            0 => sprite.rotation(Rotation::Clean),
            1 => sprite.palette(swap),
            2 => sprite.source(Rect::new(3, 2, 15, 11)).flip_x(true),
            3 => sprite.clip(true),
            _ => sprite,
        };
        let parts = [0, 5].map(|x| Part { offset: [x, 0].into(), ..art.settings().frame.into() });
        let draw = |scene: &mut Scene, sprite: Sprite| match round % 5 {
            4 => scene.draw_figure(sprite, &parts),
            _ => scene.draw(sprite),
        };
        let drawn =
            add(&atlas, picture(&atlas, SIZE, |scene| draw(scene, sprite))).pivot([0.0, 0.0]);
        let sunny = night().sun(Sun::new(rng.f64() * TAU, 1.0));
        let got = room(&atlas, sunny.clone(), |scene| draw(scene, sprite.casts(true)));
        let want = render(&room(&atlas, sunny, |scene| scene.draw(drawn.casts(true))));
        assert!(want.pixels().contains(&Color::BLACK));
        assert_same(&render(&got), &want, round);
    }
    Ok(())
}

#[test]
fn the_bumps_of_a_turned_disc_draw_no_lines_across_it() -> Result {
    let (atlas, mut rng) = (Atlas::new(), Rng::with_seed(33));
    let is_within = |at: IVec2| middle_of(at).distance(DVec2::splat(16.0)) < 14.0;
    let disc =
        Image::from_fn([32, 32], |at| Color::WHITE.with_alpha(255 * u8::from(is_within(at))))?;
    let (disc, middle) = (add(&atlas, disc).casts(true), DVec2::new(48.0, 32.0));
    let mut streaked = 0;
    for _ in 0..100 {
        let way = DVec2::from_angle(rng.f64() * TAU);
        let got = dark(&atlas, |scene| {
            scene.draw(disc.at(middle).angle(rng.f64() * TAU))?;
            scene.draw_light(flood((middle + way * 70.0).to_array()))
        });
        let faces = |at: &IVec2| {
            let offset = middle_of(*at) - middle;
            offset.length() < 11.0 && offset.dot(way) > 3.0
        };
        streaked += usize::from(canvas().pixels().filter(faces).any(|at| red(&got, at) == 0));
    }
    assert_eq!(streaked, 0);
    Ok(())
}
