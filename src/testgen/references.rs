//! Tries a problem's solutions on its known tests. Those that pass become its references: the programs that later vote on
//! the expected output of each generated input. All the references of one author count as one voter.
//!
//! [`verify`] ranks the solutions and tries them in that order, for as long as there is room for their voters. The
//! [`Verification`] holds each [`Reference`], and the cause of each rejection.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;
use std::time::Duration;

use anyhow::Result;

use super::build_input::BuildInput;
use crate::judge::{Program, Trial, Verdict, Worker};
use crate::language::{Language, MissingTool, Variant};
use crate::problem::{Author, Content, MissingReason, Rejection, Solution};
use crate::statement::asks_for_one_count;
use crate::text::excerpt;

// Every reference is run on many inputs, so these two limits bound the time of a build.
const MOST_VOTERS: usize = 5;
const MOST_FILES_OF_A_VOTER: usize = 5;
/// A single author whose answer to an example differs from the statement's may simply be wrong.
const FEWEST_DISSENTING_AUTHORS: usize = 2;
/// How much of a program's error message goes into the cause of its rejection.
const LONGEST_ERROR: usize = 160;

/// A solution that passes the known tests, ready to run.
pub struct Reference<'a> {
    pub solution: &'a Solution,
    pub program: Program,
    /// The same under the checked toolchain. If this is set, it is the one that has passed.
    pub checked: Option<Program>,
    pub times: Times,
}

/// The CPU time that a program took on the known tests.
#[derive(Clone, Copy)]
pub struct Times {
    pub longest: Duration,
    /// The least that a test added to the time of loading, which is about what each small input will cost.
    pub least_added: Duration,
    pub most_added: Duration,
}

impl<'a> Reference<'a> {
    fn new(solution: &'a Solution, program: Program, times: Times) -> Self {
        Self {
            solution,
            program,
            checked: None,
            times,
        }
    }
}

/// What came of trying a problem's solutions.
#[derive(Default)]
pub struct Verification<'a> {
    /// Best first.
    pub references: Vec<Reference<'a>>,
    pub rejected: Vec<Rejection>,
    /// The digests of the rejected solutions that gave a wrong answer. The others did not compile, crashed or hit a limit.
    pub wrong_answers: Vec<String>,
    /// The solutions that run cleanly on every example, and whose answer to one of them differs from the statement's.
    dissenters: Vec<&'a Solution>,
}

pub fn program_of(solution: &Solution) -> Program {
    Program::new(solution.language, &solution.code).cached()
}

/// Tries the solutions that are not said to be wrong, best first.
pub fn verify<'a>(worker: &mut Worker, problem: &'a BuildInput) -> Result<Verification<'a>> {
    let mut solutions: Vec<&Solution> = problem.solutions.iter().collect();
    solutions.retain(|solution| !solution.wrong);
    let mut earlier_voters = BTreeSet::new();
    for solution in &solutions {
        if problem.was_verified(solution) {
            earlier_voters.insert(solution.voter());
        }
    }
    solutions.sort_by_cached_key(|solution| Rank::of(solution, problem, &earlier_voters));

    let mut verification = Verification::default();
    for solution in solutions {
        if verification.has_room_for(solution) {
            verification.try_solution(worker, problem, solution)?;
        }
    }
    Ok(verification)
}

/// The order in which solutions are tried. The fields are compared from the top, and `false` comes first.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Rank {
    /// Only a few voters are used, so people come before models.
    is_by_model: bool,
    /// The last build's voters come before new ones.
    is_new_voter: bool,
    /// A file that the site accepted comes before its author's other files, even those that were verified earlier.
    is_not_said_accepted: bool,
    is_new_solution: bool,
    /// Among those not by a model, a solution that is known to be by a person comes before one of unknown origin.
    is_not_by_known_person: bool,
    /// The first references are run the most, so they should start quickly.
    has_slow_import: bool,
}

impl Rank {
    fn of(solution: &Solution, problem: &BuildInput, earlier_voters: &BTreeSet<String>) -> Self {
        let descriptor = solution.language.descriptor();
        let mut slow_imports = descriptor.references.slow_imports.iter();
        Self {
            is_by_model: solution.author == Author::Model,
            is_new_voter: !earlier_voters.contains(&solution.voter()),
            is_not_said_accepted: !solution.is_said_accepted(),
            is_new_solution: !problem.was_verified(solution),
            is_not_by_known_person: solution.author != Author::Person,
            has_slow_import: slow_imports.any(|name| solution.code.contains(name)),
        }
    }
}

impl<'a> Verification<'a> {
    /// The solutions that have become references.
    fn passing(&self) -> impl Iterator<Item = &'a Solution> {
        self.references.iter().map(|reference| reference.solution)
    }

    fn count_voters(&self) -> usize {
        let voters: BTreeSet<String> = self.passing().map(Solution::voter).collect();
        voters.len()
    }

    fn has_room_for(&self, solution: &Solution) -> bool {
        let voter = solution.voter();
        let of_same_voter: Vec<_> = self
            .passing()
            .filter(|other| other.voter() == voter)
            .collect();
        if of_same_voter.is_empty() {
            return self.count_voters() < MOST_VOTERS;
        }
        // Beside a file that the site accepted, the same author's other files may be abandoned attempts.
        let has_accepted = of_same_voter.iter().any(|other| other.is_said_accepted());
        if has_accepted && !solution.is_said_accepted() {
            return false;
        }
        of_same_voter.len() < MOST_FILES_OF_A_VOTER
    }

    fn try_solution(
        &mut self,
        worker: &mut Worker,
        problem: &BuildInput,
        solution: &'a Solution,
    ) -> Result<()> {
        // A host need only have the default language, so another is first proved to work by running a trivial program.
        if solution.language != Language::DEFAULT
            && let Err(error) = worker.prove(solution.language.standard_toolchain())
        {
            self.reject(solution, format!("{error:#}"), Some(MissingTool::Compiler));
            return Ok(());
        }
        // A language has no starter code for a function whose types it cannot express.
        if problem.content.starter_in(solution.language).is_none() {
            let cause = format!("the function's types have no form in {}", solution.language);
            self.reject(solution, cause, None);
            return Ok(());
        }

        let program = program_of(solution);
        // One that trips on a known test would trip on valid inputs, so it can only be a plain reference.
        if solution.language.descriptor().checked.is_some() {
            let checked = program_of(solution).under(Variant::Checked);
            if let Ok(mut times) = try_on_known_tests(worker, problem, &checked)? {
                if problem.raises_limit(times.longest) {
                    times = try_on_known_tests(worker, problem, &program)?.unwrap_or(times);
                }
                self.references.push(Reference {
                    checked: Some(checked),
                    ..Reference::new(solution, program, times)
                });
                return Ok(());
            }
        }
        let failure = match try_on_known_tests(worker, problem, &program)? {
            Err(failure) => failure,
            Ok(times) => {
                self.references
                    .push(Reference::new(solution, program, times));
                return Ok(());
            }
        };
        if failure.verdict == Verdict::WrongAnswer {
            self.wrong_answers.push(solution.digest());
            let failed_an_example = failure.test < problem.content.examples.len();
            if failed_an_example && answers_every_example(worker, &problem.content, &program)? {
                self.dissenters.push(solution);
            }
        } else if let Some(reference) = under_faster_toolchain(worker, problem, solution)? {
            self.references.push(reference);
            return Ok(());
        }
        let lack = worker.lack_behind(&program, &failure.error)?;
        let missing = MissingTool::named_in(&failure.error).or(lack.map(|lack| lack.tool));
        self.reject(solution, failure.to_string(), missing);
        Ok(())
    }

    fn reject(&mut self, solution: &Solution, cause: String, missing: Option<MissingTool>) {
        self.rejected.push(Rejection {
            solution: solution.digest(),
            cause,
            missing,
        });
    }

    /// Whether some solution runs cleanly on every example, and answers one otherwise than the statement does.
    pub fn has_dissenters(&self) -> bool {
        !self.dissenters.is_empty()
    }

    /// A reason to generate no tests, if the problem seems to have several right answers.
    ///
    /// Few people publish a program that fails an example. So it is suspicious when two or more authors have only solutions
    /// whose answer differs from the example's, and they are at least as many as the voters who match it.
    pub fn several_answers(&self, content: &Content) -> Option<MissingReason> {
        // A count has one right value. Once a reference gives it, the solutions that differ are failed attempts.
        if !self.references.is_empty() && asks_for_one_count(content) {
            return None;
        }
        let passing_authors: BTreeSet<String> = self.passing().map(author_of).collect();
        let mut dissenting = BTreeMap::new();
        for solution in &self.dissenters {
            let author = author_of(solution);
            // Models often fail an example, so their dissent says nothing.
            if solution.author != Author::Model && !passing_authors.contains(&author) {
                dissenting.entry(author).or_insert(solution.digest());
            }
        }
        if dissenting.len() < FEWEST_DISSENTING_AUTHORS || dissenting.len() < self.count_voters() {
            return None;
        }
        Some(MissingReason::SeveralAnswers {
            solutions: dissenting.into_values().collect(),
        })
    }
}

/// Who a solution is taken to be from. One that has neither a repository nor a link came from a JSON Lines file, where
/// each row counts as a voter of its own. Here the whole file, which `origin` names, counts as one author, because its
/// rows may all be one model's.
fn author_of(solution: &Solution) -> String {
    if solution.provenance.is_none() && solution.link.is_none() {
        return solution.origin.clone();
    }
    solution.voter()
}

/// The solution under its language's faster toolchain, if the host has one and the solution passes the known tests there.
pub fn under_faster_toolchain<'a>(
    worker: &mut Worker,
    problem: &BuildInput,
    solution: &'a Solution,
) -> Result<Option<Reference<'a>>> {
    let toolchain = solution.language.toolchain(Variant::Faster);
    if worker.prove(toolchain).is_err() {
        return Ok(None);
    }
    let program = program_of(solution).under(Variant::Faster);
    let times = try_on_known_tests(worker, problem, &program)?.ok();
    Ok(times.map(|times| Reference::new(solution, program, times)))
}

pub fn passes_known_tests(
    worker: &mut Worker,
    problem: &BuildInput,
    program: &Program,
) -> Result<bool> {
    Ok(try_on_known_tests(worker, problem, program)?.is_ok())
}

/// How a program failed a known test.
struct Failure {
    /// The test's index among the known tests.
    test: usize,
    verdict: Verdict,
    error: String,
}

/// The inner error is the first known test that the program fails.
///
/// The program is run as it will be on generated inputs. So one that cannot be loaded once shows that here, where its
/// answers can be checked.
fn try_on_known_tests(
    worker: &mut Worker,
    problem: &BuildInput,
    program: &Program,
) -> Result<Result<Times, Failure>> {
    let limits = problem.limits_for(program.toolchain.language);
    let mut longest = Duration::ZERO;
    let mut added = Vec::new();
    for (test, case) in problem.known_tests.iter().enumerate() {
        let (run, is_right) = problem.try_program(worker, program, case, limits)?;
        if !is_right {
            let (verdict, error) = match run.result {
                Ok(_) => (Verdict::WrongAnswer, String::new()),
                Err(failure) => (failure.verdict, failure.error),
            };
            return Ok(Err(Failure {
                test,
                verdict,
                error,
            }));
        }
        longest = longest.max(run.cpu);
        added.push(run.cpu_after_loading());
    }
    Ok(Ok(Times {
        longest,
        least_added: added.iter().copied().min().unwrap_or_default(),
        most_added: added.iter().copied().max().unwrap_or_default(),
    }))
}

/// Tells a real attempt from an empty template, which prints nothing, and an unfinished function, which returns nothing.
fn answers_every_example(
    worker: &mut Worker,
    content: &Content,
    program: &Program,
) -> Result<bool> {
    let function = content.function.as_ref();
    for example in &content.examples {
        let trial = Trial::new(function, example.input.as_bytes(), worker.limits());
        let run = worker.run(program, trial)?;
        let Ok(answer) = run.result else {
            return Ok(false);
        };
        if matches!(answer.trim_ascii(), b"" | b"null") {
            return Ok(false);
        }
    }
    Ok(true)
}

impl Failure {
    /// The line of the error that says most. That is the last one, except that a compiler goes on after its message to
    /// quote the source.
    fn message(&self) -> Option<&str> {
        let from_compiler = self.error.lines().find(|line| line.contains(" error: "));
        from_compiler.or_else(|| self.error.lines().next_back())
    }
}

impl fmt::Display for Failure {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}", self.verdict)?;
        if self.verdict != Verdict::CompileError {
            write!(formatter, " on test {}", self.test)?;
        }
        if let Some(message) = self.message() {
            write!(formatter, ": {}", excerpt(message.trim(), LONGEST_ERROR))?;
        }
        Ok(())
    }
}
