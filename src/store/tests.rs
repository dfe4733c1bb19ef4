//! Hidden tests, and the record of the build that generated some of them.

use rusqlite::params;

use super::{Result, Store, StoreError, compress, decompressed, json, word};
use crate::problem::{Build, Case, Origin, ProblemId};
use crate::text::to_json;

/// Names one test of a problem, without its data.
#[derive(Clone, Debug)]
pub struct TestRef {
    pub origin: Origin,
    pub digest: String,
}

pub struct StoredBuild {
    pub build: Build,
    /// A digest of all that the build started from.
    pub basis: String,
}

impl Store {
    /// Adds those of the tests that the origin does not have yet, and counts them.
    pub fn add_tests(
        &self,
        id: &ProblemId,
        origin: Origin,
        cases: impl IntoIterator<Item = Case>,
    ) -> Result<usize> {
        let change = self.begin()?;
        let added = self.insert_tests(id, origin, cases)?;
        change.commit()?;
        Ok(added)
    }

    pub(super) fn insert_tests(
        &self,
        id: &ProblemId,
        origin: Origin,
        cases: impl IntoIterator<Item = Case>,
    ) -> Result<usize> {
        let sql = "INSERT OR IGNORE INTO tests VALUES
                   (?1, ?2, (SELECT coalesce(max(position), 0) + 1 FROM tests WHERE problem = ?1), ?3, ?4, ?5)";
        let mut insert = self.db.prepare_cached(sql)?;
        let mut added = 0;
        for case in cases {
            let input = compress(&case.input)?;
            let output = compress(&case.output)?;
            added += insert.execute(params![
                id,
                origin.to_string(),
                case.digest(),
                input,
                output
            ])?;
        }
        Ok(added)
    }

    /// Replaces the problem's generated tests, and the record of how they were made.
    pub fn put_build(
        &self,
        id: &ProblemId,
        basis: &str,
        build: &Build,
        generated: Vec<Case>,
    ) -> Result<()> {
        let change = self.begin()?;
        change.execute(
            "DELETE FROM tests WHERE problem = ?1 AND origin = ?2",
            params![id, &Origin::Generated.to_string()],
        )?;
        self.insert_tests(id, Origin::Generated, generated)?;
        change.execute(
            "INSERT OR REPLACE INTO builds VALUES (?1, ?2, ?3)",
            params![id, basis, &to_json(build)],
        )?;
        Ok(change.commit()?)
    }

    /// The problem's last build.
    pub fn build(&self, id: &ProblemId) -> Result<Option<StoredBuild>> {
        let sql = "SELECT record, basis FROM builds WHERE problem = ?1";
        let mut found = self.rows(sql, [id], |row| {
            Ok(StoredBuild {
                build: json(row, 0)?,
                basis: row.get(1)?,
            })
        })?;
        Ok(found.pop())
    }

    /// A problem's hidden tests by origin, and within an origin in the order that they were added.
    pub fn test_refs(&self, id: &ProblemId) -> Result<Vec<TestRef>> {
        let sql = "SELECT origin, digest FROM tests WHERE problem = ?1 ORDER BY position";
        let mut tests = self.rows(sql, [id], |row| {
            Ok(TestRef {
                origin: word(row, 0)?,
                digest: row.get(1)?,
            })
        })?;
        tests.sort_by_key(|test| test.origin);
        Ok(tests)
    }

    pub fn tests_of_origin(&self, id: &ProblemId, origin: Origin) -> Result<Vec<Case>> {
        let mut tests = self.test_refs(id)?;
        tests.retain(|test| test.origin == origin);
        tests.iter().map(|test| self.test(id, test)).collect()
    }

    pub fn test(&self, id: &ProblemId, test: &TestRef) -> Result<Case> {
        let sql =
            "SELECT input, output FROM tests WHERE problem = ?1 AND origin = ?2 AND digest = ?3";
        let read = |row: &rusqlite::Row| {
            Ok(Case {
                input: decompressed(row, 0)?,
                output: decompressed(row, 1)?,
            })
        };
        let found = self
            .rows(
                sql,
                params![id, &test.origin.to_string(), &test.digest],
                read,
            )?
            .pop();
        found
            .filter(|case| case.digest() == test.digest)
            .ok_or_else(|| StoreError::Damaged(format!("a test of {id} is damaged in the store")))
    }
}
