//! The table of scores: one [`Score`] for each model's results in a window of dates. `ranking` then ranks them
//! within their category.

use std::collections::{BTreeMap, HashSet};
use std::path::PathBuf;

use anyhow::Result;
use chrono::NaiveDate;
use schemars::JsonSchema;
use serde::Serialize;

use super::ranking::assign_ranks;
use super::results::ensure_any_selected;
use super::stats::{Estimate, pass_at};
use super::{
    Category, CutoffBasis, ItemResult, Loader, ModelResults, Options, Origin, by_category,
};
use crate::config::Home;
use crate::problem::{Difficulty, ItemId, Platform, Scenario, Selection, Tokens, Usage};
use crate::release::Release;
use crate::run::percent;

/// What to score.
pub struct Request<'a> {
    /// Runs, published files, or folders of them.
    pub paths: &'a [PathBuf],
    /// When this is not empty, only these models are scored.
    pub models: &'a [String],
    /// Each model's window starts on the day after its own cutoff, if that is later than the selection's start.
    pub after_cutoff: bool,
    /// The values of k for which pass@k is wanted.
    pub ks: &'a [usize],
    pub options: Options,
}

/// One model's score in one scenario, from one source.
#[derive(Serialize, JsonSchema)]
pub struct Score {
    pub model: String,
    /// In repair of another model's programs, that model.
    pub generator: Option<String>,
    pub scenario: Scenario,
    pub cot: bool,
    pub origin: Origin,
    pub source: String,
    #[serde(flatten)]
    pub estimate: Estimate,
    /// For each k that every problem has enough samples for.
    pub pass_at_k: BTreeMap<usize, f64>,
    /// In our own repair runs, from 0 to 100: the share of failing programs that were mended.
    pub repair_rate: Option<f64>,
    /// What the model read and wrote for the problems in the window. Null unless a run asked the model for them.
    pub tokens: Option<Tokens>,
    /// What those tokens cost, in US dollars. Null without a price, or if the server did not count them all.
    pub cost: Option<f64>,
    /// The first day of its window.
    pub since: Option<NaiveDate>,
    /// From 0 to 1: its share of the window's items that any of the results was asked to cover, or that the release has.
    pub coverage: f64,
    /// Its samples in the window that got no verdict, through no fault of the model. They are left out of the score.
    pub faults: usize,
    /// What pass@1 would be if every fault were a failure, and if every fault were a pass. Null with no faults.
    pub range: Option<[f64; 2]>,
    /// From 0 to 1: the share of its problems whose tests rest on model-written references alone.
    pub model_tests: f64,
    pub cutoff: Option<NaiveDate>,
    /// The cutoff rests on the word of whoever made the run, because the file of models has none.
    pub cutoff_self_declared: bool,
    /// The cutoff is a date that a leaderboard file gives most of its models, so the true one may be later.
    pub cutoff_placeholder: bool,
    /// `run verify` in this home found the run's verdicts to be right, and the run has not changed since.
    pub verified: bool,
    pub released: Option<NaiveDate>,
    /// Its cutoff is on or after the window's start, and not before the oldest problem. Null if its cutoff is unknown.
    pub overlaps_cutoff: Option<bool>,
    /// Equal scores, to one decimal, share a rank. Null if `unranked_because` has a reason.
    pub rank: Option<usize>,
    /// Every reason why it has no rank.
    pub unranked_because: Vec<String>,
    /// It is ranked against results that were made under other conditions.
    pub across_origins: bool,
    /// The conditions on which the ranked results do not all agree.
    pub differs_in: Vec<String>,
    /// Its origin, release, language, limits and so on, as far as they are known.
    pub conditions: BTreeMap<String, String>,
    /// What else a reader of the score should know.
    pub notes: Vec<String>,
    pub by_difficulty: BTreeMap<Difficulty, Estimate>,
    pub by_platform: BTreeMap<Platform, Estimate>,
    pub by_month: BTreeMap<String, Estimate>,
}

impl Score {
    pub fn category(&self) -> Category {
        Category {
            scenario: self.scenario,
            cot: self.cot,
        }
    }

    /// A score over no problems sorts below every real one.
    pub(super) fn sort_value(&self) -> f64 {
        self.estimate.pass_at_1.unwrap_or(-1.0)
    }
}

/// Loads results and scores them. The scores are sorted by category, and best first within each.
pub fn score(home: &Home, request: &Request) -> Result<Vec<Score>> {
    let loader = Loader::open(home, &request.options)?;
    let all = loader.load(request.paths, request.models)?;
    let scorer = Scorer {
        selection: &request.options.selection,
        after_cutoff: request.after_cutoff,
        ks: request.ks,
        release: loader.release(),
    };
    scorer.score_all(&all)
}

/// Like [`score`], but reads nothing except `paths`: no home, release or models file.
pub fn score_paths(paths: &[PathBuf], selection: &Selection) -> Result<Vec<Score>> {
    let all = Loader::default().load(paths, &[])?;
    let scorer = Scorer {
        selection,
        after_cutoff: false,
        ks: &[],
        release: None,
    };
    scorer.score_all(&all)
}

/// The settings that all scores of one table share.
struct Scorer<'a> {
    selection: &'a Selection,
    after_cutoff: bool,
    ks: &'a [usize],
    release: Option<&'a Release>,
}

impl Scorer<'_> {
    fn score_all(&self, all: &[ModelResults]) -> Result<Vec<Score>> {
        ensure_any_selected(all, self.selection)?;
        let mut table = Vec::new();
        for rivals in by_category(all) {
            let mut scores = self.score_category(rivals);
            scores.sort_by(|a, b| b.sort_value().total_cmp(&a.sort_value()));
            assign_ranks(&mut scores);
            table.extend(scores);
        }
        Ok(table)
    }

    /// Scores the results of one category, without ranking them.
    fn score_category(&self, rivals: &[ModelResults]) -> Vec<Score> {
        let first_day = first_day_in(rivals, self.selection);
        let oldest_problem = self.oldest_problem(rivals);
        // Windows differ only in their start, and many models share one, so each is counted once.
        let mut window_sizes: BTreeMap<Option<NaiveDate>, usize> = BTreeMap::new();
        let mut scores = Vec::new();
        for results in rivals {
            let window = self.window_of(results);
            let window_size = *window_sizes
                .entry(window.since)
                .or_insert_with(|| self.window_size(rivals, results.category.scenario, &window));
            let since = window.since.or(first_day);
            scores.push(self.score_window(results, &window, since, oldest_problem, window_size));
        }
        scores
    }

    /// The day of the oldest item that could be in a window, however early that starts.
    fn oldest_problem(&self, rivals: &[ModelResults]) -> Option<NaiveDate> {
        let from_any_day = Selection {
            since: None,
            ..self.selection.clone()
        };
        let mut days = Vec::from_iter(first_day_in(rivals, &from_any_day));
        if let Some(release) = self.release {
            let items = release.items(rivals.first()?.category.scenario, &from_any_day);
            days.extend(items.iter().map(|item| item.date.date_naive()));
        }
        days.into_iter().min()
    }

    /// The selection, narrowed to the days after the model's cutoff if that was asked for.
    fn window_of(&self, results: &ModelResults) -> Selection {
        let mut window = self.selection.clone();
        if self.after_cutoff
            && let Some(cutoff) = results.cutoff
        {
            // `None` is less than any day, so an open start gives way too.
            window.since = window.since.max(cutoff.succ_opt());
        }
        window
    }

    /// How many items of the window could have been answered: those that any model was asked, and those of the release.
    fn window_size(
        &self,
        rivals: &[ModelResults],
        scenario: Scenario,
        window: &Selection,
    ) -> usize {
        let mut ids: HashSet<ItemId> = HashSet::new();
        for results in rivals {
            for item in results.asked_in(window) {
                ids.insert(item.id.clone());
            }
        }
        if let Some(release) = self.release {
            for item in release.items(scenario, window) {
                ids.insert(item.id);
            }
        }
        ids.len()
    }

    fn score_window(
        &self,
        results: &ModelResults,
        window: &Selection,
        since: Option<NaiveDate>,
        oldest_problem: Option<NaiveDate>,
        window_size: usize,
    ) -> Score {
        let mut items = results.items_in(window);
        let mut with_only_faults: Vec<&ItemResult> = results
            .unscored
            .iter()
            .filter(|item| item.faults > 0 && item.is_in(window))
            .collect();
        // With an unknown cutoff, no problem is known to come after it.
        if self.after_cutoff && results.cutoff.is_none() {
            items.clear();
            with_only_faults.clear();
        }
        let sampled = [&items[..], &with_only_faults].concat();
        let items = &items[..];

        let mut pass_at_k = BTreeMap::new();
        for &k in self.ks {
            if let Some(value) = pass_at(k, items) {
                pass_at_k.insert(k, value);
            }
        }
        let mut usage = Usage::default();
        for item in &sampled {
            usage.add_all(&item.usage);
        }
        let repairs = items.iter().flat_map(|item| &item.repairs);
        let with_model_tests = items.iter().filter(|item| item.model_tests).count();
        // A window that opens before the oldest problem holds nothing from those first days.
        let start = since.max(oldest_problem);
        let overlaps_window = |cutoff| start.is_some_and(|start| cutoff >= start);
        Score {
            model: results.model.clone(),
            generator: results.generator_name().map(str::to_owned),
            scenario: results.category.scenario,
            cot: results.category.cot,
            origin: results.origin,
            source: results.source.clone(),
            estimate: Estimate::of(items),
            pass_at_k,
            repair_rate: percent(repairs.map(|&mended| f64::from(mended))),
            tokens: usage.total(),
            cost: results.price.and_then(|price| usage.cost(&price)),
            since,
            coverage: share(
                items.len(),
                window_size.max(items.len() + results.undated_missing),
            ),
            faults: sampled.iter().map(|item| item.faults).sum(),
            range: range_with_faults(&sampled),
            model_tests: share(with_model_tests, items.len()),
            cutoff: results.cutoff,
            cutoff_self_declared: results.cutoff_basis == CutoffBasis::SelfDeclared,
            cutoff_placeholder: results.cutoff_basis == CutoffBasis::Placeholder,
            verified: results.verified,
            released: results.released,
            overlaps_cutoff: results.cutoff.map(overlaps_window),
            rank: None,
            unranked_because: Vec::from_iter(results.partial_because.clone()),
            across_origins: false,
            differs_in: Vec::new(),
            conditions: results.conditions.clone(),
            notes: notes(results, window),
            by_difficulty: estimates_by(items, |item| item.difficulty),
            by_platform: estimates_by(items, |item| Some(item.platform)),
            by_month: estimates_by(items, |item| Some(item.day.format("%Y-%m").to_string())),
        }
    }
}

/// The day of the first selected item that any of the results was asked to cover.
fn first_day_in(rivals: &[ModelResults], selection: &Selection) -> Option<NaiveDate> {
    rivals
        .iter()
        .flat_map(|results| results.asked_in(selection))
        .map(|item| item.day)
        .min()
}

/// A run knows nothing of the problems outside its own window, so without a release they cannot count against its coverage.
fn notes(results: &ModelResults, window: &Selection) -> Vec<String> {
    let mut notes = results.notes.clone();
    let own = &results.selection;
    if let (Some(own), Some(asked)) = (own.since, window.since)
        && asked < own
    {
        notes.push(format!("run only from {own}"));
    }
    if let (Some(own), Some(asked)) = (own.until, window.until)
        && own < asked
    {
        notes.push(format!("run only until {own}"));
    }
    notes
}

/// The lowest and the highest pass@1 that the items' faults allow. `None` if they have none.
fn range_with_faults(items: &[&ItemResult]) -> Option<[f64; 2]> {
    if items.iter().all(|item| item.faults == 0) {
        return None;
    }
    let low = percent(items.iter().map(|item| item.score_range()[0]))?;
    let high = percent(items.iter().map(|item| item.score_range()[1]))?;
    Some([low, high])
}

/// `part / whole`, or 0 if both are 0.
fn share(part: usize, whole: usize) -> f64 {
    part as f64 / whole.max(1) as f64
}

/// One estimate for each group of items with the same key. An item without a key is in no group.
fn estimates_by<K: Ord>(
    items: &[&ItemResult],
    key_of: impl Fn(&ItemResult) -> Option<K>,
) -> BTreeMap<K, Estimate> {
    let mut groups: BTreeMap<K, Vec<&ItemResult>> = BTreeMap::new();
    for &item in items {
        if let Some(key) = key_of(item) {
            groups.entry(key).or_default().push(item);
        }
    }
    groups
        .into_iter()
        .map(|(key, group)| (key, Estimate::of(&group)))
        .collect()
}
