//! Finds a folder's sheets, and reads slots, options and animations out of their paths.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use glam::UVec2;

use super::lpc;
use crate::formats::wardrobe::{Manifest, SheetEntry};
use crate::{Error, Result};

/// The usual names of slots, from back to front. Any other goes at `*`.
const ORDER: &str = "shadow body wound prosthesis tail socks legs pants feet shoes dress torso shirt \
    apron chainmail jacket armor armour arms shoulders belt gloves neck cape backpack quiver wings \
    head faces wrinkles nose eyes eyebrows beard beards eyewear facial hair ears horns hat helm \
    helmet * shield weapon sword";
/// LPC items of these kinds are worn with their folder's other items, so each kind is a slot.
const KINDS: &str = "body socks wings head eyes eyebrows eyewear helm shield sword";
/// Words that mark a file as one animation of an item, in the order in which they are listed.
const MOTIONS: &str = "idle stand walk run jump climb sit sitting combat attack slash thrust shoot \
    cast spellcast hurt death die emote emotes";

/// One PNG file, in one option.
#[derive(Clone)]
pub(super) struct Found {
    /// From the folder, with `/` between the parts.
    pub path: String,
    /// The path as a manifest gives it.
    pub pattern: String,
    /// What all the sheets of one option have in common.
    pub identity: String,
    pub slot: String,
    pub option: String,
    /// `None` if it holds them all.
    pub animation: Option<String>,
    pub behind: bool,
    /// If it is in a folder `X_behind`, the number of parts in `identity` up to and with `X`.
    /// Several options may share such a sheet.
    pub shared_under: Option<usize>,
    pub size: UVec2,
}

/// How a folder's paths are to be read.
#[derive(Clone, Copy)]
struct Scheme {
    /// Whether each animation has a file of its own.
    by_animation: bool,
    /// Whether the folders are the Universal LPC generator's.
    is_universal: bool,
    /// Whether they are those or the classic LPC ones.
    is_lpc: bool,
}

fn place_in(list: &str, name: &str) -> Option<usize> {
    let mut words = name.split(|letter: char| !letter.is_alphabetic());
    words.find_map(|word| list.split(' ').position(|known| known.eq_ignore_ascii_case(word)))
}

/// Lower ranks are drawn first.
pub(super) fn rank(slot: &str) -> Option<usize> {
    place_in(ORDER, slot).or_else(|| ORDER.split(' ').position(|known| known == "*"))
}

/// The sheets, with the hindmost slot's first, and the number whose paths make no sense.
pub(super) fn survey(
    folder: &Path,
    earlier: Option<&Manifest>,
    notes: &mut Vec<String>,
) -> Result<(Vec<Found>, usize)> {
    let mut files = Vec::new();
    walk(folder, "", &mut HashSet::new(), &mut files, notes)?;
    let options = earlier.iter().flat_map(|all| &all.slots).flat_map(|slot| &slot.options);
    let mut sheets = options.flat_map(|option| &option.sheets).peekable();
    let by_animation = if sheets.peek().is_some() {
        sheets.any(|sheet| sheet.path.contains(SheetEntry::ANIMATION))
    } else {
        let named = |path: &str| {
            let file = path.rsplit('/').next()?;
            place_in(MOTIONS, file.split(|letter: char| !letter.is_alphabetic()).next()?)
        };
        let is_named = |path: &str| named(path).is_some() || animation_folder(path).is_some();
        files.iter().filter(|(path, _)| is_named(path)).count() * 2 > files.len()
    };
    let is_universal = files.iter().any(|(path, _)| lpc::is_under(path, lpc::BODIES));
    let is_lpc = is_universal
        || files
            .iter()
            .any(|(path, size)| lpc::is_under(path, "body/") && lpc::is_whole_sheet(*size));

    let (mut found, mut strays) = (Vec::new(), 0);
    for (path, size) in files {
        match read_path(&path, size, Scheme { by_animation, is_universal, is_lpc }) {
            Ok(sheet) => found.push(sheet),
            Err(why) => {
                // A preview or a palette often lies beside the slots' folders.
                strays += usize::from(path.contains('/'));
                notes.push(format!("{path} is left out: {why}"));
            }
        }
    }
    let mut found = share_behind_parts(found);
    // Walk.png and walk.png are one animation, spelled as it first was.
    let known = earlier.iter().flat_map(|earlier| &earlier.animations);
    let mut spellings: Vec<String> = known.map(|animation| animation.name.clone()).collect();
    found.sort_by_cached_key(|sheet| {
        let motion = sheet.animation.as_deref().and_then(|name| place_in(MOTIONS, name));
        let option = (sheet.slot.clone(), sheet.identity.clone());
        (rank(&sheet.slot), option, sheet.behind, motion.unwrap_or(usize::MAX))
    });
    for sheet in &mut found {
        let Some(name) = &mut sheet.animation else { continue };
        match spellings.iter().find(|spelling| spelling.eq_ignore_ascii_case(name)) {
            Some(spelling) if spelling == name => {}
            Some(spelling) => (*name, sheet.pattern) = (spelling.clone(), sheet.path.clone()),
            None => spellings.push(name.clone()),
        }
    }
    Ok((found, strays))
}

/// Gives `cape/solid_behind/red` to `cape/solid/male/red` and to `cape/solid/female/red`: to every
/// option under `solid` whose path ends alike. With no such option, it is one of its own.
fn share_behind_parts(found: Vec<Found>) -> Vec<Found> {
    let (backs, mut sheets): (Vec<_>, Vec<_>) =
        found.into_iter().partition(|sheet| sheet.shared_under.is_some());
    let mut by_ends = HashMap::<_, Vec<_>>::new();
    for back in &backs {
        let mut folder: Vec<_> = back.identity.split('/').collect();
        let end = folder.split_off(back.shared_under.unwrap_or(0).min(folder.len()));
        by_ends.entry((folder, end)).or_default().push(back);
    }
    let (mut copies, mut seen, mut used) = (Vec::new(), HashSet::new(), HashSet::new());
    for front in sheets.iter().filter(|sheet| !sheet.behind && seen.insert(&sheet.identity)) {
        let parts: Vec<_> = front.identity.split('/').collect();
        // The nearest folder and the longest ending are the most particular.
        let mut cuts = (1..=parts.len()).rev().flat_map(|a| (a..=parts.len()).map(move |b| (a, b)));
        let own = cuts.find_map(|(a, b)| by_ends.get(&(parts[..a].to_vec(), parts[b..].to_vec())));
        for &back in own.into_iter().flatten() {
            used.insert(&back.path);
            let Found { identity, slot, option, .. } = front.clone();
            copies.push(Found { identity, slot, option, ..back.clone() });
        }
    }
    let alone = backs.iter().filter(|back| !used.contains(&back.path));
    copies.extend(alone.map(|back| Found { shared_under: None, ..back.clone() }));
    sheets.extend(copies);
    sheets
}

/// `open` holds the folders that are being read, so that a link back to one ends there.
fn walk(
    folder: &Path,
    prefix: &str,
    open: &mut HashSet<PathBuf>,
    files: &mut Vec<(String, UVec2)>,
    notes: &mut Vec<String>,
) -> Result {
    let named = |error: std::io::Error| Error::from(error).in_file(folder);
    let real = folder.canonicalize().map_err(named)?;
    if !open.insert(real.clone()) {
        return Ok(());
    }
    let entries = folder.read_dir().map_err(named)?.map(|entry| Ok(entry?.path()));
    let mut entries = entries.collect::<std::io::Result<Vec<_>>>().map_err(named)?;
    entries.sort();
    for entry in entries {
        let name = entry.file_name().unwrap_or_default().to_string_lossy();
        let path = format!("{prefix}{name}");
        let is_png = entry.extension().is_some_and(|ending| ending.eq_ignore_ascii_case("png"));
        if name.starts_with('.') {
            continue;
        } else if entry.is_dir() && name.starts_with('_') && side(&name).is_none() {
            notes.push(format!("{path} is left out: its name starts with _"));
        } else if entry.is_dir() {
            walk(&entry, &format!("{path}/"), open, files, notes)?;
        } else if is_png && entry.is_file() {
            // By the name that the manifest will give it, which a name that is not text fails.
            let reader = image::ImageReader::open(folder.join(&*name));
            let size = reader.and_then(image::ImageReader::with_guessed_format).map_err(Into::into);
            match size.and_then(image::ImageReader::into_dimensions) {
                Ok(size) => files.push((path, size.into())),
                Err(error) => notes.push(format!("{path} is left out: {error}")),
            }
        }
    }
    open.remove(&real);
    Ok(())
}

/// Whether a name marks the part behind the body, if it marks a side at all.
fn side(name: &str) -> Option<bool> {
    match name.trim_matches(['_', ' ']).to_lowercase().as_str() {
        "behind" | "bg" | "background" | "universal_behind" | "behind_body" => Some(true),
        "front" | "fg" | "foreground" => Some(false),
        _ => None,
    }
}

/// The place among a path's parts of the last folder that is named for an animation, and that
/// animation. The first folder is a slot's.
fn animation_folder(path: &str) -> Option<(usize, &'static str)> {
    let folders = path.rsplit_once('/')?.0.split('/').enumerate().skip(1);
    folders.filter_map(|(place, name)| Some((place, lpc::animation_named(name)?))).last()
}

fn read_path(path: &str, size: UVec2, scheme: Scheme) -> Result<Found, &'static str> {
    const LOOSE: &str = "it is not in a slot's folder";
    let (bare, ending) = path.rsplit_once('.').ok_or(LOOSE)?;
    let (folders, file) = bare.rsplit_once('/').ok_or(LOOSE)?;
    let marked = file.rsplit_once(['.', '_', '-']).filter(|(_, mark)| side(mark).is_some());
    let stem = marked.map_or(file, |(stem, _)| stem);
    let mut parts: Vec<_> = folders.split('/').collect();

    let (mut pattern, mut animation) = (path.to_owned(), None);
    match animation_folder(path).filter(|_| scheme.by_animation) {
        Some((place, name)) => {
            if parts[place] == name {
                parts[place] = SheetEntry::ANIMATION;
                pattern = format!("{}/{file}.{ending}", parts.join("/"));
            }
            parts.remove(place);
            parts.push(stem);
            animation = Some(name);
        }
        None if !scheme.by_animation => parts.push(stem),
        None if scheme.is_universal && lpc::animation_named(stem) != Some(stem) => {
            animation = Some(lpc::animation_named(stem).ok_or("its path names no LPC animation")?);
        }
        None => {
            pattern =
                format!("{folders}/{}{}.{ending}", SheetEntry::ANIMATION, &file[stem.len()..]);
            animation = Some(stem);
        }
    }
    // An option that is one file keeps its name, even if that is "background".
    let own_name = (!scheme.by_animation && !scheme.is_universal).then(|| parts.pop()).flatten();
    let marks = parts.iter().copied().chain(marked.map(|(_, mark)| mark));
    let behind = marks.filter_map(side).any(|behind| behind);
    parts.retain(|&part| side(part).is_none() && !(scheme.is_universal && part == "universal"));
    let shared = parts.iter().enumerate().find_map(|(place, part)| {
        let (folder, mark) = part.rsplit_once('_')?;
        mark.eq_ignore_ascii_case("behind").then_some((place, folder))
    });
    if let Some((place, folder)) = shared {
        parts[place] = folder;
    }
    parts.extend(own_name);

    // LPC Revised calls an item's folder "Kind 01 - Name", and keeps a folder for each colour in it.
    let item = parts.iter().enumerate().filter(|_| scheme.by_animation);
    let item = item.filter_map(|(place, part)| Some((place, part.split_once(" - ")?))).next();
    let (slot, option) = match item {
        Some((item, (kind, name))) => {
            let first_word = kind.split(' ').next().unwrap_or(kind);
            let kind = if kind.ends_with("Overlay") { name } else { first_word };
            let own = item == 0 || place_in(KINDS, kind).is_some();
            let option = [&[name], &parts[item + 1..]].concat().join(", ");
            (if own { kind } else { parts[item - 1] }, option)
        }
        None => {
            let plain = || parts.split_first().map(|(slot, rest)| (*slot, rest));
            let split = if scheme.is_lpc {
                lpc::slot_and_rest(&parts, scheme.is_universal)
            } else {
                plain()
            };
            let (slot, rest) = split.ok_or(LOOSE)?;
            (slot, if rest.is_empty() { slot.to_owned() } else { rest.join(", ") })
        }
    };
    Ok(Found {
        path: path.to_owned(),
        pattern,
        identity: parts.join("/"),
        slot: slot.to_lowercase(),
        option,
        animation: animation.map(Into::into),
        behind: behind || shared.is_some(),
        shared_under: shared.map(|(place, _)| place + 1),
        size,
    })
}
