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
use crate::problem::SanitizerTrips;
use crate::spec::Input;

/// Each checked reference costs one more compilation.
const MOST_CHECKED_REFERENCES: usize = 2;
/// An input that takes longer under the checked toolchain, which does not optimise, goes unchecked.
const CPU_MS: u64 = 1000;

/// A few of a panel's references, under the checked toolchain.
pub struct Sanitizer<'a> {
    problem: &'a BuildInput,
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
    pub fn new(worker: &mut Worker, problem: &'a BuildInput, panel: &Panel) -> Result<Self> {
        let mut runners = Vec::new();
        for member in &panel.members {
            if runners.len() == MOST_CHECKED_REFERENCES {
                break;
            }
            if member.solution.language.descriptor().checked.is_none() {
                continue;
            }
            let program = program_of(member.solution).under(Variant::Checked);
            let content = &problem.content;
            let failure = worker.first_failure(content, &program, &content.examples, None)?;
            if failure.is_none() {
                runners.push(Runner::new(program));
            }
        }
        Ok(Self { problem, runners })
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

    fn check(&mut self, worker: &mut Worker, input: &Input) -> Result<Outcome> {
        let mut outcome = Outcome::default();
        for runner in &mut self.runners {
            match runner.answer(worker, self.problem, input, CPU_MS)? {
                Answer::Crashed => outcome.some_tripped = true,
                Answer::Given(_) => outcome.some_answered = true,
                Answer::OverLimit | Answer::Unusable => {}
            }
        }
        Ok(outcome)
    }
}
