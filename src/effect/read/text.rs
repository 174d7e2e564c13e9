//! The text that naga reads: the effect's own with a few changes, and then what Quarrel supplies.

use std::ops::Range;

use naga::Span;

use super::fault::Fault;

#[derive(Clone)]
pub(super) struct Edit {
    /// Of the effect's own text.
    pub bytes: Range<usize>,
    pub new: String,
}

impl Edit {
    pub fn insert(at: usize, new: impl Into<String>) -> Self {
        Self { bytes: at..at, new: new.into() }
    }
}

pub(super) struct Text {
    pub wgsl: String,
    /// Where the prelude starts.
    pub own_length: usize,
    /// The bytes that each edit made, and those that it replaced.
    changes: Vec<(Range<usize>, Range<usize>)>,
    /// Where the last of the effect's own text is.
    own_end: usize,
}

impl Text {
    /// Some bytes of the source. An edit within what another replaces is left out.
    pub fn new(source: &str, bytes: Range<usize>, edits: &[Edit], prelude: &str) -> Self {
        let within = |edit: &&Edit| bytes.start <= edit.bytes.start && edit.bytes.end <= bytes.end;
        let mut edits: Vec<_> = edits.iter().filter(within).collect();
        edits.sort_by_key(|edit| (edit.bytes.start, edit.bytes.end));
        let (mut wgsl, mut changes, mut done) = (String::new(), Vec::new(), bytes.start);
        for edit in edits {
            if edit.bytes.start >= done {
                wgsl += &source[done..edit.bytes.start];
                changes.push((wgsl.len()..wgsl.len() + edit.new.len(), edit.bytes.clone()));
                wgsl += &edit.new;
                done = edit.bytes.end;
            }
        }
        wgsl += &source[done..bytes.end];
        let (own_length, own_end) = (wgsl.len(), source[..bytes.end].trim_end().len());
        Self { wgsl: wgsl + prelude, own_length, changes, own_end }
    }

    /// Whether it starts before the prelude.
    pub fn is_own(&self, span: Span) -> bool {
        span.to_range().is_some_and(|bytes| bytes.start < self.own_length)
    }

    /// Moves a fault in this text to the effect's own.
    pub fn trace(&self, fault: Fault) -> Fault {
        fault.moved(|at| {
            let earlier = self.changes.partition_point(|(made, _)| made.start <= at);
            let origin = match self.changes[..earlier].last() {
                Some((made, replaced)) if at < made.end => replaced.start,
                Some((made, replaced)) => replaced.end + (at - made.end),
                None => at,
            };
            origin.min(self.own_end)
        })
    }
}
