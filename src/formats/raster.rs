//! PNG, BMP and GIF, through the `image` crate.

use std::io::Cursor;
use std::path::Path;

use image::{ImageDecoder, ImageError, ImageFormat, ImageReader};

use crate::art::files;
use crate::{Color, Error, Image, Result};

/// The name and checksum of a PNG's last chunk.
const PNG_END: &[u8] = b"IEND\xae\x42\x60\x82";
pub(super) const UNREADABLE: &str = "the image cannot be read";

impl Image {
    /// Reads a PNG, a BMP or the first frame of a GIF. The contents decide which, not the name.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        files::read_with(path.as_ref(), Self::decode)
    }

    /// Like [`open`](Self::open), for a file's bytes.
    pub fn decode(bytes: &[u8]) -> Result<Self> {
        let mut reader = ImageReader::new(Cursor::new(bytes)).with_guessed_format()?;
        // The decoders stop at the last pixel that they need, and would miss a cut after it.
        match reader.format() {
            None => return Err(Error::damaged("this is not a PNG, BMP or GIF image")),
            Some(ImageFormat::Png) if !bytes.windows(PNG_END.len()).rev().any(|w| w == PNG_END) => {
                return Err(Error::damaged(format!("{UNREADABLE}: the file is cut off")));
            }
            #[cfg(feature = "gif")]
            Some(ImageFormat::Gif) => _ = super::gif::measure(bytes)?,
            Some(_) => {}
        }
        let mut limits = image::Limits::default();
        limits.max_alloc = Some(crate::limits::TEXELS as u64 * 4);
        reader.limits(limits);
        let decoder = reader.into_decoder().map_err(refused)?;
        let size = decoder.dimensions().into();
        Self::checked_area(size)?;
        let decoded = image::DynamicImage::from_decoder(decoder).map_err(refused)?.into_rgba8();
        Self::new(size, bytemuck::pod_collect_to_vec::<u8, Color>(&decoded))
    }

    /// Writes a PNG, which has straight alpha. A name with another extension is refused. After any
    /// failure, an earlier file of the same name is as it was.
    #[cfg(feature = "png")]
    pub fn save(&self, path: impl AsRef<Path>) -> Result {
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
pub(super) fn refused(error: ImageError) -> Error {
    let kind = match error {
        ImageError::Limits(_) => Error::OutOfRange,
        ImageError::Unsupported(_) => Error::Unsupported,
        _ => Error::Damaged,
    };
    kind(format!("{UNREADABLE}: {error}")).with_source(error)
}
