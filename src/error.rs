//! The one error type.

use std::fmt::Display;
use std::path::{Path, PathBuf};

/// A result whose error is Quarrel's [`Error`].
pub type Result<T = (), E = Error> = std::result::Result<T, E>;

/// Why a call failed. The message names the cause and the offending value.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A number is not finite, or is past one of the [`limits`](crate::limits).
    #[error("{0}")]
    OutOfRange(String),
    /// Input that makes no sense: a damaged file, an unknown name or a foreign handle.
    #[error("{0}")]
    Invalid(String),
    /// The GPU or the window system cannot do what was asked.
    #[error("{0}")]
    Device(String),
    /// No window can be opened, as on a server.
    #[error("there is no display to open a window on: {0}")]
    NoDisplay(String),
    /// The operating system refused a read or a write.
    #[error(transparent)]
    Io(#[from] std::io::Error),
    /// Any of the others, met in a file.
    #[error("{}: {cause}", path.display())]
    File {
        /// The file that was being read or written.
        path: PathBuf,
        /// What went wrong there.
        cause: Box<Error>,
    },
}

impl Error {
    #[cold]
    pub(crate) fn invalid(message: impl Display) -> Self {
        Self::Invalid(message.to_string())
    }

    /// A handle that was removed, or that belongs to something else.
    #[cold]
    pub(crate) fn stale(message: impl Display) -> Self {
        Self::Invalid(message.to_string())
    }

    /// A name or an index that nothing has.
    #[cold]
    pub(crate) fn not_found(message: impl Display) -> Self {
        Self::Invalid(message.to_string())
    }

    /// A pool with no free slot.
    #[cold]
    pub(crate) fn pool_full(message: impl Display) -> Self {
        Self::OutOfRange(message.to_string())
    }

    /// A device that has been lost.
    #[cold]
    pub(crate) fn device_lost(message: impl Display) -> Self {
        Self::Device(message.to_string())
    }

    #[cold]
    pub(crate) fn device(message: impl Display) -> Self {
        Self::Device(message.to_string())
    }

    /// `allowed` completes the phrase "it must be …".
    #[cold]
    pub(crate) fn out_of_range(what: &str, value: impl Display, allowed: impl Display) -> Self {
        Self::OutOfRange(format!("{what} is {value}, but it must be {allowed}"))
    }

    #[cold]
    pub(crate) fn in_file(self, path: &Path) -> Self {
        Self::File { path: path.to_owned(), cause: Box::new(self) }
    }
}
