//! Reads an effect's WGSL.
//!
//! The text is first looked over as tokens, for what is refused and for what naga must not be
//! given. naga then parses and checks it, and [`lower`] turns its functions into a program.

mod bounds;
mod checking;
mod fault;
mod folding;
mod interface;
mod locating;
mod lower;
mod outline;
mod refusals;
mod shader;
mod text;
mod tokens;

use naga::Span;

use super::compiled::Compiled;
use super::optimise;
use crate::limits::EFFECT_BYTES;
use fault::{Fault, Outcome};
use interface::Interface;
use outline::Outline;
use shader::Shader;
use text::Text;
use tokens::Tokens;

/// Enough for the deepest text that is let through, even if naga is not optimised.
const STACK_BYTES: usize = 16 << 20;

/// An error starts with `name`, and the line and the column at fault.
pub(crate) fn read(name: &str, source: &str) -> crate::Result<Compiled> {
    let work = || read_on_this_thread(name, source);
    if cfg!(target_family = "wasm") {
        return work();
    }
    std::thread::scope(|scope| {
        match std::thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, work) {
            // An effect is reloaded in a running game, which a panic in naga must not end.
            Ok(thread) => thread.join().unwrap_or_else(|_| {
                let fault = Fault::mistake(Span::UNDEFINED, "this WGSL could not be read");
                Err(fault.into_error(name, source))
            }),
            Err(_) => work(),
        }
    })
}

pub(super) fn read_on_this_thread(name: &str, source: &str) -> crate::Result<Compiled> {
    let source = source.trim_start_matches('\u{feff}').replace("\r\n", "\n").replace('\r', "\n");
    compile(&source).map_err(|fault| fault.into_error(name, &source))
}

fn compile(source: &str) -> Outcome<Compiled> {
    let text = prepare(source)?;
    let from_text = || {
        let shader = Shader::new(&text)?;
        let interface = Interface::new(&shader)?;
        let (plain, hints) = lower::lower(&shader, &interface)?;
        Ok(optimise::compile(plain, &hints, interface.parameters))
    };
    from_text().map_err(|fault| text.trace(fault))
}

fn prepare(source: &str) -> Outcome<Text> {
    if source.len() > EFFECT_BYTES {
        let message = format!("the effect has {} bytes, but may have {EFFECT_BYTES}", source.len());
        return Err(Fault::too_large(Span::UNDEFINED, message));
    }
    let tokens = Tokens::new(source)?;
    bounds::check_depth(&tokens)?;
    let outline = Outline::new(&tokens);
    refusals::check(&tokens, &outline)?;
    bounds::check_declarations(&tokens, &outline)?;

    let prelude = interface::prelude(&outline);
    let mut edits = shader::cap_array_lengths(&tokens, !outline.names.contains("min"))?;
    folding::edit(&tokens, &outline, &prelude, &mut edits)?;
    Ok(Text::new(source, 0..source.len(), &edits, &prelude))
}
