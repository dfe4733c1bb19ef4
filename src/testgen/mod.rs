//! Hidden tests, and the reference solutions that give them their outputs.

mod assist;
mod assist_spec;
pub mod audit;
mod build;
mod confirm;
mod inputs;
mod job;
mod make;
mod mutants;
mod panel;
pub mod part;
mod references;
mod sanitize;
mod select;
mod specified;
mod strength;
pub mod survey;

pub use assist::Assistant;
pub use build::{Built, Scope, build};
pub use specified::Specified;
