//! The clocks of a slow run. The wall clock stands still while the program wants a core, because the CPU limit covers
//! that time. So a sleeping program times out, and one that a busy machine starves does not.

use std::fs;
use std::path::Path;
use std::time::Duration;

use rustix::process::{Pid, PidfdFlags, Signal, pidfd_open, pidfd_send_signal};

pub struct Watch {
    keeper: u32,
    child: Option<u32>,
    pub idle: Duration,
    pub cpu: Duration,
}

impl Watch {
    pub fn new(keeper: u32) -> Self {
        Self {
            keeper,
            child: None,
            idle: Duration::ZERO,
            cpu: Duration::ZERO,
        }
    }

    /// Looks at the program, and books the `elapsed` time by what it is doing now.
    pub fn look(&mut self, elapsed: Duration) {
        self.child = self.child.or_else(|| child_of(child_of(self.keeper)?));
        let threads = self
            .child
            .and_then(|child| fs::read_dir(format!("/proc/{child}/task")).ok());
        let Some(threads) = threads else {
            // The server has yet to get a core, or `hidepid` hides the child. The clock still has to run out.
            self.child = None;
            self.idle += elapsed / 4;
            return;
        };
        let states: Vec<_> = threads
            .flatten()
            .filter_map(|thread| Some(stat(&thread.path())?.state))
            .collect();
        if !states.contains(&'R') {
            // Waiting for the disk is the machine's doing too, but no other limit would end it.
            self.idle += if states.contains(&'D') {
                elapsed / 10
            } else {
                elapsed
            };
        }
        if let Some(process) = self
            .child
            .and_then(|child| stat(Path::new(&format!("/proc/{child}"))))
        {
            self.cpu = Duration::from_millis(
                process.ticks * 1000 / rustix::param::clock_ticks_per_second(),
            );
        }
    }

    /// Ends the program and leaves the jail standing.
    pub fn kill(&self) -> Option<()> {
        let child = self.child?;
        let handle = pidfd_open(Pid::from_raw(child as i32)?, PidfdFlags::empty()).ok()?;
        // The number may have passed to another process before the handle was taken.
        (child_of(child_of(self.keeper)?)? == child)
            .then(|| pidfd_send_signal(handle, Signal::KILL).ok())?
    }
}

struct Stat {
    state: char,
    parent: u32,
    ticks: u64,
}

fn stat(process: &Path) -> Option<Stat> {
    let text = fs::read_to_string(process.join("stat")).ok()?;
    // The name, in brackets, may hold anything.
    let fields: Vec<_> = text.rsplit_once(") ")?.1.split(' ').collect();
    let number = |at: usize| fields.get(at)?.parse::<u64>().ok();
    Some(Stat {
        state: fields.first()?.parse().ok()?,
        parent: number(1)? as u32,
        ticks: number(11)? + number(12)?,
    })
}

fn child_of(parent: u32) -> Option<u32> {
    if let Ok(children) = fs::read_to_string(format!("/proc/{parent}/task/{parent}/children")) {
        return children.split(' ').next()?.parse().ok();
    }
    // Not every kernel is built with that file.
    fs::read_dir("/proc").ok()?.flatten().find_map(|process| {
        let pid = process.file_name().to_str()?.parse().ok()?;
        (stat(&process.path())?.parent == parent).then_some(pid)
    })
}
