//! Builds passes that draw some of a lit pass's sprites again, under the same lights.

use std::sync::{Arc, LazyLock};

use glam::{IVec2, UVec2};

use crate::Rect;
use crate::draw::blend::WHITE;
use crate::draw::block::{Block, PADDING, fresh_stamp, padded};
use crate::draw::light::Lit;
use crate::draw::pass::{Pass, Run, Sprites, Stance};
use crate::draw::records::*;
use crate::draw::tables::Entry;
use crate::math::fixed::SCALE_ONE;

/// A transparent pass with the art, the details and the lights of `pass`, but with no runs, settings or twins.
pub(super) fn blank(pass: &Pass, size: UVec2) -> Pass {
    let mut blank = bare(pass, size);
    blank.sprites.details.clone_from(&pass.sprites.details);
    blank
}

/// The same without the details.
pub(super) fn bare(pass: &Pass, size: UVec2) -> Pass {
    Pass {
        family: pass.family.clone(),
        size,
        sprites: Sprites { stamp: fresh_stamp(), ..Sprites::default() },
        art: pass.art.clone(),
        lit: pass.lit.as_ref().map(Lit::without_twins),
        ..Pass::default()
    }
}

/// The pixels that take as much time and memory as the copy of a pass's art in one excerpt.
pub(super) fn cost_in_pixels(pass: &Pass) -> u64 {
    16 * pass.art.entries.len() as u64
}

/// Draws one more sprite, with the setting at an index.
pub(super) fn add_sprite(pass: &mut Pass, (pose, stance): (Pose, Stance), setting: u32) {
    let Sprites { instances, stances, .. } = &mut pass.sprites;
    let item = instances.len() as u32;
    instances.push(Instance::new(pose));
    if stance != Stance::default() || !stances.is_empty() {
        stances.resize(item as usize, Stance::default());
        stances.push(stance);
    }
    Run { setting, items: item..item + 1 }.append_to(&mut pass.runs);
}

/// The pose of an entry that is neither turned nor tinted.
pub(super) fn plain_pose(position: IVec2, index: u32) -> Pose {
    Pose { position, angle: 0, flags: 0, index, tint: WHITE, growth: UNGROWN }
}

/// One white texel, with its pivot at its top-left corner.
pub(super) fn white_texel() -> Entry {
    static BLOCK: LazyLock<Arc<Block>> = LazyLock::new(|| {
        let mut words = padded(1);
        words[PADDING] = WHITE;
        Arc::new(Block::new(Arc::default(), words))
    });
    let frame = FrameEntry { flags: SOLID, ..super::frame_of(UVec2::ONE, IVec2::ZERO) };
    Entry::new(frame, Some(BLOCK.clone()))
}

/// The shape in which a [`white_texel`] at the corner of `area` fills it. `frame` is as a shape holds it.
pub(super) fn filling(area: Rect, frame: u32) -> Shape {
    Shape { scale: (area.size() * SCALE_ONE).into(), ..Shape::plain(frame) }
}
