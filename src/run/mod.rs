//! Runs: one model's answers to one release's items, graded, in a folder.

mod answers;
mod evaluate;
mod folder;
mod record;

pub use answers::Answers;
pub use evaluate::{Evaluation, evaluate};
pub use record::Summary;
#[cfg(test)]
pub use record::{About, Difference, Graded, Identity};
