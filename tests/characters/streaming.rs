use std::time::Duration;

use crate::*;

/// The atlas's bytes for one frame of [`strip`].
const FRAME: usize = 16 * 16 * 4;

/// Frame n is all of the colour n.
fn strip(streamer: &Streamer, name: &str, frames: u32) -> StreamedSheet {
    let image = Image::from_fn([16 * frames, 16], |at| Color::hex(at.x as u32 / 16)).unwrap();
    let source = ArtSource::bytes(name, image.encode().unwrap());
    streamer.register(source.grid(Grid::new([16, 16])).pivot([0.0; 2]))
}

fn show(
    scene: &mut Scene,
    streamer: &Streamer,
    sheet: StreamedSheet,
    indices: &[usize],
) -> Vec<Frame> {
    next_frame(scene, streamer);
    let draw = |(x, &index): (i32, &usize)| {
        let frame = streamer.frame(sheet, index).unwrap().unwrap();
        scene.draw(Sprite::new(frame).at([f64::from(x), 0.0])).unwrap();
        frame
    };
    (0..).zip(indices).map(draw).collect()
}

#[test]
fn art_is_read_when_first_wanted_and_only_used_frames_take_atlas_space() -> Result {
    let (mut scene, streamer) = stage([1, 1], 1 << 20);
    let sheet = strip(&streamer, "strip", 8);
    assert_eq!(strip(&streamer, "strip", 8), sheet);
    assert_ne!(strip(&streamer, "strip", 7), sheet, "other bytes under the same name");
    assert_eq!(streamer.stats(), StreamStats::default());

    let frames = show(&mut scene, &streamer, sheet, &[5, 2, 5]);
    assert_eq!(frames[0], frames[2]);
    let stats = streamer.stats();
    assert_eq!((stats.loads, stats.frames, scene.atlas().resident_bytes()), (1, 2, 2 * FRAME));
    assert!(
        stats.decoded_bytes >= 8 * FRAME && stats.resident_bytes == stats.decoded_bytes + 2 * FRAME
    );
    assert_says(streamer.frame(sheet, 8), NotFound, "strip: there is no frame 8");
    assert_says(stage([1, 1], 0).1.frame(sheet, 0), Stale, "another streamer");
    Ok(())
}

#[test]
fn a_key_applies_and_tags_are_found() -> Result {
    let (mut scene, streamer) = stage([2, 1], 1 << 20);
    let keyed = streamer.register(ArtSource::bytes("keyed", png("rg")).key(RED).pivot([0.0; 2]));
    scene.draw(streamer.frame(keyed, 0)?.unwrap().into())?;
    assert_eq!(text(&scene), ".g");

    use crate::aseprite_writer::*;
    let first = vec![LAYER.chunk(), cel(0).row(&[RED]), tags(&[("back", [0, 1], 1, 0)])];
    let file = Header::rgba([1, 1]).file(&[first, vec![cel(0).row(&[BLUE])]]);
    let contents = streamer.contents(streamer.register(ArtSource::bytes("tagged", file)))?.unwrap();
    assert_eq!(Vec::from_iter(contents.animation("back")?.frames()), [1, 0]);
    Ok(())
}

#[test]
fn the_least_recently_drawn_goes_first() {
    let (mut scene, streamer) = stage([1, 1], 1 << 20);
    let sheet = strip(&streamer, "strip", 4);
    let frames = show(&mut scene, &streamer, sheet, &[0, 1, 2, 3]);
    for index in [2, 0, 3, 1] {
        // Drawn by a handle that was kept, without asking again.
        next_frame(&mut scene, &streamer);
        scene.draw(frames[index].into()).unwrap();
    }
    next_frame(&mut scene, &streamer);
    for (room, kept) in [(3, [true, true, false, true]), (2, [false, true, false, true])] {
        streamer.set_budget(room * FRAME);
        next_frame(&mut scene, &streamer);
        assert_eq!(Vec::from_iter(frames.iter().map(|&one| scene.atlas().size(one).is_ok())), kept);
        assert_eq!(streamer.stats().resident_bytes, room * FRAME);
    }
}

#[test]
fn a_frame_that_needs_more_than_the_budget_grows_draws_rightly_and_shrinks_again() {
    let (mut scene, streamer) = stage([8, 1], 2 * FRAME);
    let sheet = strip(&streamer, "strip", 8);
    for _ in 0..5 {
        show(&mut scene, &streamer, sheet, &[0, 1, 2, 3, 4, 5, 6, 7]);
        assert_eq!(render(&scene).pixels(), Vec::from_iter((0..8).map(Color::hex)));
    }
    let stats = streamer.stats();
    assert_eq!((stats.resident_bytes, stats.loads), (8 * FRAME, 1), "and nothing is loaded twice");
    (0..2).for_each(|_| next_frame(&mut scene, &streamer));
    assert_eq!(streamer.stats().resident_bytes, 2 * FRAME);
}

#[test]
fn what_a_kept_scene_draws_and_what_is_held_are_never_evicted() -> Result {
    let (mut scene, streamer) = stage([1, 1], 0);
    let (sheet, other) = (strip(&streamer, "strip", 4), strip(&streamer, "other", 2));
    show(&mut scene, &streamer, sheet, &[3]);
    let held = streamer.hold(other)?;
    (0..5).for_each(|_| assert!(streamer.update().is_empty()));
    assert_eq!((render(&scene).pixels(), streamer.stats().frames), (&[Color::hex(3)][..], 3));
    scene.draw(held.frame(1)?.into())?;
    streamer.release(other)?;
    (0..3).for_each(|_| next_frame(&mut scene, &streamer));
    assert_eq!(streamer.stats().resident_bytes, 0);
    Ok(())
}

#[test]
fn preloading_reports_progress_and_takes_no_atlas_space() -> Result {
    let (mut scene, streamer) = stage([1, 1], 1 << 24);
    streamer.set_loading(Loading::Background);
    let sheets = Vec::from_iter((0..100).map(|n| strip(&streamer, &n.to_string(), 2)));
    sheets.iter().chain(&sheets).try_for_each(|&sheet| streamer.preload(sheet))?;
    assert_eq!(streamer.progress(), Progress { done: 0, total: 100 });
    eventually(|| {
        next_frame(&mut scene, &streamer);
        streamer.progress().is_done()
    });
    assert_eq!((streamer.stats().loads, scene.atlas().resident_bytes()), (100, 0));
    assert!(streamer.frame(sheets[99], 1)?.is_some());
    Ok(())
}

#[test]
fn preloading_more_than_the_budget_stays_within_it() -> Result {
    let (_, streamer) = stage([1, 1], 20 * FRAME);
    for number in 0..50 {
        streamer.preload(strip(&streamer, &number.to_string(), 2))?;
        assert!(streamer.stats().resident_bytes <= 20 * FRAME);
    }
    Ok(())
}

#[test]
fn without_threads_an_update_decodes_a_bounded_amount_and_what_is_drawn_first() -> Result {
    let (mut scene, streamer) = stage([1, 1], 1 << 28);
    streamer.set_loading(Loading::InUpdate);
    let half = Image::from_fn([1024, 512], |_| RED)?.encode()?;
    let sheets = ["a", "b", "c", "d", "e"]
        .map(|name| streamer.register(ArtSource::bytes(name, half.clone())));
    sheets.iter().try_for_each(|&sheet| streamer.preload(sheet))?;
    assert_eq!(streamer.frame(sheets[4], 0)?, None);
    for done in [2, 4, 5] {
        next_frame(&mut scene, &streamer);
        assert_eq!(streamer.progress(), Progress { done, total: 5 });
        assert!(streamer.frame(sheets[4], 0)?.is_some());
    }
    Ok(())
}

#[test]
fn a_failure_is_reported_once_and_by_name_in_every_mode() {
    let whole = png("rgb/bgr");
    for loading in [Loading::Wait, Loading::Background, Loading::InUpdate] {
        let (_, streamer) = stage([1, 1], 1 << 20);
        streamer.set_loading(loading);
        let cut = ArtSource::bytes("cut.png", whole[..whole.len() - 9].to_vec());
        let sheets = [cut, ArtSource::path("no/such.png")].map(|source| streamer.register(source));
        let (mut failures, mut rounds) = (Vec::new(), 0);
        eventually(|| {
            for sheet in sheets {
                streamer
                    .frame(sheet, 0)
                    .map_or_else(|error| failures.push(error), |none| assert_eq!(none, None));
            }
            failures.extend(streamer.update());
            rounds += usize::from(streamer.progress().is_done());
            rounds == 5
        });
        let naming =
            |name| failures.iter().filter(|error| error.to_string().contains(name)).count();
        assert_eq!(
            (failures.len(), naming("cut.png"), naming("such.png")),
            (2, 1, 1),
            "{loading:?}"
        );
    }
}

#[test]
fn a_long_load_does_not_block_the_frame() -> Result {
    struct Slow(std::sync::Mutex<std::sync::mpsc::Receiver<()>>, Vec<u8>);
    impl AsRef<[u8]> for Slow {
        fn as_ref(&self) -> &[u8] {
            self.0.lock().unwrap().recv_timeout(Duration::from_secs(60)).unwrap();
            &self.1
        }
    }
    let (mut scene, streamer) = stage([1, 1], 1 << 20);
    streamer.set_loading(Loading::Background);
    let (open, gate) = std::sync::mpsc::channel();
    let sheet = streamer.register(ArtSource::bytes("slow", Slow(gate.into(), png("r"))));
    for _ in 0..3 {
        next_frame(&mut scene, &streamer);
        assert_eq!(streamer.frame(sheet, 0)?, None);
    }
    open.send(()).unwrap();
    eventually(|| streamer.update().is_empty() && streamer.frame(sheet, 0).unwrap().is_some());
    Ok(())
}
