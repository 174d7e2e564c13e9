//! Gives a lit pass the sprites of its [twins](crate::draw::light::Twin), where they are not its own.

use std::sync::Arc;

use foldhash::HashMap;
use glam::IVec2;

use super::baking::{Baked, baked_entry};
use super::excerpt;
use super::memo::Memo;
use crate::draw::blend::{ALPHA, WHITE};
use crate::draw::block::{Block, fresh_stamp};
use crate::draw::light::maps::Mapped;
use crate::draw::light::receiver::{FOOT_PERIOD, TALLEST, standing};
use crate::draw::modes::{EXCLUSION, OVERLAY};
use crate::draw::pass::{Pass, Setting, Sprites, Stance, needs_of};
use crate::draw::place::{Ink, place};
use crate::draw::records::*;
use crate::draw::tables::{ArtTable, Details, Entry, Tables};
use crate::scene::sprite::Appearance;
use crate::{Rect, limits};

/// Normals turn with their sprite in steps of 2 to this power: a 64th of a turn.
const ANGLE_STEP_BITS: u32 = 14;
/// The byte of relief that a tint gives.
const TINTED: u32 = 0x00ff_0000;

/// Which texels of a sprite have its relief.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Relief {
    OpaqueTexels,
    /// For a pass in which each sprite has a clip rectangle to itself.
    AllTexels,
}

impl Relief {
    pub fn includes(self, texel: u32) -> bool {
        texel >= if self == Self::AllTexels { 1 } else { ALPHA }
    }
}

/// One of a pass's own sprites.
struct Item<'a> {
    pose: Pose,
    appearance: Appearance,
    entry: &'a Entry,
    stance: Stance,
    setting: &'a Setting,
    /// Whether it takes light, and has any colour of its own to take it with.
    is_lit: bool,
}

impl<'a> Item<'a> {
    #[inline(always)]
    fn new(pass: &'a Pass, setting: &'a Setting, index: u32) -> Self {
        let pose = pass.sprites.instances[index as usize].pose_of(IVec2::ZERO);
        let Details { shape, style, entry } = pass.source(0).tables.details_of(&pose);
        let style = Style { frame: shape.entry(), ..style };
        let appearance = Appearance { flags: pose.flags, shape, style };
        let stance = pass.sprites.stances.get(index as usize).copied().unwrap_or_default();
        let is_lit = setting.lit && pose.flags & (UNLIT | MULTIPLY) == 0;
        Self { pose, appearance, entry, stance, setting, is_lit }
    }

    /// Whether it is drawn in relief.
    fn is_in_relief(&self) -> bool {
        let is_opaque = self.pose.flags & (ADD | MODAL) == 0 && self.pose.tint >= ALPHA;
        self.is_lit && is_opaque && has_relief(self.entry, self.stance)
    }

    fn has(&self, map: fn(&Mapped) -> bool) -> bool {
        self.is_lit && has(self.entry, map)
    }
}

fn has(entry: &Entry, map: fn(&Mapped) -> bool) -> bool {
    entry.maps.as_ref().is_some_and(|maps| maps.iter().any(map))
}

fn has_normal_map(entry: &Entry) -> bool {
    has(entry, |it| it.normals.is_some())
}

/// Whether a sprite stands or has normals.
pub(super) fn has_relief(entry: &Entry, stance: Stance) -> bool {
    stance != Stance::default() || has_normal_map(entry)
}

pub(super) fn may_have_relief(pass: &Pass) -> bool {
    !pass.sprites.stances.is_empty() || pass.art.entries.iter().any(has_normal_map)
}

/// The art of a twin: the pass's, and what has been baked from that.
struct TwinArt<'a> {
    table: ArtTable,
    tables: Tables<'a>,
    memo: &'a mut Memo<Arc<Block>>,
    /// The baked entries, by the entry and the palette that they stand for.
    added: HashMap<(u32, u32, Baked), u32>,
    white_texel: Option<u32>,
}

impl TwinArt<'_> {
    /// Gives an item baked texels.
    fn bake(&mut self, Item { appearance, .. }: &mut Item<'_>, what: Baked) {
        let Self { table, tables, memo, added, .. } = self;
        let (index, palette) = (appearance.shape.entry(), appearance.style.palette);
        let index = *added.entry((index, palette, what)).or_insert_with(|| {
            table.entries.push(baked_entry(tables, (index, palette), what, memo));
            table.entries.len() as u32 - 1
        });
        *appearance = appearance.of_plain_frame(index);
    }

    /// Makes an item fill some view pixels with one word.
    fn fill(&mut self, item: &mut Item<'_>, area: Rect, word: u32) {
        let entries = &mut self.table.entries;
        let index = *self.white_texel.get_or_insert_with(|| {
            entries.push(excerpt::white_texel());
            entries.len() as u32 - 1
        });
        item.pose = Pose { position: area.min, angle: 0, tint: word, ..item.pose };
        let shape = excerpt::filling(area, index);
        item.appearance = Appearance { flags: SHAPED, shape, style: Style::default() };
    }
}

/// A pass whose own sprites are those of `pass` after `change`, if that says that any matters.
fn twin_of(
    pass: &Pass,
    memo: &mut Memo<Arc<Block>>,
    mut change: impl FnMut(&mut Item<'_>, &mut TwinArt<'_>) -> bool,
) -> Option<Pass> {
    let (own, tables) = (&pass.sprites, pass.source(0).tables);
    let (table, added) = (pass.art.clone(), HashMap::default());
    let mut art = TwinArt { table, tables, memo, added, white_texel: None };
    let instances = Vec::with_capacity(own.instances.len());
    let (mut sprites, mut needs) =
        (Sprites { stamp: fresh_stamp(), instances, ..Sprites::default() }, None);
    let runs = pass.runs.iter().map(|run| (run, &pass.settings[run.setting as usize]));
    // These hold each of its own sprites once. Only the picture of an effect on layers is out of order.
    let mut runs: Vec<_> = runs.filter(|(_, setting)| setting.source == 0).collect();
    runs.sort_by_key(|(run, _)| run.items.start);
    for (run, setting) in runs {
        for index in run.items.clone() {
            let mut item = Item::new(pass, setting, index);
            if change(&mut item, &mut art) {
                *needs.get_or_insert(pass.needs) |= item.appearance.flags & (STYLED | UNLIT);
            }
            let (flags, index) =
                (item.appearance.flags, item.appearance.write(&mut sprites.details));
            sprites.instances.push(Instance::new(Pose { flags, index, ..item.pose }));
        }
    }
    let mut twin = needs.map(|needs| Pass {
        family: pass.family.clone(),
        origin: pass.origin,
        size: pass.size,
        zoom: pass.zoom,
        sprites,
        art: art.table,
        residents: pass.residents.clone(),
        settings: pass.settings.clone(),
        runs: pass.runs.clone(),
        needs,
        touched: pass.touched,
        ..Pass::default()
    })?;
    twin.find_made();
    Some(twin)
}

/// Makes those twins of the pass that it needs.
pub(super) fn add(pass: &mut Pass, texels: Relief, memo: &mut Memo<Arc<Block>>) {
    if pass.lit.is_none() {
        return;
    }
    let (glowing, relief, mixes) = (glowing(pass, memo), relief(pass, texels, memo), mixes(pass));
    let has_film = relief.is_some() && has_film(pass);
    let is_dulled = glowing.is_some() && pass.needs & (ADD | MODAL) != 0;
    let dulled = (mixes && is_dulled).then(|| twin_of(pass, memo, hide_glow)).flatten();
    let dulled_film = (has_film && is_dulled).then(|| raised(pass, memo, hide_glow)).flatten();
    let raised = has_film.then(|| raised(pass, memo, show_glow)).flatten();
    // Its pipelines draw the twins too.
    pass.needs |= relief.as_ref().map_or(0, |relief| relief.needs & STYLED);
    if let Some(lit) = &mut pass.lit {
        (lit.glowing, lit.relief) = (glowing.map(Arc::new), relief.map(Arc::new));
        (lit.dulled, lit.mixes) = (dulled.map(Arc::new), mixes);
        (lit.raised, lit.dulled_film) = (raised.map(Arc::new), dulled_film.map(Arc::new));
    }
}

/// See [`Lit::mixes`](crate::draw::light::Lit::mixes): something is see-through, and it or
/// something before it shows in the dark.
fn mixes(pass: &Pass) -> bool {
    let has_glow = pass.art.entries.iter().any(|entry| has(entry, |it| it.glow.is_some()));
    if pass.needs & (SHEER | ADD) == 0 && !has_glow {
        return false;
    }
    let (tables, mut shown_in_the_dark) = (pass.source(0).tables, false);
    pass.runs.iter().any(|run| {
        let setting = &pass.settings[run.setting as usize];
        let mut mixes = |needs: u32| {
            shown_in_the_dark |= !setting.lit || needs & UNLIT != 0;
            shown_in_the_dark && needs & (SHEER | ADD) != 0
        };
        if setting.source != 0 {
            return mixes(pass.needs_of_source(setting.source));
        } else if setting.lit && pass.needs & UNLIT == 0 && !has_glow && !mixes(SHEER) {
            return false;
        }
        run.items.clone().any(|index| {
            let pose = pass.sprites.instances[index as usize].pose_of(IVec2::ZERO);
            let Details { style, entry, .. } = tables.details_of(&pose);
            let maps = entry.maps.iter().flat_map(|maps| maps.iter());
            // A texel glows in part under a translucent map, or under a flash.
            let flash = if style.flash == 0 { 0 } else { SHEER };
            let glows = maps.filter_map(|it| it.glow.as_ref());
            let glow = glows.fold(0, |all, it| all | UNLIT | flash | it.frame.flags & SHEER);
            mixes(needs_of(pose.flags | entry.frame.flags, pose.tint) | glow)
        })
    })
}

fn glowing(pass: &Pass, memo: &mut Memo<Arc<Block>>) -> Option<Pass> {
    pass.art.entries.iter().find(|entry| has(entry, |it| it.glow.is_some()))?;
    twin_of(pass, memo, show_glow)
}

/// In the dark, a sprite that glows is an unlit one whose other texels are black. Says whether it glows.
fn show_glow(item: &mut Item<'_>, art: &mut TwinArt<'_>) -> bool {
    let glows = item.has(|it| it.glow.is_some());
    if glows {
        art.bake(item, Baked::Glow);
        let Appearance { flags, style, .. } = &mut item.appearance;
        (*flags, style.flash, style.outline) =
            (*flags | UNLIT, style.flash & ALPHA, style.outline & ALPHA);
    }
    glows
}

/// Makes the texels that glow black, and says whether there are any.
fn hide_glow(item: &mut Item<'_>, art: &mut TwinArt<'_>) -> bool {
    let glows = item.has(|it| it.glow.is_some());
    if glows {
        art.bake(item, Baked::Dull);
    }
    glows
}

/// The pass with what is in relief as unlit, and with the glow of other sprites as `on_glow` makes it.
fn raised(
    pass: &Pass,
    memo: &mut Memo<Arc<Block>>,
    on_glow: fn(&mut Item<'_>, &mut TwinArt<'_>) -> bool,
) -> Option<Pass> {
    twin_of(pass, memo, |item, art| {
        if item.is_in_relief() {
            item.appearance.flags |= UNLIT;
        } else if item.is_lit && (OVERLAY..=EXCLUSION).contains(&item.appearance.shape.mode()) {
            // Drawn in black, it would take from what is behind it a share that it does not hide.
            item.pose.tint = 0;
        } else {
            on_glow(item, art);
        }
        true
    })
}

/// Whether a *film* is drawn after a sprite in relief: something lit, flat and see-through, such as fog.
fn has_film(pass: &Pass) -> bool {
    let mut has_begun = false;
    let see_through = pass.needs & (SHEER | ADD) != 0;
    see_through
        && pass.runs.iter().any(|run| match &pass.settings[run.setting as usize] {
            Setting { lit: false, .. } => false,
            setting @ Setting { source: 0, .. } => run.items.clone().any(|index| {
                let item = Item::new(pass, setting, index);
                let Item { pose, entry, .. } = item;
                let needs = needs_of(pose.flags | entry.frame.flags, pose.tint);
                has_begun |= item.is_in_relief();
                let has_color = item.is_lit && pose.tint & !ALPHA != 0;
                has_begun && has_color && needs & (SHEER | ADD) != 0 && !item.is_in_relief()
            }),
            setting => has_begun && pass.needs_of_source(setting.source) & (SHEER | ADD) != 0,
        })
}

fn relief(pass: &Pass, texels: Relief, memo: &mut Memo<Arc<Block>>) -> Option<Pass> {
    if !may_have_relief(pass) {
        return None;
    }
    let mut has_begun = false;
    let twin = twin_of(pass, memo, |item, art| {
        let Item { pose, entry, stance: Stance { foot, bevel }, setting, .. } = *item;
        let has_normals = bevel != 0 || has_normal_map(entry);
        if !item.is_in_relief() {
            // Before the first sprite with any relief, it would only draw black on black.
            item.pose.tint &= if has_begun { ALPHA } else { 0 };
            return false;
        }
        let word =
            foot.and_then(|foot| held_foot(&pose, &art.tables, foot)).map_or(ALPHA, standing);
        // With a clip rectangle to itself it may fill that, if one texel can be stretched so far.
        // That is slower to draw than baked art, but spares the CPU making a surface or an effect.
        let own_box = (texels == Relief::AllTexels
            && art.tables.is_made(item.appearance.shape.entry()))
        .then(|| match setting.zoomed {
            true => pass.zoom.behind(setting.clip),
            false => setting.clip.shifted(setting.camera),
        })
        .filter(|area| f64::from(area.size().max_element()) <= limits::SCALE);
        let is_baked = has_normals || texels == Relief::AllTexels && own_box.is_none();
        let plain = if is_baked { word | TINTED } else { word };
        if is_baked {
            let angle =
                (pose.angle + (1 << ANGLE_STEP_BITS >> 1)) >> ANGLE_STEP_BITS << ANGLE_STEP_BITS;
            let flips = pose.flags & (FLIP_X | FLIP_Y);
            art.bake(item, Baked::Relief { angle, flips, bevel, base: plain, texels });
            (item.appearance.style.flash, item.pose.tint) = (0, word | !TINTED);
        } else if let Some(area) = own_box {
            art.fill(item, area, word);
        } else {
            (item.appearance.style.flash, item.pose.tint) = (word, WHITE);
            item.appearance.flags |= STYLED;
        }
        if texels.includes(item.appearance.style.outline) {
            item.appearance.style.outline = plain;
        }
        has_begun = true;
        true
    });
    twin.map(|twin| Pass { needs: twin.needs & !(SHEER | ADD) | SOLID, ..twin })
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
