//! Edits that change the values of a test case, and leave its shape as it is.
//!
//! The *cells* of a variable are its numbers or characters in the order in which they are written.

use super::Editor;
use super::rows::stretch_of;
use crate::spec::generate::{Values, allowed_near, pick};
use crate::spec::syntax::VariableId;
use crate::spec::value::{TestCase, Value};

pub fn cells_of(value: &mut Value) -> Vec<&mut i128> {
    fn gather<'v>(value: &'v mut Value, cells: &mut Vec<&'v mut i128>) {
        match value {
            Value::Integer(number) => cells.push(number),
            Value::List(list) => list.items.iter_mut().for_each(|item| gather(item, cells)),
            Value::Unset | Value::Absent => {}
        }
    }
    let mut cells = Vec::new();
    gather(value, &mut cells);
    cells
}

fn numbers_of(value: &Value) -> Vec<i128> {
    let mut numbers = Vec::new();
    value.for_each_number(&mut |number| numbers.push(number));
    numbers
}

impl Editor<'_> {
    /// Makes one random change. `None` if it found nothing to change.
    pub(super) fn change_values(&mut self, case: &mut TestCase) -> Option<()> {
        let variable = self.any_variable(false)?;
        let is_lone = self.spec.variables[variable].depth() == 0;
        match self.rng.u8(..16) {
            0 | 1 => self.move_to_bound(case, variable),
            2 => self.replace_value(case, variable),
            3 | 4 if !is_lone => self.copy_stretch(case, variable),
            5..8 if !is_lone => self.change_stretch(case, variable),
            _ => self.change_cell(case, variable),
        }
    }

    /// Changes a number that decides a length. The case then needs mending.
    pub(super) fn change_size(&mut self, case: &mut TestCase) -> Option<()> {
        let variable = self.any_variable(true)?;
        let size = self.rng.choice(cells_of(&mut case.values[variable]))?;
        *size += pick(&[-1, 1, 1, 2, *size / 2], &mut self.rng);
        Some(())
    }

    /// Brings one cell, or a stretch of cells, nearer to zero.
    pub(super) fn lower_values(&mut self, case: &mut TestCase) -> Option<()> {
        let is_size = self.rng.u8(..8) == 0;
        let variable = self.any_variable(is_size)?;
        let mut cells = cells_of(&mut case.values[variable]);
        let least = cells.iter().map(|cell| **cell).min_by_key(|n| n.abs())?;
        let stretch = stretch_of(cells.len(), &mut self.rng);
        let way = self.rng.u8(..6);
        for cell in &mut cells[stretch] {
            **cell = match way {
                0 => least,
                1 => cell.signum(),
                2 => **cell / 10,
                3 => **cell / 2,
                4 => **cell - least + least.signum(),
                _ => **cell - cell.signum(),
            };
        }
        Some(())
    }

    /// A variable whose cells are sizes, or one whose cells are not. A list is twice as likely as a lone number.
    pub(super) fn any_variable(&mut self, is_size: bool) -> Option<VariableId> {
        let mut options = Vec::new();
        for (id, variable) in self.spec.variables.iter().enumerate() {
            let depth = variable.depth();
            if self.model.is_size(id, depth) == is_size && Some(id) != self.spec.case_count {
                options.extend(std::iter::repeat_n(id, 1 + depth.min(1)));
            }
        }
        self.rng.choice(options)
    }

    /// The variables whose values could stand in this one: those of text, or those of numbers.
    pub(super) fn variables_like(&self, variable: VariableId) -> Vec<VariableId> {
        let is_text = |id: VariableId| self.spec.variables[id].kind.is_text();
        let all = 0..self.spec.variables.len();
        all.filter(|id| is_text(*id) == is_text(variable)).collect()
    }

    fn any_cell(&mut self, case: &TestCase, variable: VariableId) -> Option<(Vec<usize>, i128)> {
        let mut path = Vec::new();
        let mut value = &case.values[variable];
        while !value.items().is_empty() {
            path.push(self.rng.usize(..value.items().len()));
            value = &value.items()[*path.last()?];
        }
        Some((path, value.integer()?))
    }

    fn change_cell(&mut self, case: &mut TestCase, variable: VariableId) -> Option<()> {
        let (path, old) = self.any_cell(case, variable)?;
        let wanted = self.value_for(case, variable, old);
        let values = pick(
            &[Values::Any, Values::Edge, Values::Scaled, Values::Round],
            &mut self.rng,
        );
        let place = (variable, &path[..]);
        let new = allowed_near(&self.model, case, place, wanted, values, &mut self.rng)?;
        case.set(variable, &path, Value::Integer(new));
        Some(())
    }

    /// A value that is near the old one, near a constant, or made of other values. `None` asks for a random one.
    fn value_for(&mut self, case: &TestCase, variable: VariableId, old: i128) -> Option<i128> {
        let other = self.rng.choice(self.variables_like(variable))?;
        let (_, one) = self.any_cell(case, other)?;
        if self.spec.variables[variable].kind.is_text() {
            let word = self.rng.choice(&self.constants.words);
            let letter = word.and_then(|word| self.rng.choice(word).copied());
            return pick(&[Some(one), Some(one), letter, None], &mut self.rng);
        }
        let (_, second) = self.any_cell(case, variable)?;
        let constant = self.rng.choice(&self.constants.numbers).copied();
        let nearby = pick(&[-1, 0, 0, 1], &mut self.rng);
        let sign = pick(&[-1, 1], &mut self.rng);
        match self.rng.u8(..14) {
            0..3 => old.checked_add(sign),
            3 => old.checked_add(sign * self.rng.i128(2..=6)),
            4 | 5 => one.checked_add(nearby),
            6 | 7 => constant?.checked_add(nearby),
            8 => one.checked_add(sign * constant.unwrap_or(second)),
            9 => one.checked_add(second.checked_mul(sign)?),
            10 => pick(&[one.checked_mul(second), Some(old / 2)], &mut self.rng),
            11 => {
                let numbers = numbers_of(&case.values[other]);
                let stretch = stretch_of(numbers.len(), &mut self.rng);
                let mut terms = numbers[stretch].iter();
                terms.try_fold(nearby, |sum, term| sum.checked_add(*term))
            }
            _ => None,
        }
    }

    /// Reorders some neighbouring cells, or gives them one value, a word of the story, or a step up or down.
    fn change_stretch(&mut self, case: &mut TestCase, variable: VariableId) -> Option<()> {
        let mut numbers = numbers_of(&case.values[variable]);
        let any = *self.rng.choice(&numbers)?;
        let stretch = stretch_of(numbers.len(), &mut self.rng);
        let start = stretch.start;
        let part = &mut numbers[stretch];
        match self.rng.u8(..8) {
            0 => part.sort_unstable(),
            1 => part.reverse(),
            2 => self.rng.shuffle(part),
            3 => part.fill(any),
            4 if self.spec.variables[variable].kind.is_text() => {
                let word = self.rng.choice(&self.constants.words)?;
                for (cell, letter) in numbers[start..].iter_mut().zip(word) {
                    *cell = *letter;
                }
            }
            4 => {
                let step = pick(&[-1, 1], &mut self.rng);
                for cell in part {
                    *cell = cell.checked_add(step)?;
                }
            }
            5 => numbers.sort_unstable(),
            _ => {
                let other = self.rng.usize(..numbers.len());
                numbers.swap(start, other);
            }
        }
        write(&mut case.values[variable], 0, &numbers);
        Some(())
    }

    /// Copies cells of the same variable or of another, as often as not from the start to the start.
    fn copy_stretch(&mut self, case: &mut TestCase, variable: VariableId) -> Option<()> {
        let source = self.rng.choice(self.variables_like(variable))?;
        let numbers = numbers_of(&case.values[source]);
        let target = &mut case.values[variable];
        if source != variable && self.rng.bool() {
            write(target, 0, &numbers);
        } else {
            let start = self.rng.choice(0..numbers_of(target).len())?;
            write(
                target,
                start,
                &numbers[stretch_of(numbers.len(), &mut self.rng)],
            );
        }
        Some(())
    }

    /// The variable alone, or with all others of its kind that are not sizes.
    fn with_others_at_times(&mut self, variable: VariableId) -> Vec<VariableId> {
        let mut variables = self.variables_like(variable);
        let takes_all = self.rng.bool();
        variables.retain(|other| {
            let is_size = self
                .model
                .is_size(*other, self.spec.variables[*other].depth());
            *other == variable || (takes_all && !is_size && Some(*other) != self.spec.case_count)
        });
        variables
    }

    /// Gives one value another wherever it occurs, which keeps what is equal equal.
    fn replace_value(&mut self, case: &mut TestCase, variable: VariableId) -> Option<()> {
        let (path, old) = self.any_cell(case, variable)?;
        let place = (variable, &path[..]);
        let values = pick(&[Values::Edge, Values::Any], &mut self.rng);
        let new = allowed_near(&self.model, case, place, None, values, &mut self.rng)?;
        for variable in self.with_others_at_times(variable) {
            for cell in cells_of(&mut case.values[variable]) {
                if *cell == old {
                    *cell = new;
                } else if *cell == new {
                    *cell = old;
                }
            }
        }
        Some(())
    }

    /// Shifts or multiplies all values until the greatest is at its bound. That mostly keeps the kind of answer, and
    /// shows what overflows or is rounded.
    fn move_to_bound(&mut self, case: &mut TestCase, variable: VariableId) -> Option<()> {
        let (path, _) = self.any_cell(case, variable)?;
        let place = (variable, &path[..]);
        let is_downwards = self.rng.u8(..4) == 0;
        let far = Some(if is_downwards { i128::MIN } else { i128::MAX });
        let bound = allowed_near(&self.model, case, place, far, Values::Any, &mut self.rng)?;

        let variables = self.with_others_at_times(variable);
        let all = variables
            .iter()
            .flat_map(|id| numbers_of(&case.values[*id]));
        let all = Vec::from_iter(all);
        let (least, greatest) = (*all.iter().min()?, *all.iter().max()?);
        let (factor, shift) = if is_downwards {
            (1, bound.checked_sub(least)?)
        } else if self.rng.bool() {
            (1, bound.checked_sub(greatest)?)
        } else {
            (bound / greatest.max(least.checked_neg()?).max(1), 0)
        };
        for variable in variables {
            for cell in cells_of(&mut case.values[variable]) {
                *cell = cell.checked_mul(factor)?.checked_add(shift)?;
            }
        }
        Some(())
    }
}

/// Writes as many of the numbers as fit, from the cell at `start` on.
fn write(value: &mut Value, start: usize, numbers: &[i128]) {
    for (cell, number) in cells_of(value).into_iter().skip(start).zip(numbers) {
        *cell = *number;
    }
}
