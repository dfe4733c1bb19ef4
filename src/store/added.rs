//! The tally of a command that adds many items to the store, and goes on past those that fail.

use serde::Serialize;
use tracing::warn;

use super::Store;

/// What `tests add` or `solutions add` did.
#[derive(Default, Serialize)]
pub struct Added {
    pub added: usize,
    /// Those that the store had already.
    pub known: usize,
    pub problems: std::collections::BTreeSet<String>,
    /// Each with its file and cause.
    pub failures: Vec<String>,
}

impl Added {
    pub fn count(&mut self, id: &str, added: usize, given: usize) {
        self.added += added;
        self.known += given - added;
        self.problems.extend((given > 0).then(|| id.to_owned()));
    }

    /// Records one item's failure. A failure of the store ends the whole command.
    pub fn note<T>(&mut self, outcome: anyhow::Result<T>) -> anyhow::Result<Option<T>> {
        match outcome {
            Ok(value) => Ok(Some(value)),
            Err(error) if Store::is_its_failure(&error) => Err(error),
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
