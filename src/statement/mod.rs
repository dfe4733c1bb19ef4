//! Statements: HTML to Markdown with TeX, and what the prose reveals about grading.

mod bait;
pub mod examples;
pub mod html;
mod markdown;
mod pictures;
mod prose;
mod sections;
mod several_answers;

pub use markdown::{Markup, fenced};
pub use prose::read_prose;
pub use sections::without_examples;
pub use several_answers::asks_for_one_count;
