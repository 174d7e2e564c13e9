//! Whatever was made from a sheet's frames follows a reload by itself.

use crate::*;

const VIEW: [u32; 2] = [40, 32];

/// Saves three frames, each with a random size, trim and pivot.
fn save_sheet(folder: &Path, rng: &mut Rng) -> Result {
    let frame = |index: u32| {
        let [w, h] = [0; 2].map(|_| rng.u32(1..=24));
        let [x, y, right, below] = [0; 4].map(|_| rng.u32(0..6));
        format!(
            r#""{index}": {{"frame": {{"x": {}, "y": 0, "w": {w}, "h": {h}}}, "trimmed": true,
                "spriteSourceSize": {{"x": {x}, "y": {y}, "w": {w}, "h": {h}}},
                "sourceSize": {{"w": {}, "h": {}}}, "pivot": {{"x": {}, "y": {}}}}}"#,
            index * 24,
            x + w + right,
            y + h + below,
            rng.f32(),
            rng.f32()
        )
    };
    let frames = Vec::from_iter((0..3).map(frame)).join(",");
    let json = format!(r#"{{"frames": {{{frames}}}, "meta": {{"image": "page.png"}}}}"#);
    fs::write(folder.join("sheet.json"), json)?;
    write_png(folder.join("page.png"), &noise([72, 24], rng))
}

/// The target that a ray hit, and where.
type RayHit = Option<(usize, DVec2)>;

/// One of everything that stores frames.
struct Things {
    atlas: Atlas,
    map: Tilemap,
    batch: Batch,
    pool: Pool,
    targets: Targets,
}

impl Things {
    fn new(atlas: &Atlas, sheet: &Sheet) -> Result<Self> {
        let frames = sheet.frames();
        let steps = frames.iter().map(|&frame| (frame, Duration::from_millis(250)));
        let animation = Animation::new(steps, Direction::Forward, None)?;

        let mut map = Tilemap::new(atlas, [8, 8])?;
        map.add_sheet(sheet)?;
        map.add_kind(animation.clone())?;
        map.add_kind(TileKind { size: Some([10, 6].into()), ..frames[1].into() })?;
        map.add_layer(MapLayer {
            image: Some(frames[0]),
            repeat: [true, false],
            ..MapLayer::new("")
        });
        // Some lie outside the view, and reach into it only while their art is large.
        for (id, cell) in (0..).zip([[-2, 1], [1, 6], [3, 2], [-3, 5], [0, 3]]) {
            map.set(0, cell, Tile { transposed: id % 2 == 1, flip_x: id == 2, ..Tile::new(id) })?;
        }
        let (position, shape) = ([-14.0, 50.0].into(), ObjectShape::Tile(Tile::new(2)));
        map.set_objects(0, vec![MapObject { position, shape, ..MapObject::default() }])?;

        let sprite = Sprite::new(frames[0]).at([12.0, 14.0]).angle(0.4).rotation(Rotation::Clean);
        let figure = Sprite::new(frames[1]).at([46.0, 20.0]);
        let parts = [frames[1].into(), Part { mirrored: true, ..frames[2].into() }];
        let (mut batch, mut targets) = (Batch::new(atlas), Targets::new(atlas)?);
        batch.add(sprite)?;
        batch.add_figure(figure, &parts)?;
        targets.add_sprite(sprite)?;
        targets.add_figure(figure, &parts)?;

        let mut pool = Pool::new(atlas, 2)?;
        let looks = [pool.add_look(frames[2])?, pool.add_animated_look(frames[0], &animation)?];
        for (look, at) in looks.into_iter().zip([[-6.0, 8.0], [20.0, 16.0]]) {
            pool.spawn(0.0, Shot::new(look).at(at).life(10.0))?;
        }
        Ok(Self { atlas: atlas.clone(), map, batch, pool, targets })
    }

    /// What can be told of one of them.
    fn observe(&mut self, which: u8, time: f64) -> Result<(Image, Vec<RayHit>)> {
        let drawn = picture(&self.atlas, VIEW, |scene| match which {
            0 => scene.draw_map(&self.map, [0.0; 2], time),
            1 => scene.draw_batch(&self.batch, 0),
            2 => scene.draw_pool(&self.pool, time, 0),
            _ => Ok(()),
        });
        let mut hits = Vec::new();
        for y in (0..40).step_by(3).map(f64::from).filter(|_| which == 3) {
            let hit = self.targets.raycast([-40.0, y], [90.0, y + 2.0])?;
            hits.push(hit.map(|hit| (hit.target, hit.point)));
        }
        Ok((drawn, hits))
    }
}

#[test]
fn maps_batches_pools_and_targets_follow_any_change_of_size_pivot_or_trim() -> Result {
    for (seed, loading) in (0..).zip(MODES) {
        let (mut rng, folder) = (Rng::with_seed(seed), tempfile::tempdir()?);
        let (path, page) = (folder.path().join("sheet.json"), folder.path().join("page.png"));
        let afresh = || {
            let atlas = Atlas::new();
            Things::new(&atlas, &atlas.load(&path)?)
        };
        save_sheet(folder.path(), &mut rng)?;
        let streamer = Streamer::new(&Atlas::new(), 0);
        streamer.set_loading(loading);
        let sheet = streamer.register(ArtSource::path(&path));
        let (mut kept, mut fresh) =
            (Things::new(&streamer.atlas(), &streamer.hold(sheet)?)?, afresh()?);
        for step in 0..1000 {
            let mut want = (0, 0);
            match rng.u8(..16) {
                0 | 1 => {
                    save_sheet(folder.path(), &mut rng)?;
                    streamer.reload_file(&path);
                    (fresh, want) = (afresh()?, (0, 1));
                }
                2 => {
                    fs::write(&page, "half a file")?;
                    streamer.reload(sheet)?;
                    want = (1, 0);
                }
                // A change to the map, which leaves its picture as it is.
                3 => kept.map.set(0, [100, 100], Tile::new(0))?,
                4 => kept.map = kept.map.clone(),
                _ => {}
            }
            assert_eq!(settle(&streamer), want);
            let (which, time) = (rng.u8(..4), rng.f64());
            let same = kept.observe(which, time)? == fresh.observe(which, time)?;
            assert!(same, "seed {seed}, step {step}, thing {which}");
        }
    }
    Ok(())
}

#[test]
fn a_target_that_is_seldom_asked_follows_art_that_is_not_held() -> Result {
    let folder = tempfile::tempdir()?;
    let (path, streamer) = (folder.path().join("wall.png"), Streamer::new(&Atlas::new(), 0));
    let save = |width: u32| write_png(&path, &Image::from_fn([width, 4], |_| Color::WHITE)?);
    save(2)?;
    let sheet = streamer.register(ArtSource::path(&path));
    let mut targets = Targets::new(&streamer.atlas())?;
    targets.add_sprite(streamer.frame(sheet, 0)?.unwrap().into())?;
    for width in [8, 4, 20] {
        save(width)?;
        streamer.reload(sheet)?;
        let update = streamer.update();
        assert!(update.has_reloaded(&path) && update.reloaded_sheets() == [sheet]);
        (0..5).for_each(|_| assert!(streamer.update().reloaded().is_empty()));
        let hit = targets.raycast([-50.0, 0.5], [50.0, 0.5])?.unwrap();
        assert_eq!(hit.point.x.round(), -f64::from(width / 2));
    }
    streamer.reload(sheet)?;
    assert_eq!(settle(&streamer), (0, 0), "the same art again is no news");
    drop(targets);
    (0..3).for_each(|_| assert!(streamer.update().is_empty()));
    assert_eq!(streamer.stats().resident_bytes, 0);
    Ok(())
}

#[test]
fn a_cell_keeps_its_frame_when_an_evicted_sheet_is_found_to_have_other_columns() -> Result {
    let (mut rng, folder, atlas) = (Rng::with_seed(1), tempfile::tempdir()?, Atlas::new());
    let (path, streamer) = (folder.path().join("walk.png"), Streamer::new(&atlas, 0));
    let sheet = streamer.register(ArtSource::path(&path).grid(Grid::new([4, 4])));
    let cell = |place: IVec2| {
        let mut frames = [atlas.white()?];
        assert_eq!(streamer.cells(&[sheet], place.as_uvec2(), &mut frames)?, Availability::Ready);
        Ok::<_, Error>(frames[0])
    };
    let (mut batch, mut kept) = (Batch::new(&atlas), None);
    for _ in 0..60 {
        let image = noise([4 * rng.u32(2..6), 8], &mut rng);
        write_png(&path, &image)?;
        for place in [IVec2::new(1, 1), IVec2::new(0, 1)] {
            let corner = place * 4;
            assert!(atlas.image(cell(place)?)? == image.crop(Rect::new(corner.x, corner.y, 4, 4)));
        }
        let frame = cell(IVec2::Y)?;
        assert_eq!(frame, *kept.get_or_insert(frame));
        batch.add(frame.into())?;
        (0..=600).for_each(|_| assert!(streamer.update().is_empty()));
        assert_eq!((streamer.stats().frames, streamer.stats().decoded_bytes), (1, 0));
    }
    Ok(())
}
