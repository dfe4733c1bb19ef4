//! Parses the sentences in which a Codeforces statement describes its input lines.
//!
//! In "Each of the next n lines contains two integers u and v", the words up to the verb become [`Lines::Rows`] with
//! the count `n`, and the rest becomes [`Values`] with the fields `u` and `v`. From these, `codeforces` declares the
//! variables of the specification and their layout on the lines.
//!
//! A field is the name of a value as it is written, and a property is something said of it, such as "positive". The
//! subject hole is a placeholder in a condition, which is later replaced by the value that the sentence is about.
//!
//! The methods belong to [`Cursor`], a position in a sentence's tokens. Its `eat`, `expect` and `sees` take a phrase,
//! in which `(a|b)` is a choice and `[a]` is optional. [`Mismatch`] means that the words are not of the form tried, and
//! `attempt` and `first_of` then go back.

use super::cursor::{Cursor, Mismatch, Parsed, require};
use super::descriptions::{Properties, Property, among};
use super::fields::Field;
use super::indices::subject_hole;
use super::remarks::has_promise;
use super::tokens::{Class, Token};
use crate::spec::syntax::{Comparison, Expr, Kind};

const OF_THE_INPUT: &str = "[(of|in) [the] input [data|file]] \
    [(of|for|in) (each|the|a|every|this) (test case|test cases|testcase|test|case|input case \
    |set [of input data]|data set|dataset|description)] [of the input]";
const WHICH_LINE: &str = "(first|second|third|fourth|fifth|sixth|next|following|subsequent|last|final \
    |only|single|first and [the] only|one and only)";
const CONTAINS: &str = "[each] [will|also|then|first] (contain|contains|containing|consist of|consists of \
    |consisting of|has|have|holds|gives|includes|is|with|of|that contains|describe|describes|describing \
    |(starts|begins) with)";

/// How a test case or a row is said to be written, up to its first value or the verb before that.
const IS_WRITTEN_AS: &str = "(consists of|contains|(starts|begins) with \
    |is [(given|described|represented) (as|by|in|on|with)]) \
    [[only|exactly] (a|one) [single|new] line [,] [which|as]]";
const SEPARATED: &str = "[,] (separated by [a] [single] (space|spaces)|without [any] spaces)";

/// Which lines a sentence is about.
pub enum Lines {
    One,
    /// The sentence goes on with the line before it.
    Same,
    Rows(Expr),
    /// Those that an earlier sentence has announced.
    Announced,
}

/// Some values of one kind, such as "two positive integers n and k".
pub struct Values {
    /// How many the sentence says that there are.
    pub count: Option<Expr>,
    /// Empty if they get no name here.
    pub fields: Vec<Field>,
    pub properties: Properties,
    /// The count is of the characters of one string.
    pub are_characters: bool,
    /// A name that the sentence gives to the length of a string, and that is not in the input itself.
    pub length_name: Option<String>,
}

fn is_name(token: &Token) -> bool {
    token.class == Class::Word && (token.is_math || token.text.len() == 1)
}

impl Cursor<'_> {
    /// Everything before the first value, including the verb if that comes first.
    pub fn lines(&mut self) -> Parsed<Lines> {
        self.eat("[then|next|finally|after that|afterwards|lastly] [,] [(for|in) each (test case|testcase) [,]]");
        let is_adverbial = self.eat("(in|on)");
        let lines = self.first_of(&[
            Self::rows,
            Self::announced_rows,
            Self::one_line,
            Self::one_case,
            Self::values_that_follow,
        ])?;
        self.eat(OF_THE_INPUT);
        if matches!(lines, Lines::Rows(_)) && self.eat("[will] (follow|follows) [,|:|;]") {
            self.eat("[where|and|with]");
            self.attempt(Self::announced_rows);
        } else if matches!(lines, Lines::Rows(_)) && self.eat(",") && !is_adverbial {
            self.attempt(Self::announced_rows);
        }
        if !self.eat(CONTAINS) && is_adverbial {
            self.eat("[,] [there (is|are) [given]|you are given|(is|are) given]");
        }
        self.eat(":");
        Ok(lines)
    }

    /// "The i-th".
    pub fn numbered(&mut self) -> Parsed<()> {
        self.eat("the");
        self.take(Class::Word)?;
        self.eat("[-|^] [{]");
        self.expect("th")?;
        self.eat_symbol("}");
        Ok(())
    }

    fn rows(&mut self) -> Parsed<Lines> {
        if self.attempt(Self::numbered).is_some() {
            self.expect("[line] (of|among)")?;
        }
        self.eat(
            "[(each|every) [line|one] of|for|this is followed by|follow|there (are|follow)] \
            [the|these] [next|following|subsequent|last|remaining]",
        );
        let count = self.amount()?;
        self.expect("[next|following|subsequent|more] (lines|rows)")?;
        Ok(Lines::Rows(count))
    }

    fn announced_rows(&mut self) -> Parsed<Lines> {
        require(self.attempt(Self::numbered).is_some() || self.eat("(each|every)"))?;
        // The lines may be named after what they describe, as in "each road is given by two integers".
        let described = self.attempt(|cursor| {
            require(
                !cursor.sees("(test|testcase|case|line)") && cursor.take(Class::Word)?.is_prose(),
            )?;
            cursor.expect(IS_WRITTEN_AS)
        });
        if described.is_some() {
            return Ok(Lines::Announced);
        }
        let is_named = self.eat(
            "(line|row|query|[one|line] of \
            (them|these [lines]|which|those lines|the (next|following) lines)|such line)",
        );
        require(is_named || self.sees("(containing|consisting|with|contains)"))?;
        Ok(Lines::Announced)
    }

    fn one_line(&mut self) -> Parsed<Lines> {
        let has_article = self.eat("(the|a|one)");
        require(self.eat(WHICH_LINE) || has_article)?;
        self.expect("([input] line|is a line)")?;
        Ok(Lines::One)
    }

    /// "Each test case consists of a single line containing", or "the input consists of".
    fn one_case(&mut self) -> Parsed<Lines> {
        self.eat("the description of");
        let is_numbered = self.attempt(Self::numbered).is_some();
        require(
            self.eat("[each|every] (test case|testcase|input case|case|test)")
                || !is_numbered && self.eat("the input"),
        )?;
        require(self.eat(IS_WRITTEN_AS))?;
        Ok(Lines::One)
    }

    /// "Then k integers follow", which has no subject but the values.
    fn values_that_follow(&mut self) -> Parsed<Lines> {
        let is_after_then = self.position > 0 && self.tokens[0].is("then");
        require(
            is_after_then
                && self
                    .rest()
                    .iter()
                    .any(|token| token.is_any(&["follow", "follows"])),
        )?;
        self.eat("(follow|follows)");
        Ok(Lines::Same)
    }

    /// Values may be introduced by what they describe, as in "the description of an edge: two integers".
    pub fn values_after_introduction(&mut self) -> Parsed<Values> {
        const LONGEST_INTRODUCTION: usize = 12;
        if let Some(values) = self.attempt(Self::values_of_line) {
            return Ok(values);
        }
        let start = self.position;
        for length in 1..=LONGEST_INTRODUCTION.min(self.rest().len()) {
            self.position = start + length;
            let introduction = &self.tokens[start..self.position];
            let may_end = introduction[length - 1]
                .is_any(&[":", "with", "by", "as", "of", ",", "—", "contains"]);
            if may_end
                && !has_promise(introduction)
                && let Some(values) = self.attempt(Self::values_of_line)
            {
                require(!values.fields.is_empty())?;
                return Ok(values);
            }
        }
        Err(Mismatch)
    }

    pub fn values_of_line(&mut self) -> Parsed<Values> {
        self.first_of(&[
            Self::number_of_something,
            Self::counted_values,
            Self::bare_names,
        ])
    }

    /// "the number of test cases t".
    fn number_of_something(&mut self) -> Parsed<Values> {
        self.expect("the (number|length|size) of")?;
        let words = self
            .rest()
            .iter()
            .take_while(|token| token.is_prose() || token.is(","))
            .count();
        self.move_to(self.position + words);
        self.bare_names()
    }

    fn bare_names(&mut self) -> Parsed<Values> {
        let fields = self.separated("(, [and]|and)", Self::new_field)?;
        Ok(Values {
            count: None,
            fields,
            properties: Vec::new(),
            are_characters: false,
            length_name: None,
        })
    }

    /// A name that is no count of further values, as the `m` of "and m integers" is.
    fn new_field(&mut self) -> Parsed<Field> {
        let is_before_noun = self
            .rest()
            .get(1)
            .is_some_and(|next| next.is_prose() && !next.is("and"));
        require(!(self.sees("a") && is_before_noun))?;
        let field = self.field(is_name)?;
        require(
            !self.sees(
                "([space - separated|distinct|positive] (integers|numbers|characters|lines)|- th)",
            ) && !self.is_in_formula(),
        )?;
        Ok(field)
    }

    fn counted_values(&mut self) -> Parsed<Values> {
        self.eat("[exactly|only] [the]");
        let count = if self.eat("a pair of") {
            Some(Expr::Integer(2))
        } else if self.eat("(a|an)") {
            None
        } else {
            self.attempt(Self::amount)
                .filter(|count| *count != Expr::Integer(1))
        };
        let mut properties = self.adjectives();
        let is_spaced = self.tokens[..self.position]
            .iter()
            .any(|token| token.is("separated"));
        let mut are_characters = !is_spaced;
        if let Some(members) = self.attempt(Self::class_of_characters) {
            properties.push(Property::Value(among(members)));
        } else if !self.eat("(character|characters|letter|letters|symbols)") {
            properties.extend(self.noun()?);
            are_characters = false;
        }
        if are_characters && count.is_none() {
            properties.push(Property::Type(Kind::Character));
        }

        self.eat("each");
        self.eat(SEPARATED);
        let names = |cursor: &mut Self| {
            cursor.eat("[:|, [denoting|namely]]");
            cursor.separated("(, [and]|and)", Self::new_field)
        };
        self.eat("(denoting|namely)");
        let mut fields = self.attempt(names);
        self.eat("(is|are) (given|provided|written)");
        properties.extend(self.modifiers());
        let length_name = self.attempt(|cursor| {
            cursor.expect("of (length|size)")?;
            let name = cursor.take(Class::Word)?;
            require(is_name(name) && !cursor.names.is_known(&name.text))?;
            Ok(name.text.clone())
        });
        properties.extend(self.modifiers());
        if self.eat("[,] each [of which] [is|being|,]")
            && let Some(more) = self.attempt(|cursor| cursor.description(true))
        {
            properties.extend(more);
        }
        if fields.is_none() {
            fields = self.attempt(names);
            properties.extend(self.modifiers());
        }
        self.eat("each");
        self.eat(SEPARATED);
        Ok(Values {
            length_name,
            are_characters: are_characters && count.is_some(),
            count,
            fields: fields.unwrap_or_default(),
            properties,
        })
    }
}

impl Values {
    /// Takes out the length of "an array a of length n", which is a matter of layout and no rule.
    pub fn take_length_of_list(&mut self) -> Option<Expr> {
        if self
            .properties
            .iter()
            .any(|property| matches!(property, Property::Type(Kind::String)))
        {
            return None;
        }
        let length_in = |property: &Property| match property {
            Property::Length(Expr::Compare(terms, signs))
                if signs[..] == [Comparison::Equal] && terms[0] == subject_hole() =>
            {
                Some(terms[1].clone())
            }
            _ => None,
        };
        let position = self
            .properties
            .iter()
            .position(|property| length_in(property).is_some())?;
        length_in(&self.properties.remove(position))
    }
}
