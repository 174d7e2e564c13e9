//! A frame's textures, and copying them to and from main memory.

use std::future::poll_fn;
use std::sync::{Arc, Mutex, PoisonError};
use std::task::{Poll, Waker};
use std::time::Duration;

use glam::UVec2;
use wgpu::{CommandEncoder, Device, TextureUsages};

use super::pipelines::Pipelines;
use super::staging::Staging;
use super::views::buffer;
use crate::scene::raster::Layout;
use crate::{Error, Rect, Result};

/// Not sRGB, so that the hardware leaves the bytes alone.
pub(crate) const FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Rgba8Unorm;
/// The most pixels along a side of one texture, so that its read-back fits any device's buffer.
const PIECE_SIDE: u32 = 4096;

/// Part of a canvas. Nearly every canvas is one piece.
pub(crate) struct Piece {
    /// The canvas pixels that it presents.
    pub shown: Rect,
    /// The pixels that it holds: those, and any border that gliding brings into view.
    pub area: Rect,
    /// A texture for each plane.
    pub planes: Vec<wgpu::TextureView>,
}

/// A canvas on the GPU.
pub(crate) struct Textures {
    pub pipelines: Pipelines,
    area: Rect,
    pub pieces: Vec<Piece>,
    /// Whatever presenting has made for these textures.
    pub bound: super::present::Bound,
}

pub(crate) fn picture(
    device: &Device,
    format: wgpu::TextureFormat,
    size: UVec2,
) -> wgpu::TextureView {
    let copies = TextureUsages::COPY_SRC | TextureUsages::COPY_DST;
    let texture = device.create_texture(&wgpu::TextureDescriptor {
        label: Some("quarrel canvas"),
        size: extent(size),
        mip_level_count: 1,
        sample_count: 1,
        dimension: wgpu::TextureDimension::D2,
        format,
        usage: TextureUsages::RENDER_ATTACHMENT | TextureUsages::TEXTURE_BINDING | copies,
        view_formats: &[],
        texture_binding_view_dimension: None,
    });
    texture.create_view(&Default::default())
}

pub(super) fn extent(size: UVec2) -> wgpu::Extent3d {
    wgpu::Extent3d { width: size.x, height: size.y, depth_or_array_layers: 1 }
}

/// Starts a pass that clears `view` to a premultiplied colour.
pub(crate) fn begin_pass<'a>(
    encoder: &'a mut CommandEncoder,
    view: &wgpu::TextureView,
    color: u32,
) -> wgpu::RenderPass<'a> {
    let [r, g, b, a] = color.to_le_bytes().map(|byte| f64::from(byte) / 255.0);
    let ops = wgpu::Operations {
        load: wgpu::LoadOp::Clear(wgpu::Color { r, g, b, a }),
        store: wgpu::StoreOp::Store,
    };
    encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
        label: Some("quarrel"),
        color_attachments: &[Some(wgpu::RenderPassColorAttachment {
            view,
            depth_slice: None,
            resolve_target: None,
            ops,
        })],
        ..Default::default()
    })
}

impl Textures {
    /// The textures in `kept` if they suit `layout`, or else new ones.
    pub fn fit<'a>(
        kept: &'a mut Option<Self>,
        pipelines: &Pipelines,
        layout: &Layout,
    ) -> &'a mut Self {
        let device = &pipelines.device;
        kept.take_if(|kept| kept.area != layout.area || kept.pipelines.device != *device);
        let textures = kept.get_or_insert_with(|| {
            let border = -layout.area.min.x;
            let side = device.limits().max_texture_dimension_2d.min(PIECE_SIDE) - 2 * border as u32;
            let pieces = layout.area.grown(-border).pieces(UVec2::splat(side));
            let pieces =
                pieces.map(|shown| Piece { shown, area: shown.grown(border), planes: Vec::new() });
            Self {
                pipelines: pipelines.clone(),
                area: layout.area,
                pieces: pieces.collect(),
                bound: Default::default(),
            }
        });
        for piece in
            textures.pieces.iter_mut().filter(|piece| piece.planes.len() < layout.planes.len())
        {
            piece
                .planes
                .resize_with(layout.planes.len(), || picture(device, FORMAT, piece.area.size()));
            textures.bound = Default::default();
        }
        textures
    }

    /// Each texture in use, with its area and the index in `layout`'s words of its first pixel.
    fn each<'a>(
        &'a self,
        layout: &'a Layout,
    ) -> impl Iterator<Item = (&'a wgpu::Texture, Rect, usize)> {
        self.pieces.iter().flat_map(move |piece| {
            let corner = (piece.area.min - layout.area.min).as_uvec2();
            let start = corner.y as usize * layout.stride() + corner.x as usize;
            let planes = piece.planes.iter().take(layout.planes.len()).enumerate();
            planes.map(move |(plane, view)| {
                (view.texture(), piece.area, plane * layout.plane_words() + start)
            })
        })
    }

    pub(super) fn write(
        &self,
        staging: &mut Staging,
        encoder: &mut CommandEncoder,
        layout: &Layout,
        words: &[u32],
    ) {
        for (texture, area, start) in self.each(layout) {
            let (size, stride) = (area.size(), layout.stride());
            let rows = &words[start..][..(size.y as usize - 1) * stride + size.x as usize];
            staging.write_texture(
                encoder,
                texture.as_image_copy(),
                size.x,
                stride * 4,
                bytemuck::cast_slice(rows),
            );
        }
    }

    /// Copies the planes into `words`. Work that draws them must have been submitted.
    pub async fn read(
        &self,
        layout: &Layout,
        words: &mut Vec<u32>,
        patience: Option<Duration>,
    ) -> Result {
        words.resize(layout.words(), 0);
        for (texture, _, start) in self.each(layout) {
            let put = |y: usize, row: &[u8]| {
                let words: &mut [u8] =
                    bytemuck::cast_slice_mut(&mut words[start + y * layout.stride()..]);
                words[..row.len()].copy_from_slice(row);
            };
            read_rows(&self.pipelines, texture, patience, put).await?;
        }
        Ok(())
    }
}

/// Hands each row of a texture of four-byte texels to `take`. It blocks, for at most `patience`,
/// except on the web.
pub(crate) async fn read_rows(
    Pipelines { device, queue, .. }: &Pipelines,
    texture: &wgpu::Texture,
    patience: Option<Duration>,
    mut take: impl FnMut(usize, &[u8]),
) -> Result {
    let (width, height) = (texture.width() as usize * 4, texture.height() as usize);
    let pitch = width.next_multiple_of(256);
    let buffer = buffer(
        device,
        (pitch * height) as u64,
        wgpu::BufferUsages::COPY_DST | wgpu::BufferUsages::MAP_READ,
    );
    let layout = wgpu::TexelCopyBufferLayout {
        offset: 0,
        bytes_per_row: Some(pitch as u32),
        rows_per_image: None,
    };
    let mut encoder = device.create_command_encoder(&Default::default());
    encoder.copy_texture_to_buffer(
        texture.as_image_copy(),
        wgpu::TexelCopyBufferInfo { buffer: &buffer, layout },
        texture.size(),
    );
    let submission_index = queue.submit([encoder.finish()]);

    type Mapping = (Option<Result<(), wgpu::BufferAsyncError>>, Option<Waker>);
    let shared = Arc::new(Mutex::new(Mapping::default()));
    let for_callback = shared.clone();
    buffer.map_async(wgpu::MapMode::Read, .., move |result| {
        let mapping = &mut *for_callback.lock().unwrap_or_else(PoisonError::into_inner);
        mapping.0 = Some(result);
        mapping.1.take().into_iter().for_each(Waker::wake);
    });
    if cfg!(not(target_family = "wasm")) {
        let waited = device.poll(wgpu::PollType::Wait { submission_index, timeout: patience });
        waited.map_err(|error| Error::device(format!("the GPU did not finish: {error}")))?;
    }
    let mapped = poll_fn(|context| {
        #[cfg(target_family = "wasm")]
        poll_and_look_again(device, context.waker().clone());
        let mapping = &mut *shared.lock().unwrap_or_else(PoisonError::into_inner);
        mapping.1 = Some(context.waker().clone());
        mapping.0.take().map_or(Poll::Pending, Poll::Ready)
    });
    let lost = |error: &dyn std::fmt::Display| {
        Error::device(format!("the canvas cannot be read back: {error}"))
    };
    mapped.await.map_err(|error| lost(&error))?;
    let bytes = buffer.get_mapped_range(..).map_err(|error| lost(&error))?;
    bytes.chunks(pitch).enumerate().for_each(|(y, row)| take(y, &row[..width]));
    Ok(())
}

/// WebGL2 maps a buffer only when the device is polled, and only after the page has had a turn.
#[cfg(target_family = "wasm")]
fn poll_and_look_again(device: &Device, waker: Waker) {
    use web_sys::wasm_bindgen::{JsCast, closure::Closure};
    let _ = device.poll(wgpu::PollType::Poll);
    let wake = Closure::once_into_js(move || waker.wake());
    // A worker has no `Window`, but its global object has the same `setTimeout`.
    let global: web_sys::Window = web_sys::js_sys::global().unchecked_into();
    let _ = global.set_timeout_with_callback(wake.unchecked_ref());
}
