//! `summary.json`. It is written last, so a run that has it is complete.

use std::collections::{BTreeMap, BTreeSet};

use chrono::NaiveDate;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::record::{GradedSample, Identity};
use crate::judge::Verdict;
use crate::language::MissingTool;
use crate::llm::Tokens;
use crate::problem::{ItemId, ItemInfo, Selection};
use crate::sandbox::{Isolation, Limits};

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Summary {
    #[serde(flatten)]
    pub identity: Identity,
    #[serde(flatten)]
    pub conditions: Conditions,
    #[serde(flatten)]
    pub totals: Totals,
    pub not_graded: NotGraded,
    /// What had to be changed in the requests for the server to answer.
    pub adjustments: Vec<String>,
}

/// What the answers were graded on, and how.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Conditions {
    pub release: String,
    pub release_digest: String,
    pub selection: Selection,
    /// A digest of the answers file, and of the programs that repair started from. Null with neither.
    pub answers: Option<String>,
    /// Only the first so many items were taken.
    pub limit: Option<usize>,
    /// The last day of the model's training data, as the operator gave it.
    pub cutoff: Option<NaiveDate>,
    pub interpreter: String,
    pub limits: Limits,
    pub sandbox: Isolation,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
pub struct Totals {
    /// From 0 to 100: the mean over items of the share of samples that pass. Faults count neither way.
    pub pass_at_1: Option<f64>,
    /// Items with a sample that is not a fault, and the problems that they are of.
    pub items: usize,
    pub problems: usize,
    /// Those of them whose tests rest on model-written references alone.
    pub model_tests: usize,
    /// How many of the scored problems have generated tests that are graded as weak.
    #[serde(default)]
    pub weak_tests: usize,
    pub samples: usize,
    pub verdicts: BTreeMap<Verdict, usize>,
    /// Replies that ended at the cap on tokens. Each also has a verdict.
    pub cut_off: usize,
    pub tokens: Tokens,
    /// In repair, from 0 to 100: the share of failing programs that were mended.
    pub repair_rate: Option<f64>,
    /// The first fault of each item that has one, with its cause.
    pub faults: Vec<String>,
    /// How many samples the answers file grades otherwise, if it has verdicts.
    pub verdicts_differing: Option<usize>,
    /// For each package that the interpreter lacks, how many programs failed for it.
    pub missing_packages: BTreeMap<String, usize>,
    /// For each header that the compiler lacks, how many programs failed for it.
    #[serde(default)]
    pub missing_headers: BTreeMap<String, usize>,
}

/// What had no partner, or was passed over, by id.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
pub struct NotGraded {
    /// Answers to items that the release does not hold.
    pub answers_without_problem: Vec<ItemId>,
    /// Answers to items that the release holds and the run does not take.
    pub answers_outside_selection: Vec<ItemId>,
    pub problems_without_answer: Vec<ItemId>,
    /// Problems in the window that have no hidden tests.
    pub examples_only: Vec<ItemId>,
    /// Function problems whose signature lacks the types that the run's language needs.
    pub other_language: Vec<ItemId>,
}

impl Totals {
    /// `results` has each item's samples together, in the order of `items`.
    pub fn of(items: &[ItemInfo], results: &[GradedSample]) -> Self {
        let (mut totals, mut scores) = (
            Self {
                samples: results.len(),
                ..Self::default()
            },
            Vec::new(),
        );
        let mut problems = BTreeSet::new();
        for (item, samples) in items.iter().zip(results.chunk_by(|a, b| a.id == b.id)) {
            let score = percent(
                samples
                    .iter()
                    .filter_map(GradedSample::passed)
                    .map(f64::from),
            );
            scores.extend(score.map(|score| score / 100.0));
            problems.extend(score.map(|_| &item.problem));
            totals.weak_tests += usize::from(item.weak_tests && score.is_some());
            totals.model_tests += usize::from(item.model_tests && score.is_some());
            let fault = samples.iter().find(|sample| sample.passed().is_none());
            totals.faults.extend(fault.map(|fault| {
                format!(
                    "{} ({})",
                    item.id,
                    fault.outcome.error.as_deref().unwrap_or_default()
                )
            }));
        }
        for GradedSample { outcome, given, .. } in results {
            *totals.verdicts.entry(outcome.verdict).or_default() += 1;
            totals.cut_off += usize::from(given.cut_off);
            totals.tokens.input += given.tokens.unwrap_or_default().input;
            totals.tokens.output += given.tokens.unwrap_or_default().output;
            if let Some(error) = &outcome.error
                && outcome.verdict != Verdict::Fault
            {
                match MissingTool::named_in(error) {
                    Some(MissingTool::Package(name)) => {
                        *totals.missing_packages.entry(name).or_default() += 1
                    }
                    Some(MissingTool::Header(name)) => {
                        *totals.missing_headers.entry(name).or_default() += 1
                    }
                    _ => {}
                }
            }
        }
        let has_verdicts = results
            .iter()
            .any(|result| result.given.passed_in_file.is_some());
        Self {
            items: scores.len(),
            problems: problems.len(),
            pass_at_1: percent(scores.into_iter()),
            repair_rate: percent(
                results
                    .iter()
                    .filter_map(GradedSample::repaired)
                    .map(f64::from),
            ),
            verdicts_differing: has_verdicts
                .then(|| results.iter().filter_map(GradedSample::difference).count()),
            ..totals
        }
    }
}

/// The mean of shares from 0 to 1, as a percentage. It is `None` if there are no shares.
pub fn percent(shares: impl Iterator<Item = f64>) -> Option<f64> {
    let mut sum = 0.0;
    let mut count = 0.0;
    for share in shares {
        sum += share;
        count += 1.0;
    }
    (count > 0.0).then(|| 100.0 * sum / count)
}
