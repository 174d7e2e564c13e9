//! Whatever happens to a map or a font, it gives an error with its name, or something to draw.

use fastrand::Rng;

use crate::*;

fn damaged(file: &[u8], rng: &mut Rng) -> Vec<u8> {
    const NUMBERS: [&str; 8] =
        ["0", "-1", "65535", "8388607", "2147483647", "-2147483648", "4294967295", "1e300"];
    let (mut file, at) = (file.to_vec(), rng.usize(..file.len()));
    let digit = (at..file.len()).find(|&at| file[at].is_ascii_digit()).unwrap_or(at);
    match rng.u8(..5) {
        0 => file[at] = rng.u8(..),
        1 => file[at] ^= 1 << rng.u8(..3),
        2 => drop(file.drain(at..file.len().min(at + rng.usize(1..20)))),
        _ => drop(file.splice(digit..=digit, rng.choice(NUMBERS).unwrap().bytes())),
    }
    file
}

fn maps() -> Vec<String> {
    let packed =
        ["", "zlib", "gzip", "zstd"].map(|how| tiled::packed(how, &[1, 2, 3].repeat(27), 9));
    let chunk = "<layer><data><chunk x='-3' y='0' width='2' height='1'>1,2</chunk></data></layer>";
    let others = [tiled::XML.into(), tiled::JSON.into(), tiled::with_layers("infinite='1'", chunk)];
    let grids = ["isometric", "hexagonal\" hexsidelength=\"2"]
        .map(|it| edited(tiled::XML, "orthogonal", it));
    packed.into_iter().chain(others).chain(grids).collect()
}

#[test]
fn a_damaged_map_never_panics() {
    let (mut rng, neighbours, mut refusals) = (Rng::with_seed(1), tiled::neighbours(), 0);
    for map in maps() {
        for _ in 0..1000 {
            let (mut map, mut files) = (map.clone().into_bytes(), neighbours.clone());
            let victim = files.get_mut(rng.usize(..12)).map_or(&mut map, |file| &mut file.1);
            *victim = damaged(victim, &mut rng);
            let mut scene = Scene::new(&Atlas::new(), [16, 16]).unwrap();
            match tiled::open_among(scene.atlas(), &map, &files) {
                Ok(map) => {
                    scene.draw_map(&map, [0.0; 2], 0.2).unwrap();
                    render(&scene);
                }
                refused => {
                    refusals += 1;
                    assert_refused(refused, &["maps/level"]);
                }
            }
        }
    }
    assert!((1000..8000).contains(&refusals), "{refusals}");
}

#[test]
fn a_map_that_is_cut_anywhere_is_refused() {
    let (atlas, files) = (Atlas::new(), tiled::neighbours());
    for map in maps() {
        for length in 0..map.len() {
            assert_fails(
                tiled::open_among(&atlas, &map.as_bytes()[..length], &files),
                Damaged,
                &["level"],
            );
        }
    }
}

#[test]
fn a_damaged_project_or_world_never_panics() {
    let (mut rng, project) = (Rng::with_seed(3), levels::project().to_string());
    let world = r#"{"maps": [{"fileName": "a.tmx", "x": 16, "y": -16, "width": 8, "height": 8}]}"#;
    let (png, mut refusals) = (levels::art().encode().unwrap(), 0);
    let rich =
        ["Cover", "Repeat", "NineSlice"].map(|mode| ldtk_art::rich_project(mode).to_string());
    for file in [&project, world, &rich[0], &rich[1], &rich[2]].repeat(2000) {
        let (file, mut scene) =
            (damaged(file.as_bytes(), &mut rng), Scene::new(&Atlas::new(), [16, 16]).unwrap());
        let world = MapWorld::open_with(scene.atlas(), "whole", |name| match name {
            "whole" => Some(&file[..]),
            "art.png" => Some(&png),
            "a.tmx" => Some(b"<map width='1' height='1' tilewidth='8' tileheight='8'/>"),
            _ => None,
        });
        refusals += usize::from(world.is_err());
        match world {
            Ok(world) => scene.draw_world(&world, [0.0; 2], 0.0).unwrap(),
            refused => assert_refused(refused, &["whole"]),
        }
    }
    assert!((1000..9000).contains(&refusals), "{refusals}");
    for length in 0..project.len() {
        assert_fails(
            levels::open_world(&Atlas::new(), &project.as_bytes()[..length]),
            Damaged,
            &["game.ldtk"],
        );
    }
}

#[test]
fn a_damaged_font_never_panics() {
    let (mut rng, page) = (Rng::with_seed(2), noise([4, 4], 1));
    for file in [bmfont::TEXT.into(), bmfont::XML.into(), bmfont::binary()] {
        for _ in 0..700 {
            let atlas = Atlas::new();
            match bmfont::open(&atlas, &damaged(&file, &mut rng), &page) {
                Ok(font) => {
                    let mut scene = Scene::new(&atlas, [8, 8]).unwrap();
                    let text = Text::new(&font, "A\u{c0}\t? A\nA").wrap(6).outline(HALF);
                    match scene.draw_text(text) {
                        Ok(()) => drop(render(&scene)),
                        spoilt => assert_refused(spoilt, &["f.fnt: character"]),
                    }
                }
                refused => assert_refused(refused, &["f.fnt"]),
            }
        }
    }
}
