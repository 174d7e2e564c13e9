//! Random effects that use all of the language, and show the lowest bits of their floats.
//!
//! WGSL refuses a constant that overflows or is out of a built-in's domain. So every operand here
//! is known only at run time as far as WGSL can tell: even a number is first put in a variable.

use fastrand::Rng;

/// In a pattern, `$` and a letter stand for any expression of a kind: `f`, `i`, `u` and `b` for
/// scalars, `2`, `3` and `4` for vectors of floats, and `m` for a `mat2x2f`.
const KINDS: [(char, &str); 8] = [
    ('f', "f32"),
    ('i', "i32"),
    ('u', "u32"),
    ('b', "bool"),
    ('2', "vec2f"),
    ('3', "vec3f"),
    ('4', "vec4f"),
    ('m', "mat2x2f"),
];

/// Patterns are parted by semicolons. In these, `$_` is of the kind that is being made.
const ARITHMETIC: &str = "($_ + $_); ($_ - $_); ($_ * $_); ($_ / $_); ($_ % $_); ($_ + $_); \
    ($_ * $_); min($_, $_); max($_, $_); clamp($_, $_, $_); abs($_); select($_, $_, $b)";
const OF_FLOATS: &str = "(-$_); ($_ * $f); ($_ + $f); ($f - $_); ($_ / $f); sign($_); floor($_); \
    ceil($_); round($_); trunc($_); fract($_); saturate($_); mix($_, $_, $_); mix($_, $_, $f); \
    step($_, $_); smoothstep($_, $_, $_); fma($_, $_, $_); sqrt($_); inverseSqrt($_); sin($_); \
    cos($_); tan($_); asin($_); acos($_); atan($_); atan2($_, $_); sinh($_); cosh($_); tanh($_); \
    asinh($_); acosh($_); atanh($_); exp($_); exp2($_); log($_); log2($_); pow($_, $_); \
    degrees($_); radians($_); quantizeToF16($_); modf($_).fract; modf($_).whole; frexp($_).fract";
const OF_VECTORS: &str = "normalize($_); reflect($_, $_); refract($_, $_, $f); \
    faceForward($_, $_, $_); select($_, $_, ($_ < $_))";
const OF_INTEGERS: &str = "($_ & $_); ($_ | $_); ($_ ^ $_); (~$_); ($_ << $u); ($_ >> $u); \
    countOneBits($_); countLeadingZeros($_); countTrailingZeros($_); firstLeadingBit($_); \
    firstTrailingBit($_); reverseBits($_); extractBits($_, $u % 40u, $u % 40u); \
    insertBits($_, $_, $u % 40u, $u % 40u); ($_ / 3); ($_ % 7); ($_ / 8); ($_ % 4); ($_ & 255)";

fn patterns_of(kind: char) -> &'static str {
    match kind {
        'f' => {
            "f32($i); f32($u); f32($b); bitcast<f32>($u); $2.x; $3.z; $4.a; $4[$i]; length($2); \
             length($f); distance($3, $3); dot($4, $4); determinant($m); ldexp($f, $i); \
             determinant(mat3x3f($3, $3, $3)); determinant(mat4x4f($4, $4, $4, $4)); WEIGHTS[$i]; \
             $m[$u][$i]; array($f, $f, $f)[$u]; list[$i]; kept; ($f / 4.0); ($f % 2.0); \
             bitcast<f32>(($u >> 9u) | 0x3f800000u); fract(sin($f) * 43758.5453); enlargement()"
        }
        'i' => {
            "i32($f); i32($u); i32($b); bitcast<i32>($f); (-$i); sign($i); frexp($f).exp; \
             dot(vec2i($2), vec2($i, $i)); dot4I8Packed($u, $u); unpack4xI8($u)[$i]; i32(floor($f))"
        }
        'u' => {
            "u32($f); u32($i); u32($b); bitcast<u32>($f); pack4x8unorm($4); pack4x8snorm($4); \
             pack2x16unorm($2); pack2x16snorm($2); pack2x16float($2); pack4xI8(vec4i($4)); \
             pack4xU8(vec4u($4)); pack4xI8Clamp(vec4i($4)); pack4xU8Clamp(vec4u($4)); \
             dot4U8Packed($u, $u); unpack4xU8($u).y; GRID[$i][$u]"
        }
        'b' => {
            "($f < $f); ($f <= $f); ($f > $f); ($f >= $f); ($f == $f); ($f != $f); ($i < $i); \
             ($i >= $i); ($i == $i); ($u <= $u); ($u > $u); ($u != $u); (!$b); ($b && $b); \
             ($b || $b); ($b & $b); ($b | $b); ($b != $b); bool($f); bool($i); any($2 > $2); \
             all($3 != $3); (source($2).a > 0.0); (source($2).r <= $f); (fract($f) < 0.5)"
        }
        '2' => {
            "vec2($f, $f); vec2($f); $4.zx; ($m * $2); ($2 * $m); $m[$i]; unpack2x16unorm($u); \
             unpack2x16snorm($u); unpack2x16float($u); extra_size($u % 4u); vec2f(vec2i($2)); \
             (texel.at + vec2(f32($i % 4), -1.0)); (texel.size - texel.at); (texel.at + floor($2))"
        }
        '3' => "vec3($2, $f); vec3($f); $4.bgr; cross($3, $3); (mat2x3f($3, $3) * $2)",
        '4' => {
            "vec4($3, $f); vec4($2, $2); source($2); source(texel.at + sin($2) * 3.0); \
             extra($u % 3u, $2); extra(0u, texel.at); params.colors[$i]; unpack4x8unorm($u); \
             unpack4x8snorm($u); source(texel.at + vec2(f32($i % 3), 1.0))"
        }
        _ => "mat2x2f($2, $2); ($m * $m); ($m + $m); ($m - $m); ($m * $f); transpose($m)",
    }
}

fn inputs_of(kind: char) -> &'static str {
    match kind {
        'f' => "texel.at.x; texel.at.y; texel.time; params.amount; (texel.at.x * 0.37 - 2.0)",
        'i' => "params.count; i32(texel.at.x); (i32(texel.at.y) - 5); i32(floor(texel.at.x))",
        'u' => "u32(texel.at.x); u32(texel.at.y); (bitcast<u32>(texel.at.x) * 2654435769u)",
        'b' => "(texel.at.x < texel.at.y); (params.amount > 0.5); ((i32(texel.at.x) & 1) == 0)",
        '2' => "texel.at; texel.size; params.by; (texel.at / texel.size)",
        '3' => "source(texel.at).rgb; vec3(texel.at, texel.time)",
        '4' => "source(texel.at); params.colors[1]",
        _ => "mat2x2f(texel.at, params.by)",
    }
}

const FLOATS: &str = "0.0; 1.0; -1.0; 0.5; 2.0; 3.0; 0.1; -0.75; 255.0; 0.015625; 12.9898; \
    3.1415927; 1e-3; 1e-20; -1e-30; 3e-38; 1e-40; 1e20; -1e30; 3.4e38; 16777216.0; 2147483648.0";
const SIGNED: &str = "0; 1; -1; 2; 3; -7; 31; 32; 100; 65536; 2147483647; -2147483647 - 1";
const UNSIGNED: &str = "0u; 1u; 2u; 5u; 16u; 33u; 255u; 747796405u; 2147483648u; 4294967295u";

const COLOURS: &str = "source(texel.at); source($2); vec4(); vec4(1.0, 0.5, 0.0, 1.0); $4; \
    vec4(source(texel.at).rgb, source(texel.at).a * step($f, $f)); extra(1u, texel.at).bgra; \
    vec4($3, source(texel.at).a); select(source(texel.at), extra(0u, texel.at), $b)";

const START: &str = "\
struct Params { amount: f32, by: vec2f, count: i32, colors: array<vec4f, 4> }
struct Pair { number: f32, vector: vec2f }
const WEIGHTS = array(0.25, -1.5, sin(1.0), 1e-30, 7.0);
const GRID = array(array(1u, 20u, 3u), array(400u, 5u, 60000u));
var<private> kept = 0.5;
var<private> hash: u32;
fn stir(bits: u32) { hash = (hash ^ bits) * 747796405u + 1u; hash ^= hash >> 15u; }
fn note(v: vec4f) { for (var n = 0; n < 4; n++) { stir(bitcast<u32>(v[n])); } }
fn nudge(number: ptr<function, f32>, by: f32) { *number += by; }
";

/// WGSL for an effect. Its `Params` are `amount: f32`, `by: vec2f`, `count: i32` and
/// `colors: array<vec4f, 4>`. It reads up to three extras, and its loops are short.
pub fn random_effect(seed: u64) -> String {
    let (rng, text) = (Rng::with_seed(seed), START.to_owned());
    let mut writer = Writer { rng, text, names: Vec::new(), next_name: 0, helpers: Vec::new() };
    for _ in 0..writer.rng.usize(..3) {
        writer.helper();
    }
    writer.effect();
    writer.text
}

struct Name {
    text: String,
    kind: char,
    is_variable: bool,
}

/// Where a statement is.
#[derive(Clone, Copy)]
struct Scope {
    /// How many more blocks may lie within it.
    room: u32,
    is_in_loop: bool,
    result: char,
}

struct Writer {
    rng: Rng,
    text: String,
    names: Vec<Name>,
    next_name: u32,
    /// The kind of each helper's result.
    helpers: Vec<char>,
}

impl Writer {
    fn one_of(&mut self, patterns: &'static str) -> &'static str {
        let count = patterns.split(';').count();
        patterns.split(';').nth(self.rng.usize(..count)).unwrap().trim()
    }

    fn kind(&mut self) -> (char, &'static str) {
        KINDS[if self.rng.bool() { 0 } else { self.rng.usize(..KINDS.len()) }]
    }

    fn fill(&mut self, pattern: &str, own: char, depth: u32) -> String {
        let mut parts = pattern.split('$');
        let mut text = parts.next().unwrap().to_owned();
        for part in parts {
            let kind = part.chars().next().filter(|&it| it != '_').unwrap_or(own);
            text += &self.expression(kind, depth);
            text += &part[1..];
        }
        text
    }

    fn expression(&mut self, kind: char, depth: u32) -> String {
        if depth == 0 || self.rng.u8(..4) == 0 {
            let names: Vec<_> = self.names.iter().filter(|name| name.kind == kind).collect();
            if names.is_empty() || self.rng.u8(..3) == 0 {
                return self.one_of(inputs_of(kind)).to_owned();
            }
            return names[self.rng.usize(..names.len())].text.clone();
        }
        let patterns = match (kind, self.rng.u8(..7)) {
            ('b' | 'm', _) | (_, 0 | 1) => patterns_of(kind),
            (_, 2 | 3) => ARITHMETIC,
            ('i' | 'u', _) => OF_INTEGERS,
            ('2' | '3' | '4', 4) => OF_VECTORS,
            _ => OF_FLOATS,
        };
        let pattern = self.one_of(patterns);
        self.fill(pattern, kind, depth - 1)
    }

    fn line(&mut self, pattern: &str) {
        let line = self.fill(pattern, 'f', 2);
        self.text += &line;
        self.text += "\n";
    }

    fn fresh_name(&mut self) -> String {
        self.next_name += 1;
        format!("n{}", self.next_name)
    }

    fn declare(&mut self, keyword: &str, kind: char, value: &str) {
        let text = self.fresh_name();
        self.line(&format!("{keyword} {text} = {value};"));
        self.names.push(Name { text, kind, is_variable: keyword == "var" });
    }

    fn start_function(&mut self, head: &str) {
        self.names.clear();
        self.line(head);
        self.line("var list = array(1.0, texel.at.y, -2.5); var pair = Pair(0.25, texel.at);");
        for (kind, numbers) in [('f', FLOATS), ('f', FLOATS), ('i', SIGNED), ('u', UNSIGNED)] {
            let number = self.one_of(numbers);
            self.declare("var", kind, number);
        }
        self.declare("var", 'f', "$f");
    }

    fn helper(&mut self) {
        let ((result, type_name), index) = (self.kind(), self.helpers.len());
        let arguments = "texel: Texel, params: Params, x: f32";
        self.start_function(&format!("fn helper{index}({arguments}) -> {type_name} {{"));
        self.declare("let", 'f', "x");
        self.block(Scope { room: 1, is_in_loop: false, result });
        self.line(&format!("return ${result};\n}}"));
        self.helpers.push(result);
    }

    fn effect(&mut self) {
        self.start_function("fn effect(texel: Texel, params: Params) -> vec4f {");
        for _ in 0..self.rng.usize(2..8) {
            self.statement(Scope { room: 2, is_in_loop: false, result: '4' });
        }
        self.note(0);
        self.line(
            "note(vec4(list[0], list[1], list[2], kept)); note(vec4(pair.vector, pair.number, 0));",
        );
        // Some effects end in plain colours, which renderers have short cuts for.
        let mut colour = || self.one_of(COLOURS);
        let (first, second) = (colour(), colour());
        match self.rng.u8(..6) {
            0 => self.line(&format!("if (hash & 1u) == 0u {{ return {first}; }} return {second};")),
            1 => self.line("return unpack4x8unorm(hash);"),
            _ => self.line("return vec4(unpack4x8unorm(hash).rgb, 1.0);"),
        }
        self.line("}");
    }

    /// Stirs every bit of the latest names into the hash.
    fn note(&mut self, from: usize) {
        for Name { text: name, kind, .. } in &self.names[from..] {
            self.text += &match kind {
                'f' | 'i' | 'u' => format!("stir(bitcast<u32>({name}));\n"),
                'b' => format!("stir(u32({name}));\n"),
                '2' => format!("note({name}.xyxy);\n"),
                '3' => format!("note({name}.xyzx);\n"),
                '4' => format!("note({name});\n"),
                _ => format!("note(vec4({name}[0], {name}[1]));\n"),
            };
        }
    }

    fn block(&mut self, scope: Scope) {
        let outer = self.names.len();
        for _ in 0..self.rng.usize(1..4) {
            self.statement(scope);
        }
        self.note(outer);
        self.names.truncate(outer);
    }

    fn statement(&mut self, scope: Scope) {
        let inner = Scope { room: scope.room.saturating_sub(1), ..scope };
        let (kind, _) = self.kind();
        match self.rng.u8(..if scope.room == 0 { 11 } else { 17 }) {
            0..=2 => self.declare("let", kind, &format!("${kind}")),
            3 | 4 => self.declare("var", kind, &format!("${kind}")),
            5 | 6 => {
                let variables: Vec<_> = self.names.iter().filter(|it| it.is_variable).collect();
                let Name { text, kind, .. } = variables[self.rng.usize(..variables.len())];
                let line = match (kind, self.rng.u8(..3)) {
                    ('b', _) | (_, 0) => format!("{text} = ${kind};"),
                    ('f', 1) => format!("nudge(&{text}, $f);"),
                    ('2' | '3' | '4', 1) => format!("{text}[$i] = $f;"),
                    _ => format!("{text} += ${kind};"),
                };
                self.line(&line);
            }
            7 => {
                let stores = "list[$i] = $f; list[1] *= $f; kept = $f; pair.vector.y -= $f; \
                              pair = Pair($f, $2); nudge(&pair.number, $f)";
                let store = self.one_of(stores);
                self.line(&format!("{store};"));
            }
            8 if !self.helpers.is_empty() => {
                let index = self.rng.usize(..self.helpers.len());
                let call = format!("helper{index}(texel, params, $f)");
                self.declare("let", self.helpers[index], &call);
            }
            8 | 9 if scope.is_in_loop => {
                let jump = self.one_of("break; continue");
                self.line(&format!("if $b {{ {jump}; }}"));
            }
            8 | 9 => self.declare("let", 'f', "$f"),
            // These are rare, so that most texels reach the hash.
            10 => {
                let jump = match self.rng.u8(..4) {
                    0 => "discard".to_owned(),
                    _ => format!("return ${}", scope.result),
                };
                self.line(&format!(
                    "if $b && (i32(texel.at.x + texel.at.y) & 3) == 0 {{ {jump}; }}"
                ));
            }
            11 | 12 => {
                self.line("if $b {");
                self.block(inner);
                for head in ["} else if $b {", "} else {"] {
                    if self.rng.bool() {
                        self.line(head);
                        self.block(inner);
                    }
                }
                self.line("}");
            }
            13 => {
                for head in ["switch $i % 4 { case 0, 2: {", "} default: {", "} case -1, 1: {"] {
                    self.line(head);
                    self.block(inner);
                }
                self.line("} }");
            }
            _ => self.repeat(Scope { is_in_loop: true, ..inner }),
        }
    }

    fn repeat(&mut self, scope: Scope) {
        let (n, turns) = (self.fresh_name(), self.one_of("1; 3; ($i & 3); (params.count & 3)"));
        let (head, tail) = match self.rng.u8(..4) {
            // This is counted, but too long to be written out.
            3 => (
                format!("for (var {n} = -2; {n} < 70; {n}++) {{ if {n} >= ($i & 1) {{ break; }}"),
                "}".to_owned(),
            ),
            0 => (format!("for (var {n} = 0; {n} < {turns}; {n}++) {{"), "}".to_owned()),
            1 => (format!("var {n} = 0; while {n} < {turns} {{ {n} += 1;"), "}".to_owned()),
            _ => (
                format!("var {n} = 0; loop {{"),
                format!("continuing {{ {n}++; break if {n} >= {turns}; }} }}"),
            ),
        };
        self.line(&head);
        self.names.push(Name { text: n, kind: 'i', is_variable: false });
        self.block(scope);
        self.names.pop();
        self.line(&tail);
    }
}
