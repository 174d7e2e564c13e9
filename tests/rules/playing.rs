//! A game with no window: what it is told, what it asks of its window, and its replays.

use quarrel::*;

use crate::assert_names;

/// Notes all that each update can see of its input.
#[derive(Debug, Default)]
struct Witness(Vec<String>);

impl Game for Witness {
    fn update(&mut self, host: &mut Host) -> Result {
        self.0.push(format!("{} {} {:?}", host.time(), host.canvas_size(), host.input()));
        Ok(())
    }

    fn draw(&mut self, scene: &mut Scene, host: &Host) -> Result {
        scene.set_background(if host.input().held(Key::KeyA) {
            Color::WHITE
        } else {
            Color::BLACK
        });
        Ok(())
    }
}

fn player<G: Game<E>, E: From<Error>>(game: G) -> Player<G, E> {
    Player::new(Scene::new(&Atlas::new(), [8, 4]).unwrap(), game)
}

fn any_event(rng: &mut fastrand::Rng) -> Event {
    let buttons = [Button::Primary, Button::Middle, Key::KeyA.into(), Key::Backspace.into()];
    let (button, at) = (buttons[rng.usize(..4)], DVec2::new(rng.f64() * 9.0, rng.f64() - 0.5));
    match rng.u8(..16) {
        0 | 1 => Event::Down(button),
        2 => Event::Up(button),
        3 | 4 => Event::Pointer(at),
        5 => Event::Wheel(at.y),
        6 => Event::Touch(rng.u64(..3), at),
        7 => [Event::Lift, Event::CancelTouch][rng.usize(..2)](rng.u64(..3)),
        8 => Event::Text("é\"\n\\漢".into()),
        9 => Event::Modifiers(Modifiers { shift: rng.bool(), ..Default::default() }),
        10 => Event::Composing("かn".into()),
        11 => Event::Paste("two\r\nlines".into()),
        12 | 13 => {
            let lean = PadEvent::Stick(Stick::Left, at / 10.0);
            let (down, up) = (PadEvent::Down(Pad::South), PadEvent::Up(Pad::South));
            Event::Gamepad(rng.u32(..2), [lean, down, up, PadEvent::Disconnected][rng.usize(..4)])
        }
        14 => Event::Resized(UVec2::new(rng.u32(8..20), 4)),
        _ => [Event::Cancel, Event::File("my hero.png".into())][rng.usize(..2)].clone(),
    }
}

#[test]
fn the_canvas_takes_the_size_that_an_event_gives_it() -> Result {
    let mut game = player(Witness::default());
    game.update([Event::Resized(UVec2::new(11, 4)), Event::Paste("a\r\nb".into())])?;
    assert!(game.game().0[0].contains(" [11, 4] ") && game.game().0[0].contains(r#""a\nb""#));
    assert_eq!(game.draw()?.size(), UVec2::new(11, 4));
    let scene = Scene::new(&Atlas::new(), [11, 4])?;
    assert_eq!(game.host().screenshot(&scene)?.size(), scene.size());
    assert_names(game.update([Event::Resized(UVec2::ZERO)]), &["the canvas's size"]);
    Ok(())
}

struct Swords(Frame);

impl Game for Swords {
    fn draw(&mut self, scene: &mut Scene, _: &Host) -> Result {
        scene.set_background(Color::hex(0x56687e));
        scene.set_camera(Camera::gliding([0.4, 0.3]))?;
        scene.draw(Sprite::new(self.0).at(scene.size() / 2))?;
        scene.draw(Sprite::new(self.0).at(scene.size()).angle(1.0))
    }
}

#[test]
fn each_fill_has_its_picture() -> Result {
    let atlas = Atlas::new();
    let sword = atlas.load("assets/sword.png")?.frame(0)?;
    let mut game = Player::new(Scene::new(&atlas, [48, 27])?, Swords(sword));
    for (name, fill, size, canvas) in [
        ("grow", Fill::Grow, [200, 85], [67, 29]),
        ("sharp", Fill::Sharp, [137, 90], [48, 27]),
        ("small", Fill::Whole, [31, 31], [48, 27]),
    ] {
        game.window_mut().set_size(size)?;
        game.window_mut().set_fill(fill);
        game.check_window_golden(format!("tests/goldens/fill-{name}.png"))?;
        assert_eq!(game.host().canvas_size(), canvas.into());
    }
    assert_names(check_window_golden(game.draw()?, [0, 31], "unused.png"), &["window's size"]);
    check_window_golden(game.draw()?, [31, 31], "tests/goldens/fill-small.png")
}

#[test]
fn a_replay_gives_every_update_what_the_recording_saw() -> Result {
    let folder = tempfile::tempdir()?;
    let (path, rng) = (folder.path().join("a run.replay"), &mut fastrand::Rng::with_seed(1));
    let mut live = player(Witness::default()).record(&path)?.updates_per_second(50);
    for _ in 0..400 {
        live.update(Vec::from_iter((0..rng.u8(..4)).map(|_| any_event(rng))))?;
    }
    live.update([Event::Down(Key::KeyA.into())])?;
    // A run that is killed leaves this much.
    let unfinished = Replay::open(&path)?;
    live.update(None)?;
    let seen = std::mem::take(&mut live.game_mut().0);
    drop(live);
    assert_eq!([unfinished.updates(), Replay::open(&path)?.updates()], [401, 402]);

    let saved = format!("\u{feff}{}", std::fs::read_to_string(&path)?.replace('\n', "\r\n"));
    let mut again =
        player(Witness::default()).replay(Replay::decode(saved.as_bytes())?)?.record_in_memory()?;
    again.update([Event::Down(Key::Space.into())])?;
    assert_eq!(again.finish_replay()?.background(), Color::WHITE);
    assert_eq!(again.game().0, seen);
    assert_eq!(again.host().recording(), std::fs::read_to_string(&path)?);

    again.update([Event::Down(Key::Space.into())])?;
    let input = again.host().input();
    assert!(!again.is_replaying() && input.held(Key::Space) && !input.held(Key::KeyA));
    Ok(())
}

#[test]
fn a_wrong_replay_is_refused_by_name() -> Result {
    let heading = r#"{"replay": 1, "updates_per_second": 60}"#;
    for (text, words) in [
        (String::new(), "not a replay"),
        (r#"{"version": 1, "size": [4, 4]}"#.into(), "not a replay"),
        (r#"{"replay": 2}"#.into(), "version 2"),
        (r#"{"replay": 1}"#.into(), "updates_per_second"),
        (format!("{heading}\n[1, \"Cancel\"]\n[2, \"Jump\"]"), "line 3"),
        (format!("{heading}\n[5, \"Cancel\"]\n[4, null]"), "back to update 4"),
        (format!("{heading}\n[5, null]\n[6, \"Cancel\"]"), "after its end"),
        (format!("{heading}\n[5, {{\"Down\": {{\"Key\": \"Kay\"}}}}]"), "`Kay` at line 2"),
        (format!("{heading}\n[{}, \"Cancel\"]", u64::MAX), "length"),
    ] {
        assert_names(Replay::decode(text.as_bytes()), &[words]);
    }
    let (folder, mut started) = (tempfile::tempdir()?, player(Witness::default()));
    let path = folder.path().join("empty.replay");
    drop(player(Witness::default()).record(&path)?);
    let far = DVec2::new(1.0, f64::INFINITY);
    for wild in [
        Event::Wheel(f64::NAN),
        Event::Pointer(far),
        Event::Touch(1, far),
        Event::Gamepad(0, PadEvent::Stick(Stick::Left, far)),
        Event::Gamepad(0, PadEvent::Triggers(far.into())),
    ] {
        assert_names(
            player(Witness::default()).record_in_memory()?.update([wild]),
            &["not finite"],
        );
    }
    started.update(None)?;
    assert_names(started.replay(Replay::open(&path)?), &["first update"]);
    assert_names(player(Witness::default()).record(path.join("within")), &["within"]);
    Ok(())
}

/// A text field, as `docs/window.md` has it.
#[derive(Default)]
struct Field {
    name: String,
    fingers: Vec<Touch>,
}

impl Game for Field {
    fn update(&mut self, host: &mut Host) -> Result {
        host.window_mut().set_typing(Rect::new(8, 8, 120, 10));
        let input = host.input();
        for event in input.events() {
            match event {
                Event::Text(text) => self.name += text,
                Event::Down(Button::Key(Key::Backspace)) => _ = self.name.pop(),
                _ => {}
            }
        }
        self.fingers = input.touches().to_vec();
        Ok(())
    }

    fn draw(&mut self, _: &mut Scene, _: &Host) -> Result {
        Ok(())
    }
}

#[test]
fn text_repeats_and_fingers_reach_the_game() -> Result {
    let (mut player, erase) = (player(Field::default()), Event::Down(Key::Backspace.into()));
    let [first, last] = ["amaxy", "zé"].map(|text| Event::Text(text.into()));
    player.update([first, erase.clone(), erase, last])?;
    let [a, b, c] = [1.0, 2.0, 3.0].map(DVec2::splat);
    player.update([Event::Touch(7, a), Event::Touch(2, b), Event::Touch(7, c)])?;
    assert_eq!(player.game().name, "amazé");
    let fingers = [Touch { finger: 7, start: a, at: c }, Touch { finger: 2, start: b, at: b }];
    assert_eq!(player.game().fingers, fingers);
    Ok(())
}

struct Fussy;

impl Game<Box<dyn std::error::Error>> for Fussy {
    fn update(&mut self, host: &mut Host) -> Result<(), Box<dyn std::error::Error>> {
        let (window, huge) = (host.window_mut(), Image::from_fn([513, 1], |_| Color::WHITE)?);
        assert_names(window.set_size([0, 9]), &["window's size"]);
        assert_names(window.set_icon(huge.clone()), &["icon", "513"]);
        assert_names(window.set_cursor(Cursor::Picture(huge, UVec2::ZERO)), &["cursor", "513"]);
        let dot = Image::from_fn([1, 1], |_| Color::WHITE)?;
        assert_names(window.set_cursor(Cursor::Picture(dot, UVec2::X)), &["cursor's point"]);
        "many".parse::<u8>()?;
        Ok(())
    }

    fn draw(&mut self, scene: &mut Scene, host: &Host) -> Result<(), Box<dyn std::error::Error>> {
        scene.set_background(Color::rgba(255, 0, 0, 128));
        assert_eq!(host.screenshot(scene)?.pixels(), [Color::hex(0x800000); 32]);
        Ok(())
    }
}

#[test]
fn a_game_has_its_own_errors_and_the_window_names_wrong_wishes() {
    let mut player = player(Fussy);
    assert!(player.update(None).unwrap_err().is::<std::num::ParseIntError>());
    player.draw().unwrap();
}
