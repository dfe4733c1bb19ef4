//! Runs in copies of a process that has loaded the program once.
//!
//! The loader is an ordinary child of the server, under the same limits, which goes to the [gate](super::gate) when it
//! has loaded. It is not trusted: the server reports on each copy, and the loader's time is measured from outside.
//! Whatever goes wrong here is no verdict and no fault. The caller is told, and makes an ordinary run.

use std::os::fd::{AsFd, OwnedFd};
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use rustix::process::{Pid, PidfdFlags, Signal, pidfd_open, pidfd_send_signal};
use tracing::debug;

use super::{Jail, RunRequest, Running, TICK};
use crate::sandbox::Limits;
use crate::sandbox::control::wait_until_readable;
use crate::sandbox::gate::{Gate, Waiting};
use crate::sandbox::report::{Exit, Report};
use crate::sandbox::watch::Watch;

/// How long a loader may take to come back to the gate, or to die. Either takes it well under a millisecond of work.
const LOADER_DEADLINE: Duration = Duration::from_secs(2);

pub(super) struct Loader {
    /// The caller's name for what it has loaded.
    key: u64,
    process: u32,
    handle: OwnedFd,
    /// Its call, if that has been taken from the gate and not answered yet.
    waiting: Option<Waiting>,
    /// The CPU time and the time asleep that loading took. Both count towards the limits of each copy.
    load_cpu: Duration,
    load_idle: Duration,
    /// Its CPU time when it was last looked at.
    cpu_so_far: Duration,
}

impl Jail {
    /// Runs `request` in a copy of the process that has carried out `load`. That process is kept for as long as the
    /// calls have the same `key`. The time in the result includes that of loading.
    ///
    /// `None` means that the program cannot be run in this way.
    pub fn run_copy(&mut self, key: u64, load: RunRequest, request: RunRequest) -> Option<Exit> {
        let loaded = self
            .running
            .as_ref()
            .and_then(|running| running.loader.as_ref());
        let loading = if loaded.is_some_and(|loader| loader.key == key) {
            Ok(())
        } else {
            self.load(key, &load)
        };
        match loading.and_then(|()| self.copy(&request)) {
            Ok(exit) => Some(exit),
            Err(error) => {
                debug!("a program is loaded anew for each test: {error:#}");
                None
            }
        }
    }

    /// Ends the loader, if there is one. If it does not go quietly, the whole jail goes with it.
    pub fn unload(&mut self) {
        if let Some(running) = &mut self.running
            && let Some(loader) = running.loader.take()
            && running.end_loader(&loader).is_err()
        {
            self.running = None;
        }
    }

    fn load(&mut self, key: u64, request: &RunRequest) -> Result<()> {
        self.start()?;
        let has_gate = self
            .running
            .as_ref()
            .is_some_and(|running| running.gate.is_some());
        ensure!(has_gate, "this host allows no gate");

        let mut running = self.begin(request)?;
        let limits = self.limits_of(request);
        let mut watch = Watch::new(running.keeper.id(), None);
        let Some(waiting) = running.wait_until_loaded(&mut watch, request, limits)? else {
            let message = running.control.receive(Duration::ZERO)?;
            let report = self.parse_report(&message.context("the server is silent")?.text)?;
            let exit = self.finish(running, &report, &watch, limits)?;
            bail!("its loader ended with {:?}", exit.end);
        };

        let process = waiting.process;
        let pid = Pid::from_raw(process as i32).context("its loader cannot be seen")?;
        let load_cpu = cpu_time(process)?;
        running.loader = Some(Loader {
            key,
            process,
            handle: pidfd_open(pid, PidfdFlags::empty())?,
            waiting: Some(waiting),
            load_cpu,
            load_idle: watch.idle,
            cpu_so_far: load_cpu,
        });
        ensure!(running.is_clean()?, "loading wrote to the scratch folder");
        self.running = Some(running);
        check_fit_to_copy(process, limits).inspect_err(|_| self.unload())
    }

    fn copy(&mut self, request: &RunRequest) -> Result<Exit> {
        // Every early return drops this, which ends the jail's processes.
        let mut running = self.running.take().context("the jail does not stand")?;
        let mut loader = running.loader.take().context("nothing is loaded")?;
        let waiting = match loader.waiting.take() {
            Some(waiting) => waiting,
            None => running.wait_for_return_of(&loader)?,
        };
        // The input is put in place only now that the loader stands still.
        self.files.fill(request)?;
        running.gate()?.permit(waiting)?;

        let limits = self.limits_of(request);
        let remaining = Limits {
            cpu_ms: limits
                .cpu_ms
                .saturating_sub(loader.load_cpu.as_millis() as u64),
            wall_ms: limits
                .wall_ms
                .saturating_sub(loader.load_idle.as_millis() as u64),
            ..limits
        };
        let mut watch = Watch::new(running.keeper.id(), Some(loader.process));
        let message = match running.wait_for_report(&mut watch, request, remaining)? {
            Ok(message) => message,
            Err(end) => return Ok(watch.exit(end, loader.load_cpu + watch.cpu)),
        };
        let mut report = self.parse_report(&message)?;
        ensure!(report.is_copy, "its loader has ended");

        // Whatever the loader has done since the last copy counts too, so that no work can be hidden there.
        let cpu_now = cpu_time(loader.process)?;
        let loader_share = loader.load_cpu + cpu_now.saturating_sub(loader.cpu_so_far);
        loader.cpu_so_far = cpu_now;
        report.cpu_micros += loader_share.as_micros() as u64;
        running.loader = Some(loader);
        self.finish(running, &report, &watch, limits)
    }
}

impl Running {
    fn gate(&self) -> Result<&Gate> {
        self.gate.as_ref().context("the jail has no gate")
    }

    /// The loader's first call at the gate, or `None` if the server has a message first.
    fn wait_until_loaded(
        &self,
        watch: &mut Watch,
        request: &RunRequest,
        limits: Limits,
    ) -> Result<Option<Waiting>> {
        let gate = self.gate()?;
        loop {
            let [has_message, has_call] =
                wait_until_readable([self.control.as_fd(), gate.as_fd()], TICK)?;
            if has_message {
                return Ok(None);
            }
            if has_call {
                return Ok(Some(gate.take_call()?));
            }
            ensure!(!request.is_abandoned(), "the run was abandoned");
            watch.look(TICK);
            ensure!(
                watch.cpu <= Duration::from_millis(limits.cpu_ms)
                    && watch.idle + watch.held <= Duration::from_millis(limits.wall_ms),
                "loading passed a limit on time"
            );
            ensure!(self.is_clean()?, "loading wrote to the scratch folder");
        }
    }

    fn wait_for_return_of(&self, loader: &Loader) -> Result<Waiting> {
        let gate = self.gate()?;
        let [has_message, has_call] =
            wait_until_readable([self.control.as_fd(), gate.as_fd()], LOADER_DEADLINE)?;
        ensure!(
            has_call && !has_message,
            "its loader did not come back to the gate"
        );
        let waiting = gate.take_call()?;
        ensure!(
            waiting.process == loader.process,
            "another process came to the gate"
        );
        Ok(waiting)
    }

    /// After this the server has a new child waiting, as after an ordinary run.
    fn end_loader(&self, loader: &Loader) -> Result<()> {
        pidfd_send_signal(&loader.handle, Signal::KILL)?;
        let message = self.control.receive(LOADER_DEADLINE)?;
        let report = message.and_then(|message| Report::parse(&message.text));
        ensure!(
            report.is_some_and(|report| !report.is_copy) && self.is_clean()?,
            "the loader did not end cleanly"
        );
        Ok(())
    }
}

/// A copy has none of its loader's other threads. And the two together may need twice the loader's memory, which must
/// fit the limit. The same rule keeps a peak during loading from going unnoticed.
fn check_fit_to_copy(process: u32, limits: Limits) -> Result<()> {
    let status = std::fs::read_to_string(format!("/proc/{process}/status"))?;
    let number = |field: &str| -> Option<u64> {
        let line = status.lines().find_map(|line| line.strip_prefix(field))?;
        line.split_whitespace().next()?.parse().ok()
    };
    ensure!(
        number("Threads:") == Some(1),
        "loading left a thread running"
    );
    let peak_kib = number("VmHWM:").context("the loader's memory is unknown")?;
    ensure!(
        2 * peak_kib <= limits.memory_mb << 10,
        "loading took over half of the memory limit"
    );
    Ok(())
}

/// The CPU time of all the threads that a process has had.
fn cpu_time(process: u32) -> Result<Duration> {
    let mut clock = 0;
    let mut time = libc::timespec {
        tv_sec: 0,
        tv_nsec: 0,
    };
    // SAFETY: each call writes only to the value that it is pointed to.
    let is_read = unsafe {
        libc::clock_getcpuclockid(process as libc::pid_t, &mut clock) == 0
            && libc::clock_gettime(clock, &mut time) == 0
    };
    ensure!(is_read, "the loader's clock cannot be read");
    Ok(Duration::new(time.tv_sec as u64, time.tv_nsec as u32))
}
