//! Named scenes of text, panels, shapes and maps.

use quarrel::*;

use crate::Case;

pub const CASES: &[Case] = &[("text", text), ("panels-and-shapes", shapes), ("map", map)];

const DUSK: Color = Color::hex(0x35507a);
const GOLD: Color = Color::hex(0xf9c440);

fn stage() -> Result<(Atlas, Scene)> {
    let atlas = Atlas::new();
    let mut scene = Scene::new(&atlas, [128, 96])?;
    scene.set_background(DUSK);
    Ok((atlas, scene))
}

fn text() -> Result<Scene> {
    let (atlas, mut scene) = stage()?;
    let font = Font::builtin(&atlas)?;
    let say = |string| Text::new(&font, string);
    let title = say("Quarrel").scale(2).align(Align::Center).tint(GOLD).outline(Color::BLACK);
    scene.draw_text(title.at([64.0, 3.0]).shadow(Color::hex(0x6e2238)))?;
    let story = say("A quick, well-aimed bolt jumps\r\nover\tthe lazy \u{72ac}.");
    scene.draw_text(story.at([3.0, 26.0]).wrap(100).shadow(Color::BLACK))?;
    let fading = say("Fading 1234").tint(Color::WHITE.with_alpha(140)).outline(Color::BLACK);
    scene.draw_text(fading.at([125.0, 64.0]).align(Align::Right))?;
    scene.set_clip(Rect::new(8, 80, 70, 11));
    scene.draw_text(say("Cut short").scale(2).at([3.0, 77.0]))?;
    Ok(scene)
}

fn shapes() -> Result<Scene> {
    let (atlas, mut scene) = stage()?;
    let panel =
        Panel::new(&atlas, &Image::decode(include_bytes!("../../assets/panel.png"))?, [8; 4])?;
    for area in [Rect::new(2, 2, 83, 37), Rect::new(88, 2, 11, 37), Rect::new(102, 2, 24, 9)] {
        scene.draw_panel(&panel, area)?;
    }
    scene.draw_panel(panel.tint(GOLD.with_alpha(160)), Rect::new(94, 18, 50, 30))?;
    let pen = Pen::new(&atlas)?.color(GOLD.with_alpha(170));
    for end in [[60.0, 70.0], [60.0, 55.0], [45.0, 44.0], [9.0, 43.0], [-900.0, 400.0]] {
        scene.draw_line(pen, [24.0, 70.0], end)?;
    }
    scene.draw_box(pen, Rect::new(66, 46, 30, 20))?;
    scene.fill_box(pen.blend(Blend::Multiply), Rect::new(30, 30, 40, 20))?;
    scene.draw_circle(pen.color(Color::WHITE), [24.0, 70.0], 15.0)?;
    scene.fill_circle(pen.blend(Blend::Add), [104.0, 76.0], 22.0)?;
    Ok(scene)
}

fn map() -> Result<Scene> {
    let (atlas, mut scene) = stage()?;
    let sheet =
        |bytes: &[u8], cell: [u32; 2]| atlas.add(&Art::decode(bytes)?.cut(Grid::new(cell))?);
    let mut map = Tilemap::new(&atlas, [16, 16])?;
    map.add_sheet(&sheet(include_bytes!("../../assets/town.png"), [16, 16])?)?;
    let tall = map.add_sheet(&sheet(include_bytes!("../../assets/town-tall.png"), [32, 48])?)?;
    let ground = map.add_layer(MapLayer::new("ground"));
    for (turn, cell) in (0..).zip(Rect::new(-1, -1, 9, 7).pixels()) {
        let [transposed, flip_x, flip_y] = [1, 2, 4].map(|bit| turn & bit != 0);
        let id = if cell.y == 4 { 16 } else { turn % 7 };
        map.set(ground, cell, Tile { id, transposed, flip_x, flip_y, sixths: 0 })?;
    }
    let trees = map.add_layer(MapLayer { layer: 1, ..MapLayer::new("trees") });
    for (cell, id) in [([0, 2], 0), ([1, 3], 1), ([4, 2], 5)] {
        map.set(trees, cell, Tile::new(tall + id))?;
    }
    let ghosts = map.add_layer(MapLayer { layer: 1, opacity: 0.6, ..MapLayer::new("ghosts") });
    let (position, size) = (DVec2::new(84.0, 40.0), DVec2::new(24.0, 32.0));
    let shape = ObjectShape::Tile(Tile::new(31));
    map.set_objects(
        ghosts,
        vec![MapObject { position, size, angle: 0.4, shape, ..<_>::default() }],
    )?;

    scene.set_camera(Camera::at([-5.5, -3.25]))?;
    scene.set_layer(1, Layer::Y_SORTED)?;
    let archer = sheet(include_bytes!("../../assets/archer.png"), [24, 24])?.frame(0)?;
    scene.draw(Sprite::new(archer).pivot([12.0, 24.0]).at([18.0, 56.0]).layer(1))?;
    scene.draw_map(&map, [0.0, 0.0], 0.0)?;
    Ok(scene)
}
