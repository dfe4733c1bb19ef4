//! `summary.json`. It is written last, so a run that has it is complete.

use std::collections::{BTreeMap, BTreeSet};

use chrono::NaiveDate;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::doubts::Doubt;
use super::record::{GradedSample, Identity};
use crate::judge::Verdict;
use crate::language::{Language, MissingTool};
use crate::llm::PolicyBlock;
use crate::problem::{ItemId, ItemInfo, Price, ProblemId, Selection, Tokens};
use crate::release::answers::Generator;
use crate::sandbox::{Isolation, Limits};

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Summary {
    #[serde(flatten)]
    pub identity: Identity,
    #[serde(flatten)]
    pub conditions: Conditions,
    #[serde(flatten)]
    pub totals: Totals,
    /// The model's price when the run was graded.
    #[serde(default)]
    pub price: Option<Price>,
    /// What the replies in the results cost, in US dollars. Null without a price, or if the server did not count the
    /// tokens of them all.
    #[serde(default)]
    pub cost: Option<f64>,
    /// The same for all the replies that the run has had, which include failed tries and replies that are no longer used.
    #[serde(default)]
    pub spent: Option<f64>,
    pub not_graded: NotGraded,
    /// What had to be changed in the requests for the server to answer.
    pub adjustments: Vec<String>,
    /// The servers that the replies came from, without credentials.
    #[serde(default)]
    pub addresses: BTreeSet<String>,
    /// In repair, whose programs the run starts from, if that is known.
    #[serde(default)]
    pub generator: Option<Generator>,
    /// Set if the answers or the programs to repair are from an earlier run.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub inherited: Option<Inherited>,
    /// How many selected items the run does not take. `missing.jsonl` lists them. Null if that was not recorded.
    #[serde(default)]
    pub missing: Option<usize>,
    /// Signs that the set-up, and not the model, may have decided the score.
    #[serde(default)]
    pub doubts: Vec<Doubt>,
    /// A digest of the items and the verdicts, by which an edit is noticed. Null if none was recorded.
    #[serde(default)]
    pub results_digest: Option<String>,
}

/// What an earlier run settled for a run that is made from it.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Inherited {
    /// What both runs select.
    pub selection: Selection,
    /// The prompt and feedback that the answers were made with, if they are that run's.
    pub asking: BTreeMap<String, String>,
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
    /// Unless this is empty, only these problems or items were taken.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub only_problems: Vec<ProblemId>,
    /// The last day of the model's training data, as the operator gave it.
    pub cutoff: Option<NaiveDate>,
    /// The languages of the file's answers, if any of them is not in the run's own.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub languages: Vec<Language>,
    /// The interpreter or compiler of each language.
    pub interpreter: String,
    pub limits: Limits,
    /// Set if each problem had its own time limit, in the place of the one in `limits`. Each result has its limit.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub own_time_limits: Option<OwnTimeLimits>,
    /// Each program was run on all tests, and its result has `passed` and `total`.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub all_tests: bool,
    pub sandbox: Isolation,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct OwnTimeLimits {
    /// How many times as long programs took on the host as on the standard one. A merged run has its first part's.
    pub host_scale: f64,
    /// The limit on waiting was the one in `limits`, and not each problem's time limit.
    pub has_fixed_wall_limit: bool,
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
    /// How many of them have no hidden tests.
    #[serde(default)]
    pub examples_only: usize,
    pub samples: usize,
    pub verdicts: BTreeMap<Verdict, usize>,
    /// Replies that ended at the cap on tokens. Each also has a verdict.
    pub cut_off: usize,
    /// Samples of an older run that were asked for again, because their first reply was cut off under a lower cap.
    #[serde(default)]
    pub asked_again: usize,
    /// Faults that are a provider's filter stopping the prompt or the reply.
    #[serde(default)]
    pub filtered: usize,
    /// Faults that are replies which the provider marked as refusals.
    #[serde(default)]
    pub refused: usize,
    /// How many replies ended for each of the provider's reasons.
    #[serde(default)]
    pub finish_reasons: BTreeMap<String, usize>,
    /// Wrong answers that made a checker program crash.
    #[serde(default)]
    pub checker_crashes: usize,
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

/// The ids of the answers and the problems that the run leaves out, by cause.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
pub struct NotGraded {
    /// Answers to items that the release does not hold.
    pub answers_without_problem: Vec<ItemId>,
    /// Answers to items that the release holds and the run does not take.
    pub answers_outside_selection: Vec<ItemId>,
    pub problems_without_answer: Vec<ItemId>,
    /// Ids in the file of messages that the release does not hold.
    #[serde(default)]
    pub prompts_without_problem: Vec<ItemId>,
    /// Selected items that the file of messages lacks.
    #[serde(default)]
    pub problems_without_prompt: Vec<ItemId>,
    /// Problems in the window that have no hidden tests.
    pub examples_only: Vec<ItemId>,
    /// Problems in the window whose tests are weak.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub weak_tests: Vec<ItemId>,
    /// Function problems that the language cannot answer, or whose signature lacks the types that it needs.
    pub other_language: Vec<ItemId>,
    /// Items whose answers were made for something else than the release has under their id, with the cause.
    #[serde(default)]
    pub contradicted: BTreeMap<ItemId, String>,
}

impl Summary {
    /// The languages that its programs are in.
    pub fn languages(&self) -> &[Language] {
        match &self.conditions.languages[..] {
            [] => std::slice::from_ref(&self.identity.language),
            several => several,
        }
    }
}

impl Totals {
    /// `results` has each item's samples together, in the order of `items`.
    pub fn of(items: &[ItemInfo], results: &[GradedSample]) -> Self {
        let mut totals = Self {
            samples: results.len(),
            ..Self::default()
        };
        let mut shares_passing = Vec::new();
        let mut problems = BTreeSet::new();
        for (item, samples) in items.iter().zip(results.chunk_by(|a, b| a.id == b.id)) {
            if let Some(fault) = samples.iter().find(|sample| sample.passed().is_none()) {
                let cause = fault.outcome.error.as_deref().unwrap_or_default();
                totals.faults.push(format!("{} ({cause})", item.id));
            }
            // An item whose samples are all faults has no score, and counts nowhere.
            let Some(score) = percent(
                samples
                    .iter()
                    .filter_map(GradedSample::passed)
                    .map(f64::from),
            ) else {
                continue;
            };
            shares_passing.push(score / 100.0);
            problems.insert(&item.problem);
            if item.weak_tests {
                totals.weak_tests += 1;
            }
            if item.examples_only {
                totals.examples_only += 1;
            }
            if item.model_tests {
                totals.model_tests += 1;
            }
        }
        for sample in results {
            totals.count_sample(sample);
        }

        totals.items = shares_passing.len();
        totals.problems = problems.len();
        totals.pass_at_1 = percent(shares_passing.into_iter());
        totals.repair_rate = percent(
            results
                .iter()
                .filter_map(GradedSample::repaired)
                .map(f64::from),
        );
        if results
            .iter()
            .any(|sample| sample.answer.passed_in_file.is_some())
        {
            totals.verdicts_differing =
                Some(results.iter().filter_map(GradedSample::difference).count());
        }
        totals
    }

    pub fn count_of(&self, verdict: Verdict) -> usize {
        self.verdicts.get(&verdict).copied().unwrap_or(0)
    }

    fn count_sample(&mut self, sample: &GradedSample) {
        let GradedSample {
            outcome, answer, ..
        } = sample;
        *self.verdicts.entry(outcome.verdict).or_default() += 1;
        if answer.cut_off {
            self.cut_off += 1;
        }
        if answer.asked_again {
            self.asked_again += 1;
        }
        match answer.blocked {
            Some(PolicyBlock::Filtered) => self.filtered += 1,
            Some(PolicyBlock::Refused) => self.refused += 1,
            None => {}
        }
        if let Some(reason) = &answer.finish_reason {
            *self.finish_reasons.entry(reason.clone()).or_default() += 1;
        }
        if outcome.checker_crashed {
            self.checker_crashes += 1;
        }
        if let Some(tokens) = answer.tokens {
            self.tokens.add(tokens);
        }
        if let Some(error) = &outcome.error {
            match MissingTool::named_in(error) {
                Some(MissingTool::Package(name)) => {
                    *self.missing_packages.entry(name).or_default() += 1
                }
                Some(MissingTool::Header(name)) => {
                    *self.missing_headers.entry(name).or_default() += 1
                }
                Some(MissingTool::Compiler | MissingTool::Feature(_)) | None => {}
            }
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
