//! Holds the fast back ends to the scalar one.

use fearless_simd::Level;

use super::programs::Case;
use crate::Rect;
use crate::effect::program::{Op, Program};
use crate::effect::rows::{Rows, Scratch};
use crate::effect::scalar;

/// Every level that this machine can run.
fn levels() -> Vec<Level> {
    let best = Level::new();
    #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
    let between = [
        best.as_sse2().map(Level::Sse2),
        best.as_sse4_2().map(Level::Sse4_2),
        best.as_avx2().map(Level::Avx2),
    ];
    #[cfg(not(any(target_arch = "x86", target_arch = "x86_64")))]
    let between = [];
    between
        .into_iter()
        .flat_map(|level: Option<Level>| level)
        .chain([Level::fallback(), best])
        .collect()
}

fn check_rows(case: &Case, scratch: &mut Scratch, name: &str) {
    let want = case.texels(|inputs, out| scalar::run(&case.program, inputs, case.area, out));
    let rows = Rows::new(&case.program);
    for level in levels() {
        let got = case.texels(|inputs, out| rows.run(level, inputs, case.area, out, scratch));
        let wrong = got.iter().zip(&want).enumerate().find(|(_, (got, want))| got != want);
        assert_eq!(wrong, None, "{name} with {level:?}");
    }
}

#[test]
fn rows_give_the_scalar_bits_for_every_operation() {
    for &op in Op::ALL {
        check_rows(&Case::of_operation(op, 2_000), &mut Scratch::default(), &format!("{op:?}"));
    }
}

#[test]
fn rows_give_the_scalar_texels_for_random_programs() {
    let scratch = &mut Scratch::default();
    for seed in 0..300 {
        check_rows(&Case::random(seed), scratch, &format!("seed {seed}"));
    }
}

#[test]
fn rows_take_an_empty_program_and_the_ends_of_the_coordinates() {
    let scratch = &mut Scratch::default();
    let area = Rect::new(0, 0, 17, 3);
    check_rows(&Case { program: Program::default(), area, ..Case::random(0) }, scratch, "nothing");
    for seed in 0..20 {
        for area in [Rect::new(32_765, -32_768, 3, 18), Rect::new(-32_768, 32_767, 33, 1)] {
            check_rows(&Case { area, ..Case::random(seed) }, scratch, &format!("seed {seed}"));
        }
    }
}

/// A browser gives a whole program 1 MiB.
#[test]
#[cfg(not(target_family = "wasm"))]
fn rows_need_little_stack() {
    let run = || {
        for &op in Op::ALL {
            check_rows(&Case::of_operation(op, 0), &mut Scratch::default(), &format!("{op:?}"));
        }
    };
    std::thread::Builder::new().stack_size(128 << 10).spawn(run).unwrap().join().unwrap();
}

#[cfg(feature = "gpu")]
mod written {
    use naga::back::{glsl, hlsl, msl};
    use naga::valid::{Capabilities, ValidationFlags, Validator};

    use super::*;
    use crate::effect::program::{Expression, Step, Value};
    use crate::effect::wgsl;

    const SPELLINGS: [&str; 2] = [
        include_str!("../../../shaders/spellings/floats-fenced.wgsl"),
        include_str!("../../../shaders/spellings/floats-integers.wgsl"),
    ];

    const HOST: &str = "
        var<private> hidden_zero: u32;
        fn effect_parameter(index: u32) -> u32 { return index; }
        fn effect_table(index: u32) -> u32 { return index; }
        fn effect_fetch(frame: u32, x: i32, y: i32) -> u32 { return frame + u32(x + y); }
        fn effect_frame_size(frame: u32) -> u32 { return frame; }
        fn effect_time() -> u32 { return 0u; }
        fn effect_enlargement() -> u32 { return 0u; }
        @fragment fn main(@builtin(position) at: vec4f) -> @location(0) u32 {
            return run_effect(i32(at.x), i32(at.y));
        }";

    /// Validates the text with each spelling, and translates it for WebGL2, Metal and Direct3D.
    fn check(program: &Program) {
        for spelling in SPELLINGS {
            let text = [spelling, &wgsl::write(program), HOST].concat();
            let module = naga::front::wgsl::parse_str(&text)
                .unwrap_or_else(|error| panic!("{}", error.emit_to_string(&text)));
            let info = Validator::new(ValidationFlags::all(), Capabilities::empty())
                .validate(&module)
                .unwrap_or_else(|error| panic!("{}", error.emit_to_string(&text)));

            let (mut out, version) = (String::new(), glsl::Version::new_gles(300));
            let options = glsl::Options { version, ..Default::default() };
            let stage = glsl::PipelineOptions {
                shader_stage: naga::ShaderStage::Fragment,
                entry_point: "main".to_owned(),
                multiview: None,
            };
            glsl::Writer::new(&mut out, &module, &info, &options, &stage, Default::default())
                .and_then(|mut writer| writer.write())
                .unwrap();
            msl::write_string(&module, &info, &Default::default(), &Default::default()).unwrap();
            hlsl::Writer::new(&mut out, &Default::default(), &Default::default())
                .write(&module, &info, None)
                .unwrap();
        }
    }

    /// A program that starts with a constant zero as its first value.
    fn after_zero(steps: impl IntoIterator<Item = Step>, values: u32) -> Program {
        let zero = Step::Let(Value(0), Expression::Constant(0));
        Program { steps: [zero].into_iter().chain(steps).collect(), values, ..Program::default() }
    }

    #[test]
    fn every_operation_is_valid_wgsl() {
        let apply = |(&op, value)| Step::Let(Value(value), Expression::Apply(op, [Value(0); 3]));
        check(&after_zero(Op::ALL.iter().zip(1..).map(apply), Op::ALL.len() as u32 + 1));
    }

    #[test]
    fn random_programs_are_valid_wgsl() {
        (0..12).for_each(|seed| check(&Case::random(seed).program));
    }

    #[test]
    fn branches_may_lie_deeper_than_wgsl_allows() {
        let steps = (0..200).fold(Vec::new(), |inner, _| vec![Step::If(Value(0), inner)]);
        check(&after_zero(steps, 1));
    }
}
