//! The element that holds the canvas and its text field.
//!
//! It is what fills the monitor, since nothing outside that can have the focus. It also outlasts a
//! canvas that is replaced along with a lost device.

use std::cell::RefCell;

use wasm_bindgen_futures::{JsFuture, spawn_local};
use web_sys::Element;
use web_sys::js_sys::{Function, Promise, Reflect};
use web_sys::wasm_bindgen::{JsCast, JsValue};
use winit::window::Window;

use super::{append, document};

/// The id of the element that it fills. Without one it covers the page.
const PARENT: &str = "quarrel";

thread_local! {
    static HOLDER: RefCell<Option<Element>> = const { RefCell::new(None) };
}

/// It is put in the page when it is first asked for.
pub(super) fn holder() -> Option<Element> {
    HOLDER.with_borrow_mut(|holder| {
        *holder = holder.take().filter(|it| it.is_connected()).or_else(add);
        holder.clone()
    })
}

fn add() -> Option<Element> {
    match document()?.get_element_by_id(PARENT) {
        Some(parent) => append(&parent, "div", "position: relative; width: 100%; height: 100%;"),
        None => append(&document()?.body()?.into(), "div", "position: fixed; inset: 0;"),
    }
}

pub(in crate::window) fn is_fullscreen(_: &Window) -> bool {
    let filling = document().and_then(|document| document.fullscreen_element());
    filling.is_some() && filling == holder()
}

pub(in crate::window) fn set_fullscreen(window: &Window, on: bool) {
    let asked = match (on, is_fullscreen(window)) {
        (true, false) => holder().and_then(|holder| call(&holder, "requestFullscreen")),
        (false, true) => document().and_then(|document| call(&document, "exitFullscreen")),
        _ => None,
    };
    if let Some(answer) = asked.map(JsFuture::from) {
        spawn_local(async {
            _ = answer.await.map_err(|why| log::warn!("fullscreen was refused: {why:?}"));
        });
    }
}

/// web-sys drops these methods' promises, so a refusal would be an error of the page's.
fn call(object: &JsValue, method: &str) -> Option<Promise> {
    let method: Function = Reflect::get(object, &method.into()).ok()?.dyn_into().ok()?;
    method.call0(object).ok()?.dyn_into().ok()
}
