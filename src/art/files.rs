//! Reading and writing whole files.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use crate::{Error, Result, limits};

/// Reads a file and hands its bytes to `parse`. Any error names the file.
pub(crate) fn read_with<T>(path: &Path, parse: impl FnOnce(&[u8]) -> Result<T>) -> Result<T> {
    read(path).and_then(|bytes| parse(&bytes)).map_err(|error| error.in_file(path))
}

pub(crate) fn read(path: &Path) -> Result<Vec<u8>> {
    super::reads::note(path);
    let file = File::open(path)?;
    let mut length = file.metadata()?.len();
    let mut bytes = Vec::new();
    if length <= limits::FILE_BYTES {
        // A pipe reports no length, so the read is capped too.
        length = file.take(limits::FILE_BYTES + 1).read_to_end(&mut bytes)? as u64;
    }
    check_length(length).map(|()| bytes)
}

/// Refuses a file of too many bytes.
pub(crate) fn check_length(length: u64) -> Result {
    if length > limits::FILE_BYTES {
        let allowed = format_args!("at most {}", limits::FILE_BYTES);
        return Err(Error::out_of_range("the file's size in bytes", length, allowed));
    }
    Ok(())
}

/// A text file's contents: UTF-8, or the UTF-16 that a byte order mark announces.
#[cfg(any(feature = "effects", feature = "text-files"))]
pub(crate) fn text(bytes: &[u8]) -> Result<std::borrow::Cow<'_, str>> {
    match encoding_rs::UTF_8.decode(bytes) {
        (text, _, false) => Ok(text),
        _ => Err(Error::damaged("the text is not UTF-8: save the file as UTF-8")),
    }
}

/// Replaces a file in one step, so that a failure leaves the earlier file as it was.
#[cfg(feature = "scene-file")]
pub(crate) fn write(path: &Path, bytes: &[u8]) -> Result {
    let mut batch = crate::tools::FileBatch::new();
    batch.add(path, bytes)?;
    batch.commit()
}
