//! Measures a store's tests against programs whose verdicts are known. It changes nothing.
//!
//! A file says of each program whether it is right. Every program is graded on the store's tests, and the [`Audit`] lists
//! a [`Finding`] wherever the two verdicts differ.

use std::path::Path;

use anyhow::{Result, bail, ensure};
use serde::Serialize;

use super::attempts::{self, Attempt};
use crate::catalog::Catalog;
use crate::config::Home;
use crate::io::progress::Observer;
use crate::judge::{self, Judge, Outcome, Verdict};
use crate::problem::ProblemId;

/// Every program in the file is counted, whether or not its problem has hidden tests.
#[derive(Default, Serialize)]
pub struct Audit {
    pub wrong: usize,
    pub wrong_caught: usize,
    pub right: usize,
    pub right_rejected: usize,
    /// Wrong programs that pass.
    pub missed: Vec<Finding>,
    /// Right programs that fail.
    pub rejected: Vec<Finding>,
    /// Programs that could not be judged, and so are neither caught nor rejected.
    pub ungraded: Vec<Finding>,
}

/// One program of the file, with the judge's outcome for it.
#[derive(Serialize)]
pub struct Finding {
    pub id: ProblemId,
    /// The program's index in its row.
    pub sample: usize,
    #[serde(flatten)]
    pub outcome: Outcome,
}

/// Grades the programs in the file at `path` on the tests in the home's store.
pub fn audit(
    home: &Home,
    settings: judge::Settings,
    path: &Path,
    observer: Observer,
) -> Result<Audit> {
    let judge = Judge::new(settings)?;
    let catalog = Catalog::open(home)?;
    let (_, attempts) = attempts::read(&catalog, path)?;
    if let Some(Attempt { id, .. }) = attempts.iter().find(|attempt| attempt.passed.is_none()) {
        bail!(
            "{}: {id} needs a graded_list as long as its code_list",
            path.display()
        );
    }
    let problems = attempts::by_problem(&catalog, &attempts, |_| true)?;
    ensure!(
        !problems.is_empty(),
        "the store can grade none of the problems in {}",
        path.display()
    );
    let progress = attempts::progress_over(observer, "auditing", &problems);
    let mut outcomes = attempts::grade(home, &judge, &attempts, problems, progress)?;

    let mut audit = Audit::default();
    for (position, attempt) in attempts.into_iter().enumerate() {
        let untested = || {
            Outcome::of(
                Verdict::Fault,
                Some(
                    "its problem has no tests in the store, or is left out of releases".to_owned(),
                ),
            )
        };
        audit.add(attempt, outcomes.remove(&position).unwrap_or_else(untested));
    }
    Ok(audit)
}

impl Audit {
    fn add(&mut self, attempt: Attempt, outcome: Outcome) {
        let is_right = attempt.passed == Some(true);
        if is_right {
            self.right += 1;
        } else {
            self.wrong += 1;
        }
        let verdict = outcome.verdict;
        let finding = Finding {
            id: attempt.id,
            sample: attempt.sample,
            outcome,
        };
        match verdict {
            Verdict::Fault => self.ungraded.push(finding),
            Verdict::Accepted if is_right => {}
            Verdict::Accepted => self.missed.push(finding),
            _ if is_right => {
                self.right_rejected += 1;
                self.rejected.push(finding);
            }
            _ => self.wrong_caught += 1,
        }
    }
}
