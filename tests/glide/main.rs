//! What a gliding camera promises, on enlarged screenshots. No GPU is needed.

mod blending;
mod motion;
mod planes;

use quarrel::*;

/// Odd on one side, so that a camera centred on a hero stands on half pixels.
const SIZE: UVec2 = UVec2::new(24, 15);
const GAP: Color = Color::hex(0xff00ff);
const HUD: i32 = 9;

fn frame(atlas: &Atlas, size: [u32; 2], color: impl FnMut(IVec2) -> Color) -> Result<Sprite> {
    let frame = atlas.add(&Image::from_fn(size, color)?.into())?.frame(0)?;
    Ok(Sprite::new(frame).pivot([0.0, 0.0]))
}

/// An empty scene whose background shows wherever nothing is drawn.
fn stage(atlas: &Atlas, camera: Camera) -> Result<Scene> {
    let mut scene = Scene::new(atlas, SIZE)?;
    scene.set_background(GAP);
    scene.set_camera(camera)?;
    scene.set_layer(0, Layer::Y_SORTED)?;
    scene.set_layer(HUD, Layer::SCREEN)?;
    Ok(scene)
}

fn screenshot(scene: &Scene, size: UVec2) -> Result<Image> {
    let [fast, plain] = [Mode::Cpu, Mode::Reference].map(|mode| {
        let mut canvas = Canvas::new();
        Renderer::new(mode)?.draw(scene, &mut canvas)?;
        pollster::block_on(canvas.screenshot(size))
    });
    let (fast, plain) = (fast?, plain?);
    assert!(fast == plain, "the CPU renderers disagree");
    Ok(fast)
}

/// The screen pixels of one colour.
fn find(picture: &Image, color: Color) -> Vec<IVec2> {
    picture.bounds().pixels().filter(|&at| picture.get(at) == Some(color)).collect()
}
