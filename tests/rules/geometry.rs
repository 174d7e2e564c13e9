use std::f64::consts::FRAC_PI_2;

use fastrand::Rng;
use quarrel::*;

use crate::{alone, numbered, stage, visible};

#[test]
fn pixels_map_back_within_a_32nd_of_a_texel() {
    let rng = &mut Rng::with_seed(1);
    // The largest frame has the fewest fractional bits to spare.
    for size in [[7, 12], [300, 200], [4096, 4096]] {
        let art = numbered(size);
        let (mut scene, sprite) = stage([24, 24], &art);
        for _ in 0..400 {
            let (angle, larger) = (rng.f64() * 14.0 - 7.0, 2_f64.powf(rng.f64() * 8.0 - 4.0));
            let larger = if rng.bool() { larger } else { 16.0 };
            let smaller =
                (larger / [1.0, 8.0, 1.0 + rng.f64() * 7.0][rng.usize(..3)]).max(1.0 / 16.0);
            let sign = DVec2::new(
                if rng.bool() { 1.0 } else { -1.0 },
                if rng.bool() { 1.0 } else { -1.0 },
            );
            let scale = sign
                * if rng.bool() {
                    DVec2::new(larger, smaller)
                } else {
                    DVec2::new(smaller, larger)
                };
            let pivot =
                DVec2::new(rng.u32(..=2 * size[0]).into(), rng.u32(..=2 * size[1]).into()) / 2.0;
            // The canvas looks at a texel up to 256 from the pivot.
            let seen = (pivot + DVec2::new(rng.f64() - 0.5, rng.f64() - 0.5) * 512.0)
                .clamp(DVec2::ZERO, UVec2::from(size).as_dvec2());
            let at = (12.0 - DVec2::from_angle(angle).rotate((seen - pivot) * scale)).round();

            let got = alone(&mut scene, sprite.at(at).angle(angle).scale(scale).pivot(pivot));
            for pixel in got.bounds().pixels() {
                let exact = DVec2::from_angle(-angle)
                    .rotate(pixel.as_dvec2() + 0.5 - at - pivot.fract())
                    / scale
                    + pivot;
                let near = [[-1.0, -1.0], [-1.0, 1.0], [1.0, -1.0], [1.0, 1.0]].map(|way| {
                    art.get((exact + DVec2::from(way) / 32.0).floor().as_ivec2())
                        .unwrap_or_default()
                });
                assert!(
                    near.contains(&got.get(pixel).unwrap()),
                    "{size:?} at angle {angle}, scale {scale}, pivot {pivot}: {exact}"
                );
            }
        }
    }
}

#[test]
fn quarter_turns_flips_and_whole_scales_lose_nothing() {
    for (width, height) in (1..=5).flat_map(|width| (1..=5).map(move |height| (width, height))) {
        let art = numbered([width, height]);
        let (mut scene, sprite) = stage([64, 64], &art);
        for case in 0..4 * 4 * 9 * 2 {
            let (quarters, flips, rotation) = (
                case % 4,
                [case & 4 != 0, case & 8 != 0],
                [Rotation::Nearest, Rotation::Clean][case / 144],
            );
            let scale = UVec2::new([1, 2, 7][case / 16 % 3], [1, 3, 6][case / 48 % 3]);
            let size = art.size() * scale;
            let mirror =
                |at: i32, side: u32, flip: bool| if flip { side as i32 - 1 - at } else { at };
            let texel = |at: IVec2| {
                art.get(
                    IVec2::new(mirror(at.x, size.x, flips[0]), mirror(at.y, size.y, flips[1]))
                        / scale.as_ivec2(),
                )
            };
            let mut want = Image::from_fn(size, |at| texel(at).unwrap()).unwrap();
            for _ in 0..quarters {
                let UVec2 { x, y } = want.size();
                want = Image::from_fn([y, x], |at| want.get([at.y, y as i32 - 1 - at.x]).unwrap())
                    .unwrap();
            }
            let sprite = sprite
                .at([32.0, 32.0])
                .flip_x(flips[0])
                .flip_y(flips[1])
                .scale(scale)
                .rotation(rotation);
            let got = alone(&mut scene, sprite.angle(quarters as f32 * FRAC_PI_2 as f32));
            assert_eq!(
                Difference::between(&visible(&got), &want),
                None,
                "{width}x{height}, case {case}"
            );
        }
    }
}

#[test]
fn a_flip_is_a_mirror_image_at_any_angle_and_scale() {
    let rng = &mut Rng::with_seed(2);
    for round in 0..300 {
        let (mut scene, sprite) = stage([90, 90], &numbered([rng.u32(1..12), rng.u32(1..12)]));
        let angle = if round % 3 == 0 { 0.0 } else { rng.f64() * 6.0 };
        let sprite = sprite
            .at([45.0, 45.0])
            .scale([[0.5, 1.5, 2.5, 1.0][round % 4], 1.0 + rng.f64() * 2.0])
            .clip(rng.bool());
        let plain = visible(&alone(&mut scene, sprite.angle(angle)));
        let want = Image::from_fn(plain.size(), |at| {
            plain.get([plain.size().x as i32 - 1 - at.x, at.y]).unwrap()
        })
        .unwrap();
        assert_eq!(
            visible(&alone(&mut scene, sprite.angle(-angle).flip_x(true))),
            want,
            "round {round}"
        );
    }
}

#[test]
fn a_pivot_lands_on_a_corner_or_a_centre() {
    let (mut scene, sprite) = stage([20, 20], &numbered([4, 4]));
    let mut corner =
        |sprite: Sprite| alone(&mut scene, sprite.at([10.0, 10.0])).visible_bounds().min.to_array();
    assert_eq!(corner(sprite), [8, 8]);
    assert_eq!(corner(sprite.pivot([0.5, 3.5])), [10, 7]);
    assert_eq!(corner(sprite.pivot([0.5, 0.5]).scale([3.0, 2.0])), [9, 9]);
    assert_eq!(corner(sprite.pivot([0.0, 0.0]).angle(FRAC_PI_2)), [6, 10]);
}

#[test]
fn position_camera_and_offset_are_each_rounded_half_up() {
    let (mut scene, sprite) = stage([40, 1], &numbered([1, 1]));
    for (at, camera, offset, want) in [
        (20.49, 0.0, 0.0, 20),
        (-3.5, -20.0, 0.0, 17),
        (20.7, 0.5, 0.0, 20),
        (20.4, 0.0, 0.4, 20),
        (20.5, 0.0, -1.5, 20),
        (-7_999_990.5, -8_000_000.51, 0.5, 12),
    ] {
        scene.clear();
        scene.set_camera(Camera::at([camera, 0.0])).unwrap();
        let got = alone(&mut scene, sprite.at([at, 0.0]).offset([offset, 0.0]));
        assert_eq!(got.visible_bounds(), Rect::new(want, 0, 1, 1), "{at}, {camera}, {offset}");
    }
}

#[test]
fn clip_cuts_to_the_unturned_untrimmed_box() {
    let art = Image::from_fn([9, 6], |at| if at.x < 2 { Color::TRANSPARENT } else { Color::WHITE })
        .unwrap();
    let (mut scene, sprite) = stage([40, 40], &art);
    let sprite = sprite.at([20.0, 20.0]).scale([2.0, 2.0]).pivot([5.0, 3.0]).angle(2.5);
    let (spilled, unturned) = (alone(&mut scene, sprite), Rect::new(10, 14, 18, 12));
    let want = Image::from_fn([40, 40], |at| {
        spilled.get(at).filter(|_| unturned.contains(at)).unwrap_or_default()
    })
    .unwrap();
    assert_ne!(spilled, want);
    assert_eq!(alone(&mut scene, sprite.clip(true)), want);
}

/// The same sprite on a canvas that holds all of it shows whether culling dropped too much.
#[test]
fn a_sprite_keeps_its_shape_at_the_canvas_edge() {
    let (rng, art) = (&mut Rng::with_seed(3), numbered([11, 4]));
    let ((mut small, near), (mut large, far)) = (stage([4, 4], &art), stage([124, 124], &art));
    for _ in 0..1500 {
        let (at, angle, size) = (
            IVec2::new(rng.i32(-16..20), rng.i32(-16..20)),
            rng.f64() * 7.0,
            [1.0, 2.3][rng.usize(..2)],
        );
        let outline = Color::WHITE.with_alpha(rng.u8(..2) * 255);
        let [near, far] =
            [near, far].map(|sprite| sprite.angle(angle).scale([size, size]).outline(outline));
        assert_eq!(
            alone(&mut small, near.at(at)),
            alone(&mut large, far.at(at + 60)).crop(Rect::new(60, 60, 4, 4))
        );
    }
}

#[test]
fn sheets_are_cut_and_keyed_and_never_bleed() {
    let inside = |at: i32| at >= 2 && (at - 2) % 5 < 4 && at < 11;
    let cell = |at: IVec2| Color::hex(0x10 + ((at.y - 2) / 5 * 2 + (at.x - 2) / 5) as u32);
    let texel = |at: IVec2| match (inside(at.x) && inside(at.y), at.x == at.y) {
        (false, _) => Color::WHITE,
        (true, true) => Color::MAGENTA,
        (true, false) => cell(at),
    };
    let art = Art::from(Image::from_fn([13, 12], texel).unwrap());
    let atlas = Atlas::new();
    let sheet = atlas
        .add(
            &art.keyed(Color::MAGENTA)
                .cut(Grid { cell: UVec2::splat(4), margin: 2, spacing: 1 })
                .unwrap(),
        )
        .unwrap();
    assert_eq!(sheet.frames().len(), 4);
    for (index, &frame) in sheet.frames().iter().enumerate() {
        let got = alone(
            &mut Scene::new(&atlas, [40, 40]).unwrap(),
            Sprite::new(frame).at([20.0, 20.0]).scale([5.5, 4.2]).angle(1.0),
        );
        let shown: std::collections::HashSet<Color> = got.pixels().iter().copied().collect();
        assert_eq!(shown, [Color::TRANSPARENT, Color::hex(0x10 + index as u32)].into());
    }
}

#[test]
fn a_zero_scale_draws_nothing() {
    let (mut scene, sprite) = stage([8, 8], &numbered([3, 3]));
    for scale in [[0.0, 1.0], [1.0, -0.0], [1e-300, 1e-300]] {
        assert!(
            alone(&mut scene, sprite.at([4.0, 4.0]).scale(scale).outline(Color::WHITE))
                .visible_bounds()
                .is_empty()
        );
    }
}

#[test]
fn a_transparent_margin_changes_nothing_at_fractional_scales() {
    let whole = numbered([40, 1]);
    let (mut scene, sprite) = stage([120, 1], &whole);
    for (erased, scale) in
        (1..20).flat_map(|erased| [0.5, 0.75, 1.25, 1.5, 2.5].map(|scale| (erased, scale)))
    {
        let cut = Image::from_fn([40, 1], |at| {
            whole.get(at).filter(|_| at.x >= erased).unwrap_or_default()
        })
        .unwrap();
        let (cut, sprite) = (
            scene.atlas().add_frame(&cut.into(), 0.0).unwrap(),
            sprite.at([60.0, 0.0]).scale([scale, 1.0]),
        );
        let [with, without] = [sprite, sprite.frame(cut)]
            .map(|sprite| alone(&mut scene, sprite).crop(Rect::new(60, 0, 60, 1)));
        assert_eq!(Difference::between(&without, &with), None, "{erased} erased at scale {scale}");
    }
}

#[test]
fn clip_leaves_out_the_far_edge_as_sampling_does() {
    let (mut scene, sprite) = stage([16, 16], &numbered([3, 8]));
    for flip in [false, true] {
        let sprite = sprite.at([8.0, 8.0]).pivot([0.0, 4.0]).scale([0.5, 1.0]).flip_x(flip);
        let [unturned, clipped] = [sprite, sprite.angle(0.8).clip(true)]
            .map(|sprite| alone(&mut scene, sprite).visible_bounds());
        assert!(!clipped.is_empty() && clipped.intersection(unturned) == clipped);
    }
}
