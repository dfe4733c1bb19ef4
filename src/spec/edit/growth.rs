//! Grows a small input into a large one by repeating its rows, in the hope that it keeps its kind of answer.
//!
//! A seed decides how. The rows `a b c` may become `a b c a b c`, `a a b b c c` or `a b b b b c`, and each repeat may be
//! raised above the one before, which keeps values distinct and points in line.

use fastrand::Rng;

use super::Editor;
use super::cells::cells_of;
use super::rows::{Axis, lists_in};
use crate::spec::generate::{Class, Input, bounds_of};
use crate::spec::value::TestCase;

impl Editor<'_> {
    /// The input with lists as long as its class and the rules allow. One seed gives the same growth in every class.
    pub fn grow(&mut self, input: &Input, class: Class, seed: u64) -> Option<Input> {
        let mut case = self.one_case_of(input)?;
        let mut rng = Rng::with_seed(seed);
        let mut axes = Vec::from_iter(&self.axes);
        axes.retain(|axis| self.longest(axis).is_some());
        if rng.u8(..3) == 0 {
            axes = vec![rng.choice(axes)?];
        }
        let levels = || axes.iter().flat_map(|axis| &axis.levels);
        let cells = case.values.iter_mut().map(|value| cells_of(value).len());
        let mut factor = class.most_cells() / cells.sum::<usize>().max(1);
        if levels().any(|(id, depth)| *depth > 0 && levels().any(|outer| *outer == (*id, 0))) {
            factor = factor.isqrt();
        }

        let way = rng.u8(..5);
        let is_raised = rng.u8(..3) == 0;
        let place = rng.usize(..1000);
        for axis in axes {
            let length = axis.length_in(&case).filter(|length| *length > 0)?;
            let wanted = self.longest(axis)?.min(length * factor).max(length);
            // Many problems ask for an odd or an even length.
            let wanted = wanted - (wanted - length) % 2;
            let order = match way {
                0 => (0..wanted).map(|row| row % length).collect(),
                1 => (0..wanted).map(|row| row * length / wanted).collect(),
                2 => padded(length, wanted, 0),
                3 => padded(length, wanted, length - 1),
                _ => padded(length, wanted, place % length),
            };
            axis.reorder(&mut case, length, &order);
            if is_raised {
                self.raise_repeats(axis, &mut case, &order)?;
            }
        }
        self.input_of(class, &case)
    }

    /// The most rows that the axis may have. A grid's rows with no bound of their own are taken to have that of the grid.
    fn longest(&self, axis: &Axis) -> Option<usize> {
        let (variable, depth) = axis.levels[0];
        let is_bound_of_list = depth == 0 || self.model.names_first_row(variable);
        let lists = is_bound_of_list.then_some(variable);
        let mut bounded = axis.counters.iter().copied().chain(lists);
        let (low, high) = bounded.find_map(|variable| bounds_of(&self.model, variable))?;
        (low < high).then(|| usize::try_from(high).unwrap_or(usize::MAX))
    }

    /// Adds the width of the variable's values to each repeat of a row, once for each earlier repeat.
    fn raise_repeats(&self, axis: &Axis, case: &mut TestCase, order: &[usize]) -> Option<()> {
        for (variable, depth) in &axis.levels {
            if *depth > 0 || self.spec.variables[*variable].kind.is_text() {
                continue;
            }
            let value = &mut case.values[*variable];
            let cells = cells_of(value);
            let width = **cells.iter().max()? - **cells.iter().min()? + 1;
            let mut repeats = vec![0; order.len()];
            for (item, row) in lists_in(value, 0).pop()?.iter_mut().zip(order) {
                for cell in cells_of(item) {
                    *cell = cell.checked_add(width.checked_mul(repeats[*row])?)?;
                }
                repeats[*row] += 1;
            }
        }
        Some(())
    }
}

/// The order in which one row is repeated until there are as many as are wanted.
fn padded(length: usize, wanted: usize, row: usize) -> Vec<usize> {
    let repeats = std::iter::repeat_n(row, wanted - length);
    (0..row).chain(repeats).chain(row..length).collect()
}
