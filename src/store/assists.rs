//! Specifications, generators, validators and checkers that a model wrote.

use rusqlite::params;

use super::{Result, Store, word};
use crate::problem::{HelperRole, ProblemId};

impl Store {
    /// With no code, it records only that the model was asked, so that it is not paid for again.
    pub fn put_assist(
        &self,
        id: &ProblemId,
        role: HelperRole,
        model: &str,
        code: Option<&str>,
    ) -> Result<()> {
        self.db.execute(
            "INSERT OR REPLACE INTO assists VALUES (?1, ?2, ?3, ?4)",
            params![id, role.to_string(), model, code],
        )?;
        Ok(())
    }

    pub fn was_asked(&self, id: &ProblemId, role: HelperRole, model: &str) -> Result<bool> {
        let sql =
            "SELECT EXISTS (SELECT 1 FROM assists WHERE problem = ?1 AND role = ?2 AND model = ?3)";
        Ok(self
            .db
            .query_row(sql, params![id, &role.to_string(), model], |row| row.get(0))?)
    }

    /// The newest text for each role. A program is in the default language.
    pub fn assists(
        &self,
        id: &ProblemId,
    ) -> Result<std::collections::BTreeMap<HelperRole, String>> {
        let sql =
            "SELECT role, code FROM assists WHERE problem = ?1 AND code IS NOT NULL ORDER BY rowid";
        Ok(self
            .rows(sql, [id], |row| Ok((word(row, 0)?, row.get(1)?)))?
            .into_iter()
            .collect())
    }
}
