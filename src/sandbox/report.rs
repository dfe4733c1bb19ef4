//! How a run ended, from what the jail's server says of it.

use std::os::unix::process::ExitStatusExt;
use std::process::ExitStatus;
use std::time::Duration;

use anyhow::{Result, bail};
use rustix::process::{Resource, getrlimit};

use super::Limits;

/// A program can send no signal. These are the ones that it can bring on itself, by a crash, a pipe or a timer.
const OWN_SIGNALS: [i32; 12] = [
    libc::SIGABRT,
    libc::SIGALRM,
    libc::SIGBUS,
    libc::SIGFPE,
    libc::SIGILL,
    libc::SIGPIPE,
    libc::SIGPROF,
    libc::SIGSEGV,
    libc::SIGSYS,
    libc::SIGTRAP,
    libc::SIGVTALRM,
    libc::SIGXCPU,
];
/// The stack that Codeforces gives, which is less than AtCoder's.
const SITE_STACK_MB: u64 = 256;

/// Why a run ended.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum End {
    Status(i32),
    Signal(i32),
    CpuLimit,
    WallLimit,
    MemoryLimit,
    OutputLimit,
}

/// How a run ended, and the CPU time that it took.
#[derive(Clone, Copy, Debug)]
pub struct Exit {
    pub end: End,
    pub cpu: Duration,
    /// The part of that which a loader spent, once for all its copies.
    pub load_cpu: Duration,
    /// The host was busy or stalled during the run, which can also inflate CPU time.
    pub was_disturbed: bool,
    /// It took a little more or a little less CPU time than it may, so another run might end otherwise.
    pub was_close_to_limit: bool,
}

/// What the server says of a child that has ended.
pub struct Report {
    /// The child is a copy that a loader made.
    pub is_copy: bool,
    status: ExitStatus,
    pub cpu: Duration,
    peak_kib: u64,
}

impl Report {
    /// Reads `done` or `copy`, and then `STATUS MICROSECONDS KIB`.
    pub fn parse(message: &str) -> Option<Self> {
        let (is_copy, rest) = match message.split_once(' ')? {
            ("done", rest) => (false, rest),
            ("copy", rest) => (true, rest),
            _ => return None,
        };
        let mut numbers: Vec<u64> = Vec::new();
        for word in rest.split(' ') {
            numbers.push(word.parse().ok()?);
        }
        let [status, cpu_micros, peak_kib] = numbers[..] else {
            return None;
        };
        Some(Self {
            is_copy,
            status: ExitStatus::from_raw(status as i32),
            cpu: Duration::from_micros(cpu_micros),
            peak_kib,
        })
    }

    /// For a process that has answered, and lives on.
    pub fn of_success(cpu: Duration, peak_kib: u64) -> Self {
        Self {
            is_copy: false,
            status: ExitStatus::default(),
            cpu,
            peak_kib,
        }
    }

    /// Why the run ended. A limit that was passed counts before the program's own status.
    pub fn end(&self, largest_output: u64, limits: Limits) -> Result<End> {
        let signal = self.status.signal();
        if self.peak_kib > limits.memory_mb << 10 {
            return Ok(End::MemoryLimit);
        }
        if largest_output > limits.output_mb << 20 || signal == Some(libc::SIGXFSZ) {
            return Ok(End::OutputLimit);
        }
        if self.cpu > Duration::from_millis(limits.cpu_ms) {
            return Ok(End::CpuLimit);
        }
        if let Some(code) = self.status.code() {
            return Ok(End::Status(code));
        }
        let Some(signal) = signal.filter(|signal| OWN_SIGNALS.contains(signal)) else {
            bail!("something outside killed the program; the host may be out of memory");
        };
        if signal == libc::SIGSEGV
            && let Some(allowed) = getrlimit(Resource::Stack).maximum
            && allowed < SITE_STACK_MB << 20
        {
            bail!(
                "the program crashed, perhaps because the hard ulimit on the stack is {} MiB, and contest sites give \
                 {SITE_STACK_MB} or more",
                allowed >> 20
            );
        }
        Ok(End::Signal(signal))
    }
}
