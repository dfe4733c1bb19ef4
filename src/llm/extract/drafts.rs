//! Tells a draft from an answer in a reply that has no marker of reasoning.
//!
//! Some chat templates open the reasoning in the prompt. A reply that is cut off before it closes that is all reasoning,
//! and has no marker to show it. A trainer does not say why a reply ended, so only its words are asked.

use crate::text::regex;

/// A reply with this many second thoughts is thinking aloud, wherever they stand.
const MANY_SECOND_THOUGHTS: usize = 3;

/// Whether the model went on thinking after the program that ends at `end`, and never finished.
pub fn is_draft(reply: &str, end: usize) -> bool {
    let second_thoughts = |text| {
        let opening = regex!(
            r"(?m)(?:^|[.!?] )(?:(?:But |Oh,? |No,? )[Ww]ait\b|Wait[,.!:—]|Hm+\b|Hold on\b|Alternatively,|Actually,|Let me (?:think|re\w+|double|check|verify|test))"
        );
        opening.find_iter(text).count()
    };
    let rest = reply[end..].trim_end();
    breaks_off(rest)
        && (second_thoughts(rest) > 0 || second_thoughts(reply) >= MANY_SECOND_THOUGHTS)
}

/// Whether the text stops inside a block of code or a sentence.
fn breaks_off(text: &str) -> bool {
    let is_in_block = text.matches("```").count() % 2 == 1;
    is_in_block
        || text.ends_with(|last: char| last.is_alphanumeric() || ",;:([=+-<'".contains(last))
}
