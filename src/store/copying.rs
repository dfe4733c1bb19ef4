//! Copies of the store, for machines that build a part of its tests.

use std::path::PathBuf;

use anyhow::{Context, Result};
use rusqlite::Connection;

use super::Store;
use crate::problem::ProblemId;

impl Store {
    /// Makes each of these new files a copy of the store, with hidden tests and builds only for the problems beside it. Tests are
    /// most of a store's size, so the copies together take little more room than it does.
    pub fn copy_with_tests_of(&self, copies: &[(PathBuf, Vec<&ProblemId>)]) -> Result<()> {
        let Some((first, _)) = copies.first() else {
            return Ok(());
        };
        // A copy gets its name only when it is whole.
        let bare = first.with_extension("bare");
        let draft = first.with_extension("draft");
        let copy_all = || -> Result<()> {
            self.db.execute("VACUUM INTO ?1", [bare.to_str()])?;
            Connection::open(&bare)?
                .execute_batch("DELETE FROM tests; DELETE FROM builds; VACUUM")?;
            for (path, problems) in copies {
                std::fs::copy(&bare, &draft)?;
                self.db.execute("ATTACH ?1 AS copy", [draft.to_str()])?;
                let change = self.begin()?;
                for id in problems {
                    for table in ["tests", "builds"] {
                        let sql = format!(
                            "INSERT INTO copy.{table} SELECT * FROM main.{table} WHERE problem = ?1"
                        );
                        change.execute(&sql, [id])?;
                    }
                }
                change.commit()?;
                self.db.execute_batch("DETACH copy")?;
                std::fs::rename(&draft, path)?;
            }
            Ok(std::fs::remove_file(&bare)?)
        };
        copy_all().with_context(|| format!("cannot copy the store to {}", first.display()))
    }
}
