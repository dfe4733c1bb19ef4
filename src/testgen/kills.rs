//! Finds the tests that catch wrong programs.
//!
//! A test *kills* a program that fails it. Each wrong program and each mutant is run until one test kills it, and that
//! [`AgreedTest`] is marked so that it is kept.

use anyhow::Result;

use super::build_input::BuildInput;
use super::panel::Panel;
use super::problem_spec::seed_of;
use super::select::AgreedTest;
use super::{mutants, references};
use crate::judge::{Program, Worker};
use crate::spec::Class;

/// Mutants often loop for ever, and they run on small inputs only, so their time limit is short.
const MUTANT_CPU_MS: u64 = 600;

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

/// Marks the tests that kill the solutions which are said to be wrong, and the references that were outvoted.
pub fn try_wrong_programs(
    worker: &mut Worker,
    problem: &BuildInput,
    panel: &Panel,
    tests: &mut [AgreedTest],
    cpu_ms: u64,
) -> Result<()> {
    for program in references::wrong_programs(worker, problem)? {
        try_to_kill(worker, problem, &program, tests, Class::Largest, cpu_ms)?;
    }
    for member in &panel.outvoted {
        try_to_kill(
            worker,
            problem,
            member.program(),
            tests,
            Class::Largest,
            cpu_ms,
        )?;
    }
    Ok(())
}

/// Marks the tests that kill mutants of the reference, and counts the mutants.
pub fn try_mutants(
    worker: &mut Worker,
    problem: &BuildInput,
    reference: &Program,
    tests: &mut [AgreedTest],
) -> Result<MutantScore> {
    let language = reference.toolchain.language;
    let count = language.descriptor().references.mutants;
    let mut score = MutantScore::default();
    for source in mutants::of(language, &reference.source, count, seed_of(&problem.id)) {
        let mutant = Program::new(language, source).under(reference.toolchain.variant);
        let is_killed = try_to_kill(worker, problem, &mutant, tests, Class::Small, MUTANT_CPU_MS)?;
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
    // Tests that are already marked go first, so that few tests need marking. Large ones go last, as they take longest.
    let mut tests: Vec<&mut AgreedTest> = tests
        .iter_mut()
        .filter(|test| test.class <= largest)
        .collect();
    tests.sort_by_key(|test| (!test.kills, test.is_large()));

    // A program that fails an example needs no generated test to kill it.
    let content = &problem.content;
    let mut cases = Vec::new();
    if let Some(smallest) = content
        .examples
        .iter()
        .min_by_key(|example| example.input.len())
    {
        cases.push(smallest);
    }
    let example_count = cases.len();
    cases.extend(tests.iter().map(|test| &test.case));

    let Some(failed) = worker.first_failure(content, program, cases, Some(cpu_ms))? else {
        return Ok(false);
    };
    if failed >= example_count {
        tests[failed - example_count].kills = true;
    }
    Ok(true)
}
