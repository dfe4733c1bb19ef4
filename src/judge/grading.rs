//! One program on its way through its tests.
//!
//! Several workers may run its tests at once, each taking the next that nobody has started. The verdict is that of the
//! earliest failing test, so it does not depend on how many workers took part or which finished first. With all
//! tests, the grading goes on after a failure, to count the tests that pass.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, LazyLock};

use anyhow::Result;
use parking_lot::Mutex;

use super::{Outcome, Program, Task, Verdict, Worker};
use crate::sandbox::Limits;

/// Receives a program's outcome, or the reason why it could not be graded.
pub type Report = Box<dyn FnOnce(Result<Outcome>) + Send>;

/// Gives a program's task when its first test is about to run. So a program that waits keeps no tests in memory.
pub type FindTask = Box<dyn FnOnce() -> Arc<Task> + Send>;

pub struct Grading {
    task: LazyLock<Arc<Task>, FindTask>,
    program: Program,
    limits: Limits,
    /// Set when nobody waits for the outcome any more.
    is_cancelled: Arc<AtomicBool>,
    state: Mutex<State>,
}

struct State {
    all_tests: bool,
    /// Taken when it is called, which happens once.
    report: Option<Report>,
    /// One for each test that has been started.
    results: Vec<TestResult>,
    running: usize,
    first_failure: Option<Failure>,
}

#[derive(Default)]
struct TestResult {
    cpu_ms: f64,
    is_passed: bool,
}

struct Failure {
    test: usize,
    outcome: Outcome,
}

impl Grading {
    pub fn new(
        find_task: FindTask,
        program: Program,
        limits: Limits,
        all_tests: bool,
        is_cancelled: Arc<AtomicBool>,
        report: Report,
    ) -> Self {
        let state = State {
            all_tests,
            report: Some(report),
            results: Vec::new(),
            running: 0,
            first_failure: None,
        };
        Self {
            task: LazyLock::new(find_task),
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

        let is_needless = || self.is_cancelled() || self.state.lock().is_needless(index);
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
            report(Ok(Outcome {
                time_limit_ms: Some(self.limits.cpu_ms),
                depends_on_timing: self.program.depends_on_timing.load(Ordering::Relaxed),
                ..state.outcome(tests.count())
            }));
        }
        Ok(false)
    }

    /// Ends the grading with an error that is no fault of the program, such as tests that cannot be read.
    pub fn fail(&self, error: anyhow::Error) {
        if let Some(report) = self.state.lock().report.take() {
            report(Err(error));
        }
    }

    pub fn is_cancelled(&self) -> bool {
        self.is_cancelled.load(Ordering::Relaxed)
    }
}

impl State {
    fn has_tests_to_start(&self, count: usize) -> bool {
        let next = self.results.len();
        self.report.is_some() && next < count && !self.is_needless(next)
    }

    /// The index of the test that the caller must now run.
    fn start_test(&mut self, count: usize) -> Option<usize> {
        if !self.has_tests_to_start(count) {
            return None;
        }
        self.running += 1;
        self.results.push(TestResult::default());
        Some(self.results.len() - 1)
    }

    /// Whether an earlier test has settled the outcome. Even with all tests, a program that cannot be run does that.
    fn is_needless(&self, index: usize) -> bool {
        let Some(failure) = &self.first_failure else {
            return false;
        };
        let ends_all = matches!(
            failure.outcome.verdict,
            Verdict::CompileError | Verdict::NoAnswer | Verdict::Fault
        );
        failure.test < index && (ends_all || !self.all_tests)
    }

    fn end_test(&mut self, index: usize, outcome: Outcome) {
        self.running -= 1;
        let is_passed = outcome.verdict == Verdict::Accepted;
        self.results[index] = TestResult {
            cpu_ms: outcome.cpu_ms,
            is_passed,
        };
        if is_passed || self.is_needless(index) {
            return;
        }
        // With all tests, a fault in any of them leaves the count unknown, so it outweighs an earlier failure.
        let is_fault = |outcome: &Outcome| self.all_tests && outcome.verdict == Verdict::Fault;
        let comes_first = match &self.first_failure {
            Some(known) => is_fault(&outcome) || (index < known.test && !is_fault(&known.outcome)),
            None => true,
        };
        if comes_first {
            self.first_failure = Some(Failure {
                test: index,
                outcome,
            });
        }
    }

    /// The outcome of the whole program, with its time to a tenth of a millisecond. Without all tests, the time and the
    /// count of those passed go up to the first failure.
    fn outcome(&self, count: usize) -> Outcome {
        let outcome = match &self.first_failure {
            Some(failure) => failure.outcome.clone(),
            None => Outcome::of(Verdict::Accepted, None),
        };
        let needed_count = (0..self.results.len())
            .take_while(|index| !self.is_needless(*index))
            .count();
        let results = &self.results[..needed_count];
        let total_ms: f64 = results.iter().map(|result| result.cpu_ms).sum();
        let passed = results.iter().filter(|result| result.is_passed).count();
        let is_counted = outcome.verdict != Verdict::Fault;
        Outcome {
            cpu_ms: (total_ms * 10.0).round() / 10.0,
            passed: is_counted.then_some(passed),
            total: is_counted.then_some(count),
            ..outcome
        }
    }
}
