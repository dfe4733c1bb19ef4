//! `POST /v1/grade`: grades programs on problems of the release, or on tests that come with them.

use std::collections::HashMap;
use std::sync::Arc;

use anyhow::anyhow;
use axum::Json;
use axum::extract::{Request, State};
use axum::http::StatusCode;
use schemars::JsonSchema;
use serde::de::IgnoredAny;
use serde::{Deserialize, Serialize};
use tokio::sync::oneshot;
use tracing::warn;

use super::admission::parse_body;
use super::{Refusal, Service, off_the_main_thread};
use crate::io::input::Id;
use crate::judge::{FailedTest, FindTask, Outcome, Program, Task, Verdict};
use crate::language::{Function, Language};
use crate::llm::extract;
use crate::problem::{Case, Checker, Origin, Problem, ProblemId, Test};
use crate::scenario::problem_task;
use crate::text::Setting;

/// How many tests one submission may bring.
pub const MOST_TESTS: usize = 2000;

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct GradeRequest {
    submissions: Vec<Submission>,
    /// Go on after a test that fails, so that `passed` counts every test that passes.
    #[serde(default)]
    all_tests: bool,
}

/// It has either `id` or `tests`, and either `code` or `reply`.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Submission {
    /// A problem of the release.
    #[schemars(with = "Option<String>")]
    id: Option<Id>,
    tests: Option<Vec<Case>>,
    /// With `tests`, in Python: the method of `Solution` to call. Each line of an input is then an argument in JSON.
    function_name: Option<String>,
    /// With `tests`: how answers are compared. It is `exact` by default, and cannot be a program.
    checker: Option<Checker>,
    code: Option<String>,
    /// A model's whole reply, in which the program is found.
    reply: Option<String>,
    /// It is `python` by default.
    #[schemars(with = "Option<Language>")]
    language: Option<String>,
}

#[derive(Serialize, JsonSchema)]
pub struct GradeResponse {
    /// One for each submission, in their order.
    results: Vec<GradeResult>,
}

#[derive(Serialize, JsonSchema)]
struct GradeResult {
    verdict: Verdict,
    /// Without `all_tests`, it counts those before the first failure. It is null for a fault, which says nothing about
    /// the program.
    passed: Option<usize>,
    /// It is null for a fault too.
    total: Option<usize>,
    cpu_ms: f64,
    failing_test: Option<FailedTest>,
    /// The end of what the program or the compiler said, or the cause of a fault.
    error: Option<String>,
}

/// A submission that has been checked.
struct Job {
    find_task: FindTask,
    program: Program,
}

pub async fn grade(
    State(service): State<Arc<Service>>,
    request: Request,
) -> Result<Json<GradeResponse>, Refusal> {
    let (body, _room_for_body) = service.admission.read_body(request).await?;
    let planner = service.clone();
    let (jobs, all_tests, _room_in_queue) = off_the_main_thread(move || {
        let request: GradeRequest = parse_body(body)?;
        let room = planner
            .admission
            .admit_programs(request.submissions.len())?;
        Ok((
            plan(&planner, request.submissions)?,
            request.all_tests,
            room,
        ))
    })
    .await?;

    // If the client leaves, this function is dropped where it waits, and the ticket cancels the rest.
    let ticket = service.judge.ticket();
    let mut outcomes = Vec::new();
    for job in jobs {
        let (sender, outcome) = oneshot::channel();
        ticket.grade(job.find_task, job.program, all_tests, |outcome| {
            drop(sender.send(outcome))
        });
        outcomes.push(outcome);
    }
    let mut results = Vec::new();
    for outcome in outcomes {
        let outcome = outcome
            .await
            .unwrap_or_else(|_| Err(anyhow!("the judge has stopped")));
        results.push(GradeResult::of(outcome));
    }
    Ok(Json(GradeResponse { results }))
}

/// One submission that cannot be graded refuses the whole request, so that nobody takes it for a wrong program.
fn plan(service: &Service, submissions: Vec<Submission>) -> Result<Vec<Job>, Refusal> {
    let problems = service.problems().unwrap_or_default();
    let problems: HashMap<_, _> = problems
        .into_iter()
        .map(|problem| (&problem.id, problem))
        .collect();
    let mut jobs = Vec::new();
    for (index, submission) in submissions.into_iter().enumerate() {
        let job = submission.into_job(service, &problems);
        jobs.push(job.map_err(|refusal| refusal.at(format!("submissions[{index}]")))?);
    }
    Ok(jobs)
}

impl Submission {
    fn into_job(
        mut self,
        service: &Service,
        problems: &HashMap<&ProblemId, &Problem>,
    ) -> Result<Job, Refusal> {
        let language = match &self.language {
            Some(name) => service.installed_language(name)?,
            None => Language::DEFAULT,
        };
        let find_task = match (self.id.take(), self.tests.take()) {
            (Some(_), None) if self.function_name.is_some() || self.checker.is_some() => {
                return Err(Refusal::invalid(
                    "a problem of the release has its own function_name and checker",
                ));
            }
            (Some(id), None) => {
                let problem = find_problem(service, problems, &id.0.into(), language)?;
                self.function_name = problem
                    .content
                    .function
                    .as_ref()
                    .map(|function| function.name.clone());
                released_task(service, problem)?
            }
            (None, Some(tests)) => self.own_task(tests, language)?,
            _ => return Err(Refusal::invalid("give either id or tests")),
        };
        let source = match (self.code, self.reply) {
            (Some(code), None) => code,
            (None, Some(reply)) => extract::program(
                &extract::without_reasoning(&reply),
                language,
                self.function_name.as_deref(),
            ),
            _ => return Err(Refusal::invalid("give either code or reply")),
        };
        Ok(Job {
            find_task,
            program: Program::new(language, source),
        })
    }

    fn own_task(&self, cases: Vec<Case>, language: Language) -> Result<FindTask, Refusal> {
        if cases.is_empty() {
            return Err(Refusal::invalid(
                "tests is empty, and so would accept every program",
            ));
        }
        if cases.len() > MOST_TESTS {
            return Err(Refusal::too_large(format!(
                "it has {} tests, and may have {MOST_TESTS}",
                cases.len()
            )));
        }
        let checker = self.checker.clone().unwrap_or_default();
        if matches!(checker, Checker::Program { .. }) {
            return Err(Refusal::invalid("the checker cannot be a program"));
        }
        if self.function_name.is_some() && language != Language::DEFAULT {
            return Err(Refusal::invalid(language.why_no_function()));
        }
        if let Some(name) = &self.function_name {
            check_function_tests(name, &cases)?;
        }
        let function = self.function_name.clone().map(|name| Function {
            name,
            ..Function::default()
        });
        let task = Task::new(function, checker, String::new(), move |each| {
            cases.iter().cloned().try_for_each(|case| {
                each(Test {
                    origin: Origin::Imported,
                    case,
                })
            })
        });
        Ok(Box::new(|| Arc::new(task)))
    }
}

/// No program could pass tests that are not JSON, and that must not look like the program's fault.
fn check_function_tests(function_name: &str, cases: &[Case]) -> Result<(), Refusal> {
    if function_name.trim().is_empty() {
        return Err(Refusal::invalid(
            "function_name is empty: leave it out for a program that reads standard input",
        ));
    }
    for (index, case) in cases.iter().enumerate() {
        let arguments = case.input.lines().filter(|line| !line.trim().is_empty());
        for value in arguments.chain([case.output.as_str()]) {
            if let Err(error) = serde_json::from_str::<IgnoredAny>(value) {
                return Err(Refusal::invalid(format!(
                    "tests[{index}]: each line of a function's input, and its output, must be one JSON value: {error}"
                )));
            }
        }
    }
    Ok(())
}

fn find_problem<'a>(
    service: &Service,
    problems: &HashMap<&ProblemId, &'a Problem>,
    id: &ProblemId,
    language: Language,
) -> Result<&'a Problem, Refusal> {
    let release = service.release()?;
    match problems.get(id) {
        Some(problem) if problem.content.starter_in(language).is_some() => Ok(problem),
        Some(_) => Err(Refusal::invalid(format!(
            "{id} asks for a function, and {}",
            language.why_no_function()
        ))),
        None if release.problem(id).is_some() => Err(Refusal::invalid(format!(
            "{id} has no hidden tests; a service that is started with {} grades it on its examples",
            Setting("include_examples_only")
        ))),
        None => Err(Refusal::new(
            StatusCode::NOT_FOUND,
            format!("{} has no problem {id}", release.name),
        )),
    }
}

/// The problem's tests are read and decoded once for as long as the cache keeps them.
fn released_task(service: &Service, problem: &Problem) -> Result<FindTask, Refusal> {
    let unread = problem_task(service.release()?, problem);
    let tasks = service.tasks.clone();
    let id = problem.id.clone();
    Ok(Box::new(move || {
        let task = tasks.get_or_make(&id, || unread);
        match task.size() {
            Ok(bytes) => tasks.keep(id, task.clone(), bytes),
            // The grading reports the cause, and the next request tries again.
            Err(_) => tasks.forget(&id),
        }
        task
    }))
}

impl GradeResult {
    fn of(outcome: anyhow::Result<Outcome>) -> Self {
        let outcome =
            outcome.unwrap_or_else(|error| Outcome::of(Verdict::Fault, Some(format!("{error:#}"))));
        if outcome.verdict == Verdict::Fault {
            warn!(
                "a program could not be judged: {}",
                outcome.error.as_deref().unwrap_or_default()
            );
        }
        Self {
            verdict: outcome.verdict,
            passed: outcome.passed,
            total: outcome.total,
            cpu_ms: outcome.cpu_ms,
            failing_test: outcome.failing_test,
            error: outcome.error,
        }
    }
}
