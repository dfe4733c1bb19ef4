//! Puts the generated tests that a problem already has before its present references.
//!
//! Scores on two releases compare only where the tests are the same, so tests stay for as long as they are upheld.

use anyhow::Result;

use super::job::Job;
use super::panel::{Panel, Vote};
use crate::judge::Worker;
use crate::problem::{Case, MissingReason};
use crate::spec::{Class, Input};

/// A stored test does not say what class of input it was, so its size stands in for that.
const LARGE_BYTES: usize = 2000;

pub enum Confirmation {
    /// With the number of voters who agree on the test where the fewest do.
    Upheld {
        voters: usize,
    },
    Split(MissingReason),
    /// For some test, no reference gives the expected output any more, or a majority gives another.
    Overturned,
}

pub fn confirm(
    worker: &mut Worker,
    job: &Job,
    panel: &mut Panel,
    tests: &[Case],
) -> Result<Confirmation> {
    let mut voters_of_tests = Vec::new();
    for test in tests {
        if job.withdrawn.contains(&test.digest()) {
            continue;
        }
        let class = if test.input.len() < LARGE_BYTES {
            Class::Small
        } else {
            Class::Large
        };
        let input = Input {
            class,
            text: test.input.clone(),
        };
        match panel.vote(worker, &input)? {
            Vote::Agreed { answer, voters } | Vote::Thin { answer, voters } => {
                if !job.accepts(worker, &test.input, &test.output, &answer)? {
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
