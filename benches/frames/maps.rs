//! A 4096x4096 map against one the size of the screen, which shows the same tiles.

use std::time::Instant;

use quarrel::*;

use crate::median_ms;

const CANVAS: [u32; 2] = [640, 360];
/// Part of the way into a cell, in the middle of the large map.
const CAMERA: [f64; 2] = [32_773.0, 32_775.0];

/// Opaque ground, with a cut-out on every eighth cell.
fn map(atlas: &Atlas, sheet: &Sheet, cells: Rect) -> Result<Tilemap> {
    let mut map = Tilemap::new(atlas, [16, 16])?;
    map.add_sheet(sheet)?;
    let [ground, props] = ["ground", "props"].map(|name| map.add_layer(MapLayer::new(name)));
    for cell in cells.pixels() {
        let noise = (cell.y * 4096 + cell.x).cast_unsigned().wrapping_mul(0x9e37_79b9) >> 24;
        map.set(ground, cell, Tile::new(noise % 30))?;
        if noise < 32 {
            map.set(props, cell, Tile::new(30 + noise % 10))?;
        }
    }
    Ok(map)
}

pub fn run() -> Result {
    let atlas = Atlas::new();
    let art = Art::decode(include_bytes!("../../assets/town.png"))?;
    let sheet = atlas.add(&art.cut(Grid::new([16, 16]))?)?;
    let (mut scene, mut canvas) = (Scene::new(&atlas, CANVAS)?, Canvas::new());
    let mut renderer = Renderer::new(Mode::Cpu)?;
    scene.set_camera(Camera::at(CAMERA))?;

    let mut measure = |cells: Rect| {
        let map = map(&atlas, &sheet, cells)?;
        let mut time = |is_drawn: bool| {
            median_ms(|| {
                let start = Instant::now();
                scene.clear();
                scene.draw_map(&map, [0.0, 0.0], 0.0)?;
                if is_drawn {
                    renderer.draw(&scene, &mut canvas)?;
                }
                Ok(start.elapsed())
            })
        };
        Ok::<_, Error>([time(false)?, time(true)?])
    };
    let small = measure(Rect::new(2048, 2048, 41, 23))?;
    let large = measure(Rect::new(0, 0, 4096, 4096))?;

    println!("| Two layers at 640x360, ms a frame | 41x23 cells | 4096x4096 | Ratio |");
    println!("|---|--:|--:|--:|");
    for (index, name) in ["Recorded", "Recorded and drawn by `cpu`"].iter().enumerate() {
        let (small, large) = (small[index], large[index]);
        println!("| {name} | {small:.3} | {large:.3} | {:.2} |", large / small);
    }
    Ok(())
}
