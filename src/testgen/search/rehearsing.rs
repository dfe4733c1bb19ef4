//! Tries ways of making a large input at a modest size, where a try takes a millisecond and not a second.
//!
//! The ways are mixed plans, and growing a small input. Plans are random at first. Then those with the longest run, the
//! greatest answer or a rare kind of answer get a new wish for one variable.

use anyhow::Result;

use super::table::{Origin, Row};
use super::{MS, Search};
use crate::judge::Worker;
use crate::spec::{Class, Input, Plan};

const WORK: u64 = 350 * MS;
/// Plans are compared with each other at this size.
pub const COMPARED_SIZE: i128 = 80;
/// Others are tried at these, which gives small tests with more structure than the generator's own.
const OTHER_SIZES: [i128; 6] = [8, 12, 20, 30, 45, 200];
const MIDDLING_SIZE: i128 = 2500;
const AMPLE_SIZE: i128 = 100_000;
/// A plan that fails may take this much work to do so.
const WORK_OF_A_FAILURE: u64 = MS;

/// How large an input is made.
#[derive(Clone, Copy, PartialEq)]
pub enum Scale {
    Rehearsal,
    /// Cheap to grade, and too large for a brute force.
    Middling,
    /// Large enough for a quadratic program to run out of time, and for a count of pairs to overflow.
    Ample,
    Full,
}

impl Scale {
    pub fn class(self) -> Class {
        match self {
            Self::Rehearsal => Class::Medium,
            Self::Middling => Class::Large,
            Self::Ample | Self::Full => Class::Largest,
        }
    }
}

impl Row {
    /// Its plan, if that was tried at the size at which plans are compared.
    pub fn compared_plan(&self) -> Option<Plan<'static>> {
        match self.origin {
            Origin::Planned(plan) if plan.size == COMPARED_SIZE => Some(plan),
            _ => None,
        }
    }

    /// Whether the way in which it was made can be taken to a larger size.
    pub fn can_be_enlarged(&self) -> bool {
        self.compared_plan().is_some() || matches!(self.origin, Origin::Grown { .. })
    }
}

impl Search<'_> {
    pub(super) fn rehearse(&mut self, worker: &mut Worker) -> Result<()> {
        let limit = self.start_step(WORK);
        let random_limit = self.limit_after(WORK / 3);
        while self.editor.is_some() && self.is_within(limit) {
            let origin = match self.rng.u8(..6) {
                0 => self
                    .rng
                    .choice(0..self.table.by_kind.len())
                    .and_then(|kind| self.growth_of(kind)),
                1 | 2 => self.rng.choice(OTHER_SIZES).map(|size| self.new_plan(size)),
                3 | 4 if !self.is_within(random_limit) => self.changed_plan(),
                _ => None,
            };
            let origin = origin.unwrap_or_else(|| self.new_plan(COMPARED_SIZE));
            let made = self.make(origin, Scale::Rehearsal);
            if made.is_none() {
                self.spent.work += WORK_OF_A_FAILURE;
            }
            self.try_input(worker, made, origin)?;
        }
        Ok(())
    }

    /// The input that a plan or a growth gives at this scale.
    pub(super) fn make(&mut self, origin: Origin, scale: Scale) -> Option<Input> {
        match origin {
            Origin::Planned(plan) => {
                let size = match scale {
                    Scale::Rehearsal => plan.size,
                    Scale::Middling => MIDDLING_SIZE,
                    Scale::Ample => AMPLE_SIZE,
                    Scale::Full => Plan::UNLIMITED,
                };
                let generator = self.sources.generator.as_mut()?;
                generator.make(plan.limited_to(scale.class(), size))
            }
            Origin::Grown { row, seed } => {
                let small = &self.table.rows[row].input;
                self.editor.as_mut()?.grow(small, scale.class(), seed)
            }
            _ => None,
        }
    }

    pub(super) fn new_plan(&mut self, size: i128) -> Origin {
        Origin::Planned(Plan::mixed(&mut self.rng).limited_to(Class::Medium, size))
    }

    fn changed_plan(&mut self) -> Option<Origin> {
        let table = &self.table;
        let is_compared = |row: &Row| row.compared_plan().is_some() && row.answer.is_some();
        let row = match self.rng.u8(..3) {
            0 => table.best(is_compared, |row| row.work as f64)?,
            1 => table.best(is_compared, |row| row.magnitude)?,
            _ => {
                let rows = self.rng.choice(&table.by_kind)?.iter().copied();
                let planned = Vec::from_iter(rows.filter(|row| is_compared(&table.rows[*row])));
                self.rng.choice(planned)?
            }
        };
        let plan = table.rows[row].compared_plan()?;
        let variables = self.spec.variables.len();
        Some(Origin::Planned(plan.changed(variables, &mut self.rng)))
    }

    /// A random way to grow a random small input with this kind of answer.
    pub(super) fn growth_of(&mut self, kind: usize) -> Option<Origin> {
        let rows = &self.table.by_kind[kind];
        let row = *self.rng.choice(rows)?;
        let is_small = self.table.rows[row].input.class < Class::Medium;
        let seed = self.rng.u64(..);
        is_small.then_some(Origin::Grown { row, seed })
    }
}
