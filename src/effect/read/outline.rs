//! The declarations in an effect's text.

use std::ops::Range;

use foldhash::{HashMap, HashSet};

use super::tokens::{Kind, Tokens};

/// One at the top of the file, or a `const` or `const_assert` in a function.
pub(super) struct Declaration<'a> {
    pub keyword: &'a str,
    pub name: &'a str,
    /// From the keyword to the end.
    pub tokens: Range<usize>,
    pub is_global: bool,
}

pub(super) struct Outline<'a> {
    pub declarations: Vec<Declaration<'a>>,
    /// The indices of the declarations that have each name.
    pub named: HashMap<&'a str, Vec<usize>>,
    /// Those names, and the names of locals, arguments and members.
    pub names: HashSet<&'a str>,
}

impl<'a> Outline<'a> {
    pub fn new(tokens: &Tokens<'a>) -> Self {
        let (declarations, named, names) = Default::default();
        let mut outline = Self { declarations, named, names };
        let count = tokens.all.len();
        // Where the last declaration of each kind ends.
        let (mut global_end, mut local_end) = (0, 0);
        for (index, token) in tokens.all.iter().enumerate() {
            if token.kind != Kind::Name {
                continue;
            }
            let name = tokens.text(tokens.partner(index + 1).unwrap_or(index) + 1);
            let is_global = index >= global_end;
            let last = match token.text {
                "fn" | "struct" => "{",
                "const" | "const_assert" | "alias" | "var" | "let" => ";",
                text => {
                    if tokens.text(index + 1) == ":" {
                        outline.names.insert(text);
                    }
                    continue;
                }
            };
            let name = if token.text == "const_assert" { "" } else { name };
            outline.names.insert(name);
            if !is_global && (!token.text.starts_with("const") || index < local_end) {
                continue;
            }
            let found = tokens.outermost(index..count).find(|&it| tokens.text(it) == last);
            let end = found.map_or(count, |it| tokens.partner(it).unwrap_or(it) + 1);
            *(if is_global { &mut global_end } else { &mut local_end }) = end;
            outline.named.entry(name).or_default().push(outline.declarations.len());
            let keyword = token.text;
            outline.declarations.push(Declaration { keyword, name, tokens: index..end, is_global });
        }
        outline
    }

    pub fn called(&self, name: &str) -> impl Iterator<Item = &Declaration<'a>> {
        self.named.get(name).into_iter().flatten().map(|&index| &self.declarations[index])
    }

    pub fn has_global(&self, name: &str) -> bool {
        self.called(name).any(|declaration| declaration.is_global)
    }
}
