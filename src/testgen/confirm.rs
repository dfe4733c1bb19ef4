//! Asks the present references about the generated tests that a problem already has.
//!
//! Scores on two releases compare only where the tests are the same, so tests stay for as long as they are upheld. The
//! [`Panel`] votes on each test again, and the [`Confirmation`] says whether all of them stand.

use anyhow::Result;

use super::build_input::BuildInput;
use super::panel::{Panel, Standing, Vote};
use crate::judge::Worker;
use crate::problem::{Case, MissingReason};
use crate::spec::{Class, Input};

/// A stored test does not say what class of input it was, so one of this size or more is taken to be large.
const LARGE_BYTES: usize = 2000;

pub enum Confirmation {
    /// Every test stands. `voters` is the number who agree on the test where the fewest do.
    Upheld { voters: usize },
    /// The references disagree on some test, with no clear majority.
    Split(MissingReason),
    /// For some test, no reference gives the expected output any more, or a majority gives another.
    Overturned,
}

/// Has the panel vote on the problem's `tests_to_confirm`, up to the first that does not stand.
pub fn confirm(
    worker: &mut Worker,
    problem: &BuildInput,
    panel: &mut Panel,
) -> Result<Confirmation> {
    let mut voters_of_tests = Vec::new();
    for test in &problem.tests_to_confirm {
        if problem.is_withdrawn(test) {
            continue;
        }
        match panel.vote(worker, &input_of(test), Standing::Kept)? {
            Vote::Agreed { answer, voters } | Vote::TooFewAnswers { answer, voters } => {
                if !problem.accepts(worker, &test.input, &test.output, &answer)? {
                    return Ok(Confirmation::Overturned);
                }
                voters_of_tests.push(voters);
            }
            Vote::Unanswered => return Ok(Confirmation::Overturned),
            Vote::Split(missing_reason) => return Ok(Confirmation::Split(missing_reason)),
        }
    }
    Ok(Confirmation::Upheld {
        voters: voters_of_tests.into_iter().min().unwrap_or(0),
    })
}

fn input_of(test: &Case) -> Input {
    let class = if test.input.len() < LARGE_BYTES {
        Class::Small
    } else {
        Class::Large
    };
    Input {
        class,
        text: test.input.clone(),
    }
}
