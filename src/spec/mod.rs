//! The language in which a problem's valid inputs are written down. `docs/specifications.md` is its manual.
//!

mod check;
mod decode;
mod evaluate;
mod expr;
mod number;
mod parse;
mod print;
mod structures;
mod syntax;
mod value;
mod write;

pub use parse::parse;
pub use syntax::Spec;
