//! Hidden tests, and the reference solutions that give them their outputs.

mod assist;
pub mod audit;
mod build;
mod generate;
mod inputs;
mod make;
mod mutants;
mod naming;
pub mod official;
mod panel;
pub mod part;
mod select;
pub mod solutions;
mod spec;
pub mod survey;

use serde::Serialize;

pub use assist::Assistant;
pub use build::{Built, Scope, build};

use crate::progress::warn;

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
    fn count(&mut self, id: &str, added: usize, given: usize) {
        self.added += added;
        self.known += given - added;
        self.problems.extend((given > 0).then(|| id.to_owned()));
    }

    /// Records one item's failure. A failure of the store ends the whole command.
    fn note<T>(&mut self, outcome: anyhow::Result<T>) -> anyhow::Result<Option<T>> {
        match outcome {
            Ok(value) => Ok(Some(value)),
            Err(error) if error.is::<rusqlite::Error>() => Err(error),
            Err(error) => {
                warn(format_args!("{error:#}"));
                self.failures.push(format!("{error:#}"));
                Ok(None)
            }
        }
    }
}
