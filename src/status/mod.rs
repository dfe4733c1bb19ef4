//! What the store holds and lacks: in totals here, and problem by problem in `problems.rs`.

mod gaps;
mod problems;

use std::collections::BTreeMap;

use anyhow::Result;
use chrono::NaiveDate;
use serde::Serialize;

use gaps::{EmptyContest, empty_contests};
pub use problems::{ProblemRow, State, problem_rows};

use crate::catalog::{Catalog, LeftOut};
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

impl Status {
    pub fn of(catalog: &Catalog, selection: &Selection) -> Result<Self> {
        let mut status = Self {
            failures: gaps::failures(catalog, selection)?,
            contests_without_problems: empty_contests(catalog, selection)?,
            ..Self::default()
        };
        for repository in catalog.store.repositories()? {
            let is_selected = repository
                .platform
                .is_none_or(|platform| selection.has_platform(platform));
            if let Some(cause) = repository.failure.filter(|_| is_selected) {
                status.unreadable_sources.insert(repository.address, cause);
            }
        }
        for item in catalog.selected(selection) {
            let item = item?;
            let holdings = status.platforms.entry(item.platform).or_default();
            holdings.problems += 1;
            match item.build.as_ref().map(|build| &build.missing_reason) {
                _ if !item.is_gradable() => {}
                None if !catalog.store.solutions(&item.id)?.is_empty() => holdings.not_built += 1,
                None | Some(Some(MissingReason::Solution { .. })) => holdings.no_solution += 1,
                Some(Some(MissingReason::Specification { .. })) => holdings.no_specification += 1,
                Some(Some(
                    MissingReason::Agreement { .. } | MissingReason::SeveralAnswers { .. },
                )) => holdings.no_agreement += 1,
                Some(None) => {}
            }
            if let Some(missing_reason) = item
                .build
                .as_ref()
                .and_then(|build| build.missing_reason.as_ref())
                .filter(|_| item.is_gradable())
            {
                status
                    .no_generated_tests
                    .insert(item.id.clone(), missing_reason.to_string());
            }
            let (Some(place), None) = (&item.dating, &item.left_out) else {
                status.left_out.extend(item.left_out);
                continue;
            };
            let day = place.date.date_naive();
            holdings.releasable += 1;
            holdings.examples_only += usize::from(item.examples_only());
            if let Some(grade) = item
                .evidence()
                .filter(|evidence| evidence.is_weak())
                .and_then(|evidence| evidence.grade_in_words())
            {
                holdings.weak_tests += 1;
                status.weak_tests.insert(item.id.clone(), grade);
            }
            holdings.provisional += usize::from(place.provisional);
            holdings.first_date = Some(holdings.first_date.map_or(day, |first| first.min(day)));
            holdings.last_date = holdings.last_date.max(Some(day));
        }
        Ok(status)
    }
}
