//! The values that a rule of distinctness has used up.

use std::collections::{BTreeMap, HashSet};

#[derive(Default)]
pub struct Used {
    /// Single values, as runs of consecutive ones: from the first of each run to its last.
    runs: BTreeMap<i128, i128>,
    /// The values of the rule's own indices. Each row that has its own rule starts afresh.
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

    pub fn free_up_to(&self, value: i128) -> i128 {
        self.run_of(value).map_or(value, |(first, _)| first - 1)
    }

    pub fn take(&mut self, value: i128) {
        let first = self.run_of(value - 1).map_or(value, |(first, _)| first);
        let last = self.runs.remove(&(value + 1)).unwrap_or(value);
        self.runs.insert(first, last);
    }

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
