//! Sets a document as Markdown, in which no text from a dump is markup.

use super::document::{Align, Element, Table, printable};

/// Text that shows as it is, in a paragraph, a list or a table's cell.
pub fn escape(text: &str) -> String {
    let text = printable(text.trim());
    let digits = text.bytes().take_while(u8::is_ascii_digit).count();
    let mut escaped = String::with_capacity(text.len());
    for (place, letter) in text.char_indices() {
        let (before, after) = (&text[..place], &text[place + letter.len_utf8()..]);
        let is_markup = match letter {
            '\\' | '`' | '*' | '[' | ']' | '<' | '>' | '|' | '~' | '&' | '#' | '$' | '@' => true,
            '_' => !(before.ends_with(char::is_alphanumeric) && after.starts_with(char::is_alphanumeric)),
            '-' | '+' | '=' => place == 0 && !after.starts_with(char::is_alphanumeric),
            // A numbered list, and the bare addresses that become links.
            '.' | ')' => place == digits && !after.starts_with(char::is_numeric) || before.ends_with("www"),
            ':' => after.starts_with("//"),
            _ => false,
        };
        escaped.extend(is_markup.then_some('\\').into_iter().chain([letter]));
    }
    escaped
}

pub fn markdown(document: &[Element]) -> String {
    let set = |part: &Element| match part {
        Element::Heading(text) => format!("## {}\n", escape(text)),
        Element::Paragraph(text) => escape(text) + "\n",
        Element::List(items) => items.iter().zip(1..).map(|(item, nth)| format!("{nth}. {}\n", escape(item))).collect(),
        Element::Table(table) => set_table(table),
    };
    document.iter().map(set).collect::<Vec<String>>().join("\n")
}

fn set_table(table: &Table) -> String {
    let line = |cells: Vec<String>| format!("| {} |\n", cells.join(" | "));
    let rule = |align| if align == Align::Right { "--:" } else { "---" }.to_owned();
    let (titles, rules) = table.columns.iter().map(|&(title, align)| (title.to_owned(), rule(align))).unzip();
    let rows = table.rows.iter().map(|row| row.iter().map(|cell| escape(cell)).collect());
    [titles, rules].into_iter().chain(rows).map(line).collect()
}
