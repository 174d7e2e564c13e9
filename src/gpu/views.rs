//! The uniforms of draws and dispatches. Each is uploaded once, and found again by its contents.

use bytemuck::{Pod, Zeroable};
use foldhash::HashMap;

use super::ledger::Counted;
use super::pipelines::Pipelines;
use super::runs::Draw;
use super::staging::Upload;
use crate::Rect;
use crate::draw::page::Page;
use crate::draw::place::Ink;
use crate::draw::records::shared_constants;
use crate::math::fixed::Ratio;

shared_constants! { CONSTANTS:
    /// The page's ink is [`Ink::Shade`].
    SHADING = 1 << 0;
    /// An earlier batch has drawn.
    LOAD_COLORS = 1 << 1;
    /// An earlier batch has covered pixels.
    LOAD_FLOORS = 1 << 2;
    /// Translucent batches will need each pixel's floor.
    STORE_FLOORS = 1 << 3;
    /// The batch is of translucent sprites, not of opaque ones.
    BLENDING = 1 << 4;
    /// The page's ink is [`Ink::Raw`].
    RAW = 1 << 5;
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct View {
    /// The page's pixels that are being drawn.
    pub corner: [i32; 2],
    pub size: [u32; 2],
    /// The places, in the page's drawing order, of the items being drawn or binned. For fragment
    /// tiles, `first` is the row at which the batch's lists start.
    pub first: u32,
    pub count: u32,
    /// The first item's slot in its batch.
    pub slot: u32,
    /// The place in drawing order of the batch's slot 0.
    pub depth: u32,
    pub background: u32,
    pub flags: u32,
    /// Tiles across, and in all.
    pub columns: u32,
    pub tiles: u32,
    /// The rows of the runs that hold those items.
    pub first_run: u32,
    pub run_count: u32,
    /// See [`Zoom`](crate::draw::zoom::Zoom).
    pub forward: Ratio,
    pub backward: Ratio,
    /// The log2 of a tile's size, the invocations that draw a tile, and the trees in each bin.
    pub tile_bits: [u32; 2],
    pub blocks: u32,
    pub trees: u32,
    pub zoom: f32,
    /// [`Table::line_bits`](super::table::Table::line_bits) of the texels. [`Views::push`] sets it.
    pub line_bits: u32,
}

impl View {
    pub fn of(page: &Page<'_>, area: Rect) -> Self {
        let zoom = &page.pass.zoom;
        Self {
            corner: area.min.into(),
            size: area.size().into(),
            background: page.background,
            flags: match page.ink {
                Ink::Color => 0,
                Ink::Shade => SHADING,
                Ink::Raw => RAW,
            },
            forward: zoom.forward,
            backward: zoom.backward,
            zoom: zoom.factor as f32,
            ..Self::default()
        }
    }

    /// The same view, of the items of a draw from the place `first` on.
    pub(super) fn drawing(self, draw: &Draw, first: u32) -> Self {
        Self { first, first_run: draw.row, run_count: draw.runs.len() as u32, ..self }
    }
}

/// Bytes from one uniform to the next: the widest alignment that a device may ask for.
const PITCH: usize = 256;
/// Bytes in the smallest buffer.
const LEAST: usize = 16 * PITCH;
/// The uniforms that are kept beyond a few frames' worth.
const SPARE: usize = 256;

type Bytes = [u8; size_of::<View>()];

pub(super) struct Views {
    /// What every view is given as its own.
    pub line_bits: u32,
    buffer: Counted<wgpu::Buffer>,
    offsets: HashMap<Bytes, u32>,
    /// What the buffer will hold, and how many of its bytes it has been sent.
    bytes: Vec<u8>,
    sent: usize,
    /// How many uniforms this frame has asked for.
    asked: usize,
}

fn uniform_buffer(pipelines: &Pipelines, size: usize) -> Counted<wgpu::Buffer> {
    pipelines.buffer(size as u64, wgpu::BufferUsages::UNIFORM | wgpu::BufferUsages::COPY_DST)
}

impl Views {
    pub fn new(pipelines: &Pipelines) -> Self {
        let (line_bits, offsets, bytes, sent, asked) = Default::default();
        Self { line_bits, buffer: uniform_buffer(pipelines, LEAST), offsets, bytes, sent, asked }
    }

    pub fn buffer(&self) -> &wgpu::Buffer {
        &self.buffer
    }

    pub fn binding(&self) -> wgpu::BindingResource<'_> {
        let size = wgpu::BufferSize::new(size_of::<View>() as u64);
        wgpu::BindingResource::Buffer(wgpu::BufferBinding { buffer: &self.buffer, offset: 0, size })
    }

    pub fn begin_frame(&mut self) {
        if self.offsets.len() > SPARE + 4 * std::mem::take(&mut self.asked) {
            self.offsets.clear();
            self.bytes.clear();
            self.sent = 0;
        }
    }

    /// Gives back a buffer that has become far too large.
    pub fn review(&mut self, pipelines: &Pipelines) {
        if self.buffer.size() > 4 * self.bytes.len().max(SPARE * PITCH) as u64 {
            *self = Self::new(pipelines);
        }
    }

    /// Gives the view's dynamic offset.
    pub fn push(&mut self, view: View) -> u32 {
        self.push_other(View { line_bits: self.line_bits, ..view })
    }

    /// The same for any other uniform that is no larger.
    pub fn push_other(&mut self, uniform: impl Pod) -> u32 {
        let mut bytes = Bytes::zeroed();
        bytes[..size_of_val(&uniform)].copy_from_slice(bytemuck::bytes_of(&uniform));
        self.asked += 1;
        *self.offsets.entry(bytes).or_insert_with(|| {
            let offset = self.bytes.len().next_multiple_of(PITCH);
            self.sent = if self.sent == self.bytes.len() { offset } else { self.sent };
            self.bytes.resize(offset, 0);
            self.bytes.extend_from_slice(&bytes);
            offset as u32
        })
    }

    /// Sends the new ones. That may take a new buffer.
    pub fn upload(&mut self, upload: &mut Upload<'_>) {
        if self.bytes.len() as u64 > self.buffer.size() {
            let size = self.bytes.len().next_power_of_two();
            (self.buffer, self.sent) = (uniform_buffer(upload.pipelines, size), 0);
        }
        upload.write_buffer(&self.buffer, self.sent, &self.bytes[self.sent..]);
        self.sent = self.bytes.len();
    }
}
