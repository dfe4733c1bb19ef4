//! One program on its way through its tests.
//!
//! Several workers may run its tests at once, each taking the next that nobody has started. The verdict is that of the
//! earliest failing test, so it does not depend on how many workers took part or which finished first.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use anyhow::Result;
use parking_lot::Mutex;

use super::{Outcome, Program, Task, Verdict, Worker};
use crate::sandbox::Limits;

/// Receives a program's outcome, or the reason why it could not be graded.
pub type Report = Box<dyn FnOnce(Result<Outcome>) + Send>;

pub struct Grading {
    task: Arc<Task>,
    program: Program,
    limits: Limits,
    /// Set when nobody waits for the outcome any more.
    is_cancelled: Arc<AtomicBool>,
    state: Mutex<State>,
}

struct State {
    /// Taken when it is called, which happens once.
    report: Option<Report>,
    /// The CPU time of each test that has been started. It is 0 until the test ends.
    cpu_ms: Vec<f64>,
    running: usize,
    first_failure: Option<Failure>,
}

struct Failure {
    test: usize,
    outcome: Outcome,
}

impl Grading {
    pub fn new(
        task: Arc<Task>,
        program: Program,
        limits: Limits,
        is_cancelled: Arc<AtomicBool>,
        report: Report,
    ) -> Self {
        let state = State {
            report: Some(report),
            cpu_ms: Vec::new(),
            running: 0,
            first_failure: None,
        };
        Self {
            task,
            program,
            limits,
            is_cancelled,
            state: Mutex::new(state),
        }
    }

    /// Runs the next test that nobody has started, if there is one, and says whether more are left to start.
    /// The worker that ends the last running test reports the outcome.
    pub fn run_next_test(&self, worker: &mut Worker) -> Result<bool> {
        if self.is_cancelled() {
            return Ok(false);
        }
        let tests = self.task.tests()?;
        worker.prove(self.program.toolchain)?;
        let Some(index) = self.state.lock().start_test(tests.count()) else {
            return Ok(false);
        };

        let is_needless = || self.is_cancelled() || self.state.lock().has_failed_before(index);
        let outcome = worker.grade_test(
            &self.program,
            &self.task,
            &tests.get(index)?,
            self.limits,
            &is_needless,
        );

        let mut state = self.state.lock();
        state.end_test(index, outcome);
        if state.has_tests_to_start(tests.count()) {
            return Ok(true);
        }
        if state.running == 0
            && let Some(report) = state.report.take()
        {
            report(Ok(state.outcome()));
        }
        Ok(false)
    }

    /// Ends the grading with an error that is no fault of the program, such as tests that cannot be read.
    pub fn fail(&self, error: anyhow::Error) {
        if let Some(report) = self.state.lock().report.take() {
            report(Err(error));
        }
    }

    fn is_cancelled(&self) -> bool {
        self.is_cancelled.load(Ordering::Relaxed)
    }
}

impl State {
    fn has_tests_to_start(&self, count: usize) -> bool {
        self.report.is_some() && self.first_failure.is_none() && self.cpu_ms.len() < count
    }

    /// The index of the test that the caller must now run.
    fn start_test(&mut self, count: usize) -> Option<usize> {
        if !self.has_tests_to_start(count) {
            return None;
        }
        self.running += 1;
        self.cpu_ms.push(0.0);
        Some(self.cpu_ms.len() - 1)
    }

    fn has_failed_before(&self, index: usize) -> bool {
        self.first_failure
            .as_ref()
            .is_some_and(|failure| failure.test < index)
    }

    fn end_test(&mut self, index: usize, outcome: Outcome) {
        self.running -= 1;
        self.cpu_ms[index] = outcome.cpu_ms;
        if outcome.verdict != Verdict::Accepted && !self.has_failed_before(index) {
            self.first_failure = Some(Failure {
                test: index,
                outcome,
            });
        }
    }

    /// The outcome of the whole program. Its time covers the tests up to the first failure, to a tenth of a millisecond.
    fn outcome(&self) -> Outcome {
        let (outcome, counted_times) = match &self.first_failure {
            Some(failure) => (failure.outcome.clone(), &self.cpu_ms[..=failure.test]),
            None => (Outcome::of(Verdict::Accepted, None), &self.cpu_ms[..]),
        };
        let total_ms: f64 = counted_times.iter().sum();
        Outcome {
            cpu_ms: (total_ms * 10.0).round() / 10.0,
            ..outcome
        }
    }
}
