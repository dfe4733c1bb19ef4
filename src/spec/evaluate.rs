//! Works out expressions over one test case, which may be only partly filled.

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
    /// It names a variable that this form of query lacks, so a rule has nothing to say.
    Absent,
    /// It names an item beyond the end of a list, or divides by zero.
    Undefined,
    OutOfSteps,
}

pub type Evaluated<T> = Result<T, Gap>;

/// The values of the indices that are bound.
#[derive(Clone, Copy, Default)]
pub struct Bindings {
    entries: [(char, i64); MOST_INDICES],
    count: usize,
}

impl Bindings {
    pub fn get(&self, index: char) -> Option<i128> {
        let entry = self
            .entries()
            .iter()
            .rev()
            .find(|(bound, _)| *bound == index)?;
        Some(entry.1.into())
    }

    pub fn with(mut self, index: char, value: i128) -> Self {
        if let Some(entry) = self.entries.get_mut(self.count) {
            *entry = (index, value as i64);
            self.count += 1;
        }
        self
    }

    pub fn entries(&self) -> &[(char, i64)] {
        &self.entries[..self.count]
    }
}

/// What evaluations over one test case share: a limit on their work, and the aggregates that are known already.
pub struct Effort {
    steps_left: Cell<u64>,
    /// By the address of the aggregate's comprehension. Only those that depend on no outer index are kept.
    aggregates: RefCell<Vec<(usize, Number)>>,
}

impl Effort {
    /// A step is one round of a range.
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

    /// Call it when a value that was set has changed.
    pub fn forget_aggregates(&self) {
        self.aggregates.borrow_mut().clear();
    }
}

/// A number or a length that is being tried where the test case has none yet.
#[derive(Clone, Copy)]
pub enum Trial<'a> {
    None,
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

    pub fn bound(&self, index: char, value: i128) -> Self {
        Self {
            bindings: self.bindings.with(index, value),
            ..*self
        }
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

    /// The first and the last integer of a span.
    pub fn ends(&self, span: &Span) -> Evaluated<(i128, i128)> {
        Ok((
            self.value(&span.first)?.ceil(),
            self.value(&span.last)?.floor(),
        ))
    }

    pub fn value(&self, expr: &Expr) -> Evaluated<Number> {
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
                other => self.tried(other).map(Number::from),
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

    fn value_at(&self, place: &Place) -> Evaluated<Number> {
        let stored = match self.find(place)? {
            Value::Integer(number) => *number,
            list @ Value::List(_) => return list.fingerprint().map(Number::from).ok_or(Gap::Unset),
            Value::Unset if !self.spec.is_cell(place) => return Err(Gap::Unset),
            other => self.tried(other)?,
        };
        let scale = self.spec.variables[place.variable].kind.scale();
        Number::fraction(stored, scale).ok_or(Gap::Undefined)
    }

    fn tried(&self, missing: &Value) -> Evaluated<i128> {
        match self.trial {
            _ if *missing == Value::Absent => Err(Gap::Absent),
            Trial::At(cell, value) if std::ptr::eq(cell, missing) => Ok(value),
            Trial::Everywhere(value) => Ok(value),
            _ => Err(Gap::Unset),
        }
    }

    /// A link that is known to fail decides the chain, even where other terms have no value.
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

    /// One part with the wanted truth decides, even where others have no value.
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
        // Lists are filled from the front, so an unfinished one is noticed at once from the back.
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
        // An empty list has no least item, and a rule about that item has nothing to say.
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
        for value in first..=last {
            self.effort.spend(1)?;
            self.bound(range.index, value).for_each(inner, call)?;
        }
        Ok(())
    }
}
