//! Tests that come with a program, in the forms that datasets for training have. `docs/service.md` lists those.
//!
//! `forms` finds the inputs and outputs, however they are packed. `values` turns each into the text that the judge takes.
//! Whatever is not understood is refused, since a guess would give a wrong reward that nobody notices.

mod forms;
mod values;

use std::collections::HashSet;

use anyhow::{Context, Result, bail, ensure};
use serde_json::value::RawValue;

use super::livecodebench::signature;
use crate::language::{Function, Param, ValueType};
use crate::problem::{Case, Checker, Origin, Test};
use crate::text::{regex, to_json};
use forms::{Found, is_blank};

/// A dataset's decimals are rounded, to five places on LeetCode, and its tests do not say how close an answer must be.
const TOLERANCE: Checker = Checker::Float {
    absolute: 1e-5,
    relative: 1e-6,
};

pub struct GivenTests {
    /// It is never empty.
    pub tests: Vec<GivenTest>,
    /// `None` if programs read standard input.
    pub function: Option<Function>,
    pub checker: Option<Checker>,
}

pub struct GivenTest {
    pub test: Test,
    /// What else the expected output may mean.
    pub other_answer: Option<String>,
}

/// `function_name` is one that was given beside the tests. What is compressed is taken off `room` as it is inflated.
pub fn read(json: &RawValue, function_name: Option<&str>, room: &mut u64) -> Result<GivenTests> {
    let mut found = Found::in_json(json, room)?;
    if let Some(name) = function_name {
        ensure!(
            !name.trim().is_empty(),
            "function_name is empty: leave it out for a program that reads standard input"
        );
        found.note_name(name)?;
    }
    if found
        .assertions
        .iter()
        .any(|source| !source.trim().is_empty())
    {
        return of_assertions(found);
    }
    ensure!(
        !found.pairs.is_empty(),
        "tests is empty, and so would accept every program"
    );

    let mut function = function_of(&mut found)?;
    let tests = match function {
        Some(_) => values::for_function(&found.pairs)?,
        None => values::for_standard_input(&found.pairs)?,
    };
    if found.is_a_datasets_form
        && let Some(function) = &mut function
    {
        restore_integer_keys(function, &tests);
    }
    let has_decimals =
        |given: &GivenTest| regex!(r"[0-9]\.[0-9]").is_match(&given.test.case.output);
    let needs_tolerance = found.is_a_datasets_form && tests.iter().any(has_decimals);
    Ok(GivenTests {
        tests,
        function,
        checker: found.checker.or(needs_tolerance.then_some(TOLERANCE)),
    })
}

fn function_of(found: &mut Found) -> Result<Option<Function>> {
    if found.name.is_none() && !found.has_function_tests {
        return Ok(None);
    }
    ensure!(
        !found.has_standard_input_tests,
        "tests has some that are marked as for standard input, and yet is for a function"
    );
    let function = found
        .function
        .take()
        .or_else(|| signature(found.name.take(), &found.starter_code));
    let function =
        function.context("tests is for a function, and does not name it: give function_name")?;
    Ok(Some(function))
}

/// APPS and the datasets made from it lost the integer keys of dictionaries to JSON. Their graders put those of the first
/// argument back, and their solutions rely on that.
fn restore_integer_keys(function: &mut Function, tests: &[GivenTest]) {
    let starts_with_object =
        |given: &GivenTest| given.test.case.input.trim_start().starts_with('{');
    if !tests.iter().any(starts_with_object) {
        return;
    }
    let value_type = ValueType::Unknown("dict[int, Any]".to_owned());
    match function.params.first_mut() {
        Some(first) if first.value_type == ValueType::default() => first.value_type = value_type,
        Some(_) => {}
        None => function.params.push(Param {
            name: "first".to_owned(),
            value_type,
        }),
    }
}

/// verl's `assert_case`: each is Python that runs after the program.
fn of_assertions(found: Found) -> Result<GivenTests> {
    ensure!(
        found
            .pairs
            .iter()
            .all(|pair| is_blank(&pair.input) && is_blank(&pair.output)),
        "tests has assert_case together with inputs or outputs, and can have only one of the two"
    );
    let mut tests = Vec::new();
    for (index, source) in found.assertions.iter().enumerate() {
        check_assertion(source).with_context(|| format!("assert_case[{index}]"))?;
        let case = Case {
            input: to_json(source),
            output: "true".to_owned(),
        };
        tests.push(GivenTest {
            test: Test {
                origin: Origin::Imported,
                case,
            },
            other_answer: None,
        });
    }
    let name = Function::ASSERTIONS.to_owned();
    Ok(GivenTests {
        tests,
        function: Some(Function {
            name,
            ..Function::default()
        }),
        checker: None,
    })
}

/// Refuses code that plainly every program would pass, or none. Only running it shows the rest of that kind.
fn check_assertion(source: &str) -> Result<()> {
    if regex!(r"\b(?:unittest|pytest)\.main\(|\bsys\.exit\(|(?m:^\s*(?:exit|quit)\()")
        .is_match(source)
    {
        bail!("it ends the process, and must be plain assertions");
    }
    ensure!(
        regex!(r"assert|\braise\b").is_match(source),
        "it runs no assertion, and so would accept every program"
    );
    Ok(())
}

impl GivenTests {
    pub fn are_assertions(&self) -> bool {
        self.function
            .as_ref()
            .is_some_and(|function| function.name == Function::ASSERTIONS)
    }

    /// The function that the program in this reply must define. Assertions name theirs only by calling it.
    pub fn wanted_function(&self, reply: &str) -> Option<&str> {
        if !self.are_assertions() {
            return Some(&self.function.as_ref()?.name);
        }
        let definitions = regex!(r"\b(?:def|class) (\w+)").captures_iter(reply);
        let defined: HashSet<_> = definitions.map(|found| found.extract::<1>().1[0]).collect();
        let words = regex!(r"\\.|\w+").find_iter(&self.tests.first()?.test.case.input);
        words
            .map(|word| word.as_str())
            .find(|word| defined.contains(word))
    }
}

#[cfg(test)]
mod tests;
