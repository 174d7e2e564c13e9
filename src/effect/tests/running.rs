//! Reads and runs effects for the tests of the language.

use glam::UVec2;

use crate::Rect;
use crate::effect::compiled::{Compiled, Scalar};
use crate::effect::inputs::{Inputs, Texels};
use crate::effect::program::{Expression, Program, Step};
use crate::effect::{read, scalar};

/// Of each frame.
pub const SIDE: u32 = 8;
pub const TIME: f32 = 1.25;

pub fn compile(wgsl: &str) -> Compiled {
    let compiled = read::read("test.wgsl", wgsl).unwrap_or_else(|error| panic!("{error}\n{wgsl}"));
    for program in [&compiled.plain, &compiled.fast] {
        let mut is_in_scope = vec![false; program.values as usize];
        check_scopes(&program.steps, &mut is_in_scope, program.result.unwrap().0);
    }
    compiled
}

/// The scalar evaluator would not notice a value that is used outside its list.
fn check_scopes(steps: &[Step], is_in_scope: &mut [bool], last: u32) {
    for step in steps {
        match step {
            Step::Let(value, expression) => {
                assert!(expression.operands().all(|it| is_in_scope[it.0 as usize]), "{step:?}");
                if let Expression::Apply(op, operands) = expression {
                    assert!(operands[op.arity()..].iter().all(|&it| it == operands[0]), "{step:?}");
                }
                is_in_scope[value.0 as usize] = true;
            }
            Step::Set(_, value) => assert!(is_in_scope[value.0 as usize], "{step:?}"),
            Step::If(truth, steps) => {
                assert!(is_in_scope[truth.0 as usize]);
                check_scopes(steps, is_in_scope, truth.0);
            }
            Step::Loop(steps, again) => check_scopes(steps, is_in_scope, again.0),
        }
    }
    assert!(is_in_scope[last as usize]);
    for step in steps {
        if let Step::Let(value, _) = step {
            is_in_scope[value.0 as usize] = false;
        }
    }
}

/// An effect with these statements, which start on line 3. `p` is the texel's centre.
pub fn effect(statements: &str) -> String {
    format!("fn effect(texel: Texel) -> vec4f {{\nlet p = texel.at;\n{statements}\n}}")
}

/// Noise, with void and opaque texels among it.
pub fn frame(index: u64) -> Vec<u32> {
    let mut rng = fastrand::Rng::with_seed(index);
    let texel = |_| match rng.u8(..4) {
        0 => 0,
        1 => rng.u32(1 << 24..),
        _ => rng.u32(0xff00_0000..),
    };
    (0..SIDE * SIDE + 7).map(texel).collect()
}

/// Each word of the parameters is its own index, or for a float a quarter of that.
pub fn run(compiled: &Compiled, program: &Program, area: Rect) -> Vec<u32> {
    let scalars = compiled.parameters.iter().flat_map(|parameter| &parameter.words);
    let word = |(scalar, index): (&Scalar, u32)| match scalar {
        Scalar::Float => (index as f32 / 4.0).to_bits(),
        Scalar::Truth => (index & 1).wrapping_neg(),
        _ => index,
    };
    let parameters: Vec<_> = scalars.zip(0..).map(word).collect();
    let words = [0, 1, 2].map(frame);
    let (visible, size) = (Rect::new(0, 0, SIDE, SIDE), UVec2::splat(SIDE));
    let frames = words.each_ref().map(|words| Texels { words, pitch: SIDE, visible, size });
    let (time, enlargement) = (TIME.to_bits(), 3f32.to_bits());
    let inputs = Inputs { frames: &frames, parameters: &parameters, time, enlargement };
    let mut out = vec![0; area.pixels().count()];
    scalar::run(program, &inputs, area, &mut out);
    out
}

/// What both of an effect's programs give.
pub fn texels(wgsl: &str, area: Rect) -> Vec<u32> {
    let compiled = compile(wgsl);
    let texels = run(&compiled, &compiled.plain, area);
    assert_eq!(run(&compiled, &compiled.fast, area), texels, "{wgsl}");
    texels
}

/// The first row of a frame.
pub fn row(wgsl: &str) -> Vec<u32> {
    texels(wgsl, Rect::new(0, 0, SIDE, 1))
}

pub fn error(wgsl: &str) -> crate::Error {
    read::read("test.wgsl", wgsl).err().unwrap_or_else(|| panic!("this was read:\n{wgsl}"))
}
