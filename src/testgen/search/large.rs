//! Makes the large inputs: the usual worst cases, those that the rehearsal has found, and packs of many test cases.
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
const MOST_COST: f32 = 9.0;
/// Tests that together cost less than this take no time worth saving.
const FREE_COST: f32 = 0.1;
/// Once the generator has taken this many steps, at the usual effort, no further input of the largest class is begun.
const MOST_GENERATOR_STEPS: u64 = 40_000_000;
/// A longer input is too slow to trace.
const LONGEST_PROBED_BYTES: usize = 100_000;
/// So many of the usual plans come before anything that the search has found.
const FIRST_PLANS: usize = 4;
/// How many kinds of answer get a large test of their own, and how many tries each gets.
const MOST_KINDS: usize = 3;
const TRIES_FOR_A_KIND: usize = 3;
/// A kind of answer that fewer small inputs have is too odd to expect of a large one.
const FEWEST_ROWS_OF_A_KIND: usize = 30;
/// How many inputs of middling size are made for the variety of their plans.
const MIDDLING_COUNT: usize = 6;

/// The limits on packs of small test cases: on their number, on the size of each, and on the cost of all.
const MOST_PACKS: usize = 16;
const MOST_PACK_BYTES: usize = 16_000;
const MOST_COST_OF_PACKS: f32 = 0.5;
/// The test with the most cases repeats this many of the shortest.
const SHORTEST_CASES: usize = 100;
const MOST_BYTES_OF_SHORTEST: usize = 1_000_000;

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

        let first = Vec::from_iter(usual[..FIRST_PLANS].iter().map(worst_case));
        let mut middling = Vec::from_iter(lopsided.iter().take(2).map(worst_case));
        middling.extend([worst_case(&usual[0]), worst_case(&usual[3])]);
        let varied = self.most_varied(Row::can_be_enlarged, MIDDLING_COUNT);
        middling.extend(
            varied
                .into_iter()
                .filter_map(|row| found(Some(row), Purpose::Branches)),
        );
        let mut later = Vec::from_iter(found(longest, Purpose::LongestRun));
        later.extend(found(greatest, Purpose::ExtremeAnswer));
        later.extend(usual[FIRST_PLANS..].iter().map(worst_case));
        later.splice(4..4, lopsided.iter().take(2).map(worst_case));

        for (origin, purpose) in first {
            self.add_large(worker, panel, &mut large, origin, Class::Largest, purpose)?;
        }
        let lacks_answer = self.add_each_kind(worker, panel, &mut large)?;
        let heavy = middling.split_off(middling.len().min(MIDDLING_COUNT));
        for (wishes, class) in [
            (middling, Class::Large),
            (later, Class::Largest),
            (heavy, Class::Large),
        ] {
            for (origin, purpose) in wishes {
                self.add_large(worker, panel, &mut large, origin, class, purpose)?;
            }
        }
        Ok((large.choices, lacks_answer))
    }

    /// Gives each common kind of answer a test of each large class, and says whether one has none at all.
    fn add_each_kind(
        &mut self,
        worker: &mut Worker,
        panel: &mut Panel,
        large: &mut Large,
    ) -> Result<bool> {
        let mut kinds = Vec::from_iter(0..self.table.by_kind.len());
        kinds.retain(|kind| self.table.by_kind[*kind].len() >= FEWEST_ROWS_OF_A_KIND);
        let mut lacks_answer = false;
        for kind in kinds.into_iter().take(MOST_KINDS) {
            // An input that is long and keeps the reference busy is the least likely to have its answer for a dull reason.
            let mut rows = self.table.by_kind[kind].clone();
            rows.retain(|row| self.table.rows[*row].can_be_enlarged());
            rows.sort_by_key(|row| {
                let row = &self.table.rows[*row];
                Reverse((
                    row.compared_plan().is_some(),
                    row.features.len() * row.input.text.len().ilog2() as usize,
                ))
            });
            let (planned, grown): (Vec<_>, Vec<_>) = rows
                .into_iter()
                .partition(|row| self.table.rows[*row].compared_plan().is_some());
            let rows = [planned, grown].map(|rows| rows.into_iter().take(TRIES_FOR_A_KIND));
            let origins = Vec::from_iter(
                rows.into_iter()
                    .flatten()
                    .map(|row| self.table.rows[row].origin),
            );

            let mut tries_at_largest = 0;
            for origin in origins {
                if large.kinds.contains(&(Class::Largest, kind))
                    && large.kinds.contains(&(Class::Large, kind))
                    || tries_at_largest == 2
                {
                    break;
                }
                for class in [Class::Large, Class::Largest] {
                    if class == Class::Largest && large.kinds.contains(&(class, kind)) {
                        break;
                    }
                    tries_at_largest += usize::from(class == Class::Largest);
                    let made = self.make_large(worker, origin, class)?;
                    let Some(row) = made else { break };
                    if self.kind_of_large(worker, panel, row)? != Some(kind) {
                        break;
                    }
                    if !large.kinds.contains(&(class, kind)) {
                        self.keep_large(large, row, Some(kind), Purpose::KindOfAnswer);
                    }
                }
            }
            lacks_answer |= !large.kinds.iter().any(|(_, found)| *found == kind);
        }
        Ok(lacks_answer)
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

    fn add_row_of_large(&mut self, worker: &mut Worker, input: Input) -> Result<usize> {
        if input.text.len() > LONGEST_PROBED_BYTES {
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

    /// Inputs that each hold many of the small test cases, the corpus first, and one that holds as many as it may.
    pub(super) fn pack_cases(&mut self, worker: &mut Worker) -> Result<Vec<Choice>> {
        let (Some(generator), Some(_)) = (&mut self.sources.generator, self.spec.case_count) else {
            return Ok(Vec::new());
        };
        let table = &self.table;
        let mut rows = Vec::from_iter(0..table.rows.len());
        self.rng.shuffle(&mut rows);
        rows.retain(|row| {
            let found = &table.rows[*row];
            let is_short = found.input.text.len() < MOST_PACK_BYTES / 50;
            found.answer.is_some()
                && is_short
                && !found.is_example()
                && table.cost(*row) < MOST_COST_OF_PACKS / 100.0
        });
        rows.sort_by_key(|row| table.corpus.binary_search(row).is_err());
        let text_of = |row: &usize| table.rows[*row].input.text.as_str();

        let mut cost = 0.0;
        let affordable = rows.iter().take_while(|row| {
            cost += table.cost(**row);
            cost < MOST_COST_OF_PACKS
        });
        let mut texts = affordable.map(text_of);
        let packs =
            (0..MOST_PACKS).map(|_| generator.pack(Class::Large, &mut texts, MOST_PACK_BYTES));
        let mut packs = Vec::from_iter(packs);
        rows.sort_by_key(|row| (text_of(row).len(), table.rows[*row].work));
        let mut shortest = rows.iter().take(SHORTEST_CASES).cycle().map(text_of);
        packs.push(generator.pack(Class::Largest, &mut shortest, MOST_BYTES_OF_SHORTEST));

        let mut choices = Vec::new();
        for pack in packs {
            if let Some(input) = self.admit(worker, pack)? {
                let row = self.add_row_of_large(worker, input)?;
                let purpose = Purpose::ManyCases;
                choices.push(Choice { row, purpose });
            }
        }
        Ok(choices)
    }
}
