//! Hears what winit does not in a page, and decides what is left to the browser.

use std::cell::RefCell;
use std::rc::Rc;

use wasm_bindgen_futures::{JsFuture, spawn_local};
use web_sys::wasm_bindgen::JsCast;
use web_sys::wasm_bindgen::closure::Closure;
use web_sys::{
    ClipboardEvent, EventTarget, FocusEvent, HtmlCanvasElement, HtmlElement, KeyboardEvent,
    MouseEvent,
};
use winit::platform::web::WindowExtWebSys;
use winit::window::Window;

use super::field::Field;
use crate::{Event, WindowControls};

/// Events that wait for the game.
#[derive(Clone, Default)]
pub(super) struct Inbox(Rc<RefCell<Vec<Event>>>);

impl Inbox {
    pub fn push(&self, event: Event) {
        self.0.borrow_mut().push(event);
    }
}

/// Listens until it is dropped.
pub(super) struct Listener(EventTarget, &'static str, Closure<dyn Fn(web_sys::Event)>);

impl Listener {
    pub fn new<E: JsCast>(
        on: &EventTarget,
        kind: &'static str,
        hear: impl Fn(E) + 'static,
    ) -> Self {
        let hear =
            Closure::<dyn Fn(_)>::new(move |event: web_sys::Event| hear(event.unchecked_into()));
        _ = on.add_event_listener_with_callback(kind, hear.as_ref().unchecked_ref());
        Self(on.clone(), kind, hear)
    }
}

impl Drop for Listener {
    fn drop(&mut self) {
        _ = self.0.remove_event_listener_with_callback(self.1, self.2.as_ref().unchecked_ref());
    }
}

/// The listeners of the window's canvas, which is replaced along with a lost device.
#[derive(Default)]
pub(in crate::window) struct Listeners {
    inbox: Inbox,
    attached: Option<(HtmlCanvasElement, Option<Field>, Vec<Listener>)>,
}

impl Listeners {
    pub fn poll(&mut self, feed: impl FnMut(Event)) {
        self.inbox.0.take().into_iter().for_each(feed);
    }

    pub fn follow(&mut self, window: &Window, controls: &mut WindowControls) {
        let Some(canvas) = window.canvas() else { return };
        self.attached.take_if(|(old, ..)| *old != canvas);
        let (canvas, field, _) = self.attached.get_or_insert_with(|| {
            let field = Field::new(&canvas, &self.inbox);
            let listeners = listen(&canvas, field.as_ref(), &self.inbox);
            (canvas, field, listeners)
        });
        field.iter_mut().for_each(|field| field.follow(canvas, controls));
        let (copied, pastes) = (controls.copied.take(), std::mem::take(&mut controls.wants_paste));
        if copied.is_some() || pastes {
            spawn_local(use_clipboard(copied, pastes, self.inbox.clone()));
        }
    }
}

async fn use_clipboard(copied: Option<String>, pastes: bool, inbox: Inbox) {
    let clipboard = web_sys::window().map(|window| window.navigator().clipboard());
    let Some(clipboard) = clipboard.filter(|it| !it.is_undefined()) else {
        return log::warn!("a page that is not served over HTTPS has no clipboard");
    };
    let refused = |why| log::warn!("the clipboard refused: {why:?}");
    if let Some(text) = copied {
        _ = JsFuture::from(clipboard.write_text(&text)).await.map_err(refused);
    }
    if pastes && let Ok(text) = JsFuture::from(clipboard.read_text()).await.map_err(refused) {
        inbox.push(Event::Paste(text.as_string().unwrap_or_default()));
    }
}

/// Whether the browser has a use of its own for a key: a shortcut, reloading, fullscreen or its tools.
pub(super) fn is_the_browsers(key: &KeyboardEvent) -> bool {
    let code = key.code();
    key.ctrl_key()
        || key.meta_key()
        || key.alt_key()
        || key.shift_key() && code == "Insert"
        || matches!(code.as_str(), "F5" | "F6" | "F11" | "F12")
}

fn listen(canvas: &HtmlCanvasElement, field: Option<&Field>, inbox: &Inbox) -> Vec<Listener> {
    let swallow =
        |kind| Listener::new(canvas, kind, |event: web_sys::Event| event.prevent_default());
    let mut listeners =
        Vec::from(["contextmenu", "touchstart", "mousedown", "dragover"].map(swallow));
    listeners.push(Listener::new(canvas, "keydown", |key: KeyboardEvent| {
        if !is_the_browsers(&key) {
            key.prevent_default();
        }
    }));
    // With Control, the wheel zooms the page.
    listeners.push(Listener::new(canvas, "wheel", |wheel: MouseEvent| {
        if !wheel.ctrl_key() {
            wheel.prevent_default();
        }
    }));
    // The canvas, and then the field.
    let mut ours = vec![HtmlElement::from(canvas.clone())];
    ours.extend(field.map(|field| field.element().into()));
    // A phone shows its keyboard only if the field gets the focus as a finger lifts. It refuses
    // the focus while it is disabled.
    for kind in ["pointerdown", "pointerup"] {
        let ours = ours.clone();
        listeners.push(Listener::new(canvas, kind, move |_: MouseEvent| {
            ours.iter().rev().find(|it| it.focus().is_ok() && super::has_focus(it));
        }));
    }
    for element in &ours {
        let (ours, inbox) = (ours.clone(), inbox.clone());
        listeners.push(Listener::new(element, "blur", move |blur: FocusEvent| {
            if !blur.related_target().is_some_and(|next| ours.iter().any(|it| next == ****it)) {
                inbox.push(Event::Cancel);
            }
        }));
    }
    listeners.push(super::drops::listen(canvas, inbox.clone()));
    // Browsers send a paste to the body when the focus is on nothing that can be edited.
    let inbox = inbox.clone();
    listeners.extend(super::document().map(|document| {
        Listener::new(&document, "paste", move |paste: ClipboardEvent| {
            let is_ours = ours.iter().any(|it| super::has_focus(it));
            let text = paste.clipboard_data().and_then(|data| data.get_data("text/plain").ok());
            if let Some(text) = text.filter(|text| is_ours && !text.is_empty()) {
                paste.prevent_default();
                inbox.push(Event::Paste(text));
            }
        })
    }));
    listeners
}
