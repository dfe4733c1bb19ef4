//! Looks for inputs that catch given programs: known-wrong ones, those that an evaluation has passed, and mutants.
//!
//! An input *kills* a program that fails on it, going by the probe's answer. A program gets the inputs that are chosen
//! already first, so that a test is added only for one that survives them.

use std::cmp::Reverse;

use anyhow::Result;

use super::rehearsing::Scale;
use super::table::Row;
use super::{MS, Search, Spending};
use crate::judge::{Program, Trial, Worker};
use crate::spec::{Class, Input, Plan};
use crate::testgen::runner::MANY_INPUTS;

/// The work for the programs that are to be caught, in each of two searches, and the least that one of them gets.
const WORK_FOR_PROGRAMS: u64 = 1000 * MS;
const LEAST_WORK_FOR_A_PROGRAM: u64 = 200 * MS;
/// The work for all the mutants that survive the chosen inputs.
const WORK_FOR_MUTANTS: u64 = 120 * MS;
/// How many new inputs of middling size are made for the programs that survive everything else.
const NEW_LARGE_INPUTS: usize = 20;
/// Mutants often loop for ever. One gets this many times the probe's work, within these bounds.
const MUTANT_TIME_FACTOR: u64 = 10;
const LEAST_MUTANT_MS: u64 = 100;
const MOST_MUTANT_MS: u64 = 1000;

/// A program that is to be caught.
pub struct Target {
    pub program: Program,
    /// The time after which it has failed.
    pub cpu_ms: u64,
}

/// How the search did against the mutants of a reference.
#[derive(Default)]
pub struct MutantScore {
    /// Those that compile, and that change a line which some input reaches.
    pub tried: usize,
    killed: usize,
}

impl MutantScore {
    /// `None` if no mutant was tried.
    pub fn share_killed(&self) -> Option<f64> {
        (self.tried > 0).then(|| self.killed as f64 / self.tried as f64)
    }
}

impl Search<'_> {
    /// For each target, an input that kills it, if one is found.
    pub fn killers(
        &mut self,
        worker: &mut Worker,
        targets: &[&Target],
    ) -> Result<Vec<Option<Input>>> {
        let rows = self.hunt(worker, targets, &mut Vec::new())?;
        let input_of = |row: usize| self.table.rows[row].input.clone();
        Ok(rows.into_iter().map(|row| row.map(input_of)).collect())
    }

    /// New inputs of the largest class: the one with the longest run in the rehearsal, and others of random plans.
    pub fn more_largest(&mut self, worker: &mut Worker, count: usize) -> Result<Vec<Input>> {
        let is_compared = |row: &Row| row.compared_plan().is_some();
        let mut rows = Vec::from_iter(self.table.best(is_compared, |row| row.work as f64));
        rows.extend(self.most_varied(is_compared, count.saturating_sub(1)));
        let mut inputs = Vec::new();
        for row in rows {
            let made = self.make(self.table.rows[row].origin, Scale::Full);
            inputs.extend(self.admit(worker, made)?);
        }
        Ok(inputs)
    }

    /// A smaller valid input that may or may not kill the same programs.
    pub fn shrunk(&mut self, worker: &mut Worker, input: &Input) -> Result<Option<Input>> {
        let Some(smaller) = self.editor.as_mut().and_then(|editor| editor.shrink(input)) else {
            return Ok(None);
        };
        let is_valid = self.sources.validator.accepts(worker, &smaller.text)?;
        Ok(is_valid.then_some(smaller))
    }

    /// For each target, the row that kills it, which joins `chosen`. Survivors get a second search with larger inputs.
    pub(super) fn hunt(
        &mut self,
        worker: &mut Worker,
        targets: &[&Target],
        chosen: &mut Vec<usize>,
    ) -> Result<Vec<Option<usize>>> {
        let share = LEAST_WORK_FOR_A_PROGRAM.max(WORK_FOR_PROGRAMS / targets.len().max(1) as u64);
        let mut killers = Vec::new();
        for Target { program, cpu_ms } in targets {
            let rows = self.in_order_of_promise(chosen, 0);
            let limit = self.limit_after(share);
            let killer = self.first_killer(worker, program, &rows, Some(*cpu_ms), limit)?;
            self.credit(killer, chosen);
            killers.push(killer);
        }
        if killers.iter().all(Option::is_some) {
            return Ok(killers);
        }

        let first_new = self.table.rows.len();
        let limit = self.limit_after(WORK_FOR_PROGRAMS / 2);
        for _ in 0..NEW_LARGE_INPUTS * self.problem.effort as usize {
            if self.is_within(limit) {
                let plan = self.new_plan(Plan::UNLIMITED);
                self.make_large(worker, plan, Scale::Middling)?;
            }
        }
        let new_large = Vec::from_iter(first_new..self.table.rows.len());
        self.edit(worker)?;
        for (Target { program, cpu_ms }, killer) in targets.iter().zip(&mut killers) {
            if killer.is_none() {
                let rows = self.in_order_of_promise(&new_large, first_new);
                let limit = self.limit_after(share);
                *killer = self.first_killer(worker, program, &rows, Some(*cpu_ms), limit)?;
                self.credit(*killer, chosen);
            }
        }
        Ok(killers)
    }

    /// As [`Self::hunt`], for the probe's mutants. Each is run only on the inputs that reach its change.
    pub(super) fn hunt_mutants(
        &mut self,
        worker: &mut Worker,
        chosen: &mut Vec<usize>,
    ) -> Result<(Vec<Option<usize>>, MutantScore)> {
        let mutants = std::mem::take(&mut self.probe.mutants);
        let reaching = |search: &Self, mut rows: Vec<usize>, number: usize| {
            rows.retain(|row| {
                let row = &search.table.rows[*row];
                row.answer.is_some() && row.reached_mutants >> number & 1 == 1
            });
            rows
        };
        let mut killers = Vec::new();
        let mut survivors = Vec::new();
        for (number, mutant) in mutants.into_iter().enumerate() {
            let mut rows = reaching(self, self.in_order_of_promise(chosen, 0), number);
            let is_reached = !rows.is_empty();
            let later = rows.split_off(rows.iter().take_while(|row| chosen.contains(row)).count());
            let limit = self.limit_after(WORK_FOR_MUTANTS / 2);
            let killer = self.first_killer(worker, &mutant, &rows, None, limit)?;
            if killer.is_some() && mutant.compiles() {
                self.credit(killer, chosen);
                killers.push(killer);
            } else if is_reached && mutant.compiles() {
                survivors.push((mutant, later));
            }
        }

        let share = WORK_FOR_MUTANTS / survivors.len().max(1) as u64;
        for (mutant, rows) in survivors {
            let killer =
                self.first_killer(worker, &mutant, &rows, None, self.limit_after(share))?;
            self.credit(killer, chosen);
            killers.push(killer);
        }
        let score = MutantScore {
            tried: killers.len(),
            killed: killers.iter().flatten().count(),
        };
        Ok((killers, score))
    }

    /// The rows in `first`, those with the most kills before the others. Then those from the row `from` on: the corpus
    /// and the pairs before the rest.
    fn in_order_of_promise(&self, first: &[usize], from: usize) -> Vec<usize> {
        let table = &self.table;
        let mut rows = first.to_vec();
        rows.sort_by_key(|row| {
            let row = &table.rows[*row];
            (row.input.class >= Class::Large, Reverse(row.kills))
        });
        let mut is_taken = vec![false; table.rows.len()];
        is_taken[..from].fill(true);
        first.iter().for_each(|row| is_taken[*row] = true);
        let promising = table
            .corpus
            .iter()
            .rev()
            .chain(table.pairs.iter().flatten());
        for row in promising.copied().chain((from..table.rows.len()).rev()) {
            if !std::mem::replace(&mut is_taken[row], true) {
                rows.push(row);
            }
        }
        rows.retain(|row| !table.rows[*row].is_example());
        rows
    }

    fn credit(&mut self, killer: Option<usize>, chosen: &mut Vec<usize>) {
        if let Some(row) = killer {
            self.table.rows[row].kills += 1;
            if !chosen.contains(&row) {
                chosen.push(row);
            }
        }
    }

    /// With no `cpu_ms`, the program is a mutant, and its time is bounded by the probe's.
    fn first_killer(
        &mut self,
        worker: &mut Worker,
        program: &Program,
        rows: &[usize],
        cpu_ms: Option<u64>,
        limit: Spending,
    ) -> Result<Option<usize>> {
        let problem = self.problem;
        for &index in rows {
            let row = &self.table.rows[index];
            let Some(expected) = row.answer.as_ref().filter(|_| self.is_within(limit)) else {
                continue;
            };
            let for_mutant =
                (MUTANT_TIME_FACTOR * row.work / MS).clamp(LEAST_MUTANT_MS, MOST_MUTANT_MS);
            let input = &row.input.text;
            let trial = Trial::new(
                problem.content.function.as_ref(),
                input.as_bytes(),
                worker.limits(),
            )
            .one_of(MANY_INPUTS)
            .bounded_by(cpu_ms.unwrap_or(for_mutant));
            let (run, is_right) = worker.run_and_check(program, trial, |worker, answer| {
                // A checker program that faults the probe's answer says nothing of this one.
                let is_same = answer == expected.as_bytes();
                Ok(is_same
                    || problem
                        .accepts(worker, input, expected, answer)
                        .unwrap_or(true))
            })?;
            self.spent.work += row.work;
            self.spent.cpu += run.cpu_after_loading();
            if !is_right {
                return Ok(Some(index));
            }
        }
        Ok(None)
    }
}
