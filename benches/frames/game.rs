//! The example game's busiest frame: a map, 200 characters, 20,000 shots and text, at 640x360.

#[path = "../../examples/siege/game/mod.rs"]
#[allow(dead_code, reason = "the game is drawn here, not played")]
mod siege;

use std::time::Instant;

use quarrel::{Canvas, Mode, Renderer, Result};

pub fn run() -> Result {
    let yardstick = crate::reference_on_light_ms()?;
    for (mode, light) in
        [Mode::Cpu, Mode::Gpu].into_iter().flat_map(|mode| [(mode, "unlit"), (mode, "at dusk")])
    {
        let (mut game, mut scene) = siege::Siege::new([640, 360])?;
        game.dusk.take_if(|_| light == "unlit");
        game.flood()?;
        let (mut renderer, mut canvas, mut frames) =
            (Renderer::new(mode)?, Canvas::new(), (0..60).cycle());
        for frame in 0..60 {
            scene.clear();
            game.draw(&mut scene, f64::from(frame) / 60.0)?;
            renderer.prepare(&scene)?;
        }
        let ms = crate::median_ms(|| {
            let start = Instant::now();
            scene.clear();
            game.draw(&mut scene, f64::from(frames.next().unwrap_or(0)) / 60.0)?;
            renderer.draw(&scene, &mut canvas)?;
            Ok(start.elapsed())
        })?;
        let drawer = renderer.stats().renderer;
        println!(
            "{mode} ({drawer}), {light}: {ms:.2} ms, {:.2} of the {yardstick:.1} ms that the reference takes on light",
            ms / yardstick
        );
    }
    Ok(())
}
