//! Reads and stores tests in JSON Lines. A row is either one test, or a Codeforces submission with the tests it ran.

use std::path::Path;

use anyhow::{Context, Result, bail};
use serde::Deserialize;

use super::Adder;
use super::check::checked;
use crate::collect::codeforces::submission::Submission;
use crate::io::input::{Id, Record, Records};
use crate::problem::{Case, Origin, ProblemId};
use crate::text::Setting;

#[derive(Deserialize)]
struct Row {
    question_id: Option<Id>,
    #[serde(flatten)]
    case: Case,
}

/// What a row of either kind holds.
struct RowTests {
    /// As the row spells it.
    problem: Option<String>,
    cases: Vec<Case>,
}

impl Adder<'_> {
    pub(super) fn add_rows(&mut self, path: &Path) -> Result<()> {
        for record in Records::open(path)? {
            let outcome = record.and_then(|record| self.add_row(&record));
            self.added.note(outcome)?;
        }
        Ok(())
    }

    fn add_row(&mut self, record: &Record) -> Result<()> {
        let row = read_row(record)?;
        let id = self
            .problem_of_row(row.problem.as_deref())
            .context(record.place.clone())?;
        let function = self.catalog.problem(&id)?.content.function;

        let mut cases = Vec::new();
        for case in row.cases {
            cases.push(checked(case, function.as_ref()).context(record.place.clone())?);
        }
        let given = cases.len();
        let new = self.catalog.store.add_tests(&id, Origin::Official, cases)?;
        self.added.count(&id, new, given);
        Ok(())
    }

    /// The problem that the operator named overrides the row's own.
    fn problem_of_row(&self, in_row: Option<&str>) -> Result<ProblemId> {
        let named = self.problem.as_ref().map(ProblemId::as_str);
        let Some(name) = named.or(in_row) else {
            bail!("it has no question_id: pass {}", Setting("problem"));
        };
        self.names.id(name)
    }
}

fn read_row(record: &Record) -> Result<RowTests> {
    if let Some(submission) = Submission::read(&record.parse()?) {
        return Ok(RowTests {
            problem: Some(submission.problem),
            cases: submission.tests,
        });
    }
    let row: Row = record.parse()?;
    Ok(RowTests {
        problem: row.question_id.map(|id| id.0),
        cases: vec![row.case],
    })
}
