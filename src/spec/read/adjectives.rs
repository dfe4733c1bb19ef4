//! Finds rules in adjectives that describe a value in passing, outside the statement's constraint sentences.
//!
//! For example, "you are given an even number N" becomes the rule `N % 2 == 0`. Such wording is easy to misread, so a
//! rule is kept only if every example meets it.
//!
//! Two places are searched. The *story* is the part of the statement that sets the task, and its rules are marked as
//! *assumed*: generated inputs keep to them, and other inputs need not. A *description* is the words after a
//! variable's name in the input section, such as "— the prime modulus", and its rules count as stated. A *subject* is
//! a value that an adjective is about.
//!
//! The grammar is written as methods of [`Cursor`], a position in the sentence. In the phrases that it matches,
//! `(a|b)` is a choice and `[a]` is optional.

use super::accounting::Account;
use super::cursor::{Cursor, Parsed, require};
use super::descriptions::Properties;
use super::facts::Fact;
use super::phrases::{contains, find};
use super::tokens::Token;
use crate::spec::syntax::{Expr, Rule, VariableId};

/// The adjectives that are worth a rule. Others, such as "positive", say no more than the bounds do.
const INFORMATIVE_ADJECTIVE: &str =
    "(even|odd|prime|coprime|co - prime|relatively prime|distinct|different)";
/// Properties that no rule can express. Each pair is the story's wording, and the wording by which a constraint that
/// repeats it is recognised.
const BEYOND_RULES: [(&str, &str); 3] = [
    ("(palindrome|palindromic)", "(palindrome|palindromic)"),
    (
        "(non - (overlapping|intersecting)|disjoint)",
        "(overlap|overlapping|intersect|intersecting|disjoint)",
    ),
    ("convex", "convex"),
];
/// How many tokens from the start of "are given" are searched. A later word is seldom about what is given.
const REACH_OF_GIVEN: usize = 7;

impl Account<'_> {
    /// `tokens` are the part of a story's sentence that introduces the input.
    pub fn take_adjectives_in_story(&mut self, tokens: &[Token], text: &str) {
        for start in 0..tokens.len() {
            let mut cursor = Cursor::new(&self.draft.names, &tokens[start..]);
            let facts =
                cursor.first_of(&[Cursor::adjective_before_names, Cursor::adjective_after_name]);
            self.keep_if_borne_out(&mut cursor, facts, true);
        }

        // A property that no rule can express makes the sentence unread, unless a passage of the input or constraint
        // sections repeats it and so answers for it.
        let Some(given) = find("are given", tokens) else {
            return;
        };
        let introduced = &tokens[given..tokens.len().min(given + REACH_OF_GIVEN)];
        for (words, repetition) in BEYOND_RULES {
            let mut passages = self.draft.passages.iter();
            let is_repeated = passages.any(|passage| contains(repetition, &passage.tokens));
            if contains(words, introduced) && !is_repeated {
                self.leave_unread(text.to_owned());
            }
        }
    }

    /// `tokens` are the words after the names of `variables`.
    pub fn take_adjectives_in_description(&mut self, tokens: &[Token], variables: &[VariableId]) {
        let names = &self.draft.names;
        let values = variables
            .iter()
            .map(|variable| Expr::Place(names.in_row(*variable)));
        let values: Vec<Expr> = values.collect();
        let mut cursor = Cursor::new(names, tokens);
        cursor.eat("[,|:|—|-] [the|a|an]");
        let facts = if cursor.eat("[lengths of the] (sides|side lengths) of (a|the) triangle") {
            cursor.sides_of_triangle(&values)
        } else {
            let subjects: Vec<_> = values.into_iter().map(|value| vec![value]).collect();
            cursor
                .informative_adjectives()
                .and_then(|properties| cursor.apply(&subjects, &properties))
        };
        self.keep_if_borne_out(&mut cursor, facts, false);
    }

    /// Keeps the rules of the facts if the examples meet all of them, and otherwise keeps none.
    fn keep_if_borne_out(
        &mut self,
        cursor: &mut Cursor,
        facts: Parsed<Vec<Fact>>,
        is_assumed: bool,
    ) {
        let Ok(findings) = facts.and_then(|facts| cursor.finish(facts)) else {
            return;
        };
        if findings.rules.iter().all(|rule| self.fits(rule)) {
            for rule in findings.rules {
                self.keep(Rule { is_assumed, ..rule });
            }
        }
    }
}

impl Cursor<'_> {
    fn informative_adjectives(&mut self) -> Parsed<Properties> {
        require(self.sees(INFORMATIVE_ADJECTIVE))?;
        Ok(self.adjectives())
    }

    /// "two distinct integers a and b".
    fn adjective_before_names(&mut self) -> Parsed<Vec<Fact>> {
        let properties = self.informative_adjectives()?;
        self.expect("(integer|integers|number|numbers)")?;
        let subjects = self.separated("(, [and]|and)", |cursor| Ok(vec![cursor.named()?]))?;
        self.apply(&subjects, &properties)
    }

    /// "nums of even length" or "n is even".
    fn adjective_after_name(&mut self) -> Parsed<Vec<Fact>> {
        let subject = vec![self.named()?];
        let properties = if self.sees("(of|with) [an] (even|odd) length") {
            self.modifiers()
        } else {
            self.expect("is [always] [a|an]")?;
            self.informative_adjectives()?
        };
        self.apply(&[subject], &properties)
    }
}
