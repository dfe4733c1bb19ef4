//! Collected pages, what was parsed from them, and imported rows.

use chrono::{DateTime, Utc};
use rusqlite::params;
use serde::{Deserialize, Serialize};

use super::{Result, Store, compress, decompressed, json, word};
use crate::problem::{Case, Checker, Content, Difficulty, Evidence, Origin, Platform, ProblemId};
use crate::statement;
use crate::text::to_json;

/// One problem's raw reply.
#[derive(Clone, Debug)]
pub struct Page {
    pub id: ProblemId,
    pub url: String,
    pub body: String,
}

/// A problem as a dataset file gives it. Its prose has not been read yet.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Imported {
    pub id: ProblemId,
    pub platform: Platform,
    pub contest: String,
    pub date: DateTime<Utc>,
    pub link: String,
    pub difficulty: Difficulty,
    /// These two come only with our own exports.
    pub provisional: bool,
    pub evidence: Option<Evidence>,
    /// Set when the file names one.
    pub checker: Option<Checker>,
    pub content: Content,
}

impl Imported {
    /// The row without the hidden instructions to models in its statement. The store keeps it as it came.
    pub fn without_bait(mut self) -> Self {
        self.content.statement = statement::without_bait(&self.content.statement);
        self
    }
}

impl Store {
    /// Keeps a page, with its content if it parsed. A page that does not parse never replaces one that did.
    /// Says whether the content is new or changed.
    pub fn put_page(
        &self,
        platform: Platform,
        page: &Page,
        content: Option<&Content>,
    ) -> Result<bool> {
        let body = compress(&page.body)?;
        let change = self.begin()?;
        if content.is_some() || !self.is_collected(&page.id)? {
            let sql = "INSERT INTO pages VALUES (?1, ?2, ?3, unixepoch(), ?4) ON CONFLICT DO UPDATE
                       SET url = ?3, fetched_at = unixepoch(), body = ?4 WHERE body != ?4";
            change.execute(sql, params![page.id, platform.to_string(), page.url, body])?;
        }
        let mut changed = false;
        if let Some(content) = content {
            let sql = "INSERT INTO collected VALUES (?1, ?2, ?3)
                       ON CONFLICT DO UPDATE SET content = ?3 WHERE content != ?3";
            changed = change.execute(
                sql,
                params![&page.id, &platform.to_string(), &to_json(content)],
            )? > 0;
            self.clear_failure(platform, page.id.as_str())?;
        }
        change.commit()?;
        Ok(changed)
    }

    pub fn is_collected(&self, id: &ProblemId) -> Result<bool> {
        Ok(self.db.query_row(
            "SELECT EXISTS (SELECT 1 FROM collected WHERE problem = ?1)",
            [id],
            |row| row.get(0),
        )?)
    }

    /// When a page that parses last arrived.
    pub fn last_new_page(&self, platform: Platform) -> Result<Option<DateTime<Utc>>> {
        let sql = "SELECT max(fetched_at) FROM pages WHERE platform = ?1 AND problem IN (SELECT problem FROM collected)";
        let seconds: Option<i64> = self
            .db
            .query_row(sql, [platform.to_string()], |row| row.get(0))?;
        Ok(seconds.and_then(|seconds| DateTime::from_timestamp(seconds, 0)))
    }

    /// Whether a migration has marked the kept pages as read by an outdated parser.
    pub fn needs_reparse(&self) -> Result<bool> {
        let sql = "SELECT EXISTS (SELECT 1 FROM meta WHERE key = 'needs_reparse')";
        Ok(self.db.query_row(sql, [], |row| row.get(0))?)
    }

    pub fn mark_reparsed(&self) -> Result<()> {
        self.db
            .execute("DELETE FROM meta WHERE key = 'needs_reparse'", [])?;
        Ok(())
    }

    pub fn page_ids(&self, platform: Platform) -> Result<Vec<ProblemId>> {
        self.rows(
            "SELECT problem FROM pages WHERE platform = ?1 ORDER BY 1",
            [platform.to_string()],
            |row| Ok(row.get(0)?),
        )
    }

    pub fn page(&self, id: &ProblemId) -> Result<Option<Page>> {
        let read = |row: &rusqlite::Row| {
            Ok(Page {
                id: row.get(0)?,
                url: row.get(1)?,
                body: decompressed(row, 2)?,
            })
        };
        Ok(self
            .rows(
                "SELECT problem, url, body FROM pages WHERE problem = ?1",
                [id],
                read,
            )?
            .pop())
    }

    /// Every problem's id, collected or imported, in order.
    pub fn ids(&self) -> Result<Vec<ProblemId>> {
        let sql = "SELECT problem FROM collected
                   UNION ALL SELECT problem FROM imported WHERE problem NOT IN (SELECT problem FROM collected) ORDER BY 1";
        self.rows(sql, [], |row| Ok(row.get(0)?))
    }

    pub fn collected(&self, id: &ProblemId) -> Result<Option<(Platform, Content)>> {
        let sql = "SELECT platform, content FROM collected WHERE problem = ?1";
        Ok(self
            .rows(sql, [id], |row| Ok((word(row, 0)?, json(row, 1)?)))?
            .pop())
    }

    pub fn imported(&self, id: &ProblemId) -> Result<Option<Imported>> {
        Ok(self
            .rows(
                "SELECT record FROM imported WHERE problem = ?1",
                [id],
                |row| json(row, 0),
            )?
            .pop())
    }

    /// Keeps a row, and adds its hidden tests to those imported before. Says whether anything is new or changed.
    pub fn put_imported(&self, row: &Imported, hidden: Vec<Case>) -> Result<bool> {
        let change = self.begin()?;
        let sql = "INSERT INTO imported VALUES (?1, ?2) ON CONFLICT DO UPDATE SET record = ?2 WHERE record != ?2";
        let changed = change.execute(sql, params![&row.id, &to_json(row)])?;
        let added = self.insert_tests(&row.id, Origin::Imported, hidden)?;
        change.commit()?;
        Ok(changed + added > 0)
    }
}
