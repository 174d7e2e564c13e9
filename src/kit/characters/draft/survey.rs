//! Finds a folder's sheets, and reads slots, options and animations out of their paths.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use glam::UVec2;

use crate::formats::wardrobe::{Manifest, SheetEntry};
use crate::{Error, Result};

/// The usual names of slots, from back to front. Any other goes at `*`.
const ORDER: &str = "shadow body socks legs pants feet shoes torso shirt armor armour belt gloves \
    cape wings head eyes eyebrows beard eyewear hair hat helm helmet * shield weapon sword";
/// LPC items of these kinds are worn with their folder's other items, so each kind is a slot.
const KINDS: &str = "body socks wings head eyes eyebrows eyewear helm shield sword";
/// Words that mark a file as one animation of an item, in the order in which they are listed.
const MOTIONS: &str = "idle stand walk run jump climb sit sitting combat attack slash thrust shoot \
    cast spellcast hurt death die emote emotes";

/// One PNG file.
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
    pub size: UVec2,
}

fn place_in(list: &str, name: &str) -> Option<usize> {
    let mut words = name.split(|letter: char| !letter.is_alphabetic());
    words.find_map(|word| list.split(' ').position(|known| known.eq_ignore_ascii_case(word)))
}

/// Lower ranks are drawn first.
pub(super) fn rank(slot: &str) -> Option<usize> {
    place_in(ORDER, slot).or_else(|| ORDER.split(' ').position(|known| known == "*"))
}

/// The sheets, with the hindmost slot's first.
pub(super) fn survey(
    folder: &Path,
    earlier: Option<&Manifest>,
    notes: &mut Vec<String>,
) -> Result<Vec<Found>> {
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
        files.iter().filter(|(path, _)| named(path).is_some()).count() * 2 > files.len()
    };

    let mut found = Vec::new();
    for (path, size) in files {
        match read_path(&path, size, by_animation) {
            Some(sheet) => found.push(sheet),
            None => notes.push(format!("{path} is left out: it is not in a slot's folder")),
        }
    }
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
    Ok(found)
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
        "behind" | "bg" => Some(true),
        "front" | "fg" => Some(false),
        _ => None,
    }
}

fn read_path(path: &str, size: UVec2, by_animation: bool) -> Option<Found> {
    let (bare, ending) = path.rsplit_once('.')?;
    let (folders, file) = bare.rsplit_once('/')?;
    let marked = file.rsplit_once(['.', '_', '-']).filter(|(_, mark)| side(mark).is_some());
    let stem = marked.map_or(file, |(stem, _)| stem);
    let marks = folders.split('/').chain(marked.map(|(_, mark)| mark));
    let behind = marks.filter_map(side).any(|behind| behind);

    let mut parts: Vec<_> = folders.split('/').filter(|part| side(part).is_none()).collect();
    let mut pattern = path.to_owned();
    if by_animation {
        pattern = format!("{folders}/{}{}.{ending}", SheetEntry::ANIMATION, &file[stem.len()..]);
    } else {
        parts.push(stem);
    }
    // LPC calls an item's folder "Kind 01 - Name", and keeps a folder for each colour in it.
    let item = parts.iter().position(|part| by_animation && part.contains(" - "));
    let (slot, option) = match item {
        Some(item) => {
            let (kind, name) = parts[item].split_once(" - ")?;
            let kind = if kind.ends_with("Overlay") { name } else { kind.split(' ').next()? };
            let own = item == 0 || place_in(KINDS, kind).is_some();
            let option = [&[name], &parts[item + 1..]].concat().join(", ");
            (if own { kind } else { parts[item - 1] }, option)
        }
        None => (*parts.first()?, parts[usize::from(parts.len() > 1)..].join(", ")),
    };
    Some(Found {
        path: path.to_owned(),
        pattern,
        identity: parts.join("/"),
        slot: slot.to_lowercase(),
        option,
        animation: by_animation.then(|| stem.to_owned()),
        behind,
        size,
    })
}
