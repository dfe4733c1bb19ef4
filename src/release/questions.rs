//! LiveCodeBench's rows for execution and output prediction, read and written.

use anyhow::{Context, Result, ensure};
use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::{Value, json};

use super::livecodebench::{decode_tests, link, text_of};
use crate::io::input::{self, Id, Record};
use crate::language::Function;
use crate::problem::{
    Author, Content, Execution, ItemInfo, Platform, Prediction, Question, QuestionBody,
};
use crate::statement::{read_prose, without_examples};
use crate::text::{from_word, to_json};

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
    #[derive(Deserialize)]
    struct Marks {
        code: Option<IgnoredAny>,
        test: Option<IgnoredAny>,
    }
    let marks: Marks = record.parse()?;
    if marks.code.is_none() && marks.test.is_none() {
        return Ok(None);
    }
    let (shared, place) = (record.parse::<Shared>()?, || record.place.clone());
    let (problem, function_name) = (
        shared.question_id.0,
        shared.function_name.filter(|name| !name.is_empty()),
    );
    let (id, body) = if marks.code.is_some() {
        let ExecutionRow {
            id,
            code,
            input,
            output,
            numsteps,
        } = record.parse()?;
        let function_name = function_name.unwrap_or_default();
        (
            id.0,
            QuestionBody::Execution(Execution {
                function_name,
                code,
                input,
                output,
                numsteps: numsteps.unwrap_or(0),
                author: Author::Unknown,
                credit: None,
            }),
        )
    } else {
        let item = prediction(record.parse()?, function_name).with_context(place)?;
        (
            Prediction::id(&problem, item.test_id),
            QuestionBody::OutputPrediction(item),
        )
    };
    let platform = Platform::of_id(&problem);
    let (title, contest) = (
        shared.question_title.unwrap_or_default(),
        shared.contest_id.0,
    );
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
        id,
        problem,
        title,
        platform,
        contest,
    };
    Ok(Some(Question { info, body }))
}

fn prediction(row: PredictionRow, function_name: Option<String>) -> Result<Prediction> {
    let (examples, starter_code) = (
        decode_tests(&text_of(row.test)).context("test")?,
        row.starter_code.unwrap_or_default(),
    );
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
    read_prose(&mut content);
    let (
        Content {
            statement, checker, ..
        },
        test,
    ) = (content.clone(), content.examples.remove(0));
    Ok(Prediction {
        statement,
        starter_code,
        function_name,
        test_id: row.test_id,
        input: test.input,
        output: test.output,
        checker,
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
