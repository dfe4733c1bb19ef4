//! Answers that were made elsewhere, as LiveCodeBench's runner and our own `run export` write them.
//!
//! A file has one row for each item, with a list of samples: programs in `code_list`, values in `pred_list`, or the
//! model's whole replies in `output_list`.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use chrono::NaiveDate;
use serde::Deserialize;
use serde_json::Value;
use tracing::warn;

use crate::io::files;
use crate::io::input::{Id, Records};
use crate::problem::{ItemId, Prediction, Scenario};
use crate::text::{Setting, digest, regex};

pub struct Answers {
    pub rows: BTreeMap<ItemId, AnswerRow>,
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

/// The samples for one item.
pub struct AnswerRow {
    pub id: ItemId,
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

impl Answers {
    /// With `raw`, the replies are taken even where the file has answers that were extracted from them.
    pub fn read(path: &Path, scenario: Scenario, raw: bool) -> Result<Self> {
        let mut rows = BTreeMap::new();
        let mut exported = None;
        for record in Records::open(path)? {
            let record = record?;
            let mut row: Row = record.parse()?;
            let own_scenario = row.scenario(scenario);
            ensure!(
                own_scenario == scenario,
                "{}: it is an answer for {} {own_scenario}, not {scenario}",
                record.place,
                Setting("scenario")
            );
            if rows.is_empty()
                && scenario == Scenario::Generation
                && row.original_code_list.is_some()
            {
                warn!(
                    "{} holds repairs, which are taken as first tries without {} repair",
                    path.display(),
                    Setting("scenario")
                );
            }
            exported = row.contestbench.take();
            let answers = row
                .into_answers(scenario, raw)
                .with_context(|| record.place.clone())?;
            if let Some(earlier) = rows.insert(answers.id.clone(), answers) {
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

    /// Depends on the ids and the samples alone.
    pub fn digest(&self) -> String {
        let row_digest =
            |row: &AnswerRow| digest([&row.id.to_lowercase()].into_iter().chain(&row.samples));
        digest(self.rows.values().map(row_digest))
    }

    /// The model that a file of answers is from, going by its path.
    pub fn model_name(path: &Path) -> String {
        let path = std::path::absolute(path).unwrap_or_else(|_| path.to_owned());
        let file_name = files::name_of(&path);
        // LiveCodeBench names the folder after the model, and the file after the scenario and its settings.
        if regex!(r"(?i)^(scenario\.|codegeneration_|selfrepair_)").is_match(&file_name)
            && let Some(folder) = path.parent()
        {
            return files::name_of(folder);
        }
        regex!(r"(?i)(_eval_all)?(\.(jsonl?|gz|zst))*$")
            .replace(&file_name, "")
            .into_owned()
    }
}

impl Row {
    /// The scenario that the row's fields point to. Where they do not tell, it is the `expected` one.
    fn scenario(&self, expected: Scenario) -> Scenario {
        let has_values = self.pred_list.is_some() && self.code_list.is_none();
        match &self.contestbench {
            Some(run) => run.scenario,
            None if has_values && self.test_id.is_some() => Scenario::OutputPrediction,
            None if has_values && expected.asks_for_programs() => Scenario::Execution,
            None => expected,
        }
    }

    fn item_id(&self, scenario: Scenario) -> Result<ItemId> {
        let own_id = self.id.as_ref().map(|id| ItemId::from(id.0.as_str()));
        let problem = self
            .question_id
            .as_ref()
            .map(|id| ItemId::from(id.0.as_str()));
        let (id, fields) = match (scenario, problem, &self.test_id) {
            (Scenario::Generation | Scenario::Repair, problem, _) => (problem, "question_id"),
            (Scenario::Execution, ..) => (own_id, "id"),
            (Scenario::OutputPrediction, Some(problem), Some(test)) => {
                return Ok(Prediction::id(&problem, &test.0));
            }
            (Scenario::OutputPrediction, ..) => (own_id, "question_id and test_id"),
        };
        id.with_context(|| format!("an answer for {scenario} needs {fields}"))
    }

    fn into_answers(self, scenario: Scenario, raw: bool) -> Result<AnswerRow> {
        let id = self.item_id(scenario)?;
        let (extracted, field) = if scenario.asks_for_programs() {
            (self.code_list, "code_list")
        } else {
            (self.pred_list, "pred_list")
        };
        let are_raw = raw || extracted.is_none();
        let list = if are_raw { self.output_list } else { extracted };
        let mut samples = match list {
            Some(list) => texts(list),
            None if raw => bail!("an answer for {scenario} needs output_list"),
            None => bail!("an answer for {scenario} needs {field} or output_list"),
        };
        // An item with no sample counts as one empty answer, because skipping it would raise the score.
        if samples.is_empty() {
            samples.push(String::new());
        }
        Ok(AnswerRow {
            id,
            are_raw,
            passed: self.graded_list.filter(|list| list.len() == samples.len()),
            originals: self
                .original_code_list
                .map(texts)
                .filter(|list| list.len() == samples.len()),
            samples,
            faults: Vec::new(),
        })
    }
}

/// A value that was written as JSON and not as a string becomes the literal that a model would have written.
fn texts(list: Vec<Value>) -> Vec<String> {
    let text = |value| match value {
        Value::String(text) => text,
        Value::Null => String::new(),
        Value::Bool(true) => "True".to_owned(),
        Value::Bool(false) => "False".to_owned(),
        other => other.to_string(),
    };
    list.into_iter().map(text).collect()
}
