//! The keeper: a fresh, single-threaded process that starts a jail's server and outlives everything in the jail.

use std::convert::Infallible;
use std::os::fd::BorrowedFd;
use std::os::unix::process::CommandExt;
use std::path::PathBuf;
use std::process::Command;

use anyhow::{Context, Result};
use rustix::process::{Pid, Signal, WaitOptions};
use serde::{Deserialize, Serialize};

use super::confine::{self, Identity};
use super::{Isolation, JailConfig, Server, fd, gate, native, scratch, seccomp};

/// A process that starts with this variable set becomes a keeper. Its value is the [`KeeperSetup`] in JSON.
pub(super) const KEEPER_VARIABLE: &str = "CONTESTBENCH_KEEPER_SETUP";

/// A keeper is the running executable started again, and that may be any program that uses this library, or its test
/// harness. The loader calls the functions in `.init_array` before `main`, so such a program needs no set-up, and its
/// `main` never runs in a keeper. The number puts this before the program's other start-up functions.
#[used]
// SAFETY: the section holds pointers to C functions, and this one ignores the arguments that the loader passes.
#[unsafe(link_section = ".init_array.00101")]
pub(super) static BEFORE_MAIN: extern "C" fn() = become_keeper_if_asked;

#[derive(Serialize, Deserialize)]
pub(super) struct KeeperSetup {
    pub isolation: Isolation,
    pub config: JailConfig,
    /// Under Landlock a jail has no mounts of its own, so it gets a temporary folder of the host's.
    pub host_scratch: Option<PathBuf>,
}

/// Returns at once in an ordinary process, and never in a keeper.
extern "C" fn become_keeper_if_asked() {
    let Ok(setup) = std::env::var(KEEPER_VARIABLE) else {
        return;
    };
    // SAFETY: `getauxval` only reads what the kernel gave the process.
    let is_setuid = unsafe { libc::getauxval(libc::AT_SECURE) } != 0;
    // Such a program must not take orders from its environment. Nor may it go on to `main`, which would start a jail again.
    if is_setuid {
        fail(&anyhow::anyhow!(
            "a program that is setuid, setgid or has file capabilities cannot start a sandbox"
        ));
    }
    // SAFETY: ignoring a signal installs no handler. Rust's own start-up, which has not run, does the same.
    unsafe { libc::signal(libc::SIGPIPE, libc::SIG_IGN) };
    match watch_over(&setup) {
        Ok(()) => std::process::exit(0),
        Err(error) => fail(&error),
    }
}

/// The whole life of a keeper process, which must have one thread.
fn watch_over(setup: &str) -> Result<()> {
    let setup: &KeeperSetup = &serde_json::from_str(setup)?;
    // A shared library's start-up code runs even before the keeper's. Forking is safe only if it started no thread.
    anyhow::ensure!(
        std::fs::read_dir("/proc/self/task")?.count() == 1,
        "a library of this program starts a thread before main, so the program cannot start a sandbox"
    );
    close_foreign_descriptors()?;
    let identity = Identity::choose(setup)?;
    if setup.isolation == Isolation::Namespaces {
        confine::enter_namespaces(&identity)?;
    }
    rustix::process::set_child_subreaper(Some(rustix::process::getpid()))?;
    let Some(server) = fork()? else {
        let Err(error) = serve(setup, &identity);
        fail(&error)
    };
    close(fd::CONTROL);
    wait_for_lifeline_to_close();
    end_the_jail(server);
    // The supervisor cannot do this if it has been killed.
    if let Some(folder) = &setup.host_scratch {
        scratch::remove(folder)?;
    }
    Ok(())
}

/// What the operator's shell left open must not reach a program.
fn close_foreign_descriptors() -> Result<()> {
    // The list is finished before anything is closed, because reading it takes a descriptor too.
    let open: Vec<i32> = std::fs::read_dir("/proc/self/fd")?
        .flatten()
        .filter_map(|entry| entry.file_name().to_str()?.parse().ok())
        .collect();
    for number in open {
        if number > fd::LIFELINE {
            close(number);
        }
    }
    Ok(())
}

/// Returns when the supervisor has dropped the jail, or has died.
fn wait_for_lifeline_to_close() {
    loop {
        let read =
            rustix::io::retry_on_intr(|| rustix::io::read(inherited(fd::LIFELINE), &mut [0]));
        if matches!(read, Ok(0) | Err(_)) {
            return;
        }
    }
}

/// Kills every process of the jail, and waits until none is left.
fn end_the_jail(server: Pid) {
    // The first kill is for a server that has no group yet. Nothing in the jail can leave that group.
    let _ = rustix::process::kill_process(server, Signal::KILL);
    let _ = rustix::process::kill_process_group(server, Signal::KILL);
    while rustix::io::retry_on_intr(|| rustix::process::wait(WaitOptions::empty())).is_ok() {}
}

/// Confines the keeper's child and makes it the jail's server. It returns only on failure.
fn serve(setup: &KeeperSetup, identity: &Identity) -> Result<Infallible> {
    close(fd::LIFELINE);
    let config = &setup.config;
    let confined = confine::confine(setup, identity)?;
    let child_filter = seccomp::for_child(&config.server, confined.has_gate)?;
    let scratch = confined.working_folder.display().to_string();
    let mut env = vec![
        ("LANG", "C.UTF-8"),
        ("TZ", "UTC"),
        ("HOME", &scratch),
        ("TMPDIR", &scratch),
    ];
    for (name, value) in &config.env {
        env.push((name, value));
    }
    // The supervisor's watch enforces the CPU limit. The kernel's limit is only a backstop and is twice as high, because
    // the kernel counts in ticks, which a busy machine inflates.
    let cpu_seconds = (config.limits.cpu_ms * 2).div_ceil(1000);
    match &config.server {
        Server::Interpreter(command) => {
            let (program, arguments) = command
                .split_first()
                .context("the interpreter's command is empty")?;
            let jail_arguments = [
                cpu_seconds.to_string(),
                seccomp::to_hex(&child_filter),
                libc::SYS_clone.to_string(),
                gate::COPY_FLAGS.to_string(),
            ];
            let error = Command::new(program)
                .args(arguments)
                .args(jail_arguments)
                .env_clear()
                .envs(env)
                .exec();
            Err(error).with_context(|| format!("cannot start {program} in the jail"))
        }
        server => native::serve(server, &env, cpu_seconds, &child_filter),
    }
}

/// The child's pid in the parent, and `None` in the child.
pub(super) fn fork() -> Result<Option<Pid>> {
    // SAFETY: the keeper and its descendants have one thread, so the child inherits no held lock.
    match unsafe { libc::fork() } {
        -1 => Err(std::io::Error::last_os_error()).context("fork"),
        pid => Ok(Pid::from_raw(pid)),
    }
}

/// One of the descriptors in [`fd`].
pub(super) fn inherited(number: i32) -> BorrowedFd<'static> {
    // SAFETY: the supervisor opened it, and no process uses one after closing it.
    unsafe { BorrowedFd::borrow_raw(number) }
}

pub(super) fn close(number: i32) {
    // SAFETY: no Rust value owns an inherited descriptor.
    unsafe { libc::close(number) };
}

/// Tells the supervisor which step of the set-up failed, and ends the process.
pub(super) fn fail(error: &anyhow::Error) -> ! {
    let _ = rustix::io::write(inherited(fd::CONTROL), format!("{error:#}").as_bytes());
    std::process::exit(1)
}
