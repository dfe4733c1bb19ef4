//! Checks the submissions of a request to `/v1/grade`, and makes work for the judge of each.

use std::collections::HashMap;
use std::sync::Arc;

use axum::http::StatusCode;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::value::RawValue;

use super::admission::Room;
use super::time_limit::TimeLimit;
use super::{Refusal, Service};
use crate::io::input::{Id, OverLimit};
use crate::judge::{FindTask, Program, Task};
use crate::language::Language;
use crate::llm::extract;
use crate::problem::{Checker, Content, Origin, Problem, ProblemId};
use crate::release::given_tests::{self, GivenTests};
use crate::sandbox::Limits;
use crate::scenario::{examples_task, problem_task};
use crate::text::Setting;

/// How many tests one submission may bring.
pub const MOST_TESTS: usize = 2000;

/// It has either `id` or `tests`, and either `code` or `reply`.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Submission {
    /// A problem of the release.
    #[schemars(with = "Option<String>")]
    id: Option<Id>,
    /// A list of objects with an `input` and an `output`, or tests in a dataset's own form.
    #[schemars(with = "Option<serde_json::Value>")]
    tests: Option<Box<RawValue>>,
    /// With `tests`, in Python: the function to call. Each line of an input is then an argument in JSON.
    function_name: Option<String>,
    /// With `tests`: how answers are compared. It is `exact` by default, or `float` for a dataset's decimals.
    checker: Option<Checker>,
    /// By default it is the problem's own, or the service's for `tests`.
    time_limit: Option<TimeLimit>,
    /// Run only the tests that the statement shows.
    examples_only: Option<bool>,
    code: Option<String>,
    /// A model's whole reply, in which the program is found.
    reply: Option<String>,
    /// It is `python` by default.
    #[schemars(with = "Option<Language>")]
    language: Option<String>,
}

pub struct Job {
    pub find_task: FindTask,
    pub program: Program,
    pub limits: Limits,
    /// The tests are the release's, and not the client's own.
    pub has_hidden_tests: bool,
    /// The task again, if it is of assertions. Those may never be run, so a program that does nothing must fail them.
    pub assertions: Option<Arc<Task>>,
}

struct Planner<'a> {
    service: &'a Service,
    /// Those that may be graded on all their tests.
    problems: HashMap<&'a ProblemId, &'a Problem>,
    /// How many more bytes the request's compressed tests may inflate to.
    room_to_inflate: u64,
}

/// One submission that cannot be graded refuses the whole request, so that nobody takes it for a wrong program.
pub fn plan(service: &Service, submissions: Vec<Submission>) -> Result<(Vec<Job>, Room), Refusal> {
    let problems = service.problems().unwrap_or_default();
    let most_inflated = service.admission.most_inflated_bytes();
    let mut planner = Planner {
        service,
        problems: problems
            .into_iter()
            .map(|problem| (&problem.id, problem))
            .collect(),
        room_to_inflate: most_inflated,
    };
    let mut jobs = Vec::new();
    for (index, submission) in submissions.into_iter().enumerate() {
        let job = planner.job(submission);
        jobs.push(job.map_err(|refusal| refusal.at(format!("submissions[{index}]")))?);
    }
    let inflated = most_inflated - planner.room_to_inflate;
    Ok((jobs, service.admission.admit_bytes(inflated as usize)?))
}

impl<'a> Planner<'a> {
    fn job(&mut self, submission: Submission) -> Result<Job, Refusal> {
        let language = match &submission.language {
            Some(name) => self.service.installed_language(name)?,
            None => Language::DEFAULT,
        };
        let mut own_limit = None;
        let mut assertions = None;
        let (source, find_task): (_, FindTask) = match (&submission.id, &submission.tests) {
            (Some(id), None) => {
                let problem = self.problem(&id.0.clone().into(), &submission, language)?;
                own_limit = self.service.release()?.time_limit_of(problem);
                let function = problem.content.function.as_ref();
                let source =
                    submission.source(language, function.map(|function| function.name.as_str()))?;
                (
                    source,
                    self.released_task(problem, submission.is_for_examples())?,
                )
            }
            (None, Some(tests)) => {
                let given = self.given_tests(tests, &submission, language)?;
                let function =
                    given.wanted_function(submission.reply.as_deref().unwrap_or_default());
                let source = submission.source(language, function)?;
                let are_assertions = given.are_assertions();
                let task = Arc::new(own_task(given));
                assertions = are_assertions.then(|| task.clone());
                (source, Box::new(|| task))
            }
            _ => return Err(Refusal::invalid("give either id or tests")),
        };
        let mut limits = self.service.judge.limits_for(own_limit, language);
        if let Some(time_limit) = &submission.time_limit {
            limits = time_limit.applied_to(limits)?;
        }
        Ok(Job {
            find_task,
            program: Program::new(language, source),
            limits,
            has_hidden_tests: submission.id.is_some(),
            assertions,
        })
    }

    fn given_tests(
        &mut self,
        tests: &RawValue,
        submission: &Submission,
        language: Language,
    ) -> Result<GivenTests, Refusal> {
        let function_name = submission.function_name.as_deref();
        let mut given = given_tests::read(tests, function_name, &mut self.room_to_inflate)
            .map_err(|error| {
                if error.is::<OverLimit>() {
                    let cause = format!(
                        "the request's tests inflate to more than the service's {} allows",
                        Setting("max_body")
                    );
                    return Refusal::too_large(cause);
                }
                Refusal::invalid(format!("{error:#}"))
            })?;
        if submission.is_for_examples() {
            given
                .tests
                .retain(|given| given.test.origin == Origin::Example);
            if given.tests.is_empty() {
                return Err(Refusal::invalid(
                    "examples_only is set, and none of the tests is marked as public",
                ));
            }
        }
        if given.tests.len() > MOST_TESTS {
            return Err(Refusal::too_large(format!(
                "it has {} tests, and may have {MOST_TESTS}",
                given.tests.len()
            )));
        }
        let content = Content {
            function: given.function.clone(),
            ..Content::default()
        };
        if content.starter_in(language).is_none() {
            return Err(Refusal::invalid(language.why_no_function()));
        }
        given.checker = submission.checker.clone().or(given.checker);
        if let Some(Checker::Program { language, .. }) = given.checker {
            if !language.is_for_references() {
                return Err(Refusal::invalid(format!(
                    "a checker cannot be written in {language}"
                )));
            }
            self.service
                .installed_language(language.descriptor().name)?;
        }
        Ok(given)
    }

    fn problem(
        &self,
        id: &ProblemId,
        submission: &Submission,
        language: Language,
    ) -> Result<&'a Problem, Refusal> {
        if submission.function_name.is_some() || submission.checker.is_some() {
            return Err(Refusal::invalid(
                "a problem of the release has its own function_name and checker",
            ));
        }
        let release = self.service.release()?;
        let problem = match self.problems.get(id) {
            Some(problem) => problem,
            None => match release.problem(id) {
                Some(problem) if submission.is_for_examples() => problem,
                Some(problem) if problem.has_weak_tests() => {
                    return Err(Refusal::invalid(format!(
                        "{id} has weak tests; start the service with {}",
                        Setting("include_weak_tests")
                    )));
                }
                Some(_) => {
                    return Err(Refusal::invalid(format!(
                        "{id} has no hidden tests; ask for examples_only, or start the service with {}",
                        Setting("include_examples_only")
                    )));
                }
                None => {
                    let cause = format!("{} has no problem {id}", release.name);
                    return Err(Refusal::new(StatusCode::NOT_FOUND, cause));
                }
            },
        };
        if problem.content.starter_in(language).is_none() {
            let cause = format!(
                "{id} asks for a function, and {}",
                language.why_no_function()
            );
            return Err(Refusal::invalid(cause));
        }
        Ok(problem)
    }

    /// The problem's tests are read and decoded once for as long as the cache keeps them.
    fn released_task(&self, problem: &Problem, examples_only: bool) -> Result<FindTask, Refusal> {
        let release = self.service.release()?;
        let unread = if examples_only {
            examples_task(release, problem)
        } else {
            problem_task(release, problem)
        };
        let tasks = self.service.tasks.clone();
        let key = (problem.id.clone(), examples_only);
        Ok(Box::new(move || {
            let task = tasks.get_or_make(&key, || unread);
            match task.size() {
                Ok(bytes) => tasks.keep(key, task.clone(), bytes),
                // The grading reports the cause, and the next request tries again.
                Err(_) => tasks.forget(&key),
            }
            task
        }))
    }
}

impl Submission {
    fn is_for_examples(&self) -> bool {
        self.examples_only == Some(true)
    }

    fn source(&self, language: Language, function: Option<&str>) -> Result<String, Refusal> {
        match (&self.code, &self.reply) {
            (Some(code), None) => Ok(code.clone()),
            (None, Some(reply)) => Ok(extract::program(reply, language, function)),
            _ => Err(Refusal::invalid("give either code or reply")),
        }
    }
}

fn own_task(given: GivenTests) -> Task {
    let (tests, other_answers): (Vec<_>, _) = given
        .tests
        .into_iter()
        .map(|given| (given.test, given.other_answer))
        .unzip();
    let mut task = Task::new(
        given.function,
        given.checker.unwrap_or_default(),
        String::new(),
        move |each| tests.iter().cloned().try_for_each(each),
    );
    task.other_answers = other_answers;
    task
}
