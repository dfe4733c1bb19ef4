//! Runs one reference on generated inputs. A [`Runner`] turns each run into an [`Answer`] and remembers it, so that no
//! input is answered twice. It stops spending time on a class of input for which the program has proved too slow.

use std::collections::HashMap;
use std::time::Duration;

use anyhow::Result;
use serde::de::IgnoredAny;

use super::build_input::BuildInput;
use crate::judge::{Process, Program, Trial, Worker};
use crate::problem::Content;
use crate::spec::{Class, Input};
use crate::text::regex;

/// After this many time-outs in one class of input, a program is taken to be too slow for the class.
const MOST_TIME_OUTS: usize = 2;
/// A longer answer is too costly to store as an expected output.
const MOST_OUTPUT_BYTES: usize = 8 << 20;
/// About how many small inputs a reference answers.
pub const MANY_INPUTS: usize = 100;

/// A program, with what it has done with each input so far.
pub struct Runner {
    pub program: Program,
    /// The CPU time of all its runs.
    pub spent: Duration,
    time_outs: HashMap<Class, usize>,
    replies: HashMap<InputKey, Reply>,
}

/// Stands for an input's text, which may be megabytes long.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct InputKey(u64);

#[derive(Clone, PartialEq)]
pub enum Answer {
    Given(String),
    /// It hit a limit on time, memory or output.
    OverLimit,
    Crashed,
    /// It ended cleanly with something that could not be an expected output.
    Unusable,
}

/// An input that is put to references.
#[derive(Clone, Copy)]
pub struct Question<'a> {
    pub input: &'a Input,
    pub key: InputKey,
    /// The time in which it must be answered.
    pub cpu_ms: u64,
    /// An answer from a shared process or a copy will not do.
    pub needs_new_process: bool,
}

pub struct Reply {
    pub answer: Answer,
    pub cpu: Duration,
    pub cpu_after_loading: Duration,
    /// Unless this is new, what it did earlier may have changed the answer.
    process: Process,
    allowed_ms: u64,
}

impl InputKey {
    pub fn of(text: &str) -> Self {
        Self(xxhash_rust::xxh3::xxh3_64(text.as_bytes()))
    }
}

impl<'a> Question<'a> {
    pub fn new(input: &'a Input, cpu_ms: u64) -> Self {
        Self {
            input,
            key: InputKey::of(&input.text),
            cpu_ms,
            needs_new_process: input.class >= Class::Large,
        }
    }
}

impl Reply {
    fn will_do_for(&self, question: Question) -> bool {
        let may_end_with_more_time =
            self.answer == Answer::OverLimit && question.cpu_ms > self.allowed_ms;
        !(may_end_with_more_time || (self.process != Process::New && question.needs_new_process))
    }
}

impl Runner {
    pub fn new(program: Program) -> Self {
        Self {
            program,
            spent: Duration::ZERO,
            time_outs: HashMap::new(),
            replies: HashMap::new(),
        }
    }

    pub fn forget_time_outs(&mut self) {
        self.time_outs.clear();
    }

    /// `None` unless it has answered this input.
    pub fn answered(&self, key: InputKey) -> Option<&Reply> {
        let reply = self.replies.get(&key)?;
        matches!(reply.answer, Answer::Given(_)).then_some(reply)
    }

    pub fn answer(
        &mut self,
        worker: &mut Worker,
        problem: &BuildInput,
        question: Question,
    ) -> Result<Answer> {
        let earlier = self.replies.get(&question.key);
        if let Some(earlier) = earlier.filter(|earlier| earlier.will_do_for(question)) {
            return Ok(earlier.answer.clone());
        }
        let time_outs = self.time_outs.entry(question.input.class).or_default();
        if *time_outs >= MOST_TIME_OUTS && earlier.is_none() {
            return Ok(Answer::OverLimit);
        }

        let (reply, _) = ask(worker, &problem.content, &self.program, question)?;
        let answer = reply.answer.clone();
        if answer == Answer::OverLimit {
            *time_outs += 1;
        }
        if let Some(earlier) = earlier
            && earlier.process != Process::New
            && earlier.answer != answer
        {
            self.program.rule_out(earlier.process);
            self.replies
                .retain(|_, reply| reply.process == Process::New);
        }
        self.spent += reply.cpu_after_loading;
        self.replies.insert(question.key, reply);
        Ok(answer)
    }
}

/// One run, with the end of its standard error.
pub fn ask(
    worker: &mut Worker,
    content: &Content,
    program: &Program,
    question: Question,
) -> Result<(Reply, String)> {
    let inputs = if question.needs_new_process {
        1
    } else {
        MANY_INPUTS
    };
    let input = question.input.text.as_bytes();
    let trial = Trial::new(content.function.as_ref(), input, worker.limits())
        .one_of(inputs)
        .bounded_by(question.cpu_ms);
    let is_plausible =
        |printed: &[u8]| str::from_utf8(printed).is_ok_and(|answer| is_plausible(content, answer));
    // An answer that is too long to keep is not worth another run.
    let is_final = |printed: &[u8]| printed.len() > MOST_OUTPUT_BYTES || is_plausible(printed);
    let (run, is_final) =
        worker.run_and_check(program, trial, |_, printed| Ok(is_final(printed)))?;
    let cpu_after_loading = run.cpu_after_loading();
    let stderr = match &run.result {
        Ok(_) => run.stderr,
        Err(failure) => failure.error.clone(),
    };
    let answer = match run.result {
        Ok(printed) if is_final && printed.len() <= MOST_OUTPUT_BYTES => {
            Answer::Given(String::from_utf8(printed)?)
        }
        Ok(_) => Answer::Unusable,
        Err(failure) if failure.verdict.is_over_limit() => Answer::OverLimit,
        Err(_) => Answer::Crashed,
    };
    let reply = Reply {
        answer,
        cpu: run.cpu,
        cpu_after_loading,
        process: run.process,
        allowed_ms: question.cpu_ms,
    };
    Ok((reply, stderr))
}

/// Whether the answer could be an expected output.
fn is_plausible(content: &Content, answer: &str) -> bool {
    let is_function = content.function.is_some();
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
