//! Output-prediction items: a statement without its examples, and one example's input.

use crate::language::ValueType;
use crate::problem::{Case, Checker, ItemId, Prediction, Problem, QuestionBody};
use crate::statement::without_examples;
use crate::text::regex;

/// Of an input, and of an output.
const MOST_BYTES: usize = 1000;

/// `numbers` has each example's place on its page.
pub fn items(problem: &Problem, numbers: &[usize]) -> Vec<(ItemId, QuestionBody)> {
    let content = &problem.content;
    let statement = without_examples(&content.statement);
    // `assert f(input) == output` says nothing of an argument that was changed, or of a tree.
    let is_plain = content.function.as_ref().is_none_or(|function| {
        function.in_place.is_none() && !function.types().any(ValueType::has_nodes)
    });
    let shows_examples =
        regex!(r"(?im)^[#* ]*(?:sample (?:in|out)put|explanation\b|output\**:\** *[^\s*])")
            .is_match(&statement);
    if !is_plain || shows_examples || matches!(content.checker, Checker::Program { .. }) {
        return Vec::new();
    }
    let item = |(test_id, Case { input, output }): (usize, &Case)| {
        let prediction = Prediction {
            statement: statement.clone(),
            starter_code: content.starter_code.clone(),
            function_name: content
                .function
                .as_ref()
                .map(|function| function.name.clone()),
            test_id,
            input: input.clone(),
            output: output.clone(),
            checker: content.checker.clone(),
        };
        (
            Prediction::id(&problem.id, test_id),
            QuestionBody::OutputPrediction(prediction),
        )
    };
    let is_fair = |(_, example): &(usize, &Case)| {
        example.input.len().max(example.output.len()) <= MOST_BYTES
            && !example.output.trim().is_empty()
            && !is_worked_in(&statement, &example.input)
    };
    numbers
        .iter()
        .copied()
        .zip(&content.examples)
        .filter(is_fair)
        .map(item)
        .collect()
}

/// A statement may illustrate itself with the very input of an example.
fn is_worked_in(statement: &str, input: &str) -> bool {
    let compact = |text: &str| text.replace(|c: char| c.is_whitespace() || "\"'`".contains(c), "");
    let longest = input
        .lines()
        .map(compact)
        .max_by_key(String::len)
        .unwrap_or_default();
    longest.len() >= 5 && compact(statement).contains(&longest)
}
