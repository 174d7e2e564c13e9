//! A list of words or rows on the GPU.
//!
//! It is an integer texture array, because that is the one large random-access thing that every
//! device has, WebGL2 included. An index is cut into column, line and page.

use wgpu::{CommandEncoder, Device, TextureFormat, TextureUsages};

use super::staging::Staging;
use crate::{Error, Result};

/// A page is 2048 square: the least that a device offers.
pub(crate) const PAGE_BITS: u32 = 11;
const SIDE: usize = 1 << PAGE_BITS;

pub(super) struct Table {
    texture: wgpu::Texture,
    view: wgpu::TextureView,
}

impl Table {
    pub fn of_words(device: &Device) -> Self {
        Self::new(device, TextureFormat::R32Uint, TextureUsages::COPY_DST, 1, 1)
    }

    pub fn of_rows(device: &Device) -> Self {
        Self::new(device, TextureFormat::Rgba32Uint, TextureUsages::COPY_DST, 1, 1)
    }

    /// Up to a page of rows that a compute shader writes.
    pub fn writable(device: &Device, rows: u32) -> Self {
        Self::new(
            device,
            TextureFormat::Rgba32Uint,
            TextureUsages::STORAGE_BINDING,
            rows.div_ceil(SIDE as u32),
            1,
        )
    }

    fn new(
        device: &Device,
        format: TextureFormat,
        written_as: TextureUsages,
        height: u32,
        pages: u32,
    ) -> Self {
        let dimension = Some(wgpu::TextureViewDimension::D2Array);
        let texture = device.create_texture(&wgpu::TextureDescriptor {
            label: Some("quarrel table"),
            size: wgpu::Extent3d { width: SIDE as u32, height, depth_or_array_layers: pages },
            mip_level_count: 1,
            sample_count: 1,
            dimension: wgpu::TextureDimension::D2,
            format,
            usage: TextureUsages::TEXTURE_BINDING | written_as,
            view_formats: &[],
            // Or the GL back end would take one page for a plain texture, and six for a cube.
            texture_binding_view_dimension: dimension,
        });
        let view =
            texture.create_view(&wgpu::TextureViewDescriptor { dimension, ..Default::default() });
        Self { texture, view }
    }

    pub fn binding(&self) -> wgpu::BindingResource<'_> {
        wgpu::BindingResource::TextureView(&self.view)
    }

    /// Bytes in an entry.
    fn entry_size(&self) -> usize {
        if self.texture.format() == TextureFormat::R32Uint { 4 } else { 16 }
    }

    /// Makes room for `bytes`. Says whether that took a new, empty texture.
    pub fn reserve(&mut self, device: &Device, bytes: usize) -> Result<bool> {
        let lines = bytes.div_ceil(self.entry_size() * SIDE);
        if lines <= (self.texture.height() * self.texture.depth_or_array_layers()) as usize {
            return Ok(false);
        }
        let (pages, most) = (lines.div_ceil(SIDE) as u32, device.limits().max_texture_array_layers);
        if pages > most {
            return Err(Error::device(format!(
                "the frame needs {pages} texture layers, and the device has {most}"
            )));
        }
        let height = lines.next_power_of_two().min(SIDE) as u32;
        *self = Self::new(
            device,
            self.texture.format(),
            self.texture.usage(),
            height,
            (pages + pages / 4).min(most),
        );
        Ok(true)
    }

    /// Writes whole entries, from the byte at `offset`.
    pub fn write(
        &self,
        staging: &mut Staging,
        encoder: &mut CommandEncoder,
        offset: usize,
        mut bytes: &[u8],
    ) {
        let entry_size = self.entry_size();
        let mut index = offset / entry_size;
        while !bytes.is_empty() {
            let (x, y, page) = (index % SIDE, index / SIDE % SIDE, index / (SIDE * SIDE));
            let width = (bytes.len() / entry_size).min(SIDE - x);
            let lines =
                if width == SIDE { (bytes.len() / entry_size / SIDE).min(SIDE - y) } else { 1 };
            let (now, later) = bytes.split_at(width * lines * entry_size);
            let origin = wgpu::Origin3d { x: x as u32, y: y as u32, z: page as u32 };
            let to = wgpu::TexelCopyTextureInfo { origin, ..self.texture.as_image_copy() };
            staging.write_texture(encoder, to, width as u32, width * entry_size, now);
            (index, bytes) = (index + width * lines, later);
        }
    }
}
