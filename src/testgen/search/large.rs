//! Makes the large inputs: the usual worst cases, and others that the rehearsal has found.
//!
//! Large tests are most of the time that grading takes. So they are made in order of their use, until together they cost
//! as much as a few of the costliest.

use std::collections::HashSet;

use anyhow::Result;

use super::answers::magnitude_of;
use super::rehearsing::{COMPARED_SIZE, Scale};
use super::table::{Origin, Row, Table};
use super::{Choice, Search};
use crate::judge::Worker;
use crate::problem::Purpose;
use crate::spec::{Class, Input, Plan};
use crate::testgen::panel::Panel;
use crate::testgen::runner::Answer;

/// Inputs are made at the full size until they cost this many times what the costliest does, and then at lesser sizes.
const MOST_COST_AT_FULL_SIZE: f32 = 6.5;
const MOST_COST: f32 = 8.0;
/// Beyond that, only tests are added that cost less than this.
const SLIGHT_COST: f32 = 0.1;
/// A plan from the rehearsal is worth a large test if its run or its answer is this many times that of any fixed plan.
const NOTABLE_FACTOR: f64 = 1.25;
/// Once the generator has taken this many steps, at the usual effort, no further input of the largest class is begun.
const MOST_GENERATOR_STEPS: u64 = 40_000_000;
/// A longer input is too slow to trace.
const LONGEST_PROBED_BYTES: usize = 100_000;
/// How many inputs of middling size are made for the variety of their plans.
const MIDDLING_COUNT: usize = 8;

/// A way to make an input, and what that would be for.
type Wish = (Origin, Purpose);

/// The large inputs so far.
#[derive(Default)]
pub struct Large {
    inputs: Vec<LargeInput>,
    /// These hold many test cases each.
    packs: Vec<Choice>,
}

struct LargeInput {
    choice: Choice,
    /// Its class and its kind of answer. `None` if the first reference cannot answer it, so that it will probably be dropped.
    answered: Option<(Class, usize)>,
}

impl Large {
    pub fn add(&mut self, table: &Table, row: usize, kind: Option<usize>, purpose: Purpose) {
        self.inputs.push(LargeInput {
            choice: Choice { row, purpose },
            answered: kind.map(|kind| (table.rows[row].input.class, kind)),
        });
    }

    pub fn has(&self, class: Class, kind: usize) -> bool {
        let mut inputs = self.inputs.iter();
        inputs.any(|input| input.answered == Some((class, kind)))
    }

    /// The first with each kind of answer come before the others, since the last may not fit in the suite.
    pub fn choices(&self) -> Vec<Choice> {
        let mut seen = HashSet::new();
        let mut inputs = Vec::from_iter(&self.inputs);
        inputs.sort_by_cached_key(|input| !seen.insert(input.answered));
        let choices = inputs.into_iter().map(|input| input.choice);
        choices.chain(self.packs.iter().copied()).collect()
    }

    fn cost(&self, table: &Table) -> f32 {
        let answered = self.inputs.iter().filter(|input| input.answered.is_some());
        let choices = answered.map(|input| &input.choice).chain(&self.packs);
        choices.map(|choice| table.cost(choice.row)).sum()
    }
}

impl Search<'_> {
    /// Also says whether some kind of answer was found only for small inputs.
    pub(super) fn choose_large(
        &mut self,
        worker: &mut Worker,
        panel: &mut Panel,
    ) -> Result<(Vec<Choice>, bool)> {
        let mut large = Large::default();
        for (row, found) in self.table.rows.iter().enumerate() {
            if found.input.class >= Class::Large && matches!(found.origin, Origin::Program) {
                large.add(&self.table, row, None, Purpose::Generator);
            }
        }
        let Some(generator) = &self.sources.generator else {
            return Ok((large.choices(), false));
        };
        let worst_cases = generator.worst_cases();
        let wishes = |plans: &[Plan<'static>]| {
            let wish = |plan: &Plan<'static>| (Origin::Planned(*plan), Purpose::WorstCase);
            Vec::from_iter(plans.iter().map(wish))
        };
        let fixed = [&worst_cases.first[..], &worst_cases.further].concat();
        let notable = self.notable_plans(worker, &fixed)?;
        let mut middling = wishes(&worst_cases.middling);
        for row in self.most_varied(Row::can_be_enlarged, MIDDLING_COUNT) {
            middling.push((self.table.rows[row].origin, Purpose::Branches));
        }

        large.packs = self.pack_cases(worker)?;
        let (first, further) = (wishes(&worst_cases.first), wishes(&worst_cases.further));
        for wish in [first, notable, further].concat() {
            let scale = match large.cost(&self.table) {
                ..MOST_COST_AT_FULL_SIZE => Scale::Full,
                ..MOST_COST => Scale::Ample,
                _ => break,
            };
            self.add_large(worker, panel, &mut large, wish, scale)?;
        }
        for wish in middling {
            self.add_large(worker, panel, &mut large, wish, Scale::Middling)?;
        }
        let lacks_answer = self.add_kinds(worker, panel, &mut large)?;
        Ok((large.choices(), lacks_answer))
    }

    /// The plans of the rehearsal with the longest run and the greatest answer, if they clearly outdo the `fixed` ones.
    fn notable_plans(&mut self, worker: &mut Worker, fixed: &[Plan<'static>]) -> Result<Vec<Wish>> {
        let (mut longest, mut greatest) = (0.0, 0.0);
        for plan in fixed {
            let generator = self.sources.generator.as_mut();
            let plan = plan.limited_to(Class::Large, COMPARED_SIZE);
            let made = generator.and_then(|generator| generator.try_out(plan));
            let Some(input) = self.admit(worker, made)? else {
                continue;
            };
            let observation = self.probe.observe(worker, self.problem, &input, true)?;
            longest = f64::max(longest, self.table.added_load(observation.load).into());
            let Some(answer) = observation.answer else {
                break;
            };
            greatest = f64::max(greatest, magnitude_of(&answer));
        }

        let table = &self.table;
        let run = |row: &Row| f64::from(row.load.map_or(0.0, |load| table.added_load(load)));
        let notable = |score: &dyn Fn(&Row) -> f64, usual: f64, purpose| {
            let best = &table.rows[table.best(|row| row.compared_plan().is_some(), score)?];
            (score(best) > NOTABLE_FACTOR * usual).then_some((best.origin, purpose))
        };
        let wishes = [
            notable(&run, longest, Purpose::LongestRun),
            notable(&|row| row.magnitude, greatest, Purpose::ExtremeAnswer),
        ];
        Ok(wishes.into_iter().flatten().collect())
    }

    /// An input of middling size is quick to make, so whether there is room for it is decided afterwards.
    fn add_large(
        &mut self,
        worker: &mut Worker,
        panel: &mut Panel,
        large: &mut Large,
        (origin, purpose): Wish,
        scale: Scale,
    ) -> Result<()> {
        let Some(row) = self.make_large(worker, origin, scale)? else {
            return Ok(());
        };
        let room = SLIGHT_COST.max(MOST_COST - large.cost(&self.table));
        if scale != Scale::Middling || self.table.cost(row) <= room {
            let kind = self.kind_of_large(worker, panel, row)?;
            large.add(&self.table, row, kind, purpose);
        }
        Ok(())
    }

    /// If the validator refuses a plan's input, easier plans are tried.
    pub(super) fn make_large(
        &mut self,
        worker: &mut Worker,
        origin: Origin,
        scale: Scale,
    ) -> Result<Option<usize>> {
        let steps = self
            .sources
            .generator
            .as_ref()
            .map_or(0, |generator| generator.steps);
        if scale.class() == Class::Largest
            && steps > MOST_GENERATOR_STEPS * u64::from(self.problem.effort)
        {
            return Ok(None);
        }
        let Some(made) = self.make(origin, scale) else {
            return Ok(None);
        };
        let mut admitted = self.admit(worker, Some(made))?;
        if let (Origin::Planned(plan), Some(_)) = (origin, &self.sources.validator.0) {
            for plan in plan.fallbacks() {
                if admitted.is_none() && plan.mix.is_none() && scale.class() == Class::Largest {
                    let made = self
                        .sources
                        .generator
                        .as_mut()
                        .and_then(|generator| generator.make(plan));
                    admitted = self.admit(worker, made)?;
                }
            }
        }
        admitted
            .map(|input| self.add_row_of_large(worker, input))
            .transpose()
    }

    pub(super) fn add_row_of_large(&mut self, worker: &mut Worker, input: Input) -> Result<usize> {
        if input.text.len() > LONGEST_PROBED_BYTES || !self.probe.is_traced() {
            return Ok(self.table.add(input, Origin::Generated, None));
        }
        self.observe(worker, input, Origin::Generated)
    }

    /// Where the probe has no answer, the reference is asked that the panel would ask first anyway.
    pub(super) fn kind_of_large(
        &mut self,
        worker: &mut Worker,
        panel: &mut Panel,
        row: usize,
    ) -> Result<Option<usize>> {
        let found = &self.table.rows[row];
        if found.kind.is_some() {
            return Ok(found.kind);
        }
        Ok(match panel.first_answer(worker, &found.input)? {
            Answer::Given(answer) => Some(self.table.kind_of(&answer)),
            _ => None,
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_only_input_with_a_kind_of_answer_comes_before_those_that_may_be_cut() {
        let input = |(row, kind)| LargeInput {
            choice: Choice {
                row,
                purpose: Purpose::WorstCase,
            },
            answered: Some((Class::Largest, kind)),
        };
        let large = Large {
            inputs: [0, 0, 0, 1].into_iter().enumerate().map(input).collect(),
            packs: Vec::new(),
        };
        let rows = Vec::from_iter(large.choices().iter().map(|choice| choice.row));
        assert_eq!(rows, [0, 3, 1, 2]);
    }
}
