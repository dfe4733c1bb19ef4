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
    Selection, Solution,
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
    /// What would help. Null if nothing is needed, or nothing can be done.
    pub next: Option<NextStep>,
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

/// What the operator could do for a problem. The command line words each as a command.
#[derive(Clone, PartialEq, Serialize)]
pub enum NextStep {
    Collect {
        contest: String,
    },
    /// The site refused the page at this address, and a browser can save it.
    SavePage {
        address: String,
    },
    SaveListing,
    WaitForContest,
    AddSolutions,
    AddOfficialTests,
    BuildTests,
    NameIncludeFolder,
    InstallPackage(String),
    InstallCompiler,
    /// See why its solutions were rejected.
    InspectSolutions,
    RemoveWrongSolution,
    /// Its inputs may break a guarantee.
    InspectTests,
    WriteSpecification,
    /// Its statement says that several answers are valid.
    AskForChecker,
    /// Its solutions suggest that several answers are valid.
    WriteChecker,
    /// Decide whether the statement is enough without its picture.
    ReviewPicture,
}

/// A state with its cause and its next step.
struct Finding {
    state: State,
    cause: String,
    next: Option<NextStep>,
}

/// The rows in order of contest, earliest first. Undated problems come last.
pub fn problem_rows(catalog: &Catalog, selection: &Selection) -> Result<Vec<ProblemRow>> {
    let mut rows = Vec::new();
    for problem in catalog.selected(selection) {
        rows.push(row_of_stored(catalog, &problem?)?);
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

fn row_of_stored(catalog: &Catalog, problem: &StoredProblem) -> Result<ProblemRow> {
    let solutions = catalog.store.solutions(&problem.id)?;
    let mut voters = BTreeSet::new();
    if let Some(build) = &problem.build {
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

    let finding = match (&problem.left_out, &problem.build) {
        (Some(left_out), _) if !problem.is_gradable() => why_left_out(left_out),
        (None, _) if !problem.examples_only() => tested(problem),
        (_, Some(build)) if !is_outdated(build) => why_untested(build, &solutions),
        _ if has_candidates => Finding {
            state: State::NotBuilt,
            cause: "its solutions have not been tried yet".to_owned(),
            next: Some(NextStep::BuildTests),
        },
        _ => no_solution("it has no solution".to_owned()),
    };
    let dating = problem.dating.as_ref();
    Ok(ProblemRow {
        id: problem.id.clone(),
        platform: problem.platform,
        contest: dating.map(|dating| dating.contest.clone()),
        date: dating.map(|dating| dating.date),
        difficulty: dating.map(|dating| dating.difficulty),
        tested: finding.state == State::Tested,
        state: finding.state,
        cause: finding.cause,
        next: finding.next,
        references: voters.len(),
        grade: problem.evidence().and_then(|evidence| evidence.grade),
    })
}

fn tested(problem: &StoredProblem) -> Finding {
    let mut parts = Vec::new();
    for (origin, count) in problem.test_summary().origins {
        if origin != Origin::Example {
            parts.push(counted(count, &format!("{origin} test")));
        }
    }
    let mut next = None;
    if let Some(build) = problem
        .build
        .as_ref()
        .filter(|_| problem.has_tests(Origin::Generated))
    {
        if let Some(evidence) = &build.evidence {
            parts.push(counted(evidence.references, "reference"));
            parts.extend(evidence.grade_in_words());
            for rule in &evidence.inferred_rules {
                parts.push(format!("inputs keep to the inferred rule {rule}"));
                next = Some(NextStep::InspectTests);
            }
        }
        if let Some(tripped) = build.tripped.filter(|tripped| tripped.is_many()) {
            parts.push(tripped.to_string());
            next = Some(NextStep::InspectTests);
        }
    }
    Finding {
        state: State::Tested,
        cause: parts.join(", "),
        next,
    }
}

fn why_left_out(left_out: &LeftOut) -> Finding {
    let next = match left_out.reason {
        Exclusion::Flagged(Flag::SeveralAnswers) => Some(NextStep::AskForChecker),
        Exclusion::Flagged(Flag::Image) => Some(NextStep::ReviewPicture),
        Exclusion::Undated => Some(NextStep::SaveListing),
        Exclusion::Unfinished => Some(NextStep::WaitForContest),
        _ => None,
    };
    Finding {
        state: State::LeftOut,
        cause: format!("{}: {}", left_out.reason, left_out.detail),
        next,
    }
}

fn why_untested(build: &Build, solutions: &[Solution]) -> Finding {
    let Some(reason) = &build.missing_reason else {
        return Finding {
            state: State::NotBuilt,
            cause: "an erratum withdraws its hidden tests".to_owned(),
            next: Some(NextStep::AddOfficialTests),
        };
    };
    let (state, next) = match reason {
        MissingReason::Solution { detail } => return why_no_reference(build, solutions, detail),
        MissingReason::Specification { .. } => {
            (State::NoSpecification, NextStep::WriteSpecification)
        }
        MissingReason::Agreement { .. } => (State::Quarantined, NextStep::RemoveWrongSolution),
        MissingReason::SeveralAnswers { .. } => (State::Quarantined, NextStep::WriteChecker),
    };
    Finding {
        state,
        cause: reason.to_string(),
        next: Some(next),
    }
}

/// A solution that failed only for want of a tool is the easiest to bring back, so that cause is given first.
fn why_no_reference(build: &Build, solutions: &[Solution], detail: &str) -> Finding {
    if build.rejected.is_empty() && build.verified.is_empty() {
        return no_solution(detail.to_owned());
    }
    let finding = |cause, next| Finding {
        state: State::NoSolution,
        cause,
        next: Some(next),
    };
    for rejection in &build.rejected {
        let Some(solution) = solutions
            .iter()
            .find(|solution| solution.digest() == rejection.solution)
        else {
            continue;
        };
        let language = solution.language.descriptor().title;
        return match &rejection.missing {
            None => continue,
            Some(MissingTool::Header(header)) => finding(
                format!("{detail}: the header {header} is missing"),
                NextStep::NameIncludeFolder,
            ),
            Some(MissingTool::Package(package)) => finding(
                format!("{detail}: the {language} package {package} is missing"),
                NextStep::InstallPackage(package.clone()),
            ),
            Some(MissingTool::Feature(feature)) => finding(
                format!("{detail}: this host's {language} lacks {feature}"),
                NextStep::InstallCompiler,
            ),
            Some(MissingTool::Compiler) => finding(
                format!("{detail}: there is no working {language} compiler"),
                NextStep::InstallCompiler,
            ),
        };
    }
    finding(detail.to_owned(), NextStep::InspectSolutions)
}

fn no_solution(cause: String) -> Finding {
    Finding {
        state: State::NoSolution,
        cause,
        next: Some(NextStep::AddSolutions),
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
            NextStep::SavePage {
                address: format!("{}{}", platform.site(), entry.path),
            },
        ),
        None => (
            "it is listed, and its page has not been collected".to_owned(),
            NextStep::Collect {
                contest: contest.id.clone(),
            },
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
