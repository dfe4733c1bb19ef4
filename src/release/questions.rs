//! LiveCodeBench's rows for execution and output prediction, read and written.

use anyhow::{Context, Result, ensure};
use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::{Value, json};

use super::livecodebench::{link, text_of};
use super::pickled_tests::decode_tests;
use crate::io::input::{self, Id, Record};
use crate::language::Function;
use crate::problem::{
    Author, Content, Execution, ItemInfo, Platform, Prediction, ProblemId, Question, QuestionBody,
};
use crate::statement::{read_prose, without_examples};
use crate::text::{from_word, to_json};

/// An execution row has `code`, a prediction row has `test`, and a problem's row has neither.
#[derive(Deserialize)]
struct KindMarks {
    code: Option<IgnoredAny>,
    test: Option<IgnoredAny>,
}

/// The fields that both kinds of row have.
#[derive(Deserialize)]
struct Shared {
    question_id: Id,
    question_title: Option<String>,
    contest_id: Id,
    contest_date: Value,
    difficulty: String,
    function_name: Option<String>,
}

#[derive(Deserialize)]
struct ExecutionRow {
    id: Id,
    code: String,
    input: String,
    output: String,
    numsteps: Option<u64>,
}

#[derive(Deserialize)]
struct PredictionRow {
    question_content: String,
    test: Value,
    test_id: usize,
    starter_code: Option<String>,
}

/// `None` for a row of another kind.
pub fn read(record: &Record) -> Result<Option<Question>> {
    let marks: KindMarks = record.parse()?;
    if marks.code.is_none() && marks.test.is_none() {
        return Ok(None);
    }
    let shared: Shared = record.parse()?;
    let place = || record.place.clone();
    let problem = ProblemId::from(shared.question_id.0);
    let function_name = shared.function_name.filter(|name| !name.is_empty());

    let (id, body) = if marks.code.is_some() {
        let row: ExecutionRow = record.parse()?;
        let item = Execution {
            function_name: function_name.unwrap_or_default(),
            code: row.code,
            input: row.input,
            output: row.output,
            numsteps: row.numsteps.unwrap_or(0),
            author: Author::Unknown,
            credit: None,
        };
        (row.id.0.into(), QuestionBody::Execution(item))
    } else {
        let item = prediction(record.parse()?, function_name).with_context(place)?;
        (
            Prediction::id(&problem, item.test_id),
            QuestionBody::OutputPrediction(item),
        )
    };

    let platform = Platform::of_id(&problem);
    let title = shared.question_title.unwrap_or_default();
    let contest = shared.contest_id.0;
    let info = ItemInfo {
        link: link(platform, &problem, &contest, &title),
        date: input::parse_date(&text_of(shared.contest_date))
            .context("contest_date")
            .with_context(place)?,
        difficulty: from_word(&shared.difficulty)
            .context("difficulty")
            .with_context(place)?,
        model_tests: false,
        weak_tests: false,
        examples_only: false,
        id,
        problem,
        title,
        platform,
        contest,
    };
    Ok(Some(Question { info, body }))
}

fn prediction(row: PredictionRow, function_name: Option<String>) -> Result<Prediction> {
    let examples = decode_tests(&text_of(row.test)).context("test")?;
    let starter_code = row.starter_code.unwrap_or_default();
    ensure!(examples.len() == 1, "test must be a list of one test");
    let function = function_name
        .as_ref()
        .map(|name| Function::from_starter(name, &starter_code).unwrap_or_default());
    let mut content = Content {
        statement: without_examples(&row.question_content),
        function,
        examples,
        ..Content::default()
    };
    // The row names no checker, so the statement decides it.
    read_prose(&mut content);
    let test = content.examples.remove(0);
    Ok(Prediction {
        statement: content.statement,
        starter_code,
        function_name,
        test_id: row.test_id,
        input: test.input,
        output: test.output,
        checker: content.checker,
    })
}

/// Whether reading its row back would give it another checker, as when an erratum chose this one.
pub fn loses_checker(question: &Question) -> bool {
    let QuestionBody::OutputPrediction(item) = &question.body else {
        return false;
    };
    let back = serde_json::from_value(row(question))
        .ok()
        .and_then(|row| prediction(row, item.function_name.clone()).ok());
    back.is_none_or(|back| back.checker != item.checker)
}

/// LiveCodeBench's record classes take exactly these fields.
pub fn row(Question { info, body }: &Question) -> Value {
    let mut row = match body {
        QuestionBody::Execution(item) => json!({
            "id": info.id, "problem_id": info.problem, "function_name": item.function_name, "code": item.code,
            "input": item.input, "output": item.output, "numsteps": item.numsteps,
        }),
        QuestionBody::OutputPrediction(item) => {
            let testtype = if item.function_name.is_some() {
                "functional"
            } else {
                "stdin"
            };
            json!({
                "question_title": info.title, "question_content": item.statement, "starter_code": item.starter_code,
                "function_name": item.function_name.as_deref().unwrap_or_default(), "test_id": item.test_id,
                "test": to_json(&json!([{ "input": item.input, "output": item.output, "testtype": testtype }])),
            })
        }
    };
    row["question_id"] = json!(info.problem);
    row["contest_id"] = json!(info.contest);
    row["contest_date"] = json!(info.date.naive_utc());
    row["difficulty"] = json!(info.difficulty);
    row
}

/// Takes hidden instructions to models out of an imported item's statement.
pub fn remove_bait(question: &mut Question) {
    if let QuestionBody::OutputPrediction(item) = &mut question.body {
        item.statement = crate::statement::without_bait(&item.statement);
    }
}
