//! Reads LiveCodeBench's dataset files into the store, a row at a time.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use serde::de::IgnoredAny;
use serde::{Deserialize, Serialize};
use tracing::warn;

use super::{archive, livecodebench};
use crate::config::Home;
use crate::io::input::{Record, Records};
use crate::io::progress::{Observer, Step};
use crate::store::{Kind, Store, StoreError};
use crate::text::Setting;

#[derive(Default, Serialize)]
pub struct Imports {
    /// Rows that are new or changed.
    pub stored: usize,
    pub unchanged: usize,
    /// Each with its file, line and cause.
    pub failures: Vec<String>,
}

/// A row parses as this only if it holds a model's programs.
#[derive(Deserialize)]
struct AnswerRow {
    #[serde(rename = "code_list")]
    _programs: IgnoredAny,
}

/// A row that cannot be read is recorded as a failure, and the others go on.
pub fn import(home: &Home, paths: &[PathBuf], observer: Observer) -> Result<Imports> {
    let store = Store::open_for(home, Kind::Real)?;
    let mut imports = Imports::default();
    let mut progress = Step::start(observer, "importing", None);
    for path in paths {
        for record in open_dataset(path)? {
            match record.and_then(|record| import_row(&store, record)) {
                Ok(true) => imports.stored += 1,
                Ok(false) => imports.unchanged += 1,
                Err(error) if error.is::<StoreError>() => return Err(error),
                Err(error) => {
                    warn!("{error:#}");
                    imports.failures.push(format!("{error:#}"));
                }
            }
            progress.advance();
        }
    }
    ensure!(
        imports.stored + imports.unchanged > 0,
        "no row could be imported"
    );
    Ok(imports)
}

/// Refuses the kinds of file that are easily mistaken for a dataset, and says what reads them.
fn open_dataset(path: &Path) -> Result<impl Iterator<Item = Result<Record>>> {
    ensure!(
        !archive::is_archive(path),
        "{} is a release: `{}` takes it as it is",
        path.display(),
        Setting("release")
    );
    let mut records = Records::open(path)?.peekable();
    let first = records
        .peek()
        .with_context(|| format!("{} holds no rows", path.display()))?;
    let holds_answers = first
        .as_ref()
        .is_ok_and(|first| first.parse::<AnswerRow>().is_ok());
    ensure!(
        !holds_answers,
        "{} holds answers, which `eval {}` and `score` read",
        path.display(),
        Setting("answers")
    );
    Ok(records)
}

/// Says whether the row is new or changed.
fn import_row(store: &Store, record: Record) -> Result<bool> {
    if let Some(question) = super::questions::read(&record)? {
        return Ok(store.put_imported_question(&question)?);
    }
    let row = livecodebench::read(&record)?;
    let context = format!("{} ({}): private_test_cases", record.place, row.problem.id);
    // A row can be hundreds of megabytes, and its tests are about to take as much again.
    drop(record);
    let hidden =
        livecodebench::whole_tests(&row.problem.id, row.problem.platform, &row.encoded_tests)
            .context(context)?;
    Ok(store.put_imported(&row.problem, hidden)?)
}
