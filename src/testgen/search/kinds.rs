//! Gives each common kind of answer a large test, so that a program cannot pass by guessing the answer to large inputs.

use std::cmp::Reverse;

use anyhow::Result;

use super::large::Large;
use super::rehearsing::Scale;
use super::table::Origin;
use super::{Choice, Search};
use crate::judge::Worker;
use crate::problem::Purpose;
use crate::spec::Class;
use crate::testgen::panel::Panel;

/// How many kinds of answer get a large test of their own, how many plans and growths are tried for each, and how many
/// of those at the largest size.
const MOST_KINDS: usize = 3;
const TRIES_FOR_A_KIND: usize = 3;
const TRIES_AT_LARGEST: usize = 2;
const UNREHEARSED_GROWTHS: usize = 40;
/// A kind of answer that fewer small inputs have is too odd to expect of a large one.
const FEWEST_ROWS_OF_A_KIND: usize = 30;
/// Where no input is longer, the small ones are as good as large.
const SHORTEST_LARGE_BYTES: usize = 1000;

impl Search<'_> {
    /// Says whether some kind of answer was found only for small inputs.
    pub(super) fn add_kinds(
        &mut self,
        worker: &mut Worker,
        panel: &mut Panel,
        large: &mut Large,
    ) -> Result<bool> {
        let mut lacks_answer = false;
        for kind in self.common_kinds() {
            lacks_answer |= !self.add_kind(worker, panel, large, kind)?;
        }
        let is_long =
            |choice: Choice| self.table.rows[choice.row].input.text.len() > SHORTEST_LARGE_BYTES;
        Ok(lacks_answer && large.choices().into_iter().any(is_long))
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
        if large.has(Class::Largest, kind) {
            return Ok(true);
        }
        let mut tries_at_largest = if self.is_kind_of_example(kind) {
            TRIES_AT_LARGEST
        } else {
            0
        };
        for origin in self.ways_to(kind) {
            if large.has(Class::Largest, kind)
                || (large.has(Class::Large, kind) && tries_at_largest == 0)
            {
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
            if !large.has(self.table.rows[row].input.class, kind) {
                large.add(&self.table, row, Some(kind), Purpose::KindOfAnswer);
            }
        }
        Ok(large.has(Class::Large, kind) || large.has(Class::Largest, kind))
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
}
