//! A problem's validator program, which says whether an input is valid.
//!
//! It accepts by exiting with 0. It rejects by exiting with another status, by a failed assertion, or by an exception
//! that it raises itself. A crash or a time-out says nothing: the input is not used, and the validator has not been seen
//! to check anything.

use anyhow::Result;

use super::build_input::BuildInput;
use super::inputs::program_of;
use crate::judge::{Program, Trial, Verdict, Worker};
use crate::language::Ending;
use crate::problem::Case;
use crate::spec::Input;
use crate::text::excerpt;

/// After this many time-outs, the remaining inputs are not tried.
const MOST_TIME_OUTS: usize = 3;
/// How much of a crash's error goes into a message.
const LONGEST_ERROR: usize = 160;

/// A problem that has none accepts every input.
pub struct Validator(pub Option<Program>);

pub enum Finding {
    Valid,
    Invalid,
    /// It gave no answer.
    Failed {
        verdict: Verdict,
        cause: String,
    },
}

/// What came of trying it on many inputs.
#[derive(Default)]
pub struct Sifted {
    pub accepted: Vec<Input>,
    pub has_rejected: bool,
    /// How it first gave no answer.
    pub failure: Option<String>,
}

impl Validator {
    pub fn of(problem: &BuildInput) -> Self {
        Self(problem.helpers.validator.as_ref().map(program_of))
    }

    pub fn examine(&self, worker: &mut Worker, input: &str) -> Result<Finding> {
        let Some(program) = &self.0 else {
            return Ok(Finding::Valid);
        };
        let run = worker.run(program, Trial::new(None, input.as_bytes(), worker.limits()))?;
        let read_ending = program
            .toolchain
            .language
            .descriptor()
            .references
            .read_ending;
        // A thread that fails leaves the status at 0, so the error is read whatever the status is.
        let (verdict, error, exit_status) = match run.result {
            Ok(_) => (Verdict::RuntimeError, run.stderr, Some(0)),
            Err(failure) => (failure.verdict, failure.error, failure.exit_status),
        };
        Ok(
            match (verdict, read_ending(&program.source, &error), exit_status) {
                (Verdict::RuntimeError, None, Some(0)) => Finding::Valid,
                (Verdict::RuntimeError, None, Some(_)) => Finding::Invalid,
                (Verdict::RuntimeError, Some(Ending::Meant), _) => Finding::Invalid,
                _ => {
                    let last_line = error.trim().lines().next_back().unwrap_or_default();
                    let cause = format!("{verdict}: {}", excerpt(last_line, LONGEST_ERROR));
                    Finding::Failed { verdict, cause }
                }
            },
        )
    }

    pub fn accepts(&self, worker: &mut Worker, input: &str) -> Result<bool> {
        Ok(matches!(self.examine(worker, input)?, Finding::Valid))
    }

    pub fn sift(&self, worker: &mut Worker, inputs: Vec<Input>) -> Result<Sifted> {
        let mut sifted = Sifted::default();
        let mut time_outs = 0;
        for input in inputs {
            if time_outs == MOST_TIME_OUTS {
                break;
            }
            match self.examine(worker, &input.text)? {
                Finding::Valid => sifted.accepted.push(input),
                Finding::Invalid => sifted.has_rejected = true,
                Finding::Failed { verdict, cause } => {
                    sifted.failure.get_or_insert(format!(
                        "the validator gives no answer on some inputs ({cause})"
                    ));
                    time_outs += usize::from(verdict == Verdict::TimeLimit);
                }
            }
        }
        Ok(sifted)
    }

    /// Tries examples with absurd numbers or letters, for when the specification gives no input that it rejects.
    pub fn rejects_damaged_examples(&self, worker: &mut Worker, examples: &[Case]) -> Result<bool> {
        for Case { input, .. } in examples {
            let huge_numbers =
                input.replace(|next: char| next.is_ascii_digit(), "99999999999999999999");
            let foreign_letters = input.replace(|next: char| next.is_ascii_alphabetic(), "~");
            for damaged in [huge_numbers, foreign_letters] {
                if matches!(self.examine(worker, &damaged)?, Finding::Invalid) {
                    return Ok(true);
                }
            }
        }
        Ok(false)
    }
}
