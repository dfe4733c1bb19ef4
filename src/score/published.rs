//! Reads LiveCodeBench's results: `*_eval_all.json` and `performances_*.json`.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use chrono::NaiveDate;
use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::Value;

use super::{Entry, Origin, Row};
use crate::io::input::{self, Id, Record, Records};
use crate::problem::{ItemId, Platform, Prediction, ProblemId, Scenario};
use crate::release::answers::{Answers, Exported};
use crate::text::from_word;

#[derive(Deserialize)]
struct Leaderboard {
    performances: Option<Vec<Published>>,
    #[serde(default)]
    models: Vec<Listed>,
}

#[derive(Deserialize)]
struct Listed {
    model_repr: String,
    /// An estimate of the cutoff, despite its name.
    release_date: Option<Value>,
}

/// A row of either kind of file.
#[derive(Deserialize)]
struct Published {
    question_id: Id,
    question_title: Option<String>,
    model: Option<String>,
    date: Option<Value>,
    contest_date: Option<Value>,
    platform: Option<String>,
    difficulty: Option<String>,
    #[serde(alias = "sample_id")]
    id: Option<Id>,
    test_id: Option<Id>,
    #[serde(rename = "pass@1", alias = "Pass@1")]
    score: Option<f64>,
    #[serde(rename = "Pass@1-COT")]
    cot_score: Option<f64>,
    graded_list: Option<Vec<bool>>,
    pred_list: Option<IgnoredAny>,
    original_code_list: Option<IgnoredAny>,
    contestbench: Option<Exported>,
}

fn day(value: &Value) -> Result<NaiveDate> {
    Ok(input::parse_date(
        value
            .as_str()
            .map_or_else(|| value.to_string(), str::to_owned)
            .trim_end_matches(".0"),
    )?
    .date_naive())
}

impl Published {
    fn row(&self, id: ItemId, score: f64) -> Result<Row> {
        let problem = ProblemId::from(self.question_id.0.as_str());
        Ok(Row {
            title: self.question_title.clone().unwrap_or_default(),
            platform: self
                .platform
                .as_deref()
                .map_or_else(|| Ok(Platform::of_id(&problem)), from_word)
                .context("platform")?,
            difficulty: self
                .difficulty
                .as_deref()
                .map(from_word)
                .transpose()
                .context("difficulty")?,
            day: day(self
                .contest_date
                .as_ref()
                .or(self.date.as_ref())
                .context("it has no date")?)?,
            passes: self.graded_list.clone().unwrap_or_default(),
            model_tests: self
                .contestbench
                .as_ref()
                .is_some_and(|ours| ours.model_tests),
            weak_tests: self
                .contestbench
                .as_ref()
                .is_some_and(|ours| ours.weak_tests),
            samples: Vec::new(),
            repairs: Vec::new(),
            id,
            problem,
            score,
        })
    }
}

pub fn read(path: &Path) -> Result<Vec<Entry>> {
    let source = path
        .file_name()
        .unwrap_or_default()
        .to_string_lossy()
        .into_owned();
    let mut records = Records::open(path)?;
    let first = records
        .next()
        .with_context(|| format!("{} holds no results", path.display()))??;
    match first.parse()? {
        Leaderboard {
            performances: Some(rows),
            models,
        } => leaderboard(&rows, &models, &source).context(path.display().to_string()),
        _ => Ok(vec![run(
            std::iter::once(Ok(first)).chain(records),
            Answers::model_name(path),
            source,
        )?]),
    }
}

fn run(
    records: impl Iterator<Item = Result<Record>>,
    model: String,
    source: String,
) -> Result<Entry> {
    let (mut rows, mut seen, mut scenario) = (Vec::new(), HashSet::new(), Scenario::Generation);
    let mut exported = None;
    for record in records {
        let (record, is_repair) = (record?, source.to_lowercase().contains("repair"));
        let row: Published = record.parse()?;
        let Some(passes) = &row.graded_list else {
            bail!(
                "{}: it has no graded_list; `eval --answers` grades such a file",
                record.place
            )
        };
        let id;
        (scenario, id) = match (
            &row.test_id,
            row.id.as_ref().filter(|_| row.pred_list.is_some()),
        ) {
            (Some(test), _) => (
                Scenario::OutputPrediction,
                Prediction::id(&row.question_id.0.as_str().into(), &test.0),
            ),
            (_, Some(id)) => (Scenario::Execution, id.0.as_str().into()),
            _ => (
                if is_repair || row.original_code_list.is_some() {
                    Scenario::Repair
                } else {
                    Scenario::Generation
                },
                row.question_id.0.as_str().into(),
            ),
        };
        ensure!(
            seen.insert(id.clone()),
            "{}: {id} stands on an earlier line too",
            record.place
        );
        let score =
            passes.iter().filter(|passed| **passed).count() as f64 / passes.len().max(1) as f64;
        rows.push(row.row(id, score).context(record.place)?);
        exported = row.contestbench;
    }
    let cot = scenario == Scenario::Execution && source.to_lowercase().contains("_cot");
    let entry = Entry {
        model,
        scenario,
        cot,
        origin: Origin::LivecodebenchRun,
        source,
        cutoff: None,
        released: None,
        rows,
        summary: None,
    };
    Ok(match exported {
        Some(Exported {
            model,
            scenario,
            cot,
            cutoff,
            ..
        }) => Entry {
            model,
            scenario,
            cot,
            cutoff,
            origin: Origin::Contestbench,
            ..entry
        },
        None => entry,
    })
}

fn leaderboard(rows: &[Published], models: &[Listed], source: &str) -> Result<Vec<Entry>> {
    let first = rows.first().context("it holds no results")?;
    // Repair's rows look like generation's, so only the file's name tells.
    let scenario = match () {
        _ if first.id.is_some() => Scenario::Execution,
        _ if source.to_lowercase().contains("repair") => Scenario::Repair,
        _ if source.to_lowercase().contains("testgen") || first.platform.is_none() => {
            Scenario::OutputPrediction
        }
        _ => Scenario::Generation,
    };
    let (mut found, mut counts) = (BTreeMap::<_, Vec<Row>>::new(), HashMap::new());
    for (row, number) in rows.iter().zip(1..) {
        let place = || format!("row {number} of performances");
        let (model, problem) = (
            row.model
                .as_ref()
                .context("it has no model")
                .with_context(place)?,
            &row.question_id.0,
        );
        let id = ItemId::from(row.id.as_ref().map_or(problem, |id| &id.0).as_str());
        let earlier = *counts
            .entry((model, id.clone()))
            .and_modify(|count| *count += 1)
            .or_insert(0);
        ensure!(
            earlier == 0 || scenario == Scenario::OutputPrediction,
            "{}: {model} has an earlier row for {id}",
            place()
        );
        let id = if scenario == Scenario::OutputPrediction {
            Prediction::id(&problem.as_str().into(), earlier)
        } else {
            id.clone()
        };
        ensure!(
            row.score.or(row.cot_score).is_some(),
            "{}: it has no pass@1",
            place()
        );
        // A negative score stands for one that was not measured.
        for (cot, score) in [(false, row.score), (true, row.cot_score)]
            .into_iter()
            .filter_map(|(cot, score)| Some((cot, score.filter(|score| *score >= 0.0)?)))
        {
            ensure!(score <= 100.000_001, "{}: pass@1 is {score}", place());
            found.entry((model, cot)).or_default().push(
                row.row(id.clone(), (score / 100.0).min(1.0))
                    .with_context(place)?,
            );
        }
    }
    let entry = |((model, cot), rows): ((&String, bool), _)| {
        let cutoff = models
            .iter()
            .find(|listed| listed.model_repr == *model)
            .and_then(|listed| listed.release_date.as_ref())
            .map(day)
            .transpose()?;
        Ok(Entry {
            model: model.clone(),
            scenario,
            cot,
            origin: Origin::LivecodebenchLeaderboard,
            source: source.to_owned(),
            cutoff,
            released: None,
            rows,
            summary: None,
        })
    };
    found.into_iter().map(entry).collect()
}
