//! The tally of a command that adds many items to the store, and goes on past those that fail.

use std::collections::BTreeSet;

use serde::Serialize;
use tracing::warn;

use super::StoreError;
use crate::problem::ProblemId;

/// What `tests add` or `solutions add` did.
#[derive(Default, Serialize)]
pub struct Added {
    pub added: usize,
    /// Those that the store had already.
    pub known: usize,
    pub problems: BTreeSet<ProblemId>,
    /// Each with its file and cause.
    pub failures: Vec<String>,
}

impl Added {
    /// Records that `given` items were offered for a problem, of which `added` were new.
    pub fn count(&mut self, id: &ProblemId, added: usize, given: usize) {
        self.added += added;
        self.known += given - added;
        if given > 0 {
            self.problems.insert(id.clone());
        }
    }

    /// Gives an item's value, or records its failure and gives `None`. A failure of the store is passed on.
    pub fn note<T>(&mut self, outcome: anyhow::Result<T>) -> anyhow::Result<Option<T>> {
        match outcome {
            Ok(value) => Ok(Some(value)),
            Err(error) if error.is::<StoreError>() => Err(error),
            Err(error) => {
                self.fail(format!("{error:#}"));
                Ok(None)
            }
        }
    }

    pub fn fail(&mut self, failure: String) {
        warn!("{failure}");
        self.failures.push(failure);
    }
}
