//! Chooses one number or one length: the plan and the style propose, and the limits decide.

use fastrand::Rng;

use super::fill::{Failure, Filled, Filler};
use super::limits::{Limits, UNBOUNDED, bind};
use super::model::Model;
use super::odometer::Odometer;
use super::plan::{Pattern, Plan, Proportions, Values};
use super::style::{Spot, Style};
use super::used::Used;
use crate::spec::evaluate::Evaluator;
use crate::spec::number::{gcd, power_at_most};
use crate::spec::syntax::{Expr, Function, Operator, VariableId};
use crate::spec::value::{TestCase, Value};

const TRIES: usize = 12;
/// How far from a proposal a value that meets a rule of parity or primality is looked for.
const WALK: i128 = 120;
/// For a list whose length only follows from its items being distinct or having a bounded sum.
const MOST_IMPLIED_LENGTH: i128 = 100_000;
/// The first size of a plan that leaves the room to the rows.
const FEW_ROWS: i128 = 3;

/// A rule of distinctness that the cell is under.
struct Uniqueness<'a> {
    rule: usize,
    /// Values for which this does not hold may repeat.
    filter: Option<(&'a Expr, Evaluator<'a>)>,
}

/// One try at one cell.
struct Attempt<'a, 'b> {
    number: usize,
    plan: &'b Plan<'b>,
    limits: &'b Limits<'a>,
    spot: Spot<'b>,
    /// About how many cells the level has.
    count: i128,
    salt: usize,
}

impl Filler<'_> {
    pub fn pattern(&mut self) -> Pattern {
        self.plan.pattern.unwrap_or_else(|| Pattern::pick(self.rng))
    }

    pub fn choose(&mut self, variable: VariableId, path: &[usize], must: bool) -> Filled<i128> {
        let model = self.model;
        let plan = self.plan;
        let declared = &model.spec.variables[variable];
        let is_cell = path.len() == declared.depth();
        let is_size = model.is_size(variable, path.len());
        let count = self.count_at(variable, path).max(1) as i128;
        let evaluator = Evaluator::new(model.spec, &self.case, self.effort);
        let uniqueness = uniqueness_of(model, evaluator, variable, path, &mut self.used);
        let last_index = match path.last() {
            Some(index) if is_cell => *index,
            _ => 0,
        };
        let column = model.column(variable, last_index);
        let (position, list) = position_in_list(model, &self.case, variable, path);
        let copied = match copy_of_example(plan, variable, path) {
            Some(value) if self.rng.f32() >= self.change_rate => Some(value),
            _ => None,
        };
        let shares_room =
            must || plan.proportions == Proportions::Square && (is_size || path.is_empty());

        for number in 0..TRIES {
            let mut limits = Limits::of(model, evaluator, variable, path, shares_room, self.rng);
            self.keep_within_budgets(&mut limits, variable, path, count);
            if is_size
                && must
                && limits.high == UNBOUNDED
                && !(model.distinct.is_empty() && model.budgets.is_empty())
            {
                limits.high = limits.low + MOST_IMPLIED_LENGTH;
            }
            if limits.low > limits.high {
                continue;
            }
            if !limits.is_bounded() {
                return Err(Failure::Unbounded(variable));
            }

            let size_limit = self.size_limit(path, count);
            let earlier = self.earlier.of_kind(declared.kind);
            let style = self
                .styles
                .entry(column)
                .or_insert_with(|| Style::new(plan, declared.depth() == 0, self.rng));
            let spot = Spot {
                low: limits.low,
                high: limits.high,
                position: position as i128,
                length: list.len() as i128,
                must_differ: uniqueness.is_some(),
                opposite: list.iter().nth_back(position).and_then(Value::integer),
                earlier,
            };
            let attempt = Attempt {
                number,
                plan,
                limits: &limits,
                spot,
                count,
                salt: self.salt,
            };
            let proposal = match (copied, &mut self.odometer) {
                _ if limits.low == limits.high => limits.low,
                (Some(copied), _) if number == 0 => copied,
                (_, Some(odometer)) if number == 0 => attempt.listed(odometer, is_size),
                _ if is_size && limits.choices.is_none() => attempt.size(size_limit, self.rng),
                // The last free values of an interval's ends only fit in one order.
                _ if limits.is_interval_start
                    && self.row_failures % 3 == 2
                    && attempt.spot.must_differ =>
                {
                    limits.low
                }
                _ => match model.orders.get(&column) {
                    Some(order) => style.in_order(&attempt.spot, *order, self.rng),
                    None => attempt.styled(style, self.rng),
                },
            };

            let used = uniqueness
                .as_ref()
                .map(|uniqueness| (uniqueness, &self.used[uniqueness.rule]));
            let Some(value) = allowed_near(proposal, &limits, used, number > 0) else {
                continue;
            };
            if is_cell {
                style.record(value);
                earlier.push(value);
            }
            if let Some(uniqueness) = uniqueness
                .as_ref()
                .filter(|uniqueness| uniqueness.applies_to(value, &limits))
            {
                self.used[uniqueness.rule].take(value);
                self.taken_by_row.push((uniqueness.rule, value));
            }
            for budget in &model.level(variable, path.len()).budgets {
                let (amount, cells) = &mut self.spent[*budget];
                *amount += value.abs();
                *cells += 1;
            }
            self.has_chosen_a_size |= is_size;
            return Ok(value);
        }
        Err(Failure::Stuck)
    }

    /// The largest size that the plan wants here, and that leaves room for the other lists of the level.
    fn size_limit(&self, path: &[usize], count: i128) -> i128 {
        if self.plan.proportions == Proportions::Wide
            && !self.has_chosen_a_size
            && self.model.has_long_rows()
        {
            return FEW_ROWS;
        }
        if path.is_empty() {
            return self.plan.size;
        }
        self.plan.size.min(self.room as i128 * 3 / 4 / count).max(1)
    }

    /// Gives the cell its share of what is left of each sum that it counts in.
    fn keep_within_budgets(
        &self,
        limits: &mut Limits,
        variable: VariableId,
        path: &[usize],
        count: i128,
    ) {
        for number in &self.model.level(variable, path.len()).budgets {
            let budget = &self.model.budgets[*number];
            let Ok(most) = self.evaluator().value(&budget.most) else {
                continue;
            };
            if limits.low < 0 && !budget.is_of_absolute_values {
                continue;
            }
            let (amount, cells) = self.spent[*number];
            let left = (most.floor().min(UNBOUNDED) - amount).max(0);
            let cells_left = (count * budget.sharers - cells).max(1);
            let least = limits.low.max(0);
            // Random values are half of their bound on average, so their bound is twice the fair share.
            let is_even = self.plan.is_full() && self.model.is_size(variable, path.len())
                || self.plan.values == Values::High;
            let share = if is_even {
                left / cells_left
            } else {
                2 * left / cells_left
            };
            let share = share
                .min(left.saturating_sub(least.saturating_mul(cells_left - 1)))
                .max(least);
            limits.high = limits.high.min(share);
            limits.low = limits.low.max(-share);
        }
    }
}

impl Attempt<'_, '_> {
    fn listed(&self, odometer: &mut Odometer, is_size: bool) -> i128 {
        let Limits { low, high, .. } = *self.limits;
        match &self.limits.choices {
            Some(runs) => member_at(runs, odometer.pick(0, member_count(runs) - 1)),
            None if is_size => odometer.pick(low, high.min(low + self.plan.size)),
            None => odometer.pick(low, high),
        }
    }

    fn size(&self, limit: i128, rng: &mut Rng) -> i128 {
        let Limits { low, high, .. } = *self.limits;
        // Where the least size is above the limit, sizes still vary a little.
        let most = high.min(if low < limit {
            limit
        } else {
            low + limit.min(low / 2 + 2)
        });
        if self.plan.is_full() && self.number < 2 {
            return most;
        }
        rng.i128(low..=most).max(rng.i128(low..=most))
    }

    fn styled(&self, style: &mut Style, rng: &mut Rng) -> i128 {
        let Limits { low, high, .. } = *self.limits;
        if style.values == Values::Spanning && self.number == 0 {
            let margin = rng.i128(0..=(high - low) / 16);
            if self.limits.is_interval_start {
                return low + margin;
            }
            if self.limits.is_interval_end {
                return high - margin;
            }
        }
        if let Some(next) = style
            .follow(&self.spot, rng)
            .filter(|next| self.number == 0 && self.limits.allow(*next))
        {
            return next;
        }
        if let Some(runs) = &self.limits.choices {
            let count = member_count(runs);
            // Every character of a short alphabet has a meaning, and most letters of a long one are alike.
            let position = match style.values {
                Values::Low(width) if self.number < 2 && (count > 6 || width == 1) => {
                    rng.i128(0..=width.min(count - 1))
                }
                _ => rng.i128(0..count),
            };
            return member_at(runs, (position + self.salt as i128) % count);
        }
        match style.values {
            _ if self.number > 3 && self.number.is_multiple_of(2) => rng.i128(low..=high),
            Values::Low(width) if self.spot.must_differ => {
                Values::Low(width.max(self.count)).draw(low, high, rng)
            }
            values => values.draw(low, high, rng),
        }
    }
}

fn member_count(runs: &[(i128, i128)]) -> i128 {
    runs.iter().map(|(first, last)| last - first + 1).sum()
}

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

/// The list along which patterns run, and the cell's position in it. In a table that is a column, and not a row.
fn position_in_list<'a>(
    model: &Model,
    case: &'a TestCase,
    variable: VariableId,
    path: &[usize],
) -> (usize, &'a [Value]) {
    let depth = if model.is_table(variable) {
        0
    } else {
        path.len().saturating_sub(1)
    };
    match (path.get(depth), case.get(variable, &path[..depth])) {
        (Some(position), Some(list)) => (*position, list.items()),
        _ => (0, &[]),
    }
}

fn copy_of_example(plan: &Plan, variable: VariableId, path: &[usize]) -> Option<i128> {
    match plan.example?.get(variable, path)? {
        Value::List(list) => Some(list.items.len() as i128),
        other => other.integer(),
    }
}

fn uniqueness_of<'a>(
    model: &'a Model,
    evaluator: Evaluator<'a>,
    variable: VariableId,
    path: &[usize],
    used: &mut [Used],
) -> Option<Uniqueness<'a>> {
    for (rule, distinct) in model.distinct.iter().enumerate() {
        for items in &distinct.lists {
            if let [Expr::Place(place)] = &items.tuple[..]
                && place.variable == variable
                && place.subscripts.len() == path.len()
                && model.spec.is_cell(place)
                && let Some(bound) = bind(evaluator, place, path)
            {
                let scope: Vec<_> = distinct
                    .ranges
                    .iter()
                    .map(|range| bound.bindings.get(range.index))
                    .collect();
                if used[rule].scope != scope {
                    used[rule] = Used::default();
                    used[rule].scope = scope;
                }
                return Some(Uniqueness {
                    rule,
                    filter: items.filter.as_ref().map(|filter| (filter, bound)),
                });
            }
        }
    }
    None
}

impl<'a> Uniqueness<'a> {
    fn applies_to(&self, value: i128, limits: &Limits<'a>) -> bool {
        self.filter.is_none_or(|(filter, evaluator)| {
            limits.trying(evaluator, value).holds(filter) != Ok(false)
        })
    }
}

/// The proposal if it is allowed, or else a value near it. Only with `may_search` is it looked for in earnest.
fn allowed_near<'a>(
    proposal: i128,
    limits: &Limits<'a>,
    used: Option<(&Uniqueness<'a>, &Used)>,
    may_search: bool,
) -> Option<i128> {
    let accept = |value: i128| {
        let value = match used {
            Some((uniqueness, used)) if uniqueness.applies_to(value, limits) => {
                let above = used.free_from(value);
                if above <= limits.high {
                    above
                } else {
                    used.free_up_to(value)
                }
            }
            _ => value,
        };
        limits.allow(value).then_some(value)
    };
    if let Some(value) = accept(proposal) {
        return Some(value);
    }
    if !may_search {
        return None;
    }
    let steps = (1..=WALK).flat_map(|step| [proposal - step, proposal + step]);
    rounded_to_fit(proposal, limits)
        .into_iter()
        .chain(steps)
        .find_map(accept)
}

/// The squares, powers, multiples and divisors near a proposal, as far as the cell's conditions speak of such.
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
