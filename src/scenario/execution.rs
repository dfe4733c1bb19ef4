//! Execution: the model sees a function and a call, and says what it returns. The answer is right when
//! `assert call == answer` would hold.

use serde_json::{Value, json};

use crate::judge::Task;
use crate::problem::{Case, Checker, Execution};

pub fn values(item: &Execution) -> Value {
    json!({ "code": item.code.trim_end(), "call": item.input })
}

/// Prints the expected literal back if the answer equals it, so that a failing test shows both.
pub fn program(answer: &str) -> String {
    super::literal_program(
        answer,
        "expected = open(0).read()\nprint(expected if literal(ANSWER) == literal(expected) else f'not equal: {ANSWER}')",
    )
}

/// One test, whose input is the expected literal, for the program that [`program`] writes.
pub fn task(item: &Execution) -> Task {
    Task::of_one(
        None,
        Checker::Exact,
        Case {
            input: item.output.clone(),
            output: item.output.clone(),
        },
    )
}
