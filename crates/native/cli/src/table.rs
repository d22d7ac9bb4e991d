//! Text in columns.

use crate::context::on_one_line;

/// A longer cell sticks out, and does not widen every line.
const WIDEST_COLUMN: usize = 40;

/// A line for each row, with its cells to the right of their columns.
pub fn aligned(rows: &[Vec<String>]) -> String {
    let rows = Vec::from_iter(
        rows.iter()
            .map(|row| Vec::from_iter(row.iter().map(|cell| on_one_line(cell)))),
    );
    let width = |column: usize| {
        rows.iter()
            .filter_map(|row| Some(row.get(column)?.chars().count()))
            .max()
    };
    let widths = Vec::from_iter((0..).map_while(width).map(|width| width.min(WIDEST_COLUMN)));
    let line = |row: &Vec<String>| {
        let cells = row
            .iter()
            .zip(&widths)
            .map(|(cell, width)| format!("{cell:>width$}"));
        Vec::from_iter(cells).join("  ") + "\n"
    };
    rows.iter().map(line).collect()
}
