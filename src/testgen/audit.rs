//! Measures a store's tests against programs whose verdicts are known. It changes nothing.
//!
//! A file says of each program whether it is right. Every program is graded on the store's tests, and the [`Audit`] lists
//! a [`Finding`] wherever the two verdicts differ.

use std::path::Path;
use std::sync::Arc;

use anyhow::{Context, Result, ensure};
use parking_lot::Mutex;
use serde::Serialize;

use crate::catalog::{Catalog, StoredProblem};
use crate::config::Home;
use crate::io::progress::{Observer, Step};
use crate::judge::{self, Judge, Outcome, Submission, Task, Verdict};
use crate::language::Language;
use crate::llm::extract;
use crate::problem::{ProblemId, Scenario};
use crate::release::answers::{AnswerFile, SubmittedSample};
use crate::store::Store;

/// Every program in the file is counted, whether or not its problem has hidden tests.
#[derive(Default, Serialize)]
pub struct Audit {
    pub wrong: usize,
    pub wrong_caught: usize,
    pub right: usize,
    pub right_rejected: usize,
    /// Wrong programs that pass.
    pub missed: Vec<Finding>,
    /// Right programs that fail.
    pub rejected: Vec<Finding>,
    /// Programs that could not be judged, and so are neither caught nor rejected.
    pub ungraded: Vec<Finding>,
}

/// One program of the file, with the judge's outcome for it.
#[derive(Serialize)]
pub struct Finding {
    pub id: ProblemId,
    /// The program's index in its row.
    pub sample: usize,
    #[serde(flatten)]
    pub outcome: Outcome,
}

/// Names one program of the file, with the verdict that the file gives it.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Label<'a> {
    id: &'a ProblemId,
    sample: usize,
    is_right: bool,
}

/// A problem that has tests, with the labels and sources of the programs to grade on them.
struct ProblemToGrade<'a> {
    problem: StoredProblem,
    programs: Vec<(Label<'a>, String)>,
}

/// Grades the programs in the file at `path` on the tests in the home's store.
pub fn audit(
    home: &Home,
    settings: judge::Settings,
    path: &Path,
    observer: Observer,
) -> Result<Audit> {
    let judge = Judge::new(settings)?;
    let answers = AnswerFile::read(path, Scenario::Generation, false)?.by_id()?;
    let catalog = Catalog::open(home)?;

    let mut to_grade = Vec::new();
    let mut outcomes = Vec::new();
    for (id, samples) in &answers.rows {
        let problem = catalog.find(id)?;
        let programs = labelled_programs(id, samples, problem.as_ref(), path)?;
        if let Some(problem) = problem
            && !problem.tests.is_empty()
        {
            to_grade.push(ProblemToGrade { problem, programs });
            continue;
        }
        for (label, _) in programs {
            let cause = "the store has no tests for it".to_owned();
            outcomes.push((label, Outcome::of(Verdict::Fault, Some(cause))));
        }
    }
    ensure!(
        !to_grade.is_empty(),
        "the store has tests for none of the problems in {}",
        path.display()
    );
    outcomes.extend(grade(&judge, catalog.store, to_grade, observer)?);

    outcomes.sort_by_key(|(label, _)| *label);
    let mut audit = Audit::default();
    for (label, outcome) in outcomes {
        audit.add(label, outcome);
    }
    Ok(audit)
}

fn labelled_programs<'a>(
    id: &'a ProblemId,
    samples: &[SubmittedSample],
    problem: Option<&StoredProblem>,
    path: &Path,
) -> Result<Vec<(Label<'a>, String)>> {
    let function = problem.and_then(|problem| problem.content.function.as_ref());
    let function_name = function.map(|function| function.name.as_str());
    let mut programs = Vec::new();
    for (sample, given) in samples.iter().enumerate() {
        if given.is_fault {
            continue;
        }
        let is_right = given.passed.with_context(|| {
            format!(
                "{}: {id} needs a graded_list as long as its code_list",
                path.display()
            )
        })?;
        let label = Label {
            id,
            sample,
            is_right,
        };
        let program = match &given.extracted {
            Some(program) => program.clone(),
            None => program_in_reply(given.text(), function_name),
        };
        programs.push((label, program));
    }
    Ok(programs)
}

/// The file does not say which language was asked for, so the reply's own code decides.
fn program_in_reply(reply: &str, function_name: Option<&str>) -> String {
    let language = Language::of_reference(&extract::without_reasoning(reply));
    extract::program(reply, language, function_name)
}

/// The outcome of every program, in no fixed order.
fn grade<'a>(
    judge: &Judge,
    store: Store,
    to_grade: Vec<ProblemToGrade<'a>>,
    observer: Observer,
) -> Result<Vec<(Label<'a>, Outcome)>> {
    let store = Arc::new(Mutex::new(store));
    let total = to_grade.iter().map(|each| each.programs.len()).sum();
    let mut progress = Step::start(observer, "auditing", Some(total));
    let mut batch = judge.batch();
    for ProblemToGrade { problem, programs } in to_grade {
        let time_limit = problem.time_limit();
        let task = Arc::new(task_for(problem, store.clone()));
        for language in Language::all() {
            let mut programs = programs.clone();
            programs.retain(|(_, code)| Language::of_reference(code) == language);
            batch.submit(Submission {
                task: task.clone(),
                language,
                limits: judge.limits_for(Some(time_limit), language),
                all_tests: false,
                programs,
            });
        }
    }
    let mut outcomes = Vec::new();
    while let Some((label, outcome)) = batch.wait() {
        outcomes.push((label, outcome?));
        progress.advance();
    }
    Ok(outcomes)
}

/// The task reads its tests on one of the judge's threads, so the store is behind a lock.
fn task_for(problem: StoredProblem, store: Arc<Mutex<Store>>) -> Task {
    let function = problem.content.function.clone();
    let checker = problem.content.checker.clone();
    let tests_digest = problem.test_summary().digest;
    Task::new(function, checker, tests_digest, move |take_test| {
        let store = store.lock();
        for test in problem.read_tests(&store) {
            take_test(test?)?;
        }
        Ok(())
    })
}

impl Audit {
    fn add(&mut self, label: Label, outcome: Outcome) {
        if label.is_right {
            self.right += 1;
        } else {
            self.wrong += 1;
        }
        let verdict = outcome.verdict;
        let finding = Finding {
            id: label.id.clone(),
            sample: label.sample,
            outcome,
        };
        match verdict {
            Verdict::Fault => self.ungraded.push(finding),
            Verdict::Accepted if label.is_right => {}
            Verdict::Accepted => self.missed.push(finding),
            _ if label.is_right => {
                self.right_rejected += 1;
                self.rejected.push(finding);
            }
            _ => self.wrong_caught += 1,
        }
    }
}
