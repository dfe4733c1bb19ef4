//! The fields that each tool gives a row of answers, and the [`FileRow`] that they come to.

use anyhow::{Context, Result, bail, ensure};
use serde::Deserialize;
use serde_json::Value;

use super::entry::Entry;
use super::{Exported, SubmittedSample};
use crate::io::input::Id;
use crate::language::{Function, Language};
use crate::problem::{ItemId, Prediction, Scenario};
use crate::release::livecodebench::text_of;
use crate::release::pickled_tests::decode_tests;
use crate::text::counted;

/// A row whose item has yet to be found in a release.
pub struct FileRow {
    /// The file and line, for messages.
    pub place: String,
    pub key: Key,
    pub claims: Claims,
    /// Never empty.
    pub samples: Vec<SubmittedSample>,
    /// Its tool writes a row for each sample, so other rows may answer the same item.
    pub may_repeat: bool,
}

/// How a row names its item.
pub enum Key {
    Id(ItemId),
    /// By its place in a bare list of lists, from 0.
    Position(usize),
    /// OpenCompass names an execution item by its program and call.
    Call {
        code: String,
        input: String,
    },
    /// OpenCompass names an output-prediction item by its statement and expected output.
    Example {
        statement: String,
        output: String,
    },
}

/// What a row says about its item besides naming it.
#[derive(Default)]
pub struct Claims {
    pub problem: Option<ItemId>,
    pub title: Option<String>,
    pub function_name: Option<String>,
    pub code: Option<String>,
    pub input: Option<String>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Row {
    // LiveCodeBench's runner, and our exports.
    id: Option<Id>,
    question_id: Option<Id>,
    test_id: Option<Id>,
    code_list: Option<Vec<Entry>>,
    pred_list: Option<Vec<Entry>>,
    output_list: Option<Vec<Entry>>,
    original_code_list: Option<Vec<Entry>>,
    graded_list: Option<Vec<Entry>>,
    question_title: Entry,
    starter_code: Entry,
    function_name: Entry,
    /// An execution item's program, or in LiveCodeBench-Pro the answer.
    code: Entry,
    input: Entry,
    test: Option<Value>,
    #[serde(deserialize_with = "Entry::one_or_many")]
    language: Option<Vec<Entry>>,
    pub contestbench: Option<Exported>,

    // NeMo-Skills.
    task_id: Option<Id>,
    completion: Entry,
    generation: Entry,
    finish_reason: Entry,

    // OpenCompass.
    gold: Option<Value>,
    #[serde(deserialize_with = "Entry::one_or_many")]
    prediction: Option<Vec<Entry>>,

    // LiveCodeBench-Pro. LiveCodeBench's execution rows have a list under the first name.
    problem_id: Option<Value>,
    text_response: Entry,
    judge_result: Entry,
}

/// OpenCompass's `gold` for an item that asks for a value. It is JSON inside a string.
#[derive(Deserialize)]
struct Gold {
    code: Option<String>,
    input: String,
    output: String,
}

/// The samples in one field of a row.
struct Field<'a> {
    name: &'static str,
    entries: &'a [Entry],
}

impl<'a> Field<'a> {
    fn of_list(name: &'static str, list: &'a Option<Vec<Entry>>) -> Option<Self> {
        let entries = list.as_deref()?;
        Some(Self { name, entries })
    }

    fn of_one(name: &'static str, entry: &'a Entry) -> Option<Self> {
        let entries = std::slice::from_ref(entry);
        (*entry != Entry::Absent).then_some(Self { name, entries })
    }

    /// A field that the row lacks has no samples.
    fn count(field: &Option<Self>) -> usize {
        field.as_ref().map_or(0, |field| field.entries.len())
    }

    fn text(&self, sample: usize) -> Option<String> {
        self.entries.get(sample)?.text().map(str::to_owned)
    }

    /// A nested list would be graded as a program, and fail, with nothing to show why.
    fn check_texts(&self, what: &str) -> Result<()> {
        for (index, entry) in self.entries.iter().enumerate() {
            if let Entry::Literal(literal) = entry {
                let kind = match literal.chars().next() {
                    Some('[') => "a nested list",
                    Some('{') => "an object",
                    _ => literal,
                };
                bail!(
                    "{}[{index}] is {kind}, and must be {what} in a string",
                    self.name
                );
            }
        }
        Ok(())
    }
}

impl Row {
    /// One list of a bare list of lists.
    pub fn of_list(entries: Vec<Entry>, scenario: Scenario) -> Self {
        let mut row = Self::default();
        if scenario.asks_for_programs() {
            row.code_list = Some(entries);
        } else {
            row.pred_list = Some(entries);
        }
        row
    }

    /// Whether it has no field that names an item, as OpenCompass's outer object has none.
    pub fn is_unnamed(&self) -> bool {
        self.id.is_none() && self.problem().is_none() && self.gold.is_none()
    }

    /// Whether its extracted answers and its whole replies differ in number, so that they cannot be paired.
    pub fn has_unpaired_replies(&self, scenario: Scenario) -> bool {
        let answers = Field::count(&self.extracted_field(scenario));
        let replies = Field::count(&self.reply_field());
        answers > 0 && replies > 0 && answers != replies
    }

    /// Leaves only the whole replies to find the answers in.
    pub fn drop_extracted(&mut self) {
        self.code_list = None;
        self.pred_list = None;
        self.completion = Entry::Absent;
    }

    pub fn holds_repairs(&self) -> bool {
        self.original_code_list.is_some()
    }

    /// The scenario that the row's fields point to. Where they do not tell, it is the `expected` one.
    pub fn scenario(&self, expected: Scenario) -> Scenario {
        if let Some(exported) = &self.contestbench {
            return exported.run.scenario;
        }
        let has_values = self.pred_list.is_some() && self.code_list.is_none();
        match self.gold() {
            Some(Gold { code: Some(_), .. }) => Scenario::Execution,
            Some(_) => Scenario::OutputPrediction,
            None if self.code_list.is_none() && self.test_id.is_some() => {
                Scenario::OutputPrediction
            }
            None if has_values && expected.asks_for_programs() => Scenario::Execution,
            None => expected,
        }
    }

    fn gold(&self) -> Option<Gold> {
        serde_json::from_str(self.gold.as_ref()?.as_str()?).ok()
    }

    fn problem(&self) -> Option<ItemId> {
        let as_id = |value: &Option<Value>| Id::deserialize(value.as_ref()?).ok();
        let id = self.question_id.clone().or_else(|| self.task_id.clone());
        let id = id
            .or_else(|| as_id(&self.problem_id))
            .or_else(|| as_id(&self.gold))?;
        Some(id.0.into())
    }

    pub fn key(&self, scenario: Scenario) -> Result<Key> {
        if let Some(Gold {
            code,
            input,
            output,
        }) = self.gold()
        {
            return Ok(match code {
                Some(code) => Key::Call { code, input },
                None => Key::Example {
                    statement: input,
                    output,
                },
            });
        }
        let own_id = self.id.as_ref().or(self.task_id.as_ref());
        let own_id = own_id.map(|id| ItemId::from(id.0.as_str()));
        let (id, fields) = match (scenario, self.problem(), &self.test_id) {
            (Scenario::Generation | Scenario::Repair, problem, _) => (problem, "question_id"),
            (Scenario::Execution, ..) => (own_id, "id"),
            (Scenario::OutputPrediction, Some(problem), Some(test)) => {
                return Ok(Key::Id(Prediction::id(&problem, &test.0)));
            }
            (Scenario::OutputPrediction, ..) => (own_id, "question_id and test_id"),
        };
        let id = id.with_context(|| format!("an answer for {scenario} needs {fields}"))?;
        Ok(Key::Id(id))
    }

    pub fn into_file_row(self, place: String, key: Key, scenario: Scenario) -> Result<FileRow> {
        let has_lists =
            self.code_list.is_some() || self.pred_list.is_some() || self.output_list.is_some();
        Ok(FileRow {
            claims: self.claims(scenario),
            samples: self.samples(scenario).with_context(|| place.clone())?,
            may_repeat: !has_lists || self.task_id.is_some(),
            place,
            key,
        })
    }

    fn claims(&self, scenario: Scenario) -> Claims {
        let text = |entry: &Entry| entry.word().map(str::to_owned);
        let mut claims = Claims {
            function_name: text(&self.function_name)
                .or_else(|| Function::first_name_in(self.starter_code.text()?)),
            title: text(&self.question_title),
            ..Claims::default()
        };
        match scenario {
            Scenario::Generation | Scenario::Repair => {}
            Scenario::Execution => {
                claims.problem = self.question_id.clone().map(|id| id.0.into());
                claims.code = text(&self.code);
                claims.input = text(&self.input);
            }
            Scenario::OutputPrediction => {
                claims.input = self.input_of_test().or_else(|| text(&self.input));
            }
        }
        claims
    }

    fn input_of_test(&self) -> Option<String> {
        let tests = decode_tests(&text_of(self.test.clone()?)).ok()?;
        Some(tests.into_iter().next()?.input)
    }

    fn extracted_field(&self, scenario: Scenario) -> Option<Field<'_>> {
        let completion = Field::of_one("completion", &self.completion);
        if scenario.asks_for_programs() {
            Field::of_list("code_list", &self.code_list)
                .or(completion)
                .or_else(|| Field::of_one("code", &self.code))
        } else {
            Field::of_list("pred_list", &self.pred_list).or(completion)
        }
    }

    fn reply_field(&self) -> Option<Field<'_>> {
        Field::of_list("output_list", &self.output_list)
            .or_else(|| Field::of_one("generation", &self.generation))
            .or_else(|| Field::of_list("prediction", &self.prediction))
            .or_else(|| Field::of_one("text_response", &self.text_response))
    }

    fn samples(&self, scenario: Scenario) -> Result<Vec<SubmittedSample>> {
        let extracted = self.extracted_field(scenario);
        let mut replies = self.reply_field();
        let list_name = if scenario.asks_for_programs() {
            "code_list"
        } else {
            "pred_list"
        };
        ensure!(
            extracted.is_some() || replies.is_some(),
            "an answer for {scenario} needs {list_name} or output_list"
        );
        let count = match Field::count(&extracted) {
            0 => Field::count(&replies),
            count => count,
        };
        // A list of another length does not say which entry goes with which sample.
        replies = replies.filter(|field| field.entries.len() == count);
        let originals = Field::of_list("original_code_list", &self.original_code_list)
            .filter(|field| field.entries.len() == count);
        let mut verdicts = self.verdicts();
        if verdicts.len() != count {
            verdicts.clear();
        }
        if scenario.asks_for_programs() {
            match (&extracted, &replies) {
                (Some(field), _) if !field.entries.is_empty() => field.check_texts("a program")?,
                (_, Some(field)) => field.check_texts("a reply")?,
                _ => {}
            }
        }

        let languages = if scenario.asks_for_programs() {
            self.languages(count)?
        } else {
            Vec::new()
        };

        // An item with no sample counts as one empty answer, because skipping it would raise the score.
        let mut samples = Vec::new();
        for sample in 0..count.max(1) {
            let text_in = |field: &Option<Field>| field.as_ref()?.text(sample);
            samples.push(SubmittedSample {
                extracted: text_in(&extracted),
                language: languages.get(sample).copied().flatten(),
                reply: text_in(&replies),
                finish_reason: self.finish_reason.word().map(str::to_owned),
                passed: verdicts.get(sample).copied().flatten(),
                original: text_in(&originals),
                ..SubmittedSample::default()
            });
        }
        if let Some(exported) = &self.contestbench {
            restore_exported(&mut samples, exported);
        }
        Ok(samples)
    }

    /// The language of each of `count` samples, as far as the row names any. One name stands for them all.
    fn languages(&self, count: usize) -> Result<Vec<Option<Language>>> {
        let mut languages = Vec::new();
        for entry in self.language.iter().flatten() {
            languages.push(entry.word().map(Language::called).transpose()?);
        }
        if let [only] = languages[..] {
            return Ok(vec![only; count.max(1)]);
        }
        ensure!(
            languages.is_empty() || languages.len() == count,
            "language has {} entries for {}: give one, or one for each",
            languages.len(),
            counted(count, "sample")
        );
        Ok(languages)
    }

    /// The file's verdicts are only set beside ours, so one that cannot be read is passed over.
    fn verdicts(&self) -> Vec<Option<bool>> {
        let verdict = |entry: &Entry| match entry.word()?.to_lowercase().as_str() {
            "true" | "1" | "1.0" => Some(true),
            "false" | "0" | "0.0" => Some(false),
            _ => None,
        };
        match self.judge_result.word() {
            // LiveCodeBench-Pro writes these two where it has no verdict.
            None | Some("Judging" | "Judge Failed") => {
                self.graded_list.iter().flatten().map(verdict).collect()
            }
            Some(result) => vec![Some(result.eq_ignore_ascii_case("accepted"))],
        }
    }
}

/// Puts back what LiveCodeBench's lists have no place for.
fn restore_exported(samples: &mut Vec<SubmittedSample>, exported: &Exported) {
    for (sample, kept) in samples.iter_mut().zip(&exported.kept) {
        sample.kept = *kept;
    }
    for &number in &exported.faults {
        samples.insert(number.min(samples.len()), SubmittedSample::fault());
    }
    for (number, sample) in samples.iter_mut().enumerate() {
        sample.cut_off = exported.cut_off.contains(&number);
    }
}
