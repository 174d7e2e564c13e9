//! Still and animated images, through the `image` crate and the decoders that it is built on.

#[cfg(feature = "png")]
mod apng;
#[cfg(feature = "gif")]
mod gif;
mod reel;
#[cfg(feature = "webp")]
mod webp;

use std::io::Cursor;

use image::{DynamicImage, ImageDecoder, ImageError, ImageFormat, ImageReader};

use super::SizeCheck;
use super::kind::FileKind;
use crate::{Art, Color, Error, Image, Result};

const UNREADABLE: &str = "the image cannot be read";

/// Every frame of an image file.
pub(super) fn art(bytes: &[u8], format: ImageFormat, check: &mut SizeCheck<'_>) -> Result<Art> {
    check_whole(bytes, format)?;
    let animated = match format {
        #[cfg(feature = "png")]
        ImageFormat::Png => apng::read(bytes, check)?,
        #[cfg(feature = "gif")]
        ImageFormat::Gif => Some(gif::read(bytes, usize::MAX, check)?),
        #[cfg(feature = "webp")]
        ImageFormat::WebP => webp::read(bytes, check)?,
        _ => None,
    };
    animated.map_or_else(|| still(bytes, format, check).map(Art::from), Ok)
}

/// The picture that an image file shows where it is not played.
pub(super) fn still(bytes: &[u8], format: ImageFormat, check: &mut SizeCheck<'_>) -> Result<Image> {
    check_whole(bytes, format)?;
    #[cfg(feature = "gif")]
    if format == ImageFormat::Gif {
        return super::untrimmed(&gif::read(bytes, 1, check)?.frames[0]);
    }
    let mut reader = ImageReader::with_format(Cursor::new(bytes), format);
    let mut limits = image::Limits::default();
    limits.max_alloc = Some(crate::limits::TEXELS as u64 * 4);
    reader.limits(limits);
    let mut decoder = reader.into_decoder().map_err(refused)?;
    Image::checked_area(decoder.dimensions().into())?;
    check(decoder.dimensions().into())?;
    // A camera stores its picture as the sensor lay, with a note of which way is up.
    let up = (format == ImageFormat::Jpeg).then(|| decoder.orientation().ok()).flatten();
    let mut decoded = DynamicImage::from_decoder(decoder).map_err(refused)?;
    up.into_iter().for_each(|up| decoded.apply_orientation(up));
    let decoded = decoded.into_rgba8();
    Image::new(decoded.dimensions(), bytemuck::pod_collect_to_vec::<u8, Color>(&decoded))
}

/// Refuses a format that this build lacks, and a file that is cut off. The decoders stop at the
/// last pixel that they need, or make up the rest, so they would miss some cuts.
fn check_whole(bytes: &[u8], format: ImageFormat) -> Result {
    let holds = |bytes: &[u8], end: &[u8]| bytes.windows(end.len()).rev().any(|it| it == end);
    let (feature, is_built, is_whole) = match format {
        ImageFormat::Png => ("png", cfg!(feature = "png"), holds(bytes, b"IEND\xae\x42\x60\x82")),
        ImageFormat::Jpeg => {
            ("jpeg", cfg!(feature = "jpeg"), holds(jpeg_scans(bytes), b"\xff\xd9"))
        }
        ImageFormat::WebP => {
            let length = bytes[4..].first_chunk().map_or(0, |&four| u32::from_le_bytes(four));
            ("webp", cfg!(feature = "webp"), bytes.len() - 8 >= length as usize)
        }
        ImageFormat::Gif => ("gif", cfg!(feature = "gif"), true),
        ImageFormat::Qoi => ("qoi", cfg!(feature = "qoi"), true),
        ImageFormat::Tga => ("tga", cfg!(feature = "tga"), true),
        _ => ("bmp", cfg!(feature = "bmp"), true),
    };
    match (is_built, is_whole) {
        (false, _) => Err(FileKind::Image(format).needs(feature)),
        (_, false) => Err(Error::damaged(format!("{UNREADABLE}: the file is cut off"))),
        _ => Ok(()),
    }
}

/// What follows a JPEG's opening segments, one of which may hold a whole thumbnail.
fn jpeg_scans(bytes: &[u8]) -> &[u8] {
    let mut rest = &bytes[2..];
    while let [0xff, 0xc0..=0xcf | 0xdb..=0xfe, high, low, ..] = *rest {
        rest = rest.get(2 + usize::from(u16::from_be_bytes([high, low]))..).unwrap_or_default();
    }
    rest
}

impl Image {
    /// Writes a PNG, which has straight alpha. A name with another extension is refused. After any
    /// failure, an earlier file of the same name is as it was.
    #[cfg(feature = "png")]
    pub fn save(&self, path: impl AsRef<std::path::Path>) -> Result {
        let mut batch = crate::tools::FileBatch::new();
        batch.add_image(path, self)?;
        batch.commit()
    }

    /// The bytes of the PNG that [`save`](Self::save) writes.
    #[cfg(feature = "png")]
    pub fn encode(&self) -> Result<Vec<u8>> {
        use image::ImageEncoder;

        let (mut png, size) = (Vec::new(), self.size());
        let straight = self.straight();
        let bytes = bytemuck::cast_slice(straight.pixels());
        image::codecs::png::PngEncoder::new(&mut png)
            .write_image(bytes, size.x, size.y, image::ExtendedColorType::Rgba8)
            .map_err(|error| Error::invalid(&error).with_source(error))?;
        Ok(png)
    }
}

/// Classifies a decoder's error. Decoders read from memory, so a failed read means a cut-off file.
fn refused(error: ImageError) -> Error {
    let kind = match error {
        ImageError::Limits(_) => Error::OutOfRange,
        ImageError::Unsupported(_) => Error::Unsupported,
        _ => Error::Damaged,
    };
    kind(format!("{UNREADABLE}: {error}")).with_source(error)
}
