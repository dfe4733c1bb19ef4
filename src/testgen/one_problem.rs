//! The build of one problem, from its [`BuildInput`] to its [`BuildOutput`].
//!
//! The known tests and the solutions are verified first, and the references show whether the specification lacks a rule.
//! Then the problem keeps its earlier tests if the references uphold them, and otherwise new tests are generated.

use anyhow::{Result, bail, ensure};

use super::build_input::BuildInput;
use super::build_output::{BuildOutput, reference_times};
use super::confirm::{Confirmation, confirm};
use super::generate::generate;
use super::inferred_rules;
use super::panel::Panel;
use super::phases::{Phase, Stopwatch};
use super::references::{self, Verification};
use crate::judge::Worker;
use crate::language::Language;
use crate::problem::{Build, Evidence, Platform};
use crate::text::Setting;

pub fn build_problem(
    worker: &mut Worker,
    problem: &BuildInput,
    stopwatch: &mut Stopwatch,
) -> Result<BuildOutput> {
    refuse_wrong_known_tests(worker, problem)?;
    let verification = references::verify(worker, problem)?;
    refuse_to_lose_references(problem, &verification)?;
    let mut build = new_record(problem, &verification);
    if problem.may_have_several_answers
        && let Some(missing_reason) = verification.several_answers(&problem.content)
    {
        return Ok(BuildOutput::missing_tests(build, missing_reason));
    }

    if verification.references.is_empty() && !problem.has_whole_official_set {
        let detail = why_no_reference(problem, &verification);
        return Ok(BuildOutput::lacks_solution(build, detail));
    }
    let mut panel = Panel::new(
        problem,
        problem.reference_limit_ms(),
        verification.references,
    );
    build.reference_times = reference_times(&panel, &[]);
    if problem.has_whole_official_set {
        return Ok(BuildOutput::without_tests(build));
    }

    stopwatch.enter(worker, Phase::Inferring);
    let inferred_rules = inferred_rules::infer(worker, problem, &mut panel)?;

    if let Some(earlier) = &problem.earlier
        && let Some(earlier_evidence) = &earlier.evidence
        && !problem.tests_to_confirm.is_empty()
        && earlier_evidence.inferred_rules == inferred_rules
        && (earlier.spec.is_some() || earlier_tests_are_valid(problem))
    {
        // Earlier tests are confirmed under the whole time limit, so that a busy machine does not overturn one.
        stopwatch.enter(worker, Phase::Confirming);
        panel.set_time_limit(problem.limits_for(Language::DEFAULT).cpu_ms);
        match confirm(worker, problem, &mut panel)? {
            Confirmation::Upheld { voters } => {
                let tests = problem.tests_to_confirm.clone();
                let evidence = Evidence {
                    references: voters,
                    model_written: panel.rests_on_a_model(&tests),
                    ..earlier_evidence.clone()
                };
                build.tripped = earlier.tripped;
                build.generator_failure = earlier.generator_failure.clone();
                let mut output = BuildOutput::with_tests(problem, build, &panel, evidence, tests);
                output.is_confirmed = true;
                return Ok(output);
            }
            Confirmation::Split(missing_reason) => {
                return Ok(BuildOutput::split(build, missing_reason));
            }
            Confirmation::Overturned => {}
        }
    }

    panel.set_time_limit(problem.reference_limit_ms());
    generate(worker, build, panel, inferred_rules, stopwatch)
}

/// A known test that no program can pass would make every solution look wrong, and cost the problem its tests.
fn refuse_wrong_known_tests(worker: &mut Worker, problem: &BuildInput) -> Result<()> {
    for test in &problem.known_tests {
        let digest = test.digest();
        ensure!(
            problem.platform != Platform::Codeforces || !test.is_cut(),
            "its test {digest:.12} is one that Codeforces has cut short: withdraw it in an erratum"
        );
        if let Some(objection) = problem.objection_to(worker, &test.input, &test.output)? {
            bail!(
                "the checker {objection} the expected output of its test {digest:.12}: mend the checker, or withdraw \
                 the test in an erratum"
            );
        }
    }
    Ok(())
}

fn why_no_reference(problem: &BuildInput, verification: &Verification) -> &'static str {
    if problem.solutions.is_empty() {
        "it has no solution"
    } else if problem.may_have_several_answers && verification.has_dissenters() {
        "none of its solutions passes the examples, although some run cleanly and answer otherwise; if several answers \
         are right, it needs a checker"
    } else {
        "none of its solutions passes the known tests"
    }
}

/// The record of the build as it is once the solutions have been tried on the known tests.
fn new_record(problem: &BuildInput, verification: &Verification) -> Build {
    let references = verification.references.iter();
    Build {
        verified: references
            .map(|reference| reference.solution.digest())
            .collect(),
        rejected: verification.rejected.clone(),
        recipe: Some(problem.recipe.clone()),
        spec: Some(problem.specification.spec.to_string()),
        helpers: problem.helpers.digest(),
        ..Build::default()
    }
}

/// Whether tests that were built from an unrecorded specification are valid under the present one.
fn earlier_tests_are_valid(problem: &BuildInput) -> bool {
    let specification = &problem.specification;
    // The tests of an erratum's or a model's generator never rested on the statement being read in full.
    let has_generator = problem.helpers.generator.is_some();
    if has_generator && specification.check_examples().is_err() {
        return true;
    }
    let has_generator_alone = has_generator && problem.helpers.validator.is_none();
    if !specification.gaps().is_empty() && !has_generator_alone {
        return false;
    }
    problem.tests_to_confirm.iter().all(|test| {
        problem.is_withdrawn(test) || specification.spec.check_text(&test.input).is_ok()
    })
}

/// A reference that cannot run on this host today has not been shown to be wrong, and its tests must not go with it.
fn refuse_to_lose_references(problem: &BuildInput, verification: &Verification) -> Result<()> {
    let Some(earlier) = &problem.earlier else {
        return Ok(());
    };
    for rejection in &verification.rejected {
        let gave_wrong_answer = verification.wrong_answers.contains(&rejection.solution);
        let may_be_the_hosts_fault =
            rejection.missing.is_some() || (problem.has_other_tools && !gave_wrong_answer);
        if may_be_the_hosts_fault && earlier.verified.contains(&rejection.solution) {
            bail!(
                "its last build is kept, because its reference {:.12} no longer runs here ({}); {} builds without it",
                rejection.solution,
                rejection.cause,
                Setting("force")
            );
        }
    }
    Ok(())
}
