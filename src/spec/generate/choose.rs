//! Chooses the value of one cell of a test case that is being generated.
//!
//! The generator makes test inputs from a specification, which describes a contest problem's input in a small language.
//! A *cell* is one number, character or list length in a test case. Its *path* holds its position from 0 in each
//! enclosing list, so the third number in the first row of a grid has the path `[0, 2]`. A *size* is a length, or a
//! number such as `n` that decides one. A *level* is all cells of one variable whose paths are equally long. A *budget*
//! is a bound on a sum of cells.
//!
//! [`Filler::choose`] works in four steps. It finds the [`Limits`], which are the values that the rules still allow. It
//! gets a *proposal* from the [`Plan`] (the kind of input that is wanted) and the [`Style`] (the pattern that this
//! variable follows). It moves the proposal to an allowed value nearby. Then it records the value, so that later cells
//! take it into account.
//!
//! For example, take `1 <= a[i] <= 9` with distinct items, where the first item is 4. A style that repeats values
//! proposes 4 again. That value is taken, so the cell gets the next free one, which is 5.

use fastrand::Rng;

use super::fill::{Failure, Filled, Filler};
use super::limits::{Limits, UNBOUNDED, bind};
use super::model::{Column, Model};
use super::odometer::Odometer;
use super::plan::{Pattern, Plan, Proportions, Values, is_usual};
use super::style::{Spot, Style};
use super::used::Used;
use crate::spec::evaluate::{Bindings, Evaluator};
use crate::spec::number::{gcd, power_at_most};
use crate::spec::syntax::{Expr, Function, Operator, VariableId};
use crate::spec::value::{TestCase, Value};

/// How many proposals are made for one cell before it counts as stuck.
const TRIES: usize = 12;
/// How far from a proposal a value that meets a rule of parity or primality is looked for.
const SEARCH_DISTANCE: i128 = 120;
/// How far a length may exceed its minimum when only distinct items or a bounded sum limit it.
const MOST_IMPLIED_LENGTH: i128 = 100_000;
/// An extent with no higher bound than this counts things that a program keeps, such as vertices, and is chosen as a size is.
const MOST_COUNTED: i128 = 1_000_000;
/// How far a size may exceed even a minimum of 0 or 1, where half of the minimum would allow no choice.
const LEAST_HEADROOM: i128 = 2;
/// The limit on the first size when the plan asks for a few long rows.
const FEW_ROWS: i128 = 3;
/// This many tries keep to the plan's largest size or small alphabet. Later ones vary, in case that was the obstacle.
const TRIES_AS_PLANNED: usize = 2;
/// After this many failures, every second try draws from the whole range instead of following the style.
const LAST_NARROW_TRY: usize = 3;
/// A set with at most this many members is taken to be one in which each member has its own meaning.
const SHORT_ALPHABET: i128 = 6;
/// An interval that should cover nearly everything leaves out at most the range divided by this at each end.
const SPANNING_MARGIN_DIVISOR: i128 = 16;

/// A rule of distinctness that the cell is under.
struct Uniqueness<'a> {
    rule: usize,
    /// Values for which this does not hold may repeat.
    filter: Option<&'a Expr>,
    /// The values of the filter's indices at this cell.
    bindings: Bindings,
}

/// What is known about the cell before the first try, and holds for every try.
struct Cell<'a> {
    variable: VariableId,
    path: &'a [usize],
    is_size: bool,
    /// The cell cannot wait for others to be filled.
    is_forced: bool,
    /// A bound that the cell shares with unset cells is divided among them.
    shares_room: bool,
    /// About how many cells the level has.
    count: i128,
    column: Column,
    uniqueness: Option<Uniqueness<'a>>,
    /// The value at the same place in the statement's example, if the first try is to copy it.
    copied: Option<i128>,
}

/// One try at one cell.
struct Attempt<'a, 'b> {
    cell: &'b Cell<'b>,
    /// How many tries at this cell have failed already.
    failures: usize,
    /// How many times the cell's row has failed already.
    row_failures: usize,
    plan: &'b Plan<'b>,
    limits: &'b Limits<'a>,
    spot: Spot<'b>,
    /// The largest size that the plan wants here.
    size_limit: i128,
    /// An offset into sets of allowed values, so that test cases favour different members.
    salt: usize,
}

impl<'a> Filler<'a> {
    /// The pattern that the plan asks of the variable, or a random one if it names none.
    pub fn pattern_of(&mut self, variable: VariableId) -> Pattern {
        let of_mix = self
            .plan
            .mix
            .map(|mix| mix.wish((variable, 0), false, 0).pattern);
        let planned = of_mix.or(self.plan.pattern);
        planned.unwrap_or_else(|| Pattern::pick(self.rng))
    }

    /// Chooses the number or length at `path`, which the caller then stores.
    ///
    /// `is_forced` means that the cell cannot wait for others to be filled. A bound that it shares with unset cells is
    /// then divided among them, and a size with no stated upper bound may be given one.
    pub fn choose(
        &mut self,
        variable: VariableId,
        path: &[usize],
        is_forced: bool,
    ) -> Filled<i128> {
        let cell = self.prepare_cell(variable, path, is_forced);
        for failures in 0..TRIES {
            if let Some(value) = self.try_cell(&cell, failures)? {
                self.charge_budgets(variable, path, value);
                self.has_chosen_a_size |= cell.is_size;
                return Ok(value);
            }
        }
        Err(Failure::Stuck)
    }

    fn prepare_cell<'b>(
        &mut self,
        variable: VariableId,
        path: &'b [usize],
        is_forced: bool,
    ) -> Cell<'b>
    where
        'a: 'b,
    {
        let model = self.model;
        let is_size = model.is_size(variable, path.len());
        let count = self.count_at(variable, path).max(1) as i128;
        let evaluator = Evaluator::new(model.spec, &self.case, self.effort);
        let uniqueness = uniqueness_of(model, evaluator, variable, path, &mut self.used);
        let copied = match copy_of_example(self.plan, variable, path) {
            Some(value) if self.rng.f32() >= self.change_rate => Some(value),
            _ => None,
        };
        let wants_even_sizes = self.plan.proportions == Proportions::Square;
        Cell {
            variable,
            path,
            is_size,
            is_forced,
            shares_room: is_forced || wants_even_sizes && (is_size || path.is_empty()),
            count,
            column: model.column_of(variable, path),
            uniqueness,
            copied,
        }
    }

    /// Makes one proposal, and records the allowed value near it. `None` means that this try found no value.
    fn try_cell(&mut self, cell: &Cell, failures: usize) -> Filled<Option<i128>> {
        let model = self.model;
        let Cell { variable, path, .. } = *cell;
        let declared = &model.spec.variables[variable];
        let evaluator = Evaluator::new(model.spec, &self.case, self.effort);
        let mut limits = self.known_limits.of(
            model,
            evaluator,
            (variable, path),
            cell.shares_room,
            self.rng,
        );
        self.keep_within_budgets(&mut limits, variable, path, cell.count);
        if cell.is_size && cell.is_forced && limits.high == UNBOUNDED && may_imply_lengths(model) {
            limits.high = limits.low + MOST_IMPLIED_LENGTH;
        }
        if limits.low > limits.high {
            return Ok(None);
        }
        if !limits.is_bounded() {
            return Err(Failure::Unbounded(variable));
        }

        let size_limit = self.size_limit(path, cell.count);
        let earlier = self.earlier.of_kind(declared.kind);
        let style = self.styles.entry(cell.column).or_insert_with(|| {
            Style::new(self.plan, cell.column, declared, self.constants, self.rng)
        });
        let attempt = Attempt {
            cell,
            failures,
            row_failures: self.row_failures,
            plan: self.plan,
            limits: &limits,
            spot: spot_of(model, &self.case, cell, &limits, earlier),
            size_limit,
            salt: self.salt,
        };
        let proposal = attempt.propose(model, style, self.odometer.as_deref_mut(), self.rng);
        let Some(value) = attempt.allowed_near(proposal, evaluator, &self.used) else {
            return Ok(None);
        };

        if let Some(rule) = attempt.rule_against_repeating(value, evaluator) {
            self.used[rule].take(value);
            self.taken_by_row.push((rule, value));
        }
        let is_length = path.len() < declared.depth();
        if !is_length {
            style.record(value);
            earlier.push(value);
        }
        Ok(Some(value))
    }

    /// Adds the chosen value to each bounded sum that the cell counts in.
    fn charge_budgets(&mut self, variable: VariableId, path: &[usize], value: i128) {
        for budget in &self.model.level(variable, path.len()).budgets {
            let (amount, cells) = &mut self.spent[*budget];
            *amount += value.abs();
            *cells += 1;
        }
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
        // The lists of this level share three quarters of the cells, which leaves some for the other variables.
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
            let is_planned = self.plan.is_full() && self.plan.proportions != Proportions::Ragged;
            let is_even = is_planned && self.model.is_size(variable, path.len())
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

impl<'a> Attempt<'a, '_> {
    /// The value that the plan and the style would like the cell to have. The limits may not allow it.
    fn propose(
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
    fn allowed_near(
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
    fn rule_against_repeating(&self, value: i128, evaluator: Evaluator<'a>) -> Option<usize> {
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

/// What a style needs to know about the cell's surroundings in order to follow its pattern.
fn spot_of<'a>(
    model: &Model,
    case: &TestCase,
    cell: &Cell,
    limits: &Limits,
    earlier: &'a [i128],
) -> Spot<'a> {
    let (position, list) = position_in_list(model, case, cell.variable, cell.path);
    Spot {
        low: limits.low,
        high: limits.high,
        position: position as i128,
        diagonal: if model.is_table(cell.variable) {
            position
        } else {
            cell.path.iter().sum()
        },
        length: list.len() as i128,
        must_differ: cell.uniqueness.is_some(),
        opposite: list.iter().nth_back(position).and_then(Value::integer),
        earlier,
    }
}

/// Whether a rule of distinctness or a bound on a sum might limit a length that no rule bounds directly.
fn may_imply_lengths(model: &Model) -> bool {
    !model.distinct.is_empty() || !model.budgets.is_empty()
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

/// The number or length at the same path in the statement's example, if the plan is to vary one.
fn copy_of_example(plan: &Plan, variable: VariableId, path: &[usize]) -> Option<i128> {
    match plan.example?.get(variable, path)? {
        Value::List(list) => Some(list.items.len() as i128),
        other => other.integer(),
    }
}

/// Finds the first rule of distinctness that covers the cell. A rule may hold for each row separately, so its used
/// values are cleared when the cell is in a new row.
fn uniqueness_of<'a>(
    model: &'a Model,
    evaluator: Evaluator,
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
                let scope = distinct.ranges.iter();
                let scope = scope.map(|range| bound.bindings.get(range.index));
                if !scope.clone().eq(used[rule].scope.iter().copied()) {
                    used[rule] = Used::default();
                    used[rule].scope = scope.collect();
                }
                return Some(Uniqueness {
                    rule,
                    filter: items.filter.as_ref(),
                    bindings: bound.bindings,
                });
            }
        }
    }
    None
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
