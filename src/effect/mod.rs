//! WGSL in, and a program out that gives the same bits on the CPU and on every GPU.
//!
//! ```text
//! WGSL -> read -> Program -+-----------------> scalar (the reference)
//!                          +-> optimise -+---> rows (SIMD)
//!                                        +---> wgsl (any GPU)
//! ```
//!
//! All three take each operation from `arithmetic`.

mod arithmetic;
pub(crate) mod compiled;
pub(crate) mod inputs;
#[cfg(feature = "effects")]
mod optimise;
pub(crate) mod program;
#[cfg(feature = "effects")]
mod read;
pub(crate) mod rows;
pub(crate) mod scalar;
#[cfg(all(test, feature = "effects"))]
mod tests;
#[cfg(feature = "gpu")]
pub(crate) mod wgsl;

use std::sync::atomic::{AtomicU64, Ordering};

use compiled::Compiled;
use rows::Rows;

/// One version of an effect, ready for any renderer.
pub(crate) struct Code {
    /// No other in the process has it, and it is never 0.
    pub id: u64,
    /// What messages call it.
    pub name: String,
    pub compiled: Compiled,
    pub rows: Rows,
}

impl Code {
    #[cfg(feature = "effects")]
    pub fn new(name: &str, wgsl: &str) -> crate::Result<Self> {
        static NEXT: AtomicU64 = AtomicU64::new(1);
        let compiled = read::read(name, wgsl)?;
        let (id, rows) = (NEXT.fetch_add(1, Ordering::Relaxed), Rows::new(&compiled.fast));
        Ok(Self { id, name: name.to_owned(), compiled, rows })
    }

    /// The words in its `Params`.
    pub fn parameter_words(&self) -> usize {
        self.compiled.parameters.iter().map(|parameter| parameter.words.len()).sum()
    }
}

/// The effect that the self-check tries first, or why it cannot be read.
#[cfg(feature = "gpu")]
pub(crate) fn probe() -> Result<&'static std::sync::Arc<Code>, &'static str> {
    use std::sync::{Arc, LazyLock};
    static CODE: LazyLock<Result<Arc<Code>, String>> = LazyLock::new(|| {
        let code = Code::new("probe", include_str!("../../shaders/probes/effect.wgsl"));
        code.map(Arc::new).map_err(|error| error.to_string())
    });
    CODE.as_ref().map_err(String::as_str)
}

/// The bits of the nearest float that an effect may hold.
#[inline]
pub(crate) fn float_word(value: f64) -> u32 {
    arithmetic::tame((value as f32).to_bits())
}
