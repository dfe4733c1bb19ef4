//! Turns candidate inputs into tests, by putting them before the panel.
//!
//! An input on which the references split is dropped, since a wrong test is worse than a missing one. If they split on
//! many ordinary inputs too, one of them is plainly wrong or several answers are right, and the problem gets no tests.

use std::cmp::Reverse;

use anyhow::Result;

use super::panel::{Panel, Standing, Vote};
use super::search::{Candidate, words_of};
use crate::judge::Worker;
use crate::problem::{Case, MissingReason, Purpose};
use crate::spec::{Class, Input};

/// The most tests that the search gives one problem.
const MOST_TESTS: usize = 100;
/// The most that those may take up when compressed.
const MOST_BYTES: usize = 10 << 20;
/// The level of zstd at which that size is measured.
const COMPRESSION_LEVEL: i32 = 3;
/// Splits are rare while they are on at most one in so many ordinary small inputs, and on at most half of the large ones by
/// their length. Many inputs of middling size must not hide that the references split on all the largest.
const ORDINARY_INPUTS_FOR_A_SPLIT: usize = 20;

/// An input with the answer that the panel agreed on.
pub struct AgreedTest {
    pub case: Case,
    pub purpose: Option<Purpose>,
    /// The model whose program it was found against.
    pub found_in: Option<String>,
    /// How many voters gave the answer. `None` for a withdrawn test, about which nobody is asked.
    pub voters: Option<usize>,
    /// How many mutants and wrong programs it was the first to catch.
    pub kills: usize,
}

#[derive(Default)]
pub struct Suite {
    pub tests: Vec<AgreedTest>,
    /// One for each input that was dropped because the references split on it.
    pub splits: Vec<MissingReason>,
    /// The length of all the large inputs that were voted on, and of those among them with a split.
    large_bytes: usize,
    split_bytes: usize,
}

impl Suite {
    /// Adds the first `count` of the candidates that the panel agrees on.
    pub fn add(
        &mut self,
        worker: &mut Worker,
        panel: &mut Panel,
        candidates: Vec<Candidate>,
        count: usize,
    ) -> Result<()> {
        let most = self.tests.len().saturating_add(count);
        for Candidate {
            input,
            purpose,
            kills,
        } in candidates
        {
            if self.tests.len() == most {
                break;
            }
            if panel.trips_on(worker, &input)? {
                continue;
            }
            if let Vote::Agreed { answer, voters } = self.vote(worker, panel, &input)? {
                self.tests.push(AgreedTest {
                    case: Case {
                        input: input.text,
                        output: answer,
                    },
                    purpose: Some(purpose),
                    found_in: None,
                    voters: Some(voters),
                    kills,
                });
            }
        }
        Ok(())
    }

    /// The panel's vote on an input that is to be kept. A split is noted.
    pub fn vote(&mut self, worker: &mut Worker, panel: &mut Panel, input: &Input) -> Result<Vote> {
        let vote = panel.vote(worker, input, Standing::Kept)?;
        let is_large = input.class >= Class::Large;
        let bytes = if is_large { input.text.len() } else { 0 };
        self.large_bytes += bytes;
        if let Vote::Split(missing_reason) = &vote {
            self.split_bytes += bytes;
            self.splits.push(missing_reason.clone());
        }
        Ok(vote)
    }

    /// The first split, unless there are none or they are rare enough to drop. `ordinary` are small inputs that were made
    /// at random, since a search seeks out the rare ones.
    pub fn fatal_split(
        &self,
        worker: &mut Worker,
        panel: &mut Panel,
        ordinary: &[Input],
    ) -> Result<Option<MissingReason>> {
        let Some(first) = self.splits.first() else {
            return Ok(None);
        };
        if let Some(split) = self.splits.iter().find(|split| !may_be_dropped(split)) {
            return Ok(Some(split.clone()));
        }
        let mut is_common = 2 * self.split_bytes > self.large_bytes || self.tests.is_empty();
        let mut splits = 0;
        for input in ordinary {
            if !is_common && !panel.trips_on(worker, input)? {
                let vote = panel.vote(worker, input, Standing::Candidate)?;
                splits += usize::from(matches!(vote, Vote::Split(_)));
                is_common = splits * ORDINARY_INPUTS_FOR_A_SPLIT > ordinary.len();
            }
        }
        Ok(is_common.then(|| first.clone()))
    }

    /// Drops the last tests that do not fit the limits on number and size. The rest are put in the order in which they are to
    /// run: those that kill the most first, and otherwise the smallest.
    pub fn trim_and_order(&mut self) -> Result<()> {
        let plain_size = |test: &AgreedTest| test.case.input.len() + test.case.output.len();
        let all_fit = self.tests.iter().map(plain_size).sum::<usize>() <= MOST_BYTES;
        let mut total_bytes = 0;
        for test in std::mem::take(&mut self.tests) {
            let bytes = if all_fit {
                plain_size(&test)
            } else {
                compressed_size(&test.case.input)? + compressed_size(&test.case.output)?
            };
            if self.tests.len() < MOST_TESTS && total_bytes + bytes <= MOST_BYTES {
                total_bytes += bytes;
                self.tests.push(test);
            }
        }
        self.tests
            .sort_by_key(|test| (Reverse(test.kills), test.case.input.len()));
        Ok(())
    }
}

/// A checker that refuses every answer is broken. And answers with the same words in another order suggest that the order is
/// free, which would make tests wrong on which the references happen to agree.
fn may_be_dropped(split: &MissingReason) -> bool {
    let MissingReason::Agreement { answers, .. } = split else {
        return false;
    };
    let sorted_words = |(answer, _): &(String, String)| {
        let mut words = Vec::from_iter(words_of(answer).map(str::to_owned));
        words.sort_unstable();
        words
    };
    let mut pairs = answers.windows(2);
    pairs.all(|pair| sorted_words(&pair[0]) != sorted_words(&pair[1]))
}

fn compressed_size(text: &str) -> Result<usize> {
    Ok(zstd::bulk::compress(text.as_bytes(), COMPRESSION_LEVEL)?.len())
}
