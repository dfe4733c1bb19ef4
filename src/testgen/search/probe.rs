//! The reference that steers a search, made to report how it runs, and its mutants.

use std::time::Duration;

use anyhow::Result;
use tracing::debug;

use super::{MS, mutants};
use crate::judge::{Program, Verdict, Worker};
use crate::language::{Mutation, Switching, Trace, Tracing, Variant};
use crate::spec::Input;
use crate::testgen::build_input::BuildInput;
use crate::testgen::member::{Member, SLOW};
use crate::testgen::panel::Panel;
use crate::testgen::runner::{Answer, Question, ask};

/// The work of a run that has nothing to do, for a program that starts quickly.
pub const WORK_OF_A_RUN: u64 = MS / 4;
/// The work of loading the probe again after it has failed.
const WORK_OF_A_RESTART: u64 = 5 * MS;
/// A program that takes less on its smallest example starts quickly. Few take about this long, so the choices that go by
/// it are nearly always the same.
const QUICK: Duration = Duration::from_millis(4);
/// The least of so many times is taken for how long a program needs to start.
const TIMED_RUNS: usize = 3;
/// A run that takes this long is ended, whatever its steps.
const MOST_CPU_MS: u64 = 1000;
/// A run is *long* if it takes more than this share of the most steps.
pub const LONG_LOAD: f32 = 1.0 / (1 << LONG_HALVINGS) as f32;
const LONG_HALVINGS: u8 = 5;
/// How many mutants a reference gets that does not start quickly.
const MOST_COSTLY_MUTANTS: usize = 5;

pub struct Probe {
    /// That of the reference.
    pub source: String,
    program: Program,
    /// The same, ending each run as soon as that is long.
    impatient: Option<Program>,
    /// `None` if the reference cannot be made to report.
    tracing: Option<&'static Tracing>,
    /// The work of a run that has nothing to do.
    pub work_of_run: u64,
    pub mutants: Vec<Program>,
}

pub struct Observation {
    /// `None` if the probe crashed or took too long.
    pub answer: Option<String>,
    pub is_cut_short: bool,
    pub trace: Trace,
    /// Its steps, as a share of the most that a run may take.
    pub load: f32,
    pub work: u64,
    pub cpu: Duration,
}

impl Probe {
    /// Takes a person's reference before a model's, and then one that starts quickly, in the fastest language.
    pub fn of(worker: &mut Worker, panel: &Panel, seed: u64) -> Result<Self> {
        let problem = panel.problem;
        let mut members = Vec::from_iter(&panel.members);
        members
            .sort_by_key(|member| (member.is_model(), !can_be_traced(member), member.slowness()));
        let mut best = (u64::MAX, members[0]);
        for member in members {
            if best.0 > WORK_OF_A_RUN && member.is_model() == best.1.is_model() {
                let work = work_of_run(worker, problem, member)?;
                best = std::cmp::min_by_key(best, (work, member), |(work, _)| *work);
            }
        }

        let (work_of_run, member) = best;
        let reference = member.program();
        let language = reference.toolchain.language;
        let usage = &language.descriptor().references;
        let most_mutants = match work_of_run {
            WORK_OF_A_RUN => usage.mutants,
            _ => MOST_COSTLY_MUTANTS,
        };
        let mut mutations = mutants::mutations(language, &reference.source, seed);
        let mut probe = Self {
            source: reference.source.clone(),
            program: like(reference, &reference.source).cached(),
            impatient: None,
            tracing: None,
            work_of_run,
            mutants: Vec::new(),
        };
        match &usage.switching {
            Some(_) if !can_be_traced(member) => {}
            Some(switching) => {
                probe.trace_with_mutants(worker, problem, switching, &mutations, most_mutants)?;
            }
            None => {
                probe.trace(worker, problem, &reference.source)?;
                mutations.truncate(most_mutants);
                let mutant = |mutation| like(reference, &mutants::source_with(mutation));
                probe.mutants = mutations.iter().map(mutant).collect();
            }
        }
        Ok(probe)
    }

    /// The source is not parsed, so some mutation may keep it from compiling. Fewer others are then tried, and at last none.
    fn trace_with_mutants(
        &mut self,
        worker: &mut Worker,
        problem: &BuildInput,
        switching: &Switching,
        mutations: &[Mutation],
        most: usize,
    ) -> Result<()> {
        let later_half = &mutations[mutations.len() / 2..];
        for (mutations, most) in [(mutations, most), (later_half, most / 3), (mutations, 0)] {
            let (source, count) =
                mutants::switched_source(switching, &self.source, mutations, most);
            let failure = self.trace(worker, problem, &source)?;
            if failure.is_none() {
                let letters = (b'A'..).take(count);
                let patched = letters.map(|letter| self.program.patched(switching.marker, letter));
                self.mutants = patched.map_while(|mutant| mutant).collect();
            }
            if failure != Some(Verdict::CompileError) {
                break;
            }
        }
        Ok(())
    }

    /// From now on runs this source so that it reports, unless it then fails the smallest example. It gives that verdict.
    fn trace(
        &mut self,
        worker: &mut Worker,
        problem: &BuildInput,
        source: &str,
    ) -> Result<Option<Verdict>> {
        let language = self.program.toolchain.language;
        let tracing = language.descriptor().references.tracing.as_ref();
        let (Some(tracing), Some(example)) = (tracing, problem.smallest_known_test()) else {
            return Ok(Some(Verdict::Fault));
        };
        let source = (tracing.source)(source, problem.content.function.as_ref());
        let mut traced = like(&self.program, &source).cached().reporting();
        if tracing.toolchain.is_some() {
            traced = traced.under(Variant::Traced);
        }
        if worker.prove(traced.toolchain).is_err() {
            return Ok(Some(Verdict::Fault));
        }
        let failure = worker.first_failure(&problem.content, &traced, &[example], None)?;
        if let Some((_, run)) = failure {
            let verdict = run.verdict().unwrap_or(Verdict::WrongAnswer);
            let error = run.result.err().map(|failure| failure.error);
            let error = error.unwrap_or_default();
            debug!(
                "{}: a reference fails when it is traced: {error}",
                problem.id
            );
            return Ok(Some(verdict));
        }
        let impatient = traced.patched(Tracing::HALVINGS_MARKER, b'0' + LONG_HALVINGS);
        self.impatient = impatient.map(Program::reporting);
        self.program = traced;
        self.tracing = Some(tracing);
        Ok(None)
    }

    pub fn is_traced(&self) -> bool {
        self.tracing.is_some()
    }

    /// Unless `may_be_long`, a long run is cut short.
    pub fn observe(
        &self,
        worker: &mut Worker,
        problem: &BuildInput,
        input: &Input,
        may_be_long: bool,
    ) -> Result<Observation> {
        let impatient = self.impatient.as_ref().filter(|_| !may_be_long);
        let program = impatient.unwrap_or(&self.program);
        let question = Question {
            needs_new_process: false,
            ..Question::new(input, MOST_CPU_MS)
        };
        let (reply, stderr) = ask(worker, &problem.content, program, question)?;
        let trace = Trace::read(&stderr).unwrap_or(Trace {
            reached_mutants: u32::MAX,
            ..Trace::default()
        });
        let (mut load, mut work) = match self.tracing {
            Some(tracing) => (
                trace.steps as f32 / tracing.most_steps as f32,
                trace.steps * tracing.step_ns,
            ),
            None => (0.0, 0),
        };
        if reply.answer == Answer::OverLimit {
            (load, work) = (1.0, MOST_CPU_MS * MS);
        }
        let cpu = reply.cpu_after_loading;
        let is_at_limit = |tracing: &Tracing| trace.steps >= tracing.most_steps >> LONG_HALVINGS;
        let is_cut_short = impatient.is_some() && self.tracing.is_some_and(is_at_limit);
        let answer = match reply.answer {
            Answer::Given(answer) if load < 1.0 && !is_cut_short => Some(answer),
            _ => None,
        };
        work = work.saturating_add(self.work_of_run);
        // A run that fails is repeated in a new process.
        if answer.is_none() {
            work = work.saturating_mul(2).saturating_add(WORK_OF_A_RESTART);
        }
        Ok(Observation {
            answer,
            is_cut_short,
            trace,
            load,
            work,
            cpu,
        })
    }
}

/// A toolchain for tracing has the checks of the checked one, so a reference that fails those fails there too.
fn can_be_traced(member: &Member) -> bool {
    member.is_checked() || member.solution.language.descriptor().checked.is_none()
}

/// Another source for the same toolchain.
fn like(program: &Program, source: &str) -> Program {
    Program::new(program.toolchain.language, source).under(program.toolchain.variant)
}

/// One of three amounts, so that a little noise in the times changes nothing.
fn work_of_run(worker: &mut Worker, problem: &BuildInput, member: &Member) -> Result<u64> {
    let mut least = member.known_times.least_added;
    if let Some(example) = problem.smallest_known_test() {
        let input = Input::of_text(example.input.clone());
        for _ in 0..TIMED_RUNS {
            if (QUICK..2 * SLOW).contains(&least) {
                let question = Question::new(&input, MOST_CPU_MS);
                let (reply, _) = ask(worker, &problem.content, member.program(), question)?;
                least = least.min(reply.cpu_after_loading);
            }
        }
    }
    Ok(if least < QUICK {
        WORK_OF_A_RUN
    } else if least < SLOW {
        10 * MS
    } else {
        200 * MS
    })
}
