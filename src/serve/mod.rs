//! The judge as an HTTP service.
//!
//! `exchange` carries a request over one of the `connections`, which bound how long a client may keep the service waiting.
//! The request passes `access`, which decides who may ask, and `admission`, which decides whether there is room for it.
//! `grade`, `run_code` and `problems` are the routes, and `openapi` describes them. All share one [`Service`], which
//! keeps nothing between requests but its caches. `server` listens, and stops in good order.

mod access;
mod admission;
mod cache;
mod connections;
mod exchange;
mod grade;
mod health;
mod openapi;
mod problems;
mod refusal;
mod run_code;
mod server;
mod submission;
mod time_limit;

use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;
use axum::Router;
use axum::http::StatusCode;
use axum::routing::{get, post};

#[cfg(test)]
pub use openapi::description;
pub use server::{Server, Stopper};

use crate::io::shortage::is_shortage;
use crate::judge::{self, Judge, Program, Task};
use crate::language::Language;
use crate::problem::{Problem, ProblemId, Selection};
use crate::release::Release;
use admission::Admission;
use cache::Cache;
use connections::Connections;
use refusal::Refusal;

const RUN_CODE: &str = "/run_code";

pub struct Settings {
    /// A host and a port, such as `127.0.0.1:8080`.
    pub listen: String,
    pub token: Option<String>,
    pub release: Option<Release>,
    pub include_examples_only: bool,
    pub include_weak_tests: bool,
    /// Results show the release's hidden test that a program fails on.
    pub with_hidden_tests: bool,
    pub judging: judge::Settings,
    /// How many programs may be waiting or running.
    pub queue: u32,
    pub max_body_bytes: usize,
    /// How long a request to `/run_code` may wait for a worker.
    pub max_wait: Duration,
    /// For tests and compiled programs together.
    pub cache_bytes: u64,
}

struct Service {
    judge: Judge,
    release: Option<Release>,
    selection: Selection,
    token: Option<String>,
    with_hidden_tests: bool,
    connections: Arc<Connections>,
    admission: Admission,
    max_wait: Duration,
    /// By the problem, and by whether only its examples are wanted.
    tasks: Arc<Cache<(ProblemId, bool), Task>>,
    /// By a digest of the language and the source.
    programs: Arc<Cache<String, Program>>,
}

impl Service {
    /// Fails unless a program really runs in the sandbox.
    fn new(settings: Settings) -> Result<Self> {
        let judge = Judge::new(settings.judging)?;
        judge.prove(Language::DEFAULT)?;
        let connections = Connections::new(settings.queue as usize, judge.worker_count());
        Ok(Self {
            judge,
            release: settings.release,
            selection: Selection {
                include_examples_only: settings.include_examples_only,
                exclude_weak_tests: !(settings.include_weak_tests
                    || settings.include_examples_only),
                ..Selection::default()
            },
            token: settings.token,
            admission: Admission::new(settings.queue, settings.max_body_bytes, connections.most),
            connections: Arc::new(connections),
            with_hidden_tests: settings.with_hidden_tests,
            max_wait: settings.max_wait,
            tasks: Arc::new(Cache::new(settings.cache_bytes / 2)),
            programs: Arc::new(Cache::new(settings.cache_bytes / 2)),
        })
    }

    fn router(self: Arc<Self>) -> Router {
        Router::new()
            .route("/v1/grade", post(grade::grade))
            .route("/v1/problems", get(problems::list))
            .route(RUN_CODE, post(run_code::run_code))
            .route(
                "/openapi.json",
                get(async || axum::Json(openapi::description())),
            )
            .fallback(async || {
                Refusal::new(
                    StatusCode::NOT_FOUND,
                    "there is no such route; /openapi.json lists them",
                )
            })
            .method_not_allowed_fallback(async || {
                Refusal::new(
                    StatusCode::METHOD_NOT_ALLOWED,
                    "the route takes another method; /openapi.json says which",
                )
            })
            .layer(axum::middleware::from_fn_with_state(
                self.clone(),
                access::check,
            ))
            // A load balancer asks for this one with no token, and under any name.
            .route("/health", get(health::health))
            .with_state(self)
    }

    fn release(&self) -> Result<&Release, Refusal> {
        self.release.as_ref().ok_or_else(|| {
            Refusal::new(
                StatusCode::NOT_FOUND,
                "the service was started with no release, so it has no problems",
            )
        })
    }

    /// The problems that may be graded.
    fn problems(&self) -> Result<Vec<&Problem>, Refusal> {
        Ok(self.release()?.select(&self.selection).problems)
    }

    /// The language of this name, if the host has its toolchain. Finding that out may run a command.
    fn installed_language(&self, name: &str) -> Result<Language, Refusal> {
        let language = Language::called(name).map_err(Refusal::invalid)?;
        match self.judge.runtime_names(&[language]) {
            Ok(_) => Ok(language),
            Err(error) if is_shortage(&error) => Err(Refusal::try_again(format!("{error:#}"))),
            Err(error) => Err(Refusal::new(
                StatusCode::NOT_IMPLEMENTED,
                format!("{error:#}"),
            )),
        }
    }
}

/// Runs work that may take long, such as reading a large body, where it holds up no other request.
async fn off_the_main_thread<T: Send + 'static>(
    work: impl FnOnce() -> Result<T, Refusal> + Send + 'static,
) -> Result<T, Refusal> {
    match tokio::task::spawn_blocking(work).await {
        Ok(result) => result,
        Err(_) => Err(Refusal::new(
            StatusCode::INTERNAL_SERVER_ERROR,
            "the service crashed on this request",
        )),
    }
}
