//! Statistics over runs, and over LiveCodeBench's published results. Nothing here runs a program.

pub mod compare;
pub mod contamination;
mod load;
mod models;
mod published;
mod stats;
mod table;

use chrono::NaiveDate;
use schemars::JsonSchema;
use serde::Serialize;

pub use load::{Inputs, load};
pub use stats::Estimate;
pub use table::{Score, table};

use crate::judge::Outcome;
use crate::problem::{Difficulty, ItemId, Platform, ProblemId, Scenario, Selection};
use crate::run::Summary;
use crate::text::display_as_serde;

/// One model's results in one scenario, from one source.
pub struct Entry {
    pub model: String,
    pub scenario: Scenario,
    pub cot: bool,
    pub origin: Origin,
    /// The name of its file or folder.
    pub source: String,
    /// The last day of its training data, as claimed.
    pub cutoff: Option<NaiveDate>,
    /// The day that the model came out.
    pub released: Option<NaiveDate>,
    pub rows: Vec<Row>,
    pub summary: Option<Summary>,
}

/// Each has its own prompts, tests and grader.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Origin {
    Contestbench,
    /// An `*_eval_all.json` file.
    LivecodebenchRun,
    /// A `performances_*.json` file.
    LivecodebenchLeaderboard,
}

display_as_serde!(Origin);

/// One item's result.
pub struct Row {
    pub id: ItemId,
    /// Items of one problem are one cluster.
    pub problem: ProblemId,
    pub title: String,
    pub platform: Platform,
    pub difficulty: Option<Difficulty>,
    pub day: NaiveDate,
    /// From 0 to 1.
    pub score: f64,
    /// Whether each sample passed. Empty where only the score was published.
    pub passes: Vec<bool>,
    /// In our own repair runs, whether each failing program was mended.
    pub repairs: Vec<bool>,
    pub model_tests: bool,
    pub weak_tests: bool,
    /// For our own runs: each sample's outcome and answer, faults too.
    pub samples: Vec<(Outcome, String)>,
}

impl Row {
    pub fn is_in(&self, selection: &Selection) -> bool {
        let has_difficulty = selection.difficulties.is_empty()
            || self
                .difficulty
                .is_some_and(|own| selection.difficulties.contains(&own));
        selection.has_day(self.day)
            && selection.has_platform(self.platform)
            && has_difficulty
            && !(selection.exclude_model_tests && self.model_tests)
            && !(selection.exclude_weak_tests && self.weak_tests)
    }
}

impl Entry {
    /// Entries are ranked and compared only within this.
    pub fn field(&self) -> (Scenario, bool) {
        (self.scenario, self.cot)
    }

    /// Results with different footings had different prompts, tests or graders.
    pub fn footing(&self) -> String {
        self.summary.as_ref().map_or_else(
            || self.origin.to_string(),
            |summary| summary.conditions.release_digest.clone(),
        )
    }

    fn rows_in(&self, selection: &Selection) -> Vec<&Row> {
        self.rows
            .iter()
            .filter(|row| row.is_in(selection))
            .collect()
    }
}

/// Fails if the selection takes nothing, and says what there is.
fn check_window(entries: &[Entry], selection: &Selection) -> anyhow::Result<()> {
    let rows = || entries.iter().flat_map(|entry| &entry.rows);
    let (first, last) = rows()
        .map(|row| row.day)
        .min()
        .zip(rows().map(|row| row.day).max())
        .unwrap_or_default();
    anyhow::ensure!(
        selection.difficulties.is_empty() || rows().any(|row| row.difficulty.is_some()),
        "the results give no difficulty; --release takes it from a release"
    );
    anyhow::ensure!(
        rows().any(|row| row.is_in(selection)),
        "no problem is selected: the results have problems from {first} to {last}"
    );
    Ok(())
}
