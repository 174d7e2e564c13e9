//! Each part of the language gives what WGSL says.

use super::running::{SIDE, compile, effect, frame, row, texels};
use crate::Rect;
use crate::effect::compiled::Scalar;

const WHITE: u32 = u32::MAX;

/// Each line is a truth. In it `f`, `i` and `u` give their arguments, unknown to any optimiser.
fn hold(declarations: &str, truths: &str) {
    let hidden = "fn i(n: i32) -> i32 { return n + i32(extra_size(9u).x); }
        fn u(n: u32) -> u32 { return n + u32(i(0)); }
        fn f(x: f32) -> f32 { return x + f32(i(0)); }
        fn near(a: f32, b: f32) -> bool { return abs(a - b) < 1e-5; }";
    for truth in truths.lines().map(str::trim).filter(|line| !line.is_empty()) {
        let effect = effect(&format!("return vec4(f32(all({truth})));"));
        let wgsl = format!("{hidden}\n{declarations}\n{effect}");
        assert_eq!(texels(&wgsl, Rect::new(2, 3, 1, 1)), [WHITE], "{truth}");
    }
}

/// What `fn count(x: i32) -> i32` gives for each `x` from 0 to 7. It is less than 256.
fn counts(declarations: &str, statements: &str) -> Vec<u32> {
    let effect = effect("return vec4(f32(count(i32(p.x))) / 255.0, 0.0, 0.0, 1.0);");
    let wgsl = format!("{declarations}\nfn count(x: i32) -> i32 {{ {statements} }}\n{effect}");
    row(&wgsl).into_iter().map(|texel| texel & 0xff_ffff).collect()
}

#[test]
fn operators_and_conversions() {
    let truths = "
        f(7.0) / 2.0 - 1.0 * f(0.5) == 3.0 && -f(7.5) % 2.0 == -1.5
        f(16777216.0) + 1.0 + 1.0 == 16777216.0
        i(-7) / 2 == -3 && i(-7) % 2 == -1 && i(7) / i(0) == 7 && i(7) % i(0) == 0
        u(4294967295u) / 2u == 2147483647u && u(4294967295u) + 2u == 1u
        i(-8) >> 1u == -4 && u(0x80000000u) >> 31u == 1u && i(1) << u(33u) == 2
        (~i(5) & 7) == 2 && (u(5u) ^ 6u) == 3u && (i(4) | 1) == 5
        (i(-1) < 1) && (u(4294967295u) > 1u) && (i(2) <= 2) && (u(2u) >= 2u) && (f(1.0) >= 1.0)
        i32(f(-2.7)) == -2 && u32(f(-2.7)) == 0u && i32(f(1e20)) == 2147483520
        f32(u(4294967295u)) == 4294967296.0 && f32(i(1) == 1) == 1.0 && u32(bool(f(0.1))) == 1u
        bitcast<u32>(f(1.0)) == 0x3f800000u && bitcast<f32>(u(0x40000000u)) == 2.0
        bitcast<u32>(-f(0.0)) == 0u && bitcast<f32>(u(1u)) == 0.0
        bitcast<vec2i>(vec2(u(4294967295u), 1u)) == vec2(-1, 1)
        f(3e38) * 10.0 == bitcast<f32>(u(0x7f7fffffu)) && f(1e-30) * 1e-8 == 0.0
        select(vec2(1, 2), vec2(3, 4), vec2(i(1) == 1, false)) == vec2(3, 2)
        any(vec2(i(1), 2) == vec2(0, 2)) && !all(vec2(i(1), 2) == vec2(0, 2))
        vec4(vec2(f(1.0), 2.0), 3.0, 4.0).wzx * 2.0 == vec3(8.0, 6.0, 2.0)";
    hold("", truths);
}

#[test]
fn numeric_built_ins() {
    let truths = "
        abs(f(-2.0)) == 2.0 && abs(i(-2)) == 2 && sign(f(-3.0)) == -1.0 && sign(i(9)) == 1
        sign(f(0.0)) == 0.0 && min(i(-1), 1) == -1 && max(u(4294967295u), 1u) != 1u
        clamp(f(5.0), 0.0, 2.0) == 2.0 && clamp(i(-5), -2, 2) == -2 && saturate(f(-1.0)) == 0.0
        floor(f(-1.5)) == -2.0 && ceil(f(1.2)) == 2.0 && round(f(2.5)) == 2.0
        trunc(f(-1.5)) == -1.0 && fract(f(-1.25)) == 0.75
        modf(f(-1.25)).fract == -0.25 && modf(vec2(f(3.5), 1.0)).whole.x == 3.0
        frexp(f(-12.0)).fract == -0.75 && frexp(f(12.0)).exp == 4 && frexp(f(0.0)).exp == 0
        ldexp(f(3.0), i(4)) == 48.0 && ldexp(f(0x1p-120), i(240)) == 0x1p120
        mix(f(2.0), 6.0, 0.25) == 3.0 && step(f(1.0), 1.0) == 1.0 && step(f(1.0), 0.9) == 0.0
        smoothstep(0.0, 4.0, f(1.0)) == 0.15625 && smoothstep(f(4.0), 0.0, 3.0) == 0.15625
        fma(f(4097.0), 4097.0, -16785408.0) == 0.0
        sqrt(f(9.0)) == 3.0 && inverseSqrt(f(16.0)) == 0.25 && near(pow(f(2.0), 3.0), 8.0)
        near(degrees(f(0.01)), 0.572958) && near(radians(f(90.0)), 1.570796)
        near(sin(f(1.0)), 0.841471) && near(cos(f(1.0)), 0.540302) && near(tan(f(1.0)), 1.557408)
        near(asin(f(0.5)), 0.523599) && near(acos(f(0.5)), 1.047198) && near(atan(f(2.0)), 1.107149)
        near(atan2(f(1.0), -2.0), 2.677945) && near(tanh(f(1.0)), 0.761594)
        near(sinh(f(1.0)), 1.175201) && near(cosh(f(1.0)), 1.543081)
        near(asinh(f(1.0)), 0.881374) && near(acosh(f(2.0)), 1.316958)
        near(atanh(f(0.5)), 0.549306) && near(exp(f(1.0)), 2.718282) && exp2(f(3.0)) == 8.0
        near(log(f(2.0)), 0.693147) && log2(f(8.0)) == 3.0";
    hold("", truths);
}

#[test]
fn vectors_and_matrices() {
    let matrices = "fn m() -> mat2x3f { return mat2x3f(f(1.0), 2.0, 3.0, 4.0, 5.0, 6.0); }";
    let truths = "
        dot(vec3(f(1.0), 2.0, 3.0), vec3(4.0, 5.0, 6.0)) == 32.0
        dot(vec2(i(2), 3), vec2(4)) == 20
        dot(vec3(f(16777216.0), 1.0, 1.0), vec3(1.0)) == 16777216.0
        length(vec2(f(3.0), 4.0)) == 5.0 && distance(f(1.0), 4.0) == 3.0
        normalize(vec2(f(3.0), 4.0)) == vec2(0.6, 0.8)
        normalize(vec2(f(0.0))) == vec2(0.0)
        cross(vec3(f(1.0), 2.0, 3.0), vec3(4.0, 5.0, 6.0)) == vec3(-3.0, 6.0, -3.0)
        reflect(vec2(f(1.0), -2.0), vec2(0.0, 1.0)) == vec2(1.0, 2.0)
        near(refract(vec2(f(0.6), -0.8), vec2(0.0, 1.0), 4.0 / 3.0).y, -0.6)
        refract(vec2(f(0.6), -0.8), vec2(0.0, 1.0), 2.0) == vec2(0.0)
        faceForward(vec2(f(1.0), 2.0), vec2(1.0), vec2(1.0)) == vec2(-1.0, -2.0)
        m() * vec2(1.0, 10.0) == vec3(41.0, 52.0, 63.0)
        vec3(1.0, 10.0, 100.0) * m() == vec2(321.0, 654.0)
        (m() * transpose(m()))[2] == vec3(27.0, 36.0, 45.0)
        (2.0 * m() - m() + m() * 3.0)[i(1)] == vec3(16.0, 20.0, 24.0)
        determinant(transpose(m()) * m()) == 54.0
        determinant(mat3x3f(m()[0], m()[1], vec3(7.0, 8.0, 10.0))) == -3.0
        determinant(mat4x4f(f(1), 0, 2, -1, 3, 0, 0, 5, 2, 1, 4, -3, 1, 0, 5, 0)) == 30.0";
    hold(matrices, truths);
}

#[test]
fn bits_and_packing() {
    let truths = "
        countOneBits(u(0xf1u)) == 5u && countLeadingZeros(i(1)) == 31
        reverseBits(u(2u)) == 1u << 30u
        countTrailingZeros(vec2(u(8u), 0u)) == vec2(3u, 32u)
        firstTrailingBit(vec2(i(12), 0)) == vec2(2, -1)
        firstLeadingBit(vec4(i(12), 0, -1, -5)) == vec4(3, -1, -1, 2)
        firstLeadingBit(vec2(u(0x80000000u), 0u)) == vec2(31u, 4294967295u)
        extractBits(u(0xabcdu), 4u, 8u) == 0xbcu && extractBits(i(0xf0), 4u, 4u) == -1
        extractBits(u(0xa0000000u), u(28u), 9u) == 10u && extractBits(i(-1), u(3u), 0u) == 0
        insertBits(u(0xffffu), 2u, 4u, 8u) == 0xf02fu && insertBits(u(1u), 7u, u(0u), 32u) == 7u
        insertBits(u(1u), 7u, u(40u), 3u) == 1u
        pack4x8unorm(vec4(f(0.5), 2.0, -1.0, 0.2)) == 0x3300ff80u
        pack4x8snorm(vec4(f(-1.0), 1.0, 0.0, 0.5)) == 0x40007f81u
        pack2x16unorm(vec2(f(1.0), 0.5)) == 0x8000ffffu
        pack2x16snorm(vec2(f(-1.0), 1.0)) == 0x7fff8001u
        unpack4x8unorm(u(0x3300ff00u)) == vec4(0.0, 1.0, 0.0, 0.2)
        unpack4x8snorm(u(0x80007f81u)) == vec4(-1.0, 1.0, 0.0, -1.0)
        vec4(unpack2x16unorm(u(0xffffu)), unpack2x16snorm(u(0x7fff8000u))) == vec4f(1, 0, -1, 1)
        pack2x16float(vec2(f(1.0), -0x1p-24)) == 0x80013c00u
        unpack2x16float(u(0x0001c100u)) == vec2(-2.5, 0x1p-24)
        quantizeToF16(vec3(f(2049.0), 2051.0, 1e9)) == vec3(2048.0, 2052.0, 65504.0)
        pack4xI8(vec4(i(-1), 2, 259, 4)) == 0x040302ffu && pack4xU8(vec4(u(257u))) == 0x01010101u
        pack4xI8Clamp(vec4(i(-200), 200, 0, 1)) == 0x01007f80u
        pack4xU8Clamp(vec4(u(300u), 1u, 0u, 0u)) == 0x1ffu
        unpack4xI8(u(0x040302ffu)) == vec4(-1, 2, 3, 4)
        unpack4xU8(u(0x040302ffu)) == vec4(255u, 2u, 3u, 4u)
        dot4I8Packed(u(0x02ffu), 0x0305u) == 1 && dot4U8Packed(u(0x02ffu), 0x0305u) == 1281u";
    hold("", truths);
}

#[test]
fn what_quarrel_supplies() {
    let truths = "
        vec4(texel.at, texel.size) == vec4(2.5, 3.5, 8.0, 8.0)
        texel.time == 1.25 && enlargement() == 3.0
        vec4(extra_size(1u), extra_size(2u)) == vec4(8.0, 8.0, 0.0, 0.0)
        source(vec2(-0.01, 1.0)) + source(vec2(1e30)) + extra(u(4294967295u), p) == vec4(0.0)";
    hold("", truths);
    let all = Rect::new(0, 0, SIDE, SIDE);
    assert_eq!(texels(&effect("return source(p);"), all), frame(0)[..64]);
    assert_eq!(row(&effect("return extra(1u, p + vec2(0.4, 0.5));")), frame(2)[8..16]);
}

#[test]
fn the_result_is_clamped_and_rounded_and_void_without_alpha() {
    assert_eq!(row(&effect("return vec4(-1.0, 0.3 * p.y, 9.0, 0.5);"))[0], 0x80ff_2600);
    assert_eq!(row(&effect("return vec4(1.0, 1.0, 1.0, 0.003 * p.y);"))[0], 0);
}

#[test]
fn an_effect_may_declare_the_names_that_quarrel_supplies() {
    let own = "struct Texel { time: f32, at: vec2f }
        const enlargement = 2.0;
        fn extra_size() -> f32 { return 3.0; }";
    hold("", "enlargement() == 3.0");
    let truth = "return vec4(f32(enlargement * extra_size() * texel.time * p.y == 3.75));";
    assert_eq!(row(&format!("{own}\n{}", effect(truth)))[0], WHITE);
}

#[test]
fn branches() {
    let chain = "if x < 2 { return 1; } else if x == 3 { return 2; }
        var n = 3; if x > 5 { n = 4; if x == 7 { return 9; } n++; } return n;";
    assert_eq!(counts("", chain), [1, 1, 3, 2, 3, 3, 5, 9]);
    let switch = "var n = 0; switch x { case 1, 2: { n = 5; if x == 2 { break; } n++; }
        case 4, default: { n = 1; } case 6: { return 7; } } return n + 10;";
    assert_eq!(counts("", switch), [11, 16, 15, 11, 11, 11, 7, 11]);
    let noisy = "var<private> calls = 0; fn noisy() -> bool { calls++; return true; }";
    let short = "if x > 3 && noisy() { calls += 10; } _ = x > 5 || noisy(); return calls;";
    assert_eq!(counts(noisy, short), [1, 1, 1, 1, 12, 12, 11, 11]);
}

#[test]
fn loops_give_the_same_whether_or_not_they_are_written_out() {
    for limit in ["6", "6 + i32(extra_size(9u).x)"] {
        let jumps = format!(
            "var sum = 0; for (var n = 0; n < {limit}; n++) {{
                if n == 1 {{ continue; }} if n == x {{ break; }}
                var fresh: i32; fresh += n; sum += fresh;
                switch n + x {{ case 11: {{ return 99; }} case 8: {{ continue; }} default: {{}} }}
                sum += 10;
            }} return sum;"
        );
        assert_eq!(counts("", &jumps), [0, 64, 10, 22, 35, 39, 99, 99]);
        let nested = format!(
            "var sum = 0; var a = 0; while a < {limit} {{ a++; var b = 0;
                loop {{ let next = b + 1; sum++; if a * b == 5 * x && x > 1 {{ return sum; }}
                    continuing {{ b = next; break if b >= a; }} }}
            }} return sum + 100;"
        );
        assert_eq!(counts("", &nested), [121, 121, 13, 14, 15, 121, 21, 121]);
    }
    let swap = "var a = 0; var b = 1; for (var n = 0; n < x; n++) { let c = a + b; a = b; b = c; }
        return a;";
    assert_eq!(counts("", swap), [0, 1, 1, 2, 3, 5, 8, 13]);
}

#[test]
fn arrays_clamp_their_indices() {
    let table = "const T = array(array(1, 2, 3), array(4, 5, 6));";
    assert_eq!(counts(table, "return T[x / 4][x % 4 - 1];"), [1, 1, 2, 3, 4, 4, 5, 6]);
    assert_eq!(counts(table, "return T[1][u32(x - 1)];"), [6, 4, 5, 6, 6, 6, 6, 6]);
    let stores = "var a: array<vec2i, 3>; a[x - 1][x & 1] = x; a[0].x += 10;
        return a[0].x + a[0].y * 2 + a[x / 2].y * 20;";
    assert_eq!(counts("", stores), [10, 32, 10, 10, 10, 110, 10, 150]);
}

#[test]
fn structs_pointers_and_private_variables() {
    let declarations = "struct Inner { a: i32, list: array<i32, 2> }
        struct Outer { flag: bool, inner: Inner }
        alias Number = i32;
        var<private> total: Number = 5;
        fn add(to: ptr<function, i32>, n: i32) { if n > 5 { return; } *to += n; }
        fn raise(to: ptr<private, i32>) { *to += 1; }
        fn twice(it: ptr<function, Inner>, x: i32) {
            for (var n = 0; n < x; n++) { add(&it.list[n], x); raise(&total); }
        }";
    let statements = "var it = Outer(true, Inner(1, array(2, 3))); let copy = it;
        twice(&it.inner, x); return it.inner.list[1] + copy.inner.list[0] + total;";
    assert_eq!(counts(declarations, statements), [10, 11, 14, 19, 26, 35, 16, 17]);
}

#[test]
fn discard_makes_a_void_texel_from_anywhere() {
    let cut = "fn cut(x: f32) { loop { if x < 2.0 { discard; } if x > 1.0 { break; } } }";
    let wgsl = effect("cut(p.x); while p.x < 2.0 {} if p.x > 7.0 { discard; } return vec4(1.0);");
    assert_eq!(row(&format!("{cut}\n{wgsl}")), [0, 0, WHITE, WHITE, WHITE, WHITE, WHITE, 0]);
}

#[test]
fn parameters_lie_end_to_end() {
    let wgsl = "struct Params { on: bool, by: vec3f, list: array<vec2i, 3>, turn: mat2x2f, n: u32 }
        fn effect(texel: Texel, params: Params) -> vec4f {
            let x = i32(texel.at.x);
            let found = f32(params.list[x].y) + params.turn[1][x & 1] * 4.0 + f32(params.on);
            return vec4(found / 255.0, 0.0, 0.0, 1.0);
        }";
    let reds: Vec<_> = row(wgsl).iter().map(|texel| texel & 0xff).collect();
    assert_eq!(reds[..4], [17, 20, 21, 22]);
    let parameters = compile(wgsl).parameters;
    let layout: Vec<_> = parameters.iter().map(|it| (it.offset, it.words[0], it.element)).collect();
    let (float, signed) = (Scalar::Float, Scalar::Signed);
    let (first, last) = ((0, Scalar::Truth, 1), (14, Scalar::Unsigned, 1));
    assert_eq!(layout, [first, (1, float, 3), (4, signed, 2), (10, float, 4), last]);
    assert_eq!((&*parameters[2].name, &*parameters[2].type_name), ("list", "array<vec2<i32>, 3>"));
}

#[test]
fn constant_calls_do_not_use_the_hosts_maths() {
    // Only Quarrel's own sine gives these bits, so naga did not work them out.
    let in_functions = "
        sin(1e9) == sin(f(1e9)) && pow(2.5, BIG * 1e-9) == pow(f(2.5), f(BIG * 1e-9))
        cos(vec2<f32>(BIG, 2)) == cos(vec2(f(BIG), 2.0))
        sin(array<f32, 2>(1, BIG)[1],) == sin(f(BIG)) && log(0.0) == log(f(0.0))";
    hold("const BIG = 1e9;", in_functions);

    let declarations = "const TURN = vec2(cos(ANGLE), sin(ANGLE));
        const ANGLE = atan2(1, exp2(log2(2.0)));
        const COUNT = i32(pow(2.0, 3.0));
        var<private> list: array<f32, COUNT>;
        var<private> grown = exp(vec2(0.0, 1.0));
        fn local() -> f32 { loop { const a = 2.0; const b = sin(a); return b; } }";
    let angle = libm::atan2(1.0, 2.0) as f32;
    let (sine, local) = (libm::sin(angle.into()) as f32, libm::sin(2.0) as f32);
    let truths = format!("TURN.y == {sine} && local() == {local} && list[7] + grown.x == 1.0");
    hold(declarations, &truths);
}

#[test]
fn built_ins_that_naga_cannot_work_out_take_constants() {
    let declarations = "const SKY = mix(vec2(0.0, 4.0), vec2(4.0, exp2(3.0)), smoothstep(0, 2, 1));
        const_assert sin(1.0) > 0.5;";
    let truths = "
        SKY == vec2(2.0, 6.0)
        mix(vec2(1.0), vec2(3.0), 0.5).x == 2.0 && smoothstep(0.0, 1.0, 0.5) == 0.5
        ldexp(1.0, 2) == 4.0 && modf(1.5).fract == 0.5 && frexp(8.0).exp == 4
        determinant(mat2x2(1.0, 2.0, 3.0, 4.0)) == -2.0 && quantizeToF16(0.5) == 0.5
        transpose(mat2x2(1.0, 2.0, 3.0, 4.0))[0].y == 3.0
        pack4x8unorm(vec4(1.0)) == 0xffffffffu && unpack4xU8(1).x == 1 && pack4xI8(vec4(1)) != 0";
    hold(declarations, truths);
}

#[test]
fn a_byte_order_mark_and_carriage_returns_change_nothing() {
    let wgsl = effect("// A note.\nreturn source(p); /* One /* within */ another. */ // The end.");
    let windows = format!("\u{feff}{}", wgsl.replace('\n', "\r\n"));
    assert_eq!(compile(&windows).plain, compile(&wgsl).plain);
}
