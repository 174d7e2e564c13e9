//! Makes buffers and textures, and counts each as GPU memory for as long as it lives.

use std::ops::Deref;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use wgpu::{Buffer, BufferUsages, Texture};

use super::pipelines::Pipelines;
use crate::draw::block::Charge;

/// The bytes of everything that one renderer has made on a device and still holds.
#[derive(Clone, Default)]
pub(crate) struct Ledger(Arc<AtomicUsize>);

impl Ledger {
    pub fn bytes(&self) -> u64 {
        self.0.load(Ordering::Relaxed) as u64
    }

    fn count<T>(&self, resource: T, bytes: u64) -> Counted<T> {
        Counted { resource, charge: Arc::new(Charge::new(&self.0, bytes as usize).0) }
    }
}

/// A buffer, a texture or a view of one, which is in the ledger until its last clone is dropped.
#[derive(Clone)]
pub(crate) struct Counted<T> {
    resource: T,
    charge: Arc<Charge>,
}

impl<T> Deref for Counted<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.resource
    }
}

impl Counted<Texture> {
    /// A view, which keeps the texture in the ledger.
    pub fn view(&self, descriptor: &wgpu::TextureViewDescriptor<'_>) -> Counted<wgpu::TextureView> {
        Counted { resource: self.create_view(descriptor), charge: self.charge.clone() }
    }
}

impl Pipelines {
    /// One that can be mapped for writing starts out mapped.
    pub fn buffer(&self, size: u64, usage: BufferUsages) -> Counted<Buffer> {
        let mapped_at_creation = usage.contains(BufferUsages::MAP_WRITE);
        let descriptor =
            wgpu::BufferDescriptor { label: Some("quarrel"), size, usage, mapped_at_creation };
        self.ledger.count(self.device.create_buffer(&descriptor), size)
    }

    pub fn texture(&self, descriptor: &wgpu::TextureDescriptor<'_>) -> Counted<Texture> {
        let bytes = descriptor.format.theoretical_memory_footprint(descriptor.size);
        self.ledger.count(self.device.create_texture(descriptor), bytes)
    }
}
