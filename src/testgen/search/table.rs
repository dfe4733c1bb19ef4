//! All the inputs that a search has made, with what each has shown.

use std::collections::HashSet;

use xxhash_rust::xxh3::xxh3_64;

use super::answers::{AnswerKinds, magnitude_of};
use super::probe::Observation;
use crate::problem::Content;
use crate::spec::{Input, Plan};
use crate::statement::without_examples;
use crate::testgen::runner::InputKey;

/// A feature is a hash of this many bits. A few collisions do no harm.
const FEATURE_BITS: u32 = 18;
/// Further kinds of answer, which only arbitrary text has, are counted with the last.
const MOST_KINDS: usize = 8;
/// A program spends about as long on one more word of input as on this many bytes.
const BYTES_OF_A_WORD: usize = 8;
/// The weight of about two thousand numbers. Where no input has more, none is costly for its size alone.
const LEAST_FULL_WEIGHT: usize = 30_000;

/// What a run is taken to cost that was cut short.
const LOAD_OF_A_CUT_RUN: f32 = 0.15;

/// How an input was made.
#[derive(Clone, Copy)]
#[expect(
    clippy::large_enum_variant,
    reason = "it is copied often, and a search has only a few thousand"
)]
pub enum Origin {
    Example,
    Generated,
    /// By a generator program.
    Program,
    Edited,
    Planned(Plan<'static>),
    /// By growing the input of this row, in the way that the seed stands for.
    Grown {
        row: usize,
        seed: u64,
    },
}

pub struct Row {
    pub input: Input,
    pub origin: Origin,
    /// `None` if the probe gave none, or was not asked.
    pub answer: Option<String>,
    pub kind: Option<usize>,
    pub magnitude: f64,
    pub features: Vec<u32>,
    /// The probe's steps, as a share of the most that it may take. `None` if it was not asked.
    pub load: Option<f32>,
    /// The probe's run was ended because it was long, so its load is a guess.
    pub is_cut_short: bool,
    /// What the probe's run counted for.
    pub work: u64,
    pub reached_mutants: u32,
    pub kills: usize,
    /// Its bytes and words, counted in bytes.
    weight: usize,
}

/// Rows are named by their positions.
pub struct Table {
    pub rows: Vec<Row>,
    /// The rows that were the first to show some feature.
    pub corpus: Vec<usize>,
    /// The rows of each kind of answer.
    pub by_kind: Vec<Vec<usize>>,
    /// Rows that differ by one edit, and in their answers.
    pub pairs: Vec<[usize; 2]>,
    /// How many rows have each feature.
    pub feature_counts: Vec<u32>,
    /// The load that every input has, as when the reference sieves first.
    pub least_load: f32,
    /// The weight of the heaviest input.
    full_weight: usize,
    kinds: AnswerKinds,
    seen: HashSet<InputKey>,
}

impl Table {
    pub fn new(content: &Content) -> Self {
        Self {
            rows: Vec::new(),
            corpus: Vec::new(),
            by_kind: Vec::new(),
            pairs: Vec::new(),
            feature_counts: vec![0; 1 << FEATURE_BITS],
            least_load: 1.0,
            full_weight: LEAST_FULL_WEIGHT,
            kinds: AnswerKinds::new(&without_examples(&content.statement)),
            seen: HashSet::new(),
        }
    }

    pub fn has(&self, input: &Input) -> bool {
        self.seen.contains(&InputKey::of(input.text.trim_end()))
    }

    pub fn kind_of(&mut self, answer: &str) -> usize {
        self.kinds.kind_of(answer).min(MOST_KINDS - 1)
    }

    pub fn add(&mut self, input: Input, origin: Origin, observation: Option<Observation>) -> usize {
        let index = self.rows.len();
        self.seen.insert(InputKey::of(input.text.trim_end()));
        let gaps = input.text.bytes().filter(|byte| b" ,\n".contains(byte));
        let weight = input.text.len() + BYTES_OF_A_WORD * gaps.count();
        self.full_weight = self.full_weight.max(weight);
        let mut row = Row {
            weight,
            input,
            origin,
            answer: None,
            kind: None,
            magnitude: 0.0,
            features: Vec::new(),
            load: None,
            is_cut_short: false,
            work: 0,
            reached_mutants: 0,
            kills: 0,
        };
        if observation.as_ref().is_some_and(|run| run.is_cut_short) {
            row.is_cut_short = true;
            row.load = Some(LOAD_OF_A_CUT_RUN);
        } else if let Some(observation) = observation {
            self.least_load = self.least_load.min(observation.load);
            row.load = Some(observation.load);
            row.work = observation.work;
            row.reached_mutants = observation.trace.reached_mutants;
            if let Some(answer) = &observation.answer {
                let kind = self.kind_of(answer);
                row.kind = Some(kind);
                row.magnitude = magnitude_of(answer);
                row.features = features_of(&row, kind, &observation);
                self.count(index, kind, &row.features);
            }
            row.answer = observation.answer;
        }
        self.rows.push(row);
        index
    }

    fn count(&mut self, row: usize, kind: usize, features: &[u32]) {
        if self.by_kind.len() <= kind {
            self.by_kind.resize(kind + 1, Vec::new());
        }
        self.by_kind[kind].push(row);
        let mut is_new = false;
        for feature in features {
            let count = &mut self.feature_counts[*feature as usize];
            is_new |= *count == 0;
            *count += 1;
        }
        if is_new {
            self.corpus.push(row);
        }
    }

    /// About what the row would add to the time of grading a right program, where the costliest adds 1. Another program
    /// may be slow where the probe is not, so the size of the input counts too.
    pub fn cost(&self, row: usize) -> f32 {
        let size = self.rows[row].weight as f32 / self.full_weight as f32;
        size.max(self.load(row))
    }

    /// The part of the probe's load that is due to the row's input, or 0 if it was not asked.
    pub fn load(&self, row: usize) -> f32 {
        self.rows[row]
            .load
            .map_or(0.0, |load| self.added_load(load))
    }

    /// The part of a load that is due to the input.
    pub fn added_load(&self, load: f32) -> f32 {
        load - self.least_load
    }

    /// Of the rows that `counts`, the first with the highest score.
    pub fn best(
        &self,
        counts: impl Fn(&Row) -> bool,
        score: impl Fn(&Row) -> f64,
    ) -> Option<usize> {
        let rows = self.rows.iter().enumerate().filter(|(_, row)| counts(row));
        let best = rows.min_by(|(_, one), (_, other)| score(other).total_cmp(&score(one)));
        best.map(|(index, _)| index)
    }
}

impl Row {
    /// An example is a test already.
    pub fn is_example(&self) -> bool {
        matches!(self.origin, Origin::Example)
    }
}

fn bits(mask: u32) -> impl Iterator<Item = u32> {
    (0..32).filter(move |bit| mask >> bit & 1 == 1)
}

/// Each feature is joined to the kind of answer, so that a rare kind is explored as far as a common one.
fn features_of(row: &Row, kind: usize, observation: &Observation) -> Vec<u32> {
    let mut features = Vec::new();
    let mut add = |sort: u32, subject: u32, value: u32| {
        let parts = [sort, subject, value, kind as u32].map(u32::to_le_bytes);
        features.push((xxh3_64(parts.as_flattened()) >> (64 - FEATURE_BITS)) as u32);
    };
    add(0, 0, row.input.text.len().max(1).ilog2());
    add(1, 0, (row.magnitude.abs() as u128).max(1).ilog2());
    bits(observation.trace.reached_mutants).for_each(|mutant| add(2, mutant, 0));
    for site in &observation.trace.sites {
        bits(site.outcomes).for_each(|outcome| add(3, site.number, outcome));
        if site.count > 0 {
            add(4, site.number, site.count.ilog2());
        }
    }
    features
}
