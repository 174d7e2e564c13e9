//! An outfit in a pose, drawn as one figure.

use glam::{DVec2, UVec2};

use super::motion::{Compass, Stance};
use super::wardrobe::{Item, Piece, position};
use crate::draw::records::{FLIP_X, FLIP_Y};
use crate::math::fixed::{QUARTER_TURN, SCALE_ONE};
use crate::math::quantize;
use crate::{Dressing, Error, Outfit, Part, Result, Scene, Sprite, Wardrobe, limits};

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
    stance: Stance,
    /// The way that it was asked to face, which each animation comes as near to as it can.
    toward: DVec2,
    /// As it was last drawn.
    shown: Option<(Outfit, Stance)>,
}

impl Character {
    /// It faces down, or as nearly as it can, at the start of the wardrobe's first animation.
    pub fn new(outfit: Outfit) -> Self {
        let first = &outfit.wardrobe.0.motions[0];
        let place = UVec2::new(first.columns.at(0.0), 0);
        let stance = Stance { motion: 0, place, drawn: Compass::Down, mirrored: false };
        Self { stance: first.turn(stance, DVec2::Y), outfit, toward: DVec2::Y, shown: None }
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
        self.outfit = outfit;
        Ok(())
    }

    /// Turns to the direction nearest to a vector, such as its velocity. A vector of zero, or one
    /// that is not finite, leaves it as it is.
    pub fn face(&mut self, toward: impl Into<DVec2>) {
        let toward = toward.into();
        if toward.is_finite() && toward != DVec2::ZERO {
            self.toward = toward;
            self.stance =
                self.outfit.wardrobe.0.motions[self.stance.motion].turn(self.stance, toward);
        }
    }

    /// The direction that it shows, as a vector of length 1.
    pub fn facing(&self) -> DVec2 {
        self.stance.facing().vector()
    }

    /// Poses it `seconds` after the start of an animation.
    pub fn play(&mut self, animation: &str, seconds: f64) -> Result {
        let index = self.outfit.wardrobe.motion(animation)?;
        let motion = &self.outfit.wardrobe.0.motions[index];
        if index != self.stance.motion {
            self.stance = motion.turn(Stance { motion: index, ..self.stance }, self.toward);
        }
        self.stance.place.x = motion.columns.at(seconds);
        Ok(())
    }

    /// A sprite with the wardrobe's cell and pivot, to place and hand to [`Scene::draw_character`].
    pub fn sprite(&self) -> Sprite {
        Sprite::new(self.outfit.wardrobe.0.cell)
    }

    /// Where an attachment point is in the world, if the character is drawn as `sprite`. It is
    /// `None` if this outfit has no such point in this pose. It does not depend on what has loaded.
    pub fn point(&self, name: &str, sprite: Sprite) -> Result<Option<DVec2>> {
        let contents = &self.outfit.wardrobe.0;
        let hidden = self.outfit.hidden(self.stance);
        let worn = (0..contents.slots.len()).filter_map(|slot| self.outfit.seen(slot, hidden));
        let worn = worn.filter(|item| item.shows_in(self.stance.motion));
        let mut points = contents.points.iter().chain(worn.flat_map(|item| &item.points));
        let Some(point) = points.rfind(|point| point.name == name && point.when.holds(self.stance))
        else {
            let known = contents.point_names.iter().map(String::as_str);
            return position("point", known, name).map(|_| None);
        };
        let pivot = sprite.pivot.unwrap_or(contents.pivot);
        to_world(point.at, pivot, &posed(sprite, self.stance)).map(Some)
    }
}

/// A mirrored direction is a flip about the pivot, so the feet stay where they are.
fn posed(sprite: Sprite, stance: Stance) -> Sprite {
    Sprite { flags: sprite.flags ^ if stance.mirrored { FLIP_X } else { 0 }, ..sprite }
}

/// Where a point of the sprite's frame lands, by the rules of `draw::place`.
fn to_world(point: DVec2, pivot: DVec2, sprite: &Sprite) -> Result<DVec2> {
    let at = quantize::pixel("the position", sprite.at)?;
    let at = at + quantize::pixel("the offset", sprite.offset)?;
    let (pivot, angle) = (quantize::pivot(pivot)?, quantize::angle("the angle", sprite.angle)?);
    let Some(scale) = quantize::scale(sprite.scale)? else { return Ok(at.as_dvec2()) };

    // A pivot in the middle of a texel lands in the middle of a pixel, except at an even scale.
    let mut landing = pivot & 1;
    if angle.is_multiple_of(QUARTER_TURN) {
        landing *= glam::IVec2::from(scale.map(|k| i32::from(!k.is_multiple_of(2 * SCALE_ONE))));
        if angle & QUARTER_TURN != 0 {
            (landing.x, landing.y) = (landing.y, landing.x);
        }
    }
    let flip = [FLIP_X, FLIP_Y].map(|flag| if sprite.flags & flag == 0 { 1.0 } else { -1.0 });
    let arm = (point - pivot.as_dvec2() / 2.0) * DVec2::from(flip) * sprite.scale;
    let along = crate::math::fixed::direction(angle).as_dvec2() / f64::from(1 << 30);
    Ok(at.as_dvec2() + landing.as_dvec2() / 2.0 + along * arm.x + along.perp() * arm.y)
}

impl Outfit {
    /// A bit for each slot that is hidden. An item that lacks the animation hides nothing.
    fn hidden(&self, stance: Stance) -> u128 {
        let items = (0..self.wardrobe.0.slots.len()).filter_map(|slot| self.item(slot));
        let hiding = items.filter(|item| item.hides != 0 && item.shows_in(stance.motion));
        hiding.fold(0, |hidden, item| hidden | item.hides)
    }

    fn seen(&self, slot: usize, hidden: u128) -> Option<&Item> {
        self.item(slot).filter(|_| hidden >> slot & 1 == 0)
    }

    /// Each piece that shows, with its slot, from back to front.
    fn layers(&self, stance: Stance) -> impl Iterator<Item = (usize, &Piece)> {
        let slots = self.wardrobe.0.slots.len();
        let mut order: [u8; 2 * Wardrobe::SLOTS] = std::array::from_fn(|layer| layer as u8);
        for rule in self.wardrobe.0.moves.iter().filter(|rule| rule.when.holds(stance)) {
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
    /// If the streamer [waits](crate::Loading::Wait) and a load fails, the earlier outfit is drawn
    /// and the failure is returned, once.
    pub fn draw_character(
        &mut self,
        sprite: Sprite,
        character: &mut Character,
    ) -> Result<Dressing> {
        let Character { outfit, stance, shown, .. } = character;
        if outfit.wardrobe.0.atlas != *self.atlas() {
            return Err(Error::stale("the character's wardrobe streams into another atlas"));
        }
        let dressing = self.draw_if_loaded(sprite, outfit, *stance);
        match (&dressing, shown) {
            (Ok(Dressing::Done), Some((old, then))) if old == outfit => *then = *stance,
            (Ok(Dressing::Done), shown) => *shown = Some((outfit.clone(), *stance)),
            (_, Some((old, then))) => {
                // The old outfit goes on moving if it can, and otherwise holds its last pose.
                let moved = (old != outfit).then(|| self.draw_if_loaded(sprite, old, *stance));
                if matches!(moved, Some(Ok(Dressing::Done))) {
                    *then = *stance;
                } else {
                    self.draw_if_loaded(sprite, old, *then)?;
                    // Of two failures, one is returned and the streamer's update reports the other.
                    match moved {
                        Some(Err(second)) if dressing.is_err() => {
                            outfit.wardrobe.0.streamer.lock().report(second);
                        }
                        moved => _ = moved.transpose()?,
                    }
                }
            }
            (_, None) => {}
        }
        dressing
    }

    fn draw_if_loaded(
        &mut self,
        sprite: Sprite,
        outfit: &Outfit,
        stance: Stance,
    ) -> Result<Dressing> {
        let contents = &outfit.wardrobe.0;
        let mut cache = contents.streamer.lock();
        let (mut parts, mut count) = ([Part::from(contents.cell); limits::PARTS], 0);
        let mut dressing = Dressing::Done;
        for (slot, piece) in outfit.layers(stance) {
            let part = parts.get_mut(count).ok_or_else(|| {
                let (count, most) = (outfit.layers(stance).count(), limits::PARTS);
                Error::out_of_range(
                    "the outfit's number of layers",
                    count,
                    format!("at most {most}"),
                )
            })?;
            count += 1;
            match cache.cell(piece.sheet, stance.place)? {
                Some(frame) => {
                    let palette = outfit.shown_dye(slot).map(|dye| dye.palette);
                    *part = Part { frame, offset: piece.offset, mirrored: false, palette };
                }
                None if cache.has_failed(piece.sheet) => return Ok(Dressing::Failed),
                None => dressing = Dressing::Loading,
            }
        }
        if dressing == Dressing::Loading {
            outfit.layers(stance).for_each(|(_, piece)| cache.keep_decoded(piece.sheet));
            return Ok(dressing);
        }
        self.draw_figure(posed(sprite, stance), &parts[..count])?;
        if sprite.flags & crate::draw::records::CLEAN != 0 {
            // Its hints may be new.
            cache.make_room();
        }
        Ok(dressing)
    }
}
