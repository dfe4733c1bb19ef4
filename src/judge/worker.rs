//! One core's worth of judging: its jails, and one program on one test.

use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::sync::OnceLock;
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};

use super::compiled::CachedProgram;
use super::language::{Call, Toolchain};
use super::task::TestData;
use super::{FailedTest, Judge, Outcome, Verdict, check};
use crate::problem::{Case, Checker, Content, Function, Language};
use crate::sandbox::{End, Exit, Jail, Limits, RunRequest, Stream};
use crate::text::excerpt;

/// How much of a test or an error is kept, in characters.
const SHOWN: usize = 300;
const SHOWN_OF_ERROR: usize = 600;
/// A checker has limits of its own: the operator's choice for programs must not make it fail.
const CHECKER_LIMITS: Limits = Limits {
    cpu_ms: 30_000,
    wall_ms: 30_000,
    memory_mb: 2048,
    output_mb: 64,
};
const TRIES: usize = 3;

pub struct Program {
    pub toolchain: Toolchain,
    pub source: String,
    /// What the compiler makes of it is kept in the cache folder.
    is_cached: bool,
    /// Bytecode or an executable, or else what the compiler said.
    compiled: OnceLock<Result<Vec<u8>, String>>,
}

impl Program {
    pub fn new(language: Language, source: impl Into<String>) -> Self {
        Self {
            toolchain: language.into(),
            source: source.into(),
            is_cached: false,
            compiled: OnceLock::new(),
        }
    }

    /// The same program for another toolchain of its language.
    pub fn under(self, toolchain: Toolchain) -> Self {
        Self { toolchain, ..self }
    }

    /// The same program, to be compiled once for all commands that use this cache folder.
    pub fn cached(self) -> Self {
        Self {
            is_cached: true,
            ..self
        }
    }

    /// False once a run has shown that it does not.
    pub fn compiles(&self) -> bool {
        !matches!(self.compiled.get(), Some(Err(_)))
    }
}

/// One run, before any comparison.
pub struct Run {
    /// What it printed or returned, or else why it failed.
    pub result: Result<Vec<u8>, (Verdict, String)>,
    pub cpu: Duration,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Role {
    Compiler,
    Runner,
    Checker,
}

pub struct Worker<'a> {
    judge: &'a Judge,
    jails: HashMap<(Toolchain, Role), Option<Jail>>,
    proved: Vec<Toolchain>,
    /// The checker program that was used last, to compile it once.
    checker: Option<Program>,
}

impl<'a> Worker<'a> {
    pub fn new(judge: &'a Judge) -> Self {
        Self {
            judge,
            jails: HashMap::new(),
            proved: Vec::new(),
            checker: None,
        }
    }

    /// Runs an echo program in the real sandbox. Without this, a broken runtime would fail every program.
    pub fn prove(&mut self, toolchain: impl Into<Toolchain>) -> Result<()> {
        let toolchain = toolchain.into();
        if self.proved.contains(&toolchain) {
            return Ok(());
        }
        let runtime = self.judge.runtime(toolchain)?;
        let context = || format!("{} does not work in the sandbox", runtime.name());
        let run = self
            .run_job(
                &Program::new(toolchain.language(), runtime.echo()).under(toolchain),
                None,
                RunRequest {
                    stdin: b"echo\n",
                    ..RunRequest::default()
                },
            )
            .with_context(context)?;
        match run.result {
            Ok(output) => ensure!(
                output == b"echo\n",
                "{}: a program that should print its input did not",
                context()
            ),
            Err((verdict, error)) => bail!("{}: {verdict}: {error}", context()),
        }
        self.proved.push(toolchain);
        Ok(())
    }

    /// `None` for the compiler of a language that has none.
    fn jail(&mut self, toolchain: Toolchain, role: Role) -> Result<Option<&mut Jail>> {
        let slot = match self.jails.entry((toolchain, role)) {
            Entry::Occupied(slot) => slot.into_mut(),
            Entry::Vacant(slot) => {
                let runtime = self.judge.runtime(toolchain)?;
                let plan = match role {
                    Role::Compiler => runtime.compiler(&self.judge.sandbox)?,
                    Role::Runner => Some(runtime.runner(self.judge.settings.limits, false)),
                    Role::Checker => Some(runtime.runner(CHECKER_LIMITS, true)),
                };
                slot.insert(plan.map(|plan| self.judge.sandbox.jail(plan)).transpose()?)
            }
        };
        Ok(slot.as_mut())
    }

    /// Runs a program on one input, with `cpu_ms` in the place of the usual limit. An error is a fault that retries did not cure.
    pub fn run(
        &mut self,
        program: &Program,
        function: Option<&Function>,
        input: &[u8],
        cpu_ms: Option<u64>,
    ) -> Result<Run> {
        self.prove(program.toolchain)?;
        self.run_job(
            program,
            function,
            RunRequest {
                stdin: input,
                cpu_ms,
                ..RunRequest::default()
            },
        )
    }

    fn run_job(
        &mut self,
        program: &Program,
        function: Option<&Function>,
        job: RunRequest,
    ) -> Result<Run> {
        let call = function.map_or(Call::Script { attached: false }, Call::Function);
        let mut run = self.try_run(program, Role::Runner, call, job);
        for _ in 1..TRIES {
            if run.is_err() && !job.abandon.is_some_and(|abandon| abandon()) {
                run = self.try_run(program, Role::Runner, call, job);
            }
        }
        Ok(run?.0)
    }

    /// Does nothing for a language that has no compiler.
    fn compile(&mut self, program: &Program, call: Call) -> Result<()> {
        let judge = self.judge;
        let Some(compiler) = self.jail(program.toolchain, Role::Compiler)? else {
            return Ok(());
        };
        let runtime = judge.runtime(program.toolchain)?;
        let source = runtime.whole_source(&program.source, call)?;
        let cached = program.is_cached.then(|| {
            CachedProgram::of(&judge.settings.cache_folder, runtime.fingerprint(), &source)
        });
        if let Some(compiled) = cached.as_ref().and_then(CachedProgram::read) {
            drop(program.compiled.set(compiled));
            return Ok(());
        }

        let exit = compiler.run(RunRequest {
            stdin: source.as_bytes(),
            ..RunRequest::default()
        })?;
        let compiled = match exit.end {
            End::Status(0) => Ok(compiler.read(Stream::Stdout)?),
            end => Err(error_text(compiler, end)?),
        };
        // Only an error in the source is sure to happen again. A limit may not be hit, and a header may be installed.
        let will_repeat = match &compiled {
            Ok(_) => true,
            Err(error) => {
                exit.end == End::Status(1)
                    && error.contains(" error: ")
                    && !error.contains("fatal error")
            }
        };
        if let Some(cached) = cached.filter(|_| will_repeat) {
            cached.write(&compiled);
        }
        drop(program.compiled.set(compiled));
        Ok(())
    }

    fn try_run(
        &mut self,
        program: &Program,
        role: Role,
        call: Call,
        job: RunRequest,
    ) -> Result<(Run, End)> {
        let runtime = self.judge.runtime(program.toolchain)?;
        if program.compiled.get().is_none() {
            self.compile(program, call)?;
        }
        let compiled = match program.compiled.get() {
            Some(Err(error)) => {
                return Ok((
                    Run {
                        result: Err((Verdict::CompileError, error.clone())),
                        cpu: Duration::ZERO,
                    },
                    End::Status(-1),
                ));
            }
            Some(Ok(compiled)) => Some(compiled.as_slice()),
            None => None,
        };
        let jail = self
            .jail(program.toolchain, role)?
            .context("the language has no runner")?;
        let request = runtime.request(call, compiled.is_some());
        let Exit { end, cpu } = jail.run(RunRequest {
            message: &request,
            program: compiled.unwrap_or(program.source.as_bytes()),
            ..job
        })?;
        if compiled.is_none() {
            let bytecode = jail.read(Stream::Compiled)?;
            if bytecode.is_empty() && matches!(end, End::Status(_) | End::Signal(_)) {
                let error = error_text(jail, end)?;
                drop(program.compiled.set(Err(error.clone())));
                return Ok((
                    Run {
                        result: Err((Verdict::CompileError, error)),
                        cpu,
                    },
                    End::Status(-1),
                ));
            } else if matches!(end, End::Status(_)) {
                drop(program.compiled.set(Ok(bytecode)));
            }
        }
        let result = match (end, call) {
            (End::Status(0), Call::Script { .. }) => Ok(jail.read(Stream::Stdout)?),
            (End::Status(0), Call::Function(_)) => Some(jail.read(Stream::Value)?)
                .filter(|value| !value.is_empty())
                .ok_or_else(|| {
                    (
                        Verdict::RuntimeError,
                        "the program exited before the function returned".to_owned(),
                    )
                }),
            _ => {
                let error = error_text(jail, end)?;
                let verdict = match end {
                    End::CpuLimit | End::WallLimit => Verdict::TimeLimit,
                    End::MemoryLimit => Verdict::MemoryLimit,
                    End::OutputLimit => Verdict::OutputLimit,
                    _ if error
                        .lines()
                        .rev()
                        .take(2)
                        .any(|line| runtime.out_of_memory(line)) =>
                    {
                        Verdict::MemoryLimit
                    }
                    _ => Verdict::RuntimeError,
                };
                Err((verdict, error))
            }
        };
        Ok((Run { result, cpu }, end))
    }

    /// Whether the answer passes. An error means that a checker program broke.
    pub fn passes(
        &mut self,
        checker: &Checker,
        is_function: bool,
        input: &[u8],
        expected: &[u8],
        answer: &[u8],
    ) -> Result<bool> {
        Ok(check::passes(checker, is_function, expected, answer)
            || self.ask_checker(checker, input, expected, answer)?)
    }

    /// The place of the first test that the program fails.
    pub fn first_failure<'c>(
        &mut self,
        content: &Content,
        program: &Program,
        cases: impl IntoIterator<Item = &'c Case>,
        cpu_ms: Option<u64>,
    ) -> Result<Option<usize>> {
        for (place, case) in cases.into_iter().enumerate() {
            let (input, function) = (case.input.as_bytes(), content.function.as_ref());
            match self.run(program, function, input, cpu_ms)?.result {
                Ok(answer)
                    if self.passes(
                        &content.checker,
                        function.is_some(),
                        input,
                        case.output.as_bytes(),
                        &answer,
                    )? => {}
                _ => return Ok(Some(place)),
            }
        }
        Ok(None)
    }

    /// What a checker program says. False for a checker of any other kind.
    pub fn ask_checker(
        &mut self,
        checker: &Checker,
        input: &[u8],
        expected: &[u8],
        answer: &[u8],
    ) -> Result<bool> {
        let Checker::Program { language, source } = checker else {
            return Ok(false);
        };
        let known = self.checker.take().filter(|known| known.source == *source);
        let program = known.unwrap_or_else(|| Program::new(*language, source));
        let job = RunRequest {
            attached: &[input, answer, expected],
            ..RunRequest::default()
        };
        let run = self.try_run(
            &program,
            Role::Checker,
            Call::Script { attached: true },
            job,
        );
        self.checker = Some(program);
        match run.context("the checker program could not run")? {
            (Run { result: Ok(_), .. }, _) => Ok(true),
            // These are testlib's statuses for a wrong answer and a malformed one. A Python crash has status 1 too.
            (
                Run {
                    result: Err((_, said)),
                    ..
                },
                End::Status(1 | 2),
            ) if !said.contains("File \"solution.py\", line") => Ok(false),
            (
                Run {
                    result: Err((verdict, error)),
                    ..
                },
                _,
            ) => bail!("the checker program failed: {verdict}: {error}"),
        }
    }

    /// The outcome of one test alone.
    pub(super) fn test(
        &mut self,
        program: &Program,
        task: &super::Task,
        test: &TestData,
        abandon: &dyn Fn() -> bool,
    ) -> Outcome {
        let mut judge = || {
            let Run { result, cpu } = self.run_job(
                program,
                task.function,
                RunRequest {
                    stdin: &test.input,
                    abandon: Some(abandon),
                    ..RunRequest::default()
                },
            )?;
            let (verdict, output, error) = match result {
                Ok(answer) => {
                    let right = self.passes(
                        task.checker,
                        task.function.is_some(),
                        &test.input,
                        &test.expected,
                        &answer,
                    )?;
                    (
                        if right {
                            Verdict::Accepted
                        } else {
                            Verdict::WrongAnswer
                        },
                        answer,
                        None,
                    )
                }
                Err((verdict, error)) => (verdict, Vec::new(), Some(error)),
            };
            let shown = |bytes: &[u8]| excerpt(&String::from_utf8_lossy(bytes), SHOWN);
            let failing_test = (!matches!(verdict, Verdict::Accepted | Verdict::CompileError))
                .then(|| FailedTest {
                    index: test.index,
                    origin: test.origin,
                    input: shown(&test.input),
                    expected: shown(&test.expected),
                    output: shown(&output),
                });
            anyhow::Ok(Outcome {
                verdict,
                cpu_ms: cpu.as_secs_f64() * 1000.0,
                failing_test,
                error,
            })
        };
        judge().unwrap_or_else(|error| Outcome::of(Verdict::Fault, Some(format!("{error:#}"))))
    }
}

fn error_text(jail: &Jail, end: End) -> Result<String> {
    let said = || anyhow::Ok(jail.tail(Stream::Stderr, SHOWN_OF_ERROR)?.trim().to_owned());
    Ok(match end {
        End::Status(status) => Some(said()?)
            .filter(|said| !said.is_empty())
            .unwrap_or_else(|| format!("exit status {status}")),
        End::Signal(signal) => format!("{}\nended by signal {signal}", said()?)
            .trim()
            .to_owned(),
        End::CpuLimit => "over the limit on CPU time".to_owned(),
        End::WallLimit => "over the limit on time spent waiting".to_owned(),
        End::MemoryLimit => "over the limit on memory".to_owned(),
        End::OutputLimit => "over the limit on output".to_owned(),
    })
}
