//! What other Rust programs may rely on. These types are apart from the inner ones, so that those are free to change.

use std::fmt;
use std::path::{Path, PathBuf};

use crate::config::Home;
use crate::io::input;
use crate::problem::{ProblemId, Selection};
use crate::release;
use crate::score::{Inputs, load, table};

/// Why a call failed. Its message names the file and the cause.
#[derive(Debug)]
pub struct Error(anyhow::Error);

impl fmt::Display for Error {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{:#}", self.0)
    }
}

impl std::error::Error for Error {}

/// Whole UTC days, both ends included. The default has no ends.
#[derive(Clone, Debug, Default)]
pub struct Window(Selection);

impl Window {
    /// Each end is written `YYYY-MM-DD`, or left open.
    pub fn new(since: Option<&str>, until: Option<&str>) -> Result<Self, Error> {
        let day = |text: Option<&str>| text.map(input::parse_day).transpose().map_err(Error);
        Ok(Self(Selection {
            since: day(since)?,
            until: day(until)?,
            ..Selection::default()
        }))
    }
}

/// A frozen set of problems. Opening one reads none of its tests.
pub struct Release(release::Release);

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
    /// It has no hidden tests, so the command line leaves it out unless asked.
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
    /// `name` is what `--release` takes: `latest`, `v3`, `v2..v3`, a folder, an archive or a LiveCodeBench file.
    pub fn open(home: impl AsRef<Path>, name: &str) -> Result<Self, Error> {
        release::Release::open(&Home::at(home.as_ref()), name)
            .map(Self)
            .map_err(Error)
    }

    /// Depends on the content alone.
    pub fn digest(&self) -> &str {
        &self.0.digest
    }

    /// The problems whose contests fall in the window.
    pub fn problems(&self, window: &Window) -> Vec<Problem> {
        let problem = |held: &crate::problem::Problem| Problem {
            id: held.id.to_string(),
            title: held.content.title.clone(),
            platform: held.platform.to_string(),
            difficulty: held.difficulty.to_string(),
            day: held.date.date_naive().to_string(),
            link: held.link.clone(),
            statement: held.content.statement.clone(),
            starter_code: held.content.starter_code.clone(),
            examples_only: held.examples_only,
        };
        self.0
            .problems
            .iter()
            .filter(|held| window.0.covers(held))
            .map(problem)
            .collect()
    }

    /// A problem's tests, examples first. Fails if their file is damaged.
    pub fn tests(&self, id: &str) -> Result<Vec<Test>, Error> {
        let (key, mut tests) = (ProblemId::from(id), Vec::new());
        let problem = self
            .0
            .problems
            .iter()
            .find(|problem| problem.id.clone() == key);
        let problem =
            problem.ok_or_else(|| Error(anyhow::anyhow!("{} has no problem {id}", self.0.name)))?;
        let mut keep = |crate::problem::Test { origin, case }| {
            tests.push(Test {
                origin: origin.to_string(),
                input: case.input,
                output: case.output,
            });
            Ok(())
        };
        self.0
            .check_tests([problem])
            .and_then(|()| self.0.read_tests(problem, &mut keep))
            .map_err(Error)?;
        Ok(tests)
    }
}

/// One model's result in one scenario.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Score {
    /// As its run or file names it.
    pub model: String,
    /// `generation`, `repair`, `execution` or `output-prediction`.
    pub scenario: String,
    /// In execution, the model was asked to reason first.
    pub cot: bool,
    /// How many problems it has in the window.
    pub problems: usize,
    /// From 0 to 100. `None` over no problems.
    pub pass_at_1: Option<f64>,
    /// 95%, over problems.
    pub interval: Option<[f64; 2]>,
    /// Its training cutoff is on or after the window's start. `None` if the cutoff is unknown.
    pub overlaps_cutoff: Option<bool>,
}

/// Scores runs, `*_eval_all.json` and `performances_*.json` files, or folders of them: by scenario, best first.
pub fn score(paths: &[impl AsRef<Path>], window: &Window) -> Result<Vec<Score>, Error> {
    let paths: Vec<PathBuf> = paths.iter().map(|path| path.as_ref().to_owned()).collect();
    let inputs = Inputs {
        paths: &paths,
        release: None,
        models_file: None,
        scenario: None,
        models: &[],
    };
    let scores = load(&inputs).and_then(|entries| table(&entries, &window.0, false, &[], None));
    let own = |held: crate::score::Score| Score {
        model: held.model,
        scenario: held.scenario.to_string(),
        cot: held.cot,
        problems: held.estimate.problems,
        pass_at_1: held.estimate.pass_at_1,
        interval: held.estimate.interval,
        overlaps_cutoff: held.overlaps_cutoff,
    };
    Ok(scores.map_err(Error)?.into_iter().map(own).collect())
}
