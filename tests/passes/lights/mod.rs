//! Lighting, against real numbers, plain geometry, and plainer ways to the same picture.

mod faces;
mod ghosts;
mod lamps;
mod maps;
#[path = "../../support/random_lights.rs"]
mod random;
mod recipes;
mod refusals;
mod shadows;
mod sprites;
mod veils;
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

/// What a window of twice the canvas's size shows.
fn on_screen(scene: &Scene) -> Result<Image> {
    let mut canvas = Canvas::new();
    Renderer::new(Mode::Cpu)?.draw(scene, &mut canvas)?;
    pollster::block_on(canvas.screenshot(scene.size() * 2))
}

/// For pictures that are rounded in different orders. Colours are compared premultiplied.
#[track_caller]
fn assert_near(got: &Image, want: &Image, allowed: u8, what: impl std::fmt::Debug) {
    let channels = |&Color { r, g, b, a }: &Color| {
        [r, g, b, 255].map(|it| ((u32::from(it) * u32::from(a) + 127) / 255) as u8)
    };
    let [got, want] = [got, want].map(|image| image.pixels().iter().flat_map(channels));
    let off = got.zip(want).map(|(got, want)| got.abs_diff(want)).max();
    assert!(off <= Some(allowed), "{off:?} for {what:?}");
}
