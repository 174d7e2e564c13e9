//! A list of words or rows on the GPU.
//!
//! It is an integer texture array, because that is the one large random-access thing that every
//! device has, WebGL2 included. An index is cut into column, line and page.

use glam::UVec2;
use wgpu::{TextureFormat, TextureUsages};

use super::belt::{CHUNK, Staged};
use super::ledger::Counted;
use super::pipelines::Pipelines;
use super::staging::Upload;

/// A full page is 2048 square: the least that a device offers.
pub(crate) const PAGE_BITS: u32 = 11;
/// Entries in a line, and in a full page.
pub(super) const LINE: u32 = 1 << PAGE_BITS;
pub(super) const PAGE: u32 = LINE * LINE;
pub(super) const TEXELS: TextureFormat = TextureFormat::R32Uint;
pub(super) const ROWS: TextureFormat = TextureFormat::Rgba32Uint;
/// Texels that need more than one page get up to this many lower ones, so that the last wastes
/// little. The shaders are told their height.
const LOW_PAGES: u32 = 32;

pub(super) struct Table {
    texture: Counted<wgpu::Texture>,
    view: wgpu::TextureView,
    /// [`LOW_PAGES`], or as many as the device allows.
    low_pages: u32,
}

/// Staged entries for a part of one line, or for whole lines.
pub(super) struct Piece {
    from: Staged,
    index: u32,
    size: UVec2,
}

/// Whole lines that go from one table to another.
#[derive(Clone, Copy)]
pub(super) struct Move {
    pub from: u32,
    pub to: u32,
    pub lines: u32,
}

/// The lines in a page, and the pages, of a table with room for `entries`.
fn shape(format: TextureFormat, entries: u32, low_pages: u32) -> (u32, u32) {
    let lines = entries.div_ceil(LINE).max(1);
    let height = match format {
        TEXELS if lines > LINE => lines.div_ceil(low_pages).next_power_of_two(),
        // Mesa's software drivers compile a shader again, in the middle of a frame, when a side of a
        // texture becomes or stops being a power of two. So a part of a page never has such a height.
        _ if lines.is_power_of_two() => lines.max(2) + 1,
        _ => lines,
    };
    (height.min(LINE), lines.div_ceil(height.min(LINE)))
}

impl Table {
    /// One of [`TEXELS`] or [`ROWS`] that can be copied and drawn on.
    pub fn new(pipelines: &Pipelines, format: TextureFormat, entries: u32) -> Self {
        let mut usage =
            TextureUsages::COPY_DST | TextureUsages::COPY_SRC | TextureUsages::RENDER_ATTACHMENT;
        usage.set(TextureUsages::STORAGE_BINDING, pipelines.software);
        Self::with_usage(pipelines, format, usage, entries)
    }

    /// Rows that a compute shader writes.
    pub fn writable(pipelines: &Pipelines, rows: u32) -> Self {
        Self::with_usage(pipelines, ROWS, TextureUsages::STORAGE_BINDING, rows)
    }

    fn with_usage(
        pipelines: &Pipelines,
        format: TextureFormat,
        written_as: TextureUsages,
        entries: u32,
    ) -> Self {
        let low_pages = LOW_PAGES.min(pipelines.device.limits().max_texture_array_layers);
        let (height, pages) = shape(format, entries, low_pages);
        let dimension = Some(wgpu::TextureViewDimension::D2Array);
        let texture = pipelines.texture(&wgpu::TextureDescriptor {
            label: Some("quarrel table"),
            size: wgpu::Extent3d { width: LINE, height, depth_or_array_layers: pages },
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
        Self { texture, view, low_pages }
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

    /// Lines in a page.
    pub fn height(&self) -> u32 {
        self.texture.height()
    }

    /// The low bits of a line's number that say where it lies on its page.
    pub fn line_bits(&self) -> u32 {
        if self.texture.depth_or_array_layers() == 1 { PAGE_BITS } else { self.height().ilog2() }
    }

    /// Entries that it has room for.
    pub fn capacity(&self) -> u32 {
        LINE * self.height() * self.texture.depth_or_array_layers()
    }

    /// The capacity of a table like this one with room for `entries`.
    pub fn capacity_for(&self, entries: u32) -> u32 {
        let (height, pages) = shape(self.texture.format(), entries, self.low_pages);
        LINE * height * pages
    }

    /// Bytes in an entry.
    pub fn entry_size(&self) -> usize {
        if self.texture.format() == TEXELS { 4 } else { 16 }
    }

    /// Where an entry lies, and the lines from there to the end of its page.
    fn locate(&self, index: u32) -> (wgpu::TexelCopyTextureInfo<'_>, u32) {
        let (line, height) = (index / LINE, self.height());
        let origin = wgpu::Origin3d { x: index % LINE, y: line % height, z: line / height };
        (wgpu::TexelCopyTextureInfo { origin, ..self.texture.as_image_copy() }, height - origin.y)
    }

    /// Takes a new texture with room for `entries`, and copies lines of the old one there, in order.
    pub fn rebuild(&mut self, upload: &mut Upload<'_>, entries: u32, moves: &[Move]) {
        let new = Self::new(upload.pipelines, self.texture.format(), entries);
        let old = std::mem::replace(self, new);
        for &Move { from, to, lines } in moves {
            let mut done = 0;
            while done < lines {
                let (from, to) =
                    (old.locate((from + done) * LINE), self.locate((to + done) * LINE));
                let height = (lines - done).min(from.1).min(to.1);
                upload.copy_texture(from.0, to.0, UVec2::new(LINE, height));
                done += height;
            }
        }
    }

    /// Stages whole entries, from the one at `index`. The table need not have room for them yet.
    pub fn stage(
        &self,
        upload: &mut Upload<'_>,
        mut index: u32,
        mut bytes: &[u8],
        pieces: &mut Vec<Piece>,
    ) {
        while !bytes.is_empty() {
            let entries = (bytes.len().min(CHUNK) / self.entry_size()) as u32;
            let width = entries.min(LINE - index % LINE);
            let size = UVec2::new(width, if width == LINE { entries / LINE } else { 1 });
            let (now, later) = bytes.split_at(size.element_product() as usize * self.entry_size());
            pieces.extend(upload.stage(now).map(|from| Piece { from, index, size }));
            (index, bytes) = (index + size.element_product(), later);
        }
    }

    /// Copies staged entries into the table.
    pub fn receive(&self, upload: &mut Upload<'_>, Piece { from, index, size }: Piece) {
        let (pitch, mut done) = (LINE * self.entry_size() as u32, 0);
        while done < size.y {
            let (to, lines_left) = self.locate(index + done * LINE);
            let (height, offset) = (lines_left.min(size.y - done), u64::from(done * pitch));
            let from = (&from.buffer, from.offset + offset);
            upload.copy_to_texture(from, pitch, to, UVec2::new(size.x, height));
            done += height;
        }
    }

    /// Writes whole entries, from the one at `index`.
    pub fn write(&self, upload: &mut Upload<'_>, index: u32, bytes: &[u8]) {
        let mut pieces = Vec::new();
        self.stage(upload, index, bytes, &mut pieces);
        pieces.into_iter().for_each(|piece| self.receive(upload, piece));
    }
}
