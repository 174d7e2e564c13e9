use quarrel::*;

use crate::{render, stage};

#[test]
fn draws_sort_by_layer_then_y_then_submission() {
    let rng = &mut fastrand::Rng::with_seed(4);
    let (mut scene, sprite) = stage([12, 12], &Image::from_fn([5, 5], |_| Color::WHITE).unwrap());
    let layers = [i32::MIN, -1, 0, 1, 5000, i32::MAX];
    let sorted = |layer: i32| layer % 2 != 0;
    for layer in layers {
        scene.set_layer(layer, Layer { y_sort: sorted(layer), ..Layer::WORLD }).unwrap();
    }
    let mut in_order = Scene::new(scene.atlas(), [12, 12]).unwrap();
    for _ in 0..200 {
        let mut draws: Vec<_> = (0..rng.u32(..60))
            .map(|index| {
                let (at, layer) = (DVec2::new(rng.f64(), rng.f64()) * 12.0, layers[rng.usize(..6)]);
                let lift = [0.0, 0.25, -3.0, 8e6, -8e6][rng.usize(..5)];
                let sprite = sprite
                    .at(at)
                    .offset([0.0, rng.f64() * 3.0])
                    .tint(Color::hex(index * 70_001).with_alpha(200));
                (sprite, layer, lift, if sorted(layer) { (at.y + 0.5).floor() + lift } else { 0.0 })
            })
            .collect();
        scene.clear();
        draws.iter().for_each(|&(sprite, layer, lift, _)| {
            scene.draw(sprite.layer(layer).sort_offset(lift)).unwrap()
        });
        draws.sort_by(|a, b| a.1.cmp(&b.1).then(a.3.total_cmp(&b.3)));
        in_order.clear();
        draws.iter().for_each(|draw| in_order.draw(draw.0).unwrap());
        assert_eq!(render(&scene), render(&in_order));
    }
}

#[test]
fn each_layer_moves_by_its_share_of_the_camera() {
    let (mut scene, sprite) = stage([50, 3], &Image::from_fn([1, 1], |_| Color::WHITE).unwrap());
    scene.set_camera(Camera::at([21.0, 0.0])).unwrap();
    for (number, factor) in [(0, 1.0), (1, 0.5), (2, 0.0)] {
        scene.set_layer(number, Layer::parallax(factor)).unwrap();
    }
    (0..3).for_each(|layer| scene.draw(sprite.at(IVec2::new(40, layer)).layer(layer)).unwrap());
    let picture = render(&scene);
    let lit: Vec<_> = picture
        .bounds()
        .pixels()
        .filter(|&at| picture.get(at) == Some(Color::WHITE))
        .map(|at| at.x)
        .collect();
    assert_eq!(lit, [19, 29, 40]);
}

#[test]
fn the_canvas_is_premultiplied_and_the_picture_is_not() {
    let (mut scene, sprite) =
        stage([3, 1], &Image::from_fn([1, 1], |_| Color::rgba(200, 100, 0, 128)).unwrap());
    scene.set_background(Color::rgba(0, 0, 255, 51));
    for (x, blend) in [Blend::Normal, Blend::Add, Blend::Multiply].into_iter().enumerate() {
        scene.draw(sprite.at([x as f64, 0.0]).blend(blend)).unwrap();
    }
    let mut canvas = Canvas::new();
    Renderer::new(Mode::Reference).unwrap().draw(&scene, &mut canvas).unwrap();
    let want =
        [Color::rgba(100, 50, 25, 153), Color::rgba(100, 50, 51, 153), Color::rgba(0, 0, 25, 51)];
    assert_eq!(canvas.read().unwrap().pixels(), want);
    assert_eq!(render(&scene).get([0, 0]), Some(Color::rgba(167, 83, 42, 153)));
}

#[test]
fn rayon_tasks_can_share_an_atlas() {
    use rayon::prelude::*;
    let (first, sprite) = stage([300, 300], &crate::numbered([150, 150]));
    let draw = |step: i32, mode: Mode| {
        let mut scene = Scene::new(first.atlas(), [300, 300]).unwrap();
        scene.draw(sprite.at([150.0, 150.0]).angle(step).rotation(Rotation::Clean)).unwrap();
        Renderer::new(mode).unwrap().render(&scene).unwrap()
    };
    let pictures: Vec<Image> = (0..64).into_par_iter().map(|step| draw(step, Mode::Cpu)).collect();
    assert_eq!(pictures[63], draw(63, Mode::Reference));
}
