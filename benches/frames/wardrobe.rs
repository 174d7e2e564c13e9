//! Benchmarks of wardrobe.

pub fn run() -> quarrel::Result {
    Ok(())
}
