//! Benchmarks of maps.

pub fn run() -> quarrel::Result {
    Ok(())
}
