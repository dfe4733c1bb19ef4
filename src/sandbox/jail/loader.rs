//! Runs in copies of a process that has loaded the program once.
//!
//! The loader is an ordinary child of the server, under the same limits, which goes to the [gate](crate::sandbox::gate)
//! when it has loaded. It is not trusted: the server reports on each copy, and the loader's time is measured from
//! outside. Whatever goes wrong here is no verdict and no fault. The caller is told, and makes an ordinary run.

use std::os::fd::AsFd;
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};

use super::resident::{DEADLINE, Resident};
use super::{Jail, RunRequest, Running, TICK};
use crate::sandbox::Limits;
use crate::sandbox::control::wait_until_readable;
use crate::sandbox::gate::Waiting;
use crate::sandbox::report::Exit;
use crate::sandbox::watch::Watch;

pub(super) struct Loader {
    pub resident: Resident,
    /// Its call, if that has been taken from the gate and not answered yet.
    pub waiting: Option<Waiting>,
    /// The CPU time and the time asleep that loading took. Both count towards the limits of each copy.
    pub load_cpu: Duration,
    load_idle: Duration,
    /// Its CPU time when it was last looked at.
    cpu_so_far: Duration,
    pub peak_kib: u64,
}

impl Loader {
    /// What loading leaves of the limits for a copy.
    pub fn left_of(&self, limits: Limits) -> Limits {
        let less = |limit: u64, spent: Duration| limit.saturating_sub(spent.as_millis() as u64);
        Limits {
            cpu_ms: less(limits.cpu_ms, self.load_cpu),
            wall_ms: less(limits.wall_ms, self.load_idle),
            ..limits
        }
    }

    /// Whatever it has done since the last run counts too, so that no work can be hidden there.
    pub fn take_new_cpu(&mut self) -> Result<Duration> {
        let now = self.resident.cpu_time()?;
        Ok(now.saturating_sub(std::mem::replace(&mut self.cpu_so_far, now)))
    }
}

impl Jail {
    pub fn has_loader(&self) -> bool {
        let running = self.running.as_ref();
        running.is_some_and(|running| running.loader.is_some())
    }

    /// Starts a process that carries out `request`, and then waits to be copied.
    pub fn load(&mut self, request: RunRequest) -> Result<()> {
        self.start()?;
        let has_gate = self
            .running
            .as_ref()
            .is_some_and(|running| running.gate.is_some());
        ensure!(has_gate, "this host allows no gate");

        let mut running = self.begin(&request)?;
        let limits = self.limits_of(&request);
        let mut watch = Watch::new(running.keeper.id(), None);
        let Some(waiting) = running.wait_until_loaded(&mut watch, &request, limits)? else {
            let exit = self.follow(running, &request, None)?;
            bail!("its loader ended with {:?}", exit.end);
        };

        let resident = Resident::find(waiting.process)?;
        let load_cpu = resident.cpu_time()?;
        let status = resident.status()?;
        running.loader = Some(Loader {
            resident,
            waiting: Some(waiting),
            load_cpu,
            load_idle: watch.idle,
            cpu_so_far: load_cpu,
            peak_kib: status.peak_kib,
        });
        ensure!(running.is_clean()?, "loading wrote to the scratch folder");
        self.running = Some(running);

        // A copy has none of its loader's other threads. And the two together may need twice the loader's memory, which
        // must fit the limit. The same rule keeps a peak during loading from going unnoticed.
        let flaw = if status.threads > 1 {
            "loading left a thread running"
        } else if 2 * status.peak_kib > limits.memory_mb << 10 {
            "loading took over half of the memory limit"
        } else {
            return Ok(());
        };
        self.unload();
        bail!(flaw)
    }

    /// Runs `request` in a new copy of the loader. The time in the result includes that of loading.
    pub fn run_in_copy(&mut self, request: RunRequest) -> Result<Exit> {
        self.end_stayer();
        // Every early return drops this, which ends the jail's processes.
        let mut running = self.running.take().context("the jail does not stand")?;
        let loader = running.loader.as_mut().context("nothing is loaded")?;
        let process = loader.resident.process;
        let waiting = match loader.waiting.take() {
            Some(waiting) => waiting,
            None => running.wait_for_return_of(process)?,
        };
        // The input is put in place only now that the loader stands still.
        self.files.fill_input(&request)?;
        running.gate()?.permit(waiting)?;
        self.follow(running, &request, None)
    }

    /// After this the server has a new child waiting, as after an ordinary run. If the loader does not go quietly, the
    /// whole jail goes with it.
    pub(super) fn end_loader(&mut self) {
        if let Some(running) = &mut self.running
            && let Some(loader) = running.loader.take()
            && running.end(&loader.resident, false).is_err()
        {
            self.running = None;
        }
    }
}

impl Running {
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

    fn wait_for_return_of(&self, loader: u32) -> Result<Waiting> {
        let gate = self.gate()?;
        let [has_message, has_call] =
            wait_until_readable([self.control.as_fd(), gate.as_fd()], DEADLINE)?;
        ensure!(
            has_call && !has_message,
            "its loader did not come back to the gate"
        );
        let waiting = gate.take_call()?;
        ensure!(
            waiting.process == loader,
            "another process came to the gate"
        );
        Ok(waiting)
    }
}
