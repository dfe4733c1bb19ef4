//! Helpers that build the expressions of a specification, search them, and replace their parts.
//!
//! A specification describes a contest problem's input in a small language, so that inputs can be checked against it
//! and generated from it. Its rules are made of [`Expr`] trees. The *parts* of `a[i] + 1` are the whole sum and every
//! expression inside it. `a[i]` is a [`Place`], which is a variable with its subscripts, and `i` is an *index*.
//!
//! A *span* is the integers `1..n` with both ends included, and a *range* such as `i in 1..n` *binds* an index to a
//! span. An *aggregate* is a sum or the like over a range. In `sum(g[i][j] for j in 1..m)`, `j` is bound and `i` is
//! *free*.

use super::syntax::{
    Aggregate, Claim, Comparison, Expr, Items, Member, Operator, Place, Range, Rule, Span,
    Structure, VariableId,
};

/// Gives the replacement for a part, or `None` to keep the part and look inside it.
pub type Change<'a> = dyn Fn(&Expr) -> Option<Expr> + 'a;

impl Expr {
    pub fn variable(variable: VariableId) -> Self {
        Self::Place(Place::whole(variable))
    }

    pub fn binary(operator: Operator, left: Self, right: Self) -> Self {
        Self::Binary(operator, Box::new(left), Box::new(right))
    }

    pub fn compare(left: Self, comparison: Comparison, right: Self) -> Self {
        Self::Compare(vec![left, right], vec![comparison])
    }

    pub fn between(low: Self, value: Self, high: Self) -> Self {
        Self::Compare(vec![low, value, high], vec![Comparison::AtMost; 2])
    }

    pub fn implies(self, consequence: Self) -> Self {
        Self::If(Box::new(self), Box::new(consequence))
    }

    pub fn aggregate(aggregate: Aggregate, items: Items) -> Self {
        Self::Aggregate(aggregate, Box::new(items))
    }

    pub fn has_remainder(self, divisor: Self, remainder: i128) -> Self {
        let left = Self::binary(Operator::Remainder, self, divisor);
        Self::compare(left, Comparison::Equal, Self::Integer(remainder))
    }

    /// The conditions joined by `and`. There must be at least one.
    pub fn all(mut conditions: Vec<Self>) -> Self {
        if conditions.len() == 1 {
            return conditions.remove(0);
        }
        Self::And(conditions)
    }

    /// The conditions joined by `or`. There must be at least one.
    pub fn any(mut conditions: Vec<Self>) -> Self {
        if conditions.len() == 1 {
            return conditions.remove(0);
        }
        Self::Or(conditions)
    }

    /// Adds a number, and merges it with one that is added already: `n - 1` plus 1 is `n`.
    pub fn plus(self, number: i128) -> Self {
        if let Self::Integer(own) = self {
            return Self::Integer(own.saturating_add(number));
        }
        let (base, offset) = self.without_offset();
        let base = base.clone();
        match offset.saturating_add(number) {
            0 => base,
            sum if sum > 0 => Self::binary(Operator::Add, base, Self::Integer(sum)),
            sum => Self::binary(
                Operator::Subtract,
                base,
                Self::Integer(sum.saturating_neg()),
            ),
        }
    }

    /// Splits `n - 1` into `n` and -1. Anything else has the offset 0.
    pub fn without_offset(&self) -> (&Self, i128) {
        if let Self::Binary(operator, base, right) = self
            && let Self::Integer(number) = **right
        {
            match operator {
                Operator::Add => return (base, number),
                Operator::Subtract => return (base, number.saturating_neg()),
                _ => {}
            }
        }
        (self, 0)
    }

    /// For `i`, `i + 1` or `i - 1`, the index and what is added to it.
    pub fn shifted_index(&self) -> Option<(char, i128)> {
        match self.without_offset() {
            (Self::Index(index), offset) => Some((*index, offset)),
            _ => None,
        }
    }

    /// The place whose value or length this is.
    pub fn place(&self) -> Option<&Place> {
        match self {
            Self::Place(place) | Self::Length(place) => Some(place),
            _ => None,
        }
    }

    /// Whether this is the length of a list that lies `depth` subscripts deep in the variable.
    pub fn is_length_of(&self, variable: VariableId, depth: usize) -> bool {
        match self {
            Self::Length(list) => list.variable == variable && list.subscripts.len() == depth,
            _ => false,
        }
    }

    /// The operands of a run of `and`, or else the condition itself.
    pub fn conjuncts(&self) -> Vec<&Self> {
        match self {
            Self::And(parts) => parts.iter().flat_map(Self::conjuncts).collect(),
            other => vec![other],
        }
    }

    pub fn children(&self) -> Vec<&Self> {
        match self {
            Self::Integer(_)
            | Self::Decimal { .. }
            | Self::Character(_)
            | Self::Text(_)
            | Self::Index(_) => Vec::new(),
            Self::Place(place) | Self::Length(place) => place.subscripts.iter().collect(),
            Self::Negative(inner) | Self::Not(inner) => vec![inner],
            Self::Binary(_, left, right) | Self::If(left, right) => vec![left, right],
            Self::Call(_, parts) | Self::Compare(parts, _) | Self::And(parts) | Self::Or(parts) => {
                parts.iter().collect()
            }
            Self::Aggregate(_, items) => items.expressions(),
            Self::In(value, members) => {
                let mut children = vec![&**value];
                for member in members {
                    match member {
                        Member::One(one) => children.push(one),
                        Member::Span(span) => children.extend([&span.first, &span.last]),
                    }
                }
                children
            }
        }
    }

    /// Itself and everything in it, outermost first.
    pub fn parts(&self) -> Vec<&Self> {
        let mut parts = vec![self];
        for child in self.children() {
            parts.extend(child.parts());
        }
        parts
    }

    /// The same as [`Self::parts`], without what is inside an aggregate.
    pub fn outer_parts(&self) -> Vec<&Self> {
        let mut parts = vec![self];
        if !matches!(self, Self::Aggregate(..)) {
            for child in self.children() {
                parts.extend(child.outer_parts());
            }
        }
        parts
    }

    /// Whether `part` is among [`Self::outer_parts`]. It is asked for every cell of an input, and so makes no list of
    /// them for the commonest terms.
    pub fn has_outer_part(&self, part: &Self) -> bool {
        if self == part {
            return true;
        }
        match self {
            Self::Integer(_) | Self::Index(_) => false,
            Self::Place(place) | Self::Length(place) => {
                let mut subscripts = place.subscripts.iter();
                subscripts.any(|subscript| subscript.has_outer_part(part))
            }
            Self::Binary(_, left, right) => left.has_outer_part(part) || right.has_outer_part(part),
            _ => self.outer_parts().contains(&part),
        }
    }

    pub fn mentions(&self, variable: VariableId) -> bool {
        let mut places = self.parts().into_iter().filter_map(Self::place);
        places.any(|place| place.variable == variable)
    }

    pub fn has_place(&self) -> bool {
        self.parts().iter().any(|part| part.place().is_some())
    }

    /// The indices that no range inside it binds, in the order of their first use.
    pub fn free_indices(&self) -> Vec<char> {
        if let Self::Index(index) = self {
            return vec![*index];
        }
        let mut free = Vec::new();
        for index in self.children().into_iter().flat_map(Self::free_indices) {
            let is_bound = matches!(self, Self::Aggregate(_, items) if items.binds(index));
            if !is_bound && !free.contains(&index) {
                free.push(index);
            }
        }
        free
    }

    /// A copy in which `change` has replaced the parts that it wants to.
    pub fn map(&self, change: &Change) -> Self {
        if let Some(replacement) = change(self) {
            return replacement;
        }
        let boxed = |inner: &Self| Box::new(inner.map(change));
        match self {
            Self::Integer(_)
            | Self::Decimal { .. }
            | Self::Character(_)
            | Self::Text(_)
            | Self::Index(_) => self.clone(),
            Self::Place(place) => Self::Place(place.map(change)),
            Self::Length(place) => Self::Length(place.map(change)),
            Self::Negative(inner) => Self::Negative(boxed(inner)),
            Self::Not(inner) => Self::Not(boxed(inner)),
            Self::Binary(operator, left, right) => {
                Self::Binary(*operator, boxed(left), boxed(right))
            }
            Self::If(left, right) => Self::If(boxed(left), boxed(right)),
            Self::Call(function, parts) => Self::Call(*function, map_all(parts, change)),
            Self::Compare(parts, signs) => Self::Compare(map_all(parts, change), signs.clone()),
            Self::And(parts) => Self::And(map_all(parts, change)),
            Self::Or(parts) => Self::Or(map_all(parts, change)),
            Self::Aggregate(aggregate, items) => Self::aggregate(*aggregate, items.map(change)),
            Self::In(value, members) => {
                let map_member = |member: &Member| match member {
                    Member::One(one) => Member::One(one.map(change)),
                    Member::Span(span) => Member::Span(span.map(change)),
                };
                Self::In(boxed(value), members.iter().map(map_member).collect())
            }
        }
    }

    /// A copy with `value` in the place of an index.
    pub fn with_index(&self, index: char, value: &Self) -> Self {
        self.map(&|part| match part.shifted_index() {
            Some((found, offset)) if found == index => Some(value.clone().plus(offset)),
            _ => None,
        })
    }
}

fn map_all(parts: &[Expr], change: &Change) -> Vec<Expr> {
    parts.iter().map(|part| part.map(change)).collect()
}

fn map_ranges(ranges: &[Range], change: &Change) -> Vec<Range> {
    let map_range = |range: &Range| {
        // A change that renames an index renames it where it is bound, too.
        let index = match change(&Expr::Index(range.index)) {
            Some(Expr::Index(renamed)) => renamed,
            _ => range.index,
        };
        Range {
            index,
            span: range.span.map(change),
        }
    };
    ranges.iter().map(map_range).collect()
}

impl Place {
    pub fn whole(variable: VariableId) -> Self {
        Self {
            variable,
            subscripts: Vec::new(),
        }
    }

    /// One item of this list.
    pub fn item(&self, subscript: Expr) -> Self {
        let mut item = self.clone();
        item.subscripts.push(subscript);
        item
    }

    /// The list that its first `depth` subscripts name.
    pub fn prefix(&self, depth: usize) -> Self {
        Self {
            variable: self.variable,
            subscripts: self.subscripts[..depth].to_vec(),
        }
    }

    fn map(&self, change: &Change) -> Self {
        Self {
            variable: self.variable,
            subscripts: map_all(&self.subscripts, change),
        }
    }
}

impl Span {
    pub fn map(&self, change: &Change) -> Self {
        Self {
            first: self.first.map(change),
            last: self.last.map(change),
        }
    }

    /// How many integers it holds.
    pub fn count(&self) -> Expr {
        match self.first {
            Expr::Integer(first) => self.last.clone().plus(1i128.saturating_sub(first)),
            _ => Expr::binary(Operator::Subtract, self.last.clone(), self.first.clone()).plus(1),
        }
    }
}

impl Items {
    pub fn of(item: Expr, ranges: Vec<Range>) -> Self {
        Self {
            tuple: vec![item],
            ranges,
            filter: None,
        }
    }

    pub fn binds(&self, index: char) -> bool {
        self.ranges.iter().any(|range| range.index == index)
    }

    pub fn expressions(&self) -> Vec<&Expr> {
        let mut all: Vec<&Expr> = self.tuple.iter().collect();
        for range in &self.ranges {
            all.extend([&range.span.first, &range.span.last]);
        }
        all.extend(&self.filter);
        all
    }

    pub fn map(&self, change: &Change) -> Self {
        Self {
            tuple: map_all(&self.tuple, change),
            ranges: map_ranges(&self.ranges, change),
            filter: self.filter.as_ref().map(|filter| filter.map(change)),
        }
    }
}

impl Claim {
    pub fn structure(structure: Structure, span: Option<Span>, lists: Vec<Items>) -> Self {
        Self::Structure {
            structure,
            span,
            lists,
        }
    }

    pub fn expressions(&self) -> Vec<&Expr> {
        match self {
            Self::Condition(condition) => vec![condition],
            Self::Total { quantity, most } => vec![quantity, most],
            Self::Structure { span, lists, .. } => {
                let mut all: Vec<&Expr> = lists.iter().flat_map(Items::expressions).collect();
                if let Some(span) = span {
                    all.extend([&span.first, &span.last]);
                }
                all
            }
        }
    }

    pub fn map(&self, change: &Change) -> Self {
        match self {
            Self::Condition(condition) => Self::Condition(condition.map(change)),
            Self::Total { quantity, most } => Self::Total {
                quantity: quantity.map(change),
                most: most.map(change),
            },
            Self::Structure {
                structure,
                span,
                lists,
            } => Self::Structure {
                structure: *structure,
                span: span.as_ref().map(|span| span.map(change)),
                lists: lists.iter().map(|items| items.map(change)).collect(),
            },
        }
    }
}

impl Rule {
    pub fn new(ranges: Vec<Range>, claim: Claim) -> Self {
        Self {
            is_assumed: false,
            ranges,
            claim,
        }
    }

    pub fn map(&self, change: &Change) -> Self {
        Self {
            is_assumed: self.is_assumed,
            ranges: map_ranges(&self.ranges, change),
            claim: self.claim.map(change),
        }
    }
}
