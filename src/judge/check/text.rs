//! Printed output is compared word by word, as the standard checkers of AtCoder and Codeforces do. What space or line
//! breaks stand between the words does not count.

use crate::problem::{Checker, Unit};

fn lines(text: &[u8]) -> impl Iterator<Item = &[u8]> {
    text.split(|byte| *byte == b'\n')
        .filter(|line| !line.trim_ascii().is_empty())
}

fn words(text: &[u8]) -> impl Iterator<Item = &[u8]> {
    text.split(u8::is_ascii_whitespace)
        .filter(|word| !word.is_empty())
}

pub fn passes(checker: &Checker, expected: &[u8], answer: &[u8]) -> bool {
    match checker {
        Checker::Exact | Checker::Program { .. } => {
            all_words_agree(expected, answer, |wanted, given| wanted == given)
        }
        Checker::CaseInsensitive => all_words_agree(expected, answer, <[u8]>::eq_ignore_ascii_case),
        Checker::Float { absolute, relative } => {
            all_words_agree(expected, answer, |wanted, given| {
                wanted == given || are_close_numbers(wanted, given, *absolute, *relative)
            })
        }
        Checker::Unordered { unit } => agree_in_any_order(expected, answer, *unit),
    }
}

/// Whether both texts have as many words, and each pair of them agrees.
fn all_words_agree(expected: &[u8], answer: &[u8], agree: impl Fn(&[u8], &[u8]) -> bool) -> bool {
    let mut given = words(answer);
    let all_agree =
        words(expected).all(|wanted| given.next().is_some_and(|word| agree(wanted, word)));
    all_agree && given.next().is_none()
}

/// Here the lines say what may be reordered. An answer may break them as it likes, so it is also tried with its words
/// laid out in lines as long as the expected ones.
fn agree_in_any_order(expected: &[u8], answer: &[u8], unit: Unit) -> bool {
    // Counting first keeps a flood of output from being sorted.
    if words(expected).count() != words(answer).count() {
        return false;
    }
    let wanted = words_by_line(expected);
    let mut given = words(answer);
    let laid_out = wanted
        .iter()
        .map(|line| given.by_ref().take(line.len()).collect())
        .collect();
    let wanted = sorted(wanted, unit);
    wanted == sorted(words_by_line(answer), unit) || wanted == sorted(laid_out, unit)
}

fn words_by_line(text: &[u8]) -> Vec<Vec<&[u8]>> {
    lines(text).map(|line| words(line).collect()).collect()
}

fn are_close_numbers(wanted: &[u8], given: &[u8], absolute: f64, relative: f64) -> bool {
    match (str::from_utf8(wanted), str::from_utf8(given)) {
        (Ok(wanted), Ok(given)) => super::are_close(wanted, given, absolute, relative),
        _ => false,
    }
}

/// Sorts everything that `unit` allows in any order.
fn sorted(mut lines: Vec<Vec<&[u8]>>, unit: Unit) -> Vec<Vec<&[u8]>> {
    if unit != Unit::Items {
        for line in &mut lines {
            line.sort_unstable();
        }
    }
    if unit != Unit::Inner {
        lines.sort_unstable();
    }
    lines
}
