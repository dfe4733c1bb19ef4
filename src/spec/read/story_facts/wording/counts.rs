//! The words in which a story says how often values occur.

use super::values::{is_value, kind_of_number};
use super::{LINK, Restriction, SAME, Words};
use crate::spec::read::counts::Quota;
use crate::spec::read::cursor::{Cursor, Mismatch, Parsed, require};
use crate::spec::read::phrases::{contains, ends_at, match_at};
use crate::spec::read::tokens::{Class, Token};
use crate::spec::syntax::{Comparison, Expr};

const OCCURS: &str = "(appear|appears|occur|occurs|contain|contains|containing|present|written|used|lists|listed|holds \
    |includes)";
const EACH_LINE: &str = "(each|every) (row|column|string|word)";

impl Words<'_> {
    /// "Exactly one card has the number 1", "the number 0 appears once" or "no card is negative".
    pub(super) fn count(self) -> Option<Restriction> {
        const STATE: &str = "(is|are|was|were|has|have|had|contain|contains|containing|appear|appears|occur|occurs \
            |equals|holds|shows|bears|carries|with)";
        const OUTRIGHT: &str = "(exactly|only|just|precisely|at|one and|no more)";
        let (quota, place) = self.read_anywhere(|cursor| {
            cursor
                .attempt(quota_as_subject)
                .or_else(|| cursor.attempt(quota_in_verb))
                .map_or_else(|| quota_as_object(cursor), Ok)
        })?;
        // A formula in the middle of such a sentence is mathematics, as in "there is exactly one z with yz = x".
        let is_mathematics = place.start > 0 && self.tokens.iter().any(Token::is_comparison);
        if is_mathematics || self.counts_something_else() {
            return None;
        }
        let rest = [&self.tokens[..place.start], &self.tokens[place.end..]].concat();
        let rest = Words {
            tokens: &rest,
            ..self
        };
        if let Some((condition, _)) = rest.read_anywhere(counted_value) {
            let is_a_state = self.has(STATE) || is_subject(self.tokens, place.start);
            return is_a_state.then_some(Restriction::Count(quota, Some(condition)));
        }
        // "There are exactly two players" only sets the scene.
        let is_telling =
            quota.amount == Expr::Integer(1) || place.start == 0 && !quota.amount.has_place();
        let is_outright = match_at(OUTRIGHT, self.tokens, place.start).is_some();
        (is_telling && is_outright).then_some(Restriction::Count(quota, None))
    }

    /// Whether the quota holds for each of many things, is one end of a range, or limits repetitions or a vertex's edges.
    fn counts_something_else(self) -> bool {
        const OF_EACH: &str = "(each|every|everyone|everybody|per|following|such \
            |all [the] (integers|numbers|values|digits|letters))";
        self.has(OF_EACH) && !self.has("(each|every) test")
            || self.has("(and|or) at (most|least)") && !self.has(OCCURS)
            || self.has(SAME) && !self.has("equal to")
            || self.starts_with("no") && self.has_in_order(&["than", LINK])
    }

    /// "Each colour appears exactly twice", or "there are exactly two socks of each colour".
    pub(super) fn each_value(self) -> Option<Restriction> {
        const KIND: &str = "(each|every) [of the] (type|kind|color|colour|number|value|integer|letter|group|team|size \
            |label)";
        let is_permutation =
            self.has("((is|are|form|forms) [always|also] a permutation|one [copy] of each)");
        if is_permutation || self.has("(shuffled|in (some|random|some random) order)") {
            return Some(Restriction::EachValue {
                times: Quota::of(Comparison::Equal, 1),
                in_passing: !is_permutation,
            });
        }
        let is_in_times =
            self.has("(each|every|all)") && self.has("(once|twice|times)") && self.has(OCCURS);
        let is_per_kind = self.has(KIND) && self.has("(of|for) (each|every)")
            || self.starts_with(KIND) && self.has(OCCURS);
        let is_per_line =
            self.starts_with(EACH_LINE) || self.has("(in|on) (each|every) (row|column)");
        let (times, _) = if is_in_times {
            self.read_anywhere(|cursor| cursor.times())?
        } else if is_per_kind || self.starts_with("(each|every|everyone|everybody)") || is_per_line
        {
            self.read_anywhere(stated_quota)?
        } else {
            return None;
        };
        // "Each sock has exactly one partner of the same colour" and "each city has exactly two roads" count no values.
        let is_of_partners = self.has("same");
        if is_per_line {
            return Some(Restriction::Other("(exactly|at (least|most)|permutation)"));
        }
        let in_passing = !is_in_times && !is_per_kind && !is_of_partners;
        match (times.comparison, &times.amount) {
            _ if self.has(LINK) => Some(Restriction::Other("(exactly|degree)")),
            (Comparison::Equal, _) if is_of_partners => Some(Restriction::Other("exactly")),
            (Comparison::Equal, _) => Some(Restriction::EachValue { times, in_passing }),
            _ if in_passing => None,
            (Comparison::AtMost | Comparison::Greater, Expr::Integer(1)) => {
                Some(Restriction::Distinct { in_passing })
            }
            _ => Some(Restriction::EachValue { times, in_passing }),
        }
    }
}

fn is_subject(tokens: &[Token], start: usize) -> bool {
    start == 0
        || ends_at(
            "(,|there [always] (is|are|exists|was|were) [always])",
            tokens,
            start,
        )
}

/// A quota that is plainly one, as "exactly two" is and "two" is not.
fn stated_quota(cursor: &mut Cursor) -> Parsed<Quota> {
    if cursor.eat("(one and only one|(only|just|precisely) one)") {
        return Ok(Quota::of(Comparison::Equal, 1));
    }
    require(cursor.sees("(exactly|at (least|most)|(no|not) (more|fewer|less) than)"))?;
    cursor
        .attempt(Cursor::times)
        .map_or_else(|| cursor.quota(), Ok)
}

/// "No card", "one of the cards" or "there is at most one card".
fn quota_as_subject(cursor: &mut Cursor) -> Parsed<Quota> {
    require(is_subject(cursor.tokens, cursor.position) && !cursor.sees("no (two|three|pair)"))?;
    // Without these words, "there is a" only introduces something.
    let promises_one = contains(
        "(always|among|(with|has|bears|shows) the (number|value))",
        cursor.tokens,
    );
    if let Some(quota) = cursor.attempt(stated_quota) {
        Ok(quota)
    } else if cursor.sees("(more|fewer|less) than") {
        cursor.quota()
    } else if cursor.eat("(no|none|nobody)") {
        Ok(Quota::of(Comparison::Equal, 0))
    } else if cursor.eat("(one of|a (single|unique))") {
        Ok(Quota::of(Comparison::Equal, 1))
    } else {
        require(promises_one && cursor.eat("(some|a|an|one)"))?;
        Ok(Quota::of(Comparison::AtLeast, 1))
    }
}

/// "Never appears", "is always present" or "exactly twice".
fn quota_in_verb(cursor: &mut Cursor) -> Parsed<Quota> {
    const NEVER: &str = "((never|(does|do) not) (appears|occurs|appear|occur|contain|contains) \
        |(is|are) (not|never) (written|present))";
    if cursor.eat(NEVER) {
        Ok(Quota::of(Comparison::Equal, 0))
    } else if cursor.eat("(appears|occurs) [only] once") {
        Ok(Quota::of(Comparison::Equal, 1))
    } else if cursor.eat("always (contains|includes|appears|occurs|present)") {
        require(!cursor.sees("(exactly|at)"))?;
        Ok(Quota::of(Comparison::AtLeast, 1))
    } else {
        require(cursor.sees("(exactly|at (least|most))"))?;
        cursor.times()
    }
}

/// "The grid has exactly one".
fn quota_as_object(cursor: &mut Cursor) -> Parsed<Quota> {
    const VERB: &str =
        "(contains|contain|containing|includes|has|have|appears|occurs|appear|occur|on|by)";
    require(ends_at(VERB, cursor.tokens, cursor.position))?;
    stated_quota(cursor)
}

/// What is counted: a character, a number, or a kind of number.
fn counted_value(cursor: &mut Cursor) -> Parsed<Expr> {
    const ANNOUNCES: &str =
        "(is|are|number|value|integer|equals|equal to|has|have|a|contains|shows|holds|with|of|one)";
    if let Some(condition) = cursor.attempt(kind_of_number) {
        return Ok(condition);
    }
    if cursor.sees("((greater|larger|more|less|smaller) than|at (least|most))") {
        return cursor.bounds();
    }
    if !contains("leading", cursor.tokens) && cursor.eat("(zeros|zeroes)") {
        return Ok(is_value(Expr::Integer(0)));
    }
    let token = cursor.peek().ok_or(Mismatch)?;
    if token.class == Class::Literal {
        return cursor.character().map(is_value);
    }
    // A number after "from", "to" or a noun such as "vertex" is no value of a list, unless it ends the clause, as in
    // "exactly one tower has colour 1".
    let (tokens, position) = (cursor.tokens, cursor.position);
    let is_last = position + 1 == tokens.len()
        && !contains(
            "(to|from|than|in)",
            &tokens[position.saturating_sub(2)..position],
        );
    let is_announced = position == 0 || is_last || ends_at(ANNOUNCES, tokens, position);
    require(is_announced && (!token.is_prose() || token.is("zero")))?;
    let value = cursor.amount()?;
    let counts_things = value.has_place() && cursor.peek().is_some_and(Token::is_prose);
    require(value.free_indices().is_empty() && !counts_things)?;
    Ok(is_value(value))
}
