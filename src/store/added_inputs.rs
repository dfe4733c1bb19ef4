//! Inputs that came without an answer.

use rusqlite::params;

use super::{Result, Store, compress, decompressed};
use crate::problem::{AddedInput, ProblemId};

impl Store {
    /// Says whether the input is new.
    pub fn add_input(&self, id: &ProblemId, input: &AddedInput) -> Result<bool> {
        let sql = "INSERT OR IGNORE INTO added_inputs VALUES (NULL, ?1, ?2, ?3, ?4)";
        let row = params![id, input.digest(), compress(&input.text)?, input.found_in];
        Ok(self.db.execute(sql, row)? > 0)
    }

    pub fn remove_input(&self, id: &ProblemId, input: &AddedInput) -> Result<()> {
        let sql = "DELETE FROM added_inputs WHERE problem = ?1 AND digest = ?2";
        self.db.execute(sql, params![id, input.digest()])?;
        Ok(())
    }

    /// In the order that they were added.
    pub fn added_inputs(&self, id: &ProblemId) -> Result<Vec<AddedInput>> {
        let sql = "SELECT input, found_in FROM added_inputs WHERE problem = ?1 ORDER BY position";
        self.rows(sql, [id], |row| {
            Ok(AddedInput {
                text: decompressed(row, 0)?,
                found_in: row.get(1)?,
            })
        })
    }
}
