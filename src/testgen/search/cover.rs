//! Chooses the small inputs that are to become tests.
//!
//! First come the records: the shortest input of each kind of answer, the least and greatest answers, the longest run and
//! the least inputs. Then several lists take turns, each with its own idea of a good test, because no one idea catches
//! most wrong programs.

use std::collections::HashMap;

use super::probe::WORK_OF_A_RUN;
use super::table::{Origin, Row};
use super::{Choice, LEAST_INPUTS, Search, order_of_least};
use crate::problem::Purpose;
use crate::spec::Class;
use crate::testgen::member::{Member, SLOW};
use crate::testgen::panel::Panel;

/// How many small tests a problem gets if they are cheap to run, and how many otherwise, or where packs hold the rest.
const MOST_TESTS: usize = 60;
const FEWEST_TESTS: usize = 30;
/// Beyond the fewest, tests are added while together they cost less than this, and then only those that cost next to nothing.
const MOST_COST: f32 = 1.0;
/// Even the fewest cost no more than this.
const MOST_COST_OF_FEWEST: f32 = 2.0;
/// An input with less than this share of the full size costs only what the probe's steps say.
const SLIGHT_SIZE: f32 = 0.3;
/// A feature's worth is multiplied by this each time that a chosen input has it.
const WORTH_AFTER_USE: f32 = 0.3;
/// No more than so many of the latest rows compete for their features.
const MOST_COMPETING: usize = 400;

impl Search<'_> {
    /// The inputs in order, and how many of them are wanted.
    pub(super) fn choose_small(&mut self, panel: &Panel) -> (Vec<Choice>, usize) {
        let generated = self.by_turns(|row| matches!(row.origin, Origin::Generated));
        let planned = self.by_turns(|row| matches!(row.origin, Origin::Planned(_)));
        let grown = self.by_turns(|row| matches!(row.origin, Origin::Grown { .. }));
        let edited = self.by_turns(|row| matches!(row.origin, Origin::Edited));
        let mut pairs = self.table.pairs.concat();
        self.rng.shuffle(&mut pairs);
        let of_program = self.by_turns(|row| matches!(row.origin, Origin::Program));
        let long = self.by_turns(|row| row.is_cut_short);
        let branches = self.most_varied_of(self.table.corpus.clone(), MOST_TESTS);
        // Each list with how many inputs it gives in a round.
        let lists = [
            (Purpose::Branches, 4, branches),
            (Purpose::NearMiss, 2, self.varied_pairs()),
            (Purpose::NearMiss, 1, pairs),
            (Purpose::Pattern, 2, planned),
            (Purpose::Pattern, 1, grown),
            (Purpose::Variety, 1, edited),
            (Purpose::Variety, 1, generated),
            (Purpose::Variety, 2, long),
            (Purpose::Generator, 5, of_program),
        ];
        let mut lists = lists.map(|(purpose, share, rows)| (purpose, share, rows.into_iter()));
        let mut choices = self.records();
        while choices.len() < 3 * MOST_TESTS && lists.iter().any(|(.., rows)| rows.len() > 0) {
            for (purpose, share, rows) in &mut lists {
                let purpose = *purpose;
                for _ in 0..*share {
                    rows.find(|row| self.add_choice(&mut choices, Choice { row: *row, purpose }));
                }
            }
        }

        self.keep_affordable(&mut choices);

        let has_packs = self.spec.case_count.is_some() && self.editor.is_some();
        let starts_slowly = |member: &Member| member.known_times.least_added >= SLOW;
        if has_packs
            || self.probe.work_of_run > WORK_OF_A_RUN
            || panel.members.iter().any(starts_slowly)
        {
            return (choices, FEWEST_TESTS);
        }
        (choices, MOST_TESTS)
    }

    /// Drops the inputs that would make the small tests costly to grade. The earlier ones have the first claim.
    fn keep_affordable(&self, choices: &mut Vec<Choice>) {
        let mut cost = 0.0;
        let mut count = 0;
        choices.retain(|choice| {
            let own = match self.table.cost(choice.row) {
                ..SLIGHT_SIZE => self.table.load(choice.row),
                cost => cost,
            };
            let most = if count < FEWEST_TESTS {
                MOST_COST_OF_FEWEST
            } else {
                MOST_COST
            };
            let is_kept = cost + own < most || own < MOST_COST / FEWEST_TESTS as f32;
            if is_kept {
                cost += own;
                count += 1;
            }
            is_kept
        });
    }

    fn add_choice(&self, choices: &mut Vec<Choice>, choice: Choice) -> bool {
        let is_new = choices.iter().all(|other| other.row != choice.row);
        let is_added = is_new && is_small_test(&self.table.rows[choice.row]);
        if is_added {
            choices.push(choice);
        }
        is_added
    }

    fn records(&self) -> Vec<Choice> {
        let table = &self.table;
        let length = |row: &Row| row.input.text.len() as f64;
        let is_answered = |row: &Row| is_small_test(row) && row.answer.is_some();
        let mut records = Vec::new();
        for kind in 0..table.by_kind.len() {
            let is_of_kind = |row: &Row| is_small_test(row) && row.kind == Some(kind);
            records.push((
                table.best(is_of_kind, |row| -length(row)),
                Purpose::KindOfAnswer,
            ));
        }
        records.extend([
            (
                table.best(is_answered, |row| row.magnitude),
                Purpose::ExtremeAnswer,
            ),
            (
                table.best(is_answered, |row| -row.magnitude),
                Purpose::ExtremeAnswer,
            ),
            (
                table.best(is_answered, |row| row.work as f64),
                Purpose::LongestRun,
            ),
        ]);
        let mut least = Vec::from_iter(0..table.rows.len());
        least.retain(|row| is_small_test(&table.rows[*row]));
        least.sort_by_cached_key(|row| order_of_least(&table.rows[*row].input));
        least.truncate(LEAST_INPUTS);
        records.extend(least.into_iter().map(|row| (Some(row), Purpose::Variety)));
        let mut choices = Vec::new();
        for (row, purpose) in records {
            if let Some(row) = row {
                self.add_choice(&mut choices, Choice { row, purpose });
            }
        }
        choices
    }

    /// Inputs from both sides of the borders, as unlike each other as can be.
    fn varied_pairs(&mut self) -> Vec<usize> {
        let mut rows = self.table.pairs.concat();
        rows.sort_unstable();
        rows.dedup();
        self.rng.shuffle(&mut rows);
        self.most_varied_of(rows, MOST_TESTS)
    }

    /// The rows that `counts` in random order, except that each class and kind of answer takes its turn, and that an
    /// answer is repeated only when there are no others.
    fn by_turns(&mut self, counts: fn(&Row) -> bool) -> Vec<usize> {
        let mut rows = Vec::from_iter(0..self.table.rows.len());
        rows.retain(|row| counts(&self.table.rows[*row]));
        self.rng.shuffle(&mut rows);
        let mut turns = HashMap::new();
        rows.sort_by_cached_key(|row| {
            let row = &self.table.rows[*row];
            let turn = turns.entry((row.input.class, row.kind)).or_insert(0);
            // Inputs that the probe failed on, or was not asked about, are seldom worth a turn.
            *turn += if row.answer.is_some() { 1 } else { 4 };
            *turn
        });
        let mut repeats = HashMap::new();
        rows.sort_by_cached_key(|row| {
            let repeats = repeats.entry(&self.table.rows[*row].answer).or_insert(0);
            *repeats += 1;
            *repeats
        });
        rows
    }

    /// Up to `count` of the rows that `counts`, of which each adds the most features to those before it.
    pub(super) fn most_varied(&self, counts: fn(&Row) -> bool, count: usize) -> Vec<usize> {
        let all = 0..self.table.rows.len();
        self.most_varied_of(
            all.filter(|row| counts(&self.table.rows[*row])).collect(),
            count,
        )
    }

    /// A feature is worth the more, the fewer rows have it.
    fn most_varied_of(&self, mut rows: Vec<usize>, count: usize) -> Vec<usize> {
        let table = &self.table;
        rows.retain(|row| is_small_test(&table.rows[*row]) && table.rows[*row].answer.is_some());
        rows.drain(..rows.len().saturating_sub(MOST_COMPETING));
        let rarity = |count: &u32| 1.0 / (*count as f32 + 1.0).sqrt();
        let mut worth = Vec::from_iter(table.feature_counts.iter().map(rarity));
        let mut chosen = Vec::new();
        while chosen.len() < count {
            let worth_of = |row: &usize| {
                let features = table.rows[*row].features.iter();
                features
                    .map(|feature| worth[*feature as usize])
                    .sum::<f32>()
            };
            let scores = rows.iter().map(worth_of).enumerate();
            let Some((place, _)) = scores.max_by(|(_, one), (_, other)| one.total_cmp(other))
            else {
                break;
            };
            let row = rows.swap_remove(place);
            for feature in &table.rows[row].features {
                worth[*feature as usize] *= WORTH_AFTER_USE;
            }
            chosen.push(row);
        }
        chosen
    }
}

fn is_small_test(row: &Row) -> bool {
    row.input.class < Class::Large && !row.is_example()
}
