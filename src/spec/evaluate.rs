//! Evaluates the expressions of a specification on one test case.
//!
//! A specification describes a contest problem's input in a small language, so that inputs can be checked against it
//! and generated from it. An [`Evaluator`] gives an expression such as `a[i] + 1` its exact value. A condition has the
//! value 1 or 0. [`Bindings`] hold the present values of *indices* such as `i`.
//!
//! While a test case is being generated, some values are still unset, so an expression may yield a [`Gap`] that says
//! why it has no value. The generator can also ask what would hold if an unset value were a certain number, which is a
//! [`Trial`].
//!
//! An *aggregate* is a `sum`, `count`, `least` or `greatest` over a *comprehension* such as `a[i] for i in 1..n`. A
//! *query* is a line of input with several *forms*, such as `1 x` or `2 l r`. Each row of queries has only the
//! variables of its own form.

use std::cell::{Cell, RefCell};

use super::number::Number;
use super::parse::MOST_INDICES;
use super::syntax::{
    Aggregate, Comparison, Expr, Items, Member, Operator, Place, Range, Span, Spec,
};
use super::value::{TestCase, Value, code_of};

/// Why an expression has no value.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Gap {
    /// It needs a value that has not been generated yet.
    Unset,
    /// It names a variable that this row's form of query lacks. A rule does not apply to such a row.
    Absent,
    /// It names an item beyond the end of a list, or divides by zero.
    Undefined,
    /// The limit on work in [`Effort`] is used up.
    OutOfSteps,
}

pub type Evaluated<T> = Result<T, Gap>;

/// The values of the indices that are bound. An evaluator is copied for every item of a list, so this is kept small.
#[derive(Clone, Copy, Default)]
pub struct Bindings {
    indices: [char; MOST_INDICES],
    values: [i64; MOST_INDICES],
    count: u8,
}

impl Bindings {
    #[inline]
    pub fn get(&self, index: char) -> Option<i128> {
        let mut bound = self.indices[..self.count.into()].iter();
        let place = bound.rposition(|bound| *bound == index)?;
        Some(self.values[place].into())
    }

    #[inline]
    fn add(&mut self, index: char, value: i128) {
        let place = usize::from(self.count);
        if place < MOST_INDICES {
            (self.indices[place], self.values[place]) = (index, value as i64);
            self.count += 1;
        }
    }

    pub fn with(mut self, index: char, value: i128) -> Self {
        self.add(index, value);
        self
    }

    pub fn entries(&self) -> impl Iterator<Item = (char, i64)> {
        let entries = self.indices.into_iter().zip(self.values);
        entries.take(self.count.into())
    }
}

/// What evaluations over one test case share: a limit on their work, and the aggregates that are known already.
pub struct Effort {
    steps_left: Cell<u64>,
    /// The cached value of each aggregate, keyed by the memory address of its comprehension. An aggregate that uses an
    /// outer index has no single value, so it is not cached.
    aggregates: RefCell<Vec<(usize, Number)>>,
}

impl Effort {
    /// Allows this many steps of work. Visiting one value of an index costs one step.
    pub fn new(steps: u64) -> Self {
        Self {
            steps_left: Cell::new(steps),
            aggregates: RefCell::default(),
        }
    }

    pub fn spend(&self, steps: u64) -> Evaluated<()> {
        let left = self.steps_left.get().checked_sub(steps);
        self.steps_left.set(left.unwrap_or(0));
        left.map(|_| ()).ok_or(Gap::OutOfSteps)
    }

    pub fn steps_left(&self) -> u64 {
        self.steps_left.get()
    }

    /// Clears the cache. Call it when a value that was set has changed, or before evaluating another test case.
    pub fn forget_aggregates(&self) {
        self.aggregates.borrow_mut().clear();
    }
}

/// A number or a length that is being tried where the test case has none yet.
#[derive(Clone, Copy)]
pub enum Trial<'a> {
    None,
    /// This one unset value, which is recognised by its address, counts as the number.
    At(&'a Value, i128),
    /// Everything that is unset has this value, which finds a bound for both `h` and `w` in `h * w <= 100`.
    Everywhere(i128),
}

#[derive(Clone, Copy)]
pub struct Evaluator<'a> {
    pub spec: &'a Spec,
    pub case: &'a TestCase,
    pub effort: &'a Effort,
    pub bindings: Bindings,
    pub trial: Trial<'a>,
}

impl<'a> Evaluator<'a> {
    pub fn new(spec: &'a Spec, case: &'a TestCase, effort: &'a Effort) -> Self {
        Self {
            spec,
            case,
            effort,
            bindings: Bindings::default(),
            trial: Trial::None,
        }
    }

    /// A copy of the evaluator in which the index has this value.
    pub fn bound(&self, index: char, value: i128) -> Self {
        Self {
            bindings: self.bindings.with(index, value),
            ..*self
        }
    }

    #[inline]
    pub fn bind(&mut self, index: char, value: i128) {
        self.bindings.add(index, value);
    }

    pub fn trying(&self, trial: Trial<'a>) -> Self {
        Self { trial, ..*self }
    }

    pub fn holds(&self, condition: &Expr) -> Evaluated<bool> {
        Ok(self.value(condition)?.is_true())
    }

    pub fn integer(&self, expr: &Expr) -> Evaluated<i128> {
        self.value(expr)?.integer().ok_or(Gap::Undefined)
    }

    /// Most expressions are small integers that are written, bound or stored already. This finds those without the cost of
    /// fractions, and gives `None` for all else.
    #[inline]
    fn plain_integer(&self, expr: &Expr) -> Option<i64> {
        match expr {
            Expr::Integer(number) => i64::try_from(*number).ok(),
            Expr::Index(index) => self.bindings.get(*index).map(|value| value as i64),
            _ => self.plain_compound(expr),
        }
    }

    fn plain_compound(&self, expr: &Expr) -> Option<i64> {
        let stored = |place: &Place| {
            let mut value = &self.case.values[place.variable];
            for subscript in &place.subscripts {
                let Value::List(list) = value else {
                    return None;
                };
                let position = i128::from(self.plain_integer(subscript)?) - list.first;
                value = list.items.get(usize::try_from(position).ok()?)?;
            }
            Some(value)
        };
        match expr {
            Expr::Place(place) if self.spec.variables[place.variable].kind.scale() == 1 => {
                i64::try_from(stored(place)?.integer()?).ok()
            }
            Expr::Length(place) => match stored(place)? {
                Value::List(list) => Some(list.items.len() as i64),
                _ => None,
            },
            Expr::Binary(Operator::Add, left, right) => self
                .plain_integer(left)?
                .checked_add(self.plain_integer(right)?),
            Expr::Binary(Operator::Subtract, left, right) => self
                .plain_integer(left)?
                .checked_sub(self.plain_integer(right)?),
            _ => None,
        }
    }

    /// The first and the last integer of a span.
    #[inline]
    pub fn ends(&self, span: &Span) -> Evaluated<(i128, i128)> {
        Ok((
            self.value(&span.first)?.ceil(),
            self.value(&span.last)?.floor(),
        ))
    }

    #[inline]
    pub fn value(&self, expr: &Expr) -> Evaluated<Number> {
        match self.plain_integer(expr) {
            Some(integer) => Ok(i128::from(integer).into()),
            None => self.any_value(expr),
        }
    }

    fn any_value(&self, expr: &Expr) -> Evaluated<Number> {
        match expr {
            Expr::Integer(number) => Ok((*number).into()),
            Expr::Decimal { digits, places } => {
                Number::fraction(*digits, 10i128.pow(*places)).ok_or(Gap::Undefined)
            }
            Expr::Character(character) => Ok(code_of(*character).into()),
            Expr::Text(text) => Value::string(0, text)
                .fingerprint()
                .map(Number::from)
                .ok_or(Gap::Unset),
            Expr::Index(index) => self
                .bindings
                .get(*index)
                .map(Number::from)
                .ok_or(Gap::Unset),
            Expr::Place(place) => self.value_at(place),
            Expr::Length(place) => match self.find(place)? {
                Value::List(list) => Ok((list.items.len() as i128).into()),
                other => self.trial_value(other).map(Number::from),
            },
            Expr::Negative(inner) => Ok(self.value(inner)?.negated()),
            Expr::Binary(operator, left, right) => self
                .value(left)?
                .apply(*operator, self.value(right)?)
                .ok_or(Gap::Undefined),
            Expr::Call(function, arguments) => {
                let arguments: Evaluated<Vec<_>> = arguments
                    .iter()
                    .map(|argument| self.value(argument))
                    .collect();
                Number::call(*function, &arguments?).ok_or(Gap::Undefined)
            }
            Expr::Aggregate(aggregate, items) => self.aggregate(expr, *aggregate, items),
            Expr::Compare(terms, comparisons) => {
                self.chain_holds(terms, comparisons).map(Number::from)
            }
            Expr::In(value, members) => self
                .is_member(self.value(value)?, members)
                .map(Number::from),
            Expr::Not(inner) => Ok((!self.holds(inner)?).into()),
            Expr::And(parts) => self.some_part_is(false, parts).map(|found| (!found).into()),
            Expr::Or(parts) => self.some_part_is(true, parts).map(Number::from),
            Expr::If(condition, consequence) => {
                Ok((!self.holds(condition)? || self.holds(consequence)?).into())
            }
        }
    }

    /// The stored value that a variable with subscripts names. It may be a list, or still be unset.
    pub fn find(&self, place: &Place) -> Evaluated<&'a Value> {
        let mut value = &self.case.values[place.variable];
        for subscript in &place.subscripts {
            let list = match value {
                Value::List(list) => list,
                Value::Absent => return Err(Gap::Absent),
                _ => return Err(Gap::Unset),
            };
            let position = usize::try_from(self.integer(subscript)?.saturating_sub(list.first));
            value = position
                .ok()
                .and_then(|position| list.items.get(position))
                .ok_or(Gap::Undefined)?;
        }
        Ok(value)
    }

    /// The number at a place. A whole list or string evaluates to a hash, so that two can be tested for equality.
    fn value_at(&self, place: &Place) -> Evaluated<Number> {
        let stored = match self.find(place)? {
            Value::Integer(number) => *number,
            list @ Value::List(_) => return list.fingerprint().map(Number::from).ok_or(Gap::Unset),
            Value::Unset if !self.spec.is_cell(place) => return Err(Gap::Unset),
            other => self.trial_value(other)?,
        };
        let scale = self.spec.variables[place.variable].kind.scale();
        Number::fraction(stored, scale).ok_or(Gap::Undefined)
    }

    /// The number that the trial puts in the place of a missing value.
    fn trial_value(&self, missing: &Value) -> Evaluated<i128> {
        match self.trial {
            _ if *missing == Value::Absent => Err(Gap::Absent),
            Trial::At(cell, value) if std::ptr::eq(cell, missing) => Ok(value),
            Trial::Everywhere(value) => Ok(value),
            _ => Err(Gap::Unset),
        }
    }

    /// Evaluates a chain such as `1 <= k < n`. One false comparison makes it false, even if other terms have no value.
    fn chain_holds(&self, terms: &[Expr], comparisons: &[Comparison]) -> Evaluated<bool> {
        let mut gap = None;
        let mut left = self.value(&terms[0]);
        for (comparison, term) in comparisons.iter().zip(&terms[1..]) {
            let right = self.value(term);
            match (left, right) {
                (Ok(left), Ok(right)) if comparison.holds(left.cmp(&right)) => {}
                (Ok(_), Ok(_)) => return Ok(false),
                (Err(missing), _) | (_, Err(missing)) => gap = gap.or(Some(missing)),
            }
            left = right;
        }
        gap.map_or(Ok(true), Err)
    }

    /// Whether any part has the wanted truth value. One such part is enough, even if others have no value.
    fn some_part_is(&self, wanted: bool, parts: &[Expr]) -> Evaluated<bool> {
        let mut gap = None;
        for part in parts {
            match self.holds(part) {
                Ok(holds) if holds == wanted => return Ok(true),
                Ok(_) => {}
                Err(missing) => gap = gap.or(Some(missing)),
            }
        }
        gap.map_or(Ok(false), Err)
    }

    fn is_member(&self, value: Number, members: &[Member]) -> Evaluated<bool> {
        for member in members {
            let is_this = match member {
                Member::One(one) => self.value(one)? == value,
                Member::Span(span) => {
                    self.value(&span.first)? <= value && value <= self.value(&span.last)?
                }
            };
            if is_this {
                return Ok(true);
            }
        }
        Ok(false)
    }

    fn aggregate(&self, whole: &Expr, aggregate: Aggregate, items: &Items) -> Evaluated<Number> {
        let address = std::ptr::from_ref(items).addr();
        if let Some((_, known)) = self
            .effort
            .aggregates
            .borrow()
            .iter()
            .find(|(kept, _)| *kept == address)
        {
            return Ok(*known);
        }
        // Lists are filled from the front, so testing the last item finds an unfinished list without a pass over it.
        if self
            .at_last(&items.ranges)
            .and_then(|last| last.value(&items.tuple[0]))
            == Err(Gap::Unset)
        {
            return Err(Gap::Unset);
        }
        if whole.free_indices().is_empty()
            && let Ok(settled) = self.trying(Trial::None).fold(aggregate, items)
        {
            self.effort.aggregates.borrow_mut().push((address, settled));
            return Ok(settled);
        }
        self.fold(aggregate, items)
    }

    /// A copy of the evaluator in which each range's index has its last value.
    fn at_last(&self, ranges: &[Range]) -> Evaluated<Self> {
        let mut evaluator = *self;
        for range in ranges {
            let (first, last) = evaluator.ends(&range.span)?;
            if first > last {
                return Err(Gap::Undefined);
            }
            evaluator = evaluator.bound(range.index, last);
        }
        Ok(evaluator)
    }

    fn fold(&self, aggregate: Aggregate, items: &Items) -> Evaluated<Number> {
        let mut result = match aggregate {
            Aggregate::Sum | Aggregate::Count => Some(Number::from(0)),
            Aggregate::Least | Aggregate::Greatest => None,
        };
        self.for_each_item(items, &mut |evaluator| {
            let value = evaluator.value(&items.tuple[0])?;
            result = match (aggregate, result) {
                (_, None) => Some(value),
                (Aggregate::Least, Some(least)) => Some(least.min(value)),
                (Aggregate::Greatest, Some(greatest)) => Some(greatest.max(value)),
                (_, Some(sum)) => sum.apply(Operator::Add, value),
            };
            Ok(())
        })?;
        // An empty list has no least or greatest item. `Absent` makes a rule about that item count as met.
        result.ok_or(Gap::Absent)
    }

    /// Calls back for each item that passes the filter. Items that a form of query lacks are passed over.
    pub fn for_each_item(
        &self,
        items: &Items,
        call: &mut dyn FnMut(&Self) -> Evaluated<()>,
    ) -> Evaluated<()> {
        self.for_each(&items.ranges, &mut |evaluator| match &items.filter {
            Some(filter) if !evaluator.holds(filter)? => Ok(()),
            _ => call(evaluator),
        })
    }

    /// Calls back for each combination of the ranges' values. An index that is bound already keeps its value.
    pub fn for_each(
        &self,
        ranges: &[Range],
        call: &mut dyn FnMut(&Self) -> Evaluated<()>,
    ) -> Evaluated<()> {
        let outcome = match ranges.split_first() {
            None => call(self),
            Some((range, inner)) => self.for_each_of(range, inner, call),
        };
        match outcome {
            Err(Gap::Absent) => Ok(()),
            other => other,
        }
    }

    fn for_each_of(
        &self,
        range: &Range,
        inner: &[Range],
        call: &mut dyn FnMut(&Self) -> Evaluated<()>,
    ) -> Evaluated<()> {
        let (first, last) = self.ends(&range.span)?;
        if let Some(value) = self.bindings.get(range.index) {
            if (first..=last).contains(&value) {
                self.for_each(inner, call)?;
            }
            return Ok(());
        }
        let mut evaluator = *self;
        for value in first..=last {
            self.effort.spend(1)?;
            evaluator.bindings.count = self.bindings.count;
            evaluator.bind(range.index, value);
            evaluator.for_each(inner, call)?;
        }
        Ok(())
    }
}
