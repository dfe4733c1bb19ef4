//! Grading single programs from Rust.

use std::time::Duration;

use anyhow::{Context, anyhow};

use super::{Error, Release};
use crate::judge::{self, Submission, Verdict};
use crate::language::Language;
use crate::sandbox::Limits;
use crate::scenario::problem_task;
use crate::text::Setting;

/// Grades programs on the problems of one release, each program in a sandbox.
///
/// It keeps its workers and their sandboxes until it is dropped, so make one and use it for every program. Several
/// threads may call it at once, and it then runs as many programs as the machine has room for.
pub struct Judge {
    release: Release,
    judge: judge::Judge,
    include_examples_only: bool,
}

/// A program's source, with its language and its limits.
#[derive(Clone, Debug)]
pub struct Program {
    language: String,
    source: String,
    limits: Limits,
    has_time_limit: bool,
}

/// What a [`Judge`] says of a program.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Outcome {
    /// It passed every test.
    pub is_accepted: bool,
    /// `accepted`, `wrong_answer`, `time_limit`, `memory_limit`, `output_limit`, `runtime_error`, `compile_error`, or
    /// `no_answer` for an empty program.
    pub verdict: String,
    /// The index in [`Release::tests`] of the first test that it failed.
    pub failing_test: Option<usize>,
    /// The end of what the program or the compiler printed as an error.
    pub error: Option<String>,
    /// Its CPU time over the tests up to the first that failed.
    pub cpu_time: Duration,
}

impl Program {
    /// `language` is `python`, `cpp`, `java`, `rust`, `go` or `javascript`. Each test may take the problem's own
    /// time limit, and 2,048 MiB.
    pub fn new(language: &str, source: &str) -> Self {
        Self {
            language: language.to_owned(),
            source: source.to_owned(),
            limits: Limits::default(),
            has_time_limit: false,
        }
    }

    /// The CPU time that each test may take, from 10 ms to an hour. A test may sleep for as long again.
    pub fn time_limit(mut self, limit: Duration) -> Self {
        self.limits.cpu_ms = u64::try_from(limit.as_millis()).unwrap_or(u64::MAX);
        self.limits.wall_ms = self.limits.cpu_ms;
        self.has_time_limit = true;
        self
    }

    /// The most memory that each test may use, from 32 MiB to 1 TiB.
    pub fn memory_limit(mut self, mebibytes: u64) -> Self {
        self.limits.memory_mb = mebibytes;
        self
    }

    fn checked_limits(&self) -> Result<Limits, Error> {
        if !Limits::CPU_MS.contains(&self.limits.cpu_ms) {
            return Err(Error::usage("the time limit must be from 10 ms to an hour"));
        }
        if !Limits::MEMORY_MB.contains(&self.limits.memory_mb) {
            return Err(Error::usage(
                "the memory limit must be from 32 MiB to 1 TiB",
            ));
        }
        Ok(self.limits)
    }
}

impl Judge {
    /// Fails if this host has no sandbox. No program will see the release or its home.
    pub fn new(release: &Release) -> Result<Self, Error> {
        let mut settings = judge::Settings::for_home(&release.home);
        settings.secrets.push(release.opened_as.clone().into());
        Ok(Self {
            release: release.clone(),
            judge: judge::Judge::new(settings).map_err(Error)?,
            include_examples_only: false,
        })
    }

    /// Lets [`Judge::grade`] take problems that have no hidden tests. Those are refused by default, because a program that
    /// only repeats the statement's examples passes them.
    pub fn include_examples_only(mut self) -> Self {
        self.include_examples_only = true;
        self
    }

    /// Runs the program on the tests of the problem with this id, up to the first that it fails.
    ///
    /// An error means that the program could not be judged, and never that it is wrong. The judge can still be used.
    pub fn grade(&self, id: &str, program: &Program) -> Result<Outcome, Error> {
        let language = Language::named(&program.language).map_err(Error::usage)?;
        let problem = self.release.checked_problem(id)?;
        if problem.examples_only && !self.include_examples_only {
            return Err(Error::usage(format!(
                "{id} has no hidden tests; {} grades it on its examples",
                Setting("include_examples_only")
            )));
        }
        if problem.content.starter_in(language).is_none() {
            return Err(Error::usage(format!(
                "{id} asks for a function, and {}",
                language.why_no_function()
            )));
        }

        let mut limits = program.checked_limits()?;
        if !program.has_time_limit {
            let own = self.release.inner.time_limit_of(problem);
            limits = Limits {
                memory_mb: limits.memory_mb,
                ..self.judge.limits_for(own, language)
            };
        }
        let mut batch = self.judge.batch();
        batch.submit(Submission {
            task: problem_task(&self.release.inner, problem).into(),
            language,
            limits,
            all_tests: false,
            programs: vec![((), program.source.clone())],
        });
        let ((), outcome) = batch
            .wait()
            .context("the judge has stopped")
            .map_err(Error)?;
        let outcome = outcome.map_err(Error)?;
        if outcome.verdict == Verdict::Fault {
            return Err(Error(anyhow!(
                "{id} could not be judged: {}",
                outcome.error.unwrap_or_default()
            )));
        }
        Ok(Outcome {
            is_accepted: outcome.verdict == Verdict::Accepted,
            verdict: outcome.verdict.to_string(),
            failing_test: outcome.failing_test.map(|test| test.index),
            error: outcome.error,
            cpu_time: Duration::from_secs_f64(outcome.cpu_ms / 1000.0),
        })
    }
}
