//! Named scenes of the drawing rules.

use std::f64::consts::{FRAC_PI_2, TAU};

use quarrel::*;

use crate::Case;

pub const CASES: &[Case] = &[
    ("turns", || turns(Rotation::Nearest)),
    ("clean-turns", || turns(Rotation::Clean)),
    ("pivots-scales-and-flips", pivots_scales_and_flips),
    ("blends-and-tints", blends_and_tints),
    ("layers-and-camera", layers_and_camera),
];

fn stage(size: [u32; 2]) -> Result<(Scene, Sheet)> {
    let atlas = Atlas::new();
    let items = atlas
        .add(&Art::decode(include_bytes!("../../assets/items.png"))?.cut(Grid::new([16, 16]))?)?;
    let mut scene = Scene::new(&atlas, size)?;
    scene.set_background(Color::hex(0x50647a));
    Ok((scene, items))
}

fn cell(column: usize, row: usize, side: f64) -> DVec2 {
    (DVec2::new(column as f64, row as f64) + 0.5) * side
}

fn turns(rotation: Rotation) -> Result<Scene> {
    let (mut scene, items) = stage([240, 96])?;
    for (row, frame) in [0, 3, 5, 7].into_iter().enumerate() {
        for column in 0..10 {
            let sprite = Sprite::new(items.frame(frame)?).at(cell(column, row, 24.0));
            scene.draw(sprite.angle(column as f64 * TAU / 20.0).rotation(rotation))?;
        }
    }
    Ok(scene)
}

fn pivots_scales_and_flips() -> Result<Scene> {
    let (mut scene, items) = stage([240, 120])?;
    let axe = Sprite::new(items.frame(1)?);
    let looks = [
        axe.flip_x(true),
        axe.flip_y(true),
        axe.scale([2.0, 2.0]),
        axe.scale([0.5, 1.5]),
        axe.pivot([2.5, 13.5]),
        axe.scale([2.0, 2.0]).clip(true),
    ];
    for (row, angle) in [0.0, FRAC_PI_2, 0.7].into_iter().enumerate() {
        for (column, look) in looks.into_iter().enumerate() {
            scene.draw(look.at(cell(column, row, 40.0)).angle(angle))?;
        }
    }
    Ok(scene)
}

fn blends_and_tints() -> Result<Scene> {
    let (mut scene, items) = stage([160, 96])?;
    scene.set_background(Color::hex(0x50647a).with_alpha(160));
    let glow =
        scene.atlas().add(&Art::decode(include_bytes!("../../assets/glow.png"))?)?.frame(0)?;
    let tints = [
        Color::WHITE,
        Color::hex(0xff6020),
        Color::hex(0x40a0ff).with_alpha(128),
        Color::BLACK,
        Color::WHITE.with_alpha(30),
    ];
    for (row, blend) in [Blend::Normal, Blend::Add, Blend::Multiply].into_iter().enumerate() {
        for (column, tint) in tints.into_iter().enumerate() {
            let at = cell(column, row, 32.0);
            scene.draw(Sprite::new(items.frame(2)?).at(at))?;
            scene.draw(Sprite::new(glow).at(at).tint(tint).blend(blend))?;
            scene.draw(
                Sprite::new(items.frame(8)?).at(at + 6.0).angle(0.4).tint(tint).blend(blend),
            )?;
        }
    }
    Ok(scene)
}

fn layers_and_camera() -> Result<Scene> {
    let (mut scene, items) = stage([120, 72])?;
    scene.set_camera(Camera::at([-7_000_000.4, 40.5]))?;
    for (number, layer) in [(-1, Layer::parallax(0.5)), (0, Layer::Y_SORTED), (5, Layer::SCREEN)] {
        scene.set_layer(number, layer)?;
    }
    for step in 0..8 {
        let along = f64::from(step) * 13.0;
        scene.draw(Sprite::new(items.frame(8)?).at([10.0 + along, 10.0]).layer(5))?;
        let at = scene.camera().to_world([14.0 + along, 36.0 + f64::from(step % 3) * 5.0]);
        scene.draw(Sprite::new(items.frame(5)?).at(at))?;
        scene.draw(Sprite::new(items.frame(0)?).at(at).offset([7.0, -3.0]).sort_offset(0.5))?;
        scene.draw(Sprite::new(items.frame(9)?).at([-3_499_990.0 + along, 72.0]).layer(-1))?;
    }
    Ok(scene)
}
