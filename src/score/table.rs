//! Scores in a window, and who may be ranked.

use std::collections::{BTreeMap, HashSet};

use anyhow::Result;
use chrono::NaiveDate;
use schemars::JsonSchema;
use serde::Serialize;

use super::stats::{Estimate, pass_at};
use super::{Entry, Origin, Row, check_window};
use crate::problem::{Difficulty, ItemId, Platform, Scenario, Selection};
use crate::release::Release;
use crate::run::percent;

#[derive(Serialize, JsonSchema)]
pub struct Score {
    pub model: String,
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
    /// The first day of its window.
    pub since: Option<NaiveDate>,
    /// From 0 to 1: its share of the window's items that any of the results, or the release, has.
    pub coverage: f64,
    /// From 0 to 1: the share of its problems whose tests rest on model-written references alone.
    pub model_tests: f64,
    pub cutoff: Option<NaiveDate>,
    pub released: Option<NaiveDate>,
    /// Its cutoff is on or after the window's start. Null if its cutoff is unknown.
    pub overlaps_cutoff: Option<bool>,
    /// Equal scores, to one decimal, share a rank. Null if it overlaps its cutoff or covers only part of the window.
    pub rank: Option<usize>,
    /// It is ranked against results with other prompts, tests or graders.
    pub across_origins: bool,
    #[serde(skip)]
    footing: String,
    pub by_difficulty: BTreeMap<Difficulty, Estimate>,
    pub by_platform: BTreeMap<Platform, Estimate>,
    pub by_month: BTreeMap<String, Estimate>,
}

fn by<K: Ord>(rows: &[&Row], key: impl Fn(&Row) -> Option<K>) -> BTreeMap<K, Estimate> {
    let mut groups: BTreeMap<K, Vec<&Row>> = BTreeMap::new();
    rows.iter()
        .filter_map(|row| Some((key(row)?, *row)))
        .for_each(|(key, row)| groups.entry(key).or_default().push(row));
    groups
        .into_iter()
        .map(|(key, rows)| (key, Estimate::of(&rows)))
        .collect()
}

/// With `after_cutoff`, each model's window starts on the day after its own cutoff, if that is later.
pub fn table(
    entries: &[Entry],
    selection: &Selection,
    after_cutoff: bool,
    ks: &[usize],
    release: Option<&Release>,
) -> Result<Vec<Score>> {
    check_window(entries, selection)?;
    let mut scores = Vec::new();
    for field in entries.chunk_by(|a, b| a.field() == b.field()) {
        // The ids that could have been answered, by the window's start.
        let mut possible: BTreeMap<Option<NaiveDate>, HashSet<ItemId>> = BTreeMap::new();
        let first_day = field
            .iter()
            .flat_map(|entry| entry.rows_in(selection))
            .map(|row| row.day)
            .min();
        let mut own: Vec<_> = field
            .iter()
            .map(|entry| {
                let since = selection.since.max(
                    entry
                        .cutoff
                        .filter(|_| after_cutoff)
                        .and_then(|cutoff| cutoff.succ_opt()),
                );
                let window = Selection {
                    since,
                    ..selection.clone()
                };
                let all = possible.entry(since).or_insert_with(|| {
                    let released = release
                        .into_iter()
                        .flat_map(|release| release.items(entry.scenario, &window));
                    let answered = field
                        .iter()
                        .flat_map(|entry| entry.rows_in(&window))
                        .map(|row| row.id.clone());
                    answered
                        .chain(released.map(|item| item.id.clone()))
                        .collect()
                });
                let rows = if after_cutoff && entry.cutoff.is_none() {
                    Vec::new()
                } else {
                    entry.rows_in(&window)
                };
                score(entry, &rows, since.or(first_day), all.len(), ks)
            })
            .collect();
        rank(&mut own);
        scores.extend(own);
    }
    Ok(scores)
}

fn score(
    entry: &Entry,
    rows: &[&Row],
    since: Option<NaiveDate>,
    possible: usize,
    ks: &[usize],
) -> Score {
    let share = |count: usize, of: usize| count as f64 / of.max(1) as f64;
    Score {
        model: entry.model.clone(),
        scenario: entry.scenario,
        cot: entry.cot,
        origin: entry.origin,
        source: entry.source.clone(),
        estimate: Estimate::of(rows),
        pass_at_k: ks
            .iter()
            .filter_map(|k| Some((*k, pass_at(*k, rows)?)))
            .collect(),
        since,
        coverage: share(rows.len(), possible),
        model_tests: share(
            rows.iter().filter(|row| row.model_tests).count(),
            rows.len(),
        ),
        cutoff: entry.cutoff,
        released: entry.released,
        overlaps_cutoff: entry
            .cutoff
            .map(|cutoff| since.is_some_and(|since| cutoff >= since)),
        rank: None,
        across_origins: false,
        footing: entry.footing(),
        repair_rate: percent(
            rows.iter()
                .flat_map(|row| &row.repairs)
                .copied()
                .map(f64::from),
        ),
        by_difficulty: by(rows, |row| row.difficulty),
        by_platform: by(rows, |row| Some(row.platform)),
        by_month: by(rows, |row| Some(row.day.format("%Y-%m").to_string())),
    }
}

/// Sorts by score. Nobody is ranked if the windows hold different items, as they can after each model's own cutoff.
fn rank(scores: &mut [Score]) {
    let value = |score: &Score| score.estimate.pass_at_1.unwrap_or(-1.0);
    scores.sort_by(|a, b| value(b).total_cmp(&value(a)));
    let is_fit = |score: &Score| score.coverage >= 1.0 && score.overlaps_cutoff != Some(true);
    let fit: Vec<_> = scores
        .iter()
        .filter(|score| is_fit(score))
        .map(|score| {
            (
                (10.0 * value(score)).round(),
                score.footing.clone(),
                score.estimate.items,
            )
        })
        .collect();
    if fit.iter().all(|other| other.2 == fit[0].2) {
        for (score, own) in scores.iter_mut().filter(|score| is_fit(score)).zip(&fit) {
            score.rank = Some(1 + fit.iter().filter(|other| other.0 > own.0).count());
            score.across_origins = fit.iter().any(|other| other.1 != own.1);
        }
    }
}
