//! Compares two results on the items that they share.
//!
//! The comparison is paired: it takes the difference between the two scores on each item, and averages those. How
//! hard an item is cancels out of its difference, so this can detect a gap that two separate intervals would hide.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use anyhow::{Result, bail, ensure};
use schemars::JsonSchema;
use serde::Serialize;
use serde_json::{Value, json};

use super::results::ensure_any_selected;
use super::stats::{ClusteredMean, Estimate, Z_95, clustered_mean};
use super::{ItemResult, Loader, ModelResults, Options};
use crate::config::Home;
use crate::problem::{ItemId, Selection};
use crate::text::{Setting, UsageError, changed_fields, some_of};

/// A side solves an item if at least this share of its samples pass.
const SOLVED_SHARE: f64 = 0.5;

/// What to compare.
pub struct Request<'a> {
    pub a: Source<'a>,
    pub b: Source<'a>,
    /// Where a source holds several results, this chooses between those with reasoning and those without.
    pub cot: bool,
    pub options: Options,
}

/// Where one side's results are.
pub struct Source<'a> {
    /// A run or a published file.
    pub path: &'a Path,
    /// Which model to take, if there are several.
    pub model: Option<String>,
}

/// How two results differ on the items that they share.
#[derive(Serialize, JsonSchema)]
pub struct Comparison {
    pub a: Side,
    pub b: Side,
    /// How many problems the two share.
    pub problems: usize,
    /// A's pass@1 less B's, in points.
    pub difference: f64,
    /// The 95% confidence interval of the difference, over problems. Null for a single problem.
    pub interval: Option<[f64; 2]>,
    /// Items on which at least half of one side's samples pass, and fewer than half of the other's.
    #[serde(rename = "flipped")]
    pub disagreements: Vec<Disagreement>,
    /// How the two were made differently, each as `setting: A -> B`.
    pub settings: Vec<String>,
}

/// One of the two results, scored on the shared items alone.
#[derive(Serialize, JsonSchema)]
pub struct Side {
    pub model: String,
    pub source: String,
    #[serde(flatten)]
    pub shared: Estimate,
    /// Its items in the window that the other side lacks.
    pub unshared: usize,
    /// Its samples in the window that are faults. They are left out, so the difference may be off.
    pub faults: usize,
    /// In repair of another model's programs, that model.
    pub generator: Option<String>,
    /// What else a reader of its score should know.
    pub notes: Vec<String>,
}

/// An item that only one side solves, with each side's score on it from 0 to 100.
#[derive(Serialize, JsonSchema)]
pub struct Disagreement {
    pub id: ItemId,
    pub a: f64,
    pub b: f64,
}

/// Both sides' results on one item.
struct Pair<'a> {
    a: &'a ItemResult,
    b: &'a ItemResult,
}

/// Loads the two sides and compares them.
pub fn compare(home: &Home, request: &Request) -> Result<Comparison> {
    let loader = Loader::open(home, &request.options)?;
    let in_a = loader.read(&[PathBuf::from(request.a.path)])?;
    let in_b = loader.read(&[PathBuf::from(request.b.path)])?;
    loader.warn_of_unknown_models(in_a.iter().chain(&in_b));
    let in_a = loader.refine(in_a, request.a.model.as_slice())?;
    let in_b = loader.refine(in_b, request.b.model.as_slice())?;
    let a = only_result(in_a, &request.a, request.cot, Setting("model_a"))?;
    let b = only_result(in_b, &request.b, request.cot, Setting("model_b"))?;
    compare_results(&a, &b, &request.options.selection)
}

/// The one result that a source stands for. If there are several, the error points to `model_setting`.
fn only_result(
    mut candidates: Vec<ModelResults>,
    source: &Source,
    cot: bool,
    model_setting: Setting,
) -> Result<ModelResults> {
    if candidates.len() > 1 {
        candidates.retain(|results| results.category.cot == cot);
    }
    if candidates.len() != 1 {
        let names: Vec<_> = candidates.iter().map(|results| &results.model).collect();
        bail!(UsageError(format!(
            "{} holds several results ({}): name one with {model_setting}",
            source.path.display(),
            some_of(&names)
        )));
    }
    Ok(candidates.remove(0))
}

fn compare_results(
    a: &ModelResults,
    b: &ModelResults,
    selection: &Selection,
) -> Result<Comparison> {
    let scenario_a = a.category.scenario;
    let scenario_b = b.category.scenario;
    let both_ask_for_programs = scenario_a.asks_for_programs() && scenario_b.asks_for_programs();
    ensure!(
        scenario_a == scenario_b || both_ask_for_programs,
        "{scenario_a} and {scenario_b} have no items in common"
    );
    ensure_any_selected(std::slice::from_ref(a), selection)?;
    let pairs = shared_items(a, b, selection);
    ensure!(
        !pairs.is_empty(),
        "{} and {} share no selected problem",
        a.source,
        b.source
    );

    let difference = clustered_mean(
        pairs
            .iter()
            .map(|pair| (&pair.a.problem, 100.0 * (pair.a.score - pair.b.score))),
    );
    let shared_a: Vec<_> = pairs.iter().map(|pair| pair.a).collect();
    let shared_b: Vec<_> = pairs.iter().map(|pair| pair.b).collect();
    Ok(Comparison {
        a: Side::of(a, &shared_a, selection),
        b: Side::of(b, &shared_b, selection),
        problems: difference.problems,
        difference: difference.mean,
        interval: interval_of(&difference),
        disagreements: disagreements(&pairs),
        settings: changed_fields(&settings(a, b), &settings(b, a)),
    })
}

/// The selected items that both sides have. A's dates decide for both, so that a pair is never split.
fn shared_items<'a>(
    a: &'a ModelResults,
    b: &'a ModelResults,
    selection: &Selection,
) -> Vec<Pair<'a>> {
    let b_by_id: HashMap<&ItemId, &ItemResult> =
        b.items.iter().map(|item| (&item.id, item)).collect();
    let mut pairs = Vec::new();
    for item in a.items_in(selection) {
        if let Some(other) = b_by_id.get(&item.id) {
            pairs.push(Pair { a: item, b: other });
        }
    }
    pairs
}

impl Side {
    fn of(results: &ModelResults, shared: &[&ItemResult], selection: &Selection) -> Self {
        // By B's own dates, a shared item may lie outside the selection.
        let selected_and_shared = shared.iter().filter(|item| item.is_in(selection)).count();
        Self {
            model: results.model.clone(),
            source: results.source.clone(),
            shared: Estimate::of(shared),
            unshared: results.items_in(selection).len() - selected_and_shared,
            faults: results.asked_in(selection).map(|item| item.faults).sum(),
            generator: results.generator_name().map(str::to_owned),
            notes: results.notes.clone(),
        }
    }
}

/// The mean plus or minus about two standard errors. One problem shows no variation, so it gives no interval.
fn interval_of(difference: &ClusteredMean) -> Option<[f64; 2]> {
    if difference.problems <= 1 {
        return None;
    }
    let margin = Z_95 * difference.variance.sqrt();
    let ends = [difference.mean - margin, difference.mean + margin];
    Some(ends.map(|end| end.clamp(-100.0, 100.0)))
}

fn disagreements(pairs: &[Pair]) -> Vec<Disagreement> {
    let mut found = Vec::new();
    for Pair { a, b } in pairs {
        if (a.score >= SOLVED_SHARE) != (b.score >= SOLVED_SHARE) {
            found.push(Disagreement {
                id: a.id.clone(),
                a: 100.0 * a.score,
                b: 100.0 * b.score,
            });
        }
    }
    found
}

/// How a result was made, as far as that is known of the `other` side too.
fn settings(results: &ModelResults, other: &ModelResults) -> Value {
    let mut settings = json!({
        "origin": results.origin,
        "scenario": results.category.scenario,
        "cot": results.category.cot,
    });
    if let (Some(summary), Some(other_summary)) = (&results.summary, &other.summary) {
        settings["language"] = match summary.languages() {
            [only] => json!(only),
            several => json!(several),
        };
        if summary.identity.asking.is_some() && other_summary.identity.asking.is_some() {
            settings["asking"] = json!(summary.identity.asking);
        } else {
            // A run on a file of answers may still know its prompt.
            settings["asking"] = json!({ "prompt": results.conditions.get("prompt") });
        }
        settings["adjustments"] = json!(summary.adjustments);
        settings["graded"] = json!(summary.conditions);
        // Two runs are expected to have different answers, so that is not worth reporting.
        settings["graded"]["answers"] = Value::Null;
        settings["programs"] = json!(results.conditions.get("programs"));
    } else {
        for (name, value) in &results.conditions {
            if other.conditions.contains_key(name) {
                settings[name] = json!(value);
            }
        }
    }
    settings
}
