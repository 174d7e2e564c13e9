//! The uniforms of a frame's draws and dispatches, uploaded only when they change.

use bytemuck::{Pod, Zeroable};
use wgpu::{CommandEncoder, Device};

use super::staging::Staging;
use crate::Rect;
use crate::draw::records::shared_constants;
use crate::scene::order::{Overlay, Plane};

shared_constants! { CONSTANTS:
    /// Sprites only darken. See `draw::place`.
    SHADING = 1 << 0;
    /// An earlier batch has drawn.
    LOAD_COLORS = 1 << 1;
    /// An earlier batch has covered pixels.
    LOAD_FLOORS = 1 << 2;
    /// Translucent batches will need each pixel's floor.
    STORE_FLOORS = 1 << 3;
    /// The batch is of translucent sprites, not of opaque ones.
    BLENDING = 1 << 4;
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct View {
    /// The canvas pixels being drawn.
    pub corner: [i32; 2],
    pub size: [u32; 2],
    /// The items being drawn or binned.
    pub first: u32,
    pub count: u32,
    /// The first item's slot in its batch.
    pub slot: u32,
    /// The place in drawing order of the batch's slot 0.
    pub depth: u32,
    pub background: u32,
    pub flags: u32,
    /// Tiles across and down.
    pub columns: u32,
    pub rows: u32,
}

impl View {
    pub fn of(area: Rect, plane: &Plane) -> Self {
        Self {
            corner: area.min.into(),
            size: area.size().into(),
            background: plane.background,
            flags: if plane.overlay == Overlay::Shade { SHADING } else { 0 },
            ..Self::default()
        }
    }
}

/// Bytes from one view to the next: the widest alignment that a device may ask for.
const PITCH: usize = 256;

pub(super) struct Views {
    buffer: wgpu::Buffer,
    wanted: Vec<[u8; PITCH]>,
    held: Vec<[u8; PITCH]>,
}

pub(super) fn buffer(device: &Device, size: u64, usage: wgpu::BufferUsages) -> wgpu::Buffer {
    device.create_buffer(&wgpu::BufferDescriptor {
        label: Some("quarrel"),
        size,
        usage,
        mapped_at_creation: false,
    })
}

pub(super) fn uniform_buffer(device: &Device, size: usize) -> wgpu::Buffer {
    buffer(device, size as u64, wgpu::BufferUsages::UNIFORM | wgpu::BufferUsages::COPY_DST)
}

impl Views {
    pub fn new(device: &Device) -> Self {
        Self { buffer: uniform_buffer(device, 16 * PITCH), wanted: Vec::new(), held: Vec::new() }
    }

    pub fn binding(&self) -> wgpu::BindingResource<'_> {
        let size = wgpu::BufferSize::new(size_of::<View>() as u64);
        wgpu::BindingResource::Buffer(wgpu::BufferBinding { buffer: &self.buffer, offset: 0, size })
    }

    pub fn clear(&mut self) {
        self.wanted.clear();
    }

    /// Adds a view and gives its dynamic offset.
    pub fn push(&mut self, view: View) -> u32 {
        let mut padded = [0; PITCH];
        padded[..size_of::<View>()].copy_from_slice(bytemuck::bytes_of(&view));
        self.wanted.push(padded);
        ((self.wanted.len() - 1) * PITCH) as u32
    }

    /// Says whether that took a new buffer.
    pub fn upload(
        &mut self,
        device: &Device,
        staging: &mut Staging,
        encoder: &mut CommandEncoder,
    ) -> bool {
        let bytes = self.wanted.as_flattened();
        let grown = bytes.len() as u64 > self.buffer.size();
        if grown {
            self.buffer = uniform_buffer(device, bytes.len().next_power_of_two());
        }
        if !self.held.starts_with(&self.wanted) {
            staging.write_buffer(encoder, &self.buffer, bytes);
            self.held.clone_from(&self.wanted);
        }
        grown
    }
}
