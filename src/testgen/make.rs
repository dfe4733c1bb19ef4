//! One problem's tests: verify its solutions, generate inputs, agree on outputs, and keep the strongest.

use std::time::Duration;

use anyhow::{Result, bail};

use super::confirm::{Confirmation, confirm};
use super::job::Job;
use super::panel::{Answer, Panel, Vote};
use super::references::{self, Verification};
use super::sanitize::Sanitizer;
use super::select::{self, Agreed};
use super::specified::seed_of;
use super::strength::graded;
use super::{inputs, mutants};
use crate::judge::{Program, Worker};
use crate::problem::{Build, Case, Evidence, MissingReason, Rejection, SanitizerTrips};
use crate::spec::{Class, Input};

/// How many small inputs go before the whole panel.
const POOL: usize = 130;
/// A reference must answer in this share of the time limit, so that a slower right program still passes.
const SPARE: u64 = 3;
/// A reference that takes longer than this on every example, such as one that sieves first, gets few inputs.
const SLOW_START: Duration = Duration::from_millis(150);
const MUTANT_MS: u64 = 600;

pub struct Made {
    pub build: Build,
    pub tests: Vec<Case>,
    /// The tests are those that the problem had before.
    pub is_confirmed: bool,
}

impl Made {
    fn without_tests(build: Build, missing_reason: Option<MissingReason>) -> Self {
        Self {
            build: Build {
                missing_reason,
                ..build
            },
            tests: Vec::new(),
            is_confirmed: false,
        }
    }
}

pub fn make(worker: &mut Worker, job: &Job, cpu_ms: u64) -> Result<Made> {
    let verification = references::verify(worker, job)?;
    refuse_to_lose_references(job, &verification)?;
    let several_answers = verification
        .several_answers(&job.content)
        .filter(|_| job.may_have_several_answers);
    let Verification {
        references,
        rejected,
        ..
    } = verification;
    let build = Build {
        verified: references
            .iter()
            .map(|reference| reference.solution.digest())
            .collect(),
        rejected,
        recipe: Some(job.recipe.clone()),
        spec: Some(job.specified.spec.to_string()),
        helpers: job.helpers.digest(),
        ..Build::default()
    };
    if several_answers.is_some() {
        return Ok(Made::without_tests(build, several_answers));
    }

    if let Some(earlier) = job.earlier.as_ref()
        && let Some(evidence) = &earlier.evidence
        && !job.tests_to_confirm.is_empty()
        && !references.is_empty()
        && (earlier.spec.is_some() || are_valid(job, &job.tests_to_confirm))
    {
        // The whole time limit applies here, so that a busy machine does not overturn a test.
        let mut panel = Panel::new(job, cpu_ms, references);
        return match confirm(worker, job, &mut panel, &job.tests_to_confirm)? {
            Confirmation::Upheld { voters } => {
                let evidence = Evidence {
                    references: voters,
                    model_written: panel.rests_on_a_model(&job.tests_to_confirm),
                    ..evidence.clone()
                };
                let build = Build {
                    tripped: earlier.tripped,
                    ..build
                };
                let made = with_tests(job, build, &panel, evidence, job.tests_to_confirm.clone());
                Ok(Made {
                    is_confirmed: true,
                    ..made
                })
            }
            Confirmation::Split(missing_reason) => Ok(split(build, missing_reason)),
            Confirmation::Overturned => generate(
                worker,
                job,
                build,
                panel.with_time_limit(cpu_ms / SPARE),
                cpu_ms,
            ),
        };
    }
    generate(
        worker,
        job,
        build,
        Panel::new(job, cpu_ms / SPARE, references),
        cpu_ms,
    )
}

/// Whether tests that were built from an unrecorded specification are valid under the present one. Those of an erratum's
/// or a model's generator never rested on the statement being read in full.
fn are_valid(job: &Job, tests: &[Case]) -> bool {
    let specified = &job.specified;
    if job.helpers.generator.is_some() && specified.check_examples().is_err() {
        return true;
    }
    let is_trusted = specified.gaps().is_empty()
        || job.helpers.generator.is_some() && job.helpers.validator.is_none();
    let is_valid = |test: &Case| {
        job.withdrawn.contains(&test.digest()) || specified.spec.check_text(&test.input).is_ok()
    };
    is_trusted && tests.iter().all(is_valid)
}

/// A reference that cannot run on this host today has not been shown to be wrong, and its tests must not go with it.
fn refuse_to_lose_references(job: &Job, verification: &Verification) -> Result<()> {
    let Some(earlier) = &job.earlier else {
        return Ok(());
    };
    for rejection in &verification.rejected {
        let may_be_the_hosts_fault = rejection.missing.is_some()
            || job.has_other_tools && !verification.wrong_answers.contains(&rejection.solution);
        if may_be_the_hosts_fault && earlier.verified.contains(&rejection.solution) {
            bail!(
                "its last build is kept, because its reference {:.12} no longer runs here ({}); --force builds without it",
                rejection.solution,
                rejection.cause
            );
        }
    }
    Ok(())
}

fn generate(
    worker: &mut Worker,
    job: &Job,
    mut build: Build,
    mut panel: Panel,
    cpu_ms: u64,
) -> Result<Made> {
    let no_solution = |detail: &str| {
        Some(MissingReason::Solution {
            detail: detail.to_owned(),
        })
    };
    // Tests that rest on a model alone would take such a problem out of the scores that exclude them. With no
    // reference at all, no model should be asked for one either.
    let has_only_a_model = panel.members.is_empty() || panel.is_model_written();
    if job.room == 0 || job.has_only_official_tests && has_only_a_model {
        return Ok(Made::without_tests(build, None));
    }
    if job.solutions.is_empty() {
        return Ok(Made::without_tests(
            build,
            no_solution("it has no solution"),
        ));
    }
    if panel.members.is_empty() {
        let missing_reason = no_solution("none of its solutions passes the known tests");
        return Ok(Made::without_tests(build, missing_reason));
    }
    let mut candidates = match inputs::candidates(worker, job)? {
        Ok(candidates) => candidates,
        Err(causes) => {
            return Ok(Made::without_tests(
                build,
                Some(MissingReason::Specification { causes }),
            ));
        }
    };

    let (small, mut large): (Vec<_>, Vec<_>) = std::mem::take(&mut candidates.inputs)
        .into_iter()
        .partition(|input| input.class < Class::Large);
    let mut sanitizer = Sanitizer::new(worker, job, &panel)?;
    let small_count = small.len();
    let small = sanitizer.keep_small(worker, small)?;
    if small.len() < small_count {
        let tripped = SanitizerTrips {
            inputs: small_count - small.len(),
            of: small_count,
        };
        if small.is_empty() {
            let causes = vec![tripped.to_string()];
            return Ok(Made::without_tests(
                build,
                Some(MissingReason::Specification { causes }),
            ));
        }
        build.tripped = Some(tripped);
    }

    let is_quick = starts_quickly(worker, job, &panel.members[0].runner.program)?;
    let mut agreed = Vec::new();
    let pool = shortlist(worker, &mut panel, small, is_quick)?;
    if let Some(missing_reason) = agree(worker, &mut panel, pool, &mut agreed)? {
        return Ok(split(build, missing_reason));
    }
    large.extend(candidates.large(worker)?);
    let large = sanitizer.keep_large(worker, large)?;
    if let Some(missing_reason) = agree(worker, &mut panel, large, &mut agreed)? {
        return Ok(split(build, missing_reason));
    }
    if agreed.is_empty() {
        let missing_reason =
            no_solution("its solutions crash or are too slow on every generated input");
        return Ok(Made::without_tests(build, missing_reason));
    }

    let mut agreed = select::varied_first(agreed, |test| (test.class, &test.case.output));
    let wrong = references::wrong_programs(worker, job)?;
    let outvoted = panel.outvoted.iter().map(|member| &member.runner.program);
    for program in wrong.iter().chain(outvoted) {
        kill(worker, job, program, &mut agreed, Class::Largest, cpu_ms)?;
    }
    let mut killed = Vec::new();
    if is_quick {
        killed = kill_mutants(worker, job, &panel.members[0].runner.program, &mut agreed)?;
    }

    let kept = select::keep(agreed, job.room)?;
    let Some(references) = kept.iter().map(|test| test.references).min() else {
        return Ok(Made::without_tests(
            build,
            no_solution("every generated test is too large to keep"),
        ));
    };
    let killed_count = killed.iter().filter(|is_killed| **is_killed).count();
    let tests: Vec<Case> = kept.into_iter().map(|test| test.case).collect();
    let evidence = Evidence {
        references,
        mutants: killed.len(),
        mutants_killed: (!killed.is_empty()).then(|| killed_count as f64 / killed.len() as f64),
        model_written: panel.rests_on_a_model(&tests),
        ..Evidence::default()
    };
    Ok(with_tests(job, build, &panel, evidence, tests))
}

/// One side of a split is wrong, and nothing says which, so no solution stays verified.
fn split(mut build: Build, missing_reason: MissingReason) -> Made {
    build.verified.clear();
    Made::without_tests(build, Some(missing_reason))
}

fn with_tests(
    job: &Job,
    mut build: Build,
    panel: &Panel,
    evidence: Evidence,
    tests: Vec<Case>,
) -> Made {
    strike_outvoted(&mut build, panel);
    for member in &panel.members {
        if tests.iter().any(|test| member.crashed_on(&test.input)) {
            strike(
                &mut build,
                member.solution.digest(),
                "it gives no answer on a generated test",
            );
        }
    }
    build.evidence = Some(graded(evidence, &job.specified.spec, &tests));
    Made {
        build,
        tests,
        is_confirmed: false,
    }
}

fn strike_outvoted(build: &mut Build, panel: &Panel) {
    for member in &panel.outvoted {
        strike(
            build,
            member.solution.digest(),
            "the other references outvote it on a generated input",
        );
    }
}

/// Moves a solution from the verified to the rejected.
fn strike(build: &mut Build, solution: String, cause: &str) {
    build.verified.retain(|verified| *verified != solution);
    build.rejected.push(Rejection {
        solution,
        cause: cause.to_owned(),
        missing: None,
    });
}

fn starts_quickly(worker: &mut Worker, job: &Job, program: &Program) -> Result<bool> {
    let runs = job.known.iter().take(3).map(|case| {
        Ok(worker
            .run(
                program,
                job.content.function.as_ref(),
                case.input.as_bytes(),
                None,
            )?
            .cpu)
    });
    Ok(runs
        .collect::<Result<Vec<_>>>()?
        .iter()
        .any(|cpu| *cpu < SLOW_START))
}

/// The small inputs that the first reference gives the most varied answers to, smallest first.
fn shortlist(
    worker: &mut Worker,
    panel: &mut Panel,
    inputs: Vec<Input>,
    is_quick: bool,
) -> Result<Vec<Input>> {
    let step = if is_quick {
        1
    } else {
        inputs.len().div_ceil(POOL / 3).max(1)
    };
    let mut answered = Vec::new();
    for input in inputs.into_iter().step_by(step) {
        match panel.first_answer(worker, &input)? {
            Answer::Given(answer) => answered.push((input, answer)),
            // The others may still agree where the first fails.
            _ if panel.members.len() > 1 => answered.push((input, String::new())),
            _ => {}
        }
    }
    let mut pool: Vec<_> = select::varied_first(answered, |(input, answer)| (input.class, answer))
        .into_iter()
        .take(POOL)
        .map(|(input, _)| input)
        .collect();
    pool.sort_by_key(|input| (input.class > Class::Small, input.text.len()));
    Ok(pool)
}

/// Adds the inputs that the panel agrees on, up to one that splits it.
fn agree(
    worker: &mut Worker,
    panel: &mut Panel,
    inputs: Vec<Input>,
    agreed: &mut Vec<Agreed>,
) -> Result<Option<MissingReason>> {
    for input in inputs {
        match panel.vote(worker, &input)? {
            Vote::Agreed { answer, voters } => agreed.push(Agreed {
                class: input.class,
                case: Case {
                    input: input.text,
                    output: answer,
                },
                references: voters,
                kills: false,
            }),
            Vote::Thin { .. } | Vote::Unanswered => {}
            Vote::Split(missing_reason) => return Ok(Some(missing_reason)),
        }
    }
    Ok(None)
}

/// Says for each mutant of the program that compiles whether some test kills it.
fn kill_mutants(
    worker: &mut Worker,
    job: &Job,
    program: &Program,
    tests: &mut [Agreed],
) -> Result<Vec<bool>> {
    let language = program.toolchain.language;
    let count = language.descriptor().mutants;
    let mut killed = Vec::new();
    for source in mutants::of(language, &program.source, count, seed_of(&job.id)) {
        let mutant = Program::new(language, source).under(program.toolchain.variant);
        killed.extend(kill(worker, job, &mutant, tests, Class::Small, MUTANT_MS)?);
    }
    Ok(killed)
}

/// Marks a test that the program fails, among those up to `largest`, and says whether any test kills it.
/// `None` if it does not compile.
fn kill(
    worker: &mut Worker,
    job: &Job,
    program: &Program,
    tests: &mut [Agreed],
    largest: Class,
    cpu_ms: u64,
) -> Result<Option<bool>> {
    let mut order: Vec<_> = tests
        .iter_mut()
        .filter(|test| test.class <= largest)
        .collect();
    order.sort_by_key(|test| (!test.kills, test.class >= Class::Large));
    let smallest = job
        .content
        .examples
        .iter()
        .min_by_key(|example| example.input.len());
    let failed = worker.first_failure(
        &job.content,
        program,
        smallest
            .into_iter()
            .chain(order.iter().map(|test| &test.case)),
        Some(cpu_ms),
    )?;
    if let Some(place) = failed.and_then(|place| place.checked_sub(smallest.iter().count())) {
        order[place].kills = true;
    }
    Ok(program.compiles().then_some(failed.is_some()))
}
