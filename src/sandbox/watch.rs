//! The clocks and the memory of a slow run. The wall clock stands still while the program wants a core, because the CPU limit covers
//! that time. So a sleeping program times out, and one that a busy machine starves does not.

use std::fs;
use std::path::Path;
use std::time::{Duration, Instant};

use rustix::process::{Pid, PidfdFlags, Signal, pidfd_open, pidfd_send_signal};

use super::{End, Exit};

/// While the program cannot be seen, the wall clock runs this many times slower. The server may have yet to get a core,
/// or `hidepid` may hide the child. The clock still has to run out in the end.
const UNSEEN_SLOWDOWN: u32 = 4;
/// A run is disturbed if it lasts this many times as long as the program ran and slept, and this margin more.
const DISTURBED_RATIO: f64 = 1.5;
const DISTURBED_MARGIN: Duration = Duration::from_millis(200);

/// The state, in `/proc`, of a thread that has a core or wants one.
const RUNNABLE: char = 'R';
/// The states of a thread that waits for the disk, or that something outside has stopped.
const HELD: [char; 3] = ['D', 'T', 't'];

/// Follows one run through `/proc`.
pub struct Watch {
    keeper: u32,
    /// A child of the server that is not the one to follow.
    loader: Option<u32>,
    /// The program's process, once it has been found.
    child: Option<u32>,
    /// The time that counts against the wall limit.
    pub idle: Duration,
    /// The time for which the host has kept the program from running, other than by giving its core to another.
    pub held: Duration,
    started: Instant,
    /// All the time that has been counted. It falls behind while the whole machine stands still.
    counted: Duration,
    pub cpu: Duration,
    pub resident_bytes: u64,
}

impl Watch {
    pub fn new(keeper: u32, loader: Option<u32>) -> Self {
        Self {
            keeper,
            loader,
            child: None,
            idle: Duration::ZERO,
            held: Duration::ZERO,
            started: Instant::now(),
            counted: Duration::ZERO,
            cpu: Duration::ZERO,
            resident_bytes: 0,
        }
    }

    /// Looks at the program, and counts the `elapsed` time as spent on what it is doing now.
    pub fn look(&mut self, elapsed: Duration) {
        self.counted += elapsed;
        if self.child.is_none() {
            self.child = self.find_child();
        }
        let Some(states) = self.child.and_then(thread_states) else {
            self.child = None;
            self.idle += elapsed / UNSEEN_SLOWDOWN;
            return;
        };
        if !states.contains(&RUNNABLE) {
            if states.iter().any(|state| HELD.contains(state)) {
                self.held += elapsed;
            } else {
                self.idle += elapsed;
            }
        }
        if let Some(child) = self.child
            && let Some(process) = stat(Path::new(&format!("/proc/{child}")))
        {
            let cpu_ms = process.ticks * 1000 / rustix::param::clock_ticks_per_second();
            self.cpu = Duration::from_millis(cpu_ms);
            self.resident_bytes = process.resident_pages * rustix::param::page_size() as u64;
        }
    }

    /// Whether much of the run went on waiting for the host. A virtual machine that is paused may charge the pause to
    /// the program as CPU time.
    fn is_disturbed(&self) -> bool {
        let own = self.counted.min(self.cpu + self.idle);
        self.started.elapsed() > own.mul_f64(DISTURBED_RATIO) + DISTURBED_MARGIN
    }

    /// How the run ended, with what has been seen of it.
    pub fn exit(&self, end: End, cpu: Duration) -> Exit {
        Exit {
            end,
            cpu,
            load_cpu: Duration::ZERO,
            was_disturbed: self.is_disturbed(),
            was_close_to_limit: false,
        }
    }

    /// Ends the program and leaves the jail running. It returns `None` if no signal was sent.
    pub fn kill(&self) -> Option<()> {
        let child = self.child?;
        let handle = pidfd_open(Pid::from_raw(child as i32)?, PidfdFlags::empty()).ok()?;
        // The number may have passed to another process before the handle was taken.
        if self.find_child()? != child {
            return None;
        }
        pidfd_send_signal(handle, Signal::KILL).ok()
    }

    fn find_child(&self) -> Option<u32> {
        let server = *children_of(self.keeper).first()?;
        let mut children = children_of(server).into_iter();
        children.find(|child| Some(*child) != self.loader)
    }
}

fn thread_states(process: u32) -> Option<Vec<char>> {
    let threads = fs::read_dir(format!("/proc/{process}/task")).ok()?;
    let mut states = Vec::new();
    for thread in threads.flatten() {
        if let Some(stat) = stat(&thread.path()) {
            states.push(stat.state);
        }
    }
    Some(states)
}

/// What the `stat` file of a process or a thread says.
struct Stat {
    state: char,
    parent: u32,
    /// CPU time in clock ticks.
    ticks: u64,
    resident_pages: u64,
}

fn stat(process: &Path) -> Option<Stat> {
    // The places of the fields, counted from the one after the name. See proc_pid_stat(5).
    const STATE: usize = 0;
    const PARENT: usize = 1;
    const USER_TICKS: usize = 11;
    const SYSTEM_TICKS: usize = 12;
    const RESIDENT_PAGES: usize = 21;

    let text = fs::read_to_string(process.join("stat")).ok()?;
    // The name, in brackets, may hold anything.
    let (_, after_name) = text.rsplit_once(") ")?;
    let fields: Vec<_> = after_name.split(' ').collect();
    let number = |place: usize| fields.get(place)?.parse::<u64>().ok();
    Some(Stat {
        state: fields.get(STATE)?.parse().ok()?,
        parent: number(PARENT)? as u32,
        ticks: number(USER_TICKS)? + number(SYSTEM_TICKS)?,
        resident_pages: number(RESIDENT_PAGES)?,
    })
}

fn children_of(parent: u32) -> Vec<u32> {
    if let Ok(children) = fs::read_to_string(format!("/proc/{parent}/task/{parent}/children")) {
        return children
            .split(' ')
            .filter_map(|child| child.parse().ok())
            .collect();
    }
    // Not every kernel is built with that file.
    let mut children = Vec::new();
    for process in fs::read_dir("/proc").into_iter().flatten().flatten() {
        if let Some(pid) = process
            .file_name()
            .to_str()
            .and_then(|name| name.parse().ok())
            && stat(&process.path()).is_some_and(|stat| stat.parent == parent)
        {
            children.push(pid);
        }
    }
    children
}
