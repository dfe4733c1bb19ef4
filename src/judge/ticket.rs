//! Work for a caller that cannot block, such as one request to the service. Each result comes back through a function
//! that a worker calls.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};

use anyhow::Result;

use super::grading::{FindTask, Grading};
use super::turns::Owner;
use super::{Judge, Outcome, Program, Worker};
use crate::sandbox::Limits;

static NEXT_NUMBER: AtomicU64 = AtomicU64::new(0);

/// Dropping it cancels its work, whether that is waiting or running.
pub struct Ticket<'a> {
    judge: &'a Judge,
    owner: Owner,
    is_cancelled: Arc<AtomicBool>,
}

impl<'a> Ticket<'a> {
    pub(super) fn new(judge: &'a Judge, client: String) -> Self {
        Self {
            judge,
            owner: Owner {
                client,
                request: NEXT_NUMBER.fetch_add(1, Ordering::Relaxed),
            },
            is_cancelled: Arc::default(),
        }
    }

    /// Grades a program with no cache of verdicts. Unless the outcome is a fault, it has `passed` and `total`.
    pub fn grade(
        &self,
        find_task: FindTask,
        program: Program,
        limits: Limits,
        all_tests: bool,
        report: impl FnOnce(Result<Outcome>) + Send + 'static,
    ) {
        let grading = Grading::new(
            find_task,
            program,
            limits,
            all_tests,
            self.is_cancelled.clone(),
            Box::new(report),
        );
        self.judge.pool.grade(&self.owner, grading);
    }

    /// Runs `work` on the next free worker. Its second argument says whether it has been cancelled.
    pub fn on_worker<R>(
        &self,
        work: impl FnOnce(&mut Worker, &dyn Fn() -> bool) -> R + Send + 'static,
        report: impl FnOnce(Result<R>) + Send + 'static,
    ) {
        let is_cancelled = self.is_cancelled.clone();
        let work =
            move |worker: &mut Worker| work(worker, &|| is_cancelled.load(Ordering::Relaxed));
        self.judge
            .pool
            .lend(&self.owner, work, report, self.is_cancelled.clone());
    }
}

impl Drop for Ticket<'_> {
    fn drop(&mut self) {
        self.is_cancelled.store(true, Ordering::Relaxed);
        self.judge.pool.drop_cancelled();
    }
}
