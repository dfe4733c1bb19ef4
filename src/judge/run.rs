//! One run of one program: starting it in a jail, and saying how it ended.

use std::time::Duration;

use anyhow::Result;
use serde_json::json;

use super::compiling::compile;
use super::host::Host;
use super::input;
use super::jails::{Jails, Purpose};
use super::{Process, Program, Verdict};
use crate::language::{Function, Language};
use crate::sandbox::{
    ATTACHED_FILES, End, Exit, Jail, KEEP_VALUE_STREAM, Limits, RunRequest, Server, Stream,
};

/// How much of the end of a program's standard error is kept, in characters.
const ERROR_CHARACTERS: usize = 600;
/// How much of it is searched for word that memory ran out. A long trace of the stack can follow that.
const SEARCHED_CHARACTERS: usize = 1 << 16;

/// How a program is started.
#[derive(Clone, Copy)]
pub(super) enum Call<'a> {
    /// It reads standard input and prints its answer.
    Script(Limits),
    /// Its function is called with the input's lines as arguments.
    Function(&'a Function, Limits),
    /// It gets the names of three files as arguments, and answers with its exit status.
    Checker,
}

/// One run, before any comparison with an expected answer.
pub struct Run {
    /// What it printed or returned.
    pub result: Result<Vec<u8>, RunFailure>,
    pub cpu: Duration,
    /// The part of that which went on loading the program once for many runs.
    pub load_cpu: Duration,
    /// The end of the standard error of a program that exited with status 0, as one does whose thread has crashed.
    pub stderr: String,
    /// It ran out of time while the host was busy or stalled, so it might not on another try.
    pub is_unlucky: bool,
    /// Another try might fall on the other side of its limit on CPU time.
    pub is_close_to_limit: bool,
    pub process: Process,
}

pub struct RunFailure {
    pub verdict: Verdict,
    /// The end of what the program or the compiler said.
    pub error: String,
    /// Set if the program ran and exited by itself.
    pub exit_status: Option<i32>,
}

impl<'a> Call<'a> {
    pub fn of(function: Option<&'a Function>, limits: Limits) -> Self {
        match function {
            Some(function) => Self::Function(function, limits),
            None => Self::Script(limits),
        }
    }

    fn function(self) -> Option<&'a Function> {
        match self {
            Self::Function(function, _) => Some(function),
            _ => None,
        }
    }

    /// A checker has those of its jail.
    pub fn limits(self) -> Option<Limits> {
        match self {
            Self::Script(limits) | Self::Function(_, limits) => Some(limits),
            Self::Checker => None,
        }
    }

    pub fn purpose(self) -> Purpose {
        self.limits().map_or(Purpose::Checker, Purpose::for_run)
    }

    /// Leaves in the request only the files that this run reads. A test comes with its input, and with its decoded
    /// arguments as an attached file. An interpreter that calls a function needs that file, even if it is empty.
    pub fn with_needed_files<'r>(self, server: &Server, request: RunRequest<'r>) -> RunRequest<'r> {
        match (self, server, request.attached) {
            (Self::Checker, ..) => request,
            (Self::Function(..), Server::Interpreter(_), [] | [[]]) => RunRequest {
                attached: &[b""],
                ..request
            },
            (Self::Function(..), Server::Interpreter(_), _) => RunRequest {
                stdin: b"",
                ..request
            },
            _ => RunRequest {
                attached: &[],
                ..request
            },
        }
    }

    /// What the jail's server is told. An interpreter first reads `c` for compiled code, or `s` for source.
    fn message(self, server: &Server, is_compiled: bool) -> String {
        if !matches!(server, Server::Interpreter(_)) {
            let message = if self.function().is_some() {
                KEEP_VALUE_STREAM
            } else {
                ""
            };
            return message.to_owned();
        }
        let form = if is_compiled { "c" } else { "s" };
        match self {
            Self::Script(_) => form.to_owned(),
            Self::Function(function, _) => format!("{form}{}", json!({ "function": function })),
            Self::Checker => format!("{form}{}", json!({ "argv": ATTACHED_FILES })),
        }
    }
}

impl Run {
    pub fn cpu_after_loading(&self) -> Duration {
        self.cpu.saturating_sub(self.load_cpu)
    }

    /// `None` if it gave an answer, which may still be wrong.
    pub fn verdict(&self) -> Option<Verdict> {
        self.result.as_ref().err().map(|failure| failure.verdict)
    }

    fn compile_error(error: String, cpu: Duration) -> Self {
        let failure = RunFailure {
            verdict: Verdict::CompileError,
            error,
            exit_status: None,
        };
        Self {
            result: Err(failure),
            cpu,
            load_cpu: Duration::ZERO,
            stderr: String::new(),
            is_unlucky: false,
            is_close_to_limit: false,
            process: Process::New,
        }
    }
}

/// A run in a new process. An error is the sandbox's fault, and never the program's.
pub(super) fn run_once(
    host: &Host,
    jails: &mut Jails,
    program: &Program,
    call: Call,
    request: RunRequest,
) -> Result<Run> {
    compile(host, jails, program, call.function(), request.abandon)?;
    let compiled = match program.compiled.get() {
        Some(Err(error)) => return Ok(Run::compile_error(error.clone(), Duration::ZERO)),
        Some(Ok(compiled)) => Some(compiled.as_slice()),
        None => None,
    };

    let jail = jails.get(host, program, call.purpose())?;
    let message = call.message(jail.server(), compiled.is_some());
    let request = call.with_needed_files(jail.server(), request);
    let exit = jail.run(RunRequest {
        message: &message,
        program: compiled.unwrap_or(program.source.as_bytes()),
        stdin: &input::for_program(program, request.stdin),
        ..request
    })?;

    // An interpreter compiles the source in the first run, and leaves the bytecode before the program starts.
    if compiled.is_none() {
        let bytecode = jail.read(Stream::Compiled)?;
        if bytecode.is_empty() && matches!(exit.end, End::Status(_) | End::Signal(_)) {
            let error = error_text(jail, exit.end)?;
            program.set_compiled(Err(error.clone()));
            return Ok(Run::compile_error(error, exit.cpu));
        }
        // A run that was killed may have left only part of the bytecode.
        if matches!(exit.end, End::Status(_)) {
            program.set_compiled(Ok(bytecode));
        }
    }

    read_run(jail, exit, call, program, Process::New)
}

/// What the jail's last run has left.
pub(super) fn read_run(
    jail: &Jail,
    exit: Exit,
    call: Call,
    program: &Program,
    process: Process,
) -> Result<Run> {
    let mut stderr = String::new();
    let result = if exit.end == End::Status(0) {
        let kept = if program.reports {
            SEARCHED_CHARACTERS
        } else {
            ERROR_CHARACTERS
        };
        stderr = jail.tail(Stream::Stderr, kept)?;
        read_answer(jail, call)?
    } else {
        Err(read_failure(jail, exit.end, program.toolchain.language)?)
    };
    Ok(Run {
        result,
        cpu: exit.cpu,
        load_cpu: exit.load_cpu,
        stderr,
        is_unlucky: exit.was_disturbed && matches!(exit.end, End::CpuLimit | End::WallLimit),
        is_close_to_limit: exit.was_close_to_limit,
        process,
    })
}

fn read_answer(jail: &Jail, call: Call) -> Result<Result<Vec<u8>, RunFailure>> {
    if call.function().is_none() {
        return Ok(Ok(jail.read(Stream::Stdout)?));
    }
    let value = jail.read(Stream::Value)?;
    if value.is_empty() {
        return Ok(Err(RunFailure {
            verdict: Verdict::RuntimeError,
            error: "the program exited before the function returned".to_owned(),
            exit_status: Some(0),
        }));
    }
    Ok(Ok(value))
}

fn read_failure(jail: &Jail, end: End, language: Language) -> Result<RunFailure> {
    let error = error_text(jail, end)?;
    let is_out_of_memory = language.descriptor().errors.is_out_of_memory;
    let verdict = match end {
        End::CpuLimit | End::WallLimit => Verdict::TimeLimit,
        End::MemoryLimit => Verdict::MemoryLimit,
        End::OutputLimit => Verdict::OutputLimit,
        _ if is_out_of_memory(&jail.tail(Stream::Stderr, SEARCHED_CHARACTERS)?) => {
            Verdict::MemoryLimit
        }
        _ => Verdict::RuntimeError,
    };
    let exit_status = match end {
        End::Status(status) => Some(status),
        _ => None,
    };
    Ok(RunFailure {
        verdict,
        error,
        exit_status,
    })
}

pub(super) fn error_text(jail: &Jail, end: End) -> Result<String> {
    let stderr = jail.tail(Stream::Stderr, ERROR_CHARACTERS)?;
    let stderr = stderr.trim();
    Ok(match end {
        End::Status(status) if stderr.is_empty() => format!("exit status {status}"),
        End::Status(_) => stderr.to_owned(),
        End::Signal(signal) => format!("{stderr}\nended by signal {signal}")
            .trim()
            .to_owned(),
        End::CpuLimit => "over the limit on CPU time".to_owned(),
        End::WallLimit => "over the limit on time spent waiting".to_owned(),
        End::MemoryLimit => "over the limit on memory".to_owned(),
        End::OutputLimit => "over the limit on output".to_owned(),
    })
}
