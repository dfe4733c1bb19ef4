//! Runs: one model's answers to one release's items, graded, in a folder that can be resumed.

mod evaluate;
mod export;
mod folder;
mod merge;
mod plan;
mod record;
mod replies;
mod slurm;
mod summary;

pub use evaluate::{evaluate, preview};
pub use export::export;
pub use folder::Run;
pub use merge::merge;
pub use plan::{Evaluation, Source};
pub use record::{Asking, FORMAT, Identity};
#[cfg(test)]
pub use record::{Difference, GradedSample, SavedReply};
pub use slurm::submit;
pub use summary::{Summary, percent};
