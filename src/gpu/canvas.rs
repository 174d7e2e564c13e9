//! A frame's textures, and copying them to and from main memory.

use std::future::poll_fn;
use std::sync::{Arc, Mutex, PoisonError};
use std::task::{Poll, Waker};
use std::time::Duration;

use glam::{UVec2, UVec3};
use wgpu::{CommandEncoder, Device, TextureUsages};

use super::REVIEW;
use super::ledger::Counted;
use super::pipelines::Pipelines;
use super::present::Presenting;
use super::staging::Upload;
use super::table::{ROWS, Table};
use crate::draw::compose::{Composition, Patch, stride};
use crate::draw::layout::PAGE_SIDE;
use crate::draw::pass::Setting;
use crate::draw::records::Row;
use crate::{Error, Rect, Result};

/// Not sRGB, so that the hardware leaves the bytes alone.
pub(crate) const FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Rgba8Unorm;
/// The most pixels along a side of one texture, so that its read-back fits any device's buffer.
const PIECE_SIDE: u32 = 4096;

/// The most pixels that one texture of a canvas or a surface holds on this device.
pub(super) fn piece_size(device: &Device) -> UVec2 {
    UVec2::splat(device.limits().max_texture_dimension_2d.min(PIECE_SIDE))
}

/// A canvas on the GPU. Each kind of texture is made when a frame first needs it.
pub(crate) struct Textures {
    pub pipelines: Pipelines,
    size: UVec2,
    /// A flat frame's textures, with the pixels that each holds. Nearly every canvas is one piece.
    pub pieces: Vec<(Rect, Counted<wgpu::TextureView>)>,
    pub(super) planes: Option<Planes>,
    /// Whatever presenting has made for these textures.
    pub(super) bound: super::present::Bound,
    pub between: Option<super::present::Between>,
}

/// A gliding frame's textures.
pub(super) struct Planes {
    /// All the pages as an array, and each by itself.
    pub array: Counted<wgpu::TextureView>,
    pages: Vec<wgpu::TextureView>,
    /// See `shaders/present.wgsl`.
    pub patches: Table,
    rows: Vec<Row>,
    /// The frames since its size was last reviewed, and the most pixels and pages that they needed.
    frames: u32,
    peak: UVec3,
}

fn texture(
    pipelines: &Pipelines,
    format: wgpu::TextureFormat,
    size: UVec2,
    layers: Option<u32>,
) -> Counted<wgpu::Texture> {
    let copies = TextureUsages::COPY_SRC | TextureUsages::COPY_DST;
    pipelines.texture(&wgpu::TextureDescriptor {
        label: Some("quarrel canvas"),
        size: wgpu::Extent3d { depth_or_array_layers: layers.unwrap_or(1), ..extent(size) },
        mip_level_count: 1,
        sample_count: 1,
        dimension: wgpu::TextureDimension::D2,
        format,
        usage: TextureUsages::RENDER_ATTACHMENT | TextureUsages::TEXTURE_BINDING | copies,
        view_formats: &[],
        texture_binding_view_dimension: layers.map(|_| wgpu::TextureViewDimension::D2Array),
    })
}

pub(crate) fn picture(
    pipelines: &Pipelines,
    format: wgpu::TextureFormat,
    size: UVec2,
) -> Counted<wgpu::TextureView> {
    texture(pipelines, format, size, None).view(&Default::default())
}

/// One layer of an array, to draw on.
pub(super) fn layer_view(texture: &wgpu::Texture, layer: u32) -> wgpu::TextureView {
    texture.create_view(&wgpu::TextureViewDescriptor {
        dimension: Some(wgpu::TextureViewDimension::D2),
        usage: Some(TextureUsages::RENDER_ATTACHMENT),
        base_array_layer: layer,
        array_layer_count: Some(1),
        ..Default::default()
    })
}

/// The top-left texel of one layer, to copy from or to.
pub(super) fn corner_of(texture: &wgpu::Texture, layer: u32) -> wgpu::TexelCopyTextureInfo<'_> {
    let origin = wgpu::Origin3d { x: 0, y: 0, z: layer };
    wgpu::TexelCopyTextureInfo { origin, ..texture.as_image_copy() }
}

pub(super) fn extent(size: UVec2) -> wgpu::Extent3d {
    wgpu::Extent3d { width: size.x, height: size.y, depth_or_array_layers: 1 }
}

/// Starts a pass that clears `view` to a premultiplied colour, or with `None`, keeps what it has.
pub(crate) fn begin_pass<'a>(
    encoder: &'a mut CommandEncoder,
    view: &wgpu::TextureView,
    clear: Option<u32>,
) -> wgpu::RenderPass<'a> {
    let load = clear.map_or(wgpu::LoadOp::Load, |color| {
        let [r, g, b, a] = color.to_le_bytes().map(|byte| f64::from(byte) / 255.0);
        wgpu::LoadOp::Clear(wgpu::Color { r, g, b, a })
    });
    let ops = wgpu::Operations { load, store: wgpu::StoreOp::Store };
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

impl Planes {
    /// Makes `kept` suit these pages, which may be none, and says whether that changed it.
    fn fit(kept: &mut Option<Self>, pipelines: &Pipelines, pages: &[UVec2]) -> bool {
        let needed = pages.iter().fold(UVec2::ZERO, |a, b| a.max(*b)).extend(pages.len() as u32);
        let size = match kept {
            Some(planes) => planes.new_size(needed),
            None => (!pages.is_empty()).then_some(needed),
        };
        let Some(size) = size else { return false };
        *kept = (size.z != 0).then(|| {
            let texture = texture(pipelines, FORMAT, size.truncate().max(UVec2::ONE), Some(size.z));
            let dimension = Some(wgpu::TextureViewDimension::D2Array);
            Self {
                array: texture
                    .view(&wgpu::TextureViewDescriptor { dimension, ..Default::default() }),
                pages: (0..size.z).map(|layer| layer_view(&texture, layer)).collect(),
                patches: Table::new(pipelines, ROWS, 1),
                rows: Vec::new(),
                frames: 0,
                peak: needed,
            }
        });
        true
    }

    /// The pixels and pages that it should have instead, if it is too small for a frame that has
    /// `needed` so many, or has long been too large.
    fn new_size(&mut self, needed: UVec3) -> Option<UVec3> {
        let size = self.array.texture().size();
        let held = UVec3::new(size.width, size.height, size.depth_or_array_layers);
        if needed.cmpgt(held).any() {
            // It grows in steps, so that a zooming camera does not make a new one in each frame.
            let roomy = needed.map(|side| (side + side / 4).min(PAGE_SIDE)).with_z(needed.z);
            return Some(UVec3::select(needed.cmpgt(held), roomy, held));
        }
        (self.frames, self.peak) = (self.frames + 1, self.peak.max(needed));
        if self.frames < REVIEW {
            return None;
        }
        let (_, peak) = (std::mem::take(&mut self.frames), std::mem::take(&mut self.peak));
        (held.element_product() / 6 * 5 > peak.element_product()).then_some(peak)
    }
}

/// A patch as `compose` in `shaders/present.wgsl` reads it.
fn rows_of(patch: &Patch) -> [Row; 2] {
    let Patch { start, size, zoomed, clip, page, corner, how } = *patch;
    let kind = how << 24 | u32::from(zoomed) << 31;
    let clip = clip.unwrap_or(Setting::UNCLIPPED);
    [
        [
            start.x as u32,
            start.y as u32,
            size.x | size.y << 12 | kind,
            corner.x | corner.y << 12 | page << 24,
        ],
        [clip.min.x as u32, clip.min.y as u32, clip.size().x, clip.size().y],
    ]
}

impl Textures {
    /// The textures in `kept` if they suit the frame, or else new ones.
    pub fn fit<'a>(
        kept: &'a mut Option<Self>,
        pipelines: &Pipelines,
        frame: &Composition,
    ) -> &'a mut Self {
        let (device, size) = (&pipelines.device, frame.size);
        kept.take_if(|kept| kept.size != size || kept.pipelines.device != *device);
        let textures = kept.get_or_insert_with(|| {
            let (pieces, planes, bound, between) = Default::default();
            Self { pipelines: pipelines.clone(), size, pieces, planes, bound, between }
        });
        if frame.patches.is_empty() && textures.pieces.is_empty() {
            let pieces = Rect::new(0, 0, size.x, size.y).pieces(piece_size(device));
            textures.pieces =
                pieces.map(|area| (area, picture(pipelines, FORMAT, area.size()))).collect();
        }
        let pages = if frame.patches.is_empty() { &[] } else { &frame.pages[..] };
        if Planes::fit(&mut textures.planes, pipelines, pages) {
            textures.bound = Default::default();
        }
        textures
    }

    /// The textures of one page: the pixels that each holds, a view to draw on, and its layer.
    pub(super) fn pieces_of(
        &self,
        frame: &Composition,
        page: usize,
    ) -> impl Iterator<Item = (Rect, &wgpu::TextureView, u32)> + use<'_> {
        let (flat, size) = (frame.patches.is_empty(), frame.pages[page]);
        let pieces =
            self.pieces.iter().filter(move |_| flat).map(|(area, view)| (*area, &**view, 0));
        let planes = self.planes.as_ref().filter(|_| !flat);
        pieces
            .chain(planes.map(|it| (Rect::new(0, 0, size.x, size.y), &it.pages[page], page as u32)))
    }

    /// Each texture in use and the size that is used, with the index of its first pixel among the
    /// frame's words, and the words from one row to the next.
    fn each<'a>(
        &'a self,
        frame: &'a Composition,
    ) -> impl Iterator<Item = (wgpu::TexelCopyTextureInfo<'a>, UVec2, usize, usize)> {
        frame.page_starts().enumerate().flat_map(move |(page, (size, start))| {
            self.pieces_of(frame, page).map(move |(area, view, layer)| {
                let start = start + area.min.y as usize * stride(size) + area.min.x as usize;
                (corner_of(view.texture(), layer), area.size(), start, stride(size))
            })
        })
    }

    pub(super) fn write(&self, upload: &mut Upload<'_>, frame: &Composition, words: &[u32]) {
        for (to, size, start, stride) in self.each(frame) {
            let rows = &words[start..][..(size.y as usize - 1) * stride + size.x as usize];
            upload.write_texture(to, size.x, stride * 4, bytemuck::cast_slice(rows));
        }
    }

    /// Uploads each tile's list of patches, which a counting sort puts in order.
    pub(super) fn write_patches(&mut self, upload: &mut Upload<'_>, frame: &Composition) {
        let Some(Planes { patches, rows, .. }) =
            self.planes.as_mut().filter(|_| !frame.patches.is_empty())
        else {
            return;
        };
        let each = if Presenting::of(frame) == Presenting::Further { 2 } else { 1 };
        rows.clear();
        rows.resize(frame.tile_grid().element_product() as usize, Row::default());
        frame
            .patches
            .iter()
            .flat_map(|patch| frame.tiles_under(patch))
            .for_each(|tile| rows[tile][1] += each as u32);
        let mut next = rows.len() as u32;
        for [start, end, ..] in rows.iter_mut() {
            (*start, *end, next) = (next, next, next + *end);
        }
        rows.resize(next as usize, Row::default());
        for patch in &frame.patches {
            for tile in frame.tiles_under(patch) {
                let entry = rows[tile][1] as usize;
                rows[entry..][..each].copy_from_slice(&rows_of(patch)[..each]);
                rows[tile][1] += each as u32;
            }
        }
        if next > patches.capacity() {
            *patches = Table::new(upload.pipelines, ROWS, next + next / 4);
            self.bound = Default::default();
        }
        patches.write(upload, 0, bytemuck::cast_slice(rows));
    }

    /// Copies the pages into `words`. Work that draws them must have been submitted.
    pub async fn read(
        &self,
        frame: &Composition,
        words: &mut Vec<u32>,
        patience: Option<Duration>,
    ) -> Result {
        words.resize(frame.words(), 0);
        for (from, size, start, stride) in self.each(frame) {
            let put = |y: usize, row: &[u8]| {
                let words: &mut [u8] = bytemuck::cast_slice_mut(&mut words[start + y * stride..]);
                words[..row.len()].copy_from_slice(row);
            };
            read_rows(&self.pipelines, (from, size), patience, put).await?;
        }
        Ok(())
    }
}

/// Hands each row of a rectangle of four-byte texels to `take`. It blocks, for at most `patience`,
/// except on the web.
pub(crate) async fn read_rows(
    pipelines: &Pipelines,
    (from, size): (wgpu::TexelCopyTextureInfo<'_>, UVec2),
    patience: Option<Duration>,
    mut take: impl FnMut(usize, &[u8]),
) -> Result {
    let device = &pipelines.device;
    let (width, height) = (size.x as usize * 4, size.y as usize);
    let pitch = width.next_multiple_of(256);
    let buffer = pipelines.buffer(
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
        from,
        wgpu::TexelCopyBufferInfo { buffer: &buffer, layout },
        extent(size),
    );

    type Mapping = (Option<Result<(), wgpu::BufferAsyncError>>, Option<Waker>);
    let shared = Arc::new(Mutex::new(Mapping::default()));
    let (commands, filled, for_callback) = (encoder.finish(), buffer.clone(), shared.clone());
    let submit = move |queue: &wgpu::Queue| {
        let index = queue.submit([commands]);
        filled.map_async(wgpu::MapMode::Read, .., move |result| {
            let mapping = &mut *for_callback.lock().unwrap_or_else(PoisonError::into_inner);
            mapping.0 = Some(result);
            mapping.1.take().into_iter().for_each(Waker::wake);
        });
        index
    };
    pipelines.submit_and_wait(submit, patience)?;
    let mapped = poll_fn(|context| {
        #[cfg(target_family = "wasm")]
        poll_and_look_again(device, context.waker().clone());
        let mapping = &mut *shared.lock().unwrap_or_else(PoisonError::into_inner);
        mapping.1 = Some(context.waker().clone());
        mapping.0.take().map_or(Poll::Pending, Poll::Ready)
    });
    let lost = |error: &dyn std::fmt::Display| {
        Error::device_lost(format!("the canvas cannot be read back: {error}"))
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
