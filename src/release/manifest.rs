//! A release's table of contents, and the names of its files.

use std::collections::BTreeMap;

use chrono::NaiveDate;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::problem::{Platform, Problem, Question, Scenario};
use crate::text::{digest, to_json};

pub const FORMAT: u32 = 1;
pub const MANIFEST: &str = "manifest.json";
pub const PROBLEMS: &str = "problems.jsonl.zst";
pub const QUESTIONS: &str = "questions.jsonl.zst";
pub const LEFT_OUT: &str = "left_out.jsonl.zst";
pub const WITHDRAWN_TESTS: &str = "withdrawn_tests.jsonl.zst";

/// The file of a problem's tests. It is named by its content, so that the next release can link to it.
pub fn tests_file(problem: &Problem) -> String {
    format!("tests/{}.jsonl.zst", problem.tests.digest)
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Manifest {
    pub format: u32,
    /// Depends on the released content alone, and not on when or how it was compressed.
    pub digest: String,
    pub counts: Counts,
    /// The day of the oldest problem.
    pub first_date: Option<NaiveDate>,
    /// The day of the newest problem.
    pub last_date: Option<NaiveDate>,
    /// Each file's SHA-256, by its path inside the release.
    pub files: BTreeMap<String, String>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Counts {
    pub problems: usize,
    /// Those of the problems that have no hidden tests.
    pub examples_only: usize,
    pub platforms: BTreeMap<Platform, usize>,
    pub tests: usize,
    pub execution: usize,
    pub output_prediction: usize,
    pub left_out: usize,
}

impl Manifest {
    /// The manifest of this content, with no files listed yet.
    pub fn of(problems: &[Problem], questions: &[Question], left_out: usize) -> Self {
        let mut counts = Counts {
            problems: problems.len(),
            left_out,
            ..Counts::default()
        };
        for problem in problems {
            if problem.examples_only {
                counts.examples_only += 1;
            }
            counts.tests += problem.tests.count();
            *counts.platforms.entry(problem.platform).or_default() += 1;
        }
        counts.execution = questions
            .iter()
            .filter(|question| question.scenario() == Scenario::Execution)
            .count();
        counts.output_prediction = questions.len() - counts.execution;
        let days = || days(problems, questions);
        Self {
            format: FORMAT,
            digest: content_digest(problems, questions),
            counts,
            first_date: days().min(),
            last_date: days().max(),
            files: BTreeMap::new(),
        }
    }
}

pub fn content_digest(problems: &[Problem], questions: &[Question]) -> String {
    digest(
        problems
            .iter()
            .map(to_json)
            .chain(questions.iter().map(to_json)),
    )
}

pub fn days<'a>(
    problems: &'a [Problem],
    questions: &'a [Question],
) -> impl Iterator<Item = NaiveDate> + 'a {
    problems
        .iter()
        .map(|problem| problem.date)
        .chain(questions.iter().map(|question| question.info.date))
        .map(|date| date.date_naive())
}

/// Whether a manifest may list it. No such name leads out of the folder.
pub fn is_file_name(name: &str) -> bool {
    crate::text::regex!(r"^(tests/)?[a-z0-9_]+\.jsonl\.zst$").is_match(name)
}
