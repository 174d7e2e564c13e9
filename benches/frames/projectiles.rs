//! Benchmarks of projectiles.

pub fn run() -> quarrel::Result {
    Ok(())
}
