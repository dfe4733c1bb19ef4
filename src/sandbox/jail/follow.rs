//! Follows a run from its start to its end, whichever kind of process it is in.
//!
//! A run ends when the server reports on its process, or when that process comes to the [gate](crate::sandbox::gate)
//! to ask for another input.

use std::os::fd::AsFd;
use std::time::Duration;

use anyhow::{Result, ensure};

use super::staying::{self, Stayer};
use super::{Jail, RunRequest, Running, TICK};
use crate::sandbox::Limits;
use crate::sandbox::control::wait_until_readable;
use crate::sandbox::gate::Waiting;
use crate::sandbox::report::{End, Exit};
use crate::sandbox::watch::Watch;

/// The kernel counts memory only roughly. A program is killed this far over its limit, so that its report shows why.
const MEMORY_MARGIN_MB: u64 = 64;
/// A run is close to its limit on CPU time if it misses or passes it by less than this share. A program is killed only
/// beyond that, so that its report shows whether it was close.
const CLOSE_SHARE: f64 = 0.1;
/// No limit of the program's would end a wait that is the host's doing.
const LONGEST_HOLD: Duration = Duration::from_secs(60);
/// The kernel counts a running process's CPU time in steps of about this length, so looking more often shows nothing.
const SHORTEST_TICK: Duration = Duration::from_millis(10);

enum Event {
    Message(String),
    Call(Waiting),
    /// The whole jail must end, because the program has passed this limit.
    Passed(End),
}

impl Jail {
    /// Waits for the end of the run that has just begun. `earlier` is its process, if that has answered other inputs.
    ///
    /// Every early return drops `running`, which ends the jail's processes.
    pub(super) fn follow(
        &mut self,
        mut running: Running,
        request: &RunRequest,
        earlier: Option<Stayer>,
    ) -> Result<Exit> {
        let mut whole = self.limits_of(request);
        let mut load_cpu = Duration::ZERO;
        if let Some(loader) = &running.loader {
            whole = loader.left_of(whole);
            load_cpu = loader.load_cpu;
        }
        let (allowed, cpu_before) = match &earlier {
            Some(stayer) => (staying::share_of(whole), stayer.cpu_so_far),
            None => (whole, Duration::ZERO),
        };
        let cpu_of_run = |of_process: Duration| load_cpu + of_process.saturating_sub(cpu_before);

        let loader_process = running
            .loader
            .as_ref()
            .map(|loader| loader.resident.process);
        let mut watch = Watch::new(running.keeper.id(), loader_process);
        let mut event = running.next_event(&mut watch, request, allowed, true)?;
        if let Event::Call(call) = event
            && let Some(loader) = &mut running.loader
            && loader.resident.process == call.process
        {
            // The copy has ended, and its loader is back before the server has reported that.
            loader.waiting = Some(call);
        } else if let Event::Call(call) = event {
            if request.may_stay && watch.idle.is_zero() {
                running.stayer = Stayer::if_fit(call, earlier, whole);
            }
            if running.stayer.is_none() {
                running.gate()?.refuse(call);
            }
        }

        let mut report = loop {
            match (event, &running.stayer) {
                (Event::Call(_), Some(stayer)) => break stayer.report(),
                (Event::Call(_), None) => {
                    event = running.next_event(&mut watch, request, allowed, false)?
                }
                (Event::Message(message), _) => {
                    let report = self.parse_report(&message)?;
                    ensure!(
                        report.is_copy == running.loader.is_some(),
                        "its loader has ended"
                    );
                    break report;
                }
                (Event::Passed(end), _) => return Ok(watch.exit(end, cpu_of_run(watch.cpu))),
            }
        };
        if let Some(loader) = &mut running.loader {
            report.cpu += loader.take_new_cpu()?;
        }

        let end = report.end(self.files.measure_outputs()?, allowed)?;
        let share_used = report.cpu.as_secs_f64() * 1000.0 / allowed.cpu_ms as f64;
        let exit = Exit {
            load_cpu,
            was_close_to_limit: (share_used - 1.0).abs() < CLOSE_SHARE,
            ..watch.exit(end, cpu_of_run(report.cpu))
        };
        // The jail is used again only if the program is known to have left nothing in it.
        if running.is_clean()? {
            self.running = Some(running);
        }
        Ok(exit)
    }
}

impl Running {
    /// A program that passes its limit on CPU time or memory is killed, and the server then reports on it as on any
    /// other. Unless `takes_calls` is set, whoever comes to the gate is left to wait there.
    fn next_event(
        &self,
        watch: &mut Watch,
        request: &RunRequest,
        limits: Limits,
        takes_calls: bool,
    ) -> Result<Event> {
        let cpu_limit = Duration::from_millis(limits.cpu_ms);
        let tick = (cpu_limit / 4).clamp(SHORTEST_TICK, TICK);
        let mut gate = self.gate.as_ref().filter(|_| takes_calls);
        let mut first_free = None;
        loop {
            let second = gate.map_or(self.control.as_fd(), AsFd::as_fd);
            let [has_message, has_call] =
                wait_until_readable([self.control.as_fd(), second], tick)?;
            if has_message && let Some(message) = self.control.receive(Duration::ZERO)? {
                return Ok(Event::Message(message.text));
            }
            if has_call && let Some(open_gate) = gate.take() {
                match open_gate.take_call() {
                    Ok(call) => return Ok(Event::Call(call)),
                    // A signal has taken the caller away. If it comes back, it will not find the gate attended.
                    Err(_) => continue,
                }
            }

            ensure!(!request.is_abandoned(), "the run was abandoned");
            watch.look(tick);
            ensure!(
                watch.held <= LONGEST_HOLD,
                "the host has kept the program stopped, or waiting for the disk, for {LONGEST_HOLD:?}"
            );
            if watch.idle > Duration::from_millis(limits.wall_ms) {
                return Ok(Event::Passed(End::WallLimit));
            }
            if let Some(scratch) = &self.scratch
                && scratch.is_overfull(limits.output_mb, &mut first_free)?
            {
                return Ok(Event::Passed(End::OutputLimit));
            }
            let passed = if watch.resident_bytes > (limits.memory_mb + MEMORY_MARGIN_MB) << 20 {
                End::MemoryLimit
            } else if watch.cpu > cpu_limit.mul_f64(1.0 + CLOSE_SHARE) {
                End::CpuLimit
            } else {
                continue;
            };
            // Older versions of gVisor have no safe way to signal one process.
            if watch.kill().is_none() {
                return Ok(Event::Passed(passed));
            }
        }
    }
}
