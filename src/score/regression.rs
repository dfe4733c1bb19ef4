//! The arithmetic of the contamination test: how far scores drop at some point in time, and whether that is chance.
//!
//! It is a linear regression. The input is one [`Point`] for each problem, in order of day, and a list of splits. A
//! split is an index that divides the points into earlier and later ones. [`largest_drop`] takes these steps:
//!
//! 1. It removes from the scores whatever the [`Controls`] predict: a problem's difficulty, and how the other models
//!    did on it. What is left of each score is its residual.
//! 2. It finds the split at which the residuals fall most clearly from the earlier points to the later ones.
//! 3. It shuffles the residuals many times, which destroys any link with time, and repeats step 2 for each shuffle.
//!    The p-value is the share of shuffles that show as clear a fall (Freedman and Lane, 1983). Each shuffle gets the
//!    same choice of splits, so the p-value allows for having picked the best of many.
//! 4. It measures the size of the fall at the chosen split, and returns it as a [`ScoreDrop`].

use chrono::NaiveDate;
use fastrand::Rng;

use crate::problem::Difficulty;

/// With the real order that makes 2,000 orders, so the least p-value is 0.0005.
const PERMUTATIONS: usize = 1999;

/// A control that is no longer than this, once the earlier controls are removed from it, only repeats them.
const MIN_CONTROL_LENGTH: f64 = 1e-6;

/// A step that is no longer than this, once the controls are removed from it, cannot be told from them.
const MIN_STEP_LENGTH: f64 = 1e-3;

/// Avoids a division by zero where the controls predict every score exactly.
const MIN_RESIDUAL_LENGTH: f64 = 1e-9;

/// Strengths that differ by no more than this are a tie, so that rounding errors do not lower the p-value.
const TIE_TOLERANCE: f64 = 1e-6;

/// One model's result on one problem.
pub struct Point {
    pub day: NaiveDate,
    /// From 0 to 1.
    pub score: f64,
    pub difficulty: Option<Difficulty>,
    /// How far above their own means the other models are on this problem, if any of them answered it.
    pub others: Option<f64>,
}

/// A fall in score from the points before a split to the rest.
pub struct ScoreDrop {
    /// The index of the first point after the fall.
    pub split: usize,
    /// In percentage points. Negative for a rise.
    pub size: f64,
    /// The typical error of `size`, in percentage points.
    pub standard_error: f64,
    /// How often chance alone would give a fall that is at least this clear.
    pub p_value: f64,
}

/// Measures the drop at whichever of `splits` shows it most clearly. `None` if no split can be tested.
pub fn largest_drop(points: &[Point], splits: &[usize], rng: &mut Rng) -> Option<ScoreDrop> {
    let count = points.len();
    let controls = Controls::of(points);
    let mut candidates = Vec::new();
    for &split in splits {
        let step_length = length(&controls.residual(step_at(split, count)));
        if step_length > MIN_STEP_LENGTH {
            candidates.push(Candidate { split, step_length });
        }
    }

    let residuals = controls.residual(points.iter().map(|point| point.score).collect());
    let observed = strongest_fall(&candidates, &residuals)?;
    let p_value = p_value(observed.strength, &candidates, &controls, &residuals, rng);

    // The coefficient of the step is the multiple of it that fits the residuals best.
    let step = controls.residual(step_at(observed.split, count));
    let step_squares = dot(&step, &step);
    let rise = dot(&step, &residuals) / step_squares;

    // Scores vary more on some problems than on others, so each point contributes its own error of fit. This is the
    // robust standard error known as HC1.
    let weighted_errors: f64 = step
        .iter()
        .zip(&residuals)
        .map(|(step, residual)| (step * (residual - rise * step)).powi(2))
        .sum();
    // Each fitted term, which is every control and the step, uses up one degree of freedom.
    let degrees_of_freedom = (count - controls.columns.len() - 1) as f64;
    Some(ScoreDrop {
        split: observed.split,
        size: -100.0 * rise,
        standard_error: 100.0 * (weighted_errors * count as f64 / degrees_of_freedom).sqrt()
            / step_squares,
        p_value,
    })
}

/// The explanations for a score that have nothing to do with its date. Each is a column with one number per point.
struct Controls {
    /// These have length 1 and are at right angles to each other, so that they can be removed one at a time.
    columns: Vec<Vec<f64>>,
}

impl Controls {
    fn of(points: &[Point]) -> Self {
        // The first term is the overall level. Hard problems need no term, as they are what the others leave over.
        let terms: [fn(&Point) -> f64; 6] = [
            |_| 1.0,
            |point| f64::from(point.difficulty == Some(Difficulty::Easy)),
            |point| f64::from(point.difficulty == Some(Difficulty::Medium)),
            |point| f64::from(point.difficulty.is_none()),
            |point| point.others.unwrap_or(0.0),
            |point| f64::from(point.others.is_none()),
        ];
        // This is the Gram-Schmidt process: each column keeps only what the earlier ones do not explain.
        let mut controls = Self {
            columns: Vec::new(),
        };
        for term in terms {
            let column = controls.residual(points.iter().map(term).collect());
            let column_length = length(&column);
            if column_length > MIN_CONTROL_LENGTH {
                let scaled = column.iter().map(|value| value / column_length);
                controls.columns.push(scaled.collect());
            }
        }
        controls
    }

    /// What is left of the values after subtracting their best prediction from the controls.
    fn residual(&self, mut values: Vec<f64>) -> Vec<f64> {
        for column in &self.columns {
            let weight = dot(column, &values);
            for (value, part) in values.iter_mut().zip(column) {
                *value -= weight * part;
            }
        }
        values
    }
}

/// A split that can be tested.
struct Candidate {
    split: usize,
    /// The length of the split's step, once the controls are removed from it.
    step_length: f64,
}

/// How clearly the residuals fall at a split.
struct Fall {
    split: usize,
    /// The correlation between the residuals and lying before the split, from -1 to 1.
    strength: f64,
}

/// The candidate with the clearest fall. Of several that tie, it is the last.
fn strongest_fall(candidates: &[Candidate], residuals: &[f64]) -> Option<Fall> {
    // The controls are already removed from the residuals, so their product with a step is just a running sum.
    let mut sums_before = Vec::with_capacity(residuals.len());
    let mut sum = 0.0;
    for residual in residuals {
        sums_before.push(sum);
        sum += residual;
    }
    let residual_length = length(residuals).max(MIN_RESIDUAL_LENGTH);
    candidates
        .iter()
        .map(|candidate| Fall {
            split: candidate.split,
            strength: sums_before[candidate.split] / candidate.step_length / residual_length,
        })
        .max_by(|a, b| a.strength.total_cmp(&b.strength))
}

/// The share of random orders of the residuals whose clearest fall is at least as strong as the observed one.
fn p_value(
    observed_strength: f64,
    candidates: &[Candidate],
    controls: &Controls,
    residuals: &[f64],
    rng: &mut Rng,
) -> f64 {
    let mut shuffled = residuals.to_vec();
    let mut as_strong: usize = 0;
    for _ in 0..PERMUTATIONS {
        rng.shuffle(&mut shuffled);
        // A shuffle can line up with the controls by chance, so they are removed again.
        let fall = strongest_fall(candidates, &controls.residual(shuffled.clone()));
        if fall.is_some_and(|fall| fall.strength >= observed_strength - TIE_TOLERANCE) {
            as_strong += 1;
        }
    }
    // The real order counts as one of the orders, so the p-value is never 0.
    (1 + as_strong) as f64 / (1 + PERMUTATIONS) as f64
}

/// A step: the column that is 0 before the split and 1 from it on.
fn step_at(split: usize, count: usize) -> Vec<f64> {
    (0..count).map(|index| f64::from(index >= split)).collect()
}

fn dot(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

/// The Euclidean length of a column.
fn length(column: &[f64]) -> f64 {
    dot(column, column).sqrt()
}
