//! Finds the inputs on which a C++ reference has undefined behaviour.
//!
//! Given an invalid input, a Python program usually crashes, but a C++ program reads past an array and prints a number.
//! That number must not become an expected output, so C++ references are also run in a build that traps such slips.

use anyhow::Result;

use super::job::Job;
use super::panel::{Answer, Panel, Runner};
use super::references::program_of;
use crate::judge::Worker;
use crate::language::Variant;
use crate::spec::Input;

/// Each costs one more compilation.
const MOST_CHECKED_REFERENCES: usize = 2;
/// An input that takes longer in the unoptimised build goes unchecked.
const CPU_MS: u64 = 1000;

pub struct Sanitizer<'a> {
    job: &'a Job,
    runners: Vec<Runner>,
}

/// What the checked references did with one input. One that ran out of time did neither.
#[derive(Default)]
struct Outcome {
    some_tripped: bool,
    some_answered: bool,
}

impl<'a> Sanitizer<'a> {
    /// A reference that trips on an example is left out: it would trip on valid inputs too.
    pub fn new(worker: &mut Worker, job: &'a Job, panel: &Panel) -> Result<Self> {
        let mut runners = Vec::new();
        for member in &panel.members {
            if member.solution.language.descriptor().checked.is_none()
                || runners.len() == MOST_CHECKED_REFERENCES
            {
                continue;
            }
            let program = program_of(member.solution).under(Variant::Checked);
            let examples = &job.content.examples;
            if worker
                .first_failure(&job.content, &program, examples, None)?
                .is_none()
            {
                runners.push(Runner::new(program));
            }
        }
        Ok(Self { job, runners })
    }

    /// The small inputs on which no reference trips.
    pub fn keep_small(&mut self, worker: &mut Worker, inputs: Vec<Input>) -> Result<Vec<Input>> {
        let mut kept = Vec::new();
        for input in inputs {
            if !self.check(worker, &input)?.some_tripped {
                kept.push(input);
            }
        }
        Ok(kept)
    }

    /// The large inputs on which no reference trips, or which one answers without tripping. Right programs often overflow
    /// in values that they never use, and the one that answered will have its say in the vote.
    pub fn keep_large(&mut self, worker: &mut Worker, inputs: Vec<Input>) -> Result<Vec<Input>> {
        let mut kept = Vec::new();
        for input in inputs {
            let outcome = self.check(worker, &input)?;
            if !outcome.some_tripped || outcome.some_answered {
                kept.push(input);
            }
        }
        Ok(kept)
    }

    fn check(&mut self, worker: &mut Worker, input: &Input) -> Result<Outcome> {
        let mut outcome = Outcome::default();
        for runner in &mut self.runners {
            match runner.answer(worker, self.job, input, CPU_MS)? {
                Answer::Crashed => outcome.some_tripped = true,
                Answer::Given(_) => outcome.some_answered = true,
                Answer::OverLimit | Answer::Unusable => {}
            }
        }
        Ok(outcome)
    }
}
