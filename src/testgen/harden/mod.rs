//! Lets every evaluation strengthen the tests, by searching for inputs on which the programs that passed it are wrong.
//!
//! [`harden`] works in four steps:
//!
//! 1. It builds the programs' problems, if they are out of date.
//! 2. It grades the programs on the store's tests. Those that pass are the *suspects*.
//! 3. `hunt` searches for inputs that break them. Each joins the store's added inputs, with the name of its model.
//! 4. It builds those problems again, which makes the inputs tests, and grades the suspects on the new tests.

mod hunt;
mod report;

use std::collections::{BTreeMap, BTreeSet};

use anyhow::{Result, ensure};
use tracing::warn;

use super::attempts::{self, Attempt};
use super::build_input::{BuildInput, Conditions};
use super::{Scope, build};
use crate::catalog::{Catalog, StoredProblem};
use crate::config::Home;
use crate::io::progress::{Observer, Step};
use crate::judge::{Judge, Outcome, Verdict};
use crate::problem::{ProblemId, Selection};
use hunt::{Hunted, Suspect, hunt};
pub use report::{Entrant, Hardened};

pub struct Request {
    /// The programs of all entrants.
    pub attempts: Vec<Attempt>,
    pub entrants: Vec<Entrant>,
    pub selection: Selection,
    /// How many times the usual work each search gets.
    pub effort: u32,
}

struct Hardener<'a> {
    home: &'a Home,
    catalog: &'a Catalog,
    judge: &'a Judge,
    request: &'a Request,
    observer: Observer<'a>,
    report: Hardened,
}

/// Each input is stored as soon as it is found, so nothing is lost if the command is cut short.
pub fn harden(
    home: &Home,
    catalog: &Catalog,
    judge: &Judge,
    request: &Request,
    observer: Observer,
) -> Result<Hardened> {
    let mut hardener = Hardener {
        home,
        catalog,
        judge,
        request,
        observer,
        report: Hardened::default(),
    };
    let passing = |position: usize| request.attempts[position].passed != Some(false);
    let problems = hardener.problems(passing)?;
    ensure!(
        !problems.is_empty(),
        "no program that passed is for a selected problem of the store"
    );
    hardener.build(
        problems
            .iter()
            .map(|(problem, _)| problem.id.clone())
            .collect(),
    )?;
    let on_present_tests = hardener.grade(hardener.problems(passing)?)?;

    let is_suspect = |position: usize| {
        let outcome = on_present_tests.get(&position);
        outcome.is_some_and(|outcome| outcome.verdict == Verdict::Accepted)
    };
    let problems = hardener.problems(is_suspect)?;
    let tests = problems.iter().flat_map(|(problem, _)| {
        problem
            .tests
            .iter()
            .map(|test| (problem.id.clone(), test.digest.clone()))
    });
    let present_tests = BTreeSet::from_iter(tests);
    let hardened = hardener.hunt_all(problems)?;

    hardener.build(hardened)?;
    let mut problems = hardener.problems(is_suspect)?;
    for (problem, _) in &mut problems {
        let id = problem.id.clone();
        problem
            .tests
            .retain(|test| !present_tests.contains(&(id.clone(), test.digest.clone())));
        hardener.report.tests += problem.tests.len();
    }
    problems.retain(|(problem, _)| !problem.tests.is_empty());
    hardener.report.problems = problems.len();
    let on_new_tests = hardener.grade(problems)?;

    let mut report = hardener.report;
    report.add_outcomes(request, on_present_tests, on_new_tests);
    Ok(report)
}

impl Hardener<'_> {
    fn problems(
        &self,
        is_wanted: impl Fn(usize) -> bool,
    ) -> Result<Vec<(StoredProblem, Vec<usize>)>> {
        let mut problems = attempts::by_problem(self.catalog, &self.request.attempts, is_wanted)?;
        problems.retain(|(problem, _)| problem.is_in(&self.request.selection));
        Ok(problems)
    }

    fn build(&mut self, ids: Vec<ProblemId>) -> Result<()> {
        if !ids.is_empty() {
            let scope = Scope {
                ids,
                ..Scope::default()
            };
            let built = build(self.catalog, self.judge, &scope, None, self.observer)?;
            self.report.failures.extend(built.failures);
        }
        Ok(())
    }

    fn grade(
        &self,
        problems: Vec<(StoredProblem, Vec<usize>)>,
    ) -> Result<BTreeMap<usize, Outcome>> {
        let progress = attempts::progress_over(self.observer, "grading", &problems);
        attempts::grade(
            self.home,
            self.judge,
            &self.request.attempts,
            problems,
            progress,
        )
    }

    /// Gives the problems that have got new inputs.
    fn hunt_all(&mut self, problems: Vec<(StoredProblem, Vec<usize>)>) -> Result<Vec<ProblemId>> {
        let Self {
            catalog,
            judge,
            request,
            ..
        } = *self;
        let conditions = Conditions::new(judge, request.effort);
        let mut progress = Step::start(self.observer, "searching", Some(problems.len()));
        let read_job = |(problem, positions): (StoredProblem, Vec<usize>)| {
            let suspect = |position: usize| {
                let attempt = &request.attempts[position];
                Suspect {
                    model: request.entrant_of(position).model.clone(),
                    language: attempt.language,
                    code: attempt.code.clone(),
                    limits: judge.limits_for(Some(problem.time_limit()), attempt.language),
                }
            };
            let suspects = Vec::from_iter(positions.into_iter().map(suspect));
            Ok((BuildInput::read(catalog, &conditions, problem)?, suspects))
        };

        let mut hardened = Vec::new();
        judge.for_each(
            problems.into_iter().map(read_job),
            |worker, (problem, suspects): (BuildInput, Vec<Suspect>)| {
                let hunted = hunt(worker, &problem, &suspects);
                (problem.id, suspects.len(), hunted)
            },
            |(id, suspects, hunted)| {
                progress.advance();
                match hunted {
                    Ok(Hunted::Found(inputs)) => {
                        self.report.searched += suspects;
                        for input in &inputs {
                            catalog.store.add_input(&id, input)?;
                        }
                        hardened.extend((!inputs.is_empty()).then_some(id));
                    }
                    Ok(Hunted::Impossible(lack)) => {
                        *self.report.unsearched.entry(lack).or_default() += suspects;
                    }
                    Err(error) => {
                        warn!("{id}: {error:#}");
                        self.report.failures.push(format!("{id}: {error:#}"));
                    }
                }
                Ok(())
            },
        )?;
        hardened.sort();
        Ok(hardened)
    }
}

impl Request {
    fn entrant_of(&self, position: usize) -> &Entrant {
        let earlier = self
            .entrants
            .partition_point(|entrant| entrant.attempts.end <= position);
        &self.entrants[earlier]
    }
}
