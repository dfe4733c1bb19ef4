//! Makes new small inputs by editing those that have shown something.
//!
//! Each kind of answer gets as many edits as any other, however rare it is. An edit that changes the answer gives a
//! *pair* of inputs, which lie on both sides of a border that a wrong program may draw elsewhere. Where their numbers are
//! far apart, the gap is halved until they differ by one.

use anyhow::Result;

use super::table::{Origin, Row};
use super::{MS, Search};
use crate::judge::Worker;

const WORK: u64 = 500 * MS;
/// Editing ends early after so many runs in a row with no new feature, at the usual effort.
const QUIET_RUNS: usize = 400;
/// Longer inputs are not edited, since one edit changes little of them.
const LONGEST_EDITED_BYTES: usize = 700;
/// In an input with at most this many words, any change of the answer marks a border, and not only a change of its kind.
const FEW_WORDS: usize = 5;
/// Closing in on borders gets one part in this many of the runs.
const SHARE_FOR_BORDERS: usize = 4;
/// No gap between two numbers takes more halvings.
const MOST_HALVINGS: usize = 70;
/// After so many edits, the inputs with the greatest and least answer and the longest run are looked up again.
const EDITS_OF_A_ROUND: usize = 50;

impl Search<'_> {
    pub(super) fn edit(&mut self, worker: &mut Worker) -> Result<()> {
        let limit = self.start_step(WORK);
        let first_row = self.table.rows.len();
        let mut runs_for_borders = 0;
        while self.editor.is_some() && self.is_within(limit) && !self.is_saturated(first_row) {
            let parents = self.parents();
            if parents.is_empty() {
                break;
            }
            for _ in 0..EDITS_OF_A_ROUND {
                if !self.is_within(limit) {
                    break;
                }
                let group = &parents[self.rng.usize(..parents.len())];
                let parent = self.cheaper_of_two(group);
                let input = &self.table.rows[parent].input;
                let edited = self.editor.as_mut().and_then(|editor| editor.edit(input));
                let Some(child) = self.try_input(worker, edited, Origin::Edited)? else {
                    continue;
                };
                if !self.are_apart(parent, child) {
                    continue;
                }
                let mut pair = [parent, child];
                let runs = self.table.rows.len();
                if runs_for_borders * SHARE_FOR_BORDERS < runs - first_row {
                    pair = self.close_in(worker, pair)?;
                    runs_for_borders += self.table.rows.len() - runs;
                }
                self.table.pairs.push(pair);
            }
        }
        Ok(())
    }

    /// Whether the latest of the rows from `first_row` on have long shown nothing new.
    fn is_saturated(&self, first_row: usize) -> bool {
        let last_new = self
            .table
            .corpus
            .last()
            .map_or(first_row, |row| first_row.max(*row));
        self.table.rows.len() - last_new > QUIET_RUNS * self.problem.effort as usize
    }

    /// Groups of rows, each of which gets the same share of the edits. None is empty.
    fn parents(&self) -> Vec<Vec<usize>> {
        let table = &self.table;
        let is_short =
            |row: &Row| row.answer.is_some() && row.input.text.len() <= LONGEST_EDITED_BYTES;
        let short_ones = |rows: &mut dyn Iterator<Item = &usize>| {
            Vec::from_iter(rows.copied().filter(|row| is_short(&table.rows[*row])))
        };
        let mut groups = Vec::new();
        for (kind, rows) in table.by_kind.iter().enumerate() {
            let is_of_kind = |row: &&usize| table.rows[**row].kind == Some(kind);
            groups.push(short_ones(&mut table.corpus.iter().filter(is_of_kind)));
            groups.push(short_ones(&mut rows.iter()));
        }
        groups.push(short_ones(&mut table.pairs.iter().flatten()));
        let records = [
            table.best(is_short, |row| row.magnitude),
            table.best(is_short, |row| -row.magnitude),
            table.best(is_short, |row| row.work as f64),
        ];
        groups.push(records.into_iter().flatten().collect());
        groups.retain(|group| !group.is_empty());
        groups
    }

    /// Of two random rows, the second is taken only if the first is far costlier to run.
    fn cheaper_of_two(&mut self, rows: &[usize]) -> usize {
        let [one, other] = [(); 2].map(|()| rows[self.rng.usize(..rows.len())]);
        let work = |row: usize| self.table.rows[row].work;
        if work(one) > 4 * work(other) {
            other
        } else {
            one
        }
    }

    /// Whether a border lies between the two rows.
    fn are_apart(&self, one: usize, other: usize) -> bool {
        let [one, other] = [one, other].map(|row| &self.table.rows[row]);
        let has_few_words = one
            .input
            .text
            .split([' ', ',', '\n'])
            .nth(FEW_WORDS)
            .is_none();
        let both_answer = one.answer.is_some() && other.answer.is_some();
        both_answer && (one.kind != other.kind || (has_few_words && one.answer != other.answer))
    }

    /// The closest pair that is found between the two rows. It stays near the second, which is the newer one.
    fn close_in(&mut self, worker: &mut Worker, mut pair: [usize; 2]) -> Result<[usize; 2]> {
        let limit = self.limit_after(WORK / 10);
        for _ in 0..MOST_HALVINGS {
            let [one, other] = pair.map(|row| &self.table.rows[row].input);
            let halfway = self
                .editor
                .as_mut()
                .and_then(|editor| editor.halfway(one, other));
            let Some(middle) = self.try_input(worker, halfway, Origin::Edited)? else {
                break;
            };
            if self.are_apart(middle, pair[1]) {
                pair[0] = middle;
            } else if self.are_apart(pair[0], middle) {
                pair[1] = middle;
            } else {
                break;
            }
            if !self.is_within(limit) {
                break;
            }
        }
        Ok(pair)
    }
}
