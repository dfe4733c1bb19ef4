//! The build of one problem, from its [`BuildInput`] to its [`BuildOutput`].
//!
//! The solutions are verified first. Then the problem keeps its earlier tests if the references uphold them, and
//! otherwise new tests are generated.

use anyhow::{Result, bail};

use super::build_input::BuildInput;
use super::build_output::BuildOutput;
use super::confirm::{Confirmation, confirm};
use super::generate::generate;
use super::panel::Panel;
use super::references::{self, Verification};
use crate::judge::Worker;
use crate::problem::{Build, Evidence};
use crate::text::Setting;

/// On a new input, a reference gets the time limit divided by this, so that a slower right program still passes.
const TIME_LIMIT_DIVISOR: u64 = 3;

/// `cpu_ms` is the time limit that programs will be graded with.
pub fn build_problem(
    worker: &mut Worker,
    problem: &BuildInput,
    cpu_ms: u64,
) -> Result<BuildOutput> {
    let verification = references::verify(worker, problem)?;
    refuse_to_lose_references(problem, &verification)?;
    let mut build = new_record(problem, &verification);
    if problem.may_have_several_answers
        && let Some(missing_reason) = verification.several_answers(&problem.content)
    {
        return Ok(BuildOutput::missing_tests(build, missing_reason));
    }

    // Earlier tests are confirmed under the whole time limit, so that a busy machine does not overturn one.
    let mut panel = Panel::new(problem, cpu_ms, verification.references);
    if let Some(earlier) = &problem.earlier
        && let Some(earlier_evidence) = &earlier.evidence
        && !problem.tests_to_confirm.is_empty()
        && !panel.members.is_empty()
        && (earlier.spec.is_some() || earlier_tests_are_valid(problem))
    {
        match confirm(worker, problem, &mut panel)? {
            Confirmation::Upheld { voters } => {
                let tests = problem.tests_to_confirm.clone();
                let evidence = Evidence {
                    references: voters,
                    model_written: panel.rests_on_a_model(&tests),
                    ..earlier_evidence.clone()
                };
                build.tripped = earlier.tripped;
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

    panel.set_time_limit(cpu_ms / TIME_LIMIT_DIVISOR);
    generate(worker, problem, build, panel, cpu_ms)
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
