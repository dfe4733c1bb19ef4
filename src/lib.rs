//! Keeps a contamination-free coding benchmark alive.
//!
//! The flow runs one way: sites → collect → store → release → eval → run.
//! `docs/architecture.md` gives each module's job.

#![deny(unsafe_code)]

#[cfg(not(target_os = "linux"))]
compile_error!("contestbench needs Linux: its sandbox is built on namespaces, Landlock and seccomp");

mod catalog;
mod cli;
mod collect;
mod derive;
mod files;
mod home;
mod input;
mod judge;
mod llm;
mod net;
mod problem;
mod progress;
mod refresh;
mod release;
mod report;
mod run;
mod sample;
#[allow(unsafe_code)]
mod sandbox;
mod scenario;
#[cfg(test)]
mod schemas;
mod score;
mod sources;
mod spool;
mod statement;
mod status;
mod store;
mod testgen;
mod util;

pub use cli::main;
