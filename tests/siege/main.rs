//! Plays the example game through its input alone, and holds its screens against goldens.

mod bot;
#[path = "../../examples/siege/game/mod.rs"]
#[allow(dead_code, reason = "only the benchmark floods the village")]
mod game;

use bot::{Bot, Hands, NEWCOMER, VETERAN};
use game::{Battle, Outcome, Screen, Siege};
use quarrel::*;

const TESTS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests");
/// In updates.
const MINUTE: u32 = 3600;

fn at_the_title() -> Result<Player<Siege>> {
    let (siege, scene) = Siege::new([320, 180])?;
    Ok(Player::new(scene, siege))
}

fn golden(player: &mut Player<Siege>, name: &str) -> Result {
    check_golden(player.draw()?, format!("{TESTS}/goldens/siege-{name}.png"))
}

fn press(button: impl Into<Button>) -> Vec<Event> {
    match button.into() {
        Button::Pad(pad) => {
            [PadEvent::Down(pad), PadEvent::Up(pad)].map(|it| Event::Gamepad(0, it)).into()
        }
        button => vec![Event::Down(button), Event::Up(button)],
    }
}

fn click(x: f64, y: f64) -> Vec<Event> {
    [vec![Event::Pointer(DVec2::new(x, y))], press(Button::Primary)].concat()
}

fn tap(x: f64, y: f64) -> Vec<Event> {
    vec![Event::Touch(9, DVec2::new(x, y)), Event::Lift(9)]
}

/// Chooses Play on the title.
fn start(player: &mut Player<Siege>, hands: Hands) -> Result {
    player.update(match hands {
        Hands::Mouse => click(160.0, 112.0),
        Hands::Gamepad => press(Pad::South),
        Hands::Thumbs => tap(160.0, 112.0),
    })?;
    assert_eq!(player.game().screen(), Screen::Playing);
    Ok(())
}

/// Plays until `is_done`, the end of the battle or the last of these updates.
fn play(
    player: &mut Player<Siege>,
    bot: &mut Bot,
    updates: u32,
    is_done: impl Fn(&Battle) -> bool,
) -> Result {
    for _ in 0..updates {
        if is_done(player.game().battle()) || player.game().screen() != Screen::Playing {
            break;
        }
        player.update(bot.events(player.game().battle()))?;
    }
    Ok(())
}

#[test]
fn a_sloppy_newcomer_survives_the_first_wave_on_any_device() -> Result {
    for hands in [Hands::Mouse, Hands::Gamepad, Hands::Thumbs] {
        for seed in 0..20 {
            let mut player = at_the_title()?;
            start(&mut player, hands)?;
            play(&mut player, &mut Bot::new(hands, NEWCOMER, seed), MINUTE, |it| it.wave() == 2)?;
            let battle = player.game().battle();
            assert_eq!((battle.wave(), battle.score()), (2, 300), "{hands:?}, seed {seed}");
        }
    }
    Ok(())
}

#[test]
fn a_player_who_does_nothing_loses_and_can_play_again() -> Result {
    let mut player = at_the_title()?;
    start(&mut player, Hands::Gamepad)?;
    (0..MINUTE).try_for_each(|_| player.update(None))?;
    assert_eq!(player.game().screen(), Screen::Ended(Outcome::Lost));
    golden(&mut player, "lost")?;
    player.update(press(Pad::South))?;
    player.update(None)?;
    let battle = player.game().battle();
    assert_eq!((battle.wave(), battle.hero().health, battle.raiders().count()), (1, 5, 0));
    Ok(())
}

#[test]
fn a_good_player_wins_and_so_does_the_recording() -> Result {
    let folder = tempfile::tempdir()?;
    let path = folder.path().join("won.replay");
    let mut player = at_the_title()?.record(&path)?;
    start(&mut player, Hands::Gamepad)?;
    let mut bot = Bot::new(Hands::Gamepad, VETERAN, 0);
    play(&mut player, &mut bot, 5 * MINUTE, |it| it.wave() == 5 && it.wave_age() > 10.0)?;
    golden(&mut player, "last-wave")?;
    play(&mut player, &mut bot, MINUTE, |_| false)?;
    assert_eq!(player.game().screen(), Screen::Ended(Outcome::Won));
    golden(&mut player, "won")?;
    drop(player);

    let mut again = at_the_title()?.replay(Replay::open(path)?)?;
    again.finish_replay()?;
    golden(&mut again, "won")
}

#[test]
fn the_first_version_of_a_replay_still_plays() -> Result {
    let replay = Replay::open(format!("{TESTS}/siege/version-1.replay"))?;
    let mut player = at_the_title()?.replay(replay)?;
    // The file has no click on Play.
    player.game_mut().start();
    (0..=500).try_for_each(|_| player.update(None))?;
    golden(&mut player, "fight")?;
    player.finish_replay()?;
    golden(&mut player, "end")
}

#[test]
fn every_device_works_the_menus() -> Result {
    let stick = |y: f64| vec![Event::Gamepad(0, PadEvent::Stick(Stick::Left, DVec2::Y * y))];
    let [help, paused_help] = [false, true].map(|from_pause| Screen::Help { from_pause });
    let mut player = at_the_title()?;
    golden(&mut player, "title")?;
    let steps = [
        (click(5.0, 5.0), Screen::Title),
        (press(Key::ArrowDown), Screen::Title),
        (press(Key::Enter), help),
        (press(Key::Escape), Screen::Title),
        (press(Pad::Start), Screen::Playing),
        (press(Key::Escape), Screen::Paused),
        (press(Key::Escape), Screen::Playing),
        (press(Pad::Start), Screen::Paused),
        (stick(0.0), Screen::Paused),
        (stick(1.0), Screen::Paused),
        (stick(0.9), Screen::Paused),
        (press(Pad::South), paused_help),
        (press(Pad::East), Screen::Paused),
        (press(Pad::Start), Screen::Playing),
        (vec![Event::Gamepad(0, PadEvent::Disconnected)], Screen::Paused),
        (tap(160.0, 72.0), Screen::Playing),
        (vec![Event::Touch(1, DVec2::new(100.0, 30.0))], Screen::Playing),
        (vec![Event::Touch(1, DVec2::new(160.0, 10.0))], Screen::Playing),
        (tap(160.0, 10.0), Screen::Paused),
        (tap(160.0, 72.0), Screen::Playing),
        (tap(160.0, 10.0), Screen::Paused),
        (vec![Event::Lift(1)], Screen::Paused),
        (click(160.0, 72.0), Screen::Playing),
        (vec![Event::Cancel], Screen::Paused),
        (press(Key::ArrowUp), Screen::Paused),
        (press(Key::Space), Screen::Title),
        (tap(160.0, 130.0), help),
    ];
    for (index, (events, screen)) in steps.into_iter().enumerate() {
        player.update(events)?;
        assert_eq!(player.game().screen(), screen, "step {index}");
    }
    golden(&mut player, "help")
}

#[test]
fn the_hero_can_fire_with_the_well_just_behind() -> Result {
    let mut player = at_the_title()?;
    start(&mut player, Hands::Mouse)?;
    let aim = Event::Pointer(DVec2::new(300.0, 82.0));
    player.update([aim, Event::Down(Key::KeyW.into()), Event::Down(Button::Primary)])?;
    (0..120).try_for_each(|_| player.update(None))?;
    let battle = player.game().battle();
    assert_eq!(battle.hero().velocity, DVec2::ZERO);
    assert!(battle.pools()[0].shots(battle.time()).count() >= 3);
    Ok(())
}

#[test]
fn nothing_moves_in_a_pause() -> Result {
    let mut player = at_the_title()?;
    start(&mut player, Hands::Mouse)?;
    play(&mut player, &mut Bot::new(Hands::Mouse, NEWCOMER, 1), 560, |_| false)?;
    player.update(press(Key::Escape))?;
    golden(&mut player, "paused")?;
    let time = player.game().battle().time();
    (0..100).try_for_each(|_| player.update(None))?;
    assert_eq!(player.game().battle().time(), time);
    golden(&mut player, "paused")
}

#[test]
fn a_phone_has_its_layout_either_way_up() -> Result {
    let mut player = at_the_title()?;
    start(&mut player, Hands::Thumbs)?;
    player.update([Event::Resized(UVec2::new(390, 180))])?;
    play(&mut player, &mut Bot::new(Hands::Thumbs, VETERAN, 1), 110, |_| false)?;
    golden(&mut player, "thumbs")?;
    player.update([Event::Lift(0), Event::Lift(1), Event::Resized(UVec2::new(320, 690))])?;
    golden(&mut player, "upright")
}
