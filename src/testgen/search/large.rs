//! Makes the large inputs: the usual worst cases, one for each kind of answer, and others that the rehearsal has found.
//!
//! Large tests are most of the time that grading takes. So they are made in order of their use, until together they cost
//! as much as a few of the costliest.

use std::cmp::Reverse;

use anyhow::Result;

use super::rehearsing::Scale;
use super::table::{Origin, Row};
use super::{Choice, Search};
use crate::judge::Worker;
use crate::problem::Purpose;
use crate::spec::{Class, Input, Plan};
use crate::testgen::panel::Panel;
use crate::testgen::runner::Answer;

/// The large tests together cost at most this many times what the costliest does.
const MOST_COST: f32 = 8.5;
/// Beyond that, only tests are added that cost less than this share of the costliest.
const SLIGHT_COST: f32 = 0.1;
/// Tests that together cost less than this take no time worth saving.
const FREE_COST: f32 = 0.1;
/// Once the generator has taken this many steps, at the usual effort, no further input of the largest class is begun.
const MOST_GENERATOR_STEPS: u64 = 40_000_000;
/// Where no input is longer, the small ones are as good as large.
const SHORTEST_LARGE_BYTES: usize = 1000;
/// A longer input is too slow to trace.
const LONGEST_PROBED_BYTES: usize = 100_000;
/// How many sizes are made small in turn.
const MOST_LOPSIDED: usize = 2;
/// How many kinds of answer get a large test of their own, how many plans and growths are tried for each, and how many
/// of those at the largest size.
const MOST_KINDS: usize = 3;
const TRIES_FOR_A_KIND: usize = 3;
const TRIES_AT_LARGEST: usize = 2;
const UNREHEARSED_GROWTHS: usize = 40;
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
        let most = FREE_COST.max(MOST_COST * self.greatest_cost.max(cost));
        self.cost + cost <= most || cost < self.greatest_cost * SLIGHT_COST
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
        let further = Plan::further().map(|plan| worst_case(&plan));
        let plain = [Plan::random(), Plan::few_values()].map(|plan| worst_case(&plan));
        let varied = self.most_varied(Row::can_be_enlarged, MIDDLING_COUNT);
        let varied = varied
            .into_iter()
            .map(|row| found(Some(row), Purpose::Branches));
        let varied = Vec::from_iter(varied.flatten());
        let longest = Vec::from_iter(found(longest, Purpose::LongestRun));
        let greatest = Vec::from_iter(found(greatest, Purpose::ExtremeAnswer));

        for (scale, wishes) in [
            (Scale::Full, &usual[..]),
            (Scale::Full, &longest),
            (Scale::Ample, &greatest),
            (Scale::Ample, &further[..1]),
            (Scale::Ample, &lopsided),
            (Scale::Ample, &further[1..]),
            // These are also within reach of a reference that is too slow for the largest inputs.
            (Scale::Middling, &plain),
            (Scale::Middling, &lopsided),
            (Scale::Middling, &varied),
        ] {
            for (origin, purpose) in wishes {
                self.add_large(worker, panel, &mut large, *origin, scale, *purpose)?;
            }
        }
        let mut lacks_answer = false;
        for kind in self.common_kinds() {
            lacks_answer |= !self.add_kind(worker, panel, &mut large, kind)?;
        }
        let is_long =
            |choice: &Choice| self.table.rows[choice.row].input.text.len() > SHORTEST_LARGE_BYTES;
        lacks_answer &= large.choices.iter().any(is_long);
        Ok((large.choices, lacks_answer))
    }

    /// The first few kinds of answer that an example or many other inputs have.
    fn common_kinds(&self) -> Vec<usize> {
        let is_common = |kind: &usize| {
            self.table.by_kind[*kind].len() >= FEWEST_ROWS_OF_A_KIND
                || self.is_kind_of_example(*kind)
        };
        (0..self.table.by_kind.len())
            .filter(is_common)
            .take(MOST_KINDS)
            .collect()
    }

    /// Tries to give the kind of answer a large test, whatever that costs, and says whether it has one. Only a kind that an
    /// example has is taken to the largest size.
    fn add_kind(
        &mut self,
        worker: &mut Worker,
        panel: &mut Panel,
        large: &mut Large,
        kind: usize,
    ) -> Result<bool> {
        let has = |large: &Large, class| large.kinds.contains(&(class, kind));
        let mut tries_at_largest = if self.is_kind_of_example(kind) {
            TRIES_AT_LARGEST
        } else {
            0
        };
        for origin in self.ways_to(kind) {
            if has(large, Class::Largest) || (has(large, Class::Large) && tries_at_largest == 0) {
                break;
            }
            // A way that fails at the middling size is not tried at the largest.
            let Some(mut row) = self.make_of_kind(worker, panel, origin, Scale::Middling, kind)?
            else {
                continue;
            };
            if tries_at_largest > 0 {
                tries_at_largest -= 1;
                row = self
                    .make_of_kind(worker, panel, origin, Scale::Ample, kind)?
                    .unwrap_or(row);
            }
            if !has(large, self.table.rows[row].input.class) {
                self.keep_large(large, row, Some(kind), Purpose::KindOfAnswer);
            }
        }
        Ok(has(large, Class::Large) || has(large, Class::Largest))
    }

    fn is_kind_of_example(&self, kind: usize) -> bool {
        let mut rows = self.table.by_kind[kind].iter();
        rows.any(|row| self.table.rows[*row].is_example())
    }

    /// `None` unless the input has this kind of answer.
    fn make_of_kind(
        &mut self,
        worker: &mut Worker,
        panel: &mut Panel,
        origin: Origin,
        scale: Scale,
        kind: usize,
    ) -> Result<Option<usize>> {
        let Some(row) = self.make_large(worker, origin, scale)? else {
            return Ok(None);
        };
        Ok((self.kind_of_large(worker, panel, row)? == Some(kind)).then_some(row))
    }

    /// The best plans and then the best growths that gave this kind of answer. An input that is long and has many features is
    /// the least likely to have its answer for a dull reason.
    fn ways_to(&mut self, kind: usize) -> Vec<Origin> {
        let rows = self.table.by_kind[kind]
            .iter()
            .map(|row| &self.table.rows[*row]);
        let mut rows = Vec::from_iter(rows.filter(|row| row.can_be_enlarged()));
        rows.sort_by_key(|row| Reverse(row.features.len() * row.input.text.len().isqrt()));
        let (planned, grown): (Vec<_>, _) = rows
            .into_iter()
            .partition(|row| row.compared_plan().is_some());
        let best = [planned, grown].map(|rows| rows.into_iter().take(TRIES_FOR_A_KIND));
        let mut ways = Vec::from_iter(best.into_iter().flatten().map(|row| row.origin));
        // A slow reference affords a short rehearsal, so growths that are merely valid make up the number.
        for _ in 0..UNREHEARSED_GROWTHS {
            if ways.len() < TRIES_FOR_A_KIND + 1
                && let Some(growth) = self.growth_of(kind)
                && self.make(growth, Scale::Rehearsal).is_some()
            {
                ways.push(growth);
            }
        }
        ways
    }

    fn add_large(
        &mut self,
        worker: &mut Worker,
        panel: &mut Panel,
        large: &mut Large,
        origin: Origin,
        scale: Scale,
        purpose: Purpose,
    ) -> Result<()> {
        // Making one of the largest takes long, so it is not begun without room for half of the costliest.
        if scale.class() == Class::Largest && !large.has_room_for(large.greatest_cost / 2.0) {
            return Ok(());
        }
        let Some(row) = self.make_large(worker, origin, scale)? else {
            return Ok(());
        };
        if scale.class() == Class::Largest || large.has_room_for(self.table.cost(row)) {
            let kind = self.kind_of_large(worker, panel, row)?;
            self.keep_large(large, row, kind, purpose);
        }
        Ok(())
    }

    fn keep_large(&self, large: &mut Large, row: usize, kind: Option<usize>, purpose: Purpose) {
        // One that the first reference cannot answer will probably be dropped.
        let cost = kind.map_or(0.0, |_| self.table.cost(row));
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
