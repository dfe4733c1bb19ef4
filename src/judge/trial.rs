//! The one way to run a program on an input, for grading, building tests and the service.
//!
//! A run gets the cheapest [`Process`] that suits it. No expected answer enters a jail, so a right answer is right
//! whatever ran before it. Anything else may be the doing of the process, and so is tried again in a new one.

use std::sync::atomic::Ordering;

use anyhow::Result;
use tracing::debug;

use super::compiling::compile;
use super::run::{Call, Run, read_run, run_once};
use super::{Program, Verdict, Worker, input};
use crate::language::Function;
use crate::sandbox::{Limits, RunRequest, Server};

/// A longer input gets a process of its own, whose cost is small beside the program's work on it.
const LONGEST_SHARING_INPUT: usize = 16 << 10;
/// How often a run is tried when the sandbox itself fails. Each further try builds the jail anew.
const TRIES: usize = 3;

/// One input for a program, and how it is to be run.
#[derive(Clone, Copy)]
pub struct Trial<'a> {
    /// `None` if the program reads standard input.
    pub function: Option<&'a Function>,
    pub input: &'a [u8],
    /// A function's arguments in the form that the interpreter loads fastest. It may be empty.
    pub decoded: &'a [u8],
    pub limits: Limits,
    /// About how many inputs the program gets in all. With one, nothing of it is kept.
    pub inputs: usize,
    /// The limit on time decides a verdict, so a run that is close to it or unlucky with it is repeated.
    pub confirms_time: bool,
    /// Asked now and then during a slow run. If it says yes, the run ends with an error.
    pub abandon: Option<&'a dyn Fn() -> bool>,
}

/// The kinds of process that a run may be in, the cheapest first.
#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
pub enum Process {
    /// It has answered other inputs of the program, and holds whatever those have changed.
    Shared,
    /// A new copy of one that has loaded the program. A time or a process id that was noted while loading is stale in it.
    Copy,
    New,
}

impl<'a> Trial<'a> {
    /// For a program's only input.
    pub fn new(function: Option<&'a Function>, input: &'a [u8], limits: Limits) -> Self {
        Self {
            function,
            input,
            decoded: b"",
            limits,
            inputs: 1,
            confirms_time: true,
            abandon: None,
        }
    }

    pub fn one_of(self, inputs: usize) -> Self {
        Self { inputs, ..self }
    }

    /// With a limit on CPU time that only bounds the work, and decides no verdict.
    pub fn bounded_by(self, cpu_ms: u64) -> Self {
        Self {
            limits: Limits {
                cpu_ms,
                ..self.limits
            },
            confirms_time: false,
            ..self
        }
    }

    fn call(&self, program: &Program) -> Call<'a> {
        let timing = &program.toolchain.language.descriptor().timing;
        let limits = Limits {
            cpu_ms: self.limits.cpu_ms + timing.allowance_ms,
            ..self.limits
        };
        Call::of(self.function, limits)
    }

    fn may_share(&self, program: &Program) -> bool {
        program.toolchain.language.descriptor().reuse.can_stay
            && self.inputs > 1
            && self.input.len() <= LONGEST_SHARING_INPUT
            && program.may_run_in(Process::Shared)
    }

    fn request<'r>(&self, program: &Program, attached: &'r [&'r [u8]]) -> RunRequest<'r>
    where
        'a: 'r,
    {
        RunRequest {
            stdin: self.input,
            attached,
            limits: self.call(program).limits(),
            may_stay: self.may_share(program),
            abandon: self.abandon,
            ..RunRequest::default()
        }
    }
}

impl Worker {
    /// Runs the program in a new process. An error is a fault of the sandbox that retries did not cure.
    pub fn run(&mut self, program: &Program, trial: Trial) -> Result<Run> {
        self.prove(program.toolchain)?;
        self.run_in_new_process(program, trial)
    }

    /// Runs the program in the cheapest process, and says whether `is_right` accepts its answer. A run that has no such
    /// answer is from a new process, unless it passed a limit in a copy of a program that has been right in one.
    pub fn run_and_check(
        &mut self,
        program: &Program,
        trial: Trial,
        mut is_right: impl FnMut(&mut Self, &[u8]) -> Result<bool>,
    ) -> Result<(Run, bool)> {
        self.prove(program.toolchain)?;
        let mut check = |worker: &mut Self, run: &Run| match &run.result {
            Ok(answer) => is_right(worker, answer),
            Err(_) => Ok(false),
        };

        let mut failed_in = None;
        if let Some(run) = self.run_in_loaded(program, trial) {
            let is_copy = run.process == Process::Copy;
            let is_over_limit = run.verdict().is_some_and(Verdict::is_over_limit);
            let has_worked = program.works_in_copies.load(Ordering::Relaxed);
            if is_copy && (run.is_unlucky || (run.is_close_to_limit && trial.confirms_time)) {
                program.depends_on_timing.store(true, Ordering::Relaxed);
            } else if is_copy && is_over_limit && has_worked {
                return Ok((run, false));
            } else if check(self, &run).unwrap_or(false) {
                program.works_in_copies.fetch_or(is_copy, Ordering::Relaxed);
                return Ok((run, true));
            } else if is_copy || !is_over_limit {
                failed_in = Some(run.process);
            }
        }

        let run = self.run_in_new_process(program, trial)?;
        let is_accepted = check(self, &run)?;
        if is_accepted && let Some(process) = failed_in {
            debug!("a program that failed in a {process:?} process passes in a new one");
            program.rule_out(process);
        }
        Ok((run, is_accepted))
    }

    /// Where the limit on time decides a verdict and the run was close to it, two of three runs decide.
    pub(super) fn run_in_new_process(&mut self, program: &Program, trial: Trial) -> Result<Run> {
        let mut first = self.run_with_retries(program, trial)?;
        if trial.confirms_time && first.is_unlucky {
            first = self.run_with_retries(program, trial)?;
        }
        if !trial.confirms_time || !first.is_close_to_limit {
            return Ok(first);
        }
        debug!("a run was close to its limit, and is repeated");
        program.depends_on_timing.store(true, Ordering::Relaxed);
        let second = self.run_with_retries(program, trial)?;
        let is_late = |run: &Run| run.verdict() == Some(Verdict::TimeLimit);
        if is_late(&first) == is_late(&second) {
            return Ok(second);
        }
        self.run_with_retries(program, trial)
    }

    fn run_with_retries(&mut self, program: &Program, trial: Trial) -> Result<Run> {
        let attached = [trial.decoded];
        let request = trial.request(program, &attached);
        let call = trial.call(program);
        let mut tries = 1;
        loop {
            let run = run_once(&self.host, &mut self.jails, program, call, request);
            if run.is_ok() || tries == TRIES || request.is_abandoned() {
                return run;
            }
            tries += 1;
        }
    }

    /// A run in a process that holds the program already, or in a copy of one. `None` if it needs a new process.
    fn run_in_loaded(&mut self, program: &Program, trial: Trial) -> Option<Run> {
        if trial.inputs <= 1 {
            return None;
        }
        let language = program.toolchain.language;
        let call = trial.call(program);
        compile(
            &self.host,
            &mut self.jails,
            program,
            trial.function,
            trial.abandon,
        )
        .ok()?;
        let jail = self
            .jails
            .holding(&self.host, program, call.purpose())
            .ok()?;

        let attached = [trial.decoded];
        let request = call.with_needed_files(jail.server(), trial.request(program, &attached));
        let request = RunRequest {
            stdin: &input::for_program(program, request.stdin),
            ..request
        };
        if request.may_stay && jail.has_stayer() {
            let exit = jail.run_in_stayer(request).ok()?;
            return read_run(jail, exit, call, program, Process::Shared).ok();
        }

        if !program.may_run_in(Process::Copy) {
            jail.unload();
            return None;
        }
        let loading = if jail.has_loader() {
            Ok(())
        } else {
            let load_message = language.descriptor().reuse.load_message;
            let message = load_message(&program.source, trial.function, trial.inputs)?;
            let load = RunRequest {
                message: &message,
                may_stay: false,
                ..request
            };
            jail.load(match jail.server() {
                Server::Interpreter(_) => RunRequest {
                    program: program.source.as_bytes(),
                    stdin: b"",
                    attached: &[b""],
                    ..load
                },
                // An executable gets something to read, so that it can tell whether loading has read its input.
                _ => RunRequest {
                    program: program.compiled.get()?.as_ref().ok()?,
                    stdin: b"\n",
                    ..load
                },
            })
        };
        match loading.and_then(|()| jail.run_in_copy(request)) {
            Ok(exit) => read_run(jail, exit, call, program, Process::Copy).ok(),
            Err(error) => {
                debug!("a program is loaded anew for each test: {error:#}");
                program.rule_out(Process::Copy);
                None
            }
        }
    }
}
