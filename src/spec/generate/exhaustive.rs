//! Lists all the test cases of the least sizes and values.

use super::Input;
use super::fill::Filler;
use super::generator::Generator;
use super::model::Model;
use super::odometer::Odometer;
use super::plan::{Class, Plan, Values};
use crate::spec::evaluate::Effort;
use crate::spec::syntax::Rule;
use crate::spec::value::{TestCase, Value};

/// The most test cases that one exhaustive listing tries.
const MOST_EXHAUSTIVE: usize = 130;
/// The numbers of options per cell with which exhaustive listing is tried, until there are too many test cases.
const EXHAUSTIVE_WIDTHS: [i128; 9] = [1, 2, 3, 4, 5, 7, 10, 30, MOST_EXHAUSTIVE as i128];

impl Generator<'_> {
    /// Lists every test case with the smallest sizes and values. The range of values is
    /// widened for as long as all of its cases can be listed.
    pub(super) fn exhaustive(&mut self) -> Vec<Input> {
        /// A listing that is cut short is still better than a whole one of fewer cases than this.
        const FEW_CASES: usize = 10;
        let Some((cases_each, _)) = self.case_count_bounds() else {
            return Vec::new();
        };
        let model = Model::new(self.spec, cases_each);
        let mut listed = Vec::new();
        for width in EXHAUSTIVE_WIDTHS {
            let (found, is_complete) = self.list_cases(&model, width);
            if is_complete || listed.len() < FEW_CASES {
                listed = found;
            }
            if !is_complete {
                break;
            }
        }
        let texts: Vec<String> = listed
            .chunks(cases_each as usize)
            .map(|cases| self.spec.encode(cases))
            .collect();
        texts
            .into_iter()
            .filter_map(|text| self.new_input(Class::Exhaustive, text, &[]))
            .collect()
    }

    /// The test cases in which each choice has `width` options at most, and whether those are all of them.
    fn list_cases(&mut self, model: &Model, width: i128) -> (Vec<TestCase>, bool) {
        const ROOM: usize = 2000;
        let plan = Plan::of_size(Class::Exhaustive, width.min(3), Values::Low(width));
        let rules: Vec<&Rule> = model.rules.iter().collect();
        let mut odometer = Odometer::new(width);
        let mut found = Vec::new();
        for _ in 0..MOST_EXHAUSTIVE {
            let effort = Effort::new(self.patience.small_steps);
            let mut filler =
                Filler::new(model, &plan, &self.constants, &mut self.rng, &effort, ROOM);
            filler.odometer = Some(&mut odometer);
            filler.salt = 0;
            if let Some(variable) = self.spec.case_count {
                filler.case.values[variable] = Value::Integer(1);
            }
            if filler.fill().is_ok() && self.spec.check_case(&rules, &filler.case, &effort).is_ok()
            {
                found.push(filler.case);
            }
            if !odometer.advance() {
                return (found, true);
            }
        }
        (found, false)
    }
}
