//! The fork server for executables and tools.

use std::convert::Infallible;
use std::ffi::CString;
use std::fs::File;
use std::io::Write;

use anyhow::{Context, Result};
use rustix::io::{FdFlags, fcntl_setfd};
use rustix::process::{DumpableBehavior, Resource, Rlimit, Signal, WaitOptions};
use seccompiler::BpfProgram;

use super::keeper::{close, fail, fork, inherited};
use super::{KEEP_VALUE_STREAM, Tool, fd};

/// Serves runs of `tool`, or of the executable in the program file, until the supervisor leaves.
pub fn serve(
    tool: Option<&Tool>,
    arguments: &[String],
    env: &[(&str, &str)],
    cpu_seconds: u64,
    filter: &BpfProgram,
) -> Result<Infallible> {
    let arguments = arguments
        .iter()
        .map(|text| CString::new(text.as_str()))
        .collect::<Result<Vec<_>, _>>()?;
    let env = env
        .iter()
        .map(|(name, value)| CString::new(format!("{name}={value}")))
        .collect::<Result<Vec<_>, _>>()?;
    let pointers = |texts: &[CString]| {
        texts
            .iter()
            .map(|text| text.as_ptr())
            .chain([std::ptr::null()])
            .collect::<Vec<_>>()
    };
    let (argv, envp) = (pointers(&arguments), pointers(&env));
    rustix::process::set_dumpable_behavior(DumpableBehavior::NotDumpable)?;
    fcntl_setfd(inherited(fd::PROGRAM), FdFlags::CLOEXEC)?;
    fcntl_setfd(inherited(fd::CONTROL), FdFlags::CLOEXEC)?;

    let run = || -> Result<Infallible> {
        rustix::process::set_parent_process_death_signal(Some(Signal::KILL))?;
        rustix::process::setrlimit(
            Resource::Cpu,
            Rlimit {
                current: Some(cpu_seconds),
                maximum: Some(cpu_seconds),
            },
        )?;
        seccompiler::apply_filter(filter).context("seccomp")?;
        let mut request = [0; 2];
        if rustix::io::read(inherited(fd::CONTROL), &mut request)? == 0 {
            std::process::exit(0);
        }
        let attached = i32::from(request[0].saturating_sub(b'0'));
        if request[1..] != *KEEP_VALUE_STREAM.as_bytes() {
            close(fd::VALUE);
        }
        [fd::COMPILED]
            .into_iter()
            .chain(fd::ATTACHED + attached..fd::CONTROL)
            .for_each(close);
        // SAFETY: restoring a signal's default action installs no handler.
        unsafe { libc::signal(libc::SIGPIPE, libc::SIG_DFL) };
        if let Some(tool) = tool {
            return run_tool(tool, || {
                // SAFETY: both lists end with a null pointer, and their strings outlive the call.
                unsafe { libc::syscall(libc::SYS_execve, argv[0], argv.as_ptr(), envp.as_ptr()) };
            });
        }
        // SAFETY: both lists end with a null pointer, and their strings outlive the call.
        unsafe {
            libc::syscall(
                libc::SYS_execveat,
                fd::PROGRAM,
                c"".as_ptr(),
                argv.as_ptr(),
                envp.as_ptr(),
                libc::AT_EMPTY_PATH,
            )
        };
        Err(std::io::Error::last_os_error()).context("exec")
    };

    let mut report = "ready".to_owned();
    loop {
        rustix::io::write(inherited(fd::CONTROL), report.as_bytes())?;
        let Some(child) = fork()? else {
            let Err(error) = run();
            fail(&error)
        };
        let mut status = 0;
        // SAFETY: all zeroes is a valid `rusage`, and `wait4` writes only to it and to `status`.
        let usage = unsafe {
            let mut usage = std::mem::zeroed::<libc::rusage>();
            if libc::wait4(child.as_raw_pid(), &mut status, 0, &mut usage) < 0 {
                return Err(std::io::Error::last_os_error()).context("wait4");
            }
            usage
        };
        let micros: i64 = [usage.ru_utime, usage.ru_stime]
            .iter()
            .map(|time| time.tv_sec * 1_000_000 + time.tv_usec)
            .sum();
        report = format!("done {status} {micros} {}", usage.ru_maxrss);
    }
}

/// Saves the input, runs the tool, prints what it made, and exits with the tool's status.
/// `exec` replaces the calling process with the tool, and returns only if that failed.
fn run_tool(tool: &Tool, exec: impl FnOnce()) -> Result<Infallible> {
    let mut input = File::create(&tool.input_file).context("saving the tool's input")?;
    std::io::copy(&mut std::io::stdin(), &mut input).context("saving the tool's input")?;
    drop(input);

    let Some(child) = fork()? else {
        exec();
        return Err(std::io::Error::last_os_error()).context("exec");
    };
    let (_, status) = rustix::process::waitpid(Some(child), WaitOptions::empty())?
        .context("the tool was not waited for")?;
    // A shell reports a signal in the same way.
    let signal_status = 128 + status.terminating_signal().unwrap_or(0);
    let exit_status = status.exit_status().unwrap_or(signal_status);

    if exit_status == 0 {
        let mut output = File::open(&tool.output_file).context("reading the tool's output")?;
        std::io::copy(&mut output, &mut std::io::stdout())?;
        std::io::stdout().flush()?;
    }
    std::process::exit(exit_status)
}
