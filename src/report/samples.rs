//! What the page holds of a model's samples: their verdicts, their tokens, and on request their answers.

use std::collections::BTreeMap;

use serde::Serialize;

use crate::judge::{FailedTest, Verdict};
use crate::problem::Price;
use crate::score::{ItemResult, Sample};

/// A cost is given in whole billionths of a dollar, which is shorter than a fraction and as good as exact.
const NANODOLLARS_IN_A_DOLLAR: f64 = 1e9;

/// One value for each of a category's items, or `None` where the model has no result.
pub type PerItem<T> = Vec<Option<T>>;

/// Makes a value of each result, and keeps the gaps.
pub fn map_items<'r, T>(
    items: &[Option<&'r ItemResult>],
    value_of: impl Fn(&'r ItemResult) -> T,
) -> PerItem<T> {
    items.iter().map(|item| item.map(&value_of)).collect()
}

#[derive(Serialize)]
pub struct PageSample<'a> {
    verdict: char,
    answer: &'a str,
    error: Option<&'a str>,
    test: Option<&'a FailedTest>,
}

pub fn page_samples(item: &ItemResult) -> Vec<PageSample<'_>> {
    item.samples
        .iter()
        .map(|Sample { outcome, answer }| PageSample {
            verdict: verdict_letter(outcome.verdict),
            answer,
            error: outcome.error.as_deref(),
            test: outcome.failing_test.as_ref(),
        })
        .collect()
}

/// A count and a letter for each verdict, such as `2A1W`, so that the page does not grow with the number of samples.
pub fn verdict_counts(item: &ItemResult) -> String {
    let mut counts: BTreeMap<char, usize> = BTreeMap::new();
    for letter in verdict_letters(item) {
        *counts.entry(letter).or_default() += 1;
    }
    let pairs = counts
        .iter()
        .map(|(letter, count)| format!("{count}{letter}"));
    pairs.collect()
}

/// One letter for each sample. `page/words.js` has their meanings.
fn verdict_letters(item: &ItemResult) -> Vec<char> {
    if item.samples.is_empty() {
        // A published file says whether a sample failed, but not why.
        let letter = |passed: &bool| if *passed { 'A' } else { 'X' };
        let faults = std::iter::repeat_n('F', item.faults);
        return item.passes.iter().map(letter).chain(faults).collect();
    }
    item.samples
        .iter()
        .map(|sample| match sample.outcome.verdict {
            // The item has no faults left if the operator counts them as wrong.
            Verdict::Fault if item.faults == 0 => 'X',
            verdict => verdict_letter(verdict),
        })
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

/// The tokens and the cost of a model's replies to each item.
#[derive(Serialize)]
pub struct PageUsage {
    input: PerItem<u64>,
    output: PerItem<u64>,
    /// `None` without a price.
    nanodollars: Option<PerItem<u64>>,
    /// The places of the items that have a reply whose tokens were not counted.
    uncounted: Vec<usize>,
}

impl PageUsage {
    /// `None` if no item's tokens are known.
    pub fn of(items: &[Option<&ItemResult>], price: Option<Price>) -> Option<Self> {
        let mut input = Vec::new();
        let mut output = Vec::new();
        let mut nanodollars = Vec::new();
        let mut uncounted = Vec::new();
        for (index, item) in items.iter().enumerate() {
            let usage = item.map(|item| item.usage).unwrap_or_default();
            let tokens = usage.total();
            input.push(tokens.map(|tokens| tokens.input));
            output.push(tokens.map(|tokens| tokens.output));
            let dollars = price.and_then(|price| usage.cost(&price));
            nanodollars
                .push(dollars.map(|dollars| (dollars * NANODOLLARS_IN_A_DOLLAR).round() as u64));
            if usage.lacks_a_count {
                uncounted.push(index);
            }
        }
        if input.iter().all(Option::is_none) {
            return None;
        }
        Some(Self {
            input,
            output,
            nanodollars: price.is_some().then_some(nanodollars),
            uncounted,
        })
    }
}
