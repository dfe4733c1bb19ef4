//! Means and intervals. `src/report/stats.js` does the same sums in the page.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::Serialize;

use super::Row;
use crate::problem::ProblemId;

/// For 95%.
pub const Z: f64 = 1.959_963_984_540_054;

#[derive(Clone, Debug, Default, Serialize, JsonSchema)]
pub struct Estimate {
    pub problems: usize,
    /// More than `problems` where a problem has several derived items.
    pub items: usize,
    /// From 0 to 100. Null over no problems.
    pub pass_at_1: Option<f64>,
    /// 95%, over problems.
    pub interval: Option<[f64; 2]>,
}

/// The mean of values that are each given with their cluster, its variance, and the number of clusters.
pub fn clustered_mean<'a>(values: impl Iterator<Item = (&'a ProblemId, f64)>) -> (f64, f64, usize) {
    let mut clusters: BTreeMap<_, (f64, f64)> = BTreeMap::new();
    for (cluster, value) in values {
        let (sum, count) = clusters.entry(cluster).or_default();
        (*sum, *count) = (*sum + value, *count + 1.0);
    }
    let (total, count) = clusters.values().fold((0.0, 0.0), |all, cluster| {
        (all.0 + cluster.0, all.1 + cluster.1)
    });
    let (mean, many) = (total / count, clusters.len() as f64);
    let squares: f64 = clusters
        .values()
        .map(|(sum, count)| (sum - mean * count).powi(2))
        .sum();
    (
        mean,
        if many > 1.0 {
            squares / (count * count) * many / (many - 1.0)
        } else {
            0.0
        },
        clusters.len(),
    )
}

impl Estimate {
    /// Wilson's interval, for as many coin flips as would have the same variance.
    pub fn of(rows: &[&Row]) -> Self {
        if rows.is_empty() {
            return Self::default();
        }
        let (mean, variance, problems) =
            clustered_mean(rows.iter().map(|row| (&row.problem, row.score)));
        let flips = if variance > 1e-12 {
            mean * (1.0 - mean) / variance
        } else {
            problems as f64
        };
        let pull = Z * Z / flips;
        let (centre, reach) = (
            mean + pull / 2.0,
            Z * (mean * (1.0 - mean) / flips + pull / (4.0 * flips)).sqrt(),
        );
        let interval = [centre - reach, centre + reach]
            .map(|end| (100.0 * end / (1.0 + pull)).clamp(0.0, 100.0));
        Self {
            problems,
            items: rows.len(),
            pass_at_1: Some(100.0 * mean),
            interval: Some(interval),
        }
    }
}

/// The unbiased estimate (Chen et al., 2021), from 0 to 100. `None` unless every row has `k` samples.
pub fn pass_at(k: usize, rows: &[&Row]) -> Option<f64> {
    let chance = |row: &&Row| {
        let (samples, failing) = (
            row.passes.len(),
            row.passes.iter().filter(|passed| !**passed).count(),
        );
        (samples >= k).then(|| {
            1.0 - (0..k)
                .map(|drawn| failing.saturating_sub(drawn) as f64 / (samples - drawn) as f64)
                .product::<f64>()
        })
    };
    Some(
        100.0
            * rows
                .iter()
                .map(chance)
                .sum::<Option<f64>>()
                .filter(|_| !rows.is_empty())?
            / rows.len() as f64,
    )
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::problem::Platform;

    fn row(problem: usize, passes: &[bool]) -> Row {
        let score = passes.iter().filter(|passed| **passed).count() as f64 / passes.len() as f64;
        let (id, problem, title) = (
            ProblemId::default(),
            problem.to_string().into(),
            String::new(),
        );
        Row {
            id,
            problem,
            title,
            platform: Platform::Atcoder,
            difficulty: None,
            day: Default::default(),
            score,
            passes: passes.into(),
            model_tests: false,
            weak_tests: false,
            samples: Vec::new(),
            repairs: Vec::new(),
        }
    }

    #[test]
    fn copies_of_an_item_do_not_narrow_the_interval() {
        let rows: Vec<_> = (0..100)
            .map(|problem| row(problem, &[problem < 30]))
            .collect();
        let (once, thrice) = (
            Estimate::of(&rows.iter().collect::<Vec<_>>()),
            Estimate::of(&rows.iter().cycle().take(300).collect::<Vec<_>>()),
        );
        let rounded = |estimate: &Estimate| estimate.interval.unwrap().map(f64::round);
        assert_eq!(
            (rounded(&once), rounded(&thrice), thrice.problems),
            ([22.0, 40.0], [22.0, 40.0], 100)
        );
        assert_eq!(
            rounded(&Estimate::of(&rows.iter().take(10).collect::<Vec<_>>())),
            [72.0, 100.0]
        );
    }

    #[test]
    fn pass_at_k_needs_k_samples() {
        let one_in_four = row(0, &[true, false, false, false]);
        assert_eq!(
            [1, 2, 4, 5].map(|k| pass_at(k, &[&one_in_four])),
            [Some(25.0), Some(50.0), Some(100.0), None]
        );
    }
}
