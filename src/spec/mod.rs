//! A small language that specifies the valid inputs of a contest problem. `docs/specifications.md` is its manual.
//!
//! A *specification* first declares the variables and how the input lays them out, and then gives the rules that their
//! values must meet. This one describes a number and then a list of that many distinct numbers:
//!
//! ```text
//! line n
//! line a[1..n]
//! 1 <= n <= 100
//! for i in 1..n: 1 <= a[i] <= 1000
//! distinct(a[i] for i in 1..n)
//! ```
//!
//! A [`Spec`] comes from such text through [`parse`], or from a problem's statement through [`read`], and prints as
//! text again. It has two uses. It checks an input, by decoding the text into test cases and testing each rule. And it
//! guides the [`Generator`], which makes new valid inputs, and the [`Editor`], which makes them out of others.

mod check;
mod decode;
mod edit;
mod evaluate;
mod expr;
mod generate;
mod number;
mod parse;
mod print;
mod read;
mod shapes;
mod structures;
mod syntax;
#[cfg(test)]
mod tests;
mod value;
mod write;

pub use edit::Editor;
pub use generate::{Class, Constants, Generator, Input, Plan, size_reached};
pub use parse::parse;
pub use read::read;
pub use shapes::Shape;
pub use syntax::Spec;
