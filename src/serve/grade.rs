//! `POST /v1/grade`: grades programs on problems of the release, or on tests that come with them.

use std::sync::Arc;

use anyhow::anyhow;
use axum::extract::{Request, State};
use axum::{Extension, Json};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use tokio::sync::oneshot;
use tracing::warn;

use super::admission::parse_body;
use super::exchange::Client;
use super::submission::{self, Submission};
use super::{Refusal, Service, off_the_main_thread};
use crate::judge::{FailedTest, Outcome, Program, Verdict};
use crate::language::Language;

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct GradeRequest {
    submissions: Vec<Submission>,
    /// Go on after a test that fails, so that `passed` counts every test that passes.
    #[serde(default)]
    all_tests: bool,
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
    /// The end of what the program or the compiler said, or the cause of a fault. Of an error on one of the release's
    /// hidden tests, it is only the kind.
    error: Option<String>,
}

pub async fn grade(
    State(service): State<Arc<Service>>,
    Extension(client): Extension<Client>,
    request: Request,
) -> Result<Json<GradeResponse>, Refusal> {
    let (body, _room_for_body) = service.admission.read_body(request).await?;
    let planner = service.clone();
    let (jobs, all_tests, _more_room) = off_the_main_thread(move || {
        let request: GradeRequest = parse_body(body)?;
        let room_in_queue = planner
            .admission
            .admit_programs(request.submissions.len())?;
        let (jobs, room_for_tests) = submission::plan(&planner, request.submissions)?;
        Ok((jobs, request.all_tests, (room_in_queue, room_for_tests)))
    })
    .await?;

    // If the client leaves, this function is dropped where it waits, and the ticket cancels the rest.
    let ticket = service.judge.ticket(client.0);
    let start = |find_task, program, limits, all_tests| {
        let (sender, outcome) = oneshot::channel();
        ticket.grade(find_task, program, limits, all_tests, |outcome| {
            drop(sender.send(outcome))
        });
        async {
            outcome
                .await
                .unwrap_or_else(|_| Err(anyhow!("the judge has stopped")))
        }
    };
    let mut started = Vec::new();
    for job in jobs {
        let control = job.assertions.map(|task| {
            let idle = Program::new(Language::DEFAULT, "pass".to_owned());
            start(Box::new(|| task), idle, job.limits, false)
        });
        let outcome = start(job.find_task, job.program, job.limits, all_tests);
        started.push((
            control,
            outcome,
            job.has_hidden_tests && !service.with_hidden_tests,
        ));
    }
    let mut results = Vec::new();
    for (index, (control, outcome, is_withheld)) in started.into_iter().enumerate() {
        if let Some(control) = control
            && control
                .await
                .is_ok_and(|outcome| outcome.verdict == Verdict::Accepted)
        {
            return Err(Refusal::invalid(format!(
                "submissions[{index}]: a program that does nothing passes assert_case, so its assertions are never run or cannot fail"
            )));
        }
        results.push(GradeResult::of(outcome.await, is_withheld));
    }
    Ok(Json(GradeResponse { results }))
}

impl GradeResult {
    fn of(outcome: anyhow::Result<Outcome>, is_withheld: bool) -> Self {
        let mut outcome =
            outcome.unwrap_or_else(|error| Outcome::of(Verdict::Fault, Some(format!("{error:#}"))));
        if outcome.verdict == Verdict::Fault {
            warn!(
                "a program could not be judged: {}",
                outcome.error.as_deref().unwrap_or_default()
            );
        }
        if is_withheld {
            outcome.withhold_hidden_test();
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
