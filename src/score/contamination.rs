//! Tests each model and platform for a drop in score over time.
//!
//! A problem's score is regressed on its difficulty, on how the other models do on it, and on whether it comes after
//! a day. The last coefficient, negated, is the drop. Its p-value comes from permuting the residuals of the other
//! terms (Freedman and Lane, 1983). Where the day is searched for, each permutation gets the same search.

use std::collections::{BTreeMap, HashMap};

use anyhow::Result;
use chrono::NaiveDate;
use fastrand::Rng;
use schemars::JsonSchema;
use serde::Serialize;

use super::stats::Z;
use super::{Entry, Origin, check_window};
use crate::problem::{Difficulty, ItemId, Platform, Scenario, Selection};
use crate::text::stable_hash;

/// On each side of a change.
pub const FEWEST_PROBLEMS: usize = 15;
const PERMUTATIONS: usize = 1999;

#[derive(Clone, Copy)]
pub struct Threshold {
    /// In points.
    pub drop: f64,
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
    /// 95%. It does not allow for a search; `p` does.
    pub interval: [f64; 2],
    /// One-sided.
    pub p: f64,
    pub flagged: bool,
    pub problems_before: usize,
    pub problems_after: usize,
}

#[derive(Clone, Copy)]
struct Point {
    day: NaiveDate,
    score: f64,
    difficulty: Option<Difficulty>,
    /// How far above their own means the other models are on it.
    others: Option<f64>,
}

fn mean(values: impl Iterator<Item = f64>) -> Option<f64> {
    let (sum, count) = values.fold((0.0, 0.0), |(sum, count), value| (sum + value, count + 1.0));
    (count > 0.0).then_some(sum / count)
}

/// With `shuffle`, a seed by which each model's dates are dealt out at random first, so that any flag is a false alarm.
pub fn test(
    entries: &[Entry],
    selection: &Selection,
    threshold: Threshold,
    shuffle: Option<u64>,
) -> Result<Vec<Finding>> {
    check_window(entries, selection)?;
    let mut findings = Vec::new();
    for field in entries.chunk_by(|a, b| a.field() == b.field()) {
        let mut by_item: HashMap<ItemId, Vec<(&str, f64)>> = HashMap::new();
        for entry in field {
            let level = mean(entry.rows.iter().map(|row| row.score)).unwrap_or_default();
            entry.rows.iter().for_each(|row| {
                by_item
                    .entry(row.id.clone())
                    .or_default()
                    .push((&entry.model, row.score - level))
            });
        }
        for (entry, platform) in field
            .iter()
            .flat_map(|entry| Platform::all().map(move |platform| (entry, platform)))
        {
            let mut problems: BTreeMap<_, Vec<_>> = BTreeMap::new();
            entry
                .rows_in(selection)
                .into_iter()
                .filter(|row| row.platform == platform)
                .for_each(|row| problems.entry(&row.problem).or_default().push(row));
            let point = |rows: Vec<&super::Row>| {
                let others = rows
                    .iter()
                    .flat_map(|row| &by_item[&row.id.clone()])
                    .filter(|other| other.0 != entry.model)
                    .map(|other| other.1);
                Point {
                    day: rows[0].day,
                    score: mean(rows.iter().map(|row| row.score)).unwrap_or_default(),
                    difficulty: rows[0].difficulty,
                    others: mean(others),
                }
            };
            let mut points: Vec<_> = problems.into_values().map(point).collect();
            let mut rng = Rng::with_seed(stable_hash(&format!(
                "{} {platform} {shuffle:?}",
                entry.model
            )));
            if shuffle.is_some() {
                let mut days: Vec<_> = points.iter().map(|point| point.day).collect();
                rng.shuffle(&mut days);
                points
                    .iter_mut()
                    .zip(days)
                    .for_each(|(point, day)| point.day = day);
            }
            points.sort_by_key(|point| point.day);
            findings.extend(find(entry, platform, &points, threshold, &mut rng));
        }
    }
    Ok(findings)
}

fn dot(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

/// The controls, as orthonormal columns.
struct Controls(Vec<Vec<f64>>);

impl Controls {
    fn of(points: &[Point]) -> Self {
        let mut controls = Self(Vec::new());
        let terms: [fn(&Point) -> f64; 6] = [
            |_| 1.0,
            |point| f64::from(point.difficulty == Some(Difficulty::Easy)),
            |point| f64::from(point.difficulty == Some(Difficulty::Medium)),
            |point| f64::from(point.difficulty.is_none()),
            |point| point.others.unwrap_or(0.0),
            |point| f64::from(point.others.is_none()),
        ];
        for term in terms {
            let column = controls.residual(points.iter().map(term).collect());
            let length = dot(&column, &column).sqrt();
            controls.0.extend(
                (length > 1e-6).then(|| column.iter().map(|value| value / length).collect()),
            );
        }
        controls
    }

    fn residual(&self, mut values: Vec<f64>) -> Vec<f64> {
        for column in &self.0 {
            let weight = dot(column, &values);
            values
                .iter_mut()
                .zip(column)
                .for_each(|(value, part)| *value -= weight * part);
        }
        values
    }
}

/// `None` with too few problems. `points` are in order of day.
fn find(
    entry: &Entry,
    platform: Platform,
    points: &[Point],
    threshold: Threshold,
    rng: &mut Rng,
) -> Option<Finding> {
    let (count, controls) = (points.len(), Controls::of(points));
    let step = |split: usize| {
        controls.residual((0..count).map(|place| f64::from(place >= split)).collect())
    };
    let leaves = |split: usize, fewest: usize| split >= fewest && count - split >= fewest;
    let at_cutoff = entry
        .cutoff
        .map(|cutoff| points.partition_point(|point| point.day <= cutoff))
        .filter(|split| leaves(*split, FEWEST_PROBLEMS));
    let everywhere = (1..count).filter(|split| {
        points[split - 1].day < points[*split].day
            && leaves(*split, FEWEST_PROBLEMS.max(count / 10))
    });
    let splits = at_cutoff.map_or_else(|| everywhere.collect(), |split| vec![split]);
    // A step that the controls explain in full cannot be told from them.
    let splits: Vec<_> = splits
        .into_iter()
        .map(|split| (split, step(split)))
        .map(|(split, step)| (split, dot(&step, &step).sqrt()))
        .filter(|split| split.1 > 1e-3)
        .collect();
    let strongest = |residuals: &[f64]| {
        let before: Vec<_> = residuals
            .iter()
            .scan(0.0, |sum, value| Some(std::mem::replace(sum, *sum + value)))
            .collect();
        let scale = dot(residuals, residuals).sqrt().max(1e-9);
        splits
            .iter()
            .map(|(split, length)| (before[*split] / length / scale, *split))
            .max_by(|a, b| a.0.total_cmp(&b.0))
    };
    let residuals = controls.residual(points.iter().map(|point| point.score).collect());
    let ((seen, split), mut dealt) = (strongest(&residuals)?, residuals.clone());
    let as_strong = (0..PERMUTATIONS).filter(|_| {
        rng.shuffle(&mut dealt);
        strongest(&controls.residual(dealt.clone())).is_some_and(|found| found.0 >= seen - 1e-6)
    });
    let p = (1 + as_strong.count()) as f64 / (1 + PERMUTATIONS) as f64;

    let step = step(split);
    let (spread, free) = (dot(&step, &step), (count - controls.0.len() - 1) as f64);
    let rise = dot(&step, &residuals) / spread;
    // Robust to unequal variances.
    let squares: f64 = step
        .iter()
        .zip(&residuals)
        .map(|(step, residual)| (step * (residual - rise * step)).powi(2))
        .sum();
    let (drop, error) = (
        -100.0 * rise,
        100.0 * (squares * count as f64 / free).sqrt() / spread,
    );
    Some(Finding {
        model: entry.model.clone(),
        scenario: entry.scenario,
        cot: entry.cot,
        origin: entry.origin,
        source: entry.source.clone(),
        platform,
        change_at: at_cutoff
            .and(entry.cutoff)
            .and_then(|cutoff| cutoff.succ_opt())
            .unwrap_or(points[split].day),
        searched: at_cutoff.is_none(),
        drop,
        interval: [drop - Z * error, drop + Z * error],
        p,
        flagged: p <= threshold.alpha && drop >= threshold.drop,
        problems_before: split,
        problems_after: count - split,
    })
}
