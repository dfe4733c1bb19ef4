//! The four scenarios. Each says what its prompt holds, where the answer is in a reply, and how that is graded.

mod execution;

mod prediction;

pub mod repair;

use std::path::Path;

use anyhow::Result;
use serde_json::Value;

use crate::judge::{Outcome, Task, Verdict};
use crate::language::Language;
use crate::llm::{Prompt, Style, extract, problem_values};
use crate::problem::{ItemInfo, Problem, Question, QuestionBody, Scenario};
use crate::release::Release;

/// One thing that is asked.
#[derive(Clone, Copy)]
pub enum Item<'a> {
    Problem(&'a Problem),
    Question(&'a Question),
}

impl<'a> Item<'a> {
    pub fn info(self) -> ItemInfo {
        match self {
            Self::Problem(problem) => problem.info(),
            Self::Question(question) => question.info.clone(),
        }
    }

    /// The values that a prompt's template may use.
    pub fn values(self, language: Language) -> Value {
        match self {
            Self::Problem(problem) => problem_values(&problem.content, language),
            Self::Question(Question {
                body: QuestionBody::Execution(item),
                ..
            }) => execution::values(item),
            Self::Question(Question {
                body: QuestionBody::OutputPrediction(item),
                ..
            }) => prediction::values(item),
        }
    }

    /// Whether the answer is what a program prints, and so neither a program nor a literal.
    pub fn asks_for_output(self) -> bool {
        matches!(self, Self::Question(Question { body: QuestionBody::OutputPrediction(item), .. }) if item.function_name.is_none())
    }

    /// The answer in a raw reply. Empty if there is none.
    pub fn extract(self, reply: &str, style: Style) -> String {
        let reply = extract::without_reasoning(reply);
        // A base model's prompt ends inside an open block, and what follows that block is a problem of its own making.
        let reply = if style.base && !style.cot {
            format!(
                "```\n{}\n```",
                reply.split("```").next().unwrap_or_default()
            )
        } else {
            reply
        };
        match self {
            Self::Problem(problem) => extract::program(
                &reply,
                style.language,
                problem
                    .content
                    .function
                    .as_ref()
                    .map(|function| &*function.name),
            ),
            _ if self.asks_for_output() => extract::output(&reply),
            Self::Question(_) => extract::value(if style.base {
                reply
                    .split_inclusive("[/ANSWER]")
                    .next()
                    .unwrap_or_default()
            } else {
                &reply
            }),
        }
    }

    /// What the judge runs for an answer. A value is wrapped in a program of ours that only parses it.
    pub fn program(self, answer: &str) -> String {
        match self {
            _ if answer.trim().is_empty() => String::new(),
            Self::Problem(_) => answer.to_owned(),
            Self::Question(Question {
                body: QuestionBody::Execution(_),
                ..
            }) => execution::program(answer),
            Self::Question(Question {
                body: QuestionBody::OutputPrediction(item),
                ..
            }) => prediction::program(item, answer),
        }
    }

    pub fn task(self, release: &Release) -> Task {
        match self {
            Self::Problem(problem) => problem_task(release, problem),
            Self::Question(Question {
                body: QuestionBody::Execution(item),
                ..
            }) => execution::task(item),
            Self::Question(Question {
                body: QuestionBody::OutputPrediction(item),
                ..
            }) => prediction::task(item),
        }
    }

    /// A value that cannot be parsed is a wrong answer. How our own program failed on it says nothing.
    pub fn outcome(self, outcome: &Outcome) -> Outcome {
        match (self, outcome.verdict) {
            (Self::Problem(_), _) | (_, Verdict::Fault) => outcome.clone(),
            (_, verdict @ (Verdict::Accepted | Verdict::NoAnswer)) => Outcome::of(verdict, None),
            (_, Verdict::WrongAnswer) => Outcome {
                cpu_ms: 0.0,
                ..outcome.clone()
            },
            _ => Outcome::of(
                Verdict::WrongAnswer,
                Some("the answer is not a literal".to_owned()),
            ),
        }
    }
}

/// What the judge needs to grade programs for a problem of a release.
pub fn problem_task(release: &Release, problem: &Problem) -> Task {
    let tests = release.tests_of(problem);
    let content = &problem.content;
    Task::new(
        content.function.clone(),
        content.checker.clone(),
        problem.tests.digest.clone(),
        move |each| tests.read(each),
    )
}

/// A program that has `literal(text)` in scope and `ANSWER` set to the text, and then does `rest`.
fn literal_program(answer: &str, rest: &str) -> String {
    let hex: String = answer.bytes().map(|byte| format!("{byte:02x}")).collect();
    format!(
        "{}\nANSWER = bytes.fromhex('{hex}').decode()\n{rest}\n",
        include_str!("literal.py")
    )
}

/// The operator's template if there is one, and otherwise the scenario's own.
pub fn prompt(scenario: Scenario, file: Option<&Path>, style: Style) -> Result<Prompt> {
    if let Some(file) = file {
        return Prompt::from_file(file, style);
    }
    Ok(match scenario {
        Scenario::Generation => Prompt::for_programs(style),
        Scenario::Repair => Prompt::built_in(include_str!("prompts/repair.jinja"), style),
        Scenario::Execution => Prompt::built_in(include_str!("prompts/execution.jinja"), style),
        Scenario::OutputPrediction => {
            Prompt::built_in(include_str!("prompts/output-prediction.jinja"), style)
        }
    })
}
