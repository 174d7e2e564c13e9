//! An invisible text field, since a canvas gets no dead keys, input method or phone's keyboard.

use web_sys::wasm_bindgen::JsCast;
use web_sys::{HtmlCanvasElement, HtmlInputElement, InputEvent, KeyboardEvent, KeyboardEventInit};

use super::listeners::{Inbox, Listener, is_the_browsers};
use crate::{Event, WindowControls};

/// iOS zooms in on a field whose text is under 16 pixels.
const STYLE: &str = "position: absolute; opacity: 0; pointer-events: none; font-size: 16px; \
                     padding: 0; border: 0; left: 0; top: 0; width: 1px;";

pub(super) struct Field {
    element: HtmlInputElement,
    _listeners: Vec<Listener>,
}

impl Field {
    pub fn new(canvas: &HtmlCanvasElement, inbox: &Inbox) -> Option<Self> {
        let element: HtmlInputElement =
            super::append(&super::holder::holder()?, "input", STYLE)?.unchecked_into();
        element.set_disabled(true);
        for help in ["autocomplete", "autocapitalize", "autocorrect"] {
            element.set_attribute(help, "off").ok()?;
        }
        let mut listeners = Vec::new();
        for kind in ["keydown", "keyup"] {
            let canvas = canvas.clone();
            listeners.push(Listener::new(&element, kind, move |key| _ = pass_on(&key, &canvas)));
        }
        // Browsers differ in whether the last `input` comes before `compositionend` or after it.
        for kind in ["input", "compositionend"] {
            let (field, inbox) = (element.clone(), inbox.clone());
            listeners.push(Listener::new(&element, kind, move |event: InputEvent| {
                let text = field.value();
                if kind == "input" && event.is_composing() {
                    return inbox.push(Event::Composing(text));
                } else if kind == "compositionend" {
                    inbox.push(Event::Composing(String::new()));
                }
                if !text.is_empty() {
                    field.set_value("");
                    inbox.push(Event::Text(text));
                }
            }));
        }
        Some(Self { element, _listeners: listeners })
    }

    /// It is disabled while the game wants no typing.
    pub fn element(&self) -> HtmlInputElement {
        self.element.clone()
    }

    /// Lies over the game's own field, where an input method then shows its candidates.
    pub fn follow(&mut self, canvas: &HtmlCanvasElement, controls: &WindowControls) {
        let (element, typing) = (&self.element, controls.wishes.typing);
        if let Some(field) = typing {
            let [corner, max] = [field.min, field.max]
                .map(|it| controls.placement().to_screen(it.as_dvec2()) / controls.scale_factor);
            let size = max - corner;
            for (side, points) in
                [("left", corner.x), ("top", corner.y), ("width", size.x), ("height", size.y)]
            {
                _ = element.style().set_property(side, &format!("{points}px"));
            }
        }
        // The focus moves between the two, and is never taken from the rest of the page.
        if typing.is_some() {
            element.set_disabled(false);
            if super::has_focus(canvas) {
                _ = element.focus();
            }
        } else if !element.disabled() {
            if super::has_focus(element) {
                _ = canvas.focus();
            }
            element.set_disabled(true);
        }
    }
}

impl Drop for Field {
    fn drop(&mut self) {
        self.element.remove();
    }
}

/// Gives winit a key, without its text, which the field brings.
fn pass_on(key: &KeyboardEvent, canvas: &HtmlCanvasElement) -> Option<()> {
    // Browsers give this code to a key that an input method takes.
    if key.type_() == "keydown" && (key.is_composing() || key.key_code() == 229) {
        return None;
    }
    // A phone's keyboard names no place, but Backspace and Enter have the same name either way.
    let code = Some(key.code()).filter(|code| !code.is_empty()).unwrap_or_else(|| key.key());
    if code == "Tab" && !is_the_browsers(key) {
        key.prevent_default();
    }
    let copy = KeyboardEventInit::new();
    copy.set_code(&code);
    copy.set_key("Unidentified");
    copy.set_repeat(key.repeat());
    copy.set_shift_key(key.shift_key());
    copy.set_ctrl_key(key.ctrl_key());
    copy.set_alt_key(key.alt_key());
    copy.set_meta_key(key.meta_key());
    let copy = KeyboardEvent::new_with_keyboard_event_init_dict(&key.type_(), &copy).ok()?;
    canvas.dispatch_event(&copy).ok().map(drop)
}
