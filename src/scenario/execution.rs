//! Execution: the model sees a function and a call, and says what it returns. The answer is right when
//! `assert call == answer` would hold.

use serde_json::{Value, json};

use crate::judge::Task;
use crate::problem::{Case, Checker, Execution};

/// What the prompt's template may say about the item.
pub fn values(item: &Execution) -> Value {
    json!({ "code": item.code.trim_end(), "call": item.input })
}

/// The Python program that grades an answer. It reads the expected literal as its input, and prints it back if the model's
/// answer has the same value. Otherwise it prints that answer, which the record of the failing test then shows.
/// `literal_program` defines `literal` and `ANSWER` for it.
pub fn program(answer: &str) -> String {
    super::literal_program(
        answer,
        "expected = open(0).read()\nprint(expected if literal(ANSWER) == literal(expected) else f'not equal: {ANSWER}')",
    )
}

/// The one test for that program. The expected literal is both its input and the output that it must print.
pub fn task(item: &Execution) -> Task {
    let function = None;
    let case = Case {
        input: item.output.clone(),
        output: item.output.clone(),
    };
    Task::of_one(function, Checker::Exact, case)
}
