//! One try at the value of one cell: a *proposal* from the plan and the style, and then an allowed value near it.
//!
//! For example, take `1 <= a[i] <= 9` with distinct items, where the first item is 4. A style that repeats values
//! proposes 4 again. That value is taken, so the cell gets the next free one, which is 5.

use fastrand::Rng;

use super::limits::{Limits, UNBOUNDED};
use super::model::{Column, Model};
use super::odometer::Odometer;
use super::plan::{Pattern, Plan, Proportions, Values, is_usual};
use super::style::{Spot, Style};
use super::used::Used;
use crate::spec::evaluate::{Bindings, Evaluator};
use crate::spec::number::{gcd, power_at_most};
use crate::spec::syntax::{Expr, Function, Operator, VariableId};

/// How far from a proposal a value that meets a rule of parity or primality is looked for.
const SEARCH_DISTANCE: i128 = 120;
/// An extent with no higher bound than this counts things that a program keeps, such as vertices, and is chosen as a size is.
const MOST_COUNTED: i128 = 1_000_000;
/// How far a size may exceed even a minimum of 0 or 1, where half of the minimum would allow no choice.
const LEAST_HEADROOM: i128 = 2;
/// This many tries keep to the plan's largest size or small alphabet. Later ones vary, in case that was the obstacle.
const TRIES_AS_PLANNED: usize = 2;
/// After this many failures, every second try draws from the whole range instead of following the style.
const LAST_NARROW_TRY: usize = 3;
/// A set with at most this many members is taken to be one in which each member has its own meaning.
const SHORT_ALPHABET: i128 = 6;
/// An interval that should cover nearly everything leaves out at most the range divided by this at each end.
const SPANNING_MARGIN_DIVISOR: i128 = 16;

/// A rule of distinctness that the cell is under.
pub struct Uniqueness<'a> {
    pub rule: usize,
    /// Values for which this does not hold may repeat.
    pub filter: Option<&'a Expr>,
    /// The values of the filter's indices at this cell.
    pub bindings: Bindings,
}

/// What is known about the cell before the first try, and holds for every try.
pub struct Cell<'a> {
    pub variable: VariableId,
    pub path: &'a [usize],
    pub is_size: bool,
    /// The cell cannot wait for others to be filled.
    pub is_forced: bool,
    /// A bound that the cell shares with unset cells is divided among them.
    pub shares_room: bool,
    /// About how many cells the level has.
    pub count: i128,
    pub column: Column,
    pub uniqueness: Option<Uniqueness<'a>>,
    /// The value at the same place in the statement's example, if the first try is to copy it.
    pub copied: Option<i128>,
}

/// One try at one cell.
pub struct Attempt<'a, 'b> {
    pub cell: &'b Cell<'b>,
    /// How many tries at this cell have failed already.
    pub failures: usize,
    /// How many times the cell's row has failed already.
    pub row_failures: usize,
    pub plan: &'b Plan<'b>,
    pub limits: &'b Limits<'a>,
    pub spot: Spot<'b>,
    /// The largest size that the plan wants here.
    pub size_limit: i128,
    /// An offset into sets of allowed values, so that test cases favour different members.
    pub salt: usize,
}

impl<'a> Attempt<'a, '_> {
    /// The value that the plan and the style would like the cell to have. The limits may not allow it.
    pub fn propose(
        &self,
        model: &Model,
        style: &mut Style,
        odometer: Option<&mut Odometer>,
        rng: &mut Rng,
    ) -> i128 {
        if self.limits.low == self.limits.high {
            return self.limits.low;
        }
        if self.failures == 0 {
            if let Some(copied) = self.cell.copied {
                return copied;
            }
            if let Some(odometer) = odometer {
                return self.next_in_enumeration(odometer);
            }
        }
        if self.cell.is_size && self.limits.choices.is_none() {
            return self.size(rng);
        }
        if self.plan.is_full() && self.failures == 0 {
            let is_extent = model.is_extent(self.cell.variable);
            let counts_things = is_extent && self.limits.high <= MOST_COUNTED;
            if counts_things || model.makes_room(self.cell.variable) {
                return self.size(rng);
            }
            if is_extent && self.plan.values == Values::Spanning {
                return self.limits.high;
            }
        }
        if self.should_start_interval_lowest() {
            return self.limits.low;
        }
        if let Some(end) = self.end_of_chain(model) {
            return end;
        }
        match model.orders.get(&self.cell.column) {
            Some(order) => style.in_order(&self.spot, *order, rng),
            None => self.styled(style, rng),
        }
    }

    fn is_first_try(&self) -> bool {
        self.failures + self.row_failures == 0
    }

    /// Where rows are to form a path, the first end of each edge counts up, and the second is one further.
    fn end_of_chain(&self, model: &Model) -> Option<i128> {
        let [first, second] = model.edge_ends?;
        let end = match self.cell.column {
            _ if self.plan.pattern != Some(Pattern::Chained) || !self.is_first_try() => {
                return None;
            }
            column if column == first => self.limits.low + self.spot.position,
            column if column == second => self.spot.earlier.last()? + 1,
            _ => return None,
        };
        Some(end).filter(|end| self.limits.allow(*end))
    }

    /// The proposal, or the next unused value, if the limits allow it. Failing that, and only after the first try,
    /// rounded values and then neighbours on both sides are tried.
    pub fn allowed_near(
        &self,
        proposal: i128,
        evaluator: Evaluator<'a>,
        used: &[Used],
    ) -> Option<i128> {
        let accept = |value: i128| {
            let value = self.nearest_unused(value, evaluator, used);
            self.limits.allow(value).then_some(value)
        };
        if let Some(value) = accept(proposal) {
            return Some(value);
        }
        if self.failures == 0 || self.is_every_value_taken(used) {
            return None;
        }
        let steps = (1..=SEARCH_DISTANCE).flat_map(|step| [proposal - step, proposal + step]);
        rounded_to_fit(proposal, self.limits)
            .into_iter()
            .chain(steps)
            .find_map(accept)
    }

    fn is_every_value_taken(&self, used: &[Used]) -> bool {
        self.cell.uniqueness.as_ref().is_some_and(|uniqueness| {
            uniqueness.filter.is_none()
                && used[uniqueness.rule].free_from(self.limits.low) > self.limits.high
        })
    }

    /// The value itself if it may repeat or is free. Otherwise the next free one above it, or else the next below it.
    fn nearest_unused(&self, value: i128, evaluator: Evaluator<'a>, used: &[Used]) -> i128 {
        let Some(rule) = self.rule_against_repeating(value, evaluator) else {
            return value;
        };
        let above = used[rule].free_from(value);
        if above <= self.limits.high {
            above
        } else {
            used[rule].free_up_to(value)
        }
    }

    /// The cell's rule of distinctness, unless it has none or the rule's filter exempts this value.
    pub fn rule_against_repeating(&self, value: i128, evaluator: Evaluator<'a>) -> Option<usize> {
        let uniqueness = self.cell.uniqueness.as_ref()?;
        if let Some(filter) = uniqueness.filter {
            let at_cell = Evaluator {
                bindings: uniqueness.bindings,
                ..evaluator
            };
            if self.limits.trying(at_cell, value).holds(filter) == Ok(false) {
                return None;
            }
        }
        Some(uniqueness.rule)
    }

    /// When the ends of intervals must all differ, the last free values fit in only one order. So after every third
    /// failure of a row, the interval starts as low as it can, which leaves the most values for its end.
    fn should_start_interval_lowest(&self) -> bool {
        self.limits.is_interval_start && self.row_failures % 3 == 2 && self.spot.must_differ
    }

    /// Proposes the value that the odometer has reached, when all the smallest test cases are being listed.
    fn next_in_enumeration(&self, odometer: &mut Odometer) -> i128 {
        let Limits { low, high, .. } = *self.limits;
        match &self.limits.choices {
            Some(runs) => member_at(runs, odometer.pick(0, member_count(runs) - 1)),
            None if self.cell.is_size => odometer.pick(low, high.min(low + self.plan.size)),
            None => odometer.pick(low, high),
        }
    }

    /// Proposes a size: the planned one for a large input, and otherwise the larger of two draws, which favours long lists.
    fn size(&self, rng: &mut Rng) -> i128 {
        let Limits { low, high, .. } = *self.limits;
        let most = high.min(largest_wanted_size(low, self.size_limit));
        if self.plan.is_full() && self.failures < TRIES_AS_PLANNED {
            let Cell { variable, path, .. } = *self.cell;
            return match (self.plan.mix, self.plan.short) {
                (Some(mix), _) => mix.size(variable, path.len(), low, most),
                (_, Some((short, shortness))) if short == variable && path.is_empty() => {
                    shortness.of(low, most)
                }
                _ if self.plan.proportions == Proportions::Ragged && !path.is_empty() => {
                    rng.i128(low..=most)
                }
                _ => most,
            };
        }
        rng.i128(low..=most).max(rng.i128(low..=most))
    }

    /// Proposes what the style's pattern asks for if that is allowed, and otherwise a random value of the style's kind.
    fn styled(&self, style: &mut Style, rng: &mut Rng) -> i128 {
        let Limits { low, high, .. } = *self.limits;
        if style.values == Values::Spanning && self.failures == 0 {
            let margin = rng.i128(0..=(high - low) / SPANNING_MARGIN_DIVISOR);
            if self.limits.is_interval_start {
                return low + margin;
            }
            if self.limits.is_interval_end {
                return high - margin;
            }
        }
        if let Some(next) = style
            .follow(&self.spot, rng)
            .filter(|next| self.failures == 0 && self.limits.allow(*next))
        {
            return next;
        }
        let mut own_rng = style.rng_for_first_value();
        let rng = own_rng.as_mut().unwrap_or(rng);
        if let Some(runs) = &self.limits.choices {
            let count = member_count(runs);
            // Each character of a short alphabet such as `.#SG` has its own meaning, so all are used. The letters of a
            // long one are interchangeable, so a few are used, which makes them repeat.
            let position = match style.values {
                Values::Low(width)
                    if self.failures < TRIES_AS_PLANNED
                        && (count > SHORT_ALPHABET || width == 1) =>
                {
                    rng.i128(0..=width.min(count - 1))
                }
                Values::Skewed if self.failures == 0 && is_usual(rng) => 0,
                _ => rng.i128(0..count),
            };
            return member_at(runs, (position + self.salt as i128) % count);
        }
        match style.values {
            // Variables with the same bound then have the same value too.
            Values::High if self.plan.pattern == Some(Pattern::Equal) && self.is_first_try() => {
                high
            }
            _ if self.failures > LAST_NARROW_TRY && self.failures.is_multiple_of(2) => {
                rng.i128(low..=high)
            }
            Values::Low(width) if self.spot.must_differ => {
                Values::Low(width.max(self.cell.count)).draw(low, high, rng)
            }
            values => values.draw(low, high, rng),
        }
    }
}

/// The plan's limit on a size. If the rules demand at least that much, it is about half as much again as their minimum,
/// so that sizes still vary.
fn largest_wanted_size(minimum: i128, limit: i128) -> i128 {
    if minimum < limit {
        return limit;
    }
    let headroom = minimum / 2 + LEAST_HEADROOM;
    minimum + headroom.min(limit)
}

/// How many values a set has. The set is given as runs of consecutive values, each from its first to its last.
fn member_count(runs: &[(i128, i128)]) -> i128 {
    runs.iter().map(|(first, last)| last - first + 1).sum()
}

/// The member at a position from 0 in a set that is given as runs of consecutive values.
fn member_at(runs: &[(i128, i128)], mut position: i128) -> i128 {
    for (first, last) in runs {
        if first + position <= *last {
            return first + position;
        }
        position -= last - first + 1;
    }
    position
}

/// A random value that the bounds and the choices allow. There must be one.
pub fn any_within(limits: &Limits, rng: &mut Rng) -> i128 {
    match &limits.choices {
        Some(runs) => member_at(runs, rng.i128(0..member_count(runs))),
        None => rng.i128(limits.low..=limits.high),
    }
}

/// Candidates near the proposal for conditions that few numbers meet. For `x % 7 == 0` and the proposal 10, they are 7
/// and 14. Squares, powers and divisors are handled likewise.
fn rounded_to_fit(proposal: i128, limits: &Limits) -> Vec<i128> {
    let mut rounded = Vec::new();
    for (condition, evaluator) in &limits.unsettled {
        for part in condition.holds.outer_parts() {
            match part {
                Expr::Call(Function::IsSquare, _) => {
                    let root = proposal.max(0).isqrt();
                    rounded.extend([root * root, (root + 1) * (root + 1)]);
                }
                Expr::Call(Function::IsPower, arguments) => {
                    let base = evaluator.integer(&arguments[1]).unwrap_or(2);
                    if let Some(power) = power_at_most(proposal.max(1), base) {
                        rounded.extend([power, power.saturating_mul(base)]);
                    }
                }
                Expr::Binary(Operator::Remainder, dividend, divisor) => {
                    match (evaluator.integer(dividend), evaluator.integer(divisor)) {
                        (_, Ok(divisor @ 1..)) => {
                            let multiple = proposal - proposal.rem_euclid(divisor);
                            rounded.extend([multiple, multiple.saturating_add(divisor)]);
                        }
                        (Ok(dividend), _) => rounded.push(gcd(dividend, proposal)),
                        _ => {}
                    }
                }
                _ => {}
            }
        }
    }
    rounded.retain(|value| value.abs() < UNBOUNDED);
    rounded
}
