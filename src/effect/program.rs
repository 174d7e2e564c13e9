//! An effect as a program over 32-bit words, which every back end runs in its own way.
//!
//! Vectors, matrices, structs and calls are gone: what is left works out one texel with scalar
//! steps. A word holds a float's bits, an integer, or a truth, which is all ones or all zeros.
//!
//! No float is ever infinite, NaN or denormal: see [`Op::Tame`]. Nothing can tell -0 from 0, so a
//! back end may give either.

/// The word that one [`Step::Let`] makes. Later steps of the same list, and of lists within those,
/// may use it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Value(pub u32);

/// A word that can be changed. It starts at zero for each texel.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Variable(pub u32);

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Program {
    pub steps: Vec<Step>,
    /// The texel as straight bytes, red lowest. It is 0 if its alpha is.
    pub result: Option<Value>,
    /// Every [`Value`] is less than this.
    pub values: u32,
    /// Every [`Variable`] is less than this.
    pub variables: u32,
    /// The constant arrays that are indexed at run time, end to end.
    pub table: Vec<u32>,
}

/// Branches are already turned into [`Op::Select`], so that SIMD lanes need no masks: running an
/// `If` or a further turn of a `Loop` for a texel that does not ask for it changes none of its
/// variables that matter. Such a texel's indices are still in range.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Step {
    Let(Value, Expression),
    Set(Variable, Value),
    /// Steps that need only run where the truth holds.
    If(Value, Vec<Step>),
    /// Steps that run once, and again for as long as the truth, which they may make, holds.
    Loop(Vec<Step>, Value),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Expression {
    Constant(u32),
    Input(Input),
    Get(Variable),
    /// The word of the draw's parameters at an index, which is in range. Floats there are tame.
    Parameter(Value),
    /// The word of [`Program::table`] at an index, which is in range.
    Table(Value),
    /// The straight bytes of a texel at signed coordinates of an untrimmed frame. Frame 0 is the
    /// source, and the extras follow. It is 0 outside the frame, and if there is no such frame.
    Fetch {
        frame: Value,
        x: Value,
        y: Value,
    },
    /// A frame's untrimmed width in the low half and its height above, or 0 if there is none.
    FrameSize(Value),
    /// Operands past the operation's [`arity`](Op::arity) repeat the first.
    Apply(Op, [Value; 3]),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Input {
    /// The texel's signed column in the untrimmed frame, from -32,768 to 32,767.
    X,
    /// Its row, likewise.
    Y,
    /// Seconds, as a tame float.
    Time,
    /// Screen pixels along a canvas pixel, as a float. It is 1 except on the screen.
    Enlargement,
}

/// Declares [`Op`] from lists of the operations with one, two and three operands.
macro_rules! operations {
    ($($arity:literal: { $($(#[$doc:meta])* $name:ident,)* })*) => {
        /// A function of words that gives a result for any operands of the right type.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub(crate) enum Op { $($($(#[$doc])* $name,)*)* }

        impl Op {
            #[cfg(test)]
            pub const ALL: &[Self] = &[$($(Self::$name,)*)*];

            pub const fn arity(self) -> usize {
                match self { $($(Self::$name)|* => $arity,)* }
            }
        }
    };
}

operations! {
    1: {
        /// Makes any bits a float that effects may hold. Less than 2^-125 becomes 0, and an infinity
        /// or a NaN becomes the largest float of its sign. Every float operation ends in this, or
        /// cannot need it. It never gives -0, so it also gives a float's bits.
        Tame,
        Negate,
        Abs,
        Floor,
        Ceil,
        Trunc,
        /// To the nearest, and ties to even.
        Round,
        Sqrt,
        Sin,
        Cos,
        Tan,
        Asin,
        Acos,
        Atan,
        Sinh,
        Cosh,
        Tanh,
        Asinh,
        Acosh,
        Atanh,
        Exp,
        Exp2,
        Log,
        Log2,
        /// Towards zero, and saturating.
        ToSigned,
        /// Towards zero, and saturating.
        ToUnsigned,
        /// `Floor` and then `ToSigned`, for coordinates.
        FloorToSigned,
        /// To the nearest float, and ties to even.
        FromSigned,
        FromUnsigned,
        /// The float nearest to a 255th of a word that is at most 255.
        FromByte,
        /// Clamps to between 0 and 1, multiplies by 255, and rounds.
        ToByte,
        CountOnes,
        LeadingZeros,
        ReverseBits,
    }
    2: {
        Add,
        Subtract,
        Multiply,
        /// As `Add`, where the result is known to be tame already.
        AddInRange,
        SubtractInRange,
        MultiplyInRange,
        Divide,
        /// `a - b * trunc(a / b)`.
        Remainder,
        Min,
        Max,
        Pow,
        /// Of y and then x.
        Atan2,
        Less,
        LessOrEqual,
        Equal,
        /// Integer sums and products wrap.
        IntegerAdd,
        IntegerSubtract,
        IntegerMultiply,
        /// Quotients and remainders are WGSL's, also by zero.
        SignedDivide,
        SignedRemainder,
        UnsignedDivide,
        UnsignedRemainder,
        SignedMin,
        SignedMax,
        UnsignedMin,
        UnsignedMax,
        SignedLess,
        UnsignedLess,
        IntegerEqual,
        And,
        Or,
        Xor,
        /// Shifts take their amount modulo 32.
        ShiftLeft,
        SignedShiftRight,
        UnsignedShiftRight,
    }
    3: {
        /// The second operand if the first, a truth, holds, and otherwise the third.
        Select,
    }
}

impl Op {
    /// About how many plain steps it takes. Limits on an effect's work count in these.
    pub const fn cost(self) -> u32 {
        use Op::*;
        match self {
            Pow | Atan2 | Tan | Asin | Acos | Sinh | Cosh | Tanh | Asinh | Acosh | Atanh => 16,
            SignedDivide | SignedRemainder | UnsignedDivide | UnsignedRemainder => 16,
            Sqrt | Sin | Cos | Atan | Exp | Exp2 | Log | Log2 | Divide | Remainder => 8,
            _ => 1,
        }
    }
}
