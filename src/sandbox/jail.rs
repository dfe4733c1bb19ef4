//! The supervisor's side of a jail.

use std::fs::File;
use std::io::{self, Seek};
use std::os::fd::{AsFd, AsRawFd, OwnedFd};
use std::os::unix::fs::{FileExt, MetadataExt};
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::process::{Child, Command, ExitStatus, Stdio};
use std::time::Duration;

use anyhow::{Context, Result, anyhow, bail, ensure};
use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::fs::{MemfdFlags, memfd_create};
use rustix::net::{AddressFamily, SendFlags, SocketFlags, SocketType, send, socketpair};

use super::keeper::{BEFORE_MAIN, KEEPER_VARIABLE, KeeperSetup};
use super::watch::Watch;
use super::{Isolation, JailConfig, Limits, Server, fd};
use crate::text::{excerpt, to_json};

/// How often a slow run is looked at.
const TICK: Duration = Duration::from_millis(50);
const START_DEADLINE: Duration = Duration::from_secs(120);

/// A file that a run writes, by its descriptor.
#[derive(Clone, Copy)]
pub enum Stream {
    Stdout = 1,
    Stderr = 2,
    Value = fd::VALUE as isize,
    Compiled = fd::COMPILED as isize,
}

#[derive(Clone, Copy, Default)]
pub struct RunRequest<'a> {
    /// For an interpreter. An executable takes only [`super::KEEP_VALUE_STREAM`].
    pub message: &'a str,
    pub program: &'a [u8],
    pub stdin: &'a [u8],
    pub attached: &'a [&'a [u8]],
    /// Less CPU time than the jail's limits allow.
    pub cpu_ms: Option<u64>,
    /// Asked now and then during a slow run. If it says yes, the run ends with an error.
    pub abandon: Option<&'a dyn Fn() -> bool>,
}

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

#[derive(Clone, Copy, Debug)]
pub struct Exit {
    pub end: End,
    pub cpu: Duration,
}

pub struct Jail {
    isolation: Isolation,
    config: JailConfig,
    /// By descriptor, with each one's length when last seen.
    files: Vec<(File, u64)>,
    running: Option<Running>,
}

struct Running {
    keeper: Child,
    control: OwnedFd,
    /// The jail's scratch folder, whose time stays 0 until a program changes it.
    scratch: Option<File>,
    /// With no mounts of its own, a tool's scratch folder is one of the host's.
    host_scratch: Option<tempfile::TempDir>,
}

impl Drop for Running {
    fn drop(&mut self) {
        // Waiting closes the lifeline first, and the keeper leaves only when every process of the jail is gone.
        drop(self.keeper.wait());
    }
}

impl Jail {
    pub(super) fn new(isolation: Isolation, config: JailConfig) -> Result<Self> {
        let file = |_| {
            Ok((
                above_jail_fds(memfd_create("jail", MemfdFlags::CLOEXEC)?)?.into(),
                0,
            ))
        };
        let files = (0..fd::CONTROL)
            .map(file)
            .collect::<io::Result<_>>()
            .context("cannot make the jail's files")?;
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

    /// Builds the jail, unless it is running already.
    pub fn start(&mut self) -> Result<()> {
        if self.running.is_some() {
            return Ok(());
        }
        // What the last run left must not become the new server's idea of where its streams stand.
        (0..self.files.len()).try_for_each(|number| self.fill(number, &[], true))?;
        let needs_folder =
            self.isolation == Isolation::Landlock && matches!(self.config.server, Server::Tool(_));
        let host_scratch = needs_folder.then(tempfile::tempdir).transpose()?;
        let setup = KeeperSetup {
            isolation: self.isolation,
            config: self.config.clone(),
            host_scratch: host_scratch.as_ref().map(|folder| folder.path().to_owned()),
        };
        let (control, far_end) = socketpair(
            AddressFamily::UNIX,
            SocketType::SEQPACKET,
            SocketFlags::CLOEXEC,
            None,
        )?;
        let far_end = above_jail_fds(far_end)?;
        let handed: Vec<_> = self
            .files
            .iter()
            .map(|(file, _)| file.as_raw_fd())
            .chain([far_end.as_raw_fd()])
            .collect();
        let mut command = Command::new("/proc/self/exe");
        command
            .arg0("contestbench-keeper")
            .env_clear()
            .env(KEEPER_VARIABLE, to_json(&setup));
        // Using the hook here makes sure that it is linked into every program that can start a jail.
        std::hint::black_box(&BEFORE_MAIN);
        // In a group of its own, the keeper outlives a Ctrl-C and cleans up after it.
        command.stdin(Stdio::piped()).process_group(0);
        let hand_over = move || {
            for (from, to) in [(0, fd::LIFELINE)]
                .into_iter()
                .chain(handed.iter().copied().zip(0..))
            {
                // SAFETY: `dup2` may be called between fork and exec, and touches only the new process.
                if unsafe { libc::dup2(from, to) } < 0 {
                    return Err(io::Error::last_os_error());
                }
            }
            Ok(())
        };
        // The pipe on which `spawn` hears of a failed exec must not get one of the numbers that are handed over.
        let _placeholders: Vec<_> = (0..=fd::LIFELINE)
            .map(|_| control.try_clone())
            .collect::<io::Result<_>>()?;
        // SAFETY: the closure allocates nothing and takes no lock.
        let keeper = unsafe { command.pre_exec(hand_over) }
            .spawn()
            .context("cannot start the jail's keeper")?;
        drop(far_end);
        let mut running = Running {
            keeper,
            control,
            scratch: None,
            host_scratch,
        };
        match receive(&running.control, START_DEADLINE)?.as_deref() {
            Some("ready") => {}
            Some("") => bail!(
                "the jail's server did not start: {}",
                self.tail(Stream::Stderr, 600)?.trim()
            ),
            Some(cause) => bail!("{cause}"),
            None => bail!("the jail's server did not start within {START_DEADLINE:?}"),
        }
        if self.isolation == Isolation::Namespaces {
            let path = format!("/proc/{}/root{}", running.keeper.id(), super::root::SCRATCH);
            running.scratch = Some(File::open(&path).context(path)?);
            ensure!(running.is_clean()?, "the jail's scratch folder is not new");
        }
        self.running = Some(running);
        Ok(())
    }

    /// Runs one program. An error is the sandbox's fault and never the program's; the next run builds the jail anew.
    pub fn run(&mut self, request: RunRequest) -> Result<Exit> {
        self.start()?;
        let running = self.running.take().context("the jail does not stand")?;
        for number in 0..self.files.len() {
            let attached = number
                .checked_sub(fd::ATTACHED as usize)
                .and_then(|at| request.attached.get(at).copied());
            let content = match number as i32 {
                0 => Some(request.stdin),
                fd::PROGRAM => Some(request.program),
                _ => attached,
            };
            // A program holds the first four and what is attached, and may have moved or changed any of them.
            self.fill(
                number,
                content.unwrap_or_default(),
                number <= Stream::Value as usize || content.is_some(),
            )?;
        }
        let message = format!("{}{}", request.attached.len(), request.message);
        send(&running.control, message.as_bytes(), SendFlags::NOSIGNAL)
            .context("the jail's server is gone")?;

        let mut watch = Watch::new(running.keeper.id());
        let limits = Limits {
            cpu_ms: request.cpu_ms.unwrap_or(self.config.limits.cpu_ms),
            ..self.config.limits
        };
        let report = loop {
            if let Some(report) = receive(&running.control, TICK)? {
                break report;
            }
            ensure!(
                !request.abandon.is_some_and(|abandon| abandon()),
                "the run was abandoned"
            );
            watch.look(TICK);
            if watch.idle > Duration::from_millis(limits.wall_ms) {
                return Ok(Exit {
                    end: End::WallLimit,
                    cpu: watch.cpu,
                });
            }
            if watch.cpu > Duration::from_millis(limits.cpu_ms) {
                watch.kill();
            }
        };
        let exit = self.read_report(&report, limits)?;
        // A jail that cannot be shown to be as new is thrown away.
        if running.is_clean()? {
            self.running = Some(running);
        }
        Ok(exit)
    }

    fn read_report(&mut self, report: &str, limits: Limits) -> Result<Exit> {
        let numbers = report.strip_prefix("done ").map(|rest| {
            rest.split(' ')
                .map(str::parse)
                .collect::<Result<Vec<u64>, _>>()
        });
        let Some(Ok(&[status, micros, peak_kib])) =
            numbers.as_ref().map(|numbers| numbers.as_deref())
        else {
            let cause = if report.is_empty() {
                self.tail(Stream::Stderr, 600)?
            } else {
                report.to_owned()
            };
            bail!("the jail's server failed: {}", cause.trim());
        };
        let (status, cpu) = (
            ExitStatus::from_raw(status as i32),
            Duration::from_micros(micros),
        );
        let mut largest = 0;
        for stream in [
            Stream::Stdout,
            Stream::Stderr,
            Stream::Value,
            Stream::Compiled,
        ] {
            let (file, length) = &mut self.files[stream as usize];
            *length = file.metadata()?.len();
            largest = largest.max(*length);
        }
        let end = match (status.code(), status.signal()) {
            _ if peak_kib > limits.memory_mb << 10 => End::MemoryLimit,
            (_, signal) if largest > limits.output_mb << 20 || signal == Some(libc::SIGXFSZ) => {
                End::OutputLimit
            }
            _ if micros > limits.cpu_ms * 1000 => End::CpuLimit,
            (Some(code), _) => End::Status(code),
            // A program can send no signal, so this one came from the host.
            (_, Some(libc::SIGKILL) | None) => {
                bail!("something outside killed the program; the host may be out of memory")
            }
            (_, Some(signal)) => End::Signal(signal),
        };
        Ok(Exit { end, cpu })
    }

    /// Makes `content` the whole of a file. One that was empty and is not `touched` needs no work.
    fn fill(&mut self, number: usize, content: &[u8], touched: bool) -> io::Result<()> {
        let (file, length) = &mut self.files[number];
        if touched || *length > 0 {
            file.write_all_at(content, 0)?;
            file.set_len(content.len() as u64)?;
            file.rewind()?;
            *length = content.len() as u64;
        }
        Ok(())
    }

    /// What the last run wrote.
    pub fn read(&self, stream: Stream) -> Result<Vec<u8>> {
        self.read_last(stream, u64::MAX)
    }

    /// The end of what the last run wrote, as text of at most about `limit` characters.
    pub fn tail(&self, stream: Stream, limit: usize) -> Result<String> {
        Ok(excerpt(
            &String::from_utf8_lossy(&self.read_last(stream, 1 << 16)?),
            limit,
        ))
    }

    fn read_last(&self, stream: Stream, most: u64) -> Result<Vec<u8>> {
        let file = &self.files[stream as usize].0;
        let length = file.metadata()?.len();
        let mut bytes = vec![0; length.min(most) as usize];
        file.read_exact_at(&mut bytes, length.saturating_sub(most))?;
        Ok(bytes)
    }
}

impl Running {
    fn is_clean(&self) -> io::Result<bool> {
        let unchanged = self
            .scratch
            .as_ref()
            .map(File::metadata)
            .transpose()?
            .is_none_or(|folder| folder.mtime() == 0);
        Ok(unchanged && self.host_scratch.is_none())
    }
}

/// Moves a descriptor clear of the numbers that a jail uses, so that handing them over cannot overwrite one.
fn above_jail_fds(descriptor: OwnedFd) -> io::Result<OwnedFd> {
    Ok(rustix::io::fcntl_dupfd_cloexec(
        &descriptor,
        fd::LIFELINE + 1,
    )?)
}

/// The next message, an empty one if the other side is gone, or `None` after the timeout.
fn receive(control: &impl AsFd, timeout: Duration) -> Result<Option<String>> {
    let timeout = Timespec::try_from(timeout)?;
    if rustix::io::retry_on_intr(|| {
        poll(&mut [PollFd::new(control, PollFlags::IN)], Some(&timeout))
    })? == 0
    {
        return Ok(None);
    }
    let mut message = [0; 2048];
    let length = rustix::io::read(control, &mut message)
        .map_err(|error| anyhow!("the jail's server is gone: {error}"))?;
    Ok(Some(
        String::from_utf8_lossy(&message[..length]).into_owned(),
    ))
}
