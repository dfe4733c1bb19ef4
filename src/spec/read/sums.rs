//! Reads the sums in constraint sentences, on the way from a sentence to a rule.
//!
//! "The sum of n over all test cases does not exceed 10^5" becomes a [`Claim::Total`] with the quantity `n` and that
//! bound. A sum within one test case, such as "the total length of the strings", becomes a subject: the value that the
//! rest of the sentence is about.
//!
//! A free index is one that has no range yet, like the `i` of `a_i`, and a sum runs over these. The cells of a list are
//! its single numbers or characters. A term has a place if it mentions a variable.
//!
//! The methods belong to [`Cursor`], a position in a sentence's tokens. Its `eat`, `expect` and `sees` take a phrase,
//! in which `(a|b)` is a choice and `[a]` is optional. [`Mismatch`] means that the words are not of the form tried, and
//! `attempt` and `first_of` then go back.

use super::cursor::{Cursor, Mismatch, Parsed, require};
use super::facts::Fact;
use super::phrases::contains;
use super::terms::Tuple;
use crate::spec::syntax::{Aggregate, Claim, Comparison, Expr, Kind, Operator};

/// The words that say that a sum runs over the test cases of an input.
const OVER_CASES: &str = "(over|across|for|in|among|of) [all] [of] [the] \
    (test cases|testcases|test - cases|cases|tests|[input] data sets|datasets|sets of input data|input sets)";
const IN_ONE_INPUT: &str =
    "[contained] (in|for|within|of) (a single|one|each|the|a|an) (input|test) [file]";
pub const AT_MOST: &str = "((does|do|will|must|shall|should|can) not exceed \
    |(doesn't|don't|won't|cannot) exceed|never exceeds|not exceed|(is|are) bounded by)";

impl Cursor<'_> {
    /// A bound on sums over the test cases.
    pub fn totals(&mut self) -> Parsed<Vec<Fact>> {
        require(self.names.spec.case_count.is_some())?;
        self.eat("both");
        let mut is_over_cases = self.says_over_cases();
        let sums = self.separated("(, [and]|and|as well as)", |cursor| {
            let summed = cursor.first_of(&[Self::summed, Self::after_sum_sign])?;
            is_over_cases |= cursor.over_cases();
            Ok(summed)
        })?;
        self.eat("(each|both)");
        if self.eat("(is|are) not (bounded|limited)") {
            return Ok(Vec::new());
        }
        let is_bound_first =
            self.rest().last().is_some_and(|last| last.is("less")) && self.eat("(is|are)");
        let comparison = if is_bound_first || self.eat(AT_MOST) {
            Comparison::AtMost
        } else {
            self.eat("(is|are|will be) [each|both]");
            self.first_of(&[Self::comparison_in_words, Self::sign])?
        };
        let most = match (comparison, self.amount()?) {
            (Comparison::AtMost, bound) => bound,
            (Comparison::Less, bound) => bound.plus(-1),
            _ => return Err(Mismatch),
        };
        require(!is_bound_first || self.eat("or less"))?;
        is_over_cases |= self.over_cases();
        self.eat("[,] (respectively|each)");

        let mut facts = Vec::new();
        for term in sums.concat() {
            // A single number can only be summed over the test cases. A list could also be summed within one case, so
            // there the sentence must mention the test cases.
            require(is_over_cases || term.free_indices().is_empty())?;
            let quantity = if term.free_indices().is_empty() {
                term
            } else {
                self.aggregate_of_all(Aggregate::Sum, term)?
            };
            require(!most.has_place())?;
            facts.push(Fact::Claim(Claim::Total {
                quantity,
                most: most.clone(),
            }));
        }
        Ok(facts)
    }

    /// Whether the sentence has spoken of the whole input already.
    fn says_over_cases(&self) -> bool {
        let before = &self.tokens[..self.position];
        contains("(all|the) [the] (test cases|testcases)", before)
            || contains("(single|one|each) input", before)
    }

    fn over_cases(&mut self) -> bool {
        let start = self.position;
        while self.attempt(Self::words_for_whole_input).is_some() {}
        self.position > start
    }

    fn words_for_whole_input(&mut self) -> Parsed<()> {
        if self.sees_symbol("(") {
            return self.bracketed("(", ")", Self::words_for_whole_input);
        }
        if self.eat(OVER_CASES) {
            return Ok(());
        }
        if self.eat(IN_ONE_INPUT) {
            return require(!self.sees("case"));
        }
        // As in "over the T test cases".
        self.expect("(over|across|for|in) [all] [the]")?;
        require(Some(self.named()?) == self.names.spec.case_count.map(Expr::variable))?;
        self.expect("[test] (cases|testcases)")
    }

    fn after_sum_sign(&mut self) -> Parsed<Vec<Expr>> {
        self.expect("∑")?;
        let term = self.product()?;
        Ok(vec![self.cells_of(term)])
    }

    /// The terms after "the sum of" or "the total length of".
    fn summed(&mut self) -> Parsed<Vec<Expr>> {
        self.eat("the");
        let is_of_lengths = self.eat(
            "((total|combined|overall) (length|size) \
            |[total] (sum|sums) of [all] [the] (length|lengths|sizes)) of",
        );
        if !is_of_lengths {
            self.expect("(([total] (sum|sums)|total [value]) of|total) [all] [the]")?;
            // A list may itself be named `values`.
            if self.sees("(value|values) of")
                || !self
                    .peek()
                    .is_some_and(|next| self.names.is_known(&next.text))
            {
                self.eat("(value|values) [of]");
            }
        }
        let subjects = self.subjects()?.concat();
        self.eat("values");
        let mut terms = Vec::new();
        for subject in subjects {
            terms.push(if is_of_lengths {
                let is_text = self.names.kind_of(&subject) == Some(Kind::String);
                let list = if is_text {
                    self.values_of(subject)
                } else {
                    subject
                };
                self.length_of(list)?
            } else {
                self.cells_of(subject)
            });
        }
        Ok(terms)
    }

    /// A sum within one test case. The sum "of a and b" takes in both lists.
    pub fn sum_as_subject(&mut self) -> Parsed<Vec<Tuple>> {
        let terms = self.summed()?;
        self.eat(
            "((over|across|for|in) all [the] (queries|operations|rows|lines) \
            |(in|for) (each|every|a|one) test case)",
        );
        self.attempt(|cursor| {
            cursor
                .expect("(over|for) all")
                .and_then(|()| cursor.index())
        });
        let mut sums = Vec::new();
        for term in terms {
            sums.push(if term.free_indices().is_empty() {
                term
            } else {
                self.aggregate_of_all(Aggregate::Sum, term)?
            });
        }
        require(sums.len() > 1 || matches!(sums[0], Expr::Aggregate(..)))?;
        let sum = sums
            .into_iter()
            .reduce(|left, right| Expr::binary(Operator::Add, left, right));
        Ok(vec![vec![sum.ok_or(Mismatch)?]])
    }
}
