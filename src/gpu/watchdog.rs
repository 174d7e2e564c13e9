//! Keeps from a graphics card any frame that might take it seconds.
//!
//! A system resets a card that stays busy for too long: Windows after two seconds. A frame cannot be
//! cut into several submissions, because the encoder may be the caller's. The limits are estimates
//! of what a slow card does in one second. Nothing resets a software driver, but its compiler has limits.

use wgpu::DeviceType;

use super::effort::{LOOPED, Loops};
use crate::draw::light::Lit;
use crate::draw::light::field::Field;
use crate::draw::page::Page;
use crate::draw::pass::{Items, Pass, Setting};
use crate::draw::records::{Pose, unpair};
use crate::draw::tables::{Details, Tables};
use crate::math::fixed::SCALE_ONE;

/// Texels fetched in all: 500 layers of 1920x1080, and on a discrete card 8,000.
const MOST_FETCHES: f64 = (1u64 << 30) as f64;
const MOST_ON_A_DISCRETE_CARD: f64 = 16.0 * MOST_FETCHES;
/// Steps of an effect that take about as long as one fetch and all that goes with it.
const STEPS_A_FETCH: f64 = 128.0;
/// Steps in one effect. A software driver compiles twice as many in half a minute, with gigabytes.
const LONGEST_IN_SOFTWARE: u32 = 2048;
/// Loads that one workgroup makes one after another, as it does for sprites piled on one tile.
const LONGEST_CHAIN: f64 = 5e6;
/// The items of a long run that are looked at, where a guess will do.
const SAMPLES: u32 = 256;

/// Why an adapter of this kind must not be given the frame, if it must not.
pub(crate) fn objection(pass: &Pass, kind: DeviceType) -> Option<&'static str> {
    let most = match kind {
        DeviceType::Cpu => {
            let is_long = pass.effects().any(|run| run.code.compiled.length > LONGEST_IN_SOFTWARE);
            return is_long.then_some("an effect is too long for a software driver to compile");
        }
        DeviceType::DiscreteGpu => MOST_ON_A_DISCRETE_CARD,
        _ => MOST_FETCHES,
    };
    let total = |measure: &dyn Fn(&Pass) -> f64| pass.with_surfaces().map(measure).sum::<f64>();
    let most = most - pass.effects().map(|run| run.work() as f64).sum::<f64>() / STEPS_A_FETCH;
    if most < 0.0 {
        return Some("the frame's effects may take so long that the system might reset the GPU");
    }
    let most = most - total(&|pass| pass.lit.as_ref().map_or(0.0, |lit| lamp_fetches(pass, lit)));
    if most < 0.0 {
        return Some("the frame has so many large lights that the system might reset the GPU");
    }
    let drawn = |measure: &dyn Fn(&Pass) -> f64| total(&|pass| measure(pass) * pictures(pass));
    // Each measure is slower than the last, and errs less on the high side.
    if drawn(&quick_bound) > most
        && drawn(&|pass| fetches(pass, SAMPLES)) > most
        && drawn(&|pass| fetches(pass, u32::MAX)) > most
    {
        return Some("the frame has so many large sprites that the system might reset the GPU");
    }
    (drawn(&longest_chain) > LONGEST_CHAIN)
        .then_some("so many sprites lie on one spot that the system might reset the GPU")
}

/// How many times its sprites are drawn: once, and again for each twin.
fn pictures(pass: &Pass) -> f64 {
    let twins = pass.lit.iter().flat_map(|lit| Page::flat(pass).twins(lit));
    1.0 + twins.flatten().count() as f64
}

/// A lamp costs each pixel of its tiles about as much as a sprite does.
fn lamp_fetches(pass: &Pass, lit: &Lit) -> f64 {
    let Field { tiles, lists, words, .. } = &*lit.field;
    let starts = &words.words()[*lists as usize..];
    let mean = f64::from(starts[tiles.len()] - starts[0]) / tiles.len() as f64;
    mean * f64::from(lit.lights_per_pixel()) * pass.area().area() as f64
}

/// From the total that was kept while recording, which knows nothing of loops or of the canvas.
fn quick_bound(pass: &Pass) -> f64 {
    let zoomed = pass.touched as f64 * pass.zoom.factor.max(1.0).powi(2);
    if pass.needs & LOOPED == 0 { zoomed } else { f64::INFINITY }
}

/// The texels that the pass fetches, from every sprite and from so many shots of each run.
fn fetches(pass: &Pass, shots: u32) -> f64 {
    let (page, mut total) = (Page::flat(pass), 0.0);
    for run in page.runs {
        let (setting, count) = (page.setting(run), run.items.len() as u32);
        let source = pass.source(setting.source);
        let taken = if matches!(source.items, Items::Shots(_)) { count.min(shots) } else { count };
        let items = spread(count, taken).map(|index| run.items.start + index);
        let poses = items.filter_map(|item| source.pose_of_item(setting, item));
        let each =
            |pose| pixels(&page, setting, &pose, &source.tables) * taps(&pose, &source.tables);
        total += poses.map(each).sum::<f64>() * f64::from(count) / f64::from(taken.max(1));
    }
    total
}

/// About how many loads the busiest tile takes, judging by where some of the items lie.
fn longest_chain(pass: &Pass) -> f64 {
    /// Finding a sprite and reading its rows.
    const LOADS_A_SPRITE: f64 = 4.0;
    /// The log2 of the side of a spot, in pixels. It is twice the largest tile's.
    const SPOT_BITS: i32 = 6;
    let page = Page::flat(pass);
    let count = page.item_count() as u32;
    if count < 16 * SAMPLES {
        return 0.0;
    }
    let (mut runs, mut start) = (page.runs.iter().peekable(), 0);
    let mut spots = [([0; 2], 0.0); SAMPLES as usize];
    for (spot, place) in spots.iter_mut().zip(spread(count, SAMPLES)) {
        while let Some(run) = runs.next_if(|run| start + run.items.len() as u32 <= place) {
            start += run.items.len() as u32;
        }
        let Some(run) = runs.peek() else { break };
        let setting = page.setting(run);
        let source = pass.source(setting.source);
        if let Some(pose) = source.pose_of_item(setting, run.items.start + place - start) {
            let bounds =
                page.place_on_page(setting, &pose, &source.tables).bounds.intersection(page.area);
            // A workgroup draws 8x8 pixels at a time, and a tile is at most 16 of those.
            let turns =
                (bounds.area() as f64 / 64.0).ceil().min(16.0) * taps(&pose, &source.tables);
            *spot = ((bounds.min >> SPOT_BITS).into(), turns + LOADS_A_SPRITE * turns.min(1.0));
        }
    }
    spots.sort_unstable_by_key(|spot| spot.0);
    let piles = spots.chunk_by(|a, b| a.0 == b.0).map(|pile| pile.iter().map(|it| it.1).sum());
    piles.fold(0.0, f64::max) * f64::from(count) / f64::from(SAMPLES)
}

/// `taken` rising indices below `count`: one from each equal stretch, at a place that follows no
/// short pattern.
fn spread(count: u32, taken: u32) -> impl Iterator<Item = u32> {
    const GOLDEN_RATIO: u32 = 0x9e37_79b9;
    let stretch = count / taken.max(1);
    let within =
        move |index: u32| (u64::from(index.wrapping_mul(GOLDEN_RATIO)) * u64::from(stretch)) >> 32;
    (0..taken).map(move |index| index * stretch + within(index) as u32)
}

/// About how many pixels of the page an item touches.
#[inline]
fn pixels(page: &Page<'_>, setting: &Setting, pose: &Pose, tables: &Tables<'_>) -> f64 {
    /// Up to this many, placing it would cost more than the error matters.
    const FEW: f64 = 1024.0;
    let Details { shape, entry, .. } = tables.details_of(pose);
    let zoom = if setting.zoomed { page.pass.zoom.factor } else { 1.0 };
    let scale = glam::UVec2::from(shape.scale).as_dvec2() * zoom / f64::from(SCALE_ONE);
    let whole = (unpair(entry.frame.size).as_dvec2() * scale).element_product();
    if whole <= FEW {
        return whole;
    }
    whole
        .min(page.place_on_page(setting, pose, tables).bounds.intersection(page.area).area() as f64)
}

/// The most texels that one of its pixels fetches.
#[inline]
fn taps(pose: &Pose, tables: &Tables<'_>) -> f64 {
    Loops::of(pose, tables).map_or(1, Loops::fetches).into()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Atlas, Color, Image, Pool, Result, Scene, Shot, Sprite};

    /// Whether an integrated GPU is given a 1920x1080 frame of an 8x8 frame in these guises.
    fn is_drawn(count: u32, guise: impl Fn(u32, Sprite) -> Sprite) -> Result<bool> {
        let (mut scene, square) = stage()?;
        for index in 0..count {
            let at = [f64::from(index * 37 % 1920), f64::from(index * 101 % 1080)];
            scene.draw(guise(index, square.at(at)))?;
        }
        assert_eq!(objection(&scene.pass(), DeviceType::Cpu), None);
        Ok(objection(&scene.pass(), DeviceType::IntegratedGpu).is_none())
    }

    fn stage() -> Result<(Scene, Sprite)> {
        let atlas = Atlas::new();
        let frame = atlas.add_frame(&Image::from_fn([8, 8], |_| Color::WHITE)?.into(), 0.0)?;
        Ok((Scene::new(&atlas, [1920, 1080])?, Sprite::new(frame)))
    }

    fn layer(sprite: Sprite) -> Sprite {
        sprite.at([960.0, 540.0]).scale([4000.0; 2])
    }

    #[test]
    fn light_frames_stay_on_the_card() -> Result {
        assert!(is_drawn(400, |_, it| layer(it))?);
        assert!(is_drawn(1500, |_, it| it.scale([250.0, 0.25]).angle(0.6).flash(Color::WHITE))?);
        for backdrop in [0, 273, 546] {
            let guise = |index, it: Sprite| {
                if index == backdrop { layer(it) } else { it.flash(Color::WHITE) }
            };
            assert!(is_drawn(140_000, guise)?);
        }
        Ok(())
    }

    #[test]
    fn endless_frames_do_not() -> Result {
        assert!(!is_drawn(600, |_, it| layer(it))?);
        assert!(!is_drawn(150, |_, it| layer(it).outline(Color::BLACK))?);
        assert!(!is_drawn(3840, |index, it| if index % 3 == 0 { layer(it) } else { it })?);
        assert!(!is_drawn(300_000, |index, it| if index < 600 { layer(it) } else { it })?);
        assert!(!is_drawn(400_000, |_, it| it.at([90.0, 90.0]).scale([4.0; 2]))?);
        Ok(())
    }

    #[test]
    fn a_lit_frame_counts_its_twins() -> Result {
        for (lit, is_drawn) in [(true, true), (false, false)] {
            let (mut scene, square) = stage()?;
            scene.set_lighting(crate::Lighting::new(Color::BLACK))?;
            (0..400).try_for_each(|_| scene.draw(layer(square).lit(lit)))?;
            assert_eq!(objection(&scene.pass(), DeviceType::IntegratedGpu).is_none(), is_drawn);
        }
        Ok(())
    }

    #[test]
    fn a_software_driver_is_spared_a_long_effect_but_not_a_long_loop() -> Result {
        let turn = "x = sin(x) * 3.0 + x;";
        let looped = format!("for (var n = 0; n < 60; n++) {{ {turn} }}");
        for (statements, is_drawn) in [(looped.repeat(8), true), (turn.repeat(480), false)] {
            let wgsl = format!(
                "fn effect(t: Texel) -> vec4f {{ var x = t.at.x; {statements} return vec4(x); }}"
            );
            let (mut scene, square) = stage()?;
            scene.draw_with(&crate::Effect::new("long", &wgsl)?, square)?;
            assert_eq!(objection(&scene.pass(), DeviceType::Cpu).is_none(), is_drawn);
            assert_eq!(objection(&scene.pass(), DeviceType::IntegratedGpu), None);
        }
        Ok(())
    }

    #[test]
    fn a_pool_counts_by_its_shots_and_not_by_its_largest_look() -> Result {
        for (large, is_drawn) in [(1, true), (20_000, false)] {
            let (mut scene, square) = stage()?;
            let mut pool = Pool::new(scene.atlas(), 200_000)?;
            let looks = [pool.add_look(square)?, pool.add_look(square.scale([200.0; 2]))?];
            let at = |index: u32| [f64::from(index * 37 % 1920), f64::from(index * 101 % 1080)];
            let shot = |index| Shot::new(looks[usize::from(index < large)]).at(at(index));
            pool.spawn_all(0.0, (0..200_000).map(shot))?;
            scene.draw_pool(&pool, 0.0, 0)?;
            assert_eq!(objection(&scene.pass(), DeviceType::IntegratedGpu).is_none(), is_drawn);
        }
        Ok(())
    }
}
