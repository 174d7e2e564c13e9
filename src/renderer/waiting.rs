//! Waiting for a device, which a browser does not allow.

use std::pin::{Pin, pin};
use std::task::{Context, Poll, Waker};

use crate::{Error, Result};

/// Finishes `future`. On the web it only moves it along, and gives `None` until it is done.
pub(crate) fn advance<T>(future: Pin<&mut (impl Future<Output = T> + ?Sized)>) -> Option<T> {
    if cfg!(not(target_family = "wasm")) {
        return Some(pollster::block_on(future));
    }
    match future.poll(&mut Context::from_waker(Waker::noop())) {
        Poll::Ready(output) => Some(output),
        Poll::Pending => None,
    }
}

/// Finishes `future`, or on the web, fails if that would take any waiting.
pub(crate) fn finish<T>(future: impl Future<Output = Result<T>>) -> Result<T> {
    advance(pin!(future)).unwrap_or_else(|| {
        Err(Error::device("a browser cannot wait for the GPU: await `Canvas::screenshot` instead"))
    })
}
