//! Refuses text that would make naga run out of stack, time or memory.
//!
//! naga recurses over brackets, over runs of operators and of `else if`, and from one declaration
//! to those that it names. It also copies a constant out in full wherever that is used.

use super::fault::{Fault, Outcome};
use super::outline::Outline;
use super::tokens::{Kind, Tokens};

/// How deep the syntax tree may be, for a browser's stack of 1 MiB. An operator is one level.
const DEPTH: usize = 120;
/// The levels that a bracket counts for, since it takes more of naga's stack.
const BRACKET: usize = 4;
/// Likewise for a statement within another. Unoptimised, naga takes 45 KiB for each, and only in
/// a browser can it not be given a stack of its own.
const STATEMENT: usize = if cfg!(all(target_family = "wasm", debug_assertions)) { 7 } else { 1 };
/// The longest run of declarations that each name the next.
const CHAIN: usize = 64;
/// Uses of `array`, each of which may nest a type one deeper.
const ARRAYS: usize = 1024;
/// Tokens of constant arrays and structs, counted again wherever they are used.
const COPIES: usize = 1 << 21;

/// The depth of what has been read within one bracket.
#[derive(Default)]
struct Level {
    /// Of the levels around it.
    around: usize,
    /// The levels of loose operators, or of keywords, in the current expression or statement.
    loose: usize,
    /// Tight operators since the last loose one.
    tight: usize,
    /// The deepest bracket since then.
    bracket: usize,
    /// The deepest operand of a loose operator.
    operand: usize,
    /// The deepest of the earlier expressions or statements.
    earlier: usize,
}

impl Level {
    fn depth(&self) -> usize {
        self.earlier.max(self.loose + self.operand.max(self.tight + self.bracket))
    }
}

pub(super) fn check_depth(tokens: &Tokens<'_>) -> Outcome {
    let (mut outer, mut level) = (Vec::new(), Level::default());
    for (index, token) in tokens.all.iter().enumerate() {
        let mut is_end = false;
        match (token.kind, token.text) {
            (Kind::Open(_), text) => {
                level.tight += usize::from(text == "[");
                let around = level.around + if text == "{" { STATEMENT } else { BRACKET };
                outer.push(std::mem::replace(&mut level, Level { around, ..Level::default() }));
            }
            (Kind::Close, text) => {
                let depth = level.depth() + if text == "}" { STATEMENT } else { BRACKET };
                level = outer.pop().unwrap_or_default();
                level.bracket = level.bracket.max(depth);
                is_end = text == "}" && tokens.text(index + 1) != "else";
            }
            (Kind::Mark, "," | ";") => is_end = true,
            (Kind::Mark, "*" | "/" | "%" | "." | "!" | "~") => level.tight += 1,
            (Kind::Mark, "&" | "|") if tokens.before(index) == token.text => {}
            (Kind::Mark, "+" | "-" | "&" | "|" | "^") => {
                level.operand = level.operand.max(level.tight + level.bracket);
                (level.loose, level.tight, level.bracket) = (level.loose + 1, 0, 0);
            }
            // naga makes each of these of further statements.
            (Kind::Name, "else" | "while") => {
                (level.loose, level.tight) = (level.loose + STATEMENT, 0);
            }
            (Kind::Name, "for") => level.loose += 2 * STATEMENT,
            (Kind::Mark, "<" | ">" | "=") => level.tight += 1,
            _ => {}
        }
        if level.around + level.depth() > DEPTH {
            let message = "this nests too deeply, or has too many operators or `else`s in a row: \
                           name parts of it with `let`, or use a `switch`";
            return Err(Fault::too_large(token.span(), message));
        }
        if is_end {
            level = Level { around: level.around, earlier: level.depth(), ..Level::default() };
        }
    }
    Ok(())
}

#[derive(Clone, Copy, Default)]
struct Weight {
    chain: usize,
    /// Its tokens and those of the arrays and structs in it, or 0 if it is neither.
    tokens: usize,
}

struct Weigher<'a> {
    tokens: &'a Tokens<'a>,
    outline: &'a Outline<'a>,
    weights: Vec<Option<Weight>>,
    copies: usize,
}

pub(super) fn check_declarations(tokens: &Tokens<'_>, outline: &Outline<'_>) -> Outcome {
    if let Some(token) = tokens.all.iter().filter(|it| it.text == "array").nth(ARRAYS) {
        return Err(Fault::too_large(token.span(), format!("`array` may be used {ARRAYS} times")));
    }
    let count = outline.declarations.len();
    let mut weigher = Weigher { tokens, outline, weights: vec![None; count], copies: 0 };
    (0..count).try_for_each(|index| weigher.weigh(index, 0).map(drop))
}

impl Weigher<'_> {
    fn weigh(&mut self, index: usize, depth: usize) -> Outcome<Weight> {
        if let Some(weight) = self.weights[index] {
            return Ok(weight);
        }
        // A cycle finds this, and is left for naga to report.
        self.weights[index] = Some(Weight::default());
        let (tokens, outline) = (self.tokens, self.outline);
        let declaration = &outline.declarations[index];
        let fault = |what: &str| {
            let span = tokens.all[declaration.tokens.start].span();
            Err(Fault::too_large(span, format!("`{}` {what}", declaration.name)))
        };
        let too_long = || fault(&format!("is in a chain of more than {CHAIN} declarations"));
        if depth > CHAIN {
            return too_long();
        }

        let (mut weight, mut is_compound) = (Weight::default(), false);
        for at in declaration.tokens.clone().skip(2).filter(|&it| tokens.is_free_name(it)) {
            is_compound |= tokens.text(at) == "array";
            let Some(named) = outline.named.get(tokens.text(at)) else { continue };
            let mut heaviest = 0;
            for &other in named {
                let found = &outline.declarations[other];

                if found.is_global || found.tokens.end <= at {
                    let other = self.weigh(other, depth + 1)?;
                    is_compound |= matches!(found.keyword, "struct" | "alias");
                    weight.chain = weight.chain.max(other.chain + usize::from(found.is_global));
                    heaviest = heaviest.max(other.tokens);
                }
            }
            weight.tokens += heaviest;
            self.copies += heaviest + named.len();
            if self.copies > COPIES {
                return fault("uses too many large constants");
            }
        }
        if weight.chain > CHAIN {
            return too_long();
        }
        let is_compound = declaration.keyword == "const" && (is_compound || weight.tokens > 0);
        weight.tokens = if is_compound { weight.tokens + declaration.tokens.len() } else { 0 };
        self.weights[index] = Some(weight);
        Ok(weight)
    }
}
