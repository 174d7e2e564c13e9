//! From winit's events to ours.

use winit::event::{ElementState, MouseButton, MouseScrollDelta, TouchPhase, WindowEvent};
use winit::keyboard::{Key as Meaning, NamedKey, PhysicalKey};

use super::input::{Button, Event, Key};
use crate::Fit;

/// Screen pixels of smooth scrolling that count as one line.
const LINE: f64 = 40.0;

pub(super) fn translate(event: WindowEvent, fit: Fit) -> Option<Event> {
    let change = |button: Button, state: ElementState| {
        if state.is_pressed() { Event::Down(button) } else { Event::Up(button) }
    };
    Some(match event {
        WindowEvent::KeyboardInput { event, is_synthetic: false, .. } => {
            match (event.logical_key, event.physical_key) {
                (Meaning::Named(NamedKey::BrowserBack | NamedKey::GoBack), _) => {
                    change(Key::Escape.into(), event.state)
                }
                (_, PhysicalKey::Code(key)) => change(key.into(), event.state),
                _ => return None,
            }
        }
        WindowEvent::MouseInput { state, button, .. } => match button {
            MouseButton::Left => change(Button::Primary, state),
            MouseButton::Right => change(Button::Secondary, state),
            MouseButton::Middle => change(Button::Middle, state),
            _ => return None,
        },
        WindowEvent::CursorMoved { position, .. } => {
            Event::Pointer(fit.to_canvas([position.x, position.y]))
        }
        WindowEvent::MouseWheel { delta: MouseScrollDelta::LineDelta(_, lines), .. } => {
            Event::Wheel(lines.into())
        }
        WindowEvent::MouseWheel { delta: MouseScrollDelta::PixelDelta(pixels), .. } => {
            Event::Wheel(pixels.y / LINE)
        }
        WindowEvent::Touch(touch) => match touch.phase {
            TouchPhase::Started | TouchPhase::Moved => {
                Event::Touch(touch.id, fit.to_canvas([touch.location.x, touch.location.y]))
            }
            TouchPhase::Ended => Event::Lift(touch.id),
            TouchPhase::Cancelled => Event::Cancel,
        },
        WindowEvent::DroppedFile(path) => Event::File(path),
        WindowEvent::Focused(false) => Event::Cancel,
        _ => return None,
    })
}
