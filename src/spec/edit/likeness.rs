//! An edit that makes one list the likeness of another: a copy that is reordered, turned, shifted or one item off.
//!
//! Many problems ask whether one string or grid can become another, and random edits of either almost never keep that so.

use fastrand::Rng;

use super::Editor;
use super::cells::cells_of;
use super::rows::{change_at_random, changed_order, lists_in};
use crate::spec::value::{TestCase, Value, code_of};

/// Shifted characters wrap around within these ranges.
const ALPHABETS: [(char, char); 3] = [('a', 'z'), ('A', 'Z'), ('0', '9')];
const MOST_SHIFT: i128 = 25;

impl Editor<'_> {
    /// `None` unless two lists have the same kind and depth.
    pub(super) fn make_likeness(&mut self, case: &mut TestCase) -> Option<()> {
        let variables = &self.spec.variables;
        let target = self.any_variable(false)?;
        let depth = variables[target].depth();
        let mut sources = self.variables_like(target);
        sources
            .retain(|source| *source != target && depth > 0 && variables[*source].depth() == depth);
        let mut copy = case.values[self.rng.choice(sources)?].clone();
        let rng = &mut self.rng;
        for _ in 0..rng.u8(1..=2) {
            match rng.u8(..5) {
                0 | 1 if depth == 2 => transpose(&mut copy)?,
                0 | 1 => shift(
                    &mut copy,
                    variables[target].kind.is_text(),
                    rng.i128(1..=MOST_SHIFT),
                ),
                _ => reorder(&mut copy, rng.usize(..depth), rng)?,
            }
        }
        case.values[target] = copy;
        Some(())
    }
}

/// All lists at this depth change alike, so a grid's columns stay whole. `None` if their lengths differ.
fn reorder(value: &mut Value, depth: usize, rng: &mut Rng) -> Option<()> {
    let lists = lists_in(value, depth);
    let length = lists.first()?.len();
    let order = changed_order(length, change_at_random, rng)?;
    for items in lists {
        if items.len() != length {
            return None;
        }
        *items = order.iter().map(|row| items[*row].clone()).collect();
    }
    Some(())
}

/// `None` unless the grid is square.
fn transpose(grid: &mut Value) -> Option<()> {
    let old = grid.clone();
    for (row, items) in lists_in(grid, 1).into_iter().enumerate() {
        for (column, item) in items.iter_mut().enumerate() {
            *item = old.items().get(column)?.items().get(row)?.clone();
        }
    }
    Some(())
}

fn shift(value: &mut Value, is_text: bool, step: i128) {
    for cell in cells_of(value) {
        if !is_text {
            *cell = cell.saturating_add(step);
            continue;
        }
        for (first, last) in ALPHABETS.map(|(first, last)| (code_of(first), code_of(last))) {
            if (first..=last).contains(cell) {
                *cell = first + (*cell - first + step) % (last - first + 1);
            }
        }
    }
}
