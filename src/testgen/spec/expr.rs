//! Expressions over an input's values. A condition is one that gives 1 or 0.

use std::hash::{DefaultHasher, Hash, Hasher};

use super::{KnownSums, Spec};

#[derive(Clone, Debug, Default, PartialEq, Hash)]
pub enum Val {
    /// Not generated yet.
    #[default]
    Unset,
    /// This row is a query of a form that lacks it.
    Absent,
    Int(i128),
    List(Vec<Val>),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Place {
    pub var: usize,
    pub subs: Vec<Expr>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Expr {
    Num(i128),
    /// A free subscript. `i`, `j` and `k` are 0, 1 and 2.
    Index(usize),
    /// A list stands for a hash of its content, so that lists can be told apart.
    At(Place),
    Len(Place),
    Op(Op, Box<Expr>, Box<Expr>),
    /// Over the subscripts that nothing outside it binds.
    Sum(Box<Expr>),
    In(Box<Expr>, Vec<i128>),
    Prime(Box<Expr>),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Op {
    Add,
    Sub,
    Mul,
    /// Rounds down.
    Div,
    Mod,
    Pow,
    Min,
    Max,
    Le,
    Lt,
    Eq,
    Ne,
    And,
    Or,
}

/// Why an expression has no value.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Miss {
    Unset,
    /// It names an item that is not there, so a rule has nothing to say.
    Outside,
}

const INDICES: usize = 6;
/// How many times one walk over free subscripts may call back.
const MOST_STEPS: usize = 4_000_000;

impl Val {
    pub fn items(&self) -> &[Val] {
        if let Self::List(items) = self {
            items
        } else {
            &[]
        }
    }

    pub fn text(text: &str) -> Self {
        Self::List(
            text.chars()
                .map(|c| Self::Int(u32::from(c).into()))
                .collect(),
        )
    }

    pub fn to_text(&self) -> String {
        let character = |item: &Self| {
            if let Self::Int(code) = item {
                char::from_u32(*code as u32)
            } else {
                None
            }
        };
        self.items().iter().filter_map(character).collect()
    }

    pub fn each_number(&self, each: &mut impl FnMut(i128)) {
        match self {
            Self::Int(number) => each(*number),
            other => other.items().iter().for_each(|item| item.each_number(each)),
        }
    }
}

impl Expr {
    pub fn op(op: Op, left: Self, right: Self) -> Self {
        match (&left, &right) {
            (Self::Num(a), Self::Num(b)) if let Some(value) = op.apply(*a, *b) => Self::Num(value),
            _ => Self::Op(op, left.into(), right.into()),
        }
    }

    pub fn plus(self, number: i128) -> Self {
        if number == 0 {
            self
        } else {
            Self::op(Op::Add, self, Self::Num(number))
        }
    }

    pub fn has_parity(self, even: bool) -> Self {
        Self::op(
            Op::Eq,
            Self::op(Op::Mod, self, Self::Num(2)),
            Self::Num((!even).into()),
        )
    }

    pub fn place(&self) -> Option<&Place> {
        if let Self::At(place) | Self::Len(place) = self {
            Some(place)
        } else {
            None
        }
    }

    /// Itself and everything under it, outermost first. `into_sums` says whether sums are opened.
    pub fn parts(&self, into_sums: bool) -> Vec<&Self> {
        let below: Vec<&Self> = match self {
            Self::At(place) | Self::Len(place) => place.subs.iter().collect(),
            Self::Op(_, left, right) => vec![left, right],
            Self::In(inner, _) | Self::Prime(inner) => vec![inner],
            Self::Sum(inner) if into_sums => vec![inner],
            Self::Sum(_) | Self::Num(_) | Self::Index(_) => Vec::new(),
        };
        std::iter::once(self)
            .chain(below.into_iter().flat_map(|part| part.parts(into_sums)))
            .collect()
    }

    /// A copy in which `change` has replaced the parts that it wants to.
    pub fn map(&self, change: &impl Fn(&Self) -> Option<Self>) -> Self {
        let place = |place: &Place| Place {
            var: place.var,
            subs: place.subs.iter().map(|sub| sub.map(change)).collect(),
        };
        change(self).unwrap_or_else(|| match self {
            Self::At(at) => Self::At(place(at)),
            Self::Len(at) => Self::Len(place(at)),
            Self::Op(op, left, right) => Self::op(*op, left.map(change), right.map(change)),
            Self::Sum(inner) => Self::Sum(inner.map(change).into()),
            Self::In(inner, set) => Self::In(inner.map(change).into(), set.clone()),
            Self::Prime(inner) => Self::Prime(inner.map(change).into()),
            Self::Num(_) | Self::Index(_) => self.clone(),
        })
    }

    /// The operands of a run of `op`.
    pub fn split(&self, op: Op) -> Vec<&Self> {
        match self {
            Self::Op(found, left, right) if *found == op => {
                [left.split(op), right.split(op)].concat()
            }
            other => vec![other],
        }
    }

    /// `i`, `i + 1` or `i - 1`, as the subscript and what is added to it.
    pub fn shifted_index(&self) -> Option<(usize, i128)> {
        match self {
            Self::Index(index) => Some((*index, 0)),
            Self::Op(op @ (Op::Add | Op::Sub), left, right) => match (&**left, &**right) {
                (Self::Index(index), Self::Num(shift)) => {
                    Some((*index, if *op == Op::Add { *shift } else { -shift }))
                }
                _ => None,
            },
            _ => None,
        }
    }

    pub fn has_index(&self) -> bool {
        self.parts(false)
            .iter()
            .any(|part| matches!(part, Self::Index(_)))
    }
}

impl Op {
    fn apply(self, a: i128, b: i128) -> Option<i128> {
        Some(match self {
            Self::Add => a.saturating_add(b),
            Self::Sub => a.saturating_sub(b),
            Self::Mul => a.saturating_mul(b),
            Self::Div => a.checked_div_euclid(b)?,
            Self::Mod => a.checked_rem_euclid(b)?,
            Self::Pow => a.saturating_pow(u32::try_from(b.min(1000)).ok()?),
            Self::Min => a.min(b),
            Self::Max => a.max(b),
            Self::Le => (a <= b).into(),
            Self::Lt => (a < b).into(),
            Self::Eq => (a == b).into(),
            Self::Ne => (a != b).into(),
            Self::And => (a != 0 && b != 0).into(),
            Self::Or => (a != 0 || b != 0).into(),
        })
    }
}

#[derive(Clone, Copy)]
pub struct Env<'a> {
    pub spec: &'a Spec,
    pub data: &'a [Val],
    pub index: [Option<i32>; INDICES],
    /// One value or length that is being tried, in the place of this unset item.
    pub trial: Option<(&'a Val, i128)>,
    pub known_sums: Option<&'a KnownSums>,
}

impl<'a> Env<'a> {
    pub fn new(spec: &'a Spec, data: &'a [Val]) -> Self {
        Self {
            spec,
            data,
            index: [None; INDICES],
            trial: None,
            known_sums: None,
        }
    }

    /// The same, but each sum over whole lists is worked out once and kept in `known_sums`.
    pub fn remembering(self, known_sums: &'a KnownSums) -> Self {
        Self {
            known_sums: Some(known_sums),
            ..self
        }
    }

    /// The position from 0 that a subscript names.
    pub fn position(&self, var: usize, depth: usize, sub: &Expr) -> Result<usize, Miss> {
        usize::try_from(
            self.eval(sub)?
                .saturating_sub(self.spec.vars[var].dims[depth].first),
        )
        .map_err(|_| Miss::Outside)
    }

    fn find(&self, var: usize, subs: &[Expr]) -> Result<&'a Val, Miss> {
        subs.iter()
            .enumerate()
            .try_fold(&self.data[var], |val, (depth, sub)| match val {
                Val::Unset => Err(Miss::Unset),
                _ => val
                    .items()
                    .get(self.position(var, depth, sub)?)
                    .ok_or(Miss::Outside),
            })
    }

    pub fn eval(&self, expr: &Expr) -> Result<i128, Miss> {
        match expr {
            Expr::Num(number) => Ok(*number),
            Expr::Index(index) => self.index[*index].map(i128::from).ok_or(Miss::Unset),
            Expr::At(place) | Expr::Len(place) => {
                match (self.find(place.var, &place.subs)?, expr) {
                    (Val::Int(number), _) => Ok(*number),
                    (Val::Absent, _) => Err(Miss::Outside),
                    (Val::List(items), Expr::Len(_)) => Ok(items.len() as i128),
                    (list @ Val::List(items), _) if !items.contains(&Val::Unset) => {
                        let mut hasher = DefaultHasher::new();
                        list.hash(&mut hasher);
                        Ok(hasher.finish().into())
                    }
                    (_, Expr::At(place)) if !self.spec.is_leaf(place) => Err(Miss::Unset),
                    (unset, _) => self
                        .trial
                        .filter(|(cell, _)| std::ptr::eq(*cell, unset))
                        .map(|trial| trial.1)
                        .ok_or(Miss::Unset),
                }
            }
            Expr::Op(op, left, right) => op
                .apply(self.eval(left)?, self.eval(right)?)
                .ok_or(Miss::Outside),
            Expr::In(inner, set) => Ok(set.contains(&self.eval(inner)?).into()),
            Expr::Prime(inner) => {
                // Trial division stops at 10^6, so a larger square is not vouched for.
                let number = self.eval(inner)?;
                let small = u64::try_from(number)
                    .ok()
                    .filter(|number| (2..=1_000_000_000_000).contains(number));
                Ok(small
                    .is_some_and(|number| (2..=number.isqrt()).all(|factor| number % factor != 0))
                    .into())
            }
            Expr::Sum(term) => match self.remembered_sum(term) {
                Some(sum) => Ok(sum),
                None => self.sum(term),
            },
        }
    }

    /// `None` if the sum depends on an outer subscript, or on an item that is not set yet.
    fn remembered_sum(&self, term: &Expr) -> Option<i128> {
        let known_sums = self.known_sums?;
        let is_bound =
            |part: &Expr| matches!(part, Expr::Index(index) if self.index[*index].is_some());
        if term.parts(true).into_iter().any(is_bound) {
            return None;
        }
        if let Some(sum) = known_sums.get(term) {
            return Some(sum);
        }
        let without_trial = Self {
            trial: None,
            ..*self
        };
        let sum = without_trial.sum(term).ok()?;
        known_sums.insert(term, sum);
        Some(sum)
    }

    fn sum(&self, term: &Expr) -> Result<i128, Miss> {
        let mut sum = 0i128;
        let mut add = |env: &Self| {
            match env.eval(term) {
                Ok(value) => sum = sum.saturating_add(value),
                Err(Miss::Outside) => {}
                Err(Miss::Unset) => return Err(Miss::Unset),
            }
            Ok(())
        };
        // Lists are filled from the front, so an unfinished one is noticed at once from the back.
        self.walk(&self.ranges(&[term]), Order::Backward, &mut 0, &mut add)?;
        Ok(sum)
    }

    /// Calls back for every value of the expressions' free subscripts. Each runs over the first list that it indexes.
    pub fn each(
        &self,
        exprs: &[&Expr],
        call: &mut dyn FnMut(&Self) -> Result<(), Miss>,
    ) -> Result<(), Miss> {
        self.walk(&self.ranges(exprs), Order::Forward, &mut 0, call)
    }

    fn ranges<'e>(&self, exprs: &[&'e Expr]) -> Vec<Range<'e>> {
        let mut ranges: Vec<Range> = Vec::new();
        for place in exprs
            .iter()
            .flat_map(|expr| expr.parts(false))
            .filter_map(Expr::place)
        {
            for (depth, (index, shift)) in place
                .subs
                .iter()
                .enumerate()
                .filter_map(|(depth, sub)| Some((depth, sub.shifted_index()?)))
            {
                if self.index[index].is_none() && !ranges.iter().any(|range| range.index == index) {
                    ranges.push(Range {
                        index,
                        shift,
                        place,
                        depth,
                    });
                }
            }
        }
        ranges
    }

    fn walk(
        &self,
        ranges: &[Range],
        order: Order,
        steps: &mut usize,
        call: &mut dyn FnMut(&Self) -> Result<(), Miss>,
    ) -> Result<(), Miss> {
        let Some((
            Range {
                index,
                shift,
                place,
                depth,
            },
            rest,
        )) = ranges.split_first()
        else {
            *steps += 1;
            return if *steps > MOST_STEPS {
                Err(Miss::Unset)
            } else {
                call(self)
            };
        };
        let length = match self.find(place.var, &place.subs[..*depth]) {
            Ok(Val::Unset) | Err(Miss::Unset) => return Err(Miss::Unset),
            found => found.map_or(0, |list| list.items().len()),
        };
        let (mut env, first) = (*self, self.spec.vars[place.var].dims[*depth].first - shift);
        (0..length).try_for_each(|count| {
            let position = match order {
                Order::Forward => count,
                Order::Backward => length - 1 - count,
            };
            env.index[*index] = Some((first + position as i128) as i32);
            env.walk(rest, order, steps, call)
        })
    }
}

#[derive(Clone, Copy)]
enum Order {
    Forward,
    Backward,
}

struct Range<'a> {
    index: usize,
    shift: i128,
    place: &'a Place,
    depth: usize,
}
