//! Every frame of a GIF. The `image` crate puts them together, after `gif` has measured them.

use std::io::Cursor;
use std::time::Duration;

use glam::UVec2;
use image::AnimationDecoder;
use image::codecs::gif::GifDecoder;

use super::raster::{UNREADABLE, refused};
use super::{at_most, texels, unreadable};
use crate::{Art, ArtFrame, Error, Image, Result, limits};

pub(super) fn read(bytes: &[u8]) -> Result<Art> {
    at_most("the number of texels in all frames", measure(bytes)?, limits::TEXELS as u64)?;
    let decoded = GifDecoder::new(Cursor::new(bytes)).map_err(refused)?.into_frames();
    let frames = decoded.map(|frame| trimmed(&frame.map_err(refused)?)).collect::<Result<_>>()?;
    Ok(Art { frames, ..Art::default() })
}

/// Walks to the file's end without decoding, and counts the texels that decoding would make.
pub(super) fn measure(bytes: &[u8]) -> Result<u64> {
    let damaged = |error| unreadable(UNREADABLE, error);
    let mut options = gif::DecodeOptions::new();
    options.skip_frame_decoding(true);
    let mut decoder = options.read_info(bytes).map_err(damaged)?;
    let screen = UVec2::new(decoder.width().into(), decoder.height().into());
    let screen_texels = Image::checked_area(screen)? as u64;
    let (mut count, mut total) = (0, 0);
    while let Some(frame) = decoder.next_frame_info().map_err(damaged)? {
        count += 1;
        at_most("the number of frames", count, limits::FRAMES as u64)?;
        // A frame is decoded whole, even where it reaches past the screen.
        total += screen_texels.max(texels(UVec2::new(frame.width.into(), frame.height.into())));
    }
    if count == 0 || screen_texels == 0 {
        return Err(Error::damaged("the GIF holds no picture"));
    }
    Ok(total)
}

fn trimmed(frame: &image::Frame) -> Result<ArtFrame> {
    let size = UVec2::from(frame.buffer().dimensions());
    let whole = Image::new(size, bytemuck::pod_collect_to_vec(frame.buffer()))?;
    let visible = whole.visible_bounds();
    let plain = ArtFrame::from(whole.crop(visible));
    // Browsers take a delay of zero for a tenth of a second, as the default is.
    let delay = Some(Duration::from(frame.delay())).filter(|delay| !delay.is_zero());
    let duration = delay.unwrap_or(plain.duration);
    Ok(ArtFrame { offset: visible.min.as_uvec2(), size, duration, ..plain })
}
