//! What is on show stays, however little room there is.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use crate::*;

/// A file that counts the times that it is read.
struct Counted(Vec<u8>, Arc<AtomicUsize>);

impl AsRef<[u8]> for Counted {
    fn as_ref(&self) -> &[u8] {
        self.1.fetch_add(1, Ordering::Relaxed);
        &self.0
    }
}

/// A row of 4x4 cells.
struct Strip {
    sheet: StreamedSheet,
    image: Image,
    reads: Arc<AtomicUsize>,
    has_shown: bool,
}

impl Strip {
    fn new(streamer: &Streamer, cells: u32, rng: &mut Rng) -> Result<Self> {
        let (image, reads) = (noise([4 * cells, 4], rng), Arc::<AtomicUsize>::default());
        let file = Counted(image.encode()?, reads.clone());
        let source = ArtSource::bytes(&rng.u64(..).to_string(), file).grid(Grid::new([4, 4]));
        Ok(Self { sheet: streamer.register(source), image, reads, has_shown: false })
    }

    fn show(&mut self, streamer: &Streamer, cell: u32, scene: &mut Scene) -> Result {
        let Some(frame) = streamer.frame(self.sheet, cell as usize)? else {
            assert!(!self.has_shown, "art that was playing has gone missing");
            return Ok(());
        };
        self.has_shown = true;
        assert!(
            scene.atlas().image(frame)? == self.image.crop(Rect::new(4 * cell as i32, 0, 4, 4))
        );
        scene.draw(frame.into())
    }
}

/// An animation over the cells of one file or of several.
struct Player {
    strips: Vec<Strip>,
    /// The strip and the cell, or `None` for a blink. An update counts as a second.
    steps: Animation<Option<(usize, u32)>>,
}

impl Player {
    fn new(streamer: &Streamer, rng: &mut Rng) -> Result<Self> {
        let shapes = [(1, rng.u32(1..12)), (rng.usize(2..9), 1), (rng.usize(2..4), rng.u32(2..5))];
        let (files, cells) = shapes[rng.usize(..3)];
        let strips = (0..files).map(|_| Strip::new(streamer, cells, rng)).collect::<Result<_>>()?;
        let all = (0..files).flat_map(|file| (0..cells).map(move |cell| Some((file, cell))));
        let all = all.chain((rng.u8(..4) == 0).then_some(None));
        let longest = [1, 4, 12][rng.usize(..3)];
        let direction = if rng.bool() { Direction::Forward } else { Direction::PingPong };
        let steps = all.map(|step| (step, Duration::from_secs(rng.u64(1..=longest))));
        Ok(Self { strips, steps: Animation::new(steps, direction, None)? })
    }

    fn never_pauses(&self) -> bool {
        self.steps.frames().all(|step| matches!(step, Some((0, _))))
    }
}

#[test]
fn a_playing_animation_is_never_missing_and_is_not_decoded_over_and_over() -> Result {
    for seed in 0..24 {
        let (mut rng, atlas) = (Rng::with_seed(seed), Atlas::new());
        let budget = [0, 1500, 6000, 20_000][seed as usize / 6];
        let streamer = Streamer::new(&atlas, budget);
        streamer.set_loading(MODES[seed as usize % 3]);
        // In every other game, art that cannot be evicted fills the whole budget.
        let backdrop =
            atlas.add_frame(&noise([1 + seed as u32 % 2 * 80; 2], &mut rng).into(), 0.0)?;
        let mut players = Vec::from_iter((0..6).map(|_| Player::new(&streamer, &mut rng).unwrap()));
        let (mut scene, mut passer_by) = (Scene::new(&atlas, [8, 8])?, None);
        let mut step = 0;
        while step < 1500 || players.iter().flat_map(|it| &it.strips).any(|it| !it.has_shown) {
            scene.clear();
            assert!(streamer.update().is_empty());
            for Player { strips, steps } in &mut players {
                if let Some((file, cell)) = steps.at(step.into()) {
                    strips[file].show(&streamer, cell, &mut scene)?;
                }
            }
            if rng.u8(..10) == 0 {
                passer_by = Some(Strip::new(&streamer, 6, &mut rng)?);
            }
            if let Some(strip) = &mut passer_by {
                strip.show(&streamer, rng.u32(..6), &mut scene)?;
            }
            if !streamer.progress().is_done() && seed % 3 == 2 {
                // Otherwise the game might be over before the threads had their turn.
                std::thread::sleep(Duration::from_micros(100));
            }
            step += 1;
        }
        for player in &players {
            // A file that pauses is read again until it has been seen to come back regularly.
            let most = if player.never_pauses() { 1 } else { 4 };
            let reads = player.strips.iter().map(|strip| strip.reads.load(Ordering::Relaxed)).max();
            assert!(reads <= Some(most), "seed {seed}: {reads:?} reads");
        }
        settle(&streamer);
        assert!(streamer.stats().evictions > 100, "seed {seed}: the passers-by must go");

        drop(scene);
        atlas.remove(backdrop)?;
        (0..=600).for_each(|_| assert!(streamer.update().is_empty()));
        assert!(streamer.stats().resident_bytes <= budget, "seed {seed}");
    }
    Ok(())
}

#[test]
fn a_frame_that_a_pool_has_kept_does_not_blink_when_it_starts_to_play() -> Result {
    let (mut rng, atlas) = (Rng::with_seed(1), Atlas::new());
    let (streamer, mut pool) = (Streamer::new(&atlas, 0), Pool::new(&atlas, 1)?);
    let mut strip = Strip::new(&streamer, 4, &mut rng)?;
    pool.add_look(streamer.frame(strip.sheet, 0)?.unwrap())?;
    streamer.set_loading(Loading::Background);
    (0..700).for_each(|_| assert!(streamer.update().is_empty()));
    assert_eq!((streamer.stats().frames, streamer.stats().decoded_bytes), (1, 0));
    for cell in 0..4 {
        assert!(streamer.update().is_empty());
        strip.show(&streamer, cell, &mut Scene::new(&atlas, [1, 1])?)?;
    }
    Ok(())
}

#[test]
fn holding_preloading_or_asking_for_a_missing_frame_again_decodes_nothing() -> Result {
    let streamer = Streamer::new(&Atlas::new(), 0);
    let Strip { sheet, .. } = Strip::new(&streamer, 3, &mut Rng::with_seed(1))?;
    for _ in 0..10 {
        assert_eq!(streamer.hold(sheet)?.frames().len(), 3);
        streamer.preload(sheet)?;
        assert_eq!(streamer.frame(sheet, 3).unwrap_err().kind(), ErrorKind::NotFound);
        (0..3).for_each(|_| assert!(streamer.update().is_empty()));
    }
    assert_eq!((streamer.stats().loads, streamer.stats().decoded_bytes), (1, 0));
    Ok(())
}

#[test]
fn a_slow_animation_of_preloaded_files_never_blinks_in_a_full_atlas() -> Result {
    for loading in MODES {
        let (mut rng, atlas) = (Rng::with_seed(1), Atlas::new());
        let (streamer, mut scene) = (Streamer::new(&atlas, 0), Scene::new(&atlas, [4, 4])?);
        streamer.set_loading(loading);
        let mut strips =
            Vec::from_iter((0..8).map(|_| Strip::new(&streamer, 1, &mut rng).unwrap()));
        strips.iter().try_for_each(|strip| streamer.preload(strip.sheet))?;
        settle(&streamer);
        strips.iter_mut().for_each(|strip| strip.has_shown = true);
        // One file a second, at 144 Hz.
        for step in 0..3 * 8 * 144 {
            scene.clear();
            assert!(streamer.update().is_empty());
            strips[step / 144 % 8].show(&streamer, 0, &mut scene)?;
        }
    }
    Ok(())
}

#[test]
fn a_large_sheet_that_was_evicted_is_waited_for_only_if_it_keeps_coming_back() -> Result {
    let streamer = Streamer::new(&Atlas::new(), 0);
    streamer.set_loading(Loading::InUpdate);
    let png = Image::from_fn([1025, 1024], |_| Color::WHITE)?.encode()?;
    let sky = streamer.register(ArtSource::bytes("sky", png));
    for (pause, is_there) in [(0, false), (900, false), (930, true), (5000, false), (50, true)] {
        (0..pause).for_each(|_| assert!(streamer.update().is_empty()));
        assert_eq!(streamer.stats().resident_bytes, 0);
        assert_eq!(streamer.frame(sky, 0)?.is_some(), is_there, "after {pause} updates");
        assert!(streamer.update().is_empty() && streamer.frame(sky, 0)?.is_some());
    }
    Ok(())
}

#[test]
fn paint_on_a_streamed_frame_stays_until_its_sheet_is_released() -> Result {
    let atlas = Atlas::new();
    let streamer = Streamer::new(&atlas, 0);
    let Strip { sheet, .. } = Strip::new(&streamer, 3, &mut Rng::with_seed(1))?;
    let ground = streamer.frame(sheet, 1)?.unwrap();
    atlas.replace_rect(ground, [1, 1], &Image::from_fn([2, 2], |_| Color::WHITE)?)?;
    let painted = atlas.image(ground)?;
    (0..700).for_each(|_| assert!(streamer.update().is_empty()));
    assert!(atlas.image(streamer.frame(sheet, 1)?.unwrap())? == painted);
    streamer.release(sheet)?;
    (0..3).for_each(|_| assert!(streamer.update().is_empty()));
    assert_eq!(streamer.stats().resident_bytes, 0);
    Ok(())
}

#[test]
fn frames_that_the_game_has_removed_are_loaded_again() -> Result {
    let atlas = Atlas::new();
    let streamer = Streamer::new(&atlas, 0);
    let mut strip = Strip::new(&streamer, 3, &mut Rng::with_seed(1))?;
    for _ in 0..3 {
        let level = FrameOwner::new(&atlas);
        level.adopt(streamer.hold(strip.sheet)?.frames())?;
        drop(level);
        strip.show(&streamer, 2, &mut Scene::new(&atlas, [1, 1])?)?;
    }
    assert_eq!(streamer.hold(strip.sheet).map(|_| streamer.stats().frames)?, 3);
    Ok(())
}
