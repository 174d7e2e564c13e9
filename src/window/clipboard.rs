//! A desktop's clipboard.

use std::sync::mpsc::{Receiver, Sender, channel};
use std::time::Duration;

use winit::window::Window;

use super::{Event, WindowControls};

enum Request {
    Copy(String),
    Paste,
}

/// A thread of its own talks to the system, because the program that owns the clipboard may take
/// seconds to answer. It stays, since on X11 what was copied lasts only as long as it does.
#[derive(Default)]
pub(super) struct Clipboard(Option<(Sender<Request>, Receiver<String>)>);

impl Clipboard {
    pub fn follow(&mut self, _: &Window, controls: &mut WindowControls) {
        let paste = std::mem::take(&mut controls.wants_paste).then_some(Request::Paste);
        for request in controls.copied.take().map(Request::Copy).into_iter().chain(paste) {
            if self.0.get_or_insert_with(start).0.send(request).is_err() {
                self.0 = None;
            }
        }
    }

    pub fn poll(&mut self, feed: impl FnMut(Event)) {
        self.0.iter().flat_map(|(_, pasted)| pasted.try_iter()).map(Event::Paste).for_each(feed);
    }
}

/// What was copied just before the game ended must still reach the system.
impl Drop for Clipboard {
    fn drop(&mut self) {
        if let Some((ask, pasted)) = self.0.take() {
            drop(ask);
            while pasted.recv_timeout(Duration::from_millis(300)).is_ok() {}
        }
    }
}

fn start() -> (Sender<Request>, Receiver<String>) {
    let ((ask, requests), (answer, pasted)) = (channel(), channel());
    std::thread::spawn(move || {
        let mut clipboard = match arboard::Clipboard::new() {
            Ok(clipboard) => clipboard,
            Err(why) => return log::warn!("there is no clipboard: {why}"),
        };
        for request in requests {
            let served = match request {
                Request::Copy(text) => clipboard.set_text(text),
                Request::Paste => clipboard.get_text().map(|text| drop(answer.send(text))),
            };
            served.unwrap_or_else(|why| log::warn!("the clipboard refused: {why}"));
        }
    });
    (ask, pasted)
}
