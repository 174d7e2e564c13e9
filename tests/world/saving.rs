use crate::scene_file::played;
use crate::*;

fn busy(seed: u64) -> Result<Scene> {
    let (atlas, mut rng) = (Atlas::new(), fastrand::Rng::with_seed(seed));
    let colors = [Color::TRANSPARENT, RED, BLUE, HALF];
    let indices: Vec<u8> = (0..63).map(|_| rng.u8(..4)).collect();
    let image = Image::new([9, 7], indices.iter().map(|&index| colors[index as usize]).collect())?;
    let art = atlas.add_frame(&ArtFrame { indices: Some(indices.into()), ..image.into() }, 0.0)?;
    let palettes = [
        None,
        Some(atlas.palette_by_color(&[(RED, Color::MAGENTA), (BLUE, Color::TRANSPARENT)])?),
        Some(atlas.palette_by_index(&[(2, HALF)])?),
    ];
    let mut scene = Scene::new(&atlas, [48, 40])?;
    scene.set_background(Color::rgba(20, 90, 40, rng.u8(..)));
    scene.set_camera(Camera::at([-3.5, 2.0]))?;
    scene.set_layer(1, Layer::Y_SORTED)?;
    scene.draw_map(
        &tiled::open_among(&atlas, tiled::XML.as_bytes(), &tiled::neighbours())?,
        [0.0; 2],
        0.2,
    )?;

    let mut pool = Pool::new(&atlas, 8)?;
    for _ in 0..8 {
        let [at, scale] = [40.0, 3.0].map(|most| DVec2::new(rng.f64(), rng.f64()) * most + 0.3);
        let look = Sprite::new(art).scale(scale).flip_x(rng.bool()).flip_y(rng.bool());
        let look = look.palette(palettes[rng.usize(..3)]).outline(colors[rng.usize(..4)]);
        let look = look.rotation([Rotation::Nearest, Rotation::Clean][rng.usize(..2)]);
        let look = look.blend([Blend::Normal, Blend::Add, Blend::Multiply][rng.usize(..3)]);
        let shot = Shot::new(pool.add_look(look)?).at(at).velocity(20.0 - at);
        pool.spawn(0.0, shot)?;
        let sprite = look.at(at).angle(rng.f64() * 7.0).clip(rng.bool()).layer(rng.i32(0..2));
        scene.set_clip(rng.bool().then_some(Rect::new(5, 6, 30, 25)));
        let hat =
            Part { offset: IVec2::new(2, -3), mirrored: true, palette: palettes[1], frame: art };
        match rng.bool() {
            true => scene.draw(sprite.flash(colors[rng.usize(..4)])),
            false => scene.draw_figure(sprite.tint(HALF), &[art.into(), hat]),
        }?;
    }
    scene.set_clip(None);
    scene.draw_pool(&pool, 0.7, rng.i32(0..2))?;
    scene.draw_text(Text::new(&Font::builtin(&atlas)?, "Saved").outline(HALF).at([1.0, 30.0]))?;
    scene.draw_circle(Pen::new(&atlas)?, [30.0, 12.0], 9.0)?;
    scene.draw_panel(Panel::new(&atlas, &noise([5, 5], 1), [2; 4])?, Rect::new(30, 30, 11, 9))?;
    Ok(scene)
}

#[test]
fn a_saved_scene_replays_byte_for_byte() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("saved.json");
    for seed in 0..40 {
        let scene = busy(seed).unwrap();
        scene.save(&path).unwrap();
        let mut file = SceneFile::open(&path).unwrap();
        assert_eq!(file.sources().len(), 1);
        assert_eq!(render(file.record().unwrap()), render(&scene), "seed {seed}");
    }
}

/// People keep these files. Never change this one: add another for a later version.
const VERSION_1: &str = r##"{"version": 1, "size": [8, 2], "clear": "#000000ff",
"draws": [
{"sprite":"0","at":[0,0],"pivot":[0.0,0.0]},
{"sprite":"0","at":[3,1],"pivot":[1.0,1.0],"angle":1.5707963267948966,"palette":"index"},
{"sprite":"0","at":[8,0],"pivot":[0.0,0.0],"scale":[2.0,1.0],"flip":"x","tint":"#ffffff80",
 "blend":"add","palette":"color","clip_rect":[5,0,3,2]}
],
"palettes": {"index": {"1": "#ffffffff"}, "color": {"#0000ffff": "#ffff00ff"}},
"sheets": {"0": {"trim": false, "indices": "AAECAw==", "png":
"iVBORw0KGgoAAAANSUhEUgAAAAIAAAACCAYAAABytg0kAAAAFklEQVR4nAXBAQEAAACAEP9PFyIJBQM/0gX7PJFRKAAAAABJRU5ErkJggg=="
}}}"##;

#[test]
fn a_version_1_file_still_opens() {
    let want = [
        [0xff0000, 0x00ff00, 0x0000ff, 0xff0000, 0, 0x008000, 0x800000, 0x800000],
        [0x0000ff, 0x000000, 0x000000, 0xffffff, 0, 0x000000, 0x808000, 0x808000],
    ];
    assert_pixels(&played(VERSION_1).unwrap(), |at| Color::hex(want[at.y as usize][at.x as usize]));
}

#[test]
fn a_canvas_s_premultiplied_bytes_are_straightened_wherever_they_become_a_picture() -> Result {
    let (atlas, glass) = (Atlas::new(), Color::rgba(255, 0, 255, 51));
    let mut scene = Scene::new(&atlas, [3, 3])?;
    scene.set_background(glass);
    let mut canvas = Canvas::new();
    Renderer::new(Mode::Reference)?.draw(&scene, &mut canvas)?;
    let (read, want) = (canvas.read()?, Image::from_fn([3, 3], |_| glass)?);
    assert_eq!(read, Image::from_fn([3, 3], |_| Color::rgba(51, 0, 51, 51))?);

    for image in [read.clone(), read.crop(read.bounds()), read.clone().unpremultiplied()] {
        assert_eq!(Image::decode(&image.encode()?)?, want);
        assert_eq!(*ArtFrame::from(image.clone()).image, want);
        assert_eq!(image.clone().keyed(glass).visible_bounds(), Rect::default());
        let panel = Panel::new(&atlas, &image, [1; 4])?;
        assert_eq!(picture(&atlas, [3, 3], |scene| scene.draw_panel(panel, want.bounds())), want);
    }
    Ok(())
}
