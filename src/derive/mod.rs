//! Derives execution and output-prediction items from problems. The same store gives the same items.

mod execution;
mod prediction;

use anyhow::Result;
use serde::Serialize;
use tracing::warn;

use crate::catalog::{Catalog, StoredProblem, derivation_prefix};
use crate::io::progress::{Observer, Step};
use crate::judge::{Judge, Worker};
use crate::language::Language;
use crate::problem::{
    Case, ItemId, ItemInfo, Problem, Question, QuestionBody, Scenario, Selection, Solution,
};
use crate::text::{digest, to_json};

/// Raise it when a change here should derive every store's items again.
const METHOD: &str = "1";

#[derive(Default, Serialize)]
pub struct Derived {
    /// Problems whose items were derived in this run.
    pub problems: usize,
    pub unchanged: usize,
    /// How many items the store now holds.
    pub execution: usize,
    pub output_prediction: usize,
    pub failures: Vec<String>,
}

struct Job {
    problem: Problem,
    predictions: Vec<(ItemId, QuestionBody)>,
    basis: String,
    /// Each with whether it is known to pass every test.
    solutions: Vec<(Solution, bool)>,
    tests: Vec<Case>,
}

pub fn derive(
    catalog: &Catalog,
    judge: &Judge,
    selection: &Selection,
    observer: Observer,
) -> Result<Derived> {
    let (mut derived, mut unchanged, mut progress) = (
        Derived::default(),
        0,
        Step::start(observer, "deriving", None),
    );
    let released = catalog
        .selected(selection)
        .filter(|item| item.as_ref().map_or(true, |item| item.left_out.is_none()));
    let jobs = released.filter_map(|item| {
        item.and_then(|item| job(catalog, &item))
            .inspect(|job| unchanged += usize::from(job.is_none()))
            .transpose()
    });
    let work = |worker: &mut Worker, job: Job| {
        (
            execution::items(worker, &job.problem, &job.solutions, &job.tests),
            job,
        )
    };
    judge.for_each(
        jobs,
        work,
        |(
            executions,
            Job {
                problem,
                predictions,
                basis,
                ..
            },
        )| {
            progress.advance();
            match executions {
                Ok(executions) => {
                    let question = |(id, body): (ItemId, QuestionBody)| Question {
                        info: ItemInfo {
                            id,
                            model_tests: false,
                            weak_tests: false,
                            ..problem.info()
                        },
                        body,
                    };
                    derived.problems += 1;
                    catalog.store.put_derived(
                        &problem.id,
                        &basis,
                        &executions
                            .into_iter()
                            .chain(predictions)
                            .map(question)
                            .collect::<Vec<_>>(),
                    )?;
                }
                Err(error) => {
                    warn!("{}: {error:#}", problem.id);
                    derived.failures.push(format!("{}: {error:#}", problem.id));
                }
            }
            Ok(())
        },
    )?;
    let held = catalog.store.questions()?;
    let execution = held
        .iter()
        .filter(|stored| stored.question.scenario() == Scenario::Execution)
        .count();
    Ok(Derived {
        unchanged,
        execution,
        output_prediction: held.len() - execution,
        ..derived
    })
}

fn job(catalog: &Catalog, item: &StoredProblem) -> Result<Option<Job>> {
    let Some(problem) = item.as_released() else {
        return Ok(None);
    };
    let mut solutions = catalog.store.solutions(&item.id)?;
    solutions.retain(|solution| {
        problem.content.function.is_some()
            && solution.language == Language::DEFAULT
            && !solution.wrong
            && solution.may_be_republished()
    });
    let may_have_several_answers = item.may_have_several_answers();
    let rest = [to_json(&(METHOD, &problem.tests))]
        .into_iter()
        .chain(solutions.iter().map(Solution::digest))
        .chain(
            solutions
                .iter()
                .filter_map(Solution::credit)
                .map(|credit| to_json(&credit)),
        )
        .chain(may_have_several_answers.then(|| "several answers".to_owned()));
    let basis = derivation_prefix(&problem) + &digest(rest);
    if catalog
        .store
        .derivation(&item.id)?
        .is_some_and(|held| held == basis)
    {
        return Ok(None);
    }
    let is_verified = |solution: &Solution| {
        item.build
            .as_ref()
            .is_some_and(|build| build.verified.contains(&solution.digest()))
    };
    let tests = item
        .read_tests(&catalog.store)
        .take(if solutions.is_empty() { 0 } else { usize::MAX })
        .map(|test| Ok(test?.case))
        .collect::<Result<_>>()?;
    let solutions = solutions
        .iter()
        .map(|solution| (solution.clone(), is_verified(solution)))
        .collect();
    let mut predictions = Vec::new();
    if !may_have_several_answers {
        predictions = prediction::items(&problem, &item.example_numbers);
    }
    Ok(Some(Job {
        problem,
        predictions,
        basis,
        solutions,
        tests,
    }))
}
