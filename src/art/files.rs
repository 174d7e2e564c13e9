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
    // A general decoder would bring the tables of every Asian encoding into a page's download.
    let utf16 = |bytes: &[u8], unit: fn([u8; 2]) -> u16| {
        let (pairs, []) = bytes.as_chunks() else { return None };
        let letters = char::decode_utf16(pairs.iter().copied().map(unit));
        letters.collect::<Result<String, _>>().ok().map(Into::into)
    };
    let text = match bytes {
        [0xff, 0xfe, rest @ ..] => utf16(rest, u16::from_le_bytes),
        [0xfe, 0xff, rest @ ..] => utf16(rest, u16::from_be_bytes),
        [0xef, 0xbb, 0xbf, rest @ ..] | rest => str::from_utf8(rest).ok().map(Into::into),
    };
    text.ok_or_else(|| Error::damaged("the text is not UTF-8: save the file as UTF-8"))
}

/// Replaces a file in one step, so that a failure leaves the earlier file as it was.
#[cfg(feature = "scene-file")]
pub(crate) fn write(path: &Path, bytes: &[u8]) -> Result {
    let mut batch = crate::tools::FileBatch::new();
    batch.add(path, bytes)?;
    batch.commit()
}
