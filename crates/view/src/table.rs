//! Lists of any length. They are sorted and filtered here, and the page asks only for the rows in sight.

use serde::Serialize;
use tsify::Tsify;

use super::Action;
use crate::csv;
use irscope_analysis::words::{figure, signed};
use irscope_state::{TableId, TableState};

/// The columns of a list are as wide as its first rows need.
const MEASURED_ROWS: usize = 500;

/// A list's title and columns.
#[derive(Clone, Debug, PartialEq, Serialize, Tsify)]
pub struct TableHead {
    pub id: TableId,
    pub title: String,
    pub columns: Vec<Column>,
    /// How many rows pass the filter, and how many there are.
    pub rows: usize,
    pub total: usize,
    pub current: Option<usize>,
    pub sort: Option<(String, bool)>,
    pub filter: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Tsify)]
pub struct Column {
    pub title: &'static str,
    pub is_number: bool,
    /// About how many characters its cells have.
    pub width: usize,
}

/// One row of a list.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Tsify)]
pub struct Row {
    pub cells: Vec<Cell>,
    pub action: Option<Action>,
    pub dim: bool,
    /// The row's size beside the largest, from 0 to 1.
    pub bar: f32,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Tsify)]
pub struct Cell {
    pub text: String,
    /// A class of the drawing's style sheet.
    pub fill: &'static str,
    /// The exact value, for sorting and for CSV.
    #[serde(skip)]
    number: Option<f64>,
}

impl Cell {
    pub fn text(text: impl Into<String>) -> Self {
        Cell { text: text.into(), ..Cell::default() }
    }

    pub fn number(number: impl Into<f64>) -> Self {
        let number = number.into();
        Cell::shown_as(number, figure(number))
    }

    pub fn change(change: i64) -> Self {
        Cell::shown_as(change as f64, if change == 0 { String::new() } else { signed(change) })
    }

    pub fn shown_as(number: f64, text: String) -> Self {
        Cell { text, fill: "", number: Some(number) }
    }

    pub fn fill(self, fill: &'static str) -> Self {
        Cell { fill, ..self }
    }
}

impl Row {
    pub(super) fn new(cells: Vec<Cell>, action: impl Into<Option<Action>>) -> Self {
        Row { cells, action: action.into(), ..Row::default() }
    }

    pub(super) fn dim(self, dim: bool) -> Self {
        Row { dim, ..self }
    }

    /// The number in a column, or 0.
    pub(super) fn value(&self, column: usize) -> f64 {
        self.cells[column].number.unwrap_or(0.0)
    }
}

/// A whole list.
#[derive(Debug)]
pub(super) struct Table {
    id: TableId,
    title: String,
    columns: Vec<Column>,
    rows: Vec<Row>,
    /// The rows that are shown, in order.
    order: Vec<usize>,
    arranged_for: Option<TableState>,
    /// Rows have changed since they were sorted and filtered.
    is_disarranged: bool,
    /// The column that is drawn as bars, and its largest value.
    bars: Option<(usize, f64)>,
}

impl Table {
    pub fn new(id: TableId, title: impl Into<String>, columns: &[&'static str], rows: Vec<Row>) -> Self {
        let columns = columns.iter().map(|&title| Column { title, is_number: false, width: title.len() });
        let mut columns: Vec<Column> = columns.collect();
        rows.iter().take(MEASURED_ROWS).for_each(|row| make_room(&mut columns, row));
        let order = (0..rows.len()).collect();
        Table { id, title: title.into(), columns, rows, order, arranged_for: None, is_disarranged: false, bars: None }
    }

    /// Draws each row's value in this column as a bar.
    pub fn bars(self, column: usize) -> Self {
        let most = self.rows.iter().map(|row| row.value(column)).fold(f64::MIN_POSITIVE, f64::max);
        Table { bars: Some((column, most)), ..self }
    }

    /// A row, by its place before sorting and filtering.
    pub fn row(&self, place: usize) -> Option<&Row> {
        self.rows.get(place)
    }

    /// Replaces the row at `place`, or adds one after the last. It takes no longer in a long list.
    pub fn put(&mut self, place: usize, row: Row) {
        if place < MEASURED_ROWS {
            make_room(&mut self.columns, &row);
        }
        self.bars = self.bars.map(|(column, most)| (column, most.max(row.value(column))));
        self.is_disarranged = self.arranged_for.is_some();
        if let Some(old) = self.rows.get_mut(place) {
            *old = row;
        } else {
            self.order.push(self.rows.len());
            self.rows.push(row);
        }
    }

    pub fn id(&self) -> TableId {
        self.id
    }

    /// Sorts and filters as the user asked. The row whose action is `current` is marked.
    pub fn arrange(&mut self, state: Option<&TableState>, current: Option<&Action>) -> TableHead {
        let (sort, filter) = state.map_or((None, String::new()), |state| (state.sort.clone(), state.filter.clone()));
        if std::mem::take(&mut self.is_disarranged) || self.arranged_for.as_ref() != state {
            self.arranged_for = state.cloned();
            self.filter(&filter);
            if let Some((title, descending)) = &sort {
                self.sort(title, *descending);
            }
        }
        let is_current = |&row: &usize| current.is_some() && self.rows[row].action.as_ref() == current;
        let (rows, total, current) = (self.order.len(), self.rows.len(), self.order.iter().position(is_current));
        let (id, title, columns) = (self.id, self.title.clone(), self.columns.clone());
        TableHead { id, title, columns, rows, total, current, sort, filter }
    }

    fn filter(&mut self, filter: &str) {
        let words: Vec<&str> = filter.split_whitespace().collect();
        let has = |row: &Row, word: &str| row.cells.iter().any(|cell| super::search::holds(&cell.text, word));
        self.order = (0..self.rows.len()).filter(|&row| words.iter().all(|word| has(&self.rows[row], word))).collect();
    }

    fn sort(&mut self, title: &str, descending: bool) {
        let Some(column) = self.columns.iter().position(|column| column.title == title) else { return };
        self.order.sort_by(|&a, &b| {
            let [a, b] = (if descending { [b, a] } else { [a, b] }).map(|row| &self.rows[row].cells[column]);
            let [x, y] = [a, b].map(|cell| cell.number.unwrap_or(f64::NEG_INFINITY));
            x.total_cmp(&y).then_with(|| a.text.cmp(&b.text))
        });
    }

    /// Some of the rows that are shown, with their bars.
    pub fn rows(&self, first: usize, count: usize) -> Vec<Row> {
        let bar = |row: &Row| self.bars.map_or(0.0, |(column, most)| (row.value(column) / most) as f32);
        let rows = self.order.iter().skip(first).take(count).map(|&row| &self.rows[row]);
        rows.map(|row| Row { bar: bar(row), ..row.clone() }).collect()
    }

    pub fn csv(&self) -> String {
        let mut out = String::new();
        csv::row(&mut out, &self.columns.iter().map(|column| column.title).collect::<Vec<_>>());
        for row in self.order.iter().map(|&row| &self.rows[row]) {
            // A cell that is already a plain number keeps its digits, which a float might round.
            let exact = |cell: &Cell| match cell.number {
                Some(number) if cell.text.parse() != Ok(number) => number.to_string(),
                _ => cell.text.clone(),
            };
            let cells: Vec<String> = row.cells.iter().map(exact).collect();
            csv::row(&mut out, &cells.iter().map(String::as_str).collect::<Vec<_>>());
        }
        out
    }
}

fn make_room(columns: &mut [Column], row: &Row) {
    for (column, cell) in columns.iter_mut().zip(&row.cells) {
        column.width = column.width.max(cell.text.chars().count() + usize::from(!cell.fill.is_empty()));
        column.is_number |= cell.number.is_some();
    }
}
