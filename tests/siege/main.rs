//! Replays a recorded game of the example, and holds its frames against goldens.

#[path = "../../examples/siege/game/mod.rs"]
#[allow(dead_code, reason = "only the benchmark floods the village")]
mod game;

use game::Siege;
use quarrel::{Player, Replay, Result, check_golden};

const TESTS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests");

#[test]
fn the_recorded_game_plays_out_as_it_did() -> Result {
    let (siege, scene) = Siege::new([320, 180])?;
    let replay = Replay::open(format!("{TESTS}/siege/version-1.replay"))?;
    let mut player = Player::new(scene, siege).replay(replay)?;
    (0..=500).try_for_each(|_| player.update(None))?;
    assert_eq!(player.game().ended, None);
    check_golden(player.draw()?, format!("{TESTS}/goldens/siege-fight.png"))?;
    while player.game().ended.is_none() {
        assert!(player.is_replaying(), "the recorded game should have ended");
        player.update(None)?;
    }
    assert!(player.game().score > 0);
    check_golden(player.draw()?, format!("{TESTS}/goldens/siege-end.png"))
}
