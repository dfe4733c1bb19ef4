//! The data that the page embeds as JSON. `page/data.js` declares the same types for the scripts that read it.
//!
//! A [`Builder`] makes one [`PageCategory`] for each category of results. That lists its items once, and each model's
//! [`PageEntry`] then has lists that run parallel to the items, which keeps the page small.

use std::collections::BTreeMap;

use chrono::NaiveDate;
use serde::Serialize;

use super::items::{ItemKey, ItemLister, PageItem};
use super::samples::{PageSample, PageUsage, PerItem, map_items, page_samples, verdict_counts};
use crate::problem::{Platform, Scenario, Selection};
use crate::score::contamination::Finding;
use crate::score::{CutoffBasis, ItemResult, ModelResults, Origin, Profile};

/// Scores are rounded to twelve decimals, so that a rounding error does not make 0.3 take up seventeen digits.
const SCORE_PRECISION: f64 = 1e12;

/// One tab of the page.
#[derive(Serialize)]
pub struct PageCategory<'a> {
    scenario: Scenario,
    cot: bool,
    /// In order of day.
    items: Vec<PageItem>,
    entries: Vec<PageEntry<'a>>,
}

/// One model's results. A list that would say nothing is left out.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct PageEntry<'a> {
    model: String,
    /// What the page and its links call these results. No other entry of the category has the same.
    name: String,
    origin: Origin,
    conditions: &'a BTreeMap<String, String>,
    notes: &'a [String],
    undated_missing: usize,
    partial_because: Option<&'a str>,
    source: &'a str,
    cutoff: Option<NaiveDate>,
    cutoff_basis: CutoffBasis,
    released: Option<NaiveDate>,
    verified: bool,
    #[serde(flatten)]
    profile: &'a Profile,
    findings: Vec<PageFinding>,
    /// Left out where the verdicts give every score, which saves a quarter of a large page.
    scores: Option<PerItem<f64>>,
    faults: Vec<ItemFaults>,
    verdicts: Option<PerItem<String>>,
    /// 1 where the tests rest on model-written references alone, and otherwise 0.
    model_tests: Option<PerItem<u8>>,
    usage: Option<PageUsage>,
    details: Option<PerItem<Vec<PageSample<'a>>>>,
}

/// The faults of one item.
#[derive(Serialize)]
struct ItemFaults {
    /// Its place among the category's items.
    index: usize,
    count: usize,
    /// The item's score if they were all failures, and if they were all passes.
    range: [f64; 2],
}

/// The test for contamination on one platform.
#[derive(Serialize)]
struct PageFinding {
    platform: Platform,
    day: NaiveDate,
    searched: bool,
    drop: f64,
    interval: [f64; 2],
    flagged: bool,
}

/// What all categories of one page are made with.
pub struct Builder<'a> {
    pub selection: &'a Selection,
    pub lister: ItemLister<'a>,
    pub findings: &'a [Finding],
    /// Include each sample's answer and failing test.
    pub details: bool,
}

impl Builder<'_> {
    /// The data for the results of one category. `None` if the selection takes none of their items.
    pub fn category<'r>(&self, rivals: &'r [ModelResults]) -> Option<PageCategory<'r>> {
        let category = rivals.first()?.category;
        let items = self.lister.list(rivals, category.scenario);
        if items.is_empty() {
            return None;
        }
        let entries = rivals
            .iter()
            .map(|results| self.entry(results, name_among(results, rivals), &items))
            .collect();
        Some(PageCategory {
            scenario: category.scenario,
            cot: category.cot,
            items: items.into_values().collect(),
            entries,
        })
    }

    fn entry<'r>(
        &self,
        results: &'r ModelResults,
        name: String,
        items: &BTreeMap<ItemKey, PageItem>,
    ) -> PageEntry<'r> {
        let scored = aligned(results.items_in(self.selection), items);
        // An item whose samples are all faults has no score, but it has verdicts and it cost something.
        let asked = results.asked_in(self.selection);
        let sampled = aligned(asked.filter(|item| has_samples(item)), items);

        let has_verdicts = sampled.iter().any(Option::is_some);
        let needs_scores =
            !has_verdicts || scored.iter().flatten().any(|item| item.passes.is_empty());
        let has_model_tests = scored.iter().flatten().any(|item| item.model_tests);
        let has_answers = sampled
            .iter()
            .flatten()
            .any(|item| !item.samples.is_empty());
        PageEntry {
            model: results.label(),
            name,
            origin: results.origin,
            conditions: &results.conditions,
            notes: &results.notes,
            undated_missing: results.undated_missing,
            partial_because: results.partial_because.as_deref(),
            source: &results.source,
            cutoff: results.cutoff,
            cutoff_basis: results.cutoff_basis,
            released: results.released,
            verified: results.verified,
            profile: &results.profile,
            findings: self.findings_of(results),
            scores: needs_scores.then(|| map_items(&scored, rounded_score)),
            faults: faults_of(&sampled),
            verdicts: has_verdicts.then(|| map_items(&sampled, verdict_counts)),
            model_tests: has_model_tests
                .then(|| map_items(&scored, |item| u8::from(item.model_tests))),
            usage: PageUsage::of(&sampled, results.price),
            details: (self.details && has_answers).then(|| map_items(&sampled, page_samples)),
        }
    }

    fn findings_of(&self, results: &ModelResults) -> Vec<PageFinding> {
        let is_own = |finding: &&Finding| {
            finding.model == results.model
                && finding.source == results.source
                && finding.category() == results.category
        };
        self.findings
            .iter()
            .filter(is_own)
            .map(|finding| PageFinding {
                platform: finding.platform,
                day: finding.change_at,
                searched: finding.searched,
                drop: finding.drop,
                interval: finding.interval,
                flagged: finding.flagged,
            })
            .collect()
    }
}

/// The model's name, and its source too if a rival has the same name.
fn name_among(results: &ModelResults, rivals: &[ModelResults]) -> String {
    let label = results.label();
    let namesakes = rivals.iter().filter(|rival| rival.label() == label);
    if namesakes.count() > 1 {
        format!("{label} ({})", results.source)
    } else {
        label
    }
}

/// Puts each result at the place of its item.
fn aligned<'r>(
    results: impl IntoIterator<Item = &'r ItemResult>,
    items: &BTreeMap<ItemKey, PageItem>,
) -> PerItem<&'r ItemResult> {
    let by_key: BTreeMap<ItemKey, &ItemResult> = results
        .into_iter()
        .map(|item| (ItemKey::of(item), item))
        .collect();
    items.keys().map(|key| by_key.get(key).copied()).collect()
}

/// A leaderboard file gives only a score, and an item that was not taken has nothing.
fn has_samples(item: &ItemResult) -> bool {
    !item.passes.is_empty() || item.faults > 0
}

fn faults_of(items: &[Option<&ItemResult>]) -> Vec<ItemFaults> {
    let mut faults = Vec::new();
    for (index, item) in items.iter().enumerate() {
        if let Some(item) = item
            && item.faults > 0
        {
            faults.push(ItemFaults {
                index,
                count: item.faults,
                range: item.score_range(),
            });
        }
    }
    faults
}

fn rounded_score(item: &ItemResult) -> f64 {
    (item.score * SCORE_PRECISION).round() / SCORE_PRECISION
}
