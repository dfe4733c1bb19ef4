//! Remembers which values are taken, while a list whose items must all differ is generated as part of a test input.
//!
//! Single numbers are kept as *runs* of consecutive values, so that the next free one takes a single lookup. After 3,
//! 4, 5 and 9 are taken, the runs are `3..=5` and `9..=9`, and the first free value from 4 on is 6. Tuples, such as the
//! edges of a graph, are kept in a plain set.

use std::collections::{BTreeMap, HashSet};

#[derive(Default)]
pub struct Used {
    /// Single values, as runs of consecutive ones: from the first of each run to its last.
    runs: BTreeMap<i128, i128>,
    /// The values of the rule's own indices. A rule may hold for each row separately, and the caller starts a new
    /// `Used` when these change.
    pub scope: Vec<Option<i128>>,
    pub tuples: HashSet<Vec<i128>>,
}

impl Used {
    /// The first and last value of the run that holds a value.
    fn run_of(&self, value: i128) -> Option<(i128, i128)> {
        let (first, last) = self.runs.range(..=value).next_back()?;
        (value <= *last).then_some((*first, *last))
    }

    /// The least value from this one on that is still free.
    pub fn free_from(&self, value: i128) -> i128 {
        self.run_of(value).map_or(value, |(_, last)| last + 1)
    }

    /// The greatest free value that is not above this one.
    pub fn free_up_to(&self, value: i128) -> i128 {
        self.run_of(value).map_or(value, |(first, _)| first - 1)
    }

    pub fn take(&mut self, value: i128) {
        let first = self.run_of(value - 1).map_or(value, |(first, _)| first);
        let last = self.runs.remove(&(value + 1)).unwrap_or(value);
        self.runs.insert(first, last);
    }

    /// Makes a value free again, after the row that took it has failed.
    pub fn give_back(&mut self, value: i128) {
        let Some((first, last)) = self.run_of(value) else {
            return;
        };
        self.runs.remove(&first);
        if first < value {
            self.runs.insert(first, value - 1);
        }
        if value < last {
            self.runs.insert(value + 1, last);
        }
    }
}
