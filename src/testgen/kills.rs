//! Finds the tests that catch wrong programs.
//!
//! A test *kills* a program that fails it. Each wrong program and each mutant is run until one test kills it, and that
//! [`AgreedTest`] is marked so that it is kept.

use std::cmp::Reverse;

use anyhow::Result;
use tracing::debug;

use super::build_input::BuildInput;
use super::member::{Member, QUICK, SLOW};
use super::panel::Panel;
use super::problem_spec::seed_of;
use super::runner::InputKey;
use super::select::AgreedTest;
use super::{mutants, references};
use crate::judge::{Program, Worker};
use crate::language::Mutation;
use crate::problem::Case;
use crate::spec::Class;

/// Mutants often loop for ever. One gets this many times its reference's longest time, within these bounds.
const MUTANT_TIME_FACTOR: u64 = 10;
const LEAST_MUTANT_MS: u64 = 50;
const MOST_MUTANT_MS: u64 = 600;

/// How many mutants a reference gets whose every run is costly.
const MOST_COSTLY_MUTANTS: usize = 5;

/// How the tests did against the mutants of a reference.
#[derive(Default)]
pub struct MutantScore {
    pub compiled: usize,
    killed: usize,
}

impl MutantScore {
    /// `None` if no mutant compiled.
    pub fn share_killed(&self) -> Option<f64> {
        if self.compiled == 0 {
            return None;
        }
        Some(self.killed as f64 / self.compiled as f64)
    }
}

/// Marks the tests that kill the solutions which are said to be wrong, and the references that were outvoted. Large
/// tests are kept anyway, so they are not tried.
pub fn try_wrong_programs(
    worker: &mut Worker,
    panel: &Panel,
    tests: &mut [AgreedTest],
) -> Result<()> {
    let problem = panel.problem;
    let said_wrong = references::wrong_programs(worker, problem)?;
    let outvoted = panel.outvoted.iter().map(Member::program);
    for program in said_wrong.iter().chain(outvoted) {
        let cpu_ms = problem.reference_limit_ms();
        try_to_kill(worker, problem, program, tests, Class::Medium, cpu_ms)?;
    }
    Ok(())
}

/// Marks the tests that kill mutants, and counts the mutants. They are those of the best reference that starts quickly.
/// Failing that there are only a few, or none if every reference starts slowly.
pub fn try_mutants(
    worker: &mut Worker,
    panel: &Panel,
    tests: &mut [AgreedTest],
) -> Result<MutantScore> {
    let problem = panel.problem;
    let starts_within = |time| {
        let mut members = panel.members.iter();
        members.find(|member| member.known_times.least_added < time)
    };
    let (reference, most) = match (starts_within(QUICK), starts_within(SLOW)) {
        (Some(quick), _) => (
            quick,
            quick.solution.language.descriptor().references.mutants,
        ),
        (None, Some(costly)) => (costly, MOST_COSTLY_MUTANTS),
        (None, None) => return Ok(MutantScore::default()),
    };
    let small = tests.iter().filter(|test| test.class <= Class::Small);
    let inputs = Vec::from_iter(small.map(|test| InputKey::of(&test.case.input)));
    let replies = inputs.iter().filter_map(|input| reference.answered(*input));
    let longest = replies.map(|reply| reply.cpu).max().unwrap_or_default();
    let cpu_ms =
        (MUTANT_TIME_FACTOR * longest.as_millis() as u64).clamp(LEAST_MUTANT_MS, MOST_MUTANT_MS);

    let mut score = MutantScore::default();
    for mutant in mutants_of(worker, problem, reference.program(), most)? {
        let is_killed = try_to_kill(worker, problem, &mutant, tests, Class::Small, cpu_ms)?;
        if !mutant.compiles() {
            continue;
        }
        score.compiled += 1;
        if is_killed {
            score.killed += 1;
        }
    }
    Ok(score)
}

fn mutants_of(
    worker: &mut Worker,
    problem: &BuildInput,
    reference: &Program,
    most: usize,
) -> Result<Vec<Program>> {
    let language = reference.toolchain.language;
    let mut mutations = mutants::mutations(language, &reference.source, seed_of(&problem.id));
    if let Some(switched) = switched_mutants(worker, problem, reference, &mutations, most)? {
        return Ok(switched);
    }
    mutations.truncate(most);
    let program_with = |mutation| {
        Program::new(language, mutants::source_with(mutation)).under(reference.toolchain.variant)
    };
    Ok(mutations.iter().map(program_with).collect())
}

/// Mutants that share one executable. `None` if the language has no way to make that, or if with every switch off it
/// fails an example, as when it does not compile.
fn switched_mutants(
    worker: &mut Worker,
    problem: &BuildInput,
    reference: &Program,
    mutations: &[Mutation],
    most: usize,
) -> Result<Option<Vec<Program>>> {
    let language = reference.toolchain.language;
    let Some(switching) = &language.descriptor().references.switching else {
        return Ok(None);
    };
    let (source, count) = mutants::switched_source(switching, &reference.source, mutations, most);
    let all = Program::new(language, source).under(reference.toolchain.variant);
    let examples = Vec::from_iter(&problem.content.examples);
    if let Some((_, run)) = worker.first_failure(&problem.content, &all, &examples, None)? {
        let error = run.result.err().map(|failure| failure.error);
        debug!(
            "{}: each mutant is compiled on its own: {}",
            problem.id,
            error.unwrap_or_default()
        );
        return Ok(None);
    }
    let letters = (b'A'..).take(count);
    Ok(letters
        .map(|letter| all.patched(switching.marker, letter))
        .collect())
}

/// Runs the program on the tests of the classes up to `largest`, marks the first that it fails, and says whether it
/// failed at all.
fn try_to_kill(
    worker: &mut Worker,
    problem: &BuildInput,
    program: &Program,
    tests: &mut [AgreedTest],
    largest: Class,
    cpu_ms: u64,
) -> Result<bool> {
    // The tests that have killed the most go first, so that few tests need marking.
    let mut tests: Vec<&mut AgreedTest> = tests
        .iter_mut()
        .filter(|test| test.class <= largest)
        .collect();
    tests.sort_by_key(|test| Reverse(test.kills));

    // A program that fails an example needs no generated test to kill it.
    let content = &problem.content;
    let mut cases: Vec<&Case> = Vec::new();
    if let Some(smallest) = content
        .examples
        .iter()
        .min_by_key(|example| example.input.len())
    {
        cases.push(smallest);
    }
    let example_count = cases.len();
    cases.extend(tests.iter().map(|test| &test.case));

    let Some((failed, _)) = worker.first_failure(content, program, &cases, Some(cpu_ms))? else {
        return Ok(false);
    };
    if failed >= example_count {
        tests[failed - example_count].kills += 1;
    }
    Ok(true)
}
