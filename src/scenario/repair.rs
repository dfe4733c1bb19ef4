//! Repair: a program that failed, and how it failed, in; one more program out.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::Item;
use crate::judge::Outcome;
use crate::language::Language;
use crate::problem::Origin;

/// Which failing tests a model is shown.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Feedback {
    /// Any, hidden ones too, as in LiveCodeBench
    All,
    /// Only the statement's examples
    Examples,
}

pub fn values(
    item: Item,
    language: Language,
    program: &str,
    outcome: &Outcome,
    feedback: Feedback,
) -> Value {
    // An error message may quote the input, so it is hidden with the test.
    let is_hidden = feedback == Feedback::Examples
        && outcome
            .failing_test
            .as_ref()
            .is_some_and(|test| test.origin != Origin::Example);
    let mut values = item.values(language);
    values["program"] = json!(program.trim_end());
    values["verdict"] = json!(outcome.verdict);
    values["hidden"] = json!(is_hidden);
    values["test"] = json!(outcome.failing_test.as_ref().filter(|_| !is_hidden));
    values["error"] = json!(outcome.error.as_ref().filter(|_| !is_hidden));
    values
}
