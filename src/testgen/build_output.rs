//! The result of one problem's build. Each way in which a build can end is one constructor of [`BuildOutput`].

use std::collections::BTreeMap;

use super::panel::Panel;
use super::runner::InputKey;
use super::strength::graded;
use super::suite::Suite;
use crate::problem::{Build, Case, Evidence, MissingReason, ReferenceTimes, Rejection};

/// A problem's generated tests, and the record that is stored with them.
pub struct BuildOutput {
    pub build: Build,
    pub tests: Vec<Case>,
    /// The tests are those that the problem had before.
    pub is_confirmed: bool,
}

impl BuildOutput {
    /// The problem needs no generated tests.
    pub fn without_tests(build: Build) -> Self {
        Self {
            build,
            tests: Vec::new(),
            is_confirmed: false,
        }
    }

    /// The problem needs generated tests, and cannot have any.
    pub fn missing_tests(mut build: Build, missing_reason: MissingReason) -> Self {
        build.missing_reason = Some(missing_reason);
        Self::without_tests(build)
    }

    pub fn lacks_solution(build: Build, detail: &str) -> Self {
        let detail = detail.to_owned();
        Self::missing_tests(build, MissingReason::Solution { detail })
    }

    /// Grades the tests, and rejects the references that were seen to fail them.
    pub fn with_tests(
        mut build: Build,
        panel: &Panel,
        mut evidence: Evidence,
        suite: Suite,
    ) -> Self {
        let problem = panel.problem;
        evidence.has_dropped_splits |= !suite.splits.is_empty();
        let voters = suite.tests.iter().filter_map(|test| test.voters);
        evidence.references = voters.fold(panel.members.len(), usize::min);
        evidence.purposes.clear();
        evidence.found_in.clear();
        let mut tests = Vec::new();
        for test in suite.tests {
            let name = Evidence::name_of(&test.case);
            if let Some(purpose) = test.purpose {
                evidence
                    .purposes
                    .entry(purpose)
                    .or_default()
                    .push(name.clone());
            }
            if let Some(model) = test.found_in {
                evidence.found_in.entry(model).or_default().push(name);
            }
            tests.push(test.case);
        }
        evidence.model_written = panel.rests_on_a_model(&tests);

        for member in &panel.outvoted {
            let cause = "the other references outvote it on a generated input";
            reject(&mut build, member.solution.digest(), cause);
        }
        let inputs = Vec::from_iter(tests.iter().map(|test| InputKey::of(&test.input)));
        for member in &panel.members {
            if inputs.iter().any(|input| member.crashed_on(*input)) {
                let cause = "it gives no answer on a generated test";
                reject(&mut build, member.solution.digest(), cause);
            }
        }
        let graded_on = tests.iter().zip(inputs);
        let graded_on = graded_on.filter(|(test, _)| !problem.is_withdrawn(test));
        let inputs = Vec::from_iter(graded_on.map(|(_, input)| input));
        build.reference_times = reference_times(panel, &inputs);
        let mut others = problem.known_tests.as_slice();
        while let [example, rest @ ..] = others
            && problem.content.examples.contains(example)
        {
            others = rest;
        }
        build.evidence = Some(graded(
            evidence,
            &problem.specification.spec,
            &tests,
            others,
        ));
        Self {
            build,
            tests,
            is_confirmed: false,
        }
    }
}

/// What the panel has taken on the known tests and these inputs. `None` if it has no members.
pub fn reference_times(panel: &Panel, inputs: &[InputKey]) -> Option<ReferenceTimes> {
    let mut of_whole = Vec::new();
    let mut of_any = Vec::new();
    let mut by_language = BTreeMap::new();
    for member in &panel.members {
        let pace = member.pace(inputs);
        let ms = panel.problem.standard_ms(pace.longest);
        of_any.push(ms);
        if pace.answers_all {
            of_whole.push(ms);
        }
        if pace.answers_all && !pace.needs_faster {
            let least = by_language
                .entry(member.solution.language.to_string())
                .or_insert(ms);
            *least = ms.min(*least);
        }
    }
    // Where no reference answers every test, the slowest answer of all must fit.
    let fastest_ms = of_whole.into_iter().min().or(of_any.into_iter().max())?;
    Some(ReferenceTimes {
        tests: panel.problem.known_tests.len() + inputs.len(),
        fastest_ms,
        by_language,
    })
}

/// If the references disagree with each other or with the checker, one side is wrong and nothing says which. No solution
/// then stays verified.
pub fn distrust_references(build: &mut Build, split: &MissingReason) {
    build.reference_times = None;
    let references = std::mem::take(&mut build.verified);
    if let MissingReason::Solution { detail } = split {
        for solution in references {
            reject(build, solution, detail);
        }
    }
}

/// Moves a solution, given by its digest, from the verified to the rejected.
fn reject(build: &mut Build, solution: String, cause: &str) {
    build.verified.retain(|verified| *verified != solution);
    build.rejected.push(Rejection {
        solution,
        cause: cause.to_owned(),
        missing: None,
    });
}
