//! Edits that remove, repeat or reorder the rows of a test case.
//!
//! An [`Axis`] is the lists that must change together, with the numbers that give their length. For `n` and then `n`
//! lines `l[i] r[i]`, it has the lists `l` and `r` and the *counter* `n`. Every such edit is an *order*: the old position
//! of each new row. So `[0, 2, 2]` removes the second of three rows and repeats the third.

use std::ops::Range;

use fastrand::Rng;

use super::Editor;
use crate::spec::generate::Model;
use crate::spec::syntax::{Comparison, Dimension, Expr, VariableId};
use crate::spec::value::{TestCase, Value};

/// The lists that lie so many subscripts deep in a variable.
pub type Level = (VariableId, usize);

pub struct Axis {
    /// There is at least one.
    pub levels: Vec<Level>,
    pub counters: Vec<VariableId>,
}

/// Joins the levels that stand in one loop, that have one counter, or whose lengths a rule makes equal.
pub fn axes_of(model: &Model) -> Vec<Axis> {
    let variables = &model.spec.variables;
    // A lone number stands among the levels as one of depth 0.
    let level_of = |term: &Expr| match term {
        Expr::Length(list) => Some((list.variable, list.subscripts.len())),
        Expr::Place(place) if variables[place.variable].depth() == 0 => Some((place.variable, 0)),
        _ => None,
    };
    let mut links: Vec<Vec<Level>> = Vec::new();
    for (id, variable) in variables.iter().enumerate() {
        for depth in 0..variable.depth() {
            let mut link = vec![(id, depth)];
            let dimension = variable.dimensions.get(depth);
            if let Some(span) = dimension.and_then(Dimension::span) {
                link.extend(level_of(span.count().without_offset().0));
                let has_same = |other: &usize| variables[*other].dimensions.get(depth) == dimension;
                link.extend((0..id).filter(has_same).map(|other| (other, depth)));
            }
            links.push(link);
        }
    }
    for condition in &model.conditions {
        if let Expr::Compare(terms, comparisons) = &condition.holds {
            for (pair, comparison) in terms.windows(2).zip(comparisons) {
                if *comparison == Comparison::Equal {
                    let sides = pair.iter().map(|term| term.without_offset().0);
                    links.push(sides.filter_map(level_of).collect());
                }
            }
        }
    }

    let mut groups: Vec<Vec<Level>> = Vec::new();
    for mut link in links {
        let is_joined = |group: &mut Vec<Level>| group.iter().any(|level| link.contains(level));
        let joined = Vec::from_iter(groups.extract_if(.., is_joined).flatten());
        link.extend(joined);
        link.sort_unstable();
        link.dedup();
        groups.push(link);
    }
    let mut axes = Vec::new();
    for group in groups {
        let (counters, levels): (Vec<Level>, Vec<Level>) = group
            .into_iter()
            .partition(|(id, _)| variables[*id].depth() == 0);
        if !levels.is_empty() {
            let counters = counters.into_iter().map(|(id, _)| id).collect();
            axes.push(Axis { levels, counters });
        }
    }
    axes
}

/// Some neighbouring positions below `length`. Short stretches are the most likely, and it is empty only if that is 0.
pub fn stretch_of(length: usize, rng: &mut Rng) -> Range<usize> {
    if length == 0 {
        return 0..0;
    }
    let most = length >> rng.u32(..=length.ilog2());
    let count = rng.usize(most.div_ceil(2)..=most);
    let start = rng.usize(..=length - count);
    start..start + count
}

/// The items of each list that lies `depth` subscripts deep in the value.
pub fn lists_in(value: &mut Value, depth: usize) -> Vec<&mut Vec<Value>> {
    let Value::List(list) = value else {
        return Vec::new();
    };
    if depth == 0 {
        return vec![&mut list.items];
    }
    let items = list.items.iter_mut();
    items.flat_map(|item| lists_in(item, depth - 1)).collect()
}

impl Axis {
    /// That of its first list.
    pub fn length_in(&self, case: &TestCase) -> Option<usize> {
        let (variable, depth) = self.levels[0];
        Some(case.get(variable, &vec![0; depth])?.items().len())
    }

    /// Puts the rows of every list in the order, which is for lists of `length` rows. A list of another length, as that of
    /// a tree's edges, only gains or loses as many rows at its end.
    pub fn reorder(&self, case: &mut TestCase, length: usize, order: &[usize]) {
        let gain = order.len() as isize - length as isize;
        for (variable, depth) in self.levels.iter().rev() {
            for items in lists_in(&mut case.values[*variable], *depth) {
                *items = if items.len() == length {
                    order.iter().map(|row| items[*row].clone()).collect()
                } else {
                    let count = items.len().saturating_add_signed(gain);
                    items.iter().cycle().take(count).cloned().collect()
                };
            }
        }
        for counter in &self.counters {
            if let Value::Integer(count) = &mut case.values[*counter] {
                *count += gain as i128;
            }
        }
    }
}

impl Editor<'_> {
    pub(super) fn change_rows(&mut self, case: &mut TestCase) -> Option<()> {
        self.reorder_any(case, change_at_random)
    }

    pub(super) fn remove_rows(&mut self, case: &mut TestCase) -> Option<()> {
        self.reorder_any(case, |order, rng| {
            order.drain(stretch_of(order.len(), rng));
        })
    }

    /// `change` gets the order that changes nothing, which is never empty.
    fn reorder_any(
        &mut self,
        case: &mut TestCase,
        change: impl FnOnce(&mut Vec<usize>, &mut Rng),
    ) -> Option<()> {
        let axis = self.rng.choice(&self.axes)?;
        let rng = &mut self.rng;
        // Nothing ties the lengths of some strings in a list to each other, so one may change alone.
        if let ([(variable, depth @ 1..)], []) = (&axis.levels[..], &axis.counters[..])
            && rng.bool()
        {
            let items = rng.choice(lists_in(&mut case.values[*variable], *depth))?;
            let order = changed_order(items.len(), change, rng)?;
            *items = order.iter().map(|row| items[*row].clone()).collect();
            return Some(());
        }
        let length = axis.length_in(case)?;
        axis.reorder(case, length, &changed_order(length, change, rng)?);
        Some(())
    }
}

/// Removes, repeats or moves some rows of an order, which must not be empty.
pub fn change_at_random(order: &mut Vec<usize>, rng: &mut Rng) {
    let stretch = stretch_of(order.len(), rng);
    let row = rng.usize(..order.len());
    match rng.u8(..9) {
        0 | 1 => drop(order.remove(row)),
        2 => order.insert(row, row),
        3 => order.insert(rng.usize(..=order.len()), row),
        4 => drop(order.splice(row..row, stretch)),
        5 => order.swap(row, stretch.start),
        6 => order.reverse(),
        7 => order.rotate_left(row),
        _ => rng.shuffle(order),
    }
}

/// `None` if there are no rows, before the change or after it. Statements often leave it unsaid that a list is not empty.
pub fn changed_order(
    length: usize,
    change: impl FnOnce(&mut Vec<usize>, &mut Rng),
    rng: &mut Rng,
) -> Option<Vec<usize>> {
    let mut order = Vec::from_iter(0..length);
    if length > 0 {
        change(&mut order, rng);
    }
    (!order.is_empty()).then_some(order)
}
