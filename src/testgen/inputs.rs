//! The inputs that a search starts from.
//!
//! They come from two sources: the specification, and a generator program that an erratum or a model gave. If the
//! problem has a validator program, it must accept each of them. [`sources`] gathers them into [`Sources`].

use std::collections::HashSet;

use anyhow::Result;
use tracing::warn;

use super::build_input::BuildInput;
use super::problem_spec::ProblemSpec;
use super::validator::{Finding, Sifted, Validator};
use crate::judge::{Program, RunFailure, Trial, Worker};
use crate::problem::{Build, HelperProgram};
use crate::spec::{Class, Generator, Input};

/// How a generator program is run for one class of input.
#[derive(Clone, Copy)]
struct Request {
    class: Class,
    runs: usize,
    /// The size that the program is asked for. It is to keep within the problem's own limits.
    size: usize,
}

#[rustfmt::skip]
const REQUESTS: [Request; 5] = [
    Request { class: Class::Tiny, runs: 60, size: 3 },
    Request { class: Class::Small, runs: 80, size: 10 },
    Request { class: Class::Medium, runs: 20, size: 100 },
    Request { class: Class::Large, runs: 3, size: 2000 },
    Request { class: Class::Largest, runs: 4, size: 1_000_000_000 },
];

/// How many inputs stand for the ordinary ones.
pub const ORDINARY_INPUTS: usize = 100;

/// Valid inputs that have no answers yet, and the means to make more.
pub struct Sources<'a> {
    /// These are all small.
    pub from_spec: Vec<Input>,
    pub from_program: Vec<Input>,
    /// Set if what the specification allows, and the validator accepts, is valid.
    pub generator: Option<Generator<'a>>,
    pub validator: Validator,
}

/// What the specification's inputs showed about the validator.
#[derive(Clone, Copy, PartialEq)]
enum ValidatorTrial {
    /// It rejected some of them, so it checks something.
    Rejected,
    /// It rejected none although they ignore the unread sentences, so it may not check those sentences.
    IgnoredGaps,
    /// There were no inputs, or there was nothing wrong with them.
    Inconclusive,
}

/// Gathers the problem's inputs. The inner error says why there are none. If its generator program fails, that is noted
/// in `build`.
pub fn sources<'a>(
    worker: &mut Worker,
    problem: &BuildInput,
    specification: &'a ProblemSpec,
    seed: u64,
    build: &mut Build,
) -> Result<Result<Sources<'a>, Vec<String>>> {
    let validator = Validator::of(problem);
    for (example, number) in problem.content.examples.iter().zip(1..) {
        let cause = match validator.examine(worker, &example.input)? {
            Finding::Valid => continue,
            Finding::Invalid => format!("the validator rejects example {number}"),
            Finding::Failed { cause, .. } => {
                format!("the validator fails on example {number} ({cause})")
            }
        };
        return Ok(Err(vec![cause]));
    }

    let mut sources = Sources {
        from_spec: Vec::new(),
        from_program: Vec::new(),
        generator: None,
        validator,
    };
    let mut causes = Vec::new();
    let trial = sources.add_from_spec(worker, problem, specification, seed, &mut causes)?;
    if let Some(generator) = &problem.helpers.generator {
        if sources.may_use_generator(worker, problem, trial)? {
            build.generator_failure =
                sources.add_from_program(worker, problem, &program_of(generator))?;
            causes.extend(build.generator_failure.clone());
        } else {
            let cause = "a model's generator needs a validator that is seen to reject something";
            causes.push(cause.to_owned());
        }
    }
    if sources.from_spec.is_empty() && sources.from_program.is_empty() {
        return Ok(Err(causes));
    }
    Ok(Ok(sources))
}

pub fn program_of(helper: &HelperProgram) -> Program {
    Program::new(helper.language, &helper.source).cached()
}

impl<'a> Sources<'a> {
    /// Small inputs of every class, which no search has chosen.
    pub fn ordinary_sample(&self) -> Vec<Input> {
        let all = self.from_spec.iter().chain(&self.from_program);
        let mut small = Vec::from_iter(all.filter(|input| input.class < Class::Large));
        fastrand::Rng::with_seed(0).shuffle(&mut small);
        small.into_iter().take(ORDINARY_INPUTS).cloned().collect()
    }

    /// Adds the specification's small inputs, if they can be trusted. What stands in the way is added to `causes`.
    fn add_from_spec(
        &mut self,
        worker: &mut Worker,
        problem: &BuildInput,
        specification: &'a ProblemSpec,
        seed: u64,
        causes: &mut Vec<String>,
    ) -> Result<ValidatorTrial> {
        let gaps = specification.gaps();
        let has_gaps = !gaps.is_empty();
        causes.extend(gaps);
        let has_validator = problem.helpers.validator.is_some();
        if specification.check_examples().is_err() || (has_gaps && !has_validator) {
            return Ok(ValidatorTrial::Inconclusive);
        }

        let mut generator = specification.generator_with_seed(seed);
        let inputs = match generator.small() {
            Ok(inputs) => inputs,
            Err(error) => {
                causes.push(format!("{error:#}"));
                return Ok(ValidatorTrial::Inconclusive);
            }
        };
        let count = inputs.len();
        let Sifted {
            accepted,
            has_rejected,
            failure,
        } = self.validator.sift(worker, inputs)?;
        if let Some(failure) = failure {
            warn!("{}: {failure}", problem.id);
            causes.push(failure);
        } else if accepted.is_empty() {
            causes.push("the validator rejects every input".to_owned());
        }

        let trial = if has_rejected {
            ValidatorTrial::Rejected
        } else if has_gaps {
            ValidatorTrial::IgnoredGaps
        } else {
            ValidatorTrial::Inconclusive
        };
        // A validator stands in for the unread sentences only once it has been seen to tell inputs apart by them.
        if trial == ValidatorTrial::IgnoredGaps {
            causes.push(format!(
                "the validator rejects none of the {count} inputs that were made without those sentences, so nothing shows that it checks them"
            ));
        } else {
            self.from_spec = accepted;
            self.generator = Some(generator);
        }
        Ok(trial)
    }

    /// The operator's generator is trusted. A model's needs a validator that has been seen to reject something.
    fn may_use_generator(
        &self,
        worker: &mut Worker,
        problem: &BuildInput,
        trial: ValidatorTrial,
    ) -> Result<bool> {
        if !problem.has_generator_by_model {
            return Ok(true);
        }
        match trial {
            ValidatorTrial::Rejected => Ok(true),
            ValidatorTrial::IgnoredGaps => Ok(false),
            ValidatorTrial::Inconclusive => self
                .validator
                .rejects_damaged_examples(worker, &problem.content.examples),
        }
    }

    /// Adds the new and valid inputs that a generator program prints, and gives its first failure.
    fn add_from_program(
        &mut self,
        worker: &mut Worker,
        problem: &BuildInput,
        generator: &Program,
    ) -> Result<Option<String>> {
        let GeneratorOutput {
            mut inputs,
            mut failures,
        } = run_generator(worker, problem, generator)?;
        let mut seen: HashSet<String> = self
            .from_spec
            .iter()
            .map(|input| input.text.clone())
            .collect();
        inputs.retain(|input| seen.insert(input.text.clone()));

        let has_new_inputs = !inputs.is_empty();
        let sifted = self.validator.sift(worker, inputs)?;
        if has_new_inputs && sifted.accepted.is_empty() {
            let rejects_all = || "the validator rejects every input of the generator".to_owned();
            failures.push(sifted.failure.unwrap_or_else(rejects_all));
        }
        self.from_program = sifted.accepted;
        Ok(failures.into_iter().next())
    }
}

/// What came of all the runs of a generator program.
struct GeneratorOutput {
    /// The inputs that the specification allows, or all of them if it cannot be used.
    inputs: Vec<Input>,
    /// What went wrong. A crash comes first, since it explains the most.
    failures: Vec<String>,
}

/// Runs a generator program for each of the [`REQUESTS`], with seeds that count up from 1, until it crashes.
fn run_generator(
    worker: &mut Worker,
    problem: &BuildInput,
    generator: &Program,
) -> Result<GeneratorOutput> {
    let specification = &problem.specification;
    let is_spec_usable = specification.check_examples().is_ok();
    let mut inputs = Vec::new();
    let mut failures = Vec::new();
    let requests = REQUESTS
        .into_iter()
        .flat_map(|request| std::iter::repeat_n(request, request.runs));
    for (Request { class, size, .. }, seed) in requests.zip(1..) {
        let request = format!("{seed} {size}\n");
        let trial = Trial::new(None, request.as_bytes(), worker.limits());
        let run = worker.run(generator, trial)?;
        let printed = match run.result {
            Ok(printed) => printed,
            Err(RunFailure { verdict, error, .. }) => {
                failures.insert(
                    0,
                    format!("the generator failed on seed {seed}: {verdict}: {error}"),
                );
                break;
            }
        };
        let Ok(mut text) = String::from_utf8(printed) else {
            failures.push("the generator prints bytes that are not UTF-8".to_owned());
            continue;
        };
        if text.trim().is_empty() {
            failures.push(format!("the generator prints nothing for seed {seed}"));
            continue;
        }
        if problem.content.function.is_some() {
            text = text.trim().to_owned();
        }
        if is_spec_usable && let Err(error) = specification.spec.check_text(&text) {
            failures.push(format!("an input of the generator is not valid: {error:#}"));
            continue;
        }
        inputs.push(Input { class, text });
    }
    Ok(GeneratorOutput { inputs, failures })
}
