//! A source rectangle draws as the same picture cut out.

use fastrand::Rng;
use quarrel::*;

use crate::*;

#[test]
fn a_rectangle_draws_as_its_cut_out_in_every_style() -> Result {
    let (atlas, rng) = (Atlas::new(), &mut Rng::with_seed(1));
    let colors = [Color::TRANSPARENT, Color::BLACK, Color::MAGENTA, Color::WHITE.with_alpha(99)];
    let by_color = atlas.palette_by_color(&[(Color::BLACK, Color::hex(0x336699))])?;
    let palettes = [by_color, atlas.palette_by_index(&[(2, Color::hex(0x99aa22))])?];
    let indexed = |area: Rect, index_at: &dyn Fn(IVec2) -> u8| {
        let indices: Vec<u8> = area.pixels().map(index_at).collect();
        let image =
            Image::new(area.size(), indices.iter().map(|&it| colors[usize::from(it)]).collect())?;
        atlas.add_frame(&ArtFrame { indices: Some(indices.into()), ..image.into() }, 0.0)
    };
    for round in 0..600 {
        let (ink, seed) = (Rect::new(rng.i32(..8) & 7, rng.i32(..8) & 7, 25, 17), rng.u64(..));
        let index_at = |at: IVec2| match ink.contains(at) {
            true => Rng::with_seed(seed ^ (at.x / 2 * 64 + at.y / 2) as u64).u8(..4),
            false => 0,
        };
        let source = Rect::new(rng.i32(-5..36), rng.i32(-5..26), rng.u32(..30), rng.u32(..24));
        let [whole, part] =
            [indexed(Rect::new(0, 0, 40, 30), &index_at)?, indexed(source, &index_at)?];
        let mut sprite =
            Sprite::new(part).at([48.0, 32.0]).flip_y(rng.bool()).clip(rng.u8(..6) == 0);
        sprite = sprite.angle([0.0, std::f64::consts::FRAC_PI_2, rng.f64() * 7.0][rng.usize(..3)]);
        sprite = sprite.scale([[1.0, 1.0], [2.0, 1.5], [-0.7, 1.3]][rng.usize(..3)]);
        sprite = if rng.bool() { sprite.pivot([1.0, 2.5]) } else { sprite };
        sprite = if rng.bool() { sprite.rotation(Rotation::Clean) } else { sprite };
        sprite = if rng.u8(..4) == 0 { sprite.outline(Color::WHITE) } else { sprite };
        sprite = sprite.palette(palettes.get(rng.usize(..4)).copied());

        let mut scene = Scene::new(&atlas, SIZE)?;
        scene.draw(sprite.frame(whole).source(source))?;
        assert_same(&render(&scene), &picture(&atlas, SIZE, |it| it.draw(sprite)), (round, source));
        if round % 20 == 0 {
            scene.draw(Sprite::new(whole).source(Rect::new(0, 0, 40, 30)).at([20.0, 20.0]))?;
            scene.draw(Sprite::new(whole).palette(palettes[1]).at([70.0, 40.0]))?;
            assert_saves(&scene);
        }
    }
    Ok(())
}

#[test]
fn a_rectangle_cuts_a_figure_and_a_pools_look() -> Result {
    let (atlas, rng) = (Atlas::new(), &mut Rng::with_seed(2));
    let [body, hat] =
        [[20, 20], [12, 6]].map(|size| add(&atlas, noise(rng, size, false)).settings().frame);
    let parts = [body.into(), Part { offset: IVec2::new(4, 2), mirrored: true, ..hat.into() }];
    let stacked =
        picture(&atlas, UVec2::splat(20), |scene| scene.draw_figure(at_corner(body), &parts));
    let (source, middle) = (Rect::new(6, 3, 9, 12), [48.0, 32.0]);
    let cut = add(&atlas, stacked.crop(source)).at(middle).scale([2.0, 2.0]).outline(Color::WHITE);
    let want = picture(&atlas, SIZE, |scene| scene.draw(cut));
    let got =
        picture(&atlas, SIZE, |scene| scene.draw_figure(cut.frame(body).source(source), &parts));
    assert_same(&got, &want, "a figure");

    let mut pool = Pool::new(&atlas, 1)?;
    let look = pool.add_look(cut.frame(add(&atlas, stacked).settings().frame).source(source))?;
    pool.spawn(0.0, Shot::new(look).at(middle))?;
    assert_same(&picture(&atlas, SIZE, |scene| scene.draw_pool(&pool, 0.0, 0)), &want, "a look");
    Ok(())
}
