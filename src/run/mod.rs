//! Runs: one model's answers to one release's items, graded, in a folder that can be resumed.

mod answers;
mod evaluate;
mod folder;
mod plan;
mod record;
mod replies;
mod summary;

pub use answers::Answers;
pub use evaluate::{evaluate, preview};
pub use folder::Run;
pub use plan::{Evaluation, Source};
pub use record::{Asking, FORMAT, Identity};
#[cfg(test)]
pub use record::{Difference, Graded, Kept};
pub use summary::Summary;
