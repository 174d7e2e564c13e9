//! The parts of WGSL that cannot be exact, or mean nothing in an effect.

use super::fault::{Fault, Outcome};
use super::outline::Outline;
use super::tokens::{Kind, Tokens};

const DERIVATIVES: &str = "derivatives differ between GPUs. Work the value out again at \
                           `texel.at + vec2(1.0, 0.0)` and subtract, or use a width of one texel";
const TEXTURES: &str = "read frames with `source(at)` and `extra(index, at)`, and their sizes \
                        with `texel.size` and `extra_size(index)`";
const BINDINGS: &str = "put values in `struct Params`, and take that as `effect`'s second argument";
const OVERRIDES: &str = "use a `const`, or a member of `struct Params`";
const WIDTHS: &str = "use `f32`, `i32` or `u32`";
const SHARING: &str = "each texel is worked out alone. Use a plain `var`, and read other texels \
                       with `source(at)`";
const ENTRY_POINTS: &str = "write `fn effect(texel: Texel) -> vec4f`, with no attributes";
const EXTENSIONS: &str = "effects are plain WGSL, with no extensions";

pub(super) fn check(tokens: &Tokens<'_>, outline: &Outline<'_>) -> Outcome {
    for (index, token) in tokens.all.iter().enumerate() {
        let advice = match (token.kind, tokens.before(index), token.text) {
            (Kind::Number, _, text) => is_of_other_width(text).then_some(WIDTHS),
            (Kind::Name, "@", "vertex" | "fragment" | "compute") => Some(ENTRY_POINTS),
            (Kind::Name, "<", space) if tokens.before(index - 1) == "var" => match space {
                "private" | "function" => None,
                "workgroup" => Some(SHARING),
                _ => Some(BINDINGS),
            },
            (Kind::Name, _, "override") => Some(OVERRIDES),
            (Kind::Name, _, "enable") if tokens.text(index + 1) != "f16" => Some(EXTENSIONS),
            (Kind::Name, before, name) if before != "." && !outline.names.contains(name) => {
                advice_for(name)
            }
            _ => None,
        };
        if let Some(advice) = advice {
            let message = format!("an effect cannot use `{}`: {advice}", token.text);
            return Err(Fault::unsupported(token.span(), message));
        }
    }
    Ok(())
}

fn advice_for(name: &str) -> Option<&'static str> {
    let starts = |prefixes: &[&str]| prefixes.iter().any(|prefix| name.starts_with(prefix));
    let is_half = matches!(
        name.as_bytes(),
        [b'v', b'e', b'c', b'2'..=b'4', b'h'] | [b'm', b'a', b't', _, b'x', _, b'h']
    );
    if starts(&["dpdx", "dpdy", "fwidth"]) {
        Some(DERIVATIVES)
    } else if name.ends_with("Barrier")
        || starts(&["atomic", "subgroup", "quadSwap", "quadBroadcast", "workgroupUniformLoad"])
    {
        Some(SHARING)
    } else if starts(&["texture", "sampler"]) {
        Some(TEXTURES)
    } else if is_half || matches!(name, "f16" | "f64" | "i16" | "u16" | "i64" | "u64") {
        Some(WIDTHS)
    } else {
        (name == "arrayLength").then_some("give the array a fixed size, and name that in a `const`")
    }
}

fn is_of_other_width(number: &str) -> bool {
    ["h", "lf", "li", "lu"].iter().any(|suffix| number.ends_with(suffix))
}
