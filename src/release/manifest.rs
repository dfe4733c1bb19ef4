//! A release's table of contents, and the names of its files.

use std::collections::BTreeMap;

use chrono::NaiveDate;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::problem::{Platform, Problem};
use crate::util::{digest, to_json};

pub const FORMAT: u32 = 1;
pub const MANIFEST: &str = "manifest.json";
pub const PROBLEMS: &str = "problems.jsonl.zst";
pub const LEFT_OUT: &str = "left_out.jsonl.zst";

/// Named by content, so that the next release can link to it.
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
    pub left_out: usize,
}

impl Manifest {
    /// With no files yet.
    pub fn of(problems: &[Problem], left_out: usize) -> Self {
        let mut counts = Counts { problems: problems.len(), left_out, ..Counts::default() };
        for problem in problems {
            counts.examples_only += usize::from(problem.examples_only);
            counts.tests += problem.tests.count();
            *counts.platforms.entry(problem.platform).or_default() += 1;
        }
        let days = || problems.iter().map(|problem| problem.date.date_naive());
        Self {
            format: FORMAT,
            digest: digest(problems.iter().map(to_json)),
            counts,
            first_date: days().min(),
            last_date: days().max(),
            files: BTreeMap::new(),
        }
    }
}
