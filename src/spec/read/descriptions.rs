//! What a sentence says that something is: "a non-empty string of length at most 10 consisting of digits".
//!
//! This is part of the grammar that reads a statement's constraint sentences into a specification. The *subject* is
//! the value that a sentence is about, and a *description* is what follows its "is". It is read into [`Property`]s
//! without regard to the subject. The words above give a type, two conditions on the length and one on the
//! characters. `Cursor::apply` then applies them to a subject such as `S`, which gives rules such as that the length
//! of `S` is at most 10.
//!
//! A description has adjectives ("non-empty"), a noun ("string") and *modifiers*, which are the phrases after the
//! noun ("of length at most 10"). Until it is applied, its conditions have a placeholder, the *hole*, where the
//! subject will go. A *span* is the values from a first to a last, both included. `expects_text` says that the
//! subject is a string or a character, so that a bare word may be a value.
//!
//! The grammar is written as methods of [`Cursor`], a position in the sentence. In the phrases that it matches,
//! `(a|b)` is a choice and `[a]` is optional.

use std::collections::BTreeSet;

use super::cursor::{Cursor, Mismatch, Parsed, require};
use super::facts::Fact;
use super::indices::subject_hole;
use super::tokens::Class;
use crate::spec::syntax::{Comparison, Expr, Function, Kind, Member, Span, Structure};

/// One thing that a description says. Its conditions have [`subject_hole`] in the place of what they are about.
#[derive(Clone)]
pub enum Property {
    Type(Kind),
    /// A condition on the subject, or on each of its items if it is a list.
    Value(Expr),
    /// A condition on each character or number in the subject.
    Content(Expr),
    Length(Expr),
    /// One length for each subject, as in "of lengths N and M, respectively".
    Lengths(Vec<Expr>),
    EqualLengths,
    /// Several subjects differ from each other, or the items of one subject do.
    Distinct,
    /// The characters or numbers within each subject differ.
    DistinctContent,
    Equal,
    Coprime,
    NoLeadingZeros,
    /// An order, a permutation or a bracket sequence.
    Structure(Structure, Option<Span>),
    /// The subject is a rearrangement or a subsequence of this list.
    CopyOf(Structure, Expr),
    /// A formula that names the subject itself.
    Stated(Vec<Fact>),
}

pub type Properties = Vec<Property>;

const DISTINCT: &str =
    "[all] [pairwise|mutually] (distinct|unique|different) [from (each other|one another)]";
/// Nouns that say nothing that the layout does not.
const PLAIN_NOUN: &str = "(\
    (integer|integers) [number|numbers|value|values|array|sequence] | [real] (number|numbers) \
    | value | values | element | elements | array | sequence | list\
    )";
const INCLUSIVE: &str = "[,] [both] inclusive";

fn value_is(comparison: Comparison, bound: Expr) -> Expr {
    Expr::compare(subject_hole(), comparison, bound)
}

/// The condition that the subject is one of `members`.
pub fn among(members: Vec<Member>) -> Expr {
    Expr::In(Box::new(subject_hole()), members)
}

/// The conditions on a value as one, if the properties say nothing else.
pub fn value_condition(properties: &[Property]) -> Parsed<Expr> {
    let mut conditions = Vec::new();
    for property in properties {
        match property {
            Property::Value(condition) => conditions.push(condition.clone()),
            _ => return Err(Mismatch),
        }
    }
    require(!conditions.is_empty())?;
    Ok(Expr::all(conditions))
}

/// The span of a few numbers that follow each other, such as `(1, 2, 3, 4)`. Two numbers may be the ends of an interval.
fn span_written_out(values: &[Expr]) -> Option<Span> {
    let [first @ Expr::Integer(start), _, .., last] = values else {
        return None;
    };
    let is_unbroken = values
        .iter()
        .zip(*start..)
        .all(|(value, due)| *value == Expr::Integer(due));
    is_unbroken.then(|| Span {
        first: first.clone(),
        last: last.clone(),
    })
}

impl Cursor<'_> {
    /// What follows "is" or "are". Alternatives must all be conditions on one value.
    pub fn description(&mut self, expects_text: bool) -> Parsed<Properties> {
        self.eat("[all|both|each|always|also] [either]");
        let alternatives = self.separated("(, [or]|or)", |cursor| {
            let properties = cursor.alternative(expects_text)?;
            require(!cursor.is_in_formula() && !cursor.sees("(is|are)"))?;
            Ok(properties)
        })?;
        if let [only] = &alternatives[..] {
            return Ok(only.clone());
        }
        let mut members = Vec::new();
        let mut conditions = Vec::new();
        for properties in &alternatives {
            match value_condition(properties)? {
                Expr::In(_, more) => members.extend(more),
                condition => conditions.push(condition),
            }
        }
        if !members.is_empty() {
            conditions.insert(0, among(members));
        }
        Ok(vec![Property::Value(Expr::any(conditions))])
    }

    /// Reads one side of an "or": a class of characters, a bound, a noun phrase or listed values.
    fn alternative(&mut self, expects_text: bool) -> Parsed<Properties> {
        let characters = self.attempt(|cursor| {
            cursor.eat("(a|an|one of the|all) [single]");
            require(expects_text || !cursor.sees("(digit|digits)"))?;
            let members = cursor.class_of_characters()?;
            require(!cursor.sees("(string|strings)"))?;
            Ok(members)
        });
        if let Some(members) = characters {
            return Ok(vec![Property::Value(among(members))]);
        }
        if let Some(bound) = self.attempt(Self::bound_after_number) {
            return Ok(vec![Property::Value(bound)]);
        }
        if let Some(properties) = self.attempt(Self::noun_phrase) {
            return Ok(properties);
        }
        self.eat(
            "[equal to] [one of|among] [the] [following] \
            [character|characters|letter|letters|digits|string|strings|values] [:]",
        );
        let members = match self
            .attempt(|cursor| cursor.bracketed("{", "}", |cursor| cursor.values(expects_text)))
        {
            Some(members) => members,
            None => self.values(expects_text)?,
        };
        self.eat("(character|characters)");
        Ok(vec![Property::Value(among(members))])
    }

    /// "100 or less".
    fn bound_after_number(&mut self) -> Parsed<Expr> {
        let bound = self.amount()?;
        let is_upper = self.eat("or (less|smaller|fewer)");
        require((is_upper || self.eat("or (more|greater|larger)")) && !self.sees("than"))?;
        Ok(value_is(
            if is_upper {
                Comparison::AtMost
            } else {
                Comparison::AtLeast
            },
            bound,
        ))
    }

    /// Adjectives, a noun and what follows it. Any of the three may be missing, but not all.
    pub fn noun_phrase(&mut self) -> Parsed<Properties> {
        self.eat("(a|an)");
        let start = self.position;
        let mut properties = self.adjectives();
        properties.extend(self.attempt(Self::noun).unwrap_or_default());
        properties.extend(self.modifiers());
        require(self.position > start)?;
        Ok(properties)
    }

    pub fn adjectives(&mut self) -> Properties {
        self.attempt(|cursor| cursor.separated("[,] [and]", Self::adjective))
            .unwrap_or_default()
            .concat()
    }

    fn adjective(&mut self) -> Parsed<Properties> {
        let hole = subject_hole;
        let property = if self.eat("[strictly] positive") {
            Property::Value(value_is(Comparison::Greater, Expr::Integer(0)))
        } else if self.eat("[strictly] negative") {
            Property::Value(value_is(Comparison::Less, Expr::Integer(0)))
        } else if self.eat("(non - negative|nonnegative)") {
            Property::Value(value_is(Comparison::AtLeast, Expr::Integer(0)))
        } else if self.eat("(non - zero|nonzero)") {
            Property::Value(value_is(Comparison::Unequal, Expr::Integer(0)))
        } else if self.eat("(non - empty|nonempty|not empty)") {
            Property::Length(value_is(Comparison::AtLeast, Expr::Integer(1)))
        } else if self.sees("(even|odd)") {
            let remainder = i128::from(self.sees("odd"));
            self.eat("(even|odd)");
            Property::Value(hole().has_remainder(Expr::Integer(2), remainder))
        } else if self.eat("(prime|primes)") {
            Property::Value(Expr::Call(Function::IsPrime, vec![hole()]))
        } else if self.eat("(coprime|co - prime|relatively prime)") {
            Property::Coprime
        } else if self.eat("(binary|bit|01 -)") {
            Property::Content(among(vec![
                Member::One(Expr::Integer(0)),
                Member::One(Expr::Integer(1)),
            ]))
        } else if self.eat(DISTINCT) {
            Property::Distinct
        } else if self.sees("(equal|the same)") && !self.sees("equal to") {
            self.eat("(equal|the same)");
            Property::Equal
        } else if self
            .eat("(space - separated|space separated|single|natural|0 - indexed|1 - indexed)")
        {
            return Ok(Vec::new());
        } else {
            self.first_of(&[
                Self::order,
                Self::digits_as_adjective,
                Self::length_as_adjective,
                Self::letters_as_adjective,
            ])?
        };
        Ok(vec![property])
    }

    /// Reads "sorted", "strictly increasing" or "in non-decreasing order".
    fn order(&mut self) -> Parsed<Property> {
        let is_sorted = self.eat("(sorted|given|listed|ordered)")
            && self.tokens[self.position - 1].is("sorted");
        self.eat("[in] [a|an]");
        let structure = if self.eat("strictly (increasing|ascending)") {
            Structure::Increasing
        } else if self.eat("strictly (decreasing|descending)") {
            Structure::Decreasing
        } else if self.eat("(non - decreasing|nondecreasing|ascending)") {
            Structure::NonDecreasing
        } else if self.eat("(non - increasing|nonincreasing|descending)") {
            Structure::NonIncreasing
        } else if self.eat("increasing") {
            // This may allow ties, and the strict order is valid either way. The examples can still loosen it.
            Structure::Increasing
        } else if self.eat("decreasing") {
            Structure::Decreasing
        } else {
            require(is_sorted)?;
            Structure::NonDecreasing
        };
        self.eat("order");
        Ok(Property::Structure(structure, None))
    }

    /// The "three-digit" of "a three-digit integer".
    fn digits_as_adjective(&mut self) -> Parsed<Property> {
        let Expr::Integer(digits @ 1..=18) = self.amount()? else {
            return Err(Mismatch);
        };
        self.expect("- digit")?;
        require(self.sees("[positive] (integer|integers|number|numbers)"))?;
        let least = 10_i128.pow(digits as u32 - 1);
        let [low, high] = [least, 10 * least - 1].map(Expr::Integer);
        Ok(Property::Value(Expr::between(low, subject_hole(), high)))
    }

    /// "length-N" or "3-character".
    fn length_as_adjective(&mut self) -> Parsed<Property> {
        let is_named_first = self.eat("length [-]");
        let length = self.product()?;
        require(is_named_first || self.eat("- (character|letter)"))?;
        Ok(Property::Length(value_is(Comparison::Equal, length)))
    }

    /// The "lowercase English" of "a lowercase English string".
    fn letters_as_adjective(&mut self) -> Parsed<Property> {
        let (first, last) = if self.eat("lowercase") {
            ('a', 'z')
        } else if self.eat("(digit|numeric)") {
            ('0', '9')
        } else {
            self.expect("uppercase").map(|()| ('A', 'Z'))?
        };
        self.eat("(English|Latin)");
        require(self.sees("(string|strings|word|words)"))?;
        Ok(Property::Content(among(vec![Member::Span(Span {
            first: Expr::Character(first),
            last: Expr::Character(last),
        })])))
    }

    /// Reads a noun such as "string", "permutation" or "multiple of 3". A noun such as "integer" gives no property.
    pub fn noun(&mut self) -> Parsed<Properties> {
        let hole = subject_hole;
        let property = if self.eat("(string|strings|word|words)") {
            Property::Type(Kind::String)
        } else if let Some(properties) = self.attempt(Self::bracket_sequence) {
            return Ok(properties);
        } else if let Some(properties) = self.attempt(Self::permuted_letters) {
            return Ok(properties);
        } else if self.eat("(permutation|permutations|rearrangement|anagram)") {
            self.attempt(Self::permuted)
                .unwrap_or(Property::Structure(Structure::Permutation, None))
        } else if self.eat("subsequence (of|in)") {
            Property::CopyOf(Structure::Subsequence, self.named()?)
        } else if self.eat("(perfect square|perfect squares|square number|square numbers)") {
            Property::Value(Expr::Call(Function::IsSquare, vec![hole()]))
        } else if self.eat("(power|powers) of") {
            Property::Value(Expr::Call(Function::IsPower, vec![hole(), self.amount()?]))
        } else if self.eat("(multiple of|multiples of|divisible by)") {
            Property::Value(hole().has_remainder(self.amount()?, 0))
        } else if self.eat("(divisor of|divisors of)") {
            Property::Value(self.amount()?.has_remainder(hole(), 0))
        } else if self.eat("(digit|digits)") {
            Property::Value(Expr::between(Expr::Integer(0), hole(), Expr::Integer(9)))
        } else {
            self.expect(PLAIN_NOUN)?;
            return Ok(Vec::new());
        };
        Ok(vec![property])
    }

    fn bracket_sequence(&mut self) -> Parsed<Properties> {
        let is_balanced = self.eat("(valid|correct|regular|balanced)");
        self.expect("(bracket|brackets|parenthesis|parentheses) (sequence|sequences|string)")?;
        let brackets = ['(', ')'].map(|bracket| Member::One(Expr::Character(bracket)));
        let mut properties = vec![
            Property::Type(Kind::String),
            Property::Content(among(brackets.to_vec())),
        ];
        if is_balanced {
            properties.push(Property::Structure(Structure::Brackets, None));
        }
        Ok(properties)
    }

    /// "a permutation of `RGB`".
    fn permuted_letters(&mut self) -> Parsed<Properties> {
        self.expect("(permutation|rearrangement|anagram) of [the string]")?;
        let letters: BTreeSet<char> = self.take(Class::Literal)?.text.chars().collect();
        require(letters.len() == self.tokens[self.position - 1].text.chars().count())?;
        let length = value_is(Comparison::Equal, Expr::Integer(letters.len() as i128));
        let members = letters.into_iter().map(Expr::Character).map(Member::One);
        Ok(vec![
            Property::Type(Kind::String),
            Property::Length(length),
            Property::Content(among(members.collect())),
            Property::DistinctContent,
        ])
    }

    /// What follows "a permutation".
    fn permuted(&mut self) -> Parsed<Property> {
        if self.eat("of (length|size)") {
            return Ok(Property::Structure(
                Structure::Permutation,
                Some(Span {
                    first: Expr::Integer(1),
                    last: self.amount()?,
                }),
            ));
        }
        self.expect("of [all] [the] [integers|numbers] [in the range]")?;
        if let Some(span) = self.attempt(Self::span_of_values) {
            return Ok(Property::Structure(Structure::Permutation, Some(span)));
        }
        let [source] = &self.entry()?.concat()[..] else {
            return Err(Mismatch);
        };
        let source = source.clone();
        require(self.names.list_in(&source).is_some() || !source.free_indices().is_empty())?;
        Ok(Property::CopyOf(Structure::Rearrangement, source))
    }

    /// "from 1 to n", "(1, 2, ..., N)" or "[0, n - 1]".
    pub fn span_of_values(&mut self) -> Parsed<Span> {
        let run = self.attempt(|cursor| {
            let scope = cursor.scope.len();
            let item = match cursor
                .attempt(|cursor| cursor.bracketed("{", "}", |cursor| cursor.listed(",")))
            {
                Some(listed) => listed.concat(),
                None => cursor.listed(",")?.concat(),
            };
            if let Some(span) = span_written_out(&item) {
                return Ok(span);
            }
            let (first, last) = cursor.ends_of_run(&item[0]).ok_or(Mismatch)?;
            require(item.len() == 1)?;
            cursor.scope.truncate(scope);
            Ok(Span { first, last })
        });
        if let Some(span) = run.or_else(|| self.attempt(Self::interval)) {
            return Ok(span);
        }
        let is_between = self.eat("between");
        self.eat("from");
        let first = self.amount()?;
        self.expect(if is_between { "and" } else { "(to|through)" })?;
        let last = self.amount()?;
        self.eat(INCLUSIVE);
        self.attempt(|cursor| cursor.bracketed("(", ")", |cursor| cursor.expect(INCLUSIVE)));
        Ok(Span { first, last })
    }

    /// The comparison that words such as "at most" stand for.
    pub fn comparison_in_words(&mut self) -> Parsed<Comparison> {
        const WORDS: [(&str, Comparison); 6] = [
            (
                "(at most|up to|not exceeding|(no|not) (more|greater|larger|longer|bigger) than \
                    |(less|smaller) than or equal [to])",
                Comparison::AtMost,
            ),
            (
                "(at least|(no|not) (less|smaller|fewer|shorter) than|(greater|larger|more) than or equal [to])",
                Comparison::AtLeast,
            ),
            ("[strictly] (less|smaller|fewer) than", Comparison::Less),
            (
                "[strictly] (greater|larger|more|bigger) than",
                Comparison::Greater,
            ),
            ("(exactly|[exactly] equal to)", Comparison::Equal),
            (
                "(not equal to|different from|other than)",
                Comparison::Unequal,
            ),
        ];
        WORDS
            .iter()
            .find(|(words, _)| self.eat(words))
            .map(|(_, comparison)| *comparison)
            .ok_or(Mismatch)
    }

    /// Bounds in words, as a condition on the subject.
    pub fn bounds(&mut self) -> Parsed<Expr> {
        let is_span =
            self.eat("(in|within) [the] [inclusive] range [of]") || self.sees("(between|from)");
        if is_span {
            let span = self.span_of_values()?;
            return Ok(Expr::between(span.first, subject_hole(), span.last));
        }
        let bounds = self.separated("[,] (and|but)", |cursor| {
            let comparison = cursor.comparison_in_words()?;
            Ok(value_is(comparison, cursor.amount()?))
        })?;
        Ok(Expr::all(bounds))
    }

    /// Reads all the phrases that follow a noun, of which there may be none.
    pub fn modifiers(&mut self) -> Properties {
        let mut properties = Vec::new();
        while let Some(more) = self.attempt(|cursor| {
            cursor.eat("[,] [and] [each|both|all]");
            cursor.first_of(&[
                Self::length,
                Self::content,
                Self::decimal_places,
                Self::other_modifier,
            ])
        }) {
            properties.extend(more);
        }
        properties
    }

    /// Reads "of length at most 10", "of the same length" or "of even length".
    fn length(&mut self) -> Parsed<Properties> {
        if self.eat("(of|with|having) (the same|equal) (length|lengths)") {
            return Ok(vec![Property::EqualLengths]);
        }
        if let Some(lengths) = self.attempt(|cursor| {
            cursor.expect("(of|with) (length|lengths)")?;
            let lengths = cursor.separated("(, [and]|and)", Self::amount)?;
            cursor.expect("[,] respectively")?;
            Ok(lengths)
        }) {
            return Ok(vec![Property::Lengths(lengths)]);
        }
        if self.eat("(of|with|having) [a|the] (length|lengths|size) [of]")
            || self.eat("whose (length|lengths) (is|are)")
        {
            let length = self.attempt(Self::bounds).or_else(|| {
                let span = self.attempt(Self::span_of_values)?;
                Some(Expr::between(span.first, subject_hole(), span.last))
            });
            let length = length.map_or_else(
                || {
                    self.amount()
                        .map(|amount| value_is(Comparison::Equal, amount))
                },
                Ok,
            )?;
            // Any other letter is a new name for the length, and no index.
            let is_index = |letter: &char| matches!(letter, 'i' | 'j') || !letter.is_ascii();
            require(length.free_indices().iter().all(is_index))?;
            return Ok(vec![Property::Length(length)]);
        }
        self.expect("(of|with|having) [an]")?;
        let parity = self.adjective()?;
        self.expect("length")?;
        let mut properties = vec![Property::Length(value_condition(&parity)?)];
        properties.extend(self.attempt(Self::bounds).map(Property::Length));
        Ok(properties)
    }

    /// Reads "consisting of digits" or "where each character is 0 or 1".
    fn content(&mut self) -> Parsed<Properties> {
        if self.eat(
            "((where|in which) (each|every) (character|element) \
            |[each] (character|element) of which|each of which|which) is",
        ) {
            let condition = value_condition(&self.description(true)?)?;
            return Ok(vec![Property::Content(condition)]);
        }
        self.expect(
            "([that|which] (consisting|consists|consist|composed|made up|made) \
            [only|solely|entirely] of|containing|(that|which) contains|of)",
        )?;
        self.made_of()
    }

    /// What follows "consists of".
    pub fn made_of(&mut self) -> Parsed<Properties> {
        self.eat("only");
        if let Some(members) = self.attempt(|cursor| {
            cursor
                .alphabet()
                .and_then(|members| require(cursor.is_at_break()).map(|()| members))
        }) {
            return Ok(vec![Property::Content(among(members))]);
        }
        let mut properties = Vec::new();
        if let Some(length) = self.attempt(|cursor| {
            cursor.first_of(&[Self::bounds, |cursor| {
                Ok(value_is(Comparison::Equal, cursor.amount()?))
            }])
        }) {
            properties.push(Property::Length(length));
        }
        let adjectives = self.adjectives();
        let mut of_items = match self.attempt(Self::alphabet) {
            Some(members) => vec![Property::Value(among(members))],
            None if self.eat("(characters|letters|symbols)") => {
                let each = self.attempt(|cursor| {
                    cursor.expect("[,] each [of which|of them] (is|being)")?;
                    cursor.description(true)
                });
                each.unwrap_or_default()
            }
            None => [
                self.noun()?,
                self.attempt(Self::bounds)
                    .map(Property::Value)
                    .into_iter()
                    .collect(),
            ]
            .concat(),
        };
        of_items.extend(adjectives);
        for property in of_items {
            properties.push(match property {
                Property::Value(condition) => Property::Content(condition),
                Property::Distinct => Property::DistinctContent,
                Property::Type(Kind::String) => continue,
                _ => return Err(Mismatch),
            });
        }
        Ok(properties)
    }

    /// Whether the words just read can be a whole alphabet. They cannot if they were a count, as in "n characters",
    /// where `n` is not a character, or if the next word carries the phrase on.
    fn is_at_break(&self) -> bool {
        let is_counted = match &self.tokens[..self.position] {
            [.., count, noun] if noun.is_any(&["characters", "letters", "symbols"]) => {
                count.class == Class::Number
                    || self.names.is_known(&count.text) && count.class == Class::Word
            }
            _ => false,
        };
        !is_counted
            && self.peek().is_none_or(|next| {
                !next.is_prose()
                    || next.is_any(&[
                        "with",
                        "of",
                        "and",
                        "whose",
                        "that",
                        "for",
                        "in",
                        "representing",
                        "denoting",
                        "describing",
                    ])
            })
    }

    /// "given to the third decimal place" or "with at most 3 digits after the decimal point".
    fn decimal_places(&mut self) -> Parsed<Properties> {
        self.eat("[is] [given|written]");
        self.expect("(to|with|up to) [the|at most|exactly]")?;
        let places = self
            .attempt(Self::ordinal)
            .map_or_else(|| self.amount(), |places| Ok(Expr::Integer(places)))?;
        self.expect("(decimal (place|places|digits)|(digit|digits) after the decimal point)")?;
        match places {
            Expr::Integer(places @ 0..=18) => Ok(vec![Property::Type(Kind::Real(places as u32))]),
            _ => Err(Mismatch),
        }
    }

    pub fn ordinal(&mut self) -> Parsed<i128> {
        const ORDINALS: [&str; 10] = [
            "first", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth", "ninth",
            "tenth",
        ];
        ORDINALS
            .iter()
            .zip(1..)
            .find(|(word, _)| self.eat(word))
            .map(|(_, number)| number)
            .ok_or(Mismatch)
    }

    fn other_modifier(&mut self) -> Parsed<Properties> {
        if self.eat("(without|with no) [any] leading (zero|zeros|zeroes)") {
            return Ok(vec![Property::NoLeadingZeros]);
        }
        if self.sees("(where|whose) [the] (first|last)") {
            self.eat("(where|whose)");
            return Ok(vec![Property::Stated(self.conjunction()?)]);
        }
        if self.eat("obtained by (permuting|rearranging)") {
            let span = self.span_of_values()?;
            return Ok(vec![Property::Structure(
                Structure::Permutation,
                Some(span),
            )]);
        }
        if self.eat("(satisfying|such that|with|where|that (satisfies|satisfy))") {
            return Ok(vec![Property::Stated(
                self.separated("(,|and)", Self::formula)?.concat(),
            )]);
        }
        if self.sees("(sorted|in)")
            && let Some(order) = self.attempt(Self::order)
        {
            return Ok(vec![order]);
        }
        Ok(vec![Property::Value(self.bounds()?)])
    }
}
