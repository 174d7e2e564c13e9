//! What the top level and each surface have in common: a canvas, a camera, layers and draws.

use std::collections::{HashMap, HashSet};

use glam::UVec2;

use super::draws::{Draw, Draws, Listed, in_draw, in_lighting, in_post};
use super::keys::Keys;
use crate::{Camera, Color, Error, Frame, Layer, Result, Scene, Surface};

pub(super) struct Picture {
    pub size: UVec2,
    clear: Color,
    camera: Camera,
    layers: Vec<(i32, Layer)>,
    draws: Draws,
}

impl Picture {
    /// Also gives its draws, which can be read only once every surface has a frame.
    pub fn read<'a>(keys: &mut Keys<'a>) -> Result<(Self, Listed<'a>)> {
        let size: [u32; 2] = keys.require("size", "two whole numbers, [width, height]")?;
        let clear = keys.color("clear")?.unwrap_or_default();
        let camera = Camera::at(keys.point("camera")?.unwrap_or_default());
        let camera = camera.with_zoom(keys.number("zoom")?.unwrap_or(1.0));
        let layers = keys.each("layers", |name, keys| {
            let number = name.trim().parse();
            let number =
                number.map_err(|_| Error::invalid("a layer's name must be a whole number"))?;
            let camera_factor =
                keys.factors("camera_factor")?.unwrap_or(Layer::WORLD.camera_factor);
            Ok((number, Layer { camera_factor, y_sort: keys.flag("y_sort")?.unwrap_or_default() }))
        })?;
        let layers = layers.into_iter().map(|(_, layer)| layer).collect();
        let picture = Self { size: size.into(), clear, camera, layers, draws: Vec::new() };
        let [draws, post] = ["draws", "post"].map(|key| keys.take(key, "a list"));
        let (draws, post) = (draws?.unwrap_or_default(), post?.unwrap_or_default());
        Ok((picture, Listed { draws, post, lighting: keys.take("lighting", "an object")? }))
    }

    pub fn with_draws(self, draws: Draws) -> Self {
        Self { draws, ..self }
    }

    /// Gives a blank scene its background, camera and layers.
    pub fn set_up(&self, scene: &mut Scene) -> Result {
        scene.set_background(self.clear);
        scene.set_camera(self.camera)?;
        self.layers.iter().try_for_each(|&(number, layer)| {
            scene
                .set_layer(number, layer)
                .map_err(|it| it.within(format_args!("\"{number}\" in \"layers\"")))
        })
    }

    pub fn record(&self, scene: &mut Scene, time: f64) -> Result {
        let record = |(index, draw): &(usize, Draw)| {
            draw.record(scene, time).map_err(|error| match draw {
                Draw::Post(..) => in_post(*index, error),
                Draw::Lighting(_) => in_lighting(error),
                _ => in_draw(*index, error),
            })
        };
        self.draws.iter().try_for_each(record)
    }
}

/// One of the file's surfaces.
pub(super) struct View {
    pub name: String,
    pub surface: Surface,
    pub picture: Picture,
    /// The frames that its draws name.
    pub named: HashSet<Frame>,
}

pub(super) fn in_surface(name: &str, error: Error) -> Error {
    error.within(format_args!("{name:?} in \"surfaces\""))
}

/// The indices of the views, each after those that it draws. A circle is an error that names it.
pub(super) fn drawing_order(views: &[View]) -> Result<Vec<usize>> {
    let by_frame: HashMap<_, _> = views.iter().map(|view| view.surface.frame()).zip(0..).collect();
    let needs_of = |view: &View| {
        let mut needs: Vec<usize> =
            view.named.iter().filter_map(|it| by_frame.get(it).copied()).collect();
        needs.sort_unstable();
        needs
    };
    let mut needs: Vec<_> = views.iter().map(needs_of).collect();
    let (mut order, mut entered, mut done) =
        (Vec::new(), vec![false; views.len()], vec![false; views.len()]);
    // The way down is kept in a list, so that a long chain cannot overflow the stack.
    for first in 0..views.len() {
        let mut way = vec![first];
        while let Some(&view) = way.last().filter(|&&view| !done[view]) {
            entered[view] = true;
            match needs[view].pop() {
                Some(next) if done[next] => {}
                Some(next) if entered[next] => {
                    let circle = way.iter().skip_while(|&&view| view != next).chain([&next]);
                    let names: Vec<_> =
                        circle.map(|&view| format!("{:?}", views[view].name)).collect();
                    let circle = names.join(" draws ");
                    return Err(Error::invalid(format!(
                        "surfaces draw one another in a circle: {circle}"
                    )));
                }
                Some(next) => way.push(next),
                None => {
                    done[view] = true;
                    order.extend(way.pop());
                }
            }
        }
    }
    Ok(order)
}
