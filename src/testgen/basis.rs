//! The two digests that say whether a stored build is out of date.
//!
//! The *recipe* covers what decides the inputs: the statement, the checker, the helpers and the limits. The *basis* covers
//! all that a build starts from, which is also the known tests, the solutions and the added inputs. Both are stored, so any
//! change to what goes into them rebuilds the tests in every store.

use crate::catalog::StoredProblem;
use crate::problem::{AddedInput, Origin, Solution, TestSummary};
use crate::sandbox::Limits;
use crate::text::{digest, to_json};

/// Raise it when a change to the search should rebuild the tests in every store. A change to the reader needs no such step,
/// since tests are rebuilt whenever their specification changes.
const METHOD: &str = "4";

pub fn basis(
    problem: &StoredProblem,
    solutions: &[Solution],
    added_inputs: &[AddedInput],
    limits: Limits,
) -> String {
    let known = problem
        .tests
        .iter()
        .filter(|test| test.origin != Origin::Generated);
    let known = TestSummary::of(known.map(|test| (test.origin, test.digest.as_str())));
    let mut parts = vec![recipe(problem, limits), known.digest];
    for solution in solutions {
        // A renamed file may carry another verdict, and the same program may now be another author's.
        let claim = solution
            .provenance
            .as_ref()
            .map(|provenance| provenance.claim);
        parts.push(to_json(&(
            solution.digest(),
            solution.voter(),
            claim,
            solution.wrong,
        )));
    }
    parts.extend(added_inputs.iter().map(AddedInput::digest));
    digest(parts)
}

pub fn recipe(problem: &StoredProblem, limits: Limits) -> String {
    let content = &problem.content;
    digest([to_json(&(
        METHOD,
        &content.statement,
        &content.function,
        &content.checker,
        &problem.helpers,
        limits,
    ))])
}
