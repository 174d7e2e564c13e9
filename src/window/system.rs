//! Input that winit does not bring: the clipboard, and a page's text and files.

#[cfg(target_family = "wasm")]
pub(super) use super::browser::Listeners as System;
#[cfg(not(any(target_family = "wasm", target_os = "android")))]
pub(super) use super::clipboard::Clipboard as System;

/// Android has no clipboard that a game can reach without Java.
#[cfg(target_os = "android")]
#[derive(Default)]
pub(super) struct System(());

#[cfg(target_os = "android")]
impl System {
    pub fn poll(&mut self, _: impl FnMut(super::Event)) {}

    pub fn follow(&mut self, _: &winit::window::Window, _: &mut super::WindowControls) {}
}
