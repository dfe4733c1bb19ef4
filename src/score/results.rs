//! The form that results take in memory, wherever they were read from.
//!
//! A [`ModelResults`] holds one [`ItemResult`] for each item that a model answered. An item is a problem, or one of
//! several questions that were derived from a problem.

use anyhow::{Result, ensure};
use chrono::NaiveDate;
use schemars::JsonSchema;
use serde::Serialize;

use crate::judge::Outcome;
use crate::problem::{Difficulty, ItemId, Platform, ProblemId, Scenario, Selection};
use crate::run::Summary;
use crate::text::{Setting, display_as_serde};

/// What a model was asked to do. Results are ranked against each other only within one category.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Category {
    pub scenario: Scenario,
    /// The model was asked to reason before it answered ("chain of thought").
    pub cot: bool,
}

/// Where results come from. Each origin has its own prompts, tests and grader.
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

/// One model's results in one category, from one source.
pub struct ModelResults {
    pub model: String,
    pub category: Category,
    pub origin: Origin,
    /// The name of the file or folder that the results were read from.
    pub source: String,
    /// The last day of the model's training data, as claimed.
    pub cutoff: Option<NaiveDate>,
    /// The day that the model came out.
    pub released: Option<NaiveDate>,
    pub items: Vec<ItemResult>,
    /// Only results that were read from a run's folder have one.
    pub summary: Option<Summary>,
}

/// How one model did on one item.
pub struct ItemResult {
    pub id: ItemId,
    /// The problem that the item comes from. The statistics treat the items of one problem as one observation.
    pub problem: ProblemId,
    pub title: String,
    pub platform: Platform,
    pub difficulty: Option<Difficulty>,
    pub day: NaiveDate,
    /// The share of the samples that passed, from 0 to 1.
    pub score: f64,
    /// Whether each sample passed. Empty where only the score was published.
    pub passes: Vec<bool>,
    /// In our own repair runs, whether each failing program was mended.
    pub repairs: Vec<bool>,
    /// The item's tests rest on model-written references alone.
    pub model_tests: bool,
    /// The item's generated tests are graded as weak.
    pub weak_tests: bool,
    /// Empty unless the item was read from a run's folder. Unlike `passes`, this includes samples that hit a fault.
    pub samples: Vec<Sample>,
}

/// One answer of a model, and how it was graded.
pub struct Sample {
    pub outcome: Outcome,
    pub answer: String,
}

impl ItemResult {
    /// Whether the selection takes this item. An item of unknown difficulty fails any filter on difficulty.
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

impl ModelResults {
    /// A label for the conditions that the results were made under: a run's release digest, or else the origin.
    /// Results with different labels had different prompts, tests or graders.
    pub fn conditions(&self) -> String {
        match &self.summary {
            Some(summary) => summary.conditions.release_digest.clone(),
            None => self.origin.to_string(),
        }
    }

    /// The items that the selection takes.
    pub fn items_in(&self, selection: &Selection) -> Vec<&ItemResult> {
        self.items
            .iter()
            .filter(|item| item.is_in(selection))
            .collect()
    }
}

/// Splits results into one slice for each category. They must be sorted by category, as the loader leaves them.
pub fn by_category(all: &[ModelResults]) -> impl Iterator<Item = &[ModelResults]> {
    all.chunk_by(|a, b| a.category == b.category)
}

/// The share of samples that passed, or 0 if there are none.
pub fn share_passed(passes: &[bool]) -> f64 {
    let passed = passes.iter().filter(|passed| **passed).count();
    passed as f64 / passes.len().max(1) as f64
}

/// Fails if the selection takes nothing, with a message that says what the results do hold.
pub fn ensure_any_selected(all: &[ModelResults], selection: &Selection) -> Result<()> {
    let items = || all.iter().flat_map(|results| &results.items);
    ensure!(
        selection.difficulties.is_empty() || items().any(|item| item.difficulty.is_some()),
        "the results give no difficulty; {} takes it from a release",
        Setting("release")
    );
    let first = items().map(|item| item.day).min().unwrap_or_default();
    let last = items().map(|item| item.day).max().unwrap_or_default();
    ensure!(
        items().any(|item| item.is_in(selection)),
        "no problem is selected: the results have problems from {first} to {last}"
    );
    Ok(())
}
