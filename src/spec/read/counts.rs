//! How often something occurs: "there is exactly one `S` in the grid", "each of 1, ..., N appears twice".
//!
//! This is part of the grammar that reads a statement's constraint sentences into a specification, and starts at
//! [`Cursor::counting_clause`]. The first sentence above becomes the rule that the count of the grid's cells that
//! equal `S` is 1. Where a named *structure* says the same, it is used instead: "each of 1, ..., N appears exactly
//! once in P" makes `P` a permutation.
//!
//! - A [`Quota`] is how many there must be, such as "exactly one".
//! - A *subject* is what the sentence is about, here usually the list in which to count. It is a [`Tuple`] of
//!   expressions, usually with one member. Its *cells* are its single numbers or characters.
//! - What is counted is a condition with a placeholder, [`subject_hole`], in whose place `filled_in` puts a cell.
//! - A *span* is the integers from a first to a last, both included.
//! - The *scope* collects the sentence's conditions on its indices, such as `1 <= i < n`.
//!
//! The grammar is written as methods of [`Cursor`], a position in the sentence. In the phrases that it matches,
//! `(a|b)` is a choice and `[a]` is optional.

use super::cursor::{Cursor, Mismatch, Parsed, require};
use super::descriptions::{Property, among, value_condition};
use super::facts::{Fact, condition_of};
use super::indices::{is_about_indices, quantify, subject_hole};
use super::phrases::contains;
use super::properties::negation_of;
use super::terms::Tuple;
use super::tokens::Class;
use crate::spec::syntax::{Aggregate, Comparison, Expr, Items, Member, Operator, Span, Structure};

const OCCURS: &str =
    "[each|both] (appear|appears|occur|occurs|exist|exists|is present|are present)";
const THING: &str = "(character|characters|letter|letters|symbol|symbols|cell|cells|square|squares|value \
    |values|element|elements|integer|integers|number|numbers)";

/// How many there are, such as "at least one".
#[derive(Clone, PartialEq)]
pub struct Quota {
    pub comparison: Comparison,
    pub amount: Expr,
}

impl Quota {
    pub fn of(comparison: Comparison, amount: i128) -> Self {
        Self {
            comparison,
            amount: Expr::Integer(amount),
        }
    }

    /// The fact that `count` meets this quota.
    pub fn on(&self, count: Expr) -> Fact {
        Fact::condition(Expr::compare(count, self.comparison, self.amount.clone()))
    }
}

impl Cursor<'_> {
    pub fn counting_clause(&mut self) -> Parsed<Vec<Fact>> {
        self.first_of(&[
            Self::there_is,
            Self::quota_as_subject,
            Self::values_occur,
            Self::every_value_occurs,
            Self::every_kind_occurs,
            Self::no_two,
            Self::no_value_repeats,
            Self::not_all,
        ])
    }

    /// Reads "a", "no", "at most k" or a bare number.
    pub fn quota(&mut self) -> Parsed<Quota> {
        if self.eat("(a|an|some)") {
            return Ok(Quota::of(Comparison::AtLeast, 1));
        }
        if self.eat("no") && !self.sees("(more|less|fewer)") {
            return Ok(Quota::of(Comparison::Equal, 0));
        }
        // The "no" of "no more than" was passed above, and is given back because it is part of the comparison.
        if self.position > 0 && self.tokens[self.position - 1].is("no") {
            self.position -= 1;
        }
        let comparison = self
            .attempt(Self::comparison_in_words)
            .unwrap_or(Comparison::Equal);
        Ok(Quota {
            comparison,
            amount: self.amount()?,
        })
    }

    /// "once", "exactly twice" or "at most k times".
    pub fn times(&mut self) -> Parsed<Quota> {
        let comparison = self
            .attempt(Self::comparison_in_words)
            .unwrap_or(Comparison::Equal);
        if self.eat("once") {
            return Ok(Quota::of(comparison, 1));
        }
        if self.eat("twice") {
            return Ok(Quota::of(comparison, 2));
        }
        let amount = self.amount()?;
        self.expect("(time|times)")?;
        Ok(Quota { comparison, amount })
    }

    /// What is counted, as a condition on one cell: "'L' cells", "negative value", "occurrences of `@`".
    fn counted(&mut self) -> Parsed<Expr> {
        self.eat("(occurrence|occurrences) of");
        let adjectives = self.adjectives();
        if !adjectives.is_empty() {
            require(!self.sees("length"))?;
            self.eat(THING);
            return value_condition(&adjectives);
        }
        if self.sees("(multiple|multiples|divisor|divisors|power|powers) of") {
            return value_condition(&self.noun()?);
        }
        if let Some(members) = self.attempt(Self::class_of_characters) {
            return Ok(among(members));
        }
        self.eat(THING);
        if self.eat("other than") {
            let expects_text = self.peek().is_some_and(|next| next.class != Class::Number);
            return Ok(Expr::Not(Box::new(among(self.values(expects_text)?))));
        }
        self.eat("(equal to|with [the] value)");
        let value = self.first_of(&[Self::character, |cursor| {
            cursor
                .amount()
                .and_then(|value| require(!value.has_place()).map(|()| value))
        }])?;
        self.eat(THING);
        require(!self.is_in_formula())?;
        Ok(among(vec![Member::One(value)]))
    }

    /// The number of a subject's cells that meet a condition.
    pub fn count_in(&mut self, subject: &Tuple, condition: &Expr) -> Parsed<Expr> {
        require(subject.len() == 1)?;
        let cell = self.cells_of(subject[0].clone());
        let counted = condition_of(&self.filled_in(condition, &cell)?)?;
        let items = self.items(vec![cell])?;
        require(!items.ranges.is_empty())?;
        Ok(Expr::aggregate(
            Aggregate::Count,
            Items {
                tuple: vec![counted],
                ..items
            },
        ))
    }

    /// "the number of primes in nums" or "the number of queries of type 1".
    pub fn count_as_subject(&mut self) -> Parsed<Vec<Tuple>> {
        self.expect("[total] number of")?;
        if let Some(is_of_type) = self.attempt(Self::query_types) {
            return Ok(vec![vec![
                self.aggregate_of_all(Aggregate::Count, is_of_type)?,
            ]]);
        }
        let condition = self.counted()?;
        let subjects = self.location()?;
        require(subjects.len() == 1)?;
        Ok(vec![vec![self.count_in(&subjects[0], &condition)?]])
    }

    /// Reads where to count, as in "in the grid". With no such words, it is the only list that could hold what is
    /// counted.
    fn location(&mut self) -> Parsed<Vec<Tuple>> {
        if self.eat("(in|of|among|within)") {
            return self.subjects();
        }
        let variables = &self.names.spec.variables;
        let mut lists = self.names.lists();
        if lists.len() > 1
            && self
                .tokens
                .iter()
                .any(|token| token.class == Class::Literal)
        {
            lists.retain(|variable| variables[*variable].kind.is_text());
        }
        match lists[..] {
            [only] => Ok(vec![vec![Expr::variable(only)]]),
            _ => Err(Mismatch),
        }
    }

    fn quota_in_each(
        &mut self,
        quota: &Quota,
        condition: &Expr,
        subjects: &[Tuple],
    ) -> Parsed<Vec<Fact>> {
        subjects
            .iter()
            .map(|subject| Ok(quota.on(self.count_in(subject, condition)?)))
            .collect()
    }

    /// Reads a clause that starts with "there is", such as "there is exactly one `S` in the grid".
    fn there_is(&mut self) -> Parsed<Vec<Fact>> {
        self.expect("there [always] (is|are|exists|exist|will be) [always]")?;
        if let Some(facts) = self.attempt(Self::such_that) {
            return Ok(facts);
        }
        if let Some(facts) = self.attempt(Self::number_of_queries) {
            return Ok(facts);
        }
        let quotas = self.quotas()?;
        let subjects = self.location()?;
        self.eat("initially");
        self.quotas_in_each(&quotas, &subjects)
    }

    /// "three 'D' characters and three 'R' characters".
    fn quotas(&mut self) -> Parsed<Vec<(Quota, Expr)>> {
        self.separated("(, [and]|and)", |cursor| {
            Ok((cursor.quota()?, cursor.counted()?))
        })
    }

    fn quotas_in_each(
        &mut self,
        quotas: &[(Quota, Expr)],
        subjects: &[Tuple],
    ) -> Parsed<Vec<Fact>> {
        let mut facts = Vec::new();
        for (quota, condition) in quotas {
            facts.extend(self.quota_in_each(quota, condition, subjects)?);
        }
        Ok(facts)
    }

    /// "at least one index i such that nums[i] >= k".
    fn such_that(&mut self) -> Parsed<Vec<Fact>> {
        let is_bare_index = |cursor: &Self| {
            cursor.peek().is_some_and(|next| {
                next.class != Class::Word || next.text.len() == 1 && !next.is("a")
            })
        };
        let quota = if is_bare_index(self) {
            Quota::of(Comparison::AtLeast, 1)
        } else {
            self.quota()?
        };
        self.eat("some");
        self.eat(
            "(index|indices|pair|pairs|element|integer|position|cell) [of (indices|integers)]",
        );
        let outer_scope = self.scope.len();
        let indices = match self.attempt(Self::condition) {
            Some(range) if is_about_indices(&range) => {
                self.scope.push(range.clone());
                range.free_indices()
            }
            Some(_) => return Err(Mismatch),
            None => Expr::And(self.listed("(,|and)")?.concat()).free_indices(),
        };
        if let Some(range) = self.attempt(|cursor| cursor.bracketed("(", ")", Self::condition)) {
            self.scope.push(range);
        }
        self.expect("(such that|where|with|for which|satisfying|[that] (satisfies|satisfy))")?;
        let condition = condition_of(&self.conjunction()?)?;
        require(!indices.is_empty())?;
        let count = Expr::aggregate(
            Aggregate::Count,
            self.items_over(vec![condition], &indices)?,
        );
        self.scope.truncate(outer_scope);
        Ok(vec![quota.on(count)])
    }

    /// "at least one query of type 3".
    fn number_of_queries(&mut self) -> Parsed<Vec<Fact>> {
        let quota = self.quota()?;
        let is_of_type = self.query_types()?;
        Ok(vec![
            quota.on(self.aggregate_of_all(Aggregate::Count, is_of_type)?),
        ])
    }

    /// "At least one query of type 3 is given", or "at least one character in each string is `1`".
    fn quota_as_subject(&mut self) -> Parsed<Vec<Fact>> {
        require(self.sees("(at least|at most|exactly)"))?;
        if let Some(facts) = self.attempt(Self::number_of_queries) {
            self.expect("(is|are) (given|present|included)")?;
            return Ok(facts);
        }
        if let Some(facts) = self.attempt(Self::such_that) {
            return Ok(facts);
        }
        let quota = self.quota()?;
        let subjects = if self.eat(THING) {
            self.location()?
        } else {
            self.eat("of");
            self.subjects()?
        };
        self.expect("(is|are|equals)")?;
        let expects_text = self.is_about_text(&subjects);
        let condition = value_condition(&self.description(expects_text)?)?;
        // "At least one of x and y" counts among the subjects, and not within each.
        let values = subjects.concat();
        if values.len() > 1
            && values
                .iter()
                .all(|value| self.names.list_in(value).is_none())
        {
            require((quota.comparison, &quota.amount) == (Comparison::AtLeast, &Expr::Integer(1)))?;
            let alternatives = values
                .iter()
                .map(|value| condition_of(&self.filled_in(&condition, value)?));
            return Ok(vec![Fact::condition(Expr::Or(
                alternatives.collect::<Parsed<_>>()?,
            ))]);
        }
        self.quota_in_each(&quota, &condition, &subjects)
    }

    /// "Not all A_i are 0", or "not all A_i are equal".
    fn not_all(&mut self) -> Parsed<Vec<Fact>> {
        require(self.eat("(not|it is not the case that)") && self.sees("all"))?;
        let subjects = self.subjects()?;
        let [subject] = &subjects.concat()[..] else {
            return Err(Mismatch);
        };
        self.expect("are")?;
        if self.eat("(equal|the same)") {
            let items = self.cells_as_items(subject.clone())?;
            let [least, greatest] = [Aggregate::Least, Aggregate::Greatest]
                .map(|end| Expr::aggregate(end, items.clone()));
            return Ok(vec![Fact::condition(Expr::compare(
                least,
                Comparison::Less,
                greatest,
            ))]);
        }
        let expects_text = self.is_about_text(&subjects);
        let denial = Expr::Not(Box::new(value_condition(&self.description(expects_text)?)?));
        self.quota_in_each(&Quota::of(Comparison::AtLeast, 1), &denial, &subjects)
    }

    /// Reads what follows "contains". With `is_exclusive` it follows "consists of", so that the subjects may hold
    /// nothing else.
    pub fn contained(&mut self, subjects: &[Tuple], is_exclusive: bool) -> Parsed<Vec<Fact>> {
        if let Some(characters) = self.attempt(|cursor| {
            cursor.expect("((each|all) of|both [of]) [the characters]")?;
            let characters = cursor.separated("(, [and]|and)", Self::character)?;
            require(!cursor.sees(", ...")).map(|()| characters)
        }) {
            let times = self
                .attempt(Self::times)
                .unwrap_or(Quota::of(Comparison::AtLeast, 1));
            let quota_of = |character| (times.clone(), among(vec![Member::One(character)]));
            let quotas: Vec<_> = characters.into_iter().map(quota_of).collect();
            require(!is_exclusive)?;
            return self.quotas_in_each(&quotas, subjects);
        }
        if self.eat("(the same|an equal|equal) (number|numbers) of") {
            let counted = self.separated("(and|as)", Self::counted)?;
            require(counted.len() > 1 && subjects.len() == 1 && !is_exclusive)?;
            let counts = counted
                .iter()
                .map(|condition| self.count_in(&subjects[0], condition));
            let counts = counts.collect::<Parsed<Vec<_>>>()?;
            return Ok(vec![Fact::condition(Expr::Compare(
                counts,
                vec![Comparison::Equal; counted.len() - 1],
            ))]);
        }
        if let Some(facts) = self.attempt(|cursor| cursor.alphabet_and_quotas(subjects)) {
            return Ok(facts);
        }
        if self.eat("(every|each|all) [of] [the] [integer|integers|number|numbers|value|values]") {
            let span = self.span_of_values()?;
            let times = self
                .attempt(Self::times)
                .unwrap_or(Quota::of(Comparison::AtLeast, 1));
            return self.span_occurs(span, &times, subjects);
        }
        let quotas = self.quotas()?;
        let mut facts = self.quotas_in_each(&quotas, subjects)?;
        if is_exclusive {
            let counted = quotas.into_iter().map(|(_, condition)| condition).collect();
            facts.extend(self.apply(subjects, &[Property::Content(Expr::any(counted))])?);
        }
        Ok(facts)
    }

    /// "only lowercase English letters and exactly one `*`".
    fn alphabet_and_quotas(&mut self, subjects: &[Tuple]) -> Parsed<Vec<Fact>> {
        self.eat("only");
        let mut allowed = vec![among(self.class_of_characters()?)];
        self.expect("[,] and")?;
        require(self.sees("(exactly|at most|at least)"))?;
        let quotas = self.quotas()?;
        let mut facts = self.quotas_in_each(&quotas, subjects)?;
        allowed.extend(quotas.into_iter().map(|(_, condition)| condition));
        facts.extend(self.apply(subjects, &[Property::Content(Expr::any(allowed))])?);
        Ok(facts)
    }

    /// "`S` and `G` each appear exactly once in A".
    fn values_occur(&mut self) -> Parsed<Vec<Fact>> {
        self.eat("[each of|both] [the] [character|characters|letter|letters|value|values]");
        let members = self.separated("(, [and]|and)", Self::character)?;
        self.expect(OCCURS)?;
        let (times, subjects) = self.times_and_location()?;
        let quotas: Vec<_> = members
            .into_iter()
            .map(|value| (times.clone(), among(vec![Member::One(value)])))
            .collect();
        self.quotas_in_each(&quotas, &subjects)
    }

    fn times_and_location(&mut self) -> Parsed<(Quota, Vec<Tuple>)> {
        let before = self.attempt(Self::times);
        let subjects = self.location()?;
        let times = before.or_else(|| self.attempt(Self::times));
        Ok((times.unwrap_or(Quota::of(Comparison::AtLeast, 1)), subjects))
    }

    /// "Each integer from 1 to n occurs exactly twice in a".
    fn every_value_occurs(&mut self) -> Parsed<Vec<Fact>> {
        self.expect("(each|every|all) [of] [the] [integer|integers|number|numbers|value|values]")?;
        let span = self.span_of_values()?;
        self.expect(OCCURS)?;
        let (times, subjects) = self.times_and_location()?;
        self.span_occurs(span, &times, &subjects)
    }

    /// The facts that each value of the span occurs so many `times` in each subject. It fails for a quota that no
    /// structure expresses.
    pub fn span_occurs(
        &mut self,
        span: Span,
        times: &Quota,
        subjects: &[Tuple],
    ) -> Parsed<Vec<Fact>> {
        let mut facts = Vec::new();
        for subject in subjects.concat() {
            let items = self.cells_as_items(subject)?;
            let structure = match (times.comparison, &times.amount) {
                (Comparison::AtLeast, Expr::Integer(1)) => Structure::Covers,
                (Comparison::Equal, Expr::Integer(1)) => Structure::Permutation,
                (Comparison::AtMost, Expr::Integer(1)) => {
                    let filter = Some(Expr::between(
                        span.first.clone(),
                        items.tuple[0].clone(),
                        span.last.clone(),
                    ));
                    facts.push(Fact::structure(
                        Structure::Distinct,
                        None,
                        vec![Items { filter, ..items }],
                    ));
                    continue;
                }
                (Comparison::Equal, each) if items.ranges.len() == 1 => {
                    let count = Expr::binary(Operator::Multiply, each.clone(), span.count());
                    if count != items.ranges[0].span.count() {
                        facts.push(Fact::condition(Expr::compare(
                            items.ranges[0].span.count(),
                            Comparison::Equal,
                            count,
                        )));
                    }
                    Structure::Evenly
                }
                _ => return Err(Mismatch),
            };
            facts.push(Fact::structure(structure, Some(span.clone()), vec![items]));
        }
        Ok(facts)
    }

    /// Reads "there is at least one bird of type k (1 <= k <= M)", or "every type from 1 to M is held by at least one
    /// bird". The nouns do not say which list holds the types, so the fact has only the span. The list with those
    /// bounds is looked for later.
    fn every_kind_occurs(&mut self) -> Parsed<Vec<Fact>> {
        let skip_nouns = |cursor: &mut Self| {
            let length = cursor
                .rest()
                .iter()
                .take_while(|token| {
                    token.is_prose()
                        && !token.is_any(&[
                            "from", "of", "with", "at", "and", "or", "not", "that", "whose",
                            "which",
                        ])
                })
                .count();
            cursor.move_to(cursor.position + length);
            require(length <= 3)
        };
        if self.eat("(each|every)") {
            skip_nouns(self)?;
            let span = self.span_of_values()?;
            skip_nouns(self)?;
            self.expect("at least (once|one)")?;
            skip_nouns(self)?;
            return Ok(vec![Fact::Covering(span)]);
        }
        self.expect("there (is|exists) at least one")?;
        skip_nouns(self)?;
        self.expect("(of|with|in) (type|kind|color|colour|group|class|category|team)")?;
        let Expr::Index(index) = self.index()? else {
            return Err(Mismatch);
        };
        skip_nouns(self)?;
        self.attempt(|cursor| cursor.bracketed("(", ")", Self::ranges_of_indices));
        let range = quantify(&self.names.spec, &[index], &[], &self.scope)?
            .ranges
            .remove(0);
        self.scope.clear();
        Ok(vec![Fact::Covering(range.span)])
    }

    /// "No positive integer appears more than once in a", or "each character occurs at most once in s".
    fn no_value_repeats(&mut self) -> Parsed<Vec<Fact>> {
        let is_denied = self.eat("no");
        require(
            is_denied
                || self.eat("(each|every|all)")
                || self.sees("(integers|values|numbers|elements)"),
        )?;
        let adjectives = self.adjectives();
        self.expect(THING)?;
        let exception = self.attempt(|cursor| {
            cursor
                .expect("(other than|except)")
                .and_then(|()| cursor.amount())
        });
        self.expect(OCCURS)?;
        let (times, subjects) = self.times_and_location()?;
        require(
            times.amount == Expr::Integer(1)
                && times.comparison
                    == if is_denied {
                        Comparison::Greater
                    } else {
                        Comparison::AtMost
                    },
        )?;
        let mut filter = value_condition(&adjectives).ok();
        if let Some(exception) = exception {
            filter = Some(Expr::compare(
                subject_hole(),
                Comparison::Unequal,
                exception,
            ));
        }
        let mut lists = Vec::new();
        for subject in subjects.concat() {
            let mut items = self.cells_as_items(subject)?;
            if let Some(filter) = &filter {
                items.filter = Some(condition_of(&self.filled_in(filter, &items.tuple[0])?)?);
            }
            lists.push(items);
        }
        Ok(vec![Fact::structure(Structure::Distinct, None, lists)])
    }

    /// "No two points coincide", "no three points are collinear" or "no two adjacent characters are equal".
    fn no_two(&mut self) -> Parsed<Vec<Fact>> {
        const COLLINEAR: &str = "no three [different|distinct] [of the] [given] points \
            (are collinear|(lie|are) on (the same|a|one) [straight] line)";
        const COINCIDE: &str = "no two [of the] [given] points \
            (coincide|are (equal|the same)|(are at|share|have) the same (location|position|coordinates))";
        for (words, structure) in [
            (COLLINEAR, Structure::NoThreeCollinear),
            (COINCIDE, Structure::Distinct),
        ] {
            if self.eat(words) {
                let points = self.coordinates()?;
                return Ok(vec![Fact::structure(
                    structure,
                    None,
                    vec![self.items(points)?],
                )]);
            }
        }
        self.expect("no two")?;
        let is_adjacent = self.eat("(adjacent|consecutive|neighboring|neighbouring)");
        let subjects = self.subjects()?;
        self.expect("are")?;
        let [cell] = &subjects.concat()[..] else {
            return Err(Mismatch);
        };
        let items = self.items(vec![cell.clone()])?;
        let is_equality = self.eat("(equal|the same|identical)");
        if is_equality && !is_adjacent {
            return Ok(vec![Fact::structure(
                Structure::Distinct,
                None,
                vec![items],
            )]);
        }
        // The cells of a grid have neighbours in two directions, and the rule would name only one.
        let is_along_a_line =
            items.ranges.len() == 1 || contains("(characters|letters)", self.tokens);
        require(is_adjacent && is_along_a_line)?;
        let index = items.ranges.last().ok_or(Mismatch)?.index;
        let next = cell.with_index(index, &Expr::Index(index).plus(1));
        if is_equality {
            return Ok(vec![Fact::condition(Expr::compare(
                cell.clone(),
                Comparison::Unequal,
                next,
            ))]);
        }
        let expects_text = self.is_about_text(&subjects);
        let condition = value_condition(&self.description(expects_text)?)?;
        let first = condition_of(&self.filled_in(&condition, cell)?)?;
        let second = condition_of(&self.filled_in(&condition, &next)?)?;
        Ok(vec![Fact::condition(first.implies(negation_of(second)))])
    }
}
