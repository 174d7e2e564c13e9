//! The fast program gives the same texels as the plain one, and is as short as it should be.

#[path = "../../../tests/support/random_effects.rs"]
mod random_effects;

use super::running::{compile, effect, run, texels};
use crate::Rect;
use crate::effect::compiled::Alpha;
use crate::effect::optimise::walk;
use crate::effect::program::{Expression, Op, Step, Value};
use random_effects::random_effect;

/// The fast program's operations, with `Fetch`, `If` and `Loop` among them.
fn steps(statements: &str) -> Vec<String> {
    texels(&effect(statements), Rect::new(-2, -2, 12, 12));
    let mut names = Vec::new();
    walk(&compile(&effect(statements)).fast.steps, &mut |step| match step {
        Step::Let(_, Expression::Apply(op, _)) => names.push(format!("{op:?}")),
        Step::Let(_, Expression::Fetch { .. }) => names.push("Fetch".to_owned()),
        Step::If(..) => names.push("If".to_owned()),
        Step::Loop(..) => names.push("Loop".to_owned()),
        _ => {}
    });
    names
}

fn has(statements: &str, name: &str) -> bool {
    steps(statements).iter().any(|step| step == name)
}

/// Runs the steps of every `If`, as SIMD does for a texel whose neighbour asks.
fn take_every_branch(steps: &mut [Step], always: Value) {
    for step in steps {
        if let Step::If(truth, _) = step {
            *truth = always;
        }
        if let Step::If(_, steps) | Step::Loop(steps, _) = step {
            take_every_branch(steps, always);
        }
    }
}

#[test]
fn random_effects_give_the_same_texels_either_way() {
    let area = Rect::new(-1, 2, 5, 3);
    for seed in 0..300 {
        let wgsl = random_effect(seed);
        let compiled = compile(&wgsl);
        let plain = run(&compiled, &compiled.plain, area);
        assert_eq!(run(&compiled, &compiled.fast, area), plain, "seed {seed}:\n{wgsl}");

        let mut eager = compiled.fast.clone();
        let always = Value(eager.values);
        eager.values += 1;
        take_every_branch(&mut eager.steps, always);
        eager.steps.insert(0, Step::Let(always, Expression::Constant(u32::MAX)));
        assert_eq!(run(&compiled, &eager, area), plain, "seed {seed}:\n{wgsl}");
    }
}

#[test]
fn texels_that_are_passed_on_stay_whole() {
    assert_eq!(steps("return source(p);"), ["Fetch"]);
    assert_eq!(steps("return source(p + vec2(1.0, -0.25));"), ["IntegerAdd", "Fetch"]);
    for dissolve in [
        "if noise < texel.time { discard; } return c;",
        "if noise < texel.time || c.a == 0.0 { return vec4(); } return c;",
        "return vec4(c.rgb, c.a * step(texel.time, noise));",
        "return select(c, extra(0u, p), noise < 0.5) * f32(noise < texel.time);",
    ] {
        let statements =
            format!("let c = source(p); let noise = fract(p.x * p.y * 0.37); {dissolve}");
        assert!(!has(&statements, "FromByte") && !has(&statements, "ToByte"), "{dissolve}");
    }
}

#[test]
fn only_what_may_leave_the_range_is_tamed() {
    let hash = "return vec4(fract(sin(dot(p / 64.0, vec2(12.9898, 78.233))) * 43758.5453));";
    for op in [Op::Add, Op::Subtract, Op::Multiply, Op::Divide] {
        assert!(!has(hash, &format!("{op:?}")), "{op:?}");
    }
    assert!(!has("return vec4(bitcast<f32>((u32(p.x) >> 9u) | 0x3f800000u) - 1.0);", "Tame"));
    assert!(has("return vec4(sin(p.x) * 1e-30 * 1e30);", "Multiply"));
    assert!(has("return vec4(p.x * 1e36);", "Multiply"));
}

#[test]
fn small_integers_are_divided_without_a_division() {
    for divisor in [1, 2, 3, 7, 8, 10, 255, 641, 32_767] {
        let statements = format!(
            "let n = i32(floor(p.x)); let m = n & 0x7fff;
            let all = vec4(n / {divisor}, n % {divisor}, m / {divisor}, m % {divisor});
            return unpack4x8unorm(u32(dot(all, vec4(1, 3, 5, 7))) | 0xff000000u);"
        );
        assert!(!has(&statements, "SignedDivide") && !has(&statements, "SignedRemainder"));
        for start in [-32_768, -350, 32_068] {
            texels(&effect(&statements), Rect::new(start, 0, 700, 1));
        }
    }
}

#[test]
fn channels_compare_as_their_bytes_do() {
    for bound in ["0.0", "0.2", "0.5", "0.5001", "1.0"] {
        let statements = format!(
            "let c = unpack4x8unorm(u32(p.x)).r; let b = {bound};
            let below = f32(c < b) * 0.5 + f32(c <= b) * 0.25;
            return vec4(below, f32(c > b), f32(c >= b), f32(c == b) + 0.5);"
        );
        texels(&effect(&statements), Rect::new(0, 0, 256, 1));
    }
}

#[test]
fn only_costly_branches_and_long_loops_are_kept() {
    let heavy = "return vec4(pow(p, p.yx), sin(p));";
    assert!(has(&format!("if source(p).a == 0.0 {{ return vec4(); }} {heavy}"), "If"));
    assert!(!has("if p.x > 3.0 { return vec4(p, p); } return vec4(p.y * 0.1);", "If"));
    let blur = |turns| {
        format!(
            "var sum = vec4f(); for (var n = 0; n < {turns}; n++) {{ sum += source(p + f32(n)); }}
            return sum / 9.0;"
        )
    };
    assert!(!has(&blur(9), "Loop") && !has(&blur(9), "FloorToSigned"));
    assert!(has(&blur(70), "Loop"));
}

#[test]
fn a_counted_loop_has_its_own_cost_and_needs_no_budget() {
    let statements = "var sum = vec4f();
        for (var y = -35; y <= 35; y++) { for (var x = 0u; x < 70u; x += 7u) {
            if x == 7u && p.x > 3.0 { continue; }
            sum += source(p + vec2(f32(x) - 35.0, f32(y))) / 9.0;
            if sum.a > 0.3 { break; }
        } }
        return sum;";
    let compiled = compile(&effect(statements));
    assert!(compiled.cost < 80_000, "{}", compiled.cost);
    assert!(!has(statements, "FloorToSigned"));
}

#[test]
fn alpha_time_and_cost_are_known() {
    for (colour, alpha) in [
        ("source(p * 0.3)", Alpha::CutOut),
        ("vec4(p, 0.0, 1.0)", Alpha::CutOut),
        ("vec4(p, 0.0, max(source(p).a, 1.0 - extra(0u, p).a) * step(p.x, p.y))", Alpha::CutOut),
        ("source(p).argb", Alpha::Any),
        ("source(p) * 0.5", Alpha::Any),
        ("select(source(p), vec4(0.5), p.x < 3.0)", Alpha::Any),
    ] {
        assert_eq!(compile(&effect(&format!("return {colour};"))).alpha, alpha, "{colour}");
    }
    let still = compile(&effect("let unused = texel.time; return source(p);"));
    assert!(!still.reads_time && still.cost < 5);
    let moving =
        compile(&effect("var x = p.x; while x < texel.time { x *= 2.0; } return vec4(x);"));
    assert!(moving.reads_time && (100_000..200_000).contains(&moving.cost));
}
