//! Execution and output-prediction items, derived or imported.

use rusqlite::{OptionalExtension, params};

use super::{Result, Store, json};
use crate::problem::{ProblemId, Question};
use crate::text::to_json;

pub struct StoredQuestion {
    pub question: Question,
    /// It was derived here, and not imported.
    pub is_derived: bool,
}

impl Store {
    /// Replaces a problem's derived items. An imported item keeps its id against a derived one.
    pub fn put_derived(
        &self,
        problem: &ProblemId,
        basis: &str,
        questions: &[Question],
    ) -> Result<()> {
        let change = self.begin()?;
        change.execute(
            "DELETE FROM questions WHERE problem = ?1 AND derived",
            [problem],
        )?;
        for question in questions {
            let row = params![
                question.scenario().to_string(),
                question.info.id,
                problem,
                to_json(question)
            ];
            change.execute(
                "INSERT OR IGNORE INTO questions VALUES (?1, ?2, ?3, 1, ?4)",
                row,
            )?;
        }
        change.execute(
            "INSERT OR REPLACE INTO derivations VALUES (?1, ?2)",
            params![problem, basis],
        )?;
        Ok(change.commit()?)
    }

    /// The digest of what the problem's items were last derived from.
    pub fn derivation(&self, problem: &ProblemId) -> Result<Option<String>> {
        Ok(self
            .db
            .query_row(
                "SELECT basis FROM derivations WHERE problem = ?1",
                [problem],
                |row| row.get(0),
            )
            .optional()?)
    }

    /// Says whether the item is new or changed.
    pub fn put_imported_question(&self, question: &Question) -> Result<bool> {
        let sql = "INSERT INTO questions VALUES (?1, ?2, ?3, 0, ?4)
                   ON CONFLICT DO UPDATE SET problem = ?3, derived = 0, record = ?4 WHERE record != ?4";
        Ok(self.db.execute(
            sql,
            params![
                &question.scenario().to_string(),
                &question.info.id,
                &question.info.problem,
                &to_json(question),
            ],
        )? > 0)
    }

    /// In order of scenario and id.
    pub fn questions(&self) -> Result<Vec<StoredQuestion>> {
        self.rows(
            "SELECT record, derived FROM questions ORDER BY scenario, id",
            [],
            |row| {
                Ok(StoredQuestion {
                    question: json(row, 0)?,
                    is_derived: row.get(1)?,
                })
            },
        )
    }
}
