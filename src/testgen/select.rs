//! Chooses which agreed tests are kept.

use std::collections::HashMap;

use anyhow::Result;

use crate::problem::Case;
use crate::spec::Class;

/// Of compressed tests, for one problem.
const MOST_BYTES: usize = 10 << 20;
/// How many small tests are kept although no known wrong program needs them, and how many of those may share an answer.
const MOST_FOR_VARIETY: usize = 30;
const MOST_WITH_ONE_ANSWER: usize = 15;

pub struct Agreed {
    pub class: Class,
    pub case: Case,
    pub references: usize,
    /// Some mutant or wrong program passes every earlier test, and fails this one.
    pub kills: bool,
}

/// Reorders answered inputs so that any first few have as many classes and different answers as they can. Random
/// inputs mostly give one answer, such as "No", and the rare ones find the faults.
pub fn varied_first<T>(items: Vec<T>, key: impl Fn(&T) -> (Class, &str)) -> Vec<T> {
    let mut seen: HashMap<_, usize> = HashMap::new();
    let mut next = |key| *seen.entry(key).and_modify(|count| *count += 1).or_default();
    let repeats: Vec<_> = items
        .iter()
        .map(|item| next((Some(key(item).0), key(item).1)))
        .collect();
    let mut order: Vec<_> = repeats
        .into_iter()
        .zip(&items)
        .map(|(repeat, item)| (repeat, key(item).0))
        .enumerate()
        .collect();
    order.sort_by_key(|(_, (repeat, _))| *repeat);
    // The classes take turns, each with its freshest answers first.
    let mut turns: Vec<_> = order
        .into_iter()
        .map(|(place, (repeat, class))| (next((Some(class), "\0")) + 2 * repeat, place))
        .collect();
    turns.sort_unstable();
    let mut items: Vec<_> = items.into_iter().map(Some).collect();
    turns
        .into_iter()
        .filter_map(|(_, place)| items[place].take())
        .collect()
}

/// At most `room` tests, smallest first. The tests must come with their most varied ones first.
///
/// Every test costs every evaluation, so one is kept only for what it adds: a worst case for slow programs, the death
/// of a wrong program or a mutant, or one of the first few of the varied small inputs.
pub fn keep(mut tests: Vec<Agreed>, room: usize) -> Result<Vec<Agreed>> {
    let mut others = 0;
    let mut with_answer: HashMap<String, usize> = HashMap::new();
    tests.retain(|test| {
        if test.kills || test.class >= Class::Large {
            return true;
        }
        let alike = with_answer.entry(test.case.output.clone()).or_default();
        *alike += 1;
        others += usize::from(*alike <= MOST_WITH_ONE_ANSWER);
        *alike <= MOST_WITH_ONE_ANSWER && others <= MOST_FOR_VARIETY
    });
    tests.sort_by_key(|test| {
        (
            test.class < Class::Large,
            !test.kills && test.class < Class::Large,
        )
    });
    let (mut kept, mut bytes) = (Vec::new(), 0);
    for test in tests {
        let size = zstd::bulk::compress(test.case.input.as_bytes(), 3)?.len()
            + zstd::bulk::compress(test.case.output.as_bytes(), 3)?.len();
        if kept.len() < room && bytes + size <= MOST_BYTES {
            bytes += size;
            kept.push(test);
        }
    }
    kept.sort_by_key(|test| test.case.input.len());
    Ok(kept)
}
