//! Tries a problem's solutions on its known tests. Those that pass become its references.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;

use super::job::Job;
use crate::judge::{Program, Verdict, Worker};
use crate::language::{Language, MissingTool, Variant};
use crate::problem::{Author, Content, MissingReason, Rejection, Solution};
use crate::statement::asks_for_one_count;
use crate::text::excerpt;

const MOST_VOTERS: usize = 5;
const MOST_FILES_OF_A_VOTER: usize = 5;
const MOST_WRONG_PROGRAMS: usize = 20;

/// A solution that passes the known tests, ready to run.
pub struct Reference<'a> {
    pub solution: &'a Solution,
    pub program: Program,
}

#[derive(Default)]
pub struct Verification<'a> {
    /// Best first.
    pub references: Vec<Reference<'a>>,
    pub rejected: Vec<Rejection>,
    /// The digests of the rejected solutions that gave a wrong answer. The others did not compile, crashed or hit a limit.
    pub wrong_answers: Vec<String>,
    /// The solutions that run cleanly on every example, and answer one of them otherwise than the page does.
    dissenters: Vec<&'a Solution>,
}

/// How a program failed a known test.
struct Failure {
    test: usize,
    verdict: Verdict,
    error: String,
}

pub fn program_of(solution: &Solution) -> Program {
    Program::new(solution.language, &solution.code).cached()
}

pub fn verify<'a>(worker: &mut Worker, job: &'a Job) -> Result<Verification<'a>> {
    let mut solutions: Vec<_> = job
        .solutions
        .iter()
        .filter(|solution| !solution.wrong)
        .collect();
    let earlier_voters: BTreeSet<String> = solutions
        .iter()
        .filter(|solution| job.was_verified(solution))
        .map(|solution| solution.voter())
        .collect();
    // Only a few voters are used, so people come before models, and the last build's voters before new ones. A file that
    // the site accepted comes before its author's other files, even those that were verified earlier.
    // The first is run most. Python needs no compiling for its mutants, but numpy takes long to import.
    solutions.sort_by_cached_key(|solution| {
        (
            solution.author == Author::Model,
            !earlier_voters.contains(&solution.voter()),
            !solution.is_said_accepted(),
            !job.was_verified(solution),
            solution.author != Author::Person,
            std::cmp::Reverse(solution.language.descriptor().mutants),
            solution
                .language
                .descriptor()
                .slow_imports
                .iter()
                .any(|name| solution.code.contains(name)),
        )
    });

    let mut verification = Verification::default();
    for solution in solutions {
        if verification.has_room_for(solution) {
            verification.try_solution(worker, job, solution)?;
        }
    }
    Ok(verification)
}

impl<'a> Verification<'a> {
    fn has_room_for(&self, solution: &Solution) -> bool {
        let voter = solution.voter();
        let held = self.references.iter().map(|reference| reference.solution);
        let own: Vec<_> = held
            .clone()
            .filter(|other| other.voter() == voter)
            .collect();
        if own.is_empty() {
            return held.map(Solution::voter).collect::<BTreeSet<_>>().len() < MOST_VOTERS;
        }
        // Beside a file that the site accepted, the same author's other files may be abandoned attempts.
        let has_accepted = own.iter().any(|other| other.is_said_accepted());
        own.len() < MOST_FILES_OF_A_VOTER && (solution.is_said_accepted() || !has_accepted)
    }

    fn try_solution(
        &mut self,
        worker: &mut Worker,
        job: &Job,
        solution: &'a Solution,
    ) -> Result<()> {
        // Only Python is needed to judge, so a host may have no compiler.
        if solution.language != Language::DEFAULT
            && let Err(error) = worker.prove(solution.language.standard_toolchain())
        {
            self.reject(solution, format!("{error:#}"), Some(MissingTool::Compiler));
            return Ok(());
        }
        if job.content.starter_in(solution.language).is_none() {
            let cause = format!("the function's types have no form in {}", solution.language);
            self.reject(solution, cause, None);
            return Ok(());
        }

        let program = program_of(solution);
        let Some(failure) = first_failure(worker, job, &program)? else {
            self.references.push(Reference { solution, program });
            return Ok(());
        };
        if failure.verdict == Verdict::WrongAnswer {
            self.wrong_answers.push(solution.digest());
            if failure.test < job.content.examples.len()
                && answers_every_example(worker, job, &program)?
            {
                self.dissenters.push(solution);
            }
        } else if let Some(program) = under_faster_toolchain(worker, job, solution)? {
            self.references.push(Reference { solution, program });
            return Ok(());
        }
        self.reject(solution, failure.to_string(), failure.missing());
        Ok(())
    }

    fn reject(&mut self, solution: &Solution, cause: String, missing: Option<MissingTool>) {
        self.rejected.push(Rejection {
            solution: solution.digest(),
            cause,
            missing,
        });
    }

    /// Suspects several right answers when at least two sources have only solutions that answer an example otherwise,
    /// and no more voters than that match the examples. Few people publish a program that fails an example.
    pub fn several_answers(&self, content: &Content) -> Option<MissingReason> {
        // A count has one right value. Once a reference gives it, the solutions that differ are failed attempts.
        if !self.references.is_empty() && asks_for_one_count(content) {
            return None;
        }
        // Models often fail an example, and the rows of one file may all be one model's.
        let source_of = |solution: &Solution| match (&solution.provenance, &solution.link) {
            (None, None) => solution.origin.clone(),
            _ => solution.voter(),
        };
        let passing = self.references.iter().map(|reference| reference.solution);
        let mut dissenting = BTreeMap::new();
        for solution in &self.dissenters {
            let source = source_of(solution);
            let also_passes = passing.clone().any(|other| source_of(other) == source);
            if solution.author != Author::Model && !also_passes {
                dissenting.entry(source).or_insert(solution.digest());
            }
        }
        let voters: BTreeSet<_> = passing.map(Solution::voter).collect();
        if dissenting.len() < voters.len().max(2) {
            return None;
        }
        Some(MissingReason::SeveralAnswers {
            solutions: dissenting.into_values().collect(),
        })
    }
}

/// The solution under PyPy, if that is installed and the solution passes the known tests there.
pub fn under_faster_toolchain(
    worker: &mut Worker,
    job: &Job,
    solution: &Solution,
) -> Result<Option<Program>> {
    if worker
        .prove(solution.language.toolchain(Variant::Faster))
        .is_err()
    {
        return Ok(None);
    }
    let program = program_of(solution).under(Variant::Faster);
    Ok(first_failure(worker, job, &program)?
        .is_none()
        .then_some(program))
}

/// The programs that are said to be wrong and still pass the known tests. Tests that they fail are worth keeping.
pub fn wrong_programs(worker: &mut Worker, job: &Job) -> Result<Vec<Program>> {
    let mut programs = Vec::new();
    for solution in job.solutions.iter().filter(|solution| solution.wrong) {
        if programs.len() == MOST_WRONG_PROGRAMS {
            break;
        }
        let can_run = worker.prove(solution.language.standard_toolchain()).is_ok()
            && job.content.starter_in(solution.language).is_some();
        let program = program_of(solution);
        if can_run && first_failure(worker, job, &program)?.is_none() {
            programs.push(program);
        }
    }
    Ok(programs)
}

fn first_failure(worker: &mut Worker, job: &Job, program: &Program) -> Result<Option<Failure>> {
    let function = job.content.function.as_ref();
    for (test, case) in job.known.iter().enumerate() {
        let input = case.input.as_bytes();
        let (verdict, error) = match worker.run(program, function, input, None)?.result {
            Ok(answer) => {
                let expected = case.output.as_bytes();
                if worker.passes(
                    &job.content.checker,
                    function.is_some(),
                    input,
                    expected,
                    &answer,
                )? {
                    continue;
                }
                (Verdict::WrongAnswer, String::new())
            }
            Err(failure) => (failure.verdict, failure.error),
        };
        return Ok(Some(Failure {
            test,
            verdict,
            error,
        }));
    }
    Ok(None)
}

/// An empty template prints nothing, and an unfinished function returns nothing.
fn answers_every_example(worker: &mut Worker, job: &Job, program: &Program) -> Result<bool> {
    for example in &job.content.examples {
        let run = worker.run(
            program,
            job.content.function.as_ref(),
            example.input.as_bytes(),
            None,
        )?;
        match run.result.as_deref().map(<[u8]>::trim_ascii) {
            Err(_) | Ok(b"" | b"null") => return Ok(false),
            Ok(_) => {}
        }
    }
    Ok(true)
}

impl Failure {
    fn missing(&self) -> Option<MissingTool> {
        MissingTool::named_in(&self.error)
    }
}

impl std::fmt::Display for Failure {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(formatter, "{}", self.verdict)?;
        if self.verdict != Verdict::CompileError {
            write!(formatter, " on test {}", self.test)?;
        }
        // A compiler goes on after its message, to quote the source.
        let mut lines = self.error.lines();
        let message = lines.clone().find(|line| line.contains(" error: "));
        match message.or_else(|| lines.next_back()) {
            Some(line) => write!(formatter, ": {}", excerpt(line.trim(), 160)),
            None => Ok(()),
        }
    }
}
