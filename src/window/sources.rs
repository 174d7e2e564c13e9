//! Input that winit does not bring: gamepads, the clipboard, and a page's text and files.

use winit::event::WindowEvent;
use winit::window::Window;

use super::{Event, WindowControls};

pub(super) struct Sources {
    #[cfg(any(feature = "linux-gamepads", windows, target_os = "macos", target_family = "wasm"))]
    pads: super::pads::Pads,
    #[cfg(not(any(target_family = "wasm", target_os = "android")))]
    clipboard: super::clipboard::Clipboard,
    #[cfg(target_family = "wasm")]
    page: super::browser::Listeners,
    has_focus: bool,
}

// Each platform leaves some of the arguments unused.
#[allow(unused_variables, unused_mut)]
impl Sources {
    pub fn new() -> Self {
        Self {
            #[cfg(any(
                feature = "linux-gamepads",
                windows,
                target_os = "macos",
                target_family = "wasm"
            ))]
            pads: super::pads::Pads::new(),
            #[cfg(not(any(target_family = "wasm", target_os = "android")))]
            clipboard: Default::default(),
            #[cfg(target_family = "wasm")]
            page: Default::default(),
            has_focus: true,
        }
    }

    /// Comes before each of winit's events, so that typed text keeps its place among the keys.
    pub fn notice(&mut self, event: &WindowEvent, feed: impl FnMut(Event)) {
        // A browser withholds gamepads by itself, and its canvas has no focus while text is typed.
        if let WindowEvent::Focused(has_focus) = *event {
            self.has_focus = has_focus || cfg!(target_family = "wasm");
        }
        #[cfg(target_family = "wasm")]
        self.page.poll(feed);
    }

    /// Comes before each frame's updates.
    pub fn poll(&mut self, mut feed: impl FnMut(Event)) {
        #[cfg(any(
            feature = "linux-gamepads",
            windows,
            target_os = "macos",
            target_family = "wasm"
        ))]
        self.pads.poll(self.has_focus, &mut feed);
        #[cfg(not(any(target_family = "wasm", target_os = "android")))]
        self.clipboard.poll(feed);
        #[cfg(target_family = "wasm")]
        self.page.poll(feed);
    }

    /// Does what the game has asked for.
    pub fn follow(&mut self, window: &Window, controls: &mut WindowControls) {
        #[cfg(not(any(target_family = "wasm", target_os = "android")))]
        self.clipboard.follow(controls);
        #[cfg(target_family = "wasm")]
        self.page.follow(window, controls);
    }
}
