//! Comma-separated values that a spreadsheet shows and never runs.

/// Appends one row and its line ending. A cell that would be taken for a formula gets an apostrophe in front.
pub fn row(out: &mut String, cells: &[&str]) {
    for (index, cell) in cells.iter().enumerate() {
        if index > 0 {
            out.push(',');
        }
        let guard = if is_formula(cell) { "'" } else { "" };
        // Some spreadsheets also split at semicolons and tabs, which would start a new cell inside this one.
        if cell.contains([',', '"', '\r', '\n', ';', '\t']) || cells == [""] {
            out.extend(["\"", guard, &cell.replace('"', "\"\""), "\""]);
        } else {
            out.extend([guard, cell]);
        }
    }
    out.push_str("\r\n");
}

/// All of a number's significant digits, with an exponent in place of a long run of zeros.
pub fn number(number: f64) -> String {
    if number == 0.0 || (1e-6..1e16).contains(&number.abs()) { number.to_string() } else { format!("{number:e}") }
}

fn is_formula(cell: &str) -> bool {
    let is_number = cell.ends_with(|last: char| last.is_ascii_digit()) && cell.parse::<f64>().is_ok();
    !is_number && (cell.starts_with(['\t', '\r']) || cell.trim_start().starts_with(['=', '+', '-', '@']))
}

#[cfg(test)]
mod tests {
    fn row(cells: &[&str]) -> String {
        let mut out = String::new();
        super::row(&mut out, cells);
        out
    }

    #[test]
    fn cells_are_quoted_only_where_needed() {
        assert_eq!(row(&["a", "", "b,c", "say \"x\"", "1\n2"]), "a,,\"b,c\",\"say \"\"x\"\"\",\"1\n2\"\r\n");
    }

    #[test]
    fn formulas_are_defused_but_negative_numbers_stay() {
        assert_eq!(row(&["=1+1", "-2+3", " @x", "-inf", "=A1,B1"]), "'=1+1,'-2+3,' @x,'-inf,\"'=A1,B1\"\r\n");
        assert_eq!(row(&["-7", "-0.0", "-1.5e-9"]), "-7,-0.0,-1.5e-9\r\n");
    }
}
