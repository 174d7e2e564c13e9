//! Replays a recorded game of the example, and holds its frames against goldens.

#[path = "../../examples/siege/game/mod.rs"]
#[allow(dead_code, reason = "the controls come from the recording")]
mod game;

use game::{Controls, Siege};
use quarrel::{IVec2, Result, check_golden};

/// Each line is the update from which some controls hold.
fn recording() -> impl Iterator<Item = (i32, Controls)> {
    include_str!("replay.txt").lines().map(|line| {
        let numbers: Vec<i32> = line.split(' ').map(|number| number.parse().unwrap()).collect();
        let (walk, pointer) = (IVec2::from_slice(&numbers[1..]), IVec2::from_slice(&numbers[3..]));
        (numbers[0], Controls { walk, pointer, fire: numbers[5] == 1 })
    })
}

#[test]
fn the_recorded_game_plays_out_as_it_did() -> Result {
    let (mut siege, mut scene) = Siege::new([320, 180])?;
    let (mut changes, mut controls) = (recording().peekable(), Controls::default());
    for update in 0..3000 {
        controls = changes.next_if(|change| change.0 == update).map_or(controls, |change| change.1);
        let time = f64::from(update + 1) / 60.0;
        scene.clear();
        siege.step(controls, time, 1.0 / 60.0)?;
        if update == 500 || siege.ended.is_some() {
            siege.draw(&mut scene, time)?;
            let name = if siege.ended.is_some() { "siege-end" } else { "siege-fight" };
            check_golden(
                &scene,
                format!("{}/tests/goldens/{name}.png", env!("CARGO_MANIFEST_DIR")),
            )?;
        }
        if siege.ended.is_some() {
            assert!(update > 500 && siege.score > 0);
            return Ok(());
        }
    }
    panic!("the recorded game should have ended");
}
