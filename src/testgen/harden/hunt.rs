//! Searches one problem for inputs that break its suspects.
//!
//! An input counts only if two independent references agree on its answer, and a suspect then fails it as it would in an
//! evaluation. It is first made as small as it can be, unless the suspect fails it by passing a limit.

use std::collections::HashSet;

use anyhow::Result;

use crate::judge::{Program, Verdict, Worker};
use crate::language::Language;
use crate::problem::{AddedInput, Case};
use crate::sandbox::Limits;
use crate::spec::Input;
use crate::testgen::added_inputs::{CONFIRMING_VOTERS, test_of};
use crate::testgen::build_input::BuildInput;
use crate::testgen::panel::Panel;
use crate::testgen::phases::{Phase, Stopwatch};
use crate::testgen::problem_spec::seed_of;
use crate::testgen::references;
use crate::testgen::runner::Answer;
use crate::testgen::search::{Search, Target};
use crate::text::stable_hash;

/// How many new inputs of the largest size the suspects get, at the usual effort.
const LARGEST_INPUTS: usize = 2;
/// Shrinking ends after so many tries in a row that fail, or when it has tried inputs of this length in all. Each try counts
/// as at least the last length.
const MOST_FAILED_TRIES: usize = 300;
const MOST_SHRINKING_BYTES: usize = 20_000_000;
const LEAST_BYTES_OF_A_TRY: usize = 5000;

/// A program that passes the problem's present tests.
pub struct Suspect {
    pub model: String,
    pub language: Language,
    pub code: String,
    pub limits: Limits,
}

pub enum Hunted {
    Found(Vec<AddedInput>),
    /// The problem lacks this.
    Impossible(&'static str),
}

struct Hunter<'a, 'w> {
    worker: &'w mut Worker,
    panel: Panel<'a>,
    search: Search<'a>,
    /// The tests so far, each with the model that it was found against.
    found: Vec<(Case, String)>,
}

/// A suspect that is ready to run.
struct Quarry<'a> {
    suspect: &'a Suspect,
    target: Target,
}

pub fn hunt(worker: &mut Worker, problem: &BuildInput, suspects: &[Suspect]) -> Result<Hunted> {
    let earlier = problem.earlier.as_ref();
    let mut references = references::verify(worker, problem)?.references;
    references.retain(|reference| problem.was_verified(reference.solution));
    let voters: HashSet<_> = references
        .iter()
        .map(|each| each.solution.voter())
        .collect();
    if voters.len() < CONFIRMING_VOTERS {
        return Ok(Hunted::Impossible("two references"));
    }
    let evidence = earlier.and_then(|build| build.evidence.as_ref());
    let inferred_rules = evidence.map_or(&[][..], |evidence| &evidence.inferred_rules);
    let specification = problem.specification.assuming(inferred_rules)?;

    // The search differs from the build's, and from any earlier one that has found something.
    let seed = seed_of(&problem.id) ^ stable_hash(&problem.basis);
    let panel = Panel::new(problem, problem.reference_limit_ms(), references);
    let stopwatch = &mut Stopwatch::start(worker, Phase::SmallInputs);
    let Some(search) = Search::anew(worker, &panel, &specification, seed, stopwatch)? else {
        return Ok(Hunted::Impossible("a specification"));
    };

    let mut seen = HashSet::new();
    let distinct = suspects.iter().filter(|suspect| seen.insert(&suspect.code));
    let quarries = Vec::from_iter(distinct.map(|suspect| Quarry {
        suspect,
        target: Target {
            program: Program::new(suspect.language, &suspect.code),
            cpu_ms: suspect.limits.cpu_ms,
        },
    }));
    let mut hunter = Hunter {
        worker,
        panel,
        search,
        found: Vec::new(),
    };
    let survivors = hunter.try_small_inputs(&quarries)?;
    hunter.try_largest_inputs(survivors)?;
    let added = |(case, model): (Case, String)| AddedInput {
        text: case.input,
        found_in: Some(model),
    };
    Ok(Hunted::Found(hunter.found.into_iter().map(added).collect()))
}

impl Hunter<'_, '_> {
    /// Gives those that are not broken.
    fn try_small_inputs<'q>(&mut self, quarries: &'q [Quarry]) -> Result<Vec<&'q Quarry<'q>>> {
        let targets = Vec::from_iter(quarries.iter().map(|quarry| &quarry.target));
        let killers = self.search.killers(self.worker, &targets)?;
        let mut survivors = Vec::new();
        for (quarry, killer) in quarries.iter().zip(killers) {
            let mut is_broken = self.is_broken(quarry)?;
            if !is_broken
                && let Some(killer) = killer
                && let Some(case) = self.confirmed(killer)?
            {
                is_broken = self.try_to_break(quarry, &case)?;
            }
            survivors.extend((!is_broken).then_some(quarry));
        }
        Ok(survivors)
    }

    fn try_largest_inputs(&mut self, mut survivors: Vec<&Quarry>) -> Result<()> {
        if survivors.is_empty() {
            return Ok(());
        }
        let count = LARGEST_INPUTS * self.panel.problem.effort as usize;
        for input in self.search.more_largest(self.worker, count)? {
            let Some(case) = self.confirmed(input)? else {
                continue;
            };
            for quarry in std::mem::take(&mut survivors) {
                if !self.is_broken(quarry)? && !self.try_to_break(quarry, &case)? {
                    survivors.push(quarry);
                }
            }
        }
        Ok(())
    }

    /// Whether it fails one of the tests so far.
    fn is_broken(&mut self, quarry: &Quarry) -> Result<bool> {
        for (case, _) in &self.found {
            if failure(self.worker, self.panel.problem, quarry, case)?.is_some() {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// The test that the input makes, if independent references agree on it.
    fn confirmed(&mut self, input: Input) -> Result<Option<Case>> {
        let test = test_of(self.worker, &mut self.panel, &input.text, None)?.ok();
        let confirmed = test.filter(|test| test.voters >= Some(CONFIRMING_VOTERS));
        Ok(confirmed.map(|test| test.case))
    }

    /// Keeps the test, or a smaller one, if the suspect fails it.
    fn try_to_break(&mut self, quarry: &Quarry, case: &Case) -> Result<bool> {
        let problem = self.panel.problem;
        let Some(verdict) = failure(self.worker, problem, quarry, case)? else {
            return Ok(false);
        };
        let mut kept = case.clone();
        if !verdict.is_over_limit() {
            let smallest = self.shrink(quarry, Input::of_text(case.input.clone()))?;
            if let Some(smaller) = self.confirmed(smallest)?
                && failure(self.worker, problem, quarry, &smaller)?.is_some()
            {
                kept = smaller;
            }
        }
        self.found.push((kept, quarry.suspect.model.clone()));
        Ok(true)
    }

    /// The smallest input that is found on which the suspect still differs from the first reference.
    fn shrink(&mut self, quarry: &Quarry, mut input: Input) -> Result<Input> {
        let problem = self.panel.problem;
        let mut failed_tries = 0;
        let mut bytes = 0;
        while failed_tries < MOST_FAILED_TRIES && bytes < MOST_SHRINKING_BYTES {
            failed_tries += 1;
            bytes += input.text.len().max(LEAST_BYTES_OF_A_TRY);
            let Some(smaller) = self.search.shrunk(self.worker, &input)? else {
                continue;
            };
            let Answer::Given(output) = self.panel.first_answer(self.worker, &smaller)? else {
                continue;
            };
            let case = Case {
                input: smaller.text.clone(),
                output,
            };
            match failure(self.worker, problem, quarry, &case)? {
                Some(verdict) if verdict.is_over_limit() => break,
                Some(_) => (input, failed_tries) = (smaller, 0),
                None => {}
            }
        }
        Ok(input)
    }
}

/// The suspect's verdict on the test under the limits of an evaluation. `None` if it passes.
fn failure(
    worker: &mut Worker,
    problem: &BuildInput,
    quarry: &Quarry,
    case: &Case,
) -> Result<Option<Verdict>> {
    let limits = quarry.suspect.limits;
    let (run, is_right) = problem.try_program(worker, &quarry.target.program, case, limits)?;
    Ok((!is_right).then(|| run.verdict().unwrap_or(Verdict::WrongAnswer)))
}
