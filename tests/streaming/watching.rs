//! Changes on disk are seen, wherever they are.

use crate::*;

fn save(path: &Path, color: u32) -> Result {
    fs::create_dir_all(path.with_file_name(""))?;
    write_png(path, &Image::from_fn([1, 1], |_| Color::hex(color))?)
}

fn watching() -> Result<Streamer> {
    let streamer = Streamer::new(&Atlas::new(), 1 << 24);
    streamer.set_loading(Loading::InUpdate);
    streamer.watch().map(|()| streamer)
}

#[track_caller]
fn await_colors(streamer: &Streamer, wanted: impl Iterator<Item = (StreamedSheet, u32)> + Clone) {
    eventually(|| {
        // Missing and half-written files are reported on the way.
        _ = streamer.update();
        let is_wrong = |&(sheet, color): &(StreamedSheet, u32)| {
            let image = streamer.frame(sheet, 0).unwrap().map(|it| streamer.atlas().image(it));
            image.and_then(|image| image.ok()?.get([0, 0])) != Some(Color::hex(color))
        };
        wanted.clone().filter(is_wrong).count() == 0
    });
}

#[test]
fn every_kind_of_change_is_seen_among_thousands_of_folders() -> Result {
    const COUNT: usize = 2000;
    let (mut rng, root, streamer) = (Rng::with_seed(1), tempfile::tempdir()?, watching()?);
    let group = |group: usize| root.path().join(format!("art/{group}"));
    let file = |group: &Path, index: usize| group.join(format!("{}/walk.png", index % 20));
    let path = |index: usize| file(&group(index / 20), index);
    let mut colors = Vec::from_iter(0..COUNT as u32);
    (0..COUNT).try_for_each(|index| save(&path(index), colors[index]))?;
    let sheets = Vec::from_iter((0..COUNT).map(|at| streamer.register(ArtSource::path(path(at)))));

    for round in 0..12 {
        await_colors(&streamer, sheets.iter().copied().zip(colors.iter().copied()));
        for change in 0..8 {
            let (index, spare) =
                (rng.usize(..COUNT), root.path().join(format!("{round}-{change}")));
            let (folder, members) = (group(index / 20), index / 20 * 20..index / 20 * 20 + 20);
            colors[index] = rng.u32(..1 << 24);
            match rng.u8(..4) {
                0 => save(&path(index), colors[index])?,
                1 => save(&spare, colors[index])
                    .and_then(|()| Ok(fs::rename(&spare, path(index))?))?,
                2 => {
                    fs::remove_dir_all(&folder)?;
                    if rng.bool() {
                        eventually(|| !streamer.update().is_empty());
                    }
                    members.into_iter().try_for_each(|at| save(&path(at), colors[at]))?;
                }
                _ => {
                    members.into_iter().try_for_each(|at| save(&file(&spare, at), colors[at]))?;
                    fs::rename(&folder, spare.with_extension("old"))?;
                    fs::rename(&spare, &folder)?;
                }
            }
        }
    }
    await_colors(&streamer, sheets.iter().copied().zip(colors.iter().copied()));
    assert!(streamer.stats().loads < 3 * COUNT as u64, "files that lay still were read again");
    Ok(())
}

#[test]
fn a_folder_that_appears_later_is_watched() -> Result {
    let (root, streamer) = (tempfile::tempdir()?, watching()?);
    let path = root.path().join("mods/hats/tall/walk.png");
    let sheet = streamer.register(ArtSource::path(&path));
    assert_eq!(streamer.frame(sheet, 0)?, None);
    for folder in ["mods", "mods/hats"] {
        eventually(|| !streamer.update().is_empty());
        fs::create_dir(root.path().join(folder))?;
    }
    for color in 1..3 {
        save(&path, color)?;
        await_colors(&streamer, [(sheet, color)].into_iter());
    }
    Ok(())
}

#[cfg(unix)]
#[test]
fn a_linked_folder_is_followed_when_it_is_pointed_elsewhere() -> Result {
    let (root, streamer) = (tempfile::tempdir()?, watching()?);
    let at = |path: &str| root.path().join(path);
    let sheet = streamer.register(ArtSource::path(at("theme/hero.png")));
    for (color, theme) in [(1, "packs/day"), (3, "packs/night")] {
        std::os::unix::fs::symlink(theme, at("new"))?;
        fs::rename(at("new"), at("theme"))?;
        streamer.frame(sheet, 0)?;
        eventually(|| !streamer.update().is_empty());
        for color in [color, color + 1] {
            save(&at(theme).join("hero.png"), color)?;
            await_colors(&streamer, [(sheet, color)].into_iter());
        }
    }
    Ok(())
}

#[test]
fn a_map_reloads_with_each_of_its_files_and_with_one_that_was_missing() -> Result {
    let (mut rng, root) = (Rng::with_seed(1), tempfile::tempdir()?);
    let (folder, path) = (root.path(), root.path().join("town.tmx"));
    let files = ["town.tmx", "tiles.tsx", "tiles.png", "tree.tx", "sky.png"];
    files.iter().try_for_each(|name| live::save(folder, name, &mut rng))?;
    let streamer = Streamer::new(&Atlas::new(), 0);
    let map = Tilemap::live(&streamer, &path, |_| Ok(()))?;
    streamer.watch()?;
    for name in files {
        live::save(folder, name, &mut rng)?;
        eventually(|| streamer.update().has_reloaded(&path));
    }
    fs::write(&path, fs::read_to_string(&path)?.replace("sky.png", "new/dusk.png"))?;
    eventually(|| streamer.update().iter().any(|it| it.to_string().contains("dusk.png")));
    save(&folder.join("new/dusk.png"), 7)?;
    eventually(|| streamer.update().has_reloaded(&path));
    assert_eq!(
        streamer.atlas().image(map.get().layers()[0].image.unwrap())?.pixels(),
        [Color::hex(7)]
    );
    Ok(())
}
