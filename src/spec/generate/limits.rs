//! Works out which values one cell may take, given the cells that are filled already.
//!
//! The generator makes test inputs from a specification, which describes a contest problem's input in a small language.
//! A *cell* is one number, character or list length in a test case. Its *path* holds its position from 0 in each
//! enclosing list, so the third number in the first row of a grid has the path `[0, 2]`. A *condition* is a comparison
//! or other test from the rules. A *site* is the expression in it that names the cell, such as `a[i + 1]`, and a
//! *mention* is a condition together with one site. A *chain* is a run of comparisons, such as `1 <= k < n`.
//!
//! [`Limits::of`] uses each condition in one of three ways. With `n = 10`, the chain `1 <= k < n` gives `k` the bounds
//! 1 and 9 directly. In `k * k <= n` the cell is inside a term, so the bound 3 is found by bisection. A condition such
//! as `k % 2 == 0` gives no bound. Every condition that the bounds may not fully express stays *unsettled*, and
//! [`Limits::allow`] tests each candidate value against it.

use std::rc::Rc;

use fastrand::Rng;

use super::lower::Condition;
use super::model::{Mention, Model};
use crate::spec::evaluate::{Evaluator, Gap, Trial};
use crate::spec::number::Number;
use crate::spec::syntax::{Comparison, Expr, Function, Kind, Member, Operator, Place, VariableId};
use crate::spec::value::Value;

/// Beyond any value that is generated. A bound that is larger counts as none.
pub const UNBOUNDED: i128 = 1 << 100;

/// The values that one cell may take. There are none if `low` is above `high`.
pub struct Limits<'a> {
    pub low: i128,
    pub high: i128,
    /// If the cell must be in a set, the set's runs of consecutive values, each as its first and last.
    pub choices: Option<Rc<Vec<(i128, i128)>>>,
    /// A cell that is still unset must be at least this one, as the end of an interval must.
    pub is_interval_start: bool,
    /// This cell must be at least another of its row.
    pub is_interval_end: bool,
    /// The unset cell itself. An evaluator recognises it by its address when a value is tried in its place.
    cell: &'a Value,
    /// A real is held as an integer, which is its value times this. It is 1 for all other cells.
    scale: i128,
    /// The conditions that the bounds and choices do not fully stand for, each with its indices bound.
    pub unsettled: Vec<(&'a Condition, Evaluator<'a>)>,
    /// Comparisons with the cell somewhere inside a term, as lesser side, sign and greater side.
    indirect: Vec<(&'a Expr, Comparison, &'a Expr, Evaluator<'a>)>,
}

/// Binds the site's indices so that it names the cell at `path`. `None` if it names another cell.
pub fn bind<'a>(
    mut evaluator: Evaluator<'a>,
    site: &Place,
    path: &[usize],
) -> Option<Evaluator<'a>> {
    bind_in_place(&mut evaluator, site, path).map(|()| evaluator)
}

fn bind_in_place(evaluator: &mut Evaluator, site: &Place, path: &[usize]) -> Option<()> {
    let mut value = &evaluator.case.values[site.variable];
    for (subscript, position) in site.subscripts.iter().zip(path) {
        let Value::List(list) = value else {
            return None;
        };
        let actual = list.first + *position as i128;
        match subscript.shifted_index() {
            Some((index, shift)) if evaluator.bindings.get(index).is_none() => {
                evaluator.bind(index, actual.saturating_sub(shift));
            }
            _ if evaluator.integer(subscript) == Ok(actual) => {}
            _ => return None,
        }
        value = list.items.get(*position)?;
    }
    Some(())
}

/// The evaluator in which a mention is about the cell at `path`, if the condition's ranges reach that cell.
pub fn apply<'a>(
    model: &Model,
    mention: &Mention,
    mut evaluator: Evaluator<'a>,
    path: &[usize],
) -> Option<Evaluator<'a>> {
    apply_in_place(model, mention, &mut evaluator, path).map(|()| evaluator)
}

fn apply_in_place(
    model: &Model,
    mention: &Mention,
    bound: &mut Evaluator,
    path: &[usize],
) -> Option<()> {
    bind_in_place(bound, mention.site.place()?, path)?;
    for range in &model.conditions[mention.condition].ranges {
        if let (Some(value), Ok((first, last))) =
            (bound.bindings.get(range.index), bound.ends(&range.span))
            && !(first..=last).contains(&value)
        {
            return None;
        }
    }
    Some(())
}

impl<'a> Limits<'a> {
    /// Finds the limits of the cell at `path`, which must be unset. With `shares_room`, a bound on several unset cells
    /// is shared equally: `h * w <= 100` then limits `h` to 10.
    pub fn of(
        model: &'a Model,
        evaluator: Evaluator<'a>,
        variable: VariableId,
        path: &[usize],
        shares_room: bool,
        rng: &mut Rng,
    ) -> Self {
        let declared = &model.spec.variables[variable];
        let is_cell = path.len() == declared.depth();
        let mut limits = Self::between(-UNBOUNDED, UNBOUNDED, None, evaluator, variable, path);
        if is_cell && declared.kind == Kind::Boolean {
            (limits.low, limits.high) = (0, 1);
        }
        for mention in &model.level(variable, path.len()).mentions {
            let mut bound = evaluator;
            if apply_in_place(model, mention, &mut bound, path).is_some() {
                let condition = &model.conditions[mention.condition];
                if mention.is_loose || !limits.narrow(&condition.holds, &mention.site, &bound, rng)
                {
                    limits.unsettled.push((condition, bound));
                }
            }
        }
        let has_stated_low = limits.low > -UNBOUNDED;
        if model.is_size(variable, path.len()) {
            limits.low = limits.low.max(0);
        }
        for (lesser, sign, greater, bound) in std::mem::take(&mut limits.indirect) {
            limits.solve(lesser, sign, greater, bound, shares_room);
        }
        // Statements often leave it unsaid that a list is not empty, so a length is at least 1 unless a rule says 0.
        if limits.low == 0
            && limits.high > 0
            && !has_stated_low
            && !is_cell
            && limits.choices.is_none()
        {
            limits.low = 1;
        }
        limits.trim_choices();
        limits
    }

    /// The limits of a cell that no further condition bears on.
    #[inline]
    pub fn between(
        low: i128,
        high: i128,
        choices: Option<Rc<Vec<(i128, i128)>>>,
        evaluator: Evaluator<'a>,
        variable: VariableId,
        path: &[usize],
    ) -> Self {
        let declared = &evaluator.spec.variables[variable];
        let is_cell = path.len() == declared.depth();
        Self {
            low,
            high,
            choices,
            is_interval_start: false,
            is_interval_end: false,
            cell: evaluator.case.get(variable, path).unwrap_or(&Value::Unset),
            scale: if is_cell { declared.kind.scale() } else { 1 },
            unsettled: Vec::new(),
            indirect: Vec::new(),
        }
    }

    pub fn is_bounded(&self) -> bool {
        self.low > -UNBOUNDED && self.high < UNBOUNDED
    }

    /// Cuts the set of choices down to the bounds, and then the bounds down to the set. An empty set gives 1 and 0.
    fn trim_choices(&mut self) {
        let Some(choices) = self.choices.as_mut().map(Rc::make_mut) else {
            return;
        };
        for (first, last) in choices.iter_mut() {
            (*first, *last) = (self.low.max(*first), self.high.min(*last));
        }
        choices.retain(|(first, last)| first <= last);
        self.low = choices.iter().map(|run| run.0).min().unwrap_or(1);
        self.high = choices.iter().map(|run| run.1).max().unwrap_or(0);
    }

    /// Tightens the limits by one condition, and returns whether they now express all that it says about the cell. Of
    /// an `or`, one branch that can still hold is followed at random.
    fn narrow(
        &mut self,
        condition: &'a Expr,
        site: &Expr,
        evaluator: &Evaluator<'a>,
        rng: &mut Rng,
    ) -> bool {
        match condition {
            Expr::And(parts) => {
                let mut is_settled = true;
                for part in parts {
                    is_settled &= self.narrow(part, site, evaluator, rng);
                }
                is_settled
            }
            Expr::Or(parts) => {
                let open: Vec<&Expr> = parts
                    .iter()
                    .filter(|part| evaluator.holds(part) != Ok(false))
                    .collect();
                if let Some(branch) = rng.choice(open) {
                    self.narrow(branch, site, evaluator, rng);
                }
                false
            }
            Expr::If(guard, consequence) => match evaluator.holds(guard) {
                Ok(true) => self.narrow(consequence, site, evaluator, rng),
                Ok(false) | Err(Gap::Absent) => true,
                Err(_) => false,
            },
            Expr::In(value, members) if **value == *site => {
                self.restrict(members, evaluator).is_ok()
            }
            Expr::Compare(terms, comparisons) => {
                self.narrow_by_chain(terms, comparisons, site, evaluator)
            }
            _ => false,
        }
    }

    /// Intersects the cell's choices with the members of a set.
    fn restrict(&mut self, members: &[Member], evaluator: &Evaluator) -> Result<(), Gap> {
        let mut runs = Vec::new();
        for member in members {
            let (first, last) = match member {
                Member::One(one) => (one, one),
                Member::Span(span) => (&span.first, &span.last),
            };
            let first = evaluator.value(first)?.times(self.scale).ceil();
            let last = evaluator.value(last)?.times(self.scale).floor();
            match &self.choices {
                None => runs.push((first, last)),
                Some(known) => {
                    runs.extend(known.iter().map(|run| (first.max(run.0), last.min(run.1))))
                }
            }
        }
        self.choices = Some(Rc::new(runs));
        Ok(())
    }

    /// Tightens the limits by a chain, looking both ways from each term that holds the cell. Returns whether the limits
    /// now express all that the chain says about the cell.
    fn narrow_by_chain(
        &mut self,
        terms: &'a [Expr],
        comparisons: &[Comparison],
        site: &Expr,
        evaluator: &Evaluator<'a>,
    ) -> bool {
        let mut is_settled = true;
        let mut is_a_term = false;
        for (position, term) in terms.iter().enumerate() {
            let before = (0..position)
                .rev()
                .map(|other| (comparisons[other].reversed(), &terms[other]));
            let after =
                (position + 1..terms.len()).map(|other| (comparisons[other - 1], &terms[other]));
            if term == site {
                is_a_term = true;
                is_settled &= self.narrow_along(before, evaluator);
                is_settled &= self.narrow_along(after, evaluator);
            } else if term.has_outer_part(site) {
                is_settled = false;
                self.defer_along(term, before, evaluator);
                self.defer_along(term, after, evaluator);
            }
        }
        is_settled && is_a_term
    }

    /// Bounds the cell by the nearest term on one side that has a value. Each strict comparison on the way tightens the
    /// bound by one: in `l < r < 10` with `r` unset, `l` is at most 8. Returns false if the chain cannot be followed.
    fn narrow_along(
        &mut self,
        links: impl Iterator<Item = (Comparison, &'a Expr)>,
        evaluator: &Evaluator,
    ) -> bool {
        let mut direction = Comparison::Equal;
        let mut strict_steps = 0;
        for (comparison, term) in links {
            let Some(joined) = join(direction, comparison) else {
                return false;
            };
            direction = joined;
            strict_steps +=
                i128::from(matches!(comparison, Comparison::Less | Comparison::Greater));
            let is_in_row = matches!(term, Expr::Place(place) if !place.subscripts.is_empty());
            match evaluator.value(term) {
                Ok(bound) => {
                    self.is_interval_end |= is_in_row && direction == Comparison::AtLeast;
                    self.bound_by(direction, bound, strict_steps);
                    return true;
                }
                Err(Gap::Undefined) => return false,
                Err(_) => self.is_interval_start |= is_in_row && direction == Comparison::AtMost,
            }
        }
        true
    }

    fn bound_by(&mut self, direction: Comparison, bound: Number, strict_steps: i128) {
        let bound = bound.times(self.scale);
        // Rounding a fraction inwards takes one strict step already.
        let steps = strict_steps - i128::from(strict_steps > 0 && bound.integer().is_none());
        if direction != Comparison::AtLeast {
            self.high = self
                .high
                .min(bound.floor().saturating_sub(steps))
                .max(-UNBOUNDED);
        }
        if direction != Comparison::AtMost {
            self.low = self
                .low
                .max(bound.ceil().saturating_add(steps))
                .min(UNBOUNDED);
        }
    }

    /// Keeps the comparisons of a term with those on one side of it, to be solved once the plain bounds are known.
    fn defer_along(
        &mut self,
        term: &'a Expr,
        links: impl Iterator<Item = (Comparison, &'a Expr)>,
        evaluator: &Evaluator<'a>,
    ) {
        let mut direction = Comparison::Equal;
        let mut sign = Comparison::AtMost;
        for (comparison, other) in links {
            let Some(joined) = join(direction, comparison) else {
                return;
            };
            direction = joined;
            if matches!(comparison, Comparison::Less | Comparison::Greater) {
                sign = Comparison::Less;
            }
            if direction != Comparison::AtLeast {
                self.indirect.push((term, sign, other, *evaluator));
            }
            if direction != Comparison::AtMost {
                self.indirect.push((other, sign, term, *evaluator));
            }
        }
    }

    /// Tightens the bounds by a comparison that has the cell inside a term. Bisection is right only if the comparison
    /// changes its truth at most once over the range, so remainders, `gcd` and `abs` are skipped.
    fn solve(
        &mut self,
        lesser: &Expr,
        sign: Comparison,
        greater: &Expr,
        evaluator: Evaluator<'a>,
        shares_room: bool,
    ) {
        let is_not_monotonic = |part: &&Expr| {
            matches!(
                part,
                Expr::Binary(Operator::Remainder, ..)
                    | Expr::Call(Function::Gcd | Function::Abs, _)
            )
        };
        if self.low > self.high
            || [lesser, greater]
                .iter()
                .any(|side| side.outer_parts().iter().any(is_not_monotonic))
        {
            return;
        }
        let holds = |trial: Trial<'a>| {
            let evaluator = evaluator.trying(trial);
            Some(
                sign.holds(
                    evaluator
                        .value(lesser)
                        .ok()?
                        .cmp(&evaluator.value(greater).ok()?),
                ),
            )
        };
        let cell = self.cell;
        let is_decided = self.bisect(|value| holds(Trial::At(cell, value)));
        if !is_decided && shares_room && !greater.has_place() {
            let low = self.low;
            self.bisect(|value| holds(Trial::Everywhere(value)));
            self.low = low;
        }
    }

    /// If `holds` is true at just one bound, moves the other bound to the last value at which it is true. Returns false
    /// if it cannot be evaluated yet.
    fn bisect(&mut self, holds: impl Fn(i128) -> Option<bool>) -> bool {
        let mut low = self.low;
        let mut high = self.high;
        let (Some(at_low), Some(at_high)) = (holds(low), holds(high)) else {
            return false;
        };
        if at_low == at_high {
            return true;
        }
        while high - low > 1 {
            let middle = low.midpoint(high);
            if holds(middle) == Some(at_low) {
                low = middle
            } else {
                high = middle
            }
        }
        if at_low {
            self.high = low
        } else {
            self.low = high
        }
        true
    }

    /// The evaluator with the value in the cell's place.
    pub fn trying(&self, evaluator: Evaluator<'a>, value: i128) -> Evaluator<'a> {
        evaluator.trying(Trial::At(self.cell, value))
    }

    /// Whether no condition that can be worked out yet is against the value.
    pub fn allow(&self, value: i128) -> bool {
        let is_chosen = |runs: &Rc<Vec<(i128, i128)>>| {
            runs.iter()
                .any(|(first, last)| (*first..=*last).contains(&value))
        };
        if !(self.low..=self.high).contains(&value) || !self.choices.as_ref().is_none_or(is_chosen)
        {
            return false;
        }
        self.unsettled.iter().all(|(condition, evaluator)| {
            let outcome =
                self.trying(*evaluator, value)
                    .for_each(&condition.ranges, &mut |evaluator| {
                        if evaluator.holds(&condition.holds)? {
                            Ok(())
                        } else {
                            Err(Gap::Undefined)
                        }
                    });
            outcome != Err(Gap::Undefined)
        })
    }
}

/// What a run of comparisons says about its two ends, as `AtMost`, `Equal` or `AtLeast`. `None` if it says nothing.
fn join(so_far: Comparison, next: Comparison) -> Option<Comparison> {
    let next = match next {
        Comparison::Unequal => return None,
        Comparison::Equal => return Some(so_far),
        Comparison::Less | Comparison::AtMost => Comparison::AtMost,
        Comparison::Greater | Comparison::AtLeast => Comparison::AtLeast,
    };
    (so_far == Comparison::Equal || so_far == next).then_some(next)
}
