//! Splits WGSL into words and marks, for what must be done before naga reads it.

use std::ops::Range;

use naga::Span;

use super::fault::{Fault, Outcome};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Kind {
    Name,
    Number,
    /// A bracket of any shape, or the start of a template list. It holds its partner's index.
    Open(usize),
    Close,
    /// One character of an operator, or of punctuation.
    Mark,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Token<'a> {
    pub kind: Kind,
    pub text: &'a str,
    pub start: usize,
}

impl Token<'_> {
    pub fn end(&self) -> usize {
        self.start + self.text.len()
    }

    pub fn span(&self) -> Span {
        Span::new(self.start as u32, self.end() as u32)
    }
}

pub(super) struct Tokens<'a> {
    pub source: &'a str,
    pub all: Vec<Token<'a>>,
}

impl<'a> Tokens<'a> {
    pub fn new(source: &'a str) -> Outcome<Self> {
        let mut tokens = Self { source, all: split(source)? };
        tokens.pair_brackets()?;
        Ok(tokens)
    }

    /// It is empty past either end.
    pub fn text(&self, index: usize) -> &'a str {
        self.all.get(index).map_or("", |token| token.text)
    }

    pub fn before(&self, index: usize) -> &'a str {
        self.text(index.wrapping_sub(1))
    }

    /// The index of the bracket that closes this one.
    pub fn partner(&self, index: usize) -> Option<usize> {
        match self.all.get(index)?.kind {
            Kind::Open(close) => Some(close),
            _ => None,
        }
    }

    /// The indices of the tokens that are not within brackets that open in the range.
    pub fn outermost(&self, range: Range<usize>) -> impl Iterator<Item = usize> {
        let next = |&index: &usize| Some(self.partner(index).unwrap_or(index) + 1);
        std::iter::successors(Some(range.start), next).take_while(move |&index| index < range.end)
    }

    /// What the commas part within the brackets that open here.
    pub fn arguments(&self, open: usize) -> Vec<Range<usize>> {
        let close = self.partner(open).unwrap_or(open);
        let commas = self.outermost(open + 1..close).filter(|&index| self.text(index) == ",");
        let mut start = open + 1;
        let parts = commas.chain([close]).map(|end| std::mem::replace(&mut start, end + 1)..end);
        parts.filter(|part| !part.is_empty()).collect()
    }

    /// The bytes of some tokens, of which there is at least one.
    pub fn bytes(&self, range: &Range<usize>) -> Range<usize> {
        self.all[range.start].start..self.all[range.end - 1].end()
    }

    /// Whether it names something in scope, and not a member.
    pub fn is_free_name(&self, index: usize) -> bool {
        self.all[index].kind == Kind::Name && self.before(index) != "."
    }

    fn pair_brackets(&mut self) -> Outcome {
        let mut open: Vec<usize> = Vec::new();
        for index in 0..self.all.len() {
            let token = self.all[index];
            if matches!(token.text, ")" | "]" | "}" | ";" | "{" | "=") {
                // What looked like a template list was a comparison.
                while open.pop_if(|&mut it| self.text(it) == "<").is_some() {}
            }
            let opener = match token.text {
                ")" => "(",
                "]" => "[",
                "}" => "{",
                ">" if open.last().is_some_and(|&it| self.text(it) == "<") => "<",
                text => {
                    if matches!(text, "(" | "[" | "{")
                        || text == "<" && takes_template(self.before(index))
                    {
                        open.push(index);
                    }
                    continue;
                }
            };
            match open.pop() {
                Some(start) if self.text(start) == opener => {
                    self.all[start].kind = Kind::Open(index);
                    self.all[index].kind = Kind::Close;
                }
                Some(start) if self.text(start) != "{" => return Err(self.never_closed(start)),
                _ => {
                    let message = format!("this `{}` has no `{opener}`", token.text);
                    return Err(Fault::mistake(token.span(), message));
                }
            }
        }
        open.pop().map_or(Ok(()), |start| Err(self.never_closed(start)))
    }

    fn never_closed(&self, index: usize) -> Fault {
        let message = format!("this `{}` is never closed", self.text(index));
        Fault::mistake(self.all[index].span(), message)
    }
}

fn takes_template(name: &str) -> bool {
    matches!(name, "array" | "ptr" | "var" | "bitcast" | "atomic" | "vec2" | "vec3" | "vec4")
        || matches!(name.as_bytes(), [b'm', b'a', b't', b'2'..=b'4', b'x', b'2'..=b'4'])
}

fn ends_line(letter: char) -> bool {
    matches!(letter, '\n'..='\r' | '\u{85}' | '\u{2028}' | '\u{2029}')
}

fn is_blank(letter: char) -> bool {
    ends_line(letter) || matches!(letter, ' ' | '\t' | '\u{200e}' | '\u{200f}')
}

fn is_of_name(letter: char) -> bool {
    letter.is_ascii_alphanumeric() || letter == '_' || !letter.is_ascii() && !is_blank(letter)
}

fn split(source: &str) -> Outcome<Vec<Token<'_>>> {
    let (mut tokens, mut start) = (Vec::new(), 0);
    while let Some(first) = source[start..].chars().next() {
        let rest = &source[start..];
        let (kind, length) = match rest.as_bytes() {
            [b'/', b'/', ..] => (None, rest.find(ends_line).unwrap_or(rest.len())),
            [b'/', b'*', ..] => {
                let span = Span::new(start as u32, start as u32 + 2);
                let unclosed = || Fault::mistake(span, "this `/*` is never closed");
                (None, comment_length(rest.as_bytes()).ok_or_else(unclosed)?)
            }
            [b'0'..=b'9', ..] | [b'.', b'0'..=b'9', ..] => {
                (Some(Kind::Number), number_length(rest.as_bytes()))
            }
            _ if is_blank(first) => (None, first.len_utf8()),
            _ if is_of_name(first) => {
                (Some(Kind::Name), rest.find(|it| !is_of_name(it)).unwrap_or(rest.len()))
            }
            _ => (Some(Kind::Mark), 1),
        };
        tokens.extend(kind.map(|kind| Token { kind, text: &rest[..length], start }));
        start += length;
    }
    Ok(tokens)
}

/// Block comments nest.
fn comment_length(text: &[u8]) -> Option<usize> {
    let (mut depth, mut length) = (1, 2);
    while depth > 0 {
        let (change, step) = match text.get(length..length + 2)? {
            b"/*" => (1, 2),
            b"*/" => (-1, 2),
            _ => (0, 1),
        };
        (depth, length) = (depth + change, length + step);
    }
    Some(length)
}

fn number_length(text: &[u8]) -> usize {
    let exponent = if matches!(text, [b'0', b'x' | b'X', ..]) { b'p' } else { b'e' };
    let goes_on = |pair: &[u8]| match pair[1] {
        b'+' | b'-' => pair[0].to_ascii_lowercase() == exponent,
        next => next == b'.' || next.is_ascii_alphanumeric(),
    };
    1 + text.windows(2).take_while(|pair| goes_on(pair)).count()
}
