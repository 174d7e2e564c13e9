//! What a window is in a browser: a canvas element in the page.

mod drops;
mod field;
mod holder;
mod listeners;

pub(super) use drops::read_dropped;
pub(super) use holder::{is_fullscreen, set_fullscreen};
pub(super) use listeners::Listeners;

use web_sys::js_sys::{Function, Reflect};
use web_sys::wasm_bindgen::JsCast;
use web_sys::{Document, Element, HtmlCanvasElement, WebGl2RenderingContext};
use winit::platform::web::{WindowAttributesExtWebSys, WindowExtWebSys};
use winit::window::{Window, WindowAttributes};

use crate::{Error, Result};

/// Touches go to the game, and do not scroll or zoom the page.
const STYLE: &str = "display: block; width: 100%; height: 100%; outline: none; \
                     touch-action: none; image-rendering: pixelated;";
const ERROR_STYLE: &str = "position: fixed; inset: auto 0 0; margin: 0; padding: 1em; max-height: 50%; \
                           overflow: auto; white-space: pre-wrap; color: #fff; background: #700;";

fn document() -> Option<Document> {
    web_sys::window()?.document()
}

fn has_focus(element: &Element) -> bool {
    document().and_then(|document| document.active_element()).as_ref() == Some(element)
}

/// Adds an element to the end of another.
fn append(parent: &Element, tag: &str, style: &str) -> Option<Element> {
    let element = document()?.create_element(tag).ok()?;
    element.unchecked_ref::<web_sys::HtmlElement>().style().set_css_text(style);
    parent.append_child(&element).ok()?;
    Some(element)
}

/// Puts a new canvas in the page. It is there before winit takes it, so that it gets the focus.
pub(super) fn add_canvas() -> Result<WindowAttributes> {
    let canvas = holder::holder().and_then(|holder| append(&holder, "canvas", STYLE));
    let canvas: HtmlCanvasElement = canvas
        .ok_or_else(|| Error::NoDisplay("there is no page with a body".into()))?
        .unchecked_into();
    // winit would swallow the browser's own shortcuts too, so `Listeners` chooses.
    Ok(Window::default_attributes().with_canvas(Some(canvas)).with_prevent_default(false))
}

pub(super) fn remove_canvas(window: &Window) {
    window.canvas().inspect(|canvas| canvas.remove());
}

fn webgl(window: &Window) -> Option<WebGl2RenderingContext> {
    Some(window.canvas()?.get_context("webgl2").ok()??.unchecked_into())
}

/// Whether the browser has taken the window's WebGL2 context away, which wgpu does not report.
pub(super) fn lost_webgl(window: &Window) -> bool {
    webgl(window).is_some_and(|gl| gl.is_context_lost())
}

/// Takes flat varyings from a triangle's first vertex, as Metal and Direct3D do. The browser would
/// otherwise rewrite every draw to imitate OpenGL. All of a quad's vertices give the same values.
pub(super) fn provoke_with_first_vertex(window: &Window) -> Option<()> {
    let extension = webgl(window)?.get_extension("WEBGL_provoking_vertex").ok()??;
    let member = |name: &str| Reflect::get(&extension, &name.into()).ok();
    let choose: Function = member("provokingVertexWEBGL")?.dyn_into().ok()?;
    choose.call1(&extension, &member("FIRST_VERTEX_CONVENTION_WEBGL")?).ok().map(drop)
}

/// Nobody is left to return an error to, and the page may have no logger.
pub(super) fn report(error: &impl std::fmt::Display) {
    let message = format!("error: {error}");
    web_sys::console::error_1(&message.as_str().into());
    if let Some(notice) = holder::holder().and_then(|it| append(&it, "pre", ERROR_STYLE)) {
        notice.set_text_content(Some(&message));
        _ = notice.set_attribute("role", "alert");
    }
}
