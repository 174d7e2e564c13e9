//! Prints an operation's definition, by running it on names.

use std::cell::RefCell;
use std::fmt::{self, Display};

use crate::effect::arithmetic::{Word, define};
use crate::effect::program::Op;

const OPERANDS: [&str; 3] = ["a", "b", "c"];

/// The WGSL function `op_` and the operation's name.
pub(super) fn function(op: Op) -> String {
    let steps = &RefCell::default();
    let result = define(op, OPERANDS.map(|name| Name { steps, term: Term::Operand(name) }));
    let operands = OPERANDS.map(|name| format!("{name}: u32"))[..op.arity()].join(", ");
    let mut text = format!("fn op_{op:?}({operands}) -> u32 {{\n");
    for (index, step) in steps.borrow().iter().enumerate() {
        text += &format!("    let s{index} = {step};\n");
    }
    text + &format!("    return {result};\n}}\n\n")
}

#[derive(Clone, Copy)]
enum Term {
    Operand(&'static str),
    Constant(u32),
    Step(usize),
    /// A step that gives a `bool`. It is made a word only where one is needed.
    Truth(usize),
}

#[derive(Clone, Copy)]
struct Name<'a> {
    /// The expression of each step so far.
    steps: &'a RefCell<Vec<String>>,
    term: Term,
}

impl Display for Name<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.term {
            Term::Operand(name) => write!(out, "{name}"),
            Term::Constant(bits) => write!(out, "{bits:#x}u"),
            Term::Step(index) => write!(out, "s{index}"),
            Term::Truth(index) => write!(out, "select(0u, 0xffffffffu, s{index})"),
        }
    }
}

impl Name<'_> {
    fn step(self, kind: fn(usize) -> Term, expression: String) -> Self {
        let mut steps = self.steps.borrow_mut();
        let index = steps.iter().position(|step| *step == expression).unwrap_or(steps.len());
        if index == steps.len() {
            steps.push(expression);
        }
        Self { term: kind(index), ..self }
    }

    /// Constants are folded here, as WGSL refuses some expressions of them that wrap.
    #[inline(never)]
    fn binary(
        self,
        other: Self,
        fold: fn(u32, u32) -> u32,
        kind: fn(usize) -> Term,
        pattern: &str,
    ) -> Self {
        if let (Term::Constant(a), Term::Constant(b)) = (self.term, other.term) {
            return self.constant(fold(a, b));
        }
        self.step(kind, pattern.replace('A', &self.to_string()).replace('B', &other.to_string()))
    }
}

/// Defines steps on two words, whose names take the places of `A` and `B`.
macro_rules! steps {
    ($kind:path: $($name:ident: $pattern:literal;)*) => {$(
        fn $name(self, other: Self) -> Self {
            self.binary(other, Word::$name, $kind, $pattern)
        }
    )*};
}

impl Word for Name<'_> {
    fn constant(self, bits: u32) -> Self {
        Self { term: Term::Constant(bits), ..self }
    }

    steps! { Term::Step:
        float_add: "float_add(A, B)";
        float_subtract: "float_subtract(A, B)";
        float_multiply: "float_multiply(A, B)";
        float_min: "float_min(A, B)";
        float_max: "float_max(A, B)";
        add: "A + B";
        subtract: "A - B";
        multiply: "A * B";
        and: "A & B";
        or: "A | B";
        xor: "A ^ B";
        shift_left: "A << B";
        signed_shift_right: "bitcast<u32>(bitcast<i32>(A) >> B)";
        unsigned_shift_right: "A >> B";
        signed_min: "bitcast<u32>(min(bitcast<i32>(A), bitcast<i32>(B)))";
        signed_max: "bitcast<u32>(max(bitcast<i32>(A), bitcast<i32>(B)))";
        unsigned_min: "min(A, B)";
        unsigned_max: "max(A, B)";
    }

    steps! { Term::Truth:
        float_less: "float_less(A, B)";
        float_less_or_equal: "float_less_or_equal(A, B)";
        float_equal: "float_equal(A, B)";
        signed_less: "bitcast<i32>(A) < bitcast<i32>(B)";
        unsigned_less: "A < B";
        equal: "A == B";
    }

    fn float_floor(self) -> Self {
        self.step(Term::Step, format!("float_floor({self})"))
    }

    fn float_to_signed(self) -> Self {
        self.step(Term::Step, format!("float_to_signed({self})"))
    }

    fn signed_to_float(self) -> Self {
        self.step(Term::Step, format!("float_from_signed({self})"))
    }

    fn choose(self, yes: Self, no: Self) -> Self {
        let holds = match self.term {
            Term::Truth(index) => format!("s{index}"),
            _ => format!("{self} != 0u"),
        };
        self.step(Term::Step, format!("select({no}, {yes}, {holds})"))
    }
}
