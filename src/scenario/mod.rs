//! The four scenarios: what each prompt holds, where the answer is in a reply, and how the answer is graded.
//!
//! Generation and repair ask for a program, which the judge runs on the problem's tests. Execution and output
//! prediction ask for a value. The value is wrapped in a small program of ours that only parses it, so every scenario is
//! graded by the same judge, and nothing that a model wrote is read outside the sandbox.

mod execution;
mod prediction;
pub mod repair;

use std::path::Path;

use anyhow::Result;
use serde_json::{Value, json};

use crate::judge::{Outcome, Task, Verdict};
use crate::language::Language;
use crate::llm::{Prompt, Style, extract, problem_values};
use crate::problem::{ItemInfo, Origin, Problem, Question, QuestionBody, Scenario};
use crate::release::{Prompter, Release};

/// The error of a wrong answer that could not be read as a value.
pub const NOT_A_LITERAL: &str = "the answer is not a literal";

/// One thing that a model is asked.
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

    /// `None` for an item that asks for a value.
    pub fn problem(self) -> Option<&'a Problem> {
        match self {
            Self::Problem(problem) => Some(problem),
            Self::Question(_) => None,
        }
    }

    /// A function problem needs a signature with the types that the language wants.
    pub fn can_be_asked_in(self, language: Language) -> bool {
        self.problem()
            .is_none_or(|problem| problem.content.starter_in(language).is_some())
    }

    /// The values that a prompt's template may use.
    pub fn values(self, language: Language) -> Value {
        match self {
            Self::Problem(problem) => problem_values(&problem.content, language),
            Self::Question(question) => match &question.body {
                QuestionBody::Execution(item) => execution::values(item),
                QuestionBody::OutputPrediction(item) => prediction::values(item),
            },
        }
    }

    /// Whether the answer is a function's value, and so neither a program nor the text that one prints.
    pub fn asks_for_literal(self) -> bool {
        match self {
            Self::Problem(_) => false,
            Self::Question(question) => match &question.body {
                QuestionBody::Execution(_) => true,
                QuestionBody::OutputPrediction(item) => item.function_name.is_some(),
            },
        }
    }

    /// The answer in a whole reply. It is empty if there is none.
    pub fn extract(self, reply: &str, style: Style) -> String {
        let mut reply = reply.to_owned();
        // A base model's prompt ends inside an open block. After closing that, the model goes on to invent more problems.
        if style.base && !style.cot {
            let written = extract::without_reasoning(&reply);
            let first_block = written.split("```").next().unwrap_or_default();
            reply = format!("```\n{first_block}\n```");
        }

        if let Self::Problem(problem) = self {
            let function_name = problem
                .content
                .function
                .as_ref()
                .map(|function| function.name.as_str());
            return extract::program(&reply, style.language, function_name);
        }
        let reply = extract::without_reasoning(&reply);
        if !self.asks_for_literal() {
            extract::output(&reply)
        } else if style.base {
            let up_to_first_answer = reply
                .split_inclusive("[/ANSWER]")
                .next()
                .unwrap_or_default();
            extract::value(up_to_first_answer)
        } else {
            extract::value(&reply)
        }
    }

    /// What the judge runs for an answer. An empty answer stays empty, which the judge grades as no answer.
    pub fn program(self, answer: &str) -> String {
        match self {
            _ if answer.trim().is_empty() => String::new(),
            Self::Problem(_) => answer.to_owned(),
            Self::Question(question) => match &question.body {
                QuestionBody::Execution(_) => execution::program(answer),
                QuestionBody::OutputPrediction(item) => prediction::program(item, answer),
            },
        }
    }

    pub fn task(self, release: &Release) -> Task {
        match self {
            Self::Problem(problem) => problem_task(release, problem),
            Self::Question(question) => match &question.body {
                QuestionBody::Execution(item) => execution::task(item),
                QuestionBody::OutputPrediction(item) => prediction::task(item),
            },
        }
    }

    /// The outcome that a run records. For a value, the time and the errors of our own wrapper say nothing about the
    /// model, so they are left out, and a value that the wrapper cannot parse is a wrong answer.
    pub fn outcome(self, outcome: &Outcome) -> Outcome {
        if let Self::Problem(_) = self {
            return outcome.clone();
        }
        match outcome.verdict {
            Verdict::Fault => outcome.clone(),
            Verdict::Accepted | Verdict::NoAnswer => Outcome::of(outcome.verdict, None),
            Verdict::WrongAnswer => Outcome {
                cpu_ms: 0.0,
                time_limit_ms: None,
                ..outcome.clone()
            },
            _ => Outcome::of(Verdict::WrongAnswer, Some(NOT_A_LITERAL.to_owned())),
        }
    }
}

/// What the judge needs to grade programs for a problem of a release.
pub fn problem_task(release: &Release, problem: &Problem) -> Task {
    task_with_tests(release, problem, problem.tests.digest.clone(), |_| true)
}

/// Like [`problem_task`], with only the tests that the statement shows.
pub fn examples_task(release: &Release, problem: &Problem) -> Task {
    let digest = format!("examples of {}", problem.tests.digest);
    task_with_tests(release, problem, digest, |origin| origin == Origin::Example)
}

fn task_with_tests(
    release: &Release,
    problem: &Problem,
    digest: String,
    is_wanted: fn(Origin) -> bool,
) -> Task {
    let tests = release.tests_of(problem);
    let content = &problem.content;
    Task::new(
        content.function.clone(),
        content.checker.clone(),
        digest,
        move |each| {
            tests.read(&mut |test| {
                if is_wanted(test.origin) {
                    each(test)
                } else {
                    Ok(())
                }
            })
        },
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

/// An export's prompts are those that an evaluation in the default language would send.
impl Prompter for Prompt {
    fn for_problem(&self, problem: &Problem) -> Result<Value> {
        Ok(json!(self.render(
            Item::Problem(problem).values(Language::DEFAULT)
        )?))
    }

    fn for_question(&self, question: &Question) -> Result<Value> {
        Ok(json!(self.render(
            Item::Question(question).values(Language::DEFAULT)
        )?))
    }
}

/// A program that has `literal(text)` from `literal.py` in scope and `ANSWER` set to the answer's text, and then does
/// `rest`. The answer is written in hex, so that nothing in it can be taken for code.
fn literal_program(answer: &str, rest: &str) -> String {
    format!(
        "{}\nANSWER = bytes.fromhex('{}').decode()\n{rest}\n",
        include_str!("literal.py"),
        hex::encode(answer)
    )
}
