//! Finds the inputs on which a C++ reference has undefined behaviour.
//!
//! Given an invalid input, a Python program usually crashes, but a C++ program reads past an array and prints a number.
//! That number must not become an expected output, so C++ references are also run in a build that traps such slips.

use anyhow::Result;

use super::generate::Input;
use super::job::Job;
use super::panel::{Answer, Panel, Runner};
use super::references::program_of;
use crate::judge::{Toolchain, Worker};
use crate::problem::Language;

/// Each costs one more compilation.
const MOST_CHECKED_REFERENCES: usize = 2;
/// An input that takes longer in the unoptimised build goes unchecked.
const CPU_MS: u64 = 1000;

pub struct Sanitizer<'a> {
    job: &'a Job,
    runners: Vec<Runner>,
}

impl<'a> Sanitizer<'a> {
    /// A reference that trips on an example is left out: it would trip on valid inputs too.
    pub fn new(worker: &mut Worker, job: &'a Job, panel: &Panel) -> Result<Self> {
        let mut runners = Vec::new();
        for member in &panel.members {
            if member.solution.language != Language::Cpp || runners.len() == MOST_CHECKED_REFERENCES
            {
                continue;
            }
            let program = program_of(member.solution).under(Toolchain::CheckedCpp);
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
            if self.count_trips(worker, &input)? == 0 {
                kept.push(input);
            }
        }
        Ok(kept)
    }

    /// The large inputs on which not every reference trips. Right programs often overflow in values that they never use.
    pub fn keep_large(&mut self, worker: &mut Worker, inputs: Vec<Input>) -> Result<Vec<Input>> {
        let mut kept = Vec::new();
        for input in inputs {
            if self.runners.is_empty() || self.count_trips(worker, &input)? < self.runners.len() {
                kept.push(input);
            }
        }
        Ok(kept)
    }

    fn count_trips(&mut self, worker: &mut Worker, input: &Input) -> Result<usize> {
        let mut trips = 0;
        for runner in &mut self.runners {
            if matches!(
                runner.answer(worker, self.job, input, CPU_MS)?,
                Answer::Crashed
            ) {
                trips += 1;
            }
        }
        Ok(trips)
    }
}
