//! Printed output is compared line by line and word by word. Blank lines and the amount of space do not count.

use crate::problem::{Checker, Unit};

fn lines(text: &[u8]) -> impl Iterator<Item = &[u8]> {
    text.split(|byte| *byte == b'\n')
        .filter(|line| !line.trim_ascii().is_empty())
}

fn words(line: &[u8]) -> impl Iterator<Item = &[u8]> {
    line.split(u8::is_ascii_whitespace)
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
        // Counting first keeps a flood of output from being sorted.
        Checker::Unordered { unit } => {
            words(expected).count() == words(answer).count()
                && sorted(expected, *unit) == sorted(answer, *unit)
        }
    }
}

/// Whether both texts have as many lines, each line has as many words, and each pair of words agrees.
fn all_words_agree(expected: &[u8], answer: &[u8], agree: impl Fn(&[u8], &[u8]) -> bool) -> bool {
    pairwise(lines(expected), lines(answer), |wanted, given| {
        pairwise(words(wanted), words(given), &agree)
    })
}

/// Whether both have the same length, and each pair agrees.
fn pairwise<T>(
    left: impl Iterator<Item = T>,
    mut right: impl Iterator<Item = T>,
    agree: impl Fn(T, T) -> bool,
) -> bool {
    for item in left {
        let Some(other) = right.next() else {
            return false;
        };
        if !agree(item, other) {
            return false;
        }
    }
    right.next().is_none()
}

fn are_close_numbers(wanted: &[u8], given: &[u8], absolute: f64, relative: f64) -> bool {
    match (str::from_utf8(wanted), str::from_utf8(given)) {
        (Ok(wanted), Ok(given)) => super::are_close(wanted, given, absolute, relative),
        _ => false,
    }
}

/// The words of each line, with everything sorted that `unit` allows in any order.
fn sorted(text: &[u8], unit: Unit) -> Vec<Vec<&[u8]>> {
    let mut lines: Vec<Vec<_>> = lines(text).map(|line| words(line).collect()).collect();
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
