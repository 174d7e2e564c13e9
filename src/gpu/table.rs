//! A list of words or rows on the GPU.
//!
//! It is an integer texture array, because that is the one large random-access thing that every
//! device has, WebGL2 included. An index is cut into column, line and page.

use wgpu::{Device, TextureFormat, TextureUsages};

use super::staging::Upload;

/// A page is 2048 square: the least that a device offers.
pub(crate) const PAGE_BITS: u32 = 11;
const SIDE: usize = 1 << PAGE_BITS;
pub(super) const TEXELS: TextureFormat = TextureFormat::R32Uint;
const COPIES: TextureUsages = TextureUsages::COPY_DST.union(TextureUsages::COPY_SRC);

pub(super) struct Table {
    texture: wgpu::Texture,
    view: wgpu::TextureView,
}

impl Table {
    /// Surfaces are drawn into it.
    pub fn of_texels(device: &Device) -> Self {
        Self::new(device, TEXELS, COPIES | TextureUsages::RENDER_ATTACHMENT, 1, 1)
    }

    pub fn of_rows(device: &Device) -> Self {
        Self::new(device, TextureFormat::Rgba32Uint, COPIES, 1, 1)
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

    pub fn texture(&self) -> &wgpu::Texture {
        &self.texture
    }

    /// One page, to draw on.
    pub fn page(&self, page: u32) -> wgpu::TextureView {
        super::canvas::layer_view(&self.texture, page)
    }

    /// Entries that it has room for.
    pub fn capacity(&self) -> usize {
        SIDE * (self.texture.height() * self.texture.depth_or_array_layers()) as usize
    }

    /// Bytes in an entry.
    pub fn entry_size(&self) -> usize {
        if self.texture.format() == TEXELS { 4 } else { 16 }
    }

    /// Makes room for `entries`, as far as the device allows, and copies what it held.
    /// Says whether that took a new texture.
    pub fn grow(&mut self, upload: &mut Upload<'_>, entries: usize) -> bool {
        let (device, lines) = (&upload.pipelines.device, entries.div_ceil(SIDE));
        let most = device.limits().max_texture_array_layers;
        if entries.min((most as usize).saturating_mul(SIDE * SIDE)) <= self.capacity() {
            return false;
        }
        let (height, pages) =
            (lines.next_power_of_two().min(SIDE) as u32, lines.div_ceil(SIDE) as u32);
        let (format, usage) = (self.texture.format(), self.texture.usage());
        let new = Self::new(device, format, usage, height, (pages + pages / 4).min(most));
        let old = std::mem::replace(self, new).texture;
        // One page at a time, which is all that OpenGL's copies can do.
        for page in 0..old.depth_or_array_layers() {
            let [from, to] = [&old, &self.texture].map(|it| super::canvas::corner_of(it, page));
            let size = wgpu::Extent3d { depth_or_array_layers: 1, ..old.size() };
            upload.encoder.copy_texture_to_texture(from, to, size);
        }
        true
    }

    /// Writes whole entries, from the one at `index`.
    pub fn write(&self, upload: &mut Upload<'_>, mut index: usize, mut bytes: &[u8]) {
        let entry_size = self.entry_size();
        while !bytes.is_empty() {
            let (x, y, page) = (index % SIDE, index / SIDE % SIDE, index / (SIDE * SIDE));
            let width = (bytes.len() / entry_size).min(SIDE - x);
            let lines =
                if width == SIDE { (bytes.len() / entry_size / SIDE).min(SIDE - y) } else { 1 };
            let (now, later) = bytes.split_at(width * lines * entry_size);
            let origin = wgpu::Origin3d { x: x as u32, y: y as u32, z: page as u32 };
            let to = wgpu::TexelCopyTextureInfo { origin, ..self.texture.as_image_copy() };
            upload.write_texture(to, width as u32, width * entry_size, now);
            (index, bytes) = (index + width * lines, later);
        }
    }
}
