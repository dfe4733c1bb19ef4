//! Writes a run as LiveCodeBench's `*_eval_all.json`: one row for each item, with lists that have an entry for each sample.

use std::collections::HashMap;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use serde_json::{Value, json};
use tracing::warn;

use super::folder::Run;
use super::record::GradedSample;
use super::replies::{self, ReplyKey};
use crate::config::Home;
use crate::io::files;
use crate::judge::Verdict;
use crate::llm::Reply;
use crate::problem::{ItemInfo, Scenario};
use crate::release::answers::{Exported, Provenance, Unscored};
use crate::release::{problem_row, question_row};
use crate::scenario::Item;
use crate::text::{Setting, UsageError, counted, to_json};

pub struct ExportRequest<'a> {
    pub run: &'a Path,
    /// Where the run's release is, if that is not where the run says. The statements come from it.
    pub release: Option<&'a str>,
    /// A run that has faults is refused without this.
    pub faults: Option<FaultCounting>,
    /// Keep the hidden tests that programs fail on.
    pub with_hidden_tests: bool,
    pub out: &'a Path,
}

/// What becomes of a fault in a format that has only right and wrong.
#[derive(Clone, Copy, PartialEq)]
pub enum FaultCounting {
    Wrong,
    Omit,
}

/// Gives the number of rows.
pub fn export(home: &Home, request: &ExportRequest) -> Result<usize> {
    let out = request.out;
    let mut run = Run::open(request.run)?;
    let faults = run.summary.totals.count_of(Verdict::Fault);
    ensure!(
        faults == 0 || request.faults.is_some(),
        UsageError(format!(
            "{} has {}, which other tools cannot tell from verdicts: resume it, or say how to count them with {setting} wrong or {setting} omit",
            request.run.display(),
            counted(faults, "fault"),
            setting = Setting("faults")
        ))
    );
    let mut provenance = run.provenance();
    if !request.with_hidden_tests {
        run.withhold_hidden_tests();
    }
    if faults > 0 && request.faults == Some(FaultCounting::Wrong) {
        count_faults_as_wrong(&mut run);
        provenance
            .notes
            .push(format!("{} counted as wrong", counted(faults, "fault")));
    }
    let release = run.open_release(home, request.release)?;
    let scenario = run.summary.identity.scenario;
    let released = run.items_of(&release);
    let replies = replies::read(request.run, |saved| Some(saved.reply.clone()))?;

    let mut rows = Vec::new();
    for (info, samples) in run.by_item() {
        let scored: Vec<&GradedSample> = samples
            .iter()
            .filter(|sample| sample.passed().is_some())
            .collect();
        if scored.is_empty() {
            continue;
        }
        let item = released
            .get(&info.id)
            .with_context(|| format!("{} lacks {}", release.name, info.id))?;
        let (mut row, credit) = match item {
            Item::Problem(problem) => (problem_row(problem), None),
            Item::Question(question) => (question_row(question), question.credit()),
        };
        let mut own = own_fields(&provenance, info, samples);
        if rows.is_empty() {
            own.unscored = unscored_items(&run);
        }
        row["contestbench"] = json!(own);
        row["contestbench"]["link"] = json!(info.link);
        if let Some(credit) = credit {
            row["contestbench"]["credit"] = json!(credit);
        }
        add_samples(&mut row, scenario, &scored, &replies);
        rows.push(row);
    }

    warn_of_gaps(&run);
    let replaces_a_file = out.is_file();
    files::replace_compressed(out, |out| files::json_document(out, &rows))?;
    if replaces_a_file {
        warn!("the export replaced an earlier one at {}", out.display());
    }
    Ok(rows.len())
}

fn count_faults_as_wrong(run: &mut Run) {
    let is_repair = run.summary.identity.scenario == Scenario::Repair;
    for sample in &mut run.results {
        if sample.passed().is_none() {
            sample.outcome.verdict = Verdict::WrongAnswer;
            sample.answer.kept = is_repair.then_some(false);
        }
    }
}

/// What LiveCodeBench's format has no place for.
fn own_fields(provenance: &Provenance, info: &ItemInfo, samples: &[GradedSample]) -> Exported {
    let mut fields = Exported {
        run: provenance.clone(),
        model_tests: info.model_tests,
        weak_tests: info.weak_tests,
        faults: Vec::new(),
        cut_off: Vec::new(),
        kept: Vec::new(),
        usage: GradedSample::usage(samples),
        unscored: Vec::new(),
    };
    for sample in samples {
        if sample.answer.cut_off {
            fields.cut_off.push(sample.sample);
        }
        if sample.passed().is_none() {
            fields.faults.push(sample.sample);
        } else if provenance.scenario == Scenario::Repair {
            fields.kept.push(sample.answer.kept);
        }
    }
    fields
}

fn warn_of_gaps(run: &Run) {
    let faults = run
        .results
        .iter()
        .filter(|sample| sample.passed().is_none())
        .count();
    if faults > 0 {
        warn!(
            "{} left out of the lists, so other tools will score the run without them",
            counted(faults, "fault")
        );
    }
    if !run.missing.is_empty() {
        warn!(
            "the run lacks {} that it was asked to cover, which other tools will not notice",
            counted(run.missing.len(), "item")
        );
    }
}

fn unscored_items(run: &Run) -> Vec<Unscored> {
    let mut unscored = Vec::new();
    for (info, samples) in run.by_item() {
        if samples.iter().all(|sample| sample.passed().is_none()) {
            unscored.push(Unscored {
                info: info.clone(),
                faults: u16::try_from(samples.len()).unwrap_or(u16::MAX),
                usage: GradedSample::usage(samples),
            });
        }
    }
    unscored.extend(run.missing.iter().map(|info| Unscored {
        info: info.clone(),
        faults: 0,
        usage: Default::default(),
    }));
    unscored
}

fn add_samples(
    row: &mut Value,
    scenario: Scenario,
    samples: &[&GradedSample],
    replies: &HashMap<ReplyKey, Reply>,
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
    let reply_of = |sample: &GradedSample| replies.get(&ReplyKey::of_sample(sample)?);
    // An answer that came with no reply stands for it.
    row["output_list"] = samples
        .iter()
        .map(|sample| {
            reply_of(sample)
                .map_or(&sample.answer.text, |reply| &reply.text)
                .as_str()
        })
        .collect();
    let reasoning: Vec<&str> = samples
        .iter()
        .map(|sample| reply_of(sample).map_or("", |reply| &reply.reasoning))
        .collect();
    if reasoning.iter().any(|text| !text.is_empty()) {
        row["contestbench"]["reasoning"] = json!(reasoning);
    }
    row[answers_field] = samples
        .iter()
        .map(|sample| sample.answer.text.as_str())
        .collect();
    if samples
        .iter()
        .any(|sample| sample.answer.language.is_some())
    {
        row["language"] = samples
            .iter()
            .map(|sample| json!(sample.answer.language))
            .collect();
    }
    row["graded_list"] = samples.iter().map(|sample| sample.passed()).collect();
    row["pass@1"] = json!(passing as f64 / samples.len() as f64);
    row["metadata"] = samples
        .iter()
        .map(|sample| to_json(&sample.outcome))
        .collect();
}
