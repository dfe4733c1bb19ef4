//! The fork server for executables, launchers and tools.
//!
//! [`serve`] forks a child before each run is asked for. The child confines itself further, waits for the supervisor's
//! request, and becomes the program. The server reports on it and on any copies that it makes, and forks the next.

use std::convert::Infallible;
use std::ffi::{CString, c_char};
use std::fs::File;
use std::io::Write;

use anyhow::{Context, Result, bail};
use rustix::io::{FdFlags, fcntl_setfd};
use rustix::process::{DumpableBehavior, Pid, Resource, Rlimit, Signal, WaitOptions};
use seccompiler::BpfProgram;

use super::gate::COPY_FLAGS;
use super::keeper::{close, fail, fork, inherited};
use super::{BECOME_LOADER, KEEP_VALUE_STREAM, SIGNAL_STATUS_BASE, Server, Tool, fd};

/// A list of strings in the form that `execve` takes.
struct ExecList {
    /// Owns the text that `pointers` point into.
    _strings: Vec<CString>,
    /// One for each string, and then a null pointer.
    pointers: Vec<*const c_char>,
}

impl ExecList {
    fn new(texts: impl Iterator<Item = String>) -> Result<Self> {
        let strings: Vec<CString> = texts.map(CString::new).collect::<Result<_, _>>()?;
        let mut pointers: Vec<_> = strings.iter().map(|text| text.as_ptr()).collect();
        pointers.push(std::ptr::null());
        Ok(Self {
            _strings: strings,
            pointers,
        })
    }
}

/// Serves runs until the supervisor leaves.
pub fn serve(
    server: &Server,
    env: &[(&str, &str)],
    cpu_seconds: u64,
    filter: &BpfProgram,
) -> Result<Infallible> {
    let variables = || env.iter().map(|(name, value)| format!("{name}={value}"));
    // Without the second, every copy would resolve the same symbols again.
    let for_loader = [
        format!("CONTESTBENCH_COPY_FLAGS={COPY_FLAGS}"),
        "LD_BIND_NOW=1".to_owned(),
    ];
    let loader_env = ExecList::new(variables().chain(for_loader))?;
    let env = ExecList::new(variables())?;
    rustix::process::set_dumpable_behavior(DumpableBehavior::NotDumpable)?;
    if !matches!(server, Server::Launcher(_)) {
        fcntl_setfd(inherited(fd::PROGRAM), FdFlags::CLOEXEC)?;
    }
    fcntl_setfd(inherited(fd::CONTROL), FdFlags::CLOEXEC)?;

    let run_child = || -> Result<Infallible> {
        confine_child(cpu_seconds, filter)?;
        let is_loader = accept_request()?.contains(BECOME_LOADER);
        start(server, if is_loader { &loader_env } else { &env })
    };
    rustix::io::write(inherited(fd::CONTROL), b"ready")?;
    loop {
        let Some(child) = fork()? else {
            let Err(error) = run_child();
            fail(&error)
        };
        report_until_end_of(child)?;
    }
}

/// Adds the limits that a child has and its server has not.
fn confine_child(cpu_seconds: u64, filter: &BpfProgram) -> Result<()> {
    rustix::process::set_parent_process_death_signal(Some(Signal::KILL))?;
    let cpu_limit = Rlimit {
        current: Some(cpu_seconds),
        maximum: Some(cpu_seconds),
    };
    rustix::process::setrlimit(Resource::Cpu, cpu_limit)?;
    seccompiler::apply_filter(filter).context("seccomp")
}

/// Waits for the supervisor's request, closes the files that this run must not hold, and gives the request's message. If
/// the supervisor has left, the process exits.
fn accept_request() -> Result<String> {
    // A request is one digit, the number of attached files, and then the message.
    let mut request = [0; 3];
    let length = rustix::io::read(inherited(fd::CONTROL), &mut request)?;
    if length == 0 {
        std::process::exit(0);
    }
    let attached_count = i32::from(request[0].saturating_sub(b'0'));
    let message = String::from_utf8_lossy(&request[1..length]).into_owned();
    if !message.contains(KEEP_VALUE_STREAM) {
        close(fd::VALUE);
    }
    close(fd::COMPILED);
    for unused in fd::ATTACHED + attached_count..fd::CONTROL {
        close(unused);
    }
    Ok(message)
}

/// Does what the server's runs are. It returns only on failure.
fn start(server: &Server, env: &ExecList) -> Result<Infallible> {
    // SAFETY: restoring a signal's default action installs no handler.
    unsafe { libc::signal(libc::SIGPIPE, libc::SIG_DFL) };
    match server {
        Server::Executable(arguments) => exec(fd::PROGRAM, "", arguments, env),
        Server::Launcher(command) => exec_command(command, env),
        Server::Tool(tool) => run_tool(tool, env),
        Server::Interpreter(_) => bail!("an interpreter serves its own runs"),
    }
}

fn exec_command(command: &[String], env: &ExecList) -> Result<Infallible> {
    let path = command.first().context("the command is empty")?;
    exec(libc::AT_FDCWD, path, command, env)
        .with_context(|| format!("cannot start {path} in the jail"))
}

/// Becomes the program at `path`, or the one that `descriptor` holds if the path is empty.
fn exec(descriptor: i32, path: &str, arguments: &[String], env: &ExecList) -> Result<Infallible> {
    let path = CString::new(path)?;
    let arguments = ExecList::new(arguments.iter().cloned())?;
    // SAFETY: both lists end with a null pointer, and their strings outlive the call.
    unsafe {
        libc::syscall(
            libc::SYS_execveat,
            descriptor,
            path.as_ptr(),
            arguments.pointers.as_ptr(),
            env.pointers.as_ptr(),
            libc::AT_EMPTY_PATH,
        )
    };
    Err(std::io::Error::last_os_error()).context("exec")
}

/// Tells the supervisor of each process that ends. The copies that a loader makes are children of this process too.
fn report_until_end_of(child: Pid) -> Result<()> {
    loop {
        let mut status = 0;
        // SAFETY: all zeroes is a valid `rusage`, and `wait4` writes only to it and to `status`.
        let (ended, usage) = unsafe {
            let mut usage = std::mem::zeroed::<libc::rusage>();
            (libc::wait4(-1, &mut status, 0, &mut usage), usage)
        };
        if ended < 0 {
            return Err(std::io::Error::last_os_error()).context("wait4");
        }
        let is_child = ended == child.as_raw_pid();
        let kind = if is_child { "done" } else { "copy" };
        let cpu_micros = microseconds(usage.ru_utime) + microseconds(usage.ru_stime);
        let report = format!("{kind} {status} {cpu_micros} {}", usage.ru_maxrss);
        rustix::io::write(inherited(fd::CONTROL), report.as_bytes())?;
        if is_child {
            return Ok(());
        }
    }
}

fn microseconds(time: libc::timeval) -> i64 {
    time.tv_sec * 1_000_000 + time.tv_usec
}

/// Saves the input, runs the tool's commands, and prints what they made. It exits with the status of the first that
/// fails.
fn run_tool(tool: &Tool, env: &ExecList) -> Result<Infallible> {
    let mut input = File::create(&tool.input_file).context("saving the tool's input")?;
    std::io::copy(&mut std::io::stdin(), &mut input).context("saving the tool's input")?;
    drop(input);

    for command in &tool.commands {
        let Some(child) = fork()? else {
            // A command's output is a complaint, whichever stream it is on. Standard output is for what it made.
            // SAFETY: no Rust value owns either descriptor.
            unsafe { libc::dup2(libc::STDERR_FILENO, libc::STDOUT_FILENO) };
            return exec_command(command, env);
        };
        let (_, status) = rustix::process::waitpid(Some(child), WaitOptions::empty())?
            .context("the tool was not waited for")?;
        let signal_status = SIGNAL_STATUS_BASE + status.terminating_signal().unwrap_or(0);
        let exit_status = status.exit_status().unwrap_or(signal_status);
        if exit_status != 0 {
            std::process::exit(exit_status);
        }
    }
    let mut output = File::open(&tool.output_file).context("reading the tool's output")?;
    std::io::copy(&mut output, &mut std::io::stdout())?;
    std::io::stdout().flush()?;
    std::process::exit(0)
}
