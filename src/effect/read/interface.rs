//! What Quarrel supplies to an effect, and what it asks of one.

use naga::common::wgsl::TypeContext;
use naga::{ArraySize, Function, Handle, ScalarKind, Span, Type, TypeInner, VectorSize};

use super::fault::{Fault, Outcome};
use super::folding::ONE;
use super::outline::Outline;
use super::shader::Shader;
use crate::effect::compiled::{Parameter, Scalar};
use crate::limits::EFFECT_PARAMETERS;

const TEXEL: &str = "struct Texel { at: vec2f, size: vec2f, time: f32 }";
const SIGNATURES: &str =
    "`fn effect(texel: Texel) -> vec4f` or `fn effect(texel: Texel, params: Params) -> vec4f`";

/// The name and the rest of each function in the prelude. The bodies are only for naga.
const FUNCTIONS: [(Supplied, &str, &str); 4] = [
    (Supplied::Source, "source", "(at: vec2f) -> vec4f { return vec4f(); }"),
    (Supplied::Extra, "extra", "(index: u32, at: vec2f) -> vec4f { return vec4f(); }"),
    (Supplied::ExtraSize, "extra_size", "(index: u32) -> vec2f { return vec2f(); }"),
    (Supplied::Enlargement, "enlargement", "() -> f32 { return 1.0; }"),
];

#[derive(Clone, Copy)]
pub(super) enum Supplied {
    Source,
    Extra,
    ExtraSize,
    Enlargement,
}

impl Supplied {
    pub fn named(name: &str) -> Option<Self> {
        FUNCTIONS.iter().find(|function| function.1 == name).map(|function| function.0)
    }
}

/// What follows the effect's own text. A name that the effect declares is left to it.
pub(super) fn prelude(outline: &Outline<'_>) -> String {
    // The keyword first stops an unfinished declaration from running on into this.
    let mut prelude = format!("\nvar<private> {ONE} = 1.0;\n");
    if !outline.has_global("Texel") {
        prelude += TEXEL;
    }
    for (_, name, rest) in FUNCTIONS {
        if !outline.has_global(name) {
            prelude += &format!("\nfn {name}{rest}");
        }
    }
    prelude
}

#[derive(Clone, Copy)]
pub(super) enum TexelMember {
    At,
    Size,
    Time,
}

pub(super) struct Interface {
    pub effect: Handle<Function>,
    /// An effect that declares `Texel` itself may have fewer, or another order.
    pub texel: Vec<TexelMember>,
    pub parameters: Vec<Parameter>,
}

impl Interface {
    pub fn new(shader: &Shader) -> Outcome<Self> {
        let (functions, types) = (&shader.module.functions, &shader.module.types);
        let found = functions.iter().find(|it| it.1.name.as_deref() == Some("effect"));
        let Some((effect, function)) = found else {
            let message = format!("there is no function named `effect`: write {SIGNATURES}");
            return Err(Fault::mistake(Span::UNDEFINED, message));
        };
        let wrong =
            || Fault::mistake(functions.get_span(effect), format!("`effect` must be {SIGNATURES}"));
        let result = function.result.as_ref().map(|result| &types[result.ty].inner);
        let (texel, params) = match function.arguments.as_slice() {
            _ if result != Some(&floats(VectorSize::Quad)) => return Err(wrong()),
            [texel] => (texel.ty, None),
            [texel, params] => (texel.ty, Some(params.ty)),
            _ => return Err(wrong()),
        };
        let members = |of: Handle<Type>| match &types[of].inner {
            TypeInner::Struct { members, .. } => Ok(members.as_slice()),
            _ => Err(wrong()),
        };
        if types[texel].name.as_deref() != Some("Texel") {
            return Err(wrong());
        }

        let texel_member = |member: &naga::StructMember| {
            let (name, of) = (member.name.as_deref().unwrap_or(""), &types[member.ty].inner);
            match name {
                "at" if *of == floats(VectorSize::Bi) => Ok(TexelMember::At),
                "size" if *of == floats(VectorSize::Bi) => Ok(TexelMember::Size),
                "time" if *of == TypeInner::Scalar(naga::Scalar::F32) => Ok(TexelMember::Time),
                _ => {
                    let message = format!("this `{name}` is not in Quarrel's own `{TEXEL}`");
                    Err(Fault::mistake(types.get_span(texel), message))
                }
            }
        };
        let texel = members(texel)?.iter().map(texel_member).collect::<Outcome<_>>()?;

        let Some(params) = params else { return Ok(Self { effect, texel, parameters: vec![] }) };
        let size = shader.size(params);
        if size > EFFECT_PARAMETERS {
            let message = format!("`Params` has {size} numbers, but may have {EFFECT_PARAMETERS}");
            return Err(Fault::too_large(types.get_span(params), message));
        }
        let mut offset = 0;
        let parameter = |member: &naga::StructMember| {
            let mut words = Vec::new();
            list_words(shader, member.ty, &mut words);
            let element = match types[member.ty].inner {
                TypeInner::Array { base, .. } => shader.size(base),
                _ => words.len(),
            };
            let name = member.name.clone().unwrap_or_default();
            let type_name = shader.module.to_ctx().type_to_string(member.ty);
            let start = offset;
            offset += words.len() as u32;
            Parameter { name, type_name, offset: start, words, element: element as u32 }
        };
        Ok(Self { effect, texel, parameters: members(params)?.iter().map(parameter).collect() })
    }
}

fn floats(size: VectorSize) -> TypeInner {
    TypeInner::Vector { size, scalar: naga::Scalar::F32 }
}

fn list_words(shader: &Shader, of: Handle<Type>, words: &mut Vec<Scalar>) {
    match &shader.module.types[of].inner {
        &TypeInner::Array { base, size: ArraySize::Constant(count), .. } => {
            (0..count.get()).for_each(|_| list_words(shader, base, words));
        }
        TypeInner::Struct { members, .. } => {
            members.iter().for_each(|member| list_words(shader, member.ty, words));
        }
        inner => {
            let scalar = match inner.scalar_kind() {
                Some(ScalarKind::Sint) => Scalar::Signed,
                Some(ScalarKind::Uint) => Scalar::Unsigned,
                Some(ScalarKind::Bool) => Scalar::Truth,
                _ => Scalar::Float,
            };
            words.extend(std::iter::repeat_n(scalar, shader.size(of)));
        }
    }
}
