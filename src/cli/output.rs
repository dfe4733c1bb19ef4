//! Results on stdout.

use std::io::Write;

use anyhow::{Context, Result};

/// The reader of our output has left, as `head` does. That is no failure.
#[derive(Debug)]
pub struct Closed;

impl std::fmt::Display for Closed {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.write_str("the output was closed")
    }
}

impl std::error::Error for Closed {}

pub fn line(text: impl std::fmt::Display) -> Result<()> {
    match writeln!(std::io::stdout().lock(), "{text}") {
        Err(error) if error.kind() == std::io::ErrorKind::BrokenPipe => Err(Closed.into()),
        written => written.context("cannot write the output"),
    }
}

/// Like `println!`, but returns from the function if the line cannot be written.
macro_rules! say {
    ($($part:tt)*) => { $crate::cli::output::line(format_args!($($part)*))? };
}
pub(super) use say;

pub fn json(value: &impl serde::Serialize) -> Result<()> {
    line(serde_json::to_string_pretty(value)?)
}

/// Columns that hold only numbers are set to the right.
pub fn table(header: &[&str], rows: &[Vec<String>]) -> Result<()> {
    let header: Vec<_> = header.iter().map(|name| (*name).to_owned()).collect();
    let column = |at: usize| rows.iter().map(move |row| row[at].as_str());
    let layout: Vec<_> = (0..header.len())
        .map(|at| {
            let width = column(at)
                .chain([header[at].as_str()])
                .map(|cell| cell.chars().count())
                .max()
                .unwrap_or(0);
            (
                width,
                column(at).all(|cell| matches!(cell, "" | "-") || cell.parse::<f64>().is_ok()),
            )
        })
        .collect();
    for row in [&header].into_iter().chain(rows) {
        let cells = row.iter().zip(&layout).map(|(cell, &(width, right))| {
            let cell = cell.replace(char::is_control, " ");
            if right {
                format!("{cell:>width$}")
            } else {
                format!("{cell:width$}")
            }
        });
        line(cells.collect::<Vec<_>>().join("  ").trim_end())?;
    }
    Ok(())
}

/// "3 easy, 1 hard".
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
