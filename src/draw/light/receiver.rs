//! What light falls on at one pixel, and how the relief picture holds that.
//!
//! From its low bit, a word of relief has the normal's x in 6 bits, a spare bit, [`STANDS`], the
//! normal's y in 6 bits, and the row of the foot in 10: its high 2 bits, and then its low 8. So a
//! tint's blue byte can give each sprite its own foot. Black is flat ground.

use glam::{DVec2, IVec2, IVec3};

use crate::draw::blend::ALPHA;
use crate::draw::records::shared_constants;

shared_constants! { CONSTANTS:
    /// The pixel belongs to something upright.
    STANDS = 1 << 7;
    /// A normal's x and y are held as this many steps either way, plus one more than this.
    NORMAL_STEPS = 31;
    /// The length of a normal: a whole number of those steps, and nearly 2^10.
    NORMAL_LENGTH = 31 * 33;
    /// The row of a foot is held modulo this many pixels.
    FOOT_PERIOD = 1 << 10;
    /// Pixels above its foot that a sprite may reach. The rest of the period lies below the foot.
    TALLEST = 767;
}

/// The bits of relief that say where an upright sprite's foot is.
pub(crate) fn standing(foot: i32) -> u32 {
    let foot = foot as u32 % FOOT_PERIOD;
    ALPHA | STANDS | (foot >> 8) << 14 | (foot & 255) << 16
}

/// The bits of relief for a normal whose x and y are these, with y down and a length of 1.
pub(crate) fn sloping(normal: DVec2) -> u32 {
    let steps = f64::from(NORMAL_STEPS);
    let code = |value: f64| ((value * steps).round().clamp(-steps, steps) + steps + 1.0) as u32;
    code(normal.x) | code(normal.y) << 8
}

/// The twin of the same in `shaders/light.wgsl`.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Receiver {
    /// The view pixel that it lies on, or stands on.
    pub ground: IVec2,
    /// Pixels above that.
    pub height: i32,
    pub stands: bool,
    /// Of [`NORMAL_LENGTH`]. Without one, it takes light from every side alike.
    pub normal: Option<IVec3>,
    /// Q12. What is added before light is rounded down to a band or a step of a ramp.
    pub threshold: i32,
}

pub(crate) fn receiver_at(pixel: IVec2, relief: u32, threshold: i32) -> Receiver {
    let (stands, foot) = (relief & STANDS != 0, (relief >> 14 & 3) << 8 | relief >> 16 & 255);
    let height = foot.wrapping_sub(pixel.y as u32) % FOOT_PERIOD;
    let height = if stands && height <= TALLEST { height as i32 } else { 0 };
    let normal = (relief & 63 != 0).then(|| {
        let codes = IVec2::new(relief as i32 & 63, relief as i32 >> 8 & 63);
        let slope = (codes - 1 - NORMAL_STEPS as i32) * (NORMAL_LENGTH / NORMAL_STEPS) as i32;
        slope.extend((NORMAL_LENGTH.pow(2) as i32 - slope.length_squared()).max(0).isqrt())
    });
    Receiver { ground: pixel + IVec2::Y * height, height, stands, normal, threshold }
}
