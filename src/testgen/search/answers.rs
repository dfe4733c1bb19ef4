//! Sorts answers into kinds. Random inputs mostly give one kind, such as `No`, and the rare ones find the faults.
//!
//! The *kind* of an answer is the set of the kinds of its words. A word is -1, 0, another negative number, a positive whole one,
//! a fraction, a word of the statement, or other text. So `Yes` and `No` differ in kind, and `3 5` and `7` do not.

use std::collections::{BTreeSet, HashSet};

/// Only so many words of an answer are looked at.
const MOST_WORDS: usize = 2000;
/// Answers with more kinds of word than this are all of one kind.
const MOST_KINDS_OF_WORD: usize = 2;

pub struct AnswerKinds {
    statement_words: HashSet<String>,
    /// A kind is known by its position here.
    kinds: Vec<String>,
}

pub fn words_of(answer: &str) -> impl Iterator<Item = &str> {
    let words = answer.split(|next: char| next.is_whitespace() || "[],\"".contains(next));
    words.filter(|word| !word.is_empty())
}

/// Some problems ask for the words `inf` and `nan`.
fn number_of(word: &str) -> Option<f64> {
    word.parse().ok().filter(|number: &f64| number.is_finite())
}

/// The sum of an answer's numbers, where any other word counts as its length.
pub fn magnitude_of(answer: &str) -> f64 {
    let words = words_of(answer).take(MOST_WORDS);
    let values = words.map(|word| number_of(word).unwrap_or(word.len() as f64));
    values.sum()
}

impl AnswerKinds {
    /// `statement` must be without its examples, whose strings are no kinds of answer.
    pub fn new(statement: &str) -> Self {
        let words = statement.split(|next: char| !next.is_alphabetic());
        let words = words.chain(["true", "false"]).filter(|word| word.len() > 1);
        Self {
            statement_words: words.map(str::to_lowercase).collect(),
            kinds: Vec::new(),
        }
    }

    pub fn kind_of(&mut self, answer: &str) -> usize {
        let mut kinds = BTreeSet::new();
        for word in words_of(answer).take(MOST_WORDS) {
            kinds.insert(match number_of(word) {
                Some(0.0) => "0",
                Some(-1.0) => "-1",
                Some(number) if number < 0.0 => "-2",
                Some(number) if number.fract() > 0.0 => "0.5",
                Some(_) => "1",
                _ if self.statement_words.contains(&word.to_lowercase()) => word,
                _ => "?",
            });
        }
        let name = if kinds.len() > MOST_KINDS_OF_WORD {
            "mixed".to_owned()
        } else {
            Vec::from_iter(kinds).join(" ")
        };
        let known = self.kinds.iter().position(|kind| *kind == name);
        known.unwrap_or_else(|| {
            self.kinds.push(name);
            self.kinds.len() - 1
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn words_of_the_statement_and_special_numbers_are_kinds() {
        let mut kinds = AnswerKinds::new("Print `Yes` or `No`.");
        let answers = [
            "Yes",
            "No\n",
            "3 5",
            "[7]",
            "-1",
            "0.0",
            "inf",
            "zz",
            "No\nYes",
            "YES\nno\n4",
            "0.25",
        ];
        assert_eq!(
            answers.map(|answer| kinds.kind_of(answer)),
            [0, 1, 2, 2, 3, 4, 5, 5, 6, 7, 8]
        );
    }
}
