//! The frames of an animated PNG.

use std::io::Cursor;
use std::time::Duration;

use glam::UVec2;
use png::{BlendOp, Decoder, DisposeOp, Limits, Transformations};

use super::UNREADABLE;
use super::reel::{Disposal, Patch, Reel};
use crate::formats::{SizeCheck, unreadable};
use crate::{Art, Color, Image, Result, limits};

/// `None` for a still image, and for a file whose header the reader of stills will refuse.
pub(super) fn read(bytes: &[u8], check: &mut SizeCheck<'_>) -> Result<Option<Art>> {
    let damaged = |error| unreadable(UNREADABLE, error);
    let mut decoder =
        Decoder::new_with_limits(Cursor::new(bytes), Limits { bytes: limits::TEXELS });
    decoder.set_transformations(Transformations::normalize_to_color8());
    let Ok(mut reader) = decoder.read_info() else { return Ok(None) };
    let Some(animation) = reader.info().animation_control else { return Ok(None) };
    let mut reel = Reel::new(reader.info().size().into(), animation.num_frames.into(), check)?;

    let mut buffer = vec![0; reader.output_buffer_size().unwrap_or(0)];
    if reader.info().frame_control.is_none() {
        // The picture for viewers that cannot animate is not one of the frames.
        reader.next_frame(&mut buffer).map_err(damaged)?;
    }
    for _ in 0..animation.num_frames {
        let stored = reader.next_frame(&mut buffer).map_err(damaged)?;
        let control = reader.info().frame_control.unwrap_or_default();
        let texels = buffer[..stored.buffer_size()].chunks(stored.color_type.samples());
        // A denominator of zero stands for hundredths.
        let parts = if control.delay_den == 0 { 100 } else { control.delay_den };
        reel.add(&Patch {
            image: Image::new([stored.width, stored.height], texels.map(color).collect())?,
            at: UVec2::new(control.x_offset, control.y_offset).as_ivec2(),
            replaces: control.blend_op == BlendOp::Source,
            disposal: match control.dispose_op {
                DisposeOp::None => Disposal::Keep,
                DisposeOp::Background => Disposal::Clear,
                DisposeOp::Previous => Disposal::Restore,
            },
            delay: Duration::from_secs(control.delay_num.into()) / u32::from(parts),
        })?;
    }
    Ok(Some(reel.finish(Some(animation.num_plays).filter(|&plays| plays != 0))))
}

fn color(samples: &[u8]) -> Color {
    match *samples {
        [grey] => Color::rgba(grey, grey, grey, 255),
        [grey, alpha] => Color::rgba(grey, grey, grey, alpha),
        [r, g, b] => Color::rgba(r, g, b, 255),
        [r, g, b, a] => Color::rgba(r, g, b, a),
        _ => Color::TRANSPARENT,
    }
}
