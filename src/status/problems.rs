//! One row for each problem of a window: whether it has hidden tests, why, and what would help.

use std::collections::BTreeSet;

use anyhow::Result;
use chrono::{DateTime, Utc};
use serde::Serialize;

use super::gaps::{self, Uncollected};
use crate::catalog::{Catalog, LeftOut, StoredProblem};
use crate::language::MissingTool;
use crate::problem::{
    Build, Difficulty, Exclusion, Flag, Grade, MissingReason, Origin, Platform, ProblemId,
    Selection,
};
use crate::store::Failure;
use crate::text::{counted, display_as_serde};

#[derive(Clone, PartialEq, Serialize)]
pub struct ProblemRow {
    pub id: ProblemId,
    pub platform: Platform,
    /// Null, like the date and the difficulty, until a listing of its contest arrives.
    pub contest: Option<String>,
    pub date: Option<DateTime<Utc>>,
    pub difficulty: Option<Difficulty>,
    /// A release would hold it with hidden tests.
    pub tested: bool,
    pub state: State,
    pub cause: String,
    /// The command that would help. Null if nothing is needed, or nothing can be done.
    pub next: Option<String>,
    /// How many independent sources have a verified solution.
    pub references: usize,
    /// Null unless it has generated tests that are graded.
    pub grade: Option<Grade>,
}

#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum State {
    Tested,
    NotCollected,
    LeftOut,
    Quarantined,
    NoSolution,
    NoSpecification,
    NotBuilt,
}

display_as_serde!(State);

/// A state with its cause and its next step.
struct Finding {
    state: State,
    cause: String,
    next: Option<String>,
}

/// The rows in order of contest, earliest first. Undated problems come last.
pub fn problem_rows(catalog: &Catalog, selection: &Selection) -> Result<Vec<ProblemRow>> {
    let mut rows = Vec::new();
    for item in catalog.selected(selection) {
        rows.push(row_of_item(catalog, &item?)?);
    }
    let failures = catalog.store.failures()?;
    for problem in gaps::uncollected(catalog, selection)? {
        rows.push(row_of_uncollected(problem, &failures));
    }
    rows.sort_by_cached_key(|row| {
        let contest = (row.date, row.platform, row.contest.clone());
        (row.date.is_none(), contest, row.id.clone())
    });
    Ok(rows)
}

fn row_of_item(catalog: &Catalog, item: &StoredProblem) -> Result<ProblemRow> {
    let solutions = catalog.store.solutions(&item.id)?;
    let mut voters = BTreeSet::new();
    if let Some(build) = &item.build {
        for solution in &solutions {
            if build.verified.contains(&solution.digest()) {
                voters.insert(solution.voter());
            }
        }
    }
    let has_candidates = solutions.iter().any(|solution| !solution.wrong);
    // A build that found no reference says nothing of a solution that has arrived since.
    let is_outdated = |build: &Build| {
        matches!(build.missing_reason, Some(MissingReason::Solution { .. }))
            && build.verified.is_empty()
            && solutions
                .iter()
                .any(|solution| !solution.wrong && build.rejection_of(solution).is_none())
    };

    let finding = match (&item.left_out, &item.build) {
        (Some(left_out), _) if !item.is_gradable() => why_left_out(left_out),
        (None, _) if !item.examples_only() => tested(item),
        (_, Some(build)) if !is_outdated(build) => why_untested(item, build),
        _ if has_candidates => Finding {
            state: State::NotBuilt,
            cause: "its solutions have not been tried yet".to_owned(),
            next: Some(format!("contestbench tests build --problem {}", item.id)),
        },
        _ => no_solution("it has no solution".to_owned()),
    };
    let place = item.dating.as_ref();
    Ok(ProblemRow {
        id: item.id.clone(),
        platform: item.platform,
        contest: place.map(|place| place.contest.clone()),
        date: place.map(|place| place.date),
        difficulty: place.map(|place| place.difficulty),
        tested: finding.state == State::Tested,
        state: finding.state,
        cause: finding.cause,
        next: finding.next,
        references: voters.len(),
        grade: item.evidence().and_then(|evidence| evidence.grade),
    })
}

fn tested(item: &StoredProblem) -> Finding {
    let mut parts = Vec::new();
    for (origin, count) in item.test_summary().origins {
        if origin != Origin::Example {
            parts.push(counted(count, &format!("{origin} test")));
        }
    }
    let mut next = None;
    if let Some(build) = item
        .build
        .as_ref()
        .filter(|_| item.has_tests(Origin::Generated))
    {
        if let Some(evidence) = &build.evidence {
            parts.push(counted(evidence.references, "reference"));
            parts.extend(evidence.grade_in_words());
        }
        if let Some(tripped) = build.tripped.filter(|tripped| tripped.is_many()) {
            parts.push(tripped.to_string());
            next = Some(format!("contestbench show {} --tests", item.id));
        }
    }
    Finding {
        state: State::Tested,
        cause: parts.join(", "),
        next,
    }
}

fn why_left_out(left_out: &LeftOut) -> Finding {
    let id = &left_out.id;
    let next = match left_out.reason {
        Exclusion::Flagged(Flag::SeveralAnswers) => Some(format!(
            "contestbench tests build --problem {id} --model MODEL, or a checker in sources/errata.toml"
        )),
        Exclusion::Flagged(Flag::Image) => Some(format!(
            "contestbench show {id}, then clear_flags in sources/errata.toml if the text is enough"
        )),
        Exclusion::Undated => {
            Some("contestbench collect --from PATH, with its contest's listing".to_owned())
        }
        Exclusion::Unfinished => Some("contestbench refresh, once the contest is over".to_owned()),
        _ => None,
    };
    Finding {
        state: State::LeftOut,
        cause: format!("{}: {}", left_out.reason, left_out.detail),
        next,
    }
}

fn why_untested(item: &StoredProblem, build: &Build) -> Finding {
    let id = &item.id;
    let Some(missing_reason) = &build.missing_reason else {
        return Finding {
            state: State::NotBuilt,
            cause: "an erratum withdraws its hidden tests".to_owned(),
            next: Some(format!("contestbench tests add PATH --problem {id}")),
        };
    };
    let (state, next) = match missing_reason {
        MissingReason::Solution { detail } => return why_no_reference(id, build, detail),
        MissingReason::Specification { .. } => (
            State::NoSpecification,
            format!(
                "contestbench spec show {id}, then a spec in sources/errata.toml, or tests build --problem {id} --model MODEL"
            ),
        ),
        MissingReason::Agreement { .. } => (
            State::Quarantined,
            format!("contestbench solutions list {id}, then `solutions remove` the wrong one"),
        ),
        MissingReason::SeveralAnswers { .. } => (
            State::Quarantined,
            format!("contestbench show {id}, then a checker in sources/errata.toml"),
        ),
    };
    Finding {
        state,
        cause: missing_reason.to_string(),
        next: Some(next),
    }
}

fn why_no_reference(id: &ProblemId, build: &Build, detail: &str) -> Finding {
    if build.rejected.is_empty() && build.verified.is_empty() {
        return no_solution(detail.to_owned());
    }
    let missing = build
        .rejected
        .iter()
        .find_map(|rejection| rejection.missing.as_ref());
    let (cause, next) = match missing {
        Some(MissingTool::Header(header)) => (
            format!("{detail}: the header {header} is missing"),
            format!("contestbench tests build --problem {id} --cxx-include DIR"),
        ),
        Some(MissingTool::Package(package)) => (
            format!("{detail}: the Python package {package} is missing"),
            format!("contestbench tests build --problem {id}, once {package} is installed"),
        ),
        Some(MissingTool::Compiler) => (
            format!("{detail}: there is no working C++ compiler"),
            "contestbench doctor".to_owned(),
        ),
        None => (
            detail.to_owned(),
            format!("contestbench solutions list {id}"),
        ),
    };
    Finding {
        state: State::NoSolution,
        cause,
        next: Some(next),
    }
}

fn no_solution(cause: String) -> Finding {
    Finding {
        state: State::NoSolution,
        cause,
        next: Some("contestbench solutions add PATH_OR_URL".to_owned()),
    }
}

fn row_of_uncollected(problem: Uncollected, failures: &[Failure]) -> ProblemRow {
    let Uncollected {
        platform,
        contest,
        entry,
        difficulty,
    } = problem;
    let failure_of = |subject: &str| {
        failures.iter().find(|failure| {
            failure.platform == platform && failure.subject.eq_ignore_ascii_case(subject)
        })
    };
    let (cause, next) = match failure_of(entry.problem.as_str()).or_else(|| failure_of("site")) {
        Some(failure) => (
            failure.cause.clone(),
            format!(
                "contestbench collect --from PATH, with {}{} saved there",
                platform.site(),
                entry.path
            ),
        ),
        None => (
            "it is listed, and its page has not been collected".to_owned(),
            format!("contestbench collect --contest {}", contest.id),
        ),
    };
    ProblemRow {
        id: entry.problem,
        platform,
        contest: Some(contest.id),
        date: Some(contest.start),
        difficulty: Some(difficulty),
        tested: false,
        state: State::NotCollected,
        cause,
        next: Some(next),
        references: 0,
        grade: None,
    }
}
