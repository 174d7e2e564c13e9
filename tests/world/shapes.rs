use fastrand::Rng;

use crate::*;

const SIZE: [u32; 2] = [40, 30];

/// Like [`intricate`], for a shape that takes at most two sprites a row.
fn covered(camera: IVec2, draw: impl FnOnce(&mut Scene, Pen) -> Result) -> Vec<IVec2> {
    intricate(camera, |scene, pen| {
        draw(scene, pen).inspect(|()| assert!(sprite_count(scene) <= 60, "{scene:?}"))
    })
}

/// The pixels that a translucent pen covers, none of which it may blend twice.
fn intricate(camera: IVec2, draw: impl FnOnce(&mut Scene, Pen) -> Result) -> Vec<IVec2> {
    let atlas = Atlas::new();
    let pen = Pen::new(&atlas).unwrap().color(HALF);
    let image = picture(&atlas, SIZE, |scene| {
        scene.set_camera(Camera::at(camera))?;
        draw(scene, pen)
    });
    assert!(image.pixels().iter().all(|pixel| matches!(pixel.a, 0 | 128)));
    let inked = image.bounds().pixels().filter(|&at| image.get(at).unwrap().a != 0);
    inked.map(|at| at + camera).collect()
}

fn in_view(camera: IVec2, is_inked: impl Fn(IVec2) -> bool) -> Vec<IVec2> {
    Rect::new(camera.x, camera.y, SIZE[0], SIZE[1]).pixels().filter(|&at| is_inked(at)).collect()
}

fn point(rng: &mut Rng, reach: i32) -> IVec2 {
    IVec2::new(rng.i32(-reach..=reach), rng.i32(-reach..=reach))
}

#[test]
fn a_line_has_the_nearest_pixel_of_each_step_however_long() {
    let mut rng = Rng::with_seed(1);
    for round in 0..600 {
        let reach = [1, 25, 8_000_000][round % 3];
        let (from, to) = (point(&mut rng, reach), point(&mut rng, reach));
        let camera = from.as_dvec2().lerp(to.into(), rng.f64()).as_ivec2() - 15;
        let got = covered(camera, |scene, pen| scene.draw_line(pen, from, to));
        assert_eq!(got, covered(camera, |scene, pen| scene.draw_line(pen, to, from)));

        let way = (to - from).as_i64vec2();
        let (long, run) = (usize::from(way.x.abs() < way.y.abs()), way.abs().max_element());
        let within = |at: IVec2, margin: i64| {
            let spanned = at.clamp(from.min(to), from.max(to)) == at;
            spanned && 2 * way.perp_dot((at - from).as_i64vec2()).abs() < run.max(1) + margin
        };
        assert!(in_view(camera, |at| within(at, 0)).iter().all(|at| got.contains(at)));
        assert!(got.iter().all(|&at| within(at, 1)), "{from} to {to}");
        let mut steps: Vec<_> = got.iter().map(|at| at[long]).collect();
        steps.sort();
        assert!(steps.windows(2).all(|pair| pair[1] == pair[0] + 1), "{from} to {to}");
    }
}

#[test]
fn outlines_are_the_rims_of_what_is_filled() {
    let mut rng = Rng::with_seed(2);
    for round in 0..300 {
        let (center, size) = (point(&mut rng, 99), rng.i32(0..[3, 20, 8_000_000][round % 3]));
        let camera =
            center + (DVec2::from_angle(rng.f64() * 7.0) * f64::from(size)).as_ivec2() - 15;
        let radius = f64::from(size);
        let in_circle = |at: IVec2| (at - center).as_dvec2().length() < radius + 0.5;
        let rim = |inside: &dyn Fn(IVec2) -> bool| {
            let sides = [IVec2::X, IVec2::Y, IVec2::NEG_X, IVec2::NEG_Y];
            in_view(camera, |at| inside(at) && !sides.iter().all(|side| inside(at + side)))
        };
        let disc = covered(camera, |scene, pen| scene.fill_circle(pen, center, radius));
        assert_eq!(disc, in_view(camera, in_circle));
        let ring = covered(camera, |scene, pen| scene.draw_circle(pen, center, radius));
        assert_eq!(ring, rim(&in_circle));

        let area = Rect::new(camera.x + 9, camera.y + 5, size as u32, rng.u32(0..9));
        let filled = covered(camera, |scene, pen| scene.fill_box(pen, area));
        assert_eq!(filled, in_view(camera, |at| area.contains(at)));
        let outlined = covered(camera, |scene, pen| scene.draw_box(pen, area));
        assert_eq!(outlined, rim(&|at| area.contains(at)));
    }
}

#[test]
fn the_largest_box_fills_the_widest_canvas() {
    let atlas = Atlas::new();
    let all = Rect { min: IVec2::MIN, max: IVec2::MAX };
    let image = picture(&atlas, [limits::CANVAS_SIDE, 2], |scene| {
        scene.draw_box(Pen::new(&atlas)?, all)?;
        assert_fails(
            scene.draw_circle(Pen::new(&atlas)?, [0.0; 2], -2.0),
            OutOfRange,
            &["radius", "-2"],
        );
        scene.fill_box(Pen::new(&atlas)?.color(RED), all)
    });
    assert_pixels(&image, |_| RED);
}

#[test]
fn a_panel_is_exact_at_every_size() {
    let (atlas, image) = (Atlas::new(), noise([9, 8], 3));
    let panel = Panel::new(&atlas, &image, [2, 3, 4, 3]).unwrap();
    let texel = |at: i32, size: i32, [first, middle, last]: [i32; 3]| {
        let shown_first = first.min((size * first + (first + last) / 2) / (first + last));
        match at {
            _ if at < shown_first => at,
            _ if size - at <= last => first + middle + last - (size - at),
            _ => first + (at - first) % middle,
        }
    };
    let clip = Rect::new(0, 0, 140, 13);
    for size in Rect::new(0, 0, 14, 14).pixels().chain([[139, 9].into(), [9_000_000; 2].into()]) {
        let area = Rect { min: IVec2::new(99, 51), max: IVec2::new(99, 51) + size };
        let got = picture(&atlas, [150, 16], |scene| {
            scene.set_camera(Camera::at([100.0, 50.0]))?;
            scene.set_clip(clip);
            scene.draw_panel(&panel, area)?;
            assert!(scene.clip() == Some(clip) && sprite_count(scene) <= 15);
            Ok(())
        });
        assert_pixels(&got, |pixel| {
            let at = pixel + IVec2::new(1, -1);
            let source = [texel(at.x, size.x, [2, 3, 4]), texel(at.y, size.y, [3, 2, 3])];
            let inside = clip.contains(pixel) && area.contains(at + area.min);
            image.get(source).filter(|_| inside).unwrap_or_default()
        });
    }
}

#[test]
fn a_panel_comes_from_a_slice() {
    let (atlas, image) = (Atlas::new(), noise([20, 20], 4));
    let (bounds, center) = (Rect::new(3, 4, 9, 8), Some(Rect::new(5, 7, 3, 2)));
    let slice = Slice { name: "box".into(), from_frame: 0, bounds, center, pivot: None };
    let plain = Slice { name: "hit".into(), center: None, ..slice.clone() };
    let art = Art { slices: vec![slice, plain], ..image.clone().into() };
    let drawn = |panel: Result<Panel>| {
        picture(&atlas, SIZE, |scene| scene.draw_panel(panel?, Rect::new(1, 1, 30, 20)))
    };
    let by_insets = Panel::new(&atlas, &image.crop(bounds), [2, 3, 4, 3]);
    assert_eq!(drawn(Panel::from_slice(&atlas, &art, "box")), drawn(by_insets));
    assert_fails(Panel::from_slice(&atlas, &art, "hit"), Invalid, &["hit", "9-slice"]);
    assert_fails(Panel::from_slice(&atlas, &art, "bax"), NotFound, &["bax", "box"]);
    assert_fails(Panel::new(&atlas, &image, [10, 1, 10, 1]), Invalid, &["10", "20x20"]);
}

#[test]
fn a_thick_line_is_the_pixels_within_half_its_width_however_long() {
    let mut rng = Rng::with_seed(5);
    for round in 0..600 {
        let reach = [2, 25, 8_000_000][round % 3];
        let (from, to, width) = (point(&mut rng, reach), point(&mut rng, reach), rng.u32(2..14));
        let camera = from.as_dvec2().lerp(to.into(), rng.f64()).as_ivec2() - 15;
        // In half pixels.
        let is_near = |at: IVec2| {
            let wide = |pair: IVec2| pair.to_array().map(i128::from);
            let [x, y] = wide((at - from) * 2 + i32::from(width % 2 == 0));
            let ([run, rise], most) = (wide((to - from) * 2), i128::from(width).pow(2));
            let length = run * run + rise * rise;
            match x * run + y * rise {
                ..=0 => x * x + y * y <= most,
                along if along >= length => (x - run).pow(2) + (y - rise).pow(2) <= most,
                _ => (x * rise - y * run).pow(2) <= most * length,
            }
        };
        let got = covered(camera, |scene, pen| scene.draw_line(pen.width(width), from, to));
        assert_eq!(got, in_view(camera, is_near), "{from} to {to}, {width} wide");
    }
    let level = covered(IVec2::ZERO, |scene, pen| scene.draw_line(pen.width(4), [-9, 5], [99, 5]));
    assert_eq!(level, in_view(IVec2::ZERO, |at| (3..7).contains(&at.y)));
}

#[test]
fn a_polyline_is_its_lines_with_no_pixel_twice() {
    let (mut rng, camera) = (Rng::with_seed(6), IVec2::splat(-15));
    for round in 0..200 {
        let count = if round % 50 == 0 { 600 } else { rng.usize(2..7) };
        let (points, width) =
            ((0..count).map(|_| point(&mut rng, 25)).collect::<Vec<_>>(), rng.u32(..5));
        let whole = intricate(camera, |scene, pen| scene.draw_polyline(pen.width(width), &points));
        let lines = picture(&Atlas::new(), SIZE, |scene| {
            let pen = Pen::new(scene.atlas())?.width(width);
            scene.set_camera(Camera::at(camera))?;
            points.windows(2).try_for_each(|ends| scene.draw_line(pen, ends[0], ends[1]))
        });
        assert_eq!(whole, in_view(camera, |at| lines.get(at - camera).unwrap().a != 0));
    }
    assert_eq!(
        covered(camera, |scene, pen| scene.draw_polyline(pen, [[3, 4]])),
        [IVec2::new(3, 4)]
    );
    assert_eq!(covered(camera, |scene, pen| scene.draw_polyline(pen, [[0, 0]; 0])), []);
}

#[test]
fn a_polygon_is_the_pixels_whose_centres_it_winds_around() {
    let (mut rng, camera) = (Rng::with_seed(7), IVec2::splat(-15));
    for round in 0..600 {
        let reach = [4, 25, 8_000_000][round % 3];
        let points: Vec<_> = (0..rng.usize(..9)).map(|_| point(&mut rng, reach)).collect();
        let is_inside = |at: IVec2| {
            let corners = points.iter().map(|&corner| (corner - at).as_i64vec2() * 2 - 1);
            let turns = corners.clone().zip(corners.cycle().skip(1)).map(|(a, b)| {
                let way = (b.y.signum() - a.y.signum()) / 2;
                if a.perp_dot(b) * way <= 0 { way } else { 0 }
            });
            turns.sum::<i64>() != 0
        };
        let got = intricate(camera, |scene, pen| scene.fill_polygon(pen, &points));
        assert_eq!(got, in_view(camera, is_inside), "{points:?}");
    }
    let halves = intricate(camera, |scene, pen| {
        scene.fill_polygon(pen, [[0, 0], [9, 0], [9, 9]])?;
        scene.fill_polygon(pen, [[0, 0], [9, 9], [0, 9]])
    });
    assert_eq!(halves, Rect::new(0, 0, 9, 9).pixels().collect::<Vec<_>>());
}

#[test]
fn arcs_that_meet_make_a_circle() {
    use std::f64::consts::{FRAC_PI_4, TAU};
    let (mut rng, camera) = (Rng::with_seed(8), IVec2::splat(-15));
    for round in 0..300 {
        let (radius, width, filled) = (rng.i32(0..16), rng.u32(1..5), rng.bool());
        let mut angle =
            || if round % 2 == 0 { rng.f64() * TAU } else { f64::from(rng.u8(..8)) * FRAC_PI_4 };
        let mut cuts = [0.0, angle(), angle(), TAU];
        cuts.sort_by(f64::total_cmp);
        let arcs = |cuts: &[f64]| {
            intricate(camera, |scene, pen| {
                cuts.windows(2).try_for_each(|ends| match filled {
                    true => scene.fill_arc(pen, [0, 0], radius, ends[1]..ends[0]),
                    false => scene.draw_arc(pen.width(width), [0, 0], radius, ends[0]..ends[1]),
                })
            })
        };
        assert_eq!(arcs(&cuts), arcs(&[-TAU, TAU]), "{cuts:?}");
        for at in arcs(&cuts[1..3]).into_iter().filter(|&at| at != IVec2::ZERO) {
            let from_middle = DVec2::from_angle((cuts[1] + cuts[2]) / 2.0).angle_to(at.into());
            assert!(from_middle.abs() <= (cuts[2] - cuts[1]) / 2.0 + 1e-6, "{at} in {cuts:?}");
        }
    }
}

#[test]
fn a_wide_pen_thickens_boxes_and_circles_inwards() {
    let (camera, area) = (IVec2::splat(-15), Rect::new(-9, -5, 20, 12));
    let disc = |radius: i32| covered(camera, |scene, pen| scene.fill_circle(pen, [0, 0], radius));
    let ring =
        |width| covered(camera, |scene, pen| scene.draw_circle(pen.width(width), [0, 0], 12));
    let (outer, inner) = (disc(12), disc(9));
    assert_eq!(ring(3), in_view(camera, |at| outer.contains(&at) && !inner.contains(&at)));
    assert_eq!([ring(0), ring(13)], [vec![], outer]);
    for width in [0, 3, 6, 99] {
        let got = covered(camera, |scene, pen| scene.draw_box(pen.width(width as u32), area));
        assert_eq!(
            got,
            in_view(camera, |at| area.contains(at) && !area.grown(-width).contains(at))
        );
    }
}

#[test]
fn a_bad_point_angle_or_width_draws_nothing() {
    let atlas = Atlas::new();
    let (pen, mut scene) = (Pen::new(&atlas).unwrap(), Scene::new(&atlas, SIZE).unwrap());
    let points = [[0.0, 0.0], [9.0, 9.0], [0.0, f64::NAN]];
    assert_fails(scene.draw_polyline(pen, points), OutOfRange, &["line", "NaN"]);
    assert_fails(scene.fill_polygon(pen, points), OutOfRange, &["polygon", "NaN"]);
    assert_fails(scene.fill_arc(pen, [5, 5], 4, 0.0..f64::INFINITY), OutOfRange, &["arc's end"]);
    assert_fails(scene.draw_line(pen.width(u32::MAX), [0, 0], [9, 9]), OutOfRange, &["width"]);
    assert_eq!(sprite_count(&scene), 0);
}
