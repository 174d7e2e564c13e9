//! Puts a pool in a scene.

use super::CHUNK;
use crate::draw::flight::fly;
use crate::draw::records::{STYLED, Shape, Style, unpair};
use crate::math::quantize;
use crate::scene::lower::Spot;
use crate::scene::recording::{Depth, PoolDraw, Source, needs_of};
use crate::scene::sprite::{Appearance, check_span};
use crate::{Error, Pool, Result, Scene};

/// Past this many pools in a scene, small ones are drawn as sprites. Each pool that stays on the GPU
/// costs a draw and 64 KiB, which a few shots do not repay.
const MANY_POOLS: usize = 64;

impl Scene {
    /// Draws the pool's shots as they are at `time`, in slot order. Later changes to the pool do
    /// not affect this scene.
    ///
    /// It takes the same time for any number of shots, except in a y-sorted layer or under a clip
    /// rectangle, where each shot costs what a sprite does. So do the shots of a small pool after
    /// a scene's 64th.
    pub fn draw_pool(&mut self, pool: &Pool, time: f64, layer: i32) -> Result {
        if pool.atlas() != self.atlas() {
            return Err(Error::invalid("the pool and the scene use different atlases"));
        }
        let now = quantize::ticks("the time", time)?;
        let current = self.enter_layer(layer)?;
        let (needs, texels) = self.see_looks(pool, now)?;
        let slots = pool.view.slots_alive(now);
        if slots.is_empty() {
            return Ok(());
        }
        let draw = PoolDraw { view: pool.view.clone(), now, camera: current.camera, needs };
        let one_of_many = self.recording.pools.len() >= MANY_POOLS && slots.len() < CHUNK;
        if current.y_sort || self.clip.is_some() || one_of_many {
            return self.draw_as_sprites(&draw, layer, current.y_sort);
        }
        let recording = &mut self.recording;
        recording.enter(Depth::new(layer, 0), Source::Pool(recording.pools.len() as u32));
        recording.pools.push(draw);
        recording.needs |= needs;
        recording.area += slots.len() as u64 * u64::from(texels);
        Ok(())
    }

    /// Pins the art of the looks that may be alive. Gives their needs and their largest area.
    fn see_looks(&mut self, pool: &Pool, now: i64) -> Result<(u32, u32)> {
        let (mut needs, mut texels) = (0, 0);
        for look in
            pool.looks.iter().filter(|look| look.last_death.iter().any(|&death| death > now))
        {
            look.palette.map(|key| self.recording.share(key));
            for &key in look.frames.iter() {
                // The art may have been replaced since the look was made.
                let entry = self.recording.share(key);
                self.recording.ready(key.slot, look.flags)?;
                check_span(&entry, &look.shape)?;
                texels = texels.max(unpair(entry.size).element_product());
                for (death, tint) in look.last_death.into_iter().zip([u32::MAX, 0]) {
                    needs |=
                        if death > now { needs_of(look.flags | entry.flags(), tint) } else { 0 };
                }
            }
        }
        Ok((needs, texels))
    }

    fn draw_as_sprites(&mut self, draw: &PoolDraw, layer: i32, y_sort: bool) -> Result {
        let PoolDraw { view, now, camera, .. } = draw;
        let details = view.details();
        for slot in view.slots_alive(*now) {
            let Some(pose) = fly(view.flight(slot), details, *now, *camera) else { continue };
            let shape: Shape = bytemuck::cast(details[pose.index as usize]);
            let styled = pose.flags & STYLED != 0;
            let style = if styled {
                bytemuck::cast(details[pose.index as usize + 1])
            } else {
                Style::default()
            };
            let y = if y_sort { (pose.position.y + camera.y) * 64 } else { 0 };
            let spot = Spot {
                position: pose.position,
                angle: pose.angle,
                tint: pose.tint,
                depth: Depth::new(layer, y),
                source: Source::Sprites,
                id: None,
            };
            let entry = self.recording.pinned(shape.frame);
            let appearance = Appearance { flags: pose.flags, shape, style };
            if self.can_show(&spot, &appearance, &entry)? {
                self.emit_detailed(&spot, appearance, &entry)?;
                let instance = self.recording.instances.len() as u32 - 1;
                self.recording.shot_ids.push((instance, view.id_at(slot)));
            }
        }
        Ok(())
    }
}
