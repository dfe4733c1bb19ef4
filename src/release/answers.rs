//! Answers that were made elsewhere: in a file, or in an earlier run.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use chrono::NaiveDate;
use serde::Deserialize;
use serde_json::Value;
use tracing::warn;

use crate::io::input::{Id, Records};
use crate::problem::{Prediction, Scenario, id_key};
use crate::text::{digest, regex};

pub struct Answers {
    /// By the id's key.
    pub rows: BTreeMap<String, Answer>,
    pub exported: Option<Exported>,
}

/// What `run export` adds to a row, so that the run comes back as ours.
#[derive(Clone, Deserialize)]
pub struct Exported {
    pub model: String,
    pub scenario: Scenario,
    pub cot: bool,
    pub cutoff: Option<NaiveDate>,
    pub model_tests: bool,
    #[serde(default)]
    pub weak_tests: bool,
}

pub struct Answer {
    pub id: String,
    /// Never empty.
    pub samples: Vec<String>,
    /// They are whole replies, in which the answers have yet to be found.
    pub are_raw: bool,
    /// The file's own verdicts, if it has one for each sample.
    pub passed: Option<Vec<bool>>,
    /// In a file of repairs, the programs that were to be mended.
    pub originals: Option<Vec<String>>,
    /// Samples of an earlier run that have no answer through no fault of the model.
    pub faults: Vec<usize>,
}

#[derive(Deserialize)]
struct Row {
    id: Option<Id>,
    question_id: Option<Id>,
    test_id: Option<Id>,
    code_list: Option<Vec<Value>>,
    pred_list: Option<Vec<Value>>,
    output_list: Option<Vec<Value>>,
    original_code_list: Option<Vec<Value>>,
    graded_list: Option<Vec<bool>>,
    contestbench: Option<Exported>,
}

fn texts(list: Vec<Value>) -> Vec<String> {
    let text = |value| match value {
        Value::String(text) => text,
        Value::Null => String::new(),
        Value::Bool(truth) => if truth { "True" } else { "False" }.to_owned(),
        other => other.to_string(),
    };
    list.into_iter().map(text).collect()
}

impl Answers {
    /// With `raw`, the replies are taken even where the file has answers that were extracted from them.
    pub fn read(path: &Path, scenario: Scenario, raw: bool) -> Result<Self> {
        let (mut rows, mut exported) = (BTreeMap::new(), None);
        for record in Records::open(path)? {
            let record = record?;
            let row: Row = record.parse()?;
            let own = match (&row.contestbench, &row.pred_list, &row.code_list) {
                (Some(run), ..) => run.scenario,
                (_, Some(_), None) if row.test_id.is_some() => Scenario::OutputPrediction,
                (_, Some(_), None) if scenario.asks_for_programs() => Scenario::Execution,
                _ => scenario,
            };
            ensure!(
                own == scenario,
                "{}: it is an answer for --scenario {own}, not {scenario}",
                record.place
            );
            if rows.is_empty()
                && scenario == Scenario::Generation
                && row.original_code_list.is_some()
            {
                warn!(
                    "{} holds repairs, which are taken as first tries without --scenario repair",
                    path.display()
                );
            }
            exported = row.contestbench;
            let (id, key, extracted, list) = match scenario {
                Scenario::Generation | Scenario::Repair => {
                    (row.question_id, "question_id", row.code_list, "code_list")
                }
                Scenario::Execution => (row.id, "id", row.pred_list, "pred_list"),
                Scenario::OutputPrediction => {
                    let id = row
                        .question_id
                        .zip(row.test_id)
                        .map(|(problem, test)| Id(Prediction::id(&problem.0, test.0)));
                    (
                        id.or(row.id),
                        "question_id and test_id",
                        row.pred_list,
                        "pred_list",
                    )
                }
            };
            let Id(id) = id.with_context(|| {
                format!("{}: an answer for {scenario} needs {key}", record.place)
            })?;
            let (extracted, wanted) = if raw {
                (None, String::new())
            } else {
                (extracted, format!("{list} or "))
            };
            let are_raw = extracted.is_none();
            let mut samples = texts(extracted.or(row.output_list).with_context(|| {
                format!(
                    "{}: an answer for {scenario} needs {wanted}output_list",
                    record.place
                )
            })?);
            // Passing over a problem that got no answer would raise the score.
            if samples.is_empty() {
                samples.push(String::new());
            }
            let passed = row.graded_list.filter(|list| list.len() == samples.len());
            let originals = row
                .original_code_list
                .map(texts)
                .filter(|list| list.len() == samples.len());
            if let Some(earlier) = rows.insert(
                id_key(&id),
                Answer {
                    id,
                    samples,
                    are_raw,
                    passed,
                    originals,
                    faults: Vec::new(),
                },
            ) {
                bail!(
                    "{}: {} has answers on an earlier line too: put them in one list",
                    record.place,
                    earlier.id
                );
            }
        }
        ensure!(!rows.is_empty(), "{} holds no answers", path.display());
        Ok(Self { rows, exported })
    }

    pub fn digest(&self) -> String {
        digest(
            self.rows
                .iter()
                .map(|(key, answer)| digest([key].into_iter().chain(&answer.samples))),
        )
    }

    /// LiveCodeBench names the folder after the model, and the file after the settings.
    pub fn model_name(path: &Path) -> String {
        let path = std::path::absolute(path).unwrap_or_else(|_| path.to_owned());
        let name = |path: &Path| {
            path.file_name()
                .unwrap_or_default()
                .to_string_lossy()
                .into_owned()
        };
        match path.parent().filter(|_| {
            regex!(r"(?i)^(scenario\.|codegeneration_|selfrepair_)").is_match(&name(&path))
        }) {
            Some(folder) => name(folder),
            None => regex!(r"(?i)(_eval_all)?(\.(jsonl?|gz|zst))*$")
                .replace(&name(&path), "")
                .into_owned(),
        }
    }
}
