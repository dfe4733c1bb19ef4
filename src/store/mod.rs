//! The SQLite store, and the only SQL in the program.
//!
//! It holds facts as they arrived: pages, listings, solutions, tests and builds. What those add up to is worked out in
//! `catalog`, so a change of settings needs no migration. Every change to a problem is one transaction. The tables are
//! defined in `schema/*.sql`, and each file here has the [`Store`]'s methods for one group of them.

mod added;
mod added_inputs;
mod assists;
mod copying;
mod listings;
mod problems;
mod questions;
mod repositories;
mod solutions;
mod tests;

use std::time::Duration;

use anyhow::{Context, bail, ensure};
use rusqlite::types::{Assign, FromSql, FromSqlError, FromSqlResult, ToSql, ValueRef};
use rusqlite::{Connection, OptionalExtension, Row, Transaction, TransactionBehavior};
use serde::de::DeserializeOwned;

pub use added::Added;
pub use listings::{Failure, KnownContest};
pub use problems::{Imported, Page};
pub use repositories::RepositoryFile;
pub use tests::{StoredBuild, TestRef};

use crate::config::Home;
use crate::io::files::ZSTD_LEVEL;
use crate::problem::ProblemId;
use crate::text::{Setting, from_word};

/// Append-only. `PRAGMA user_version` counts those that a store has had.
const MIGRATIONS: &[&str] = &[
    include_str!("../../schema/001_store.sql"),
    include_str!("../../schema/002_repositories.sql"),
    include_str!("../../schema/003_several_answers.sql"),
    include_str!("../../schema/004_added_inputs.sql"),
];

/// Marks the file as ours: "CBch".
const APPLICATION_ID: i32 = 0x4342_6368;

/// How long a command waits for another process to finish writing.
const BUSY_TIMEOUT: Duration = Duration::from_secs(120);

/// The store itself has failed. A command that goes on past a bad item stops at this, since no later item would fare better.
#[derive(Debug, thiserror::Error)]
pub enum StoreError {
    #[error(transparent)]
    Database(#[from] rusqlite::Error),
    #[error("a record in the store is damaged")]
    Record(#[from] serde_json::Error),
    #[error("a text in the store is damaged")]
    Text(#[from] std::io::Error),
    #[error("{0}")]
    Damaged(String),
}

type Result<T> = std::result::Result<T, StoreError>;

/// Sample and real problems never share a store.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    Sample,
    Real,
}

pub struct Store {
    db: Connection,
}

impl Store {
    /// Opens the home's store for problems of one kind, and makes it if need be.
    pub fn open_for(home: &Home, kind: Kind) -> anyhow::Result<Self> {
        std::fs::create_dir_all(home.path())
            .with_context(|| format!("cannot make {}", home.path().display()))?;
        let store = Self::connect(home)?;
        let (wanted, other) = match kind {
            Kind::Sample => ("sample", "real"),
            Kind::Real => ("real", "sample"),
        };
        let change = store.begin()?;
        let sql = "SELECT value FROM meta WHERE key = 'kind'";
        let held: Option<String> = change.query_row(sql, [], |row| row.get(0)).optional()?;
        if held.as_deref() != Some(wanted) {
            let has_problems = "SELECT EXISTS (SELECT 1 FROM pages) OR EXISTS (SELECT 1 FROM imported) OR EXISTS (SELECT 1 FROM questions)";
            if change.query_row(has_problems, [], |row| row.get(0))? {
                bail!(
                    "{} holds {other} problems, and {wanted} ones cannot join them: name another folder with {}",
                    home.store().display(),
                    Setting("home")
                );
            }
            change.execute("INSERT OR REPLACE INTO meta VALUES ('kind', ?1)", [wanted])?;
        }
        change.commit()?;
        Ok(store)
    }

    /// Opens a store that must be there already.
    pub fn open(home: &Home) -> anyhow::Result<Self> {
        ensure!(
            home.store().exists(),
            "there is no store at {}: run `collect`, `import` or `refresh` first, or name another folder with {}",
            home.store().display(),
            Setting("home")
        );
        Self::connect(home)
    }

    /// Opens the store for reading it as it is now, whatever other processes write while it is open.
    pub fn open_snapshot(home: &Home) -> anyhow::Result<Self> {
        let store = Self::open(home)?;
        store.db.execute_batch("BEGIN")?;
        Ok(store)
    }

    fn connect(home: &Home) -> anyhow::Result<Self> {
        let connect = || {
            let store = Self {
                db: Connection::open(home.store())?,
            };
            store.db.busy_timeout(BUSY_TIMEOUT)?;
            if store.version()? < MIGRATIONS.len() {
                store.migrate()?;
            }
            // In WAL mode a power cut may then lose the last transactions, but damages nothing.
            store.db.pragma_update(None, "synchronous", "NORMAL")?;
            anyhow::Ok(store)
        };
        connect().with_context(|| format!("cannot open the store {}", home.store().display()))
    }

    /// How many migrations the store has had.
    fn version(&self) -> anyhow::Result<usize> {
        let facts = "SELECT user_version, application_id, (SELECT count(*) FROM sqlite_schema)
                     FROM pragma_user_version, pragma_application_id";
        let (version, application, tables): (u32, i32, u32) =
            self.db.query_row(facts, [], |row| row.try_into())?;
        ensure!(
            application == APPLICATION_ID || tables == 0,
            "it is some other program's database"
        );
        ensure!(
            version as usize <= MIGRATIONS.len(),
            "it has format {version}, from a newer contestbench; this one reads up to {}. Upgrade contestbench",
            MIGRATIONS.len()
        );
        Ok(version as usize)
    }

    fn migrate(&self) -> anyhow::Result<()> {
        self.db.pragma_update(None, "journal_mode", "WAL")?;
        loop {
            let change = self.begin()?;
            // Read under the lock, because another process may be migrating too.
            let version = self.version()?;
            let Some(migration) = MIGRATIONS.get(version) else {
                return Ok(());
            };
            change.execute_batch(migration)?;
            change.pragma_update(None, "application_id", APPLICATION_ID)?;
            change.pragma_update(None, "user_version", version as u32 + 1)?;
            change.commit()?;
        }
    }

    fn begin(&self) -> Result<Transaction<'_>> {
        Ok(Transaction::new_unchecked(
            &self.db,
            TransactionBehavior::Immediate,
        )?)
    }

    fn rows<T>(
        &self,
        sql: &str,
        params: impl rusqlite::Params,
        read: impl FnMut(&Row) -> Result<T>,
    ) -> Result<Vec<T>> {
        self.db
            .prepare_cached(sql)?
            .query_and_then(params, read)?
            .collect()
    }
}

impl ToSql for ProblemId {
    fn to_sql(&self, target: Assign) -> rusqlite::Result<()> {
        self.as_str().to_sql(target)
    }
}

impl FromSql for ProblemId {
    fn column_result(value: ValueRef<'_>) -> FromSqlResult<Self> {
        value.as_str().map(Self::from)
    }
}

impl From<FromSqlError> for StoreError {
    fn from(error: FromSqlError) -> Self {
        Self::Database(error.into())
    }
}

/// Reads a column that holds an enum as its word.
fn word<T: DeserializeOwned>(row: &Row, column: usize) -> Result<T> {
    Ok(from_word(row.get_ref(column)?.as_str()?)?)
}

/// Reads a column that holds JSON. SQL's NULL is read as JSON's.
fn json<T: DeserializeOwned>(row: &Row, column: usize) -> Result<T> {
    let text = row.get_ref(column)?.as_str_or_null()?.unwrap_or("null");
    Ok(serde_json::from_str(text)?)
}

fn compress(text: &str) -> Result<Vec<u8>> {
    Ok(zstd::bulk::compress(text.as_bytes(), ZSTD_LEVEL)?)
}

/// Reads a column that [`compress`] filled.
fn decompressed(row: &Row, column: usize) -> Result<String> {
    let compressed = row.get_ref(column)?.as_blob()?;
    Ok(std::io::read_to_string(zstd::Decoder::with_buffer(
        compressed,
    )?)?)
}
