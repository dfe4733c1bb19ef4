//! Makes the large inputs: the usual worst cases, one for each kind of answer, and others that the rehearsal has found.
//!
//! Large tests are most of the time that grading takes. So they are made in order of their use, until together they cost
//! as much as a few of the costliest.

use std::cmp::Reverse;

use anyhow::Result;

use super::table::{Origin, Row};
use super::{Choice, Search};
use crate::judge::Worker;
use crate::problem::Purpose;
use crate::spec::{Class, Input, Plan};
use crate::testgen::panel::Panel;
use crate::testgen::runner::Answer;

/// The large tests together cost at most this many times what the costliest does.
const MOST_COST: f32 = 8.0;
/// Tests that together cost less than this take no time worth saving.
const FREE_COST: f32 = 0.1;
/// Once the generator has taken this many steps, at the usual effort, no further input of the largest class is begun.
const MOST_GENERATOR_STEPS: u64 = 40_000_000;
/// Where no input is longer, the small ones are as good as large.
const SHORTEST_LARGE_BYTES: usize = 1000;
/// A longer input is too slow to trace.
const LONGEST_PROBED_BYTES: usize = 100_000;
/// So many of the usual plans come before the kinds of answer, and so many more before the rest of what the search has found.
const FIRST_PLANS: usize = 4;
const NEXT_PLANS: usize = 2;
const MOST_LOPSIDED: usize = 2;
/// How many kinds of answer get a large test of their own, how many plans and growths are tried for each, and how many
/// of those at the largest size.
const MOST_KINDS: usize = 3;
const TRIES_FOR_A_KIND: usize = 3;
const TRIES_AT_LARGEST: usize = 2;
/// A kind of answer that fewer small inputs have is too odd to expect of a large one.
const FEWEST_ROWS_OF_A_KIND: usize = 30;
/// How many inputs of middling size are made for the variety of their plans.
const MIDDLING_COUNT: usize = 5;

/// The large inputs so far.
#[derive(Default)]
struct Large {
    choices: Vec<Choice>,
    /// The class and the kind of answer of each.
    kinds: Vec<(Class, usize)>,
    cost: f32,
    greatest_cost: f32,
}

impl Large {
    fn has_room_for(&self, cost: f32) -> bool {
        self.cost + cost <= FREE_COST.max(MOST_COST * self.greatest_cost.max(cost))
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
                let purpose = Purpose::Generator;
                large.choices.push(Choice { row, purpose });
            }
        }
        let Some(generator) = &self.sources.generator else {
            return Ok((large.choices, false));
        };
        let (usual, lopsided) = (generator.usual_plans(), generator.lopsided_plans());
        let worst_case = |plan: &Plan<'static>| (Origin::Planned(*plan), Purpose::WorstCase);
        let is_compared = |row: &Row| row.compared_plan().is_some() && row.load.is_some();
        let longest = self.table.best(is_compared, |row| row.work as f64);
        let greatest = self.table.best(is_compared, |row| row.magnitude);
        let found = |row: Option<usize>, purpose| Some((self.table.rows[row?].origin, purpose));

        let lopsided = Vec::from_iter(lopsided.iter().take(MOST_LOPSIDED).map(worst_case));
        let usual = Vec::from_iter(usual.iter().map(worst_case));
        let (first, rest) = usual.split_at(FIRST_PLANS);
        let (next, last) = rest.split_at(NEXT_PLANS);
        let varied = self.most_varied(Row::can_be_enlarged, MIDDLING_COUNT);
        let varied = varied
            .into_iter()
            .map(|row| found(Some(row), Purpose::Branches));
        let varied = Vec::from_iter(varied.flatten());
        let longest = Vec::from_iter(found(longest, Purpose::LongestRun));
        let greatest = Vec::from_iter(found(greatest, Purpose::ExtremeAnswer));

        for (origin, purpose) in first {
            self.add_large(worker, panel, &mut large, *origin, Class::Largest, *purpose)?;
        }
        let mut lacks_answer = false;
        for kind in self.common_kinds() {
            lacks_answer |= !self.add_kind(worker, panel, &mut large, kind)?;
        }
        for (class, wishes) in [
            // These are also within reach of a reference that is too slow for the largest inputs.
            (Class::Large, &[first[0], first[FIRST_PLANS - 1]][..]),
            (Class::Large, &lopsided),
            (Class::Large, &varied),
            (Class::Largest, next),
            (Class::Largest, &longest),
            (Class::Largest, &greatest),
            (Class::Largest, &lopsided),
            (Class::Largest, last),
        ] {
            for (origin, purpose) in wishes {
                self.add_large(worker, panel, &mut large, *origin, class, *purpose)?;
            }
        }
        let is_long =
            |choice: &Choice| self.table.rows[choice.row].input.text.len() > SHORTEST_LARGE_BYTES;
        lacks_answer &= large.choices.iter().any(is_long);
        Ok((large.choices, lacks_answer))
    }

    /// The first few kinds of answer that many inputs have. Those of the examples are the first.
    fn common_kinds(&self) -> Vec<usize> {
        let kinds = 0..self.table.by_kind.len();
        let common = kinds.filter(|kind| self.table.by_kind[*kind].len() >= FEWEST_ROWS_OF_A_KIND);
        common.take(MOST_KINDS).collect()
    }

    /// Tries to give the kind of answer a test of each large class, and says whether it has one of either.
    fn add_kind(
        &mut self,
        worker: &mut Worker,
        panel: &mut Panel,
        large: &mut Large,
        kind: usize,
    ) -> Result<bool> {
        let has = |large: &Large, class| large.kinds.contains(&(class, kind));
        let mut tries_at_largest = 0;
        for origin in self.ways_to(kind) {
            if tries_at_largest == TRIES_AT_LARGEST
                || (has(large, Class::Large) && has(large, Class::Largest))
            {
                break;
            }
            // A way that fails at the middling size is not tried at the largest.
            for class in [Class::Large, Class::Largest] {
                if class == Class::Largest && has(large, class) {
                    break;
                }
                tries_at_largest += usize::from(class == Class::Largest);
                let Some(row) = self.make_large(worker, origin, class)? else {
                    break;
                };
                if self.kind_of_large(worker, panel, row)? != Some(kind) {
                    break;
                }
                if !has(large, class) {
                    self.keep_large(large, row, Some(kind), Purpose::KindOfAnswer);
                }
            }
        }
        Ok(has(large, Class::Large) || has(large, Class::Largest))
    }

    /// The best plans and then the best growths that gave this kind of answer. An input that is long and has many features is
    /// the least likely to have its answer for a dull reason.
    fn ways_to(&self, kind: usize) -> Vec<Origin> {
        let rows = self.table.by_kind[kind]
            .iter()
            .map(|row| &self.table.rows[*row]);
        let mut rows = Vec::from_iter(rows.filter(|row| row.can_be_enlarged()));
        rows.sort_by_key(|row| Reverse(row.features.len() * row.input.text.len().isqrt()));
        let (planned, grown): (Vec<_>, _) = rows
            .into_iter()
            .partition(|row| row.compared_plan().is_some());
        let best = [planned, grown].map(|rows| rows.into_iter().take(TRIES_FOR_A_KIND));
        best.into_iter().flatten().map(|row| row.origin).collect()
    }

    fn add_large(
        &mut self,
        worker: &mut Worker,
        panel: &mut Panel,
        large: &mut Large,
        origin: Origin,
        class: Class,
        purpose: Purpose,
    ) -> Result<()> {
        // Making one of the largest takes long, so it is not begun without room for half of the costliest.
        if class == Class::Largest && !large.has_room_for(large.greatest_cost / 2.0) {
            return Ok(());
        }
        let Some(row) = self.make_large(worker, origin, class)? else {
            return Ok(());
        };
        if class == Class::Largest || large.has_room_for(self.table.cost(row)) {
            let kind = self.kind_of_large(worker, panel, row)?;
            self.keep_large(large, row, kind, purpose);
        }
        Ok(())
    }

    fn keep_large(&self, large: &mut Large, row: usize, kind: Option<usize>, purpose: Purpose) {
        let cost = self.table.cost(row);
        large.cost += cost;
        large.greatest_cost = large.greatest_cost.max(cost);
        let class = self.table.rows[row].input.class;
        large.kinds.extend(kind.map(|kind| (class, kind)));
        large.choices.push(Choice { row, purpose });
    }

    /// If the validator refuses a plan's input, easier plans are tried.
    pub(super) fn make_large(
        &mut self,
        worker: &mut Worker,
        origin: Origin,
        class: Class,
    ) -> Result<Option<usize>> {
        let steps = self
            .sources
            .generator
            .as_ref()
            .map_or(0, |generator| generator.steps);
        if class == Class::Largest && steps > MOST_GENERATOR_STEPS * u64::from(self.problem.effort)
        {
            return Ok(None);
        }
        let Some(made) = self.make(origin, class) else {
            return Ok(None);
        };
        let mut admitted = self.admit(worker, Some(made))?;
        if let (Origin::Planned(plan), Some(_)) = (origin, &self.sources.validator.0) {
            for plan in plan.fallbacks() {
                if admitted.is_none() && plan.mix.is_none() && class == Class::Largest {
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
    fn kind_of_large(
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
