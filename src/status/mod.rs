//! What the store holds and lacks.
//!
//! [`status`] gives totals for each platform, [`problem_rows`] a row for each problem with the step that would help it,
//! and [`details`] everything about one problem. Nothing here changes the store.

pub mod details;
mod gaps;
mod problems;
pub mod trying;

use std::collections::BTreeMap;

use anyhow::Result;
use chrono::NaiveDate;
use serde::Serialize;

use gaps::{EmptyContest, empty_contests};
pub use problems::{NextStep, ProblemRow, State, problem_rows};

use crate::catalog::{Catalog, LeftOut, StoredProblem};
use crate::config::Home;
use crate::problem::{MissingReason, Platform, ProblemId, Selection};
use crate::store::Failure;

#[derive(Default, Serialize)]
pub struct Status {
    pub platforms: BTreeMap<Platform, Holdings>,
    pub left_out: Vec<LeftOut>,
    /// By id, why the last build gave none.
    pub no_generated_tests: BTreeMap<ProblemId, String>,
    /// By id, the grade of generated tests that are weak, with its reasons.
    pub weak_tests: BTreeMap<ProblemId, String>,
    pub failures: Vec<Failure>,
    pub contests_without_problems: Vec<EmptyContest>,
    /// By address, why a followed source of solutions could not be read the last time.
    pub unreadable_sources: BTreeMap<String, String>,
    /// One row for each problem, when they are asked for.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub problems: Option<Vec<ProblemRow>>,
}

#[derive(Default, Serialize)]
pub struct Holdings {
    pub problems: usize,
    pub releasable: usize,
    pub examples_only: usize,
    pub provisional: usize,
    /// Those of the releasable problems whose generated tests are graded as weak.
    pub weak_tests: usize,
    /// What stands between a problem and generated tests. Quarantined problems count under `no_agreement`.
    pub no_solution: usize,
    pub no_specification: usize,
    pub no_agreement: usize,
    /// It has solutions, and `tests build` has not run on it.
    pub not_built: usize,
    pub first_date: Option<NaiveDate>,
    pub last_date: Option<NaiveDate>,
}

/// With `with_rows`, it also has a row for each problem.
pub fn status(home: &Home, selection: &Selection, with_rows: bool) -> Result<Status> {
    let catalog = Catalog::open(home)?;
    let mut status = Status {
        failures: gaps::failures(&catalog, selection)?,
        contests_without_problems: empty_contests(&catalog, selection)?,
        ..Status::default()
    };
    for repository in catalog.store.repositories()? {
        let is_selected = repository
            .platform
            .is_none_or(|platform| selection.has_platform(platform));
        if is_selected && let Some(cause) = repository.failure {
            status.unreadable_sources.insert(repository.address, cause);
        }
    }
    for problem in catalog.selected(selection) {
        let problem = problem?;
        status
            .platforms
            .entry(problem.platform)
            .or_default()
            .problems += 1;
        if problem.is_gradable() {
            status.count_missing_tests(&catalog, &problem)?;
        }
        match problem.left_out {
            Some(left_out) => status.left_out.push(left_out),
            None => status.count_releasable(&problem),
        }
    }
    if with_rows {
        status.problems = Some(problem_rows(&catalog, selection)?);
    }
    Ok(status)
}

impl Status {
    /// Counts the problem under whatever stands between it and generated tests, if anything does.
    fn count_missing_tests(&mut self, catalog: &Catalog, problem: &StoredProblem) -> Result<()> {
        let holdings = self.platforms.entry(problem.platform).or_default();
        if problem.build.is_none() {
            if catalog.store.solutions(&problem.id)?.is_empty() {
                holdings.no_solution += 1;
            } else {
                holdings.not_built += 1;
            }
        }
        if let Some(reason) = problem.missing_reason() {
            match reason {
                MissingReason::Solution { .. } => holdings.no_solution += 1,
                MissingReason::Specification { .. } => holdings.no_specification += 1,
                MissingReason::Agreement { .. } | MissingReason::SeveralAnswers { .. } => {
                    holdings.no_agreement += 1
                }
            }
            self.no_generated_tests
                .insert(problem.id.clone(), reason.to_string());
        }
        Ok(())
    }

    fn count_releasable(&mut self, problem: &StoredProblem) {
        let Some(dating) = &problem.dating else {
            return;
        };
        let holdings = self.platforms.entry(problem.platform).or_default();
        holdings.releasable += 1;
        if problem.examples_only() {
            holdings.examples_only += 1;
        }
        if dating.provisional {
            holdings.provisional += 1;
        }
        if let Some(evidence) = problem.evidence()
            && evidence.is_weak()
            && let Some(grade) = evidence.grade_in_words()
        {
            holdings.weak_tests += 1;
            self.weak_tests.insert(problem.id.clone(), grade);
        }
        let day = dating.date.date_naive();
        holdings.first_date = Some(holdings.first_date.map_or(day, |first| first.min(day)));
        holdings.last_date = holdings.last_date.max(Some(day));
    }
}
