//! Sets a document as plain text.

use irscope_analysis::words::shorten;
use irscope_report::document::{Align, Element, Table, printable};

/// Longer cells lose their middle, so that one long name does not push a table off the screen.
const WIDEST_CELL: usize = 56;

pub fn plain(document: &[Element]) -> String {
    let mut text = String::new();
    for (place, part) in document.iter().enumerate() {
        match part {
            Element::Heading(title) => text += &format!("{}{}\n", if place > 0 { "\n" } else { "" }, printable(title)),
            Element::Paragraph(line) => text += &format!("{}{}\n", if place > 0 { "  " } else { "" }, printable(line)),
            Element::List(items) => {
                text.extend(items.iter().zip(1..).map(|(item, nth)| format!("  {nth}. {}\n", printable(item))))
            }
            Element::Table(table) => text += &set_table(table),
        }
    }
    text
}

fn set_table(table: &Table) -> String {
    let titles = table.columns.iter().map(|&(title, _)| title.to_owned()).collect();
    let rows = table
        .rows
        .iter()
        .map(|row| row.iter().map(|cell| shorten(&printable(cell), WIDEST_CELL).into_owned()).collect());
    let rows: Vec<Vec<String>> = [titles].into_iter().chain(rows).collect();
    let width = |column: usize| rows.iter().map(|row| row[column].chars().count()).max().unwrap_or(0);
    let widths: Vec<usize> = (0..table.columns.len()).map(width).collect();
    let line = |row: &Vec<String>| {
        let cells = row.iter().zip(&widths).zip(&table.columns).map(|((cell, &width), (_, align))| match align {
            Align::Left => format!("  {cell:<width$}"),
            Align::Right => format!("  {cell:>width$}"),
        });
        cells.collect::<String>().trim_end().to_owned() + "\n"
    };
    rows.iter().map(line).collect()
}
