//! Runs one program at a time under limits. Knows nothing of problems, and holds the crate's only `unsafe`.
//!
//! A jail is built once and used for many runs. Its processes:
//!
//! | Process | Privileges | Job |
//! |---|---|---|
//! | supervisor ([`Jail`]) | the operator's | fills the files, asks for a run, keeps the CPU and wall clocks |
//! | keeper (`keeper.rs`) | the operator's | this binary again; starts the server, and kills all when the lifeline closes |
//! | server | none: read-only root, Landlock, seccomp | forks a child, waits for it, reports; never reads a program or a test |
//! | child | the server's, less fork and exec | runs one program on one input |
//! | loader (`jail/loader.rs`) | a child's | a child that loads a program, and then copies itself for each input |
//! | copy | a child's | runs the loaded program on one input |
//! | stayer (`jail/staying.rs`) | a child's | a child or a copy that has answered, and takes another input in place of exiting |
//!
//! The descriptors in [`fd`] stay the same from run to run. All but the last two are files in memory, which the
//! supervisor empties and fills between runs. On the control socket, each message is one of:
//!
//! | From | Message | Meaning |
//! |---|---|---|
//! | server | `gate` | it encloses the descriptor of the gate (`gate.rs`) |
//! | server | `ready` | the jail is built |
//! | supervisor | anything | read by the waiting child: run now. An interpreter defines what it says |
//! | server | `done STATUS MICROSECONDS KIB` | the child's wait status, CPU time and peak memory |
//! | server | `copy STATUS MICROSECONDS KIB` | the same for a copy |
//! | any | anything else | set-up failed, and this is why |
//!
//! A child closes the control socket before the program starts, so no program can claim a fault.

mod confine;
mod control;
mod files;
mod gate;
mod jail;
mod keeper;
mod native;
mod read_only;
mod report;
mod root;
mod scratch;
mod seccomp;
mod watch;

use std::ops::RangeInclusive;
use std::path::PathBuf;

use anyhow::{Result, bail};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

pub use files::Stream;
pub use jail::{Jail, RunRequest};
pub use report::{End, Exit};

use crate::text::display_as_serde;

/// The descriptors of a jail. 0, 1 and 2 are the standard streams.
mod fd {
    /// Where a function's value is left.
    pub const VALUE: i32 = 3;
    /// The program: source, bytecode or an executable.
    pub const PROGRAM: i32 = 4;
    /// Where an interpreter leaves the compiled program.
    pub const COMPILED: i32 = 5;
    /// The first of three further files, for a checker.
    pub const ATTACHED: i32 = 6;
    /// The socket between the supervisor and the server.
    pub const CONTROL: i32 = 9;
    /// A pipe from the supervisor. When it closes, the keeper ends the jail.
    pub const LIFELINE: i32 = 10;
}

/// The names under which a program opens [`RunRequest::attached`].
pub const ATTACHED_FILES: [&str; 3] = ["/dev/fd/6", "/dev/fd/7", "/dev/fd/8"];

/// The name under which a [`Server::Launcher`] opens the program.
pub const PROGRAM_FILE: &str = "/dev/fd/4";

/// The request that leaves [`Stream::Value`] open for an executable.
pub const KEEP_VALUE_STREAM: &str = "v";

/// The request that makes an executable a loader. It then has `CONTESTBENCH_COPY_FLAGS` in its environment, which holds
/// the flags of the `clone` that makes a copy. [`KEEP_VALUE_STREAM`] may follow.
pub const BECOME_LOADER: &str = "l";

/// As in a shell, a [`Tool`] whose command a signal has ended exits with this plus the signal's number.
pub const SIGNAL_STATUS_BASE: i32 = 128;

/// Address space beyond the memory limit, for thread stacks that are reserved and never touched.
pub const ADDRESS_SLACK_MB: u64 = 1280;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Isolation {
    /// Its own mounts, processes and network, with seccomp, and Landlock where the kernel has it.
    Namespaces,
    /// Landlock and seccomp alone.
    Landlock,
}

display_as_serde!(Isolation);

/// For one run.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Limits {
    pub cpu_ms: u64,
    /// Time spent neither running nor waiting for a core, so a busy machine adds nothing to it.
    pub wall_ms: u64,
    /// Peak resident memory.
    pub memory_mb: u64,
    /// For each file that the program writes, its standard output among them.
    pub output_mb: u64,
}

impl Limits {
    /// The limits that may be asked for.
    pub const CPU_MS: RangeInclusive<u64> = 10..=3_600_000;
    pub const MEMORY_MB: RangeInclusive<u64> = 32..=1 << 20;
    pub const OUTPUT_MB: RangeInclusive<u64> = 1..=4096;

    pub fn are_allowed(&self) -> bool {
        Self::CPU_MS.contains(&self.cpu_ms)
            && Self::CPU_MS.contains(&self.wall_ms)
            && Self::MEMORY_MB.contains(&self.memory_mb)
            && Self::OUTPUT_MB.contains(&self.output_mb)
    }
}

impl Default for Limits {
    fn default() -> Self {
        Self {
            cpu_ms: 6000,
            wall_ms: 6000,
            memory_mb: 2048,
            output_mb: 64,
        }
    }
}

/// What serves the runs of a jail.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Server {
    /// This command speaks the protocol. It gets four more arguments: the CPU limit in seconds, the seccomp filter
    /// for each child in hex, and the number and flags of the system call with which a loader makes a copy.
    Interpreter(Vec<String>),
    /// Each run's program is an executable, started with these arguments.
    Executable(Vec<String>),
    /// Each run starts this trusted command, which finds its program at [`PROGRAM_FILE`] and may start no other.
    Launcher(Vec<String>),
    /// Each run is made of trusted commands, which may start others.
    Tool(Tool),
}

/// Commands that turn one file into another in the scratch folder. The sandbox moves both files itself, so that a
/// run depends on none of the host's utilities.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Tool {
    /// They run in order, up to the first that fails. Each is a program's full path, and then its arguments.
    pub commands: Vec<Vec<String>>,
    /// The run's standard input is saved under this name before the first command starts.
    pub input_file: String,
    /// If all succeed, this file becomes the run's standard output.
    pub output_file: String,
}

/// What a language's runtime needs of a jail, where languages differ.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Policy {
    /// It may wait on its own descriptors with `epoll`, as an event loop does.
    pub has_event_loop: bool,
    /// It may make a pair of sockets that are joined to each other, and to nothing else.
    pub has_socket_pairs: bool,
    /// The main thread's stack. The C library gives every other thread as much, unless it is asked for less.
    pub stack_mb: u64,
    /// Address space that the runtime reserves and never fills. It comes on top of [`ADDRESS_SLACK_MB`].
    pub reserved_mb: u64,
}

impl Policy {
    /// Cached recursion in CPython takes about a kilobyte of C stack for each level, so the stack is large.
    pub const PLAIN: Self = Self {
        has_event_loop: false,
        has_socket_pairs: false,
        stack_mb: 1024,
        reserved_mb: 0,
    };
}

/// Everything that a jail is built from.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct JailConfig {
    pub server: Server,
    /// What the jail can read, besides the system's libraries.
    pub readable: Vec<PathBuf>,
    pub env: Vec<(String, String)>,
    pub limits: Limits,
    pub policy: Policy,
}

/// No kind of isolation works on this host. It holds the cause for each kind.
#[derive(Debug, thiserror::Error)]
#[error("this host offers no sandbox, so no program can be run. {0}")]
pub struct NoSandbox(String);

/// A way to build jails that works on this host.
#[derive(Clone, Debug)]
pub struct Sandbox {
    pub isolation: Isolation,
    /// Why namespaces are not used, if they were tried.
    pub fallback_cause: Option<String>,
    secrets: Vec<PathBuf>,
}

impl Sandbox {
    /// Takes the strongest isolation that works, or `only` the one named. No jail will show any of `secrets`.
    pub fn detect(only: Option<Isolation>, secrets: &[PathBuf]) -> Result<Self> {
        let secrets: Vec<PathBuf> = secrets
            .iter()
            .filter_map(|path| {
                path.canonicalize()
                    .or_else(|_| std::path::absolute(path))
                    .ok()
            })
            .collect();
        let mut causes = Vec::new();
        for isolation in [Isolation::Namespaces, Isolation::Landlock] {
            if only.is_some_and(|only| only != isolation) {
                continue;
            }
            let sandbox = Self {
                isolation,
                fallback_cause: causes.last().cloned(),
                secrets: secrets.clone(),
            };
            let trial = JailConfig {
                server: Server::Executable(vec![]),
                readable: vec![],
                env: vec![],
                limits: Limits::default(),
                policy: Policy::PLAIN,
            };
            match sandbox.jail(trial)?.start() {
                Ok(()) => return Ok(sandbox),
                Err(error) => causes.push(format!("{isolation}: {error:#}")),
            }
        }
        Err(NoSandbox(causes.join("; ")).into())
    }

    /// A jail that is built on its first run.
    pub fn jail(&self, mut config: JailConfig) -> Result<Jail> {
        config.readable = root::with_system_libraries(&config.readable);
        for path in &config.readable {
            if let Some(secret) = self.secrets.iter().find(|secret| secret.starts_with(path)) {
                bail!(
                    "{} lies inside {}, which programs need to read: move it elsewhere",
                    secret.display(),
                    path.display()
                );
            }
        }
        Jail::new(self.isolation, config)
    }
}
