//! Generates new tests for one problem.
//!
//! Candidate inputs pass the [`Sanitizer`] and go before the [`Panel`]. Those that it agrees on become [`AgreedTest`]s,
//! which are tried against wrong programs, and the most useful of them are kept.

use std::time::Duration;

use anyhow::Result;

use super::build_input::BuildInput;
use super::build_output::BuildOutput;
use super::inputs::{self, Candidates};
use super::kills::{self, MutantScore};
use super::panel::{Panel, Vote};
use super::runner::Answer;
use super::sanitize::Sanitizer;
use super::select::{self, AgreedTest};
use crate::judge::{Program, Worker};
use crate::problem::{Build, Case, Evidence, MissingReason};
use crate::spec::{Class, Input};

/// How many small inputs go before the whole panel.
const SHORTLIST_LENGTH: usize = 130;
/// A reference that takes this long on every example, such as one that sieves first, starts slowly.
const SLOW_START: Duration = Duration::from_millis(150);
/// How many of the known tests are timed to find that out.
const TIMED_TESTS: usize = 3;
/// A reference that starts slowly is run on no more than this many small inputs, and gets no mutants.
const MOST_INPUTS_AFTER_SLOW_START: usize = SHORTLIST_LENGTH / 3;

/// Completes `build`, which so far says which solutions are verified. The panel must not be empty. The inputs keep to
/// `inferred_rules` too, and wrong programs are run with `cpu_ms`.
pub fn generate(
    worker: &mut Worker,
    problem: &BuildInput,
    mut build: Build,
    mut panel: Panel,
    mut sanitizer: Sanitizer,
    inferred_rules: Vec<String>,
    cpu_ms: u64,
) -> Result<BuildOutput> {
    let narrowed;
    let mut specification = &problem.specification;
    if !inferred_rules.is_empty() {
        narrowed = specification.assuming(&inferred_rules)?;
        specification = &narrowed;
    }
    let mut candidates = match inputs::candidates(worker, problem, specification, &mut build)? {
        Ok(candidates) => candidates,
        Err(causes) => return Ok(lacks_specification(build, causes)),
    };

    let mut small = candidates.take_small();
    if let Some(tripped) = sanitizer.drop_tripping_small(worker, &mut small)? {
        if small.is_empty() {
            return Ok(lacks_specification(build, vec![tripped.to_string()]));
        }
        build.tripped = Some(tripped);
    }

    let is_quick = starts_quickly(worker, problem, panel.first_program())?;
    let small = shortlist(worker, &mut panel, small, is_quick)?;
    let agreed = match vote_on_all(worker, &mut panel, small, candidates, &mut sanitizer)? {
        Ok(agreed) => agreed,
        Err(missing_reason) => return Ok(BuildOutput::split(build, missing_reason)),
    };
    if agreed.is_empty() {
        let detail = "its solutions crash or are too slow on every generated input";
        return Ok(BuildOutput::lacks_solution(build, detail));
    }

    let mut agreed = select::varied_first(agreed, |test| (test.class, &test.case.output));
    kills::try_wrong_programs(worker, problem, &panel, &mut agreed, cpu_ms)?;
    let mut mutants = MutantScore::default();
    if is_quick {
        mutants = kills::try_mutants(worker, problem, panel.first_program(), &mut agreed)?;
    }
    keep_best(problem, build, &panel, agreed, &mutants, inferred_rules)
}

fn lacks_specification(build: Build, causes: Vec<String>) -> BuildOutput {
    BuildOutput::missing_tests(build, MissingReason::Specification { causes })
}

fn starts_quickly(worker: &mut Worker, problem: &BuildInput, program: &Program) -> Result<bool> {
    let function = problem.content.function.as_ref();
    let mut is_quick = false;
    for test in problem.known_tests.iter().take(TIMED_TESTS) {
        let run = worker.run(program, function, test.input.as_bytes(), None)?;
        if run.cpu < SLOW_START {
            is_quick = true;
        }
    }
    Ok(is_quick)
}

/// An input with the first reference's answer to it, which is empty if it gave none.
struct AnsweredInput {
    input: Input,
    answer: String,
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
        inputs.len().div_ceil(MOST_INPUTS_AFTER_SLOW_START).max(1)
    };
    let mut answered = Vec::new();
    for input in inputs.into_iter().step_by(step) {
        let answer = match panel.first_answer(worker, &input)? {
            Answer::Given(answer) => answer,
            // The others may still agree where the first fails.
            _ if panel.members.len() > 1 => String::new(),
            _ => continue,
        };
        answered.push(AnsweredInput { input, answer });
    }
    let mut answered = select::varied_first(answered, |each| (each.input.class, &each.answer));
    answered.truncate(SHORTLIST_LENGTH);
    let mut shortlist: Vec<Input> = answered.into_iter().map(|each| each.input).collect();
    shortlist.sort_by_key(|input| (input.class > Class::Small, input.text.len()));
    Ok(shortlist)
}

/// Has the panel vote on the small inputs, and then on the large ones among the candidates. Large inputs take long to
/// make, so they are made only once the small ones are agreed on. The inner error describes a split.
fn vote_on_all(
    worker: &mut Worker,
    panel: &mut Panel,
    small: Vec<Input>,
    candidates: Candidates,
    sanitizer: &mut Sanitizer,
) -> Result<Result<Vec<AgreedTest>, MissingReason>> {
    let mut agreed = Vec::new();
    if let Some(split) = vote_on(worker, panel, small, &mut agreed)? {
        return Ok(Err(split));
    }
    let large = candidates.into_large(worker)?;
    let large = sanitizer.keep_large(worker, large)?;
    if let Some(split) = vote_on(worker, panel, large, &mut agreed)? {
        return Ok(Err(split));
    }
    Ok(Ok(agreed))
}

/// Adds the inputs that the panel agrees on to `agreed`. It stops at the first input that splits the panel, and
/// describes that split.
fn vote_on(
    worker: &mut Worker,
    panel: &mut Panel,
    inputs: Vec<Input>,
    agreed: &mut Vec<AgreedTest>,
) -> Result<Option<MissingReason>> {
    for input in inputs {
        match panel.vote(worker, &input)? {
            Vote::Agreed { answer, voters } => agreed.push(AgreedTest {
                class: input.class,
                case: Case {
                    input: input.text,
                    output: answer,
                },
                voters,
                kills: false,
            }),
            Vote::TooFewAnswers { .. } | Vote::Unanswered => {}
            Vote::Split(missing_reason) => return Ok(Some(missing_reason)),
        }
    }
    Ok(None)
}

/// Chooses among the agreed tests, and records the evidence for those that are kept.
fn keep_best(
    problem: &BuildInput,
    build: Build,
    panel: &Panel,
    agreed: Vec<AgreedTest>,
    mutants: &MutantScore,
    inferred_rules: Vec<String>,
) -> Result<BuildOutput> {
    let kept = select::keep(agreed)?;
    let Some(fewest_voters) = kept.iter().map(|test| test.voters).min() else {
        return Ok(BuildOutput::lacks_solution(
            build,
            "every generated test is too large to keep",
        ));
    };
    let tests: Vec<Case> = kept.into_iter().map(|test| test.case).collect();
    let evidence = Evidence {
        references: fewest_voters,
        mutants: mutants.compiled,
        mutants_killed: mutants.share_killed(),
        model_written: panel.rests_on_a_model(&tests),
        inferred_rules,
        ..Evidence::default()
    };
    Ok(BuildOutput::with_tests(
        problem, build, panel, evidence, tests,
    ))
}
