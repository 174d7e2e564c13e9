//! Drafts a manifest from a folder of sheets, or adds a folder's new sheets to an earlier one.

mod layout;
mod lpc;
mod print;
mod survey;

use std::collections::{HashMap, HashSet};
use std::path::Path;

use glam::UVec2;
use survey::{Found, rank};

use super::resolve::{cell_size, resolve};
use crate::formats::wardrobe::{Manifest, OptionEntry, SheetEntry, SlotEntry};
use crate::{ArtSource, Atlas, Error, Result, Streamer, Wardrobe};

/// A manifest that [`Wardrobe::draft`] has written.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct WardrobeDraft {
    /// Its JSON.
    pub manifest: String,
    /// How many sheets the earlier manifest did not have.
    pub added: usize,
    /// What was guessed, and each file that was left out or is missing.
    pub notes: Vec<String>,
}

impl Wardrobe {
    /// Guesses a manifest from the names and sizes of the PNG files in a folder. It writes nothing.
    ///
    /// With the text of an `earlier` manifest it keeps all of that, and gives new slots and options
    /// new numbers. Without one, `cell` gives the size of the body's cells if they are not square.
    pub fn draft(
        folder: impl AsRef<Path>,
        earlier: Option<&[u8]>,
        cell: Option<UVec2>,
    ) -> Result<WardrobeDraft> {
        let (folder, mut notes) = (folder.as_ref(), Vec::new());
        let earlier = earlier.map(Manifest::parse).transpose()?;
        earlier.iter().try_for_each(check)?;
        let (found, strays) = survey::survey(folder, earlier.as_ref(), &mut notes)?;
        let cell = cell.map(|cell| cell_size(cell.into())).transpose()?;
        let fresh = earlier.is_none();
        let mut manifest = match earlier {
            Some(earlier) if cell.is_some_and(|cell| cell != earlier.cell.into()) => {
                let has = earlier.cell;
                return Err(Error::invalid(format!("the manifest already has a cell of {has:?}")));
            }
            Some(earlier) => earlier,
            None => layout::guess(folder, &found, cell, &mut notes)?,
        };

        let added = add_sheets(&mut manifest, &found, &mut notes);
        if fresh {
            let misfits = strays + found.len() - added;
            if misfits * 2 > added {
                let first =
                    notes.iter().find(|note| note.contains(".png is left out")).or(notes.last());
                return Err(Error::unsupported(format!(
                    "its layout is not understood: {misfits} of {} sheets do not fit the guess. {}",
                    misfits + added,
                    first.map_or("", String::as_str)
                ))
                .in_file(folder));
            }
            // Only now: a slot that became required later would refuse the codes already saved.
            let needed = |slot: &&mut SlotEntry| ["body", "head"].contains(&slot.name.as_str());
            manifest.slots.iter_mut().filter(needed).for_each(|slot| slot.required = true);
        }
        check(&manifest).map_err(|error| error.in_file(folder))?;
        Ok(WardrobeDraft { manifest: print::print(&manifest)?, added, notes })
    }
}

fn check(manifest: &Manifest) -> Result {
    let mut source = |path: &str| Ok(ArtSource::path(path));
    resolve(&Streamer::new(&Atlas::new(), 0), manifest, &mut source, None).map(drop)
}

/// Where the manifest keeps each option and slot that the survey sees, whatever it calls them.
#[derive(Default)]
struct Homes<'a> {
    /// The slot's number and the option's index.
    options: HashMap<&'a str, (u32, usize)>,
    slots: HashMap<&'a str, u32>,
    /// By a slot's number: its options' names, and the highest of their numbers.
    taken: HashMap<u32, (HashSet<String>, u32)>,
}

/// Gives the number of sheets added.
fn add_sheets(manifest: &mut Manifest, found: &[Found], notes: &mut Vec<String>) -> usize {
    let by_path: HashMap<_, _> = found.iter().map(|sheet| (sheet.path.as_str(), sheet)).collect();
    let (mut homes, mut known) = (Homes::default(), HashSet::new());
    // A shared sheet does not say which option it is in.
    let mut shared = HashSet::new();
    let before = names(manifest);
    for slot in &manifest.slots {
        for (index, option) in slot.options.iter().enumerate() {
            for path in option.sheets.iter().flat_map(|sheet| paths(sheet, &before)) {
                match by_path.get(path.trim_start_matches("./")) {
                    Some(sheet) if sheet.shared_under.is_some() => _ = shared.insert(&sheet.path),
                    Some(sheet) => {
                        homes.options.entry(&sheet.identity).or_insert((slot.number, index));
                        homes.slots.entry(&sheet.slot).or_insert(slot.number);
                        known.insert(&sheet.path);
                    }
                    None => notes.push(format!("{path} was not found, but stays in the manifest")),
                }
            }
        }
    }

    let grids = layout::grids(manifest, found);
    let mut added = 0;
    // Only a new option is given a shared sheet that the manifest has already.
    let is_settled = |sheet: &Found| {
        shared.contains(&sheet.path) && homes.options.contains_key(&*sheet.identity)
    };
    let new: Vec<_> =
        found.iter().filter(|it| !known.contains(&it.path) && !is_settled(it)).collect();
    for sheet in new {
        let grid = grids.get(&sheet.animation.as_deref()).copied();
        let held = lpc::held(manifest, sheet.size).filter(|_| sheet.animation.is_none());
        let fitted = match held {
            Some(_) => Ok((lpc::CELL, sheet.size / lpc::CELL)),
            None => layout::cell_of(sheet, grid, manifest.cell.into()),
        };
        match fitted.and_then(|fit| add_sheet(manifest, &mut homes, sheet, fit, held)) {
            Ok(()) => added += 1,
            Err(why) => notes.push(format!("{} is left out: {why}", sheet.path)),
        }
    }
    let after = names(manifest);
    for sheet in sheets(manifest) {
        sheet.animations.take_if(|list| {
            list.len() == after.len() && after.iter().all(|one| list.contains(one))
        });
    }
    added
}

/// `held` lists the animations of a sheet that has several, if it may lack others.
fn add_sheet<'a>(
    manifest: &mut Manifest,
    homes: &mut Homes<'a>,
    sheet: &'a Found,
    (cell, grid): (UVec2, UVec2),
    held: Option<Vec<String>>,
) -> Result<(), String> {
    let before = names(manifest);
    if let Some(name) = sheet.animation.as_ref().filter(|name| !before.contains(name)) {
        // Sheets that served every animation do not serve the new one.
        sheets(manifest)
            .for_each(|sheet| _ = sheet.animations.get_or_insert_with(|| before.clone()));
        manifest.animations.push(layout::animation(manifest, name, grid));
    }
    let cell = (cell != manifest.cell.into()).then_some(cell.into());
    let (number, index) = match homes.options.get(&*sheet.identity) {
        Some(&home) => home,
        None => {
            let home = add_option(slot_for(manifest, homes, sheet), homes, sheet)?;
            *homes.options.entry(&sheet.identity).or_insert(home)
        }
    };
    let slot = manifest.slots.iter_mut().find(|slot| slot.number == number);
    let entries = &mut slot.ok_or("its slot has gone")?.options[index].sheets;
    let clashes = |entry: &&SheetEntry| {
        let both = entry.animations.as_ref().zip(sheet.animation.as_ref());
        entry.behind == sheet.behind && both.is_none_or(|(list, name)| list.contains(name))
    };
    if let Some(other) = entries.iter().find(clashes) {
        return Err(format!("its option already has {}", other.path));
    }
    let alike = |entry: &&mut SheetEntry| {
        (&entry.path, entry.behind, entry.cell) == (&sheet.pattern, sheet.behind, cell)
    };
    match entries.iter_mut().find(alike) {
        Some(entry) => entry.animations.get_or_insert_default().extend(sheet.animation.clone()),
        None => entries.push(SheetEntry {
            path: sheet.pattern.clone(),
            behind: sheet.behind,
            cell,
            animations: sheet.animation.clone().map(|name| vec![name]).or(held),
        }),
    }
    Ok(())
}

fn slot_for<'m, 'a>(
    manifest: &'m mut Manifest,
    homes: &Homes<'a>,
    sheet: &'a Found,
) -> &'m mut SlotEntry {
    let (slots, number) = (&mut manifest.slots, homes.slots.get(&*sheet.slot));
    let holds =
        |slot: &SlotEntry| number.map_or(slot.name == sheet.slot, |&one| one == slot.number);
    let index = slots.iter().position(holds).unwrap_or_else(|| {
        let number = slots.iter().map(|slot| slot.number).max().unwrap_or(0) + 1;
        let below = slots.iter().rposition(|slot| rank(&slot.name) <= rank(&sheet.slot));
        let index = below.map_or(0, |below| below + 1);
        slots.insert(index, SlotEntry { number, name: sheet.slot.clone(), ..SlotEntry::default() });
        index
    });
    &mut slots[index]
}

/// Gives the slot's number and the option's index.
fn add_option(
    slot: &mut SlotEntry,
    homes: &mut Homes<'_>,
    sheet: &Found,
) -> Result<(u32, usize), String> {
    let (names, highest) = homes.taken.entry(slot.number).or_insert_with(|| {
        let highest = slot.options.iter().map(|option| option.number).max().unwrap_or(0);
        (slot.options.iter().map(|option| option.name.clone()).collect(), highest)
    });
    *highest = highest.checked_add(1).ok_or("its slot has no higher number")?;
    let free = |name: &&String| names.insert(name.to_string());
    let name = [&sheet.option, &sheet.identity, &sheet.path].into_iter().find(free);
    let name = name.ok_or("another option has its name")?.clone();
    slot.options.push(OptionEntry { number: *highest, name, ..OptionEntry::default() });
    Ok((slot.number, slot.options.len() - 1))
}

fn names(manifest: &Manifest) -> Vec<String> {
    manifest.animations.iter().map(|animation| animation.name.clone()).collect()
}

fn sheets(manifest: &mut Manifest) -> impl Iterator<Item = &mut SheetEntry> {
    let options = manifest.slots.iter_mut().flat_map(|slot| &mut slot.options);
    options.flat_map(|option| &mut option.sheets)
}

fn paths(sheet: &SheetEntry, all: &[String]) -> Vec<String> {
    let animations = sheet.animations.as_deref().unwrap_or(all);
    let mut paths: Vec<_> = animations.iter().map(|name| sheet.path_for(name)).collect();
    paths.dedup();
    paths
}
