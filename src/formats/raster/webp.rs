//! The frames of an animated WebP, which its decoder puts together itself.

use std::io::Cursor;
use std::time::Duration;

use glam::{IVec2, UVec2};
use image_webp::{LoopCount, WebPDecoder};

use super::UNREADABLE;
use super::reel::{Disposal, Patch, Reel};
use crate::formats::{SizeCheck, unreadable};
use crate::{Art, Color, Image, Result};

/// `None` for a still image.
pub(super) fn read(bytes: &[u8], check: &mut SizeCheck<'_>) -> Result<Option<Art>> {
    let damaged = |error| unreadable(UNREADABLE, error);
    let mut decoder = WebPDecoder::new(Cursor::new(bytes)).map_err(damaged)?;
    if !decoder.is_animated() {
        return Ok(None);
    }
    let size = UVec2::from(decoder.dimensions());
    let mut reel = Reel::new(size, decoder.num_frames().into(), check)?;
    // The file's background colour is a hint, which browsers pass over.
    decoder.set_background_color([0; 4]).map_err(damaged)?;
    let mut buffer = vec![0; decoder.output_buffer_size().unwrap_or(0)];
    for _ in 0..decoder.num_frames() {
        let delay = Duration::from_millis(decoder.read_frame(&mut buffer).map_err(damaged)?.into());
        let pixels = match decoder.has_alpha() {
            true => bytemuck::pod_collect_to_vec(&buffer),
            false => buffer.chunks(3).map(|rgb| Color::rgba(rgb[0], rgb[1], rgb[2], 255)).collect(),
        };
        let (image, disposal) = (Image::new(size, pixels)?, Disposal::Keep);
        reel.add(&Patch { image, at: IVec2::ZERO, replaces: true, disposal, delay })?;
    }
    Ok(Some(reel.finish(match decoder.loop_count() {
        LoopCount::Forever => None,
        LoopCount::Times(passes) => Some(passes.get().into()),
    })))
}
