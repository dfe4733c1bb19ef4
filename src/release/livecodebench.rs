//! LiveCodeBench's dataset rows, and a file of them opened as a release.

use std::collections::{HashMap, HashSet};
use std::path::Path;

use anyhow::{Context, Result, ensure};

use serde::{Deserialize, Serialize};
use serde_json::Value;
use tracing::warn;

use super::pickled_tests::decode_tests;
use super::{Release, Tests};
use crate::config::{Errata, Home};
use crate::io::files;
use crate::io::input::{self, Id, Record, Records};
use crate::io::spool::{Span, Spool};
use crate::language::Function;
use crate::problem::{
    Case, Checker, Content, Evidence, Origin, Platform, Problem, ProblemId, Question, Rating, Test,
    TestSummary,
};
use crate::store::Imported;
use crate::text::counted;
use crate::text::{digest, from_word};

#[derive(Deserialize)]
struct Row {
    question_id: Id,
    question_title: String,
    question_content: String,
    platform: String,
    contest_id: Id,
    contest_date: Value,
    difficulty: String,
    starter_code: Option<String>,
    #[serde(default)]
    public_test_cases: Value,
    #[serde(default)]
    private_test_cases: Value,
    #[serde(default)]
    metadata: Value,
}

/// LiveCodeBench reads only `func_name`. The rest lets our own exports come back unchanged.
#[derive(Default, Serialize, Deserialize)]
pub struct Metadata {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub func_name: Option<String>,
    pub link: Option<String>,
    pub checker: Option<Checker>,
    pub function: Option<Function>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub cpp_starter_code: Option<String>,
    pub time_limit_ms: Option<u32>,
    pub memory_limit_mb: Option<u32>,
    pub rating: Option<Rating>,
    #[serde(default)]
    pub provisional: bool,
    pub evidence: Option<Evidence>,
}

pub struct ProblemRow {
    pub problem: Imported,
    /// Its hidden tests as the row writes them, which [`decode_tests`] reads.
    pub encoded_tests: String,
}

pub fn read(record: &Record) -> Result<ProblemRow> {
    let row: Row = record.parse()?;
    let place = format!("{} ({})", record.place, row.question_id.0);
    convert(row).context(place)
}

/// The text of a field that holds JSON, whether inside a string or not.
pub fn text_of(field: Value) -> String {
    match field {
        Value::String(text) => text,
        Value::Null => String::new(),
        other => other.to_string(),
    }
}

fn convert(row: Row) -> Result<ProblemRow> {
    let metadata = match text_of(row.metadata).trim() {
        "" => Metadata::default(),
        text => serde_json::from_str(text).context("metadata")?,
    };
    let id = ProblemId::from(row.question_id.0);
    let contest = row.contest_id.0;
    let platform = from_word(&row.platform).context("platform")?;
    let starter_code = row.starter_code.unwrap_or_default();
    let problem = Imported {
        link: metadata
            .link
            .unwrap_or_else(|| link(platform, &id, &contest, &row.question_title)),
        date: input::parse_date(&text_of(row.contest_date)).context("contest_date")?,
        difficulty: from_word(&row.difficulty).context("difficulty")?,
        checker: metadata.checker,
        provisional: metadata.provisional,
        evidence: metadata.evidence,
        content: Content {
            examples: decode_tests(&text_of(row.public_test_cases)).context("public_test_cases")?,
            function: metadata
                .function
                .or_else(|| signature(metadata.func_name, &starter_code)),
            title: row.question_title,
            statement: row.question_content,
            time_limit_ms: metadata.time_limit_ms,
            memory_limit_mb: metadata.memory_limit_mb,
            rating: metadata.rating,
            starter_code,
            cpp_starter_code: metadata.cpp_starter_code,
            ..Content::default()
        },
        id,
        platform,
        contest,
    };
    Ok(ProblemRow {
        problem,
        encoded_tests: text_of(row.private_test_cases),
    })
}

/// `None` for a problem that reads standard input. A function that the starter code does not show has no known types.
pub(super) fn signature(name: Option<String>, starter_code: &str) -> Option<Function> {
    let name = name
        .filter(|name| !name.is_empty())
        .or_else(|| Function::first_name_in(starter_code))?;
    Some(
        Function::from_starter(&name, starter_code).unwrap_or(Function {
            name,
            ..Function::default()
        }),
    )
}

/// LiveCodeBench's rows have no link, so it is worked out from the rest.
pub fn link(platform: Platform, id: &ProblemId, contest: &str, title: &str) -> String {
    let path = match platform {
        Platform::Leetcode if title.is_empty() => "/problemset/".to_owned(),
        Platform::Leetcode => format!("/problems/{}/", slug_of(title)),
        Platform::Atcoder => format!("/contests/{contest}/tasks/{id}"),
        Platform::Codeforces => format!("/problemset/problem/{}", id.as_str().replace('_', "/")),
    };
    format!("{}{path}", platform.site())
}

/// The last part of a problem's address on LeetCode. Many of LiveCodeBench's titles are in this form already.
fn slug_of(title: &str) -> String {
    let mut plain = title.to_lowercase();
    plain.retain(|character| character.is_ascii_alphanumeric() || matches!(character, ' ' | '-'));
    let words: Vec<&str> = plain
        .split([' ', '-'])
        .filter(|word| !word.is_empty())
        .collect();
    words.join("-")
}

/// The hidden tests of a file's rows, still encoded. A file may hold gigabytes of them, so most wait on disk.
#[derive(Default)]
pub struct Spooled {
    spool: Spool,
    by_id: HashMap<ProblemId, Span>,
}

/// A row's hidden tests, without those that Codeforces has cut short.
pub fn whole_tests(id: &ProblemId, platform: Platform, encoded: &str) -> Result<Vec<Case>> {
    let mut tests = decode_tests(encoded)?;
    let cut = tests
        .extract_if(.., |test| platform == Platform::Codeforces && test.is_cut())
        .count();
    if cut > 0 {
        warn!(
            "{id}: {} left out, which Codeforces has cut short",
            counted(cut, "test")
        );
    }
    Ok(tests)
}

impl Spooled {
    pub fn read_tests(
        &self,
        problem: &Problem,
        each: &mut dyn FnMut(Test) -> Result<()>,
    ) -> Result<()> {
        let span = self
            .by_id
            .get(&problem.id)
            .context("the file does not hold them")?;
        let hidden = whole_tests(
            &problem.id,
            problem.platform,
            str::from_utf8(&self.spool.get(*span)?)?,
        )
        .context("private_test_cases")?;
        for case in problem.content.examples.clone() {
            each(Test {
                origin: Origin::Example,
                case,
            })?;
        }
        for case in hidden {
            each(Test {
                origin: Origin::Imported,
                case,
            })?;
        }
        Ok(())
    }
}

/// What becomes of the hidden instructions to models in a file's statements.
#[derive(Clone, Copy, PartialEq)]
pub enum Bait {
    Removed,
    Kept,
}

/// Reads a file of rows as a release. The home's errata correct its checkers and flags, and withdraw nothing.
pub fn open(home: &Home, path: &Path, bait: Bait) -> Result<Release> {
    let errata = Errata::load(home)?;
    let mut problems = Vec::new();
    let mut tests = Spooled::default();
    let mut questions: Vec<Question> = Vec::new();
    let mut question_keys = HashSet::new();
    for record in Records::open(path)? {
        let record = record?;
        let repeated = |id| format!("{}: {id} stands on an earlier line too", record.place);
        if let Some(mut question) = super::questions::read(&record)? {
            if bait == Bait::Removed {
                super::questions::remove_bait(&mut question);
            }
            if let Some(checker) = errata
                .of(&question.info.problem)
                .and_then(|erratum| erratum.checker.as_ref())
            {
                question.set_checker(checker);
            }
            ensure!(
                question_keys.insert(question.key()),
                repeated(question.info.id)
            );
            questions.push(question);
        } else {
            let mut row = read(&record)?;
            if bait == Bait::Removed {
                row.problem = row.problem.without_bait();
            }
            let span = tests.spool.push(row.encoded_tests.as_bytes())?;
            ensure!(
                tests.by_id.insert(row.problem.id.clone(), span).is_none(),
                repeated(row.problem.id)
            );
            problems.push(as_released(row, &errata));
        }
    }
    ensure!(
        problems.len() + questions.len() > 0,
        "{} holds no problems",
        path.display()
    );
    // The digest depends on this order, in which capital letters come first.
    problems.sort_by(|a, b| a.id.as_str().cmp(b.id.as_str()));
    Ok(Release {
        name: files::name_of(path),
        digest: super::manifest::content_digest(&problems, &questions),
        problems,
        questions,
        tests: Tests::File(tests).into(),
    })
}

fn as_released(row: ProblemRow, errata: &Errata) -> Problem {
    let ProblemRow {
        problem,
        encoded_tests,
    } = row;
    let mut content = crate::catalog::content_of(&problem);
    if let Some(erratum) = errata.of(&problem.id) {
        erratum.correct(&mut content);
    }
    let examples_only = matches!(encoded_tests.trim(), "" | "[]");
    // Only the examples are counted, because counting the hidden tests would mean decoding them all.
    let tests = TestSummary {
        digest: digest(
            content
                .examples
                .iter()
                .map(Case::digest)
                .chain([encoded_tests]),
        ),
        origins: [(Origin::Example, content.examples.len())].into(),
    };
    Problem {
        id: problem.id,
        platform: problem.platform,
        contest: problem.contest,
        date: problem.date,
        link: problem.link,
        difficulty: problem.difficulty,
        provisional: problem.provisional,
        content,
        examples_only,
        tests,
        evidence: problem.evidence,
        least_time_limit_ms: None,
        passable_in: Vec::new(),
        spec: None,
        model_written: Vec::new(),
        erratum: None,
    }
}
