//! Lighting, against real numbers, plain geometry, and plainer ways to the same picture.

mod lamps;
mod maps;
#[path = "../../support/random_lights.rs"]
mod random;
mod recipes;
mod refusals;
mod shadows;
mod sprites;
mod views;

use quarrel::*;

use crate::*;

/// A white floor under some lighting, so that the picture is the light.
fn room(atlas: &Atlas, lighting: Lighting, record: impl FnOnce(&mut Scene) -> Result) -> Scene {
    let mut scene = Scene::new(atlas, SIZE).unwrap();
    scene.set_background(Color::WHITE);
    scene.set_layer(UPRIGHT, Layer::Y_SORTED).unwrap();
    scene.set_lighting(lighting).unwrap();
    record(&mut scene).unwrap();
    scene
}

const UPRIGHT: i32 = 1;

fn night() -> Lighting {
    Lighting::new(Color::BLACK)
}

/// The picture of a [`room`] with no ambient light.
fn dark(atlas: &Atlas, record: impl FnOnce(&mut Scene) -> Result) -> Image {
    render(&room(atlas, night(), record))
}

/// A light that is as bright all over the canvas.
fn flood(at: impl Into<DVec2>) -> Light {
    Light::new(200.0).falloff(Falloff::None).at(at)
}

fn red(image: &Image, at: impl Into<IVec2>) -> u8 {
    image.get(at.into()).unwrap().r
}

fn middle_of(pixel: IVec2) -> DVec2 {
    pixel.as_dvec2() + 0.5
}
