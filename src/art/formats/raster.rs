//! PNG, BMP and GIF, through the `image` crate.

use std::io::Cursor;
use std::path::Path;

use image::{ImageDecoder, ImageReader};

use crate::art::files;
use crate::{Color, Error, Image, Result};

impl Image {
    /// Reads a PNG, a BMP or the first frame of a GIF. The contents decide which, not the name.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        files::read_with(path.as_ref(), Self::decode)
    }

    /// Like [`open`](Self::open), for a file's bytes.
    pub fn decode(bytes: &[u8]) -> Result<Self> {
        let mut reader = ImageReader::new(Cursor::new(bytes)).with_guessed_format()?;
        if reader.format().is_none() {
            return Err(Error::invalid("this is not a PNG, BMP or GIF image"));
        }
        let mut limits = image::Limits::default();
        limits.max_alloc = Some(crate::limits::TEXELS as u64 * 4);
        reader.limits(limits);
        let decoder = reader.into_decoder().map_err(damaged)?;
        let size = decoder.dimensions().into();
        Self::checked_area(size)?;
        let decoded = image::DynamicImage::from_decoder(decoder).map_err(damaged)?.into_rgba8();
        Self::new(size, bytemuck::pod_collect_to_vec::<u8, Color>(&decoded))
    }

    /// Writes a PNG. If that fails, an earlier file of the same name is left as it was.
    #[cfg(feature = "png")]
    pub fn save(&self, path: impl AsRef<Path>) -> Result {
        files::write(path.as_ref(), &self.encode()?)
    }

    /// The bytes of the PNG that [`save`](Self::save) writes.
    #[cfg(feature = "png")]
    pub fn encode(&self) -> Result<Vec<u8>> {
        use image::ImageEncoder;

        let (mut png, size) = (Vec::new(), self.size());
        let bytes = bytemuck::cast_slice(self.pixels());
        image::codecs::png::PngEncoder::new(&mut png)
            .write_image(bytes, size.x, size.y, image::ExtendedColorType::Rgba8)
            .map_err(Error::invalid)?;
        Ok(png)
    }
}

fn damaged(error: image::ImageError) -> Error {
    Error::invalid(format!("the image cannot be read: {error}"))
}
