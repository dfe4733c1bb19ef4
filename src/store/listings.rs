//! Contests, the problems that they list, and what failed.

use chrono::{DateTime, Utc};
use rusqlite::{Row, params};
use serde::Serialize;

use super::{Result, Store, StoreError, json, word};
use crate::problem::{Contest, ContestEntry, Platform, ProblemId};
use crate::text::to_json;

/// Something that could not be collected. It stays on record until a later try succeeds.
#[derive(Clone, Debug, Serialize)]
pub struct Failure {
    pub platform: Platform,
    /// A problem's id, `contest ID`, `solutions for ID` or `site`.
    pub subject: String,
    pub cause: String,
}

impl std::fmt::Display for Failure {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(
            formatter,
            "{} {}: {}",
            self.platform, self.subject, self.cause
        )
    }
}

pub struct KnownContest {
    pub contest: Contest,
    /// A collection went through it, or a page of it is here. A listing also names contests that nobody asked for.
    pub was_taken: bool,
}

impl Store {
    /// Records contests and entries. `complete_contest` names a contest whose entries are all given. They replace its
    /// earlier ones, except those whose problem has been collected.
    pub fn put_listing(
        &self,
        platform: Platform,
        contests: &[Contest],
        entries: &[ContestEntry],
        complete_contest: Option<&str>,
    ) -> Result<()> {
        let platform = platform.to_string();
        let change = self.begin()?;
        for contest in contests {
            // A page that names a contest only by its id must not wipe out the name.
            let sql = "INSERT INTO contests (platform, id, name, start, finish) VALUES (?1, ?2, ?3, ?4, ?5)
                       ON CONFLICT DO UPDATE SET name = iif(?3 = ?2, name, ?3), start = ?4, finish = ?5";
            let start = contest.start.timestamp();
            let end = contest.end.map(|end| end.timestamp());
            change.prepare_cached(sql)?.execute(params![
                platform,
                contest.id,
                contest.name,
                start,
                end
            ])?;
        }
        if let Some(contest) = complete_contest {
            change.execute(
                "UPDATE contests SET listed = 1 WHERE platform = ?1 AND id = ?2",
                [&platform, contest],
            )?;
            let sql = "DELETE FROM entries WHERE platform = ?1 AND contest = ?2
                       AND problem NOT IN (SELECT problem FROM collected)";
            change.execute(sql, [&platform, contest])?;
        }
        for entry in entries {
            let sql = "INSERT INTO entries VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7)
                       ON CONFLICT DO UPDATE SET label = ?4, path = ?5, rating = coalesce(?6, rating)";
            let rating = entry.rating.as_ref().map(to_json);
            change.prepare_cached(sql)?.execute(params![
                platform,
                entry.contest,
                entry.problem,
                entry.label,
                entry.path,
                rating,
                entry.borrowed_from
            ])?;
        }
        Ok(change.commit()?)
    }

    /// Whether the contest's list and every problem on it are here.
    pub fn has_all_of(&self, platform: Platform, contest: &str) -> Result<bool> {
        let sql =
            "SELECT EXISTS (SELECT 1 FROM contests WHERE platform = ?1 AND id = ?2 AND listed)
                   AND NOT EXISTS (SELECT 1 FROM entries WHERE platform = ?1 AND contest = ?2
                                   AND problem NOT IN (SELECT problem FROM collected))";
        Ok(self
            .db
            .query_row(sql, [&platform.to_string(), contest], |row| row.get(0))?)
    }

    pub fn count_entries(&self, platform: Platform, contest: &str) -> Result<usize> {
        let sql = "SELECT count(*) FROM entries WHERE platform = ?1 AND contest = ?2";
        Ok(self
            .db
            .query_row(sql, [&platform.to_string(), contest], |row| {
                row.get::<_, u32>(0)
            })? as usize)
    }

    pub fn entries(&self, contest: &str) -> Result<Vec<ContestEntry>> {
        let sql = "SELECT contest, problem, label, path, rating, borrowed_from FROM entries WHERE contest = lower(?1) ORDER BY label";
        self.rows(sql, [contest], entry)
    }

    /// The contests that held a problem, earliest first.
    pub fn appearances(&self, id: &ProblemId) -> Result<Vec<(Contest, ContestEntry)>> {
        let sql =
            "SELECT c.id, problem, label, path, rating, borrowed_from, c.id, name, start, finish
                   FROM entries e JOIN contests c ON c.platform = e.platform AND c.id = e.contest
                   WHERE problem = ?1 ORDER BY start, borrowed_from IS NOT NULL, c.id";
        self.rows(sql, [id], |row| Ok((contest(row, 6)?, entry(row)?)))
    }

    /// Every contest of the platform that a listing has named, earliest first.
    pub fn contests(&self, platform: Platform) -> Result<Vec<KnownContest>> {
        let sql = "SELECT id, name, start, finish, listed OR EXISTS (
                       SELECT 1 FROM entries e JOIN pages p ON p.problem = e.problem
                       WHERE e.platform = c.platform AND e.contest = c.id AND e.borrowed_from IS NULL)
                   FROM contests c WHERE platform = ?1 ORDER BY start, id";
        self.rows(sql, [platform.to_string()], |row| {
            Ok(KnownContest {
                contest: contest(row, 0)?,
                was_taken: row.get(4)?,
            })
        })
    }

    pub fn put_failure(&self, failure: &Failure) -> Result<()> {
        let sql = "INSERT INTO failures VALUES (?1, ?2, ?3, 1, unixepoch())
                   ON CONFLICT DO UPDATE SET cause = ?3, attempts = attempts + 1, failed_at = unixepoch()";
        self.db.execute(
            sql,
            [
                &failure.platform.to_string(),
                &failure.subject,
                &failure.cause,
            ],
        )?;
        Ok(())
    }

    pub fn clear_failure(&self, platform: Platform, subject: &str) -> Result<()> {
        self.db.execute(
            "DELETE FROM failures WHERE platform = ?1 AND subject = ?2",
            [&platform.to_string(), subject],
        )?;
        Ok(())
    }

    pub fn failures(&self) -> Result<Vec<Failure>> {
        self.rows(
            "SELECT platform, subject, cause FROM failures ORDER BY 1, 2",
            [],
            |row| {
                Ok(Failure {
                    platform: word(row, 0)?,
                    subject: row.get(1)?,
                    cause: row.get(2)?,
                })
            },
        )
    }
}

/// Reads the id, name, start and finish from four columns in a row, beginning with `first`.
fn contest(row: &Row, first: usize) -> Result<Contest> {
    let end = match row.get::<_, Option<i64>>(first + 3)? {
        Some(_) => Some(time(row, first + 3)?),
        None => None,
    };
    Ok(Contest {
        id: row.get(first)?,
        name: row.get(first + 1)?,
        start: time(row, first + 2)?,
        end,
    })
}

fn entry(row: &Row) -> Result<ContestEntry> {
    Ok(ContestEntry {
        contest: row.get(0)?,
        problem: row.get(1)?,
        label: row.get(2)?,
        path: row.get(3)?,
        rating: json(row, 4)?,
        borrowed_from: row.get(5)?,
    })
}

fn time(row: &Row, column: usize) -> Result<DateTime<Utc>> {
    DateTime::from_timestamp(row.get(column)?, 0)
        .ok_or_else(|| StoreError::Damaged("a contest's time is out of range".to_owned()))
}
