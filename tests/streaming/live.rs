//! Maps, fonts and panels are made again from their files, and outlast bad ones.

use std::path::PathBuf;

use crate::*;

/// The files of the map, of the font and of the panel. The first of each is the one that is opened.
const FILES: [&[&str]; 3] = [
    &["town.tmx", "tiles.tsx", "tiles.png", "tree.tx", "sky.png"],
    &["small.fnt", "glyphs.png"],
    &["panel.png"],
];

/// Saves a good, random version of one file.
pub fn save(folder: &Path, name: &str, rng: &mut Rng) -> Result {
    let [a, b, c] = [0; 3].map(|_| rng.u32(1..=4));
    let side = 2 + a;
    let text = match name {
        "town.tmx" => format!(
            r#"<map orientation="orthogonal" width="3" height="1" tilewidth="{side}" tileheight="6">
                 <tileset firstgid="1" source="tiles.tsx"/>
                 <imagelayer name="Sky" offsety="{c}"><image source="sky.png"/></imagelayer>
                 <layer name="Trees" width="3" height="1"><data encoding="csv">{a},{b},{c}</data></layer>
                 <objectgroup><object id="1" template="tree.tx" x="9" y="1{b}"/></objectgroup>
               </map>"#
        ),
        "tiles.tsx" => format!(
            r#"<tileset name="tiles" tilewidth="{side}" tileheight="{side}">
                 <tileoffset x="{b}" y="0"/><image source="tiles.png"/>
                 <tile id="1"><animation><frame tileid="2" duration="{c}00"/>
                   <frame tileid="3" duration="100"/></animation></tile>
               </tileset>"#
        ),
        "tree.tx" => format!(
            r#"<template><tileset firstgid="1" source="tiles.tsx"/><object gid="{a}" rotation="{b}0"/></template>"#
        ),
        "small.fnt" => format!(
            "common lineHeight={side}\npage id=0 file=\"glyphs.png\"\n\
             char id=65 x={a} y=0 width={b} height={side} xoffset=0 yoffset={c} xadvance={side} page=0\n"
        ),
        _ => return write_png(folder.join(name), &noise([11 + a, 11 + b], rng)),
    };
    Ok(fs::write(folder.join(name), text)?)
}

/// The game's own change, which every reading must have.
fn set_up(map: &mut Tilemap) -> Result {
    let trees = map.find_layer("Trees")?;
    map.layers_mut()[trees].layer = -1;
    Ok(())
}

fn open_panel(atlas: &Atlas, path: PathBuf) -> Result<Panel> {
    Panel::new(atlas, &Image::open(path)?, [3; 4])
}

/// A batch that shows the first tile, as a game might make it once.
fn souvenir(atlas: &Atlas, map: &Tilemap) -> Result<Batch> {
    let mut batch = Batch::new(atlas);
    batch.add(Sprite::new(map.kind(0).unwrap().animation.at(0.0)).at([20.0, 20.0])).map(|()| batch)
}

fn drawn(atlas: &Atlas, things: (&Tilemap, &Batch, &Font, &Panel), time: f64) -> Image {
    picture(atlas, [40, 40], |scene| {
        scene.draw_map(things.0, [0.0; 2], time)?;
        scene.draw_batch(things.1, 0)?;
        scene.draw_text(Text::new(things.2, "AA\nA").at([24.0, 0.0]).outline(Color::BLACK))?;
        scene.draw_panel(things.3, Rect::new(0, 25, 39, 14))
    })
}

#[test]
fn maps_fonts_and_panels_show_the_last_good_version_of_their_files() -> Result {
    let (mut rng, folder) = (Rng::with_seed(1), tempfile::tempdir()?);
    let folder = folder.path();
    FILES.concat().into_iter().try_for_each(|name| save(folder, name, &mut rng))?;
    let paths = FILES.map(|files| folder.join(files[0]));

    let (atlas, other) = (Atlas::new(), Atlas::new());
    let streamer = Streamer::new(&atlas, 0);
    let map = Tilemap::live(&streamer, &paths[0], set_up)?;
    let (font, panel) =
        (streamer.open(&paths[1], Font::open)?, streamer.open(&paths[2], open_panel)?);
    let batch = souvenir(&atlas, &map.get())?;

    let open_map = || {
        let mut map = Tilemap::open(&other, &paths[0])?;
        set_up(&mut map)?;
        Ok::<_, Error>((souvenir(&other, &map)?, map))
    };
    let mut fresh =
        (open_map()?, Font::open(&other, &paths[1])?, open_panel(&other, paths[2].clone())?);
    let (mut spoiled, mut counts) = (None, [0; 2]);
    for step in 0..3000 {
        let which = rng.usize(..3);
        let (which, name) = spoiled.unwrap_or((which, *rng.choice(FILES[which]).unwrap()));
        let (path, mut outcome) = (folder.join(name), None);
        if rng.u8(..4) == 0 {
            let fault = rng.u8(..8);
            match fault {
                0 => fs::write(&path, "<half a file")?,
                1 => _ = fs::remove_file(&path),
                2 if name == "town.tmx" => {
                    save(folder, name, &mut rng)?;
                    fs::write(&path, fs::read_to_string(&path)?.replace("Trees", "Bushes"))?;
                }
                _ => save(folder, name, &mut rng)?,
            }
            streamer.reload_file(&path);
            let good = match which {
                0 => open_map().map(|new| fresh.0 = new),
                1 => Font::open(&other, &paths[1]).map(|new| fresh.1 = new),
                _ => open_panel(&other, paths[2].clone()).map(|new| fresh.2 = new),
            };
            (spoiled, outcome) = (good.is_err().then_some((which, name)), Some(good.is_ok()));
            counts[usize::from(good.is_ok())] += 1;
        }
        let update = streamer.update();
        assert_eq!(update.len(), usize::from(outcome == Some(false)), "{update:?}");
        assert!(update.iter().all(|failure| failure.to_string().contains(FILES[which][0])));
        assert_eq!(update.reloaded(), &paths[which..][..usize::from(outcome == Some(true))]);
        let time = rng.f64();
        let got = drawn(&atlas, (&map.get(), &batch, &font.get(), &panel.get()), time);
        let want = drawn(&other, (&fresh.0.1, &fresh.0.0, &fresh.1, &fresh.2), time);
        assert!(got == want, "step {step}, after {name}");
        assert!(atlas.resident_bytes() < other.resident_bytes() + 8192, "old art has been kept");
    }
    assert!(counts[0] > 100 && counts[1] > 400, "{counts:?}");
    drop((map, font, panel, batch));
    streamer.reload_file(&paths[0]);
    assert_eq!((settle(&streamer), atlas.resident_bytes()), ((0, 0), 0));
    Ok(())
}

#[test]
fn a_game_s_own_data_can_be_edited_retried_and_made_with_the_streamer() -> Result {
    let folder = tempfile::tempdir()?;
    let (path, streamer) = (folder.path().join("speed.txt"), Streamer::new(&Atlas::new(), 0));
    let own = streamer.clone();
    let read = move |_: &Atlas, path: PathBuf| {
        assert!(own.progress().is_done());
        fs::read_to_string(path)?.parse::<u32>().map_err(Error::damaged)
    };
    let missing = streamer.open(&path, read.clone()).unwrap_err();
    assert!(missing.kind() == ErrorKind::NotFound && missing.to_string().contains("speed.txt"));
    fs::write(&path, "3")?;
    let mut speed = streamer.open(&path, read)?;
    speed.edit(|speed| *speed += 1);
    fs::write(&path, "fast")?;
    streamer.reload_file(&path);
    assert_eq!((settle(&streamer), *speed.get()), ((1, 0), 4));
    fs::write(&path, "9")?;
    streamer.retry();
    assert_eq!((settle(&streamer), *speed.get()), ((0, 1), 9));
    Ok(())
}

#[test]
fn a_map_s_set_up_sees_and_paints_on_the_new_art() -> Result {
    let (mut rng, folder) = (Rng::with_seed(1), tempfile::tempdir()?);
    let (folder, path) = (folder.path(), folder.path().join("town.tmx"));
    FILES[0].iter().try_for_each(|name| save(folder, name, &mut rng))?;
    let first_tile = |map: &Tilemap| map.kind(0).unwrap().animation.at(0.0);
    // It paints a tile with its own mirror image.
    let mirror = move |atlas: &Atlas, map: &Tilemap| {
        let tile = atlas.image(first_tile(map))?;
        let right = tile.size().x as i32 - 1;
        let mirrored = Image::from_fn(tile.size(), |at| tile.get([right - at.x, at.y]).unwrap())?;
        atlas.replace_rect(first_tile(map), [0, 0], &mirrored)
    };
    let (atlas, other) = (Atlas::new(), Atlas::new());
    let (streamer, own_atlas) = (Streamer::new(&atlas, 0), atlas.clone());
    let map = Tilemap::live(&streamer, &path, move |map| {
        mirror(&own_atlas, map).and_then(|()| set_up(map))
    })?;
    let mut want = Image::default();
    for step in 0..20 {
        FILES[0].iter().try_for_each(|name| save(folder, name, &mut rng))?;
        let is_good = step % 3 != 2;
        if is_good {
            let fresh = Tilemap::open(&other, &path)?;
            want = mirror(&other, &fresh).and_then(|()| other.image(first_tile(&fresh)))?;
        } else {
            fs::write(&path, fs::read_to_string(&path)?.replace("Trees", "Bushes"))?;
        }
        streamer.reload_file(&path);
        assert_eq!(settle(&streamer), if is_good { (0, 1) } else { (1, 0) });
        assert!(atlas.image(first_tile(&map.get()))? == want, "step {step}");
    }
    Ok(())
}
