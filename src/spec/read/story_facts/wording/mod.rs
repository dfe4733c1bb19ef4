//! Tells what kind of restriction a fact of the story makes, from its key words alone.
//!
//! The nouns are the story's own, so no grammar could account for every word. "No two knights carry the same shield" is
//! known as [`Restriction::Distinct`] by "no" and "same", and which values it is about is settled later.
//! Each file here knows one family of restrictions.

mod counts;
mod differences;
mod graphs;
mod others;
mod unknown;
mod values;

use std::ops::Range;

use crate::spec::read::counts::Quota;
use crate::spec::read::cursor::{Cursor, Parsed};
use crate::spec::read::graphs::Trait;
use crate::spec::read::names::Names;
use crate::spec::read::phrases::{contains, match_at, tokens_after};
use crate::spec::read::tokens::{Class, Token};
use crate::spec::syntax::{Expr, Structure};
pub use others::OVERLAP;
pub use values::{is_value, kind_of_number};

/// Conditions have `subject_hole()` in the place of the value that they are about.
pub enum Restriction {
    Graph(Trait),
    /// No values repeat. It is only `in_passing` in "n different banks", which may well have equal balances.
    Distinct {
        in_passing: bool,
    },
    UnlikeNeighbours,
    BalancedBrackets,
    /// The orders that the words may mean, the likeliest first.
    Ordered(Vec<Structure>),
    /// Every possible value occurs so many times. It is only `in_passing` in "everyone gets exactly one gift".
    EachValue {
        times: Quota,
        in_passing: bool,
    },
    /// So many values meet the condition. With none, the story's words stand for it, as in "exactly one king".
    Count(Quota, Option<Expr>),
    /// The condition holds for this measure of some list.
    Holds(Measure, Expr),
    /// No rule can be guessed. It holds its [`Restriction::words_of_a_constraint`].
    Other(&'static str),
}

impl Restriction {
    /// A constraint that says the same would have one of these words.
    pub fn words_of_a_constraint(&self) -> &'static str {
        match self {
            Self::Graph(Trait::NoLoops | Trait::NoRepeats | Trait::OnePerPair) => {
                "(simple|loops|multiple edges)"
            }
            Self::Graph(_) => "(connected|reachable|reach|tree|cycle|cycles)",
            Self::Distinct { .. } | Self::UnlikeNeighbours => "(distinct|different|differ|unique)",
            Self::BalancedBrackets => "(balanced|regular|correct|valid)",
            Self::Ordered(_) => "(sorted|increasing|decreasing|ascending|descending)",
            Self::EachValue { .. } | Self::Count(..) => {
                "(exactly|at least (one|once)|permutation|distinct)"
            }
            Self::Holds(..) => "(even|odd|prime|multiple of|divisible)",
            Self::Other(words) => words,
        }
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum Measure {
    Values,
    Size,
    Sum,
    First,
    Last,
}

const NO: &str = "(no|none|never|not|neither|nobody|without|free of|cannot|can't|don't|doesn't|isn't|aren't \
    |impossible)";
const EVERY: &str = "(each|every|all|any|everyone|everybody)";
const SAME: &str = "(same|equal|equally|identical|alike|coincide|coincides|share|shares|shared|repeat|repeats \
    |repeated|repetitions|duplicate|duplicates|duplicated|twice|more than (once|one)|ties|tie|on two|by two|match)";
const LINK: &str = "(edge|edges|road|roads|bridge|bridges|flight|flights|cable|cables|wire|wires|corridor|corridors \
    |tunnel|tunnels|street|streets|link|links|connect|connects|connected|join|joins|joined|linked)";

/// The order matters: "no card is equal to 0" is a count, although it has the words of a difference too.
pub fn restrictions_in(names: &Names, tokens: &[Token]) -> Vec<Restriction> {
    let words = Words { names, tokens };
    if let Some(other) = words.beyond_rules() {
        return vec![other];
    }
    if words.has("(regular|balanced|correct|well - formed)")
        && words.has("(bracket|brackets|parenthesis|parentheses)")
    {
        return vec![Restriction::BalancedBrackets];
    }
    let traits = words.graph_traits();
    if !traits.is_empty() {
        return traits.into_iter().map(Restriction::Graph).collect();
    }
    let on_values = words
        .count()
        .or_else(|| words.each_value())
        .or_else(|| words.difference())
        .or_else(|| words.condition());
    let mut found: Vec<_> = on_values.into_iter().chain(words.order()).collect();
    if found.is_empty() {
        found.extend(words.unknown_restriction());
    }
    found
}

/// The words of one clause.
#[derive(Clone, Copy)]
struct Words<'a> {
    names: &'a Names,
    tokens: &'a [Token],
}

impl Words<'_> {
    fn has(self, phrase: &'static str) -> bool {
        contains(phrase, self.tokens)
    }

    fn has_any(self, class: Class) -> bool {
        self.tokens.iter().any(|token| token.class == class)
    }

    fn starts_with(self, phrase: &'static str) -> bool {
        match_at(phrase, self.tokens, 0).is_some()
    }

    /// Whether the phrases occur one after the other, with any words between them.
    fn has_in_order(self, phrases: &[&'static str]) -> bool {
        let mut phrases = phrases.iter();
        phrases
            .try_fold(self.tokens, |rest, phrase| tokens_after(phrase, rest))
            .is_some()
    }

    fn denies(self, phrase: &'static str) -> bool {
        self.has_in_order(&[NO, phrase])
    }

    /// The first place at which a reading succeeds, as what it read and the tokens that it took.
    fn read_anywhere<T>(
        self,
        read: impl Fn(&mut Cursor) -> Parsed<T>,
    ) -> Option<(T, Range<usize>)> {
        (0..self.tokens.len()).find_map(|start| {
            let mut cursor = Cursor::new(self.names, self.tokens);
            cursor.position = start;
            let found = read(&mut cursor).ok()?;
            Some((found, start..cursor.position))
        })
    }
}
