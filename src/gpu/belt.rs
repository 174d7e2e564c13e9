//! Staging buffers, in the sizes and numbers that recent frames have needed.
//!
//! wgpu's `StagingBelt` has one size of buffer, does not say how many it holds, and keeps all that
//! a loading screen took.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, PoisonError};

use wgpu::{Buffer, BufferUsages, CommandEncoder};

use super::ledger::Counted;
use super::pipelines::Pipelines;

/// Bytes in the largest staging buffer. Larger uploads are cut up, so that buffers can be reused.
pub(super) const CHUNK: usize = 1 << 20;
/// Bytes in the smallest.
const LEAST: usize = 1 << 12;
/// What Direct3D wants of a texture's source, in bytes.
const ALIGNMENT: usize = 512;
/// The frames that count as recent. A buffer that none of them has used is freed.
const RECENT: usize = 16;

/// Where some bytes wait to be copied.
pub(super) struct Staged {
    pub buffer: Buffer,
    pub offset: u64,
}

/// A buffer, and the frame that last used it.
type Free = (Counted<Buffer>, u64);

#[derive(Default)]
pub(super) struct Belt {
    /// This canvas's buffers. The last is being filled, and has so many bytes in it.
    open: Vec<Counted<Buffer>>,
    filled: usize,
    /// Those that the GPU has finished with.
    free: Arc<Mutex<Vec<Free>>>,
    frame: u64,
    /// Whether the GPU has finished any canvas since the frame began.
    any_finished: Arc<AtomicBool>,
    /// Bytes for this canvas, and the most for a canvas of each recent frame, with their alignment.
    staged: usize,
    recent: [usize; RECENT],
}

impl Belt {
    /// Starts a canvas, and says whether that starts a frame. Canvases that are recorded together
    /// are one frame, or a game with many would find its buffers too old each time they came back.
    pub fn begin(&mut self) -> bool {
        let is_new_frame = self.any_finished.swap(false, Ordering::Relaxed);
        if is_new_frame {
            self.frame += 1;
            self.recent[(self.frame % RECENT as u64) as usize] = 0;
        }
        is_new_frame
    }

    /// `None` for no bytes, or on a lost device, where the frame is lost with it.
    pub fn stage(&mut self, pipelines: &Pipelines, bytes: &[u8]) -> Option<Staged> {
        if bytes.is_empty() {
            return None;
        }
        let room = bytes.len().next_multiple_of(ALIGNMENT);
        if self.open.last().is_none_or(|buffer| (self.filled + room) as u64 > buffer.size()) {
            let expected = self.staged.max(self.recent_peak()).clamp(LEAST, CHUNK);
            self.open.push(self.take(pipelines, room.max(expected).next_power_of_two() as u64));
            self.filled = 0;
        }
        let (buffer, offset) = (self.open.last()?, self.filled as u64);
        (self.filled, self.staged) = (self.filled + room, self.staged + room);
        let range = offset..offset + bytes.len() as u64;
        buffer.get_mapped_range_mut(range).ok()?.copy_from_slice(bytes);
        Some(Staged { buffer: Buffer::clone(buffer), offset })
    }

    fn recent_peak(&self) -> usize {
        self.recent.into_iter().fold(0, usize::max)
    }

    /// A mapped buffer of this size, or of twice that.
    fn take(&self, pipelines: &Pipelines, size: u64) -> Counted<Buffer> {
        let mut free = self.free.lock().unwrap_or_else(PoisonError::into_inner);
        // The latest goes first, so that any that are not needed grow old.
        let index = free.iter().rposition(|(buffer, _)| (size..=2 * size).contains(&buffer.size()));
        let reused = index.map(|index| free.remove(index).0);
        drop(free);
        let usage = BufferUsages::MAP_WRITE | BufferUsages::COPY_SRC;
        reused.unwrap_or_else(|| pipelines.buffer(size, usage))
    }

    /// Ends a canvas. Its buffers come back once `encoder` has run, unless they are far more than
    /// recent frames have needed: a game that draws nothing after loading would keep those for ever.
    pub fn finish(&mut self, encoder: &CommandEncoder) {
        let (frame, mut allowed) = (self.frame, 4 * self.recent_peak().max(LEAST) as u64);
        for buffer in self.open.drain(..) {
            buffer.unmap();
            let Some(rest) = allowed.checked_sub(buffer.size()) else { continue };
            allowed = rest;
            let (free, returning) = (Arc::downgrade(&self.free), buffer.clone());
            encoder.map_buffer_on_submit(&buffer, wgpu::MapMode::Write, .., move |mapped| {
                if let (Ok(()), Some(free)) = (mapped, free.upgrade()) {
                    free.lock().unwrap_or_else(PoisonError::into_inner).push((returning, frame));
                }
            });
        }
        let is_old = |&mut (_, used): &mut (_, u64)| frame - used >= RECENT as u64;
        let mut free = self.free.lock().unwrap_or_else(PoisonError::into_inner);
        let old: Vec<_> = free.extract_if(.., is_old).collect();
        // wgpu is never called under the lock, which its callbacks take.
        drop((free, old));
        let most = &mut self.recent[(frame % RECENT as u64) as usize];
        *most = std::mem::take(&mut self.staged).max(*most);
        let any_finished = self.any_finished.clone();
        encoder.on_submitted_work_done(move || any_finished.store(true, Ordering::Relaxed));
    }
}
