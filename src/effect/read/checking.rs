//! Has naga parse and validate a text, and puts its complaints in an effect's terms.

use std::error::Error;

use naga::common::wgsl::TypeContext;
use naga::front::wgsl::{ParseError, parse_str};
use naga::proc::TypeResolution;
use naga::valid::{Capabilities, ExpressionError, ModuleInfo, ValidationFlags, Validator};
use naga::{Block, Module, Span, Statement};

use super::fault::{Fault, Outcome};
use super::locating::locate;
use super::text::Text;

/// The most characters of a message, which may spell out a type of any size.
const LONGEST: usize = 300;

pub(super) fn parse(text: &Text) -> Outcome<Module> {
    let mut module = parse_str(&text.wgsl).map_err(|it| explain(&it, text))?;
    for (_, function) in module.functions.iter_mut().filter(|it| it.1.result.is_some()) {
        seal(&mut function.body);
    }
    Ok(module)
}

fn explain(error: &ParseError, text: &Text) -> Fault {
    let labels: Vec<_> = error.labels().filter(|(span, _)| span.is_defined()).collect();
    let mut own = labels.iter().filter(|(span, _)| text.is_own(*span));
    // A value of the wrong type is labelled where it was made too, which may be far away.
    let wanted = own.clone().find(|(_, label)| label.ends_with("is required here"));
    let Some(&(span, label)) = wanted.or(own.next()) else {
        return match labels.first() {
            Some(&(span, _)) => Fault::mistake(span, "the file ends in mid-declaration"),
            None => {
                let message = tidy(error.message());
                let again =
                    |wgsl: &str| parse_str(wgsl).is_err_and(|it| tidy(it.message()) == message);
                Fault::mistake(locate(text, again), &message).quoting()
            }
        };
    };
    let mut message = error.message().to_owned();
    // A label mostly says the same again, unless it has the types at fault.
    let adds = wanted.is_none() && label.contains("type") && !message.contains("type");
    let arguments = labels.iter().map(|it| it.1).filter(|it| !adds && it.starts_with("argument #"));
    // One note may run over several, as a list of every type that would do.
    let notes = error.notes().take_while(|it| !it.contains("following"));
    for note in adds.then_some(label).into_iter().chain(arguments).chain(notes) {
        message = format!("{message}; {note}");
    }
    Fault::mistake(span, tidy(&message)).quoting()
}

/// naga ends a function with an empty `return` even after a loop that only a `return` can leave,
/// and would then refuse it for having no value.
fn seal(block: &mut Block) {
    match &mut block[..] {
        [
            ..,
            Statement::Loop { body, break_if: None, .. },
            last @ Statement::Return { value: None },
        ] if !breaks(body) => {
            *last = Statement::Kill;
        }
        [.., Statement::Block(block)] => seal(block),
        [.., Statement::If { accept, reject, .. }] => [accept, reject].into_iter().for_each(seal),
        [.., Statement::Switch { cases, .. }] => cases.iter_mut().for_each(|it| seal(&mut it.body)),
        _ => {}
    }
}

fn breaks(body: &Block) -> bool {
    body.iter().any(|statement| match statement {
        Statement::Break => true,
        Statement::Block(block) => breaks(block),
        Statement::If { accept, reject, .. } => breaks(accept) || breaks(reject),
        _ => false,
    })
}

pub(super) fn validate(module: &Module, text: &Text) -> Outcome<ModuleInfo> {
    validate_plainly(module).map_err(|(message, spans)| {
        let again = |wgsl: &str| {
            parse_str(wgsl).is_ok_and(|it| validate_plainly(&it).is_err_and(|it| it.0 == message))
        };
        let span = spans.into_iter().rfind(|&span| text.is_own(span));
        Fault::mistake(span.unwrap_or_else(|| locate(text, again)), &message).quoting()
    })
}

/// An error is a message and its spans.
fn validate_plainly(module: &Module) -> Result<ModuleInfo, (String, Vec<Span>)> {
    let flags = ValidationFlags::all() - ValidationFlags::CONTROL_FLOW_UNIFORMITY;
    Validator::new(flags, Capabilities::empty()).validate(module).map_err(|error| {
        // The spans and the causes both run from the whole function inwards.
        let outermost: &(dyn Error + 'static) = error.as_inner();
        let causes = std::iter::successors(Some(outermost), |&cause| cause.source());
        let message = describe(causes.last().unwrap_or(outermost), module);
        (tidy(&message), error.spans().map(|&(span, _)| span).collect())
    })
}

/// naga's words for the commonest slips are those of its own insides.
fn describe(cause: &(dyn Error + 'static), module: &Module) -> String {
    use ExpressionError::{InvalidBinaryOperandTypes, SelectValuesTypeMismatch};
    let message = cause.to_string();
    let (action, types) = match cause.downcast_ref() {
        Some(InvalidBinaryOperandTypes { lhs_type, rhs_type, .. }) => {
            ("this operator cannot take", [lhs_type, rhs_type])
        }
        Some(SelectValuesTypeMismatch { accept, reject }) => {
            ("`select` cannot choose between", [reject, accept])
        }
        _ if message.contains("`return` expression None") => {
            return "every way through the function must `return` a value".to_owned();
        }
        _ => return message,
    };
    let [first, second] = types.map(|inner| {
        module.to_ctx().type_resolution_to_string(&TypeResolution::Value(inner.clone()))
    });
    format!("{action} `{first}` and `{second}`")
}

/// Puts a message of naga's on one line, without the numbers of its handles.
fn tidy(message: &str) -> String {
    let is_handle = |word: &str| {
        let inside = word.trim_end_matches([',', ':']).strip_prefix('[');
        inside.and_then(|it| it.strip_suffix(']')).is_some_and(|it| it.parse::<u32>().is_ok())
    };
    let words: Vec<_> = message.split_whitespace().filter(|word| !is_handle(word)).collect();
    words.join(" ").chars().take(LONGEST).collect()
}
