//! A problem's candidate inputs: from its specification, and from a generator and a validator that were written for it.

use std::collections::HashSet;

use anyhow::Result;
use tracing::warn;

use super::job::Job;
use crate::judge::{Program, RunFailure, Worker};
use crate::problem::HelperProgram;
use crate::spec::{Class, Generator, Input};

/// How often a generator is run for each class, and the size that it is asked for.
const ASKED: [(Class, usize, usize); 5] = [
    (Class::Tiny, 60, 3),
    (Class::Small, 80, 10),
    (Class::Medium, 20, 100),
    (Class::Large, 3, 2000),
    (Class::Largest, 4, 1_000_000_000),
];

pub struct Candidates<'a> {
    pub inputs: Vec<Input>,
    /// Large inputs take long to make, so they wait until the small ones have been agreed on.
    generator: Option<Generator<'a>>,
    validator: Option<Program>,
}

fn program(helper: &HelperProgram) -> Program {
    Program::new(helper.language, &helper.source).cached()
}

/// The inner error is why there are none.
pub fn candidates<'a>(
    worker: &mut Worker,
    job: &'a Job,
) -> Result<Result<Candidates<'a>, Vec<String>>> {
    let mut found = Candidates {
        inputs: Vec::new(),
        generator: None,
        validator: job.helpers.validator.as_ref().map(program),
    };
    for (example, number) in job.content.examples.iter().zip(1..) {
        if !is_accepted(worker, found.validator.as_ref(), &example.input)? {
            return Ok(Err(vec![format!("the validator rejects example {number}")]));
        }
    }

    let mut causes = job.specified.gaps();
    let has_gaps = !causes.is_empty();
    let is_usable = job.specified.check_examples().is_ok();
    let mut has_rejected = false;
    if is_usable && (!has_gaps || found.validator.is_some()) {
        let mut generator = job.specified.generator();
        match generator.small() {
            Ok(inputs) => {
                let count = inputs.len();
                found.inputs = found.accepted(worker, inputs)?;
                found.generator = Some(generator);
                has_rejected = found.inputs.len() < count;
                causes.extend(
                    found
                        .inputs
                        .is_empty()
                        .then(|| "the validator rejects every input".to_owned()),
                );
            }
            Err(error) => causes.push(format!("{error:#}")),
        }
    }
    // A validator stands in for the unread sentences only once it has been seen to tell inputs apart by them.
    let is_idle = has_gaps && found.generator.is_some() && !has_rejected;
    if is_idle {
        causes.push(format!(
            "the validator accepts all {} inputs that were made without those sentences, so nothing shows that it checks them",
            found.inputs.len()
        ));
        found.inputs.clear();
        found.generator = None;
    }

    if let Some(generator) = job.helpers.generator.as_ref().map(program) {
        if job.has_generator_by_model
            && (is_idle || !has_rejected && !found.rejects_damaged_examples(worker, job)?)
        {
            causes.push(
                "a model's generator needs a validator that is seen to reject something".to_owned(),
            );
        } else {
            causes.extend(found.add_from_program(worker, job, &generator, is_usable)?);
        }
    }
    found.inputs.sort_by_key(|input| input.class);
    Ok(if found.inputs.is_empty() {
        Err(causes)
    } else {
        Ok(found)
    })
}

/// With no validator, every input is accepted.
fn is_accepted(worker: &mut Worker, validator: Option<&Program>, input: &str) -> Result<bool> {
    match validator {
        Some(validator) => Ok(worker
            .run(validator, None, input.as_bytes(), None)?
            .result
            .is_ok()),
        None => Ok(true),
    }
}

impl Candidates<'_> {
    fn accepted(&self, worker: &mut Worker, inputs: Vec<Input>) -> Result<Vec<Input>> {
        let mut accepted = Vec::new();
        for input in inputs {
            if is_accepted(worker, self.validator.as_ref(), &input.text)? {
                accepted.push(input);
            }
        }
        Ok(accepted)
    }

    /// Where no specification gives inputs to try a validator on, an example with absurd numbers or letters does.
    fn rejects_damaged_examples(&self, worker: &mut Worker, job: &Job) -> Result<bool> {
        for example in &job.content.examples {
            let huge = example
                .input
                .replace(|next: char| next.is_ascii_digit(), "99999999999999999999");
            let foreign = example
                .input
                .replace(|next: char| next.is_ascii_alphabetic(), "~");
            for damaged in [huge, foreign] {
                if !is_accepted(worker, self.validator.as_ref(), &damaged)? {
                    return Ok(true);
                }
            }
        }
        Ok(false)
    }

    /// Adds the valid inputs that a generator prints, and gives the first thing that went wrong.
    fn add_from_program(
        &mut self,
        worker: &mut Worker,
        job: &Job,
        generator: &Program,
        checks_spec: bool,
    ) -> Result<Option<String>> {
        let mut seen: HashSet<String> =
            self.inputs.iter().map(|input| input.text.clone()).collect();
        let mut printed = Vec::new();
        let mut failures = Vec::new();
        let requests = ASKED
            .into_iter()
            .flat_map(|(class, count, size)| std::iter::repeat_n((class, size), count));
        for ((class, size), seed) in requests.zip(1..) {
            let run = worker.run(generator, None, format!("{seed} {size}\n").as_bytes(), None)?;
            let text = match run.result.map(String::from_utf8) {
                Ok(Ok(text)) if job.content.function.is_some() => text.trim().to_owned(),
                Ok(Ok(text)) => text,
                Ok(Err(_)) => {
                    failures.push("the generator prints bytes that are not UTF-8".to_owned());
                    continue;
                }
                Err(RunFailure { verdict, error, .. }) => {
                    failures.insert(
                        0,
                        format!("the generator failed on seed {seed}: {verdict}: {error}"),
                    );
                    break;
                }
            };
            if checks_spec && let Err(error) = job.specified.spec.check_text(&text) {
                failures.push(format!("an input of the generator is not valid: {error:#}"));
            } else if seen.insert(text.clone()) {
                printed.push(Input { class, text });
            }
        }
        let has_printed = !printed.is_empty();
        let accepted = self.accepted(worker, printed)?;
        if has_printed && accepted.is_empty() {
            failures.push("the validator rejects every input of the generator".to_owned());
        }
        self.inputs.extend(accepted);
        let first = failures.into_iter().next();
        if let Some(failure) = &first {
            warn!("{}: {failure}", job.id);
        }
        Ok(first)
    }

    pub fn large(&mut self, worker: &mut Worker) -> Result<Vec<Input>> {
        match &mut self.generator {
            Some(generator) => {
                generator.large(|input| is_accepted(worker, self.validator.as_ref(), input))
            }
            None => Ok(Vec::new()),
        }
    }
}
