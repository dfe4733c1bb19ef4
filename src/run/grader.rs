//! Hands a run's answers to the judge, and gathers their outcomes.

use std::collections::BTreeMap;
use std::sync::Arc;

use anyhow::Result;

use super::evaluation::Evaluation;
use super::items::PlannedItem;
use super::samples::Sample;
use crate::io::progress::Step;
use crate::judge::{Batch, Judge, Outcome, Submission};
use crate::language::Language;
use crate::release::Release;
use crate::scenario::Item;

/// A sample's place in a run. Both numbers count from 0.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Position {
    pub item: usize,
    pub sample: usize,
}

pub type Outcomes = BTreeMap<Position, Outcome>;

/// An answer that cannot be graded, as when its tests are damaged, is an error that ends the run.
pub struct Grader<'a> {
    release: &'a Release,
    language: Language,
    judge: &'a Judge,
    all_tests: bool,
    batch: Batch<'a, Position>,
    outcomes: Outcomes,
    progress: Step<'a>,
}

impl<'a> Grader<'a> {
    pub fn for_evaluation(
        evaluation: &'a Evaluation,
        judge: &'a Judge,
        progress: Step<'a>,
    ) -> Self {
        Self::new(
            &evaluation.release,
            evaluation.identity.language,
            judge,
            progress,
        )
    }

    pub fn new(
        release: &'a Release,
        language: Language,
        judge: &'a Judge,
        progress: Step<'a>,
    ) -> Self {
        Self {
            release,
            language,
            judge,
            all_tests: false,
            batch: judge.batch(),
            outcomes: Outcomes::new(),
            progress,
        }
    }

    pub fn with_all_tests(self, all_tests: bool) -> Self {
        Self { all_tests, ..self }
    }

    /// Takes all of an item's answers at once, so that its tests are read once. An answer that comes with no language
    /// is in the run's own.
    pub fn submit<'b>(
        &mut self,
        item: Item,
        answers: impl Iterator<Item = (Position, Option<Language>, &'b str)>,
    ) {
        let task = Arc::new(item.task(self.release));
        let time_limit = item
            .problem()
            .and_then(|problem| self.release.time_limit_of(problem));
        let answers: Vec<_> = answers.collect();
        for language in Language::all() {
            let mut programs = Vec::new();
            for (position, own, answer) in &answers {
                if own.unwrap_or(self.language) == language {
                    programs.push((*position, item.program(answer)));
                }
            }
            self.batch.submit(Submission {
                task: task.clone(),
                language,
                limits: self.judge.limits_for(time_limit, language),
                all_tests: self.all_tests,
                programs,
            });
        }
    }

    /// An item goes to the judge once none of its samples is still to be asked for. `item` is its place in the run.
    pub fn submit_if_complete(&mut self, item: usize, planned: &PlannedItem) {
        let mut answers = Vec::new();
        for (sample, state) in planned.samples.iter().enumerate() {
            match state {
                Sample::ToAsk { .. } => return,
                Sample::Answered(answer) => answers.push((
                    Position { item, sample },
                    answer.language,
                    answer.text.as_str(),
                )),
                Sample::Fault { .. } => {}
            }
        }
        self.submit(planned.item, answers.into_iter());
    }

    /// Takes in the outcomes that have arrived, without waiting for more.
    pub fn catch_up(&mut self) -> Result<()> {
        while let Some((position, outcome)) = self.batch.ready() {
            self.record(position, outcome?);
        }
        Ok(())
    }

    /// Waits for every outcome.
    pub fn finish(mut self) -> Result<Outcomes> {
        while let Some((position, outcome)) = self.batch.wait() {
            self.record(position, outcome?);
        }
        Ok(self.outcomes)
    }

    fn record(&mut self, position: Position, outcome: Outcome) {
        self.outcomes.insert(position, outcome);
        self.progress.advance();
    }
}
