//! Writes a run as LiveCodeBench's `*_eval_all.json`: one row for each item, with lists that have an entry for each sample.

use std::collections::HashMap;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use serde_json::{Value, json};
use tracing::warn;

use super::folder::Run;
use super::record::GradedSample;
use super::replies::{self, ReplyKey};
use super::summary::Summary;
use crate::config::Home;
use crate::io::files;
use crate::problem::{Credit, ItemId, ItemInfo, Scenario, Selection};
use crate::release::{Release, problem_row, question_row};
use crate::text::{Setting, counted, to_json};

/// An item as the release has it.
struct ReleasedItem<'a> {
    row: Value,
    credit: Option<&'a Credit>,
}

/// Gives the number of rows. A run holds no statements, so they come from its release, which is found by the name in
/// the run unless `release` names it.
pub fn export(home: &Home, path: &Path, release: Option<&str>, out: &Path) -> Result<usize> {
    let run = Run::open(path)?;
    let release = open_release(home, &run.summary, release)?;
    let mut released = released_items(&release, run.summary.identity.scenario);
    let replies = replies::read(path, |saved| Some(saved.reply.text.clone()))?;

    let mut rows = Vec::new();
    for (info, samples) in run.by_item() {
        // The format has only right and wrong, and a fault is neither.
        let scored: Vec<&GradedSample> = samples
            .iter()
            .filter(|sample| sample.passed().is_some())
            .collect();
        if scored.is_empty() {
            continue;
        }
        let ReleasedItem { mut row, credit } = released
            .remove(&info.id)
            .with_context(|| format!("{} lacks {}", release.name, info.id))?;
        add_samples(&mut row, run.summary.identity.scenario, &scored, &replies);
        row["contestbench"] = own_fields(&run.summary, info, credit);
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

fn open_release(home: &Home, summary: &Summary, name: Option<&str>) -> Result<Release> {
    let conditions = &summary.conditions;
    let release = Release::open(home, name.unwrap_or(&conditions.release)).with_context(|| {
        format!(
            "the statements come from the run's release, which {} can name",
            Setting("release")
        )
    })?;
    ensure!(
        release.digest == conditions.release_digest,
        "{} is not the release that the run was graded on, {}: name that with {}",
        release.name,
        conditions.release,
        Setting("release")
    );
    Ok(release)
}

fn released_items(release: &Release, scenario: Scenario) -> HashMap<&ItemId, ReleasedItem<'_>> {
    let mut items = HashMap::new();
    if scenario.asks_for_programs() {
        for problem in &release.problems {
            items.insert(
                &problem.id,
                ReleasedItem {
                    row: problem_row(problem),
                    credit: None,
                },
            );
        }
    } else {
        for question in release.select_questions(scenario, &Selection::default()) {
            items.insert(
                &question.info.id,
                ReleasedItem {
                    row: question_row(question),
                    credit: question.credit(),
                },
            );
        }
    }
    items
}

fn add_samples(
    row: &mut Value,
    scenario: Scenario,
    samples: &[&GradedSample],
    replies: &HashMap<ReplyKey, String>,
) {
    let answers_field = if scenario.asks_for_programs() {
        "code_list"
    } else {
        "pred_list"
    };
    let passing = samples
        .iter()
        .filter(|sample| sample.passed() == Some(true))
        .count();
    row["output_list"] = samples
        .iter()
        .map(|sample| whole_reply(sample, replies))
        .collect();
    row[answers_field] = samples
        .iter()
        .map(|sample| sample.answer.text.as_str())
        .collect();
    row["graded_list"] = samples.iter().map(|sample| sample.passed()).collect();
    row["pass@1"] = json!(passing as f64 / samples.len() as f64);
    row["metadata"] = samples
        .iter()
        .map(|sample| to_json(&sample.outcome))
        .collect();
}

/// An answer that came from a file has no reply, and stands for it.
fn whole_reply<'a>(sample: &'a GradedSample, replies: &'a HashMap<ReplyKey, String>) -> &'a str {
    let reply = sample
        .answer
        .question_digest
        .clone()
        .and_then(|question_digest| {
            replies.get(&ReplyKey {
                id: sample.id.clone(),
                sample: sample.sample,
                question_digest,
            })
        });
    reply.unwrap_or(&sample.answer.text)
}

/// What LiveCodeBench's format has no place for. [`crate::release::answers::Exported`] reads it back.
fn own_fields(summary: &Summary, info: &ItemInfo, credit: Option<&Credit>) -> Value {
    let mut fields = json!({
        "model": summary.identity.model,
        "scenario": summary.identity.scenario,
        "cot": summary.identity.cot,
        "cutoff": summary.conditions.cutoff,
        "model_tests": info.model_tests,
        "weak_tests": info.weak_tests,
        "link": info.link,
    });
    if let Some(credit) = credit {
        fields["credit"] = json!(credit);
    }
    fields
}
