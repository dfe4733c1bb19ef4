//! Finds the inputs on which a reference has undefined behaviour.
//!
//! Given an invalid input, a program in the default language usually crashes. In a language that does not check bounds,
//! it may read past an array and print a number, and that number must not become an expected output. So the
//! [`Sanitizer`] also runs such references under the checked toolchain, where they crash instead. That is called
//! *tripping*.

use anyhow::Result;

use super::build_input::BuildInput;
use super::panel::Panel;
use super::references::program_of;
use super::runner::{Answer, Runner};
use crate::judge::Worker;
use crate::language::Variant;
use crate::problem::{SanitizerTrips, Solution};
use crate::spec::Input;

/// Each checked reference costs one more compilation.
const MOST_CHECKED_REFERENCES: usize = 2;
/// An input that takes longer under the checked toolchain, which does not optimise, goes unchecked.
const CPU_MS: u64 = 1000;

/// A few of a panel's references, under the checked toolchain.
pub struct Sanitizer<'a> {
    problem: &'a BuildInput,
    /// The references that have a checked toolchain, best first.
    solutions: Vec<&'a Solution>,
    /// They are compiled when the first input comes, since many builds never get that far.
    runners: Option<Vec<Runner>>,
}

/// What the checked references did with one input. One that ran out of time did neither.
#[derive(Default)]
struct Outcome {
    some_tripped: bool,
    some_answered: bool,
}

impl<'a> Sanitizer<'a> {
    pub fn new(problem: &'a BuildInput, panel: &Panel<'a>) -> Self {
        let mut solutions: Vec<_> = panel.members.iter().map(|member| member.solution).collect();
        solutions.retain(|solution| solution.language.descriptor().checked.is_some());
        Self {
            problem,
            solutions,
            runners: None,
        }
    }

    /// A reference that trips on an example is left out: it would trip on valid inputs too.
    fn make_runners(&self, worker: &mut Worker) -> Result<Vec<Runner>> {
        let mut runners = Vec::new();
        for solution in &self.solutions {
            if runners.len() == MOST_CHECKED_REFERENCES {
                break;
            }
            let program = program_of(solution).under(Variant::Checked);
            let content = &self.problem.content;
            let failure = worker.first_failure(content, &program, &content.examples, None)?;
            if failure.is_none() {
                runners.push(Runner::new(program));
            }
        }
        Ok(runners)
    }

    /// Drops the small inputs on which any reference trips. If there were such inputs, it says how many.
    pub fn drop_tripping_small(
        &mut self,
        worker: &mut Worker,
        inputs: &mut Vec<Input>,
    ) -> Result<Option<SanitizerTrips>> {
        let total = inputs.len();
        for input in std::mem::take(inputs) {
            if !self.check(worker, &input)?.some_tripped {
                inputs.push(input);
            }
        }
        if inputs.len() == total {
            return Ok(None);
        }
        Ok(Some(SanitizerTrips {
            inputs: total - inputs.len(),
            of: total,
        }))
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

    /// A time-out here is not held against a later input.
    pub fn trips_on(&mut self, worker: &mut Worker, input: &Input) -> Result<bool> {
        let outcome = self.check(worker, input)?;
        self.runners
            .iter_mut()
            .flatten()
            .for_each(Runner::forget_time_outs);
        Ok(outcome.some_tripped)
    }

    fn check(&mut self, worker: &mut Worker, input: &Input) -> Result<Outcome> {
        if self.runners.is_none() {
            self.runners = Some(self.make_runners(worker)?);
        }
        let mut outcome = Outcome::default();
        for runner in self.runners.iter_mut().flatten() {
            match runner.answer(worker, self.problem, input, CPU_MS)? {
                Answer::Crashed => outcome.some_tripped = true,
                Answer::Given(_) => outcome.some_answered = true,
                Answer::OverLimit | Answer::Unusable => {}
            }
        }
        Ok(outcome)
    }
}
