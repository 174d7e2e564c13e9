//! Gives a lit pass the sprites of its [twins](crate::draw::light::Twin), where they are not its own.

use std::sync::Arc;

use foldhash::HashMap;
use glam::IVec2;

use super::baking::{Baked, bake};
use super::memo::Memo;
use crate::draw::blend::{ALPHA, WHITE};
use crate::draw::block::{Block, fresh_stamp};
use crate::draw::light::maps::Mapped;
use crate::draw::light::receiver::{FOOT_PERIOD, TALLEST, standing};
use crate::draw::pass::{Pass, Sprites, Stance};
use crate::draw::place::{Ink, place};
use crate::draw::records::*;
use crate::draw::tables::{Details, Entry, Tables};
use crate::scene::sprite::Appearance;

/// Normals turn with their sprite in steps of 2 to this power: a 64th of a turn.
const ANGLE_STEP_BITS: u32 = 14;
/// The byte of relief that a tint gives.
const TINTED: u32 = 0x00ff_0000;

/// A copy of a pass, whose sprites are changed one by one.
struct Copy<'a> {
    pass: Pass,
    tables: Tables<'a>,
    memo: &'a mut Memo<Arc<Block>>,
    /// The entries that it has gained, by the entry and the palette that they stand for.
    added: HashMap<(u32, u32, Baked), u32>,
}

impl<'a> Copy<'a> {
    fn of(pass: &'a Pass, memo: &'a mut Memo<Arc<Block>>) -> Self {
        let Sprites { instances, details, .. } = &pass.sprites;
        let (instances, details) = (instances.clone(), details.clone());
        let copy = Pass {
            family: pass.family.clone(),
            size: pass.size,
            zoom: pass.zoom,
            sprites: Sprites { stamp: fresh_stamp(), instances, details, ..Sprites::default() },
            art: pass.art.clone(),
            residents: pass.residents.clone(),
            settings: pass.settings.clone(),
            runs: pass.runs.clone(),
            needs: pass.needs,
            touched: pass.touched,
            ..Pass::default()
        };
        Self { pass: copy, tables: pass.source(0).tables, memo, added: HashMap::default() }
    }

    /// The same appearance with baked texels.
    fn baked(&mut self, appearance: &Appearance, what: Baked) -> Appearance {
        let (Self { pass, tables, memo, added }, index) = (self, appearance.shape.entry());
        let palette = appearance.style.palette;
        let index = *added.entry((index, palette, what)).or_insert_with(|| {
            let Entry { frame, hints, .. } = &tables.entries[index as usize];
            let flags = (frame.flags | appearance.flags) & (SOLID | SHEER);
            let frame = FrameEntry { flags, ..frame.with_visible(frame.visible()) };
            let texels = bake(tables, (index, palette), what, memo);
            let hints = hints.clone();
            pass.art.entries.push(Entry { hints, ..Entry::new(frame, Some(texels)) });
            pass.art.entries.len() as u32 - 1
        });
        appearance.of_plain_frame(index)
    }

    fn replace(&mut self, item: usize, pose: Pose, appearance: Appearance) {
        let index = appearance.write(&mut self.pass.sprites.details);
        self.pass.sprites.instances[item] =
            Instance::new(Pose { flags: appearance.flags, index, ..pose });
        self.pass.needs |= appearance.flags & (STYLED | UNLIT);
    }
}

fn appearance_of<'a>(pose: &Pose, tables: &Tables<'a>) -> (Appearance, &'a Entry) {
    let Details { shape, style, entry } = tables.details_of(pose);
    (Appearance { flags: pose.flags, shape, style: Style { frame: shape.entry(), ..style } }, entry)
}

/// Whether it has such a map.
fn has(entry: &Entry, map: fn(&Mapped) -> bool) -> bool {
    entry.all_maps().is_some_and(|maps| maps.iter().any(map))
}

/// The items of the pass's own sprites that are lit.
fn lit_items(pass: &Pass) -> impl Iterator<Item = usize> {
    let settings = pass.runs.iter().map(|run| (run, &pass.settings[run.setting as usize]));
    let runs = settings.filter(|(_, setting)| setting.source == 0 && setting.lit);
    runs.flat_map(|(run, _)| run.items.start as usize..run.items.end as usize)
}

/// Makes those twins of the pass that it needs.
pub(in crate::scene) fn add(pass: &mut Pass, memo: &mut Memo<Arc<Block>>) {
    if pass.lit.is_none() {
        return;
    }
    let (glowing, relief) = (glowing(pass, memo), relief(pass, memo));
    // Its pipelines draw the twins too.
    pass.needs |= relief.as_ref().map_or(0, |relief| relief.needs & STYLED);
    if let Some(lit) = &mut pass.lit {
        (lit.glowing, lit.relief) = (glowing.map(Arc::new), relief.map(Arc::new));
    }
}

/// In the dark, a sprite that glows is an unlit one whose other texels are black.
fn glowing(pass: &Pass, memo: &mut Memo<Arc<Block>>) -> Option<Pass> {
    let glows = |entry: &Entry| has(entry, |it| it.glow.is_some());
    let mut copy = pass.art.entries.iter().any(glows).then(|| Copy::of(pass, memo))?;
    for item in lit_items(pass) {
        let pose = pass.sprites.instances[item].pose_of(IVec2::ZERO);
        let (appearance, entry) = appearance_of(&pose, &copy.tables);
        if glows(entry) && pose.flags & (UNLIT | MULTIPLY) == 0 {
            let Appearance { flags, shape, style } = copy.baked(&appearance, Baked::Glow);
            let style =
                Style { flash: style.flash & ALPHA, outline: style.outline & ALPHA, ..style };
            copy.replace(item, pose, Appearance { flags: flags | UNLIT, shape, style });
        }
    }
    (!copy.added.is_empty()).then_some(copy.pass)
}

fn relief(pass: &Pass, memo: &mut Memo<Arc<Block>>) -> Option<Pass> {
    let slopes = |entry: &Entry| has(entry, |it| it.normals.is_some());
    let is_wanted = !pass.sprites.stances.is_empty() || pass.art.entries.iter().any(slopes);
    let mut copy = is_wanted.then(|| Copy::of(pass, memo))?;
    copy.pass.sprites.instances.iter_mut().for_each(|instance| instance.tint &= ALPHA);
    let mut first = None;
    for item in lit_items(pass) {
        let pose = pass.sprites.instances[item].pose_of(IVec2::ZERO);
        let Stance { foot, bevel } = pass.sprites.stances.get(item).copied().unwrap_or_default();
        let (mut appearance, entry) = appearance_of(&pose, &copy.tables);
        let has_normals = bevel != 0 || slopes(entry);
        let is_opaque = pose.flags & (UNLIT | ADD | MULTIPLY | MODAL) == 0 && pose.tint >= ALPHA;
        if !is_opaque || !has_normals && foot.is_none() {
            continue;
        }
        let word =
            foot.and_then(|foot| held_foot(&pose, &copy.tables, foot)).map_or(ALPHA, standing);
        let mut tint = WHITE;
        if has_normals {
            let angle =
                (pose.angle + (1 << ANGLE_STEP_BITS >> 1)) >> ANGLE_STEP_BITS << ANGLE_STEP_BITS;
            let (flips, base) = (pose.flags & (FLIP_X | FLIP_Y), word | TINTED);
            appearance = copy.baked(&appearance, Baked::Relief { angle, flips, bevel, base });
            (appearance.style.flash, tint) = (0, word | !TINTED);
        } else {
            (appearance.style.flash, appearance.flags) = (word, appearance.flags | STYLED);
        }
        if appearance.style.outline >= ALPHA {
            appearance.style.outline = if has_normals { word | TINTED } else { word };
        }
        copy.replace(item, Pose { tint, ..pose }, appearance);
        first.get_or_insert(item);
    }
    // What comes before the first sprite with any relief would only draw black on black.
    copy.pass.sprites.instances[..first?].iter_mut().for_each(|instance| instance.tint = 0);
    copy.pass.needs &= !(SHEER | ADD);
    Some(copy.pass)
}

/// The foot, within what relief can hold: a sprite that is too tall stands higher up, and one that
/// reaches too far below its foot lies flat.
pub(super) fn held_foot(pose: &Pose, tables: &Tables<'_>, foot: i32) -> Option<i32> {
    let (tallest, deepest) = (TALLEST as i32, (FOOT_PERIOD - TALLEST - 1) as i32);
    if (foot - pose.position.y).abs() + tables.reach_of(pose) as i32 <= deepest {
        return Some(foot);
    }
    let bounds = place(pose, tables, Ink::Color).bounds;
    let foot = foot.min(bounds.min.y + tallest);
    (bounds.max.y - foot <= deepest).then_some(foot)
}
