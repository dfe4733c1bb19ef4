//! Releases: frozen sets of problems with their tests, and the files that they are exchanged in.
//!
//! [`create`] freezes the store into the home's next [`Folder`]. A [`Release`] is such a folder, an archive of one, or a
//! LiveCodeBench file, opened for reading. [`export`] and [`import`] convert to and from other tools' formats, and
//! [`answers`] reads the answers that those tools write, and [`given_tests`] the tests of their datasets.

pub mod answers;
mod archive;
mod create;
mod dataset;
mod diff;
mod export;
mod folder;
pub mod given_tests;
mod import;
mod livecodebench;
mod manifest;
mod parquet;
mod pickled_tests;
mod questions;
pub mod runner;
mod writer;

use std::collections::HashSet;
use std::path::Path;
use std::sync::Arc;

use anyhow::{Context, Result, bail};
use chrono::NaiveDate;

pub use create::{Created, create};
pub use diff::{Diff, diff};
pub use export::{Format, Prompter, Target, export, problem_row};
pub use folder::{Folder, list};
pub use import::import;
pub use livecodebench::link as problem_link;
#[cfg(test)]
pub use manifest::Manifest;
pub use questions::row as question_row;

use crate::catalog::{LeftOut, WithdrawnTest};
use crate::config::Home;
use crate::problem::ProblemId;

use crate::problem::{ItemInfo, Problem, Question, Scenario, Selection, Test, TimeLimit};
use crate::text::{UsageError, digest, regex};
use livecodebench::Bait;

/// No test is read until it is asked for.
pub struct Release {
    pub name: String,
    /// Depends on the content alone.
    pub digest: String,
    pub problems: Vec<Problem>,
    questions: Vec<Question>,
    tests: Arc<Tests>,
}

/// Where a release's tests are.
enum Tests {
    Folder(Folder),
    /// A LiveCodeBench file.
    File(livecodebench::Spooled),
}

impl Tests {
    fn read(&self, problem: &Problem, each: &mut dyn FnMut(Test) -> Result<()>) -> Result<()> {
        let outcome = match self {
            Self::Folder(folder) => folder.read_tests(problem, each),
            Self::File(file) => file.read_tests(problem, each),
        };
        outcome.with_context(|| format!("the tests of {}", problem.id))
    }
}

/// One problem's tests, which have not been read yet. It keeps their files open after the release is dropped.
pub struct ProblemTests {
    tests: Arc<Tests>,
    problem: Problem,
}

impl ProblemTests {
    /// Hands over the tests one at a time, examples first.
    pub fn read(&self, each: &mut dyn FnMut(Test) -> Result<()>) -> Result<()> {
        self.tests.read(&self.problem, each)
    }
}

/// The problems that a selection takes.
pub struct Selected<'a> {
    pub problems: Vec<&'a Problem>,
    /// Those that it would take too, if they had hidden tests.
    pub examples_only: Vec<&'a Problem>,
    /// Those that are left out only because their tests are weak.
    pub weak: Vec<&'a Problem>,
}

impl Release {
    /// `name` is `latest`, `v3`, `v2..v3`, a release folder or archive, or a LiveCodeBench file.
    pub fn open(home: &Home, name: &str) -> Result<Self> {
        if let Some(range) = regex!(r"^(v[0-9]+)\.\.(v[0-9]+|latest)$").captures(name) {
            return Self::added_between(home, &range[1], &range[2]);
        }
        let path = Path::new(name);
        if Folder::is_version(name) || path.is_dir() || archive::is_archive(path) {
            return Self::of_folder(Folder::find(home, name)?);
        }
        if !path.exists() {
            bail!(
                "there is no release {name}: name `latest`, a version such as `v1`, a folder or a file"
            );
        }
        livecodebench::open(home, path, Bait::Removed)
    }

    /// Opens the release that a run was graded on, which had this digest. If that is a file whose statements hide
    /// instructions to models, the run may have been sent them, and is then checked against what it was sent.
    pub fn open_as_graded(home: &Home, name: &str, digest: &str) -> Result<Self> {
        let release = Self::open(home, name)?;
        if release.digest == digest || !matches!(*release.tests, Tests::File(_)) {
            return Ok(release);
        }
        livecodebench::open(home, Path::new(name), Bait::Kept)
    }

    /// What the later version holds and the earlier one does not.
    fn added_between(home: &Home, earlier: &str, later: &str) -> Result<Self> {
        let earlier_folder = Folder::find(home, earlier)?;
        let later_folder = Folder::find(home, later)?;
        if earlier_folder.version() >= later_folder.version() {
            bail!(UsageError(format!(
                "{earlier}..{later} is empty: write the older release first"
            )));
        }
        let earlier = Self::of_folder(earlier_folder)?;
        let mut added = Self::of_folder(later_folder)?;

        let old_problems: HashSet<_> = earlier.problems.iter().map(|problem| &problem.id).collect();
        let old_questions: HashSet<_> = earlier.questions.iter().map(Question::key).collect();
        added
            .problems
            .retain(|problem| !old_problems.contains(&problem.id));
        added
            .questions
            .retain(|question| !old_questions.contains(&question.key()));
        added.name = format!("{}..{}", earlier.name, added.name);
        added.digest = digest([&earlier.digest, &added.digest]);
        Ok(added)
    }

    pub fn problem(&self, id: &ProblemId) -> Option<&Problem> {
        self.problems.iter().find(|problem| problem.id == *id)
    }

    fn of_folder(folder: Folder) -> Result<Self> {
        Ok(Self {
            name: folder.name(),
            digest: folder.manifest.digest.clone(),
            problems: folder.problems()?,
            questions: folder.questions()?,
            tests: Arc::new(Tests::Folder(folder)),
        })
    }

    /// Fails if the selection names a contest of which it has nothing.
    pub fn check_contests(&self, selection: &Selection) -> Result<()> {
        let of_problems = self.problems.iter().map(|problem| problem.contest.as_str());
        let of_questions = self
            .questions
            .iter()
            .map(|question| question.info.contest.as_str());
        selection.check_contests(of_problems.chain(of_questions), &self.name)
    }

    pub fn select(&self, selection: &Selection) -> Selected<'_> {
        // A LiveCodeBench file is graded whole, so that scores on it stay comparable with published ones.
        let whole = selection.include_examples_only || matches!(*self.tests, Tests::File(_));
        let with_weak = Selection {
            exclude_weak_tests: false,
            ..selection.clone()
        };
        let problems = self
            .problems
            .iter()
            .filter(|problem| with_weak.covers(problem));
        let (covered, weak): (Vec<_>, _) = problems.partition(|problem| selection.covers(problem));
        let (problems, examples_only) = covered
            .into_iter()
            .partition(|problem| whole || !problem.examples_only);
        Selected {
            weak,
            problems,
            examples_only,
        }
    }

    /// A LiveCodeBench file keeps the one limit that its published scores were graded with.
    pub fn has_own_time_limits(&self) -> bool {
        matches!(*self.tests, Tests::Folder(_))
    }

    /// `None` if the problem has no time limit of its own here.
    pub fn time_limit_of(&self, problem: &Problem) -> Option<TimeLimit> {
        self.has_own_time_limits().then(|| problem.time_limit())
    }

    /// The day of its newest problem.
    pub fn last_day(&self) -> Option<NaiveDate> {
        manifest::days(&self.problems, &self.questions).max()
    }

    /// Its range of dates, for a message about a selection that took nothing.
    pub fn describe(&self) -> String {
        let days = || manifest::days(&self.problems, &self.questions);
        match days().min().zip(days().max()) {
            Some((first, last)) => format!("{} has problems from {first} to {last}", self.name),
            None => format!("{} has no problems", self.name),
        }
    }

    /// The facts about every derived item, and then about every problem.
    pub fn item_infos(&self) -> impl Iterator<Item = ItemInfo> {
        self.questions
            .iter()
            .map(|question| question.info.clone())
            .chain(self.problems.iter().map(Problem::info))
    }

    pub fn select_questions(&self, scenario: Scenario, selection: &Selection) -> Vec<&Question> {
        let is_selected = |Question { info, .. }: &Question| {
            selection.has(info.platform, &info.contest, info.date, info.difficulty)
        };
        self.questions
            .iter()
            .filter(|question| question.scenario() == scenario && is_selected(question))
            .collect()
    }

    /// The items that a whole run of the scenario would answer.
    pub fn items(&self, scenario: Scenario, selection: &Selection) -> Vec<ItemInfo> {
        if scenario.asks_for_programs() {
            let problems = self.select(selection).problems;
            problems.into_iter().map(Problem::info).collect()
        } else {
            let questions = self.select_questions(scenario, selection);
            questions
                .into_iter()
                .map(|question| question.info.clone())
                .collect()
        }
    }

    /// The problems of the store that it does not hold. A LiveCodeBench file names none.
    pub fn left_out(&self) -> Result<Vec<LeftOut>> {
        match &*self.tests {
            Tests::Folder(folder) => folder.left_out(),
            Tests::File(_) => Ok(Vec::new()),
        }
    }

    /// The tests of its problems that errata kept out of it.
    pub fn withdrawn_tests(&self) -> Result<Vec<WithdrawnTest>> {
        match &*self.tests {
            Tests::Folder(folder) => folder.withdrawn_tests(),
            Tests::File(_) => Ok(Vec::new()),
        }
    }

    /// Fails if the tests of one of these problems are damaged.
    pub fn check_tests<'a>(&self, problems: impl IntoIterator<Item = &'a Problem>) -> Result<()> {
        let Tests::Folder(folder) = &*self.tests else {
            return Ok(());
        };
        problems
            .into_iter()
            .try_for_each(|problem| folder.check(&manifest::tests_file(problem)))
    }

    /// Hands over the problem's tests one at a time, examples first.
    pub fn read_tests(
        &self,
        problem: &Problem,
        each: &mut dyn FnMut(Test) -> Result<()>,
    ) -> Result<()> {
        self.tests.read(problem, each)
    }

    /// A handle on the problem's tests that another thread can read later.
    pub fn tests_of(&self, problem: &Problem) -> ProblemTests {
        ProblemTests {
            tests: self.tests.clone(),
            problem: problem.clone(),
        }
    }
}
