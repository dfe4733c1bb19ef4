//! The data that the page embeds as JSON. `data.js` declares the same types for the scripts that read it.
//!
//! A [`Builder`] makes one [`PageCategory`] for each category of results. That lists its items once, and each model's
//! [`PageEntry`] then has lists that run parallel to the items, which keeps the page small.

use std::collections::BTreeMap;

use chrono::NaiveDate;
use serde::Serialize;

use super::items::{ItemKey, ItemLister, PageItem};
use crate::judge::{FailedTest, Verdict};
use crate::problem::{Platform, Scenario, Selection};
use crate::score::contamination::Finding;
use crate::score::{CutoffBasis, ItemResult, ModelResults, Origin, Profile, Sample};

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

/// One value for each of the category's items, or `None` where the model has no result.
type PerItem<T> = Vec<Option<T>>;

/// One model's results. A list that would say nothing is left out.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct PageEntry<'a> {
    model: String,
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
    flags: Vec<FlaggedDrop>,
    scores: PerItem<f64>,
    faults: Vec<ItemFaults>,
    /// One letter for each sample.
    verdicts: Option<PerItem<String>>,
    /// 1 where the tests rest on model-written references alone, and otherwise 0.
    model_tests: Option<PerItem<u8>>,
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

/// A drop in score that the contamination test flagged.
#[derive(Serialize)]
struct FlaggedDrop {
    platform: Platform,
    day: NaiveDate,
    drop: f64,
}

#[derive(Serialize)]
struct PageSample<'a> {
    answer: &'a str,
    error: Option<&'a str>,
    test: Option<&'a FailedTest>,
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
            .map(|results| self.entry(results, &items))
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
        items: &BTreeMap<ItemKey, PageItem>,
    ) -> PageEntry<'r> {
        let own: BTreeMap<ItemKey, &ItemResult> = results
            .items_in(self.selection)
            .into_iter()
            .map(|item| (ItemKey::of(item), item))
            .collect();
        let aligned: PerItem<&ItemResult> = items.keys().map(|key| own.get(key).copied()).collect();

        let has_verdicts = own.values().any(|item| !item.passes.is_empty());
        let has_model_tests = own.values().any(|item| item.model_tests);
        let has_details = self.details && own.values().any(|item| !item.samples.is_empty());
        PageEntry {
            model: results.label(),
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
            flags: self.flagged_drops(results),
            scores: map_items(&aligned, rounded_score),
            faults: self.faults(results, items),
            verdicts: has_verdicts.then(|| map_items(&aligned, verdict_letters)),
            model_tests: has_model_tests
                .then(|| map_items(&aligned, |item| u8::from(item.model_tests))),
            details: has_details.then(|| map_items(&aligned, page_samples)),
        }
    }

    fn faults(
        &self,
        results: &ModelResults,
        items: &BTreeMap<ItemKey, PageItem>,
    ) -> Vec<ItemFaults> {
        let with_faults: BTreeMap<ItemKey, &ItemResult> = results
            .asked_in(self.selection)
            .filter(|item| item.faults > 0)
            .map(|item| (ItemKey::of(item), item))
            .collect();
        let mut faults = Vec::new();
        for (index, key) in items.keys().enumerate() {
            if let Some(item) = with_faults.get(key) {
                faults.push(ItemFaults {
                    index,
                    count: item.faults,
                    range: item.score_range(),
                });
            }
        }
        faults
    }

    fn flagged_drops(&self, results: &ModelResults) -> Vec<FlaggedDrop> {
        let mut drops = Vec::new();
        for finding in self.findings {
            let is_own = finding.model == results.model
                && finding.source == results.source
                && finding.category() == results.category;
            if is_own && finding.flagged {
                drops.push(FlaggedDrop {
                    platform: finding.platform,
                    day: finding.change_at,
                    drop: finding.drop,
                });
            }
        }
        drops
    }
}

/// Makes a value of each result, and keeps the gaps.
fn map_items<'r, T>(
    items: &[Option<&'r ItemResult>],
    value_of: impl Fn(&'r ItemResult) -> T,
) -> PerItem<T> {
    items.iter().map(|item| item.map(&value_of)).collect()
}

fn rounded_score(item: &ItemResult) -> f64 {
    (item.score * SCORE_PRECISION).round() / SCORE_PRECISION
}

fn page_samples(item: &ItemResult) -> Vec<PageSample<'_>> {
    item.samples
        .iter()
        .map(|Sample { outcome, answer }| PageSample {
            answer,
            error: outcome.error.as_deref(),
            test: outcome.failing_test.as_ref(),
        })
        .collect()
}

/// One letter for each sample. `data.js` has their meanings.
fn verdict_letters(item: &ItemResult) -> String {
    if item.samples.is_empty() {
        // A published file says whether a sample failed, but not why.
        let letter = |passed: &bool| if *passed { 'A' } else { 'X' };
        let faults = std::iter::repeat_n('F', item.faults);
        return item.passes.iter().map(letter).chain(faults).collect();
    }
    item.samples
        .iter()
        .map(|sample| verdict_letter(sample.outcome.verdict))
        .collect()
}

fn verdict_letter(verdict: Verdict) -> char {
    match verdict {
        Verdict::Accepted => 'A',
        Verdict::WrongAnswer => 'W',
        Verdict::TimeLimit => 'T',
        Verdict::MemoryLimit => 'M',
        Verdict::OutputLimit => 'O',
        Verdict::RuntimeError => 'R',
        Verdict::CompileError => 'C',
        Verdict::NoAnswer => 'N',
        Verdict::Fault => 'F',
    }
}
