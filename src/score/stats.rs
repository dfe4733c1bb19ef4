//! Means, confidence intervals and pass@k. `src/report/stats.js` has the same formulas for the page.
//!
//! A score is measured on a limited set of problems, and another set would give a somewhat different one. A 95%
//! confidence interval is the range of true scores that the measurement is compatible with. [`clustered_mean`] works
//! out how much a mean would vary from set to set, and [`Estimate::of`] turns that into an interval.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::Serialize;

use super::ItemResult;
use crate::problem::ProblemId;

/// 95% of a normal distribution lies within this many standard deviations of its mean.
pub const Z_95: f64 = 1.959_963_984_540_054;

/// A variance up to this size is rounding error, and counts as zero.
const NEGLIGIBLE_VARIANCE: f64 = 1e-12;

/// A mean score with its uncertainty.
#[derive(Clone, Debug, Default, Serialize, JsonSchema)]
pub struct Estimate {
    pub problems: usize,
    /// More than `problems` where a problem has several derived items.
    pub items: usize,
    /// The chance that one sample passes, from 0 to 100. Null over no problems.
    pub pass_at_1: Option<f64>,
    /// The 95% confidence interval of `pass_at_1`, over problems.
    pub interval: Option<[f64; 2]>,
}

/// A mean, and how much it would vary if other problems had been drawn.
pub struct ClusteredMean {
    pub mean: f64,
    /// The variance of the mean, which is the square of its standard error. It is 0 for a single problem.
    pub variance: f64,
    pub problems: usize,
}

/// The values that belong to one problem.
#[derive(Default)]
struct Cluster {
    sum: f64,
    count: f64,
}

/// The mean of values that are each given with their problem.
///
/// Items of one problem tend to pass or fail together, so ten of them are less evidence than ten problems. The
/// variance therefore comes from how far each problem as a whole (a "cluster") lies from the mean.
pub fn clustered_mean<'a>(values: impl Iterator<Item = (&'a ProblemId, f64)>) -> ClusteredMean {
    let mut clusters: BTreeMap<&ProblemId, Cluster> = BTreeMap::new();
    for (problem, value) in values {
        let cluster = clusters.entry(problem).or_default();
        cluster.sum += value;
        cluster.count += 1.0;
    }

    let mut total = 0.0;
    let mut count = 0.0;
    for cluster in clusters.values() {
        total += cluster.sum;
        count += cluster.count;
    }
    let mean = total / count;

    let squared_deviations: f64 = clusters
        .values()
        .map(|cluster| (cluster.sum - mean * cluster.count).powi(2))
        .sum();
    let problems = clusters.len() as f64;
    let variance = if problems > 1.0 {
        // Deviations from a mean of the same data are a little too small, which the last factor makes up for.
        squared_deviations / (count * count) * problems / (problems - 1.0)
    } else {
        0.0
    };
    ClusteredMean {
        mean,
        variance,
        problems: clusters.len(),
    }
}

impl ClusteredMean {
    /// How many independent pass-or-fail trials would give a mean with this variance. If all problems have the same
    /// score there is no variance to go by, and each problem counts as one trial.
    fn effective_trials(&self) -> f64 {
        if self.variance > NEGLIGIBLE_VARIANCE {
            self.mean * (1.0 - self.mean) / self.variance
        } else {
            self.problems as f64
        }
    }
}

/// Wilson's 95% interval, from 0 to 100, for a pass rate from 0 to 1 that was seen over so many trials.
///
/// The simpler "mean plus or minus two standard errors" shrinks to a point when everything passes or everything
/// fails. Wilson's interval keeps a sensible width there, because it leans towards 50% when the trials are few.
fn wilson_interval(rate: f64, trials: f64) -> [f64; 2] {
    let correction = Z_95 * Z_95 / trials;
    let centre = rate + correction / 2.0;
    let half_width = Z_95 * (rate * (1.0 - rate) / trials + correction / (4.0 * trials)).sqrt();
    [centre - half_width, centre + half_width]
        .map(|end| (100.0 * end / (1.0 + correction)).clamp(0.0, 100.0))
}

impl Estimate {
    /// The mean score of the items, with its interval.
    pub fn of(items: &[&ItemResult]) -> Self {
        if items.is_empty() {
            return Self::default();
        }
        let scores = clustered_mean(items.iter().map(|item| (&item.problem, item.score)));
        Self {
            problems: scores.problems,
            items: items.len(),
            pass_at_1: Some(100.0 * scores.mean),
            interval: Some(wilson_interval(scores.mean, scores.effective_trials())),
        }
    }
}

/// pass@k, from 0 to 100: the chance that at least one of `k` samples passes, averaged over the items.
///
/// This is the unbiased estimate of Chen et al. (2021). It is `None` unless every item has at least `k` samples.
pub fn pass_at(k: usize, items: &[&ItemResult]) -> Option<f64> {
    if items.is_empty() || items.iter().any(|item| item.passes.len() < k) {
        return None;
    }
    let total: f64 = items
        .iter()
        .map(|item| chance_of_a_pass(k, &item.passes))
        .sum();
    Some(100.0 * total / items.len() as f64)
}

/// The chance that `k` samples, drawn from these without putting any back, include one that passed.
fn chance_of_a_pass(k: usize, passes: &[bool]) -> f64 {
    let failing = passes.iter().filter(|passed| !**passed).count();
    let mut chance_all_fail = 1.0;
    for drawn in 0..k {
        chance_all_fail *= failing.saturating_sub(drawn) as f64 / (passes.len() - drawn) as f64;
    }
    1.0 - chance_all_fail
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::problem::Platform;
    use crate::score::results::share_passed;

    fn item(problem: usize, passes: &[bool]) -> ItemResult {
        ItemResult {
            contest: String::new(),
            id: ProblemId::default(),
            problem: problem.to_string().into(),
            title: String::new(),
            link: None,
            platform: Platform::Atcoder,
            difficulty: None,
            day: Default::default(),
            score: share_passed(passes),
            passes: passes.into(),
            model_tests: false,
            weak_tests: false,
            usage: Default::default(),
            samples: Vec::new(),
            faults: 0,
            repairs: Vec::new(),
        }
    }

    fn rounded_interval(items: &[&ItemResult]) -> [f64; 2] {
        Estimate::of(items).interval.unwrap().map(f64::round)
    }

    #[test]
    fn copies_of_an_item_do_not_narrow_the_interval() {
        let items: Vec<_> = (0..100)
            .map(|problem| item(problem, &[problem < 30]))
            .collect();
        let once: Vec<_> = items.iter().collect();
        let thrice = once.repeat(3);
        assert_eq!(rounded_interval(&once), [22.0, 40.0]);
        assert_eq!(rounded_interval(&thrice), [22.0, 40.0]);
        assert_eq!(Estimate::of(&thrice).problems, 100);

        let all_passing = &once[..10];
        assert_eq!(rounded_interval(all_passing), [72.0, 100.0]);
    }

    #[test]
    fn pass_at_k_needs_k_samples() {
        let one_in_four = item(0, &[true, false, false, false]);
        assert_eq!(
            [1, 2, 4, 5].map(|k| pass_at(k, &[&one_in_four])),
            [Some(25.0), Some(50.0), Some(100.0), None]
        );
    }
}
