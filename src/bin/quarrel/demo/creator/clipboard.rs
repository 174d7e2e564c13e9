//! The system's clipboard, where there is one.

#[cfg(not(any(target_family = "wasm", target_os = "android")))]
mod system {
    /// It stays open once it has been used: on X11 what was copied lasts only as long as it does.
    #[derive(Default)]
    pub struct Clipboard(Option<arboard::Clipboard>);

    impl Clipboard {
        pub fn copy(&mut self, text: &str) -> Option<()> {
            self.open()?.set_text(text).ok()
        }

        pub fn paste(&mut self) -> Option<String> {
            self.open()?.get_text().ok()
        }

        fn open(&mut self) -> Option<&mut arboard::Clipboard> {
            self.0 = self.0.take().or_else(|| arboard::Clipboard::new().ok());
            self.0.as_mut()
        }
    }
}

#[cfg(any(target_family = "wasm", target_os = "android"))]
mod system {
    #[derive(Default)]
    pub struct Clipboard(());

    impl Clipboard {
        pub fn copy(&mut self, _: &str) -> Option<()> {
            None
        }

        pub fn paste(&mut self) -> Option<String> {
            None
        }
    }
}

pub use system::Clipboard;
