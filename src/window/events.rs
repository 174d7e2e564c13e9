//! From winit's events to ours.

use glam::DVec2;
use winit::event::*;
use winit::keyboard::{Key as Meaning, NamedKey, PhysicalKey};

use super::input::{Button, Event, Key, Modifiers};
use crate::draw::fill::Placement;

const IN_BROWSER: bool = cfg!(target_family = "wasm");
/// The points of smooth scrolling, and the system's lines, that count as one notch of a wheel.
const NOTCH: (f64, f64) = if IN_BROWSER { (100.0, 3.0) } else { (40.0, 1.0) };

#[derive(Default)]
pub(super) struct Translator {
    modifiers: Modifiers,
    /// Whether the next turn of the wheel repeats the last.
    wheel_echoes: bool,
    /// Whether the system's shortcut for pasting has been pressed.
    pub wants_paste: bool,
    is_unfocused: bool,
    /// Where the mouse is on the screen, and where the canvas lay when the game was last told.
    mouse: Option<(DVec2, Placement)>,
}

impl Translator {
    pub fn is_unfocused(&self) -> bool {
        self.is_unfocused
    }

    /// If the canvas has moved under the mouse, it says where that now points.
    pub fn follow(&mut self, placed: Placement) -> Option<Event> {
        let (at, was_placed) = self.mouse.as_mut()?;
        let has_moved = std::mem::replace(was_placed, placed) != placed;
        (has_moved && placed.screen.min_element() > 0)
            .then(|| Event::Pointer(placed.to_canvas(*at)))
    }

    /// On X11 some wheels are buttons 4 to 7. winit gives a line when one goes down, and another
    /// when it comes up. The device's own event, which comes first, tells the two apart.
    pub fn overhear(&mut self, event: &DeviceEvent) {
        let may_be_x11 = cfg!(all(unix, not(any(target_vendor = "apple", target_os = "android"))));
        self.wheel_echoes = may_be_x11
            && matches!(
                event,
                DeviceEvent::Button { button: 4..=7, state: ElementState::Released }
            );
    }

    pub fn translate(
        &mut self,
        event: WindowEvent,
        (placed, scale_factor): (Placement, f64),
        mut feed: impl FnMut(Event),
    ) {
        let event = match event {
            WindowEvent::KeyboardInput { event, is_synthetic: false, .. } => {
                return self.translate_key(event, feed);
            }
            WindowEvent::ModifiersChanged(modifiers) => {
                let state = modifiers.state();
                self.modifiers = Modifiers {
                    shift: state.shift_key(),
                    control: state.control_key(),
                    alt: state.alt_key(),
                    logo: state.super_key(),
                };
                Event::Modifiers(self.modifiers)
            }
            WindowEvent::Ime(Ime::Commit(text)) => Event::Text(text),
            WindowEvent::Ime(Ime::Preedit(text, _)) => Event::Composing(text),
            WindowEvent::Ime(Ime::Disabled) => Event::Composing(String::new()),
            WindowEvent::MouseInput { state, button, .. } => match button {
                MouseButton::Left => change(Button::Primary, state),
                MouseButton::Right => change(Button::Secondary, state),
                MouseButton::Middle => change(Button::Middle, state),
                _ => return,
            },
            WindowEvent::CursorMoved { position, .. } => {
                let at = DVec2::new(position.x, position.y);
                self.mouse = Some((at, placed));
                Event::Pointer(placed.to_canvas(at))
            }
            WindowEvent::MouseWheel { .. } if std::mem::take(&mut self.wheel_echoes) => return,
            WindowEvent::MouseWheel { delta, .. } => Event::Wheel(match delta {
                MouseScrollDelta::LineDelta(_, lines) => f64::from(lines) / NOTCH.1,
                MouseScrollDelta::PixelDelta(pixels) => pixels.y / scale_factor / NOTCH.0,
            }),
            WindowEvent::Touch(touch) => match touch.phase {
                TouchPhase::Started | TouchPhase::Moved => {
                    self.mouse = None;
                    Event::Touch(touch.id, placed.to_canvas([touch.location.x, touch.location.y]))
                }
                TouchPhase::Ended => Event::Lift(touch.id),
                TouchPhase::Cancelled => Event::CancelTouch(touch.id),
            },
            WindowEvent::DroppedFile(path) => Event::File(path),
            // A page's canvas also loses the focus to its own text field, so `browser` decides there.
            WindowEvent::Focused(has_focus) if !IN_BROWSER => {
                self.is_unfocused = !has_focus;
                if has_focus { return } else { Event::Cancel }
            }
            _ => return,
        };
        feed(event);
    }

    fn translate_key(&mut self, event: KeyEvent, mut feed: impl FnMut(Event)) {
        self.wants_paste |= event.state.is_pressed()
            && pastes(&event.logical_key, event.physical_key, self.modifiers);
        match (event.logical_key, event.physical_key) {
            (Meaning::Named(NamedKey::BrowserBack | NamedKey::GoBack), _) => {
                feed(change(Key::Escape.into(), event.state));
            }
            (_, PhysicalKey::Code(key)) => {
                feed(change(key.into(), event.state));
                // A Mac's browser never tells of a key that comes up while Command is held.
                if IN_BROWSER && self.modifiers.logo && !is_modifier(key) {
                    feed(Event::Up(key.into()));
                }
            }
            _ => {}
        }
        let Modifiers { control, alt, logo, .. } = self.modifiers;
        // A Mac types with Alt. Windows and browsers report AltGr, which types, as Control with Alt.
        let is_shortcut = logo
            || match (control, alt) {
                (true, true) => !cfg!(any(windows, target_family = "wasm")),
                (false, true) => !cfg!(any(target_vendor = "apple", target_family = "wasm")),
                _ => control,
            };
        if let Some(text) = event.text.filter(|_| event.state.is_pressed() && !is_shortcut)
            && !text.contains(char::is_control)
        {
            feed(Event::Text(text.into()));
        }
    }
}

/// Whether this is a shortcut for pasting. A browser pastes by itself.
fn pastes(meaning: &Meaning, place: PhysicalKey, held: Modifiers) -> bool {
    let command = !held.alt && if cfg!(target_vendor = "apple") { held.logo } else { held.control };
    match meaning {
        _ if IN_BROWSER => false,
        Meaning::Character(letter) if letter.is_ascii() => {
            command && letter.eq_ignore_ascii_case("v")
        }
        // A layout of another script keeps the shortcut where a US keyboard has it.
        Meaning::Character(_) => command && place == Key::KeyV,
        Meaning::Named(NamedKey::Insert) => held.shift,
        _ => *meaning == NamedKey::Paste,
    }
}

fn is_modifier(key: Key) -> bool {
    use Key::*;
    matches!(
        key,
        ShiftLeft
            | ShiftRight
            | ControlLeft
            | ControlRight
            | AltLeft
            | AltRight
            | SuperLeft
            | SuperRight
    )
}

fn change(button: Button, state: ElementState) -> Event {
    if state.is_pressed() { Event::Down(button) } else { Event::Up(button) }
}
