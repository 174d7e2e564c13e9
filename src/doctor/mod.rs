//! Holds a device's pictures against the reference, and finds shaders that it gets right.
//!
//! A check is a question asked in one spelling. A clinic runs checks, here or in another process,
//! and notes each finding in a report. The self-check and the whole examination are two ways to use
//! a clinic, so a report's cure is the one that a renderer finds.

mod check;
mod constructs;
mod diagnosis;
pub(crate) mod effects;
mod examination;
#[cfg(not(target_family = "wasm"))]
mod isolation;
pub(crate) mod probes;
mod report;
mod scenes;
pub(crate) mod search;
pub(crate) mod trial;
pub(crate) mod verdicts;

pub use check::{Finding, Outcome};
pub use diagnosis::Diagnosis;
pub use examination::Doctor;
pub use report::Report;

pub use crate::gpu::shaders::Shader;
#[cfg(debug_assertions)]
#[doc(hidden)]
pub use crate::gpu::shaders::damage;
