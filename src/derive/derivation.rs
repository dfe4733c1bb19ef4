//! Decides whether a problem's derived items are up to date, and reads what new ones are made from.
//!
//! Each item is a [`Question`]. An execution item shows a solution and asks what a call returns, and a prediction item
//! shows the statement and asks for an example's output. Items are stored with their *basis*, a digest of the problem,
//! its tests and its solutions, and are made again only when that changes.
//!
//! A worker cannot use the store, so everything is read beforehand into a [`Derivation`].

use anyhow::Result;

use super::execution::{self, Candidate};
use super::prediction;
use crate::catalog::{StoredProblem, derivation_prefix};
use crate::judge::Worker;
use crate::language::Language;
use crate::problem::{Case, Problem, Question, Solution};
use crate::store::Store;
use crate::text::{digest, to_json};

/// Raise it when a change to how items are derived should derive every store's items again.
const METHOD: &str = "1";

/// A problem with all that its items are made from.
pub struct Derivation {
    pub problem: Problem,
    pub basis: String,
    /// These need no program to run, so they are made at once.
    predictions: Vec<Question>,
    /// The solutions that execution items may show.
    candidates: Vec<Candidate>,
    /// The problem's tests. They are read only if there is a candidate to run on them.
    tests: Vec<Case>,
}

impl Derivation {
    /// `None` if the problem's items are up to date, or if it has no date and so cannot be released.
    pub fn read_if_outdated(store: &Store, stored: &StoredProblem) -> Result<Option<Self>> {
        let Some(problem) = stored.as_released() else {
            return Ok(None);
        };
        let mut solutions = store.solutions(&stored.id)?;
        solutions.retain(|solution| may_be_shown(&problem, solution));
        let may_have_several_answers = stored.may_have_several_answers();
        let basis = basis(&problem, &solutions, may_have_several_answers);
        let stored_basis = store.derivation(&stored.id)?;
        if stored_basis.as_ref() == Some(&basis) {
            return Ok(None);
        }

        let mut tests = Vec::new();
        if !solutions.is_empty() {
            for test in stored.read_tests(store) {
                tests.push(test?.case);
            }
        }
        let mut candidates = Vec::new();
        for solution in solutions {
            let build = stored.build.as_ref();
            let is_verified =
                build.is_some_and(|build| build.verified.contains(&solution.digest()));
            candidates.push(Candidate {
                solution,
                is_verified,
            });
        }
        let mut predictions = Vec::new();
        if !may_have_several_answers {
            predictions = prediction::items(&problem, &stored.example_numbers);
        }
        Ok(Some(Self {
            problem,
            basis,
            predictions,
            candidates,
            tests,
        }))
    }

    /// The execution items, and then the output-prediction items.
    pub fn items(&self, worker: &mut Worker) -> Result<Vec<Question>> {
        let mut items = execution::items(worker, &self.problem, &self.candidates, &self.tests)?;
        items.extend_from_slice(&self.predictions);
        Ok(items)
    }
}

/// Whether an execution item could be made from the solution.
fn may_be_shown(problem: &Problem, solution: &Solution) -> bool {
    problem.content.function.is_some()
        && solution.language == Language::DEFAULT
        && !solution.wrong
        && solution.may_be_republished()
}

/// Two digests in a row: `derivation_prefix`, which is of the problem's own text, and one of its tests and solutions.
///
/// Whether a build has verified a solution is left out, because an unverified one is run on the tests here instead. The
/// examples' numbers are left out too, because they change when an example is withdrawn, which changes the first digest.
fn basis(problem: &Problem, solutions: &[Solution], may_have_several_answers: bool) -> String {
    let mut parts = vec![to_json(&(METHOD, &problem.tests))];
    for solution in solutions {
        parts.push(solution.digest());
    }
    for credit in solutions.iter().filter_map(Solution::credit) {
        parts.push(to_json(&credit));
    }
    if may_have_several_answers {
        parts.push("several answers".to_owned());
    }
    derivation_prefix(problem) + &digest(parts)
}
