//! Draws a picture with no window, and holds it against a golden image with no GPU.
//!
//!     cargo run --example headless

use quarrel::{Art, Atlas, Color, Grid, Mode, Renderer, Rotation, Scene, Sprite};

fn main() -> quarrel::Result {
    let atlas = Atlas::new();
    let items = atlas.add(&Art::open("assets/items.png")?.cut(Grid::new([16, 16]))?)?;
    let mut scene = Scene::new(&atlas, [288, 48])?;
    scene.set_background(Color::hex(0x56687e));
    for (rotation, y) in [(Rotation::Nearest, 12.0), (Rotation::Clean, 36.0)] {
        for (step, frame) in (0..12).zip([0, 5, 7].into_iter().flat_map(|frame| [frame; 4])) {
            let sprite = Sprite::new(items.frame(frame)?).at([12.0 + f64::from(step) * 24.0, y]);
            scene.draw(sprite.angle(0.25 + f64::from(step % 4) * 0.33).rotation(rotation))?;
        }
    }

    let path = std::env::temp_dir().join("quarrel-turns.png");
    let mut renderer = Renderer::new(Mode::Gpu)?;
    renderer.render(&scene)?.save(&path)?;
    println!("{} drew {}", renderer.stats().renderer, path.display());

    // In a game's tests the golden is a file that was looked at once and committed.
    quarrel::check_golden(&scene, &path)?;
    println!("The CPU draws the same bytes.");
    Ok(())
}
