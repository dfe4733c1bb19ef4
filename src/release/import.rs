//! Reads LiveCodeBench's dataset files into the store, a row at a time.

use std::path::PathBuf;

use anyhow::{Context, Result};
use serde::Serialize;

use super::livecodebench;
use crate::input::{Record, Records};
use crate::progress::{Progress, warn};
use crate::store::Store;

#[derive(Default, Serialize)]
pub struct Imports {
    /// Rows that are new or changed.
    pub stored: usize,
    pub unchanged: usize,
    /// Each with its file, line and cause.
    pub failures: Vec<String>,
}

pub fn import(store: &Store, paths: &[PathBuf]) -> Result<Imports> {
    let mut imports = Imports::default();
    let progress = Progress::new("importing", None);
    for path in paths {
        let mut records = Records::open(path)?.peekable();
        anyhow::ensure!(records.peek().is_some(), "{} holds no rows", path.display());
        for record in records {
            match record.and_then(|record| import_row(store, record)) {
                Ok(true) => imports.stored += 1,
                Ok(false) => imports.unchanged += 1,
                Err(error) if error.is::<rusqlite::Error>() => return Err(error),
                Err(error) => {
                    warn(format_args!("{error:#}"));
                    imports.failures.push(format!("{error:#}"));
                }
            }
            progress.advance(1);
        }
    }
    Ok(imports)
}

/// Says whether the row is new or changed.
fn import_row(store: &Store, record: Record) -> Result<bool> {
    if let Some(question) = super::questions::read(&record)? {
        return store.put_imported_question(&question);
    }
    let (row, hidden) = livecodebench::read(&record)?;
    let context = format!("{} ({}): private_test_cases", record.place, row.id);
    drop(record);
    store.put_imported(&row, livecodebench::decode_tests(&hidden).context(context)?)
}
