//! Uploads, as copies in the frame's own encoder.
//!
//! `Queue::write_*` runs ahead of the whole submission, so a second canvas in one submission would
//! overwrite the first one's data before it was drawn.

use wgpu::util::StagingBelt;
use wgpu::{BufferSize, CommandEncoder, Device};

use super::pipelines::Pipelines;

/// Bytes in a staging buffer. Larger uploads are cut up, so that every buffer can be reused.
pub(super) const CHUNK: usize = 1 << 20;

pub(super) struct Staging {
    belt: StagingBelt,
    /// Bytes in this frame.
    uploaded: u64,
    /// Bytes in the largest frame since buffers were last given back.
    peak: u64,
    /// Frames in a row that have needed far less than that.
    quiet: u32,
}

impl Staging {
    pub fn new(device: &Device) -> Self {
        Self {
            belt: StagingBelt::new(device.clone(), CHUNK as u64),
            uploaded: 0,
            peak: 0,
            quiet: 0,
        }
    }

    /// `None` for no bytes, or on a lost device, where the frame is lost with it.
    fn stage(&mut self, bytes: &[u8]) -> Option<wgpu::BufferSlice<'_>> {
        // The alignment that Direct3D wants of a texture's source.
        let slice = self.belt.allocate(BufferSize::new(bytes.len() as u64)?, BufferSize::new(512)?);
        slice.get_mapped_range_mut().ok()?.copy_from_slice(bytes);
        self.uploaded += bytes.len() as u64;
        Some(slice)
    }

    /// Ends a frame and gives the bytes that it uploaded.
    pub fn finish(&mut self, encoder: &CommandEncoder) -> u64 {
        self.belt.finish_and_recall_on_submit(encoder);
        self.peak = self.peak.max(self.uploaded);
        self.quiet =
            if self.peak > 4 * (self.uploaded + CHUNK as u64) { self.quiet + 1 } else { 0 };
        if self.quiet == 120 {
            self.belt.discard_free_chunks();
            self.peak = 0;
        }
        std::mem::take(&mut self.uploaded)
    }
}

/// What an upload needs.
pub(super) struct Upload<'a> {
    pub pipelines: &'a Pipelines,
    pub staging: &'a mut Staging,
    pub encoder: &'a mut CommandEncoder,
}

impl Upload<'_> {
    pub fn write_buffer(&mut self, buffer: &wgpu::Buffer, offset: usize, bytes: &[u8]) {
        for (index, bytes) in bytes.chunks(CHUNK).enumerate() {
            let Some(slice) = self.staging.stage(bytes) else { return };
            self.encoder.copy_buffer_to_buffer(
                slice.buffer(),
                slice.offset(),
                buffer,
                (offset + index * CHUNK) as u64,
                slice.size(),
            );
        }
    }

    /// Writes rows of `width` texels that lie `pitch` bytes apart, a multiple of 256 if there are several.
    pub fn write_texture(
        &mut self,
        mut to: wgpu::TexelCopyTextureInfo<'_>,
        width: u32,
        pitch: usize,
        bytes: &[u8],
    ) {
        for bytes in bytes.chunks((CHUNK / pitch).max(1) * pitch) {
            let Some(slice) = self.staging.stage(bytes) else { return };
            let height = bytes.len().div_ceil(pitch) as u32;
            let bytes_per_row = (height > 1).then_some(pitch as u32);
            let layout = wgpu::TexelCopyBufferLayout {
                offset: slice.offset(),
                bytes_per_row,
                rows_per_image: None,
            };
            let from = wgpu::TexelCopyBufferInfo { buffer: slice.buffer(), layout };
            self.encoder.copy_buffer_to_texture(
                from,
                to,
                wgpu::Extent3d { width, height, depth_or_array_layers: 1 },
            );
            to.origin.y += height;
        }
    }
}
