//! The sums that have been worked out for one test case.
//!
//! A bound such as `B_j <= A_1 + ... + A_N` is evaluated for every `j`. Adding up the list each time would take hours at
//! the largest sizes.

use std::cell::RefCell;

use super::Expr;

/// Each term with its sum. A specification has only a few.
#[derive(Default)]
pub struct KnownSums(RefCell<Vec<(Expr, i128)>>);

impl KnownSums {
    pub fn get(&self, term: &Expr) -> Option<i128> {
        let sums = self.0.borrow();
        let found = sums.iter().find(|(known, _)| known == term);
        found.map(|(_, sum)| *sum)
    }

    pub fn insert(&self, term: &Expr, sum: i128) {
        self.0.borrow_mut().push((term.clone(), sum));
    }

    /// Drops the sums that read any of these variables, whose values have changed.
    pub fn forget(&mut self, vars: &[usize]) {
        self.0.get_mut().retain(|(term, _)| {
            let mut places = term.parts(true).into_iter().filter_map(Expr::place);
            !places.any(|place| vars.contains(&place.var))
        });
    }
}
