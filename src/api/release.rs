//! Reading a release from Rust.

use std::path::Path;
use std::sync::Arc;

use anyhow::Context;

use super::{Error, Window};
use crate::config::Home;
use crate::{problem, release};

/// A frozen set of problems. Opening one reads none of its tests, and cloning one is cheap.
#[derive(Clone)]
pub struct Release {
    pub(super) inner: Arc<release::Release>,
    pub(super) home: Home,
    /// The name or path that it was opened by.
    pub(super) opened_as: String,
}

/// A problem of a [`Release`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Problem {
    /// LiveCodeBench's `question_id`.
    pub id: String,
    /// Its name on its site.
    pub title: String,
    /// Such as `leetcode`, `atcoder` or `codeforces`.
    pub platform: String,
    /// `easy`, `medium` or `hard`.
    pub difficulty: String,
    /// The UTC day of the earliest contest that held it, as `YYYY-MM-DD`.
    pub day: String,
    /// Its address on its site.
    pub link: String,
    /// Markdown with TeX, examples included.
    pub statement: String,
    /// Empty for a problem that reads standard input.
    pub starter_code: String,
    /// It has no hidden tests, so it is not graded unless that is asked for.
    pub examples_only: bool,
}

/// One test. For a function, the input is one JSON value per line, and the output is one JSON value.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Test {
    /// `example`, `official`, `imported` or `generated`.
    pub origin: String,
    /// What the program is given.
    pub input: String,
    /// One right answer. The problem's checker may accept others.
    pub output: String,
}

impl Release {
    /// `name` is `latest`, a version such as `v3`, a range such as `v2..v3`, a folder, an archive or a LiveCodeBench file.
    pub fn open(home: impl AsRef<Path>, name: &str) -> Result<Self, Error> {
        let home = Home::at(home.as_ref());
        let inner = release::Release::open(&home, name).map_err(Error)?;
        Ok(Self {
            inner: Arc::new(inner),
            home,
            opened_as: name.to_owned(),
        })
    }

    /// Depends on the content alone.
    pub fn digest(&self) -> &str {
        &self.inner.digest
    }

    /// The problems whose contests fall in the window.
    pub fn problems(&self, window: &Window) -> Vec<Problem> {
        let in_window = self
            .inner
            .problems
            .iter()
            .filter(|problem| window.0.covers(problem));
        in_window.map(Problem::of).collect()
    }

    /// A problem's tests, examples first. Fails if their file is damaged.
    pub fn tests(&self, id: &str) -> Result<Vec<Test>, Error> {
        let mut tests = Vec::new();
        let mut keep = |test: problem::Test| {
            tests.push(Test {
                origin: test.origin.to_string(),
                input: test.case.input,
                output: test.case.output,
            });
            Ok(())
        };
        self.inner
            .read_tests(self.checked_problem(id)?, &mut keep)
            .map_err(Error)?;
        Ok(tests)
    }

    /// The problem with this id, once the file of its tests is shown to be whole.
    pub(super) fn checked_problem(&self, id: &str) -> Result<&problem::Problem, Error> {
        let found = self.inner.problem(&id.into());
        let problem = found
            .with_context(|| format!("{} has no problem {id}", self.inner.name))
            .map_err(Error)?;
        self.inner.check_tests([problem]).map_err(Error)?;
        Ok(problem)
    }
}

impl Problem {
    fn of(problem: &problem::Problem) -> Self {
        Self {
            id: problem.id.to_string(),
            title: problem.content.title.clone(),
            platform: problem.platform.to_string(),
            difficulty: problem.difficulty.to_string(),
            day: problem.date.date_naive().to_string(),
            link: problem.link.clone(),
            statement: problem.content.statement.clone(),
            starter_code: problem.content.starter_code.clone(),
            examples_only: problem.examples_only,
        }
    }
}
