//! Writes a run as LiveCodeBench's `*_eval_all.json`.

use std::collections::HashMap;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use serde_json::{Value, json};
use tracing::warn;

use super::folder::Run;
use super::record::GradedSample;
use super::replies;
use crate::io::files;
use crate::problem::Selection;
use crate::release::{Release, problem_row, question_row};
use crate::text::{counted, to_json};

/// The release gives the statements. Counts the rows.
pub fn export(path: &Path, run: &Run, release: &Release, out: &Path) -> Result<usize> {
    let (identity, conditions) = (&run.summary.identity, &run.summary.conditions);
    ensure!(
        release.digest == conditions.release_digest,
        "{} is not the release that the run was graded on, {}: name that with --release",
        release.name,
        conditions.release
    );
    let mut asked: HashMap<_, _> = if identity.scenario.asks_for_programs() {
        release
            .problems
            .iter()
            .map(|problem| (&problem.id, problem_row(problem)))
            .collect()
    } else {
        let questions = release.select_questions(identity.scenario, &Selection::default());
        questions
            .into_iter()
            .map(|question| (&question.info.id, question_row(question)))
            .collect()
    };
    let mut credits = HashMap::new();
    for question in release.select_questions(identity.scenario, &Selection::default()) {
        credits.extend(question.credit().map(|credit| (&question.info.id, credit)));
    }
    let raw = replies::read(path, |kept| Some(kept.reply.text.clone()))?;
    let reply = |sample: &GradedSample| {
        raw.get(&(
            sample.id.clone(),
            sample.sample,
            sample.given.asked.clone()?,
        ))
    };
    let mut rows = Vec::new();
    for (item, samples) in run.by_item() {
        // The format has only right and wrong, and a fault is neither.
        let samples: Vec<_> = samples
            .iter()
            .filter(|sample| sample.passed().is_some())
            .collect();
        if samples.is_empty() {
            continue;
        }
        let list = |value: &dyn Fn(&GradedSample) -> Value| {
            samples
                .iter()
                .map(|sample| value(sample))
                .collect::<Value>()
        };
        let passing = samples
            .iter()
            .filter(|sample| sample.passed() == Some(true))
            .count();
        let mut row = asked
            .remove(&item.id)
            .with_context(|| format!("{} lacks {}", release.name, item.id))?;
        row["output_list"] = list(&|sample| json!(reply(sample).unwrap_or(&sample.given.answer)));
        row[if identity.scenario.asks_for_programs() {
            "code_list"
        } else {
            "pred_list"
        }] = list(&|sample| json!(sample.given.answer));
        row["graded_list"] = list(&|sample| json!(sample.passed()));
        row["pass@1"] = json!(passing as f64 / samples.len() as f64);
        row["metadata"] = list(&|sample| json!(to_json(&sample.outcome)));
        row["contestbench"] = json!({
            "model": identity.model, "scenario": identity.scenario, "cot": identity.cot, "cutoff": conditions.cutoff,
            "model_tests": item.model_tests, "weak_tests": item.weak_tests, "link": item.link,
        });
        if let Some(credit) = credits.get(&item.id) {
            row["contestbench"]["credit"] = json!(credit);
        }
        rows.push(row);
    }
    let faults = run
        .results
        .iter()
        .filter(|sample| sample.passed().is_none())
        .count();
    if faults > 0 {
        warn!("{} left out", counted(faults, "fault"));
    }
    files::write_json(out, &rows)?;
    Ok(rows.len())
}
