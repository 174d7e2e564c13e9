//! Finds the place of a mistake that naga names without one, by leaving parts of the text out.

use naga::Span;

use super::text::Text;
use super::tokens::{Kind, Tokens};

/// A declaration, a statement or the head of a block, as the indices of its tokens. It also owns
/// the brace that closes its block.
type Piece = Vec<usize>;

/// The first piece of the text with which `has_mistake` holds.
pub(super) fn locate(text: &Text, has_mistake: impl Fn(&str) -> bool) -> Span {
    let (own, prelude) = text.wgsl.split_at(text.own_length);
    let Ok(tokens) = Tokens::new(own) else { return Span::UNDEFINED };
    let pieces = pieces(&tokens);
    let fails_with = |last: usize| {
        let mut kept = pieces[..=last].concat();
        kept.sort_unstable();
        // Each token takes the blanks after it, since an operator may be two tokens.
        let end = |index: usize| tokens.all.get(index + 1).map_or(own.len(), |next| next.start);
        let words = kept.iter().map(|&index| &own[tokens.all[index].start..end(index)]);
        has_mistake(&words.chain(["\n", prelude]).collect::<String>())
    };
    let first = Vec::from_iter(0..pieces.len()).partition_point(|&last| !fails_with(last));
    pieces.get(first).map_or(Span::UNDEFINED, |piece| {
        tokens.all[piece[0]].span().until(&tokens.all[piece[piece.len() - 1]].span())
    })
}

/// The declarations come before all statements, since a statement may name any of them.
fn pieces(tokens: &Tokens<'_>) -> Vec<Piece> {
    let (mut declarations, mut statements) = (Vec::new(), Vec::new());
    let (mut piece, mut index, mut body_end) = (Piece::new(), 0, 0);
    while let Some(token) = tokens.all.get(index) {
        let (is_in_body, last) = (index < body_end, tokens.partner(index).unwrap_or(index));
        let opens_block =
            token.text == "{" && (is_in_body || piece.iter().any(|&it| tokens.text(it) == "fn"));
        if opens_block {
            piece.extend([index, last]);
            body_end = body_end.max(last);
        } else if token.kind != Kind::Close {
            piece.extend(index..=last);
        }
        if matches!(token.text, ";" | "{") {
            let list = if is_in_body { &mut statements } else { &mut declarations };
            list.push(std::mem::take(&mut piece));
        }
        index = if opens_block { index } else { last } + 1;
    }
    declarations.extend(statements);
    declarations
}
