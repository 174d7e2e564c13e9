//! Palettes, the flash and the outline, on sprites and on figures.

use crate::aseprite_writer::{Header, LAYER, cel, palette};
use crate::*;

fn frame(scene: &Scene, rows: &str) -> Frame {
    scene.atlas().add(&Art::from(image(rows)).with_pivot([0.0; 2])).unwrap().frame(0).unwrap()
}

#[test]
fn a_palette_by_colour_swaps_only_what_it_names_and_only_once() -> Result {
    let (mut scene, _) = stage([4, 2], 0);
    let swaps =
        scene.atlas().palette_by_color(&[(RED, GREEN), (GREEN, BLUE), (Color::BLACK, NONE)])?;
    let sprite = Sprite::new(frame(&scene, "rgwk"));
    scene.draw(sprite.palette(swaps))?;
    scene.draw(sprite.at([0.0, 1.0]))?;
    assert_eq!(text(&scene), "gbw./rgwk");
    assert_says(scene.atlas().palette_by_color(&[(RED, GREEN), (RED, BLUE)]), Invalid, "#ff0000");
    Ok(())
}

#[test]
fn palettes_of_any_size_find_every_colour() -> Result {
    let mut random = fastrand::Rng::with_seed(1);
    for count in [1, 2, 3, 7, 64, 255, 256, 1000, limits::PALETTE as u32] {
        // Multiplying by an odd number keeps them distinct.
        let factor = random.u32(..) | 1;
        let from = Image::from_fn([count, 1], |at| {
            Color::hex((at.x as u32).wrapping_mul(factor) & 0xffffff)
        })?;
        let to = Image::from_fn([count, 1], |_| Color::hex(random.u32(..1 << 24)))?;
        let swaps = Vec::from_iter(from.pixels().iter().copied().zip(to.pixels().iter().copied()));
        let (mut scene, _) = stage([count, 1], 0);
        let art = scene.atlas().add(&from.into())?.frame(0)?;
        scene.draw(
            Sprite::new(art).pivot([0.0; 2]).palette(scene.atlas().palette_by_color(&swaps)?),
        )?;
        assert!(render(&scene) == to, "{count} colours");
    }
    Ok(())
}

#[test]
fn a_palette_by_index_tells_equal_colours_apart_in_a_streamed_aseprite_file() -> Result {
    let texels = cel(0).compressed([8, 1], &[0, 0, 0, 0, 0, 1, 2, 3]);
    let chunks = vec![palette(&[Color::BLACK, RED, RED, GREEN]), LAYER.chunk(), texels];
    let file = Header::indexed([8, 1], 0).file(&[chunks]);
    let (mut scene, streamer) = stage([4, 2], 1 << 20);
    let source = ArtSource::bytes("a.aseprite", file).grid(Grid::new([4, 1])).pivot([0.0; 2]);
    let art = streamer.frame(streamer.register(source), 1)?.unwrap();
    let swaps = scene.atlas().palette_by_index(&[(0, Color::WHITE), (2, BLUE)])?;
    scene.draw(Sprite::new(art).palette(swaps))?;
    let part = Part { palette: Some(swaps), mirrored: true, ..art.into() };
    scene.draw_figure(Sprite::new(art).at([0.0, 1.0]), &[part])?;
    assert_eq!(text(&scene), ".rbg/gbr.");
    let plain = Sprite::new(frame(&scene, "r"));
    assert_says(scene.draw(plain.palette(swaps)), Invalid, "needs indexed art");
    Ok(())
}

#[test]
fn a_flash_changes_colour_and_not_shape() -> Result {
    let (mut scene, _) = stage([3, 2], 0);
    let sprite = Sprite::new(frame(&scene, "r.k"));
    scene.draw(sprite.flash(Color::WHITE))?;
    assert_eq!(text(&scene), "w.w/...");
    scene.draw(sprite.at([0.0, 1.0]).flash(BLUE.with_alpha(128)))?;
    assert_eq!(render(&scene).get([0, 1]), Some(Color::hex(0x7f0080)));
    Ok(())
}

#[test]
fn an_outline_is_one_pixel_round_the_whole_figure_at_any_scale() -> Result {
    let (mut scene, _) = stage([6, 4], 0);
    let (body, shirt) = (frame(&scene, "r."), frame(&scene, ".b"));
    let sprite = Sprite::new(body).at([1.0, 1.0]).scale([2.0; 2]).outline(Color::WHITE);
    scene.draw_figure(sprite, &[body.into(), shirt.into()])?;
    assert_eq!(text(&scene), ".wwww./wrrbbw/wrrbbw/.wwww.");
    Ok(())
}

#[test]
fn at_half_opacity_the_body_does_not_show_through_the_shirt() -> Result {
    let (mut scene, _) = stage([2, 1], 0);
    scene.set_background(Color::BLACK);
    let (body, shirt) = (frame(&scene, "rr"), frame(&scene, ".b"));
    let ghost = Sprite::new(body).tint(Color::WHITE.with_alpha(128));
    scene.draw_figure(ghost, &[body.into(), shirt.into()])?;
    assert_eq!(render(&scene).pixels(), [Color::hex(0x800000), Color::hex(0x000080)]);
    Ok(())
}

#[test]
fn a_character_is_drawn_exactly_as_its_flattened_picture_is() -> Result {
    let (mut scene, streamer) = stage([48, 48], 1 << 20);
    let wardrobe = Wardrobe::open(&streamer, format!("{ASSETS}/wardrobe.json"))?;
    let mut random = fastrand::Rng::with_seed(2);
    for seed in 0..40 {
        let mut character = Character::new(wardrobe.random_outfit(seed));
        character.face([random.f64(), random.f64() - 0.5]);
        scene.clear();
        scene.draw_character(character.sprite().at([24.0, 34.0]), &mut character)?;
        let flat =
            scene.atlas().add(&Art::from(render(&scene)).with_pivot([24.0, 34.0]))?.frame(0)?;
        let sprite = (character.sprite().at([24.0, 24.0]).angle(random.f64() * 7.0))
            .flip_x(random.bool())
            .outline(Color::WHITE.with_alpha(random.u8(..2) * 255))
            .tint(Color::WHITE.with_alpha(random.u8(100..)))
            .rotation([Rotation::Nearest, Rotation::Clean][random.usize(..2)]);
        scene.clear();
        scene.draw_character(sprite, &mut character)?;
        let layered = render(&scene);
        scene.clear();
        scene.draw(sprite.frame(flat))?;
        assert!(layered == render(&scene), "seed {seed}");
    }
    Ok(())
}
