//! Checks that a test has the form that its problem needs. A test that is cut short, or a function's test in another
//! form, would fail every program.

use anyhow::{Result, ensure};
use serde::de::IgnoredAny;

use crate::language::Function;
use crate::problem::Case;
use crate::text::counted;

/// A function's test comes back trimmed. A test for standard input comes back as it is.
pub fn checked(case: Case, function: Option<&Function>) -> Result<Case> {
    ensure!(!case.is_cut(), "it is a test that Codeforces has cut short");
    let Some(function) = function else {
        return Ok(case);
    };
    let input = case.input.trim().to_owned();
    let output = case.output.trim().to_owned();
    let param_count = function.params.len();
    let has_line_per_param = param_count == 0 || input.lines().count() == param_count;
    ensure!(
        has_line_per_param && input.lines().all(is_json) && is_json(&output),
        "a test of {} needs {} of JSON as input, and one JSON value as output",
        function.name,
        counted(param_count, "line")
    );
    Ok(Case { input, output })
}

fn is_json(text: &str) -> bool {
    serde_json::from_str::<IgnoredAny>(text).is_ok()
}
