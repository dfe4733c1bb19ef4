//! Turns a dataset's inputs and outputs into the text that the judge takes.

use anyhow::{Context, Result, bail, ensure};
use serde::de::IgnoredAny;
use serde_json::value::RawValue;

use super::GivenTest;
use super::forms::{Pair, parse};
use crate::problem::{Case, Test};
use crate::text::{excerpt, regex, to_json};

/// How a set of tests writes what the function returns. One test alone would often leave that open.
#[derive(Clone, Copy)]
enum Results {
    /// As they are.
    Values,
    /// Each is in a list of its own, unless the function does return lists of one item.
    Wrapped,
    /// As text that holds JSON.
    Json,
    /// As strings, any of which may also be text that holds JSON.
    Strings,
}

pub fn for_standard_input(pairs: &[Pair]) -> Result<Vec<GivenTest>> {
    each_test(pairs, |pair| {
        let input = lines_in(&pair.input).context("input")?;
        let output = lines_in(&pair.output).context("output")?;
        Ok((Case { input, output }, None))
    })
}

pub fn for_function(pairs: &[Pair]) -> Result<Vec<GivenTest>> {
    let results = Results::of(pairs)?;
    each_test(pairs, |pair| {
        let input = arguments_in(&pair.input)?;
        let (output, other_answer) = results.readings_of(&pair.output)?;
        Ok((Case { input, output }, other_answer))
    })
}

fn each_test(
    pairs: &[Pair],
    read: impl Fn(&Pair) -> Result<(Case, Option<String>)>,
) -> Result<Vec<GivenTest>> {
    let mut tests = Vec::new();
    for (index, pair) in pairs.iter().enumerate() {
        let (case, other_answer) = read(pair).with_context(|| format!("tests[{index}]"))?;
        tests.push(GivenTest {
            test: Test {
                origin: pair.origin,
                case,
            },
            other_answer,
        });
    }
    Ok(tests)
}

/// A text, a list of its lines, or a number.
fn lines_in(json: &RawValue) -> Result<String> {
    if let Ok(text) = parse(json) {
        return Ok(text);
    }
    if let Ok(lines) = parse::<Vec<String>>(json) {
        return Ok(lines
            .iter()
            .map(|line| line.strip_suffix('\n').unwrap_or(line).to_owned() + "\n")
            .collect());
    }
    ensure!(
        regex!(r"^-?[0-9]").is_match(json.get()),
        "{} is neither a text nor a list of lines; for a function's tests, give function_name",
        excerpt(json.get(), 40)
    );
    Ok(json.get().to_owned())
}

/// No program could pass tests that are not JSON, and that must not look like the program's fault.
fn arguments_in(json: &RawValue) -> Result<String> {
    if let Ok(arguments) = parse::<Vec<&RawValue>>(json) {
        let lines: Vec<String> = arguments
            .iter()
            .map(|argument| argument.get().replace(['\n', '\r'], " "))
            .collect();
        return Ok(lines.join("\n"));
    }
    let Ok(text) = parse::<String>(json) else {
        bail!(
            "a function's input must be a list of its arguments, or a text with one on each line"
        );
    };
    for line in text.lines().filter(|line| !line.trim().is_empty()) {
        serde_json::from_str::<IgnoredAny>(line)
            .context("each line of a function's input must be one JSON value")?;
    }
    Ok(text)
}

fn is_json(text: &str) -> bool {
    serde_json::from_str::<IgnoredAny>(text).is_ok()
}

impl Results {
    fn of(pairs: &[Pair]) -> Result<Self> {
        if pairs
            .iter()
            .all(|pair| parse::<[IgnoredAny; 1]>(&pair.output).is_ok())
        {
            return Ok(Self::Wrapped);
        }
        let Ok(texts) = pairs
            .iter()
            .map(|pair| parse(&pair.output))
            .collect::<Result<Vec<String>>>()
        else {
            return Ok(Self::Values);
        };
        let bare: Vec<&String> = texts.iter().filter(|text| !is_json(text)).collect();
        let is_input_text = pairs.iter().all(|pair| pair.input.get().starts_with('"'));
        match (bare.first(), is_input_text) {
            (None, true) => Ok(Self::Json),
            (None, false) => Ok(Self::Strings),
            (Some(_), false) => Ok(Self::Values),
            (Some(first), true) => {
                let literal = regex!(r"(?s)^\s*(?:True|False|None|'.*'|[\[({].*[\w'].*[\])}])\s*$");
                ensure!(
                    !bare.iter().all(|text| literal.is_match(text)),
                    "a function's output must be one JSON value, and {} looks like Python",
                    excerpt(first, 40)
                );
                Ok(Self::Strings)
            }
        }
    }

    /// The result as JSON, and what else it may be.
    fn readings_of(self, output: &RawValue) -> Result<(String, Option<String>)> {
        let written = output.get().to_owned();
        Ok(match self {
            Self::Values => (written, None),
            Self::Wrapped => (
                parse::<[&RawValue; 1]>(output)?[0].get().to_owned(),
                Some(written),
            ),
            Self::Json => (parse(output)?, None),
            Self::Strings => {
                let text: String = parse(output)?;
                (to_json(&text), Some(text).filter(|text| is_json(text)))
            }
        })
    }
}
