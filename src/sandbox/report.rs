//! How a run ended, from what the jail's server says of it.

use std::os::unix::process::ExitStatusExt;
use std::process::ExitStatus;
use std::time::Duration;

use anyhow::{Result, bail};

use super::Limits;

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
}

/// What the server says of a child that has ended.
pub struct Report {
    /// The child is a copy that a loader made.
    pub is_copy: bool,
    status: ExitStatus,
    pub cpu_micros: u64,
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
            cpu_micros,
            peak_kib,
        })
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
        if self.cpu_micros > limits.cpu_ms * 1000 {
            return Ok(End::CpuLimit);
        }
        if let Some(code) = self.status.code() {
            return Ok(End::Status(code));
        }
        match signal {
            // A program can send no signal, so this one came from the host.
            Some(libc::SIGKILL) | None => {
                bail!("something outside killed the program; the host may be out of memory")
            }
            Some(signal) => Ok(End::Signal(signal)),
        }
    }
}
