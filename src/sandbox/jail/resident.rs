//! A program's process that lives on between runs, as the supervisor sees it from outside. It is not trusted, so all
//! that is known of it comes from the kernel.

use std::fs::File;
use std::os::fd::OwnedFd;
use std::os::unix::fs::FileExt;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use rustix::process::{Pid, PidfdFlags, Signal, pidfd_open, pidfd_send_signal};

use super::Running;
use crate::sandbox::report::Report;

/// How long it may take to come back to the gate, or to die. Either takes it well under a millisecond of work.
pub(super) const DEADLINE: Duration = Duration::from_secs(2);
/// The fields that are read lie well within this much of a `status` file.
const STATUS_BYTES: usize = 4096;

pub(super) struct Resident {
    pub process: u32,
    handle: OwnedFd,
    /// Its file in `/proc`.
    status: File,
    clock: libc::clockid_t,
}

pub(super) struct Status {
    pub threads: u64,
    pub peak_kib: u64,
}

impl Resident {
    pub fn find(process: u32) -> Result<Self> {
        let pid = Pid::from_raw(process as i32).context("its process cannot be seen")?;
        let mut clock = 0;
        // SAFETY: the call writes only to `clock`.
        let has_clock = unsafe { libc::clock_getcpuclockid(pid.as_raw_pid(), &mut clock) } == 0;
        ensure!(has_clock, "its process has no clock");
        Ok(Self {
            process,
            handle: pidfd_open(pid, PidfdFlags::empty())?,
            status: File::open(format!("/proc/{process}/status"))?,
            clock,
        })
    }

    /// The CPU time of all the threads that it has had.
    pub fn cpu_time(&self) -> Result<Duration> {
        let mut time = libc::timespec {
            tv_sec: 0,
            tv_nsec: 0,
        };
        // SAFETY: the call writes only to `time`.
        let is_read = unsafe { libc::clock_gettime(self.clock, &mut time) } == 0;
        ensure!(is_read, "its clock cannot be read");
        Ok(Duration::new(time.tv_sec as u64, time.tv_nsec as u32))
    }

    pub fn status(&self) -> Result<Status> {
        let mut bytes = [0; STATUS_BYTES];
        let length = self.status.read_at(&mut bytes, 0)?;
        let text = String::from_utf8_lossy(&bytes[..length]);
        let number = |field: &str| -> Option<u64> {
            let line = text.lines().find_map(|line| line.strip_prefix(field))?;
            line.split_whitespace().next()?.parse().ok()
        };
        Ok(Status {
            threads: number("Threads:").context("its threads are unknown")?,
            peak_kib: number("VmHWM:").context("its memory is unknown")?,
        })
    }
}

impl Running {
    /// Kills the process, and takes the server's report on it. `is_copy` says what kind of report is due.
    pub(super) fn end(&self, resident: &Resident, is_copy: bool) -> Result<()> {
        pidfd_send_signal(&resident.handle, Signal::KILL)?;
        let message = self.control.receive(DEADLINE)?;
        let report = message.and_then(|message| Report::parse(&message.text));
        ensure!(
            report.is_some_and(|report| report.is_copy == is_copy) && self.is_clean()?,
            "its process did not end cleanly"
        );
        Ok(())
    }
}
