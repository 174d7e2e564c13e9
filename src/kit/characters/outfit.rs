//! What a character wears, and the code that it travels as.
//!
//! A code has one field for each slot number, joined by `-`. A field is an option's number, or 0
//! for nothing, and then `.` and a dye's number if there is one. Empty fields at the end are left
//! out, so a code written before a slot was added leaves that slot empty.

use std::borrow::Cow;
use std::fmt;
use std::sync::Arc;

use super::wardrobe::{Dye, Edition, Item, Slot, position};
use crate::{Error, Result, Wardrobe};

/// The longest code: two ten-digit numbers and two marks for each slot.
const CODE_BYTES: usize = Wardrobe::SLOTS * 22;

/// An option and a dye for each slot of a [`Wardrobe`]. It is displayed as its code, such as
/// `2.1-1-3-0-4.2`, which [`Wardrobe::outfit`] reads back.
///
/// After a reload it wears the options and dyes of the same numbers. An option that has gone leaves
/// its slot empty, or if that is required, gives way to the first.
#[derive(Clone)]
pub struct Outfit {
    pub(super) wardrobe: Wardrobe,
    /// For each slot of the edition that `wardrobe` holds.
    choices: Arc<[Choice]>,
    /// What the game chose, if that was in an earlier edition. An option may go and come back.
    original: Option<Arc<Outfit>>,
}

/// Indices into a slot's options and dyes.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
struct Choice {
    item: Option<usize>,
    dye: Option<usize>,
}

impl Wardrobe {
    /// The first option of each required slot, undyed, and nothing else.
    pub fn plain_outfit(&self) -> Outfit {
        self.outfit_from(|edition, slot| Choice {
            item: edition.slots[slot].required.then_some(0),
            dye: None,
        })
    }

    /// Any outfit, with every choice as likely as another. A seed gives the same outfit on every
    /// platform until the wardrobe changes: to keep one, keep its code.
    pub fn random_outfit(&self, seed: u64) -> Outfit {
        let mut random = fastrand::Rng::with_seed(seed);
        self.outfit_from(|edition, index| {
            let slot = &edition.slots[index];
            let item = random.u32(u32::from(slot.required)..=slot.items.len() as u32);
            let dye = random.u32(0..=edition.dyes(index).len() as u32);
            Choice { item: (item as usize).checked_sub(1), dye: (dye as usize).checked_sub(1) }
        })
    }

    /// The outfit that a code stands for. The code may come from anyone: it is an error unless every
    /// number in it is known and every required slot is filled.
    pub fn outfit(&self, code: &str) -> Result<Outfit> {
        let code = code.trim();
        if code.len() > CODE_BYTES {
            let allowed = format_args!("at most {CODE_BYTES}");
            return Err(Error::out_of_range("the code's length in bytes", code.len(), allowed));
        }
        let mut outfit = self.outfit_from(|_, _| Choice::default());
        let read =
            (1..).zip(code.split('-')).try_for_each(|(slot, field)| outfit.read(slot, field));
        let slots = &outfit.wardrobe.edition.slots;
        let bare = |&index: &usize| slots[index].required && outfit.item(index).is_none();
        let read = read.and_then(|()| match (0..slots.len()).find(bare) {
            Some(index) => Err(may_not_be_empty(&slots[index])),
            None => Ok(()),
        });
        read.map(|()| outfit).map_err(|cause| {
            let start: String = code.chars().take(60).collect();
            let more = if start.len() < code.len() { "..." } else { "" };
            cause.within(format_args!("{start:?}{more} is not a code of this wardrobe"))
        })
    }

    /// An outfit in the latest edition.
    fn outfit_from(&self, mut choose: impl FnMut(&Edition, usize) -> Choice) -> Outfit {
        let wardrobe = self.renewed();
        let edition = &wardrobe.edition;
        let choices = (0..edition.slots.len()).map(|slot| choose(edition, slot)).collect();
        Outfit { wardrobe, choices, original: None }
    }
}

impl Outfit {
    /// The option that is worn in a slot.
    pub fn option(&self, slot: &str) -> Result<Option<&str>> {
        let edition = self.wardrobe.latest();
        let slot = edition.slot(slot)?;
        Ok(self.choice_in(edition, slot).item.map(|item| &*edition.slots[slot].items[item].name))
    }

    /// The dye that a slot shows.
    pub fn dye(&self, slot: &str) -> Result<Option<&str>> {
        let edition = self.wardrobe.latest();
        let slot = edition.slots[edition.slot(slot)?].dyed_like;
        Ok(self.choice_in(edition, slot).dye.map(|dye| &*edition.dyes(slot)[dye].name))
    }

    /// Puts on one of a slot's options, or with `None`, empties a slot that is not required.
    pub fn wear<'a>(&mut self, slot: &str, option: impl Into<Option<&'a str>>) -> Result {
        self.renew();
        let index = self.wardrobe.edition.slot(slot)?;
        let slot = &self.wardrobe.edition.slots[index];
        let names = slot.items.iter().map(|item| &*item.name);
        let item = option.into().map(|name| position("option", names, name)).transpose()?;
        if item.is_none() && slot.required {
            return Err(may_not_be_empty(slot));
        }
        self.choice(index).item = item;
        Ok(())
    }

    /// Dyes a slot, or with `None`, shows it as it was drawn.
    pub fn set_dye<'a>(&mut self, slot: &str, dye: impl Into<Option<&'a str>>) -> Result {
        self.renew();
        let index = self.wardrobe.edition.slot(slot)?;
        let names = self.wardrobe.edition.dyes(index).iter().map(|dye| &*dye.name);
        let dye = dye.into().map(|name| position("dye", names, name)).transpose()?;
        self.choice(index).dye = dye;
        Ok(())
    }

    /// Moves round a slot's options. Unless the slot is required, nothing is one of the stops.
    pub fn step_option(&mut self, slot: &str, steps: i32) -> Result {
        self.renew();
        let index = self.wardrobe.edition.slot(slot)?;
        let slot = &self.wardrobe.edition.slots[index];
        let item = step(self.choices[index].item, steps, slot.items.len(), !slot.required);
        self.choice(index).item = item;
        Ok(())
    }

    /// Moves round a slot's dyes. Undyed is one of the stops.
    pub fn step_dye(&mut self, slot: &str, steps: i32) -> Result {
        self.renew();
        let index = self.wardrobe.edition.slot(slot)?;
        let dye =
            step(self.choices[index].dye, steps, self.wardrobe.edition.dyes(index).len(), true);
        self.choice(index).dye = dye;
        Ok(())
    }

    /// [Preloads](crate::Streamer::preload) the sheets of all its animations.
    pub fn preload(&self) -> Result {
        let outfit = self.latest();
        let items = (0..outfit.choices.len()).filter_map(|slot| outfit.item(slot));
        let mut pieces = items.flat_map(|item| &item.pieces);
        pieces.try_for_each(|piece| self.wardrobe.edition.streamer.preload(piece.sheet))
    }

    /// The same outfit in the wardrobe's latest edition.
    pub(super) fn latest(&self) -> Cow<'_, Self> {
        if !self.wardrobe.edition.is_outdated() {
            return Cow::Borrowed(self);
        }
        let original = self.original.clone().or_else(|| Some(Arc::new(self.clone())));
        let outfit = self.wardrobe.outfit_from(|edition, slot| self.choice_in(edition, slot));
        Cow::Owned(Self { original, ..outfit })
    }

    pub(super) fn renew(&mut self) {
        if let Cow::Owned(latest) = self.latest() {
            *self = latest;
        }
    }

    /// Whether both are in one edition, and alike.
    pub(super) fn is_same(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.wardrobe.edition, &other.wardrobe.edition)
            && self.choices == other.choices
    }

    /// What it wears in a slot of any edition, going by their numbers.
    fn choice_in(&self, edition: &Edition, index: usize) -> Choice {
        let chosen = self.original.as_deref().unwrap_or(self);
        let (old, slot) = (&chosen.wardrobe.edition, &edition.slots[index]);
        let was = old.slots.iter().position(|other| other.number == slot.number);
        let item = was.and_then(|was| chosen.item(was)).map(|item| item.number);
        let dye = was.and_then(|was| Some(old.dyes(was)[chosen.choices[was].dye?].number));
        let item = slot.items.iter().position(|other| Some(other.number) == item);
        let dye = edition.dyes(index).iter().position(|other| Some(other.number) == dye);
        Choice { item: item.or(slot.required.then_some(0)), dye }
    }

    pub(super) fn item(&self, slot: usize) -> Option<&Item> {
        self.choices[slot].item.map(|item| &self.wardrobe.edition.slots[slot].items[item])
    }

    pub(super) fn shown_dye(&self, slot: usize) -> Option<&Dye> {
        let slot = self.wardrobe.edition.slots[slot].dyed_like;
        self.choices[slot].dye.map(|dye| &self.wardrobe.edition.dyes(slot)[dye])
    }

    fn choice(&mut self, slot: usize) -> &mut Choice {
        self.original = None;
        &mut Arc::make_mut(&mut self.choices)[slot]
    }

    /// Takes in the field of the slot with this number.
    fn read(&mut self, number: u32, field: &str) -> Result {
        let whole = |digits: &str| match digits.parse::<u32>() {
            Ok(value) if !digits.starts_with('+') => Ok(value),
            _ => Err(Error::invalid(format!(
                "field {number} is not a number, or two with a dot between"
            ))),
        };
        let (item, dye) = field.split_once('.').unwrap_or((field, "0"));
        let (item, dye) = (whole(item)?, whole(dye)?);
        if (item, dye) == (0, 0) {
            return Ok(());
        }
        let edition = &self.wardrobe.edition;
        let index = edition.slots.iter().position(|slot| slot.number == number);
        let index = index.ok_or_else(|| Error::not_found(format!("there is no slot {number}")))?;
        let slot = &edition.slots[index];
        let known = |what: &str, wanted: u32, found: Option<usize>| match found {
            None if wanted != 0 => {
                Err(Error::not_found(format!("slot {:?} has no {what} {wanted}", slot.name)))
            }
            found => Ok(found),
        };
        let choice = Choice {
            item: known("option", item, slot.items.iter().position(|one| one.number == item))?,
            dye: known("dye", dye, edition.dyes(index).iter().position(|one| one.number == dye))?,
        };
        *self.choice(index) = choice;
        Ok(())
    }
}

fn may_not_be_empty(slot: &Slot) -> Error {
    Error::invalid(format!("slot {:?} may not be empty", slot.name))
}

/// With `or_none`, `None` comes after the last of `count`.
fn step(from: Option<usize>, steps: i32, count: usize, or_none: bool) -> Option<usize> {
    let stops = count as i64 + i64::from(or_none);
    let to = (from.unwrap_or(count) as i64 + i64::from(steps)).rem_euclid(stops) as usize;
    (to < count).then_some(to)
}

impl PartialEq for Outfit {
    fn eq(&self, other: &Self) -> bool {
        self.latest().is_same(&other.latest())
    }
}

impl Eq for Outfit {}

impl fmt::Display for Outfit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let outfit = self.latest();
        let (edition, mut fields) = (&outfit.wardrobe.edition, [(0, 0); Wardrobe::SLOTS]);
        for (index, slot) in edition.slots.iter().enumerate() {
            let dye = outfit.choices[index].dye.map_or(0, |dye| edition.dyes(index)[dye].number);
            fields[slot.number as usize - 1] =
                (outfit.item(index).map_or(0, |item| item.number), dye);
        }
        let last = fields.iter().rposition(|&field| field != (0, 0)).unwrap_or(0);
        for (index, (item, dye)) in fields[..=last].iter().enumerate() {
            write!(f, "{}{item}", if index == 0 { "" } else { "-" })?;
            if *dye != 0 {
                write!(f, ".{dye}")?;
            }
        }
        Ok(())
    }
}

impl fmt::Debug for Outfit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Outfit({self})")
    }
}
