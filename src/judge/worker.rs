//! One thread of the judge, and how it grades a program on a test. `trial` runs the program, and `checking` compares the
//! answers.

use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};

use super::checking::Ruling;
use super::host::Host;
use super::jails::Jails;
use super::task::TestData;
use super::{FailedTest, Outcome, Program, Run, Task, Trial, Verdict};
use crate::language::Toolchain;
use crate::problem::{Case, Content};
use crate::sandbox::Limits;
use crate::text::excerpt;

/// How much of a failing test's input and outputs is kept, in characters.
const SHOWN_CHARACTERS: usize = 300;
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
        let trial = Trial::new(None, ECHO_LINE, self.limits());
        match self
            .run_in_new_process(&program, trial)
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

    /// The limits for work that brings none of its own.
    pub fn limits(&self) -> Limits {
        self.host.settings.limits
    }

    /// How long it has spent on compiling so far.
    pub fn time_compiling(&self) -> Duration {
        self.jails.time_compiling
    }

    /// The first of the cases that the program fails, by its index and with the run. `cpu_ms` bounds each run more
    /// tightly than the judge's own limit does.
    pub fn first_failure(
        &mut self,
        content: &Content,
        program: &Program,
        cases: &[&Case],
        cpu_ms: Option<u64>,
    ) -> Result<Option<(usize, Run)>> {
        let function = content.function.as_ref();
        for (index, case) in cases.iter().enumerate() {
            let input = case.input.as_bytes();
            let trial = Trial::new(function, input, self.limits()).one_of(cases.len());
            let trial = cpu_ms.map_or(trial, |cpu_ms| trial.bounded_by(cpu_ms));
            let (run, is_passed) = self.run_and_check(program, trial, |worker, answer| {
                let expected = case.output.as_bytes();
                worker.passes(
                    &content.checker,
                    function.is_some(),
                    input,
                    expected,
                    answer,
                )
            })?;
            if !is_passed {
                return Ok(Some((index, run)));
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
        let trial = Trial {
            decoded: &test.decoded,
            inputs: test.of,
            abandon: Some(is_needless),
            ..Trial::new(task.function.as_ref(), &test.input, limits)
        };
        self.outcome_of(program, trial, task, test)
            .unwrap_or_else(|error| Outcome::of(Verdict::Fault, Some(format!("{error:#}"))))
    }

    fn outcome_of(
        &mut self,
        program: &Program,
        trial: Trial,
        task: &Task,
        test: &TestData,
    ) -> Result<Outcome> {
        let mut checker_crashed = false;
        let (run, is_right) = self.run_and_check(program, trial, |worker, answer| {
            if task.is_other_answer(test.index, answer) {
                return Ok(true);
            }
            let is_function = task.function.is_some();
            let ruling = worker.rule(
                &task.checker,
                is_function,
                &test.input,
                &test.expected,
                answer,
            )?;
            checker_crashed = matches!(ruling, Ruling::Crashed(_));
            Ok(matches!(ruling, Ruling::Right))
        })?;
        let mut outcome = match &run.result {
            Err(failure) => Outcome::of(failure.verdict, Some(failure.error.clone())),
            Ok(_) if is_right => Outcome::of(Verdict::Accepted, None),
            Ok(_) => Outcome {
                checker_crashed,
                ..Outcome::of(Verdict::WrongAnswer, None)
            },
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
