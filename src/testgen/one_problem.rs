//! The build of one problem, from its [`BuildInput`] to its [`BuildOutput`].
//!
//! The known tests and the solutions are verified first, and the references show whether the specification lacks a rule.
//! Then the problem keeps its earlier tests if the references uphold them, and otherwise new tests are generated. Either
//! way, the added inputs join them, and they are held to the known-wrong solutions.

use anyhow::{Result, bail, ensure};

use super::build_input::BuildInput;
use super::build_output::{BuildOutput, distrust_references, reference_times};
use super::confirm::{Confirmation, confirm};
use super::generate::generate;
use super::panel::Panel;
use super::phases::{Phase, Stopwatch};
use super::references::{self, Verification};
use super::suite::Suite;
use super::{added_inputs, inferred_rules, known_wrong};
use crate::judge::Worker;
use crate::language::Language;
use crate::problem::{Build, Evidence, MissingReason, Platform};
use crate::text::Setting;

/// How a problem came by its suite.
struct Obtained {
    suite: Suite,
    evidence: Evidence,
    /// The tests are those that it had before.
    is_confirmed: bool,
}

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
    let panel = Panel::new(
        problem,
        problem.reference_limit_ms(),
        verification.references,
    );
    build.reference_times = reference_times(&panel, &[]);
    if problem.has_whole_official_set && !has_use_for_inputs(&panel) {
        return Ok(BuildOutput::without_tests(build));
    }
    build_suite(worker, build, panel, stopwatch)
}

fn has_use_for_inputs(panel: &Panel) -> bool {
    !panel.problem.added_inputs.is_empty() && !panel.members.is_empty()
}

/// The part of a build that follows once the references are known.
fn build_suite(
    worker: &mut Worker,
    mut build: Build,
    mut panel: Panel,
    stopwatch: &mut Stopwatch,
) -> Result<BuildOutput> {
    let problem = panel.problem;
    stopwatch.enter(worker, Phase::Inferring);
    let inferred_rules = inferred_rules::infer(worker, problem, &mut panel)?;
    let specification = problem.specification.assuming(&inferred_rules)?;
    stopwatch.enter(worker, Phase::WrongPrograms);
    let wrong = known_wrong::gather(worker, problem)?;
    stopwatch.enter(worker, Phase::Confirming);
    let obtained = match keep_earlier(worker, &mut build, &mut panel, &inferred_rules)? {
        Some(kept) => kept,
        None if problem.has_whole_official_set => Ok(Obtained::nothing()),
        None => {
            let targets = Vec::from_iter(wrong.iter().map(|each| &each.target));
            let generated = generate(
                worker,
                &mut build,
                &mut panel,
                &specification,
                &targets,
                stopwatch,
            )?;
            generated.map(|(suite, evidence)| Obtained {
                suite,
                evidence,
                is_confirmed: false,
            })
        }
    };
    let Obtained {
        mut suite,
        mut evidence,
        is_confirmed,
    } = match obtained {
        Ok(obtained) => obtained,
        // An operator's inputs need no specification.
        Err(missing_reason @ MissingReason::Specification { .. }) if has_use_for_inputs(&panel) => {
            build.missing_reason = Some(missing_reason);
            Obtained::nothing()
        }
        Err(missing_reason) => return Ok(BuildOutput::missing_tests(build, missing_reason)),
    };

    stopwatch.enter(worker, Phase::Confirming);
    build.refused_inputs = added_inputs::answer(worker, &mut panel, &mut suite)?;
    if suite.tests.is_empty() {
        return Ok(BuildOutput::without_tests(build));
    }
    stopwatch.enter(worker, Phase::WrongPrograms);
    let mut uncaught = known_wrong::uncaught(worker, problem, &wrong, &suite)?;
    let is_new =
        |each: &&&known_wrong::KnownWrong| !evidence.uncaught_solutions.contains(&each.digest);
    let targets = Vec::from_iter(uncaught.iter().filter(is_new).map(|each| &each.target));
    if is_confirmed && !targets.is_empty() {
        known_wrong::add_killers(
            worker,
            &mut panel,
            &specification,
            &targets,
            &mut suite,
            stopwatch,
        )?;
        uncaught = known_wrong::uncaught(worker, problem, uncaught, &suite)?;
    }
    evidence.uncaught_solutions = uncaught.iter().map(|each| each.digest.clone()).collect();
    evidence.inferred_rules = inferred_rules;
    stopwatch.enter(worker, Phase::Selecting);
    Ok(BuildOutput {
        is_confirmed,
        ..BuildOutput::with_tests(build, &panel, evidence, suite)
    })
}

impl Obtained {
    fn nothing() -> Self {
        Self {
            suite: Suite::default(),
            evidence: Evidence::default(),
            is_confirmed: false,
        }
    }
}

/// `None` if the problem has no tests from a search that could stay, or if the references overturn them.
fn keep_earlier(
    worker: &mut Worker,
    build: &mut Build,
    panel: &mut Panel,
    inferred_rules: &[String],
) -> Result<Option<Result<Obtained, MissingReason>>> {
    let problem = panel.problem;
    let Some((earlier, evidence)) = problem
        .earlier
        .as_ref()
        .and_then(|earlier| Some((earlier, earlier.evidence.as_ref()?)))
    else {
        return Ok(None);
    };
    if problem.tests_to_confirm.is_empty()
        || problem.has_whole_official_set
        || !evidence.was_searched()
        || evidence.inferred_rules != inferred_rules
    {
        return Ok(None);
    }
    // Earlier tests are confirmed under the whole time limit, so that a busy machine does not overturn one.
    panel.set_time_limit(problem.limits_for(Language::DEFAULT).cpu_ms);
    let confirmation = confirm(worker, panel, evidence)?;
    panel.set_time_limit(problem.reference_limit_ms());
    Ok(match confirmation {
        Confirmation::Upheld(suite) => {
            build.tripped = earlier.tripped;
            build.generator_failure = earlier.generator_failure.clone();
            Some(Ok(Obtained {
                suite,
                evidence: evidence.clone(),
                is_confirmed: true,
            }))
        }
        Confirmation::Split(split) => {
            distrust_references(build, &split);
            Some(Err(split))
        }
        Confirmation::Overturned => None,
    })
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
        effort: (problem.effort > 1).then_some(problem.effort),
        ..Build::default()
    }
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
