//! Tells a draft from an answer in a reply that has no marker of reasoning.
//!
//! Some chat templates open the reasoning in the prompt. A reply that is cut off before it closes that is all reasoning,
//! and has no marker to show it. A trainer does not say why a reply ended, so only its words are asked.

use crate::text::regex;

/// A reply with this many second thoughts is thinking aloud, wherever they stand.
const MANY_SECOND_THOUGHTS: usize = 3;

/// Whether the model went on thinking after the program that ends at `end`, and never finished. In doubt it has finished,
/// since many a whole reply checks its program on the examples, and ends with a list or with no full stop.
pub fn is_draft(reply: &str, end: usize) -> bool {
    let rest = reply[end..].trim_end();
    if !breaks_off(rest) {
        return false;
    }
    let hesitation =
        regex!(r"(?m)(?:^|[.!?] )(?:(?:But |Oh,? |No,? )[Ww]ait\b|Wait[,.!:—]|Hm+\b|Hold on\b)");
    let other_thought =
        regex!(r"(?m)(?:^|[.!?] )(?:Alternatively,|Actually,|Let me (?:think|re\w+))");
    let second_thoughts =
        hesitation.find_iter(reply).count() + other_thought.find_iter(reply).count();
    hesitation.is_match(rest) || second_thoughts >= MANY_SECOND_THOUGHTS
}

/// Whether the text stops inside a block of code or a sentence.
fn breaks_off(text: &str) -> bool {
    if text.matches("```").count() % 2 == 1 {
        return true;
    }
    let Some(last_line) = text.lines().last() else {
        return false;
    };
    let is_no_sentence =
        regex!(r"^\s*(?:[-*+•] |[0-9]+[.)] |[|#<]|```|\$\$|\\\]|\W*[\w ]{1,30}\W{0,2}:\W*\w)");
    let is_ended = regex!(r#"[.!?…\p{So}][*_"'”’)\]`$\p{Mn}]*$"#);
    !is_no_sentence.is_match(last_line) && !is_ended.is_match(last_line)
}
