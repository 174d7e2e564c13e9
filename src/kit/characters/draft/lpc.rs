//! The Liberated Pixel Cup's classic sheet, and the folders of the Universal LPC generator.

use glam::UVec2;

use super::super::motion::Compass::{Down, Up};
use crate::formats::wardrobe::{AnimationEntry, Manifest};

pub(super) const CELL: UVec2 = UVec2::splat(64);
/// The classic sheet. The generator's later ones go on below it.
const SHEET: UVec2 = UVec2::new(832, 1344);

/// Each animation's name, its first row in a sheet that holds them all, and its number of columns.
const ANIMATIONS: [(&str, u16, u16); 15] = [
    ("spellcast", 0, 7),
    ("thrust", 4, 8),
    ("walk", 8, 9),
    ("slash", 12, 6),
    ("shoot", 16, 13),
    ("hurt", 20, 6),
    ("climb", 21, 6),
    ("idle", 22, 2),
    ("jump", 26, 5),
    ("sit", 30, 3),
    ("emote", 34, 3),
    ("run", 38, 8),
    ("combat_idle", 42, 2),
    ("backslash", 46, 13),
    ("halfslash", 50, 6),
];

/// Where the generator keeps its bodies.
pub(super) const BODIES: &str = "body/bodies/";

/// Whether a path starts with these folders, in any letter case.
pub(super) fn is_under(path: &str, folders: &str) -> bool {
    path.get(..folders.len()).is_some_and(|start| start.eq_ignore_ascii_case(folders))
}

pub(super) fn is_whole_sheet(size: UVec2) -> bool {
    size.x == SHEET.x && size.y >= SHEET.y && size.y.is_multiple_of(CELL.y)
}

/// The animation that a folder or a file is named for. Weapons keep larger cells in `attack_slash`.
pub(super) fn animation_named(name: &str) -> Option<&'static str> {
    let name = name.strip_prefix("attack_").unwrap_or(name);
    ANIMATIONS.iter().map(|animation| animation.0).find(|&known| known == name)
}

/// Corrects an animation that has one of LPC's names and its number of columns.
pub(super) fn adjust(animation: &mut AnimationEntry) {
    match (animation.name.as_str(), animation.columns.len()) {
        // The first column stands still.
        ("walk", 9) => _ = animation.columns.remove(0),
        ("hurt", 6) => {
            (animation.directions, animation.repeat) =
                (Some(vec![Down]), std::num::NonZero::new(1));
        }
        ("climb", 6) => animation.directions = Some(vec![Up]),
        _ => {}
    }
}

/// The animations in a whole sheet of this size.
pub(super) fn animations(size: UVec2) -> Vec<AnimationEntry> {
    let entry = |(name, row, columns): (&str, u16, u16)| {
        let (name, row, columns) = (name.into(), Some(row), (0..columns).collect());
        let mut animation = AnimationEntry { name, row, columns, ..AnimationEntry::default() };
        adjust(&mut animation);
        animation
    };
    let all = [("stand", 8, 1)].into_iter().chain(ANIMATIONS).map(entry);
    all.filter(|animation| is_in(animation, 4, size)).collect()
}

/// Those of the manifest's animations that a sheet holds, if both are laid out as a whole sheet.
pub(super) fn held(manifest: &Manifest, size: UVec2) -> Option<Vec<String>> {
    let has_rows = manifest.animations.iter().any(|animation| animation.row.is_some());
    let directions = manifest.directions.as_ref().map_or(1, Vec::len);
    let held = manifest.animations.iter().filter(|animation| is_in(animation, directions, size));
    (has_rows && CELL == manifest.cell.into() && is_whole_sheet(size))
        .then(|| held.map(|animation| animation.name.clone()).collect())
}

fn is_in(animation: &AnimationEntry, directions: usize, size: UVec2) -> bool {
    let rows = animation.directions.as_ref().map_or(directions, Vec::len) as u32;
    u32::from(animation.row.unwrap_or(0)) + rows <= size.y / CELL.y
}

/// Slots, and the names of the folders under `body`, `head` or `torso` that hold their items.
const WORN_TOGETHER: [(&str, &str); 11] = [
    ("apron", "apron aprons"),
    ("chainmail", "chain chainmail"),
    ("jacket", "jacket jackets"),
    ("armour", "armor armour leather plate"),
    ("belt", "belt belts waist"),
    ("cape", "cape capes"),
    ("wings", "wings"),
    ("nose", "nose"),
    ("eyes", "eyes"),
    ("ears", "ears"),
    ("hat", "bandanas caps hat hats helm helmet helmets helms hoods tiaras_female"),
];

/// An item's slot, and the parts of its path that name it. LPC keeps wings under `body`, helms under
/// `head` and belts under `torso`, but they are worn with a body, a head and a shirt.
pub(super) fn slot_and_rest<'a, 'p>(
    parts: &'p [&'a str],
    is_universal: bool,
) -> Option<(&'a str, &'p [&'a str])> {
    let slot_of = |folder: &&str| {
        let holds = |folders: &str| folders.split(' ').any(|it| it.eq_ignore_ascii_case(folder));
        WORN_TOGETHER.iter().find(|(_, folders)| holds(folders)).map(|&(slot, _)| slot)
    };
    let (&slot, rest) = parts.split_first()?;
    let second = rest.first().map(|part| part.to_lowercase()).unwrap_or_default();
    Some(match (slot.to_lowercase().as_str(), second.as_str(), rest) {
        ("body", "bodies", [_, rest @ ..]) | ("head", "heads", [_, rest @ ..]) => (slot, rest),
        ("body" | "head", _, [slot, rest @ ..]) if is_universal && !rest.is_empty() => (slot, rest),
        ("body" | "head" | "torso", _, [folders @ .., _]) => {
            // The generator names the kind first. Classic folders may have `body/male/eyes`.
            let mut kinds = folders.iter().take(if is_universal { 1 } else { folders.len() });
            (kinds.find_map(slot_of).unwrap_or(slot), rest)
        }
        _ => (slot, rest),
    })
}
