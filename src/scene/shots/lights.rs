//! The lights that shots carry, and shots that cast.

use std::sync::Arc;

use glam::{DVec2, IVec2, UVec2};

use super::looks::LookInfo;
use crate::draw::aging::Kind;
use crate::draw::block::fresh_stamp;
use crate::draw::flight::{UNTURNED, fly};
use crate::draw::pass::{Resident, ResidentItems};
use crate::draw::records::*;
use crate::draw::tables::{ArtTable, Entry};
use crate::math::fixed::SCALE_ONE;
use crate::math::quantize::{LEAST_SCALE, STEPS_PER_RADIAN};
use crate::scene::CurrentLayer;
use crate::scene::lights::{Beam, Caster, Crowd, Glimmer, Source, frame_of};
use crate::scene::recording::sort_key;
use crate::scene::sprite::check_span;
use crate::{Color, Light, Pool, Result, Scene, limits};

/// A look's light.
#[derive(Clone)]
pub(super) enum Carried {
    /// Renderers fly it, as this picture.
    Picture { picture: Entry, is_round: bool },
    /// The host flies it, and draws a light for each shot.
    Light(Arc<Light>),
}

impl Carried {
    pub fn new(light: &Light) -> Result<Self> {
        light.beam.check()?;
        light.shape.map(|shape| shape.spot().and(shape.appearance(0, 0))).transpose()?;
        Ok(match light.picture() {
            Some(picture) => Self::Picture { picture, is_round: light.beam.cone.is_none() },
            None => Self::Light(Arc::new(*light)),
        })
    }
}

/// A pool's looks, row for row, with the pictures of their lights in place of their art.
pub(super) struct LitLooks {
    details: Arc<Vec<Row>>,
    stamp: u64,
    art: Arc<ArtTable>,
    needs: u32,
}

impl LitLooks {
    fn of(pool: &Pool) -> Self {
        let (mut details, mut needs) = (pool.view.details().to_vec(), 0);
        let mut entries = vec![Entry::new(frame_of(UVec2::ZERO, IVec2::ZERO), None)];
        for LookInfo { row, light, .. } in &pool.looks {
            let (mut frame, mut turning) = (0, UNTURNED);
            if let Some(Carried::Picture { picture, is_round }) = light {
                // Turning would only make a round light shimmer.
                (frame, turning) = (entries.len() as u32, if *is_round { UNTURNED } else { 0 });
                entries.push(picture.clone());
            }
            let kind: Kind = bytemuck::cast(details[*row as usize]);
            let flags = kind.flags & DETAILED | ADD;
            let least_growth = (LEAST_SCALE * UNGROWN).div_ceil(SCALE_ONE);
            details[*row as usize] =
                bytemuck::cast(Kind { flags: flags | turning, least_growth, ..kind });
            let step: [Row; 2] = [
                bytemuck::cast(Shape::plain(frame)),
                bytemuck::cast(Style { frame, ..Style::default() }),
            ];
            let steps = step[..1 + usize::from(flags & STYLED != 0)].iter().cycle();
            let count = kind.steps as usize * (1 + usize::from(flags & STYLED != 0));
            details[*row as usize + 1..][..count]
                .iter_mut()
                .zip(steps)
                .for_each(|(row, new)| *row = *new);
            needs |= flags;
        }
        let art = Arc::new(ArtTable { entries, parts: Vec::new() });
        Self { details: Arc::new(details), stamp: fresh_stamp(), art, needs }
    }
}

impl Scene {
    /// Records the lights of a pool's shots, and those of them that cast. `needs` are the pool's.
    pub(super) fn light_pool(
        &mut self,
        pool: &Pool,
        (art, needs): (&Arc<ArtTable>, u32),
        now: i64,
        layer: &CurrentLayer,
    ) -> Result {
        if self.lighting.is_none() || self.layer(layer.number).camera_factor == DVec2::ZERO {
            return Ok(());
        }
        let (mut has_pictures, mut is_flown_here) = (false, false);
        for look in pool.looks.iter().filter(|look| look.may_be_alive(now)) {
            if let Some(Carried::Picture { picture, .. }) = &look.light {
                check_span(&picture.frame, &Shape::plain(0).grown(look.largest_growth()?))?;
                has_pictures = true;
            }
            is_flown_here |= look.casts || matches!(look.light, Some(Carried::Light(_)));
        }
        if has_pictures {
            let (looks, mut view) =
                (pool.lit_looks.get_or_init(|| LitLooks::of(pool)), pool.view.clone());
            (view.details, view.details_stamp) = (looks.details.clone(), looks.stamp);
            let (family, art, needs) =
                (view.family.clone(), looks.art.clone(), looks.needs | needs & AGING);
            let resident = Resident { family, items: ResidentItems::Pool(view), art, needs };
            let slots = pool.ranges_shown(now).collect();
            self.recording.lights.glimmers.push(Glimmer {
                resident,
                camera: layer.camera,
                now,
                slots,
            });
        }
        if is_flown_here { self.fly_lights(pool, art, now, layer) } else { Ok(()) }
    }

    fn fly_lights(
        &mut self,
        pool: &Pool,
        art: &Arc<ArtTable>,
        now: i64,
        layer: &CurrentLayer,
    ) -> Result {
        let mut casters = Vec::new();
        for flight in pool.ranges_shown(now).flatten().map(|slot| pool.view.flight(slot)) {
            let Some(pose) = fly(&flight, pool.view.details(), now, layer.camera) else { continue };
            let look = &pool.looks[pool.look_of(&flight)];
            if look.casts {
                let position = pose.position + layer.camera;
                let foot = Some(sort_key(position.y, look.sort_offset) >> 6);
                casters.push(Caster { pose: Pose { position, ..pose }, foot });
            }
            if let Some(Carried::Light(light)) = &look.light {
                self.carry(light, &pose)?;
            }
        }
        if !casters.is_empty() {
            self.add_crowd(Arc::new(Crowd::new(art, &pool.view.details, casters)), layer);
        }
        Ok(())
    }

    /// Records a light that is moved, turned, tinted and scaled as a shot is.
    fn carry(&mut self, Light { beam, shape }: &Light, pose: &Pose) -> Result {
        let (angle, growth) =
            (f64::from(pose.angle) / STEPS_PER_RADIAN, f64::from(pose.growth) / f64::from(UNGROWN));
        let beam = Beam {
            at: pose.position.as_dvec2(),
            radius: (beam.radius * growth).min(limits::LIGHT_RADIUS),
            color: beam.color.tinted(Color::from_word(pose.tint)),
            cone: beam.cone.map(|[direction, width]| [direction + angle, width]),
            ..*beam
        };
        match shape {
            None => self.add_source(Source { beam, shape: None }),
            Some(it) => self.add_shaped(beam, &it.angle(it.angle + angle).scale(it.scale * growth)),
        }
    }
}
