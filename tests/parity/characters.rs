//! Named scenes of characters.

use quarrel::*;

use crate::Case;

pub const CASES: &[Case] = &[
    ("characters-directions", directions),
    ("characters-styles", styles),
    ("characters-evicted", evicted),
];

fn stage(size: [u32; 2], budget: usize) -> Result<(Scene, Streamer, Wardrobe)> {
    let mut scene = Scene::new(&Atlas::new(), size)?;
    scene.set_background(Color::hex(0x3a4466));
    let streamer = Streamer::new(scene.atlas(), budget);
    let manifest = concat!(env!("CARGO_MANIFEST_DIR"), "/assets/wardrobe/wardrobe.json");
    let wardrobe = Wardrobe::open(&streamer, manifest)?;
    Ok((scene, streamer, wardrobe))
}

/// A cape's two parts, a larger weapon that changes its place, dyes, and a helm that hides hair.
fn directions() -> Result<Scene> {
    let (mut scene, _, wardrobe) = stage([208, 60], 1 << 20)?;
    for (row, code) in ["2-1-1.4-1-1.2-2.1-3.2-0-1", "3.4-2-3-1-3-1.3-2-4-2"].iter().enumerate() {
        let mut character = Character::new(wardrobe.outfit(code)?);
        let ways = [[0, 1], [1, 1], [1, 0], [1, -1], [0, -1], [-1, -1], [-1, 0], [-1, 1]];
        for (column, way) in ways.into_iter().enumerate() {
            character.face(IVec2::from(way));
            character.play(["stand", "walk"][row], column as f64 * 0.15)?;
            let at = [13.0 + column as f64 * 26.0, 26.0 + row as f64 * 30.0];
            scene.draw_character(character.sprite().at(at), &mut character)?;
        }
    }
    Ok(scene)
}

fn styles() -> Result<Scene> {
    let (mut scene, _, wardrobe) = stage([208, 56], 1 << 20)?;
    let mut character = Character::new(wardrobe.outfit("1.2-3-2.3-2-4.1-1.5-4.3-3.1-2")?);
    character.face([-1.0, 1.0]);
    let plain = character.sprite();
    let styles = [
        plain.tint(Color::WHITE.with_alpha(128)),
        plain.outline(Color::WHITE),
        plain.flash(Color::hex(0xff2020).with_alpha(160)),
        plain.blend(Blend::Add).flip_y(true).offset([0.0, -24.0]),
        plain.angle(0.4),
        plain.angle(0.4).rotation(Rotation::Clean).outline(Color::BLACK),
        plain.scale([2.0, 2.0]).offset([8.0, 10.0]),
    ];
    for (column, sprite) in styles.into_iter().enumerate() {
        scene.draw_character(sprite.at([14.0 + column as f64 * 27.0, 40.0]), &mut character)?;
    }
    Ok(scene)
}

/// A y-sorted crowd, in an atlas whose space has been used and freed many times.
fn evicted() -> Result<Scene> {
    let (mut scene, streamer, wardrobe) = stage([96, 48], 0)?;
    scene.set_layer(0, Layer::Y_SORTED)?;
    for frame in 0..6 {
        scene.clear();
        streamer.update().pop().map_or(Ok(()), Err)?;
        for person in 0..12 {
            let mut character = Character::new(wardrobe.random_outfit(frame * 12 + person));
            character.face([person as f64 - 6.0, frame as f64 - 3.0]);
            character.play("walk", frame as f64 * 0.15)?;
            let at = [10.0 + person as f64 * 7.0, 24.0 + (person * 5 % 21) as f64];
            scene.draw_character(character.sprite().at(at), &mut character)?;
        }
    }
    Ok(scene)
}
