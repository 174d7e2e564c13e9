use super::*;

/// Feeds each event before an update of its own, and gives what was pressed.
fn presses(events: &[Option<Event>]) -> (Vec<Button>, Input) {
    let (mut input, mut pressed) = (Input::default(), Vec::new());
    for event in events {
        event.iter().for_each(|event| input.apply(event.clone()));
        pressed.extend(&input.buttons.pressed);
        input.advance(0.05);
    }
    (pressed, input)
}

fn touch(finger: u64) -> Option<Event> {
    Some(Event::Touch(finger, DVec2::splat(finger as f64)))
}

#[test]
fn one_finger_taps_and_holds_the_primary_button() {
    assert_eq!(presses(&[touch(3), Some(Event::Lift(3))]).0, [Button::Primary]);
    let (pressed, input) = presses(&[touch(3), None, None, None]);
    assert_eq!((pressed, input.held(Button::Primary)), (vec![Button::Primary], true));
    assert_eq!(input.pointer(), DVec2::splat(3.0));
}

#[test]
fn two_fingers_tap_only_the_secondary_button() {
    let (pressed, input) =
        presses(&[touch(1), touch(2), Some(Event::Lift(1)), None, None, Some(Event::Lift(2))]);
    assert_eq!((pressed, input.buttons.held), (vec![Button::Secondary], vec![]));
}

#[test]
fn a_cancelled_finger_taps_nothing_and_leaves_all_else_held() {
    let (key, cancel) = (Button::Key(Key::KeyW), |finger| Some(Event::CancelTouch(finger)));
    let (pressed, input) = presses(&[Some(Event::Down(key)), touch(1), cancel(1), None, None]);
    assert_eq!((pressed, input.buttons.held), (vec![key], vec![key]));
    let (_, input) = presses(&[touch(1), None, None, None, touch(2), cancel(2)]);
    assert_eq!((input.touches().len(), input.buttons.held), (1, vec![Button::Primary]));
    assert!(presses(&[touch(1), None, None, None, cancel(1)]).1.buttons.held.is_empty());
}

#[test]
fn a_finger_is_new_for_one_update_even_if_it_has_left() {
    let (mut input, far) = (Input::default(), DVec2::splat(9.0));
    let events = [touch(1), touch(2), Some(Event::Touch(1, far)), Some(Event::Lift(2)), touch(3)];
    events.into_iter().flatten().chain([Event::CancelTouch(3)]).for_each(|it| input.apply(it));
    assert_eq!(Vec::from_iter(input.new_touches().iter().map(|it| it.at.x)), [1.0, 2.0]);
    assert_eq!(input.tapped(), Some(DVec2::splat(2.0)));
    input.advance(0.01);
    input.apply(Event::Touch(1, far));
    assert_eq!((input.new_touches(), input.tapped()), (&[][..], None));
    input.apply(Event::Down(Button::Primary));
    input.apply(Event::Pointer(DVec2::ZERO));
    assert_eq!(input.tapped(), Some(far));
}

#[test]
fn the_device_is_the_last_that_was_used() {
    let (mut input, lean) = (Input::default(), |to| PadEvent::Stick(Stick::Left, to));
    for (event, device) in [
        (Event::Gamepad(0, PadEvent::Connected), InputDevice::KeysAndMouse),
        (Event::Gamepad(0, lean(DVec2::X)), InputDevice::Gamepad),
        (Event::Touch(1, DVec2::ONE), InputDevice::Touch),
        (Event::Gamepad(0, lean(DVec2::ZERO)), InputDevice::Touch),
        (Event::Down(Key::KeyA.into()), InputDevice::KeysAndMouse),
        (Event::Lift(1), InputDevice::KeysAndMouse),
        (Event::Gamepad(0, PadEvent::Down(Pad::South)), InputDevice::Gamepad),
        // A window has come under the mouse, and later the mouse is moved.
        (Event::Pointer(DVec2::ONE), InputDevice::Gamepad),
        (Event::Gamepad(0, PadEvent::Up(Pad::South)), InputDevice::Gamepad),
        (Event::Pointer(DVec2::X), InputDevice::Gamepad),
        (Event::Pointer(DVec2::Y), InputDevice::KeysAndMouse),
    ] {
        input.apply(event);
        input.advance(0.2);
        assert_eq!(input.device(), device);
    }
}

#[test]
fn gamepads_come_and_go_and_leave_nothing_held() {
    let (mut input, lean) = (Input::default(), DVec2::new(-0.7, 0.2));
    input.apply(Event::Gamepad(1, PadEvent::Down(Pad::South)));
    input.apply(Event::Gamepad(0, PadEvent::Connected));
    input.apply(Event::Gamepad(0, PadEvent::Down(Pad::South)));
    input.apply(Event::Gamepad(0, PadEvent::Stick(Stick::Left, lean)));
    input.apply(Event::Gamepad(1, PadEvent::Down(Pad::Up)));
    assert_eq!((input.stick(Stick::Left), input.direction()), (lean, DVec2::NEG_ONE));
    assert_eq!(input.gamepads().iter().map(Gamepad::number).collect::<Vec<_>>(), [0, 1]);
    assert!(input.pressed(Pad::South) && !input.gamepads()[0].held(Pad::Up));
    input.advance(0.01);
    input.apply(Event::Gamepad(0, PadEvent::Disconnected));
    assert!(input.held(Pad::South) && input.direction() == DVec2::NEG_Y);
    input.apply(Event::Gamepad(1, PadEvent::Disconnected));
    assert!(input.released(Pad::South) && !input.held(Pad::Up) && input.gamepads().is_empty());
}

#[test]
fn a_shortcut_between_updates_keeps_its_modifier() {
    let (mut input, control) =
        (Input::default(), Modifiers { control: true, ..Default::default() });
    input.apply(Event::Modifiers(control));
    input.apply(Event::Modifiers(Modifiers::default()));
    assert_eq!(input.modifiers(), control);
    input.advance(0.01);
    assert_eq!(input.modifiers(), Modifiers::default());
}

#[test]
fn a_tap_between_updates_is_seen_once_and_lost_focus_lets_go() {
    let mut input = Input::default();
    for event in [
        Event::Down(Key::Space.into()),
        Event::Up(Key::Space.into()),
        Event::Down(Key::KeyA.into()),
    ] {
        input.apply(event);
    }
    assert!(input.pressed(Key::Space) && input.released(Key::Space) && !input.held(Key::Space));
    input.advance(0.01);
    assert!(!input.pressed(Key::Space) && input.direction() == DVec2::NEG_X);
    input.apply(Event::Cancel);
    assert!(input.released(Key::KeyA) && input.direction() == DVec2::ZERO);
}
