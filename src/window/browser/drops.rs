//! Files that are dropped on a page. The game hears of each once it has been read.

use std::cell::RefCell;
use std::collections::HashMap;
use std::path::{Path, PathBuf};

use wasm_bindgen_futures::{JsFuture, spawn_local};
use web_sys::js_sys::Uint8Array;
use web_sys::{DragEvent, File, HtmlCanvasElement};

use super::listeners::{Inbox, Listener};
use crate::art::files::check_length;
use crate::{Error, Event, Result};

thread_local! {
    /// The last drop's files, with their bytes if those could be read.
    static DROPPED: RefCell<HashMap<PathBuf, (File, Option<Uint8Array>)>> = RefCell::default();
}

pub(super) fn listen(canvas: &HtmlCanvasElement, inbox: Inbox) -> Listener {
    Listener::new(canvas, "drop", move |drop: DragEvent| {
        drop.prevent_default();
        if let Some(files) = drop.data_transfer().and_then(|data| data.files()) {
            let files = (0..files.length()).filter_map(|index| files.get(index)).collect();
            spawn_local(read_all(files, inbox.clone()));
        }
    })
}

async fn read_all(files: Vec<File>, inbox: Inbox) {
    let (mut all, mut names) = (HashMap::new(), Vec::new());
    for file in files {
        let bytes = match check_length(file.size() as u64) {
            Ok(()) => JsFuture::from(file.array_buffer()).await.ok(),
            Err(_) => None,
        };
        names.push(PathBuf::from(file.name()));
        all.insert(file.name().into(), (file, bytes.map(|bytes| Uint8Array::new(&bytes))));
    }
    DROPPED.set(all);
    names.into_iter().for_each(|name| inbox.push(Event::File(name)));
}

pub(in crate::window) fn read_dropped(path: &Path) -> Result<Vec<u8>> {
    DROPPED.with_borrow(|all| {
        let (file, bytes) =
            all.get(path).ok_or_else(|| Error::invalid("it was not in the last drop"))?;
        check_length(file.size() as u64)?;
        let bytes = bytes.as_ref().map(Uint8Array::to_vec);
        bytes.ok_or_else(|| Error::invalid("the browser cannot read it, as with a folder"))
    })
}
