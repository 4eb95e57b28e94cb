//! Text for people, before it is set as plain text or as Markdown.

use std::borrow::Cow;

/// One part of a document. Its strings may come from a dump, and are escaped only when it is set.
#[derive(Clone, Debug, PartialEq)]
pub enum Element {
    Heading(String),
    Paragraph(String),
    /// A numbered list.
    List(Vec<String>),
    Table(Table),
}

/// Rows of cells under their titles.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Table {
    pub columns: Vec<(&'static str, Align)>,
    pub rows: Vec<Vec<String>>,
}

/// The side of its column that a cell keeps to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Align {
    Left,
    Right,
}

/// A table of at most `most` rows, and a line on those left out. Nothing if there are no rows.
pub fn table(
    columns: &[(&'static str, Align)],
    rows: impl ExactSizeIterator<Item = Vec<String>>,
    most: usize,
) -> impl Iterator<Item = Element> {
    let rest = rows.len().saturating_sub(most);
    let table = Table { columns: columns.to_vec(), rows: rows.take(most).collect() };
    let note =
        (rest > 0).then(|| Element::Paragraph(format!("And {} more.", irscope_analysis::words::figure(rest as f64))));
    (!table.rows.is_empty()).then_some(Element::Table(table)).into_iter().chain(note)
}

/// Whether a character would command a terminal, end a line, or turn the text around it about.
pub fn is_unprintable(letter: char) -> bool {
    letter.is_control() || matches!(letter, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// The text with such characters spelt out, as `\u{1b}` or `\n`.
pub fn printable(text: &str) -> Cow<'_, str> {
    if !text.contains(is_unprintable) {
        return Cow::Borrowed(text);
    }
    let spell =
        |letter: char| if is_unprintable(letter) { letter.escape_default().collect() } else { letter.to_string() };
    Cow::Owned(text.chars().map(spell).collect())
}
