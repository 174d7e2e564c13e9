use std::collections::HashSet;

use quarrel::*;

use crate::{alone, render, stage};

const SIDES: [IVec2; 4] = [IVec2::X, IVec2::NEG_X, IVec2::Y, IVec2::NEG_Y];

fn items() -> Vec<Image> {
    let art = Art::decode(include_bytes!("../../assets/items.png"))
        .unwrap()
        .cut(Grid::new([16, 16]))
        .unwrap();
    art.frames.iter().map(|frame| Image::clone(&frame.image)).collect()
}

fn solid(image: &Image, at: IVec2) -> bool {
    image.get(at).is_some_and(|color| color.a != 0)
}

fn colors(image: &Image, only_the_edge: bool) -> HashSet<Color> {
    let wanted = |at: &IVec2| {
        solid(image, *at) && !(only_the_edge && SIDES.iter().all(|side| solid(image, at + side)))
    };
    image.bounds().pixels().filter(wanted).filter_map(|at| image.get(at)).collect()
}

#[test]
fn outlines_stay_closed_and_no_colour_is_new() {
    let mut nearest_gaps = 0;
    for art in items() {
        let (mut scene, sprite) = stage([72, 72], &art);
        for step in 0..120 {
            let scale = [[1.0, 1.0], [-1.0, 1.0], [2.0, 2.0], [1.0, -3.0]][step % 4];
            let sprite = sprite.at([36.0, 36.0]).angle(step as f64 * 0.0531).scale(scale);
            let got = alone(&mut scene, sprite.rotation(Rotation::Clean));
            assert!(colors(&got, true).is_subset(&colors(&art, true)), "a gap at step {step}");
            assert!(colors(&got, false).is_subset(&colors(&art, false)));
            nearest_gaps += usize::from(
                !colors(&alone(&mut scene, sprite), true).is_subset(&colors(&art, true)),
            );
        }
    }
    assert!(nearest_gaps > 100, "the art is too easy: {nearest_gaps}");
}

#[test]
fn a_lone_texel_shows_at_every_angle() {
    let eye = Color::hex(0xff0000);
    let art =
        Image::from_fn([11, 11], |at| if at == IVec2::new(7, 3) { eye } else { Color::WHITE })
            .unwrap();
    let (mut scene, sprite) = stage([24, 24], &art);
    let mut losses = |rotation| {
        let lost = |step: &i32| {
            !alone(
                &mut scene,
                sprite.at([12.0, 12.0]).angle(f64::from(*step) / 100.0).rotation(rotation),
            )
            .pixels()
            .contains(&eye)
        };
        (0..628).filter(lost).count()
    };
    assert!(losses(Rotation::Nearest) > 0);
    assert_eq!(losses(Rotation::Clean), 0);
}

#[test]
fn a_figure_turns_as_the_drawing_that_its_parts_make() {
    let (items, shift) = (items(), IVec2::new(3, -2));
    let stacked = |at: IVec2| {
        let texels = [items[0].get(at - 8 - shift), items[5].get(at - 8)];
        texels.into_iter().flatten().find(|color| color.a != 0).unwrap_or_default()
    };
    let (mut scene, baked) = stage([48, 48], &Image::from_fn([32, 32], stacked).unwrap());
    let [slime, sword] =
        [5, 0].map(|index| scene.atlas().add_frame(&items[index].clone().into(), 0.0).unwrap());
    let resident = scene.atlas().resident_bytes();
    for step in 0..40 {
        let look = |sprite: Sprite| {
            sprite
                .at([24.0, 24.0])
                .angle(f64::from(step) * 0.17)
                .rotation(Rotation::Clean)
                .outline(Color::WHITE)
        };
        scene.clear();
        scene
            .draw_figure(
                look(Sprite::new(slime)),
                &[slime.into(), Part { offset: shift, ..sword.into() }],
            )
            .unwrap();
        assert_eq!(render(&scene), alone(&mut scene, look(baked)), "step {step}");
    }
    let hinted = scene.atlas().resident_bytes();
    (0..100).for_each(|_| scene.clear());
    assert!(
        (resident + 1..hinted).contains(&scene.atlas().resident_bytes()),
        "the figure's hints go, and the frame's stay"
    );
}
