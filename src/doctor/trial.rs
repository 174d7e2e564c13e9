//! One picture from a device, held against the CPU's.

use std::fmt;
use std::time::Duration;

use glam::{IVec2, UVec2};
use wgpu::TextureFormat;

use crate::cpu::reference;
use crate::gpu::canvas::{FORMAT, Textures, begin_pass, picture, read_rows};
use crate::gpu::pipelines::Pipelines;
use crate::gpu::{Painter, Program, present};
use crate::math::blend::{ALPHA, premultiply};
use crate::scene::order::{Order, Overlay, Plane};
use crate::scene::raster::Layout;
use crate::{Color, Difference, Error, Image, Rect, Result, Scene, Spelling, Target};

/// How long a device may take over one small picture, compiling included, before it counts as hung.
const PATIENCE: Option<Duration> = Some(Duration::from_secs(30));

/// What the device drew, and what it should have.
pub(crate) struct Pictures {
    pub got: Image,
    pub want: Image,
}

/// Why a trial failed.
#[derive(Clone, Debug)]
pub(crate) enum Fault {
    Wrong(Difference),
    /// The driver refused the shader or never finished.
    Broken(String),
}

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Wrong(difference) => difference.fmt(f),
            Self::Broken(message) => message.fmt(f),
        }
    }
}

pub(crate) fn fault_in(trial: &Result<Pictures>) -> Option<Fault> {
    match trial {
        Ok(Pictures { got, want }) => Difference::between(got, want).map(Fault::Wrong),
        Err(error) => Some(Fault::Broken(error.to_string())),
    }
}

/// Submits what `record` records. Errors are caught here, so they never reach the device's owner.
async fn submit<T>(
    Pipelines { device, queue, .. }: &Pipelines,
    record: impl FnOnce(&mut wgpu::CommandEncoder) -> Result<T>,
) -> Result<T> {
    use wgpu::ErrorFilter::{Internal, OutOfMemory, Validation};
    let (recorded, errors) = {
        let [first, second, third] =
            [OutOfMemory, Internal, Validation].map(|filter| device.push_error_scope(filter));
        let mut encoder = device.create_command_encoder(&Default::default());
        let recorded = record(&mut encoder);
        queue.submit([encoder.finish()]);
        (recorded, [third.pop(), second.pop(), first.pop()])
    };
    for error in errors {
        if let Some(error) = error.await {
            return Err(Error::device(error));
        }
    }
    recorded
}

/// Draws `scene` with `program` and with the reference.
pub(crate) async fn draw(
    pipelines: &Pipelines,
    program: Program,
    scene: &Scene,
) -> Result<Pictures> {
    let (mut layout, mut textures, mut words) = (Layout::default(), None, Vec::new());
    let (textures, want) = submit(pipelines, |encoder| {
        let (store, mut order) = (scene.atlas().read(), Order::default());
        let list = order.arrange(scene, &store, true)?;
        layout.copy_from(&list);
        let textures = Textures::fit(&mut textures, pipelines, &layout);
        Painter::new(pipelines).draw(&list, program, textures, encoder)?;
        words.resize(layout.words(), 0);
        reference::draw(&list, &list.planes[0], &mut words, layout.stride());
        Ok((&*textures, layout.image(&words, layout.size)?))
    })
    .await?;
    textures.read(&layout, &mut words, PATIENCE).await?;
    Ok(Pictures { got: layout.image(&words, layout.size)?, want })
}

/// Presents `planes` planes that hold every byte value, enlarged and offset, on a target like `like`.
pub(crate) async fn present(
    pipelines: &Pipelines,
    spelling: Spelling,
    planes: usize,
    like: Target,
) -> Result<Pictures> {
    let (device, size) = (&pipelines.device, UVec2::new(23, 17));
    let plain = like.format.remove_srgb_suffix();
    let format =
        if matches!(plain, FORMAT | TextureFormat::Bgra8Unorm) { like.format } else { FORMAT };
    let target = Target::new(format, size * 3);

    let mut rng = fastrand::Rng::with_seed(planes as u64);
    let plane = |index: usize| Plane {
        segments: 0..0,
        background: 0,
        offset: IVec2::new(rng.i32(-65_535..65_536), rng.i32(-65_535..65_536)),
        overlay: [Overlay::Light, Overlay::Cover, Overlay::Shade][index % 3],
    };
    let layout = Layout {
        size,
        area: Rect::new(0, 0, size.x, size.y).grown(1),
        planes: (0..planes).map(plane).collect(),
    };
    let word = |index: usize| match index / layout.plane_words() {
        0 => {
            let byte = (index / layout.stride() * 23 + index % layout.stride()) as u32 % 256;
            (byte * 0x0001_0101) ^ 0x00aa_5500 | ALPHA
        }
        plane if plane % 3 == 2 => rng.u32(..) | ALPHA,
        _ => premultiply(rng.u32(..)),
    };
    let words: Vec<u32> = (0..layout.words()).map(word).collect();

    let screen = submit(pipelines, |encoder| {
        let (screen, mut textures) = (picture(device, format, target.size), None);
        let textures = Textures::fit(&mut textures, pipelines, &layout);
        Painter::new(pipelines).copy(&layout, &words, textures, encoder);
        present::present(
            pipelines,
            spelling,
            (&layout, textures),
            &mut begin_pass(encoder, &screen, 0),
            target,
        );
        Ok(screen)
    })
    .await?;
    let mut pixels = Vec::new();
    let color = |&[r, g, b, a]: &[u8; 4]| {
        if plain == TextureFormat::Bgra8Unorm {
            Color::rgba(b, g, r, a)
        } else {
            Color::rgba(r, g, b, a)
        }
    };
    read_rows(pipelines, screen.texture(), PATIENCE, |_, row| {
        pixels.extend(row.as_chunks().0.iter().map(color))
    })
    .await?;
    Ok(Pictures { got: Image::new(target.size, pixels)?, want: layout.image(&words, target.size)? })
}
