//! Everything that goes to standard output: lines, tables and JSON.

use std::io::Write;

use anyhow::{Context, Result};
use comfy_table::{CellAlignment, Table, presets};

/// The reader of our output has left, as `head` does. That is no failure.
#[derive(Debug, thiserror::Error)]
#[error("the output was closed")]
pub struct Closed;

/// Any text may hold a stranger's, such as a title or a model's name, so every line is made harmless.
pub fn line(text: impl std::fmt::Display) -> Result<()> {
    match writeln!(std::io::stdout().lock(), "{}", harmless(&text.to_string())) {
        Err(error) if error.kind() == std::io::ErrorKind::BrokenPipe => Err(Closed.into()),
        written => written.context("cannot write the output"),
    }
}

/// Like `println!`, but returns from the function if the line cannot be written.
macro_rules! say {
    ($($part:tt)*) => { $crate::cli::output::line(format_args!($($part)*))? };
}
pub(super) use say;

/// The text with each character that could steer a terminal written as its escape. The escapes are JSON's, so that
/// JSON keeps its meaning.
pub fn harmless(text: &str) -> String {
    let steers = |character: char| {
        let turns_text_around =
            matches!(character, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
        turns_text_around || (character.is_control() && !matches!(character, '\n' | '\t'))
    };
    let mut shown = String::with_capacity(text.len());
    for character in text.replace("\r\n", "\n").chars() {
        if steers(character) {
            shown += &format!("\\u{:04x}", u32::from(character));
        } else {
            shown.push(character);
        }
    }
    shown
}

/// Prints a text without the blank space at its end.
pub fn text(text: &str) -> Result<()> {
    line(text.trim_end())
}

/// A text under a heading.
pub fn section(title: &str, text: &str) -> Result<()> {
    line(format!("\n--- {title}"))?;
    self::text(if text.trim().is_empty() {
        "(empty)"
    } else {
        text
    })
}

pub fn json(value: &impl serde::Serialize) -> Result<()> {
    line(serde_json::to_string_pretty(value)?)
}

/// A table with no borders. Columns that hold only numbers are set to the right.
pub fn table(header: &[&str], rows: &[Vec<String>]) -> Result<()> {
    let mut table = Table::new();
    table.load_style(presets::NOTHING).set_header(header);
    for row in rows {
        // A cell may come from a page or a file, and must not break the row or steer the terminal.
        table.add_row(row.iter().map(|cell| cell.replace(char::is_control, " ")));
    }
    let is_numeric = |cell: &str| matches!(cell, "" | "-") || cell.parse::<f64>().is_ok();
    for (index, column) in table.column_iter_mut().enumerate() {
        column.set_padding((0, 2));
        if rows.iter().all(|row| is_numeric(&row[index])) {
            column.set_cell_alignment(CellAlignment::Right);
        }
    }
    line(table.trim_fmt())
}

/// Counts by kind, such as "3 easy, 1 hard".
pub fn counts<K: std::fmt::Display>(counts: &std::collections::BTreeMap<K, usize>) -> String {
    counts
        .iter()
        .map(|(kind, count)| format!("{count} {kind}"))
        .collect::<Vec<_>>()
        .join(", ")
}

pub fn or_dash(value: Option<impl ToString>) -> String {
    value.map_or_else(|| "-".to_owned(), |value| value.to_string())
}
