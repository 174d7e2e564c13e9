//! What is refused, where the message points, and the limits.

use super::running::{SIDE, compile, effect, error, frame, row, texels};
use crate::limits::{EFFECT_BYTES, EFFECT_TURNS};
use crate::{ErrorKind, Rect};

const MAGENTA: u32 = 0xffff_00ff;

#[track_caller]
fn says(wgsl: &str, place: &str, words: &str) -> ErrorKind {
    let error = error(wgsl);
    let message = error.to_string();
    assert!(message.starts_with(&format!("test.wgsl:{place}")), "{message}");
    assert!(message.contains(words) && !message.contains('\n'), "{message}");
    assert!(!message.contains("quarrel_"), "{message}");
    error.kind()
}

#[test]
fn a_mistake_has_its_place_and_its_name() {
    for (statements, place, words) in [
        ("return sorce(p);", "3:8:", "`sorce`"),
        ("return 1.0 +;", "3:13:", "expected expression"),
        ("let é = sin(1.0); return vec4(é, oops);", "3:34:", "`oops`"),
        ("return vec4(texel.tim);", "3:19:", "`tim`"),
        ("return source(p, p);", "3:", "source"),
        ("return source(1);", "3:", "vec2<f32>"),
        ("return extra(0, vec2i(p));", "3:", "vec2"),
        ("let n = 1; return vec4(n * p.x);", "3:", "`i32` and `f32`, in `n * p.x`"),
        ("let n = 1; return vec4(p.x * n);", "3:19:", "`vec4<i32>`, in `vec4(p.x * n)`"),
        ("return max(source(p), 0.0);", "3:8:", "`max`; argument #2 has type"),
        ("p = p; return vec4();", "3:1:", "`p`"),
        ("return p;", "3:8:", "`p`"),
        ("if p.x { } return vec4();", "3:", "p.x"),
        ("return source((p);", "3:14:", "`(` is never closed"),
        ("return vec4(); /* ", "3:16:", "`/*` is never closed"),
        ("if true { return vec4();", "1:34:", "`{` is never closed"),
        ("const a = sin(nothing); return vec4();", "3:15:", "`nothing`"),
        ("const a = log(-1.0); return vec4();", "3:11:", "log"),
        ("return effect(texel);", "", "`effect`"),
        ("", "", "return"),
    ] {
        assert_eq!(says(&effect(statements), place, words), ErrorKind::Invalid);
    }
    let windows = format!("\u{feff}{}", effect("return sorce(p);").replace('\n', "\r\n"));
    says(&windows, "3:8:", "`sorce`");
    says(&format!("{}\nconst a =\n\n", effect("return vec4();")), "5:10:", "ends");
}

#[test]
fn a_mistake_that_naga_gives_no_place_is_found() {
    for statement in [
        "let a = p.x[0];",
        "let a = p[5];",
        "a[0] = 1.0;",
        "if p.x[0] <= 1.0 {",
        "var b: array<ptr<function, f32>, 2>;",
    ] {
        let rest = if statement.ends_with('{') { "}" } else { "" };
        let statements = format!(
            "var a = later(); if p.x <= a {{ for (;;) {{ }} }} else {{
  {statement} {rest} a = 2.0;
            }} return vec4(a);"
        );
        let wgsl = effect(&statements) + "\nfn later() -> f32 { return 1.0; }";
        says(&wgsl, "4:3:", &format!("in `{statement}"));
    }
    says(
        &format!("{}\nalias A = array<array<f32>, 2>;", effect("return vec4();")),
        "5:1:",
        "alias",
    );
}

#[test]
fn an_effect_has_one_of_two_signatures() {
    says("", "1:1:", "no function named `effect`");
    for head in [
        "() -> vec4f",
        "(at: vec2f) -> vec4f",
        "(texel: Texel, amount: f32) -> vec4f",
        "(texel: Texel, a: Texel, b: Texel) -> vec4f",
    ] {
        says(&format!("\nfn effect{head} {{ return vec4(); }}"), "2:", "`effect` must be");
    }
    says("fn effect(texel: Texel) -> vec3f { return vec3(); }", "1:", "`effect` must be");
    says(
        &format!("struct Texel {{ at: vec2f, uv: vec2f }}{}", effect("return vec4();")),
        "1:",
        "`uv`",
    );
}

#[test]
fn what_cannot_be_exact_is_refused_with_advice() {
    for (line, name, advice) in [
        ("fn f(x: f32) -> f32 { return dpdx(x); }", "dpdx", "texel.at"),
        ("fn f(x: f32) -> f32 { return fwidthFine(x); }", "fwidthFine", "texel.at"),
        ("@group(0) @binding(0) var t: texture_2d<f32>;", "texture_2d", "source(at)"),
        ("@group(0) @binding(0) var s: sampler;", "sampler", "source(at)"),
        ("fn f() { textureSample(t, s, vec2()); }", "textureSample", "source(at)"),
        ("@group(0) @binding(0) var<uniform> a: f32;", "uniform", "Params"),
        ("@group(0) @binding(0) var<storage, read> a: f32;", "storage", "Params"),
        ("override a = 1.0;", "override", "const"),
        ("enable f16;", "f16", "f32"),
        ("const a = 1.0h;", "1.0h", "f32"),
        ("alias A = vec2h;", "vec2h", "f32"),
        ("var<workgroup> a: u32;", "workgroup", "alone"),
        ("var<private> a: atomic<u32>;", "atomic", "alone"),
        ("fn f() { workgroupBarrier(); }", "workgroupBarrier", "alone"),
        ("fn f() { _ = subgroupAdd(1); }", "subgroupAdd", "alone"),
        ("@fragment fn main() {}", "fragment", "fn effect"),
    ] {
        let wgsl = format!("\n{line}\n{}", effect("return vec4();"));
        assert_eq!(says(&wgsl, "2:", &format!("cannot use `{name}`")), ErrorKind::Unsupported);
        says(&wgsl, "2:", advice);
    }
    compile(&effect(
        "let texture_size = p; let fwidth = 1.0; return source(texture_size * fwidth);",
    ));
}

#[test]
fn a_texel_whose_loops_take_too_long_is_magenta() {
    let counted = format!(
        "var sum = 0; for (var n = 0; n < {EFFECT_TURNS} + i32(p.x); n++) {{ sum++; }}
        return vec4(f32(sum == {EFFECT_TURNS}));"
    );
    let pair = Rect::new(0, 0, 2, 1);
    assert_eq!(texels(&effect(&counted), pair), [u32::MAX, MAGENTA]);
    assert_eq!(texels(&effect("while p.x > 1.0 { loop {} } return vec4();"), pair), [0, MAGENTA]);
    assert_eq!(texels(&effect("loop {}"), pair), [MAGENTA; 2]);
    let heavy = format!(
        "var x = p.x; for (var n = 0; n < 2000; n++) {{ {} }} return vec4(x);",
        "x = pow(x, 0.9);".repeat(32)
    );
    assert_eq!(texels(&effect(&heavy), Rect::new(0, 0, 1, 1)), [MAGENTA]);
}

#[test]
fn a_bubble_sort_of_25_colours_is_within_the_budget() {
    let words = frame(0);
    let median = |shift: u32| {
        let near =
            Rect::new(2, 2, 5, 5).pixels().map(|at| words[(at.y * SIDE as i32 + at.x) as usize]);
        let mut bytes = Vec::from_iter(near.map(|word| word >> shift & 0xff));
        bytes.sort_unstable();
        bytes[12] << shift
    };
    for end in ["24", "24 - i"] {
        let statements = format!(
            "var a: array<vec4f, 25>;
            for (var n = 0; n < 25; n++) {{ a[n] = source(p + vec2f(vec2(n % 5, n / 5) - 2)); }}
            for (var i = 0; i < 24; i++) {{ for (var j = 0; j < {end}; j++) {{
                let low = min(a[j], a[j + 1]);
                a[j + 1] = max(a[j], a[j + 1]);
                a[j] = low;
            }} }}
            return vec4(a[12].rgb, 1.0);"
        );
        let want = median(0) | median(8) | median(16) | 0xff << 24;
        assert_eq!(texels(&effect(&statements), Rect::new(4, 4, 1, 1)), [want]);
    }
}

/// Declarations that each name the one before. `#` is a number, and `@` is the one before it.
fn chain(first: &str, pattern: &str, length: usize) -> String {
    let link = |n: usize| pattern.replace('#', &n.to_string()).replace('@', &(n - 1).to_string());
    first.to_owned() + &(1..=length).map(link).collect::<String>()
}

#[test]
fn what_is_too_large_is_refused() {
    let first = "fn g0(x: f32) -> f32 { return sin(x); }";
    let calls = chain(first, "fn g#(x: f32) -> f32 { return g@(g@(x)); }", 40);
    let copies = chain("const a0 = array(1, 2);", "const a# = array(a@, a@);", 40);
    let nothing = effect("return vec4();");
    for (wgsl, words) in [
        (calls + &effect("return vec4(g40(p.x));"), "steps"),
        (copies + &nothing, "constants"),
        (effect("return vec4(array<f32, 500000000>()[3]);"), "numbers"),
        (effect("const n = 500000000; var a: array<f32, n>; return vec4();"), "numbers"),
        (effect("var a: array<array<f32, 9999>, 9999>; return vec4();"), "numbers"),
        (effect("var a: array<f32, 9999>; a[u32(p.x)] = p.y; return vec4(a[u32(p.y)]);"), "steps"),
        (" ".repeat(EFFECT_BYTES) + &nothing, "bytes"),
        (
            "struct Params { a: array<vec4f, 257> }
            fn effect(texel: Texel, params: Params) -> vec4f { return vec4(); }"
                .to_owned(),
            "`Params`",
        ),
    ] {
        assert_eq!(says(&wgsl, "", words), ErrorKind::OutOfRange);
    }
}

/// Every way to nest, at some depth.
fn nestings(depth: usize) -> Vec<String> {
    let around = |before: &str, middle: &str, after: &str| {
        before.repeat(depth) + middle + &after.repeat(depth)
    };
    let value = |expression: String| effect(&format!("return vec4({expression});"));
    let statements = |statements: String| effect(&format!("{statements} return vec4();"));
    let first = "fn g0(x: f32) -> f32 { return x; }";
    let call = "fn g#(x: f32) -> f32 { if x > 0.0 { if x > 1.0 { return g@(x); } } return x; }";
    vec![
        value(around("(", "p.x", ")")),
        value(around("abs(", "p.x", ")")),
        value(around("f32(", "p.x", ")")),
        value(around("- ", "p.x", "")),
        value(around("", "p.x", " + p.y")),
        value(around("", "p", ".yx") + ".xxxx"),
        value(format!("f32({})", around("", "p.x < 1.0", " && p.y < 1.0"))),
        statements(around("{", "", "}")),
        statements(around("while p.x < 0.0 {", "", "}")),
        statements(around("if p.x < 0.0 {} else ", "{}", "")),
        statements(format!("var a: {};", around("array<", "f32", ", 1>"))),
        chain(first, call, depth) + &value(format!("g{depth}(p.x)")),
        chain("struct S0 { a: f32 }", "struct S# { a: S@ }", depth)
            + &statements(format!("var s = S{depth}();")),
    ]
}

#[test]
fn no_nesting_overflows_a_browsers_stack() {
    let read_all = || {
        nestings(8).iter().for_each(|wgsl| drop(compile(wgsl)));
        for depth in [12, 20, 26, 38, 54, 60, 105, 112, 2000] {
            for wgsl in nestings(depth) {
                let refusal = crate::effect::read::read_on_this_thread("test.wgsl", &wgsl).err();
                assert!(refusal.is_some() || depth < 2000);
                assert!(
                    refusal.is_none_or(|error| error.kind() == ErrorKind::OutOfRange),
                    "{wgsl}"
                );
            }
        }
    };
    std::thread::Builder::new().stack_size(1 << 20).spawn(read_all).unwrap().join().unwrap();
}

#[test]
fn a_long_effect_is_read() {
    let statements = "x = x * 0.5 + p.y; if x > 2.0 { x -= p.x; }".repeat(1500);
    row(&effect(&format!("var x = p.x; {statements} return vec4(x);")));
}

#[test]
fn no_damage_to_an_effect_makes_reading_panic() {
    let whole = "const A = array<f32, 1 + 1>(sin(1.0), 2); struct Params { n: i32 }
        fn effect(texel: Texel, params: Params) -> vec4f { var é = cos(0.5); /* A note. */
            for (var n = 0; n < params.n; n++) { é += A[n]; } return source(texel.at) * é; }";
    compile(whole);
    for (start, letter) in whole.char_indices() {
        let (before, after) = (&whole[..start], &whole[start + letter.len_utf8()..]);
        for wgsl in [before.to_owned(), format!("{before}{after}"), format!("{before},{after}")] {
            if let Err(error) = crate::effect::read::read("test.wgsl", &wgsl) {
                let message = error.to_string();
                assert!(
                    !message.contains("quarrel_") && !message.contains("could not be"),
                    "{wgsl}"
                );
            }
        }
    }
}
