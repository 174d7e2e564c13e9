//! Uploads and other copies, which go in the frame's own encoder and are counted.
//!
//! `Queue::write_*` runs ahead of the whole submission, so a second canvas in one submission would
//! overwrite the first one's data before it was drawn.

use glam::UVec2;
use wgpu::{CommandEncoder, TexelCopyTextureInfo};

use super::Cost;
use super::belt::{Belt, CHUNK, Staged};
use super::canvas::extent;
use super::pipelines::Pipelines;

/// What recording a frame needs.
pub(super) struct Upload<'a> {
    pub pipelines: &'a Pipelines,
    pub encoder: &'a mut CommandEncoder,
    /// Of the frame so far. Whoever puts a dispatch or a copy straight into the encoder adds it here.
    pub cost: Cost,
    /// See [`Belt::begin`].
    pub is_new_frame: bool,
    belt: &'a mut Belt,
}

impl<'a> Upload<'a> {
    pub fn new(
        pipelines: &'a Pipelines,
        belt: &'a mut Belt,
        encoder: &'a mut CommandEncoder,
    ) -> Self {
        Self { pipelines, encoder, cost: Cost::default(), is_new_frame: belt.begin(), belt }
    }

    /// Ends the frame.
    pub fn finish(self) -> Cost {
        self.belt.finish(self.encoder);
        self.cost
    }

    /// Puts bytes where a copy can read them. See [`Belt::stage`].
    pub fn stage(&mut self, bytes: &[u8]) -> Option<Staged> {
        self.cost.uploaded_bytes += bytes.len() as u64;
        self.belt.stage(self.pipelines, bytes)
    }

    pub fn write_buffer(&mut self, buffer: &wgpu::Buffer, offset: usize, bytes: &[u8]) {
        for (index, bytes) in bytes.chunks(CHUNK).enumerate() {
            let Some(from) = self.stage(bytes) else { return };
            let (to, size) = ((offset + index * CHUNK) as u64, bytes.len() as u64);
            self.encoder.copy_buffer_to_buffer(&from.buffer, from.offset, buffer, to, size);
            self.cost.copies += 1;
        }
    }

    /// Writes rows of `width` texels that lie `pitch` bytes apart.
    pub fn write_texture(
        &mut self,
        mut to: TexelCopyTextureInfo<'_>,
        width: u32,
        pitch: usize,
        bytes: &[u8],
    ) {
        for bytes in bytes.chunks((CHUNK / pitch).max(1) * pitch) {
            let Some(from) = self.stage(bytes) else { return };
            let size = UVec2::new(width, bytes.len().div_ceil(pitch) as u32);
            self.copy_to_texture((&from.buffer, from.offset), pitch as u32, to, size);
            to.origin.y += size.y;
        }
    }

    /// Copies rows that lie `pitch` bytes apart, a multiple of 256 if there are several.
    pub fn copy_to_texture(
        &mut self,
        (buffer, offset): (&wgpu::Buffer, u64),
        pitch: u32,
        to: TexelCopyTextureInfo<'_>,
        size: UVec2,
    ) {
        let bytes_per_row = (size.y > 1).then_some(pitch);
        let layout = wgpu::TexelCopyBufferLayout { offset, bytes_per_row, rows_per_image: None };
        let from = wgpu::TexelCopyBufferInfo { buffer, layout };
        self.encoder.copy_buffer_to_texture(from, to, extent(size));
        self.cost.copies += 1;
    }

    /// Copies within one layer of each, which is all that OpenGL can do.
    pub fn copy_texture(
        &mut self,
        from: TexelCopyTextureInfo<'_>,
        to: TexelCopyTextureInfo<'_>,
        size: UVec2,
    ) {
        self.encoder.copy_texture_to_texture(from, to, extent(size));
        self.cost.copies += 1;
    }
}
