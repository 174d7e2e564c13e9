//! What every peer's process shares: the workloads, the command line and the way that results travel.

#[path = "../../../common/mod.rs"]
pub mod common;
pub mod prepare;
mod run;

pub use run::{Result, Run};
