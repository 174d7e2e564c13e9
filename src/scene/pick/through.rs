//! From a texel of a frame to the pixel of a surface that it shows, through any effects between.

use glam::{IVec2, UVec2};

use crate::draw::pass::Pass;
use crate::draw::tables::Entry;
use crate::effect::scalar;

/// The surface that a frame shows, with its block's stamp.
pub(super) fn surface_of(mut entry: &Entry) -> Option<(u64, &Pass)> {
    loop {
        let block = entry.texels.as_ref()?;
        match block.effect() {
            Some(run) => entry = &run.frames[0],
            None => return Some((block.stamp, block.pass()?.as_recorded())),
        }
    }
}

/// The pixel of that surface for one of the frame's visible texels. An effect shows the texel of
/// its source that it reads, or of several, the nearest to the one that it makes.
pub(super) fn pixel_of(mut entry: &Entry, mut texel: UVec2) -> Option<IVec2> {
    loop {
        let block = entry.texels.as_ref()?;
        let index = entry.frame.address + texel.y * entry.frame.pitch() + texel.x;
        let place = |width: u32| UVec2::new(index % width, index / width).as_ivec2();
        let Some(run) = block.effect() else { return Some(place(block.pass()?.size.x)) };
        let (program, at) = (&run.code.compiled.fast, run.area.min + place(run.area.size().x));
        let read = run.with_inputs(|inputs| scalar::nearest_read(program, inputs, at))?;
        entry = &run.frames[0];
        texel = (read - entry.frame.visible().min).as_uvec2();
    }
}
