//! Keeps a contamination-free coding benchmark alive.
//!
//! The `contestbench` command collects problems, makes releases and grades models. This library reads what it wrote:
//!
//! ```no_run
//! use contestbench::{Release, Window};
//!
//! let this_year = Window::new(Some("2025-01-01"), None)?;
//! let release = Release::open("datasets", "latest")?;
//! for problem in release.problems(&this_year) {
//!     println!("{} has {} tests", problem.link, release.tests(&problem.id)?.len());
//! }
//! for score in contestbench::score(&["datasets/runs"], &this_year)? {
//!     println!("{}: {:?} on {} problems", score.model, score.pass_at_1, score.problems);
//! }
//! # Ok::<(), contestbench::Error>(())
//! ```

#![deny(unsafe_code)]
#![warn(missing_docs)]

#[cfg(not(target_os = "linux"))]
compile_error!(
    "contestbench needs Linux: its sandbox is built on namespaces, Landlock and seccomp"
);

mod api;
mod catalog;
#[cfg(test)]
mod checks;
mod cli;
mod collect;
mod config;
mod derive;
mod io;
mod judge;
mod language;
mod llm;
mod problem;
mod refresh;
mod release;
mod report;
mod run;
#[allow(unsafe_code)]
mod sandbox;
mod scenario;
mod score;
mod solutions;
mod spec;
mod statement;
mod status;
mod store;
mod testgen;
mod text;

pub use api::{Error, Problem, Release, Score, Test, Window, score};
pub use cli::main;
