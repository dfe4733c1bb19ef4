//! The supervisor's side of a jail.
//!
//! A [`Jail`] owns the files in memory that its programs read and write, and starts its keeper when first needed. For
//! each [`RunRequest`] it fills the files, starts the run, and `follow`s it to an [`Exit`]. The caller then reads each
//! [`Stream`] that it wants. A run is in a new child of the server, in a copy that a `loader` makes, or in a process
//! that is `staying` after an earlier run.

mod follow;
mod loader;
mod resident;
mod staying;

use std::io;
use std::os::fd::{AsFd, AsRawFd, OwnedFd, RawFd};
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::time::Duration;

use anyhow::{Context, Result, bail};

use super::control::Control;
use super::files::{Files, Stream};
use super::gate::{self, Gate};
use super::keeper::{BEFORE_MAIN, KEEPER_VARIABLE, KeeperSetup};
use super::report::{Exit, Report};
use super::scratch::Scratch;
use super::{Isolation, JailConfig, Limits, Server, fd};
use crate::text::to_json;
use loader::Loader;
use staying::Stayer;

/// How often a slow run is looked at.
const TICK: Duration = Duration::from_millis(50);
const START_DEADLINE: Duration = Duration::from_secs(120);
/// How many characters of a failed server's standard error go into the error message.
const SERVER_ERROR_LENGTH: usize = 600;

/// One program with its input.
#[derive(Clone, Copy, Default)]
pub struct RunRequest<'a> {
    /// What the waiting child is told. An interpreter defines its own messages, and an executable takes
    /// [`super::KEEP_VALUE_STREAM`] and [`super::BECOME_LOADER`].
    pub message: &'a str,
    pub program: &'a [u8],
    pub stdin: &'a [u8],
    /// Further files, which the program opens as [`super::ATTACHED_FILES`].
    pub attached: &'a [&'a [u8]],
    /// Limits for this run alone. They may give it less time than the jail's, and are otherwise the same.
    pub limits: Option<Limits>,
    /// Its process may stay for another input.
    pub may_stay: bool,
    /// Asked now and then during a slow run. If it says yes, the run ends with an error.
    pub abandon: Option<&'a dyn Fn() -> bool>,
}

impl RunRequest<'_> {
    pub fn is_abandoned(&self) -> bool {
        self.abandon.is_some_and(|abandon| abandon())
    }
}

/// A confined place in which programs run one after another.
pub struct Jail {
    isolation: Isolation,
    config: JailConfig,
    files: Files,
    running: Option<Running>,
}

/// The processes of a jail that has been started. Dropping it ends them.
struct Running {
    keeper: Child,
    control: Control,
    /// Only the jail of an interpreter or of executables has one, and only on a host that allows it.
    gate: Option<Gate>,
    loader: Option<Loader>,
    /// If there is a loader, this is a copy of it.
    stayer: Option<Stayer>,
    /// It is missing only while a jail that mounts its own is starting.
    scratch: Option<Scratch>,
}

impl Drop for Running {
    fn drop(&mut self) {
        let lifeline = self.keeper.stdin.take();
        drop(lifeline);
        // Under gVisor a child that is forked just as its server is killed lives on, and waits for a request.
        self.control.hang_up();
        // The keeper leaves only when every process of the jail is gone.
        drop(self.keeper.wait());
    }
}

impl Jail {
    pub(super) fn new(isolation: Isolation, config: JailConfig) -> Result<Self> {
        let files = Files::new().context("cannot make the jail's files")?;
        Ok(Self {
            isolation,
            config,
            files,
            running: None,
        })
    }

    pub fn server(&self) -> &Server {
        &self.config.server
    }

    /// Whether `/tmp` leads to the scratch folder. That takes mounts of the jail's own, and no runtime under `/tmp`.
    pub fn has_tmp(&self) -> bool {
        let mut readable = self.config.readable.iter();
        self.isolation == Isolation::Namespaces && !readable.any(|path| path.starts_with("/tmp"))
    }

    /// Builds the jail, unless it is running already.
    pub fn start(&mut self) -> Result<()> {
        if self.running.is_some() {
            return Ok(());
        }
        // The new server must find every stream empty and at its start, whatever the last run left.
        self.files.empty_all()?;
        let scratch = match self.isolation {
            Isolation::Landlock => Some(Scratch::on_host()?),
            Isolation::Namespaces => None,
        };
        let setup = KeeperSetup {
            isolation: self.isolation,
            config: self.config.clone(),
            host_scratch: scratch
                .as_ref()
                .and_then(Scratch::host_path)
                .map(Path::to_owned),
        };
        let (control, far_end) = Control::pair()?;
        // The pipe on which `spawn` hears of a failed exec must not get one of the numbers that are handed over.
        let _placeholders: Vec<_> = (0..=fd::LIFELINE)
            .map(|_| control.as_fd().try_clone_to_owned())
            .collect::<io::Result<_>>()?;
        let keeper = self.spawn_keeper(&setup, &far_end)?;
        drop(far_end);
        let mut running = Running {
            keeper,
            control,
            gate: None,
            loader: None,
            stayer: None,
            scratch,
        };
        self.wait_until_ready(&mut running)?;
        if self.isolation == Isolation::Namespaces {
            running.scratch = Some(Scratch::in_jail(running.keeper.id())?);
        }
        self.running = Some(running);
        Ok(())
    }

    /// Starts this executable again as a keeper, with the descriptors in [`fd`]. `control` is the jail's end of the
    /// control socket.
    fn spawn_keeper(&self, setup: &KeeperSetup, control: &OwnedFd) -> Result<Child> {
        let mut handed = self.files.descriptors();
        handed.push(control.as_raw_fd());

        let mut command = Command::new("/proc/self/exe");
        command
            .arg0("contestbench-keeper")
            .env_clear()
            .env(KEEPER_VARIABLE, to_json(setup));
        // Using the hook here makes sure that it is linked into every program that can start a jail.
        std::hint::black_box(&BEFORE_MAIN);
        // In a group of its own, the keeper outlives a Ctrl-C and cleans up after it.
        command.stdin(Stdio::piped()).process_group(0);
        let hand_over = move || {
            let duplicate = |from: RawFd, to: RawFd| {
                // SAFETY: `dup2` may be called between fork and exec, and touches only the new process.
                if unsafe { libc::dup2(from, to) } < 0 {
                    return Err(io::Error::last_os_error());
                }
                Ok(())
            };
            // The piped standard input becomes the lifeline, before the first file takes its number.
            duplicate(libc::STDIN_FILENO, fd::LIFELINE)?;
            for (from, to) in handed.iter().zip(0..) {
                duplicate(*from, to)?;
            }
            Ok(())
        };
        // SAFETY: the closure allocates nothing and takes no lock.
        unsafe { command.pre_exec(hand_over) }
            .spawn()
            .context("cannot start the jail's keeper")
    }

    fn wait_until_ready(&self, running: &mut Running) -> Result<()> {
        loop {
            let Some(message) = running.control.receive(START_DEADLINE)? else {
                bail!("the jail's server did not start within {START_DEADLINE:?}");
            };
            match message.text.as_str() {
                "ready" => return Ok(()),
                gate::MESSAGE => running.gate = message.descriptor.map(Gate::new),
                "" => bail!(
                    "the jail's server did not start: {}",
                    self.tail(Stream::Stderr, SERVER_ERROR_LENGTH)?.trim()
                ),
                cause => bail!("{cause}"),
            }
        }
    }

    /// Runs a program in a new process. An error is the sandbox's fault and never the program's; the next run builds
    /// the jail anew.
    pub fn run(&mut self, request: RunRequest) -> Result<Exit> {
        let running = self.begin(&request)?;
        self.follow(running, &request, None)
    }

    /// Whether a loader or a stayer waits here for another input.
    pub fn holds_program(&self) -> bool {
        self.has_loader() || self.has_stayer()
    }

    /// Ends every process that holds a program.
    pub fn unload(&mut self) {
        self.end_stayer();
        self.end_loader();
    }

    /// The most memory that those processes have had.
    pub fn held_mb(&self) -> u64 {
        let Some(running) = &self.running else {
            return 0;
        };
        let of_loader = running.loader.as_ref().map_or(0, |loader| loader.peak_kib);
        let of_stayer = running.stayer.as_ref().map_or(0, |stayer| stayer.peak_kib);
        (of_loader + of_stayer) >> 10
    }

    /// Hands the request to the server's waiting child. The caller gets the jail's processes, which end unless it puts
    /// them back, so no early return can leave a program running.
    fn begin(&mut self, request: &RunRequest) -> Result<Running> {
        self.unload();
        self.start()?;
        let running = self.running.take().context("the jail does not stand")?;
        self.files.fill(request)?;
        let message = format!("{}{}", request.attached.len(), request.message);
        running.control.send(&message)?;
        Ok(running)
    }

    fn limits_of(&self, request: &RunRequest) -> Limits {
        request.limits.unwrap_or(self.config.limits)
    }

    fn parse_report(&self, message: &str) -> Result<Report> {
        if let Some(report) = Report::parse(message) {
            return Ok(report);
        }
        let cause = if message.is_empty() {
            self.tail(Stream::Stderr, SERVER_ERROR_LENGTH)?
        } else {
            message.to_owned()
        };
        bail!("the jail's server failed: {}", cause.trim());
    }

    /// What the last run wrote.
    pub fn read(&self, stream: Stream) -> Result<Vec<u8>> {
        self.files.read(stream)
    }

    /// The end of what the last run wrote, as text of at most about `limit` characters.
    pub fn tail(&self, stream: Stream, limit: usize) -> Result<String> {
        self.files.tail(stream, limit)
    }
}

impl Running {
    fn gate(&self) -> Result<&Gate> {
        self.gate.as_ref().context("the jail has no gate")
    }

    /// Whether no program has left anything behind.
    fn is_clean(&self) -> io::Result<bool> {
        self.scratch.as_ref().map_or(Ok(true), Scratch::is_new)
    }
}
