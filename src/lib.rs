#![doc = include_str!("../docs/library.md")]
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
mod serve;
mod solutions;
mod spec;
mod statement;
mod status;
mod store;
mod testgen;
mod text;

pub use api::{
    Error, ErrorKind, Evaluated, Evaluation, Judge, Outcome, Problem, Program, Refresh, Refreshed,
    Release, Score, Test, Window, score,
};
pub use cli::main;
pub use io::progress::Progress;
