//! Output prediction: the model sees a statement and an input, and says what the output is. The problem's own checker
//! compares that with the expected output.

use serde_json::{Value, json};

use crate::judge::Task;
use crate::language::Function;
use crate::problem::{Case, Prediction};

pub fn values(item: &Prediction) -> Value {
    json!({
        "statement": item.statement.trim(),
        "starter_code": item.starter_code.trim_end(),
        "input": item.input.trim_end(),
        "call": item.function_name.as_ref().map(|name| call(name, item)),
    })
}

/// The input as a call, such as `count(nums = [1,2], k = 3)`. An argument whose name is unknown stands alone.
fn call(name: &str, item: &Prediction) -> String {
    let params = Function::from_starter(name, &item.starter_code)
        .unwrap_or_default()
        .params;
    let mut arguments = Vec::new();
    for (position, value) in item.input.lines().enumerate() {
        arguments.push(match params.get(position) {
            Some(param) => format!("{} = {value}", param.name),
            None => value.to_owned(),
        });
    }
    format!("{name}({})", arguments.join(", "))
}

/// A program that gives the model's answer as its own: by returning it from a function `answer`, or by printing it.
pub fn program(item: &Prediction, answer: &str) -> String {
    let rest = match item.function_name {
        Some(_) => "def answer(): return literal(ANSWER, json_words=True)",
        None => "print(ANSWER)",
    };
    super::literal_program(answer, rest)
}

/// One test with no input, for the program that [`program`] writes.
pub fn task(item: &Prediction) -> Task {
    let function = item.function_name.as_ref().map(|_| Function {
        name: "answer".to_owned(),
        ..Function::default()
    });
    let case = Case {
        input: String::new(),
        output: item.output.clone(),
    };
    Task::of_one(function, item.checker.clone(), case)
}
