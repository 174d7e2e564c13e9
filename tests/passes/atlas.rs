//! What the atlas holds, and when it lets go.

use quarrel::*;

use crate::*;

#[test]
fn frames_of_one_image_share_its_texels_until_the_last_goes() -> Result {
    let (atlas, art) = (Atlas::new(), ArtFrame::from(flat([32, 16], Color::WHITE)));
    let sheet = atlas.add(&Art { frames: vec![art.clone(); 9], ..Art::default() })?;
    let moved = ArtFrame { offset: UVec2::new(3, 1), size: UVec2::new(40, 20), ..art };
    let last = atlas.add_frame(&moved, 0.0)?;
    assert_eq!(atlas.image(last)?.visible_bounds(), Rect::new(3, 1, 32, 16));
    for &frame in sheet.frames().iter().chain([&last]) {
        assert_eq!(atlas.resident_bytes(), 32 * 16 * 4);
        atlas.remove(frame)?;
    }
    assert_eq!(atlas.resident_bytes(), 0);
    Ok(())
}

#[test]
fn the_limit_on_texels_is_reached_exactly_whatever_was_removed() -> Result {
    // A surface that nobody draws takes no memory, and counts as any frame does.
    let atlas = Atlas::new();
    let mut surfaces: Vec<_> =
        (0..64).map(|_| Surface::new(&atlas, [2048, 2048])).collect::<Result<_>>()?;
    let error = atlas.add_frame(&flat([1, 1], Color::WHITE).into(), 0.0).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::OutOfRange);
    assert!(error.to_string().contains(&(limits::TEXELS + 1).to_string()), "{error}");

    let mut keep = false;
    surfaces.retain(|_| {
        keep = !keep;
        keep
    });
    let wide = [Surface::new(&atlas, [8192, 8192])?, Surface::new(&atlas, [8192, 8192])?];
    assert_eq!(atlas.resident_bytes(), limits::TEXELS * 4);
    // A full atlas can still give a frame new art.
    atlas.replace(wide[0].frame(), &flat([1, 1], Color::WHITE).into(), 0.0)
}

#[test]
fn the_limit_on_frames_is_reached_and_a_scene_can_draw_them_all() -> Result {
    let (atlas, art) = (Atlas::new(), ArtFrame::from(flat([1, 1], Color::WHITE)));
    let mut scene = Scene::new(&atlas, [1024, 1024])?;
    for at in Rect::new(0, 0, 1024, (limits::FRAMES / 1024) as u32).pixels() {
        scene.draw(Sprite::new(atlas.add_frame(&art, 0.0)?).at(at))?;
    }
    assert_eq!(atlas.add_frame(&art, 0.0).unwrap_err().kind(), ErrorKind::OutOfRange);
    assert_same(
        &Renderer::new(Mode::Cpu)?.render(&scene)?,
        &flat([1024, 1024], Color::WHITE),
        "dots",
    );
    Ok(())
}
