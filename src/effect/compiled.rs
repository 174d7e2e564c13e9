//! What reading an effect's WGSL gives.

use super::program::Program;

pub(crate) struct Compiled {
    /// As it was written. The reference runs this, so that it trusts no optimiser.
    pub plain: Program,
    /// Gives the same texels sooner. Every other renderer runs this.
    pub fast: Program,
    /// The members of `Params`, whose words lie end to end with no padding.
    pub parameters: Vec<Parameter>,
    pub alpha: Alpha,
    /// The most steps that one texel can take, as [`Op::cost`](super::program::Op::cost) counts.
    pub cost: u32,
    /// The steps in `fast`, counted likewise, but with each loop's only once.
    #[cfg_attr(not(feature = "gpu"), allow(dead_code, reason = "only a GPU compiles it"))]
    pub length: u32,
    /// Whether `fast` reads the time. If not, a still draw need not run again.
    pub reads_time: bool,
}

/// One member of `Params`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Parameter {
    pub name: String,
    /// Its type as WGSL writes it, for messages.
    pub type_name: String,
    /// Its first word.
    pub offset: u32,
    /// What each of its words holds. A matrix goes column by column.
    pub words: Vec<Scalar>,
    /// How many of those make one element, if it is an array, and otherwise all of them.
    pub element: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Scalar {
    Float,
    Signed,
    Unsigned,
    /// All ones or all zeros.
    Truth,
}

/// What is known of the alpha that an effect gives. Cut-out sprites are quicker to draw.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Alpha {
    /// It is 0 or 255 wherever that holds for every frame that the effect reads.
    CutOut,
    Any,
}
