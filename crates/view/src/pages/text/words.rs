//! The words of one line of the Text view.

use irscope_text::{LineId, Text, Token, TokenKind};

use super::arrangement::Options;
use crate::listing::{Word, WordLink};

/// The rest of a longer line is left out. Only tables of data come near this.
const MOST_BYTES: usize = 20_000;

/// `changed` has a mark for each token, or none. `link` tells what a token leads to.
pub fn words(
    text: &Text,
    line: LineId,
    options: Options,
    changed: &[bool],
    link: impl Fn(TokenKind) -> Option<WordLink>,
) -> Vec<Word> {
    let hides_metadata = !options.shows_metadata && !text.is_debug_record(line);
    let (mut words, mut bytes) = (Vec::<Word>::new(), 0);
    for (nth, Token { text: spelling, kind, is_in_comment }) in text.tokens(line).into_iter().enumerate() {
        if hides_metadata && kind == TokenKind::Metadata {
            // With the comma that leads to it.
            while let Some(last) = words.last_mut().filter(|last| last.text.ends_with([' ', ','])) {
                last.text.pop();
                words.pop_if(|last| last.text.is_empty());
            }
            continue;
        }
        bytes += spelling.len();
        if bytes > MOST_BYTES {
            words.push(Word { text: "…".to_owned(), style: "comment", ..Word::default() });
            break;
        }
        let graph = text.graph();
        let spelling = match kind {
            TokenKind::Symbol(Some(id)) if options.demangles && !graph.symbols()[id].title.is_empty() => {
                format!("{}{}", &spelling[..1], graph.text(graph.symbols()[id].title))
            }
            _ => spelling.to_owned(),
        };
        let style = match kind {
            _ if is_in_comment => "comment",
            TokenKind::Value(node) if text.line_of_node(node) == Some(line) => "value definition",
            TokenKind::Value(_) => "value",
            TokenKind::Block(_) => "label",
            TokenKind::Symbol(_) => "symbol",
            TokenKind::Opcode => "opcode",
            TokenKind::Literal => "literal",
            TokenKind::Metadata => "metadata",
            TokenKind::Space | TokenKind::Plain | TokenKind::Comment => "",
        };
        let word = Word { text: spelling, style, is_changed: changed.get(nth) == Some(&true), link: link(kind) };
        let is_alike = |last: &&mut Word| {
            last.link.is_none() && word.link.is_none() && (last.style, last.is_changed) == (style, word.is_changed)
        };
        match words.last_mut().filter(is_alike) {
            Some(last) => last.text += &word.text,
            None => words.push(word),
        }
    }
    words
}
