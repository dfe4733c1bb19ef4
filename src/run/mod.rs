//! Runs: one model's answers to one release's items, graded, in a folder that can be resumed.
//!
//! A [`Request`] says what to evaluate. [`evaluate`] takes it through these steps, each in its own file:
//!
//! 1. `evaluation` opens the release and the model or the `submitted` answers, and `identity` settles the run's
//!    settings and folder. `resume` finds the run that it goes on with, and `reuse` the replies of a run that it names.
//! 2. `items` chooses the problems or derived items that the run takes, and `narrowing` refuses a choice that would
//!    lose results.
//! 3. `samples` finds each sample's answer `from_file` or among the saved replies, or else takes its prompt from
//!    `prompts`.
//! 4. `asking` asks the model for what is missing, at once or through `batching`, while `grader` feeds the judge.
//! 5. `assemble` makes the results and the [`Summary`], with the `doubts` that they raise, and `folder` writes them.
//!
//! [`Run`] reads a finished folder back. A run may be made in parts, which [`merge`] joins and [`submit`] hands to Slurm.
//! [`inspect`] shows a run to a person, and [`verify`] grades again one that someone else has made.

mod asking;
mod assemble;
mod audit;
mod batch_ledger;
mod batching;
mod bundle;
mod doubts;
mod evaluate;
mod evaluation;
mod export;
mod folder;
mod from_file;
mod graded_release;
mod grader;
mod identity;
pub mod inspect;
mod items;
mod left_out;
mod log;
mod marks;
mod merge;
mod narrowing;
mod preview;
mod prompts;
mod provenance;
mod record;
mod reextract;
mod replies;
mod request;
mod resume;
mod reuse;
mod samples;
mod sent_prompts;
mod slurm;
mod submitted;
mod summary;
mod verify;

#[cfg(test)]
pub use batch_ledger::Ledger;
pub use bundle::{RunFolder, is_bundle_name, write_bundle};
pub use doubts::Doubt;
pub use evaluate::{Finished, evaluate};
pub use export::{ExportRequest, FaultCounting, export};
pub use folder::Run;
pub use marks::is_verified;
pub use merge::merge;
pub use preview::{Preview, preview};
pub use record::GradedSample;
#[cfg(test)]
pub use record::{Difference, Identity, SavedReply, SentPrompt};
pub use request::{AnswerSource, ModelRequest, Request};
pub use slurm::{JobCommands, PartCommand, Submitted, submit};
pub use summary::{NotGraded, Summary, percent};
pub use verify::{Verification, VerifyRequest, verify};
