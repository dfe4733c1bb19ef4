//! Reference solutions.

use rusqlite::params;

use super::{Result, Store, word};
use crate::problem::{ProblemId, Solution};

impl Store {
    /// Counts those that are new.
    pub fn add_solutions(&self, id: &ProblemId, solutions: &[Solution]) -> Result<usize> {
        let change = self.begin()?;
        let mut added = 0;
        for solution in solutions {
            let row = params![
                id,
                solution.digest(),
                solution.language.to_string(),
                solution.code,
                solution.origin,
                solution.link,
                solution.author.to_string(),
                solution.wrong
            ];
            added += change.execute(
                "INSERT OR IGNORE INTO solutions VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8)",
                row,
            )?;
        }
        change.commit()?;
        Ok(added)
    }

    pub fn remove_solution(&self, id: &ProblemId, solution: &Solution) -> Result<()> {
        let change = self.begin()?;
        let row = params![id, solution.digest()];
        change.execute(
            "DELETE FROM solutions WHERE problem = ?1 AND digest = ?2",
            row,
        )?;
        change.execute(
            "UPDATE repository_files SET removed = 1 WHERE problem = ?1 AND digest = ?2",
            row,
        )?;
        Ok(change.commit()?)
    }

    /// Whether to look for a problem's solutions or tests. Editorials come late, so a search that found nothing is
    /// repeated until 30 days after the contest. It waits 20 hours and not 24, so that a daily job never skips a day.
    pub fn is_worth_seeking(&self, id: &ProblemId, what: &str) -> Result<bool> {
        let sql = "SELECT NOT EXISTS (SELECT 1 FROM sought WHERE problem = ?1 AND what = ?2 AND (found
                   OR sought_at > unixepoch() - 20 * 3600 OR sought_at > 30 * 86400 + (SELECT max(start) FROM entries e
                   JOIN contests c ON c.platform = e.platform AND c.id = e.contest WHERE e.problem = ?1)))";
        Ok(self
            .db
            .query_row(sql, params![id, what], |row| row.get(0))?)
    }

    pub fn put_sought(&self, id: &ProblemId, what: &str, found: bool) -> Result<()> {
        self.db.execute(
            "INSERT OR REPLACE INTO sought VALUES (?1, ?2, ?3, unixepoch())",
            params![id, what, found],
        )?;
        Ok(())
    }

    /// In an order that depends on their content alone. A program that came by several ways is here once, since a
    /// copy is no second opinion.
    pub fn solutions(&self, id: &ProblemId) -> Result<Vec<Solution>> {
        let mut solutions = self.repository_solutions(id)?;
        solutions.extend(self.single_solutions(id)?);
        solutions.sort_by_cached_key(Solution::digest);
        solutions.dedup_by(|a, b| a.language == b.language && a.code == b.code);
        Ok(solutions)
    }

    /// Those that belong to no folder or repository.
    fn single_solutions(&self, id: &ProblemId) -> Result<Vec<Solution>> {
        let sql = "SELECT language, code, origin, link, author, wrong FROM solutions WHERE problem = ?1 ORDER BY digest";
        self.rows(sql, [id], |row| {
            Ok(Solution {
                language: word(row, 0)?,
                code: row.get(1)?,
                origin: row.get(2)?,
                link: row.get(3)?,
                author: word(row, 4)?,
                wrong: row.get(5)?,
                provenance: None,
            })
        })
    }
}
