//! Measures how long frames take on the GPU, and never waits for the answer.

use std::collections::VecDeque;
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use wgpu::{Buffer, BufferUsages, CommandEncoder, Features};

use super::Program;
use super::ledger::Counted;
use super::pipelines::Pipelines;
use super::race::Lap;

/// What timing uses, of which only the first is needed.
pub(crate) const FEATURES: Features =
    Features::TIMESTAMP_QUERY.union(Features::TIMESTAMP_QUERY_INSIDE_ENCODERS);
/// Frames whose times may be on their way at once. Any more are not timed.
const IN_FLIGHT: usize = 8;
/// Bytes in a frame's two timestamps.
const SIZE: u64 = 2 * wgpu::QUERY_SIZE as u64;

pub(crate) struct Timer {
    queries: wgpu::QuerySet,
    /// Whether timestamps can be written between passes.
    between_passes: bool,
    resolved: Counted<Buffer>,
    /// The oldest first.
    coming: VecDeque<Coming>,
    spare: Vec<Counted<Buffer>>,
    /// Nanoseconds in a tick of the GPU's clock.
    period: f64,
    latest: Option<Duration>,
    /// The times that count in a race, until they are taken.
    laps: Vec<Lap>,
}

/// A frame's timestamps on their way back.
struct Coming {
    buffer: Counted<Buffer>,
    /// Whether the buffer could be mapped, once that is known.
    mapped: Arc<OnceLock<bool>>,
    program: Program,
}

impl Timer {
    pub fn works_on(Pipelines { device, tiles_layout, .. }: &Pipelines) -> bool {
        device.features().contains(FEATURES)
            || device.features().contains(Features::TIMESTAMP_QUERY) && tiles_layout.is_some()
    }

    /// `None` on a device that cannot measure time.
    pub fn new(pipelines: &Pipelines) -> Option<Self> {
        let Pipelines { device, queue, .. } = pipelines;
        let between_passes = device.features().contains(FEATURES);
        Self::works_on(pipelines).then(|| Self {
            queries: device.create_query_set(&wgpu::QuerySetDescriptor {
                label: Some("quarrel"),
                ty: wgpu::QueryType::Timestamp,
                count: 2,
            }),
            between_passes,
            resolved: pipelines.buffer(SIZE, BufferUsages::QUERY_RESOLVE | BufferUsages::COPY_SRC),
            coming: VecDeque::new(),
            spare: Vec::new(),
            period: queue.get_timestamp_period().into(),
            latest: None,
            laps: Vec::new(),
        })
    }

    /// Starts to time a frame, and says whether it could.
    pub fn start(&mut self, encoder: &mut CommandEncoder) -> bool {
        self.latest();
        let has_room = self.coming.len() < IN_FLIGHT;
        if has_room {
            self.stamp(encoder, 0);
        }
        has_room
    }

    pub fn stop(&mut self, pipelines: &Pipelines, program: Program, encoder: &mut CommandEncoder) {
        self.stamp(encoder, 1);
        let new = || pipelines.buffer(SIZE, BufferUsages::MAP_READ | BufferUsages::COPY_DST);
        let (buffer, mapped) = (self.spare.pop().unwrap_or_else(new), Arc::new(OnceLock::new()));
        encoder.resolve_query_set(&self.queries, 0..2, &self.resolved, 0);
        encoder.copy_buffer_to_buffer(&self.resolved, 0, &buffer, 0, SIZE);
        self.coming.push_back(Coming { buffer: buffer.clone(), mapped: mapped.clone(), program });
        encoder.map_buffer_on_submit(&buffer, wgpu::MapMode::Read, .., move |result| {
            _ = mapped.set(result.is_ok());
        });
    }

    fn stamp(&self, encoder: &mut CommandEncoder, index: u32) {
        if self.between_passes {
            return encoder.write_timestamp(&self.queries, index);
        }
        let timestamp_writes = Some(wgpu::ComputePassTimestampWrites {
            query_set: &self.queries,
            beginning_of_pass_write_index: None,
            end_of_pass_write_index: Some(index),
        });
        let label = Some("quarrel timer");
        drop(encoder.begin_compute_pass(&wgpu::ComputePassDescriptor { label, timestamp_writes }));
    }

    /// The time of the latest frame whose answer has come back.
    pub fn latest(&mut self) -> Option<Duration> {
        let has_come = |coming: &mut Coming| coming.mapped.get().is_some();
        while let Some(Coming { buffer, mapped, program }) = self.coming.pop_front_if(has_come) {
            self.latest = None;
            if mapped.get() == Some(&true) {
                self.latest = self.read(&buffer);
                buffer.unmap();
                self.spare.push(buffer);
            }
            if let Some((heat, time)) = program.heat.zip(self.latest) {
                self.laps.push(Lap { heat, shader: program.shader, time });
            }
        }
        self.latest
    }

    pub fn take_laps(&mut self) -> impl Iterator<Item = Lap> {
        self.laps.drain(..)
    }

    fn read(&self, buffer: &Buffer) -> Option<Duration> {
        let [start, end]: [u64; 2] =
            bytemuck::pod_read_unaligned(&buffer.get_mapped_range(..).ok()?);
        // A timestamp that a driver could not take is zero.
        let ticks = end.checked_sub(start).filter(|_| start != 0)?;
        Some(Duration::from_nanos((ticks as f64 * self.period) as u64))
    }
}
