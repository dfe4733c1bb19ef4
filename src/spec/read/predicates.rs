//! Reads a constraint that is written as an English clause, on the way from a sentence to a rule.
//!
//! In "S consists of lowercase letters and has length N", the subject is `S`, and the two predicates are the verbs with
//! the words after them. Each verb decides how those words are read into a [`Property`]. `properties` then applies it
//! to the subject, which gives a [`Fact`]: a claim, such as "the length of S is N", whose indices have no ranges yet.
//!
//! A guard is a condition that limits a fact to some items, as "other than 0" does. The subject hole is a placeholder
//! in a condition, which is later replaced by the value that the sentence is about. A span is the first and last value
//! of an index.
//!
//! The methods belong to [`Cursor`], a position in a sentence's tokens. Its `eat`, `expect` and `sees` take a phrase,
//! in which `(a|b)` is a choice and `[a]` is optional. [`Mismatch`] means that the words are not of the form tried, and
//! `attempt` and `first_of` then go back.

use super::cursor::{Cursor, Mismatch, Parsed, require};
use super::descriptions::{Property, among, value_condition};
use super::facts::{Fact, condition_of};
use super::indices::subject_hole;
use super::properties::negation_of;
use super::sums::AT_MOST;
use super::terms::Tuple;
use super::tokens::Class;
use crate::spec::syntax::{Comparison, Expr, Kind};

const CONSISTS: &str = "[will] [only] ((consist|consists|(is|are) (composed|made up|made)) \
    [only|solely|entirely] of|contain|contains)";
const IS: &str = "(is|are|(will|must) [always] be|(is|are) guaranteed to be|equals|form|forms \
    |represents|represent)";

impl Cursor<'_> {
    pub fn is_about_text(&self, subjects: &[Tuple]) -> bool {
        subjects
            .iter()
            .flatten()
            .any(|subject| self.names.kind_of(subject).is_some_and(Kind::is_text))
    }

    pub fn subject_and_predicates(&mut self) -> Parsed<Vec<Fact>> {
        let subjects = self.subjects()?;
        self.attempt(|cursor| cursor.bracketed("(", ")", Self::ranges_of_indices));
        let mut guard = self.attempt(|cursor| {
            cursor
                .expect("in [the]")
                .and_then(|()| cursor.query_types())
        });
        // As in "all elements of p that are not -1".
        if let Some(condition) = self.attempt(Self::restriction) {
            let [subject] = &subjects.concat()[..] else {
                return Err(Mismatch);
            };
            guard = Some(condition_of(&self.filled_in(&condition, subject)?)?);
        }
        let facts = self
            .separated("[,] and", |cursor| cursor.predicate(&subjects))?
            .concat();
        match guard {
            Some(guard) => facts
                .into_iter()
                .map(|fact| self.under(&guard, fact))
                .collect(),
            None => Ok(facts),
        }
    }

    /// "that are not -1" or "other than 0", as a condition on the subject.
    fn restriction(&mut self) -> Parsed<Expr> {
        self.expect("((that|which) (is|are) not [equal to]|other than|except [for]|not equal to)")?;
        Ok(Expr::compare(
            subject_hole(),
            Comparison::Unequal,
            self.amount()?,
        ))
    }

    fn predicate(&mut self, subjects: &[Tuple]) -> Parsed<Vec<Fact>> {
        self.eat("(each|both|all)");
        if self.eat("(is|are) not (necessarily (distinct|different|unique|sorted)|bounded|limited)")
        {
            return Ok(Vec::new());
        }
        let start = self.position;
        let expects_text = self.is_about_text(subjects);
        if self.eat(CONSISTS) || self.eat("(has|have)") {
            let is_exclusive = self.tokens[self.position - 1].is("of");
            if let Some(facts) = self.attempt(|cursor| cursor.contained(subjects, is_exclusive)) {
                return Ok(facts);
            }
            self.position = start;
        }
        if self.sees("[(does|do) not] (starts|start|begins|begin|ends|end) with") {
            return self.ends_of_strings(subjects);
        }
        let properties = self.verb_and_properties(expects_text)?;
        // As in "events is sorted in increasing order of time_i".
        if matches!(properties[..], [Property::Structure(order, _)] if order.order().is_some())
            && self.eat("(of|by)")
        {
            let column = self.named()?;
            let table = column.place().ok_or(Mismatch)?.variable;
            require(subjects.len() == 1 && subjects[0][0].mentions(table))?;
            return self.apply(&[vec![column]], &properties);
        }
        self.apply(subjects, &properties)
    }

    /// A verb, and the properties that the words after it give to the subject.
    fn verb_and_properties(&mut self, expects_text: bool) -> Parsed<Vec<Property>> {
        let start = self.position;
        if self.eat(
            "((has|have|contains|contain) no|(does not|do not|doesn't|don't) (have|contain) [any])",
        ) {
            return self.denied_content();
        }
        if self.eat(CONSISTS) {
            return self.constituents(start);
        }
        if self.eat("(has|have)") {
            return self.possession();
        }
        if self.eat(AT_MOST) {
            let bound = Expr::compare(subject_hole(), Comparison::AtMost, self.amount()?);
            return Ok(vec![Property::Value(bound)]);
        }
        if self.eat("[evenly] divides") {
            let divides = self.amount()?.has_remainder(subject_hole(), 0);
            return Ok(vec![Property::Value(divides)]);
        }
        if self.eat("(appears|occurs) as a") {
            return self.noun();
        }
        self.eat("(lies|lie)");
        require(self.position > start || self.eat(IS))?;
        if let Some(properties) = self.attempt(|cursor| cursor.description(expects_text)) {
            return Ok(properties);
        }
        self.expect("not")?;
        let denied = value_condition(&self.description(expects_text)?)?;
        Ok(vec![Property::Value(Expr::Not(Box::new(denied)))])
    }

    /// What follows "consists of" or "contains". That verb starts at the token `verb_start`.
    fn constituents(&mut self, verb_start: usize) -> Parsed<Vec<Property>> {
        // "Contains `a`" does not forbid other characters. So a clause that lists characters is refused unless it says
        // "only" or "of", or speaks of letters or characters.
        let is_exclusive = self.tokens[verb_start..]
            .iter()
            .any(|token| token.is_any(&["only", "of"]));
        let properties = [self.made_of()?, self.modifiers()].concat();
        let read = &self.tokens[verb_start..self.position];
        let lists_characters = read.iter().any(|token| token.class == Class::Literal);
        let names_an_alphabet = read
            .iter()
            .any(|token| token.is_any(&["letters", "characters"]));
        require(is_exclusive || !lists_characters || names_an_alphabet)?;
        Ok(properties)
    }

    /// "starts with `(`" or "ends with a digit".
    fn ends_of_strings(&mut self, subjects: &[Tuple]) -> Parsed<Vec<Fact>> {
        let is_denied = self.eat("(does|do) not");
        let is_last = self.sees("(ends|end)");
        self.expect("(starts|start|begins|begin|ends|end) with")?;
        let condition = value_condition(&self.description(true)?)?;
        let mut facts = Vec::new();
        for subject in subjects.concat() {
            let string = self.values_of(subject);
            let variable = string.place().ok_or(Mismatch)?.variable;
            let Some(string) = self.names.list_in(&string) else {
                facts.push(Fact::Type(variable, Kind::String));
                continue;
            };
            let span = self.names.spec.span_of(string);
            let end = Expr::Place(string.item(if is_last { span.last } else { span.first }));
            let own = condition_of(&self.filled_in(&condition, &end)?)?;
            facts.push(Fact::condition(if is_denied {
                negation_of(own)
            } else {
                own
            }));
        }
        Ok(facts)
    }

    /// What follows "has no".
    fn denied_content(&mut self) -> Parsed<Vec<Property>> {
        if self.eat("leading (zero|zeros|zeroes)") {
            return Ok(vec![Property::NoLeadingZeros]);
        }
        if self.eat("(duplicates|(duplicate|repeated) (elements|values|characters|letters))") {
            return Ok(vec![Property::DistinctContent]);
        }
        Ok(vec![Property::Content(Expr::Not(Box::new(among(
            self.alphabet()?,
        ))))])
    }

    /// What follows "has": a length.
    fn possession(&mut self) -> Parsed<Vec<Property>> {
        if self.eat("(the same|equal) (length|lengths)") {
            return Ok(vec![Property::EqualLengths]);
        }
        self.eat("(a|an)");
        if self.eat("length [of]") {
            let exact = |cursor: &mut Self| {
                Ok(Expr::compare(
                    subject_hole(),
                    Comparison::Equal,
                    cursor.amount()?,
                ))
            };
            return Ok(vec![Property::Length(
                self.first_of(&[Self::bounds, exact])?,
            )]);
        }
        let parity = value_condition(&self.adjectives())?;
        self.expect("length")?;
        Ok(vec![Property::Length(parity)])
    }
}
