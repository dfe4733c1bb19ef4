//! Alphabets and listed values: "lowercase English letters and `?`", "`Red`, `Green` or `Blue`", "0 or 1".
//!
//! This is part of the grammar that reads a statement's constraint sentences into a specification. In "S consists of
//! lowercase English letters and `?`", it reads the words after "of" as two [`Member`]s of a set: the *span* from `a`
//! to `z`, and the single value `?`. The caller makes the rule that each character of `S` is in that set.
//!
//! A *literal* token is one that the statement sets in quotes or as code, and a *bare* one has no such marks. A *run*
//! is a list with dots in it, such as "1, 2, ..., 9". [`Cursor::typed`] afterwards gives the values the type of the
//! variable that they are compared with.
//!
//! The grammar is written as methods of [`Cursor`], a position in the sentence. In the phrases that it matches,
//! `(a|b)` is a choice and `[a]` is optional.

use super::cursor::{Cursor, Mismatch, Parsed, require};
use super::facts::Fact;
use super::tokens::Class;
use crate::spec::syntax::{Comparison, Expr, Kind, Member, Operator, Span};

const SEPARATOR: &str = "(, [and|or]|and|or|and / or)";
const SMALL: &str = "(lowercase|lower [-] case|small)";
const CAPITAL: &str = "(uppercase|upper [-] case|capital)";

fn letters(first: char, last: char) -> Member {
    Member::Span(Span {
        first: Expr::Character(first),
        last: Expr::Character(last),
    })
}

impl Cursor<'_> {
    /// One character, as a text. In plain text it stands bare, and only its place in the sentence marks it.
    pub fn character(&mut self) -> Parsed<Expr> {
        let token = self.peek().ok_or(Mismatch)?;
        let next = self.tokens.get(self.position + 1);
        let is_article = token.is("a")
            && next.is_some_and(|next| {
                next.is_prose() && !next.is_any(&["and", "or", "to", "through"])
            });
        let is_continued = next.is_some_and(|next| {
            !next.is_spaced && (next.is_any(&["_", "^"]) || next.class != Class::Symbol)
        });
        let is_name = token.is_math && token.class == Class::Word;
        let is_bare = !is_article && !is_continued && !is_name && !token.is(",");
        require(token.text.chars().count() == 1 && (token.class == Class::Literal || is_bare))?;
        self.move_to(self.position + 1);
        Ok(Expr::Text(token.text.clone()))
    }

    /// Listed values. Bare words and signs count as texts only where `expects_text`.
    pub fn values(&mut self, expects_text: bool) -> Parsed<Vec<Member>> {
        let mut members: Vec<Member> = Vec::new();
        loop {
            let is_first = members.is_empty();
            if !is_first
                && let Some(last) = self.attempt(|cursor| {
                    cursor
                        .expect("[,] ... [,]")
                        .and_then(|()| cursor.value(expects_text))
                })
            {
                // The values before the dots are the start of the run.
                let start = members
                    .iter()
                    .rposition(|member| !matches!(member, Member::One(_)))
                    .map_or(0, |before| before + 1);
                let Some(Member::One(first)) = members.drain(start..).next() else {
                    return Err(Mismatch);
                };
                // The items `a_1, ..., a_n` are not the values from the first of them to the last.
                require(
                    first
                        .place()
                        .is_none_or(|place| place.subscripts.is_empty()),
                )?;
                members.push(Member::Span(Span { first, last }));
                continue;
            }
            let next = self.attempt(|cursor| {
                require(is_first || cursor.eat(SEPARATOR))?;
                let value = cursor.value(expects_text)?;
                require(is_first || !cursor.is_in_formula() && !cursor.sees("(is|are)"))?;
                Ok(value)
            });
            match next {
                Some(value) => members.push(Member::One(value)),
                None if is_first => return Err(Mismatch),
                None => return Ok(members),
            }
        }
    }

    fn value(&mut self, expects_text: bool) -> Parsed<Expr> {
        let token = self.peek().ok_or(Mismatch)?;
        if token.class == Class::Literal {
            return self.atom();
        }
        if self.eat("true") || self.eat("false") {
            return Ok(Expr::Integer(token.is("true").into()));
        }
        if !expects_text {
            let value = self.term()?;
            require(value.free_indices().is_empty())?;
            return Ok(value);
        }
        if let Some(character) = self.attempt(Self::character) {
            return Ok(character);
        }
        // Plain text leaves a word such as Red bare. Only its capital tells it from a word of the sentence.
        let is_capitalised = token
            .text
            .starts_with(|first: char| first.is_ascii_uppercase());
        // A word that is one of two alternatives is a value too, as in "S is sweet or salty".
        let is_alternative = self
            .tokens
            .get(self.position + 1)
            .is_some_and(|next| next.is("or"))
            || self.rest().len() == 1
                && self.tokens[..self.position]
                    .last()
                    .is_some_and(|last| last.is("or"));
        require(
            (is_capitalised || is_alternative)
                && !token.is_math
                && !self.names.is_known(&token.text),
        )?;
        Ok(Expr::Text(self.take(Class::Word)?.text.clone()))
    }

    /// The characters that a string is made of.
    pub fn alphabet(&mut self) -> Parsed<Vec<Member>> {
        let members = self.separated(SEPARATOR, |cursor| {
            cursor.eat("[only] [of] [the|a|an] [following] [two|three|four] [special]");
            cursor.first_of(&[Self::class_of_characters, Self::listed_characters])
        })?;
        self.eat("[characters|letters|symbols] [only]");
        Ok(members.concat())
    }

    fn listed_characters(&mut self) -> Parsed<Vec<Member>> {
        if self.eat("(character|characters) from the string") {
            let text = &self.take(Class::Literal)?.text;
            return Ok(text
                .chars()
                .map(|character| Member::One(Expr::Character(character)))
                .collect());
        }
        self.eat("(character|characters|letter|letters|symbol|symbols|digit|digits) [:]");
        if let Some(span) = self.attempt(Self::span_of_characters) {
            return Ok(vec![span]);
        }
        let members = self.values(true)?;
        let is_one_character =
            |expr: &Expr| matches!(expr, Expr::Text(text) if text.chars().count() == 1);
        let is_word =
            |member: &Member| matches!(member, Member::One(one) if !is_one_character(one));
        require(!members.iter().any(is_word))?;
        Ok(members)
    }

    fn span_of_characters(&mut self) -> Parsed<Member> {
        let is_between = self.eat("between");
        self.eat("(from|in the range)");
        let first = self.character()?;
        self.expect(if is_between {
            "and"
        } else {
            "(to|through|-|—)"
        })?;
        let last = self.character()?;
        self.eat("[,] inclusive");
        Ok(Member::Span(Span { first, last }))
    }

    /// Letters, digits or spaces, which a span or a list after them may narrow.
    pub fn class_of_characters(&mut self) -> Parsed<Vec<Member>> {
        if self.eat("(space|spaces) [characters]") {
            self.attempt(|cursor| cursor.bracketed("(", ")", Self::character));
            self.attempt(|cursor| cursor.take(Class::Literal));
            return Ok(vec![Member::One(Expr::Character(' '))]);
        }
        if self.eat("(zeros|zeroes) (and|or) ones") {
            return Ok(vec![letters('0', '1')]);
        }
        let class = if self.eat("[decimal|numeric] (digit|digits)") {
            vec![letters('0', '9')]
        } else {
            self.class_of_letters()?
        };
        let narrowed = self.attempt(|cursor| {
            let is_bracketed = cursor.eat_symbol("(");
            require(is_bracketed || !cursor.sees(SEPARATOR))?;
            let members = cursor.listed_characters()?;
            require(!is_bracketed || cursor.eat_symbol(")"))?;
            Ok(members)
        });
        Ok(narrowed.unwrap_or(class))
    }

    /// Reads "lowercase English letters" or "the first k letters of the Latin alphabet".
    fn class_of_letters(&mut self) -> Parsed<Vec<Member>> {
        let count = self.attempt(|cursor| cursor.expect("first").and_then(|()| cursor.amount()));
        self.eat("(English|Latin)");
        let mut cases = self.letter_cases();
        let is_named = self.eat("(English|Latin)");
        let is_any_character = self.sees("(character|characters)") && cases.is_empty() && !is_named;
        require(
            !is_any_character
                && self.eat("(letter|letters|character|characters|alphabet|alphabets) [letters]"),
        )?;
        let is_named = is_named | self.eat("(of|from|in) the (English|Latin) alphabet");
        if cases.is_empty() && self.eat("in") {
            cases = self.letter_cases();
        }
        match (count, &cases[..]) {
            // With no case named, the examples decide whether this is right.
            (Some(count), [] | [_]) => {
                let first = Expr::Character(cases.first().copied().unwrap_or('a'));
                let last = Expr::binary(Operator::Add, first.clone(), count).plus(-1);
                Ok(vec![Member::Span(Span { first, last })])
            }
            (None, [])
                if is_named
                    || self.tokens[..self.position]
                        .iter()
                        .rev()
                        .nth(1)
                        .is_some_and(|word| word.is("English")) =>
            {
                Ok(vec![letters('a', 'z'), letters('A', 'Z')])
            }
            (None, [_, ..]) => Ok(cases
                .iter()
                .map(|first| {
                    if *first == 'a' {
                        letters('a', 'z')
                    } else {
                        letters('A', 'Z')
                    }
                })
                .collect()),
            _ => Err(Mismatch),
        }
    }

    /// The first letter of each case that is named.
    fn letter_cases(&mut self) -> Vec<char> {
        let cases = self.attempt(|cursor| {
            cursor.separated("(and|or|and / or|/)", |cursor| {
                if cursor.eat(SMALL) {
                    Ok('a')
                } else {
                    cursor.expect(CAPITAL).map(|()| 'A')
                }
            })
        });
        cases.unwrap_or_default()
    }

    /// Converts a condition's constants to the type of the variable that they are compared with, so that "0 or 1"
    /// means characters for a character and numbers for a number. If they cannot have that type, the variable's type
    /// was guessed wrongly, and the result is a [`Fact::Type`] that corrects it in the place of the condition.
    pub fn typed(&mut self, condition: Expr) -> Parsed<Vec<Fact>> {
        let subject = condition
            .children()
            .into_iter()
            .find(|child| matches!(child, Expr::Place(_)));
        let (Some(kind), Some(place)) = (
            subject.and_then(|subject| self.names.kind_of(subject)),
            subject.and_then(Expr::place),
        ) else {
            return Ok(vec![Fact::condition(condition)]);
        };
        let literals: Vec<String> = condition
            .children()
            .into_iter()
            .filter_map(text_of)
            .collect();
        let are_single_characters = literals.iter().all(|text| text.chars().count() == 1);
        let has_span = match &condition {
            Expr::In(_, members) => members
                .iter()
                .any(|member| matches!(member, Member::Span(_))),
            _ => false,
        };
        let converted = match kind {
            Kind::Character if !are_single_characters => {
                return Ok(vec![Fact::Type(place.variable, Kind::String)]);
            }
            Kind::Character => {
                with_literals(&condition, |text| text.parse().ok().map(Expr::Character))
            }
            // A string that is said to be a letter is a string of one letter.
            Kind::String if has_span => {
                let length = Expr::compare(
                    Expr::Length(place.clone()),
                    Comparison::Equal,
                    Expr::Integer(1),
                );
                let first = Expr::Place(place.item(Expr::Integer(self.names.spec.origin())));
                let of_first =
                    condition.map(&|part| (Some(part) == subject).then(|| first.clone()));
                return Ok([vec![Fact::condition(length)], self.typed(of_first)?].concat());
            }
            Kind::String => with_literals(&condition, |text| Some(Expr::Text(text))),
            _ => {
                if has_text_that_is_no_number(&condition) {
                    let corrected = if are_single_characters {
                        Kind::Character
                    } else {
                        Kind::String
                    };
                    return Ok(vec![Fact::Type(place.variable, corrected)]);
                }
                with_literals(&condition, |text| text.parse().ok().map(Expr::Integer))
            }
        };
        Ok(vec![Fact::condition(converted)])
    }
}

fn text_of(literal: &Expr) -> Option<String> {
    match literal {
        Expr::Text(text) => Some(text.clone()),
        Expr::Character(character) => Some(character.to_string()),
        Expr::Integer(number) => Some(number.to_string()),
        _ => None,
    }
}

/// Converts the literals that are the condition's own terms, and not those in subscripts or sums.
fn with_literals(condition: &Expr, convert: impl Fn(String) -> Option<Expr>) -> Expr {
    condition.map(&|part| {
        if std::ptr::eq(part, condition) {
            return None;
        }
        Some(
            text_of(part)
                .and_then(&convert)
                .unwrap_or_else(|| part.clone()),
        )
    })
}

/// Whether the condition has a quoted constant, such as `"x"`, that cannot be read as an integer.
fn has_text_that_is_no_number(condition: &Expr) -> bool {
    condition
        .children()
        .into_iter()
        .filter(|child| matches!(child, Expr::Text(_) | Expr::Character(_)))
        .filter_map(text_of)
        .any(|text| text.parse::<i128>().is_err())
}
