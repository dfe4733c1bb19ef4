//! Laying out an HTML table as a Markdown table.
//!
//! The Markdown writer gives a [`Table`] its cells row by row. Markdown has no cells that span rows or columns, so the
//! text of such a cell is repeated in every place that it covers.

use scraper::ElementRef;

/// The most rows or columns that one cell may cover, so that a wrong attribute cannot make a huge table.
const LARGEST_SPAN: usize = 100;

#[derive(Default)]
pub struct Table {
    finished_rows: Vec<Vec<String>>,
    /// The latest cell of each column.
    columns: Vec<Cell>,
}

#[derive(Clone, Default)]
struct Cell {
    text: String,
    /// How many rows the cell still covers, counting the current one.
    rows_left: usize,
}

impl Table {
    /// Puts a `td` or `th` in the first free columns of the current row. `markdown` is its content.
    pub fn add_cell(&mut self, element: ElementRef, markdown: &str) {
        let cell = Cell {
            text: on_one_line(markdown),
            rows_left: span(element, "rowspan"),
        };
        for _ in 0..span(element, "colspan") {
            match self.columns.iter_mut().find(|column| column.rows_left == 0) {
                Some(free) => *free = cell.clone(),
                None => self.columns.push(cell.clone()),
            }
        }
    }

    pub fn end_row(&mut self) {
        let mut row = Vec::new();
        for cell in &mut self.columns {
            if cell.rows_left > 0 {
                row.push(cell.text.clone());
                cell.rows_left -= 1;
            } else {
                row.push(String::new());
            }
        }
        self.finished_rows.push(row);
    }

    /// The table with its first row as the header, or `None` if it has no cells.
    pub fn into_markdown(self) -> Option<String> {
        let width = self.columns.len();
        if width == 0 {
            return None;
        }
        let mut rows = self.finished_rows;
        rows.insert(1, vec!["---".to_owned(); width]);
        let mut lines = Vec::new();
        for mut row in rows {
            row.resize(width, String::new());
            lines.push(format!("| {} |", row.join(" | ")));
        }
        Some(lines.join("\n"))
    }
}

fn span(cell: ElementRef, attribute: &str) -> usize {
    let written = cell.attr(attribute).and_then(|text| text.parse().ok());
    written.unwrap_or(1).clamp(1, LARGEST_SPAN)
}

/// A cell of a Markdown table can hold no line break, code fence or unescaped bar.
fn on_one_line(markdown: &str) -> String {
    let lines: Vec<&str> = markdown
        .lines()
        .map(str::trim)
        .filter(|line| !matches!(*line, "" | "```"))
        .collect();
    lines.join("<br>").replace('|', "\\|")
}
