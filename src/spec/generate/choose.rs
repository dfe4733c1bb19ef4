//! Chooses the value of one cell of a test case that is being generated.
//!
//! The generator makes test inputs from a specification, which describes a contest problem's input in a small language.
//! A *cell* is one number, character or list length in a test case. Its *path* holds its position from 0 in each
//! enclosing list, so the third number in the first row of a grid has the path `[0, 2]`. A *size* is a length, or a
//! number such as `n` that decides one. A *level* is all cells of one variable whose paths are equally long. A *budget*
//! is a bound on a sum of cells.
//!
//! [`Filler::choose`] finds the [`Limits`], which are the values that the rules still allow. An [`Attempt`] then looks among
//! them for what the [`Plan`] (the kind of input that is wanted) and the [`Style`] (the pattern that this variable
//! follows) ask for. The value is recorded, so that later cells take it into account.

use super::attempt::{Attempt, Cell, Uniqueness};
use super::fill::{Failure, Filled, Filler};
use super::limits::{Limits, UNBOUNDED, bind};
use super::model::Model;
use super::plan::{Pattern, Plan, Proportions, Values};
use super::style::{Spot, Style};
use super::used::Used;
use crate::spec::evaluate::Evaluator;
use crate::spec::syntax::{Expr, VariableId};
use crate::spec::value::{TestCase, Value};

/// How many proposals are made for one cell before it counts as stuck.
const TRIES: usize = 12;
/// How far a length may exceed its minimum when only distinct items or a bounded sum limit it.
const MOST_IMPLIED_LENGTH: i128 = 100_000;
/// The limit on the first size when the plan asks for a few long rows.
const FEW_ROWS: i128 = 3;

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
