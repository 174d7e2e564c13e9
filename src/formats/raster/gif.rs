//! The frames of a GIF.

use std::io::Read;
use std::time::Duration;

use gif::{ColorOutput, DecodeOptions, DisposalMethod, MemoryLimit, Repeat};
use glam::{IVec2, UVec2};

use super::UNREADABLE;
use super::reel::{Disposal, Patch, Reel};
use crate::formats::{SizeCheck, at_most, texels, unreadable};
use crate::{Art, Image, Result, limits};

/// Decodes the first `most` frames, after a walk to the file's end that decodes none.
pub(super) fn read(bytes: &[u8], most: usize, check: &mut SizeCheck<'_>) -> Result<Art> {
    let damaged = |error| unreadable(UNREADABLE, error);
    // Some tools leave out the closing byte. After a file that has its own, this one is not read.
    let closed = || bytes.chain(&b";"[..]);
    let size_of = |frame: &gif::Frame<'_>| UVec2::new(frame.width.into(), frame.height.into());

    let mut options = DecodeOptions::new();
    options.skip_frame_decoding(true);
    let mut walk = options.read_info(closed()).map_err(damaged)?;
    let (mut count, mut stored) = (0, 0);
    while let Some(frame) = walk.next_frame_info().map_err(damaged)? {
        // A frame is decoded whole, even where it reaches past the screen.
        (count, stored) = (count + 1, stored + texels(size_of(frame)));
        Image::checked_area(size_of(frame))?;
    }
    at_most("the number of texels in all frames", stored, limits::TEXELS as u64)?;
    let screen = UVec2::new(walk.width().into(), walk.height().into());
    let mut reel = Reel::new(screen, most.min(count) as u64, check)?;

    let mut options = DecodeOptions::new();
    options.set_color_output(ColorOutput::RGBA);
    options.set_memory_limit(MemoryLimit::Unlimited);
    let mut decoder = options.read_info(closed()).map_err(damaged)?;
    for _ in 0..most.min(count) {
        let frame = decoder.read_next_frame().map_err(damaged)?;
        let frame = frame.ok_or_else(|| damaged(gif::DecodingError::UnexpectedEof))?;
        reel.add(&Patch {
            image: Image::new(size_of(frame), bytemuck::pod_collect_to_vec(&frame.buffer))?,
            at: IVec2::new(frame.left.into(), frame.top.into()),
            replaces: false,
            disposal: match frame.dispose {
                DisposalMethod::Any | DisposalMethod::Keep => Disposal::Keep,
                DisposalMethod::Background => Disposal::Clear,
                DisposalMethod::Previous => Disposal::Restore,
            },
            delay: Duration::from_millis(u64::from(frame.delay) * 10),
        })?;
    }
    // The count is of the passes after the first.
    Ok(reel.finish(match walk.repeat() {
        Repeat::Finite(again) => Some(u32::from(again) + 1),
        Repeat::Infinite => None,
    }))
}
