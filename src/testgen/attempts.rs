//! Programs that someone wrote for the store's problems, and their grading on the store's tests.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

use anyhow::Result;
use parking_lot::Mutex;

use crate::catalog::{Catalog, StoredProblem};
use crate::config::Home;
use crate::io::progress::{Observer, Step};
use crate::judge::{Judge, Outcome, Submission, Task};
use crate::language::Language;
use crate::llm::extract;
use crate::problem::{ProblemId, Scenario};
use crate::release::answers::AnswerFile;
use crate::store::Store;

/// One program for one problem.
pub struct Attempt {
    pub id: ProblemId,
    /// Its index among its source's programs for the problem.
    pub sample: usize,
    pub language: Language,
    pub code: String,
    /// Its source's verdict, if that has one.
    pub passed: Option<bool>,
}

/// The model that a file of answers names, if any, and its programs in order of problem and sample. Faults are left out.
pub fn read(catalog: &Catalog, path: &Path) -> Result<(Option<String>, Vec<Attempt>)> {
    let answers = AnswerFile::read(path, Scenario::Generation, false)?.by_id()?;
    let of_file = answers
        .provenance
        .as_ref()
        .and_then(|provenance| provenance.language);
    let mut attempts = Vec::new();
    for (id, samples) in answers.rows {
        let function = catalog
            .find(&id)?
            .and_then(|problem| problem.content.function);
        let function_name = function.as_ref().map(|function| function.name.as_str());
        for (sample, given) in samples
            .iter()
            .enumerate()
            .filter(|(_, given)| !given.is_fault)
        {
            // Few files say which language was asked for, so the code itself decides.
            let guess = || Language::of_reference(&extract::without_reasoning(given.text()));
            let language = given.language.or(of_file).unwrap_or_else(guess);
            let code = match &given.extracted {
                Some(program) => program.clone(),
                None => extract::program(given.text(), language, function_name),
            };
            attempts.push(Attempt {
                id: id.clone(),
                sample,
                language,
                code,
                passed: given.passed,
            });
        }
    }
    Ok((
        answers.provenance.map(|provenance| provenance.model),
        attempts,
    ))
}

/// Grades each problem's attempts on the tests that it lists. An attempt is named by its position in `attempts`.
pub fn grade(
    home: &Home,
    judge: &Judge,
    attempts: &[Attempt],
    problems: Vec<(StoredProblem, Vec<usize>)>,
    mut progress: Step,
) -> Result<BTreeMap<usize, Outcome>> {
    let store = Arc::new(Mutex::new(Store::open(home)?));
    let mut batch = judge.batch();
    for (problem, positions) in problems {
        let time_limit = problem.time_limit();
        let task = Arc::new(task_for(problem, store.clone()));
        for language in Language::all() {
            let positions = positions.iter().copied();
            let in_language = positions.filter(|position| attempts[*position].language == language);
            batch.submit(Submission {
                task: task.clone(),
                language,
                limits: judge.limits_for(Some(time_limit), language),
                all_tests: false,
                programs: in_language
                    .map(|position| (position, attempts[position].code.clone()))
                    .collect(),
            });
        }
    }
    let mut outcomes = BTreeMap::new();
    while let Some((position, outcome)) = batch.wait() {
        outcomes.insert(position, outcome?);
        progress.advance();
    }
    Ok(outcomes)
}

/// The gradable problems that the store has tests for, each with the positions of those of its attempts that `is_wanted`.
pub fn by_problem(
    catalog: &Catalog,
    attempts: &[Attempt],
    is_wanted: impl Fn(usize) -> bool,
) -> Result<Vec<(StoredProblem, Vec<usize>)>> {
    let mut positions: BTreeMap<&ProblemId, Vec<usize>> = BTreeMap::new();
    for position in (0..attempts.len()).filter(|position| is_wanted(*position)) {
        positions
            .entry(&attempts[position].id)
            .or_default()
            .push(position);
    }
    let mut problems = Vec::new();
    for (id, positions) in positions {
        let problem = catalog
            .find(id)?
            .filter(|problem| problem.is_gradable() && !problem.tests.is_empty());
        problems.extend(problem.map(|problem| (problem, positions)));
    }
    Ok(problems)
}

/// A step of progress that counts the attempts of these problems.
pub fn progress_over<'a>(
    observer: Observer<'a>,
    name: &'static str,
    problems: &[(StoredProblem, Vec<usize>)],
) -> Step<'a> {
    let total = problems.iter().map(|(_, positions)| positions.len()).sum();
    Step::start(observer, name, Some(total))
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
