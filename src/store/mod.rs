//! The SQLite store, and the only SQL. Every change to a problem is one transaction.

mod added;
mod assists;
mod listings;
mod problems;
mod questions;
mod repositories;
mod solutions;
mod tests;

use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use rusqlite::{Connection, OptionalExtension, Row, Transaction, TransactionBehavior};
use serde::de::DeserializeOwned;

pub use added::Added;
pub use listings::{Failure, KnownContest};
pub use problems::{Imported, Page};
pub use repositories::RepositoryFile;
pub use tests::TestRef;

use crate::config::Home;

/// Append-only. `PRAGMA user_version` counts those that a store has had.
const MIGRATIONS: &[&str] = &[
    include_str!("../../schema/001_store.sql"),
    include_str!("../../schema/002_repositories.sql"),
];

/// Marks the file as ours: "CBch".
const APPLICATION_ID: i32 = 0x4342_6368;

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
    pub fn open_for(home: &Home, kind: Kind) -> Result<Self> {
        std::fs::create_dir_all(home.path())
            .with_context(|| format!("cannot make {}", home.path().display()))?;
        let store = Self::connect(home)?;
        let (wanted, other) = if kind == Kind::Sample {
            ("sample", "real")
        } else {
            ("real", "sample")
        };
        let change = store.begin()?;
        let held: Option<String> = change
            .query_row("SELECT value FROM meta WHERE key = 'kind'", [], |row| {
                row.get(0)
            })
            .optional()?;
        if held.as_deref() != Some(wanted) {
            let any = "SELECT EXISTS (SELECT 1 FROM pages) OR EXISTS (SELECT 1 FROM imported) OR EXISTS (SELECT 1 FROM questions)";
            if change.query_row(any, [], |row| row.get(0))? {
                bail!(
                    "{} holds {other} problems, and {wanted} ones cannot join them: name another folder with --home",
                    home.store().display()
                );
            }
            change.execute("INSERT OR REPLACE INTO meta VALUES ('kind', ?1)", [wanted])?;
        }
        change.commit()?;
        Ok(store)
    }

    /// Opens a store that must be there already.
    pub fn open(home: &Home) -> Result<Self> {
        ensure!(
            home.store().exists(),
            "there is no store at {}: run `collect`, `import` or `refresh` first, or name another folder with --home",
            home.store().display()
        );
        Self::connect(home)
    }

    fn connect(home: &Home) -> Result<Self> {
        let connect = || {
            let store = Self {
                db: Connection::open(home.store())?,
            };
            store.db.busy_timeout(Duration::from_secs(120))?;
            if store.version()? < MIGRATIONS.len() {
                store.migrate()?;
            }
            // In WAL mode a power cut may then lose the last transactions, but damages nothing.
            store.db.pragma_update(None, "synchronous", "NORMAL")?;
            anyhow::Ok(store)
        };
        connect().with_context(|| format!("cannot open the store {}", home.store().display()))
    }

    fn version(&self) -> Result<usize> {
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

    fn migrate(&self) -> Result<()> {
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

    /// Whether an error came from the store itself, and so ends the command and not just one item.
    pub fn is_its_failure(error: &anyhow::Error) -> bool {
        error.is::<rusqlite::Error>()
    }

    fn begin(&self) -> Result<Transaction<'_>> {
        Ok(Transaction::new_unchecked(
            &self.db,
            TransactionBehavior::Immediate,
        )?)
    }

    /// Until the guard is dropped, reads see the store as it is now, whatever other processes write.
    pub fn snapshot(&self) -> Result<impl Sized + '_> {
        Ok(self.db.unchecked_transaction()?)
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

fn word<T: DeserializeOwned>(row: &Row, column: usize) -> Result<T> {
    Ok(crate::text::from_word(row.get_ref(column)?.as_str()?)?)
}

fn json<T: DeserializeOwned>(row: &Row, column: usize) -> Result<T> {
    Ok(serde_json::from_str(
        row.get_ref(column)?.as_str_or_null()?.unwrap_or("null"),
    )?)
}

fn compress(text: &str) -> Result<Vec<u8>> {
    Ok(zstd::bulk::compress(text.as_bytes(), 3)?)
}

fn decompressed(row: &Row, column: usize) -> Result<String> {
    Ok(String::from_utf8(zstd::decode_all(
        row.get_ref(column)?.as_blob()?,
    )?)?)
}
