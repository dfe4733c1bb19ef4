//! Problem statements: converting them from HTML, and reading what they say about grading.
//!
//! A collector parses a page with [`html::parse`], and [`Markup`] turns the statement in it into Markdown with TeX,
//! leaving out hidden text, which [`without_bait`] takes from an imported statement. For a function problem,
//! [`examples::read`] takes the examples from the statement's text. [`read_prose`] then chooses the problem's checker
//! and flags from the wording.

mod bait;
mod constructions;
pub mod examples;
mod goals;
pub mod html;
mod markdown;
mod permissions;
mod pictures;
mod prose;
mod sections;
mod several_answers;
mod table;

pub use bait::without_bait;
pub use markdown::{Markup, fenced};
pub use prose::read_prose;
pub use sections::{story, without_examples};
pub use several_answers::asks_for_one_count;
