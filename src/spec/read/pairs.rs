//! Recognises a formula on every two positions, such as `a_i != a_j (1 <= i < j <= n)`, as saying that a list is
//! distinct.
//!
//! That holds only if the conditions on `i` and `j` take in every two positions of one stretch of the list, and treat
//! both positions alike. `a_i != a_j for j = i + 1` does not, and neither does `if t_i = 1, then a_i != a_j`. Such a
//! formula stays the condition that it is.

use super::cursor::Cursor;
use super::facts::free_indices_of;
use super::indices::{links_in, quantify};
use crate::spec::syntax::{Claim, Comparison, Expr, Function, Items, Range, Rule, Span, Structure};

/// What a formula says of every two items. Both kinds hold the claim that the items are distinct.
pub enum Difference {
    Distinct(Claim),
    /// `(u_i, v_i) != (v_j, u_j)`, which by itself lets a pair occur twice in the same direction.
    NeverReversed(Claim),
}

/// The positions that one of the two indices takes.
struct Side {
    span: Span,
    /// The span that it would have if the sentence gave it no ends.
    whole: Span,
    /// Conditions on this position alone.
    filters: Vec<Expr>,
}

impl Cursor<'_> {
    /// It also recognises `x_i != x_j or y_i != y_j`, which is how `(x_i, y_i) != (x_j, y_j)` is read.
    pub fn as_difference(&self, condition: &Expr) -> Option<Difference> {
        let mut guards = Vec::new();
        let mut inner = condition;
        while let Expr::If(guard, consequence) = inner {
            guards.extend(guard.conjuncts().into_iter().cloned());
            inner = consequence;
        }
        let (left, right) = sides_of_inequalities(inner)?;
        let on_left = free_indices_of(&left);
        let on_right = free_indices_of(&right);
        // Each side must have one index of its own, like `i` and `j`. An index that both share stays free.
        let first = sole_index_not_shared(&on_left, &on_right)?;
        let second = sole_index_not_shared(&on_right, &on_left)?;
        let renamed: Vec<Expr> = right
            .iter()
            .map(|expr| expr.with_index(second, &Expr::Index(first)))
            .collect();
        let is_same = renamed == left;
        let is_reversed = left.len() == 2 && renamed.iter().rev().eq(&left);
        if !is_same && !is_reversed {
            return None;
        }

        let items = self.items_compared(left, first, second, &guards)?;
        let claim = Claim::structure(Structure::Distinct, None, vec![items]);
        Some(if is_same {
            Difference::Distinct(claim)
        } else {
            Difference::NeverReversed(claim)
        })
    }

    /// The list of which the indices take in every two items, if there is one. `tuple` is written with `first`.
    fn items_compared(
        &self,
        tuple: Vec<Expr>,
        first: char,
        second: char,
        guards: &[Expr],
    ) -> Option<Items> {
        let has = |condition: &Expr, index| condition.free_indices().contains(&index);
        let mut conditions = links_in(&self.scope);
        conditions.retain(|link| has(link, first) || has(link, second));
        conditions.extend(links_in(guards));
        let (on_both, on_one): (Vec<Expr>, Vec<Expr>) = conditions
            .into_iter()
            .partition(|condition| has(condition, first) && has(condition, second));

        // The conditions of each side are written with `first`, so that the sides can be compared.
        let side_without = |other| {
            let own = on_one.iter().filter(|condition| !has(condition, other));
            let own = own.map(|condition| condition.with_index(second, &Expr::Index(first)));
            self.side(&tuple, first, own.collect())
        };
        let one = side_without(second)?;
        let other = side_without(first)?;
        let span = match order_of(first, second, &on_both)? {
            Comparison::Less => span_of_ordered(&one, &other)?,
            Comparison::Greater => span_of_ordered(&other, &one)?,
            _ => (one.span == other.span).then(|| one.span.clone())?,
        };
        let filters = filters_of_both(&tuple, first, one.filters, other.filters)?;
        Some(Items {
            tuple,
            ranges: vec![Range { index: first, span }],
            filter: (!filters.is_empty()).then(|| Expr::all(filters)),
        })
    }

    fn side(&self, tuple: &[Expr], index: char, conditions: Vec<Expr>) -> Option<Side> {
        let (scope, mut filters): (Vec<Expr>, Vec<Expr>) =
            conditions.into_iter().partition(|condition| {
                matches!(condition, Expr::Compare(terms, _) if terms.contains(&Expr::Index(index)))
            });
        // Naming every index makes `quantify` return each condition that is no end of the span.
        let mut indices = free_indices_of(tuple);
        indices.retain(|other| *other != index);
        indices.push(index);
        let exprs: Vec<&Expr> = tuple.iter().collect();
        let quantified = |scope| quantify(&self.names.spec, &indices, &exprs, scope).ok();
        let span_in = |ranges: Vec<Range>| {
            let own = ranges.into_iter().find(|range| range.index == index);
            own.map(|range| range.span)
        };
        let stated = quantified(&scope)?;
        filters.extend(stated.guards);
        Some(Side {
            span: span_in(stated.ranges)?,
            whole: span_in(quantified(&[])?.ranges)?,
            filters,
        })
    }
}

/// The rule that the pairs of a distinct list differ whatever their order, so each is listed as (smaller, larger).
pub fn in_either_direction(distinct: &Rule) -> Rule {
    let mut rule = distinct.clone();
    if let Claim::Structure { lists, .. } = &mut rule.claim {
        for items in lists {
            let ends = [Function::Min, Function::Max];
            items.tuple = ends.map(|end| Expr::Call(end, items.tuple.clone())).into();
        }
    }
    rule
}

/// How `first` compares with `second`. `None` if a condition does more than keep the two apart or in order.
fn order_of(first: char, second: char, conditions: &[Expr]) -> Option<Comparison> {
    let mut order = Comparison::Unequal;
    for condition in conditions {
        let Expr::Compare(terms, signs) = condition else {
            return None;
        };
        let sign = match terms[..] {
            [Expr::Index(one), Expr::Index(_)] if one == first => signs[0],
            [Expr::Index(one), Expr::Index(_)] if one == second => signs[0].reversed(),
            _ => return None,
        };
        match sign {
            Comparison::Unequal => {}
            Comparison::Less | Comparison::Greater => order = sign,
            _ => return None,
        }
    }
    Some(order)
}

/// In `1 <= i < j <= n` neither index reaches every position, but the two together do. `None` if they leave out some
/// pairs, as in `i <= k` and `i < j <= n`.
fn span_of_ordered(earlier: &Side, later: &Side) -> Option<Span> {
    let first = &earlier.span.first;
    let last = &later.span.last;
    let starts_in_time =
        [&later.whole.first, first, &first.clone().plus(1)].contains(&&later.span.first);
    let goes_far_enough =
        [&earlier.whole.last, last, &last.clone().plus(-1)].contains(&&earlier.span.last);
    (starts_in_time && goes_far_enough).then(|| Span {
        first: first.clone(),
        last: last.clone(),
    })
}

/// The conditions that select the distinct items. One that only a single side has will do only if it is about the
/// compared values themselves, as `a_i > 0` is, because an equal item then meets it too.
fn filters_of_both(
    tuple: &[Expr],
    index: char,
    one: Vec<Expr>,
    other: Vec<Expr>,
) -> Option<Vec<Expr>> {
    let mut filters = Vec::new();
    for filter in one.iter().chain(&other) {
        let rest = filter.map(&|part| tuple.contains(part).then_some(Expr::Integer(0)));
        let is_about_values = !rest.free_indices().contains(&index);
        let is_on_both = one.contains(filter) && other.contains(filter);
        if !is_about_values && !is_on_both {
            return None;
        }
        if !filters.contains(filter) {
            filters.push(filter.clone());
        }
    }
    Some(filters)
}

/// The index that is in `side` and not in `other_side`, if there is exactly one such index.
fn sole_index_not_shared(side: &[char], other_side: &[char]) -> Option<char> {
    let mut unshared = side.to_vec();
    unshared.retain(|index| !other_side.contains(index));
    match unshared[..] {
        [index] => Some(index),
        _ => None,
    }
}

/// Splits `a != b or c != d` into its left sides `[a, c]` and its right sides `[b, d]`. `None` for any other condition.
fn sides_of_inequalities(condition: &Expr) -> Option<(Vec<Expr>, Vec<Expr>)> {
    let alternatives = match condition {
        Expr::Or(parts) => parts.iter().collect(),
        single => vec![single],
    };
    let mut left = Vec::new();
    let mut right = Vec::new();
    for alternative in alternatives {
        match alternative {
            Expr::Compare(terms, signs) if signs[..] == [Comparison::Unequal] => {
                left.push(terms[0].clone());
                right.push(terms[1].clone());
            }
            _ => return None,
        }
    }
    Some((left, right))
}
