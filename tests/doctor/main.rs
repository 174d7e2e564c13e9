//! The doctor.

fn main() {}
