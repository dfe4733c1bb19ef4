//! Runs one reference on generated inputs. A [`Runner`] turns each run into an [`Answer`], and stops spending time on a
//! class of input for which the program has proved too slow.

use std::collections::HashMap;

use anyhow::Result;
use serde::de::IgnoredAny;

use super::build_input::BuildInput;
use crate::judge::{Program, Worker};
use crate::problem::Content;
use crate::spec::{Class, Input};
use crate::text::regex;

/// After this many time-outs in one class of input, a program is taken to be too slow for the class.
const MOST_TIME_OUTS: usize = 2;
/// A longer answer is too costly to store as an expected output.
const MOST_OUTPUT_BYTES: usize = 8 << 20;

/// A program, with how often it has hit a limit on each class of input.
pub struct Runner {
    pub program: Program,
    time_outs: HashMap<Class, usize>,
}

pub enum Answer {
    Given(String),
    /// It hit a limit on time, memory or output.
    OverLimit,
    Crashed,
    /// It ended cleanly with something that could not be an expected output.
    Unusable,
}

impl Runner {
    pub fn new(program: Program) -> Self {
        Self {
            program,
            time_outs: HashMap::new(),
        }
    }

    pub fn forget_time_outs(&mut self) {
        self.time_outs.clear();
    }

    pub fn answer(
        &mut self,
        worker: &mut Worker,
        problem: &BuildInput,
        input: &Input,
        cpu_ms: u64,
    ) -> Result<Answer> {
        let time_outs = self.time_outs.entry(input.class).or_default();
        if *time_outs >= MOST_TIME_OUTS {
            return Ok(Answer::OverLimit);
        }
        let function = problem.content.function.as_ref();
        let run = worker.run(&self.program, function, input.text.as_bytes(), Some(cpu_ms))?;
        match run.result {
            Ok(printed) => match String::from_utf8(printed) {
                Ok(answer) if is_plausible(&problem.content, &answer) => Ok(Answer::Given(answer)),
                _ => Ok(Answer::Unusable),
            },
            Err(failure) if failure.verdict.is_over_limit() => {
                *time_outs += 1;
                Ok(Answer::OverLimit)
            }
            Err(_) => Ok(Answer::Crashed),
        }
    }
}

/// Whether the answer could be an expected output.
fn is_plausible(content: &Content, answer: &str) -> bool {
    let is_function = content.function.is_some();
    if answer.len() > MOST_OUTPUT_BYTES {
        return false;
    }
    if is_function && serde_json::from_str::<IgnoredAny>(answer).is_err() {
        return false;
    }
    if !looks_accidental(answer, is_function) {
        return true;
    }
    // Some problems do ask for such answers, and then an example shows one.
    let mut examples = content.examples.iter();
    examples.any(|example| looks_accidental(&example.output, is_function))
}

/// Whether the text looks as if a program ended without returning a value, or printed its starting value of infinity.
fn looks_accidental(text: &str, is_function: bool) -> bool {
    if matches!(text.trim(), "" | "null" | "None") {
        return true;
    }
    !is_function && regex!(r"\b(?:inf|nan|None)\b").is_match(text)
}
