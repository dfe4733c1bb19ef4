//! Gathers the numbers and words that a problem's story and one of its references name.

use crate::problem::Content;
use crate::spec::Constants;
use crate::statement::story;
use crate::text::regex;

pub fn gather(content: &Content, source: &str) -> Constants {
    let of_divisors = regex!(
        r"(?i)divis|divide|prime|gcd|lcm|factor|multiple of|common multiple|square number|perfect square"
    );
    let mut constants = Constants {
        has_divisors: of_divisors.is_match(story(&content.statement)),
        ..Constants::default()
    };
    for text in [story(&content.statement), source] {
        for found in regex!(r"\b[0-9]{1,19}\b").find_iter(text) {
            // Edits reach the least numbers anyway.
            let number = found
                .as_str()
                .parse()
                .ok()
                .filter(|number: &i128| *number > 2);
            constants.numbers.extend(number);
        }
        for found in regex!(r#"[`"']([[:graph:]&&[^`"'\\%]]{2,20})[`"']"#).captures_iter(text) {
            constants
                .words
                .push(found[1].bytes().map(i128::from).collect());
        }
    }
    // A word is of use only if an input could hold it.
    let inputs = String::from_iter(content.examples.iter().map(|case| case.input.as_str()));
    let could_occur = |code: &i128| {
        let letter = *code as u8;
        inputs.bytes().any(|seen| {
            let both = [seen, letter];
            seen == letter
                || both.iter().all(u8::is_ascii_lowercase)
                || both.iter().all(u8::is_ascii_uppercase)
        })
    };
    constants.words.retain(|word| word.iter().all(could_occur));
    constants.numbers.sort_unstable();
    constants.numbers.dedup();
    constants.words.sort_unstable();
    constants.words.dedup();
    constants
}
