//! The one error type.

use std::fmt::{self, Display};
use std::path::{Path, PathBuf};

/// A result whose error is Quarrel's [`Error`].
pub type Result<T = (), E = Error> = std::result::Result<T, E>;

/// Why a call failed. It prints as one line that names the place, the cause and the offending
/// value, also when `main` returns it.
///
/// Match on its [`kind`](Self::kind), which is the same wherever the error was met.
///
/// ```
/// use quarrel::{Art, ErrorKind};
/// let error = Art::open("mods/hat.png").unwrap_err();
/// assert_eq!(error.kind(), ErrorKind::NotFound);
/// assert!(error.to_string().starts_with("mods/hat.png: "));
/// ```
#[non_exhaustive]
pub enum Error {
    /// See [`ErrorKind::NotFound`].
    NotFound(String),
    /// See [`ErrorKind::OutOfRange`].
    OutOfRange(String),
    /// See [`ErrorKind::PoolFull`].
    PoolFull(String),
    /// See [`ErrorKind::Stale`].
    Stale(String),
    /// See [`ErrorKind::Damaged`].
    Damaged(String),
    /// See [`ErrorKind::Unsupported`].
    Unsupported(String),
    /// See [`ErrorKind::Invalid`].
    Invalid(String),
    /// See [`ErrorKind::Device`].
    Device(String),
    /// See [`ErrorKind::DeviceLost`].
    DeviceLost(String),
    /// See [`ErrorKind::NoDisplay`].
    NoDisplay(String),
    /// The operating system refused a read or a write.
    Io(std::io::Error),
    /// Any other error, met in a file.
    File {
        /// The file that was being read or written.
        path: PathBuf,
        /// What went wrong there.
        cause: Box<Error>,
    },
    /// Any other error, met in one part of a file or a value.
    Within {
        /// The part, such as `draws[3]`.
        place: Box<str>,
        /// What went wrong there.
        cause: Box<Error>,
    },
    /// Any other error, met at one place in a text. Both count from 1.
    At {
        /// The line.
        line: usize,
        /// The character in that line.
        column: usize,
        /// What went wrong there.
        cause: Box<Error>,
    },
    /// Any other error, with the error of another library that led to it.
    Sourced {
        /// What went wrong.
        error: Box<Error>,
        /// What [`source`](std::error::Error::source) gives.
        source: Box<dyn std::error::Error + Send + Sync>,
    },
}

/// What sort of failure an [`Error`] is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ErrorKind {
    /// Nothing has this name or index, or there is no such file.
    NotFound,
    /// A number is not finite, or is past one of the [`limits`](crate::limits).
    OutOfRange,
    /// A pool has no room for another shot.
    PoolFull,
    /// A handle was removed, or belongs to another atlas, pool, streamer or wardrobe.
    Stale,
    /// A file is cut off, corrupt, at odds with itself, or not of the format that was asked for.
    Damaged,
    /// A file needs a version, a setting or a Cargo feature that this build does not have.
    Unsupported,
    /// A call makes no sense for any other reason.
    Invalid,
    /// The GPU or the window system cannot do what was asked.
    Device,
    /// The GPU device has been lost. A new one may work.
    DeviceLost,
    /// No window can be opened, as on a server.
    NoDisplay,
    /// The operating system refused to read or write a file that is not simply missing.
    Io,
}

impl Error {
    /// What sort of failure it is, whatever file or place it was met in.
    pub fn kind(&self) -> ErrorKind {
        match self {
            Self::NotFound(_) => ErrorKind::NotFound,
            Self::OutOfRange(_) => ErrorKind::OutOfRange,
            Self::PoolFull(_) => ErrorKind::PoolFull,
            Self::Stale(_) => ErrorKind::Stale,
            Self::Damaged(_) => ErrorKind::Damaged,
            Self::Unsupported(_) => ErrorKind::Unsupported,
            Self::Invalid(_) => ErrorKind::Invalid,
            Self::Device(_) => ErrorKind::Device,
            Self::DeviceLost(_) => ErrorKind::DeviceLost,
            Self::NoDisplay(_) => ErrorKind::NoDisplay,
            Self::Io(error) if error.kind() == std::io::ErrorKind::NotFound => ErrorKind::NotFound,
            Self::Io(_) => ErrorKind::Io,
            Self::File { cause, .. } | Self::Within { cause, .. } | Self::At { cause, .. } => {
                cause.kind()
            }
            Self::Sourced { error, .. } => error.kind(),
        }
    }

    /// An error of the kind [`ErrorKind::NotFound`].
    #[cold]
    pub fn not_found(message: impl Display) -> Self {
        Self::NotFound(message.to_string())
    }

    /// An error of the kind [`ErrorKind::NotFound`] that lists the first few of the `known` names.
    #[cold]
    pub fn unknown_name<'a>(
        what: &str,
        name: &str,
        known: impl IntoIterator<Item = &'a str>,
    ) -> Self {
        let mut known = known.into_iter();
        let listed: Vec<_> = known.by_ref().take(12).collect();
        let more = if known.next().is_some() { " and more" } else { "" };
        Self::NotFound(format!("there is no {what} named {name:?}: there are {listed:?}{more}"))
    }

    /// An error of the kind [`ErrorKind::OutOfRange`]. `allowed` completes the phrase "it must be …".
    #[cold]
    pub fn out_of_range(what: &str, value: impl Display, allowed: impl Display) -> Self {
        Self::OutOfRange(format!("{what} is {value}, but it must be {allowed}"))
    }

    /// An error of the kind [`ErrorKind::PoolFull`].
    #[cold]
    pub fn pool_full(message: impl Display) -> Self {
        Self::PoolFull(message.to_string())
    }

    /// An error of the kind [`ErrorKind::Stale`].
    #[cold]
    pub fn stale(message: impl Display) -> Self {
        Self::Stale(message.to_string())
    }

    /// An error of the kind [`ErrorKind::Damaged`].
    #[cold]
    pub fn damaged(message: impl Display) -> Self {
        Self::Damaged(message.to_string())
    }

    /// An error of the kind [`ErrorKind::Unsupported`].
    #[cold]
    pub fn unsupported(message: impl Display) -> Self {
        Self::Unsupported(message.to_string())
    }

    /// An error of the kind [`ErrorKind::Invalid`].
    #[cold]
    pub fn invalid(message: impl Display) -> Self {
        Self::Invalid(message.to_string())
    }

    /// An error of the kind [`ErrorKind::Device`].
    #[cold]
    pub fn device(message: impl Display) -> Self {
        Self::Device(message.to_string())
    }

    /// An error of the kind [`ErrorKind::DeviceLost`].
    #[cold]
    pub fn device_lost(message: impl Display) -> Self {
        Self::DeviceLost(message.to_string())
    }

    /// Says which file the error was met in.
    #[cold]
    pub fn in_file(self, path: &Path) -> Self {
        Self::File { path: path.to_owned(), cause: Box::new(self) }
    }

    /// Says in which part of a file or a value the error was met.
    #[cold]
    pub fn within(self, place: impl Display) -> Self {
        Self::Within { place: place.to_string().into(), cause: Box::new(self) }
    }

    /// Keeps another library's error as the [`source`](std::error::Error::source). The message
    /// stays as it is, so it should already say what that error does.
    #[cold]
    pub fn with_source(self, source: impl Into<Box<dyn std::error::Error + Send + Sync>>) -> Self {
        Self::Sourced { error: Box::new(self), source: source.into() }
    }
}

impl Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::NotFound(message)
            | Self::OutOfRange(message)
            | Self::PoolFull(message)
            | Self::Stale(message)
            | Self::Damaged(message)
            | Self::Unsupported(message)
            | Self::Invalid(message)
            | Self::Device(message)
            | Self::DeviceLost(message) => f.write_str(message),
            Self::NoDisplay(why) => write!(f, "there is no display to open a window on: {why}"),
            Self::Io(error) => Display::fmt(error, f),
            Self::File { path, cause } => write!(f, "{}{}{cause}", path.display(), joint(cause)),
            Self::Within { place, cause } => write!(f, "{place}{}{cause}", joint(cause)),
            Self::At { line, column, cause } => write!(f, "{line}:{column}: {cause}"),
            Self::Sourced { error, .. } => Display::fmt(error, f),
        }
    }
}

/// What follows a name. Editors know a place in the form `wind.wgsl:4:12`.
fn joint(cause: &Error) -> &'static str {
    if matches!(cause, Error::At { .. }) { ":" } else { ": " }
}

impl fmt::Debug for Error {
    /// The message, because this is what `main` and `unwrap` print.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        Display::fmt(self, f)
    }
}

impl std::error::Error for Error {
    /// The error of the operating system or of another library that led to this one.
    fn source(&self) -> Option<&(dyn std::error::Error + 'static)> {
        match self {
            Self::Io(error) => Some(error),
            Self::File { cause, .. } | Self::Within { cause, .. } | Self::At { cause, .. } => {
                cause.source()
            }
            Self::Sourced { source, .. } => Some(&**source),
            _ => None,
        }
    }
}

impl From<std::io::Error> for Error {
    fn from(error: std::io::Error) -> Self {
        Self::Io(error)
    }
}

#[cfg(test)]
mod tests {
    use std::error::Error as _;

    use super::*;

    #[test]
    fn wrapping_keeps_the_kind_and_the_source_and_tells_the_whole_story() {
        let source = "x".parse::<u8>().unwrap_err();
        let error = Error::damaged("x is no number").with_source(source.clone());
        let error = error.within("draws[3]").in_file(Path::new("scene.json"));
        assert_eq!(error.kind(), ErrorKind::Damaged);
        assert_eq!(error.source().unwrap().downcast_ref(), Some(&source));
        assert_eq!(error.to_string(), "scene.json: draws[3]: x is no number");
        assert_eq!(format!("{error:?}"), error.to_string());
    }

    #[test]
    fn only_a_missing_file_counts_as_not_found() {
        use std::io::ErrorKind::{NotFound, PermissionDenied};

        for (system, kind) in [(NotFound, ErrorKind::NotFound), (PermissionDenied, ErrorKind::Io)] {
            let error = Error::from(std::io::Error::from(system)).in_file(Path::new("a.png"));
            let source = error.source().unwrap().downcast_ref::<std::io::Error>().unwrap();
            assert_eq!((error.kind(), source.kind()), (kind, system));
        }
    }
}
