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

/// Whether both have the same length, and each pair agrees.
fn pairwise<T>(
    mut left: impl Iterator<Item = T>,
    mut right: impl Iterator<Item = T>,
    agree: impl Fn(T, T) -> bool,
) -> bool {
    left.all(|item| right.next().is_some_and(|other| agree(item, other))) && right.next().is_none()
}

pub fn passes(checker: &Checker, expected: &[u8], answer: &[u8]) -> bool {
    let by_word = |agree: &dyn Fn(&[u8], &[u8]) -> bool| {
        pairwise(lines(expected), lines(answer), |wanted, given| {
            pairwise(words(wanted), words(given), agree)
        })
    };
    match checker {
        Checker::Exact | Checker::Program { .. } => by_word(&|wanted, given| wanted == given),
        Checker::CaseInsensitive => by_word(&<[u8]>::eq_ignore_ascii_case),
        Checker::Float { absolute, relative } => by_word(&|wanted, given| {
            let numbers = str::from_utf8(wanted).ok().zip(str::from_utf8(given).ok());
            wanted == given
                || numbers.is_some_and(|(wanted, given)| {
                    super::are_close(wanted, given, *absolute, *relative)
                })
        }),
        // Counting first keeps a flood of output from being sorted.
        Checker::Unordered { unit } => {
            words(expected).count() == words(answer).count()
                && sorted(expected, *unit) == sorted(answer, *unit)
        }
    }
}

fn sorted(text: &[u8], unit: Unit) -> Vec<Vec<&[u8]>> {
    let mut lines: Vec<Vec<_>> = lines(text).map(|line| words(line).collect()).collect();
    if unit != Unit::Items {
        lines.iter_mut().for_each(|line| line.sort_unstable());
    }
    if unit != Unit::Inner {
        lines.sort_unstable();
    }
    lines
}
