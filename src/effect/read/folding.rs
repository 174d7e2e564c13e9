//! Keeps the host's maths library out of an effect.
//!
//! naga works out `sin(1.0)` as it reads, with a library that differs from host to host. So in a
//! function such a call has its argument multiplied by a variable, which naga cannot see is 1.
//!
//! A declaration needs a constant. There the call is replaced by its value from `libm`, which is
//! the same everywhere. naga gives the arguments, as the first values of variables that are added
//! to ask for them. They may depend on other such calls, so this repeats until nothing changes.
//!
//! naga cannot work out some other built-ins at all, and then refuses constants as their
//! arguments. The same two cures serve for those.

use std::fmt::Write;
use std::ops::Range;

use foldhash::HashMap;
use naga::{Arena, Expression, Handle, Literal, Module, Statement};

use super::checking::parse;
use super::fault::{Fault, Outcome};
use super::outline::{Declaration, Outline};
use super::text::{Edit, Text};
use super::tokens::Tokens;

/// The prelude's variable that holds 1.
pub(super) const ONE: &str = "quarrel_one";
/// How the variables that ask for arguments start.
const PROBE: &str = "quarrel_argument_";
/// How many such calls may each depend on the last.
const ROUNDS: usize = 12;
/// How many there may be in all declarations together.
const CALLS: usize = 1024;

/// naga cannot work these out, and nor can [`function`].
const NEVER_CONSTANT: [&str; 6] =
    ["determinant", "frexp", "ldexp", "modf", "quantizeToF16", "transpose"];

type Function = fn([f64; 3]) -> f64;

fn function(name: &str) -> Option<Function> {
    Some(match name {
        "sin" => |[x, ..]| libm::sin(x),
        "cos" => |[x, ..]| libm::cos(x),
        "tan" => |[x, ..]| libm::tan(x),
        "asin" => |[x, ..]| libm::asin(x),
        "acos" => |[x, ..]| libm::acos(x),
        "atan" => |[x, ..]| libm::atan(x),
        "sinh" => |[x, ..]| libm::sinh(x),
        "cosh" => |[x, ..]| libm::cosh(x),
        "tanh" => |[x, ..]| libm::tanh(x),
        "asinh" => |[x, ..]| libm::asinh(x),
        "acosh" => |[x, ..]| libm::acosh(x),
        "atanh" => |[x, ..]| libm::atanh(x),
        "exp" => |[x, ..]| libm::exp(x),
        "exp2" => |[x, ..]| libm::exp2(x),
        "log" => |[x, ..]| libm::log(x),
        "log2" => |[x, ..]| libm::log2(x),
        "atan2" => |[y, x, _]| libm::atan2(y, x),
        "pow" => |[x, y, _]| libm::pow(x, y),
        "mix" => |[from, to, part]| from * (1.0 - part) + to * part,
        "smoothstep" => |[from, to, x]| {
            let part = ((x - from) / (to - from)).clamp(0.0, 1.0);
            part * part * (3.0 - 2.0 * part)
        },
        _ => return None,
    })
}

/// A call in a declaration. Its ranges are of bytes.
struct Call<'a> {
    function: Function,
    bytes: Range<usize>,
    arguments: Vec<Range<usize>>,
    within: &'a Declaration<'a>,
}

/// Adds the edits that leave naga no such call to work out.
pub(super) fn edit(
    tokens: &Tokens<'_>,
    outline: &Outline<'_>,
    prelude: &str,
    edits: &mut Vec<Edit>,
) -> Outcome {
    let mut calls = Vec::new();
    for (index, token) in tokens.all.iter().enumerate() {
        let function = function(token.text);
        if function.is_none() && !NEVER_CONSTANT.contains(&token.text) {
            continue;
        }
        let Some(close) = tokens.partner(index + 1) else { continue };
        let arguments = tokens.arguments(index + 1);
        if tokens.text(close) != ")" || arguments.is_empty() || outline.has_global(token.text) {
            continue;
        }
        let earlier = outline.declarations.partition_point(|it| it.tokens.start < index);
        let within = outline.declarations[..earlier].last().filter(|declaration| {
            declaration.tokens.contains(&index) && declaration.keyword != "fn"
        });
        if let Some(within) = within {
            let Some(function) = function else { continue };
            if calls.len() == CALLS {
                let message = format!("declarations may have only {CALLS} such calls");
                return Err(Fault::too_large(token.span(), message).quoting());
            }
            let arguments = arguments.iter().map(|range| tokens.bytes(range)).collect();
            calls.push(Call {
                function,
                bytes: token.start..tokens.all[close].end(),
                arguments,
                within,
            });
        } else if !names_a_variable(tokens, outline, index + 2..close) {
            let bytes = tokens.bytes(&arguments[0]);
            edits.push(Edit::insert(bytes.start, format!("{ONE} * (")));
            edits.push(Edit::insert(bytes.end, ")"));
        }
    }
    if !calls.is_empty() {
        let values = settle(tokens, &calls, prelude, edits)?;
        edits.extend(values);
    }
    Ok(())
}

/// Whether some tokens surely cannot be a constant.
fn names_a_variable(tokens: &Tokens<'_>, outline: &Outline<'_>, range: Range<usize>) -> bool {
    let mut index = range.start;
    while index < range.end {
        let name = tokens.text(index);
        let is_callee = tokens.partner(index + 1).is_some() && tokens.text(index + 1) != "[";
        if tokens.is_free_name(index)
            && !is_callee
            && !matches!(name, "true" | "false")
            && outline.called(name).all(|declaration| declaration.keyword == "var")
        {
            return true;
        }
        // The names in a template list are of types.
        index = tokens.partner(index).filter(|_| name == "<").unwrap_or(index) + 1;
    }
    false
}

fn settle(
    tokens: &Tokens<'_>,
    calls: &[Call<'_>],
    prelude: &str,
    edits: &[Edit],
) -> Outcome<Vec<Edit>> {
    let source = tokens.source;
    let mut values: Vec<_> = calls.iter().filter_map(|it| stand_in(source, it)).flatten().collect();
    for round in 0..=ROUNDS {
        let mut edits = [edits, &values].concat();
        let mut probes = Vec::new();
        for (index, call) in calls.iter().enumerate() {
            let (at, space) = (tokens.all[call.within.tokens.start].start, call.within.is_global);
            let space = if space { "<private>" } else { "" };
            for (position, bytes) in call.arguments.iter().enumerate() {
                let argument = Text::new(source, bytes.clone(), &edits, "").wgsl;
                let probe = format!("var{space} {PROBE}{index}_{position} = 1.0 * ({argument});");
                probes.push(Edit::insert(at, probe));
            }
        }
        // A mistake is best shown where it is written, and not in a copy.
        if round == 0 {
            let text = Text::new(source, 0..source.len(), &edits, prelude);
            parse(&text).map_err(|fault| text.trace(fault))?;
        }
        edits.extend(probes);
        let text = Text::new(source, 0..source.len(), &edits, prelude);
        let arguments = arguments(&parse(&text).map_err(|fault| text.trace(fault))?);
        let value = |(index, call): (usize, &Call<'_>)| {
            let argument = |position| arguments.get(&format!("{PROBE}{index}_{position}"));
            let new = (0..call.arguments.len()).map(argument).collect::<Option<Vec<_>>>();
            let new = new.and_then(|arguments| literal(call.function, &arguments));
            let fault = || Fault::mistake(span(call), "this has no value as an `f32`").quoting();
            Ok(Edit { bytes: call.bytes.clone(), new: new.ok_or_else(fault)? })
        };
        let next = calls.iter().enumerate().map(value).collect::<Outcome<Vec<_>>>()?;
        if next.iter().map(|edit| &edit.new).eq(values.iter().map(|edit| &edit.new)) {
            return Ok(values);
        }
        values = next;
    }
    let message = format!("only {ROUNDS} such calls in declarations may each depend on the last");
    Err(Fault::too_large(span(&calls[0]), message).quoting())
}

/// Until its arguments are known, a call that naga cannot work out is one that has its type.
fn stand_in(source: &str, call: &Call<'_>) -> Option<[Edit; 2]> {
    let name = &source[call.bytes.clone()];
    let is_unknown = name.starts_with("mix") || name.starts_with("smoothstep");
    let kept = call.arguments.get(1).filter(|_| is_unknown && call.arguments.len() == 3)?;
    Some([
        Edit { bytes: call.bytes.start..kept.start, new: "abs(1f * (".to_owned() },
        Edit { bytes: kept.end..call.bytes.end, new: "))".to_owned() },
    ])
}

fn span(call: &Call<'_>) -> naga::Span {
    naga::Span::new(call.bytes.start as u32, call.bytes.end as u32)
}

/// WGSL for a call's value.
fn literal(function: Function, arguments: &[&Vec<f32>]) -> Option<String> {
    let count = arguments.first()?.len();
    let mut text = if count == 1 { "f32(".to_owned() } else { format!("vec{count}(") };
    for index in 0..count {
        let mut operands = [0.0; 3];
        for (operand, argument) in operands.iter_mut().zip(arguments) {
            // Adding zero drops the sign of a zero, which hosts need not agree on.
            *operand = f64::from(argument.get(index).or(argument.first())? + 0.0);
        }
        let value = function(operands) as f32;
        let comma = if index == 0 { "" } else { ", " };
        write!(text, "{comma}{value:e}f").ok().filter(|()| value.is_finite())?;
    }
    Some(text + ")")
}

/// What each of the variables that ask for arguments was given.
fn arguments(module: &Module) -> HashMap<String, Vec<f32>> {
    let mut found = HashMap::default();
    let mut note = |name: &Option<String>, arena, value: Option<Handle<Expression>>| {
        if let Some(name) = name.as_ref().filter(|name| name.starts_with(PROBE))
            && let Some(floats) = value.and_then(|value| floats(arena, value))
        {
            found.insert(name.clone(), floats);
        }
    };
    for (_, global) in module.global_variables.iter() {
        note(&global.name, &module.global_expressions, global.init);
    }
    for (_, function) in module.functions.iter() {
        let (arena, locals) = (&function.expressions, &function.local_variables);
        locals.iter().for_each(|(_, local)| note(&local.name, arena, local.init));
        // In a loop, a variable gets its first value from a statement.
        let mut waiting = vec![&function.body];
        while let Some(block) = waiting.pop() {
            for statement in block {
                match statement {
                    Statement::Block(block) => waiting.push(block),
                    Statement::If { accept: first, reject: second, .. }
                    | Statement::Loop { body: first, continuing: second, .. } => {
                        waiting.extend([first, second]);
                    }
                    Statement::Switch { cases, .. } => {
                        waiting.extend(cases.iter().map(|case| &case.body));
                    }
                    &Statement::Store { pointer, value } => {
                        if let Expression::LocalVariable(local) = arena[pointer] {
                            note(&locals[local].name, arena, Some(value));
                        }
                    }
                    _ => {}
                }
            }
        }
    }
    found
}

fn floats(arena: &Arena<Expression>, of: Handle<Expression>) -> Option<Vec<f32>> {
    match arena[of] {
        Expression::Literal(Literal::F32(x)) => Some(vec![x]),
        Expression::Splat { size, value } => Some(floats(arena, value)?.repeat(size as usize)),
        Expression::Compose { ref components, .. } => {
            let parts = components.iter().map(|&component| floats(arena, component));
            Some(parts.collect::<Option<Vec<_>>>()?.concat())
        }
        _ => None,
    }
}
