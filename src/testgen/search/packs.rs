//! Makes tests of many small test cases each, for a problem whose input holds several.

use anyhow::Result;

use super::{Choice, Search};
use crate::judge::Worker;
use crate::problem::Purpose;
use crate::spec::Class;

/// The limits on packs of small test cases: on their number, on the size of each, and on the cost of all.
const MOST_PACKS: usize = 16;
const MOST_PACK_BYTES: usize = 16_000;
const MOST_COST_OF_PACKS: f32 = 0.5;
/// The test with the most cases repeats this many of the shortest.
const SHORTEST_CASES: usize = 5;
const MOST_BYTES_OF_SHORTEST: usize = 1_500_000;

impl Search<'_> {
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
                && table.load(*row) < MOST_COST_OF_PACKS / 100.0
        });
        rows.sort_by_key(|row| table.corpus.binary_search(row).is_err());
        let text_of = |row: &usize| table.rows[*row].input.text.as_str();

        let mut cost = 0.0;
        let affordable = rows.iter().take_while(|row| {
            cost += table.load(**row);
            cost < MOST_COST_OF_PACKS
        });
        let mut texts = affordable.map(text_of);
        let packs =
            (0..MOST_PACKS).map(|_| generator.pack(Class::Large, &mut texts, MOST_PACK_BYTES));
        let mut packs = Vec::from_iter(packs);
        rows.sort_by_key(|row| (text_of(row).len(), text_of(row)));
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
