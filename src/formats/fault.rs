//! An error that is kept for later, because the part of the file that has it may never be drawn.

use std::sync::Arc;

use crate::{Error, ErrorKind};

#[derive(Clone, Debug)]
pub(crate) struct Fault(Arc<Error>);

impl From<Error> for Fault {
    fn from(error: Error) -> Self {
        Self(Arc::new(error))
    }
}

impl Fault {
    /// An error of the same kind and words, for one use of the faulty part.
    #[cold]
    pub fn error(&self) -> Error {
        let kind = match self.0.kind() {
            ErrorKind::NotFound => Error::NotFound,
            ErrorKind::OutOfRange => Error::OutOfRange,
            ErrorKind::Unsupported => Error::Unsupported,
            ErrorKind::Invalid => Error::Invalid,
            ErrorKind::Io => |words| Error::Io(std::io::Error::other(words)),
            _ => Error::Damaged,
        };
        kind(self.0.to_string()).with_source(self.0.clone())
    }
}
