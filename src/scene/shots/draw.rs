//! Puts a pool in a scene.

use std::sync::Arc;

use crate::draw::flight::fly;
use crate::draw::pass::{Resident, ResidentItems, Setting};
use crate::draw::records::{AGING, SHAPE_MODE_SHIFT};
use crate::draw::slots::{BASIC_ROWS, CHUNK};
use crate::draw::tables::{ArtTable, Details};
use crate::math::quantize;
use crate::scene::CurrentLayer;
use crate::scene::recording::{Depth, sort_key};
use crate::scene::sprite::Appearance;
use crate::{Error, Pick, Pool, Result, Scene};

/// Past this many pools and batches in a scene, small pools are drawn as sprites. Each pool that
/// stays on the GPU can cost a draw, which a few shots do not repay.
const MANY_RESIDENTS: usize = 64;

impl Scene {
    /// Draws the pool's shots as they are at `time`, in slot order. Later changes to the pool do
    /// not affect this scene.
    ///
    /// It takes one step for each unbroken stretch of living shots, however long. In a y-sorted layer,
    /// each shot costs what a sprite does. So do the shots of a small pool after a scene's 64th.
    pub fn draw_pool(&mut self, pool: &Pool, time: f64, layer: i32) -> Result {
        if pool.atlas() != self.atlas() {
            return Err(Error::stale("the pool and the scene use different atlases"));
        }
        let (now, (art, _)) = (quantize::ticks("the time", time)?, pool.art.table()?);
        let (needs, pixels) = pool.needs_at(now, &art)?;
        self.atomically(|scene| {
            let current = scene.enter_layer(layer, false)?;
            scene.light_pool(pool, (&art, needs), now, &current)?;
            let is_own =
                current.y_sort || scene.effect.is_some() || scene.needs_own_sprites(layer, &art);
            let (recording, mut ranges) = (&mut scene.recording, pool.ranges_shown(now).peekable());
            let one_of_many = recording.residents.len() >= MANY_RESIDENTS
                && pool.ranges_shown(now).flatten().nth(CHUNK - 1).is_none();
            if ranges.peek().is_none() || one_of_many || is_own {
                return scene.draw_as_sprites(pool, &art, now, current);
            }
            let (family, items) =
                (pool.view.family.clone(), ResidentItems::Pool(pool.view.clone()));
            let setting = recording.settings[current.setting as usize];
            let setting = Setting { camera: current.camera, now, ..setting };
            let setting = recording.add_resident(Resident { family, items, art, needs }, setting);
            for slots in ranges {
                recording.totals.touched += slots.len() as u64 * u64::from(pixels);
                recording.enter(Depth::new(layer, 0), setting, slots);
            }
            Ok(())
        })
    }

    fn draw_as_sprites(
        &mut self,
        pool: &Pool,
        art: &Arc<ArtTable>,
        now: i64,
        layer: CurrentLayer,
    ) -> Result {
        let (view, tables) = (&pool.view, art.tables(pool.view.details()));
        self.adopted.clear();
        for slot in pool.ranges_shown(now).flatten() {
            let flight = view.flight(slot);
            let Some(pose) = fly(&flight, view.details(), now, layer.camera) else { continue };
            let key = if layer.y_sort {
                let sort_offset = pool.looks[pool.look_of(&flight)].sort_offset;
                sort_key(pose.position.y + layer.camera.y, sort_offset)
            } else {
                0
            };
            let name = Some(Pick::Shot(view.id_at(slot)));
            if let Some(effect) = self.effect.clone() {
                self.emit_item_with(&effect, (pose, art, view.details()), (key, name), &layer)?;
                continue;
            }
            let Details { shape, style, .. } = tables.details_of(&pose);
            let appearance =
                self.adopt_appearance(art, Appearance { flags: pose.flags, shape, style })?;
            if self.shows(pose.position, &appearance, layer.area) {
                self.emit(pose, &appearance, Depth::new(layer.number, key), layer.setting, name)?;
            }
        }
        Ok(())
    }

    /// An appearance whose art is that of a pool or a batch, with the scene's own entries.
    #[inline(always)]
    pub(in crate::scene) fn adopt_appearance(
        &mut self,
        art: &ArtTable,
        appearance: Appearance,
    ) -> Result<Appearance> {
        let Appearance { flags, mut shape, mut style } = appearance;
        style.frame = self.adopt(art, shape.entry())?;
        shape.frame = style.frame | shape.mode() << SHAPE_MODE_SHIFT;
        if style.palette != 0 {
            style.palette = self.adopt(art, style.palette - 1)? + 1;
        }
        Ok(Appearance { flags, shape, style })
    }

    /// The scene's own entry for one of the pool's that is being drawn as sprites.
    #[inline]
    fn adopt(&mut self, art: &ArtTable, entry: u32) -> Result<u32> {
        if let Some(&own) = self.adopted.get(&entry) {
            return Ok(own);
        }
        let own = self.gallery.adopt(&art.entries[entry as usize])?;
        self.adopted.insert(entry, own);
        Ok(own)
    }
}

impl Pool {
    /// What the looks that may be alive ask of a renderer, and the most pixels that one touches.
    fn needs_at(&self, now: i64, art: &ArtTable) -> Result<(u32, u32)> {
        let has_extras = self.view.rows_per_shot() > BASIC_ROWS;
        let (mut all, mut pixels) = (if has_extras { AGING } else { 0 }, 0);
        for look in &self.looks {
            let (needs, touched) = look.needs_at(now, art)?;
            (all, pixels) = (all | needs, pixels.max(touched));
        }
        Ok((all, pixels))
    }
}
