//! The words in which a story says what its values are like, or in which order they come.

use super::{EVERY, Measure, NO, Restriction, Words};
use crate::spec::read::cursor::{Cursor, Parsed, require};
use crate::spec::read::descriptions::{among, value_condition};
use crate::spec::read::indices::subject_hole;
use crate::spec::read::phrases::{match_at, tokens_after};
use crate::spec::read::tokens::{Class, Token};
use crate::spec::syntax::{Comparison, Expr, Member, Structure};

const SMALLEST: &str =
    "(smallest|lowest|shortest|lightest|youngest|cheapest|earliest|weakest|least)";
const LARGEST: &str =
    "(largest|biggest|greatest|highest|tallest|longest|heaviest|oldest|latest|strongest|most)";

impl Words<'_> {
    /// "The number of cards is even", "the weights add up to 100" or "the first card has the number 1".
    pub(super) fn condition(self) -> Option<Restriction> {
        const IS: &str = "((is|are) [all|always|also] [a|an]|only (have|has|contain|contains) \
            |(have|has|contain|contains|of) only)";
        const HAS: &str = "(has|have|of|with|contains|shows|holds|weighs|costs) [a|an]";
        if self.has(NO) && !self.has("(not exceed|never exceeds|(no|not) (more|greater|less))") {
            return None;
        }
        let measure = self.measure()?;
        let is_of_all = measure == Measure::Size || self.starts_with("(each|every|all)");
        let (condition, _) = self.read_anywhere(|cursor| {
            let opens_with_size =
                measure == Measure::Size && cursor.position == 0 && cursor.eat("(a|an)");
            let has_verb = opens_with_size || cursor.eat(IS) || is_of_all && cursor.eat(HAS);
            if has_verb && let Some(condition) = cursor.attempt(kind_of_number) {
                return Ok(condition);
            }
            // "The number of cards is n" only names a value.
            require(!matches!(measure, Measure::Values | Measure::Size))?;
            comparison(cursor, has_verb)
        })?;
        Some(Restriction::Holds(measure, condition))
    }

    fn measure(self) -> Option<Measure> {
        const SIZE: &str =
            "(total number of|(an|a) (even|odd|prime) (number|amount) of|(even|odd) (length|size))";
        let is_total = self.starts_with("(the|their|its) (sum|total)") && !self.has("of (a|an)");
        // As in "card 1 has".
        let is_number_one = self.tokens.first().is_some_and(Token::is_prose)
            && match_at("1 (is|has)", self.tokens, 1).is_some();
        if self.has_in_order(&["the (number|size|length) of", "(each|every)"]) {
            Some(Measure::Values)
        } else if self.has("total number of") && self.has("(divisible by|multiple of)") {
            Some(Measure::Sum)
        } else if self.has(SIZE)
            || self.starts_with("[the|its|their] (number of|count|length|size)")
        {
            Some(Measure::Size)
        } else if is_total || self.has("(add|adds|sum|sums) [up] to") || self.has_total_as_verb() {
            Some(Measure::Sum)
        } else if is_number_one || self.starts_with("the (first|leftmost)") {
            Some(Measure::First)
        } else if self.starts_with("the (last|rightmost|final)") {
            Some(Measure::Last)
        } else {
            let is_of_values = self.starts_with("(each|every|all|both|the|their|its|they)")
                || self.has("of (each|every)");
            is_of_values.then_some(Measure::Values)
        }
    }

    /// "The angles total 360".
    fn has_total_as_verb(self) -> bool {
        let amount = tokens_after("(total|totals)", self.tokens).and_then(<[_]>::first);
        amount.is_some_and(|amount| amount.class == Class::Number) && !self.has("in total")
    }

    /// The words seldom say for sure which way the order runs, so the other way is tried too.
    pub(super) fn order(self) -> Option<Restriction> {
        use Structure::{Decreasing, Increasing, NonDecreasing, NonIncreasing};
        if !self.says_ordered()
            || self.has("(not [yet] sorted|subsequence|subarray|subsequences|subarrays)")
        {
            return None;
        }
        let is_strict = self.has("(strictly|increasing|decreasing|than)")
            && !self.has("(non -|never|not|no|at least)");
        let is_falling = if self.has("(non -|never|not)") {
            self.has("(increasing|ascending|increase|grow)")
        } else {
            self.has("(decreasing|descending|decrease|nonincreasing)")
                || self.has_in_order(&[LARGEST, "to", SMALLEST])
        };
        let mut orders = vec![[Increasing, Decreasing], [NonDecreasing, NonIncreasing]];
        if !is_strict {
            orders.remove(0);
        }
        if is_falling {
            orders.iter_mut().for_each(|both_ways| both_ways.reverse());
        }
        Some(Restriction::Ordered(orders.concat()))
    }

    fn says_ordered(self) -> bool {
        const ORDERED: &str = "(sorted|chronological|chronologically|ordered by|in [the] order of \
            |(alphabetical|lexicographic|lexicographical) order|(smallest|largest) first \
            |increasing|decreasing|ascending|descending|nondecreasing|nonincreasing \
            |(increase|decrease|grow|larger|smaller|bigger) from left \
            |(strictly|never|not) (increase|decrease|increases|decreases))";
        const THAN_NEIGHBOUR: &str =
            "(than|as) [that of] the (previous|preceding|next|one before|one after)";
        self.has(ORDERED)
            || self.has(EVERY) && self.has(THAN_NEIGHBOUR)
            || self.has_in_order(&[
                "(than|as) the",
                "(in front of|before|after|behind|above|below) (it|him|her)",
            ])
            || self.has_in_order(&["from", SMALLEST, "to", LARGEST])
            || self.has_in_order(&["from", LARGEST, "to", SMALLEST])
            || self.has_in_order(&[SMALLEST, "first"]) && self.has("(lined up|arranged|listed)")
    }
}

/// The condition that something is this value.
pub fn is_value(value: Expr) -> Expr {
    among(vec![Member::One(value)])
}

/// "even", "prime" or "a multiple of k".
pub fn kind_of_number(cursor: &mut Cursor) -> Parsed<Expr> {
    if cursor.sees("(even|odd|prime|positive|negative|non - (zero|negative)|nonzero)") {
        let condition = value_condition(&cursor.adjectives())?;
        require(!cursor.sees("(-|index|indices|position|positions|though)"))?;
        return Ok(condition);
    }
    require(
        cursor.sees("((multiple|multiples|power|powers) of|divisible by|perfect (square|squares))"),
    )?;
    let condition = value_condition(&cursor.noun()?)?;
    // The one index that it may have is the hole.
    require(condition.free_indices().len() == 1)?;
    Ok(condition)
}

/// "equals 0" or "does not exceed w". `has_verb` says that an "is" has been read already.
fn comparison(cursor: &mut Cursor, has_verb: bool) -> Parsed<Expr> {
    const EQUALS: &str = "(equals|total|totals|(add|adds|sum|sums) [up] to|[always] (has|shows|holds) [the] [number|value])";
    let sign = if cursor.eat("((does|do) not exceed|never exceeds)") {
        Comparison::AtMost
    } else {
        require(has_verb || cursor.eat(EQUALS))?;
        cursor
            .attempt(Cursor::comparison_in_words)
            .unwrap_or(Comparison::Equal)
    };
    if cursor
        .peek()
        .is_some_and(|next| next.class == Class::Literal)
    {
        return cursor.character().map(is_value);
    }
    let value = cursor.amount()?;
    require(value.free_indices().is_empty())?;
    Ok(Expr::compare(subject_hole(), sign, value))
}
