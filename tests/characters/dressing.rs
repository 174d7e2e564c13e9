//! Changes of clothes, with the loads finishing in an order that the tests choose.

use std::sync::{Arc, Mutex};

use crate::*;

/// Three slots, each one texel of the cell. Options 1 and 2 are red and green, and turn white in
/// the second frame.
fn manifest() -> String {
    let slot = |slot: usize| {
        let option = |n| {
            format!(r#"{{"number": {n}, "name": "{n}", "sheets": [{{"path": "{slot}{n}.png"}}]}}"#)
        };
        format!(
            r#"{{"number": {slot}, "name": "{slot}", "options": [{}]}}"#,
            [1, 2, 3].map(option).join(",")
        )
    };
    format!(
        r#"{{"version": 1, "cell": [3, 1], "pivot": [0, 0], "slots": [{}],
            "animations": [{{"name": "walk", "columns": [0, 1], "ms": 1000}}]}}"#,
        [1, 2, 3].map(slot).join(",")
    )
}

/// Option 3 is too small for the animation.
fn sheet(path: &str) -> Vec<u8> {
    let (slot, option) = (usize::from(path.as_bytes()[0] - b'1'), &path[1..2]);
    let cell = |color: &str| [&".."[..slot], color, &".."[slot..]].concat();
    png(&match option {
        "1" => cell("r") + &cell("w"),
        "2" => cell("g") + &cell("w"),
        _ => cell("b"),
    })
}

/// A file that logs each time that it is read.
struct Logged(String, Vec<u8>, Arc<Mutex<Vec<String>>>);

impl AsRef<[u8]> for Logged {
    fn as_ref(&self) -> &[u8] {
        self.2.lock().unwrap().push(self.0.clone());
        &self.1
    }
}

fn draw(scene: &mut Scene, character: &mut Character) -> (Dressing, String) {
    scene.clear();
    (scene.draw_character(character.sprite(), character).unwrap(), text(scene))
}

#[test]
fn a_second_character_that_differs_in_one_item_loads_exactly_that_items_sheets() -> Result {
    let (mut scene, streamer) = stage([32, 32], 1 << 20);
    let log = Arc::new(Mutex::new(Vec::new()));
    let read = |path: &str| std::fs::read(format!("{ASSETS}/{path}")).unwrap();
    let file = |path: &str| Some(Logged(path.into(), read(path), log.clone()));
    let wardrobe = Wardrobe::in_memory(&streamer, read("wardrobe.json"), file)?;
    let mut loaded_for = |code| {
        draw(&mut scene, &mut Character::new(wardrobe.outfit(code).unwrap()));
        std::mem::take(&mut *log.lock().unwrap())
    };
    assert_eq!(streamer.stats().loads, 0);
    assert_eq!(loaded_for("1-1-1-1-1-1-1-1-1").len(), 10);
    assert_eq!(loaded_for("1-1-1-1-1-2-1-1-1"), ["cape/royal.behind.png", "cape/royal.front.png"]);
    assert_eq!(loaded_for("1.2-1-1.3-1-1.1-2.4-1-1-1"), [""; 0], "dyes load nothing");
    assert_eq!(streamer.stats().frames, 12, "only standing frames are resident");
    Ok(())
}

#[test]
fn new_clothes_appear_all_at_once_whatever_the_order_of_the_loads() -> Result {
    for order in [[0, 1, 2], [0, 2, 1], [1, 0, 2], [1, 2, 0], [2, 0, 1], [2, 1, 0]] {
        let (mut scene, streamer) = stage([3, 1], 0);
        let wardrobe = Wardrobe::in_memory(&streamer, manifest(), |path| Some(sheet(path)))?;
        let mut character = Character::new(wardrobe.outfit("1-1-1")?);
        assert_eq!(draw(&mut scene, &mut character), (Dressing::Done, "rrr".into()));
        character.dress(wardrobe.outfit("2-2-2")?)?;
        for slot in order {
            // Nothing queued loads without an update, so one sheet at a time is waited for.
            streamer.set_loading(Loading::InUpdate);
            for (time, old) in [(1.0, "www"), (0.0, "rrr")] {
                character.play("walk", time)?;
                assert_eq!(draw(&mut scene, &mut character), (Dressing::Loading, old.into()));
            }
            streamer.set_loading(Loading::Wait);
            wardrobe.outfit(["2", "0-2", "0-0-2"][slot])?.preload()?;
        }
        streamer.set_loading(Loading::InUpdate);
        assert_eq!(draw(&mut scene, &mut character), (Dressing::Done, "ggg".into()));
        assert_eq!(character.shown_outfit(), Some(character.outfit()));
    }
    Ok(())
}

#[test]
fn on_threads_and_with_no_budget_no_frame_is_half_dressed_or_empty() -> Result {
    // Only a sheet's first load is on a thread, so each round has a new streamer.
    let evictions = (0..15).map(|_| change_clothes_on_threads()).sum::<Result<u64>>()?;
    assert!(evictions > 100);
    Ok(())
}

/// Gives the number of evictions.
fn change_clothes_on_threads() -> Result<u64> {
    let (mut scene, streamer) = stage([3, 1], 0);
    let wardrobe = Wardrobe::in_memory(&streamer, manifest(), |path| Some(sheet(path)))?;
    let mut character = Character::new(wardrobe.outfit("1-1-1")?);
    streamer.set_loading(Loading::Background);
    assert_eq!(draw(&mut scene, &mut character), (Dressing::Loading, "...".into()));
    let (mut time, mut appeared) = (0.0, false);
    for code in ["1-1-1", "2-2-2"].repeat(2) {
        character.dress(wardrobe.outfit(code)?)?;
        let mut done = 0;
        eventually(|| {
            next_frame(&mut scene, &streamer);
            time += 0.3;
            character.play("walk", time).unwrap();
            let (dressing, picture) = draw(&mut scene, &mut character);
            appeared |= dressing == Dressing::Done;
            assert_eq!(["rrr", "ggg", "www"].contains(&&*picture), appeared, "{picture}");
            done += usize::from(dressing == Dressing::Done);
            done == 5
        });
        // Long enough for the other outfit to be evicted, though it keeps coming back.
        for _ in 0..=600 {
            next_frame(&mut scene, &streamer);
            assert_eq!(scene.draw_character(character.sprite(), &mut character)?, Dressing::Done);
        }
    }
    Ok(streamer.stats().evictions)
}

#[test]
fn a_failed_load_is_reported_once_and_the_old_outfit_stays() -> Result {
    for loading in [Loading::Wait, Loading::Background, Loading::InUpdate] {
        let (mut scene, streamer) = stage([3, 1], 1 << 20);
        let wardrobe = Wardrobe::in_memory(&streamer, manifest(), |path| Some(sheet(path)))?;
        let mut character = Character::new(wardrobe.outfit("1-1-1")?);
        draw(&mut scene, &mut character);
        streamer.set_loading(loading);
        character.dress(wardrobe.outfit("2-3-2")?)?;
        let (mut failures, mut failed) = (Vec::new(), 0);
        eventually(|| {
            scene.clear();
            failures.extend(streamer.update());
            match scene.draw_character(character.sprite(), &mut character) {
                Ok(dressing) => failed += usize::from(dressing == Dressing::Failed),
                Err(failure) => failures.push(failure),
            }
            assert_eq!(text(&scene), "rrr");
            failed == 5
        });
        assert_eq!(failures.len(), 1);
        assert_says(Err::<(), _>(failures.remove(0)), Damaged, "23.png: the sheet has 1 columns");
        assert_eq!(character.shown_outfit(), Some(&wardrobe.outfit("1-1-1")?));
        let mut elsewhere = stage([1, 1], 0).0;
        assert_says(
            elsewhere.draw_character(character.sprite(), &mut character),
            Stale,
            "another atlas",
        );
    }
    Ok(())
}
