//! An effect as naga has read and checked it.

use naga::valid::ModuleInfo;
use naga::{AddressSpace, ArraySize, Function, Handle, Module, Span, Type, TypeInner};

use super::checking::{parse, validate};
use super::fault::{Fault, Outcome};
use super::interface::Supplied;
use super::text::{Edit, Text};
use super::tokens::Tokens;
use crate::limits::EFFECT_STEPS;

/// The most numbers in one array or struct.
const TYPE_WORDS: usize = EFFECT_STEPS;

pub(super) struct Shader {
    pub module: Module,
    pub info: ModuleInfo,
    /// The words in each type.
    sizes: Vec<usize>,
    /// Where the prelude starts.
    own_length: usize,
}

impl Shader {
    pub fn new(text: &Text) -> Outcome<Self> {
        let module = parse(text)?;
        let sizes = sizes(&module)?;
        for (handle, global) in module.global_variables.iter() {
            if global.space != AddressSpace::Private || global.binding.is_some() {
                let message = "a variable outside a function must be a plain `var<private>`";
                let span = module.global_variables.get_span(handle);
                return Err(Fault::unsupported(span, message).quoting());
            }
        }
        let info = validate(&module, text)?;
        Ok(Self { module, info, sizes, own_length: text.own_length })
    }

    pub fn size(&self, of: Handle<Type>) -> usize {
        self.sizes[of.index()]
    }

    /// Which of the prelude's functions this is, if it is one.
    pub fn supplied(&self, function: Handle<Function>) -> Option<Supplied> {
        let start = self.module.functions.get_span(function).to_range()?.start;
        let name = self.module.functions[function].name.as_deref()?;
        Supplied::named(name).filter(|_| start >= self.own_length)
    }
}

/// naga may fill an array with zeros as it reads. So each length is capped at one that is refused.
pub(super) fn cap_array_lengths(tokens: &Tokens<'_>, can_call_min: bool) -> Outcome<Vec<Edit>> {
    let mut edits = Vec::new();
    for index in (0..tokens.all.len()).filter(|&it| tokens.text(it) == "array") {
        let arguments = tokens.arguments(index + 1);
        let (Some(length), "<") = (arguments.get(1), tokens.text(index + 1)) else { continue };
        let bytes = tokens.bytes(length);
        match tokens.source[bytes.clone()].trim_end_matches(['u', 'i']).parse::<u64>() {
            Ok(length) if length > TYPE_WORDS as u64 => {
                return Err(too_many_numbers(tokens.all[index].span()));
            }
            Err(_) if can_call_min => {
                edits.push(Edit::insert(bytes.start, "min("));
                edits.push(Edit::insert(bytes.end, format!(", {})", TYPE_WORDS + 1)));
            }
            _ => {}
        }
    }
    Ok(edits)
}

fn too_many_numbers(span: Span) -> Fault {
    Fault::too_large(span, format!("an `array` or a struct may hold only {TYPE_WORDS} numbers"))
}

fn sizes(module: &Module) -> Outcome<Vec<usize>> {
    let mut sizes: Vec<usize> = Vec::with_capacity(module.types.len());
    for (handle, of) in module.types.iter() {
        // A type comes after those that it holds.
        let size_of = |part: Handle<Type>| sizes.get(part.index()).copied().unwrap_or(0);
        let size = match of.inner {
            TypeInner::Vector { size, .. } => size as usize,
            TypeInner::Matrix { columns, rows, .. } => columns as usize * rows as usize,
            TypeInner::Array { base, size: ArraySize::Constant(count), .. } => {
                size_of(base).saturating_mul(count.get() as usize)
            }
            TypeInner::Struct { ref members, .. } => {
                members.iter().map(|member| size_of(member.ty)).sum()
            }
            _ => 1,
        };
        if size > TYPE_WORDS {
            return Err(too_many_numbers(place_of(module, handle)));
        }
        sizes.push(size);
    }
    Ok(sizes)
}

/// Where a type is declared, or else where something has it.
fn place_of(module: &Module, of: Handle<Type>) -> Span {
    let (types, globals) = (&module.types, &module.global_variables);
    let has_it = |inner: &TypeInner| match inner {
        TypeInner::Struct { members, .. } => members.iter().any(|member| member.ty == of),
        _ => false,
    };
    let structs = types.iter().filter(|it| has_it(&it.1.inner)).map(|it| types.get_span(it.0));
    let globals = globals.iter().filter(|it| it.1.ty == of).map(|it| globals.get_span(it.0));
    let locals = module.functions.iter().flat_map(|(_, function)| {
        let locals = &function.local_variables;
        locals.iter().filter(|it| it.1.ty == of).map(|it| locals.get_span(it.0))
    });
    let mut spans = [types.get_span(of)].into_iter().chain(structs).chain(globals).chain(locals);
    spans.find(Span::is_defined).unwrap_or_default()
}
