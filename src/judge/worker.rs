//! What one thread of the judge can do: run a program on an input, and grade it on a test. `checking` compares the answers.

use std::sync::Arc;
use std::sync::atomic::Ordering;

use anyhow::{Context, Result, bail, ensure};

use super::checking::Ruling;
use super::host::Host;
use super::jails::Jails;
use super::run::{Call, Run, run_once};
use super::task::TestData;
use super::{FailedTest, Outcome, Program, Task, Verdict};
use crate::language::{Function, Toolchain};
use crate::problem::{Case, Content};
use crate::sandbox::{Limits, RunRequest};
use crate::text::excerpt;

/// How much of a failing test's input and outputs is kept, in characters.
const SHOWN_CHARACTERS: usize = 300;
/// How often a run is tried when the sandbox itself fails. Each further try builds the jail anew.
const TRIES: usize = 3;
const ECHO_LINE: &[u8] = b"echo\n";

pub struct Worker {
    pub(super) host: Arc<Host>,
    pub(super) jails: Jails,
    /// The toolchains that have run their echo program on this worker.
    proved: Vec<Toolchain>,
    /// The checker program that was used last, kept so that it is compiled once.
    pub(super) last_checker: Option<Program>,
}

impl Worker {
    pub(super) fn new(host: Arc<Host>) -> Self {
        Self {
            host,
            jails: Jails::default(),
            proved: Vec::new(),
            last_checker: None,
        }
    }

    /// Runs an echo program in the real sandbox, once. Without this, a broken toolchain would fail every program.
    pub fn prove(&mut self, toolchain: Toolchain) -> Result<()> {
        if self.proved.contains(&toolchain) {
            return Ok(());
        }
        let broken = format!(
            "{} does not work in the sandbox",
            self.host.runtime(toolchain)?.name
        );
        let language = toolchain.language;
        let program =
            Program::new(language, language.descriptor().echo_program).under(toolchain.variant);
        let request = RunRequest {
            stdin: ECHO_LINE,
            ..RunRequest::default()
        };
        let call = Call::Script(self.host.settings.limits);
        match self
            .run_with_retries(&program, call, request)
            .context(broken.clone())?
            .result
        {
            Ok(output) => ensure!(
                output == ECHO_LINE,
                "{broken}: a program that should print its input did not"
            ),
            Err(failure) => bail!("{broken}: {}: {}", failure.verdict, failure.error),
        }
        self.proved.push(toolchain);
        Ok(())
    }

    /// Runs a program on one input, under the judge's own limits or with less CPU time than those allow.
    /// An error is a fault of the sandbox that retries did not cure.
    pub fn run(
        &mut self,
        program: &Program,
        function: Option<&Function>,
        input: &[u8],
        cpu_ms: Option<u64>,
    ) -> Result<Run> {
        self.prove(program.toolchain)?;
        let request = RunRequest {
            stdin: input,
            cpu_ms,
            ..RunRequest::default()
        };
        self.run_with_retries(
            program,
            Call::of(function, self.host.settings.limits),
            request,
        )
    }

    /// A run that was unlucky with its whole time limit gets a second try, whose result stands.
    pub(super) fn run_with_retries(
        &mut self,
        program: &Program,
        call: Call,
        request: RunRequest,
    ) -> Result<Run> {
        let mut tries = 1;
        loop {
            let run = run_once(&self.host, &mut self.jails, program, call, request);
            let is_final = match &run {
                Ok(run) => !run.is_unlucky || request.cpu_ms.is_some() || tries > 1,
                Err(_) => tries == TRIES,
            };
            if is_final || request.is_abandoned() {
                return run;
            }
            tries += 1;
        }
    }

    /// The index of the first of the cases that the program fails.
    pub fn first_failure<'c>(
        &mut self,
        content: &Content,
        program: &Program,
        cases: impl IntoIterator<Item = &'c Case>,
        cpu_ms: Option<u64>,
    ) -> Result<Option<usize>> {
        let function = content.function.as_ref();
        for (index, case) in cases.into_iter().enumerate() {
            let input = case.input.as_bytes();
            let Ok(answer) = self.run(program, function, input, cpu_ms)?.result else {
                return Ok(Some(index));
            };
            if !self.passes(
                &content.checker,
                function.is_some(),
                input,
                case.output.as_bytes(),
                &answer,
            )? {
                return Ok(Some(index));
            }
        }
        Ok(None)
    }

    /// The outcome of one test alone. `is_needless` is asked now and then during a slow run, and can end it.
    pub(super) fn grade_test(
        &mut self,
        program: &Program,
        task: &Task,
        test: &TestData,
        limits: Limits,
        is_needless: &dyn Fn() -> bool,
    ) -> Outcome {
        if program.source.trim().is_empty() {
            return Outcome::of(Verdict::NoAnswer, None);
        }
        let request = RunRequest {
            stdin: &test.input,
            attached: &[&test.decoded],
            abandon: Some(is_needless),
            ..RunRequest::default()
        };
        if let Some(run) = self.run_in_copy(program, task, limits, request)
            && let Ok(outcome) = self.outcome_of(program, run, task, test)
        {
            if outcome.verdict == Verdict::Accepted || outcome.verdict.is_over_limit() {
                return outcome;
            }
            // The program may have failed because it was loaded earlier, as one that notes the time at its start can.
            program.needs_own_processes.store(true, Ordering::Relaxed);
        }
        self.run_with_retries(program, Call::of(task.function.as_ref(), limits), request)
            .and_then(|run| self.outcome_of(program, run, task, test))
            .unwrap_or_else(|error| Outcome::of(Verdict::Fault, Some(format!("{error:#}"))))
    }

    fn outcome_of(
        &mut self,
        program: &Program,
        run: Run,
        task: &Task,
        test: &TestData,
    ) -> Result<Outcome> {
        let is_function = task.function.is_some();
        let mut outcome = match &run.result {
            Err(failure) => Outcome::of(failure.verdict, Some(failure.error.clone())),
            Ok(answer) if task.is_other_answer(test.index, answer) => {
                Outcome::of(Verdict::Accepted, None)
            }
            Ok(answer) => {
                match self.rule(
                    &task.checker,
                    is_function,
                    &test.input,
                    &test.expected,
                    answer,
                )? {
                    Ruling::Right => Outcome::of(Verdict::Accepted, None),
                    Ruling::Wrong => Outcome::of(Verdict::WrongAnswer, None),
                    Ruling::Crashed(_) => Outcome {
                        checker_crashed: true,
                        ..Outcome::of(Verdict::WrongAnswer, None)
                    },
                }
            }
        };
        if outcome.verdict != Verdict::Accepted
            && let Some(lack) =
                self.lack_behind(program, outcome.error.as_ref().unwrap_or(&run.stderr))?
        {
            return Ok(Outcome::of(Verdict::Fault, Some(lack.to_string())));
        }
        // A checker's crash may be a time-out too.
        if outcome.verdict == Verdict::TimeLimit || outcome.checker_crashed {
            program.depends_on_timing.store(true, Ordering::Relaxed);
        }
        outcome.cpu_ms = run.cpu.as_secs_f64() * 1000.0;

        // A compile error is about no test in particular.
        if !matches!(outcome.verdict, Verdict::Accepted | Verdict::CompileError) {
            let shown =
                |bytes: &[u8]| Some(excerpt(&String::from_utf8_lossy(bytes), SHOWN_CHARACTERS));
            outcome.failing_test = Some(FailedTest {
                index: test.index,
                origin: test.origin,
                input: shown(&test.input),
                expected: shown(&test.expected),
                output: shown(&run.result.unwrap_or_default()),
            });
        }
        Ok(outcome)
    }
}
