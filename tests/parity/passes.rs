//! Named scenes of surfaces, batches, source rectangles, blend modes, zoom and lights.

use quarrel::*;

use crate::Case;

pub const CASES: &[Case] = &[
    ("split-screen", split_screen),
    ("blends-and-masks", blends_and_masks),
    ("lights", courtyard),
];

fn sheet(atlas: &Atlas, png: &[u8], cell: [u32; 2]) -> Result<Sheet> {
    atlas.add(&Art::decode(png)?.cut(Grid::new(cell))?)
}

/// Two zoomed views and a minimap of a forest on ground that has been painted and dug.
fn split_screen() -> Result<Scene> {
    let atlas = Atlas::new();
    let tiles = sheet(&atlas, include_bytes!("../../assets/town.png"), [16, 16])?;
    let props = sheet(&atlas, include_bytes!("../../assets/props.png"), [32, 48])?;
    let items = sheet(&atlas, include_bytes!("../../assets/items.png"), [16, 16])?;
    let mut ground = Surface::new(&atlas, [320, 192])?;
    let mut forest = Batch::new(&atlas);
    for cell in Rect::new(0, 0, 20, 12).pixels() {
        let (at, kind) = (cell * 16 + 8, (cell.x * 7 + cell.y * cell.y * 3) as usize);
        ground.paint(|view| view.draw(Sprite::new(tiles.frame(kind % 2)?).at(at)))?;
        if kind % 11 == 0 {
            forest.add(Sprite::new(props.frame(kind % 5)?).pivot([16.0, 48.0]).at(at))?;
        }
    }
    let hole = Sprite::new(items.frame(8)?).at([104.0, 84.0]).scale([2.0, 2.0]).blend(Blend::Erase);
    ground.paint(|view| view.draw(hole))?;

    let heroes = [DVec2::new(84.0, 78.0), DVec2::new(230.0, 120.0)];
    let (mut scene, mut surface) = (Scene::new(&atlas, [240, 100])?, Surface::new(&atlas, [1, 1])?);
    scene.set_background(Color::BLACK);
    let views = [
        (heroes[0], 1.5, Rect::new(0, 0, 119, 100)),
        (heroes[1], 0.8, Rect::new(121, 0, 119, 100)),
        (DVec2::new(160.0, 96.0), 0.125, Rect::new(100, 74, 40, 24)),
    ];
    for (middle, zoom, place) in views {
        surface.draw(|view| {
            view.set_size(place.size())?;
            view.set_background(Color::hex(0x305090));
            view.set_layer(1, Layer::Y_SORTED)?;
            view.set_layer(2, Layer::SCREEN)?;
            view.set_camera(Camera::at(middle).with_zoom(zoom).centered(place.size()))?;
            view.draw(Sprite::new(ground.frame()).pivot([0.0, 0.0]))?;
            view.draw_batch(&forest, 1)?;
            let slime = Sprite::new(items.frame(5)?).pivot([8.0, 16.0]).layer(1);
            heroes.iter().try_for_each(|&hero| view.draw(slime.at(hero)))?;
            let half_heart = Sprite::new(items.frame(8)?).source(Rect::new(0, 0, 8, 16));
            view.draw(half_heart.at([6.0, 9.0]).layer(2))
        })?;
        scene.draw(
            Sprite::new(surface.frame()).pivot([0.0, 0.0]).at(place.min).outline(Color::WHITE),
        )?;
    }
    Ok(scene)
}

/// Each further mode over the sky, a masked picture, and a group that fades as one.
fn blends_and_masks() -> Result<Scene> {
    use Blend::*;
    let atlas = Atlas::new();
    let sky =
        Sprite::new(sheet(&atlas, include_bytes!("../../assets/sky.png"), [480, 270])?.frame(0)?);
    let items = sheet(&atlas, include_bytes!("../../assets/items.png"), [16, 16])?;
    let mut scene = Scene::new(&atlas, [240, 72])?;
    scene.draw(sky.source(Rect::new(100, 110, 240, 72)).pivot([0.0, 0.0]))?;
    let shield = Sprite::new(items.frame(2)?).scale([2.0, 2.0]);
    let modes = [
        Screen, Overlay, Darken, Lighten, ColorDodge, ColorBurn, HardLight, SoftLight, Difference,
        Exclusion, Erase,
    ];
    let cell = |index: i32| IVec2::new(index % 7, index / 7) * 34 + 18;
    for (index, blend) in (0..).zip(modes) {
        scene.draw(shield.at(cell(index)).blend(blend))?;
    }

    let mut surface = Surface::new(&atlas, [32, 32])?;
    let middle = [16.0, 16.0];
    surface.draw(|view| {
        view.draw(shield.at(middle))?;
        view.draw(sky.at(middle).scale([0.125, 0.125]).blend(Inside))
    })?;
    scene.draw(Sprite::new(surface.frame()).at(cell(11)))?;
    surface.draw(|view| {
        view.draw(shield.at(middle))?;
        view.draw(shield.frame(items.frame(0)?).at(middle))
    })?;
    scene.draw(Sprite::new(surface.frame()).at(cell(12)).tint(Color::WHITE.with_alpha(128)))?;
    Ok(scene)
}

/// A torch, a lantern's cone and a low sun on a walled yard, with things that stand in it.
fn courtyard() -> Result<Scene> {
    let atlas = Atlas::new();
    let tiles = sheet(&atlas, include_bytes!("../../assets/town.png"), [16, 16])?;
    let tall = sheet(&atlas, include_bytes!("../../assets/town-tall.png"), [32, 48])?;
    let mut map = Tilemap::new(&atlas, [16, 16])?;
    map.add_sheet(&tiles)?;
    let [ground, walls] = ["ground", "walls"].map(|name| map.add_layer(MapLayer::new(name)));
    for cell in Rect::new(0, 0, 15, 9).pixels() {
        map.set(ground, cell, Tile::new(if cell.x < 8 { 14 } else { cell.y as u32 % 4 }))?;
        let is_wall =
            cell.x == 7 && cell.y != 4 || cell.y == 1 && cell.x < 7 || cell == IVec2::new(2, 6);
        map.set(walls, cell, is_wall.then_some(Tile::new(28)))?;
    }
    let mut scene = Scene::new(&atlas, [240, 135])?;
    scene.set_layer(1, Layer::Y_SORTED)?;
    let sun = Sun::new(0.9, 0.8).color(Color::hex(0x283048));
    scene.set_lighting(
        Lighting::new(Color::hex(0x202040))
            .sun(sun)
            .top_down(true)
            .bevel(1, 3)
            .bands(10)
            .dither(0.5),
    )?;
    scene.draw_map(&map, [0.0, 0.0], 0.0)?;
    scene.draw_walls(&map.walls(walls)?, [0.0, 0.0])?;
    for (frame, at) in [(0, [172.0, 74.0]), (1, [206.0, 104.0]), (2, [36.0, 66.0])] {
        scene.draw(
            Sprite::new(tall.frame(frame)?).pivot([16.0, 48.0]).at(at).layer(1).casts(true),
        )?;
    }
    scene.draw_light(
        Light::new(130.0).at([76.0, 82.0]).color(Color::hex(0xffb060)).intensity(1.3).softness(4.0),
    )?;
    scene.draw_light(
        Light::new(120.0).at([150.0, 128.0]).color(Color::hex(0x90c0ff)).cone(-0.8, 1.2),
    )?;
    Ok(scene)
}

/// Glows, shadows and followed sprites on every kind of plane, under a zooming camera.
pub fn gliding() -> Result<Scene> {
    let atlas = Atlas::new();
    let items = sheet(&atlas, include_bytes!("../../assets/items.png"), [16, 16])?;
    let glow =
        Sprite::new(sheet(&atlas, include_bytes!("../../assets/glow.png"), [32, 32])?.frame(0)?);
    let mut scene = Scene::new(&atlas, [96, 54])?;
    scene.set_background(Color::hex(0x283040));
    scene.set_camera(Camera::gliding([2.4, 1.7]).with_zoom(1.25))?;
    scene.set_layer(0, Layer::Y_SORTED)?;
    scene.set_layer(1, Layer::SCREEN)?;
    for index in 0..10 {
        let at = DVec2::new(8.3 + 7.0 * index as f64, 10.0 + (index * 13 % 29) as f64);
        let blend = [Blend::Add, Blend::Multiply, Blend::ColorDodge][index % 3];
        scene.draw(glow.at(at).tint(Color::hex(0xc07030)).blend(blend))?;
        scene.draw(Sprite::new(items.frame(index)?).at(at).followed(index % 4 == 1))?;
    }
    scene.draw(Sprite::new(items.frame(8)?).at([9.0, 9.0]).layer(1))?;
    Ok(scene)
}
