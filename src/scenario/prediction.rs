//! Output prediction: a statement and an input in; the output out, compared under the problem's checker.

use std::sync::LazyLock;

use serde_json::{Value, json};

use crate::judge::Task;
use crate::language::Function;
use crate::problem::{Case, Prediction};

/// Hands a parsed answer to the judge as a function's value.
static ANSWERING: LazyLock<Function> = LazyLock::new(|| Function {
    name: "answer".to_owned(),
    ..Function::default()
});

pub fn values(item: &Prediction) -> Value {
    let call = item.function_name.as_ref().map(|name| {
        let params = Function::from_starter(name, &item.starter_code)
            .map(|function| function.params)
            .unwrap_or_default();
        let named = |(place, value): (usize, &str)| {
            params.get(place).map_or_else(
                || value.to_owned(),
                |param| format!("{} = {value}", param.name),
            )
        };
        format!(
            "{name}({})",
            item.input
                .lines()
                .enumerate()
                .map(named)
                .collect::<Vec<_>>()
                .join(", ")
        )
    });
    json!({ "statement": item.statement.trim(), "starter_code": item.starter_code.trim_end(), "input": item.input.trim_end(), "call": call })
}

pub fn program(item: &Prediction, answer: &str) -> String {
    super::literal_program(
        answer,
        if item.function_name.is_some() {
            "def answer(): return literal(ANSWER, json_words=True)"
        } else {
            "print(ANSWER)"
        },
    )
}

pub fn task(item: &Prediction) -> Task {
    Task::of_one(
        item.function_name.as_ref().map(|_| ANSWERING.clone()),
        item.checker.clone(),
        Case {
            input: String::new(),
            output: item.output.clone(),
        },
    )
}
