//! An outfit in a pose, drawn as one figure.

use std::borrow::Cow;
use std::sync::Arc;

use glam::{DVec2, UVec2};

use super::motion::{Compass, Stance};
use super::wardrobe::{Item, Piece, position};
use crate::{
    Availability, Dressing, Error, IntoPoint, Outfit, Part, Result, Rotation, Scene, Sprite,
    Wardrobe, limits,
};

/// Someone who wears an [`Outfit`], faces some way and plays an animation. It owns no art: its layers
/// come from sheets that all characters share.
///
/// ```no_run
/// # use quarrel::*;
/// # let atlas = Atlas::new();
/// # let (streamer, mut scene) = (Streamer::new(&atlas, 32 << 20), Scene::new(&atlas, [320, 180])?);
/// let wardrobe = Wardrobe::open(&streamer, "art/wardrobe.json")?;
/// let mut hero = Character::new(wardrobe.outfit("2.1-1-3-1-4.2")?);
/// hero.face([-1.0, 1.0]);
/// hero.play("walk", 0.25)?;
/// scene.draw_character(hero.sprite().at([160.0, 90.0]), &mut hero)?;
/// # Ok::<(), quarrel::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Character {
    outfit: Outfit,
    /// In the edition of `outfit`.
    stance: Stance,
    /// The way that it was asked to face, which each animation comes as near to as it can.
    toward: DVec2,
    /// How far into its animation it is.
    seconds: f64,
    /// The outfit and the pose in which it was last drawn, both in the edition of that time.
    shown: Option<(Outfit, Stance)>,
}

impl Character {
    /// It faces down, or as nearly as it can, at the start of the wardrobe's first animation.
    pub fn new(mut outfit: Outfit) -> Self {
        outfit.renew();
        let first = &outfit.wardrobe.edition.motions[0];
        let place = UVec2::new(first.columns.at(0.0), 0);
        let stance = Stance { motion: 0, place, drawn: Compass::Down, mirrored: false };
        let stance = first.turn(stance, DVec2::Y);
        Self { stance, outfit, toward: DVec2::Y, seconds: 0.0, shown: None }
    }

    /// Takes an outfit into the wardrobe's latest edition, with the same animation and direction.
    /// If that animation has gone, it plays the first.
    fn put_on(&mut self, mut outfit: Outfit) {
        outfit.renew();
        let (old, new) = (&self.outfit.wardrobe.edition, &outfit.wardrobe.edition);
        if !Arc::ptr_eq(old, new) {
            let index = new.motion(&old.motions[self.stance.motion].name).unwrap_or(0);
            let motion = &new.motions[index];
            self.stance = motion.turn(Stance { motion: index, ..self.stance }, self.toward);
            self.stance.place.x = motion.columns.at(self.seconds);
        }
        self.outfit = outfit;
    }

    /// Follows any reload of the manifest.
    fn renew(&mut self) {
        if self.outfit.wardrobe.edition.is_outdated() {
            self.put_on(self.outfit.clone());
        }
    }

    fn latest(&self) -> Cow<'_, Self> {
        let mut latest = Cow::Borrowed(self);
        if self.outfit.wardrobe.edition.is_outdated() {
            latest.to_mut().renew();
        }
        latest
    }

    /// What it was last asked to wear.
    pub fn outfit(&self) -> &Outfit {
        &self.outfit
    }

    /// What it wore when it was last drawn.
    pub fn shown_outfit(&self) -> Option<&Outfit> {
        self.shown.as_ref().map(|(outfit, _)| outfit)
    }

    /// Changes its clothes. It is drawn in the old ones until all of the new ones can be.
    pub fn dress(&mut self, outfit: Outfit) -> Result {
        if outfit.wardrobe != self.outfit.wardrobe {
            return Err(Error::stale(format!("outfit {outfit} is from another wardrobe")));
        }
        self.put_on(outfit);
        Ok(())
    }

    /// Turns to the direction nearest to a vector, such as its velocity. A vector of zero, or one
    /// that is not finite, leaves it as it is.
    pub fn face<K>(&mut self, toward: impl IntoPoint<K>) {
        self.renew();
        let toward = toward.into_point();
        if toward.is_finite() && toward != DVec2::ZERO {
            self.toward = toward;
            self.stance =
                self.outfit.wardrobe.edition.motions[self.stance.motion].turn(self.stance, toward);
        }
    }

    /// The direction that it shows, as a vector of length 1.
    pub fn facing(&self) -> DVec2 {
        self.latest().stance.facing().vector()
    }

    /// Poses it `seconds` after the start of an animation.
    pub fn play(&mut self, animation: &str, seconds: f64) -> Result {
        self.renew();
        let index = self.outfit.wardrobe.edition.motion(animation)?;
        let motion = &self.outfit.wardrobe.edition.motions[index];
        if index != self.stance.motion {
            self.stance = motion.turn(Stance { motion: index, ..self.stance }, self.toward);
        }
        (self.stance.place.x, self.seconds) = (motion.columns.at(seconds), seconds);
        Ok(())
    }

    /// A sprite with the wardrobe's cell and pivot, to place and hand to [`Scene::draw_character`].
    pub fn sprite(&self) -> Sprite {
        Sprite::new(self.outfit.wardrobe.edition.cell)
    }

    /// Where an attachment point is in the world, if the character is drawn as `sprite`. It is
    /// `None` if this outfit has no such point in this pose. It does not depend on what has loaded.
    pub fn point(&self, name: &str, sprite: Sprite) -> Result<Option<DVec2>> {
        let latest = self.latest();
        let (outfit, stance) = (&latest.outfit, latest.stance);
        let edition = &outfit.wardrobe.edition;
        let hidden = outfit.hidden(stance);
        let worn = (0..edition.slots.len()).filter_map(|slot| outfit.seen(slot, hidden));
        let worn = worn.filter(|item| item.shows_in(stance.motion));
        let mut points = edition.points.iter().chain(worn.flat_map(|item| &item.points));
        let Some(point) = points.rfind(|point| point.name == name && point.when.holds(stance))
        else {
            let known = edition.point_names.iter().map(String::as_str);
            return position("point", known, name).map(|_| None);
        };
        posed(sprite, stance).to_world(point.at, edition.pivot).map(Some)
    }
}

/// A mirrored direction is a flip about the pivot, so the feet stay where they are.
fn posed(sprite: Sprite, stance: Stance) -> Sprite {
    sprite.flip_x(sprite.settings().flip_x != stance.mirrored)
}

impl Outfit {
    /// A bit for each slot that is hidden. An item that lacks the animation hides nothing.
    fn hidden(&self, stance: Stance) -> u128 {
        let items = (0..self.wardrobe.edition.slots.len()).filter_map(|slot| self.item(slot));
        let hiding = items.filter(|item| item.hides != 0 && item.shows_in(stance.motion));
        hiding.fold(0, |hidden, item| hidden | item.hides)
    }

    fn seen(&self, slot: usize, hidden: u128) -> Option<&Item> {
        self.item(slot).filter(|_| hidden >> slot & 1 == 0)
    }

    /// Asks the streamer for its layers in a stance, and writes them to the start of `parts`. Also
    /// gives their number.
    fn gather(
        &self,
        stance: Stance,
        parts: &mut [Part; limits::PARTS],
    ) -> Result<(Availability, usize)> {
        let edition = &self.wardrobe.edition;
        let mut layers = self.layers(stance).peekable();
        let Some((_, first)) = layers.peek() else { return Ok((Availability::Ready, 0)) };
        let (mut sheets, mut count) = ([first.sheet; limits::PARTS], 0);
        for (slot, piece) in layers {
            if count == limits::PARTS {
                let (count, allowed) = (self.layers(stance).count(), format!("at most {count}"));
                return Err(Error::out_of_range("the outfit's number of layers", count, allowed));
            }
            let palette = self.shown_dye(slot).map(|dye| dye.palette);
            parts[count] = Part { offset: piece.offset, palette, ..edition.cell.into() };
            sheets[count] = piece.sheet;
            count += 1;
        }
        let frames = &mut [edition.cell; limits::PARTS][..count];
        let availability = edition.streamer.cells(&sheets[..count], stance.place, frames)?;
        parts.iter_mut().zip(frames).for_each(|(part, frame)| part.frame = *frame);
        Ok((availability, count))
    }

    /// Each piece that shows, with its slot, from back to front.
    fn layers(&self, stance: Stance) -> impl Iterator<Item = (usize, &Piece)> {
        let slots = self.wardrobe.edition.slots.len();
        let mut order: [u8; 2 * Wardrobe::SLOTS] = std::array::from_fn(|layer| layer as u8);
        for rule in self.wardrobe.edition.moves.iter().filter(|rule| rule.when.holds(stance)) {
            let place = |layer: u8| order.iter().position(|&other| other == layer).unwrap_or(0);
            let (from, to) = (place(rule.layer), place(rule.beside) + usize::from(rule.over));
            if from < to {
                order[from..to].rotate_left(1);
            } else {
                order[to..=from].rotate_right(1);
            }
        }
        let hidden = self.hidden(stance);
        order.into_iter().take(2 * slots).map(usize::from).filter_map(move |layer| {
            let (slot, behind) = if layer < slots { (layer, true) } else { (layer - slots, false) };
            Some((slot, self.seen(slot, hidden)?.piece(stance.motion, behind)?))
        })
    }
}

impl Scene {
    /// Draws a character as one figure, placed and styled by `sprite`, which starts as
    /// [`Character::sprite`]. It never draws part of an outfit: until every sheet is in, it draws the
    /// outfit that it last drew, and for a new character, nothing.
    ///
    /// If a load fails and an earlier outfit is drawn instead, the streamer's
    /// [update](crate::Streamer::update) gives the failure. After an error the scene is as it was.
    pub fn draw_character(
        &mut self,
        sprite: Sprite,
        character: &mut Character,
    ) -> Result<Dressing> {
        if character.outfit.wardrobe.edition.atlas != *self.atlas() {
            return Err(Error::stale("the character's wardrobe streams into another atlas"));
        }
        self.atomically(|scene| {
            character.with_figure(sprite, |sprite, parts| scene.draw_figure(sprite, parts))
        })
    }
}

impl Character {
    /// Hands `draw` the figure that [`Scene::draw_character`] would draw, if there is one.
    pub fn with_figure(
        &mut self,
        sprite: Sprite,
        draw: impl FnOnce(Sprite, &[Part]) -> Result,
    ) -> Result<Dressing> {
        self.renew();
        let Self { outfit, stance, shown, .. } = self;
        let edition = &outfit.wardrobe.edition;
        let mut room = [Part::from(edition.cell); limits::PARTS];
        let mut count = 0;
        let mut gather = |outfit: &Outfit, stance| {
            let availability;
            (availability, count) = outfit.gather(stance, &mut room)?;
            Ok(availability)
        };
        // Once there is something else to show, a failed load does not fail the draw.
        let reported = |failure| {
            edition.streamer.report(failure);
            Availability::Failed
        };

        let wanted = match gather(outfit, *stance) {
            Err(failure) if shown.is_some() && is_failed_load(&failure) => reported(failure),
            wanted => wanted?,
        };
        let drawn = match (wanted, &*shown) {
            (Availability::Ready, _) => Some(*stance),
            // The old outfit goes on moving if it can, and otherwise holds its last pose.
            (_, Some((old, then))) => {
                let can_move = Arc::ptr_eq(&old.wardrobe.edition, edition) && !old.is_same(outfit);
                let poses = [*stance, *then].into_iter().skip(usize::from(!can_move));
                let mut drawn = None;
                for pose in poses {
                    match gather(old, pose) {
                        Ok(Availability::Ready) => {
                            drawn = Some(pose);
                            break;
                        }
                        Err(failure) if is_failed_load(&failure) => _ = reported(failure),
                        other => _ = other?,
                    }
                }
                drawn
            }
            (_, None) => None,
        };

        if let Some(pose) = drawn {
            draw(posed(sprite, pose), &room[..count])?;
            if sprite.settings().rotation == Rotation::Clean {
                // Clean rotation may have added its hints to the atlas.
                edition.streamer.evict();
            }
            match shown {
                Some((old, then)) if wanted != Availability::Ready || old.is_same(outfit) => {
                    *then = pose
                }
                _ => *shown = Some((outfit.clone(), pose)),
            }
        }
        Ok(match wanted {
            Availability::Ready => Dressing::Done,
            Availability::Loading => Dressing::Loading,
            Availability::Failed => Dressing::Failed,
        })
    }
}

/// A streamer names the file in every failure to load.
fn is_failed_load(error: &Error) -> bool {
    matches!(error, Error::File { .. })
}
