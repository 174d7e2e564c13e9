//! What is wrong with an effect, and where.

use std::fmt::Display;
use std::ops::Range;

use naga::Span;

use crate::Error;

/// The most characters of an effect that a message repeats.
const QUOTED: usize = 60;

pub(super) type Outcome<T = ()> = Result<T, Fault>;

/// It is boxed, because results lie on the stack once for each level of nesting.
pub(super) struct Fault(Box<Details>);

struct Details {
    kind: fn(String) -> Error,
    bytes: Range<usize>,
    message: String,
    /// Whether to repeat the text at fault, if the message does not name it.
    quotes: bool,
}

impl Fault {
    fn new(kind: fn(String) -> Error, span: Span, message: impl Display) -> Self {
        let bytes = span.to_range().unwrap_or_default();
        Self(Box::new(Details { kind, bytes, message: message.to_string(), quotes: false }))
    }

    /// It is not WGSL, or not an effect.
    pub fn mistake(span: Span, message: impl Display) -> Self {
        Self::new(Error::Invalid, span, message)
    }

    /// It is WGSL that no effect may use.
    pub fn unsupported(span: Span, message: impl Display) -> Self {
        Self::new(Error::Unsupported, span, message)
    }

    pub fn too_large(span: Span, message: impl Display) -> Self {
        Self::new(Error::OutOfRange, span, message)
    }

    pub fn quoting(mut self) -> Self {
        self.0.quotes = true;
        self
    }

    /// Moves it from a text that was made to the one that it was made from.
    pub fn moved(mut self, origin: impl Fn(usize) -> usize) -> Self {
        self.0.bytes = origin(self.0.bytes.start)..origin(self.0.bytes.end);
        self
    }

    pub fn into_error(self, name: &str, source: &str) -> Error {
        let Details { kind, bytes, mut message, quotes } = *self.0;
        let before = source.get(..bytes.start).unwrap_or(source);
        let line = before.matches('\n').count() + 1;
        let column = before.chars().rev().take_while(|&it| it != '\n').count() + 1;
        let text = source.get(bytes).and_then(|text| text.lines().next()).unwrap_or("").trim();
        let is_named =
            ['`', '"', '\''].iter().any(|it| message.contains(&format!("{it}{text}{it}")));
        if quotes && text.contains(|it: char| !it.is_control()) && !is_named {
            let more = if text.chars().count() > QUOTED { "..." } else { "" };
            let text: String = text.chars().take(QUOTED).collect();
            message = format!("{message}, in `{text}{more}`");
        }
        Error::At { line, column, cause: Box::new(kind(message)) }.within(name)
    }
}
