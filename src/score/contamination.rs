//! Tests each model, on each platform, for a drop in score over time.
//!
//! A model that saw problems in training does better on those than on later ones. Later problems may also just be
//! harder, so each problem becomes a [`Point`] that carries its difficulty and how the other models did on it.
//! `regression` measures the drop that those leave unexplained. This module chooses the days at which to look, and
//! reports each test as a [`Finding`].

use std::collections::{BTreeMap, HashMap};
use std::path::PathBuf;

use anyhow::{Result, ensure};
use chrono::NaiveDate;
use fastrand::Rng;
use schemars::JsonSchema;
use serde::Serialize;

use super::regression::{Point, largest_drop};
use super::results::ensure_any_selected;
use super::stats::Z_95;
use super::{Category, ItemResult, Loader, ModelResults, Options, Origin, by_category};
use crate::config::Home;
use crate::problem::{ItemId, Platform, ProblemId, Scenario, Selection};
use crate::text::stable_hash;

/// A test needs this many problems on each side of a change.
pub const FEWEST_PROBLEMS: usize = 15;

/// A day that is searched for must also leave one in this many problems on each side, because a short run of luck at
/// either end would otherwise look like a change.
const SEARCH_MARGIN_DIVISOR: usize = 10;

/// What to test.
pub struct Request<'a> {
    /// Runs, published files, or folders of them.
    pub paths: &'a [PathBuf],
    pub threshold: Threshold,
    /// Repeats every test this many times with the dates shuffled, so that any flag is a false alarm.
    pub shuffles: Option<u64>,
    pub options: Options,
}

/// A drop is flagged if it is both large enough to matter and unlikely to be chance.
#[derive(Clone, Copy)]
pub struct Threshold {
    /// The least drop that is flagged, in points.
    pub drop: f64,
    /// The greatest p-value that is flagged.
    pub alpha: f64,
}

impl Default for Threshold {
    fn default() -> Self {
        Self {
            drop: 15.0,
            alpha: 0.01,
        }
    }
}

/// The outcome of testing one model on one platform.
#[derive(Serialize, JsonSchema)]
pub struct Finding {
    pub model: String,
    pub scenario: Scenario,
    pub cot: bool,
    pub origin: Origin,
    pub source: String,
    pub platform: Platform,
    /// The first day after the cutoff, or the most likely day of a change.
    pub change_at: NaiveDate,
    /// The cutoff is unknown or too near an end of the dates, so the day was searched for.
    pub searched: bool,
    /// In points. Negative for a rise.
    pub drop: f64,
    /// The 95% confidence interval of the drop. It does not allow for a search; `p` does.
    pub interval: [f64; 2],
    /// The one-sided p-value: how often chance alone would give a drop that is at least this clear.
    pub p: f64,
    pub flagged: bool,
    pub problems_before: usize,
    pub problems_after: usize,
}

impl Finding {
    pub fn category(&self) -> Category {
        Category {
            scenario: self.scenario,
            cot: self.cot,
        }
    }
}

/// Loads results and tests them. Flagged findings come first, and then larger drops before smaller ones.
pub fn check(home: &Home, request: &Request) -> Result<Vec<Finding>> {
    let all = Loader::open(home, &request.options)?.load(request.paths, &[])?;
    let selection = &request.options.selection;
    let mut findings = Vec::new();
    if let Some(shuffles) = request.shuffles {
        for seed in 0..shuffles {
            findings.extend(test_all(&all, selection, request.threshold, Some(seed))?);
        }
    } else {
        findings = test_all(&all, selection, request.threshold, None)?;
    }
    ensure!(
        !findings.is_empty(),
        "no model has {FEWEST_PROBLEMS} problems of one platform on each side of any day, so nothing can be tested"
    );
    findings.sort_by(|a, b| b.flagged.cmp(&a.flagged).then(b.drop.total_cmp(&a.drop)));
    Ok(findings)
}

/// Tests every model on every platform where it has enough problems. With a `shuffle_seed`, each model's dates are
/// shuffled among its problems first.
pub fn test_all(
    all: &[ModelResults],
    selection: &Selection,
    threshold: Threshold,
    shuffle_seed: Option<u64>,
) -> Result<Vec<Finding>> {
    ensure_any_selected(all, selection)?;
    let mut findings = Vec::new();
    for rivals in by_category(all) {
        let relative_scores = RelativeScores::of(rivals);
        for results in rivals {
            for platform in Platform::all() {
                // Each test has a generator of its own, so that its draws do not depend on the tests before it.
                let seed = format!("{} {platform} {shuffle_seed:?}", results.model);
                let mut rng = Rng::with_seed(stable_hash(&seed));
                let mut points = points_of(results, platform, selection, &relative_scores);
                if shuffle_seed.is_some() {
                    shuffle_days(&mut points, &mut rng);
                }
                points.sort_by_key(|point| point.day);
                if let Some(finding) = test_one(results, platform, &points, threshold, &mut rng) {
                    findings.push(finding);
                }
            }
        }
    }
    Ok(findings)
}

/// For each item, how far above its own mean each model scored on it. This shows how easy the item is, whether the
/// models that answered it are strong or weak.
struct RelativeScores<'a> {
    by_item: HashMap<&'a ItemId, Vec<RelativeScore<'a>>>,
}

struct RelativeScore<'a> {
    model: &'a str,
    above_own_mean: f64,
}

impl<'a> RelativeScores<'a> {
    fn of(rivals: &'a [ModelResults]) -> Self {
        let mut by_item: HashMap<_, Vec<_>> = HashMap::new();
        for results in rivals {
            let own_mean = mean(results.items.iter().map(|item| item.score)).unwrap_or_default();
            for item in &results.items {
                by_item.entry(&item.id).or_default().push(RelativeScore {
                    model: &results.model,
                    above_own_mean: item.score - own_mean,
                });
            }
        }
        Self { by_item }
    }

    /// The mean over these items of every model but `model`. `None` if no other model answered any of them.
    fn mean_of_others(&self, items: &[&ItemResult], model: &str) -> Option<f64> {
        let others = items
            .iter()
            .flat_map(|item| &self.by_item[&item.id])
            .filter(|score| score.model != model);
        mean(others.map(|score| score.above_own_mean))
    }
}

fn mean(values: impl Iterator<Item = f64>) -> Option<f64> {
    let mut sum = 0.0;
    let mut count = 0.0;
    for value in values {
        sum += value;
        count += 1.0;
    }
    (count > 0.0).then_some(sum / count)
}

/// One point for each of the model's selected problems on the platform, in order of id.
fn points_of(
    results: &ModelResults,
    platform: Platform,
    selection: &Selection,
    relative_scores: &RelativeScores,
) -> Vec<Point> {
    let mut by_problem: BTreeMap<&ProblemId, Vec<&ItemResult>> = BTreeMap::new();
    for item in results.items_in(selection) {
        if item.platform == platform {
            by_problem.entry(&item.problem).or_default().push(item);
        }
    }
    by_problem
        .into_values()
        .map(|items| Point {
            day: items[0].day,
            score: mean(items.iter().map(|item| item.score)).unwrap_or_default(),
            difficulty: items[0].difficulty,
            others: relative_scores.mean_of_others(&items, &results.model),
        })
        .collect()
}

fn shuffle_days(points: &mut [Point], rng: &mut Rng) {
    let mut days: Vec<_> = points.iter().map(|point| point.day).collect();
    rng.shuffle(&mut days);
    for (point, day) in points.iter_mut().zip(days) {
        point.day = day;
    }
}

/// Tests at the model's cutoff if it can, and otherwise searches for a day. `points` are in order of day. `None` if
/// there is no day at which to test.
fn test_one(
    results: &ModelResults,
    platform: Platform,
    points: &[Point],
    threshold: Threshold,
    rng: &mut Rng,
) -> Option<Finding> {
    let cutoff_split = results
        .cutoff
        .and_then(|cutoff| split_at_cutoff(points, cutoff));
    let splits = match cutoff_split {
        Some(split) => vec![split],
        None => splits_to_search(points),
    };
    let drop = largest_drop(points, &splits, rng)?;

    let searched = cutoff_split.is_none();
    let day_after_cutoff = results.cutoff.and_then(|cutoff| cutoff.succ_opt());
    let change_at = match day_after_cutoff {
        Some(day) if !searched => day,
        _ => points[drop.split].day,
    };
    let margin = Z_95 * drop.standard_error;
    Some(Finding {
        model: results.model.clone(),
        scenario: results.category.scenario,
        cot: results.category.cot,
        origin: results.origin,
        source: results.source.clone(),
        platform,
        change_at,
        searched,
        drop: drop.size,
        interval: [drop.size - margin, drop.size + margin],
        p: drop.p_value,
        flagged: drop.p_value <= threshold.alpha && drop.size >= threshold.drop,
        problems_before: drop.split,
        problems_after: points.len() - drop.split,
    })
}

/// The index of the first point after the cutoff, if that leaves enough points on each side.
fn split_at_cutoff(points: &[Point], cutoff: NaiveDate) -> Option<usize> {
    let split = points.partition_point(|point| point.day <= cutoff);
    let smaller_side = split.min(points.len() - split);
    (smaller_side >= FEWEST_PROBLEMS).then_some(split)
}

/// The index of each point that starts a new day and leaves enough points on each side.
fn splits_to_search(points: &[Point]) -> Vec<usize> {
    let fewest = FEWEST_PROBLEMS.max(points.len() / SEARCH_MARGIN_DIVISOR);
    let mut splits = Vec::new();
    for split in 1..points.len() {
        let starts_a_day = points[split - 1].day < points[split].day;
        let smaller_side = split.min(points.len() - split);
        if starts_a_day && smaller_side >= fewest {
            splits.push(split);
        }
    }
    splits
}
