//! Reads LiveCodeBench's dataset files into the store, a row at a time.

use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use serde::de::IgnoredAny;
use serde::{Deserialize, Serialize};
use tracing::warn;

use super::{archive, livecodebench};
use crate::io::input::{Record, Records};
use crate::io::progress::{Observer, Step};
use crate::store::Store;

#[derive(Default, Serialize)]
pub struct Imports {
    /// Rows that are new or changed.
    pub stored: usize,
    pub unchanged: usize,
    /// Each with its file, line and cause.
    pub failures: Vec<String>,
}

#[derive(Deserialize)]
struct Answered {
    #[serde(rename = "code_list")]
    _programs: IgnoredAny,
}

pub fn import(store: &Store, paths: &[PathBuf], observer: Observer) -> Result<Imports> {
    let mut imports = Imports::default();
    let mut progress = Step::start(observer, "importing", None);
    for path in paths {
        let mut records = Records::open(path)?.peekable();
        ensure!(
            !archive::is_one(path),
            "{} is a release: `--release` takes it as it is",
            path.display()
        );
        let first = records
            .peek()
            .with_context(|| format!("{} holds no rows", path.display()))?;
        let holds_programs = first
            .as_ref()
            .is_ok_and(|first| first.parse::<Answered>().is_ok());
        ensure!(
            !holds_programs,
            "{} holds answers, which `eval --answers` and `score` read",
            path.display()
        );
        for record in records {
            match record.and_then(|record| import_row(store, record)) {
                Ok(true) => imports.stored += 1,
                Ok(false) => imports.unchanged += 1,
                Err(error) if error.is::<rusqlite::Error>() => return Err(error),
                Err(error) => {
                    warn!("{error:#}");
                    imports.failures.push(format!("{error:#}"));
                }
            }
            progress.advance();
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
