//! Chooses which of the agreed tests are kept.
//!
//! [`varied_first`] puts tests in an order in which the first few differ the most, and [`keep`] takes the useful ones
//! that fit within the limits on number and size.

use std::cmp::Reverse;
use std::collections::HashMap;

use anyhow::Result;

use crate::problem::Case;
use crate::spec::Class;

/// The most tests that are generated for one problem.
const MOST_TESTS: usize = 100;
/// The most that one problem's generated tests may take up when compressed.
const MOST_BYTES: usize = 10 << 20;
/// The level of zstd at which that size is measured.
const COMPRESSION_LEVEL: i32 = 3;
/// How many small tests are kept although no known wrong program needs them.
const MOST_FOR_VARIETY: usize = 30;
/// How many of those may share an answer.
const MOST_WITH_ONE_ANSWER: usize = 15;
/// By how many turns an input is put back for each earlier input of its class with the same answer.
const TURNS_FOR_A_REPEAT: usize = 2;
/// Stands in for the answer where the inputs of a whole class are counted.
const ANY_ANSWER: &str = "\0";

/// An input with the answer that the panel agreed on.
pub struct AgreedTest {
    pub class: Class,
    pub case: Case,
    /// How many voters gave the answer.
    pub voters: usize,
    /// How many mutants and wrong programs pass every earlier test, and fail this one.
    pub kills: usize,
}

impl AgreedTest {
    pub fn is_large(&self) -> bool {
        self.class >= Class::Large
    }
}

/// Reorders answered inputs so that any first few have as many classes and different answers as they can. Random
/// inputs mostly give one answer, such as "No", and the rare ones find the faults.
pub fn varied_first<T>(inputs: Vec<T>, class_and_answer: impl Fn(&T) -> (Class, &str)) -> Vec<T> {
    let keys: Vec<(Class, &str)> = inputs.iter().map(class_and_answer).collect();
    let turns = assign_turns(&keys);
    let mut with_turns: Vec<(usize, T)> = turns.into_iter().zip(inputs).collect();
    with_turns.sort_by_key(|(turn, _)| *turn);
    with_turns.into_iter().map(|(_, input)| input).collect()
}

/// Gives each input its turn, from its class and its answer. The classes take turns side by side, and each starts with
/// the answers that it has not had before.
fn assign_turns(inputs: &[(Class, &str)]) -> Vec<usize> {
    let mut counter = Counter::default();
    let mut repeats = Vec::new();
    for &(class, answer) in inputs {
        repeats.push(counter.count_earlier(class, answer));
    }

    let mut fewest_repeats_first: Vec<usize> = (0..inputs.len()).collect();
    fewest_repeats_first.sort_by_key(|index| repeats[*index]);
    let mut turns = vec![0; inputs.len()];
    for index in fewest_repeats_first {
        let (class, _) = inputs[index];
        let place_in_class = counter.count_earlier(class, ANY_ANSWER);
        turns[index] = place_in_class + TURNS_FOR_A_REPEAT * repeats[index];
    }
    turns
}

/// Counts inputs by class and answer.
#[derive(Default)]
struct Counter<'a>(HashMap<(Class, &'a str), usize>);

impl<'a> Counter<'a> {
    /// Counts one more input, and returns how many like it came before.
    fn count_earlier(&mut self, class: Class, answer: &'a str) -> usize {
        let count = self.0.entry((class, answer)).or_default();
        let earlier = *count;
        *count += 1;
        earlier
    }
}

/// Keeps at most [`MOST_TESTS`], in the order that they are to run: those that kill the most first, and otherwise the
/// smallest. The tests must come with their most varied ones first.
///
/// Every test costs time in every evaluation, so one is kept only for what it adds: it is a worst case for slow
/// programs, it kills a wrong program or a mutant, or it is among the first few of the varied small inputs.
pub fn keep(tests: Vec<AgreedTest>) -> Result<Vec<AgreedTest>> {
    let mut kept = Vec::new();
    let mut total_bytes = 0;
    let plain_size = |test: &AgreedTest| test.case.input.len() + test.case.output.len();
    let all_fit = tests.iter().map(plain_size).sum::<usize>() <= MOST_BYTES;
    for test in most_useful_first(tests) {
        let bytes = if all_fit {
            plain_size(&test)
        } else {
            compressed_size(&test.case.input)? + compressed_size(&test.case.output)?
        };
        if kept.len() < MOST_TESTS && total_bytes + bytes <= MOST_BYTES {
            total_bytes += bytes;
            kept.push(test);
        }
    }
    kept.sort_by_key(|test| (Reverse(test.kills), test.case.input.len()));
    Ok(kept)
}

/// The large tests, then the small ones that kill, and then a few other small ones.
fn most_useful_first(tests: Vec<AgreedTest>) -> Vec<AgreedTest> {
    let mut large = Vec::new();
    let mut killing = Vec::new();
    let mut for_variety = Vec::new();
    let mut answer_counts: HashMap<String, usize> = HashMap::new();
    for test in tests {
        if test.is_large() {
            large.push(test);
        } else if test.kills > 0 {
            killing.push(test);
        } else {
            let with_this_answer = answer_counts.entry(test.case.output.clone()).or_default();
            *with_this_answer += 1;
            if *with_this_answer <= MOST_WITH_ONE_ANSWER && for_variety.len() < MOST_FOR_VARIETY {
                for_variety.push(test);
            }
        }
    }
    large
        .into_iter()
        .chain(killing)
        .chain(for_variety)
        .collect()
}

fn compressed_size(text: &str) -> Result<usize> {
    Ok(zstd::bulk::compress(text.as_bytes(), COMPRESSION_LEVEL)?.len())
}
