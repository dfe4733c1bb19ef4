//! Runs in a process that has answered other inputs already.
//!
//! A process that has answered without fault comes to the [gate](crate::sandbox::gate). If it has taken little time and
//! memory so far, it stays there as a [`Stayer`] until the next input is in place. All its runs together get only a
//! share of the limits of one. So a run that ends well here has kept its own limits, even if an earlier run did part
//! of its work. One that ends badly shows nothing, and the caller must repeat it in a new process.

use std::time::Duration;

use anyhow::{Context, Result};

use super::resident::Resident;
use super::{Jail, RunRequest};
use crate::sandbox::Limits;
use crate::sandbox::gate::Waiting;
use crate::sandbox::report::{Exit, Report};

/// A process's runs together get the limits on time divided by this. That is also the most that is lost when a run has
/// to be repeated. It takes another input only while half of that is left.
const TIME_DIVISOR: u64 = 8;
/// A share is not made smaller than this, which would hardly cover the start of the process.
const LEAST_SHARE_MS: u64 = 40;
/// After a run that takes longer, the cost of a new process no longer matters.
const LONGEST_RUN: Duration = Duration::from_millis(100);
/// A process that waits should hold little memory.
const MOST_PEAK_MB: u64 = 128;

pub(super) struct Stayer {
    pub resident: Resident,
    waiting: Waiting,
    pub cpu_so_far: Duration,
    pub peak_kib: u64,
}

/// The limits for all the runs of one process.
pub(super) fn share_of(limits: Limits) -> Limits {
    let share = |limit_ms: u64| (limit_ms / TIME_DIVISOR).max(LEAST_SHARE_MS).min(limit_ms);
    Limits {
        cpu_ms: share(limits.cpu_ms),
        wall_ms: share(limits.wall_ms),
        ..limits
    }
}

impl Stayer {
    /// The process that has made this call, if it may take another input. `earlier` is what it was before this run.
    pub fn if_fit(call: Waiting, earlier: Option<Self>, limits: Limits) -> Option<Self> {
        let (resident, cpu_before) = match earlier {
            Some(earlier) => (earlier.resident, earlier.cpu_so_far),
            None => (Resident::find(call.process).ok()?, Duration::ZERO),
        };
        let cpu_so_far = resident.cpu_time().ok()?;
        let status = resident.status().ok()?;
        let is_quick = cpu_so_far.saturating_sub(cpu_before) <= LONGEST_RUN
            && 2 * cpu_so_far <= Duration::from_millis(share_of(limits).cpu_ms);
        let is_small = status.peak_kib <= MOST_PEAK_MB.min(limits.memory_mb / 2) << 10;
        // Another thread would go on working between two runs.
        let stands_still = status.threads == 1 && resident.process == call.process;
        (is_quick && is_small && stands_still).then_some(Self {
            resident,
            waiting: call,
            cpu_so_far,
            peak_kib: status.peak_kib,
        })
    }

    /// What the server would have said if it had exited.
    pub fn report(&self) -> Report {
        Report::of_success(self.cpu_so_far, self.peak_kib)
    }
}

impl Jail {
    /// Whether the last run's process waits for another input.
    pub fn has_stayer(&self) -> bool {
        let running = self.running.as_ref();
        running.is_some_and(|running| running.stayer.is_some())
    }

    /// Gives the request's input to the process that has stayed. An error is no verdict and no fault.
    pub fn run_in_stayer(&mut self, request: RunRequest) -> Result<Exit> {
        let mut running = self.running.take().context("the jail does not stand")?;
        let stayer = running.stayer.take().context("no process has stayed")?;
        self.files.fill_input(&request)?;
        running.gate()?.send_back(stayer.waiting)?;
        self.follow(running, &request, Some(stayer))
    }

    /// If it does not go quietly, the whole jail goes with it.
    pub(super) fn end_stayer(&mut self) {
        if let Some(running) = &mut self.running
            && let Some(stayer) = running.stayer.take()
            && running
                .end(&stayer.resident, running.loader.is_some())
                .is_err()
        {
            self.running = None;
        }
    }
}
