//! Ranks the scores of one category.
//!
//! A rank is given only where it is fair. The model must have a verdict on every sample of every item of the window, and
//! its training data must not be known to reach into the window.

use std::collections::{BTreeMap, BTreeSet};

use super::Score;
use crate::text::counted;

/// Nobody is ranked if the windows differ in size, as they can when each starts after its model's own cutoff.
pub fn assign_ranks(scores: &mut [Score]) {
    for score in scores.iter_mut() {
        let reasons = reasons_not_to_rank(score);
        score.unranked_because.extend(reasons);
    }
    let mut ranked: Vec<&mut Score> = scores
        .iter_mut()
        .filter(|score| score.unranked_because.is_empty())
        .collect();
    let Some(first) = ranked.first() else {
        return;
    };
    if ranked
        .iter()
        .any(|score| score.estimate.items != first.estimate.items)
    {
        for score in ranked {
            let reason = "the models' windows differ".to_owned();
            score.unranked_because.push(reason);
        }
        return;
    }
    let differs_in = differing_conditions(&ranked);

    let shown: Vec<f64> = ranked
        .iter()
        .map(|score| as_shown(score.sort_value()))
        .collect();
    for (score, own) in ranked.iter_mut().zip(&shown) {
        let better = shown.iter().filter(|other| *other > own).count();
        score.rank = Some(1 + better);
        score.across_origins = !differs_in.is_empty();
        score.differs_in = differs_in.clone();
    }
}

/// A score to one decimal, as it is shown and ranked.
///
/// The last digits of a sum depend on its order, and would decide which way a score such as 46.25 goes. So those are
/// rounded away first, here and in `oneDecimal` on the page.
pub fn as_shown(score: f64) -> f64 {
    let steady = (score * 1e6).round() / 1e6;
    format!("{steady:.1}").parse().unwrap_or(steady)
}

/// The names of the conditions that have several values among the scores that state them.
fn differing_conditions(scores: &[&mut Score]) -> Vec<String> {
    let mut values: BTreeMap<&String, BTreeSet<&String>> = BTreeMap::new();
    for (name, value) in scores.iter().flat_map(|score| &score.conditions) {
        values.entry(name).or_default().insert(value);
    }
    values.retain(|_, values| values.len() > 1);
    values.into_keys().cloned().collect()
}

/// The reasons that lie in the score itself, whatever its rivals are.
fn reasons_not_to_rank(score: &Score) -> Vec<String> {
    let mut reasons = Vec::new();
    if score.overlaps_cutoff == Some(true) {
        reasons.push("overlaps its cutoff".to_owned());
    }
    if score.coverage < 1.0 {
        // Rounding down keeps partial coverage from being shown as 100%. The small term keeps 0.29 from becoming 28%.
        reasons.push(format!(
            "covers {}%",
            (100.0 * score.coverage + 1e-9).floor()
        ));
    }
    if let Some([low, high]) = score.range {
        reasons.push(format!(
            "{}, so its score could be {low:.1} to {high:.1}",
            counted(score.faults, "fault")
        ));
    }
    reasons
}
