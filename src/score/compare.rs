//! Two results on the items that they share.

use std::collections::HashMap;

use anyhow::{Result, ensure};
use schemars::JsonSchema;
use serde::Serialize;
use serde_json::json;

use super::stats::{Estimate, Z, clustered_mean};
use super::{Entry, Row, check_window};
use crate::problem::{ItemId, Selection};
use crate::text::changed_fields;

#[derive(Serialize, JsonSchema)]
pub struct Comparison {
    pub a: Side,
    pub b: Side,
    /// Shared problems.
    pub problems: usize,
    /// A's pass@1 less B's, in points.
    pub difference: f64,
    /// 95%, over problems. Null for a single problem.
    pub interval: Option<[f64; 2]>,
    /// Items on which at least half of one side's samples pass, and fewer than half of the other's.
    pub flipped: Vec<Flip>,
    /// How the two were made differently, each as `setting: A -> B`.
    pub settings: Vec<String>,
}

#[derive(Serialize, JsonSchema)]
pub struct Side {
    pub model: String,
    pub source: String,
    #[serde(flatten)]
    pub shared: Estimate,
    /// Its items in the window that the other side lacks.
    pub unshared: usize,
}

/// Each side's score on the item, from 0 to 100.
#[derive(Serialize, JsonSchema)]
pub struct Flip {
    pub id: ItemId,
    pub a: f64,
    pub b: f64,
}

pub fn compare(a: &Entry, b: &Entry, selection: &Selection) -> Result<Comparison> {
    ensure!(
        a.scenario == b.scenario
            || a.scenario.asks_for_programs() && b.scenario.asks_for_programs(),
        "{} and {} have no items in common",
        a.scenario,
        b.scenario
    );
    check_window(std::slice::from_ref(a), selection)?;
    // The first side's dates decide for both, so that a pair is never split.
    let (ours, theirs) = (
        a.rows_in(selection),
        b.rows
            .iter()
            .map(|row| (row.id.clone(), row))
            .collect::<HashMap<_, _>>(),
    );
    let (left, right): (Vec<&Row>, Vec<&Row>) = ours
        .iter()
        .filter_map(|row| Some((*row, *theirs.get(&row.id.clone())?)))
        .unzip();
    ensure!(
        !left.is_empty(),
        "{} and {} share no selected problem",
        a.source,
        b.source
    );
    let pairs = || left.iter().zip(&right);
    let (mean, variance, problems) =
        clustered_mean(pairs().map(|(a, b)| (&a.problem, 100.0 * (a.score - b.score))));
    let flips = pairs().filter(|(a, b)| (a.score >= 0.5) != (b.score >= 0.5));
    let side = |entry: &Entry, rows: &[&Row]| Side {
        model: entry.model.clone(),
        source: entry.source.clone(),
        shared: Estimate::of(rows),
        unshared: entry.rows_in(selection).len()
            - rows.iter().filter(|row| row.is_in(selection)).count(),
    };
    let settings = |entry: &Entry| {
        let mut settings =
            json!({ "origin": entry.origin, "scenario": entry.scenario, "cot": entry.cot });
        if let Some(summary) = entry.summary.as_ref().filter(|_| a.origin == b.origin) {
            settings["language"] = json!(summary.identity.language);
            settings["asking"] = json!(summary.identity.asking);
            settings["adjustments"] = json!(summary.adjustments);
            settings["graded"] = json!(summary.conditions);
            settings["graded"]["answers"].take();
        }
        settings
    };
    Ok(Comparison {
        a: side(a, &left),
        b: side(b, &right),
        problems,
        difference: mean,
        interval: (problems > 1)
            .then(|| [-Z, Z].map(|z| (mean + z * variance.sqrt()).clamp(-100.0, 100.0))),
        flipped: flips
            .map(|(a, b)| Flip {
                id: a.id.clone(),
                a: 100.0 * a.score,
                b: 100.0 * b.score,
            })
            .collect(),
        settings: changed_fields(&settings(a), &settings(b)),
    })
}
