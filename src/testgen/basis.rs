//! The two digests that say whether a stored build is out of date.
//!
//! The *basis* covers all that a build starts from: the statement, the checker, the helpers, the limits, the known tests
//! and the solutions. The *recipe* covers the same without the known tests and the solutions, which only decide outputs.
//! Both are stored, so any change to what goes into them rebuilds the tests in every store.

use anyhow::Result;

use crate::catalog::StoredProblem;
use crate::problem::{Origin, Solution, TestSummary};
use crate::sandbox::Limits;
use crate::store::{Store, StoredBuild};
use crate::text::{digest, to_json};

/// Raise it when a change to the generator should rebuild the tests in every store. A change to the reader needs no
/// such step, since tests are rebuilt whenever their specification changes.
const METHOD: &str = "1";
/// Raise it when a stricter check should be put to the tests in every store. Those that pass it stay.
const CHECKS: &str = "2";
/// Raise it when a change to what a validator's endings mean should rebuild the tests that rest on one.
const VALIDATING: &str = "1";

/// A digest of all that a build starts from.
pub fn basis(problem: &StoredProblem, solutions: &[Solution], limits: Limits) -> String {
    digest([
        CHECKS,
        &basis_without(&[Origin::Generated], problem, solutions, limits),
    ])
}

/// The basis that the problem would have without its tests of the `ignored` origins.
fn basis_without(
    ignored: &[Origin],
    problem: &StoredProblem,
    solutions: &[Solution],
    limits: Limits,
) -> String {
    let mut known_tests = Vec::new();
    for test in &problem.tests {
        if !ignored.contains(&test.origin) {
            known_tests.push((test.origin, test.digest.as_str()));
        }
    }
    let content = &problem.content;
    let mut parts = vec![to_json(&(
        METHOD,
        &content.statement,
        &content.function,
        &content.checker,
        &problem.helpers,
        limits,
        TestSummary::of(known_tests).digest,
    ))];
    for solution in solutions {
        parts.push(solution.digest());
        // A renamed file may carry another verdict, and the same program may now be another author's.
        if let Some(provenance) = &solution.provenance {
            parts.push(to_json(&(solution.voter(), provenance.claim)));
        }
    }
    digest(parts)
}

/// A digest of what decides the inputs.
pub fn recipe(problem: &StoredProblem, limits: Limits) -> String {
    let content = &problem.content;
    let mut parts = vec![to_json(&(
        METHOD,
        &content.statement,
        &content.function,
        &content.checker,
        &problem.helpers,
        limits,
    ))];
    if problem.helpers.validator.is_some() {
        parts.push(VALIDATING.to_owned());
    }
    digest(parts)
}

/// Whether an earlier build had the recipe that the problem has now.
pub fn has_same_recipe(
    store: &Store,
    problem: &StoredProblem,
    earlier: &StoredBuild,
    limits: Limits,
) -> Result<bool> {
    if let Some(earlier_recipe) = &earlier.build.recipe {
        return Ok(*earlier_recipe == recipe(problem, limits));
    }
    // A build from a store of format 1 has a basis and no recipe. Its recipe was the present one if that basis comes
    // out again once the solutions and official tests that may have arrived since are left out.
    let single = store.single_solutions(&problem.id)?;
    let mut verified = single.clone();
    verified.retain(|solution| earlier.build.verified.contains(&solution.digest()));
    let ignored_origins: [&[Origin]; 2] =
        [&[Origin::Generated], &[Origin::Generated, Origin::Official]];
    for solutions in [single, verified] {
        for ignored in ignored_origins {
            if basis_without(ignored, problem, &solutions, limits) == earlier.basis {
                return Ok(true);
            }
        }
    }
    Ok(false)
}
