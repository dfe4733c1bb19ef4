//! Makes new valid inputs out of others.
//!
//! An [`Editor`] decodes an input, changes its values (`cells`), its rows (`rows`) or a whole list (`likeness`), and checks
//! the result against the specification. It can also grow a small input into a large one (`growth`), shrink one, and find the
//! input that lies halfway between two. An edit that breaks a rule gives `None`, which costs little, so no edit tries hard
//! to be valid.

mod cells;
mod growth;
mod likeness;
mod rows;

use fastrand::Rng;

use super::generate::{Class, Constants, Input, Model, bounds_of, mended};
use super::syntax::{Rule, Spec};
use super::value::{TestCase, Value};
use cells::cells_of;
use rows::Axis;

/// How many changes one edit makes. An option that is listed twice is twice as likely.
const CHANGE_COUNTS: [usize; 6] = [1, 1, 1, 1, 2, 3];

pub struct Editor<'a> {
    spec: &'a Spec,
    model: Model<'a>,
    axes: Vec<Axis>,
    constants: Constants,
    /// An edited input has as few test cases as it may.
    case_count: usize,
    rng: Rng,
}

impl<'a> Editor<'a> {
    pub fn new(spec: &'a Spec, constants: Constants, seed: u64) -> Self {
        let model = Model::new(spec, 1);
        let bounds = spec.case_count.and_then(|count| bounds_of(&model, count));
        Self {
            spec,
            axes: rows::axes_of(&model),
            model,
            constants,
            case_count: bounds.map_or(1, |(fewest, _)| fewest.max(1) as usize),
            rng: Rng::with_seed(seed),
        }
    }

    /// One test case of the input, with a few random changes. Where those break a rule, it may be mended.
    pub fn edit(&mut self, input: &Input) -> Option<Input> {
        let mut case = self.one_case_of(input)?;
        for _ in 0..self.rng.choice(CHANGE_COUNTS)? {
            if self.rng.u8(..8) == 0 && self.make_likeness(&mut case).is_some() {
                continue;
            }
            match self.rng.u8(..12) {
                0 => self.change_size(&mut case),
                1..4 if !self.axes.is_empty() => self.change_rows(&mut case),
                _ => self.change_values(&mut case),
            };
        }
        if let Some(edited) = self.input_of(input.class, &case) {
            return Some(edited);
        }
        let case = mended(&self.model, &case, &mut self.rng)?;
        self.input_of(input.class, &case)
    }

    /// An input between two that have the same shape. `None` if they differ only in one number, and by one.
    pub fn halfway(&mut self, one: &Input, other: &Input) -> Option<Input> {
        let mut case = self.one_case_of(one)?;
        let other = self.one_case_of(other)?;
        let mut differences = Vec::new();
        for (variable, declared) in self.spec.variables.iter().enumerate() {
            let own_cells = cells_of(&mut case.values[variable]);
            let mut others = Vec::new();
            other.values[variable].for_each_number(&mut |number| others.push(number));
            if own_cells.len() != others.len() {
                return None;
            }
            for (position, (own, other)) in own_cells.into_iter().zip(others).enumerate() {
                let is_far = !declared.kind.is_text() && own.abs_diff(other) > 1;
                if *own != other {
                    differences.push((variable, position, other, is_far));
                }
            }
        }

        let has_far = differences.iter().any(|(.., is_far)| *is_far);
        if !has_far {
            differences.truncate(differences.len() / 2);
        }
        for in_variable in differences.chunk_by(|one, next| one.0 == next.0) {
            let mut cells = cells_of(&mut case.values[in_variable[0].0]);
            for &(_, position, other, is_far) in in_variable {
                if is_far {
                    *cells[position] = cells[position].midpoint(other);
                } else if !has_far {
                    *cells[position] = other;
                }
            }
        }
        self.input_of(one.class, &case)
            .filter(|_| !differences.is_empty())
    }

    /// The input with fewer test cases, fewer rows or a lower value, at random.
    pub fn shrink(&mut self, input: &Input) -> Option<Input> {
        let mut cases = self.spec.decode(&input.text).ok()?;
        if cases.len() > self.case_count && self.rng.u8(..4) > 0 {
            let part = rows::stretch_of(cases.len(), &mut self.rng);
            cases.drain(part);
        } else {
            let position = self.rng.usize(..cases.len());
            let case = &mut cases[position];
            if self.axes.is_empty() || self.rng.u8(..3) == 0 {
                self.lower_values(case)?;
            } else {
                self.remove_rows(case)?;
            }
        }
        let text = self.valid_text(&cases)?;
        let is_smaller = (text.len(), &text) < (input.text.len(), &input.text);
        is_smaller.then(|| Input::of_text(text))
    }

    fn one_case_of(&mut self, input: &Input) -> Option<TestCase> {
        let mut case = self.rng.choice(self.spec.decode(&input.text).ok()?)?;
        if let Some(count) = self.spec.case_count {
            case.values[count] = Value::Integer(self.case_count as i128);
        }
        Some(case)
    }

    fn input_of(&self, class: Class, case: &TestCase) -> Option<Input> {
        let text = match self.case_count {
            1 => self.valid_text(std::slice::from_ref(case))?,
            count => self.valid_text(&vec![case.clone(); count])?,
        };
        Some(Input { class, text })
    }

    /// Programs receive the text and not the values behind it, so the text is what is checked.
    fn valid_text(&self, cases: &[TestCase]) -> Option<String> {
        let text = self.spec.encode(cases);
        let rules: Vec<&Rule> = self.spec.rules.iter().collect();
        let decoded = self.spec.decode(&text).ok()?;
        self.spec.check_rules(&rules, &decoded).ok()?;
        Some(text)
    }
}
