//! The language in which a problem's valid inputs are written down. `docs/specifications.md` is its manual.
//!
//! A [`Spec`] comes from text through [`parse`], or from a statement through [`read`], and prints as text again. It
//! decodes an input into test cases, checks them against its rules, and steers the [`Generator`].

mod check;
mod decode;
mod evaluate;
mod expr;
mod generate;
mod number;
mod parse;
mod print;
mod read;
mod structures;
mod syntax;
#[cfg(test)]
mod tests;
mod value;
mod write;

pub use generate::{Class, Generator, Input, size_reached};
pub use parse::parse;
pub use read::read;
pub use syntax::Spec;
