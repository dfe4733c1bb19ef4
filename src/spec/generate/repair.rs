//! Repairs a generated test case that breaks a rule on a sum or a count.
//!
//! The generator makes test inputs from a specification, which describes a contest problem's input in a small language.
//! A long random list almost never has a given sum, or exactly one `S`, and starting again would leave only short
//! lists. So single numbers or characters (*cells*) are changed until the rule holds.
//!
//! Suppose that the items of `[2, 5, 1]` must add up to 10. The *shortfall*, which is the change that the sum needs, is
//! 2. The items are visited in random order, and each takes the allowed value that leaves the smallest shortfall, which
//! may give `[2, 7, 1]`. *Bindings* are the values of the indices, such as `i`, that select an item.

use super::attempt::any_within;
use super::fill::Filler;
use super::limits::{Limits, UNBOUNDED};
use crate::spec::evaluate::{Bindings, Evaluator};
use crate::spec::syntax::{Aggregate, Comparison, Expr, Items, Operator, Place, Spec};
use crate::spec::value::Value;

/// Mending one rule can break another, so all are gone through again.
const ROUNDS: usize = 4;
/// How many random values are tried for a cell, besides those worked out from the shortfall and the rule.
const RANDOM_CANDIDATES: usize = 8;

impl Filler<'_> {
    /// Tries to mend each broken condition that holds a sum or a count. It may fail, so the caller checks the result.
    pub fn repair(&mut self) {
        let model = self.model;
        for _ in 0..ROUNDS {
            let mut was_broken = false;
            for condition in &model.conditions {
                let is_sum = |part: &&Expr| {
                    matches!(part, Expr::Aggregate(Aggregate::Sum | Aggregate::Count, _))
                };
                let sums: Vec<&Expr> = condition
                    .holds
                    .outer_parts()
                    .into_iter()
                    .filter(is_sum)
                    .collect();
                if sums.is_empty() {
                    continue;
                }
                self.effort.forget_aggregates();
                for bindings in self
                    .all_bindings(Bindings::default(), &condition.ranges)
                    .unwrap_or_default()
                {
                    for sum in &sums {
                        if self.evaluator_with(bindings).holds(&condition.holds) == Ok(false) {
                            was_broken = true;
                            self.mend(&condition.holds, sum, bindings);
                            self.effort.forget_aggregates();
                        }
                    }
                }
            }
            if !was_broken {
                return;
            }
        }
    }

    /// Changes the items of one sum in random order, until its shortfall is zero or the items or steps run out.
    fn mend(&mut self, condition: &Expr, sum: &Expr, outer: Bindings) {
        let Expr::Aggregate(_, items) = sum else {
            return;
        };
        let Some(mut shortfall) = self.shortfall(condition, sum, outer) else {
            return;
        };
        let limited = self.values_with_limited_count();
        let mut rows = self.all_bindings(outer, &items.ranges).unwrap_or_default();
        self.rng.shuffle(&mut rows);
        for bindings in rows {
            if shortfall == 0 || self.effort.spend(1).is_err() {
                return;
            }
            shortfall -= self
                .change_item(items, bindings, shortfall, &limited)
                .unwrap_or(0);
        }
    }

    /// The least change of the sum that makes the condition hold.
    fn shortfall(&self, condition: &Expr, sum: &Expr, bindings: Bindings) -> Option<i128> {
        let evaluator = self.evaluator_with(bindings);
        let present = evaluator.integer(sum).ok()?;
        let mut targets = vec![present];
        for part in condition.outer_parts() {
            match part {
                Expr::Compare(terms, _) => {
                    // The sum may be only part of its side, so each gap between two terms is a candidate for the change.
                    let values: Vec<i128> = terms
                        .iter()
                        .filter_map(|term| evaluator.value(term).ok())
                        .map(|value| value.floor())
                        .collect();
                    for gap in values
                        .windows(2)
                        .map(|pair| pair[1].saturating_sub(pair[0]))
                    {
                        targets.extend([present.saturating_add(gap), present.saturating_sub(gap)]);
                    }
                }
                Expr::Binary(Operator::Remainder, _, divisor) => {
                    if let Ok(divisor @ 1..) = evaluator.integer(divisor) {
                        targets
                            .push((present - present.rem_euclid(divisor)).saturating_add(divisor));
                    }
                }
                _ => {}
            }
        }
        let holds_with = |target: &i128| {
            let replaced = condition.map(&|part| (part == sum).then_some(Expr::Integer(*target)));
            let holds = evaluator.holds(&replaced) == Ok(true);
            // The evaluator caches sums by their memory address. `replaced` is about to be freed and its address may be
            // reused, so the cache is cleared.
            self.effort.forget_aggregates();
            holds
        };
        let near = targets
            .into_iter()
            .flat_map(|target| [target, target.saturating_sub(1), target.saturating_add(1)]);
        // The nearest target wins. A sum of positive numbers cannot come down to zero, so targets of zero or less rank
        // last.
        let best = near
            .filter(holds_with)
            .min_by_key(|target| (*target <= 0 && present > 0, target.abs_diff(present)))?;
        best.checked_sub(present)
    }

    /// The values of which a rule allows only so many, and which are therefore no good as replacements.
    fn values_with_limited_count(&self) -> Vec<i128> {
        let mut limited = Vec::new();
        for condition in &self.model.conditions {
            if let Expr::Compare(terms, comparisons) = &condition.holds
                && let [.., Expr::Aggregate(Aggregate::Count, items), _] = &terms[..]
                && matches!(
                    comparisons.last(),
                    Some(Comparison::Equal | Comparison::AtMost | Comparison::Less)
                )
            {
                limited.extend(constants_in(&items.tuple[0]));
            }
        }
        limited
    }

    /// Changes one cell of an item so that the sum comes nearer to its target, and says by how much the sum changed.
    fn change_item(
        &mut self,
        items: &Items,
        bindings: Bindings,
        shortfall: i128,
        limited: &[i128],
    ) -> Option<i128> {
        let spec = self.model.spec;
        let term = &items.tuple[0];
        let share_of = |evaluator: Evaluator| match &items.filter {
            Some(filter) if evaluator.holds(filter) != Ok(true) => Some(0),
            _ => evaluator.integer(term).ok(),
        };
        let before = share_of(self.evaluator_with(bindings))?;
        let place = self
            .rng
            .choice(cells_of_item(spec, items))
            .filter(|place| !self.model.is_size(place.variable, place.subscripts.len()))?;
        let (variable, path) = self.address_of(bindings, place).ok()??;
        let old = self.case.get(variable, &path)?.integer()?;

        self.case.set(variable, &path, Value::Unset);
        let evaluator = Evaluator::new(spec, &self.case, self.effort);
        let limits = Limits::of(self.model, evaluator, variable, &path, false, self.rng);
        let mut best = (old, 0);
        if limits.is_bounded() && limits.low <= limits.high {
            let mut candidates: Vec<i128> = (0..RANDOM_CANDIDATES)
                .map(|_| any_within(&limits, self.rng))
                .collect();
            candidates.sort_by_key(|candidate| limited.contains(candidate));
            candidates.push(old.saturating_add(shortfall).clamp(limits.low, limits.high));
            candidates.extend(
                constants_in(term)
                    .into_iter()
                    .flat_map(|constant| [constant, constant - 1, constant + 1]),
            );
            for candidate in candidates {
                let tried = limits.trying(
                    Evaluator {
                        bindings,
                        ..evaluator
                    },
                    candidate,
                );
                let change = share_of(tried).map_or(0, |after| after.saturating_sub(before));
                if change.abs_diff(shortfall) < shortfall.abs_diff(best.1)
                    && limits.allow(candidate)
                {
                    best = (candidate, change);
                }
            }
        }
        self.case.set(variable, &path, Value::Integer(best.0));
        Some(best.1)
    }
}

/// The numbers that a term compares with. Characters have been turned into their codes by now.
fn constants_in(term: &Expr) -> Vec<i128> {
    let mut constants = Vec::new();
    for part in term.outer_parts() {
        if matches!(part, Expr::Compare(..) | Expr::In(..)) {
            for child in part.children() {
                if let Expr::Integer(constant) = child {
                    constants.push((*constant).clamp(-UNBOUNDED, UNBOUNDED));
                }
            }
        }
    }
    constants
}

/// The cells in the summed term that belong to one item, as `a[i]` does and `k` does not in `a[i] * k`.
fn cells_of_item<'a>(spec: &Spec, items: &'a Items) -> Vec<&'a Place> {
    let mut cells = Vec::new();
    for part in items.tuple[0].outer_parts() {
        if let Expr::Place(place) = part
            && spec.is_cell(place)
            && part.free_indices().iter().any(|index| items.binds(*index))
        {
            cells.push(place);
        }
    }
    cells
}
