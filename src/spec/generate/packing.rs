//! Puts the test cases of many small inputs into one, where the problem's input holds several.
//!
//! One test can then hold thousands of cases. It also catches a program that does not reset its state between cases, or
//! that sets up something large for each.

use super::{Class, Generator, Input};
use crate::spec::evaluate::{Effort, Evaluator};
use crate::spec::syntax::Claim;
use crate::spec::value::TestCase;

/// The work that the totals of one case may take.
const STEPS_FOR_TOTALS: u64 = 100_000;
/// A case that would break a total is passed over, and the input is full after so many in a row.
const MOST_MISFITS: usize = 20;

impl Generator<'_> {
    /// An input with the cases of the next inputs, for as long as the rules and `most_bytes` leave room for them. `None`
    /// if it would have only one case, or be invalid.
    pub fn pack<'t>(
        &mut self,
        class: Class,
        inputs: &mut impl Iterator<Item = &'t str>,
        most_bytes: usize,
    ) -> Option<Input> {
        let (_, most_cases) = self.case_count_bounds()?;
        let mut cases = Vec::new();
        let mut totals = vec![0; self.spec.rules.len()];
        let mut bytes = 0;
        let mut misfits = 0;
        'inputs: for text in inputs {
            bytes += text.len();
            for case in self.spec.decode(text).unwrap_or_default() {
                if cases.len() as i128 == most_cases
                    || bytes > most_bytes
                    || misfits == MOST_MISFITS
                {
                    break 'inputs;
                }
                match self.totals_with(&case, &totals) {
                    Some(with_case) => {
                        (totals, misfits) = (with_case, 0);
                        cases.push(case);
                    }
                    None => misfits += 1,
                }
            }
        }
        if cases.len() < 2 {
            return None;
        }
        self.new_input(class, self.spec.encode(&cases), &[])
    }

    /// The sums with this case added, unless it breaks a total. There is a sum for each rule.
    fn totals_with(&self, case: &TestCase, totals: &[i128]) -> Option<Vec<i128>> {
        let effort = Effort::new(STEPS_FOR_TOTALS);
        let evaluator = Evaluator::new(self.spec, case, &effort);
        let mut totals = totals.to_vec();
        for (rule, total) in self.spec.rules.iter().zip(&mut totals) {
            if let Claim::Total { quantity, most } = &rule.claim {
                *total = total.checked_add(evaluator.value(quantity).ok()?.ceil())?;
                if *total > evaluator.value(most).ok()?.floor() {
                    return None;
                }
            }
        }
        Some(totals)
    }
}
