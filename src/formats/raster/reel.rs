//! Puts an animation's frames together from the patches that its file holds.
//!
//! The `image` crate does this on the whole stated canvas, so that a GIF of 35 bytes can take
//! gigabytes, and after a PNG's patch has been cleared it restores the wrong pixels. Here only the
//! part of the canvas that patches have reached takes memory.

use std::time::Duration;

use glam::{IVec2, UVec2};

use crate::formats::{SizeCheck, at_most, texels, timeline};
use crate::{Art, ArtFrame, Color, Error, Image, Rect, Result, limits};

/// What becomes of a patch when the next one is shown.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Disposal {
    Keep,
    Clear,
    Restore,
}

pub(super) struct Patch {
    pub image: Image,
    pub at: IVec2,
    /// Whether it takes the place of what is there, transparent texels and all.
    pub replaces: bool,
    pub disposal: Disposal,
    pub delay: Duration,
}

pub(super) struct Reel {
    size: UVec2,
    /// The part of the canvas that `shown` holds.
    bounds: Rect,
    shown: Image,
    frames: Vec<ArtFrame>,
}

impl Reel {
    /// Checks the size of the canvas and the number of frames, before any is decoded.
    pub fn new(size: UVec2, count: u64, check: &mut SizeCheck<'_>) -> Result<Self> {
        if Image::checked_area(size)? == 0 || count == 0 {
            return Err(Error::damaged("the animation holds no picture"));
        }
        let largest = texels(UVec2::splat(limits::FRAME_SIDE));
        at_most("the number of texels in a frame", texels(size), largest)?;
        at_most("the number of frames", count, limits::FRAMES as u64)?;
        at_most("the number of texels in all frames", count * texels(size), limits::TEXELS as u64)?;
        check(size)?;
        Ok(Self { size, bounds: Rect::default(), shown: Image::default(), frames: Vec::new() })
    }

    pub fn add(&mut self, patch: &Patch) -> Result {
        let canvas = Rect::new(0, 0, self.size.x, self.size.y);
        let area = patch.image.bounds().shifted(patch.at).intersection(canvas);
        let bounds = self.bounds.union(area);
        if bounds != self.bounds {
            let shift = bounds.min - self.bounds.min;
            let old = |at| self.shown.get(at + shift).unwrap_or_default();
            (self.shown, self.bounds) = (Image::from_fn(bounds.size(), old)?, bounds);
        }
        let before = self.shown.crop(area.shifted(-bounds.min));
        self.paint(area, |at, under| {
            let texel = patch.image.get(at - patch.at).unwrap_or_default();
            over(texel, if patch.replaces { Color::TRANSPARENT } else { under })
        });
        let visible = self.shown.visible_bounds();
        let plain = ArtFrame::from(self.shown.crop(visible));
        // Browsers take a delay of zero for a tenth of a second, as the default is.
        let duration = if patch.delay.is_zero() { plain.duration } else { patch.delay };
        let offset = (bounds.min + visible.min).clamp(IVec2::ZERO, canvas.max).as_uvec2();
        self.frames.push(ArtFrame { offset, size: self.size, duration, ..plain });
        match patch.disposal {
            Disposal::Keep => {}
            Disposal::Clear => self.paint(area, |_, _| Color::TRANSPARENT),
            Disposal::Restore => {
                self.paint(area, |at, _| before.get(at - area.min).unwrap_or_default());
            }
        }
        Ok(())
    }

    fn paint(&mut self, area: Rect, color: impl Fn(IVec2, Color) -> Color) {
        let (corner, width) = (self.bounds.min, self.bounds.size().x as usize);
        let pixels = self.shown.pixels_mut();
        for at in area.pixels() {
            let texel =
                &mut pixels[(at.y - corner.y) as usize * width + (at.x - corner.x) as usize];
            *texel = color(at, *texel);
        }
    }

    /// With no `passes` it plays for ever.
    pub fn finish(self, passes: Option<u32>) -> Art {
        let tags = vec![timeline::whole(self.frames.len(), passes)];
        Art { frames: self.frames, tags, ..Art::default() }
    }
}

/// One straight colour over another.
fn over(top: Color, under: Color) -> Color {
    match top.a {
        0 => under,
        255 => top,
        alpha => {
            let shares = [u32::from(alpha) * 255, u32::from(under.a) * u32::from(255 - alpha)];
            let total = shares[0] + shares[1];
            let mix = |top: u8, under: u8| {
                ((u32::from(top) * shares[0] + u32::from(under) * shares[1] + total / 2) / total)
                    as u8
            };
            let alpha = ((total + 127) / 255) as u8;
            Color::rgba(mix(top.r, under.r), mix(top.g, under.g), mix(top.b, under.b), alpha)
        }
    }
}
